//! The start of a DDS file, with the DX10 header.

use super::{Container, Encoding};

pub const HEAD_WORDS: usize = 37;
pub const HEIGHT: usize = 3;
pub const WIDTH: usize = 4;
pub const FORMAT: usize = 32;

/// The DXGI numbers of the linear format and the sRGB one. DXGI has no ETC2 and no ASTC.
pub fn formats(encoding: Encoding) -> Option<[u32; 2]> {
    match encoding {
        Encoding::Rgba8 => Some([28, 29]),
        Encoding::Bc7 => Some([98, 99]),
        Encoding::Bc5 => Some([83; 2]),
        Encoding::Bc4 => Some([80; 2]),
        _ => None,
    }
}

/// The levels follow it, the largest first.
pub fn head(texture: &Container) -> Vec<u8> {
    const CAPS_SIZE_FORMAT_AND_LEVELS: u32 = 0x2_1007;
    const HAS_FOUR_CC: u32 = 4;
    const TEXTURE_2D: u32 = 3;
    let (size_flag, size) = match texture.encoding {
        Encoding::Rgba8 => (0x8, 4 * texture.size[0]),
        _ => (0x8_0000, texture.level_bytes(0) as u32),
    };
    let mut words = [0; HEAD_WORDS];
    words[..3].copy_from_slice(&[
        u32::from_le_bytes(*b"DDS "),
        124,
        CAPS_SIZE_FORMAT_AND_LEVELS | size_flag,
    ]);
    [words[WIDTH], words[HEIGHT]] = texture.size;
    words[5..8].copy_from_slice(&[size, 0, texture.levels]);
    words[19..22].copy_from_slice(&[32, HAS_FOUR_CC, u32::from_le_bytes(*b"DX10")]);
    let [plain_caps, mipmapped_caps] = [0x1000, 0x40_1008];
    words[27] = if texture.levels > 1 { mipmapped_caps } else { plain_caps };
    let format =
        formats(texture.encoding).expect("a profile is checked")[usize::from(texture.is_srgb)];
    let alpha_mode = if texture.is_premultiplied { 2 } else { 0 };
    words[FORMAT..].copy_from_slice(&[format, TEXTURE_2D, 0, 1, alpha_mode]);
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
