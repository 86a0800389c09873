//! The world that a command is about, with its save if it names one.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use assetc_pipeline::hints::{counted, suggest};
use assetc_pipeline::import::canonical;
use assetc_pipeline::project::{Settings, profile};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::Index;
use assetc_runtime::world;
use assetc_runtime::world::{Hit, Hits, Object, Rect, Save, World, save};

use super::args::{Filter, WorldArgs};
use crate::cli::print;

/// A command reads each block once, so keeping more would only make it look large.
const MEMORY_LIMIT: usize = 16 << 20;

pub type Found<'a, H> = Box<dyn Iterator<Item = Result<H, world::Error>> + 'a>;

pub struct Subject {
    pub path: PathBuf,
    pub world: Arc<World<'static>>,
    pub index: Option<Index>,
    pub save: Option<(PathBuf, Save<'static>)>,
}

impl Subject {
    /// Opens a world, and a save of it only to be read.
    pub fn open(args: &WorldArgs, save: Option<&Path>) -> Result<Self, Diagnostic> {
        let (mut path, mut index) = locate(args)?;
        let mut opened = World::open(&path);
        // A build may have replaced the file since the index was read.
        if matches!(&opened, Err(world::Error::Io(error)) if error.kind() == io::ErrorKind::NotFound)
        {
            (path, index) = locate(args)?;
            opened = World::open(&path);
        }
        let mut world = opened.map_err(|error| bad_world(&path, &error))?;
        world.limit_memory(MEMORY_LIMIT);
        let mut subject = Self { path, world: world.into(), index, save: None };
        if let Some(path) = save {
            let save = subject
                .open_save(path, |path, world, index| Save::open_read_only(path, world, index))?;
            subject.save = Some((path.to_owned(), save));
        }
        Ok(subject)
    }

    /// Opens a save, and warns of what in it no longer applies.
    pub fn open_save(
        &mut self,
        path: &Path,
        open: impl FnOnce(
            &Path,
            Arc<World<'static>>,
            Option<&Index>,
        ) -> Result<Save<'static>, world::Error>,
    ) -> Result<Save<'static>, Diagnostic> {
        self.index = self.index.take().or_else(|| index_beside(&self.path));
        let bad = |error| self.error_with(path, error);
        let save = open(path, self.world.clone(), self.index.as_ref()).map_err(bad)?;
        let warn = |code, message, hint| {
            print::diagnostic(
                &Diagnostic::warning(code, message).in_file(print::path(path)).hint(hint),
            )
        };
        let orphans = save.orphans().map_err(bad)?;
        if !orphans.is_empty() {
            let (count, ids) = (counted(orphans.len(), "object"), print::some_of(&orphans));
            let hint = "they are kept, and apply again if the ids come back; `world stats --json --save` lists all";
            warn(
                "orphaned-changes",
                format!("the save has changes to {count} that the world no longer has: {ids}"),
                hint,
            );
        }
        if let sprites @ [_, ..] = save.missing_sprites() {
            let message = format!(
                "the save has objects whose sprites the build does not: {}",
                print::some_of(sprites)
            );
            warn(
                "missing-sprite",
                message,
                "they keep their last frames; bring the sprites back, or remove the objects",
            );
        }
        Ok(save)
    }

    /// For a command that comes back to the same blocks. It must precede the opening of a save.
    pub fn lift_memory_limit(&mut self) {
        Arc::get_mut(&mut self.world).into_iter().for_each(|world| world.limit_memory(usize::MAX));
    }

    /// A misspelt sprite would find nothing without a word.
    pub fn warn_of_unknown_sprites(&self, filter: &Filter) {
        let beside = (self.index.is_none() && !filter.sprite.is_empty())
            .then(|| index_beside(&self.path))
            .flatten();
        let Some(index) = self.index.as_ref().or(beside.as_ref()) else { return };
        for name in filter
            .sprite
            .iter()
            .filter(|name| !name.is_empty() && index.frame(&canonical(name)).is_none())
        {
            let hint = suggest(
                name,
                index.sprites.keys().chain(index.animations.keys()).map(String::as_str),
            );
            print::diagnostic(
                &Diagnostic::warning("unknown-sprite", format!("the build has no sprite `{name}`"))
                    .hint(hint),
            );
        }
    }

    pub fn query(&self, area: Rect) -> Found<'_, Object<'_>> {
        match &self.save {
            Some((_, save)) => Box::new(save.query(area)),
            None => Box::new(self.world.query(area)),
        }
    }

