//! Tiled and LDtk files are imported as the project loads, because their pictures become sprites.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use assetc_runtime::diagnostic::Diagnostic;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Catalogue;
use super::adopted::Wanted;
use super::parts::Part;
use super::pattern::{self, join, split};
use super::tree::{SourceFile, Tree};
use crate::build::steps::imports::Importer;
use crate::build::steps::level_files::LevelFile;
use crate::cache::Digest;
use crate::import::art::ImageSize;
use crate::import::canonical;
use crate::import::level::summary::{LevelsSummary, PictureFile, PicturePart, Summary};
use crate::import::level::{self, IDENTITY, Level, Member};

/// A map or an LDtk project, in its place in a world.
pub struct PlacedLevel {
    pub source: LevelFile,
    pub offset: [f64; 2],
    /// For each of its [parts](Self::parts), the place in the catalogue of the sprite that shows it.
    pub sprites: Vec<Option<usize>>,
    /// Of those sprites' ids and pivots.
    pub sprites_digest: Digest,
}

impl PlacedLevel {
    fn new(source: LevelFile, offset: [f64; 2]) -> Self {
        Self { source, offset, sprites: Vec::new(), sprites_digest: Digest([0; 32]) }
    }

    fn summary(&self) -> &LevelsSummary {
        match &self.source.summary {
            Summary::Levels(summary) => summary,
            _ => unreachable!("only levels are placed"),
        }
    }

    /// Each different part of a picture that it uses.
    pub fn parts(&self) -> impl Iterator<Item = (&PictureFile, &PicturePart)> {
        self.summary()
            .pictures
            .iter()
            .flat_map(|file| file.parts.iter().map(move |part| (file, part)))
    }
}

/// The levels of one world.
pub struct Levels {
    placed: Vec<PlacedLevel>,
    /// Each different picture that they use.
    pub wanted: Vec<Wanted>,
    /// For each level's parts, their places in `wanted`. None if the picture cannot be read.
    places: Vec<Vec<Option<usize>>>,
    pub errors: Vec<Diagnostic>,
}

impl Levels {
    /// Takes the editors' files out of `files`, and imports them.
    pub fn take(files: &mut Vec<SourceFile>, tree: &Mutex<Tree>, importer: &Importer<'_>) -> Self {
        let import =
            |file: &SourceFile| level::may_be_level(&file.name).then(|| importer.level(file, tree));
        let mut imported = files.par_iter().map(import).collect::<Vec<_>>().into_iter();
        let mut named_alone = BTreeMap::new();
        let mut worlds = Vec::new();
        let mut errors = Vec::new();
        files.retain(|file| {
            match imported.next().flatten() {
                None | Some(Ok(LevelFile { summary: Summary::Other, .. })) => return true,
                Some(Ok(LevelFile { summary: Summary::Part, .. })) => {}
                Some(Ok(LevelFile { summary: Summary::Maps(members), .. })) => {
                    worlds.push((file.name.clone(), members))
                }
                Some(Ok(level)) => _ = named_alone.insert(file.name.clone(), level),
                Some(Err(error)) => errors.push(error),
            }
            false
        });

        // A map that is in a Tiled world stands where that puts it, even if it is also named alone.
        let mut placed = place_members(&worlds, &mut named_alone, tree, importer, &mut errors);
        for (name, source) in named_alone {
            let level = PlacedLevel::new(source, [0.0; 2]);
            if !level.summary().has_objects {
                errors.push(no_objects(&name));
            }
            placed.push(level);
        }
        errors.extend(repeated_ids(&placed, importer));

        let mut levels = Self { placed, wanted: Vec::new(), places: Vec::new(), errors };
        levels.find_pictures(tree, importer);
        // Many maps may meet the same error in a tileset.
        let mut seen = BTreeSet::new();
        levels.errors.retain(|error| seen.insert(error.to_string()));
        levels
    }

    fn find_pictures(&mut self, tree: &Mutex<Tree>, importer: &Importer<'_>) {
        let mut files: FxHashMap<&str, Option<(SourceFile, ImageSize, FxHashMap<_, usize>)>> =
            FxHashMap::default();
        for level in &self.placed {
            let mut places = Vec::new();
            for PictureFile { name, place, parts } in &level.summary().pictures {
                let found = files.entry(name).or_insert_with(|| {
                    let file = find(&mut tree.lock().expect("nothing panics with the lock"), name);
                    let file = file.map_err(|error| place.locate(error));
                    let found = file.and_then(|file| {
                        Ok((file.clone(), importer.size(&file)?, FxHashMap::default()))
                    });
                    found.map_err(|error| self.errors.push(error)).ok()
                });
                for part in parts {
                    places.push(found.as_mut().map(|(file, size, known)| {
                        *known.entry((part.area, part.color_key)).or_insert_with(|| {
                            self.wanted.push(wanted(file, size, part));
                            self.wanted.len() - 1
                        })
                    }));
                }
            }
            self.places.push(places);
        }
    }

    /// Gives each level the sprites that show its pictures.
    pub fn with_sprites(mut self, catalogue: &Catalogue) -> Vec<PlacedLevel> {
        let sprites = Vec::from_iter(self.wanted.iter().map(|wanted| catalogue.showing(wanted)));
        self.placed.par_iter_mut().zip(self.places).for_each(|(level, places)| {
            level.sprites = places.into_iter().map(|place| sprites[place?]).collect();
            let mut bytes = Vec::new();
            for sprite in level.sprites.iter().map(|&place| Some(&catalogue.sprites[place?])) {
                let shown = sprite.map(|sprite| (&sprite.id, sprite.style.pivot));
                bytes =
                    postcard::to_extend(&shown, bytes).expect("text and numbers can be serialised");
            }
            level.sprites_digest = Digest::of(&bytes);
        });
        self.placed
    }
}

