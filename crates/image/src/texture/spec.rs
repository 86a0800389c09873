//! Which textures a page has, and how they are stored.

use assetc_runtime::material::Material;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Container, Encoding, Plane, Target};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Png,
    Webp,
    Ktx2,
    Dds,
    #[serde(alias = "jpg")]
    Jpeg,
}

impl Format {
    pub fn name(self) -> &'static str {
        ["png", "webp", "ktx2", "dds", "jpeg"][self as usize]
    }

    pub fn extension(self) -> &'static str {
        if self == Self::Jpeg { "jpg" } else { self.name() }
    }

    pub fn can_hold(self, codec: Codec) -> bool {
        codec == Codec::None || self == Self::Ktx2 || (self == Self::Dds && codec == Codec::Bc7)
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
    Basis,
}

impl Codec {
    pub fn name(self) -> Option<&'static str> {
        [None, Some("bc7"), Some("etc2"), Some("astc"), Some("basis")][self as usize]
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

/// What the files of a page with mipmaps hold.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum MipChain {
    /// The levels that keep sprites apart.
    Short,
    /// Those and all the smaller ones, down to 1×1, for an engine that takes nothing less.
    Full,
    /// Only the first level, for an engine that makes the others itself.
    Generated,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Spec {
    pub format: Format,
    pub codec: Codec,
    pub effort: Effort,
    /// Of lossy colour, from 1 to 100.
    pub quality: Option<u8>,
    /// The size of the palette of a colour PNG, if it has one.
    pub colors: Option<u32>,
    pub zstd: bool,
    pub premultiplied: bool,
    /// Whether a container says that its colour is sRGB, so that a GPU decodes it to linear light.
    pub marks_srgb: bool,
    /// The levels after the first.
    pub mipmaps: u32,
    pub mip_chain: MipChain,
    pub planes: Vec<Plane>,
    /// Absent when colour is the only plane.
    pub material: Option<Material>,
    /// The kind of machine, if another may give other bytes.
    pub platform: Option<String>,
}

impl Spec {
    /// The plane and the first level of each of a page's files.
    pub fn files(&self) -> impl Iterator<Item = (&Plane, u32)> {
        let has_mip_files = !self.format.is_container() && self.mip_chain != MipChain::Generated;
        let last = if has_mip_files { self.mipmaps } else { 0 };
        self.planes.iter().flat_map(move |plane| (0..=last).map(move |level| (plane, level)))
    }

    /// Only colour is ever lossy in a picture file.
    pub fn target(&self, plane: &Plane) -> Target {
        let quality = if *plane == Plane::Color { self.quality } else { None };
        match (self.format, quality) {
            (Format::Jpeg, Some(quality)) => Target::Jpeg { quality },
            (Format::Png | Format::Jpeg, _) => match self.colors {
                Some(colors) if *plane == Plane::Color => Target::PalettePng { colors },
                _ => Target::Png,
            },
            (Format::Webp, Some(quality)) => Target::LossyWebp { quality },
            (Format::Webp, None) => Target::LosslessWebp,
            (Format::Ktx2 | Format::Dds, _) => match self.encoding(plane) {
                Encoding::Uastc => Target::Uastc { quality },
                encoding => {
                    let is_srgb = *plane == Plane::Color && !self.premultiplied;
                    Target::Blocks { encoding, is_srgb }
                }
            },
        }
    }

    pub fn extension(&self, plane: &Plane) -> &'static str {
        self.target(plane).format().unwrap_or(self.format).extension()
    }

    /// How many levels a page of this size has on a GPU, the first included.
    pub fn levels(&self, [width, height]: [u32; 2]) -> u32 {
        match self.mip_chain {
            MipChain::Short => self.mipmaps + 1,
            MipChain::Full | MipChain::Generated => width.max(height).ilog2() + 1,
        }
    }

    /// Packed bits have no lossy encoding.
    pub fn encoding(&self, plane: &Plane) -> Encoding {
        let [four_channels, two, one] = match self.codec {
            Codec::None => [Encoding::Rgba8; 3],
            Codec::Bc7 => [Encoding::Bc7, Encoding::Bc5, Encoding::Bc4],
            Codec::Etc2 => [Encoding::Etc2, Encoding::EacRg, Encoding::EacR],
            Codec::Astc => [Encoding::Astc; 3],
            Codec::Basis => [Encoding::Uastc; 3],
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
        let is_srgb = is_color && self.marks_srgb && !self.premultiplied;
        let is_premultiplied = is_color && self.premultiplied;
        Container {
            encoding: self.encoding(plane),
            size,
            levels: self.levels(size),
            is_srgb,
            is_premultiplied,
            has_zstd: self.zstd,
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
