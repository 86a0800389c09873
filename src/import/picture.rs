//! PNG, JPEG and WebP.

use std::fmt::Display;
use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::diagnostic::Diagnostic;
use crate::sprite::{Picture, Samples};

/// The longest side of a source picture.
const MAX_SIDE: u32 = 32_768;
/// The most pixels in a source picture: 16,384 squared.
const MAX_PIXELS: u64 = 1 << 28;

/// How many pixels a picture has, from its header alone; 0 if that cannot be read.
pub fn pixel_count(bytes: &[u8]) -> u64 {
    // Other formats need a decoder to tell, but a PNG has its size at a fixed place.
    let size = match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => bytes.get(16..24).map(|size| {
            let [width, height] = [0, 1].map(|n| u32::from_be_bytes(size.as_chunks().0[n]));
            (width, height)
        }),
        Ok(format) => ImageReader::with_format(Cursor::new(bytes), format).into_dimensions().ok(),
        Err(_) => None,
    };
    size.map_or(0, |(width, height)| u64::from(width) * u64::from(height))
}

pub fn decode(bytes: &[u8]) -> Result<Picture, Diagnostic> {
    super::refuse_lfs_pointer(bytes)?;
    let unreadable = |what: String| {
        Err(Diagnostic::error("unknown-format", what).hint("save it as PNG, JPEG or WebP"))
    };
    match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => decode_png(bytes),
        Ok(format @ (ImageFormat::Jpeg | ImageFormat::WebP)) => decode_other(bytes, format),
        Ok(format) => {
            let name = format.extensions_str().first().unwrap_or(&"unknown").to_uppercase();
            unreadable(format!("assetc does not read {name} pictures"))
        }
        Err(_) if bytes.is_empty() => unreadable("this file is empty".to_owned()),
        Err(_) => unreadable("this is not a picture that assetc can read".to_owned()),
    }
}

/// Uses `png` directly, as `image` can neither skip text chunks nor check the Adler sum.
fn decode_png(bytes: &[u8]) -> Result<Picture, Diagnostic> {
    let mut options = png::DecodeOptions::default();
    options.set_ignore_adler32(false);
    options.set_ignore_text_chunk(true);
    options.set_ignore_iccp_chunk(true);
    let mut decoder = png::Decoder::new_with_options(Cursor::new(bytes), options);
    decoder.set_limits(png::Limits { bytes: usize::MAX });
    decoder.set_transformations(png::Transformations::ALPHA);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    check_size(width, height)?;

    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut buffer = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut buffer).map_err(damaged)?;
    reader.finish().map_err(damaged)?;
    if (frame.width, frame.height) != (width, height) {
        return Err(damaged("its first frame is smaller than the picture"));
    }
    let samples = match frame.bit_depth {
        png::BitDepth::Sixteen => {
            let samples = buffer.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair));
            Samples::Sixteen(to_rgba(samples.collect(), frame.color_type))
        }
        _ => Samples::Eight(to_rgba(buffer, frame.color_type)),
    };
    Ok(Picture::rgba(width, height, samples))
}

fn to_rgba<T: Copy>(samples: Vec<T>, color_type: png::ColorType) -> Vec<T> {
    match color_type {
        png::ColorType::GrayscaleAlpha => {
            let pixels =
                samples.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]);
            pixels.collect::<Vec<_>>().into_flattened()
        }
        _ => samples,
    }
}

fn decode_other(bytes: &[u8], format: ImageFormat) -> Result<Picture, Diagnostic> {
    // The JPEG decoder would make up the rest of a file that stops short.
    if format == ImageFormat::Jpeg && !jpeg_has_end(bytes) {
        return Err(damaged("it ends too soon"));
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    check_size(decoder.dimensions().0, decoder.dimensions().1)?;
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    Ok(Picture::rgba(image.width(), image.height(), Samples::Eight(image.into_rgba8().into_raw())))
}

/// Whether an end marker follows the first scan. A thumbnail's, within an earlier segment, does not count.
fn jpeg_has_end(bytes: &[u8]) -> bool {
    let [start_of_scan, end_of_image] = [0xDA, 0xD9];
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [first, marker, high, low, ..] = *rest
        && [first, marker] != [0xFF, start_of_scan]
    {
        let is_segment = first == 0xFF && marker != 0xFF;
        let length = if is_segment { 2 + usize::from(u16::from_be_bytes([high, low])) } else { 1 };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xFF, end_of_image])
}

fn check_size(width: u32, height: u32) -> Result<(), Diagnostic> {
    let pixels = u64::from(width) * u64::from(height);
    if width.max(height) <= MAX_SIDE && (1..=MAX_PIXELS).contains(&pixels) {
        return Ok(());
    }
    let message = format!("this picture is {width}×{height}, which is past the limit");
    let hint = "keep each side within 32768, and the area within that of 16384×16384";
    Err(Diagnostic::error("picture-too-large", message).hint(hint))
}

fn damaged(cause: impl Display) -> Diagnostic {
    let message = format!("this picture is damaged or cut short: {cause}");
    Diagnostic::error("damaged-picture", message).hint("save or export it again")
}
