//! Lossy WebP. libwebp compresses the planes, which are made here: its own conversion either
//! loses the colour that was bled under clear texels, or spends bytes on all that is hidden.

mod fill;
#[cfg(test)]
mod tests;
mod yuv;

use webpx::{Encoder, EncoderConfig, Unstoppable, YuvPlanesRef};

use super::{Effort, Target, visibility};
use crate::sprite::Texel;

/// The weight of a bled texel's colour, where an opaque texel's is 255.
const BLED_WEIGHT: u8 = 16;
/// "RIFF", a length and "WEBP".
const FILE_HEADER_BYTES: usize = 12;

/// A whole file, with exact alpha. `quality` is from 1 to 100, as for `cwebp`.
pub fn encode_lossy(texels: &[Texel], width: u32, quality: u8, effort: Effort) -> Vec<u8> {
    assert!((1..=100).contains(&quality), "a quality is from 1 to 100");
    let (color, alpha) = rayon::join(
        || encode_color(texels, width, quality, effort),
        || encode_alpha(texels, width, effort),
    );
    // The format has only 512 KiB for the modes of all blocks, which the very largest pages can exceed.
    let Some(color) = color else {
        return Target::LosslessWebp.encode(texels, width, effort);
    };
    let Some(alpha) = alpha else {
        return color;
    };
    const HAS_ALPHA: [u8; 4] = [0x10, 0, 0, 0];
    let [width, height] = [width, texels.len() as u32 / width].map(|side| (side - 1).to_le_bytes());
    let header = chunk(b"VP8X", &[&HAS_ALPHA, &width[..3], &height[..3]].concat());
    let alpha = chunk(b"ALPH", &alpha);
    chunk(b"RIFF", &[&b"WEBP"[..], &header, &alpha, &color[FILE_HEADER_BYTES..]].concat())
}

/// A whole file with no alpha.
fn encode_color(texels: &[Texel], width: u32, quality: u8, effort: Effort) -> Option<Vec<u8>> {
    let weights = weights(texels, width as usize);
    let [y, u, v] = yuv::planes(texels, &weights, width as usize, effort.pick([3, 6, 8]));
    let planes = YuvPlanesRef {
        y: &y,
        y_stride: width as usize,
        u: &u,
        u_stride: width.div_ceil(2) as usize,
        v: &v,
        v_stride: width.div_ceil(2) as usize,
        a: None,
        a_stride: 0,
        width,
        height: texels.len() as u32 / width,
    };
    // `cwebp` quantises busy blocks more coarsely, and so most of a page. Here all are treated alike,
    // at a little less than the quality asked for, which gives a smaller and truer file.
    let quality = u32::from(quality);
    let quality = quality - quality * (100 - quality) / 255;
    let config = EncoderConfig::new()
        .quality(quality as f32)
        .method(effort.pick([2, 4, 6]))
        .sns_strength(0)
        .segments(1)
        // The deblocking filter blurs outlines, at a cost of up to 2 dB.
        .filter_strength(0);
    Encoder::new_yuv(planes).config(config).encode(Unstoppable).ok()
}

/// How much the colour of each texel counts. It is 0 for those that are never seen.
fn weights(texels: &[Texel], width: usize) -> Vec<u8> {
    if visibility::may_be_premultiplied(texels) {
        return vec![1; texels.len()];
    }
    let weight = |(texel, is_bled): (&Texel, bool)| match texel[3] {
        0 if is_bled => BLED_WEIGHT,
        0 => 0,
        alpha => 64 + alpha / 4 * 3,
    };
    texels.iter().zip(visibility::bled(texels, width)).map(weight).collect()
}

/// The data of an ALPH chunk, unless all is opaque. It is the green of a lossless picture.
///
/// Alpha is often half of a file. libwebp would choose its effort from that for colour, and give
/// either more bytes than this or ten times the time.
fn encode_alpha(texels: &[Texel], width: u32, effort: Effort) -> Option<Vec<u8>> {
    const IS_COMPRESSED: u8 = 1;
    /// A signature, and the size and version, which an ALPH chunk leaves out.
    const STREAM_HEADER_BYTES: usize = 5;
    if texels.iter().all(|texel| texel[3] == 255) {
        return None;
    }
    let green =
        Vec::from_iter(texels.iter().map(|texel| u32::from_be_bytes([255, 0, texel[3], 0])));
    let (method, quality) = effort.pick([(1, 30.0), (4, 50.0), (4, 100.0)]);
    let encoder = Encoder::new_argb(&green, width, texels.len() as u32 / width);
    let file = encoder.lossless(true).method(method).quality(quality).encode(Unstoppable);
    let file = file.expect("a page is within WebP's limits");
    // The only chunk has a name and a length. A byte of padding at its end does no harm.
    Some([&[IS_COMPRESSED], &file[FILE_HEADER_BYTES + 8 + STREAM_HEADER_BYTES..]].concat())
}

fn chunk(kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let padding = &[0][..data.len() % 2];
    [kind, &(data.len() as u32).to_le_bytes(), data, padding].concat()
}
