//! Putting a build in the output folder, so that a reader sees all of the old one or all of the new.
//!
//! A ledger in the folder lists the files that assetc wrote, with their hashes. Only a file that still
//! has such a hash is ever replaced or deleted.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index;
use rayon::prelude::*;

use super::Output;
use super::artifact::{Artifact, Role};
use super::names::is_output_name;
use crate::build::Event;
use crate::build::engine::context::{Context, Stop};
use crate::disk::ledger::{self, Ledger};
use crate::disk::{self, Draft, DraftName};
use crate::export::sidecars;

/// Where a file goes that someone has put in the place of an output.
const KEPT: &str = ".assetc-kept";

/// Takes the sole right to write to `out`, until the file is dropped. Calls `waiting` if it must.
pub fn lock(out: &Path, waiting: impl FnOnce()) -> Result<File, Diagnostic> {
    let lock = || {
        disk::create_folder(out)?;
        let file = disk::lock_file(&out.join(ledger::LOCK_NAME))?;
        // Some file systems have no locks, which is no reason to refuse to build.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            waiting();
            file.lock()?;
        }
        Ok(file)
    };
    lock().map_err(|error| cannot_write(out, &error))
}

/// Whether another build is writing to `out`.
pub fn is_locked(out: &Path) -> bool {
    disk::open(&out.join(ledger::LOCK_NAME))
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// What is in the output folder, and how it differs from what should be.
pub struct Plan<'a> {
    output: &'a Output<'a>,
    /// The files that earlier builds wrote, as far as the folder tells.
    owned: Ledger,
    /// The ledger as it is on disk.
    written: Option<Ledger>,
    /// The artifacts that must be written, in order, apart from the index.
    stale: Vec<&'a Artifact<'a>>,
}

impl<'a> Plan<'a> {
    /// Refuses a plan that would replace a file that assetc did not write.
    pub fn new(context: &Context<'_>, output: &'a Output<'a>) -> Result<Self, Stop> {
        let written = Ledger::read(&context.project.settings.out);
        let owned = owned_files(context, written.as_ref())?;
        let artifacts = output.artifacts.par_iter().map(|(_, artifact)| artifact);
        let mut stale: Vec<_> = artifacts.filter(|artifact| is_stale(context, artifact)).collect();
        stale.sort_by_key(|artifact| artifact.role.publish_order());

        let plan = Self { output, owned, written, stale };
        if context.options.explain && !is_stale(context, output.index()) {
            plan.explain_repairs(context);
        }
        plan.check_nothing_is_in_the_way(context)?;
        Ok(plan)
    }

    /// Says why files are written again although the build's results have not changed.
    fn explain_repairs(&self, context: &Context<'_>) {
        for Artifact { name, .. } in &self.stale {
            if !self.owned.files.contains_key(name) {
                continue;
            }
            let reason = if exists(&context.project.settings.out.join(name)) {
                "the output file was not as it should be"
            } else {
                "the output file was missing"
            };
            context.journal.explain("output", name, reason.to_owned());
        }
    }

    fn check_nothing_is_in_the_way(&self, context: &Context<'_>) -> Result<(), Stop> {
        let out = &context.project.settings.out;
        let is_foreign =
            |name: &str| !self.owned.files.contains_key(name) && exists(&out.join(name));
        let mut blocked = Vec::new();
        for artifact in &self.stale {
            // A name with a hash in it is ours whatever the ledger says, and a sidecar is merged.
            let may_replace =
                self.output.is_hashed(artifact) || matches!(artifact.role, Role::Sidecar { .. });
            if out.join(&artifact.name).is_dir() || (!may_replace && is_foreign(&artifact.name)) {
                blocked.push(&*artifact.name);
            }
        }
        if (out.join(index::FILE_NAME).is_dir() || is_foreign(index::FILE_NAME))
            && is_stale(context, self.output.index())
        {
            blocked.push(index::FILE_NAME);
        }
        if blocked.is_empty() {
            return Ok(());
        }
        let error = |name| {
            let message =
                format!("{} is in the way, and assetc did not write it", out.join(name).display());
            Diagnostic::error("bad-output", message)
                .hint("move it, or choose another output folder")
        };
        Err(Stop::Errors(blocked.into_iter().map(error).collect()))
    }

