//! assetc is an asset build system for 2D games. It packs art into lit sprite atlases, and levels
//! into worlds that a game can search without loading them.
//!
//! This crate is both the `assetc` program and the library with which a Rust game reads its output.
//!
//! # Reading the output
//!
//! A game needs only the runtime, so it turns the default features off:
//!
//! ```toml
//! [dependencies]
//! assetc = { version = "0.1", default-features = false, features = ["saves"] }
//! ```
//!
//! - [`index::Index`] says where each sprite is on its atlas page, and names every other output file.
//! - [`world::World`] finds the objects in a rectangle, or nearest to a point.
//! - [`draw::DrawList`] turns all that a camera sees, tiles and objects, into quads.
//! - [`world::View`] reports which objects entered and left the camera's view.
//! - [`material::Material`] decodes the normals and other fields of a material page.
//!
//! This example finds the objects on screen, and looks up their sprites:
//!
//! ```
//! # std::env::set_current_dir("tests/data/format-1").unwrap();
//! use assetc::index::Index;
//! use assetc::world::Rect;
//!
//! let index = Index::open("output")?;
//! let world = index.open_world("yard")?;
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
//! | none | The runtime: [`index`], [`material`], [`world`], [`draw`] and [`diagnostic`] |
//! | `saves` | `world::Save`: a player's changes to a world, in an SQLite file. Needs a C compiler |
//! | `build` | The modules `build` and `cache`: the pipeline, for a `build.rs` or a tool |
//! | `cli`, the default | Both of those, and the `assetc` program |
#![warn(missing_docs)]

#[doc(inline)]
pub use assetc_runtime::{diagnostic, draw, index, material, world};

/// Building a project, as `assetc build` and `assetc check` do.
///
/// This module needs the `build` feature.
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

/// The build cache, which is safe to share, prune or delete at any time.
///
/// This module needs the `build` feature.
#[cfg(feature = "build")]
pub mod cache {
    pub use assetc_pipeline::cache::{
        RemoteCache, Stats, Verified, default_folder, prune, stats, verify,
    };
}
