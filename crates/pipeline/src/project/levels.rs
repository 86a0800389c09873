//! Tiled and LDtk files are read as the project loads, because their pictures become sprites.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::YAxis;

use super::adopted::Wanted;
use super::parts::Part;
use super::pattern::{join, split};
use super::tree::{SourceFile, Tree};
use super::{Catalogue, pattern};
use crate::import::art::Measured;
use crate::import::level::{Contents, Files, IDENTITY, Level, Member, Picture};
use crate::import::{canonical, level};
use crate::world_writer::Batch;

/// The levels of one world.
#[derive(Default)]
pub struct Levels {
    levels: Vec<Level>,
    /// The file of each picture that they use; none if it cannot be read.
    pictures: BTreeMap<String, Option<(SourceFile, Measured)>>,
}

impl Levels {
    /// Takes the editors' files out of `files`, and reads them.
    pub fn take(
        files: &mut Vec<SourceFile>,
        tree: &mut Tree,
        faults: &mut Vec<Diagnostic>,
    ) -> Self {
        let first_error = faults.len();
        let (mut by_file, mut worlds) = (BTreeMap::new(), Vec::new());
        files.retain(|file| {
            if !level::may_be_level(&file.name) {
                return true;
            }
            match tree.read(file).and_then(|bytes| level::read(&file.name, &bytes, tree)) {
                Ok(None) => return true,
                Ok(Some(Contents::Levels(levels))) => _ = by_file.insert(file.name.clone(), levels),
                Ok(Some(Contents::Maps(members))) => worlds.push((file.name.clone(), members)),
                Ok(Some(Contents::Part)) => {}
                Err(fault) => faults.push(fault),
            }
            false
        });

        // A map that is in a Tiled world stands where that puts it, even if it is also named alone.
        let (mut levels, mut placed) = (Vec::new(), BTreeMap::new());
        for (name, members) in &worlds {
            let mut is_barren = true;
            for member in members {
                let outcome = read_member(member, &mut placed, &mut by_file, tree);
                is_barren &= matches!(&outcome, Ok(Some(maps)) if are_empty(maps));
                match outcome {
                    Ok(maps) => levels.extend(maps.into_iter().flatten()),
                    Err(fault) => faults.push(fault),
                }
            }
            faults.extend(is_barren.then(|| no_objects(name)));
        }
        for (name, found) in by_file {
            faults.extend(are_empty(&found).then(|| no_objects(&name)));
            levels.extend(found);
        }
        faults.extend(repeated_ids(&levels));

        let mut pictures = BTreeMap::new();
        for Picture { file, place, .. } in levels.iter().flat_map(Level::pictures) {
            if !pictures.contains_key(file) {
                let found = find(tree, file).map_err(|error| place.locate(error));
                let measured = found.and_then(|file| tree.measure(&file).map(|size| (file, size)));
                pictures.insert(file.clone(), measured.map_err(|error| faults.push(error)).ok());
            }
        }

        // Many maps may meet the same error in a tileset.
        let mut seen = BTreeSet::new();
        let mut errors = faults.split_off(first_error);
        errors.retain(|error| seen.insert(error.to_string()));
        faults.append(&mut errors);
        Self { levels, pictures }
    }

    /// Each different picture that the levels use.
    pub fn wanted(&self) -> impl Iterator<Item = Wanted> {
        let mut seen = BTreeSet::new();
        let pictures = self.levels.iter().flat_map(Level::pictures);
        pictures
            .filter(move |picture| seen.insert((&picture.file, picture.area, picture.color_key)))
            .filter_map(|picture| self.want(picture))
    }

    fn want(&self, picture: &Picture) -> Option<Wanted> {
        let (file, size) = self.pictures.get(&picture.file)?.as_ref()?;
        let part = Part {
            frame: Some(0),
            area: Some(picture.area).filter(|area| *area != [0, 0, size.stored[0], size.stored[1]]),
            color_key: picture.color_key,
            has_guides: false,
            as_stored: size.is_transformed,
        };
        Some(Wanted { file: file.clone(), part, number: picture.number, pivot: picture.pivot })
    }

