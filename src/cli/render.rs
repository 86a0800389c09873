//! `assetc render`.

use std::io::Write;
use std::path::PathBuf;

use super::args::RenderArgs;
use super::{Failure, Outcome, build, print, progress};
use crate::diagnostic::{Diagnostic, counted};
use crate::disk::{self, Draft};
use crate::preview::render::{Shot, render};
use crate::project::Project;

pub fn run(args: &RenderArgs, out: &mut impl Write) -> Outcome {
    let is_plain = |c: char| c.is_alphanumeric() || "_- ".contains(c);
    let to = args
        .to
        .clone()
        .unwrap_or_else(|| PathBuf::from(args.sprite.replace(|c| !is_plain(c), "_") + ".lit.png"));
    if !to.extension().is_some_and(|extension| {
        ["png", "apng"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    }) {
        return Err(Diagnostic::error("bad-path", "`render` writes only PNG, animated or not")
            .hint("end the name in `.png`")
            .into());
    }
    let options = args.project.options()?;
    let real = disk::as_listed(&to);
    let is_source = || {
        let (project, _) = Project::load(&options.manifest, options.out.as_deref());
        project.is_some_and(|project| project.sources().any(|file| file.path == real))
    };
    if to.exists() && is_source() {
        let fault = Diagnostic::error(
            "bad-path",
            format!("{} is one of the project's sources", to.display()),
        );
        return Err(fault.hint("choose another place with `--to FILE`").into());
    }
    // A picture of a stale output would mislead, and a build with nothing to do is quick.
    let report = progress::show(|observer| crate::build::build(&options, observer));
    report.diagnostics.iter().for_each(print::diagnostic);
    let (Some(folder), true) = (&report.out, report.ok) else {
        print::notice(&build::failure(&report));
        return Err(Failure::Reported);
    };

    let RenderArgs { time, cycle, light, light_color, background, zoom, .. } = *args;
    let (png, frames) =
        render(folder, &args.sprite, &Shot { time, cycle, light, light_color, background, zoom })?;
    let write = || {
        let mut draft = Draft::new(disk::parent(&to))?;
        draft.file.write_all(&png)?;
        draft.rename(&to)
    };
    let failed = |error| {
        Diagnostic::error("cannot-write", format!("cannot write {}: {error}", to.display()))
    };
    write().map_err(|error| failed(error).hint("choose another place with `--to FILE`"))?;
    if is_source() {
        let warning = Diagnostic::warning(
            "bad-path",
            format!("a pattern will take {} for a sprite", to.display()),
        );
        print::diagnostic(
            &warning.hint("move it, and next time choose another place with `--to FILE`"),
        );
    }
    Ok(writeln!(out, "Wrote {} to {}", counted(frames, "frame"), print::path(&to))?)
}
