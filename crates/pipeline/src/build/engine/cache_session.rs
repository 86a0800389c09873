//! A session's hold on its cache: opening it, repairing it, and leaving it tidy after each build.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant, SystemTime};

use assetc_runtime::diagnostic::Diagnostic;

use super::context::{Context, Stop};
use super::hashes::{Hashes, Notes};
use super::memo::Journal;
use super::receipt;
use super::survey::Survey;
use crate::build::{Event, Mode, Observer, Options, Report, Session, Transfers, pipeline};
use crate::cache;
use crate::cache::remote::Remote;
use crate::cache::{Sight, State, Store, StoreError};

/// For how many builds a superseded result stays at hand, so that an undo costs nothing.
const UNDO_DEPTH: usize = 16;

/// For how long a session leaves alone a remote cache that has failed.
const REMOTE_REST: Duration = Duration::from_secs(300);

pub struct Memory {
    folder: PathBuf,
    /// Tiles wait on disk for their pages, so even a build without a cache needs a folder.
    scratch: Option<tempfile::TempDir>,
    store: Store,
    state: State,
    /// The fingerprint of the state on disk.
    stored: u64,
    /// Whether the notes on files have just been checked.
    is_checked: bool,
    /// When each of the latest builds began.
    builds: VecDeque<SystemTime>,
    remote_failed: Option<Instant>,
}

impl Memory {
    pub fn open(options: &Options, survey: Survey) -> Result<Self, Diagnostic> {
        let (folder, scratch) = match &options.cache {
            Some(folder) => (folder.clone(), None),
            None => {
                let scratch = tempfile::tempdir()
                    .map_err(|error| cannot_cache(&std::env::temp_dir(), &error))?;
                (scratch.path().to_owned(), Some(scratch))
            }
        };
        let is_unchanged = survey.is_unchanged;
        let (store, state) = rayon::join(|| Store::open(&folder), || survey.finish());
        Ok(Self {
            folder,
            scratch,
            store,
            stored: if is_unchanged { state.fingerprint() } else { 0 },
            is_checked: true,
            state,
            builds: VecDeque::new(),
            remote_failed: None,
        })
    }

    pub fn is_behind(&self) -> bool {
        self.store.is_behind()
    }

    pub fn run(
        &mut self,
        session: &mut Session,
        mode: Mode,
        observer: Observer<'_>,
        report: &mut Report,
    ) -> Result<(), Diagnostic> {
        let options = &session.options.clone();
        self.builds.push_front(SystemTime::now());
        self.builds.truncate(UNDO_DEPTH);
        if let Some(history) = &session.history {
            history.begin();
        }
        let State { sight: Sight { mut files, .. }, work: old } = std::mem::take(&mut self.state);
        let hashes = Hashes::new(&files, std::mem::take(&mut self.is_checked));
        let journal = Journal::new(old.steps, options);

        // A save by an artist is new to everyone, and is not worth the wait.
        let is_resting = self.remote_failed.is_some_and(|then| then.elapsed() < REMOTE_REST);
        let remote = options.remote.as_ref().filter(|_| session.saved.is_none() && !is_resting);
        let remote = remote.map(|cache| Remote::new(cache, &old.shared));

        let mut before = report.clone();
        let mut repairs = 0;
        let outcome = loop {
            let store = &self.store;
            let context = Context {
                project: session.project().expect("a project was loaded"),
                options,
                observer,
                store,
                remote: remote.as_ref(),
                takes_inventory: session.takes_inventory,
                hashes: &hashes,
                trace: &session.trace,
                journal: &journal,
                history: session.history.as_ref(),
                cancelled: &session.cancelled,
                saved: session.saved.as_ref().filter(|_| repairs == 0),
            };
            match pipeline::run(&context, mode, report) {
                Ok(()) => break Ok(()),
                Err(Stop::Cancelled) => {
                    break Err(Diagnostic::error("cancelled", "the build was stopped"));
                }
                Err(Stop::Store(StoreError::Write(error))) => {
                    // What had been written of the open pack is gone.
                    self.store = Store::open(&self.folder);
                    break Err(cannot_cache(&self.folder, &error));
                }
                Err(Stop::Animated(files)) => match session.reload(files, mode, observer, report) {
                    Ok(true) => {
                        journal.start_again();
                        before = report.clone();
                    }
                    outcome => break outcome.map(drop),
                },
                Err(Stop::Faults(errors)) => {
                    report.diagnostics.extend(errors);
                    break Ok(());
                }
                Err(Stop::SourceChanged) => {
                    let error =
                        Diagnostic::error("unreadable", "a source kept changing during the build");
                    break Err(error.hint("build again when it is saved"));
                }
                Err(Stop::Deferred(_)) => unreachable!("the sprite stage builds what it defers"),
                // Damage shows only when a blob is read. All of it is cleared out, and the build resumes.
                Err(Stop::Store(_)) if repairs < 2 => {
                    observer(Event::Notice("the cache was damaged, and is being repaired"));
                    if let Err(error) = store.commit().and_then(|()| cache::verify(&self.folder)) {
                        break Err(cannot_cache(&self.folder, &error));
                    }
                    (self.store, *report, repairs) =
                        (Store::open(&self.folder), before.clone(), repairs + 1);
                }
                Err(Stop::Store(_)) => {
                    break Err(cannot_cache(
                        &self.folder,
                        &"what is written there reads back damaged",
                    ));
                }
            }
        };

        let Session { history, saved, trace, .. } = &*session;
        self.state.work.shared = old.shared;
        if let Some(remote) = remote.filter(|_| outcome.is_ok()) {
            self.share(&remote, journal.shared.take(), report);
        }
        let is_whole =
            outcome.is_ok() && mode == Mode::Build && !options.fails(&report.diagnostics);
        (self.state.work.steps, report.explanations) = journal.finish(is_whole && saved.is_none());
        // A build that looked at only some files leaves the state to the one that follows it.
        if saved.is_none() {
            let Notes { kept, new, is_complete } = hashes.finish(&files);
            let mut kept = kept.into_iter();
            files.retain(|_| kept.next() == Some(true));
            files.extend(new);
            let is_repeatable = is_whole && is_complete && !session.takes_inventory;
            self.state.sight.receipt = is_repeatable
                .then(|| receipt::write(options, session.basis()?, report))
                .flatten()
                .unwrap_or_default();
        }
        self.state.sight.files = files;
        // Nobody will read a scratch folder but this session's own next build.
        if self.scratch.is_none() || history.is_some() {
            let is_new = saved.is_none()
                && std::mem::replace(&mut self.stored, self.state.fingerprint()) != self.stored;
            let limit = session.project().map_or(u64::MAX, |project| project.settings.cache_size);
            trace.phase("closing the cache", || {
                self.put_away(is_new.then_some(options), limit, observer)
            });
        }
        outcome
    }

