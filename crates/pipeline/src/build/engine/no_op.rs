//! The no-op check. A successful build stores its report beside the record of its inputs. While
//! those are unchanged, the next build gives that report again, and looks no step up.

use std::ops::Range;
use std::path::{Path, PathBuf};

use assetc_runtime::diagnostic::{Diagnostic, Excerpt};
use serde::{Deserialize, Serialize};

use crate::build::output::publish;
use crate::build::{Options, PageSummary, Report, Work};
use crate::cache::{Digest, LastBuild};
use crate::disk::{self, Stamp};
use crate::inputs::Record;

#[derive(Serialize, Deserialize)]
struct StoredReport {
    request: Digest,
    out: PathBuf,
    /// Of sprites, pages and worlds.
    counts: [usize; 3],
    objects: usize,
    layout: Vec<PageSummary>,
    warnings: Vec<StoredWarning>,
}

#[derive(Serialize, Deserialize)]
struct StoredWarning {
    code: String,
    message: String,
    file: Option<String>,
    line: Option<u32>,
    hint: Option<String>,
    excerpt: Option<(String, Range<usize>)>,
}

/// What to store of a build that published, if the same `inputs` are sure to give it again.
pub fn store(options: &Options, inputs: &mut Record, report: &Report) -> Option<Vec<u8>> {
    // What Blender and a remote cache would do cannot be seen in the project's files.
    if options.remote.is_some() || report.renders != Work::default() {
        return None;
    }
    let out = report.out.clone()?;
    if !inputs.accept_own_folders(&out, options.cache.as_ref()?) {
        return None;
    }
    let stored = StoredReport {
        request: request(options)?,
        out,
        counts: [report.sprites, report.pages, report.worlds].map(|work| work.built + work.cached),
        objects: report.objects,
        layout: report.layout.clone(),
        warnings: report.diagnostics.iter().cloned().map(StoredWarning::from).collect(),
    };
    postcard::to_stdvec(&stored).ok()
}

/// The last build's report, if it still holds. The caller has found its files unchanged.
pub fn report(options: &Options, last: &mut LastBuild) -> Option<Report> {
    let stored: StoredReport = postcard::from_bytes(&last.report).ok()?;
    if options.remote.is_some()
        || stored.request != request(options)?
        || !last.inputs.folders_hold()
        || publish::is_locked(&stored.out)
    {
        return None;
    }
    let [sprites, pages, worlds] = stored.counts.map(|cached| Work { built: 0, cached });
    Some(Report {
        sprites,
        pages,
        worlds,
        diagnostics: stored.warnings.into_iter().map(Diagnostic::from).collect(),
        layout: stored.layout,
        objects: stored.objects,
        out: Some(stored.out),
        ..Report::default()
    })
}

/// Which program was asked to build what. A copy of a project, with its cache, is another project.
fn request(options: &Options) -> Option<Digest> {
    let Options { manifest, profile, out, .. } = options;
    let paths = [Some(disk::parent(manifest)), Some(manifest), out.as_deref()];
    let paths = paths.map(|path| path.map(|path: &Path| (path, disk::resolve(path))));
    let program = Stamp::of(&std::env::current_exe().ok()?)?;
    let request = (env!("CARGO_PKG_VERSION"), program, paths, profile);
    Some(Digest::of(&postcard::to_stdvec(&request).ok()?))
}

impl From<Diagnostic> for StoredWarning {
    fn from(Diagnostic { code, message, file, line, hint, excerpt, .. }: Diagnostic) -> Self {
        let excerpt = excerpt.map(|excerpt| (excerpt.text, excerpt.marked));
        Self { code: code.to_owned(), message, file, line, hint, excerpt }
    }
}

impl From<StoredWarning> for Diagnostic {
    fn from(stored: StoredWarning) -> Self {
        let mut warning = Self::warning(stored.code.leak(), stored.message);
        warning.file = stored.file;
        warning.line = stored.line;
        warning.hint = stored.hint;
        warning.excerpt = stored.excerpt.map(|(text, marked)| Box::new(Excerpt { text, marked }));
        warning
    }
}
