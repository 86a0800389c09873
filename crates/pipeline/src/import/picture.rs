//! Pictures without layers: PNG, JPEG, WebP, GIF, TGA, BMP and QOI.

use std::fmt::Display;
use std::io::Cursor;

use assetc_image::sprite::{Picture, Samples};
use assetc_runtime::diagnostic::Diagnostic;
use image::codecs::gif::GifDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::art::{ImageSize, Request};
use super::color_space::ColorTag;
use super::timing::Timing;
use super::{png, tga, timing};

/// The longest side of a source picture.
const MAX_SIDE: u32 = 32_768;
/// The most pixels in a source picture: 16,384 squared.
pub(super) const MAX_PIXELS: u64 = 1 << 28;

/// How the names of pictures end. They are read by their content, whatever their names.
pub const EXTENSIONS: [&str; 12] =
    ["png", "apng", "jpg", "jpeg", "webp", "gif", "tga", "bmp", "qoi", "exr", "aseprite", "ase"];

/// A decoded file.
pub struct Frames {
    /// At least one.
    pub pictures: Vec<Picture>,
    pub tag: ColorTag,
}

/// Reads the header alone.
pub fn measure(bytes: &[u8]) -> Result<ImageSize, Diagnostic> {
    let format = format(bytes)?;
    if format == ImageFormat::Png
        && let Some(size) = png::size(bytes)
    {
        return Ok(ImageSize::as_stored(size));
    }
    let mut decoder = decoder(bytes, format)?;
    let (width, height) = decoder.dimensions();
    let orientation = decoder.orientation().map_err(damaged)?;
    let is_on_its_side = orientation.to_exif() > 4;
    Ok(ImageSize {
        stored: [width, height],
        shown: if is_on_its_side { [height, width] } else { [width, height] },
        is_transformed: orientation != Orientation::NoTransforms,
    })
}

/// The frame times of a file in an animated form.
pub fn timing(bytes: &[u8]) -> Result<Option<Timing>, Diagnostic> {
    let Some(timing) = timing::read(bytes, format(bytes)?)? else { return Ok(None) };
    let size @ [width, height] = measure(bytes)?.stored;
    check_size(size)?;
    let frames = timing.milliseconds.len() as u64;
    if frames * u64::from(width) * u64::from(height) > MAX_PIXELS {
        let message = format!(
            "its {frames} frames of {width}×{height} are past the limit of 268 million pixels"
        );
        return Err(
            Diagnostic::error("picture-too-large", message).hint("split it into several files")
        );
    }
    Ok(Some(timing))
}

/// About how many bytes it takes to decode one pixel of the canvas, over all frames. 0 for a
/// file that will be refused.
pub fn bytes_per_pixel(bytes: &[u8]) -> u64 {
    // Beside the result there is the decoder's own buffer, except in an 8-bit PNG.
    match (format(bytes), timing(bytes)) {
        (_, Err(_)) => 0,
        (_, Ok(Some(timing))) => 4 * timing.milliseconds.len() as u64 + 24,
        (Ok(ImageFormat::Png), _) if png::has_sixteen_bits(bytes) => 16,
        (Ok(ImageFormat::Png), _) => 4,
        _ => 8,
    }
}

/// The first frame, with its codes as they are.
pub fn decode(bytes: &[u8]) -> Result<Picture, Diagnostic> {
    Ok(open(bytes, Request::default())?.pictures.swap_remove(0))
}

pub fn open(bytes: &[u8], request: Request) -> Result<Frames, Diagnostic> {
    let format = format(bytes)?;
    let frames = timing(bytes)?.map(|timing| timing.milliseconds.len());
    if format == ImageFormat::Png {
        return png::decode(bytes, frames, request.only);
    }
    // The JPEG decoder would make up the rest of a file that stops short.
    if format == ImageFormat::Jpeg && !jpeg_has_end(bytes) {
        return Err(damaged("it ends too soon"));
    }
    let mut decoder = decoder(bytes, format)?;
    check_size(decoder.dimensions().into())?;
    let orientation = decoder.orientation().map_err(damaged)?;
    let tag = match decoder.icc_profile() {
        Ok(Some(profile)) => ColorTag::Icc(profile),
        // QOI has a flag for linear colour, but Pillow sets it on every file.
        _ => ColorTag::default(),
    };
    let images = match frames {
        Some(count) => decode_animation(bytes, format, count)?,
        None => vec![DynamicImage::from_decoder(decoder).map_err(damaged)?],
    };
    let mut pictures = Vec::new();
    for mut image in images {
        if !request.as_stored {
            image.apply_orientation(orientation);
        }
        let mut image: RgbaImage = image.into_rgba8();
        if format == ImageFormat::Tga {
            tga::apply_declared_alpha(bytes, &mut image)?;
        }
        pictures.push(Picture::rgba(
            image.width(),
            image.height(),
            Samples::Eight(image.into_raw()),
        ));
    }
    Ok(Frames { pictures, tag })
}

