//! Putting a build in the output folder, so that a reader sees all of the old one or all of the new.
//!
//! A ledger in the folder lists the files that assetc wrote, with their hashes. Only a file that still
//! has such a hash is ever replaced or deleted.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use assetc_image::texture::Format;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index;
use rayon::prelude::*;

use crate::build::engine::context::{Context, Stop};
use crate::build::output::Output;
use crate::build::{Event, output};
use crate::disk::ledger::Ledger;
use crate::disk::{Draft, DraftName, ledger};
use crate::export::shaders::LANGUAGES;
use crate::export::sidecars;
use crate::project::FileNames;
use crate::{disk, export};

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
    stale: Vec<(&'a str, &'a output::File<'a>)>,
}

impl<'a> Plan<'a> {
    /// Refuses a plan that would replace a file that assetc did not write.
    pub fn new(context: &Context<'_>, output: &'a Output<'a>) -> Result<Self, Stop> {
        let settings = &context.project.settings;
        let written = Ledger::read(&settings.out);
        let index_is_stale = || is_stale(context, index::FILE_NAME, output.index());
        let claim = claim(&settings.out, &context.options.manifest);
        // A stranger's manifest may name the output of any other project.
        let must_claim = claim.is_some() && context.options.out.is_none();
        if must_claim && written.as_ref().is_some_and(|ledger| ledger.claim != claim) {
            let message = format!("{} holds the output of another project", settings.out.display());
            return Err(Diagnostic::error("bad-output", message)
                .hint("to replace that, name the folder once with `--out`")
                .into());
        }
        let mut owned = Ledger { claim, ..written.clone().unwrap_or_default() };
        // A copy of the output may have lost its ledger, and then its index must do.
        if !owned.files.contains_key(index::FILE_NAME)
            && !must_claim
            && let Some(listed) = Ledger::from_index(&settings.out)
        {
            owned.files.extend(listed.files);
        }
        owned.files.retain(|name, _| is_output_name(name));
        if written.is_some() {
            owned.files.entry(index::FILE_NAME.to_owned()).or_default();
        }

        let mut stale: Vec<_> = output
            .files
            .par_iter()
            .map(|(name, file)| (&**name, file))
            .filter(|(name, file)| is_stale(context, name, file))
            .collect();
        // An export names pages, so it follows them. On Windows a game's open world cannot be
        // replaced, so that is tried before anything has changed.
        // A sidecar goes before its page, which an open editor may import at once.
        stale.sort_by_key(|(name, _)| {
            (
                export::is_file_name(name),
                !name.ends_with(".world"),
                sidecars::subject(name).is_none(),
            )
        });
        let exists = |name: &str| {
            !settings
                .out
                .join(name)
                .symlink_metadata()
                .is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
        };
        let is_repair = context.options.explain && !index_is_stale();
        for (name, _) in
            stale.iter().filter(|(name, _)| is_repair && owned.files.contains_key(*name))
        {
            let reason = if exists(name) {
                "the output file was not as it should be"
            } else {
                "the output file was missing"
            };
            context.journal.explain("output", name, reason.to_owned());
        }

        // A name with a hash in it is ours whatever the ledger says.
        let is_folder = |name: &str| settings.out.join(name).is_dir();
        let plain_names = stale.iter().map(|(name, _)| *name).filter(|name| {
            settings.file_names == FileNames::Fixed || export::is_file_name(name) || is_folder(name)
        });
        let foreign = plain_names
            .chain([index::FILE_NAME])
            .filter(|name| is_folder(name) || (!owned.files.contains_key(*name) && exists(name)))
            .filter(|name| is_folder(name) || sidecars::subject(name).is_none())
            .filter(|name| *name != index::FILE_NAME || index_is_stale());
        Stop::all(foreign.map(|name| {
            let message = format!(
                "{} is in the way, and assetc did not write it",
                settings.out.join(name).display()
            );
            Err::<(), _>(
                Diagnostic::error("bad-output", message)
                    .hint("move it, or choose another output folder")
                    .into(),
            )
        }))?;
        Ok(Self { output, owned, written, stale })
    }

