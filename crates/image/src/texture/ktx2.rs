//! The start of a KTX2 file.

use ktx2::{ColorModel, Format, Header, Index, LevelIndex, SupercompressionScheme, dfd};

use super::{Container, Encoding};

/// The linear format, and the sRGB one. Basis Universal has none.
pub fn formats(encoding: Encoding) -> Option<[Format; 2]> {
    Some(match encoding {
        Encoding::Rgba8 => [Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB],
        Encoding::Bc7 => [Format::BC7_UNORM_BLOCK, Format::BC7_SRGB_BLOCK],
        Encoding::Bc5 => [Format::BC5_UNORM_BLOCK; 2],
        Encoding::Bc4 => [Format::BC4_UNORM_BLOCK; 2],
        Encoding::Etc2 => [Format::ETC2_R8G8B8A8_UNORM_BLOCK, Format::ETC2_R8G8B8A8_SRGB_BLOCK],
        Encoding::EacRg => [Format::EAC_R11G11_UNORM_BLOCK; 2],
        Encoding::EacR => [Format::EAC_R11_UNORM_BLOCK; 2],
        Encoding::Astc => [Format::ASTC_4x4_UNORM_BLOCK, Format::ASTC_4x4_SRGB_BLOCK],
        Encoding::Uastc => return None,
    })
}

/// The levels follow it with no gaps, the smallest first. `lengths` starts with the largest.
pub fn head(texture: &Container, lengths: &[u64]) -> Vec<u8> {
    let format = formats(texture.encoding).map(|formats| formats[usize::from(texture.is_srgb)]);
    let (descriptor, type_size) = descriptor(texture, format);
    let descriptor_start = Header::LENGTH + LevelIndex::LENGTH * texture.levels as usize;
    let alignment = if texture.has_zstd { 1 } else { texture.encoding.block().1 as usize };
    let data_start = (descriptor_start + descriptor.len()).next_multiple_of(alignment);

    let header = Header {
        format,
        type_size,
        pixel_width: texture.size[0],
        pixel_height: texture.size[1],
        pixel_depth: 0,
        layer_count: 0,
        face_count: 1,
        level_count: texture.levels,
        supercompression_scheme: texture.has_zstd.then_some(SupercompressionScheme::Zstandard),
        index: Index {
            dfd_byte_offset: descriptor_start as u32,
            dfd_byte_length: descriptor.len() as u32,
            kvd_byte_offset: 0,
            kvd_byte_length: 0,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    let mut head = header.as_bytes().to_vec();
    for (level, &byte_length) in lengths.iter().enumerate() {
        let byte_offset = data_start as u64 + lengths[level + 1..].iter().sum::<u64>();
        let uncompressed_byte_length = texture.level_bytes(level as u32);
        head.extend(LevelIndex { byte_offset, byte_length, uncompressed_byte_length }.as_bytes());
    }
    head.extend(descriptor);
    head.resize(data_start, 0);
    head
}

/// The data format descriptor, and the size of the format's type.
fn descriptor(texture: &Container, format: Option<Format>) -> (Vec<u8>, u32) {
    const UASTC_RGBA: u8 = 3;
    // UASTC is described as ASTC is, but for its colour model and its channels.
    let astc = [Format::ASTC_4x4_UNORM_BLOCK, Format::ASTC_4x4_SRGB_BLOCK];
    let described = format.unwrap_or(astc[usize::from(texture.is_srgb)]);
    let (mut basic, type_size) =
        dfd::Basic::from_format_with(described, texture.is_premultiplied, None, None, None)
            .expect("each of these formats has a descriptor");
    if format.is_none() {
        basic.color_model = Some(ColorModel::UASTC);
        basic.sample_information[0].channel_type = UASTC_RGBA;
    }
    let block = dfd::Block::Basic(basic).to_vec();
    ([&(4 + block.len() as u32).to_le_bytes()[..], &block].concat(), type_size)
}
