//! An open world file.

use std::cmp::Ordering;
use std::fs::File;
use std::path::Path;
use std::sync::OnceLock;

use memmap2::Mmap;

use super::blocks::Blocks;
use super::details::{Details, Reader};
use super::format::{HEADER_SIZE, Header, LEAF_SIZE, Levels, NO_DETAILS, Node, Record, Section};
use super::{Error, Nearest, Object, Query, Rect, Result, YAxis};

/// A world file, mapped into memory. Many threads may search one at once.
pub struct World {
    pub(super) blocks: Blocks,
    pub(super) header: Header,
    pub(super) levels: Levels,
    names: OnceLock<Vec<Box<str>>>,
}

impl World {
    /// Opens a world. This takes one block of the file, however large the file is.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return Err(Error::NotAWorld);
        }
        // SAFETY: a map is sound while nobody writes to the file. assetc never does: it replaces
        // a world by renaming a new file over it, which leaves this one as it is.
        #[allow(unsafe_code)]
        let map = unsafe { Mmap::map(&file)? };
        // Read-ahead would fetch blocks that a search does not need. Advice may be refused.
        #[cfg(unix)]
        let _ = map.advise(memmap2::Advice::Random);

        let header = Header::read(&map)?;
        let blocks = Blocks::new(map, header.section(Section::Checksums).start);
        blocks.read(0..HEADER_SIZE, 0, HEADER_SIZE)?;
        Ok(Self { blocks, levels: Levels::of(header.objects), header, names: OnceLock::new() })
    }

    /// The objects whose boxes overlap or touch `area`, in the order of the file.
    pub fn query(&self, area: Rect) -> Query<'_> {
        Query::new(self, area)
    }

    /// Every object, by the distance from a point to its box, nearest first and then by id.
    pub fn nearest(&self, x: f64, y: f64) -> Nearest<'_> {
        Nearest::new(self, x, y)
    }

    /// The object with this id.
    pub fn get(&self, id: u64) -> Result<Option<Object<'_>>> {
        let mut ranks = 0..self.len();
        while !ranks.is_empty() {
            let middle = ranks.start.midpoint(ranks.end);
            let record = self.record_by_rank(middle)?;
            match record.id().cmp(&id) {
                Ordering::Less => ranks.start = middle + 1,
                Ordering::Greater => ranks.end = middle,
                Ordering::Equal => return self.object(record).map(Some),
            }
        }
        Ok(None)
    }

    /// How many objects there are.
    pub fn len(&self) -> usize {
        self.header.objects
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The box around all objects, unless there are none.
    pub fn bounds(&self) -> Option<Rect> {
        (!self.is_empty()).then_some(self.header.bounds)
    }

    /// Which way y grows on the screen.
    pub fn y_axis(&self) -> YAxis {
        self.header.y_axis
    }

    /// The name of the project that the world belongs to.
    pub fn project(&self) -> Result<&str> {
        Ok(&self.names()?[0])
    }

    /// The world's name in its project.
    pub fn name(&self) -> Result<&str> {
        Ok(&self.names()?[1])
    }

    /// A hash that changes whenever anything in the world does.
    pub fn hash(&self) -> [u8; 32] {
        self.header.hash
    }

    /// The levels of the tree, its leaves included.
    pub fn height(&self) -> usize {
        if self.is_empty() { 0 } else { self.levels.top + 1 }
    }

    /// The size of the file in bytes.
    pub fn file_size(&self) -> u64 {
        self.blocks.file_size() as u64
    }

    /// How many different 4 KiB blocks have been read since the file was opened.
    pub fn blocks_touched(&self) -> usize {
        self.blocks.touched()
    }

    #[inline]
    pub(super) fn node(&self, level: usize, index: usize) -> Result<Node<'_>> {
        let section = self.header.section(Section::Nodes);
        self.blocks.record(section, self.levels.first(level) + index).map(Node)
    }

    #[inline]
    pub(super) fn leaf(&self, index: usize) -> Result<&[u8; LEAF_SIZE]> {
        self.blocks.record(self.header.section(Section::Leaves), index)
    }

    #[inline]
    pub(super) fn record(&self, slot: usize) -> Result<Record<'_>> {
        let (section, size) =
            (self.header.section(Section::Objects), self.header.columns.record_size());
        self.blocks.read(section, slot.saturating_mul(size), size).map(Record)
    }

    /// The record whose id is larger than exactly `rank` others.
    pub(super) fn record_by_rank(&self, rank: usize) -> Result<Record<'_>> {
        let slot = self.blocks.record(self.header.section(Section::Ids), rank)?;
        self.record(u32::from_le_bytes(*slot) as usize)
    }

    /// Checks all that an [`Object`] reads without a `Result`.
    #[inline]
    pub(super) fn object<'w>(&'w self, record: Record<'w>) -> Result<Object<'w>> {
        self.names()?;
        let kind =
            self.blocks.record(self.header.section(Section::Kinds), record.kind() as usize)?;
        Ok(Object { world: self, record, kind })
    }

    pub(super) fn details(&self, offset: u64) -> Result<Details<'_>> {
        if offset == NO_DETAILS {
            return Ok(Details::default());
        }
        let offset = usize::try_from(offset).unwrap_or(usize::MAX);
        let read = |at, length| self.blocks.read(self.header.section(Section::Details), at, length);
        let length = super::format::u32_at(read(offset, 4)?, 0);
        Details::read(read(offset + 4, length as usize)?)
    }

    /// A name from a kind's record, once [`Self::names`] has succeeded.
    #[inline]
    pub(super) fn name_at(&self, index: u32) -> Option<&str> {
        self.names.get()?.get(index as usize).map(|name| &**name)
    }

    #[inline]
    pub(super) fn names(&self) -> Result<&[Box<str>]> {
        match self.names.get() {
            Some(names) => Ok(names),
            None => self.read_names(),
        }
    }

    #[cold]
    fn read_names(&self) -> Result<&[Box<str>]> {
        let section = self.header.section(Section::Names);
        let mut input = Reader(self.blocks.read(section.clone(), 0, section.len())?);
        let mut names = Vec::new();
        while names.len() < 2 || !input.0.is_empty() {
            names.push(input.text()?.into());
        }
        Ok(self.names.get_or_init(|| names))
    }
}
