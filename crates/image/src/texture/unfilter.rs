//! A PNG's compressed rows become 8-bit RGBA pixels. Most art is of this kind, and this is quicker
//! than the `png` crate.

use wide::{i16x8, u8x16};

use crate::sprite::Texel;

/// How many pixels are checked at once for being the same as those above.
const RUN: usize = 4;

/// `data` is the content of the `IDAT` chunks of a picture that is not interlaced. Returns `None`
/// unless it holds exactly the rows of this size, with the right checksum.
pub fn decode_rgba(data: &[u8], width: usize, height: usize) -> Option<Vec<u8>> {
    let stride = 4 * width;
    let mut bytes = vec![0; height * (stride + 1)];
    let size = libdeflater::Decompressor::new().zlib_decompress(data, &mut bytes).ok()?;
    if size != bytes.len() {
        return None;
    }
    let zeros = vec![0; stride];
    for y in 0..height {
        // Each row moves up over the filter bytes.
        let start = y * (stride + 1);
        let filter = bytes[start];
        bytes.copy_within(start + 1..start + 1 + stride, y * stride);
        let (done, rest) = bytes.split_at_mut(y * stride);
        let above = if y == 0 { &zeros } else { &done[(y - 1) * stride..] };
        let row = &mut rest[..stride];
        match filter {
            0 => {}
            1 => add_left(row.as_chunks_mut().0),
            2 => add_above(row, above),
            3 => add_average(row.as_chunks_mut().0, above.as_chunks().0),
            4 => add_paeth(row.as_chunks_mut().0, above.as_chunks().0),
            _ => return None,
        }
    }
    bytes.truncate(height * stride);
    Some(bytes)
}

fn add_left(row: &mut [Texel]) {
    let mut left = [0u8; 4];
    for pixel in row {
        left = [0, 1, 2, 3].map(|channel| pixel[channel].wrapping_add(left[channel]));
        *pixel = left;
    }
}

fn add_above(row: &mut [u8], above: &[u8]) {
    for (byte, up) in row.iter_mut().zip(above) {
        *byte = byte.wrapping_add(*up);
    }
}

fn add_average(row: &mut [Texel], above: &[Texel]) {
    let mut left = i16x8::ZERO;
    for (pixel, &up) in row.iter_mut().zip(above) {
        left = add(pixel, (left + widen(up)) >> 1);
    }
}

fn add_paeth(row: &mut [Texel], above: &[Texel]) {
    let mut left = i16x8::ZERO;
    let mut corner = i16x8::ZERO;
    for (run, above) in row.chunks_mut(RUN).zip(above.chunks(RUN)) {
        // While the left pixel equals the corner, the prediction is the pixel above. That holds
        // all through the flat and transparent areas, where no pixel need wait for its neighbour.
        if *run == [[0; 4]; RUN] && left == corner {
            run.copy_from_slice(&above[..RUN]);
            left = widen(above[RUN - 1]);
            corner = left;
            continue;
        }
        for (pixel, &up) in run.iter_mut().zip(above) {
            let up = widen(up);
            left = add(pixel, predict(left, up, corner));
            corner = up;
        }
    }
}

/// Whichever of the three is nearest to `left + up - corner`.
#[inline]
fn predict(left: i16x8, up: i16x8, corner: i16x8) -> i16x8 {
    let low = left.min(up);
    let high = left.max(up);
    let threshold = corner + corner + corner - up - left;
    threshold.simd_gt(low).select(high.simd_gt(threshold).select(corner, low), high)
}

/// Adds a prediction to a pixel, and returns the sum.
#[inline]
fn add(pixel: &mut Texel, prediction: i16x8) -> i16x8 {
    let sum = (widen(*pixel) + prediction) & i16x8::splat(0xFF);
    pixel.copy_from_slice(&u8x16::narrow_i16x8(sum, sum).to_array()[..4]);
    sum
}

#[inline]
fn widen(pixel: Texel) -> i16x8 {
    let mut bytes = [0; 16];
    bytes[..4].copy_from_slice(&pixel);
    i16x8::from_u8x16_low(bytes.into())
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    #[test]
    fn the_prediction_is_as_the_format_defines_it() {
        for number in 0..1i32 << 22 {
            let [left, up] = [number >> 14, number >> 6 & 0xFF].map(|value| value as i16);
            let corners = [0, 1, 2, 3].map(|lane| (4 * (number & 0x3F) + lane) as u8);
            let found = predict(i16x8::splat(left), i16x8::splat(up), widen(corners)).to_array();
            for (corner, found) in corners.map(i16::from).into_iter().zip(found) {
                let distance = |value: &i16| (left + up - corner - value).abs();
                assert_eq!(Some(found), [left, up, corner].into_iter().min_by_key(distance));
            }
        }
    }

    #[test]
    fn any_rows_decode_as_they_do_in_the_png_crate() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [width, height] = [rng.usize(1..40), rng.usize(1..8)];
            let mut rows = Vec::new();
            for _ in 0..height {
                rows.push(rng.u8(..8).min(4));
                let rarity = rng.u8(1..40);
                let byte = |_| if rng.u8(..rarity) == 0 { rng.u8(..) } else { 0 };
                rows.extend((0..4 * width).map(byte));
            }
            let mut compressor = libdeflater::Compressor::default();
            let mut data = vec![0; compressor.zlib_compress_bound(rows.len())];
            let size = compressor.zlib_compress(&rows, &mut data).unwrap();
            data.truncate(size);

            let mut file = Vec::new();
            let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
            encoder.set_color(png::ColorType::Rgba);
            encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &data).unwrap();
            let mut expected = vec![0; 4 * width * height];
            let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
            reader.next_frame(&mut expected).unwrap();

            assert_eq!(decode_rgba(&data, width, height), Some(expected));
            assert_eq!(decode_rgba(&data, width, height + 1), None);
            assert_eq!(decode_rgba(&data, width, height - 1), None);
            data[size - 1] ^= 1;
            assert_eq!(decode_rgba(&data, width, height), None);
        }
    }
}
