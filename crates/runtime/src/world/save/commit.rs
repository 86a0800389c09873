//! Writing the changes of every world to disk in one transaction, on this thread or in the background.

use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::thread::JoinHandle;

use super::catalog::{Catalog, Section};
use super::change_set::ChangeSet;
use super::changed_layer::StoredLayer;
use super::keys::SectionId;
use super::section_writer::SectionWriter;
use super::sprites::Sprites;
use super::store::{Root, Writer};
use super::values::{self, Values};
use super::{Error, Save};
use crate::world::{Result, World};

/// A commit that was started and not yet finished. Searches still read its changes from memory, so
/// they give the same answers before and after it reaches the disk.
pub struct Committing {
    pub values: Arc<Values>,
    /// For each world that it changes, its index in the save, and its layers.
    layers: Vec<(usize, Arc<Layers>)>,
    thread: Option<JoinHandle<Result<Root>>>,
}

type Layers = Vec<(u32, StoredLayer)>;

/// All that a commit writes.
struct Job<'w> {
    worlds: Vec<WorldJob<'w>>,
    values: Arc<Values>,
    next_id: u64,
}

struct WorldJob<'w> {
    world: Arc<World<'w>>,
    sprites: Arc<Sprites>,
    section: SectionId,
    objects: Arc<ChangeSet>,
    layers: Arc<Layers>,
}

impl<'a> Save<'a> {
    /// Writes every change since the last commit, in all worlds. When this returns they are on
    /// disk, and a crash at any moment before leaves either all of them or none.
    ///
    /// After an error the changes are still in memory, and a later commit tries them again.
    pub fn commit(&mut self) -> Result<()> {
        self.finish_commit()?;
        if self.uncommitted() == 0 {
            return Ok(());
        }
        let writer = self.writer()?;
        let worlds = Vec::from_iter(self.worlds.iter().map(|open| Some(open.world.clone())));
        let outcome = self.begin_commit(worlds)?.write(&writer);
        self.end_commit(outcome)
    }

    /// Starts a commit on another thread.
    ///
    /// Searches and edits can continue meanwhile, and those edits belong to the next commit. This
    /// first calls [`Self::finish_commit`], so check [`Self::is_committing`] if the frame must not wait.
    ///
    /// The thread reads the worlds too. If one borrows its bytes, the first such commit copies them.
    pub fn start_commit(&mut self) -> Result<()> {
        self.finish_commit()?;
        if self.uncommitted() == 0 {
            return Ok(());
        }
        let writer = self.writer()?;
        for open in
            self.worlds.iter_mut().filter(|open| open.shared.is_none() && open.uncommitted() > 0)
        {
            open.shared = Some(open.world.share()?.into());
        }
        let job =
            self.begin_commit(self.worlds.iter().map(|open| open.shared.clone()).collect())?;
        let builder = thread::Builder::new().name("assetc commit".to_owned());
        match builder.spawn(move || job.write(&writer)) {
            Ok(thread) => {
                self.committing.as_mut().expect("it has just begun").thread = Some(thread);
                Ok(())
            }
            Err(error) => self.end_commit(Err(Error::Io(error).into())),
        }
    }

    /// Returns true if a commit is still being written.
    pub fn is_committing(&self) -> bool {
        let thread = self.committing.as_ref().and_then(|committing| committing.thread.as_ref());
        thread.is_some_and(|thread| !thread.is_finished())
    }

    /// Waits for the commit that was started, if there is one. `Ok` means that it is on disk.
    pub fn finish_commit(&mut self) -> Result<()> {
        let Some(thread) = self.take_thread() else { return Ok(()) };
        let outcome = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.end_commit(outcome)
    }

    /// Returns how many objects, values and chunks of cells have changed since the last commit began.
    pub fn uncommitted(&self) -> usize {
        self.values.len() + self.worlds.iter().map(|open| open.uncommitted()).sum::<usize>()
    }

    fn take_thread(&mut self) -> Option<JoinHandle<Result<Root>>> {
        self.committing.as_mut()?.thread.take()
    }

