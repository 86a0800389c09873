//! The build pipeline of assetc.
//!
//! Data goes one way. The [`manifest`] and the files that it names become a checked [`project`], with
//! a reader in [`import`] for each format. A [`build`] runs cached steps on that, and publishes what
//! they make.
//!
//! Use it through the `assetc` crate's `build` feature. What that does not re-export has no stable
//! interface.

pub mod blender;
pub mod build;
pub mod cache;
pub mod disk;
pub mod export;
mod gathered;
pub mod hints;
pub mod import;
pub mod inputs;
pub mod manifest;
pub mod project;
mod world_writer;
pub mod worst_view;
