//! Worlds: millions of objects in a packed R-tree that is searched in place, without loading it.
//!
//! Opening a world reads its header and nothing else. Each 4 KiB block is checked against its
//! checksum when a search first touches it, which is why searches yield `Result`s.
//!
//! ```
//! # use assetc_runtime as assetc;
//! # std::env::set_current_dir("../../tests/data/format-1").unwrap();
//! use assetc::world::{Rect, World};
//!
//! let index = assetc::index::Index::open("output")?;
//! let world = World::open(format!("output/{}", index.worlds["yard"].file))?;
//! for object in world.query(Rect::new(0.0, 0.0, 1920.0, 1080.0)) {
//!     let object = object?;
//!     println!("{:?} at {:?}", object.sprite(), object.position());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bit_set;
mod blocks;
mod built;
mod clusters;
#[doc(hidden)]
pub mod details;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod geometry;
mod hits;
mod nearest;
mod object;
#[doc(hidden)]
pub mod placement;
mod query;
mod reader;
#[cfg(feature = "saves")]
pub mod save;
#[doc(hidden)]
pub mod simd;
mod verify;
mod view;
mod walk;

use std::ops::Range;

pub use details::{Details, Value};
#[doc(hidden)]
pub use geometry::Pose;
pub use geometry::{Rect, Shape, YAxis};
pub use hits::{Hit, Hits};
pub use nearest::Nearest;
pub use object::Object;
pub use placement::Placement;
pub use query::Query;
pub use reader::World;
#[cfg(feature = "saves")]
pub use save::Save;
pub use view::{View, ViewChange};

/// The ids that a user may give to objects.
pub const GIVEN_IDS: Range<u64> = 0..1 << 61;
/// The ids that are reserved for objects inserted while a game runs. No built object has one.
pub const RUNTIME_IDS: Range<u64> = 1 << 61..1 << 62;
/// The ids that the build derives for objects without one.
pub const DERIVED_IDS: Range<u64> = 1 << 62..1 << 63;
/// The largest distance from the origin along either axis. Whole numbers are exact up to it.
pub const MAX_COORDINATE: f64 = 1e15;

/// An error from reading or changing a world.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be opened.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file is not a world file.
    #[error("not a world file")]
    NotAWorld,
    /// A later version of assetc wrote the file, in this format version.
    #[error("the world has format {0}, and this version of assetc reads only {known}", known = format::VERSION)]
    Newer(u32),
    /// The block that starts at this byte does not match its checksum.
    #[error("the world file is damaged: the block at byte {0} does not match its checksum")]
    Checksum(u64),
    /// The file's contents are inconsistent.
    #[error("the world file is damaged: {0}")]
    Malformed(&'static str),
    /// A save could not be opened, read or changed. This variant needs the `saves` feature.
    #[cfg(feature = "saves")]
    #[error(transparent)]
    Save(#[from] save::Error),
}

type Result<T> = std::result::Result<T, Error>;
