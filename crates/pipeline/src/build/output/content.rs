//! An output file as the cache holds it: a list of blobs, so that it is never in memory whole.

use std::io::Write;

use assetc_runtime::world::World;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::build::engine::context::Stop;
use crate::cache::{Digest, Store, StoreError};

const PART_SIZE: usize = 4 << 20;
/// How many parts are read in one task. A band of a page is too small for a task of its own.
const GROUP: usize = 4;
const RESIDENT_WORLD_BYTES: usize = 128 << 20;

#[derive(Serialize, Deserialize)]
pub struct Content {
    /// The hash of the whole file.
    pub digest: Digest,
    pub size: u64,
    pub parts: Vec<Digest>,
}

impl Content {
    pub fn blobs(files: &[Self]) -> Vec<Digest> {
        files.iter().flat_map(|file| file.parts.iter().copied()).collect()
    }

    pub fn is_in(&self, store: &Store) -> bool {
        self.parts.iter().map(|&part| store.size_of(part)).sum::<Option<u64>>() == Some(self.size)
    }

    /// A world may be far larger than the memory, so it is mapped from a temporary copy.
    pub fn open_world(&self, store: &Store) -> Result<World<'static>, StoreError> {
        let world = if let [part] = self.parts[..] {
            World::from_bytes(store.get(part)?)
        } else {
            let mut file = store.scratch().map_err(StoreError::Write)?;
            for &part in &self.parts {
                file.write_all(&store.get(part)?).map_err(StoreError::Write)?;
            }
            World::from_file(&file)
        };
        let mut world = world.map_err(|_| StoreError::Damaged)?;
        world.limit_memory(RESIDENT_WORLD_BYTES);
        Ok(world)
    }

    pub fn from_parts(store: &Store, parts: Vec<Digest>) -> Result<Self, Stop> {
        let mut hasher = blake3::Hasher::new();
        // Each group of parts is read and checked while the one before it is hashed.
        let mut ready = Vec::new();
        for group in parts.chunks(GROUP) {
            let read = || group.iter().map(|&part| store.get(part)).collect::<Result<Vec<_>, _>>();
            let (_, next) = rayon::join(|| hash_all(&mut hasher, &ready), read);
            ready = next?;
        }
        hash_all(&mut hasher, &ready);
        Ok(Self { digest: hasher.finalize().into(), size: hasher.count(), parts })
    }

    pub fn from_bytes(store: &Store, bytes: &[u8]) -> Result<Self, Stop> {
        let parts = bytes.par_chunks(PART_SIZE).map(|part| store.put(part));
        let (parts, digest) = rayon::join(|| parts.collect::<Result<_, _>>(), || Digest::of(bytes));
        Ok(Self { digest, size: bytes.len() as u64, parts: parts? })
    }
}

fn hash_all(hasher: &mut blake3::Hasher, parts: &[Vec<u8>]) {
    for part in parts {
        hasher.update(part);
    }
}
