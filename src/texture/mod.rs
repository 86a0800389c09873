//! Pixels become texture files.

pub mod png;
