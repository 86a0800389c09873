//! Building a project: what `assetc build` and `assetc check` call.
//!
//! ```
//! # let project = tempfile::tempdir().unwrap();
//! # std::env::set_current_dir(&project).and_then(|()| std::fs::write("assets.toml", "")).unwrap();
//! let report = assetc::build::build(&assetc::build::Options::new("assets.toml"), &|_| {});
//! for diagnostic in &report.diagnostics {
//!     eprintln!("{diagnostic}");
//! }
//! assert!(report.ok);
//! ```

mod atlases;
mod basis;
#[cfg(test)]
pub(crate) mod blinding;
mod budget;
mod cargo;
mod content;
mod context;
mod doubts;
mod explain;
mod hashes;
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only watching keeps a history"))]
pub(crate) mod history;
pub(crate) mod inputs;
mod layers;
mod lines;
mod links;
pub(crate) mod lock;
mod memo;
mod memory;
mod meshes;
mod output;
mod pages;
mod pinned;
mod pipeline;
mod placements;
mod publish;
mod receipt;
mod renders;
mod report;
mod session;
mod shaders;
mod source;
mod sprites;
mod survey;
mod textures;
mod trace;
mod version;
mod worlds;

use std::num::NonZeroUsize;
use std::path::PathBuf;

pub use self::cargo::for_cargo;
use self::context::{Context, Gathered, Stop};
pub use self::report::{
    Changed, Event, Explanation, PageId, PageSummary, Report, Stage, Transfers, Work,
};
pub(crate) use self::session::Session;
#[cfg(feature = "cli")]
pub(crate) use self::{output::file_stem, publish::is_output_name, trace::Span};
use crate::cache::{self, RemoteCache};
use crate::diagnostic::Diagnostic;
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
    #[cfg(test)]
    pub(crate) blinding: Option<blinding::Blinding>,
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
            #[cfg(test)]
            blinding: None,
        }
    }

    fn fails(&self, diagnostics: &[Diagnostic]) -> bool {
        let is_denied =
            |warning: &Diagnostic| self.deny_warnings && warning.code != cache::remote::WARNING;
        diagnostics.iter().any(|diagnostic| diagnostic.is_error() || is_denied(diagnostic))
    }
}

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only commands shard and lock"))]
pub(crate) enum Mode {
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
    session.takes_receipt = true;
    session.run(Mode::Build, observer)
}

/// Reports the faults that [`build`] would, and writes no output.
pub fn check(options: &Options, observer: Observer<'_>) -> Report {
    Session::new(options.clone()).run(Mode::Check, observer)
}
