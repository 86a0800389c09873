//! Finding and opening the world that a command names, with its save if it names one.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use assetc_pipeline::hints::{counted, suggest};
use assetc_pipeline::import::canonical;
use assetc_pipeline::project::{Settings, profile};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::draw::Drawable;
use assetc_runtime::index::Index;
use assetc_runtime::world;
use assetc_runtime::world::{Cell, Collider, Layer, Object, Rect, Save, World};

use super::args::{Filter, WorldArgs};
use super::errors::{bad_save, bad_world};
use crate::cli::print;
use crate::hints::suggest_sprite;

/// Most commands read each block once, so keeping more resident would gain nothing.
const MEMORY_LIMIT: usize = 16 << 20;

pub type Results<'a, H> = Box<dyn Iterator<Item = Result<H, world::Error>> + 'a>;

pub struct OpenWorld {
    pub path: PathBuf,
    pub world: Arc<World<'static>>,
    pub index: Option<Index>,
    pub save: Option<(PathBuf, Save<'static>)>,
}

impl OpenWorld {
    /// Opens a world, and opens its save read-only.
    pub fn open(args: &WorldArgs, save: Option<&Path>) -> Result<Self, Diagnostic> {
        let (mut path, mut index) = locate(args)?;
        let mut result = World::open(&path);
        // A build may have replaced the file since the index was read.
        if let Err(world::Error::Io(error)) = &result
            && error.kind() == io::ErrorKind::NotFound
        {
            (path, index) = locate(args)?;
            result = World::open(&path);
        }
        let mut world = result.map_err(|error| bad_world(&path, &error))?;
        world.limit_memory(MEMORY_LIMIT);
        let mut opened = Self { path, world: world.into(), index, save: None };
        if let Some(path) = save {
            let save = opened
                .open_save(path, |path, world, index| Save::open_read_only(path, world, index))?;
            opened.save = Some((path.to_owned(), save));
        }
        Ok(opened)
    }

    /// Opens a save, and warns about changes in it that no longer apply.
    pub fn open_save(
        &mut self,
        path: &Path,
        open: impl FnOnce(
            &Path,
            Arc<World<'static>>,
            Option<&Index>,
        ) -> Result<Save<'static>, world::Error>,
    ) -> Result<Save<'static>, Diagnostic> {
        if self.index.is_none() {
            self.index = index_beside(&self.path);
        }
        let to_diagnostic = |error| self.error_with(path, error);
        let save = open(path, self.world.clone(), self.index.as_ref()).map_err(to_diagnostic)?;
        let warn = |code, message, hint| {
            print::diagnostic(
                &Diagnostic::warning(code, message).in_file(print::path(path)).hint(hint),
            )
        };
        let orphans = save.orphans().map_err(to_diagnostic)?;
        if !orphans.is_empty() {
            let count = counted(orphans.len(), "object");
            let ids = print::first_few(&orphans);
            let message =
                format!("the save has changes to {count} that the world no longer has: {ids}");
            let hint = "they are kept, and apply again if the objects come back; \
                        `world stats --json --save` lists all";
            warn("orphaned-changes", message, hint);
        }
        if let layers @ [_, ..] = &save.orphaned_layers().map_err(to_diagnostic)?[..] {
            let layers = print::first_few(layers);
            let message =
                format!("the save has changes to layers that the world no longer has: {layers}");
            warn(
                "orphaned-changes",
                message,
                "they are kept, and apply again if the layers come back",
            );
        }
        if let worlds @ [_, ..] = &save.orphaned_worlds().map_err(to_diagnostic)?[..] {
            let worlds = print::first_few(worlds);
            let message =
                format!("the save has changes to worlds that the build no longer has: {worlds}");
            warn(
                "orphaned-changes",
                message,
                "they are kept; if a world was renamed, give it `previous_names`",
            );
        }
        if let sprites @ [_, ..] = save.missing_sprites() {
            let message = format!(
                "the save has objects or cells whose sprites the build does not: {}",
                print::first_few(sprites)
            );
            let hint = "they keep their last frames; bring the sprites back, or remove the objects";
            warn("missing-sprite", message, hint);
        }
        Ok(save)
    }

    /// Takes the index of the world's build, for a command that cannot do without it.
    pub fn take_index(&mut self) -> Result<Index, Diagnostic> {
        self.index.take().or_else(|| index_beside(&self.path)).ok_or_else(|| {
            Diagnostic::error("not-built", "no index.json beside this world lists it")
                .in_file(print::path(&self.path))
                .hint("give a world that is in a build's output, with its pages")
        })
    }

    /// Removes the limit, for a command that revisits blocks. Call it before opening a save.
    pub fn lift_memory_limit(&mut self) {
        if let Some(world) = Arc::get_mut(&mut self.world) {
            world.limit_memory(usize::MAX);
        }
    }

