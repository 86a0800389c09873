//! A session's hold on its cache: opening it, repairing it, and leaving it tidy after each build.

use std::collections::VecDeque;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant, SystemTime};

use assetc_runtime::diagnostic::Diagnostic;
use rustc_hash::FxHashSet;

use super::no_op;
use crate::build::{Event, Observer, Options, Report, Transfers};
use crate::cache::remote::Remote;
use crate::cache::{self, Digest, LastBuild, State, StateFile, StepNote, Store, Work};
use crate::inputs::{KnownFiles, Record};

/// For how many builds a superseded result stays at hand, so that an undo costs nothing.
const UNDO_DEPTH: usize = 16;

/// For how long a session leaves alone a remote cache that has failed.
const REMOTE_REST: Duration = Duration::from_secs(300);

/// The first part of a project's state, which is all that the no-op check needs.
pub struct Unopened {
    last_build: LastBuild,
    known: KnownFiles,
    rest: Option<StateFile>,
}

impl Unopened {
    pub fn read(options: &Options) -> Self {
        let path = options
            .cache
            .as_ref()
            .map(|cache| State::path(cache, &options.manifest, &options.profile));
        let mut rest = path.map(|path| StateFile::open(&path));
        let last_build: LastBuild =
            rest.as_mut().and_then(StateFile::read_part).unwrap_or_default();
        Self { known: known_files(&last_build.inputs), last_build, rest }
    }

    /// The report of a build, if it would have nothing to do.
    pub fn no_op_report(&mut self, options: &Options) -> Option<Report> {
        if self.last_build.report.is_empty() || !self.known.are_unchanged() {
            return None;
        }
        no_op::report(options, &mut self.last_build)
    }

    pub fn open(self, options: &Options) -> Result<CacheSession, Diagnostic> {
        let mut scratch = None;
        let folder = match &options.cache {
            Some(folder) => folder.clone(),
            None => {
                let made = tempfile::tempdir()
                    .map_err(|error| cannot_cache(&std::env::temp_dir(), &error))?;
                scratch.insert(made).path().to_owned()
            }
        };
        let Self { known, mut rest, .. } = self;
        let work = rest.as_mut().and_then(StateFile::read_part).unwrap_or_default();
        let store = Store::open(&folder);
        Ok(CacheSession {
            folder,
            scratch,
            store,
            known: known.into(),
            work,
            steps: Vec::new(),
            unread_steps: rest,
            builds: VecDeque::new(),
            remote_failed: None,
        })
    }
}

pub struct CacheSession {
    folder: PathBuf,
    /// Sprites wait on disk for their pages, so even a build without a cache needs a folder.
    scratch: Option<tempfile::TempDir>,
    pub store: Store,
    pub known: Arc<KnownFiles>,
    pub work: Work,
    /// The last build's notes. Most builds replace them all, so they stay in their file until needed.
    steps: Vec<StepNote>,
    unread_steps: Option<StateFile>,
    /// When each of the latest builds began.
    builds: VecDeque<SystemTime>,
    remote_failed: Option<Instant>,
}

impl CacheSession {
    pub fn begin_build(&mut self) {
        self.builds.push_front(SystemTime::now());
        self.builds.truncate(UNDO_DEPTH);
    }

    pub fn is_first_build(&self) -> bool {
        self.builds.len() == 1
    }

    pub fn is_scratch(&self) -> bool {
        self.scratch.is_some()
    }

    /// The last build's notes.
    pub fn steps(&mut self) -> &[StepNote] {
        if let Some(mut file) = self.unread_steps.take() {
            match file.read_part() {
                Some(steps) => self.steps = steps,
                // This has the state written again.
                None => self.work.fingerprint = 0,
            }
        }
        &self.steps
    }

    /// Keeps a build's notes. One that did not reach every step keeps the old notes of the others.
    pub fn keep_steps(&mut self, steps: Vec<StepNote>, is_whole: bool) {
        if is_whole {
            self.unread_steps = None;
            self.steps = steps;
            return;
        }
        self.steps();
        let reached = FxHashSet::from_iter(steps.iter().map(|note| note.step));
        self.steps.retain(|note| !reached.contains(&note.step));
        self.steps.extend(steps);
    }

