//! A good build's report, kept with all that it rested on. While that holds, no step need even be looked up.

use std::path::{Path, PathBuf};

use assetc_runtime::diagnostic::{Diagnostic, Excerpt};
use serde::{Deserialize, Serialize};

use super::basis::Basis;
use crate::build::output::publish;
use crate::build::{Options, PageSummary, Report, Work};
use crate::cache::Digest;
use crate::disk;
use crate::disk::Stamp;

#[derive(Serialize, Deserialize)]
struct Receipt {
    request: Digest,
    basis: Basis,
    out: PathBuf,
    /// Of sprites, pages and worlds.
    counts: [usize; 3],
    objects: usize,
    layout: Vec<PageSummary>,
    warnings: Vec<Warning>,
}

/// The code, the message, the file, the line, the hint and the excerpt.
type Warning = (
    String,
    String,
    Option<String>,
    Option<u32>,
    Option<String>,
    Option<(String, std::ops::Range<usize>)>,
);

/// A receipt for a build that published. The notes on its files must be complete.
pub fn write(options: &Options, basis: &Basis, report: &Report) -> Option<Vec<u8>> {
    // What Blender and a remote cache would do cannot be seen in the project's files.
    let out = report
        .out
        .clone()
        .filter(|_| options.remote.is_none() && report.renders == Work::default())?;
    let warning = |Diagnostic { code, message, file, line, hint, excerpt, .. }| {
        (
            code.to_owned(),
            message,
            file,
            line,
            hint,
            excerpt.map(|excerpt| (excerpt.text, excerpt.marked)),
        )
    };
    let receipt = Receipt {
        request: request(options)?,
        basis: basis.clone().after_build(&out, options.cache.as_ref()?)?,
        out,
        counts: [report.sprites, report.pages, report.worlds].map(|work| work.built + work.cached),
        objects: report.objects,
        layout: report.layout.clone(),
        warnings: report.diagnostics.iter().cloned().map(warning).collect(),
    };
    postcard::to_stdvec(&receipt).ok()
}

/// The report of a build with nothing to do, if all but the files is as the receipt has it.
pub fn redeem(options: &Options, receipt: &[u8]) -> Option<Report> {
    let Receipt { request: asked, mut basis, out, counts, objects, layout, warnings } =
        postcard::from_bytes(receipt).ok()?;
    if options.remote.is_some()
        || asked != request(options)?
        || !basis.holds()
        || publish::is_locked(&out)
    {
        return None;
    }
    let warning = |(code, message, file, line, hint, excerpt): Warning| {
        let mut warning = Diagnostic::warning(code.leak(), message);
        warning.file = file;
        warning.line = line;
        warning.hint = hint;
        warning.excerpt = excerpt.map(|(text, marked)| Box::new(Excerpt { text, marked }));
        warning
    };
    let [sprites, pages, worlds] = counts.map(|cached| Work { built: 0, cached });
    let diagnostics = warnings.into_iter().map(warning).collect();
    Some(Report {
        sprites,
        pages,
        worlds,
        diagnostics,
        layout,
        objects,
        out: Some(out),
        ..Report::default()
    })
}

/// Which program was asked to build what. A copy of a project, with its cache, is another project.
fn request(options: &Options) -> Option<Digest> {
    let Options { manifest, profile, out, .. } = options;
    let paths = [Some(disk::parent(manifest)), Some(manifest), out.as_deref()];
    let paths = paths.map(|path| path.map(|path: &Path| (path, disk::resolve(path))));
    let program = Stamp::of(&std::env::current_exe().ok()?)?;
    Some(Digest::of(
        &postcard::to_stdvec(&(env!("CARGO_PKG_VERSION"), program, paths, profile)).ok()?,
    ))
}
