//! One build after another, with the project and the cache's tables kept in memory between them.
//!
//! A single build is a session of one. What is kept is checked against the disk before it is used.

use std::ffi::OsString;
use std::fs::File;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Instant, SystemTime};

use assetc_runtime::diagnostic::Diagnostic;
use rustc_hash::FxHashSet;

use super::basis::Basis;
use super::cache_session::Memory;
use super::history::History;
use super::survey::Survey;
use super::trace::Trace;
use crate::build::output::publish;
use crate::build::{Event, Mode, Observer, Options, Report};
use crate::project::Project;

pub struct Session {
    pub options: Options,
    pub history: Option<History>,
    /// Once set, a build stops at its next step and publishes nothing.
    pub cancelled: Arc<AtomicBool>,
    /// The only sources that have changed since the last build, which succeeded, as far as a watcher
    /// knows. Other sprites are then not looked at, so a build without this must follow.
    pub saved: Option<FxHashSet<OsString>>,
    /// Whether reports list where each sprite went. That is for study, so no budget applies.
    pub takes_inventory: bool,
    /// Whether the output stays locked after a build, for a caller that goes on to read it.
    pub keeps_lock: bool,
    /// Whether a build with nothing to do may end without loading the project.
    pub takes_receipt: bool,
    /// Whether reports list what ran when.
    pub is_timed: bool,
    /// Whether reports list every step with its inputs.
    pub logs_steps: bool,
    pub(super) trace: Trace,
    lock: Option<File>,
    /// How many times the project has been loaded.
    pub loads: u64,
    /// The files that models linked in the last build, whether or not they were there.
    pub linked: Vec<PathBuf>,
    /// The PNG and WebP files that have turned out to have frames.
    animated: Vec<PathBuf>,
    pool: Option<Arc<rayon::ThreadPool>>,
    loaded: Option<Loaded>,
    memory: Option<Memory>,
}

struct Loaded {
    project: Option<Project>,
    diagnostics: Vec<Diagnostic>,
    /// Absent after an error, which may lie where no listing tells of its mending.
    basis: Option<Basis>,
}

