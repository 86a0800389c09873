//! Building a project: what `assetc build` and `assetc check` call.
//!
//! ```no_run
//! let report = assetc::build::build(&assetc::build::Options::new("assets.toml"), &|_| {});
//! for diagnostic in &report.diagnostics {
//!     eprintln!("{diagnostic}");
//! }
//! assert!(report.ok);
//! ```

mod atlases;
mod content;
mod context;
mod explain;
mod hashes;
mod memo;
mod output;
mod pages;
mod pipeline;
mod placements;
mod publish;
mod report;
mod source;
mod sprites;
mod worlds;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use self::context::{Context, Gathered, Stop};
use self::hashes::Hashes;
use self::memo::Journal;
pub use self::report::{Event, Explanation, PageSummary, Report, Stage, Work};
use crate::cache::{self, State, Store, StoreError};
use crate::diagnostic::Diagnostic;
use crate::project::Project;

/// How to build.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The path of `assets.toml`.
    pub manifest: PathBuf,
    /// The output folder, in place of the manifest's.
    pub out: Option<PathBuf>,
    /// The cache folder. With none, everything is built afresh and nothing is kept.
    pub cache: Option<PathBuf>,
    /// How many threads to use. The default is one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// Whether to report why each step ran.
    pub explain: bool,
    /// Whether a warning fails the build.
    pub deny_warnings: bool,
}

/// Hears of a build's progress.
pub type Observer<'a> = &'a (dyn Fn(Event<'_>) + Sync);

impl Options {
    /// The defaults for a manifest.
    pub fn new(manifest: impl Into<PathBuf>) -> Self {
        let manifest = manifest.into();
        let cache = Some(cache::default_folder(&manifest));
        Self { manifest, out: None, cache, jobs: None, explain: false, deny_warnings: false }
    }

    fn fails(&self, diagnostics: &[Diagnostic]) -> bool {
        diagnostics.iter().any(|diagnostic| diagnostic.is_error() || self.deny_warnings)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Build,
    Check,
}

/// Builds a project and publishes its output. If it fails, the last good output stays as it was.
pub fn build(options: &Options, observer: Observer<'_>) -> Report {
    run(options, observer, Mode::Build)
}

/// Reports the faults that [`build`] would, and writes no output.
pub fn check(options: &Options, observer: Observer<'_>) -> Report {
    run(options, observer, Mode::Check)
}

fn run(options: &Options, observer: Observer<'_>, mode: Mode) -> Report {
    let (began, mut report) = (Instant::now(), Report::default());
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(options.jobs.map_or(0, NonZeroUsize::get))
        .build();
    let outcome = match pool {
        Ok(pool) => pool.install(|| load_and_run(options, observer, mode, &mut report)),
        Err(error) => {
            Err(Diagnostic::error("no-threads", format!("cannot start threads: {error}"))
                .hint("lower `--jobs`"))
        }
    };
    report.diagnostics.extend(outcome.err());
    report.diagnostics.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    report.diagnostics.dedup();
    report.ok = !options.fails(&report.diagnostics);
    report.seconds = began.elapsed().as_secs_f64();
    report
}

fn load_and_run(
    options: &Options,
    observer: Observer<'_>,
    mode: Mode,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    let load = || Project::load(&options.manifest, options.out.as_deref());
    let (mut project, mut lock);
    (project, report.diagnostics) = load();
    lock = None;
    // Files may change during a wait, and even the output folder may, so the project is loaded again.
    while let Some(out) = project.as_ref().map(|project| project.settings.out.clone()) {
        let is_locked = lock.as_ref().is_some_and(|(locked, _)| *locked == out);
        if is_locked || mode == Mode::Check || options.fails(&report.diagnostics) {
            break;
        }
        let mut waited = false;
        drop(lock.take());
        let file = publish::lock(&out, || {
            waited = true;
            observer(Event::Notice(&format!(
                "waiting for another build that is writing to {}",
                out.display()
            )));
        })?;
        lock = Some((out, file));
        if waited {
            (project, report.diagnostics) = load();
        }
    }
    let Some(project) = project else { return Ok(()) };
    report.out = Some(project.settings.out.clone());
    match &options.cache {
        Some(cache) => run_with_cache(&project, options, observer, mode, cache, report),
        // Tiles wait on disk for their pages, so even this build needs a cache of its own.
        None => {
            let scratch =
                tempfile::tempdir().map_err(|error| cannot_cache(&std::env::temp_dir(), &error))?;
            run_with_cache(&project, options, observer, mode, scratch.path(), report)
        }
    }
}

fn run_with_cache(
    project: &Project,
    options: &Options,
    observer: Observer<'_>,
    mode: Mode,
    cache: &Path,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    let state_path = State::path(cache, &options.manifest);
    let (mut store, old) =
        rayon::join(|| Store::open(cache), || State::read(&state_path).unwrap_or_default());
    let old_fingerprint = old.fingerprint();
    let (hashes, journal) = (Hashes::new(&old.files), Journal::new(old.steps, options.explain));

    let before = report.clone();
    let mut repairs = 0;
    loop {
        let context = Context {
            project,
            options,
            observer,
            store: &store,
            hashes: &hashes,
            journal: &journal,
        };
        match pipeline::run(&context, mode, report) {
            Ok(()) => break,
            Err(Stop::Store(StoreError::Write(error))) => return Err(cannot_cache(cache, &error)),
            // Damage shows only when a blob is read. All of it is cleared out, and the build resumes.
            Err(_) if repairs < 2 => {
                observer(Event::Notice("the cache was damaged, and is being repaired"));
                store
                    .commit()
                    .and_then(|()| cache::verify(cache))
                    .map_err(|error| cannot_cache(cache, &error))?;
                (store, *report, repairs) = (Store::open(cache), before.clone(), repairs + 1);
            }
            Err(_) => return Err(cannot_cache(cache, &"what is written there reads back damaged")),
        }
    }

    let is_whole = mode == Mode::Build && !options.fails(&report.diagnostics);
    let steps;
    (steps, report.explanations) = journal.finish(is_whole);
    if options.cache.is_none() {
        return Ok(());
    }
    let state = State { files: hashes.finish(), steps };
    let save = || {
        if state.fingerprint() == old_fingerprint {
            Ok(())
        } else {
            state.write(cache, &state_path)
        }
    };
    let (committed, saved) = rayon::join(|| store.commit(), save);
    // The output is right whatever happens here. Only the next build would be slower.
    match committed
        .and(saved)
        .and_then(|()| cache::tidy(cache, project.settings.cache_size, store.has_damaged_packs))
    {
        Ok(true) => {}
        Ok(false) => observer(Event::Notice(
            "this project needs a larger cache: raise `cache_size` under `[project]`",
        )),
        Err(error) => observer(Event::Notice(&cannot_cache(cache, &error).message)),
    }
    Ok(())
}

fn cannot_cache(cache: &Path, cause: &dyn std::fmt::Display) -> Diagnostic {
    let fault = Diagnostic::error(
        "cannot-write",
        format!("cannot write to the cache in {}: {cause}", cache.display()),
    );
    fault.hint("make room or allow writing there, or choose another folder with `--cache DIR`")
}
