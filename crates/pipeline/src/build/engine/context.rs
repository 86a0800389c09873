//! What every stage of a build is given, and the ways in which one can stop.

use std::ffi::OsString;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use assetc_runtime::diagnostic::Diagnostic;
use rustc_hash::FxHashSet;

use super::history::History;
use super::memo::{Done, Journal, Label, Step, key};
use super::trace::Trace;
use crate::build::{Observer, Options};
use crate::cache::remote::Remote;
use crate::cache::{Store, StoreError};
use crate::inputs::Recorder;
use crate::project::Project;

pub struct Context<'a> {
    pub project: &'a Project,
    pub options: &'a Options,
    pub observer: Observer<'a>,
    pub store: &'a Store,
    pub remote: Option<&'a Remote>,
    /// See [`super::session::Requests::inventory`].
    pub takes_inventory: bool,
    pub inputs: &'a Recorder,
    pub trace: &'a Trace,
    pub journal: &'a Journal,
    pub history: Option<&'a History>,
    pub cancelled: &'a AtomicBool,
    /// See [`crate::build::Session::saved`].
    pub saved: Option<&'a FxHashSet<OsString>>,
}

impl Context<'_> {
    /// Returns the cached result for `inputs`, or does the `work` and caches that.
    pub fn memo<S: Step>(
        &self,
        label: Option<Label<'_>>,
        inputs: &S,
        work: impl FnOnce() -> Result<S::Output, Stop>,
    ) -> Result<Done<S::Output>, Stop> {
        if self.cancelled.load(Relaxed) {
            return Err(Stop::Cancelled);
        }
        let name = label.as_ref().map_or("", |label| label.name);
        self.trace.log(name, inputs);
        self.journal
            .memo(self.store, self.remote, label, inputs, || self.trace.step(S::STAGE, name, work))
    }

    /// The same for a step that gets no explanation, but whose result must survive pruning.
    pub fn memo_quietly<S: Step>(
        &self,
        name: &str,
        inputs: &S,
        work: impl FnOnce() -> Result<S::Output, Stop>,
    ) -> Result<S::Output, Stop> {
        let done = self.memo(None, inputs, work)?;
        self.journal.keep(name, inputs);
        Ok(done.output)
    }

    /// Asks the remote cache for many steps at once, which [`Self::memo`] would do one by one.
    pub fn fetch<'s, S: Step + 's>(&self, steps: impl Iterator<Item = &'s S>) {
        if let Some(remote) = self.remote {
            remote.download(
                steps.map(|inputs| key::<S>(&crate::cache::encode(inputs))).collect(),
                self.store,
            );
        }
    }
}

/// Why a step gave no result.
pub enum Stop {
    /// The user has something to fix.
    Errors(Vec<Diagnostic>),
    Store(StoreError),
    Cancelled,
    /// A file is no longer what its remembered hash says.
    SourceChanged,
    /// A sprite of this many bytes must wait until fewer are in flight.
    Deferred(u64),
    /// These files were taken for still pictures, but have frames. The project must be loaded again.
    Animated(Vec<String>),
}

impl Stop {
    /// All the results, or the errors of all that failed.
    pub fn all<T>(outcomes: impl IntoIterator<Item = Result<T, Self>>) -> Result<Vec<T>, Self> {
        let mut results = Vec::new();
        let mut errors = Vec::new();
        for outcome in outcomes {
            match outcome {
                Ok(result) => results.push(result),
                Err(Self::Errors(found)) => errors.extend(found),
                Err(stop) => return Err(stop),
            }
        }
        if errors.is_empty() { Ok(results) } else { Err(Self::Errors(errors)) }
    }
}

/// Keeps a step's errors, and goes on without its result.
pub fn keep_errors<T>(
    outcome: Result<T, Stop>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Option<T>, Stop> {
    match outcome {
        Ok(result) => Ok(Some(result)),
        Err(Stop::Errors(errors)) => {
            diagnostics.extend(errors);
            Ok(None)
        }
        Err(stop) => Err(stop),
    }
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Errors(vec![error])
    }
}

impl From<StoreError> for Stop {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

/// A bare I/O error always comes from writing to the cache. Others are made into diagnostics at once.
impl From<std::io::Error> for Stop {
    fn from(error: std::io::Error) -> Self {
        Self::Store(StoreError::Write(error))
    }
}
