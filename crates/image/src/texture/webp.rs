//! Lossy WebP.

use super::Effort;
use crate::sprite::Texel;

pub fn encode_lossy(texels: &[Texel], width: u32, quality: u8, effort: Effort) -> Vec<u8> {
    let encoder =
        webpx::Encoder::new_rgba(texels.as_flattened(), width, texels.len() as u32 / width);
    let encoder = encoder.exact(true).method(effort.pick([2, 4, 6])).quality(f32::from(quality));
    encoder.encode(webpx::Unstoppable).expect("a page is within WebP's limits")
}
