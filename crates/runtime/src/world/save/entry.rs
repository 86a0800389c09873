//! A changed object with everything that a search needs, as `docs/save-format.md` lays it out.

use std::sync::Arc;

use crate::world::details::{ByteReader, put_text};
use crate::world::format::{f64_at, rect_at, u32_at, u64_at};
use crate::world::geometry::Pose;
use crate::world::object::Storage;
use crate::world::{Details, Object, Rect, Result, Shape};

// The offsets of an entry's fields. Its length comes first.
const ID: usize = 4;
const BOUNDS: usize = 12;
const POSITION: usize = 44;
const SHAPE: usize = 60;
const FLAGS: usize = 61;
const HEAD: usize = 62;
/// The flag that says that a rotation and a scale follow the head.
const TRANSFORMED: u8 = 4;

/// One entry in an allocation that it may share with the other entries of its node.
#[derive(Clone)]
pub struct Entry {
    shared: Arc<[u8]>,
    at: usize,
}

/// What an entry is made from.
pub struct EntryFields<'a> {
    pub id: u64,
    pub bounds: Rect,
    pub pose: Pose,
    pub shape: Shape,
    pub flip: [bool; 2],
    /// The object's sprite, layer and source file.
    pub names: [&'a str; 3],
    pub details: Details<'a>,
}

impl From<EntryFields<'_>> for Entry {
    fn from(
        EntryFields { id, bounds, pose, shape, flip, names, details }: EntryFields<'_>,
    ) -> Self {
        let mut out = Vec::with_capacity(4 * HEAD);
        out.resize(SHAPE, 0);
        out[ID..BOUNDS].copy_from_slice(&id.to_le_bytes());
        write_position(&mut out, bounds, pose.position);
        let transformed = if pose.is_translation() { 0 } else { TRANSFORMED };
        out.extend([shape as u8, u8::from(flip[0]) | u8::from(flip[1]) << 1 | transformed]);
        if !pose.is_translation() {
            out.extend(
                [pose.rotation, pose.scale[0], pose.scale[1]].map(f64::to_le_bytes).as_flattened(),
            );
        }
        for name in names {
            put_text(&mut out, name);
        }
        details.write(&mut out);
        let length = out.len() as u32;
        out[..ID].copy_from_slice(&length.to_le_bytes());
        Self { shared: out.into(), at: 0 }
    }
}

fn write_position(entry: &mut [u8], bounds: Rect, position: [f64; 2]) {
    entry[BOUNDS..POSITION].copy_from_slice(bounds.edges().map(f64::to_le_bytes).as_flattened());
    entry[POSITION..SHAPE].copy_from_slice(position.map(f64::to_le_bytes).as_flattened());
}

impl Entry {
    /// Returns true if these bytes can be read as one entry.
    #[inline]
    pub fn is_whole(bytes: &[u8]) -> bool {
        bytes.len() >= HEAD
            && u32_at(bytes, 0) as usize == bytes.len()
            && bytes.len() >= fixed_size(bytes)
    }

    /// The bytes at `at` must be a [whole](Self::is_whole) entry.
    #[inline]
    pub fn shared(shared: Arc<[u8]>, at: usize) -> Self {
        Self { shared, at }
    }

    #[inline]
    pub fn bounds_in(bytes: &[u8]) -> Rect {
        rect_at(bytes, BOUNDS, 8)
    }

    /// Moves the entry. This allocates only if an [`Object`] still refers to it.
    pub fn relocate(&mut self, bounds: Rect, position: [f64; 2]) {
        write_position(&mut Arc::make_mut(&mut self.shared)[self.at..], bounds, position);
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.shared[self.at..][..u32_at(&self.shared, self.at) as usize]
    }

    #[inline]
    pub fn id(&self) -> u64 {
        u64_at(&self.shared, self.at + ID)
    }

    #[inline]
    pub fn bounds(&self) -> Rect {
        rect_at(&self.shared, self.at + BOUNDS, 8)
    }

    pub fn pose(&self) -> Pose {
        let bytes = self.bytes();
        let pair = |at| [f64_at(bytes, at), f64_at(bytes, at + 8)];
        match bytes[FLAGS] & TRANSFORMED {
            0 => Pose { position: pair(POSITION), rotation: 0.0, scale: [1.0; 2] },
            _ => Pose {
                position: pair(POSITION),
                rotation: f64_at(bytes, HEAD),
                scale: pair(HEAD + 8),
            },
        }
    }

    pub fn shape(&self) -> Shape {
        Shape::from_number(self.bytes()[SHAPE])
    }

    pub fn flip(&self) -> [bool; 2] {
        [1, 2].map(|flag| self.bytes()[FLAGS] & flag != 0)
    }

    pub fn sprite(&self) -> Option<&str> {
        self.name(0)
    }

    pub fn layer(&self) -> Option<&str> {
        self.name(1)
    }

    pub fn source(&self) -> Option<&str> {
        self.name(2)
    }

    pub fn details(&self) -> Result<Details<'_>> {
        Details::read(self.after_names(3)?.0)
    }

    fn name(&self, number: usize) -> Option<&str> {
        self.after_names(number).ok()?.text().ok().filter(|name| !name.is_empty())
    }

    fn after_names(&self, count: usize) -> Result<ByteReader<'_>> {
        let mut input = ByteReader(&self.bytes()[fixed_size(self.bytes())..]);
        for _ in 0..count {
            input.text()?;
        }
        Ok(input)
    }
}

fn fixed_size(entry: &[u8]) -> usize {
    if entry[FLAGS] & TRANSFORMED == 0 { HEAD } else { HEAD + 24 }
}

impl From<Entry> for Object<'_> {
    #[inline]
    fn from(entry: Entry) -> Self {
        Self(Storage::Saved(entry))
    }
}
