//! The root record and the nodes of the tree, as `docs/save-format.md` lays them out.

use std::sync::{Arc, OnceLock};

use rusqlite::{Connection, OptionalExtension};

use crate::world::format::{rect_at, u32_at, u64_at};
use crate::world::save::encoding::{Input, Output, malformed};
use crate::world::save::entry::Entry;
use crate::world::save::{Error, keys};
use crate::world::{RUNTIME_IDS, Rect, Result};

const LINK_SIZE: usize = 12;
const BOX_SIZE: usize = 32;
/// No key is longer, so a node cannot decode to much more than its own size.
const MAX_KEY: usize = 2048;

/// Where a node is, and what it must hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Link {
    pub number: i64,
    pub checksum: u32,
}

impl Link {
    /// Returns the value of an inner node's item. The bounds are those of the entries below it.
    pub fn to_value(self, bounds: Rect) -> Vec<u8> {
        let mut out = Output(Vec::with_capacity(LINK_SIZE + BOX_SIZE));
        out.u64(self.number as u64);
        out.u32(self.checksum);
        if bounds != Rect::EMPTY {
            out.0.extend(bounds.edges().map(f64::to_le_bytes).as_flattened());
        }
        out.0
    }

    pub fn from_value(value: &[u8]) -> Self {
        Self { number: u64_at(value, 0) as i64, checksum: u32_at(value, 8) }
    }
}

/// Row 0, which every write replaces.
#[derive(Clone, Copy, PartialEq)]
pub struct Root {
    /// How many transactions have written to the save.
    pub revision: u64,
    pub next_id: u64,
    pub next_node: i64,
    /// It is `None` only before the first write.
    pub top: Option<Link>,
}

impl Root {
    pub const NEW: Self = Self { revision: 0, next_id: RUNTIME_IDS.start, next_node: 1, top: None };

    pub fn read(database: &Connection) -> Result<Self> {
        let bytes = read_blob(database, 0)?;
        let (checksum, fields) = bytes.split_at_checked(4).ok_or_else(malformed)?;
        if u32_at(checksum, 0) != crc32fast::hash(fields) {
            return Err(Error::damaged("its root does not match its checksum"));
        }
        let mut input = Input(fields);
        let mut counter = || match input.u64()? {
            count if count <= 1 << 62 => Ok(count),
            _ => Err(malformed()),
        };
        Ok(Self {
            revision: counter()?,
            next_id: counter()?,
            next_node: counter()? as i64,
            top: Some(Link::from_value(&input.array::<LINK_SIZE>()?)),
        })
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let mut out = Output::default();
        for count in [self.revision, self.next_id, self.next_node as u64] {
            out.u64(count);
        }
        out.0.extend(self.top.expect("a save has a catalog").to_value(Rect::EMPTY));
        [&crc32fast::hash(&out.0).to_le_bytes(), &out.0[..]].concat()
    }
}

fn read_blob(database: &Connection, number: i64) -> Result<Arc<[u8]>> {
    let mut select = database.prepare_cached("SELECT data FROM nodes WHERE number = ?")?;
    let blob = select.query_row([number], |row| Ok(Arc::from(row.get_ref(0)?.as_blob()?)));
    blob.optional()?.ok_or_else(|| Error::damaged("some of its records are missing"))
}

/// A leaf, whose items are records, or an inner node, with the first key and a link for each child.
pub struct Node {
    /// It is 0 for a leaf.
    pub level: u8,
    bytes: Arc<[u8]>,
    /// The length of the start that all its keys share.
    common: usize,
    items: Vec<Item>,
    /// The keys in full, and where each ends. A search by area needs hardly any of them.
    keys: OnceLock<(Vec<u8>, Vec<u32>)>,
}

/// Offsets into a node's bytes. The key is `shared` bytes of the one before, and then a suffix.
struct Item {
    shared: u16,
    suffix_length: u16,
    suffix_start: u32,
    value_start: u32,
    value_end: u32,
}

impl Node {
    pub fn read(database: &Connection, link: Link) -> Result<Self> {
        let bytes = read_blob(database, link.number)?;
        if crc32fast::hash(&bytes) != link.checksum {
            return Err(Error::damaged("some of its records do not match their checksum"));
        }
        let mut input = Input(&bytes);
        let level = input.small()?;
        let count = input.small::<usize>()?.min(bytes.len());
        let mut items = Vec::with_capacity(count);
        let mut key_length = 0;
        let mut common = MAX_KEY;
        for index in 0..count {
            let shared: usize = input.small()?;
            let suffix = input.bytes()?;
            let suffix_end = bytes.len() - input.0.len();
            let value = input.bytes()?;
            let value_end = bytes.len() - input.0.len();
            if shared > key_length || shared + suffix.len() > MAX_KEY {
                return Err(malformed());
            }
            key_length = shared + suffix.len();
            common = common.min(if index == 0 { key_length } else { shared });
            items.push(Item {
                shared: shared as u16,
                suffix_length: suffix.len() as u16,
                suffix_start: (suffix_end - suffix.len()) as u32,
                value_start: (value_end - value.len()) as u32,
                value_end: value_end as u32,
            });
        }
        let node = Self { level, bytes, common, items, keys: OnceLock::new() };
        if node.is_well_formed() { Ok(node) } else { Err(malformed()) }
    }

