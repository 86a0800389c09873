//! The frame times of animated PNG, WebP and GIF files, read without decoding any pixels.

use assetc_runtime::diagnostic::Diagnostic;
use image::ImageFormat;
use serde::{Deserialize, Serialize};

use super::picture::{check_size, damaged};

/// What browsers give a frame that states no time.
const DEFAULT_MILLISECONDS: f64 = 100.0;

#[derive(Serialize, Deserialize)]
pub struct Timing {
    /// How long each frame is shown.
    pub milliseconds: Vec<f64>,
    /// How many times the frames play. None if they loop for ever.
    pub repeat: Option<u32>,
}

/// Returns None for a file that is not in an animated form.
pub fn read(bytes: &[u8], format: ImageFormat) -> Result<Option<Timing>, Diagnostic> {
    let timing = match format {
        ImageFormat::Png => png(bytes),
        ImageFormat::WebP => webp(bytes),
        ImageFormat::Gif => Some(gif(bytes)?),
        _ => None,
    };
    let Some(mut timing) = timing else { return Ok(None) };
    if timing.milliseconds.is_empty() {
        return Err(damaged("its animation has no frames"));
    }
    for time in &mut timing.milliseconds {
        if *time == 0.0 {
            *time = DEFAULT_MILLISECONDS;
        }
    }
    Ok(Some(timing))
}

fn png(bytes: &[u8]) -> Option<Timing> {
    let mut timing: Option<Timing> = None;
    let mut rest = bytes.get(8..)?;
    while let Some((length, chunk)) = rest.split_first_chunk() {
        let length = u32::from_be_bytes(*length) as usize;
        let Some((kind, data)) = chunk.split_first_chunk() else { break };
        match (kind, data, &mut timing) {
            (b"acTL", &[_, _, _, _, a, b, c, d, ..], None) => {
                let plays = u32::from_be_bytes([a, b, c, d]);
                let repeat = (plays > 0).then_some(plays);
                timing = Some(Timing { milliseconds: Vec::new(), repeat });
            }
            (b"fcTL", _, Some(timing)) => {
                let Some(&[a, b, c, d]) = data.get(20..24) else { break };
                let numerator = f64::from(u16::from_be_bytes([a, b]));
                let denominator = match u16::from_be_bytes([c, d]) {
                    0 => 100.0,
                    denominator => f64::from(denominator),
                };
                timing.milliseconds.push(1000.0 * numerator / denominator);
            }
            (b"IDAT", _, None) | (b"IEND", ..) => break,
            _ => {}
        }
        rest = data.get(length.saturating_add(4)..).unwrap_or_default();
    }
    timing
}

fn webp(bytes: &[u8]) -> Option<Timing> {
    let mut timing: Option<Timing> = None;
    let mut rest = bytes.get(12..)?;
    while let Some((kind, chunk)) = rest.split_first_chunk() {
        let Some((length, data)) = chunk.split_first_chunk() else { break };
        match (kind, data, &mut timing) {
            (b"ANIM", &[_, _, _, _, a, b, ..], None) => {
                let plays = u32::from(u16::from_le_bytes([a, b]));
                let repeat = (plays > 0).then_some(plays);
                timing = Some(Timing { milliseconds: Vec::new(), repeat });
            }
            (b"ANMF", _, Some(timing)) => {
                let Some(&[a, b, c]) = data.get(12..15) else { break };
                timing.milliseconds.push(u32::from_le_bytes([a, b, c, 0]).into());
            }
            _ => {}
        }
        let length = u32::from_le_bytes(*length) as usize;
        rest = data.get(length.saturating_add(length % 2)..).unwrap_or_default();
    }
    timing
}

fn gif(bytes: &[u8]) -> Result<Timing, Diagnostic> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut decoder = options.read_info(bytes).map_err(damaged)?;
    let mut milliseconds = Vec::new();
    while let Some(frame) = decoder.next_frame_info().map_err(damaged)? {
        check_size([frame.width, frame.height].map(|side| u32::from(side.max(1))))?;
        // Every viewer takes a hundredth of a second for no time at all.
        milliseconds.push(if frame.delay > 1 { 10.0 * f64::from(frame.delay) } else { 0.0 });
    }
    // A GIF counts the plays after the first.
    let repeat = match decoder.repeat() {
        gif::Repeat::Finite(count) => Some(u32::from(count) + 1),
        gif::Repeat::Infinite => None,
    };
    Ok(Timing { milliseconds, repeat })
}
