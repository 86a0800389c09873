//! What a game links to read assetc's output.
//!
//! Depend on it through the `assetc` crate, with `default-features = false`. What is hidden from
//! these pages is for the pipeline, and may change in any release.
#![warn(missing_docs)]

pub mod diagnostic;
pub mod index;
pub mod material;
pub mod world;
