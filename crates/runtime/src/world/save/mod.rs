//! Saves: a game's changes to a world, kept in an SQLite file.
//!
//! This module needs the `saves` feature.
//!
//! ```
//! # use assetc_runtime as assetc;
//! # std::env::set_current_dir("../../tests/data/format-1").unwrap();
//! # let saves = tempfile::tempdir()?;
//! # let saves = saves.path();
//! use assetc::index::Index;
//! use assetc::world::{Placement, Save, World};
//!
//! let index = Index::open("output")?;
//! let world = World::open(format!("output/{}", index.worlds["yard"].file))?;
//! let mut save = Save::open(saves.join("slot1.save"), world, &index)?;
//! let id = save.insert(Placement::sprite("crate", 10.0, 20.0).property("open", false))?;
//! save.move_to(id, 14.0, 20.0)?;
//! save.commit()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod buckets;
mod change;
mod change_set;
mod commit;
mod database;
mod edit;
mod entry;
mod error;
mod frames;
mod hidden;
mod lock;
mod nearest;
mod readers;
mod rows;
mod search;
mod writer;

use std::path::Path;
use std::sync::{Arc, Mutex};

use rusqlite::Connection;

use self::change_set::ChangeSet;
use self::commit::BackgroundCommit;
pub(super) use self::entry::Entry;
pub use self::error::Error;
use self::frames::Frames;
use self::lock::Lock;
pub use self::nearest::Nearest;
use self::readers::Readers;
use self::writer::Writer;
use super::{Rect, Result, World};
use crate::index::Index;

/// A world together with a game's changes to it. The world's own file is never written.
///
/// Searches take `&self`, and many threads may run them at once. Changes stay in memory until a
/// commit, and dropping the save discards those that no commit has started to write.
///
/// This type needs the `saves` feature.
pub struct Save<'a> {
    world: Arc<World<'a>>,
    frames: Frames,
    missing_sprites: Vec<String>,
    next_id: u64,
    uncommitted: ChangeSet,
    background: Option<BackgroundCommit>,
    // Fields are dropped in order, and the lock and the copy must outlast the connections.
    readers: Readers,
    writer: Option<Arc<Mutex<Writer>>>,
    _lock: Option<Lock>,
    _copy: Option<tempfile::TempDir>,
}

