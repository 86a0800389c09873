//! Working with a finished build: packaging it, measuring it, and comparing it with another.

pub mod diff;
pub mod output;
pub mod package;
mod pictures;
pub mod usage;
pub mod verify;
pub mod world_diff;
