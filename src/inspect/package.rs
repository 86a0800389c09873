//! An output as one zip file, whose bytes depend on that output alone.

use std::collections::{BTreeMap, BTreeSet};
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
/// Of an index or a list of checksums, so that a small file cannot fill the memory.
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
    let mut sink = Sink { file: BufWriter::new(to), at: 0, end: 0, error: None };
    let (mut zip, mut checksums) = (ZipWriter::new(&mut sink), String::new());
    let sidecars = sidecars::of(&index);
    for name in &names {
        // The one on disk may have Godot's edits, which belong to one Godot project.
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
    sink.error.map_or(Ok(names.len()), Err)
}

/// Holds back its first error, and from then on only counts. After an error, the zip writer would
/// try to finish the archive as it is dropped, and could panic.
struct Sink<'a> {
    file: BufWriter<&'a mut File>,
    at: u64,
    end: u64,
    error: Option<io::Error>,
}

impl Sink<'_> {
    fn attempt<T>(&mut self, operation: impl FnOnce(&mut BufWriter<&mut File>) -> io::Result<T>) {
        self.error = self.error.take().or_else(|| operation(&mut self.file).err());
    }
}

impl Write for Sink<'_> {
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

impl Seek for Sink<'_> {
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
        // So that a game can search a world where it lies.
        Some("world") => options.compression_method(CompressionMethod::Stored).with_alignment(4096),
        Some("png" | "webp") => options.compression_method(CompressionMethod::Stored),
        _ => options.compression_method(CompressionMethod::Deflated).compression_level(Some(9)),
    }
}

fn copy_and_hash(mut from: impl Read, mut to: impl Write) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 18]);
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

/// Checks that a package has just the files that its index names, each with its checksum. Returns
/// all that is wrong with it.
pub fn verify(path: &Path) -> Result<Summary, Vec<String>> {
    let fatal = |error: io::Error| vec![format!("this is not a whole package: {error}")];
    let mut archive = open(path).map_err(fatal)?;
    let list = read_entry(&mut archive, CHECKSUMS).map_err(fatal)?;
    let list = String::from_utf8_lossy(&list);
    let checksums: BTreeMap<_, _> = list
        .lines()
        .filter_map(|line| line.split_once("  "))
        .map(|(sum, name)| (name, sum))
        .collect();
    let index = read_entry(&mut archive, index::FILE_NAME)
        .and_then(|json| Index::from_json(&json).map_err(io::Error::other));
    let index = index.map_err(fatal)?;

    let mut absent: BTreeSet<_> = index.files().chain([index::FILE_NAME]).collect();
    let files = absent.len();
    let mut errors = Vec::new();
    let file = disk::open(path).map_err(fatal)?;
    for number in 0..archive.len() {
        let entry = archive.by_index(number).map_err(|error| fatal(error.into()))?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let is_consistent =
            headers_agree(&file, entry.header_start(), entry.central_header_start());
        let trouble = match absent.remove(&*name) {
            _ if !is_consistent.unwrap_or(false) => "is damaged: its two headers differ".to_owned(),
            false if name == CHECKSUMS => continue,
            false => "is not a file that the index names".to_owned(),
            true => match copy_and_hash(entry, io::sink()) {
                Ok(found) if checksums.get(&*name) == Some(&&*found) => continue,
                Ok(_) => "does not match its checksum".to_owned(),
                Err(error) => format!("is damaged: {error}"),
            },
        };
        errors.push(format!("`{name}` {trouble}"));
    }
    if !directory_is_whole(&file, archive.central_directory_start(), archive.len()).unwrap_or(false)
    {
        errors.push("its directory of files is damaged".to_owned());
    }
    errors.extend(absent.iter().map(|name| format!("`{name}` is missing")));
    if errors.is_empty() { summarise(path, files).map_err(fatal) } else { Err(errors) }
}

/// A zip describes each file twice. The checks above read the directory at its end, but a program
/// that unpacks it as a stream reads the header before each file.
fn headers_agree(file: &File, local_start: u64, central_start: u64) -> io::Result<bool> {
    let local = disk::read_at(file, local_start + 6, 22)?;
    let central = disk::read_at(file, central_start + 8, 22)?;
    let length = usize::from(u16::from_le_bytes([central[20], central[21]]));
    let local_name = disk::read_at(file, local_start + 30, length)?;
    let central_name = disk::read_at(file, central_start + 46, length)?;
    // The checksum and the sizes may follow the data, and large sizes lie in an extra field.
    let has_descriptor = local[0] & 8 != 0;
    let number_agrees = |at: usize| {
        let pair = [&local[at..at + 4], &central[at..at + 4]];
        has_descriptor || pair[0] == pair[1] || pair.contains(&&[0xFF; 4][..])
    };
    // Flags, method and time come first, and the name's length last.
    Ok(local[..8] == central[..8]
        && [8, 12, 16].into_iter().all(number_agrees)
        && local[20..] == central[20..]
        && local_name == central_name)
}

/// Whether the directory's entries end just where the record that follows them says.
fn directory_is_whole(file: &File, start: u64, entries: usize) -> io::Result<bool> {
    let mut end = start;
    for _ in 0..entries {
        // Of the name, the extra field and the comment.
        let lengths = disk::read_at(file, end + 28, 6)?;
        end += 46
            + lengths
                .as_chunks()
                .0
                .iter()
                .map(|&pair| u64::from(u16::from_le_bytes(pair)))
                .sum::<u64>();
    }
    let record = disk::read_at(file, end, 16)?;
    let is_zip64 = record.starts_with(b"PK\x06\x06");
    Ok(is_zip64
        || (record.starts_with(b"PK\x05\x06")
            && record[12..] == ((end - start) as u32).to_le_bytes()))
}
