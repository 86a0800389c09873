//! Finding objects, layers and worlds again after a patch, by the rules in `docs/save-matching.md`.
//!
//! A build knows nothing of earlier ones, so all the evidence is in the save: a fingerprint of each
//! changed object, and of the others that could be mistaken for it.

mod cell_sample;
mod fingerprint;
mod known_levels;
mod layers;
mod levels;
mod neighbours;
mod objects;
mod pairing;
mod rules;
mod sample;
mod signatures;
mod worlds;

pub use self::fingerprint::{Describer, Fingerprint, SpriteRenames};
pub use self::known_levels::LevelList;
pub use self::layers::LayerFingerprint;
pub use self::neighbours::{MAX_COMPLETE, Neighbours};
pub use self::objects::{Matches, find_again, find_orphan};
pub use self::sample::Sample;
pub use self::worlds::{OldWorld, Patch, WorldList, assign};

/// How far an object with nothing else to be known by may move, in world units.
pub const MAX_NUDGE: u8 = 100;
