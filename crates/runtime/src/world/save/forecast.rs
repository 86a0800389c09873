//! Which objects a patch would orphan, for `assetc diff`. It follows the same steps as a save.

use std::collections::BTreeMap;

use super::matching::{self, Describer, Fingerprint, LayerFingerprint, LevelList};
use super::matching::{
    MAX_COMPLETE, Neighbours, OldWorld, Patch, Sample, SpriteRenames, WorldList,
};
use super::sprites::{SpriteChanges, Sprites};
use crate::index::Index;
use crate::world::{GIVEN_IDS, Result, World};

/// One build's index, and those of its worlds that the other build lacks or has differently.
pub struct Side<'a> {
    pub index: &'a Index,
    pub worlds: &'a BTreeMap<&'a str, World<'a>>,
}

/// What a patch does to the saved changes of one old world.
pub struct Forecast {
    /// The name of the world that gets them, if there is one.
    pub world: Option<String>,
    /// The sorted ids of the old objects whose changes would be orphaned.
    pub objects: Vec<u64>,
    /// The numbers of the old tile layers whose changes would be.
    pub layers: Vec<usize>,
}

/// Returns a forecast for each of the old worlds, in order.
pub fn forecast(old: &Side<'_>, new: &Side<'_>) -> Result<Vec<Forecast>> {
    let old_sprites = Sprites::of_index(old.index);
    let mut renamed = BTreeMap::new();
    if let Some(world) = new.worlds.values().next() {
        let names = old.index.sprites.keys().chain(old.index.animations.keys());
        let records =
            names.filter_map(|name| Some((name.clone(), old_sprites.record(name, false)?)));
        renamed =
            SpriteChanges::find(records.collect(), &Sprites::of_index(new.index), world)?.renamed;
    }
    let renames = SpriteRenames::new(&renamed);

    let mut olds = Vec::new();
    for (&name, world) in old.worlds {
        let objects = describe(world, 0..world.len().min(MAX_COMPLETE) as u32, &renames)?;
        olds.push(OldWorld { name: Some(name.to_owned()), sample: Sample::new(&objects) });
    }
    let changed = new.worlds.iter().map(|(&name, world)| (name, world)).collect();
    let (before, after) = (&WorldList::of(old.index), &WorldList::of(new.index));
    let names = matching::assign(&olds, &Patch { before, after, changed })?;

    let mut forecasts = Vec::new();
    for (old_world, name) in old.worlds.values().zip(names) {
        let mut new_world = name.as_ref().and_then(|name| new.worlds.get(&**name));
        if let Some(world) = new_world
            && world.project()? != old_world.project()?
            && !world
                .level_table()?
                .previous_names
                .project
                .contains(&old_world.project()?.to_owned())
        {
            new_world = None;
        }
        let (objects, layers) = match new_world {
            Some(new_world) => orphans(old_world, new_world, &renames)?,
            None => {
                let ids = old_world.by_id().map(|object| Ok(object?.id()));
                let layers = layer_prints(old_world)?.into_iter().map(|(number, _)| number);
                (ids.collect::<Result<_>>()?, layers.collect())
            }
        };
        forecasts.push(Forecast { world: name.filter(|_| new_world.is_some()), objects, layers });
    }
    Ok(forecasts)
}

fn orphans(
    old: &World<'_>,
    new: &World<'_>,
    renames: &SpriteRenames,
) -> Result<(Vec<u64>, Vec<usize>)> {
    let is_complete = old.len() <= MAX_COMPLETE;
    let olds = if is_complete {
        describe(old, 0..old.len() as u32, renames)?
    } else {
        touched(old, new, renames)?
    };
    let matches = matching::find_again(&olds, is_complete, &LevelList::of(old)?, new)?;
    let lost = olds.iter().zip(&matches.slots).filter(|(_, slot)| slot.is_none());
    let mut ids = Vec::from_iter(lost.map(|(old, _)| old.id));
    ids.sort_unstable();
    let mut layers = Vec::new();
    for (number, print) in layer_prints(old)? {
        if print.find_again(new, Some(&matches))?.is_none() {
            layers.push(number);
        }
    }
    Ok((ids, layers))
}

/// In a large world, describes only the objects that the patch has touched, with their neighbours.
fn touched(old: &World<'_>, new: &World<'_>, renames: &SpriteRenames) -> Result<Vec<Fingerprint>> {
    let mut describers = [Describer::new(old)?, Describer::new(new)?];
    let mut neighbours = Neighbours::new(old);
    let mut slots = Vec::new();
    let mut reaches = BTreeMap::new();
    for slot in 0..old.len() {
        let built = old.built(slot)?;
        if let Some(same_id) = new.find(built.id())?
            && renames
                .apply(describers[0].describe(&built)?)
                .is_unchanged(&describers[1].describe(&same_id)?)
        {
            continue;
        }
        slots.push(built.slot);
        if !GIVEN_IDS.contains(&built.id()) {
            reaches.insert(built.slot, neighbours.find(&built, &mut slots)?);
        }
    }
    slots.sort_unstable();
    slots.dedup();
    let mut prints = describe(old, slots, renames)?;
    for print in &mut prints {
        print.reach = reaches.get(&print.slot).copied().unwrap_or(print.reach);
    }
    Ok(prints)
}

fn describe(
    world: &World<'_>,
    slots: impl IntoIterator<Item = u32>,
    renames: &SpriteRenames,
) -> Result<Vec<Fingerprint>> {
    let mut describer = Describer::new(world)?;
    let describe = |slot| Ok(renames.apply(describer.describe(&world.built(slot as usize)?)?));
    slots.into_iter().map(describe).collect()
}

fn layer_prints(world: &World<'_>) -> Result<Vec<(usize, LayerFingerprint)>> {
    let mut prints = Vec::new();
    for layer in world.layers()? {
        if let Some(tiles) = layer.tile_layer() {
            prints.push((layer.number, LayerFingerprint::of(world, layer, tiles)?));
        }
    }
    Ok(prints)
}
