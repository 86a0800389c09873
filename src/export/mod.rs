//! Files that a build writes for other programs to read.

pub mod shaders;
