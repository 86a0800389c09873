//! The list of the files that builds have written to an output folder, with a hash of each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use assetc_runtime::index;
use assetc_runtime::index::Index;

/// It also marks a folder as some build's output.
pub const FILE_NAME: &str = ".assetc-files";
/// The file that a build locks while it writes there.
pub const LOCK_NAME: &str = ".assetc-lock";

#[derive(Clone, Default, PartialEq)]
pub struct Ledger {
    /// For a folder outside its project, the line that names that project.
    pub claim: Option<String>,
    /// The hashes, in hex, that each file may have: two while it is being replaced, and none if
    /// only its name is known.
    pub files: BTreeMap<String, BTreeSet<String>>,
}

impl Ledger {
    pub fn read(folder: &Path) -> Option<Self> {
        Some(Self::parse(&super::read(&folder.join(FILE_NAME)).ok()?))
    }

    pub fn parse(bytes: &[u8]) -> Self {
        let mut ledger = Self::default();
        for line in String::from_utf8_lossy(bytes).lines() {
            if line.starts_with('#') {
                ledger.claim = Some(line.to_owned());
                continue;
            }
            let mut words = line.split(' ').map(str::to_owned);
            ledger.files.entry(words.next().unwrap_or_default()).or_default().extend(words);
        }
        ledger
    }

    /// The names in a folder's index, for a copy of an output that has lost its ledger.
    pub fn from_index(folder: &Path) -> Option<Self> {
        Self::from_index_json(&super::read(&folder.join(index::FILE_NAME)).ok()?)
    }

    pub fn from_index_json(json: &[u8]) -> Option<Self> {
        let index = Index::from_json(json).ok()?;
        let names = index.files().chain([index::FILE_NAME]);
        let files = names.map(|name| (name.to_owned(), BTreeSet::new())).collect();
        Some(Self { claim: None, files })
    }

    pub fn to_text(&self) -> String {
        let mut text = String::new();
        if let Some(claim) = &self.claim {
            text += &format!("{claim}\n");
        }
        for (name, hashes) in &self.files {
            text += name;
            for hash in hashes {
                text += &format!(" {hash}");
            }
            text += "\n";
        }
        text
    }
}
