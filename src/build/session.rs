//! One build after another, with the project and the cache's tables kept in memory between them.
//!
//! A single build is a session of one. What is kept is checked against the disk before each use,
//! so the result never depends on having been told of a change.

use std::fs::File;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Instant, SystemTime};

use super::hashes::Stamp;
use super::history::History;
use super::memory::Memory;
use super::{Event, Mode, Observer, Options, Report, publish};
use crate::diagnostic::Diagnostic;
use crate::project::Project;

pub struct Session {
    pub(super) options: Options,
    pub history: Option<History>,
    /// Once set, a build stops at its next step and publishes nothing.
    pub cancelled: Arc<AtomicBool>,
    pool: Option<Arc<rayon::ThreadPool>>,
    loaded: Option<Loaded>,
    memory: Option<Memory>,
}

struct Loaded {
    project: Option<Project>,
    diagnostics: Vec<Diagnostic>,
    /// The manifest and each folder that was listed, if their stamps would show a change.
    stamps: Option<Vec<(PathBuf, Stamp)>>,
}

impl Session {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            history: None,
            cancelled: Arc::default(),
            pool: None,
            loaded: None,
            memory: None,
        }
    }

    /// The project as it was last loaded.
    #[cfg(feature = "cli")]
    pub fn project(&self) -> Option<&Project> {
        self.loaded.as_ref()?.project.as_ref()
    }

    /// Loads the project, unless the manifest and the folders that it looks in are as they were.
    pub fn load(&mut self) {
        let is_same = |(path, stamp): &(PathBuf, Stamp)| Stamp::of(path).as_ref() == Some(stamp);
        if self
            .loaded
            .as_ref()
            .and_then(|loaded| loaded.stamps.as_ref())
            .is_some_and(|stamps| stamps.iter().all(is_same))
        {
            return;
        }
        self.loaded = None;
        let began = SystemTime::now();
        let (project, diagnostics) =
            Project::load(&self.options.manifest, self.options.out.as_deref());
        // A fault may lie where no stamp tells of its mending, as with a link that leads nowhere.
        let stamps = project
            .as_ref()
            .filter(|_| !diagnostics.iter().any(Diagnostic::is_error))
            .and_then(|project| {
                let paths = project
                    .listed
                    .iter()
                    .map(|folder| &folder.path)
                    .chain([&self.options.manifest]);
                paths
                    .map(|path| {
                        Some((path.clone(), Stamp::of(path).filter(|stamp| stamp.settles < began)?))
                    })
                    .collect()
            });
        self.loaded = Some(Loaded { project, diagnostics, stamps });
    }

    pub fn run(&mut self, mode: Mode, observer: Observer<'_>) -> Report {
        let (began, mut report) = (Instant::now(), Report::default());
        let outcome =
            self.pool().and_then(|pool| pool.install(|| self.fill_in(mode, observer, &mut report)));
        report.diagnostics.extend(outcome.err());
        report.diagnostics.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        report.diagnostics.dedup();
        report.ok = !self.options.fails(&report.diagnostics);
        report.seconds = began.elapsed().as_secs_f64();
        report
    }

    /// Lets go of what the last builds have superseded. It is for the pause after a build.
    #[cfg(feature = "cli")]
    pub fn rest(&mut self) {
        self.memory.iter_mut().for_each(Memory::shed);
    }

    fn pool(&mut self) -> Result<Arc<rayon::ThreadPool>, Diagnostic> {
        if let Some(pool) = &self.pool {
            return Ok(pool.clone());
        }
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.options.jobs.map_or(0, NonZeroUsize::get))
            .build();
        let failed = |error| {
            Diagnostic::error("no-threads", format!("cannot start threads: {error}"))
                .hint("lower `--jobs`")
        };
        Ok(self.pool.insert(pool.map_err(failed)?.into()).clone())
    }

    fn fill_in(
        &mut self,
        mode: Mode,
        observer: Observer<'_>,
        report: &mut Report,
    ) -> Result<(), Diagnostic> {
        let _lock = self.load_and_lock(mode, observer)?;
        let Some(Loaded { project, diagnostics, .. }) = &self.loaded else { return Ok(()) };
        report.diagnostics = diagnostics.clone();
        let Some(project) = project else { return Ok(()) };
        report.out = Some(project.settings.out.clone());
        let mut memory = self.memory.take().map_or_else(|| Memory::open(&self.options), Ok)?;
        let outcome = memory.run(self, project, mode, observer, report);
        self.memory = Some(memory);
        outcome
    }

    /// Locks the output folder, if there will be anything to write there.
    fn load_and_lock(
        &mut self,
        mode: Mode,
        observer: Observer<'_>,
    ) -> Result<Option<File>, Diagnostic> {
        let mut held: Option<(PathBuf, File)> = None;
        loop {
            self.load();
            let sound = self
                .loaded
                .as_ref()
                .filter(|loaded| mode == Mode::Build && !self.options.fails(&loaded.diagnostics));
            let Some(out) =
                sound.and_then(|loaded| Some(loaded.project.as_ref()?.settings.out.clone()))
            else {
                return Ok(None);
            };
            if let Some((_, lock)) = held.take().filter(|(locked, _)| *locked == out) {
                return Ok(Some(lock));
            }
            let mut waited = false;
            let lock = publish::lock(&out, || {
                waited = true;
                observer(Event::Notice(&format!(
                    "waiting for another build that is writing to {}",
                    out.display()
                )));
            })?;
            // Files may change during a wait, and even the output folder may.
            if !waited {
                return Ok(Some(lock));
            }
            held = Some((out, lock));
        }
    }
}
