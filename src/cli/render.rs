//! `assetc render`.

use std::io::Write;
use std::path::PathBuf;

use assetc_pipeline::build::{Mode, Session};
use assetc_pipeline::hints::counted;
use assetc_pipeline::project::profile;
use assetc_runtime::diagnostic::Diagnostic;

use super::args::RenderArgs;
use super::destination::Destination;
use super::{Failure, Outcome, build, destination, print, progress};
use crate::preview::render::{Shot, render};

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
    let mut options =
        args.project.options(args.profile.profile.as_deref().unwrap_or(profile::DEFAULT))?;
    options.out = args.out.out.clone();
    let destination = if args.to.is_some() { Destination::new } else { Destination::usual }(
        &to,
        Some(&options.manifest),
    )?;
    // A picture of a stale output would mislead, and a build with nothing to do is quick.
    let mut session = Session::new(options.clone());
    refuse_unviewable(&mut session)?;
    let report = progress::show(|observer| session.run(Mode::Build, observer));
    report.diagnostics.iter().for_each(print::diagnostic);
    let (Some(folder), true) = (&report.out, report.ok) else {
        print::notice(&build::failure(&report));
        return Err(Failure::Reported);
    };

    let RenderArgs { time, cycle, light, light_color, background, zoom, .. } = *args;
    let (png, frames) =
        render(folder, &args.sprite, &Shot { time, cycle, light, light_color, background, zoom })?;
    destination.write(&png)?;
    if destination::is_source(&to, &options.manifest) {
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

/// The preview and `render` read straight alpha from pictures.
pub fn refuse_unviewable(session: &mut Session) -> Result<(), Diagnostic> {
    session.load();
    let Some(profile) = session.project().map(|project| &project.profile) else { return Ok(()) };
    let trouble = match profile.format.is_container() {
        true => format!("`{}` pages", profile.format.extension()),
        false if profile.premultiplied => "premultiplied alpha".to_owned(),
        false => return Ok(()),
    };
    let error = Diagnostic::error(
        "bad-profile",
        format!("the profile `{}` has {trouble}, which cannot be shown", profile.name),
    );
    Err(error.hint("name one with PNG or WebP pages and straight alpha, with `--profile`"))
}