fn wanted(file: &SourceFile, size: &ImageSize, picture: &PicturePart) -> Wanted {
    let is_whole = picture.area == [0, 0, size.stored[0], size.stored[1]];
    let part = Part {
        frame: Some(0),
        area: if is_whole { None } else { Some(picture.area) },
        color_key: picture.color_key,
        has_guides: false,
        as_stored: size.is_transformed,
    };
    Wanted { file: file.clone(), part, number: picture.number, pivot: picture.pivot }
}

/// The maps of some Tiled worlds, each once.
fn place_members(
    worlds: &[(String, Vec<Member>)],
    named_alone: &mut BTreeMap<String, LevelFile>,
    tree: &Mutex<Tree>,
    importer: &Importer<'_>,
    errors: &mut Vec<Diagnostic>,
) -> Vec<PlacedLevel> {
    let error = |member: &Member, message, hint| {
        member.place.locate(Diagnostic::error("bad-level", message).hint(hint))
    };
    let mut firsts = BTreeMap::<&str, &Member>::new();
    let mut placed = Vec::new();
    for (name, members) in worlds {
        let mut new = Vec::new();
        for member in members {
            match firsts.entry(&member.file) {
                Entry::Vacant(entry) => {
                    new.push((*entry.insert(member), named_alone.remove(&member.file)))
                }
                Entry::Occupied(first) if first.get().offset == member.offset => {}
                Entry::Occupied(first) => {
                    let first = &first.get().place;
                    let message = format!(
                        "`{}` already has a place, at {}:{}",
                        member.file, first.file, first.line
                    );
                    errors.push(error(
                        member,
                        message,
                        "a map can stand in a world once, so place a copy of it",
                    ));
                }
            }
        }
        let import = |(member, imported): (&Member, Option<LevelFile>)| {
            let source = match imported {
                Some(source) => source,
                None => {
                    let file =
                        find(&mut tree.lock().expect("nothing panics with the lock"), &member.file);
                    importer.level(&file.map_err(|error| member.place.locate(error))?, tree)?
                }
            };
            if !matches!(source.summary, Summary::Levels(_)) {
                return Err(error(
                    member,
                    format!("`{}` is not a map", member.file),
                    "list only maps in a world",
                ));
            }
            Ok(PlacedLevel::new(source, member.offset))
        };
        let maps: Vec<_> = new.into_par_iter().map(import).collect();
        let empty = maps.iter().flatten().filter(|map| !map.summary().has_objects);
        if empty.count() == members.len() {
            errors.push(no_objects(name));
        }
        for map in maps {
            match map {
                Ok(map) => placed.push(map),
                Err(error) => errors.push(error),
            }
        }
    }
    placed
}

fn no_objects(file: &str) -> Diagnostic {
    let hint = "only object layers and entities are imported: add some, or leave the file out";
    Diagnostic::warning("empty-level", "this level gives no objects").in_file(file).hint(hint)
}

/// For each level, the first object whose id an earlier one has.
fn repeated_ids(placed: &[PlacedLevel], importer: &Importer<'_>) -> Vec<Diagnostic> {
    let mut files_by_identity = FxHashMap::<&str, usize>::default();
    for identity in placed.iter().flat_map(|level| &level.summary().identities) {
        *files_by_identity.entry(identity).or_default() += 1;
    }
    // Only these need to be parsed.
    let may_repeat = |level: &&PlacedLevel| {
        let summary = level.summary();
        summary.has_repeated_ids
            || summary.identities.iter().any(|identity| files_by_identity[&**identity] > 1)
    };
    let levels: Vec<Level> =
        placed.iter().filter(may_repeat).flat_map(|level| importer.levels(&level.source)).collect();

    let mut seen = BTreeMap::new();
    let mut errors = Vec::new();
    for level in &levels {
        for object in &level.objects {
            let Some(id) = &object.id else { continue };
            let Some((file, line)) = seen.insert((&level.identity, id), (&level.file, object.line))
            else {
                continue;
            };
            let hint = if *file == level.file {
                "cut one of them and paste it again in the editor, for a new id".to_owned()
            } else {
                format!(
                    "both files are known as `{}`: leave one out, or give it its own `{IDENTITY}`",
                    level.identity
                )
            };
            let message = format!("the id {id} is already used at {file}:{line}");
            let error = Diagnostic::error("duplicate-object-id", message).hint(hint);
            errors.push(error.in_file(&level.file).at_line(object.line));
            break;
        }
    }
    errors
}

/// Finds a file that a level names.
pub fn find(tree: &mut Tree, name: &str) -> Result<SourceFile, Diagnostic> {
    let hint = "put the file back, or choose it again in the editor";
    tree.find(name, false).map_err(|miss| miss.explain(name, || tree.respell(name), hint))
}

/// The name of the file that the file `from` refers to as `written`.
pub fn linked_name(from: &str, written: &str) -> Result<String, Diagnostic> {
    let hint = "move the file into the project, and choose it again in the editor";
    // Checked alone first, because an absolute path no longer looks so once it is joined.
    pattern::normalise(written).map_err(|error| error.hint(hint))?;
    pattern::normalise(&join(split(from).0, &canonical(written)))
}
