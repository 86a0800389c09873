//! PNG, still or animated. It uses the `png` crate directly, as `image` can neither skip text
//! chunks nor check the Adler sum.

use std::borrow::Cow;
use std::io::Cursor;

use ::png::{BitDepth, BlendOp, ColorType, DisposeOp, FrameControl, Info, OutputInfo};
use assetc_image::sprite::{AlphaPlane, Picture, Samples, kernel};
use assetc_image::texture::unfilter;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::material::Channel;

use super::color_space::ColorTag;
use super::picture::{Frames, check_size, damaged};

/// The most pixels that are inflated in one piece. A larger picture is read row by row, to save memory.
const MAX_AREA_AT_ONCE: usize = 1 << 22;

type Reader<'a> = ::png::Reader<Cursor<&'a [u8]>>;

/// The size, which is at a fixed place.
pub fn size(bytes: &[u8]) -> Option<[u32; 2]> {
    let sides = bytes.get(16..24)?.as_chunks().0;
    Some([0, 1].map(|axis| u32::from_be_bytes(sides[axis])))
}

pub fn has_sixteen_bits(bytes: &[u8]) -> bool {
    bytes.get(24) == Some(&16)
}

/// `frames` is how many an animated file has. If `only` one channel will be read, a picture may
/// hold no other.
pub fn decode(
    bytes: &[u8],
    frames: Option<usize>,
    only: Option<Channel>,
) -> Result<Frames, Diagnostic> {
    let mut options = ::png::DecodeOptions::default();
    options.set_ignore_adler32(false);
    options.set_ignore_text_chunk(true);
    let mut decoder = ::png::Decoder::new_with_options(Cursor::new(bytes), options);
    decoder.set_transformations(::png::Transformations::ALPHA);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    check_size([width, height])?;
    // Enough for any chunk and for a row of each frame, but not for a profile that inflates without end.
    let rows = 8 * width as usize * (frames.unwrap_or(0) + 1);
    decoder.set_limits(::png::Limits { bytes: (16 << 20) + 2 * bytes.len() + rows });

    let mut reader = decoder.read_info().map_err(damaged)?;
    let tag = color_tag(reader.info());
    let is_rgba = reader.output_color_type() == (ColorType::Rgba, BitDepth::Eight);
    let is_simple = !reader.info().interlaced && reader.info().frame_control.is_none();
    let pictures = if let Some(count) = frames {
        read_animation(&mut reader, count)?
    } else if is_simple && let Some(picture) = read_at_once(bytes, reader.info(), only) {
        vec![picture]
    } else if is_simple
        && is_rgba
        && let Some(channel) = only
    {
        vec![read_channel(&mut reader, channel)?]
    } else {
        vec![read_still(&mut reader)?]
    };
    reader.finish().map_err(damaged)?;
    Ok(Frames { pictures, tag })
}

/// The chunks rank as the format says.
fn color_tag(info: &Info<'_>) -> ColorTag {
    if let Some(codes) = info.coding_independent_code_points {
        return ColorTag::Cicp {
            primaries: codes.color_primaries,
            transfer: codes.transfer_function,
        };
    }
    if let Some(profile) = &info.icc_profile {
        return ColorTag::Icc(profile.to_vec());
    }
    if info.srgb.is_some() {
        return ColorTag::default();
    }
    let value = |scaled: ::png::ScaledFloat| f64::from(scaled.into_scaled()) / 100_000.0;
    let primaries = info.chrm_chunk.map(|points| {
        [points.red, points.green, points.blue, points.white].map(|(x, y)| [value(x), value(y)])
    });
    ColorTag::Plain { primaries, gamma: info.gama_chunk.map(|gamma| 1.0 / value(gamma)) }
}

/// The quick way, for a picture that is stored as 8-bit RGBA. For any other it returns `None`, and so it
/// does for a damaged one, which the `png` crate then describes.
fn read_at_once(bytes: &[u8], info: &Info<'_>, only: Option<Channel>) -> Option<Picture> {
    let (width, height) = info.size();
    let area = width as usize * height as usize;
    if (info.color_type, info.bit_depth) != (ColorType::Rgba, BitDepth::Eight)
        || area > MAX_AREA_AT_ONCE
    {
        return None;
    }
    let pixels = unfilter::decode_rgba(&image_data(bytes)?, width as usize, height as usize)?;
    let Some(channel) = only else {
        return Some(Picture::rgba(width, height, Samples::Eight(pixels)));
    };
    let mut picture = OneChannel::new(width, height, channel);
    for row in pixels.chunks(4 * width as usize) {
        picture.push_row(row);
    }
    Some(picture.finish())
}

/// The content of the first run of `IDAT` chunks. Their checksums are left to [`Reader::finish`].
fn image_data(bytes: &[u8]) -> Option<Cow<'_, [u8]>> {
    let mut rest = bytes.get(8..)?;
    let mut parts = Vec::new();
    loop {
        let (length, kind) = rest.split_off(..8)?.split_first_chunk()?;
        let data = rest.split_off(..u32::from_be_bytes(*length) as usize)?;
        rest.split_off(..4)?;
        match (kind, &parts[..]) {
            (b"IDAT", _) => parts.push(data),
            (_, []) => {}
            (_, &[part]) => return Some(part.into()),
            _ => return Some(parts.concat().into()),
        }
    }
}

/// Row by row, the other channels never leave the processor's cache.
fn read_channel(reader: &mut Reader<'_>, channel: Channel) -> Result<Picture, Diagnostic> {
    let (width, height) = reader.info().size();
    let mut picture = OneChannel::new(width, height, channel);
    for _ in 0..height {
        let row = reader.next_row().map_err(damaged)?.ok_or_else(|| damaged("it ends too soon"))?;
        picture.push_row(row.data());
    }
    Ok(picture.finish())
}

