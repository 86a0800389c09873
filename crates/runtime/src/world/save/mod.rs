//! Saves: a game's changes to its worlds, kept in an SQLite file.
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

mod catalog;
mod cells;
mod change;
mod change_set;
mod changed_layer;
mod commit;
mod edit;
mod encoding;
mod entry;
mod error;
#[doc(hidden)]
pub mod forecast;
mod format_1;
mod grid;
mod keys;
mod matching;
mod nearest;
mod open;
mod open_world;
mod orphans;
mod properties;
mod rebase;
mod search;
mod section_writer;
mod slot_states;
mod sprites;
mod store;
mod upgrade;
mod values;

use std::sync::{Arc, Mutex};

use self::catalog::Catalog;
use self::commit::Committing;
pub(super) use self::entry::Entry;
pub use self::error::Error;
use self::keys::SectionId;
pub use self::nearest::Nearest;
use self::open_world::OpenWorld;
use self::orphans::Orphan;
use self::store::{Lock, Readers, Root, Snapshot, Tree, Writer, database};
use self::upgrade::BuildInfo;
use self::values::Values;
use super::{Result, World};

/// One save slot: a game's changes to all the worlds of a project, and values of its own. The
/// worlds' files are never written.
///
/// Searches and edits apply to the current world, which [`Self::switch_world`] changes. Searches
/// take `&self`, and many threads may run them at once. Changes stay in memory until a commit, and
/// dropping the save discards those that no commit has started to write.
///
/// This type needs the `saves` feature.
pub struct Save<'a> {
    worlds: Vec<OpenWorld<'a>>,
    /// An index into `worlds`.
    current: usize,
    build: BuildInfo,
    /// The file's root as of the last write that has finished, if there is a writer.
    root: Root,
    next_id: u64,
    values: Values,
    committing: Option<Committing>,
    is_read_only: bool,
    /// Whether this opening created the file, and has committed nothing.
    is_unused: bool,
    is_verified: bool,
    // Fields are dropped in order, and the lock and the copy must outlast the connections.
    readers: Readers,
    /// A read-only save has one only while it works on a copy.
    writer: Option<Arc<Mutex<Writer>>>,
    lock: Option<Lock>,
    copy: Option<tempfile::TempDir>,
}

impl<'a> Save<'a> {
    /// Returns the current world as it was built, without the save's changes.
    pub fn world(&self) -> &Arc<World<'a>> {
        &self.current().world
    }

    /// Returns the sorted ids that changed or removed objects had, where a patch has left the
    /// current world with no object that is clearly the same.
    ///
    /// Their changes are kept, and apply again if a later build brings the objects back.
    pub fn orphans(&self) -> Result<Vec<u64>> {
        let (snapshot, section) = self.snapshot()?;
        let mut ids =
            Vec::from_iter(Orphan::read_all(&snapshot, section)?.iter().map(|orphan| orphan.id));
        ids.sort_unstable();
        Ok(ids)
    }

    /// Returns the sorted names that worlds had whose changes the save keeps, and that a patch has
    /// removed or replaced.
    pub fn orphaned_worlds(&self) -> Result<Vec<String>> {
        let Catalog { build, mut sections, .. } = Catalog::read(&self.tree()?)?;
        let build = if self.build.sprites.is_some() { &self.build.worlds.0 } else { &build.0 };
        let current = self.world().name()?;
        sections.retain(|section| {
            let is_gone = !build.is_empty() && !build.contains_key(&section.world);
            section.is_displaced || is_gone && section.world != current
        });
        let mut names = Vec::from_iter(sections.into_iter().map(|section| section.world));
        names.sort_unstable();
        Ok(names)
    }

    /// Returns the sprites that the game gave to objects or cells, and that the build no longer has.
    ///
    /// Those are not drawn, and the objects keep their last known frames.
    pub fn missing_sprites(&self) -> &[String] {
        &self.current().missing_sprites
    }

    /// Reads the whole file, and fails if any of it is damaged. Otherwise damage is found only when
    /// that part of the file is needed.
    pub fn verify(&self) -> Result<()> {
        let readers = Readers::new(self.readers.path.clone());
        let outcome = readers.latest().and_then(|snapshot| snapshot.scan(&[], |_, _| Ok(())));
        let check_pages = || database::check_pages(&database::connect(&readers.path, false)?);
        self.readers.watch(outcome.and_then(|()| check_pages()))
    }

    #[inline]
    fn current(&self) -> &OpenWorld<'a> {
        &self.worlds[self.current]
    }

    #[inline]
    fn current_mut(&mut self) -> &mut OpenWorld<'a> {
        &mut self.worlds[self.current]
    }

    /// Returns the committed records.
    fn tree(&self) -> Result<Snapshot<'_>> {
        if self.writer.is_some() && self.committing.is_none() {
            Ok(self.readers.at(self.root))
        } else {
            self.readers.latest()
        }
    }

    /// Returns the committed records, and the section of them that is the current world's.
    fn snapshot(&self) -> Result<(Snapshot<'_>, SectionId)> {
        let tree = self.tree()?;
        if self.writer.is_some() {
            return Ok((tree, self.current().section));
        }
        // Another program may have added the section since, or applied it to another build.
        let catalog = Catalog::read(&tree)?;
        let section = match catalog.find(self.world().name()?).map(|index| &catalog.sections[index])
        {
            Some(section) if section.base == self.world().hash() => section.id,
            Some(_) => return Err(Error::ChangedElsewhere.into()),
            None => SectionId(u32::MAX),
        };
        Ok((tree, section))
    }
}
