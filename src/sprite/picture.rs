//! A decoded source picture.

use std::ops::Range;

use super::{Transfer, kernel, srgb};
use crate::material::Channel;

/// Rows of samples, top to bottom: RGBA with straight alpha, or one channel alone.
pub struct Picture {
    pub width: usize,
    pub height: usize,
    channels: usize,
    samples: Samples,
}

pub enum Samples {
    Eight(Vec<u8>),
    Sixteen(Vec<u16>),
}

impl Picture {
    pub fn rgba(width: u32, height: u32, samples: Samples) -> Self {
        Self { width: width as usize, height: height as usize, channels: 4, samples }
    }

    /// Keeps one channel of four, and a quarter of the memory.
    pub fn only(self, channel: Channel) -> Self {
        let channel = channel as usize;
        let samples = match &self.samples {
            Samples::Eight(samples) => {
                Samples::Eight(kernel::extract(samples.as_chunks().0, channel))
            }
            Samples::Sixteen(samples) => {
                Samples::Sixteen(samples.chunks_exact(4).map(|pixel| pixel[channel]).collect())
            }
        };
        Self { channels: 1, samples, ..self }
    }

    pub(super) fn has_transparency(&self) -> bool {
        match &self.samples {
            Samples::Eight(samples) => samples.chunks_exact(4).any(|pixel| pixel[3] < u8::MAX),
            Samples::Sixteen(samples) => samples.chunks_exact(4).any(|pixel| pixel[3] < u16::MAX),
        }
    }

    /// The pixels of an RGBA picture, if they have 8 bits a channel.
    pub fn bytes(&self) -> Option<&[[u8; 4]]> {
        match &self.samples {
            Samples::Eight(samples) => Some(samples.as_chunks().0),
            Samples::Sixteen(_) => None,
        }
    }

    /// Reads one channel of part of a row, as linear values from 0 to 255.
    pub(super) fn read(
        &self,
        y: usize,
        columns: Range<usize>,
        channel: usize,
        transfer: Transfer,
        out: &mut [f32],
    ) {
        let pixels = y * self.width + columns.start..y * self.width + columns.end;
        match (&self.samples, transfer) {
            (Samples::Eight(samples), Transfer::Linear) if self.channels == 1 => {
                kernel::widen(&samples[pixels], out);
            }
            (Samples::Eight(samples), Transfer::Linear) => {
                kernel::widen_channel(&samples.as_chunks().0[pixels], channel, out);
            }
            (Samples::Eight(samples), Transfer::Srgb) => {
                let table = &*srgb::DECODE_8;
                self.convert(samples, pixels, channel, out, |code| table[usize::from(code)]);
            }
            // Dividing gives an 8-bit picture that was saved with 16 bits its own values exactly.
            (Samples::Sixteen(samples), Transfer::Linear) => {
                self.convert(samples, pixels, channel, out, |code| f32::from(code) / 257.0);
            }
            (Samples::Sixteen(samples), Transfer::Srgb) => {
                let table = &*srgb::DECODE_16;
                self.convert(samples, pixels, channel, out, |code| table[usize::from(code)]);
            }
        }
    }

    fn convert<T: Copy>(
        &self,
        samples: &[T],
        pixels: Range<usize>,
        channel: usize,
        out: &mut [f32],
        value: impl Fn(T) -> f32,
    ) {
        if self.channels == 1 {
            out.iter_mut().zip(&samples[pixels]).for_each(|(out, &sample)| *out = value(sample));
        } else {
            let pixels = &samples.as_chunks::<4>().0[pixels];
            out.iter_mut().zip(pixels).for_each(|(out, pixel)| *out = value(pixel[channel % 4]));
        }
    }
}
