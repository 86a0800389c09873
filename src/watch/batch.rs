//! Debouncing: collecting changes until a save is over, so that one save causes one build.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::watch_list::WatchList;
use super::watcher::{Change, Signal, Watcher};

/// How long to wait for a file that is open for writing but is no longer being written.
const STALLED_WRITER_WAIT: Duration = Duration::from_secs(2);
/// How long to wait for a deleted source. Some editors delete a file before they write the new one.
const MISSING_SOURCE_WAIT: Duration = Duration::from_millis(150);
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

/// Waits for changes, up to `timeout` if there is one. Returns `None` if the watcher was stopped.
pub fn collect(
    watcher: &mut Watcher,
    watch_list: &WatchList,
    timeout: Option<Duration>,
) -> Option<Batch> {
    let mut batch = Batch::default();
    let mut deadline = timeout.map(|timeout| Instant::now() + timeout);
    loop {
        let matters = match watcher.next(deadline) {
            None => return Some(batch),
            Some(Signal::Stop) => return None,
            Some(Signal::Lost | Signal::Limit) => {
                batch.has_gaps = true;
                true
            }
            Some(Signal::Path(path, change)) => batch.record(path, change, watch_list),
        };
        if matters {
            let now = Instant::now();
            let began = *batch.began.get_or_insert(now);
            let mut quiet = watcher.quiet_period();
            if !batch.missing.is_empty() {
                quiet = quiet.max(MISSING_SOURCE_WAIT);
            }
            deadline = if batch.being_written.is_empty() {
                Some((now + quiet).min(began + MAX_BATCH_TIME.max(4 * quiet)))
            } else {
                Some(now + STALLED_WRITER_WAIT)
            };
        }
    }
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.began.is_none()
    }

    /// Adds a change to the batch if it matters, and returns whether it did.
    fn record(&mut self, path: PathBuf, change: Change, watch_list: &WatchList) -> bool {
        let is_source = watch_list.is_source(&path);
        let is_new = self.paths.contains(&path) && looks_like_a_source(&path);
        let matters = match change {
            Change::Created | Change::Opened | Change::Removed => watch_list.could_matter(&path),
            Change::Writing | Change::Written => is_source || is_new,
        };
        if !matters {
            return false;
        }
        let is_open = matches!(change, Change::Opened | Change::Writing);
        if is_open && (is_source || looks_like_a_source(&path)) {
            self.being_written.insert(path.clone());
        } else {
            self.being_written.remove(&path);
        }
        if change == Change::Removed && is_source {
            self.missing.insert(path.clone());
        } else {
            self.missing.remove(&path);
        }
        self.has_gaps |= path.is_dir();
        self.paths.insert(path);
        true
    }
}

/// Whether a new file is worth waiting for. A log file, which may never be closed, is not.
fn looks_like_a_source(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let others = ["csv", "tsv", "jsonl", "ndjson", "tmx", "tmj", "ldtk", "blend"];
    assetc_pipeline::import::picture::EXTENSIONS
        .iter()
        .chain(&others)
        .any(|known| extension.eq_ignore_ascii_case(known))
}