    /// Takes in what other builds have added to the cache since it was opened.
    pub fn catch_up(&mut self) -> Result<(), Diagnostic> {
        let committed = self.store.commit();
        self.reopen();
        committed.map_err(|error| self.cannot_write(&error))
    }

    pub fn reopen(&mut self) {
        self.store = Store::open(&self.folder);
    }

    /// Clears out all that is damaged.
    pub fn repair(&mut self) -> Result<(), Diagnostic> {
        let verified = self.store.commit().and_then(|()| cache::verify(&self.folder));
        verified.map_err(|error| self.cannot_write(&error))?;
        self.reopen();
        Ok(())
    }

    pub fn cannot_write(&self, cause: &dyn Display) -> Diagnostic {
        cannot_cache(&self.folder, cause)
    }

    /// None while a remote cache that has failed is left alone.
    pub fn connect(&self, options: &Options) -> Option<Remote> {
        if self.remote_failed.is_some_and(|then| then.elapsed() < REMOTE_REST) {
            return None;
        }
        Some(Remote::new(options.remote.as_ref()?, &self.work.shared))
    }

    /// Uploads the results of these keys.
    pub fn share(&mut self, remote: &Remote, mut keys: Vec<Digest>, report: &mut Report) {
        keys.sort_unstable();
        keys.dedup();
        // Of a watching session, only the first build is likely to be what others have too.
        if self.is_first_build() {
            remote.upload(&keys, &self.store);
        }
        remote.check_denials(&keys);
        self.work.shared = remote.known_entries(&keys);
        self.remote_failed = remote.has_failed().then(Instant::now);
        let downloaded = remote.downloaded.load(Relaxed);
        let uploaded = remote.uploaded.load(Relaxed);
        report.remote = Some(Transfers { downloaded, uploaded });
        report.diagnostics.extend(remote.warnings());
    }

    /// Keeps the hashes of a build's files for the next build of this session.
    pub fn remember(&mut self, inputs: &Record) {
        self.known = known_files(inputs).into();
    }

    /// Stores the new results, and the project's state if there is a `last_build`. The output is
    /// right whatever happens here: only the next build would be slower.
    pub fn close(
        &mut self,
        options: &Options,
        last_build: Option<LastBuild>,
        limit: u64,
        observer: Observer<'_>,
    ) {
        let mut state = last_build.map(|last_build| State {
            last_build,
            work: std::mem::take(&mut self.work),
            steps: std::mem::take(&mut self.steps),
        });
        let save = || {
            let Some(state) = &mut state else { return Ok(()) };
            let fingerprint = state.fingerprint();
            if std::mem::replace(&mut state.work.fingerprint, fingerprint) == fingerprint {
                return Ok(());
            }
            state.write(
                &self.folder,
                &State::path(&self.folder, &options.manifest, &options.profile),
            )
        };
        let (committed, saved) = rayon::join(|| self.store.commit(), save);
        if let Some(state) = state {
            self.work = state.work;
            self.steps = state.steps;
        }
        let has_damaged_packs = std::mem::take(&mut self.store.has_damaged_packs);
        match committed
            .and(saved)
            .and_then(|()| cache::tidy(&self.folder, limit, has_damaged_packs))
        {
            Ok(true) => {}
            Ok(false) => observer(Event::Notice(
                "this project needs a larger cache: raise `cache_size` under `[project]`",
            )),
            Err(error) => observer(Event::Notice(&self.cannot_write(&error).message)),
        }
    }

    /// Keeps memory and open files from growing with the number of builds.
    pub fn release_unused(&mut self) {
        if let Some(&oldest) = self.builds.back() {
            let used = self.steps().iter().map(|note| note.key).collect();
            self.store.forget_unused(&used, oldest);
        }
        self.store.follow_moves();
    }
}

fn known_files(inputs: &Record) -> KnownFiles {
    KnownFiles::new([&inputs.files[..], &inputs.outputs].concat())
}

fn cannot_cache(cache: &Path, cause: &dyn Display) -> Diagnostic {
    let message = format!("cannot write to the cache in {}: {cause}", cache.display());
    Diagnostic::error("cannot-write", message)
        .hint("make room or allow writing there, or choose another folder with `--cache DIR`")
}
