//! The start of a KTX2 file.

use ktx2::{Format, Header, Index, LevelIndex, dfd};

use super::{Container, Encoding};

/// The linear format, and the sRGB one.
pub fn formats(encoding: Encoding) -> [Format; 2] {
    match encoding {
        Encoding::Rgba8 => [Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB],
        Encoding::Bc7 => [Format::BC7_UNORM_BLOCK, Format::BC7_SRGB_BLOCK],
        Encoding::Bc5 => [Format::BC5_UNORM_BLOCK; 2],
        Encoding::Bc4 => [Format::BC4_UNORM_BLOCK; 2],
        Encoding::Etc2 => [Format::ETC2_R8G8B8A8_UNORM_BLOCK, Format::ETC2_R8G8B8A8_SRGB_BLOCK],
        Encoding::EacRg => [Format::EAC_R11G11_UNORM_BLOCK; 2],
        Encoding::EacR => [Format::EAC_R11_UNORM_BLOCK; 2],
        Encoding::Astc => [Format::ASTC_4x4_UNORM_BLOCK, Format::ASTC_4x4_SRGB_BLOCK],
    }
}

/// The levels follow it with no gaps, the smallest first.
pub fn head(texture: &Container) -> Vec<u8> {
    let format = formats(texture.encoding)[usize::from(texture.is_srgb)];
    let (basic, type_size) =
        dfd::Basic::from_format_with(format, texture.is_premultiplied, None, None, None)
            .expect("each of these formats has a descriptor");
    let block = dfd::Block::Basic(basic).to_vec();
    let descriptor = [&(4 + block.len() as u32).to_le_bytes()[..], &block].concat();
    let descriptor_start = Header::LENGTH + LevelIndex::LENGTH * texture.levels as usize;
    let data_start =
        (descriptor_start + descriptor.len()).next_multiple_of(texture.encoding.block().1 as usize);

    let header = Header {
        format: Some(format),
        type_size,
        pixel_width: texture.size[0],
        pixel_height: texture.size[1],
        pixel_depth: 0,
        layer_count: 0,
        face_count: 1,
        level_count: texture.levels,
        supercompression_scheme: None,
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
    for level in 0..texture.levels {
        let smaller: u64 =
            (level + 1..texture.levels).map(|level| texture.level_bytes(level)).sum();
        let byte_offset = data_start as u64 + smaller;
        let byte_length = texture.level_bytes(level);
        head.extend(
            LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length }
                .as_bytes(),
        );
    }
    head.extend(descriptor);
    head.resize(data_start, 0);
    head
}