fn decode_animation(
    bytes: &[u8],
    format: ImageFormat,
    count: usize,
) -> Result<Vec<DynamicImage>, Diagnostic> {
    let input = Cursor::new(bytes);
    let mut frames = if format == ImageFormat::Gif {
        GifDecoder::new(input).map_err(damaged)?.into_frames()
    } else {
        let decoder = WebPDecoder::new(input).map_err(damaged)?;
        if !decoder.has_animation() {
            return Err(damaged("it has frames, but says that it is no animation"));
        }
        decoder.into_frames()
    };
    let mut images = Vec::new();
    for _ in 0..count {
        let frame = frames.next().ok_or_else(|| damaged("it ends too soon"))?.map_err(damaged)?;
        images.push(frame.into_buffer().into());
    }
    Ok(images)
}

fn format(bytes: &[u8]) -> Result<ImageFormat, Diagnostic> {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Qoi, Tga, WebP};
    super::refuse_lfs_pointer(bytes)?;
    let message = match image::guess_format(bytes) {
        Ok(format @ (Png | Jpeg | WebP | Gif | Bmp | Qoi)) => return Ok(format),
        _ if tga::could_be_tga(bytes) => return Ok(Tga),
        Ok(format) => {
            let name = format.extensions_str().first().unwrap_or(&"unknown").to_uppercase();
            format!("assetc does not read {name} pictures")
        }
        Err(_) if bytes.is_empty() => "this file is empty".to_owned(),
        Err(_) => match editor_of(bytes) {
            Some(editor) => {
                let message = format!("this is a {editor} file, which assetc does not read");
                let hint = "export a PNG from it, and one more for each layer of data, such as a normal map";
                return Err(Diagnostic::error("unknown-format", message).hint(hint));
            }
            None => "this is not a picture that assetc can read".to_owned(),
        },
    };
    Err(Diagnostic::error("unknown-format", message)
        .hint("save it as PNG, EXR, JPEG, WebP, GIF, TGA, BMP or QOI"))
}

/// The painting program whose own format this is.
fn editor_of(bytes: &[u8]) -> Option<&'static str> {
    let signatures: [(usize, &[u8], &str); 4] = [
        (0, b"8BPS", "Photoshop"),
        (0, b"gimp xcf", "GIMP"),
        (0, b"CSFCHUNK", "Clip Studio"),
        (38, b"application/x-krita", "Krita"),
    ];
    let has =
        |at: usize, signature| bytes.get(at..).is_some_and(|rest| rest.starts_with(signature));
    signatures.into_iter().find(|&(at, signature, _)| has(at, signature)).map(|(.., name)| name)
}

fn decoder(bytes: &[u8], format: ImageFormat) -> Result<impl ImageDecoder, Diagnostic> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    reader.into_decoder().map_err(damaged)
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

pub(super) fn check_size([width, height]: [u32; 2]) -> Result<(), Diagnostic> {
    let pixels = u64::from(width) * u64::from(height);
    if width.max(height) <= MAX_SIDE && (1..=MAX_PIXELS).contains(&pixels) {
        return Ok(());
    }
    let message = format!("this picture is {width}×{height}, which is past the limit");
    let hint = "keep each side within 32768, and the area within that of 16384×16384";
    Err(Diagnostic::error("picture-too-large", message).hint(hint))
}

pub(super) fn damaged(cause: impl Display) -> Diagnostic {
    let message = format!("this picture is damaged or cut short: {cause}");
    Diagnostic::error("damaged-picture", message).hint("save or export it again")
}
