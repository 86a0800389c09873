//! An output file, as a step returns it.

use std::io::Write;

use assetc_image::texture::Plane;
use assetc_runtime::world::levels::Signature;

use super::content::Content;
use crate::cache::{Digest, Store, StoreError};

pub struct Artifact<'a> {
    /// Its file name before any hash is put in. It must be plain: see [`super::names`].
    pub name: String,
    pub role: Role<'a>,
    pub data: Data<'a>,
}

/// What a file is for, which decides where the index lists it.
pub enum Role<'a> {
    Texture {
        atlas: &'a str,
        page: usize,
        plane: &'a Plane,
        mip_level: u32,
        size: [u32; 2],
    },
    Shader {
        language: &'static str,
    },
    World {
        name: &'a str,
        objects: usize,
        cells: u64,
        hash: Digest,
        signature: Signature,
    },
    Export {
        key: &'static str,
    },
    /// Import settings for an engine's editor, beside the file that they are about.
    Sidecar {
        export: &'static str,
    },
    Index,
}

impl Role<'_> {
    /// Whether a game or an editor finds the file by its name, which can therefore have no hash.
    pub fn has_fixed_name(&self) -> bool {
        matches!(self, Self::Export { .. } | Self::Sidecar { .. } | Self::Index)
    }

    /// Files are put in place in this order.
    pub fn publish_order(&self) -> u8 {
        match self {
            // On Windows an open world cannot be replaced, so that is tried before anything has changed.
            Self::World { .. } => 0,
            // An open editor may import a page as soon as it appears.
            Self::Sidecar { .. } => 1,
            Self::Texture { .. } | Self::Shader { .. } => 2,
            // These name the others.
            Self::Export { .. } => 3,
            Self::Index => 4,
        }
    }
}

pub enum Data<'a> {
    Cached(&'a Content),
    /// A file that is quicker to make again than to cache.
    InMemory(Vec<u8>, Digest),
}

impl Data<'_> {
    pub fn in_memory(bytes: Vec<u8>) -> Self {
        let digest = Digest::of(&bytes);
        Self::InMemory(bytes, digest)
    }

    pub fn digest(&self) -> Digest {
        match self {
            Self::Cached(content) => content.digest,
            Self::InMemory(_, digest) => *digest,
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Cached(content) => content.size,
            Self::InMemory(bytes, _) => bytes.len() as u64,
        }
    }

    /// The outer error is the cache's, and the inner one is the writer's.
    pub fn write_to(
        &self,
        store: &Store,
        out: &mut impl Write,
    ) -> Result<std::io::Result<()>, StoreError> {
        match self {
            Self::InMemory(bytes, _) => Ok(out.write_all(bytes)),
            Self::Cached(content) => {
                for &part in &content.parts {
                    if let Err(error) = out.write_all(&store.get(part)?) {
                        return Ok(Err(error));
                    }
                }
                Ok(Ok(()))
            }
        }
    }
}
