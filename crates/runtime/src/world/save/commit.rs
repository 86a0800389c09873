//! Writing changes to disk, on this thread or in the background.

use std::sync::{Arc, Mutex};
use std::thread;
use std::thread::JoinHandle;

use super::change_set::ChangeSet;
use super::writer::Writer;
use super::{Error, Save};
use crate::world::Result;

/// A commit that was started and not yet finished. Searches still read its changes from memory, so
/// they give the same answers before and after it reaches the disk.
pub struct BackgroundCommit {
    pub changes: Arc<ChangeSet>,
    thread: JoinHandle<Result<()>>,
}

impl Save<'_> {
    /// Writes every change since the last commit. When this returns they are on disk, and a crash
    /// at any moment before leaves either all of them or none.
    ///
    /// After an error the changes are still in memory, and a later commit tries them again.
    pub fn commit(&mut self) -> Result<()> {
        self.finish_commit()?;
        if !self.uncommitted.is_empty() {
            write(&*self.writer()?, &self.uncommitted, self.next_id)?;
            self.uncommitted = ChangeSet::default();
        }
        Ok(())
    }

    /// Starts a commit on another thread.
    ///
    /// Searches and edits can continue meanwhile, and those edits belong to the next commit. This
    /// first calls [`Self::finish_commit`], so check [`Self::is_committing`] if the frame must not wait.
    pub fn start_commit(&mut self) -> Result<()> {
        self.finish_commit()?;
        if self.uncommitted.is_empty() {
            return Ok(());
        }
        let writer = self.writer()?;
        let next_id = self.next_id;
        let changes = Arc::new(self.uncommitted.take());
        let shared = changes.clone();
        let builder = thread::Builder::new().name("assetc commit".to_owned());
        match builder.spawn(move || write(&writer, &shared, next_id)) {
            Ok(thread) => self.background = Some(BackgroundCommit { changes, thread }),
            Err(error) => {
                self.restore_changes(&changes);
                return Err(Error::Io(error).into());
            }
        }
        Ok(())
    }

    /// Returns true if a commit is still being written.
    pub fn is_committing(&self) -> bool {
        self.background.as_ref().is_some_and(|background| !background.thread.is_finished())
    }

    /// Waits for the commit that was started, if there is one. `Ok` means that it is on disk.
    pub fn finish_commit(&mut self) -> Result<()> {
        let Some(BackgroundCommit { changes, thread }) = self.background.take() else {
            return Ok(());
        };
        let outcome = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        if outcome.is_err() {
            self.restore_changes(&changes);
        }
        outcome
    }

    /// Returns how many objects have changed since the last commit began.
    pub fn uncommitted(&self) -> usize {
        self.uncommitted.len()
    }

    /// Makes the changes of a failed commit uncommitted again, except where there are newer ones.
    fn restore_changes(&mut self, changes: &ChangeSet) {
        for (id, changed) in changes.iter() {
            if self.uncommitted.get(id).is_none() {
                self.uncommitted.put(id, changed.clone());
            }
        }
    }

    pub(super) fn writer(&self) -> Result<Arc<Mutex<Writer>>> {
        Ok(self.writer.clone().ok_or(Error::ReadOnly)?)
    }
}

fn write(writer: &Mutex<Writer>, changes: &ChangeSet, next_id: u64) -> Result<()> {
    writer.lock().expect("nothing panics with the lock").commit(changes, next_id)
}

impl Drop for Save<'_> {
    fn drop(&mut self) {
        if let Some(background) = self.background.take() {
            let _ = background.thread.join();
        }
    }
}
