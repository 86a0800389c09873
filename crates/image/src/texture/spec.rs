//! Which textures a page has, and how they are stored.

use assetc_runtime::material::Material;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Container, Encoding, Plane};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Png,
    Webp,
    Ktx2,
    Dds,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Png, Self::Webp, Self::Ktx2, Self::Dds];

    pub fn extension(self) -> &'static str {
        ["png", "webp", "ktx2", "dds"][self as usize]
    }

    /// Whether a file holds what a GPU reads, with all its levels.
    pub fn is_container(self) -> bool {
        matches!(self, Self::Ktx2 | Self::Dds)
    }
}

/// A family of block encodings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Codec {
    #[default]
    None,
    #[serde(alias = "bc5")]
    Bc7,
    Etc2,
    Astc,
}

impl Codec {
    pub fn name(self) -> Option<&'static str> {
        [None, Some("bc7"), Some("etc2"), Some("astc")][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Fast,
    #[default]
    Normal,
    Best,
}

impl Effort {
    pub fn pick<T: Copy>(self, settings: [T; 3]) -> T {
        settings[self as usize]
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Spec {
    pub format: Format,
    pub codec: Codec,
    pub effort: Effort,
    pub premultiplied: bool,
    /// The levels after the first.
    pub mipmaps: u32,
    pub planes: Vec<Plane>,
    /// Absent when colour is the only plane.
    pub material: Option<Material>,
}

impl Spec {
    /// The plane and the first level of each of a page's files.
    pub fn files(&self) -> impl Iterator<Item = (&Plane, u32)> {
        let last = if self.format.is_container() { 0 } else { self.mipmaps };
        self.planes.iter().flat_map(move |plane| (0..=last).map(move |level| (plane, level)))
    }

    /// Packed bits have no lossy encoding.
    pub fn encoding(&self, plane: &Plane) -> Encoding {
        let [four_channels, two, one] = match self.codec {
            Codec::None => [Encoding::Rgba8; 3],
            Codec::Bc7 => [Encoding::Bc7, Encoding::Bc5, Encoding::Bc4],
            Codec::Etc2 => [Encoding::Etc2, Encoding::EacRg, Encoding::EacR],
            Codec::Astc => [Encoding::Astc; 3],
        };
        match plane {
            Plane::Color => four_channels,
            Plane::Material => Encoding::Rgba8,
            Plane::Normal | Plane::NormalYDown => two,
            Plane::Field(_) => one,
        }
    }

    /// Colour is multiplied as it is stored, so such a page must not be decoded to linear light.
    pub fn container(&self, plane: &Plane, size: [u32; 2]) -> Container {
        let is_color = *plane == Plane::Color;
        let is_srgb = is_color && !self.premultiplied;
        let is_premultiplied = is_color && self.premultiplied;
        Container {
            encoding: self.encoding(plane),
            size,
            levels: self.mipmaps + 1,
            is_srgb,
            is_premultiplied,
        }
    }

    /// What a page's textures take on a GPU.
    pub fn gpu_bytes(&self, size: [u32; 2]) -> u64 {
        let of_plane = |plane| {
            let container = self.container(plane, size);
            (0..container.levels).map(move |level| container.level_bytes(level))
        };
        self.planes.iter().flat_map(of_plane).sum()
    }
}