impl Session {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            history: None,
            cancelled: Arc::default(),
            saved: None,
            takes_inventory: false,
            keeps_lock: false,
            takes_receipt: false,
            is_timed: false,
            logs_steps: false,
            trace: Trace::default(),
            lock: None,
            loads: 0,
            linked: Vec::new(),
            animated: Vec::new(),
            pool: None,
            loaded: None,
            memory: None,
        }
    }

    /// The project as it was last loaded.
    pub fn project(&self) -> Option<&Project> {
        self.loaded.as_ref()?.project.as_ref()
    }

    /// Loads the project, unless the files that it reads and the folders that it looks in are as they were.
    pub fn load(&mut self) {
        let Options { manifest, profile, out, .. } = &self.options;
        if self.loaded.as_mut().and_then(|loaded| loaded.basis.as_mut()).is_some_and(Basis::holds) {
            return;
        }
        (self.loaded, self.saved, self.loads) = (None, None, self.loads + 1);
        let began = SystemTime::now();
        let (project, diagnostics) =
            Project::load(manifest, profile, out.as_deref(), &self.animated);
        let sound = project.as_ref().filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
        let basis = sound.map(|project| Basis::new(manifest, project, began));
        self.loaded = Some(Loaded { project, diagnostics, basis });
    }

    pub fn run(&mut self, mode: Mode, observer: Observer<'_>) -> Report {
        let (began, mut report) = (Instant::now(), Report::default());
        self.trace = Trace::new(self.is_timed.then_some(began), self.logs_steps);
        let outcome =
            self.pool().and_then(|pool| pool.install(|| self.fill_in(mode, observer, &mut report)));
        self.linked = std::mem::take(&mut report.linked);
        report.spans = self.trace.spans.take();
        if let Some(log) = &self.trace.steps {
            report.steps = log.take();
            report.steps.sort_by(|a, b| (a.stage, &a.name, a.key).cmp(&(b.stage, &b.name, b.key)));
        }
        report.diagnostics.extend(outcome.err());
        report.diagnostics.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        report.diagnostics.dedup();
        report.ok = !self.options.fails(&report.diagnostics);
        report.seconds = began.elapsed().as_secs_f64();
        report
    }

    /// Lets go of what the last builds have superseded. It is for the pause after a build.
    pub fn rest(&mut self) {
        self.memory.iter_mut().for_each(Memory::shed);
    }

    /// Ends the session without freeing its memory. Its lock and its temporary files still go.
    pub fn abandon(mut self) {
        std::mem::forget((
            self.loaded.take(),
            self.memory.take_if(|_| self.options.cache.is_some()),
        ));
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
        self.lock = None;
        let (options, trace) = (self.options.clone(), std::mem::take(&mut self.trace));
        let survey = self
            .memory
            .is_none()
            .then(|| trace.phase("looking for changes", || Survey::take(&options)));
        let may_end = self.takes_receipt && !self.logs_steps && mode == Mode::Build;
        if let Some(same) =
            survey.as_ref().filter(|_| may_end).and_then(|survey| survey.report(&options))
        {
            (*report, self.trace) = (same, trace);
            return Ok(());
        }
        let open = |survey| trace.phase("opening the cache", || Memory::open(&options, survey));
        let (locked, mut opened) = rayon::join(
            || trace.phase("loading the project", || self.load_and_lock(mode, observer)),
            || survey.map(open),
        );
        // A build that ended before this one had the lock has changed the cache and the output.
        if let (Ok((_, has_waited)), Some(Ok(memory))) = (&locked, &opened)
            && (*has_waited || memory.is_behind())
        {
            opened = Some(open(Survey::take(&options)));
        }
        self.trace = trace;
        let (lock, _) = locked?;
        if !self.report_loading(report) {
            return Ok(());
        }
        let mut memory =
            self.memory.take().map(Ok).or(opened).expect("it was kept, or has been opened")?;
        self.lock = lock;
        let outcome = memory.run(self, mode, observer, report);
        self.memory = Some(memory);
        if !self.keeps_lock {
            self.lock = None;
        }
        outcome
    }

    /// Starts a report with what loading found. Returns whether there is a project to build.
    fn report_loading(&self, report: &mut Report) -> bool {
        let Some(Loaded { project, diagnostics, .. }) = &self.loaded else { return false };
        let project =
            project.as_ref().filter(|project| project.profile.name == self.options.profile);
        let out = project.map(|project| project.settings.out.clone());
        *report = Report { diagnostics: diagnostics.clone(), out, ..Report::default() };
        project.is_some()
    }

    /// Loads the project again, now that these files are known to have frames. Returns whether there
    /// is still a project to build.
    pub(super) fn reload(
        &mut self,
        animated: Vec<PathBuf>,
        mode: Mode,
        observer: Observer<'_>,
        report: &mut Report,
    ) -> Result<bool, Diagnostic> {
        self.animated.extend(animated);
        self.loaded = None;
        self.lock = None;
        (self.lock, _) = self.load_and_lock(mode, observer)?;
        Ok(self.report_loading(report))
    }

    pub(super) fn basis(&self) -> Option<&Basis> {
        self.loaded.as_ref()?.basis.as_ref()
    }

    /// Locks the output folder, if there will be anything to write there. Also says whether it had to wait.
    fn load_and_lock(
        &mut self,
        mode: Mode,
        observer: Observer<'_>,
    ) -> Result<(Option<File>, bool), Diagnostic> {
        let (mut held, mut has_waited) = (None::<(PathBuf, File)>, false);
        loop {
            self.load();
            let sound = self
                .loaded
                .as_ref()
                .filter(|loaded| mode == Mode::Build && !self.options.fails(&loaded.diagnostics));
            let Some(out) =
                sound.and_then(|loaded| Some(loaded.project.as_ref()?.settings.out.clone()))
            else {
                return Ok((None, has_waited));
            };
            if let Some((_, lock)) = held.take().filter(|(locked, _)| *locked == out) {
                return Ok((Some(lock), has_waited));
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
                return Ok((Some(lock), has_waited));
            }
            (held, has_waited) = (Some((out, lock)), true);
        }
    }
}
