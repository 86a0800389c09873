//! Deciding what has become of each level: its file may have been renamed, its contents shifted or
//! renumbered, or its name given to another level.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_NUDGE;
use super::fingerprint::{Fingerprint, Kind, Place, distance};
use super::known_levels::KnownLevels;
use super::pairing::{Groups, Pairing};

/// How many objects of a level each propose the offsets to the others of their kind.
const PROPOSERS: usize = 4;

/// Where the objects of an old level are now.
#[derive(Clone, Copy)]
pub struct Home {
    pub level: u32,
    pub offset: Place,
    /// Whether an editor's id still means the same object.
    pub has_same_ids: bool,
    /// Whether enough is as it was to say that an object of another kind with the same id was edited.
    pub is_certain: bool,
    /// Whether it looks like another level, so that only unchanged objects are taken to be the same.
    pub is_doubtful: bool,
    /// The share of its objects that are in place there.
    share: f64,
}

impl Home {
    pub fn unchanged(level: u32) -> Self {
        Self {
            level,
            offset: [0; 2],
            has_same_ids: true,
            is_certain: true,
            is_doubtful: false,
            share: 1.0,
        }
    }

    pub fn place_of(&self, old: &Fingerprint) -> Place {
        [old.place[0] + self.offset[0], old.place[1] + self.offset[1]]
    }
}

/// The new objects, arranged for judging levels.
pub struct Judge<'a> {
    news: &'a [Fingerprint],
    by_place: Groups<(Kind, Place)>,
    by_kind: Groups<Kind>,
    by_level_and_kind: Groups<(u32, Kind)>,
    by_editor_id: Groups<(u32, u32)>,
    known: &'a KnownLevels,
    is_complete: bool,
}

impl<'a> Judge<'a> {
    pub fn new(pairing: &'a Pairing<'_>, known: &'a KnownLevels, is_complete: bool) -> Self {
        Self {
            news: &pairing.news,
            by_place: pairing.group(|new| (new.kind, new.place)),
            by_kind: pairing.group(|new| new.kind),
            by_level_and_kind: pairing.group(|new| (new.level, new.kind)),
            by_editor_id: pairing.group(|new| (new.level, new.editor_id)),
            known,
            is_complete,
        }
    }

    /// Returns `None` if the level is gone. Level 0 has the rows of all placement files.
    pub fn home(&self, level: u32, olds: &[&Fingerprint]) -> Option<Home> {
        let mut home = self.known.first_choice(level).map(Home::unchanged);
        let mut in_place = home.map_or(0, |home| self.count_in_place(&home, olds));
        let has_clash = home.is_some_and(|home| self.compare_ids(home.level, olds).1 > 0);
        if (2 * in_place <= olds.len() || has_clash)
            && let Some((other, count)) = self.best_level(level, olds)
            && count > in_place
            && 2 * count > olds.len()
        {
            home = Some(Home::unchanged(other));
            in_place = count;
        }
        if self.is_complete
            && 10 * in_place < 9 * olds.len()
            && let Some((shifted, count)) = self.best_offset(level, home, olds)
            && count > in_place
        {
            home = Some(shifted);
        }
        Some(self.judge(level, home?, olds))
    }

    /// Decides how far the editor's ids can be trusted in a level's home.
    fn judge(&self, level: u32, mut home: Home, olds: &[&Fingerprint]) -> Home {
        let (agreements, clashes) = self.compare_ids(home.level, olds);
        let (same, other) = self.count_ids_in_place(&home, olds);
        home.has_same_ids = other <= same && (other < 2 || clashes == 0);
        if let Some((offset, dragged)) = self.common_move(&home, olds).filter(|_| clashes == 0) {
            // Objects that were dragged along a grid land in each other's places. Without its
            // edges, which a large world does not remember, that looks just like renumbering.
            let is_drag = dragged + usize::from(!self.is_complete) > other;
            home.has_same_ids |= is_drag;
            if is_drag && dragged >= 3 && 2 * dragged > olds.len() {
                home.offset = offset;
            }
        }
        let in_place = self.count_in_place(&home, olds);
        home.share = in_place as f64 / olds.len() as f64;
        home.is_certain = agreements > clashes;
        if level != 0 && 2 * in_place <= olds.len() {
            home.is_doubtful = match agreements + clashes {
                0 => olds.len() >= 4 && 2 * self.count_near(&home, olds) < olds.len(),
                _ => clashes > agreements,
            };
        }
        home
    }

    /// Returns the new objects of an old one's kind that stand where it would.
    fn standing_in(&self, home: &Home, old: &Fingerprint) -> impl Iterator<Item = &Fingerprint> {
        let alike = self.by_place.members(&(old.kind, home.place_of(old))).iter();
        alike.map(|&new| &self.news[new]).filter(|new| new.level == home.level)
    }

    fn count_in_place(&self, home: &Home, olds: &[&Fingerprint]) -> usize {
        olds.iter().filter(|old| self.standing_in(home, old).next().is_some()).count()
    }

    fn count_near(&self, home: &Home, olds: &[&Fingerprint]) -> usize {
        let has_one_near = |old: &&&Fingerprint| {
            let is_near =
                |&new: &usize| distance(old.place, self.news[new].place) <= MAX_NUDGE.into();
            let alike = self.by_level_and_kind.get(&(home.level, old.kind));
            alike.is_none_or(|alike| alike.iter().any(is_near))
        };
        olds.iter().filter(has_one_near).count()
    }