    /// The objects of each file.
    pub fn batches(
        &self,
        y_axis: YAxis,
        catalogue: &Catalogue,
        faults: &mut Vec<Diagnostic>,
    ) -> BTreeMap<String, Vec<Batch>> {
        let sprites = |picture: &Picture| {
            let sprite = catalogue.showing(&self.want(picture)?)?;
            Some((&*sprite.id, sprite.style.pivot))
        };
        let mut batches = BTreeMap::<_, Vec<_>>::new();
        for level in &self.levels {
            let (batch, refused) = level.batch(y_axis, &sprites);
            batches.entry(level.file.clone()).or_default().push(batch);
            faults.extend(refused);
        }
        batches
    }
}

/// Gives none for a map that already stands in that place.
fn read_member<'m>(
    member: &'m Member,
    placed: &mut BTreeMap<&'m str, &'m Member>,
    named_alone: &mut BTreeMap<String, Vec<Level>>,
    tree: &mut Tree,
) -> Result<Option<Vec<Level>>, Diagnostic> {
    let Member { file, offset, place } = member;
    let fault = |message, hint| place.locate(Diagnostic::error("bad-level", message).hint(hint));
    match placed.entry(file) {
        Entry::Vacant(entry) => _ = entry.insert(member),
        Entry::Occupied(first) if first.get().offset == *offset => return Ok(None),
        Entry::Occupied(first) => {
            let first = &first.get().place;
            let message = format!("`{file}` already has a place, at {}:{}", first.file, first.line);
            return Err(fault(message, "a map can stand in a world once, so place a copy of it"));
        }
    }
    let contents = match named_alone.remove(file) {
        Some(levels) => Some(Contents::Levels(levels)),
        None => {
            let bytes = Files::read(tree, file).map_err(|fault| place.locate(fault))?;
            level::read(file, &bytes, tree)?
        }
    };
    let Some(Contents::Levels(mut levels)) = contents else {
        return Err(fault(format!("`{file}` is not a map"), "list only maps in a world"));
    };
    levels.iter_mut().for_each(|level| level.offset = *offset);
    Ok(Some(levels))
}

fn are_empty(levels: &[Level]) -> bool {
    levels.iter().all(|level| level.objects.is_empty())
}

fn no_objects(file: &str) -> Diagnostic {
    let hint = "only object layers and entities are imported: add some, or leave the file out";
    Diagnostic::warning("empty-level", "this level gives no objects").in_file(file).hint(hint)
}

/// For each level, the first object whose id an earlier one has.
fn repeated_ids(levels: &[Level]) -> Vec<Diagnostic> {
    let mut seen = BTreeMap::new();
    let first_repeat = |level: &'_ Level, id: &str, line, (file, first): (&str, u32)| {
        let hint = match file == level.file {
            true => "cut one of them and paste it again in the editor, for a new id".to_owned(),
            false => format!(
                "both files are known as `{}`: leave one out, or give it its own `{IDENTITY}`",
                level.identity
            ),
        };
        let message = format!("the id {id} is already used at {file}:{first}");
        let fault = Diagnostic::error("duplicate-object-id", message).hint(hint);
        level::Place { file: level.file.clone(), line }.locate(fault)
    };
    let mut faults = Vec::new();
    for level in levels {
        faults.extend(level.objects.iter().find_map(|object| {
            let id = object.id.as_ref()?;
            let first = seen.insert((&level.identity, id), (&*level.file, object.line))?;
            Some(first_repeat(level, id, object.line, first))
        }));
    }
    faults
}

fn find(tree: &mut Tree, name: &str) -> Result<SourceFile, Diagnostic> {
    let hint = "put the file back, or choose it again in the editor";
    tree.find(name, false).map_err(|miss| miss.explain(name, || tree.respell(name), hint))
}

impl Files for Tree {
    fn name(&self, from: &str, written: &str) -> Result<String, Diagnostic> {
        let hint = "move the file into the project, and choose it again in the editor";
        // Checked alone first, because an absolute path no longer looks so once it is joined.
        pattern::normalise(written).map_err(|fault| fault.hint(hint))?;
        pattern::normalise(&join(split(from).0, &canonical(written)))
    }

    fn read(&mut self, name: &str) -> Result<Vec<u8>, Diagnostic> {
        let file = find(self, name)?;
        Tree::read(self, &file)
    }

    fn picture_size(&mut self, name: &str) -> Option<[u32; 2]> {
        let file = self.find(name, false).ok()?;
        Some(self.measure(&file).ok()?.stored)
    }

    fn beside(&mut self, name: &str) -> Vec<String> {
        self.walk(split(name).0, "", 1).into_iter().flatten().map(|file| file.name).collect()
    }
}
