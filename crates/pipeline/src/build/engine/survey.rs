//! The first thing that a session does.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::receipt;
use crate::build::{Options, Report};
use crate::cache::{Parts, Sight, State};

/// A look at the files that the last build used, up to the first that has changed. The project can
/// then be loaded while the rest are looked at.
pub struct Survey {
    sight: Sight,
    found_true: Vec<AtomicBool>,
    pub is_unchanged: bool,
    rest: Option<Parts>,
}

impl Survey {
    pub fn take(options: &Options) -> Self {
        let path = options
            .cache
            .as_ref()
            .map(|cache| State::path(cache, &options.manifest, &options.profile));
        let mut rest = path.map(|path| Parts::open(&path));
        let sight: Sight = rest.as_mut().and_then(Parts::next).unwrap_or_default();
        let found_true = sight.files.iter().map(|_| false.into()).collect();
        let survey = Self { sight, found_true, is_unchanged: false, rest };
        // The notes on the latest edits are last, and those files are the likeliest to change again.
        let is_unchanged = survey.notes().rev().all(|note| survey.is_true(note));
        Self { is_unchanged, ..survey }
    }

    fn notes(&self) -> impl IndexedParallelIterator<Item = usize> {
        (0..self.found_true.len()).into_par_iter().with_min_len(64)
    }

    fn is_true(&self, note: usize) -> bool {
        let is_true = self.found_true[note].load(Relaxed) || self.sight.files[note].is_true();
        self.found_true[note].store(is_true, Relaxed);
        is_true
    }

    /// The report of a build, if it would have nothing to do.
    pub fn report(&self, options: &Options) -> Option<Report> {
        self.is_unchanged.then(|| receipt::redeem(options, &self.sight.receipt))?
    }

    /// The last build's state, with only the notes that are still true.
    pub fn finish(mut self) -> State {
        let rest = self.rest.take();
        let (work, ()) = rayon::join(
            || rest.and_then(|mut parts| parts.next()).unwrap_or_default(),
            || self.notes().for_each(|note| _ = self.is_true(note)),
        );
        let mut found_true = self.found_true.into_iter();
        self.sight.files.retain(|_| found_true.next().is_some_and(AtomicBool::into_inner));
        State { sight: self.sight, work }
    }
}