    /// Without this warning, a misspelt sprite would silently find nothing.
    pub fn warn_about_unknown_sprites(&self, filter: &Filter) {
        if filter.sprite.is_empty() {
            return;
        }
        let beside = if self.index.is_none() { index_beside(&self.path) } else { None };
        let Some(index) = self.index.as_ref().or(beside.as_ref()) else { return };
        for name in &filter.sprite {
            if !name.is_empty() && index.frame(&canonical(name)).is_none() {
                let message = format!("the build has no sprite `{name}`");
                let warning = Diagnostic::warning("unknown-sprite", message);
                print::diagnostic(&warning.hint(suggest_sprite(name, index)));
            }
        }
    }

    pub fn query(&self, area: Rect) -> Results<'_, Object<'_>> {
        match &self.save {
            Some((_, save)) => Box::new(save.query(area)),
            None => Box::new(self.world.query(area)),
        }
    }

    pub fn within(&self, [x, y]: [f64; 2], radius: f64) -> Results<'_, Object<'_>> {
        match &self.save {
            Some((_, save)) => Box::new(save.within(x, y, radius)),
            None => Box::new(self.world.within(x, y, radius)),
        }
    }

    pub fn nearest(&self, [x, y]: [f64; 2], limit: f64) -> Results<'_, (Object<'_>, f64)> {
        match &self.save {
            Some((_, save)) => Box::new(save.nearest(x, y).up_to(limit)),
            None => Box::new(self.world.nearest(x, y).up_to(limit)),
        }
    }

    pub fn get(&self, id: u64) -> Result<Option<Object<'_>>, world::Error> {
        match &self.save {
            Some((_, save)) => save.get(id),
            None => self.world.get(id),
        }
    }

    pub fn cells<'s>(&'s self, layer: &'s Layer, area: Rect) -> Results<'s, Cell<'s>> {
        match &self.save {
            Some((_, save)) => Box::new(save.cells(layer, area)),
            None => Box::new(self.world.cells(layer, area)),
        }
    }

    /// Only a layer that the save has changed is read.
    pub fn count_cells(&self, layer: &Layer) -> Result<u64, world::Error> {
        if let Some((_, save)) = &self.save
            && save.layer_cells(layer)?.is_some_and(|cells| cells.has_changes())
        {
            return save.cells(layer, Rect::EVERYWHERE).map(|cell| cell.map(|_| 1)).sum();
        }
        Ok(layer.tile_layer().map_or(0, |tiles| tiles.count))
    }

    pub fn colliders<'s>(
        &'s self,
        layer: &'s Layer,
        area: Rect,
    ) -> Result<Vec<Collider<'s>>, world::Error> {
        match &self.save {
            Some((_, save)) => save.colliders(layer, area),
            None => self.world.colliders(layer, area),
        }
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

/// Returns the index of the build that wrote a world file, if the file is still in that output.
fn index_beside(world: &Path) -> Option<Index> {
    let names_it = |index: &Index| index.worlds.values().any(|entry| world.ends_with(&entry.file));
    Index::open(assetc_pipeline::disk::parent(world)).ok().filter(names_it)
}

/// Finds a world by name or by path. An argument that could be either is tried as a name first,
/// unless it looks like a path and that file exists.
fn locate(args: &WorldArgs) -> Result<(PathBuf, Option<Index>), Diagnostic> {
    let name = args.world.to_string_lossy();
    let is_path = name.ends_with(".world") || name.contains(std::path::is_separator);
    let is_file = args.world.is_file();
    if is_path && is_file {
        return Ok((args.world.clone(), None));
    }
    match locate_by_name(&name, args) {
        Ok((path, index)) => Ok((path, Some(index))),
        Err(_) if is_path || is_file => Ok((args.world.clone(), None)),
        Err(error) => Err(error),
    }
}

fn locate_by_name(name: &str, args: &WorldArgs) -> Result<(PathBuf, Index), Diagnostic> {
    let folder = match &args.out.out {
        Some(folder) => folder.clone(),
        None => {
            let profile = args.profile.profile.as_deref().unwrap_or(profile::DEFAULT);
            Settings::load(&args.manifest.find()?, profile)?.out
        }
    };
    let index = Index::open(&folder).map_err(|error| {
        Diagnostic::error("not-built", error.to_string()).hint("run `assetc build` first")
    })?;
    Ok((world_path(&index, name)?, index))
}

pub fn world_path(index: &Index, name: &str) -> Result<PathBuf, Diagnostic> {
    let Some(world) = index.worlds.get(name) else {
        let message = format!("the last build has no world `{name}`");
        let hint = suggest(name, index.worlds.keys().map(String::as_str));
        return Err(Diagnostic::error("unknown-world", message).hint(hint));
    };
    Ok(index.path(&world.file))
}
