//! Finding a world's old objects in a new build: first those that plainly have not changed, and
//! then the rest, by ever weaker evidence.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::fingerprint::{Describer, Fingerprint};
use super::known_levels::{KnownLevels, LevelList};
use super::levels::{self, Home, Judge};
use super::pairing::Pairing;
use super::rules::Rules;
use super::{MAX_COMPLETE, MAX_NUDGE, neighbours};
use crate::world::id_search::Finder;
use crate::world::{GIVEN_IDS, Result, World};

pub struct Matches {
    /// For each old object, the slot of the new one that it is.
    pub slots: Vec<Option<u32>>,
    /// For each old level that is not gone, where it is now.
    pub homes: FxHashMap<u32, Home>,
    pub known: KnownLevels,
}

/// `is_complete` says whether `olds` are all the objects of the old world.
pub fn find_again(
    olds: &[Fingerprint],
    is_complete: bool,
    old_levels: &LevelList,
    world: &World<'_>,
) -> Result<Matches> {
    let known = KnownLevels::new(old_levels, olds, world)?;
    let mut describer = Describer::new(world)?;
    let mut finder = Finder::new(world);
    let mut slots = vec![None; olds.len()];
    let mut new_traits = FxHashSet::default();
    let mut by_level = BTreeMap::<u32, LevelCheck>::new();
    for (index, old) in olds.iter().enumerate() {
        let new = finder.find(old.id)?.map(|built| describer.describe(&built)).transpose()?;
        new_traits.extend(new.iter().flat_map(|new| &new.traits).map(|(key, _)| *key));
        // An editor's id that is the same in another file was pinned, or is unique in an LDtk project.
        let has_changed_file =
            |new: &Fingerprint| old.editor_id != 0 && new.level != old.level && old.resembles(new);
        if GIVEN_IDS.contains(&old.id) || new.as_ref().is_some_and(has_changed_file) {
            slots[index] = new.map(|new| new.slot);
        } else {
            by_level.entry(old.level).or_default().add(index, old, new);
        }
    }

    let mut homes = FxHashMap::default();
    let mut unsettled = Vec::new();
    by_level.retain(|&level, check| {
        let is_intact = check.is_intact() && known.first_choice(level) == Some(level);
        if is_intact {
            homes.insert(level, Home::unchanged(level));
        }
        for &(index, slot) in &check.olds {
            match slot {
                Some(slot) if is_intact => slots[index] = Some(slot),
                _ => unsettled.push(index),
            }
        }
        !is_intact
    });
    if unsettled.is_empty() {
        return Ok(Matches { slots, homes, known });
    }

    let is_complete = is_complete && world.len() <= 4 * MAX_COMPLETE;
    let news = candidates(olds, &mut unsettled, &slots, is_complete, world, &mut describer)?;
    new_traits.extend(news.iter().flat_map(|new| &new.traits).map(|(key, _)| *key));
    let mut pairing = Pairing::new(olds, unsettled, slots, news);
    if !by_level.is_empty() {
        let judge = Judge::new(&pairing, &known, is_complete);
        for (level, check) in by_level {
            let own = Vec::from_iter(check.olds.iter().map(|&(index, _)| &olds[index]));
            if let Some(home) = judge.home(level, &own) {
                homes.insert(level, home);
            }
        }
        levels::keep_best_claims(&mut homes, &known);
    }
    Rules::new(&pairing, &homes, &known, &new_traits, is_complete).apply(&mut pairing);
    Ok(Matches { slots: pairing.slots, homes, known })
}

/// What the new world has under the ids of one level's objects.
#[derive(Default)]
struct LevelCheck {
    /// The index of each old object, and its new slot if it is unchanged.
    olds: Vec<(usize, Option<u32>)>,
    unchanged: usize,
    has_clash: bool,
}

impl LevelCheck {
    fn add(&mut self, index: usize, old: &Fingerprint, new: Option<Fingerprint>) {
        self.has_clash |= new.as_ref().is_some_and(|new| !old.resembles(new));
        let slot = new.filter(|new| old.is_unchanged(new)).map(|new| new.slot);
        self.unchanged += usize::from(slot.is_some());
        self.olds.push((index, slot));
    }

    fn is_intact(&self) -> bool {
        !self.has_clash && 10 * self.unchanged >= 9 * self.olds.len()
    }
}

/// Describes the new objects that an unsettled old one could be, in the order of their slots.
fn candidates(
    olds: &[Fingerprint],
    unsettled: &mut Vec<usize>,
    settled: &[Option<u32>],
    is_complete: bool,
    world: &World<'_>,
    describer: &mut Describer<'_>,
) -> Result<Vec<Fingerprint>> {
    unsettled.sort_unstable();
    let mut slots = FxHashSet::default();
    if is_complete {
        slots.extend(0..world.len() as u32);
    } else {
        let mut visible = Vec::new();
        for &index in &*unsettled {
            let old = &olds[index];
            let same_id = world.find(old.id)?;
            // In a pile the rivals cannot all be seen, so the object can be found only by its id.
            let near = neighbours::search(world, old.place, MAX_NUDGE.into())?;
            if near.is_some() || same_id.is_some() {
                visible.push(index);
            }
            slots.extend(near.into_iter().flatten().chain(same_id).map(|built| built.slot));
        }
        *unsettled = visible;
    }
    for slot in settled.iter().flatten() {
        slots.remove(slot);
    }
    let mut slots = Vec::from_iter(slots);
    slots.sort_unstable();
    slots.into_iter().map(|slot| describer.describe(&world.built(slot as usize)?)).collect()
}

/// Returns the slot of an orphan's object, if that has come back with its id, its kind and its place.
/// Its sprite is a part of its id, so if that `was_renamed` just now, the rest is enough.
pub fn find_orphan(
    id: u64,
    print: Option<&Fingerprint>,
    was_renamed: bool,
    world: &World<'_>,
) -> Result<Option<u32>> {
    let mut candidates = Vec::from_iter(world.find(id)?);
    let Some(old) = print.filter(|_| !GIVEN_IDS.contains(&id)) else {
        return Ok(candidates.first().map(|built| built.slot));
    };
    if was_renamed {
        candidates = neighbours::search(world, old.place, 0.0)?.unwrap_or_default();
    }
    let mut slots = Vec::new();
    for built in candidates {
        let new = Describer::new(world)?.describe(&built)?;
        if (old.kind, old.level, old.place) == (new.kind, new.level, new.place) {
            slots.push(built.slot);
        }
    }
    Ok(if let [only] = slots[..] { Some(only) } else { None })
}
