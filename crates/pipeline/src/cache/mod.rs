//! The cache: content-addressed, checksummed, and safe to share, prune or delete at any time.

mod digest;
mod maintenance;
pub mod pack;
pub mod remote;
mod state;
mod store;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use self::digest::Digest;
pub use self::maintenance::{Stats, Verified, prune, stats, tidy, verify};
pub use self::remote::RemoteCache;
pub use self::state::{LastBuild, State, StateFile, StepNote, Work};
pub use self::store::{Store, StoreError};
use crate::disk;

pub const DEFAULT_SIZE: u64 = 2 << 30;
/// The name and the text of the file that marks a folder as one that can be made again.
pub const CACHE_TAG: (&str, &str) =
    ("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");

/// The cache that a project uses unless it is told otherwise.
pub fn default_folder(manifest: &Path) -> PathBuf {
    manifest.with_file_name(".assetc")
}

/// Reads a size such as `500 MiB`, `2G` or `1.5 GB`.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let (base, prefix): (u64, _) = if let Some(prefix) = unit.strip_suffix("ib") {
        (1024, prefix)
    } else if let Some(prefix) = unit.strip_suffix('b') {
        (1000, prefix)
    } else {
        (1024, unit)
    };
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix);
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number >= 0.0 => {
            Ok((number * base.pow(power as u32) as f64) as u64)
        }
        _ => Err("expected a size such as \"500 MiB\" or \"2 GiB\"".to_owned()),
    }
}

/// The bytes of a value that is to be hashed or stored.
pub fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_extend(value, Vec::with_capacity(128)).expect("our own types can be serialised")
}

/// Makes one of a cache's folders. A new cache is marked, so that Git and backups skip it.
fn create(cache: &Path, folder: &str) -> io::Result<PathBuf> {
    if !cache.exists() {
        disk::create_folder(cache)?;
        fs::write(cache.join(".gitignore"), "*\n")?;
        fs::write(cache.join(CACHE_TAG.0), CACHE_TAG.1)?;
    }
    disk::refuse_link(&cache.join(folder))?;
    disk::create_folder(cache.join(folder))?;
    Ok(cache.join(folder))
}

/// The files that assetc put in one of a cache's folders, oldest first. Git has `.pack` files too.
fn list(cache: &Path, folder: &str, extension: &str) -> Vec<PathBuf> {
    let mut paths = disk::list(&cache.join(folder), extension);
    let is_own = disk::refuse_link(&cache.join(folder)).is_ok();
    paths.retain(|path| is_own && disk::has_generated_name(path));
    paths
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_are_read_in_both_kinds_of_unit() {
        let sizes = [
            ("0", 0),
            ("12 B", 12),
            ("2k", 2048),
            ("500 MiB", 500 << 20),
            ("1.5GB", 1_500_000_000),
        ];
        for (text, bytes) in sizes {
            assert_eq!(super::parse_size(text), Ok(bytes));
        }
        for text in ["", "big", "-1 MiB", "nan", "2 GiBs"] {
            assert!(super::parse_size(text).is_err(), "{text}");
        }
    }
}
