//! Applying a world's changes to a new build of it. Every record of its section is written again.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::catalog::Section;
use super::change::Change;
use super::change_set::ChangedObject;
use super::changed_layer::{FIRST_ORPHAN, StoredLayer};
use super::encoding::{Input, malformed};
use super::keys::{self, SectionId, Table};
use super::matching::{self, Fingerprint, LevelList, Matches, SpriteRenames};
use super::orphans::Orphan;
use super::section_writer::SectionWriter;
use super::sprites::{SpriteChanges, Sprites};
use super::store::{Transaction, Tree};
use crate::world::{RUNTIME_IDS, Result, World};

/// How many objects are written at a time.
const BATCH_SIZE: usize = 1 << 15;

pub fn rebase(
    transaction: &mut Transaction<'_>,
    section: &mut Section,
    world: &World<'_>,
    sprites: &Sprites,
    sprite_changes: &SpriteChanges,
) -> Result<()> {
    let id = section.id;
    let renames = SpriteRenames::new(&sprite_changes.renamed);
    let mut olds = read_fingerprints(transaction, id, &renames, usize::MAX)?;
    // Each change comes with the index of its fingerprint, or with its id if it was inserted.
    let mut changes = Vec::new();
    transaction.scan(&id.table(Table::Changes), |key, record| {
        let (mut change, head) = Change::read(record)?;
        change.update_sprite(&sprite_changes.updates);
        let mut handle = keys::number(key)?;
        if !RUNTIME_IDS.contains(&handle) {
            let index = olds
                .binary_search_by_key(&handle, |old| old.slot.into())
                .map_err(|_| malformed())?;
            olds[index].reach = head.reach;
            handle = index as u64;
        }
        changes.push((handle, change));
        Ok(())
    })?;
    let read_levels = |record: &[u8]| LevelList::read(&mut Input(record));
    let levels = transaction.get(&id.table(Table::Levels), read_levels)?.unwrap_or_default();
    let matches = matching::find_again(&olds, section.is_complete, &levels, world)?;

    let mut orphans = Vec::new();
    let mut placed = Vec::with_capacity(changes.len());
    let mut taken = FxHashSet::default();
    let old_orphans = Orphan::read_all(transaction, id)?;
    if !old_orphans.is_empty() {
        let built = changes.iter().filter(|(handle, _)| !RUNTIME_IDS.contains(handle));
        taken.extend(built.filter_map(|(index, _)| matches.slots[*index as usize]));
    }
    for mut orphan in old_orphans {
        let old_kind = orphan.print.as_ref().map(|print| print.kind);
        orphan.print = orphan.print.map(|print| renames.apply(print));
        let was_renamed = old_kind != orphan.print.as_ref().map(|print| print.kind);
        orphan.change.update_sprite(&sprite_changes.updates);
        match matching::find_orphan(orphan.id, orphan.print.as_ref(), was_renamed, world)? {
            Some(slot) if taken.insert(slot) => placed.push((slot.into(), orphan.change)),
            _ => orphans.push(orphan),
        }
    }
    for (handle, change) in changes {
        if RUNTIME_IDS.contains(&handle) {
            placed.push((handle, change));
        } else if let Some(slot) = matches.slots[handle as usize] {
            placed.push((slot.into(), change));
        } else {
            let print = olds[handle as usize].clone();
            orphans.push(Orphan { id: print.id, print: Some(print), change });
        }
    }
    drop(olds);
    placed.sort_by_key(|(handle, _)| *handle);
    let layers = rebase_layers(transaction, id, world, &matches, &sprite_changes.renamed)?;

    transaction.delete_all(&id.prefix())?;
    for (orphan, number) in orphans.iter().zip(0..) {
        orphan.write(transaction, id, number);
    }
    sprite_changes.write_records(transaction, id);
    transaction.flush()?;
    section.base = world.hash();
    section.is_complete = false;
    let mut writer = SectionWriter { section, world, sprites, may_replace: false };
    writer.write(transaction, &[], &layers)?;
    for batch in placed.chunks(BATCH_SIZE) {
        let mut objects = Vec::with_capacity(batch.len());
        for (handle, change) in batch {
            let slot = Some(*handle as usize).filter(|_| !RUNTIME_IDS.contains(handle));
            let base = slot.map(|slot| world.built(slot)).transpose()?;
            let id = base.map_or(*handle, |built| built.id());
            objects.push(ChangedObject::new(id, base, change.clone(), world.y_axis())?);
        }
        writer.write(transaction, &Vec::from_iter(&objects), &[])?;
    }
    Ok(())
}

/// Reads up to `limit` of a section's fingerprints, sorted by slot.
pub fn read_fingerprints(
    tree: &impl Tree,
    section: SectionId,
    renames: &SpriteRenames,
    limit: usize,
) -> Result<Vec<Fingerprint>> {
    let mut prints = Vec::new();
    tree.scan_while(&section.table(Table::Fingerprints), |key, record| {
        prints
            .push(renames.apply(Fingerprint::read(&mut Input(record), keys::number(key)? as u32)?));
        Ok(prints.len() < limit)
    })?;
    Ok(prints)
}

/// Returns the changed layers under their new numbers.
fn rebase_layers(
    tree: &impl Tree,
    section: SectionId,
    world: &World<'_>,
    matches: &Matches,
    renamed_sprites: &BTreeMap<String, String>,
) -> Result<Vec<(u32, StoredLayer)>> {
    let mut layers = Vec::<(u32, StoredLayer)>::new();
    for (old_number, mut layer) in StoredLayer::read_all(tree, section, true)? {
        for sprite in layer.palette.iter_mut().filter_map(|content| content.sprite.as_mut()) {
            if let Some(new_name) = renamed_sprites.get(sprite) {
                sprite.clone_from(new_name);
            }
        }
        let matches = Some(matches).filter(|_| old_number < FIRST_ORPHAN);
        let mut number = FIRST_ORPHAN + layers.len() as u32;
        if let Some((found, shift)) = layer.print.find_again(world, matches)?
            && layers.iter().all(|(taken, _)| *taken as usize != found)
        {
            let new = &world.layers()?[found];
            let tiles = new.tile_layer().expect("only tile layers are found");
            layer.print = matching::LayerFingerprint::of(world, new, tiles)?;
            layer.shift(shift);
            number = found as u32;
        }
        layers.push((number, layer));
    }
    Ok(layers)
}
