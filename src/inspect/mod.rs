//! What is done with a finished build: packaging it, seeing where its room goes, and comparing two.

pub mod diff;
pub mod package;
mod pictures;
pub mod shipped;
pub mod usage;