    /// Checks all that the methods below rely on.
    fn is_well_formed(&self) -> bool {
        let mut indices = 0..self.len();
        if indices.is_empty() {
            false
        } else if self.level > 0 {
            indices
                .all(|index| [LINK_SIZE, LINK_SIZE + BOX_SIZE].contains(&self.value(index).len()))
        } else if keys::is_entry(self.common_prefix()) {
            indices.all(|index| Entry::is_whole(self.value(index)))
        } else {
            (1..self.len()).all(|index| self.key(index - 1) < self.key(index))
                && indices.all(|index| {
                    !keys::is_entry(self.key(index)) || Entry::is_whole(self.value(index))
                })
        }
    }

    /// Each key is stored without the start that it shares with the one before.
    pub fn encode(level: u8, items: &[(&[u8], &[u8])]) -> Vec<u8> {
        let size: usize = items.iter().map(|(key, value)| 4 + key.len() + value.len()).sum();
        let mut out = Output(Vec::with_capacity(size));
        out.varint(level.into());
        out.varint(items.len() as u64);
        let mut previous: &[u8] = &[];
        for &(key, value) in items {
            let shared = shared_bytes(previous, key);
            out.varint(shared as u64);
            out.bytes(&key[shared..]);
            out.bytes(value);
            previous = key;
        }
        out.0
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Returns about how much memory the node takes.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.len() * (size_of::<Item>() + 4 + self.first_key().len())
    }

    #[inline]
    fn suffix(&self, item: &Item) -> &[u8] {
        &self.bytes[item.suffix_start as usize..][..item.suffix_length.into()]
    }

    #[inline]
    pub fn first_key(&self) -> &[u8] {
        self.suffix(&self.items[0])
    }

    #[inline]
    fn common_prefix(&self) -> &[u8] {
        &self.first_key()[..self.common]
    }

    #[inline]
    pub fn key(&self, index: usize) -> &[u8] {
        let (keys, ends) = self.keys.get_or_init(|| self.expand_keys());
        &keys[ends[index] as usize..ends[index + 1] as usize]
    }

    fn expand_keys(&self) -> (Vec<u8>, Vec<u32>) {
        let mut keys = Vec::with_capacity(self.len() * (self.first_key().len() + 1));
        let mut ends = Vec::with_capacity(self.len() + 1);
        ends.push(0);
        let mut start = 0;
        for item in &self.items {
            let previous = std::mem::replace(&mut start, keys.len());
            keys.extend_from_within(previous..previous + usize::from(item.shared));
            keys.extend_from_slice(self.suffix(item));
            ends.push(keys.len() as u32);
        }
        (keys, ends)
    }

    #[inline]
    pub fn value(&self, index: usize) -> &[u8] {
        let item = &self.items[index];
        &self.bytes[item.value_start as usize..item.value_end as usize]
    }

    /// Returns the index of the item with this key, or else that of the first item after it.
    pub fn search(&self, key: &[u8]) -> std::result::Result<usize, usize> {
        self.search_from(0, key)
    }

    pub fn search_from(&self, first: usize, key: &[u8]) -> std::result::Result<usize, usize> {
        let index = self.partition_point(first, |other| other < key);
        if index < self.len() && self.key(index) == key { Ok(index) } else { Err(index) }
    }

    fn partition_point(&self, first: usize, is_before: impl Fn(&[u8]) -> bool) -> usize {
        let mut range = first..self.len();
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            if is_before(self.key(middle)) {
                range.start = middle + 1;
            } else {
                range.end = middle;
            }
        }
        range.start
    }

    /// Returns the index of the first item that can hold this key or a later one.
    pub fn first_from(&self, key: &[u8]) -> usize {
        match self.search(key) {
            Err(after) if self.level > 0 => after.saturating_sub(1),
            Ok(index) | Err(index) => index,
        }
    }

    /// Returns the indices of the items that can hold keys with this prefix.
    pub fn with_prefix(&self, prefix: &[u8]) -> std::ops::Range<usize> {
        if self.common_prefix().starts_with(prefix) {
            return 0..self.len();
        }
        let end = self.partition_point(0, |key| key < prefix || key.starts_with(prefix));
        self.first_from(prefix)..end
    }

    /// Returns the bounds of all the entries under a child, or of a leaf's item that is an entry.
    #[inline]
    pub fn bounds(&self, index: usize) -> Rect {
        match self.level {
            0 => Entry::bounds_in(self.value(index)),
            _ => item_bounds(self.level, &[], self.value(index)),
        }
    }

    /// Returns a leaf's item, whose key must be an entry's.
    #[inline]
    pub fn entry(&self, index: usize) -> Entry {
        Entry::shared(self.bytes.clone(), self.items[index].value_start as usize)
    }
}

#[inline]
pub fn item_bounds(level: u8, key: &[u8], value: &[u8]) -> Rect {
    match level {
        0 if keys::is_entry(key) => Entry::bounds_in(value),
        1.. if value.len() > LINK_SIZE => rect_at(value, LINK_SIZE, 8),
        _ => Rect::EMPTY,
    }
}

#[inline]
pub fn shared_bytes(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
