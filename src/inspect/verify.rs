//! Checking a package against its index and its checksums.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::path::Path;

use assetc_pipeline::disk;
use assetc_runtime::index;
use assetc_runtime::index::Index;

use super::package::{CHECKSUMS, Summary, copy_and_hash, open, read_entry, summarise};

/// Checks that a package has exactly the files that its index names, each with the right checksum.
/// The error lists every problem that was found.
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

    let mut missing: BTreeSet<_> = index.files().chain([index::FILE_NAME]).collect();
    let files = missing.len();
    let mut errors = Vec::new();
    let file = disk::open(path).map_err(fatal)?;
    for number in 0..archive.len() {
        let entry = archive.by_index(number).map_err(|error| fatal(error.into()))?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let is_consistent =
            headers_agree(&file, entry.header_start(), entry.central_header_start());
        let is_expected = missing.remove(&*name);
        let problem = if !is_consistent.unwrap_or(false) {
            "is damaged: its two headers differ".to_owned()
        } else if is_expected {
            match copy_and_hash(entry, io::sink()) {
                Ok(found) if checksums.get(&*name) == Some(&&*found) => continue,
                Ok(_) => "does not match its checksum".to_owned(),
                Err(error) => format!("is damaged: {error}"),
            }
        } else if name == CHECKSUMS {
            continue;
        } else {
            "is not a file that the index names".to_owned()
        };
        errors.push(format!("`{name}` {problem}"));
    }
    if !directory_is_complete(&file, archive.central_directory_start(), archive.len())
        .unwrap_or(false)
    {
        errors.push("its directory of files is damaged".to_owned());
    }
    errors.extend(missing.iter().map(|name| format!("`{name}` is missing")));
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

/// Whether the directory's entries end exactly where the record that follows them says.
fn directory_is_complete(file: &File, start: u64, entries: usize) -> io::Result<bool> {
    let mut end = start;
    for _ in 0..entries {
        // The lengths of the name, the extra field and the comment.
        let lengths = disk::read_at(file, end + 28, 6)?;
        end += 46;
        for &length in lengths.as_chunks().0 {
            end += u64::from(u16::from_le_bytes(length));
        }
    }
    let record = disk::read_at(file, end, 16)?;
    let is_zip64 = record.starts_with(b"PK\x06\x06");
    Ok(is_zip64
        || (record.starts_with(b"PK\x05\x06")
            && record[12..] == ((end - start) as u32).to_le_bytes()))
}
