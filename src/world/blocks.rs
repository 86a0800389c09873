//! The bytes of a world file, each block checked the first time that it is read.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memmap2::Mmap;

use super::format::{BLOCK_SIZE, u32_at};
use super::{Error, Result};

pub struct Blocks {
    file: Mmap,
    /// Where the checksums start, and so where the bytes that they cover end.
    body: usize,
    checked: Box<[AtomicU64]>,
}

impl Blocks {
    pub fn new(file: Mmap, body: usize) -> Self {
        let checked = (0..body.div_ceil(64 * BLOCK_SIZE)).map(|_| AtomicU64::new(0)).collect();
        Self { file, body, checked }
    }

    /// The `length` bytes at `offset` within `section`.
    #[inline]
    pub fn read(&self, section: Range<usize>, offset: usize, length: usize) -> Result<&[u8]> {
        let start = section.start.saturating_add(offset);
        let end = start.saturating_add(length);
        if end > section.end {
            return Err(Error::Malformed("a record lies outside its section"));
        }
        for block in start / BLOCK_SIZE..end.div_ceil(BLOCK_SIZE) {
            if self.checked[block / 64].load(Relaxed) >> (block % 64) & 1 == 0 {
                self.check(block)?;
            }
        }
        Ok(&self.file[start..end])
    }

    /// Record number `index` of a section whose records all have `N` bytes.
    #[inline]
    pub fn record<const N: usize>(&self, section: Range<usize>, index: usize) -> Result<&[u8; N]> {
        let bytes = self.read(section, index.saturating_mul(N), N)?;
        Ok(bytes.try_into().expect("as many bytes as were asked for"))
    }

    #[cold]
    fn check(&self, block: usize) -> Result<()> {
        let start = block * BLOCK_SIZE;
        let bytes = &self.file[start..self.body.min(start + BLOCK_SIZE)];
        if crc32fast::hash(bytes) != u32_at(&self.file, self.body + 4 * block) {
            return Err(Error::Checksum(start as u64));
        }
        self.checked[block / 64].fetch_or(1 << (block % 64), Relaxed);
        Ok(())
    }

    pub fn check_all(&self) -> Result<()> {
        // A search wants no read-ahead, but this reads everything. Advice may be refused.
        #[cfg(unix)]
        let _ = self.file.advise(memmap2::Advice::WillNeed);
        (0..self.body.div_ceil(BLOCK_SIZE)).try_for_each(|block| self.check(block))
    }

    pub fn touched(&self) -> usize {
        self.checked.iter().map(|word| word.load(Relaxed).count_ones() as usize).sum()
    }

    pub fn file_size(&self) -> usize {
        self.file.len()
    }
}