/// Keeps one channel, and the alpha, of rows of RGBA pixels.
struct OneChannel {
    size: [u32; 2],
    channel: Channel,
    samples: Vec<u8>,
    alpha: AlphaPlane,
    row: Vec<u8>,
}

impl OneChannel {
    fn new(width: u32, height: u32, channel: Channel) -> Self {
        Self {
            size: [width, height],
            channel,
            samples: Vec::with_capacity(width as usize * height as usize),
            alpha: AlphaPlane::new(width as usize),
            row: vec![0; width as usize],
        }
    }

    fn push_row(&mut self, row: &[u8]) {
        let pixels = row.as_chunks().0;
        kernel::extract(pixels, self.channel as usize, &mut self.row);
        self.samples.extend_from_slice(&self.row);
        kernel::extract(pixels, Channel::A as usize, &mut self.row);
        self.alpha.push_row(&self.row);
    }

    fn finish(self) -> Picture {
        Picture::channel(self.size[0], self.size[1], self.samples, self.alpha)
    }
}

fn read_still(reader: &mut Reader<'_>) -> Result<Picture, Diagnostic> {
    let (output, samples) = read_frame(reader)?;
    if (output.width, output.height) != reader.info().size() {
        return Err(damaged("its first frame is smaller than the picture"));
    }
    Ok(Picture::rgba(output.width, output.height, samples))
}

/// The next frame's own pixels, as RGBA.
fn read_frame(reader: &mut Reader<'_>) -> Result<(OutputInfo, Samples), Diagnostic> {
    let mut buffer = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let output = reader.next_frame(&mut buffer).map_err(damaged)?;
    // The decoder spaces the rows of an interlaced frame as those of the whole picture.
    if reader.info().interlaced && output.width < reader.info().width {
        let stride = buffer.len() / reader.info().height as usize;
        buffer = buffer.chunks(stride).flat_map(|row| &row[..output.line_size]).copied().collect();
    }
    buffer.truncate(output.buffer_size());
    let samples = if output.bit_depth == BitDepth::Sixteen {
        let samples = buffer.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair));
        Samples::Sixteen(to_rgba(samples.collect(), output.color_type))
    } else {
        Samples::Eight(to_rgba(buffer, output.color_type))
    };
    Ok((output, samples))
}

fn to_rgba<T: Copy>(samples: Vec<T>, color_type: ColorType) -> Vec<T> {
    if color_type != ColorType::GrayscaleAlpha {
        return samples;
    }
    let pixels = samples.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]);
    pixels.collect::<Vec<_>>().into_flattened()
}

fn read_animation(reader: &mut Reader<'_>, count: usize) -> Result<Vec<Picture>, Diagnostic> {
    let (width, height) = reader.info().size();
    // A picture that comes before the first frame is only for programs that know no animation.
    if reader.info().frame_control.is_none() {
        read_frame(reader)?;
    }
    let mut canvas = vec![[0u16; 4]; width as usize * height as usize];
    let mut pictures = Vec::new();
    for _ in 0..count {
        let (output, samples) = read_frame(reader)?;
        let control = reader.info().frame_control.ok_or_else(|| damaged("a frame has no place"))?;
        let samples = match samples {
            Samples::Eight(codes) => codes.into_iter().map(|code| u16::from(code) * 257).collect(),
            Samples::Sixteen(codes) => codes,
        };
        let previous = (control.dispose_op == DisposeOp::Previous).then(|| canvas.clone());
        for (pixel, &source) in frame_area(&mut canvas, width, &control).zip(samples.as_chunks().0)
        {
            *pixel = if control.blend_op == BlendOp::Over { over(source, *pixel) } else { source };
        }

        let codes = canvas.as_flattened();
        let shown = if output.bit_depth == BitDepth::Sixteen {
            Samples::Sixteen(codes.to_vec())
        } else {
            Samples::Eight(
                codes.iter().map(|&code| ((u32::from(code) + 128) / 257) as u8).collect(),
            )
        };
        pictures.push(Picture::rgba(width, height, shown));

        if let Some(previous) = previous {
            canvas = previous;
        } else if control.dispose_op == DisposeOp::Background {
            for pixel in frame_area(&mut canvas, width, &control) {
                *pixel = [0; 4];
            }
        }
    }
    Ok(pictures)
}

fn frame_area<'a>(
    canvas: &'a mut [[u16; 4]],
    canvas_width: u32,
    frame: &FrameControl,
) -> impl Iterator<Item = &'a mut [u16; 4]> + use<'a> {
    let [x, y, width, height] =
        [frame.x_offset, frame.y_offset, frame.width, frame.height].map(|n| n as usize);
    let rows = canvas.chunks_mut(canvas_width as usize).skip(y).take(height);
    rows.flat_map(move |row| row.iter_mut().skip(x).take(width))
}

fn over(top: [u16; 4], bottom: [u16; 4]) -> [u16; 4] {
    if top[3] == 0 {
        return bottom;
    }
    let top_share = f64::from(top[3]);
    let bottom_share = f64::from(bottom[3]) * (1.0 - top_share / 65535.0);
    let alpha = top_share + bottom_share;
    let mix =
        |c: usize| (f64::from(top[c]) * top_share + f64::from(bottom[c]) * bottom_share) / alpha;
    [mix(0), mix(1), mix(2), alpha].map(|code| (code + 0.5) as u16)
}