    /// Writes what is stale and deletes what is superseded. Returns the names of the files written.
    pub fn publish(mut self, context: &Context<'_>) -> Result<Vec<String>, Stop> {
        let out = &context.project.settings.out;
        let failed = |error: io::Error| Stop::from(cannot_write(out, &error));
        Draft::sweep(out);

        // Nothing is renamed until all is on disk, so a full disk leaves even fixed names alone.
        let stage_files =
            || self.stale.par_iter().map(|artifact| stage(context, artifact)).collect();
        let stage_index = || {
            let index = self.output.index();
            is_stale(context, index).then(|| stage(context, index)).transpose()
        };
        let (files, index): (Result<Vec<_>, _>, _) = rayon::join(stage_files, stage_index);
        let files = files?;
        let index = index?;

        // Files are listed before they are in place, so that the next build knows them if this one is killed.
        let mut wanted = Ledger { claim: self.owned.claim.clone(), ..Ledger::default() };
        let mut old_and_new = self.owned.clone();
        for Artifact { name, data, .. } in self.output.all() {
            let hash = data.digest().to_string();
            wanted.files.insert(name.clone(), [hash.clone()].into());
            old_and_new.files.entry(name.clone()).or_default().insert(hash);
        }
        self.write_ledger(out, old_and_new).map_err(failed)?;

        let mut replaced = Vec::new();
        for file in files {
            replaced.push(file.artifact.name.clone());
            self.install(context, file).map_err(failed)?;
        }
        if let Some(index) = index {
            replaced.push(index.artifact.name.clone());
            disk::sync_folder(out);
            self.install(context, index).map_err(failed)?;
            disk::sync_folder(out);
        }

        let wanted_count = wanted.files.len();
        for (name, hashes) in &self.owned.files {
            // A file that a running game holds on Windows stays in the ledger, for a later build.
            if !wanted.files.contains_key(name) && self.delete(context, name).is_err() {
                wanted.files.insert(name.clone(), hashes.clone());
            }
        }
        // The build is out by now, and a ledger that lists too much does no harm.
        let is_tidy = wanted.files.len() == wanted_count;
        if self.write_ledger(out, wanted).is_err() || !is_tidy {
            context.inputs.left_undone(&out.join(ledger::FILE_NAME));
        }
        Ok(replaced)
    }

    fn install(&self, context: &Context<'_>, staged: Staged<'_>) -> io::Result<()> {
        let out = &context.project.settings.out;
        let name = &staged.artifact.name;
        if !is_rewritten_by_godot(out, name) && !self.is_absent_or_ours(context, name)? {
            keep_aside(context, name)?;
        }
        staged.draft.rename(&out.join(name))?;
        context.inputs.wrote(&out.join(name), staged.modified, staged.artifact.data.digest());
        Ok(())
    }

    /// Deletes a superseded file, unless it has become someone else's.
    fn delete(&self, context: &Context<'_>, name: &str) -> io::Result<()> {
        let out = &context.project.settings.out;
        let may_go = match sidecars::subject(name) {
            // Godot's settings for a page go with that page, whose name sorts first.
            Some(subject) if is_rewritten_by_godot(out, name) => !out.join(subject).exists(),
            _ => self.is_absent_or_ours(context, name)?,
        };
        if !may_go {
            return Ok(());
        }
        match fs::remove_file(out.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }

    /// Whether nothing has this name, or else a file whose content a build wrote.
    fn is_absent_or_ours(&self, context: &Context<'_>, name: &str) -> io::Result<bool> {
        let out = &context.project.settings.out;
        let path = out.join(name);
        match path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(true),
            Err(error) => return Err(error),
            Ok(metadata) if !metadata.is_file() => return Ok(false),
            Ok(_) => {}
        }
        let hash = match context.inputs.peek(&path) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(false),
            hash => hash?.to_string(),
        };
        Ok(match self.owned.files.get(name) {
            Some(hashes) if hashes.contains(&hash) => true,
            // Where the ledger has no hash, an index is known by its form and a page by its name.
            Some(hashes) if hashes.is_empty() && name == index::FILE_NAME => {
                Ledger::from_index(out).is_some()
            }
            _ => name.contains(&format!(".{hash:.16}.")),
        })
    }

    fn write_ledger(&mut self, out: &Path, ledger: Ledger) -> io::Result<()> {
        if self.written.as_ref() != Some(&ledger) {
            let mut draft = Draft::new(out)?;
            draft.file.write_all(ledger.to_text().as_bytes())?;
            draft.rename(&out.join(ledger::FILE_NAME))?;
            self.written = Some(ledger);
        }
        Ok(())
    }
}