    /// Writes what is stale and deletes what is superseded. Returns the names of the files written.
    pub fn publish(mut self, context: &Context<'_>) -> Result<Vec<String>, Stop> {
        let out = &context.project.settings.out;
        let failed = |error: io::Error| Stop::from(cannot_write(out, &error));
        Draft::sweep(out);

        // Nothing is renamed until all is on disk, so a full disk leaves even fixed names alone.
        let draft_files = || {
            self.stale
                .par_iter()
                .map(|(_, file)| draft(context, out, file))
                .collect::<Result<Vec<_>, _>>()
        };
        let draft_index = || {
            let index = self.output.index();
            is_stale(context, index::FILE_NAME, index)
                .then(|| draft(context, out, index))
                .transpose()
        };
        let (drafts, index) = rayon::join(draft_files, draft_index);
        let (drafts, index) = (drafts?, index?);
        let new_index = index.is_some().then_some(index::FILE_NAME);
        let replaced = Vec::from_iter(self.stale.iter().map(|(name, _)| *name).chain(new_index));

        // Listed before they are in place, so that the next build knows them if this one is killed.
        let mut wanted = Ledger { claim: self.owned.claim.clone(), ..Ledger::default() };
        let files = self.output.files.iter().map(|(name, file)| (&**name, file));
        for (name, file) in files.chain([(index::FILE_NAME, self.output.index())]) {
            wanted.files.insert(name.to_owned(), [file.digest().to_string()].into());
        }
        let mut both = self.owned.clone();
        for (name, hashes) in &wanted.files {
            both.files.entry(name.clone()).or_default().extend(hashes.iter().cloned());
        }
        self.write_ledger(out, both).map_err(failed)?;

        let install =
            |(draft, dated): (DraftName, SystemTime), name: &str, file: &output::File<'_>| {
                if !is_godots(out, name) && !self.is_expendable(context, name).map_err(failed)? {
                    keep_aside(context, name).map_err(failed)?;
                }
                draft.rename(&out.join(name)).map_err(failed)?;
                context.inputs.wrote(&out.join(name), dated, file.digest());
                Ok::<_, Stop>(())
            };
        drafts
            .into_iter()
            .zip(&self.stale)
            .try_for_each(|(draft, (name, file))| install(draft, name, file))?;
        if let Some(index) = index {
            disk::sync_folder(out);
            install(index, index::FILE_NAME, self.output.index())?;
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
        Ok(replaced.into_iter().map(str::to_owned).collect())
    }

    /// Deletes a superseded file, unless it has become someone else's.
    fn delete(&self, context: &Context<'_>, name: &str) -> io::Result<()> {
        let out = &context.project.settings.out;
        let may_go = match sidecars::subject(name) {
            // Godot's settings for a page go with that page, whose name sorts first.
            Some(subject) if is_godots(out, name) => !out.join(subject).exists(),
            _ => self.is_expendable(context, name)?,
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
    fn is_expendable(&self, context: &Context<'_>, name: &str) -> io::Result<bool> {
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
fn is_godots(out: &Path, name: &str) -> bool {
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

/// Names a project by the way to it from its output, if that lies outside it.
fn claim(out: &Path, manifest: &Path) -> Option<String> {
    let [out, root] = [out, disk::parent(manifest)].map(disk::resolve);
    let shared = out.iter().zip(&root).take_while(|(a, b)| a == b).count();
    let way = Vec::from_iter(
        out.iter().skip(shared).map(|_| "..".as_ref()).chain(root.iter().skip(shared)),
    );
    (!out.starts_with(&root))
        .then(|| format!("# built from {:?}", way.join(std::ffi::OsStr::new("/"))))
}

fn is_stale(context: &Context<'_>, name: &str, file: &output::File<'_>) -> bool {
    context.inputs.output_digest(&context.project.settings.out.join(name)) != Some(file.digest())
}

/// Writes a file, and dates it a little early so that even a write in the same tick will show.
fn draft(
    context: &Context<'_>,
    out: &Path,
    file: &output::File<'_>,
) -> Result<(DraftName, SystemTime), Stop> {
    let failed = |error: io::Error| Stop::from(cannot_write(out, &error));
    let mut draft = Draft::new(out).map_err(failed)?;
    match file {
        output::File::Fresh(bytes, _) => draft.file.write_all(bytes).map_err(failed)?,
        output::File::Cached(content) => {
            for &part in &content.parts {
                draft.file.write_all(&context.store.get(part)?).map_err(failed)?;
            }
        }
    }
    let modified =
        || draft.file.metadata().and_then(|metadata| metadata.modified()).map_err(failed);
    let dated = modified()? - Duration::from_micros(1);
    // Where this fails or is rounded, the date will not match, and the next build hashes the file.
    let _ = draft.file.set_modified(dated);
    draft.sync().map_err(failed)?;
    Ok((draft.close(), dated))
}

/// Whether a name from a ledger or an index, which anyone may have edited, could be one of ours.
pub fn is_output_name(name: &str) -> bool {
    let name = sidecars::subject(name).unwrap_or(name);
    let mut extensions = LANGUAGES
        .iter()
        .map(|language| language.extension)
        .chain(Format::ALL.map(Format::extension))
        .chain(["world"]);
    let is_ours = name == index::FILE_NAME
        || name.rsplit_once('.').is_some_and(|(_, own)| extensions.any(|known| known == own));
    export::is_file_name(name)
        || is_ours
            && name
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b'.' | b'~'))
}

fn cannot_write(out: &Path, error: &io::Error) -> Diagnostic {
    let error =
        Diagnostic::error("cannot-write", format!("cannot write to {}: {error}", out.display()));
    error.hint("make room or allow writing there, or choose another folder with `--out DIR`")
}