    pub fn within(&self, [x, y]: [f64; 2], radius: f64) -> Found<'_, Object<'_>> {
        match &self.save {
            Some((_, save)) => Box::new(save.within(x, y, radius)),
            None => Box::new(self.world.within(x, y, radius)),
        }
    }

    pub fn nearest(&self, [x, y]: [f64; 2], limit: f64) -> Found<'_, (Object<'_>, f64)> {
        match &self.save {
            Some((_, save)) => Box::new(save.nearest(x, y).up_to(limit)),
            None => Box::new(self.world.nearest(x, y).up_to(limit)),
        }
    }

    pub fn get(&self, id: u64) -> Result<Option<Object<'_>>, world::Error> {
        self.save.as_ref().map_or_else(|| self.world.get(id), |(_, save)| save.get(id))
    }

    pub fn error(&self, error: world::Error) -> Diagnostic {
        self.error_with(self.save.as_ref().map_or(&self.path, |(path, _)| path), error)
    }

    pub fn error_with(&self, save: &Path, error: world::Error) -> Diagnostic {
        match error {
            world::Error::Save(error) => bad_save(save, &error),
            error => bad_world(&self.path, &error),
        }
    }
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.sprite.is_empty() && self.layer.is_empty()
    }

    pub fn apply<'w, H: Hit<'w>>(&self, hits: impl Hits<'w, H>) -> impl Hits<'w, H> {
        let sprites: Vec<String> =
            self.sprite.iter().map(|name| canonical(name).into_owned()).collect();
        let allows = |names: &[String], name: Option<&str>| {
            names.is_empty() || names.iter().any(|allowed| allowed == name.unwrap_or_default())
        };
        hits.only(move |object| {
            allows(&sprites, object.sprite()) && allows(&self.layer, object.layer())
        })
    }
}

/// The index of the build that wrote a world file, if the file is still in its output.
fn index_beside(world: &Path) -> Option<Index> {
    let names_it = |index: &Index| index.worlds.values().any(|entry| world.ends_with(&entry.file));
    Index::open(assetc_pipeline::disk::parent(world)).ok().filter(names_it)
}

/// A name in the project's index wins over a file of the same name.
fn locate(args: &WorldArgs) -> Result<(PathBuf, Option<Index>), Diagnostic> {
    let name = args.world.to_string_lossy();
    let by_name = || {
        let folder = match &args.out.out {
            Some(folder) => folder.clone(),
            None => {
                Settings::load(
                    &args.manifest.find()?,
                    args.profile.profile.as_deref().unwrap_or(profile::DEFAULT),
                )?
                .out
            }
        };
        let index = Index::open(&folder).map_err(|error| {
            Diagnostic::error("not-built", error.to_string()).hint("run `assetc build` first")
        })?;
        let unknown =
            || Diagnostic::error("unknown-world", format!("the last build has no world `{name}`"));
        let world = index.worlds.get(&*name).ok_or_else(|| {
            unknown().hint(suggest(&name, index.worlds.keys().map(String::as_str)))
        })?;
        Ok((folder.join(&world.file), Some(index)))
    };
    let is_path = name.ends_with(".world") || name.contains(std::path::is_separator);
    match (is_path, args.world.is_file()) {
        (true, true) => Ok((args.world.clone(), None)),
        (false, false) => by_name(),
        _ => by_name().or_else(|_| Ok((args.world.clone(), None))),
    }
}

fn bad_world(path: &Path, error: &world::Error) -> Diagnostic {
    let hint = match error {
        world::Error::Newer(_) => "update assetc",
        world::Error::Io(_) | world::Error::NotAWorld => {
            "give a world's name, or the path of a `.world` file that a build wrote"
        }
        _ => "`assetc build` writes it again",
    };
    Diagnostic::error("bad-world", error.to_string()).in_file(print::path(path)).hint(hint)
}

fn bad_save(path: &Path, error: &save::Error) -> Diagnostic {
    let hint = match error {
        save::Error::Io(error) if error.kind() == io::ErrorKind::NotFound => {
            "check the path; `assetc world edit` starts a save, in a folder that is there"
        }
        save::Error::NotASave => "give the path of a save, or for `edit` one that is not yet taken",
        save::Error::Newer(_) => "update assetc",
        save::Error::OtherWorld { .. } => "name that world, or use another save",
        save::Error::Busy | save::Error::ChangedElsewhere => {
            "close the other program, and try again"
        }
        save::Error::Damaged(_) => {
            "if this happens again, restore it from a backup, with its `-wal` file if it had one"
        }
        _ => "check that there is room, and that the file and its folder may be written",
    };
    Diagnostic::error("bad-save", error.to_string()).in_file(print::path(path)).hint(hint)
}
