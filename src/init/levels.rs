//! Finding the maps and placement tables that become worlds.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use assetc_pipeline::build::steps::imports::Importer;
use assetc_pipeline::import::placements;
use assetc_pipeline::import::text::{UTF_8, encoding_named};
use assetc_pipeline::project::{Catalogue, Project, SourceFile, profile};
use assetc_runtime::diagnostic::Diagnostic;

use super::{Plan, cannot_write, manifest, names};

/// Map extensions, in order of preference for a map that was saved in several formats.
const MAPS: [&str; 5] = ["world", "ldtk", "tmx", "tmj", "json"];
const TABLES: [&str; 4] = ["csv", "tsv", "jsonl", "ndjson"];

pub struct PlannedWorld {
    pub name: String,
    pub file: String,
    /// Why the world would not build. If set, the world is commented out in the manifest.
    pub error: Option<String>,
}

impl PlannedWorld {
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

/// Returns a world for each map that no other map includes, and the tileset images that they use.
pub fn maps(
    root: &Path,
    files: &[&SourceFile],
    damaged: &BTreeMap<String, String>,
) -> Result<(Vec<PlannedWorld>, BTreeSet<String>), Diagnostic> {
    let rank = |file: &SourceFile| MAPS.iter().position(|map| *map == names::extension(&file.name));
    let mut maps: Vec<_> = files.iter().filter_map(|file| Some((rank(file)?, *file))).collect();
    maps.retain(|(_, file)| names::extension(&file.name) != "json" || is_tiled_map(file));
    maps.sort_by_key(|(rank, file)| (*rank, file.name.len()));
    let mut worlds = Vec::new();
    let mut sheets = BTreeSet::new();
    let mut stems = BTreeSet::new();
    for (_, file) in maps {
        // `harbour.flat.tmj` is an export of `harbour.tmx`, but `level.2.tmx` is its own map.
        let stem = names::stem(&file.name);
        let is_other_form = stems.contains(stem)
            || stems.contains(names::stem(stem)) && !stem.ends_with(char::is_numeric);
        if is_other_form {
            continue;
        }
        let mut world = PlannedWorld::of(file);
        let (project, diagnostics) = load(root, &manifest::world(&world))?;
        let sources = || project.iter().flat_map(Project::sources).map(|file| &file.name);
        if let Some(error) = diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            world.error = Some(error.to_string());
        } else if let Some(name) = sources().find(|name| damaged.contains_key(*name)) {
            world.error = Some(format!("it uses {name}"));
        }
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

/// Among the JSON files of a game, only Tiled's maps have both of these keys.
fn is_tiled_map(file: &SourceFile) -> bool {
    let bytes = assetc_pipeline::disk::read(&file.path).unwrap_or_default();
    let has = |key: &str| memchr::memmem::find(&bytes, key.as_bytes()).is_some();
    has("\"tiledversion\"") && has("\"tilesets\"")
}

/// Returns a world for each table of objects. Other tables are ignored.
pub fn tables(
    root: &Path,
    files: &[&SourceFile],
    plan: &Plan,
) -> Result<Vec<PlannedWorld>, Diagnostic> {
    let is_table = |file: &&&SourceFile| TABLES.contains(&&*names::extension(&file.name));
    let tables: Vec<_> = files.iter().filter(is_table).collect();
    if tables.is_empty() {
        return Ok(Vec::new());
    }
    let (project, _) = load(root, &manifest::text(plan))?;
    let Some(Project { catalogue, .. }) = project else { return Ok(Vec::new()) };
    Ok(tables.into_iter().filter_map(|file| table(file, &catalogue)).collect())
}

fn table(file: &SourceFile, catalogue: &Catalogue) -> Option<PlannedWorld> {
    let read = |encoding, decimal| {
        let input = assetc_pipeline::disk::open(&file.path).ok()?;
        placements::read(input, encoding, decimal, |batch| (batch.len(), batch.sprites())).ok()
    };
    let first = read(UTF_8, None)?;
    let reading = if first.reread_with.is_some() { read(UTF_8, first.reread_with)? } else { first };
    // Any bytes are valid Latin-1, so that shows whether a file that is not UTF-8 has objects.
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
    Some(PlannedWorld { error, ..PlannedWorld::of(file) })
}

/// Loads the text of a manifest from a temporary file, to find out what a build would say about it.
fn load(root: &Path, text: &str) -> Result<(Option<Project>, Vec<Diagnostic>), Diagnostic> {
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(root)?;
        draft.write_all(text.as_bytes()).map(|()| draft)
    };
    let draft = write().map_err(|error| cannot_write(root, &error))?;
    let no_output = draft.path().with_extension("out");
    let (project, mut diagnostics) =
        Project::load(draft.path(), profile::DEFAULT, Some(&no_output), &Importer::default());
    let name = draft.path().file_name().and_then(|name| name.to_str());
    // The temporary file's name would mean nothing to the user.
    for diagnostic in &mut diagnostics {
        if diagnostic.file.as_deref() == name {
            diagnostic.file = None;
        }
    }
    Ok((project, diagnostics))
}

/// Sorts worlds, and numbers those that would share a name.
pub fn make_names_unique(worlds: &mut [PlannedWorld]) {
    worlds.sort_by(|a, b| a.file.cmp(&b.file));
    let mut taken = BTreeSet::new();
    for world in worlds {
        let mut name = world.name.clone();
        let mut number = 1;
        while !taken.insert(name.to_lowercase()) {
            number += 1;
            name = format!("{}_{number}", world.name);
        }
        world.name = name;
    }
}
