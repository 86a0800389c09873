//! A file of art in any format, opened once for all the layers and frames that come from it.

use assetc_image::sprite::{AO, COLOR, HEIGHT, LayerSettings, NORMAL, Picture};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::material::Channel;
use serde::{Deserialize, Serialize};

use super::picture::Frames;
use super::{aseprite, exr, picture};
use crate::hints::suggest;

/// Less memory than this is taken without asking whether it is there.
const SMALL_ALLOCATION: u64 = 32 << 20;

pub enum Art<'a> {
    Plain(Frames),
    Exr(exr::Document),
    Aseprite(Box<aseprite::Document<'a>>),
}

/// How to open a file.
#[derive(Clone, Copy, Default)]
pub struct Request {
    /// If only one channel will be read, the picture may hold no other.
    pub only: Option<Channel>,
    /// Whether to ignore EXIF orientation and pixel ratio, as level editors do.
    pub as_stored: bool,
}

/// The size of a file's pictures.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ImageSize {
    pub stored: [u32; 2],
    pub shown: [u32; 2],
    /// Whether they are shown turned, mirrored or stretched.
    pub is_transformed: bool,
}

impl ImageSize {
    pub(super) fn as_stored(size: [u32; 2]) -> Self {
        Self { stored: size, shown: size, is_transformed: false }
    }
}

/// Reads the header alone.
pub fn measure(bytes: &[u8]) -> Result<ImageSize, Diagnostic> {
    if let Some(measured) = aseprite::measure(bytes) {
        Ok(measured)
    } else if exr::is_exr(bytes) {
        Ok(ImageSize::as_stored(exr::measure(bytes)?.0))
    } else {
        picture::measure(bytes)
    }
}

/// How many frames a file has, from its headers alone. 1 for a file that will be refused.
pub fn frame_count(bytes: &[u8]) -> usize {
    if let Some(count) = aseprite::frame_count(bytes) {
        return count;
    }
    match picture::timing(bytes) {
        Ok(Some(timing)) => timing.milliseconds.len(),
        _ => 1,
    }
}

/// About how many bytes of memory it takes to open a file. 0 for one that will be refused.
pub fn memory_needed(bytes: &[u8]) -> u64 {
    let Ok(ImageSize { shown: size @ [width, height], .. }) = measure(bytes) else { return 0 };
    if picture::check_size(size).is_err() {
        return 0;
    }
    let pixels = u64::from(width) * u64::from(height);
    if aseprite::is_aseprite(bytes) {
        // A cel as it is stored, the same in RGBA, and the canvas.
        12 * pixels
    } else if exr::is_exr(bytes) {
        let samples = exr::measure(bytes).map_or(0, |(_, samples)| samples);
        if samples > exr::MAX_SAMPLES { 0 } else { 4 * samples + 8 * pixels }
    } else {
        picture::bytes_per_pixel(bytes) * pixels
    }
}

/// Whether the system would give this much memory now. A failed allocation ends the program, with
/// no word of the cause.
pub fn fits_in_memory(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let fits = bytes < SMALL_ALLOCATION
        || usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    // An allocation that nothing uses may be compiled away.
    std::hint::black_box(probe);
    fits
}

pub fn check_memory(bytes: u64) -> Result<(), Diagnostic> {
    if fits_in_memory(bytes) { Ok(()) } else { Err(out_of_memory()) }
}

pub fn out_of_memory() -> Diagnostic {
    Diagnostic::error("out-of-memory", "there is not enough memory for this picture")
        .hint("make it smaller, or give the build more memory")
}

impl<'a> Art<'a> {
    pub fn open(bytes: &'a [u8], request: Request) -> Result<Self, Diagnostic> {
        if aseprite::is_aseprite(bytes) {
            let mut document = aseprite::Document::parse(bytes)?;
            if request.as_stored {
                document.pixel_size = [1, 1];
            }
            Ok(Self::Aseprite(document.into()))
        } else if exr::is_exr(bytes) {
            exr::Document::parse(bytes).map(Self::Exr)
        } else {
            picture::open(bytes, request).map(Self::Plain)
        }
    }

    pub fn frame_count(&self) -> usize {
        match self {
            Self::Plain(frames) => frames.pictures.len(),
            Self::Exr(_) => 1,
            Self::Aseprite(document) => document.frames.len(),
        }
    }

    /// The width and height at which each stored pixel is shown.
    pub fn pixel_size(&self) -> [u32; 2] {
        match self {
            Self::Aseprite(document) => document.pixel_size,
            _ => [1, 1],
        }
    }

    /// A sprite's colour. `data_layers` are the names of the file's layers that are no part of it,
    /// and `key` is the colour that stands for transparency.
    pub fn color(
        &self,
        settings: &LayerSettings,
        frame: usize,
        data_layers: &[&str],
        key: Option<[u8; 3]>,
    ) -> Result<Picture, Diagnostic> {
        let mut picture = match self {
            Self::Aseprite(document) if settings.pass.is_none() => {
                document.draw_others(frame, data_layers)?
            }
            _ => self.layer(COLOR, settings, frame, false)?,
        };
        if let Some(key) = key {
            picture.clear(key);
        }
        match self {
            Self::Plain(frames) if settings.follows_color_tag => frames.tag.convert(picture),
            Self::Aseprite(document) if settings.follows_color_tag => document.tag.convert(picture),
            _ => Ok(picture),
        }
    }

    /// The picture for one of a sprite's layers. `holds_color` says that the colour is from this file too.
    pub fn layer(
        &self,
        layer: &str,
        settings: &LayerSettings,
        frame: usize,
        holds_color: bool,
    ) -> Result<Picture, Diagnostic> {
        // A still picture serves for every frame.
        let frame = if self.frame_count() == 1 { 0 } else { frame };
        match (self, settings.pass.as_deref()) {
            (Self::Plain(frames), None) => match frames.pictures.get(frame) {
                Some(picture) => Ok(picture.clone()),
                None => Err(picture::damaged("it changed while it was read")),
            },
            (Self::Plain(_), Some(asked)) => {
                let message = format!("this is a plain picture, and has no layer `{asked}`");
                let hint = "set `channel` to \"r\", \"g\", \"b\" or \"a\", or remove it";
                Err(Diagnostic::error("unknown-pass", message).hint(hint))
            }
            (Self::Exr(document), _) => document.picture(layer, settings),
            (Self::Aseprite(document), asked) => {
                let name = asked.unwrap_or(layer);
                if document.has_layer(name) {
                    return document.draw_named(frame, name);
                }
                if asked.is_some() || (holds_color && settings.channel != Some(Channel::A)) {
                    let names = document.layers.iter().map(|layer| &*layer.name);
                    let message = format!("this file has no layer `{name}`");
                    return Err(
                        Diagnostic::error("unknown-pass", message).hint(suggest(name, names))
                    );
                }
                document.draw_others(frame, &document.data_layers([NORMAL, AO, HEIGHT])?)
            }
        }
    }
}
