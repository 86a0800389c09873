//! The objects of one level file become batches, once it is known which sprites show its pictures.

use assetc_runtime::world::YAxis;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::level_files::SharedFiles;
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::memo::Step;
use crate::cache::{Digest, Store, encode};
use crate::import::level::PictureRef;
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
}

/// One level's objects.
#[derive(Serialize, Deserialize)]
pub struct LevelBatch {
    /// The file that holds them. An LDtk project may have one for each level.
    pub file: String,
    pub batch: Digest,
    pub objects: usize,
}

impl Step for Inputs {
    const STAGE: &'static str = "objects";
    const VERSION: u32 = 1;
    type Output = LevelObjects;

    fn blobs(output: &LevelObjects) -> Vec<Digest> {
        output.batches.iter().map(|level| level.batch).collect()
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
    /// Which of its pictures, by their places in its summary, objects show. Others are only named by properties.
    pub shown: Vec<u32>,
}

pub(crate) fn build(
    context: &Context<'_>,
    placed: &PlacedLevel,
    y_axis: YAxis,
    shared: &SharedFiles,
) -> Result<LevelObjects, Stop> {
    let source = &placed.source;
    let inputs = Inputs {
        name: source.file.name.clone(),
        file: source.digest,
        dependencies: Digest::of(&encode(&source.dependencies)),
        offset: placed.offset,
        y_axis,
        sprites: placed.sprites_digest,
    };
    let done = context.memo(None, &inputs, || convert(context, placed, y_axis, shared))?;
    context.journal.keep(&format!("{} {:?} {y_axis:?}", source.file.name, placed.offset), &inputs);
    Ok(done.output)
}

fn convert(
    context: &Context<'_>,
    placed: &PlacedLevel,
    y_axis: YAxis,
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
        let (batch, refused) = level.batch(y_axis, &sprite_of);
        errors.extend(refused);
        names.extend(batch.sprites().into_iter().map(|(name, _)| name));
        batches.push(LevelBatch {
            file: level.file,
            batch: context.store.put(&encode(&batch))?,
            objects: batch.len(),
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
