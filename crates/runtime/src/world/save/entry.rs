//! A changed object with all that a search needs of it, as `docs/save-format.md` lays it out.

use std::sync::Arc;

use crate::world::details::{Reader, put_text};
use crate::world::format::{f64_at, rect_at, u32_at, u64_at};
use crate::world::geometry::Pose;
use crate::world::object::Place;
use crate::world::{Details, Object, Rect, Result, Shape};

const ID: usize = 4;
const BOUNDS: usize = 12;
const POSITION: usize = 44;
const SHAPE: usize = 60;
const FLAGS: usize = 61;
const HEAD: usize = 62;
/// The flag that says that a rotation and a scale follow the head.
const TRANSFORMED: u8 = 4;

/// An entry among others, which all share one allocation.
#[derive(Clone)]
pub struct Entry {
    shared: Arc<[u8]>,
    at: usize,
}

/// What an entry is made from.
pub struct Fields<'a> {
    pub id: u64,
    pub bounds: Rect,
    pub pose: Pose,
    pub shape: Shape,
    pub flip: [bool; 2],
    /// Its sprite, layer and source file.
    pub names: [&'a str; 3],
    pub details: Details<'a>,
}

impl From<Fields<'_>> for Entry {
    fn from(Fields { id, bounds, pose, shape, flip, names, details }: Fields<'_>) -> Self {
        let mut out = Vec::with_capacity(4 * HEAD);
        out.resize(SHAPE, 0);
        out[ID..BOUNDS].copy_from_slice(&id.to_le_bytes());
        write_place(&mut out, bounds, pose.position);
        let transformed = if pose.is_translation() { 0 } else { TRANSFORMED };
        out.extend([shape as u8, u8::from(flip[0]) | u8::from(flip[1]) << 1 | transformed]);
        if !pose.is_translation() {
            out.extend(
                [pose.rotation, pose.scale[0], pose.scale[1]].map(f64::to_le_bytes).as_flattened(),
            );
        }
        names.iter().for_each(|name| put_text(&mut out, name));
        details.write(&mut out);
        let length = out.len() as u32;
        out[..ID].copy_from_slice(&length.to_le_bytes());
        Self { shared: out.into(), at: 0 }
    }
}

fn write_place(entry: &mut [u8], bounds: Rect, position: [f64; 2]) {
    entry[BOUNDS..POSITION].copy_from_slice(bounds.edges().map(f64::to_le_bytes).as_flattened());
    entry[POSITION..SHAPE].copy_from_slice(position.map(f64::to_le_bytes).as_flattened());
}

impl Entry {
    /// Changes only the place, which needs no allocation unless an [`Object`] still has the entry.
    pub fn relocate(&mut self, bounds: Rect, position: [f64; 2]) {
        write_place(&mut Arc::make_mut(&mut self.shared)[self.at..], bounds, position);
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
        Shape::numbered(self.bytes()[SHAPE])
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
        Details::read(self.past_names(3)?.0)
    }

    fn name(&self, number: usize) -> Option<&str> {
        self.past_names(number).ok()?.text().ok().filter(|name| !name.is_empty())
    }

    fn past_names(&self, count: usize) -> Result<Reader<'_>> {
        let mut input = Reader(&self.bytes()[fixed_size(self.bytes())..]);
        (0..count).try_for_each(|_| input.text().map(drop))?;
        Ok(input)
    }
}

fn fixed_size(entry: &[u8]) -> usize {
    if entry[FLAGS] & TRANSFORMED == 0 { HEAD } else { HEAD + 24 }
}

impl From<Entry> for Object<'_> {
    #[inline]
    fn from(entry: Entry) -> Self {
        Self(Place::Saved(entry))
    }
}

/// Entries, one after another.
#[derive(Default)]
pub struct Entries {
    shared: Arc<[u8]>,
    at: usize,
}

impl Entries {
    /// Unless the bytes are not whole entries.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let mut rest = bytes;
        while !rest.is_empty() {
            let length = u32_at(rest.get(..HEAD)?, 0) as usize;
            rest = rest.get(length..).filter(|_| length >= fixed_size(rest))?;
        }
        Some(Self { shared: bytes.into(), at: 0 })
    }

    /// The next entry whose id and box are wanted.
    #[inline]
    pub fn next_where(&mut self, is_wanted: impl Fn(u64, &Rect) -> bool) -> Option<Entry> {
        while let Some(head) = self.shared[self.at..].first_chunk::<HEAD>() {
            let at = self.at;
            self.at += u32_at(head, 0) as usize;
            if is_wanted(u64_at(head, ID), &rect_at(head, BOUNDS, 8)) {
                return Some(Entry { shared: self.shared.clone(), at });
            }
        }
        None
    }
}

impl Iterator for Entries {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        self.next_where(|_, _| true)
    }
}
