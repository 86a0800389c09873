//! Saves: a game's changes to a world, kept in an SQLite file beside it.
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
mod commit;
mod database;
mod edit;
mod entry;
mod error;
mod frames;
mod hidden;
mod layer;
mod nearest;
mod rows;
mod search;
mod writer;

use std::path::Path;
use std::sync::{Arc, Mutex};

use rusqlite::Connection;

use self::commit::Flight;
use self::database::{Lock, Readers};
pub(super) use self::entry::Entry;
pub use self::error::Error;
use self::frames::Frames;
use self::layer::Layer;
pub use self::nearest::Nearest;
use self::writer::Writer;
use super::{Rect, Result, World};
use crate::index::Index;

/// A world as a game has changed it. The world's own file is never written.
///
/// Searches take `&self`, and many threads may run them at once. Changes are in memory until a
/// commit, and dropping the save forgets those that no commit has begun on.
pub struct Save<'a> {
    world: Arc<World<'a>>,
    frames: Frames,
    missing_sprites: Vec<String>,
    next_id: u64,
    recent: Layer,
    flight: Option<Flight>,
    // These close in order: the lock and the copy must outlast the connections.
    readers: Readers,
    writer: Option<Arc<Mutex<Writer>>>,
    _lock: Option<Lock>,
    _copy: Option<tempfile::TempDir>,
}

impl<'a> Save<'a> {
    /// Opens a save, or starts one if the file is not there. One writer has it at a time.
    ///
    /// If the world has been built again since, every change is applied to the new one by id, which
    /// takes time in proportion to their number. Otherwise opening reads next to nothing.
    ///
    /// The `index` gives the frames of the sprites that [`Self::insert`] may use. With `None`, those
    /// are the sprites that the world already places.
    pub fn open<'i>(
        path: impl AsRef<Path>,
        world: impl Into<Arc<World<'a>>>,
        index: impl Into<Option<&'i Index>>,
    ) -> Result<Self> {
        let (path, world) = (database::locate(path.as_ref())?, world.into());
        database::check_writable(&path).map_err(Error::Io)?;
        let (lock, mut database) = (Lock::take(&path)?, database::connect(&path, true)?);
        let (about, mut frames) =
            (database::prepare(&mut database, &world)?, Frames::new(index.into()));
        let Drift { resized, missing } = Drift::find(&database, &mut frames, &world)?;
        let mut writer = Writer { database, revision: about.revision };
        if about.base != world.hash() || !resized.is_empty() {
            writer.fit(&world, &resized)?;
        }
        let mut save = Self::new(world, frames, missing, Readers::new(path, None));
        (save.next_id, save.writer, save._lock) =
            (about.next_id, Some(Arc::new(writer.into())), Some(lock));
        Ok(save)
    }

    /// Opens a save only to search it, even while a game has it open. Each search sees the last commit.
    ///
    /// If the world has been built again since, or the save is write-protected, this works on a
    /// copy, and sees no later commit.
    pub fn open_read_only<'i>(
        path: impl AsRef<Path>,
        world: impl Into<Arc<World<'a>>>,
        index: impl Into<Option<&'i Index>>,
    ) -> Result<Self> {
        let (path, world, index) = (database::locate(path.as_ref())?, world.into(), index.into());
        let on_a_copy = |world: Arc<World<'a>>, copy_to: &dyn Fn(&Path) -> Result<()>| {
            let folder = tempfile::tempdir().map_err(Error::Io)?;
            let copy = folder.path().join("copy");
            copy_to(&copy)?;
            database::about(&database::connect(&copy, false)?, &world)?;
            let mut save = Self::open(copy, world, index)?;
            (save.writer, save._copy) = (None, Some(folder));
            Ok(save)
        };
        if database::check_writable(&path).is_err() {
            return on_a_copy(world, &|copy| Ok(database::copy(&path, copy).map_err(Error::Io)?));
        }
        let (database, mut frames) = (database::connect(&path, false)?, Frames::new(index));
        let about = database::about(&database, &world)?;
        let Drift { resized, missing } = Drift::find(&database, &mut frames, &world)?;
        if about.base != world.hash() || !resized.is_empty() {
            return on_a_copy(world, &|copy| {
                Ok(database.execute("VACUUM INTO ?", [copy.to_string_lossy()]).map(drop)?)
            });
        }
        let readers = Readers::new(path, Some(world.hash()));
        Ok(Self::new(world, frames, missing, readers))
    }

    fn new(
        world: Arc<World<'a>>,
        frames: Frames,
        missing_sprites: Vec<String>,
        readers: Readers,
    ) -> Self {
        let (next_id, recent) = (super::RUNTIME_IDS.start, Layer::default());
        let (flight, writer, _lock, _copy) = (None, None, None, None);
        Self {
            world,
            frames,
            missing_sprites,
            next_id,
            recent,
            flight,
            readers,
            writer,
            _lock,
            _copy,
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

    /// The world as it was built.
    pub fn world(&self) -> &Arc<World<'a>> {
        &self.world
    }

    /// The ids of the changed or removed objects that the world no longer has, in order. Their
    /// changes are kept, and apply again if a later build brings the ids back.
    pub fn orphans(&self) -> Result<Vec<u64>> {
        rows::orphans(&*self.readers.snapshot()?)
    }

    /// The sprites that made objects have and the build no longer does. They keep their last frames.
    pub fn missing_sprites(&self) -> &[String] {
        &self.missing_sprites
    }
}

/// How the sprites of made objects differ from what the save last knew of them.
#[derive(Default)]
struct Drift {
    resized: Vec<(String, Rect)>,
    missing: Vec<String>,
}

impl Drift {
    fn find(database: &Connection, frames: &mut Frames, world: &World<'_>) -> Result<Self> {
        let mut drift = Self::default();
        for (sprite, old) in rows::frames(database)? {
            match frames.get(&sprite, world)? {
                Some(new) if new != old => drift.resized.push((sprite, new)),
                None if rows::has_sprite(database, &sprite)? => drift.missing.push(sprite),
                _ => {}
            }
        }
        Ok(drift)
    }
}
