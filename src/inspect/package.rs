//! Writing a build's output as a zip file whose bytes depend only on that output, and reading one.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::{fs, io};

use assetc_pipeline::disk;
use assetc_pipeline::export::sidecars;
use assetc_pipeline::export::sidecars::Sidecar;
use assetc_runtime::index;
use assetc_runtime::index::Index;
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

/// The last entry, in the form that `sha256sum --check` reads.
pub const CHECKSUMS: &str = "SHA256SUMS";
/// The limit on an index or a list of checksums, so that a small zip cannot fill the memory.
const MAX_TEXT_SIZE: u64 = 1 << 30;

pub type Archive = ZipArchive<BufReader<File>>;

pub struct Summary {
    pub files: usize,
    pub bytes: u64,
    pub sha256: String,
}

/// Packs the output in `folder`, and returns how many files that has.
pub fn write(folder: &Path, to: &mut File) -> io::Result<usize> {
    let index = Index::open(folder).map_err(io::Error::other)?;
    let names =
        Vec::from_iter([index::FILE_NAME].into_iter().chain(BTreeSet::from_iter(index.files())));
    let mut sink = DeferredErrors { file: BufWriter::new(to), at: 0, end: 0, error: None };
    let mut zip = ZipWriter::new(&mut sink);
    let mut checksums = String::new();
    let sidecars = sidecars::of(&index);
    for name in &names {
        // Godot may have edited the sidecar on disk, and its edits belong to one Godot project.
        if let Some(Sidecar { text, .. }) = sidecars.get(*name) {
            zip.start_file(name, options(name, 0))?;
            checksums += &format!("{}  {name}\n", copy_and_hash(text.as_bytes(), &mut zip)?);
            continue;
        }
        let file = disk::open(&folder.join(name))?;
        zip.start_file(name, options(name, file.metadata()?.len()))?;
        checksums += &format!("{}  {name}\n", copy_and_hash(file, &mut zip)?);
    }
    zip.start_file(CHECKSUMS, options(CHECKSUMS, 0))?;
    zip.write_all(checksums.as_bytes())?;
    zip.finish()?.flush()?;
    match sink.error {
        Some(error) => Err(error),
        None => Ok(names.len()),
    }
}

/// A writer that keeps its first error for later, and after that only tracks its position. If the
/// zip writer saw the error, it would try to finish the archive when dropped, and could panic.
struct DeferredErrors<'a> {
    file: BufWriter<&'a mut File>,
    at: u64,
    end: u64,
    error: Option<io::Error>,
}

impl DeferredErrors<'_> {
    fn attempt<T>(&mut self, operation: impl FnOnce(&mut BufWriter<&mut File>) -> io::Result<T>) {
        if self.error.is_none() {
            self.error = operation(&mut self.file).err();
        }
    }
}

impl Write for DeferredErrors<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|file| file.write_all(bytes));
        self.at += bytes.len() as u64;
        self.end = self.end.max(self.at);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|file| file.flush());
        Ok(())
    }
}

impl Seek for DeferredErrors<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.attempt(|file| file.seek(to));
        self.at = match to {
            SeekFrom::Start(at) => at,
            SeekFrom::End(by) => self.end.saturating_add_signed(by),
            SeekFrom::Current(by) => self.at.saturating_add_signed(by),
        };
        Ok(self.at)
    }
}

pub fn summarise(path: &Path, files: usize) -> io::Result<Summary> {
    Ok(Summary {
        files,
        bytes: fs::metadata(path)?.len(),
        sha256: copy_and_hash(disk::open(path)?, io::sink())?,
    })
}

fn options(name: &str, size: u64) -> SimpleFileOptions {
    let options = SimpleFileOptions::default()
        .last_modified_time(DateTime::default())
        .system(System::Unix)
        .unix_permissions(0o644)
        .large_file(size > 0xF000_0000);
    match name.rsplit('.').next() {
        // Stored and aligned, so that a game can search a world inside the zip.
        Some("world") => options.compression_method(CompressionMethod::Stored).with_alignment(4096),
        Some(
            "png" | "webp" | "jpg" | "jpeg" | "ogg" | "opus" | "mp3" | "m4a" | "mp4" | "webm"
            | "woff2",
        ) => options.compression_method(CompressionMethod::Stored),
        _ => options.compression_method(CompressionMethod::Deflated).compression_level(Some(9)),
    }
}

/// Copies a stream, and returns its SHA-256 in hex.
pub fn copy_and_hash(mut from: impl Read, mut to: impl Write) -> io::Result<String> {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 18];
    while let count @ 1.. = from.read(&mut buffer)? {
        hasher.update(&buffer[..count]);
        to.write_all(&buffer[..count])?;
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

pub fn open(path: &Path) -> io::Result<Archive> {
    Ok(ZipArchive::new(BufReader::new(disk::open(path)?))?)
}

pub fn read_entry(archive: &mut Archive, name: &str) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let entry =
        archive.by_name(name).map_err(|_| io::Error::other(format!("it has no `{name}`")))?;
    entry
        .take(MAX_TEXT_SIZE)
        .read_to_end(&mut bytes)
        .map_err(|error| io::Error::other(format!("`{name}` is damaged: {error}")))?;
    Ok(bytes)
}
