//! A pack: many entries in one file, which never changes once it has its name.
//!
//! Blobs come first, each checked by its own digest. Then comes the table of contents, its digest,
//! and its length. Nothing is synced: what a crash damages fails its check, and is made again.

use std::fs::File;
use std::io;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Digest, encode};
use crate::disk;
use crate::disk::Draft;

pub const FOLDER: &str = "packs-1";
const EXTENSION: &str = "pack";
const TRAILER_SIZE: u64 = 32 + 8;
/// Small blobs gather in memory up to this size, and are written together.
const BUFFER_SIZE: usize = 1 << 20;
/// A pack is closed at this size, so that a killed build keeps most of its work.
pub const FULL_SIZE: u64 = 128 << 20;

/// What a step gave for some inputs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    #[serde(with = "serde_bytes")]
    pub value: Vec<u8>,
    /// The blobs that the value refers to. Without any of them the record is of no use.
    pub blobs: Vec<Digest>,
    /// When it was made, in milliseconds. The oldest go first from a full cache.
    pub made: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Extent {
    pub offset: u64,
    pub length: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Contents {
    pub blobs: Vec<(Digest, Extent)>,
    pub records: Vec<(Digest, Record)>,
}

impl Contents {
    /// The digests of its blobs and the keys of its records.
    pub fn digests(&self) -> impl Iterator<Item = &Digest> {
        self.blobs.iter().map(|(digest, _)| digest).chain(self.records.iter().map(|(key, _)| key))
    }
}

pub struct Pack {
    pub path: PathBuf,
    /// Kept open, so that another process may prune the cache while this one reads it.
    pub file: Arc<File>,
    pub contents: Contents,
}

impl Pack {
    /// The paths of a cache's packs, oldest first.
    pub fn list(cache: &Path) -> Vec<PathBuf> {
        super::list(cache, FOLDER, EXTENSION)
    }

    /// Opens packs one at a time. The path of a damaged one comes as an error.
    pub fn open_each(paths: Vec<PathBuf>) -> impl Iterator<Item = Result<Self, PathBuf>> {
        paths.into_iter().filter_map(|path| {
            // One that cannot be opened has most likely just been merged into another.
            let file = disk::open(&path).ok()?;
            Some(match read_contents(&file) {
                Some(contents) => Ok(Self { path, file: Arc::new(file), contents }),
                None => Err(path),
            })
        })
    }
}

fn read_contents(file: &File) -> Option<Contents> {
    let size = file.metadata().ok()?.len();
    let end = size.checked_sub(TRAILER_SIZE)?;
    let trailer = disk::read_at(file, end, TRAILER_SIZE as usize).ok()?;
    let digest = Digest(*trailer.first_chunk()?);
    let length = u64::from_le_bytes(*trailer.last_chunk()?);
    let start = end.checked_sub(length)?;
    let contents: Contents =
        postcard::from_bytes(&read_blob(file, digest, Extent { offset: start, length })?).ok()?;
    let is_within = |extent: &Extent| extent.offset.saturating_add(extent.length) <= start;
    contents.blobs.iter().all(|(_, extent)| is_within(extent)).then_some(contents)
}

/// A blob's bytes, unless they are damaged.
pub fn read_blob(
    file: &File,
    digest: Digest,
    Extent { offset, length }: Extent,
) -> Option<Vec<u8>> {
    let bytes = disk::read_at(file, offset, length.try_into().ok()?).ok()?;
    (Digest::of(&bytes) == digest).then_some(bytes)
}

/// Writes entries to new packs. It makes no file until there is something to put in one.
pub struct Writer {
    cache: PathBuf,
    open: Option<(Draft, Arc<File>)>,
    buffer: Vec<u8>,
    size: u64,
    contents: Contents,
}

impl Writer {
    pub fn new(cache: &Path) -> Self {
        Self {
            cache: cache.to_owned(),
            open: None,
            buffer: Vec::new(),
            size: 0,
            contents: Contents::default(),
        }
    }

    /// Adds a blob, and says where it can be read after [`Self::flush_for`].
    pub fn add_blob(&mut self, digest: Digest, bytes: &[u8]) -> io::Result<(Arc<File>, Extent)> {
        if self.size >= FULL_SIZE {
            self.close()?;
        }
        let extent = Extent { offset: self.size, length: bytes.len() as u64 };
        let file = self.append(bytes)?;
        self.contents.blobs.push((digest, extent));
        Ok((file, extent))
    }

    pub fn add_record(&mut self, key: Digest, record: Record) {
        self.contents.records.push((key, record));
    }

    /// Whether this is the pack that is being written.
    pub fn is_writing(&self, file: &Arc<File>) -> bool {
        self.open.as_ref().is_some_and(|(_, own)| Arc::ptr_eq(own, file))
    }

    /// Writes out the buffer, if this blob of the pack that is being written is still in it.
    pub fn flush_for(&mut self, extent: Extent) -> io::Result<()> {
        if extent.offset + extent.length > self.size - self.buffer.len() as u64 {
            self.write_through(&[])?;
        }
        Ok(())
    }

    /// Finishes the pack, and lets other builds see it.
    pub fn close(&mut self) -> io::Result<()> {
        if self.contents.blobs.is_empty() && self.contents.records.is_empty() {
            return Ok(());
        }
        let table = encode(&std::mem::take(&mut self.contents));
        for part in [&table, &Digest::of(&table).0[..], &(table.len() as u64).to_le_bytes()] {
            self.append(part)?;
        }
        self.write_through(&[])?;
        self.size = 0;
        let name = self.cache.join(FOLDER).join(disk::unique_name()).with_extension(EXTENSION);
        if let Some((draft, _)) = self.open.take() {
            draft.rename(&name)?;
        }
        Ok(())
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<Arc<File>> {
        let file = match &self.open {
            Some((_, file)) => file.clone(),
            None => {
                let draft = Draft::new(&super::create(&self.cache, FOLDER)?)?;
                let file = Arc::new(draft.file.try_clone()?);
                self.open = Some((draft, file.clone()));
                file
            }
        };
        if self.buffer.len() + bytes.len() > BUFFER_SIZE {
            self.write_through(bytes)?;
        } else {
            self.buffer.extend_from_slice(bytes);
        }
        self.size += bytes.len() as u64;
        Ok(file)
    }

    /// Writes the buffer and then `bytes`. After a failure no offset is right, so the pack is dropped.
    fn write_through(&mut self, bytes: &[u8]) -> io::Result<()> {
        let Some((draft, _)) = &mut self.open else { return Ok(()) };
        let written = draft.file.write_all(&self.buffer).and_then(|()| draft.file.write_all(bytes));
        self.buffer.clear();
        if written.is_err() {
            *self = Self::new(&self.cache);
        }
        written
    }
}
