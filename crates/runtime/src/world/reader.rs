//! An open world file.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fs;
use std::fs::File;
use std::path::Path;
use std::sync::OnceLock;

use super::blocks::{Blocks, Bytes, Marks};
use super::built::Built;
use super::details::Reader;
use super::format::{
    FAN_OUT, HEADER_SIZE, Header, KIND_SIZE, Kind, Leaf, Levels, NO_DETAILS, NODE_SIZE, Node,
    Section, children, u32_at,
};
use super::{Error, Hits, Nearest, Object, Query, Rect, Result, YAxis, hits, simd};

/// A built world. Many threads may search one at once.
///
/// The lifetime is that of the bytes given to [`World::from_bytes`]. For a file it is `'static`.
pub struct World<'a> {
    pub(super) blocks: Blocks<'a>,
    pub(super) header: Header,
    pub(super) levels: Levels,
    leaf_size: usize,
    names: OnceLock<Vec<Box<str>>>,
    sound_twigs: OnceLock<Marks>,
}

impl World<'static> {
    /// Maps a world file into memory. This reads one block of it, however large it is.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        // Opening a named pipe would wait for ever.
        if !fs::metadata(&path)?.is_file() {
            return Err(Error::NotAWorld);
        }
        Self::from_file(&File::open(path)?)
    }

    #[doc(hidden)]
    pub fn from_file(file: &File) -> Result<Self> {
        Self::new(Bytes::map(file)?)
    }
}

impl<'a> World<'a> {
    /// Searches a world where it lies in a slice or a vector, such as within an archive.
    ///
    /// Nothing is copied. The bytes need no alignment, but are searched fastest at a multiple of 64.
    pub fn from_bytes(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Self> {
        Self::new(Bytes::Given(bytes.into()))
    }

    fn new(bytes: Bytes<'a>) -> Result<Self> {
        let header = Header::read(&bytes)?;
        let blocks = Blocks::new(bytes, header.section(Section::Checksums).start);
        blocks.read(0..HEADER_SIZE, 0, HEADER_SIZE)?;
        let (levels, leaf_size) = (Levels::of(header.objects), header.columns.leaf_size());
        let (names, sound_twigs) = Default::default();
        Ok(Self { blocks, header, levels, leaf_size, names, sound_twigs })
    }

    /// The objects whose boxes overlap or touch `area`, in the order of the file.
    #[inline]
    pub fn query(&self, area: Rect) -> Query<'_> {
        Query::new(self, area)
    }

