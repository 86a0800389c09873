//! TGA, whose spare bits are alpha only if the file says so.

use assetc_runtime::diagnostic::Diagnostic;
use image::{ImageFormat, RgbaImage};

use super::picture::damaged;

const IMAGE_TYPE: usize = 2;
const DEPTH: usize = 16;
const DESCRIPTOR: usize = 17;
const ALPHA_BITS: u8 = 0x0F;

/// A TGA has no signature, so its header must make sense: a palette or none, a kind, and a depth.
pub fn could_be_tga(bytes: &[u8]) -> bool {
    matches!(
        bytes.get(..18),
        Some(
            [_, 1, 1 | 9, .., 8 | 16, _]
                | [_, 0 | 1, 2 | 3 | 10 | 11, .., 8 | 15 | 16 | 24 | 32, _]
        )
    )
}

/// Gives the decoded `image` of a file the straight alpha that the file declares.
pub fn apply_declared_alpha(bytes: &[u8], image: &mut RgbaImage) -> Result<(), Diagnostic> {
    let alpha_bits = bytes[DESCRIPTOR] & ALPHA_BITS;
    if matches!(bytes[IMAGE_TYPE], 2 | 10) && bytes[DEPTH] == 16 && alpha_bits == 1 {
        read_alpha_bit(bytes, image)?;
    }
    match attributes_type(bytes) {
        // No alpha, or data that is not alpha.
        Some(0..=2) => make_opaque(image),
        Some(3) => {}
        Some(4) => unpremultiply(image),
        // Many programs write real alpha and forget to count its bits, so only an unused one goes.
        _ if alpha_bits < 8 && image.pixels().all(|pixel| pixel[3] == 0) => make_opaque(image),
        _ => {}
    }
    Ok(())
}

/// The last byte of the extension area, which the footer points to.
fn attributes_type(bytes: &[u8]) -> Option<u8> {
    let footer: &[u8; 8] = bytes.strip_suffix(b"TRUEVISION-XFILE.\0")?.last_chunk()?;
    let start = u32::from_le_bytes(*footer.first_chunk()?) as usize;
    if start == 0 {
        return None;
    }
    bytes.get(start.checked_add(494)?).copied()
}

/// The decoder drops the top bit of a 16-bit pixel, but keeps both bytes of grey with alpha.
fn read_alpha_bit(bytes: &[u8], image: &mut RgbaImage) -> Result<(), Diagnostic> {
    let mut as_grey = bytes.to_vec();
    as_grey[IMAGE_TYPE] += 1;
    as_grey[DESCRIPTOR] = (bytes[DESCRIPTOR] & !ALPHA_BITS) | 8;
    let raw = image::load_from_memory_with_format(&as_grey, ImageFormat::Tga).map_err(damaged)?;
    for (pixel, raw) in image.pixels_mut().zip(raw.into_luma_alpha8().pixels()) {
        pixel[3] = if raw[1] & 0x80 == 0 { 0 } else { 255 };
    }
    Ok(())
}

fn make_opaque(image: &mut RgbaImage) {
    for pixel in image.pixels_mut() {
        pixel[3] = 255;
    }
}

fn unpremultiply(image: &mut RgbaImage) {
    for pixel in image.pixels_mut() {
        let alpha = u32::from(pixel[3]).max(1);
        for code in &mut pixel.0[..3] {
            *code = ((u32::from(*code) * 255 + alpha / 2) / alpha).min(255) as u8;
        }
    }
}
