//! Deciding what has become of each level: its file may have been renamed, its contents shifted or
//! renumbered, or its name given to another level.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_NUDGE;
use super::fingerprint::{Fingerprint, Kind, Place, distance};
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
}

impl Home {
    pub fn unchanged(level: u32) -> Self {
        Self { level, offset: [0; 2], has_same_ids: true, is_certain: true, is_doubtful: false }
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
    levels: FxHashSet<u32>,
    is_complete: bool,
}

impl<'a> Judge<'a> {
    /// `levels` are those of the new world.
    pub fn new(pairing: &'a Pairing<'_>, levels: FxHashSet<u32>, is_complete: bool) -> Self {
        Self {
            news: &pairing.news,
            by_place: pairing.group(|new| (new.kind, new.place)),
            by_kind: pairing.group(|new| new.kind),
            by_level_and_kind: pairing.group(|new| (new.level, new.kind)),
            by_editor_id: pairing.group(|new| (new.level, new.editor_id)),
            levels,
            is_complete,
        }
    }

    /// Returns `None` if the level is gone. Level 0 has the rows of all placement files.
    pub fn home(&self, level: u32, olds: &[&Fingerprint]) -> Option<Home> {
        let exists = level == 0 || self.levels.contains(&level);
        let mut home = Home::unchanged(level);
        let mut in_place = self.count_in_place(&home, olds);

        let (_, clashes) = self.compare_ids(level, olds);
        if (2 * in_place <= olds.len() || clashes > 0)
            && let Some((other, count)) = self.best_level(olds)
            && count > in_place
            && 2 * count > olds.len()
        {
            home.level = other;
            in_place = count;
        }
        if self.is_complete
            && 10 * in_place < 9 * olds.len()
            && let Some((shifted, count)) = self.best_offset(home.level, exists, olds)
            && count > in_place
        {
            home = shifted;
            in_place = count;
        }
        if !exists && home.level == level {
            return None;
        }

        let (agreements, clashes) = self.compare_ids(home.level, olds);
        let (same, other) = self.count_ids_in_place(&home, olds);
        home.has_same_ids = other <= same && (other < 2 || clashes == 0);
        home.is_certain = agreements > clashes;
        if level != 0 && 2 * in_place <= olds.len() {
            home.is_doubtful = match agreements + clashes {
                0 => olds.len() >= 4 && 2 * self.count_near(&home, olds) < olds.len(),
                _ => clashes > agreements,
            };
        }
        Some(home)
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

    /// Returns the one level that has the most objects in place, and their number.
    fn best_level(&self, olds: &[&Fingerprint]) -> Option<(u32, usize)> {
        let mut counts = BTreeMap::<u32, usize>::new();
        for old in olds {
            let alike = self.by_place.members(&(old.kind, old.place)).iter();
            for level in FxHashSet::from_iter(alike.map(|&new| self.news[new].level)) {
                *counts.entry(level).or_default() += 1;
            }
        }
        sole_best(counts)
    }

    /// Returns the one offset that puts the most objects in place, and their number. A level whose
    /// file is gone is looked for in all the others.
    fn best_offset(
        &self,
        level: u32,
        exists: bool,
        olds: &[&Fingerprint],
    ) -> Option<(Home, usize)> {
        let candidates = |old: &Fingerprint| match exists {
            true => self.by_level_and_kind.members(&(level, old.kind)),
            false => self.by_kind.members(&old.kind),
        };
        let mut proposers = Vec::from_iter(olds.iter().filter(|old| !candidates(old).is_empty()));
        proposers.sort_by_key(|old| candidates(old).len());
        let mut counts = FxHashMap::default();
        let home_at = |(level, offset)| Home { offset, ..Home::unchanged(level) };
        for old in proposers.into_iter().take(PROPOSERS) {
            for new in candidates(old).iter().map(|&new| &self.news[new]) {
                let key = (new.level, [new.place[0] - old.place[0], new.place[1] - old.place[1]]);
                counts.entry(key).or_insert_with(|| self.count_in_place(&home_at(key), olds));
            }
        }
        let (key @ (_, offset), count) = sole_best(counts)?;
        let is_nudge =
            !exists && count == olds.len() && distance(offset, [0; 2]) <= MAX_NUDGE.into();
        let is_shift = count >= 3 && 2 * count > olds.len();
        (is_nudge || is_shift).then(|| (home_at(key), count))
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
