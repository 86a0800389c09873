//! Opening a save's file, and the worlds in it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::catalog::Catalog;
use super::commit::lock;
use super::keys::SectionId;
use super::open_world::OpenWorld;
use super::store::{Lock, Readers, Root, Writer, database};
use super::upgrade::{self, BuildInfo, Need};
use super::{Error, Save, format_1};
use crate::index::Index;
use crate::world::{Result, World};

impl<'a> Save<'a> {
    /// Opens a save for writing, or creates it if the file does not exist. `world` becomes its
    /// current world.
    ///
    /// Only one writer can have a save open at a time.
    ///
    /// If the world has been rebuilt since it was last opened in this save, every change is applied
    /// to the new build, which takes time in proportion to their number. Otherwise opening reads
    /// almost nothing.
    ///
    /// The `index` gives the sprites that edits may use, and lets the save notice renamed sprites
    /// and worlds by itself. With `None`, only the sprites that the world already places can be used.
    pub fn open<'i>(
        path: impl AsRef<Path>,
        world: impl Into<Arc<World<'a>>>,
        index: impl Into<Option<&'i Index>>,
    ) -> Result<Self> {
        Self::open_as(path.as_ref(), world.into(), index.into(), false)
    }

    /// Opens a save read-only, even while a game has it open. Each search for objects sees the
    /// latest commit. A world's changed cells are read once.
    ///
    /// If the world has been rebuilt since the save was last opened, or the save is write-protected,
    /// this works on a copy, and does not see later commits.
    pub fn open_read_only<'i>(
        path: impl AsRef<Path>,
        world: impl Into<Arc<World<'a>>>,
        index: impl Into<Option<&'i Index>>,
    ) -> Result<Self> {
        Self::open_as(path.as_ref(), world.into(), index.into(), true)
    }

    fn open_as(
        path: &Path,
        world: Arc<World<'a>>,
        index: Option<&Index>,
        is_read_only: bool,
    ) -> Result<Self> {
        let open = || {
            let mut save = Self::new(database::locate(path)?, BuildInfo::new(index), is_read_only);
            let first = OpenWorld::new(world, save.build.sprites.clone());
            if is_read_only {
                save.open_to_read(&first)?
            } else {
                save.open_to_write(&first)?
            }
            save.add_world(first)?;
            Ok(save)
        };
        open().map_err(|error: crate::world::Error| error.with_path(path))
    }

    fn new(path: PathBuf, build: BuildInfo, is_read_only: bool) -> Self {
        Self {
            worlds: Vec::new(),
            current: 0,
            build,
            root: Root::NEW,
            next_id: Root::NEW.next_id,
            values: Default::default(),
            committing: None,
            is_read_only,
            is_unused: false,
            is_verified: false,
            readers: Readers::new(path),
            writer: None,
            lock: None,
            copy: None,
        }
    }

    fn open_to_write(&mut self, first: &OpenWorld<'_>) -> Result<()> {
        let path = &self.readers.path;
        database::check_writable(path).map_err(Error::Io)?;
        self.lock = Some(Lock::take(path)?);
        let mut writer = Writer { database: database::connect(path, true)?, root: None };
        match database::version(&writer.database)? {
            Some(database::VERSION) => writer.root = Some(Root::read(&writer.database)?),
            // One transaction migrates and rebases, so that a kill or an error leaves the old file.
            Some(_) => writer.write(|transaction| {
                format_1::migrate(transaction)?;
                upgrade::upgrade(transaction, first, &self.build)
            })?,
            None => writer.write(|transaction| {
                database::create_table(transaction.database)?;
                let project = first.world.project()?.to_owned();
                Catalog { project, build: self.build.worlds.clone(), sections: Vec::new() }
                    .write(transaction);
                self.is_unused = true;
                Ok(())
            })?,
        }
        database::use_log(&writer.database)?;
        self.root = writer.root.expect("it was read or written");
        self.next_id = self.root.next_id;
        self.writer = Some(Arc::new(Mutex::new(writer)));
        Ok(())
    }

    fn open_to_read(&mut self, first: &OpenWorld<'_>) -> Result<()> {
        let path = self.readers.path.clone();
        if database::check_writable(&path).is_err() {
            return self
                .work_on_copy(first, |copy| Ok(database::copy(&path, copy).map_err(Error::Io)?));
        }
        match database::version(&database::connect(&path, false)?)? {
            Some(database::VERSION) => Ok(()),
            Some(_) => self.work_on_copy(first, |copy| database::copy_live(&path, copy)),
            None => Err(Error::NotASave.into()),
        }
    }

    /// Switches a read-only save to a temporary copy, which `copy_to` writes.
    fn work_on_copy(
        &mut self,
        open: &OpenWorld<'_>,
        copy_to: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        let folder = tempfile::tempdir().map_err(Error::Io)?;
        let copy = folder.path().join("copy");
        copy_to(&copy)?;
        // Opening an empty file would turn it into a new save.
        database::version(&database::connect(&copy, false)?)?.ok_or(Error::NotASave)?;
        self.readers = Readers::new(copy);
        self.copy = Some(folder);
        self.open_to_write(open)
    }

    /// Makes another of the project's worlds the current one, which searches and edits apply to.
    ///
    /// The changes to the other worlds stay in memory, and one commit writes them all. Going back
    /// to a world that has been current costs almost nothing.
    pub fn switch_world(&mut self, world: impl Into<Arc<World<'a>>>) -> Result<()> {
        self.current = self.open_world(world.into())?;
        Ok(())
    }

    /// Returns the index of a world among those that are open.
    pub(super) fn open_world(&mut self, world: Arc<World<'a>>) -> Result<usize> {
        for (index, open) in self.worlds.iter().enumerate() {
            if open.world.hash() == world.hash() {
                return Ok(index);
            } else if open.world.name()? == world.name()? {
                let message =
                    format!("the save has another build of the world `{}` open", world.name()?);
                return Err(Error::invalid(message, "commit, close the save and open it again"));
            }
        }
        self.add_world(OpenWorld::new(world, self.build.sprites.clone()))
    }

    fn add_world(&mut self, mut open: OpenWorld<'a>) -> Result<usize> {
        let need = upgrade::need(&self.tree()?, &open, &self.build)?;
        if need == Need::Rebase || need == Need::Notes && !self.is_read_only {
            self.upgrade(&open)?;
        }
        let tree = self.tree()?;
        let catalog = Catalog::read(&tree)?;
        match catalog.find(open.world.name()?) {
            Some(index) => open.section = catalog.sections[index].id,
            None => {
                let stored = catalog.sections.iter().map(|section| section.id);
                let last = stored.chain(self.worlds.iter().map(|open| open.section)).max();
                open.section = SectionId(last.map_or(0, |last| last.0.saturating_add(1)));
            }
        }
        open.missing_sprites = upgrade::missing_sprites(&tree, &open)?;
        drop(tree);
        self.worlds.push(open);
        Ok(self.worlds.len() - 1)
    }

    fn upgrade(&mut self, open: &OpenWorld<'_>) -> Result<()> {
        self.finish_commit()?;
        if self.writer.is_none() {
            let path = self.readers.path.clone();
            self.work_on_copy(open, |copy| database::copy_live(&path, copy))?;
        }
        // A patch rewrites much of the file, which must not happen to one that is damaged anywhere.
        if !self.is_verified {
            self.verify()?;
            self.is_verified = true;
        }
        let writer = self.writer()?;
        let mut writer = lock(&writer);
        let outcome = writer.write(|transaction| upgrade::upgrade(transaction, open, &self.build));
        self.readers.watch(outcome)?;
        self.root = writer.root.expect("it has just been written");
        Ok(())
    }

    /// Closes the save, and deletes its file if this opening created it and committed nothing.
    #[doc(hidden)]
    pub fn close_and_delete_if_unused(mut self) {
        self.readers.close();
        if self.writer.take().is_some() && self.is_unused {
            let _ = std::fs::remove_file(&self.readers.path);
        }
    }
}
