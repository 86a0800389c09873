//! `assetc lock`.

use std::io::Write;

use assetc_pipeline::build::output::lock::Lock;
use assetc_pipeline::build::{Mode, Session};
use assetc_pipeline::disk;
use assetc_pipeline::hints::counted;
use assetc_pipeline::project::profile;
use assetc_runtime::diagnostic::Diagnostic;

use super::args::LockArgs;
use super::destination::Destination;
use super::{Outcome, build, print, progress};

pub fn run(args: &LockArgs, out: &mut impl Write) -> Outcome {
    let options = args.project.options(profile::DEFAULT)?;
    let (mut lock, mut profiles, mut file, mut sprites) =
        (Lock::default(), vec![options.profile.clone()], None, 0);
    let mut done = 0;
    while let Some(profile) = profiles.get(done).cloned() {
        done += 1;
        let mut session = Session::new(options.clone());
        session.options.profile = profile;
        session.requests.inventory = true;
        session.load();
        let geometry = session.project().map(|project| project.profile.geometry());
        if geometry.as_ref().is_some_and(|geometry| lock.layouts.contains_key(geometry)) {
            continue;
        }
        if let Some(project) = session.project().filter(|_| done == 1) {
            profiles.extend(project.profiles.iter().cloned());
            let hint = "add `layout_lock = \"assets.lock\"` under `[project]`";
            let unnamed =
                Diagnostic::error("missing-key", "the manifest names no layout lock").hint(hint);
            file = Some(
                project
                    .settings
                    .layout_lock
                    .clone()
                    .ok_or(unnamed.in_file(&project.document.name))?
                    .path,
            );
        }
        let report =
            progress::show(|observer| session.run(Mode::Layout { is_fresh: args.fresh }, observer));
        report
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.is_error() || done == 1)
            .for_each(print::diagnostic);
        build::conclude(&report, " The lock is as it was.", out)?;
        lock.add(geometry.unwrap_or_default(), &report);
        sprites = report.inventory.len();
    }
    let file = file.unwrap_or_default();
    // The manifest could name any file, and this must not leave the project or replace one of another kind.
    if !disk::resolve(&file).starts_with(disk::resolve(disk::parent(&options.manifest))) {
        let error =
            Diagnostic::error("bad-path", format!("{} is outside the project", file.display()));
        return Err(error
            .hint("keep `layout_lock` beside the manifest, or in a folder below it")
            .into());
    }
    if file.exists() && !disk::read(&file).is_ok_and(|old| Lock::could_be(&old)) {
        let error = Diagnostic::error(
            "bad-path",
            format!("{} is in the way, and is not a layout lock", file.display()),
        );
        return Err(error.hint("move it, or give `layout_lock` another name").into());
    }
    Destination::new(&file, None)?.write(&lock.to_json())?;
    Ok(writeln!(
        out,
        "Locked {} in {} to {}",
        counted(sprites, "sprite"),
        counted(lock.layouts.len(), "layout"),
        print::path(&file)
    )?)
}
