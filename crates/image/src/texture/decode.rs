//! The first level of a KTX2 or DDS file that a build wrote, for looking at.

use super::ktx2::formats;
use super::{Encoding, dds, etc2, uastc};
use crate::sprite::Texel;

const MAX_SIDE: u32 = 16384;

/// The size and the texels, unless this is some other file.
pub fn first_level(file: &[u8]) -> Option<([u32; 2], Vec<Texel>)> {
    let find = |is_it: &dyn Fn(Encoding) -> bool| {
        Encoding::ALL.into_iter().find(|encoding| is_it(*encoding))
    };
    if file.starts_with(b"DDS ") {
        let (head, data) = file.split_at_checked(4 * dds::HEAD_WORDS)?;
        let word = |at: usize| u32::from_le_bytes(head.as_chunks().0[at]);
        let encoding = find(&|encoding| {
            dds::formats(encoding).is_some_and(|own| own.contains(&word(dds::FORMAT)))
        })?;
        return decode(encoding, [word(dds::WIDTH), word(dds::HEIGHT)], data);
    }
    let reader = ktx2::Reader::new(file).ok()?;
    let header = reader.header();
    let encoding = match header.format {
        Some(format) => {
            find(&|encoding| formats(encoding).is_some_and(|own| own.contains(&format)))?
        }
        None => Encoding::Uastc,
    };
    let size = [header.pixel_width, header.pixel_height];
    let data = reader.levels().next()?.data;
    match header.supercompression_scheme {
        None => decode(encoding, size, data),
        Some(ktx2::SupercompressionScheme::Zstandard) if is_valid(size) => {
            let data = zstd::bulk::decompress(data, encoding.bytes(size) as usize).ok()?;
            decode(encoding, size, &data)
        }
        Some(_) => None,
    }
}

fn is_valid(size: [u32; 2]) -> bool {
    size.iter().all(|side| (1..=MAX_SIDE).contains(side))
}

fn decode(encoding: Encoding, size: [u32; 2], data: &[u8]) -> Option<([u32; 2], Vec<Texel>)> {
    if !is_valid(size) {
        return None;
    }
    let data = data.get(..encoding.bytes(size) as usize)?;
    let decode = match encoding {
        Encoding::Rgba8 => return Some((size, data.as_chunks().0.to_vec())),
        Encoding::Bc7 => texture2ddecoder::decode_bc7,
        Encoding::Bc5 => texture2ddecoder::decode_bc5,
        Encoding::Bc4 => texture2ddecoder::decode_bc4,
        Encoding::Etc2 => texture2ddecoder::decode_etc2_rgba8,
        // The library reads these two in the wrong byte order.
        Encoding::EacRg => return Some((size, decode_eac(size, data, 2))),
        Encoding::EacR => return Some((size, decode_eac(size, data, 1))),
        Encoding::Astc => texture2ddecoder::decode_astc_4_4,
        Encoding::Uastc => return decode(Encoding::Astc, size, &uastc::to_astc(size, data)?),
    };
    let mut words = vec![0; (size[0] * size[1]) as usize];
    decode(data, size[0] as usize, size[1] as usize, &mut words).ok()?;
    Some((size, words.into_iter().map(u32::to_le_bytes).map(|[b, g, r, a]| [r, g, b, a]).collect()))
}

fn decode_eac([width, height]: [u32; 2], data: &[u8], channels: usize) -> Vec<Texel> {
    let texel = |at: u32| {
        let x = at % width;
        let y = at / width;
        let mut texel = [0, 0, 0, 255];
        let blocks = &data.as_chunks().0[(y / 4 * width.div_ceil(4) + x / 4) as usize * channels..]
            [..channels];
        for (code, block) in texel.iter_mut().zip(blocks) {
            *code = etc2::decode_channel(*block, (x % 4 * 4 + y % 4) as usize);
        }
        texel
    };
    (0..width * height).map(texel).collect()
}
