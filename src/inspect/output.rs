//! A build's output, in a folder or in a package.

use std::collections::BTreeMap;
use std::io;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use assetc_image::sprite::Texel;
use assetc_image::texture;
use assetc_pipeline::build::output::names::is_output_name;
use assetc_pipeline::export::sidecars;
use assetc_pipeline::export::sidecars::Sidecar;
use assetc_pipeline::{disk, import};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index;
use assetc_runtime::index::Index;
use assetc_runtime::world::World;

use crate::inspect::package;
use crate::inspect::package::Archive;

pub struct BuildOutput {
    path: PathBuf,
    archive: Option<std::cell::RefCell<Archive>>,
    /// The sidecars as they are packaged, without the edits that Godot makes in a folder.
    sidecars: BTreeMap<String, Sidecar>,
    pub index: Index,
}

pub struct Texture {
    pub width: usize,
    pub texels: Vec<Texel>,
}

impl Texture {
    /// Decodes a page's file, in any format that a build writes. The error is a message.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        if let Some(([width, _], texels)) = texture::decode::first_level(bytes) {
            return Ok(Self { width: width as usize, texels });
        }
        let picture = import::picture::decode(bytes).map_err(|error| error.message)?;
        Ok(Self { width: picture.width, texels: picture.bytes().ok_or("it has 16 bits")?.to_vec() })
    }
}

impl BuildOutput {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let path = if path.ends_with(index::FILE_NAME) { disk::parent(path) } else { path };
        let open = || -> io::Result<_> {
            let mut archive = if path.is_dir() { None } else { Some(package::open(path)?) };
            let json = match &mut archive {
                Some(archive) => package::read_entry(archive, index::FILE_NAME)?,
                None => disk::read(&path.join(index::FILE_NAME))?,
            };
            let index = Index::from_json(&json).map_err(io::Error::other)?;
            let sidecars = sidecars::of(&index);
            Ok(Self { path: path.to_owned(), archive: archive.map(Into::into), sidecars, index })
        };
        open().map_err(|error| {
            if let Some(newer @ index::Error::Newer(_)) =
                error.get_ref().and_then(|cause| cause.downcast_ref())
            {
                return Diagnostic::error("newer-format", newer.to_string())
                    .in_file(path.to_string_lossy())
                    .hint("update assetc");
            }
            Diagnostic::error("unreadable", format!("this is not a build or a package: {error}"))
                .in_file(path.to_string_lossy())
                .hint("give an output folder, or a zip that `assetc package` wrote")
        })
    }

    fn with_file<T>(
        &self,
        name: &str,
        read: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<T, Diagnostic> {
        let open_and_read = || match &self.archive {
            _ if !is_output_name(name) => Err(io::Error::other("no build writes such a name")),
            Some(archive) => read(&mut archive.borrow_mut().by_name(name)?),
            None => match self.sidecars.get(name) {
                Some(sidecar) => read(&mut sidecar.text.as_bytes()),
                None => read(&mut disk::open(&self.path.join(name))?),
            },
        };
        open_and_read().map_err(|error| self.error(name, &error))
    }

    pub fn error(&self, name: &str, error: &dyn std::fmt::Display) -> Diagnostic {
        Diagnostic::error("unreadable", format!("cannot read `{name}`: {error}"))
            .in_file(self.path.to_string_lossy())
            .hint("build or package it again")
    }

    pub fn size(&self, name: &str) -> Result<u64, Diagnostic> {
        match self.path.join(name).metadata() {
            Ok(metadata) => Ok(metadata.len()),
            Err(_) => self.hash_and_size(name).map(|(_, size)| size),
        }
    }

    /// Returns the bytes that a file takes, which in a package is its compressed size.
    pub fn stored_size(&self, name: &str) -> Result<u64, Diagnostic> {
        let Some(archive) = &self.archive else { return self.size(name) };
        let size = archive.borrow_mut().by_name(name).map(|entry| entry.compressed_size());
        size.map_err(|error| self.error(name, &error))
    }

    pub fn hash_and_size(&self, name: &str) -> Result<(blake3::Hash, u64), Diagnostic> {
        self.with_file(name, |file| {
            let mut hasher = blake3::Hasher::new();
            hasher.update_reader(file)?;
            Ok((hasher.finalize(), hasher.count()))
        })
    }

    pub fn texture(&self, name: &str) -> Result<Texture, Diagnostic> {
        let mut bytes = Vec::new();
        self.with_file(name, |file| file.take(2 << 30).read_to_end(&mut bytes))?;
        Texture::decode(&bytes).map_err(|cause| self.error(name, &cause))
    }

    /// A world in a package is first copied to a temporary file, since it may not fit in memory.
    pub fn world(&self, name: &str) -> Result<World<'static>, Diagnostic> {
        let opened = match self.archive.is_none() && is_output_name(name) {
            true => World::open(self.path.join(name)),
            false => World::from_file(&self.with_file(name, |entry| {
                let mut copy = tempfile::tempfile()?;
                io::copy(entry, &mut copy).and_then(|_| copy.rewind()).map(|()| copy)
            })?),
        };
        opened.map_err(|error| self.error(name, &error))
    }
}
