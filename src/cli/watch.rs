//! `assetc watch`.

use std::io;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use assetc_pipeline::build::engine::history::History;
use assetc_pipeline::build::{Mode, Report, Session};
use assetc_pipeline::disk;
use assetc_pipeline::hints::counted;
use assetc_pipeline::project::profile;
use assetc_runtime::diagnostic::Diagnostic;

use super::args::WatchArgs;
use super::{Outcome, build, print};
use crate::preview::Preview;
use crate::watch::{Watcher, watch};

pub fn run(args: &WatchArgs, out: &mut impl Write) -> Outcome {
    let mut session = args.build.session(profile::DEFAULT)?;
    let options = session.options.clone();
    args.serve.map_or(Ok(()), |_| super::render::refuse_unviewable(&mut session))?;
    let preview = args
        .serve
        .map(|port| Preview::serve(args.host, port, args.allow_host.clone()))
        .transpose()?;

    session.history = Some(History::new(preview.as_ref().map(Preview::on_repaint)));
    let mut watcher = Watcher::new(args.poll, print::notice);

    let (cancelled, stop) = (session.cancelled.clone(), watcher.stopper());
    let on_interrupt = move || match cancelled.swap(true, Relaxed) {
        false => stop(),
        // Whatever holds the build up, leaving at any moment does no harm to the output.
        true => std::process::exit(130),
    };
    ctrlc::set_handler(on_interrupt).map_err(|error| {
        Diagnostic::error("no-threads", format!("cannot catch Ctrl-C: {error}"))
    })?;

    if let Some(preview) = &preview {
        print::notice(&format!("The preview is at {}", preview.url()));
    }
    let root = disk::resolve(disk::parent(&options.manifest));
    let mut was_ok = None;
    let build = |session: &mut Session| args.build.build(session, Mode::Build);
    let tell = |report: &Report, causes: &[PathBuf]| {
        preview.iter().for_each(|preview| preview.built(report));
        report.diagnostics.iter().for_each(print::diagnostic);
        match was_ok {
            _ if args.build.json => print::json(out, report)?,
            None => build::summarise(report, Mode::Build, out)?,
            Some(was_ok) => rebuilt(report, &describe(causes, &root), was_ok, out)?,
        }
        out.flush()?;
        if !report.ok {
            print::notice(&format!(
                "{} The last good output stays until that is fixed.",
                build::failure(report)
            ));
        }
        if was_ok.replace(report.ok).is_none() {
            print::notice("Watching for changes. Ctrl-C stops.");
        }
        io::Result::Ok(())
    };
    Ok(watch(&mut session, &mut watcher, build, tell)?)
}

fn describe(causes: &[PathBuf], root: &Path) -> String {
    let name =
        |path: &PathBuf| print::plain(&path.strip_prefix(root).unwrap_or(path).to_string_lossy());
    match causes {
        [] => "files changed".to_owned(),
        [only] => name(only),
        [first, rest @ ..] => format!("{} and {}", name(first), counted(rest.len(), "other")),
    }
}

fn rebuilt(report: &Report, cause: &str, was_ok: bool, out: &mut impl Write) -> io::Result<()> {
    build::explain(report, out)?;
    let Some(changed) = &report.changed else { return Ok(()) };
    let named = |names: &[String], noun: &str| match names {
        [] => None,
        [only] => Some(format!("{noun} {}", print::plain(only))),
        _ => Some(counted(names.len(), noun)),
    };
    let pages = (!changed.pages.is_empty()).then(|| counted(changed.pages.len(), "page"));
    let parts: Vec<_> = [named(&changed.sprites, "sprite"), pages, named(&changed.worlds, "world")]
        .into_iter()
        .flatten()
        .collect();
    let effect = match (parts.is_empty(), report.written.len()) {
        (false, _) => parts.join(", "),
        (true, 0) => "no change".to_owned(),
        (true, files) => format!("{} written", counted(files, "file")),
    };
    let fixed = if was_ok { "" } else { "; all errors are fixed" };
    writeln!(out, "{cause}: {effect} ({}){fixed}", print::seconds(report.seconds))
}