    /// `worlds` has each open world that has changes.
    fn begin_commit<'w>(&mut self, worlds: Vec<Option<Arc<World<'w>>>>) -> Result<Job<'w>> {
        let mut changed = Vec::new();
        for (index, (open, world)) in self.worlds.iter().zip(worlds).enumerate() {
            if let Some(world) = world.filter(|_| open.uncommitted() > 0) {
                changed.push((index, world, open.sprites()?.clone()));
            }
        }
        let values = Arc::new(std::mem::take(&mut self.values));
        let mut job = Job { worlds: Vec::new(), values: values.clone(), next_id: self.next_id };
        let mut committing = Committing { values, layers: Vec::new(), thread: None };
        for (index, world, sprites) in changed {
            let open = &mut self.worlds[index];
            let objects = open.committing.insert(open.uncommitted.take().into()).clone();
            let layers = open.layers.get_mut().into_iter().flatten();
            let layers = layers
                .filter_map(|(number, layer)| Some((*number as u32, layer.take_uncommitted()?)));
            let layers = Arc::new(Vec::from_iter(layers));
            committing.layers.push((index, layers.clone()));
            job.worlds.push(WorldJob { world, sprites, section: open.section, objects, layers });
        }
        self.committing = Some(committing);
        Ok(job)
    }

    /// The changes of a failed commit become uncommitted again, except where there are newer ones.
    fn end_commit(&mut self, outcome: Result<Root>) -> Result<()> {
        let Committing { values, layers, .. } = self.committing.take().expect("a commit has begun");
        for (index, layers) in layers {
            let open = &mut self.worlds[index];
            let objects = open.committing.take().expect("it is in the commit");
            open.runs.clear();
            if outcome.is_ok() {
                continue;
            }
            for object in objects.iter() {
                if open.uncommitted.get(object.id).is_none() {
                    open.uncommitted.put(object.without_entry());
                }
            }
            for (number, stored) in &*layers {
                let layer =
                    open.layers.get_mut().and_then(|layers| layers.get_mut(&(*number as usize)));
                layer.expect("it is in the commit").uncommitted.extend(stored.chunks.keys());
            }
        }
        if outcome.is_err() {
            for (key, value) in &*values {
                self.values.entry(key.clone()).or_insert_with(|| value.clone());
            }
        }
        self.root = outcome?;
        self.is_unused = false;
        Ok(())
    }

    pub(super) fn check_writable(&self) -> Result<()> {
        if self.is_read_only { Err(Error::ReadOnly.into()) } else { Ok(()) }
    }

    pub(super) fn writer(&self) -> Result<Arc<Mutex<Writer>>> {
        self.readers.check_sound()?;
        Ok(self.writer.clone().ok_or(Error::ReadOnly)?)
    }
}

pub fn lock(writer: &Mutex<Writer>) -> MutexGuard<'_, Writer> {
    writer.lock().expect("nothing panics with the lock")
}

impl Job<'_> {
    fn write(self, writer: &Mutex<Writer>) -> Result<Root> {
        let mut writer = lock(writer);
        writer.write(|transaction| {
            let old_catalog = Catalog::read(transaction)?;
            let mut catalog = old_catalog.clone();
            for WorldJob { world, sprites, section, objects, layers } in &self.worlds {
                if catalog.find(world.name()?).is_none() {
                    catalog.sections.push(Section::new(*section, world)?);
                }
                let index = catalog.find(world.name()?).expect("it has just been added");
                let mut objects = Vec::from_iter(objects.iter());
                objects.sort_unstable_by_key(|object| object.handle());
                let section = &mut catalog.sections[index];
                SectionWriter { section, world, sprites, may_replace: true }.write(
                    transaction,
                    &objects,
                    layers,
                )?;
            }
            if catalog != old_catalog {
                catalog.write(transaction);
            }
            values::write(transaction, &self.values);
            transaction.root.next_id = self.next_id;
            Ok(())
        })?;
        Ok(writer.root.expect("it has just been written"))
    }
}

impl Drop for Save<'_> {
    fn drop(&mut self) {
        if let Some(thread) = self.take_thread() {
            let _ = thread.join();
        }
    }
}
