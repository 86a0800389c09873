//! Gathering changes until the saving is over, so that one save makes one build.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::interest::Interest;
use super::watcher::{Change, Signal, Watcher};

/// For a file that is open for writing, but has had nothing more written to it.
const STALLED_WRITER: Duration = Duration::from_secs(2);
/// For a source that has gone, which some editors remove before they put the new one in its place.
const MISSING_SOURCE: Duration = Duration::from_millis(150);
/// Changes that never pause, as when frames are being rendered, are built this often.
const MAX_BATCH_TIME: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Batch {
    pub paths: BTreeSet<PathBuf>,
    /// Whether files may have changed that are not among `paths`.
    pub has_gaps: bool,
    began: Option<Instant>,
    being_written: BTreeSet<PathBuf>,
    missing: BTreeSet<PathBuf>,
}

/// Waits for changes, for ever or with some `patience`. Gives nothing if the watcher was stopped.
pub fn gather(
    watcher: &mut Watcher,
    interest: &Interest,
    patience: Option<Duration>,
) -> Option<Batch> {
    let mut batch = Batch::default();
    let mut deadline = patience.map(|patience| Instant::now() + patience);
    loop {
        let matters = match watcher.next(deadline) {
            None => return Some(batch),
            Some(Signal::Stop) => return None,
            Some(Signal::Lost | Signal::Limit) => {
                batch.has_gaps = true;
                true
            }
            Some(Signal::Path(path, change)) => batch.note(path, change, interest),
        };
        if matters {
            let (now, began) = (Instant::now(), *batch.began.get_or_insert_with(Instant::now));
            let quiet = if batch.missing.is_empty() {
                watcher.quiet()
            } else {
                watcher.quiet().max(MISSING_SOURCE)
            };
            deadline = Some(match batch.being_written.is_empty() {
                true => (now + quiet).min(began + MAX_BATCH_TIME.max(4 * quiet)),
                false => now + STALLED_WRITER,
            });
        }
    }
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.began.is_none()
    }

    /// Returns whether the change matters.
    fn note(&mut self, path: PathBuf, change: Change, interest: &Interest) -> bool {
        let is_source = interest.is_source(&path);
        let is_new = self.paths.contains(&path) && looks_like_a_source(&path);
        let matters = match change {
            Change::Came | Change::Opened | Change::Went => interest.could_matter(&path),
            Change::Writing | Change::Written => is_source || is_new,
        };
        if matters {
            let keep_if = |set: &mut BTreeSet<PathBuf>, holds| {
                _ = if holds { set.insert(path.clone()) } else { set.remove(&path) }
            };
            let is_open = matches!(change, Change::Opened | Change::Writing);
            keep_if(&mut self.being_written, is_open && (is_source || looks_like_a_source(&path)));
            keep_if(&mut self.missing, change == Change::Went && is_source);
            self.has_gaps |= path.is_dir();
            self.paths.insert(path);
        }
        matters
    }
}

/// Whether a new file is worth waiting for. Somebody's log, which never closes, is not.
fn looks_like_a_source(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let others = ["csv", "tsv", "jsonl", "ndjson", "tmx", "tmj", "ldtk", "blend"];
    assetc_pipeline::import::picture::EXTENSIONS
        .iter()
        .chain(&others)
        .any(|known| extension.eq_ignore_ascii_case(known))
}
