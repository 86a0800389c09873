//! Sorting more than fits in memory: sorted runs go to a scratch file, and are merged from there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;

use assetc_runtime::world::format::u32_at;
use assetc_runtime::world::simd::prefetch;
use rayon::prelude::*;

use super::Workspace;

/// How much of a run is read at once.
const WINDOW_SIZE: usize = 256 << 10;
/// In a run, a record's bytes follow its key and its length.
const HEADER_SIZE: usize = 16 + 4;

/// Sorts byte strings by their keys, which must all differ.
pub struct Sorter<'a> {
    workspace: Workspace<'a>,
    items: Vec<Item>,
    arena: Vec<u8>,
    file: Option<File>,
    runs: Vec<Range<u64>>,
}

/// A `u128` would be padded, and a third more would be sorted.
struct Item {
    key: [u64; 2],
    bytes: Range<u32>,
}

impl Item {
    fn key(&self) -> u128 {
        u128::from(self.key[0]) << 64 | u128::from(self.key[1])
    }

    fn bytes<'a>(&self, arena: &'a [u8]) -> &'a [u8] {
        &arena[self.bytes.start as usize..self.bytes.end as usize]
    }
}

impl<'a> Sorter<'a> {
    pub fn new(workspace: Workspace<'a>) -> Self {
        Self { workspace, items: Vec::new(), arena: Vec::new(), file: None, runs: Vec::new() }
    }

    /// Makes room for records that are to come, as far as they fit in a run.
    pub fn reserve(&mut self, count: usize, bytes: usize) {
        let run_size = self.workspace.run_size;
        self.items.reserve(count.min(run_size / size_of::<Item>()));
        self.arena.reserve(bytes.min(run_size));
    }

    /// Adds the record that `write` appends.
    #[inline]
    pub fn push(&mut self, key: u128, write: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        let start = self.arena.len() as u32;
        write(&mut self.arena);
        let key = [(key >> 64) as u64, key as u64];
        self.items.push(Item { key, bytes: start..self.arena.len() as u32 });
        if self.arena.len() + size_of_val(&self.items[..]) > self.workspace.run_size {
            self.spill()?;
        }
        Ok(())
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert((self.workspace.scratch)()?),
        };
        self.items.par_sort_unstable_by_key(Item::key);
        let gather = |items: &[Item]| {
            let mut out =
                Vec::with_capacity(items.iter().map(|item| HEADER_SIZE + item.bytes.len()).sum());
            for item in items {
                out.extend_from_slice(&item.key().to_le_bytes());
                out.extend_from_slice(&(item.bytes.len() as u32).to_le_bytes());
                out.extend_from_slice(item.bytes(&self.arena));
            }
            out
        };
        // Each chunk is gathered while the one before it is written.
        let mut ready = Vec::new();
        for items in self.items.chunks(self.items.len().div_ceil(64).max(1)).chain([&[][..]]) {
            let (written, next) = rayon::join(|| file.write_all(&ready), || gather(items));
            written?;
            ready = next;
        }
        let start = self.runs.last().map_or(0, |run| run.end);
        self.runs.push(start..file.stream_position()?);
        self.items.clear();
        self.arena.clear();
        Ok(())
    }

    /// Visits every record, by key.
    pub fn drain(mut self, mut visit: impl FnMut(u128, &[u8]) -> io::Result<()>) -> io::Result<()> {
        if self.file.is_some() {
            self.spill()?;
        }
        let Self { mut items, arena, file, runs, .. } = self;
        let Some(file) = file else {
            items.par_sort_unstable_by_key(Item::key);
            for (number, item) in items.iter().enumerate() {
                // Records lie at random in memory.
                if let Some(later) = items.get(number + 8) {
                    prefetch(later.bytes(&arena));
                }
                visit(item.key(), item.bytes(&arena))?;
            }
            return Ok(());
        };
        drop((items, arena));

        let open = |unread| Run { file: &file, unread, window: Vec::new(), record: 0..0 };
        let mut runs = Vec::from_iter(runs.into_iter().map(open));
        let mut heads = BinaryHeap::new();
        for (number, run) in runs.iter_mut().enumerate() {
            if let Some(key) = run.advance()? {
                heads.push(Reverse((key, number)));
            }
        }
        while let Some(mut head) = heads.peek_mut() {
            let Reverse((key, number)) = *head;
            let run = &mut runs[number];
            visit(key, &run.window[run.record.clone()])?;
            match run.advance()? {
                Some(key) => *head = Reverse((key, number)),
                None => drop(PeekMut::pop(head)),
            }
        }
        Ok(())
    }
}

struct Run<'a> {
    file: &'a File,
    unread: Range<u64>,
    window: Vec<u8>,
    /// Where the current record's bytes are in the window.
    record: Range<usize>,
}

impl Run<'_> {
    /// Goes to the next record, and returns its key.
    #[inline]
    fn advance(&mut self) -> io::Result<Option<u128>> {
        loop {
            let at = self.record.end;
            let rest = &self.window[at..];
            let size = if rest.len() < HEADER_SIZE {
                HEADER_SIZE
            } else {
                HEADER_SIZE + u32_at(rest, 16) as usize
            };
            if size <= rest.len() {
                self.record = at + HEADER_SIZE..at + size;
                return Ok(rest.first_chunk().copied().map(u128::from_le_bytes));
            }
            if self.unread.is_empty() {
                return Ok(None);
            }
            self.refill(size.max(WINDOW_SIZE))?;
        }
    }

    fn refill(&mut self, wanted: usize) -> io::Result<()> {
        self.window.drain(..self.record.end);
        self.record = 0..0;
        let kept = self.window.len();
        let length = (self.unread.end - self.unread.start).min(wanted as u64);
        self.window.resize(kept + length as usize, 0);
        self.file.seek(SeekFrom::Start(self.unread.start))?;
        self.unread.start += length;
        self.file.read_exact(&mut self.window[kept..])
    }
}