    /// Counts the editor's ids that a level has for a similar object, and for a different one.
    fn compare_ids(&self, level: u32, olds: &[&Fingerprint]) -> (usize, usize) {
        let mut agreements = 0;
        let mut clashes = 0;
        for old in olds.iter().filter(|old| old.editor_id != 0) {
            match self.by_editor_id.members(&(level, old.editor_id)).first() {
                Some(&new) if old.resembles(&self.news[new]) => agreements += 1,
                Some(_) => clashes += 1,
                None => {}
            }
        }
        (agreements, clashes)
    }

    /// Counts the objects that are in place with their own editor's id, and with only another.
    fn count_ids_in_place(&self, home: &Home, olds: &[&Fingerprint]) -> (usize, usize) {
        let mut same = 0;
        let mut other = 0;
        for old in olds.iter().filter(|old| old.editor_id != 0) {
            if self.standing_in(home, old).any(|new| new.editor_id == old.editor_id) {
                same += 1;
            } else if self.standing_in(home, old).next().is_some() {
                other += 1;
            }
        }
        (same, other)
    }

    /// Returns the one offset by which the most objects that are out of place have moved, if their
    /// editor's ids hold, and the number of those.
    fn common_move(&self, home: &Home, olds: &[&Fingerprint]) -> Option<(Place, usize)> {
        let mut counts = FxHashMap::default();
        for old in olds.iter().filter(|old| old.editor_id != 0) {
            let same_id = self.by_editor_id.members(&(home.level, old.editor_id)).first();
            if let Some(new) = same_id.map(|&new| &self.news[new])
                && new.kind == old.kind
                && new.place != home.place_of(old)
            {
                *counts.entry(offset_between(old, new)).or_default() += 1;
            }
        }
        sole_best(counts)
    }

    /// Returns the one level that has the most objects in place, and their number.
    fn best_level(&self, level: u32, olds: &[&Fingerprint]) -> Option<(u32, usize)> {
        let mut counts = BTreeMap::<u32, usize>::new();
        for old in olds {
            let alike = self.by_place.members(&(old.kind, old.place)).iter();
            for other in FxHashSet::from_iter(alike.map(|&new| self.news[new].level)) {
                *counts.entry(other).or_default() += 1;
            }
        }
        sole_best(counts.into_iter().filter(|&(other, _)| self.known.may_become(level, other)))
    }

    /// Returns the one offset that puts the most objects in place, and their number. A level that
    /// has no `home` yet is looked for in the new ones.
    fn best_offset(
        &self,
        level: u32,
        home: Option<Home>,
        olds: &[&Fingerprint],
    ) -> Option<(Home, usize)> {
        let candidates = |old: &Fingerprint| match home {
            Some(home) => self.by_level_and_kind.members(&(home.level, old.kind)),
            None => self.by_kind.members(&old.kind),
        };
        let mut proposers = Vec::from_iter(olds.iter().filter(|old| !candidates(old).is_empty()));
        proposers.sort_by_key(|old| candidates(old).len());
        let mut counts = FxHashMap::default();
        let home_at = |(level, offset)| Home { offset, ..Home::unchanged(level) };
        for old in proposers.into_iter().take(PROPOSERS) {
            for new in candidates(old).iter().map(|&new| &self.news[new]) {
                let key = (new.level, offset_between(old, new));
                if self.known.may_become(level, new.level) {
                    counts.entry(key).or_insert_with(|| self.count_in_place(&home_at(key), olds));
                }
            }
        }
        let (key @ (_, offset), count) = sole_best(counts)?;
        let is_nudge =
            home.is_none() && count == olds.len() && distance(offset, [0; 2]) <= MAX_NUDGE.into();
        let is_shift = count >= 3 && 2 * count > olds.len();
        (is_nudge || is_shift).then(|| (home_at(key), count))
    }
}

fn offset_between(old: &Fingerprint, new: &Fingerprint) -> Place {
    [new.place[0] - old.place[0], new.place[1] - old.place[1]]
}

/// Of several old levels that have one home, keeps the one that fits it best, or else had its name.
pub fn keep_best_claims(homes: &mut FxHashMap<u32, Home>, known: &KnownLevels) {
    // A deleted level does not become its twin, so it takes an old name only if that was given up.
    let moved = homes.iter().filter(|(level, home)| home.level != **level);
    let given_up = FxHashSet::from_iter(moved.map(|(&level, _)| level));
    homes.retain(|&level, home| {
        known.first_choice(level).is_some()
            || known.is_vacant(home.level)
            || given_up.contains(&home.level)
    });
    let mut claims = FxHashMap::<u32, Vec<_>>::default();
    for (&level, home) in homes.iter().filter(|(level, home)| **level != 0 && home.level != 0) {
        claims.entry(home.level).or_default().push((level, (home.share, level == home.level)));
    }
    for rivals in claims.values() {
        for &(level, strength) in
            rivals.iter().filter(|(level, _)| !known.files.contains_key(level))
        {
            if rivals.iter().any(|&(other, rival)| other != level && rival >= strength) {
                homes.remove(&level);
            }
        }
    }
}

/// Returns the key with the highest count, unless another has as high a one.
pub fn sole_best<K>(counts: impl IntoIterator<Item = (K, usize)>) -> Option<(K, usize)> {
    let mut best = None;
    let mut highest = 0;
    for (key, count) in counts {
        if count > highest {
            best = Some((key, count));
            highest = count;
        } else if count == highest {
            best = None;
        }
    }
    best
}
