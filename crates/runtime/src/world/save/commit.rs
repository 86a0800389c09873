//! Making changes durable, on this thread or beside it.

use std::sync::{Arc, Mutex};
use std::thread;
use std::thread::JoinHandle;

use super::layer::Layer;
use super::writer::Writer;
use super::{Error, Save};
use crate::world::Result;

/// A commit whose outcome nobody has asked for yet. Searches still take its changes from memory, so
/// they give the same answers before and after it lands.
pub struct Flight {
    pub layer: Arc<Layer>,
    thread: JoinHandle<Result<()>>,
}

impl Save<'_> {
    /// Writes every change since the last commit. When this returns they are on disk, and a crash
    /// at any moment before leaves either all of them or none.
    ///
    /// After an error the changes are still in memory, and a later commit tries them again.
    pub fn commit(&mut self) -> Result<()> {
        self.finish_commit()?;
        if !self.recent.is_empty() {
            write(&*self.writer()?, &self.recent, self.next_id)?;
            self.recent = Layer::default();
        }
        Ok(())
    }

    /// Starts a commit on another thread. Searches and edits go on meanwhile, and those edits belong
    /// to the next commit. This first calls [`Self::finish_commit`], so ask [`Self::is_committing`]
    /// if the frame must not wait.
    pub fn start_commit(&mut self) -> Result<()> {
        self.finish_commit()?;
        if self.recent.is_empty() {
            return Ok(());
        }
        let (writer, next_id) = (self.writer()?, self.next_id);
        let layer = Arc::new(self.recent.take());
        let shared = layer.clone();
        let builder = thread::Builder::new().name("assetc commit".to_owned());
        match builder.spawn(move || write(&writer, &shared, next_id)) {
            Ok(thread) => self.flight = Some(Flight { layer, thread }),
            Err(error) => {
                self.take_back(&layer);
                return Err(Error::Io(error).into());
            }
        }
        Ok(())
    }

    /// Whether a commit is still being written.
    pub fn is_committing(&self) -> bool {
        self.flight.as_ref().is_some_and(|flight| !flight.thread.is_finished())
    }

    /// Waits for the commit that was started, if there is one. `Ok` means that it is on disk.
    pub fn finish_commit(&mut self) -> Result<()> {
        let Some(Flight { layer, thread }) = self.flight.take() else { return Ok(()) };
        let outcome = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        outcome.inspect_err(|_| self.take_back(&layer))
    }

    /// How many objects have changed since the last commit began.
    pub fn uncommitted(&self) -> usize {
        self.recent.len()
    }

    fn take_back(&mut self, layer: &Layer) {
        for (id, touched) in layer.iter() {
            if self.recent.get(id).is_none() {
                self.recent.put(id, touched.clone());
            }
        }
    }

    pub(super) fn writer(&self) -> Result<Arc<Mutex<Writer>>> {
        Ok(self.writer.clone().ok_or(Error::ReadOnly)?)
    }
}

fn write(writer: &Mutex<Writer>, layer: &Layer, next_id: u64) -> Result<()> {
    writer.lock().expect("nothing panics with the lock").commit(layer, next_id)
}

impl Drop for Save<'_> {
    fn drop(&mut self) {
        self.flight.take().map(|flight| flight.thread.join());
    }
}
