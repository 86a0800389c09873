//! Maps and tables of objects become worlds.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use assetc_pipeline::build::steps::imports::Importer;
use assetc_pipeline::import::placements;
use assetc_pipeline::import::text::{UTF_8, encoding_named};
use assetc_pipeline::project::{Catalogue, Project, SourceFile, profile};
use assetc_runtime::diagnostic::Diagnostic;

use super::{Plan, cannot_write, manifest, names};

/// Of one map in several forms, the first is taken.
const MAPS: [&str; 5] = ["world", "ldtk", "tmx", "tmj", "json"];
const TABLES: [&str; 4] = ["csv", "tsv", "jsonl", "ndjson"];

pub struct World {
    pub name: String,
    pub file: String,
    /// Why it would not build. It is then written as a comment.
    pub error: Option<String>,
}

impl World {
    fn of(file: &SourceFile) -> Self {
        let last = names::stem(&file.name).rsplit('/').next().unwrap_or_default();
        let name = last.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        let name = Some(name.trim_matches(['_', '-'])).filter(|name| !name.is_empty());
        Self {
            name: format!("{:.48}", name.unwrap_or("level")),
            file: file.name.clone(),
            error: None,
        }
    }
}

/// A world for each map that no other includes, and the sheets that those cut their tiles from.
pub fn maps(
    root: &Path,
    files: &[&SourceFile],
    damaged: &BTreeMap<String, String>,
) -> Result<(Vec<World>, BTreeSet<String>), Diagnostic> {
    let rank = |file: &SourceFile| MAPS.iter().position(|map| *map == names::extension(&file.name));
    let mut maps: Vec<_> = files.iter().filter_map(|file| Some((rank(file)?, *file))).collect();
    maps.retain(|(_, file)| names::extension(&file.name) != "json" || is_tiled_map(file));
    maps.sort_by_key(|(rank, file)| (*rank, file.name.len()));
    let (mut worlds, mut sheets, mut stems) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (_, file) in maps {
        // `harbour.flat.tmj` is a form of `harbour.tmx`, but `level.2.tmx` is none of `level.1.tmx`.
        let stem = names::stem(&file.name);
        let is_other_form = stems.contains(stem)
            || stems.contains(names::stem(stem)) && !stem.ends_with(char::is_numeric);
        if is_other_form {
            continue;
        }
        let mut world = World::of(file);
        let (project, errors) = load(root, &manifest::world(&world))?;
        let sources = || project.iter().flat_map(Project::sources).map(|file| &file.name);
        let bad_picture = || {
            sources().find(|name| damaged.contains_key(*name)).map(|name| format!("it uses {name}"))
        };
        let error = errors.iter().find(|error| error.is_error());
        world.error = error.map(Diagnostic::to_string).or_else(bad_picture);
        if world.error.is_none() {
            let joined = sources().filter(|name| MAPS.contains(&&*names::extension(name)));
            stems.extend(joined.map(|name| names::stem(name).to_owned()));
            let sprites = project.iter().flat_map(|project| &project.catalogue.sprites);
            let tiles = sprites
                .filter(|sprite| sprite.part.area.is_some() || sprite.part.color_key.is_some());
            sheets.extend(tiles.map(|tile| tile.files[0].1.name.clone()));
        }
        worlds.push(world);
    }
    Ok((worlds, sheets))
}

/// Of the JSON that a game holds, only Tiled's maps have both these keys.
fn is_tiled_map(file: &SourceFile) -> bool {
    let bytes = assetc_pipeline::disk::read(&file.path).unwrap_or_default();
    let has = |key: &str| memchr::memmem::find(&bytes, key.as_bytes()).is_some();
    has("\"tiledversion\"") && has("\"tilesets\"")
}

/// A world for each table of objects. Other tables are no concern of the build.
pub fn tables(root: &Path, files: &[&SourceFile], plan: &Plan) -> Result<Vec<World>, Diagnostic> {
    let is_table = |file: &&&SourceFile| TABLES.contains(&&*names::extension(&file.name));
    let tables: Vec<_> = files.iter().filter(is_table).collect();
    let project = if tables.is_empty() { None } else { load(root, &manifest::text(plan))?.0 };
    let Some(Project { catalogue, .. }) = project else { return Ok(Vec::new()) };
    Ok(tables.into_iter().filter_map(|file| table(file, &catalogue)).collect())
}

fn table(file: &SourceFile, catalogue: &Catalogue) -> Option<World> {
    let read = |encoding, decimal| {
        let input = assetc_pipeline::disk::open(&file.path).ok()?;
        placements::read(input, encoding, decimal, |batch| (batch.len(), batch.sprites())).ok()
    };
    let first = read(UTF_8, None)?;
    let reading = if first.reread_with.is_some() { read(UTF_8, first.reread_with)? } else { first };
    // Any bytes are text in this encoding, which shows whether a file in another one has objects.
    let has_objects = |kept: &[(usize, _)]| kept.iter().any(|(objects, _)| *objects > 0);
    if !has_objects(&reading.kept) && !has_objects(&read(encoding_named("latin1")?, None)?.kept) {
        return None;
    }
    let mut placed = reading.kept.iter().flat_map(|(_, sprites)| sprites);
    let unknown = placed.find(|(sprite, _)| catalogue.frames_of(sprite).is_empty());
    let unknown = unknown.map(|(sprite, line)| (*line, format!("no sprite has the id `{sprite}`")));
    let bad_row =
        reading.errors.into_errors().into_iter().next().map(|row| (row.line, row.message));
    let error = bad_row.or(unknown).map(|(line, why)| format!("on line {line}, {why}"));
    Some(World { error, ..World::of(file) })
}

/// Loads a manifest that is not written yet, to learn what a build would make of it.
fn load(root: &Path, text: &str) -> Result<(Option<Project>, Vec<Diagnostic>), Diagnostic> {
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(root)?;
        draft.write_all(text.as_bytes()).map(|()| draft)
    };
    let draft = write().map_err(|error| cannot_write(root, &error))?;
    let no_output = draft.path().with_extension("out");
    let (project, mut errors) =
        Project::load(draft.path(), profile::DEFAULT, Some(&no_output), &Importer::default());
    let name = draft.path().file_name().and_then(|name| name.to_str());
    for error in errors.iter_mut().filter(|error| error.file.as_deref() == name) {
        error.file = None;
    }
    Ok((project, errors))
}

/// Sorts worlds, and numbers those that would share a name.
pub fn name_apart(worlds: &mut [World]) {
    worlds.sort_by(|a, b| a.file.cmp(&b.file));
    let mut taken = BTreeSet::new();
    for world in worlds {
        let numbered = (2..).map(|number| format!("{}_{number}", world.name));
        let mut names = [world.name.clone()].into_iter().chain(numbered);
        world.name = names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
    }
}
