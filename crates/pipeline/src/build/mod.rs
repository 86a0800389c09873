//! Building a project: what `assetc build` and `assetc check` call.
//!
//! `pipeline.rs` runs the `steps` in order, the [`engine`] caches them and knows what they read, and
//! [`output`] publishes what they made.

mod cargo;
pub mod dependencies;
pub mod engine;
pub mod output;
mod pipeline;
mod report;
pub mod steps;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use assetc_runtime::diagnostic::Diagnostic;

pub use self::cargo::for_cargo;
pub use self::engine::session::Session;
pub use self::report::{
    Changed, Event, Explanation, PageId, PageSummary, Report, Stage, Transfers, Work,
};
use crate::cache;
use crate::cache::RemoteCache;
use crate::project::profile;

/// How to build.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The path of `assets.toml`.
    pub manifest: PathBuf,
    /// The profile's name.
    pub profile: String,
    /// The output folder, in place of the manifest's.
    pub out: Option<PathBuf>,
    /// The cache folder. With none, everything is built afresh and nothing is kept.
    pub cache: Option<PathBuf>,
    /// A cache that machines share. Trouble with it is a warning, and never fails the build.
    pub remote: Option<RemoteCache>,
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
        let profile = profile::DEFAULT.to_owned();
        Self {
            manifest,
            profile,
            out: None,
            cache,
            remote: None,
            jobs: None,
            explain: false,
            deny_warnings: false,
        }
    }

    fn fails(&self, diagnostics: &[Diagnostic]) -> bool {
        let is_denied =
            |warning: &Diagnostic| self.deny_warnings && warning.code != cache::remote::WARNING;
        diagnostics.iter().any(|diagnostic| diagnostic.is_error() || is_denied(diagnostic))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Build,
    Check,
    /// Only the sprites whose place in the project leaves a remainder of `number`, counted from 0.
    Shard {
        number: usize,
        count: usize,
    },
    /// Only the layouts, around the locked ones or afresh.
    Layout {
        is_fresh: bool,
    },
}

/// Builds a project and publishes its output. If it fails, the last good output stays as it was.
pub fn build(options: &Options, observer: Observer<'_>) -> Report {
    let mut session = Session::new(options.clone());
    session.requests.no_op_check = true;
    session.run(Mode::Build, observer)
}

/// Reports the errors that [`build`] would, and writes no output.
pub fn check(options: &Options, observer: Observer<'_>) -> Report {
    Session::new(options.clone()).run(Mode::Check, observer)
}
