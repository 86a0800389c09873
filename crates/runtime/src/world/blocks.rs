//! The bytes of a world file, each block checked the first time that it is read.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::ops::{Deref, Range};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use memmap2::Mmap;

use super::format::{BLOCK_SIZE, u32_at};
use super::{Error, Result};

pub enum Bytes<'a> {
    Mapped(Mmap),
    Given(Cow<'a, [u8]>),
}

impl Bytes<'_> {
    pub fn map(file: &File) -> io::Result<Self> {
        // SAFETY: a map is sound while nobody writes to the file. assetc never does: it replaces
        // a world by renaming a new file over it, which leaves this one as it is.
        #[allow(unsafe_code)]
        let map = unsafe { Mmap::map(file)? };
        // Read-ahead would fetch blocks that a search does not need. Advice may be refused.
        #[cfg(unix)]
        let _ = map.advise(memmap2::Advice::Random);
        Ok(Self::Mapped(map))
    }

    fn release(&self) {
        #[cfg(unix)]
        if let Self::Mapped(map) = self {
            // SAFETY: the map is shared and read-only, so each page comes back as it was.
            #[allow(unsafe_code)]
            let _ = unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
        }
    }

    /// Says that all of a part will be read soon.
    pub fn read_ahead(&self, part: Range<usize>) {
        #[cfg(unix)]
        if let Self::Mapped(map) = self {
            let _ = map.advise_range(memmap2::Advice::WillNeed, part.start, part.len());
        }
        #[cfg(not(unix))]
        let _ = part;
    }
}

impl Deref for Bytes<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Given(bytes) => bytes,
        }
    }
}

/// A set of small numbers that many threads add to. Its memory is taken only as it is used.
pub struct Marks(Box<[AtomicU64]>);

impl Marks {
    pub fn new(count: usize) -> Self {
        Self(bytemuck::zeroed_slice_box(count.div_ceil(64)))
    }

    #[inline]
    pub fn has(&self, number: usize) -> bool {
        self.0.get(number / 64).is_some_and(|word| word.load(Relaxed) >> (number % 64) & 1 == 1)
    }

    pub fn add(&self, number: usize) {
        self.0[number / 64].fetch_or(1 << (number % 64), Relaxed);
    }

    pub fn clear(&self) {
        // A word that is only read takes no memory.
        self.0
            .iter()
            .filter(|word| word.load(Relaxed) != 0)
            .for_each(|word| word.store(0, Relaxed));
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.load(Relaxed).count_ones() as usize).sum()
    }
}

pub struct Blocks<'a> {
    pub file: Bytes<'a>,
    /// Where the checksums start, and so where the bytes that they cover end.
    body: usize,
    pub checked: Marks,
    budget: Option<Budget>,
}

/// Counts what a map may have brought into memory, by the most that one error brings.
struct Budget {
    limit: usize,
    spent: AtomicUsize,
    touched: Marks,
}

impl Budget {
    const GRAIN: usize = 2 << 20;

    fn touch(&self, at: usize) {
        if !self.touched.has(at / Self::GRAIN) {
            self.touched.add(at / Self::GRAIN);
            self.spent.fetch_add(Self::GRAIN, Relaxed);
        }
    }
}

impl<'a> Blocks<'a> {
    pub fn new(file: Bytes<'a>, body: usize) -> Self {
        Self { file, body, checked: Marks::new(body / BLOCK_SIZE), budget: None }
    }

    pub fn limit(&mut self, limit: usize) {
        let touched = Marks::new(self.file.len().div_ceil(Budget::GRAIN));
        let applies = matches!(self.file, Bytes::Mapped(_)) && limit < self.file.len();
        self.budget = applies.then(|| Budget { limit, spent: AtomicUsize::new(0), touched });
    }

    /// Lets go of every block, so that each is checked and counted again. Returns whether it did.
    pub fn release_if_over_limit(&self) -> bool {
        let over = self.budget.as_ref().filter(|budget| budget.spent.load(Relaxed) > budget.limit);
        let Some(Budget { spent, touched, .. }) = over else { return false };
        self.file.release();
        [touched, &self.checked].into_iter().for_each(Marks::clear);
        spent.store(0, Relaxed);
        true
    }

    /// The `length` bytes at `offset` within `section`.
    pub fn read(&self, section: Range<usize>, offset: usize, length: usize) -> Result<&[u8]> {
        let start = section.start.saturating_add(offset);
        let end = start.saturating_add(length);
        if end > section.end {
            return Err(Error::Malformed("a record lies outside its section"));
        }
        for block in start / BLOCK_SIZE..end.div_ceil(BLOCK_SIZE) {
            if !self.checked.has(block) {
                self.check(block)?;
            }
        }
        Ok(&self.file[start..end])
    }

    /// Record number `index` of a section whose records all have `N` bytes.
    #[inline(always)]
    pub fn record<const N: usize>(&self, section: Range<usize>, index: usize) -> Result<&[u8; N]> {
        let start = section.start + index * N;
        let is_ready = BLOCK_SIZE.is_multiple_of(N)
            && start < section.end
            && self.checked.has(start / BLOCK_SIZE);
        let bytes = if is_ready { &self.file[start..] } else { self.read(section, index * N, N)? };
        Ok(bytes.first_chunk().expect("as many bytes as were asked for"))
    }

    #[cold]
    fn check(&self, block: usize) -> Result<()> {
        let start = block * BLOCK_SIZE;
        let bytes = &self.file[start..start + BLOCK_SIZE];
        if crc32fast::hash(bytes) != u32_at(&self.file, self.body + 4 * block) {
            return Err(Error::Checksum(start as u64));
        }
        if let Some(budget) = &self.budget {
            [start, self.body + 4 * block].into_iter().for_each(|at| budget.touch(at));
        }
        self.checked.add(block);
        Ok(())
    }

    pub fn check_all(&self) -> Result<()> {
        const STRETCH: usize = 2 << 20;
        for start in (0..self.body).step_by(STRETCH) {
            let end = self.body.min(start + STRETCH);
            self.file.read_ahead(start..self.body.min(end + STRETCH));
            (start / BLOCK_SIZE..end / BLOCK_SIZE).try_for_each(|block| self.check(block))?;
        }
        Ok(())
    }
}