    fn share(&mut self, remote: &Remote, mut keys: Vec<cache::Digest>, report: &mut Report) {
        keys.sort_unstable();
        keys.dedup();
        // Of a watching session, only the first build is likely to be what others have too.
        if self.builds.len() == 1 {
            remote.upload(&keys, &self.store);
        }
        remote.check_denials(&keys);
        self.state.work.shared = remote.marks(&keys);
        self.remote_failed = remote.has_failed().then(Instant::now);
        let [downloaded, uploaded] =
            [&remote.downloaded, &remote.uploaded].map(|count| count.load(Relaxed));
        report.remote = Some(Transfers { downloaded, uploaded });
        report.diagnostics.extend(remote.warnings());
    }

    /// The output is right whatever happens here. Only the next build would be slower.
    fn put_away(&mut self, changed: Option<&Options>, limit: u64, observer: Observer<'_>) {
        let Self { folder, store, state, .. } = self;
        let save = || {
            changed.map_or(Ok(()), |options| {
                state.write(folder, &State::path(folder, &options.manifest, &options.profile))
            })
        };
        let (committed, saved) = rayon::join(|| store.commit(), save);
        let has_damaged_packs = std::mem::take(&mut store.has_damaged_packs);
        match committed.and(saved).and_then(|()| cache::tidy(folder, limit, has_damaged_packs)) {
            Ok(true) => {}
            Ok(false) => observer(Event::Notice(
                "this project needs a larger cache: raise `cache_size` under `[project]`",
            )),
            Err(error) => observer(Event::Notice(&cannot_cache(folder, &error).message)),
        }
    }

    /// Keeps memory and open files from growing with the number of builds.
    pub fn shed(&mut self) {
        if let Some(&oldest) = self.builds.back() {
            self.store.forget_unused(
                &self.state.work.steps.iter().map(|note| note.key).collect(),
                oldest,
            );
        }
        self.store.follow_moves();
    }
}

fn cannot_cache(cache: &Path, cause: &dyn std::fmt::Display) -> Diagnostic {
    let message = format!("cannot write to the cache in {}: {cause}", cache.display());
    Diagnostic::error("cannot-write", message)
        .hint("make room or allow writing there, or choose another folder with `--cache DIR`")
}
