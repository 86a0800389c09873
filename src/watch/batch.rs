//! Gathering changes until the saving is over, so that one save makes one build.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::interest::Interest;
use super::watcher::{Change, Signal, Watcher};

/// For a file that is open for writing, but has had nothing more written to it.
const STALLED_WRITER: Duration = Duration::from_secs(2);
/// For a source that has gone, which some editors remove before they put the new one in its place.
const MISSING_SOURCE: Duration = Duration::from_millis(150);
/// Changes that never pause, as when frames are being rendered, are built this often.
const LONGEST_BATCH: Duration = Duration::from_secs(2);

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
                true => (now + quiet).min(began + LONGEST_BATCH.max(4 * quiet)),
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
        // A new file is waited for as a source is, but not for ever: it may be somebody's log.
        let is_new = self.paths.contains(&path)
            && self.began.is_some_and(|began| began.elapsed() < 5 * STALLED_WRITER);
        let matters = match change {
            Change::Came | Change::Opened | Change::Went => interest.could_matter(&path),
            Change::Writing | Change::Written => is_source || is_new,
        };
        if matters {
            let keep_if = |set: &mut BTreeSet<PathBuf>, holds| {
                _ = if holds { set.insert(path.clone()) } else { set.remove(&path) }
            };
            let is_hidden = !is_source
                && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            keep_if(
                &mut self.being_written,
                matches!(change, Change::Opened | Change::Writing) && !is_hidden,
            );
            keep_if(&mut self.missing, change == Change::Went && is_source);
            self.has_gaps |= path.is_dir();
            self.paths.insert(path);
        }
        matters
    }
}
