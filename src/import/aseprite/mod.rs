//! Aseprite files: frames of layered cels, with tags and slices.

mod blend;
mod draw;
mod parse;

use std::ops::RangeInclusive;

use crate::diagnostic::Diagnostic;

pub struct Document<'a> {
    pub size: [u32; 2],
    pub frames: Vec<Frame<'a>>,
    /// From the bottom up, each group before what it holds.
    pub layers: Vec<Layer>,
    pub tags: Vec<Tag>,
    pub slices: Vec<Slice>,
    bytes_per_pixel: usize,
    transparent_index: u8,
    palette: Vec<[u8; 4]>,
    tilesets: Vec<Tileset<'a>>,
}

pub struct Frame<'a> {
    pub milliseconds: u16,
    /// Sorted by layer.
    cels: Vec<Cel<'a>>,
}

pub struct Layer {
    pub name: String,
    parent: Option<usize>,
    kind: Kind,
    is_visible: bool,
    is_background: bool,
    mode: u16,
    opacity: u8,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Pixels,
    Group,
    /// A picture to trace over, which is no part of the sprite.
    Reference,
    Tiles(u32),
}

struct Cel<'a> {
    layer: usize,
    at: [i32; 2],
    opacity: u8,
    z_index: i32,
    content: Content<'a>,
}

#[derive(Clone, Copy)]
enum Content<'a> {
    Pixels {
        size: [u32; 2],
        data: &'a [u8],
        is_deflated: bool,
    },
    /// The masks are those of a tile's number, and of its x, y and diagonal flips.
    Tiles {
        size: [u32; 2],
        masks: [u32; 4],
        data: &'a [u8],
    },
}

struct Tileset<'a> {
    id: u32,
    count: u32,
    tile: [u32; 2],
    data: &'a [u8],
}

pub struct Tag {
    pub name: String,
    range: RangeInclusive<usize>,
    direction: u8,
    /// 0 stands for no end. Each way of a ping-pong counts as one.
    repeat: u16,
}

pub struct Slice {
    pub name: String,
    /// Each holds from its frame until the next key's.
    pub keys: Vec<SliceKey>,
}

#[derive(Clone, Copy)]
pub struct SliceKey {
    pub frame: usize,
    /// x, y, width and height. The centre and the pivot count from its corner.
    pub bounds: [i64; 4],
    pub centre: Option<[i64; 4]>,
    pub pivot: Option<[i64; 2]>,
}

pub fn is_aseprite(bytes: &[u8]) -> bool {
    let has = |at: usize, magic: [u8; 2]| bytes.get(at..at + 2) == Some(&magic);
    has(4, [0xE0, 0xA5]) && (bytes.len() < 134 || has(132, [0xFA, 0xF1]))
}

/// The size of the canvas, from the header alone.
pub fn size(bytes: &[u8]) -> Option<[u32; 2]> {
    let sides = bytes.get(8..12)?.as_chunks().0;
    Some([0, 1].map(|axis| u16::from_le_bytes(sides[axis]).into()))
}

impl<'a> Document<'a> {
    /// Reads the structure. Pixels are inflated only when a frame is drawn.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        let document = parse::document(bytes).map_err(super::picture::damaged)?;
        super::picture::check_size(document.size)?;
        Ok(document)
    }

    /// Whether a layer or a group has this name, in any letter case.
    pub fn has_layer(&self, name: &str) -> bool {
        self.layers.iter().any(|layer| layer.is_named(name))
    }
}

impl Layer {
    fn is_named(&self, name: &str) -> bool {
        self.name.trim().to_lowercase() == name.to_lowercase()
    }
}

impl Tag {
    /// The frames of one loop, and how many times that plays if it does not go on for ever.
    pub fn playback(&self) -> (Vec<usize>, Option<u32>) {
        let mut pass = Vec::from_iter(self.range.clone());
        if self.direction % 2 == 1 {
            pass.reverse();
        }
        let repeat = (self.repeat > 0).then_some(u32::from(self.repeat));
        if !self.is_ping_pong() || pass.len() == 1 {
            return (pass, repeat);
        }
        // A frame at which it turns is shown once.
        let mut frames = pass.clone();
        for _ in 1..repeat.unwrap_or(2) {
            pass.reverse();
            frames.extend(&pass[1..]);
        }
        if repeat.is_none() {
            frames.pop();
        }
        (frames, repeat.map(|_| 1))
    }

    fn is_ping_pong(&self) -> bool {
        self.direction >= 2
    }

    /// About how many frames [`Self::playback`] lists.
    fn length(&self) -> usize {
        let passes = if self.is_ping_pong() { usize::from(self.repeat).max(1) } else { 1 };
        passes * self.range.clone().count()
    }
}

impl Slice {
    /// Its key on a frame, unless it is hidden there.
    pub fn on(&self, frame: usize) -> Option<SliceKey> {
        let key = self.keys.iter().rfind(|key| key.frame <= frame)?;
        (key.bounds[2] > 0 && key.bounds[3] > 0).then_some(*key)
    }
}
