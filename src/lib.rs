//! assetc is an asset build system for 2D games. It packs art into lit sprite atlases, and levels
//! into worlds that a game searches without loading them.
//!
//! This crate is both the `assetc` program and the library with which a Rust game reads its output.
//!
//! # Reading the output
//!
//! The [`index`] says where each sprite is, and names every other file. A [`world`] finds the objects
//! in a rectangle, and [`material`] says what the bits of a material page mean.
//!
//! ```
//! # std::env::set_current_dir("tests/data/format-1").unwrap();
//! use assetc::index::Index;
//! use assetc::world::{Rect, World};
//!
//! let index = Index::open("output")?;
//! let world = World::open(format!("output/{}", index.worlds["yard"].file))?;
//! for object in world.query(Rect::new(0.0, 0.0, 1920.0, 1080.0)) {
//!     let object = object?;
//!     if let Some(sprite) = object.sprite().and_then(|id| index.sprites.get(id)) {
//!         println!("draw from page {} at {:?}", sprite.page, object.position());
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | none | The runtime above. A game wants `default-features = false` |
//! | `saves` | `world::Save`: a player's changes to a world, in an SQLite file |
//! | `build` | The modules `build` and `cache`: the pipeline, for a `build.rs` or a tool |
//! | `cli`, the default | Both of those, and the `assetc` program |
#![warn(missing_docs)]

pub use assetc_runtime::{diagnostic, index, material, world};

/// Building a project, as `assetc build` and `assetc check` do. It needs the `build` feature.
///
/// ```
/// # let project = tempfile::tempdir().unwrap();
/// # std::env::set_current_dir(&project).and_then(|()| std::fs::write("assets.toml", "")).unwrap();
/// let report = assetc::build::build(&assetc::build::Options::new("assets.toml"), &|_| {});
/// for diagnostic in &report.diagnostics {
///     eprintln!("{diagnostic}");
/// }
/// assert!(report.ok);
/// ```
///
/// A build script needs only this:
///
/// ```no_run
/// assetc::build::for_cargo(assetc::build::Options::new("assets.toml"));
/// ```
#[cfg(feature = "build")]
pub mod build {
    pub use assetc_pipeline::build::{
        Changed, Event, Explanation, Observer, Options, PageId, PageSummary, Report, Stage,
        Transfers, Work, build, check, for_cargo,
    };
}

/// The cache, which is safe to share, prune or delete at any time. It needs the `build` feature.
#[cfg(feature = "build")]
pub mod cache {
    pub use assetc_pipeline::cache::{
        RemoteCache, Stats, Verified, default_folder, prune, stats, verify,
    };
}