/// Whether this is a sidecar as Godot has rewritten it. What takes its place has its settings merged in.
fn is_rewritten_by_godot(out: &Path, name: &str) -> bool {
    let is_imported = |bytes: Vec<u8>| str::from_utf8(&bytes).is_ok_and(sidecars::is_imported);
    sidecars::subject(name).is_some() && disk::read(&out.join(name)).is_ok_and(is_imported)
}

fn keep_aside(context: &Context<'_>, name: &str) -> io::Result<()> {
    let out = &context.project.settings.out;
    let folder = out.join(KEPT);
    disk::refuse_link(&folder)?;
    disk::create_folder(&folder)?;
    let mut kept = folder.join(name);
    for number in 2.. {
        match kept.symlink_metadata() {
            Ok(_) => kept = folder.join(format!("{number}-{name}")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => break,
            Err(error) => return Err(error),
        }
    }
    fs::rename(out.join(name), &kept)?;
    let notice =
        format!("{name} was not as assetc wrote it, and has been moved to {}", kept.display());
    (context.observer)(Event::Notice(&notice));
    Ok(())
}

/// The files that earlier builds wrote, as far as the folder tells.
fn owned_files(context: &Context<'_>, written: Option<&Ledger>) -> Result<Ledger, Diagnostic> {
    let out = &context.project.settings.out;
    let claim = claim(out, &context.options.manifest);
    // A stranger's manifest may name the output of any other project.
    let must_claim = claim.is_some() && context.options.out.is_none();
    if must_claim && written.is_some_and(|ledger| ledger.claim != claim) {
        let message = format!("{} holds the output of another project", out.display());
        return Err(Diagnostic::error("bad-output", message)
            .hint("to replace that, name the folder once with `--out`"));
    }
    let mut owned = Ledger { claim, ..written.cloned().unwrap_or_default() };
    // A copy of the output may have lost its ledger, and then its index must do.
    if !owned.files.contains_key(index::FILE_NAME)
        && !must_claim
        && let Some(listed) = Ledger::from_index(out)
    {
        owned.files.extend(listed.files);
    }
    owned.files.retain(|name, _| is_output_name(name));
    if written.is_some() {
        owned.files.entry(index::FILE_NAME.to_owned()).or_default();
    }
    Ok(owned)
}

/// Names a project by the path to it from its output, if that lies outside it.
fn claim(out: &Path, manifest: &Path) -> Option<String> {
    let out = disk::resolve(out);
    let root = disk::resolve(disk::parent(manifest));
    if out.starts_with(&root) {
        return None;
    }
    let shared = out.iter().zip(&root).take_while(|(a, b)| a == b).count();
    let mut parts = vec![OsStr::new(".."); out.iter().count() - shared];
    parts.extend(root.iter().skip(shared));
    Some(format!("# built from {:?}", parts.join(OsStr::new("/"))))
}

fn exists(path: &Path) -> bool {
    !path.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
}

fn is_stale(context: &Context<'_>, artifact: &Artifact<'_>) -> bool {
    let path = context.project.settings.out.join(&artifact.name);
    context.inputs.output_digest(&path) != Some(artifact.data.digest())
}

/// An artifact that is on disk under a temporary name.
struct Staged<'a> {
    artifact: &'a Artifact<'a>,
    draft: DraftName,
    modified: SystemTime,
}

/// Writes a file, and dates it a little early so that even a write in the same tick will show.
fn stage<'a>(context: &Context<'_>, artifact: &'a Artifact<'a>) -> Result<Staged<'a>, Stop> {
    let out = &context.project.settings.out;
    let failed = |error: io::Error| Stop::from(cannot_write(out, &error));
    let mut draft = Draft::new(out).map_err(failed)?;
    artifact.data.write_to(context, &mut draft.file)?.map_err(failed)?;
    let written = draft.file.metadata().and_then(|metadata| metadata.modified()).map_err(failed)?;
    let modified = written - Duration::from_micros(1);
    // Where this fails or is rounded, the date will not match, and the next build hashes the file.
    let _ = draft.file.set_modified(modified);
    draft.sync().map_err(failed)?;
    Ok(Staged { artifact, draft: draft.close(), modified })
}

fn cannot_write(out: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("cannot-write", format!("cannot write to {}: {error}", out.display()))
        .hint("make room or allow writing there, or choose another folder with `--out DIR`")
}