    /// The objects whose boxes hold a point, if only on an edge.
    pub fn at(&self, x: f64, y: f64) -> Query<'_> {
        self.query(Rect::point(x, y))
    }

    /// The objects whose boxes are no further than `radius` from a point, in the order of the file.
    pub fn within(&self, x: f64, y: f64, radius: f64) -> impl Hits<'_, Object<'_>> {
        hits::within(self.query(Rect::around_circle(x, y, radius)), x, y, radius)
    }

    /// Every object, by the distance from a point to its box, nearest first and then by id.
    pub fn nearest(&self, x: f64, y: f64) -> Nearest<'_> {
        Nearest::new(self, x, y)
    }

    /// The object with this id.
    pub fn get(&self, id: u64) -> Result<Option<Object<'_>>> {
        Ok(self.find(id)?.map(Object::from))
    }

    /// Every object, in the order of their ids.
    #[doc(hidden)]
    pub fn by_id(&self) -> impl Iterator<Item = Result<Object<'_>>> {
        (0..self.len()).map(|rank| Ok(self.built(self.slot_by_rank(rank)?)?.into()))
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

    /// The frame of each sprite and animation that the world places, with y down.
    #[cfg(feature = "saves")]
    #[doc(hidden)]
    pub fn frames(&self) -> Result<std::collections::BTreeMap<&str, Rect>> {
        self.names()?;
        let kinds = (0..self.header.section(Section::Kinds).len() / KIND_SIZE)
            .map(|index| self.kind_bytes(index).map(Kind::read));
        let placed =
            |kind: Kind| Some((self.name_at(kind.sprite)?, kind.frame.for_y_axis(self.y_axis())));
        kinds.filter_map(|kind| kind.map(placed).transpose()).collect()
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
        self.blocks.file.len() as u64
    }

    /// How many different 4 KiB blocks have been read since the file was opened.
    pub fn blocks_touched(&self) -> usize {
        self.blocks.checked.count()
    }

    /// Keeps about this many bytes of a mapped file in the process's resident memory, at most.
    ///
    /// The system takes pages back by itself when it needs room, so this is only for a program that
    /// is held to a figure: searches that range widely get many times slower. It does nothing on Windows.
    pub fn limit_memory(&mut self, bytes: usize) {
        self.blocks.limit(bytes);
    }

    #[inline(always)]
    pub(super) fn node(&self, level: usize, index: usize) -> Result<Node<'_>> {
        let section = self.header.section(Section::Nodes);
        self.blocks.record(section, self.levels.firsts[level] + index).map(Node)
    }

    #[inline]
    pub(super) fn leaf(&self, index: usize) -> Result<Leaf<'_>> {
        self.check_twig(index / FAN_OUT).map(|()| self.checked_leaf(index))
    }

    /// Checks the leaves under a node of level 1, with all that their objects read without a `Result`.
    #[inline]
    pub(super) fn check_twig(&self, index: usize) -> Result<()> {
        match self.sound_twigs.get().is_some_and(|sound| sound.has(index)) {
            true => Ok(()),
            false => self.check_new_twig(index),
        }
    }

    #[cold]
    fn check_new_twig(&self, index: usize) -> Result<()> {
        let sound = self.sound_twigs.get_or_init(|| Marks::new(self.levels.counts[1]));
        if self.blocks.release_if_over_limit() {
            sound.clear();
        }
        let leaves = children(index, self.levels.counts[0]);
        self.blocks.file.read_ahead(self.leaf_start(leaves.start)..self.leaf_start(leaves.end));
        self.names()?;
        for leaf in leaves {
            let (slots, leaf) = (children(leaf, self.len()), self.leaf_alone(leaf)?);
            slots
                .into_iter()
                .try_for_each(|slot| self.kind_bytes(leaf.kind(slot % FAN_OUT)).map(drop))?;
        }
        sound.add(index);
        Ok(())
    }

    /// A leaf that is there, under a twig that was checked.
    #[inline]
    pub(super) fn checked_leaf(&self, index: usize) -> Leaf<'_> {
        Leaf(&self.blocks.file[self.leaf_start(index)..][..self.leaf_size])
    }

    #[inline]
    fn leaf_start(&self, index: usize) -> usize {
        self.header.section(Section::Leaves).start + index * self.leaf_size
    }

    /// A leaf, without a check of what it refers to.
    fn leaf_alone(&self, index: usize) -> Result<Leaf<'_>> {
        let (section, size) = (self.header.section(Section::Leaves), self.leaf_size);
        self.blocks.read(section, index.saturating_mul(size), size).map(Leaf)
    }

    /// Starts to fetch the first `length` bytes of a node, or of a leaf if the level is 0.
    #[inline]
    pub(super) fn prefetch(&self, level: usize, index: usize, length: usize) {
        let start = match level {
            0 => self.leaf_start(index),
            _ => {
                let before = self.levels.firsts[level] + index;
                self.header.section(Section::Nodes).start + before * NODE_SIZE
            }
        };
        self.blocks.file.get(start..start + length).into_iter().for_each(simd::prefetch);
    }

    pub(super) fn kind_bytes(&self, index: usize) -> Result<&[u8; KIND_SIZE]> {
        let section = self.header.section(Section::Kinds);
        let bytes = self.blocks.read(section, index.saturating_mul(KIND_SIZE), KIND_SIZE)?;
        Ok(bytes.first_chunk().expect("as many bytes as were asked for"))
    }

    /// A kind that a checked leaf refers to.
    #[inline]
    pub(super) fn checked_kind(&self, index: usize) -> Kind {
        let start = self.header.section(Section::Kinds).start + index * KIND_SIZE;
        Kind::read(self.blocks.file[start..].first_chunk().expect("its leaf was checked"))
    }

    pub(super) fn built(&self, slot: usize) -> Result<Built<'_>> {
        match slot < self.len() {
            true => Ok(Built { world: self, leaf: self.leaf(slot / FAN_OUT)?, slot: slot as u32 }),
            false => Err(Error::Malformed("an id refers to no object")),
        }
    }

    pub(super) fn find(&self, id: u64) -> Result<Option<Built<'_>>> {
        let mut ranks = 0..self.len();
        while !ranks.is_empty() {
            let middle = ranks.start.midpoint(ranks.end);
            let slot = self.slot_by_rank(middle)?;
            match self.id_in(slot)?.cmp(&id) {
                Ordering::Less => ranks.start = middle + 1,
                Ordering::Greater => ranks.end = middle,
                Ordering::Equal => return self.built(slot).map(Some),
            }
        }
        Ok(None)
    }

    /// The slot of the object whose id is larger than exactly `rank` others.
    pub(super) fn slot_by_rank(&self, rank: usize) -> Result<usize> {
        let slot = self.blocks.record(self.header.section(Section::Ids), rank)?;
        Ok(u32::from_le_bytes(*slot) as usize)
    }

    pub(super) fn id_in(&self, slot: usize) -> Result<u64> {
        Ok(self.leaf_alone(slot / FAN_OUT)?.id(slot % FAN_OUT))
    }

    /// The entry at this offset in the details, less its length.
    pub(super) fn details(&self, offset: u64) -> Result<&[u8]> {
        if offset == NO_DETAILS {
            return Ok(&[]);
        }
        let offset = usize::try_from(offset).unwrap_or(usize::MAX);
        let read = |at, length| self.blocks.read(self.header.section(Section::Details), at, length);
        let length = u32_at(read(offset, 4)?, 0);
        read(offset + 4, length as usize)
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
