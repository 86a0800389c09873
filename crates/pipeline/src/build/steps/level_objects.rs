//! One level file becomes batches of objects, tables and cells, once it is known which sprites show its pictures.

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::levels::{LevelTable, Signature};
use assetc_runtime::world::{Layer, YAxis};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::level_files::SharedFiles;
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::memo::Step;
use crate::cache::{Digest, Store, StoreError, encode};
use crate::import::level::{ClassSprites, Converter, PictureRef};
use crate::project::World;
use crate::project::levels::PlacedLevel;

#[derive(Serialize, Deserialize)]
struct Inputs {
    name: String,
    file: Digest,
    /// The hash of what it read from other files.
    dependencies: Digest,
    offset: [f64; 2],
    y_axis: YAxis,
    /// The hash of the id and the pivot of the sprite for each of its pictures.
    sprites: Digest,
    /// For the classes that it has objects of.
    classes: ClassSprites,
}

/// One level, ready to be added to a world.
#[derive(Serialize, Deserialize)]
pub struct LevelBatch {
    /// The file that holds it. An LDtk project may have one for each level.
    pub file: String,
    pub batch: Digest,
    pub objects: usize,
    /// Its own levels section, and the cells section that goes with that.
    table: Digest,
    pub cells: Digest,
    pub cell_count: u64,
    pub signature: Signature,
}

impl LevelBatch {
    pub fn table(&self, store: &Store) -> Result<LevelTable, StoreError> {
        LevelTable::parse(&store.get(self.table)?).map_err(|_| StoreError::Damaged)
    }
}

impl Step for Inputs {
    const STAGE: &'static str = "objects";
    const VERSION: u32 = 4;
    type Output = LevelObjects;

    fn blobs(output: &LevelObjects) -> Vec<Digest> {
        output.batches.iter().flat_map(|level| [level.batch, level.table, level.cells]).collect()
    }

    fn validate(&self, output: &LevelObjects, store: &Store) -> bool {
        let fits = |level: &LevelBatch| {
            store.size_of(level.batch).is_some_and(|size| level.objects as u64 <= size)
        };
        output.batches.iter().all(fits)
    }
}

#[derive(Serialize, Deserialize)]
pub struct LevelObjects {
    pub batches: Vec<LevelBatch>,
    /// Which of its pictures, by their places in its summary, objects show.
    pub shown: Vec<u32>,
}

pub(crate) fn build(
    context: &Context<'_>,
    placed: &PlacedLevel,
    world: &World,
    shared: &SharedFiles,
) -> Result<LevelObjects, Stop> {
    let source = &placed.source;
    let y_axis = world.y_axis;
    let mut classes = world.classes.clone();
    classes.retain(|class, _| placed.summary().classes.contains(class));
    let inputs = Inputs {
        name: source.file.name.clone(),
        file: source.digest,
        dependencies: Digest::of(&encode(&source.dependencies)),
        offset: placed.offset,
        y_axis,
        sprites: placed.sprites_digest,
        classes,
    };
    let name = format!("{} {:?} {y_axis:?}", source.file.name, placed.offset);
    context.memo_quietly(&name, &inputs, || convert(context, placed, &inputs, shared))
}

fn convert(
    context: &Context<'_>,
    placed: &PlacedLevel,
    inputs: &Inputs,
    shared: &SharedFiles,
) -> Result<LevelObjects, Stop> {
    let sprite_at = |place: usize| Some(&context.project.catalogue.sprites[placed.sprites[place]?]);
    let mut places = FxHashMap::default();
    for (place, (file, part)) in placed.parts().enumerate() {
        places.insert((&*file.name, part.area, part.color_key), place);
    }
    let sprite_of = |picture: &PictureRef| {
        let sprite = sprite_at(*places.get(&(&*picture.file, picture.area, picture.color_key))?)?;
        Some((&*sprite.id, sprite.style.pivot))
    };

    let mut batches = Vec::new();
    let mut names = rustc_hash::FxHashSet::default();
    let mut errors = Vec::new();
    for mut level in placed.source.levels(context.inputs, shared)? {
        level.offset = placed.offset;
        let Inputs { y_axis, ref classes, .. } = *inputs;
        let converter = Converter { level: &level, y_axis, sprites: &sprite_of, classes };
        let (batch, styles) = converter.batch(&mut errors);
        let (table, cells) = converter.table();
        let table = LevelTable { styles, ..table };
        let json = serde_json::to_vec(&table).expect("our own types can be serialised");
        // JSON cannot hold the infinity that absurd sizes and offsets can add up to.
        if LevelTable::parse(&json).is_err() {
            let error = Diagnostic::error("bad-level", "a size or an offset here is out of range");
            errors.push(error.in_file(&level.file).hint("keep them below 1e15"));
        }
        names.extend(batch.sprites().into_iter().map(|(name, _)| name));
        batches.push(LevelBatch {
            file: level.file,
            batch: context.store.put(&encode(&batch))?,
            objects: batch.len(),
            table: context.store.put(&json)?,
            cells: context.store.put(&cells)?,
            signature: table.signatures[0],
            cell_count: table
                .layers
                .iter()
                .filter_map(Layer::tile_layer)
                .map(|tiles| tiles.count)
                .sum(),
        });
    }
    if !errors.is_empty() {
        return Err(Stop::Errors(errors));
    }
    let is_shown =
        |&place: &usize| sprite_at(place).is_some_and(|sprite| names.contains(&sprite.id));
    let shown = (0..placed.sprites.len()).filter(is_shown).map(|place| place as u32).collect();
    Ok(LevelObjects { batches, shown })
}
