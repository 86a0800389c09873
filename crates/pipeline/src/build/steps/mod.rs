//! The cached steps of a build. Each has a type for its inputs, which implements `Step` and is its key.

pub mod atlases;
mod blender_version;
pub mod imports;
mod layers;
pub mod level_files;
pub mod level_objects;
mod links;
pub mod meshes;
pub mod normal_warnings;
pub mod pages;
pub mod placements;
pub mod renders;
pub mod shaders;
pub mod sprites;
mod textures;
pub mod worlds;
