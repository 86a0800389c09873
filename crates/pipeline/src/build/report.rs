//! What a build tells its caller, as it goes and at its end.

use std::path::PathBuf;

use assetc_runtime::diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

/// How a build went. `assetc build --json` prints it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether there were no errors.
    pub ok: bool,
    /// The work done on models, if there are any.
    #[serde(skip_serializing_if = "Work::is_none")]
    pub renders: Work,
    /// The work done on sprites.
    pub sprites: Work,
    /// The work done on pages. A page's colour and material count as one.
    pub pages: Work,
    /// The work done on worlds.
    pub worlds: Work,
    /// Every error and warning, by file and line.
    pub diagnostics: Vec<Diagnostic>,
    /// Why each step ran, if that was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub explanations: Vec<Explanation>,
    /// Every page of the output.
    pub layout: Vec<PageSummary>,
    /// How many objects the worlds hold.
    pub objects: usize,
    /// The output files that this build wrote.
    pub written: Vec<String>,
    /// When watching, what differs from the last good build.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed: Option<Changed>,
    /// What went to and from a remote cache, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote: Option<Transfers>,
    /// The output folder, if the manifest could be read.
    #[serde(skip)]
    pub out: Option<PathBuf>,
    /// How long it took.
    pub seconds: f64,
    /// Where each sprite went, if the session asked for that.
    #[serde(skip)]
    #[doc(hidden)]
    pub inventory: Vec<super::output::lock::Item>,
    /// What ran when, if the session asked for that.
    #[serde(skip)]
    #[doc(hidden)]
    pub spans: Vec<super::engine::trace::Span>,
    /// Every step with its inputs, if the session asked for that.
    #[serde(skip)]
    #[doc(hidden)]
    pub steps: Vec<super::engine::trace::LoggedStep>,
}

/// How many things of one kind this run computed, and how many it found in the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Work {
    /// Computed by this run.
    pub built: usize,
    /// Taken from the cache.
    pub cached: usize,
}

impl From<Diagnostic> for Report {
    /// The report of a build that could not start.
    fn from(error: Diagnostic) -> Self {
        Self { diagnostics: vec![error], ..Self::default() }
    }
}

impl Work {
    fn is_none(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn count(built: impl Iterator<Item = bool>) -> Self {
        let mut work = Self::default();
        for was_built in built {
            if was_built {
                work.built += 1;
            } else {
                work.cached += 1;
            }
        }
        work
    }
}

/// How many results of steps were moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Transfers {
    /// From the remote cache.
    pub downloaded: usize,
    /// To the remote cache.
    pub uploaded: usize,
}

/// What a build added, changed or removed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Changed {
    /// Sprites whose texels, frame, pivot or borders differ. Others may have moved on their pages.
    pub sprites: Vec<String>,
    /// Pages whose files differ.
    pub pages: Vec<PageId>,
    /// Worlds whose files differ.
    pub worlds: Vec<String>,
    /// Copied files that differ, by id.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
}

/// Identifies a page of an atlas.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct PageId {
    /// The name of its atlas.
    pub atlas: String,
    /// Its place in that atlas, from 0.
    pub page: usize,
}

/// Why one step ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// `blender`, `links`, `render`, `sprite`, `layout`, `page`, `mesh`, `shaders`, `placements`, `world` or `output`.
    pub stage: &'static str,
    /// What the step made.
    pub name: String,
    /// What differs from the last build.
    pub reason: String,
}

/// One page of an atlas.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PageSummary {
    /// The name of its atlas.
    pub atlas: String,
    /// Its width in texels.
    pub width: u32,
    /// Its height in texels.
    pub height: u32,
    /// The share of its texels that trimmed sprites take, from 0 to 1.
    pub occupancy: f64,
    /// The size of its files together.
    pub bytes: u64,
    /// What its textures take on a GPU.
    pub gpu_bytes: u64,
}

/// Progress, reported from any thread.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A stage has this many more things to do.
    Began(Stage, usize),
    /// A stage has done one.
    Advanced(Stage),
    /// Something that the user should know, but that is no error of the project.
    Notice(&'a str),
}

/// A part of a build whose progress is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Rendering pictures in Blender.
    Renders,
    /// Decoding and filtering sprites.
    Sprites,
    /// Drawing and encoding pages.
    Pages,
    /// Writing worlds.
    Worlds,
}