impl<'a> Save<'a> {
    /// Opens a save for writing, or creates it if the file does not exist.
    ///
    /// Only one writer can have a save open at a time.
    ///
    /// If the world has been rebuilt since the save was last opened, every change is applied to the
    /// new world by id, which takes time in proportion to their number. Otherwise opening reads
    /// almost nothing.
    ///
    /// The `index` gives the frames of the sprites that [`Self::insert`] may use. With `None`, only
    /// the sprites that the world already places can be inserted.
    pub fn open<'i>(
        path: impl AsRef<Path>,
        world: impl Into<Arc<World<'a>>>,
        index: impl Into<Option<&'i Index>>,
    ) -> Result<Self> {
        let path = path.as_ref();
        Self::open_to_write(path, world.into(), index.into()).map_err(|error| error.with_path(path))
    }

    fn open_to_write(path: &Path, world: Arc<World<'a>>, index: Option<&Index>) -> Result<Self> {
        let path = database::locate(path)?;
        database::check_writable(&path).map_err(Error::Io)?;
        let lock = Lock::take(&path)?;
        let mut database = database::connect(&path, true)?;
        let metadata = database::prepare(&mut database, &world)?;
        let mut frames = Frames::new(index);
        let FrameChanges { resized, missing } = FrameChanges::find(&database, &mut frames, &world)?;
        let mut writer = Writer { database, revision: metadata.revision };
        if metadata.base != world.hash() || !resized.is_empty() {
            writer.rebase(&world, &resized)?;
        }
        let mut save = Self::new(world, frames, missing, Readers::new(path, None));
        save.next_id = metadata.next_id;
        save.writer = Some(Arc::new(Mutex::new(writer)));
        save._lock = Some(lock);
        Ok(save)
    }

    /// Opens a save read-only, even while a game has it open. Each search sees the latest commit.
    ///
    /// If the world has been rebuilt since the save was last opened, or the save is write-protected,
    /// this works on a copy, and does not see later commits.
    pub fn open_read_only<'i>(
        path: impl AsRef<Path>,
        world: impl Into<Arc<World<'a>>>,
        index: impl Into<Option<&'i Index>>,
    ) -> Result<Self> {
        let path = path.as_ref();
        Self::open_to_read(path, world.into(), index.into()).map_err(|error| error.with_path(path))
    }

    fn open_to_read(path: &Path, world: Arc<World<'a>>, index: Option<&Index>) -> Result<Self> {
        let path = database::locate(path)?;
        if database::check_writable(&path).is_err() {
            return Self::open_copy(world, index, |copy| {
                Ok(database::copy(&path, copy).map_err(Error::Io)?)
            });
        }
        let database = database::connect(&path, false)?;
        let mut frames = Frames::new(index);
        let metadata = database::read_metadata(&database, &world)?;
        let FrameChanges { resized, missing } = FrameChanges::find(&database, &mut frames, &world)?;
        if metadata.base != world.hash() || !resized.is_empty() {
            return Self::open_copy(world, index, |copy| {
                database.execute("VACUUM INTO ?", [copy.to_string_lossy()])?;
                Ok(())
            });
        }
        let readers = Readers::new(path, Some(world.hash()));
        Ok(Self::new(world, frames, missing, readers))
    }

    /// Opens, read-only, a temporary copy of a save that `copy_to` writes.
    fn open_copy(
        world: Arc<World<'a>>,
        index: Option<&Index>,
        copy_to: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(Error::Io)?;
        let copy = folder.path().join("copy");
        copy_to(&copy)?;
        // `open` would turn an empty file into a new save.
        database::read_metadata(&database::connect(&copy, false)?, &world)?;
        let mut save = Self::open_to_write(&copy, world, index)?;
        save.writer = None;
        save._copy = Some(folder);
        Ok(save)
    }

    fn new(
        world: Arc<World<'a>>,
        frames: Frames,
        missing_sprites: Vec<String>,
        readers: Readers,
    ) -> Self {
        Self {
            world,
            frames,
            missing_sprites,
            next_id: super::RUNTIME_IDS.start,
            uncommitted: ChangeSet::default(),
            background: None,
            readers,
            writer: None,
            _lock: None,
            _copy: None,
        }
    }

    /// Closes the save, and deletes its file if nothing was ever committed to it.
    #[doc(hidden)]
    pub fn close_and_delete_if_unused(mut self) {
        let is_unused =
            |writer: Arc<Mutex<Writer>>| writer.lock().is_ok_and(|writer| writer.revision == 0);
        let path = self.readers.close();
        if self.writer.take().is_some_and(is_unused) {
            let _ = std::fs::remove_file(path);
        }
    }

    /// Returns the world as it was built, without the save's changes.
    pub fn world(&self) -> &Arc<World<'a>> {
        &self.world
    }

    /// Returns the sorted ids of the changed or removed objects that the world no longer has.
    ///
    /// Their changes are kept, and apply again if a later build brings the ids back.
    pub fn orphans(&self) -> Result<Vec<u64>> {
        rows::orphans(&*self.readers.snapshot()?)
    }

    /// Returns the sprites that inserted objects use and the build no longer has.
    ///
    /// Those objects keep their last known frames.
    pub fn missing_sprites(&self) -> &[String] {
        &self.missing_sprites
    }
}

/// How the sprites of inserted objects have changed since the save last recorded their frames.
#[derive(Default)]
struct FrameChanges {
    resized: Vec<(String, Rect)>,
    missing: Vec<String>,
}

impl FrameChanges {
    fn find(database: &Connection, frames: &mut Frames, world: &World<'_>) -> Result<Self> {
        let mut changes = Self::default();
        for (sprite, old) in rows::frames(database)? {
            match frames.get(&sprite, world)? {
                Some(new) if new != old => changes.resized.push((sprite, new)),
                None if rows::has_sprite(database, &sprite)? => changes.missing.push(sprite),
                _ => {}
            }
        }
        Ok(changes)
    }
}
