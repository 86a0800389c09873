//! Writing a file that the user named, with checks against overwriting something by accident.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::{fs, io};

use assetc_pipeline::build::{Options, Session};
use assetc_pipeline::disk;
use assetc_pipeline::disk::ledger::Ledger;
use assetc_pipeline::disk::{Draft, ledger};
use assetc_runtime::diagnostic::Diagnostic;

/// A path that is safe to write.
pub struct Destination(PathBuf);

impl Destination {
    /// Follows links, and rejects anything that must not be replaced: a device, a save, a build's
    /// output, or one of the project's sources.
    pub fn new(file: &Path, manifest: Option<&Path>) -> Result<Self, Diagnostic> {
        if file.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
            let message = format!("{} names a folder", file.display());
            return Err(Diagnostic::error("bad-path", message).hint("add the name of the file"));
        }
        let real = disk::resolve(file);
        if manifest.is_some_and(|manifest| escapes_project(file, &real, manifest)) {
            let message = format!("a link in the project leads {} out of it", file.display());
            let hint = format!("if you mean {}, name that", real.display());
            return Err(Diagnostic::error("bad-path", message).hint(hint));
        }
        let Ok(metadata) = fs::symlink_metadata(&real) else { return Ok(Self(real)) };
        let starts_with = |magic: &[u8]| {
            let mut start = vec![0; magic.len()];
            disk::open(&real).and_then(|mut file| file.read_exact(&mut start)).is_ok()
                && start == magic
        };
        let ledger = Ledger::read(disk::parent(&real)).unwrap_or_default();
        let problem = if !metadata.is_file() {
            "not an ordinary file"
        } else if starts_with(b"SQLite format 3\0") {
            "a save, or some other database"
        } else if starts_with(b"\x89WORLD") || ledger.files.keys().any(|name| real.ends_with(name))
        {
            "part of a build's output"
        } else if manifest.is_some_and(|manifest| is_any_source(&[file, &real], manifest)) {
            "one of the project's sources"
        } else {
            return Ok(Self(real));
        };
        let message = format!("{} is {problem}", file.display());
        Err(Diagnostic::error("bad-path", message).hint("choose another place"))
    }

    /// Like [`Self::new`], for a default path. A link there may have come with the project, so it
    /// is rejected.
    pub fn for_default_path(file: &Path, manifest: Option<&Path>) -> Result<Self, Diagnostic> {
        disk::refuse_link(file).map_err(|error| cannot_write(file, &error))?;
        Self::new(file, manifest)
    }

    /// Atomically replaces the file with what `fill` writes. On an error the file is unchanged.
    pub fn fill<T, E: From<io::Error>>(
        &self,
        fill: impl FnOnce(&mut fs::File) -> Result<T, E>,
    ) -> Result<T, E> {
        let folder = disk::parent(&self.0);
        disk::create_folder(folder)?;
        // In an output folder, a running build has unlocked drafts that must not be swept away.
        if !folder.join(ledger::LOCK_NAME).exists() {
            Draft::sweep(folder);
        }
        let mut draft = Draft::seekable(folder)?;
        if let Ok(old) = fs::metadata(&self.0) {
            draft.file.set_permissions(old.permissions())?;
        }
        let value = fill(&mut draft.file)?;
        draft.sync()?;
        draft.rename(&self.0)?;
        Ok(value)
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.fill(|file| file.write_all(bytes)).map_err(|error| cannot_write(&self.0, &error))
    }
}

/// Whether a path inside the project resolves to one outside. An untrusted project could do that.
fn escapes_project(file: &Path, real: &Path, manifest: &Path) -> bool {
    let root = disk::resolve(disk::parent(manifest));
    let is_inside = |path: PathBuf| {
        path.strip_prefix(&root).is_ok_and(|rest| !rest.iter().any(|part| part == ".."))
    };
    std::path::absolute(file).is_ok_and(is_inside) && !real.starts_with(&root)
}

/// Whether any of the files is the manifest or one of the pictures and placement files that it names.
pub fn is_any_source(files: &[&Path], manifest: &Path) -> bool {
    let listed = Vec::from_iter(files.iter().map(|file| disk::as_listed(file)));
    let is_listed = |path: &Path| listed.iter().any(|file| file == path);
    // Loading only reads the cache, which spares parsing every level.
    let mut session = Session::new(Options::new(manifest));
    session.load();
    session.inputs().files.iter().any(|read| read.digest.is_some() && is_listed(&read.path))
        || session
            .project()
            .is_some_and(|project| project.sources().any(|source| is_listed(&source.path)))
}

pub fn cannot_write(file: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("cannot-write", format!("cannot write {}: {error}", file.display()))
        .hint("make room or allow writing there, or choose another place")
}
