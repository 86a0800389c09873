//! `assetc lock`.

use std::io::Write;
use std::path::{Path, PathBuf};

use assetc_pipeline::build::output::lock::Lock;
use assetc_pipeline::build::{Mode, Session};
use assetc_pipeline::disk;
use assetc_pipeline::hints::counted;
use assetc_pipeline::project::{Project, profile};
use assetc_runtime::diagnostic::Diagnostic;

use super::args::LockArgs;
use super::destination::Destination;
use super::{CommandResult, build, print, progress};

pub fn run(args: &LockArgs, out: &mut impl Write) -> CommandResult {
    let options = args.project.options(profile::DEFAULT)?;
    let mut lock = Lock::default();
    let mut file = PathBuf::new();
    let mut sprites = 0;
    // The other profiles are known only once the first has been loaded.
    let mut profiles = vec![options.profile.clone()];
    let mut done = 0;
    while let Some(profile) = profiles.get(done).cloned() {
        let is_first = done == 0;
        done += 1;
        let mut session = Session::new(options.clone());
        session.options.profile = profile;
        session.requests.inventory = true;
        session.load();
        if session.project().is_some_and(|project| lock.covers(project)) {
            continue;
        }
        if is_first && let Some(project) = session.project() {
            profiles.extend(project.profiles.iter().cloned());
            file = lock_path(project)?;
        }
        let report =
            progress::show(|observer| session.run(Mode::Layout { is_fresh: args.fresh }, observer));
        for diagnostic in &report.diagnostics {
            // Every profile would repeat the warnings.
            if is_first || diagnostic.is_error() {
                print::diagnostic(diagnostic);
            }
        }
        build::check_success(&report, " The lock is unchanged.", out)?;
        lock.add(session.project().expect("it has been built"), &report);
        sprites = report.inventory.len();
    }
    check_lock_path(&file, &options.manifest)?;
    Destination::new(&file, None)?.write(&lock.to_json())?;
    Ok(writeln!(
        out,
        "Locked {} in {} to {}",
        counted(sprites, "sprite"),
        counted(lock.layouts.len(), "layout"),
        print::path(&file)
    )?)
}

fn lock_path(project: &Project) -> Result<PathBuf, Diagnostic> {
    match &project.settings.layout_lock {
        Some(lock) => Ok(lock.path.clone()),
        None => Err(Diagnostic::error("missing-key", "the manifest names no layout lock")
            .hint("add `layout_lock = \"assets.lock\"` under `[project]`")
            .in_file(&project.document.name)),
    }
}

/// A manifest can name any file, so make sure that it is in the project and is a lock.
fn check_lock_path(file: &Path, manifest: &Path) -> Result<(), Diagnostic> {
    if !disk::resolve(file).starts_with(disk::resolve(disk::parent(manifest))) {
        let message = format!("{} is outside the project", file.display());
        let hint = "keep `layout_lock` beside the manifest, or in a folder below it";
        return Err(Diagnostic::error("bad-path", message).hint(hint));
    }
    if file.exists() && !disk::read(file).is_ok_and(|old| Lock::could_be(&old)) {
        let message = format!("{} is in the way, and is not a layout lock", file.display());
        let hint = "move it, or give `layout_lock` another name";
        return Err(Diagnostic::error("bad-path", message).hint(hint));
    }
    Ok(())
}
