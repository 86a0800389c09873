//! The rules by which an old object is paired with a new one, from the strongest to the weakest.

use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_NUDGE;
use super::fingerprint::{Fingerprint, Kind, Place, STEPS_PER_UNIT, distance};
use super::known_levels::KnownLevels;
use super::levels::Home;
use super::pairing::{Pair, Pairing};

/// A moved object is taken for the nearest candidate only if the next is this many times as far.
const DISTANCE_MARGIN: f64 = 4.0;
const CELL_SIZE: i64 = MAX_NUDGE as i64 * STEPS_PER_UNIT as i64;

pub struct Rules<'a> {
    homes: &'a FxHashMap<u32, Home>,
    known: &'a KnownLevels,
    /// The properties that both builds use. Any other is a column that was added or removed.
    common_traits: FxHashSet<u32>,
    is_complete: bool,
    /// For each object that is still free, how many identical ones have lower ids.
    old_ranks: FxHashMap<usize, usize>,
    new_ranks: FxHashMap<usize, usize>,
}

impl<'a> Rules<'a> {
    pub fn new(
        pairing: &Pairing<'_>,
        homes: &'a FxHashMap<u32, Home>,
        known: &'a KnownLevels,
        new_traits: &FxHashSet<u32>,
        is_complete: bool,
    ) -> Self {
        let old_traits = pairing.olds.iter().flat_map(|old| &old.traits).map(|(key, _)| *key);
        let common_traits = old_traits.filter(|key| new_traits.contains(key)).collect();
        Self {
            homes,
            known,
            common_traits,
            is_complete,
            old_ranks: FxHashMap::default(),
            new_ranks: FxHashMap::default(),
        }
    }

    pub fn apply(mut self, pairing: &mut Pairing<'_>) {
        self.by_editor_id(pairing, |home, old, new| {
            let is_in_place = home.place_of(old) == new.place;
            old.kind == new.kind && (is_in_place || !home.is_doubtful && self.agree(old, new))
        });
        self.rank(pairing);
        self.renumbered(pairing);
        self.by_editor_id(pairing, |home, old, new| {
            let classes = [old.kind.class, new.kind.class];
            let has_other_class = !classes.contains(&0) && classes[0] != classes[1];
            self.known.with_unique_ids.contains(&old.level)
                || !home.is_doubtful && (old.resembles(new) || home.is_certain && !has_other_class)
        });
        self.rank(pairing);
        self.in_place(pairing, |_, _| true);
        self.in_another_file(pairing);
        self.by_name(pairing);
        self.edited_or_moved(pairing);
    }

    /// Returns true if the two have the same properties, but for whole columns.
    fn agree(&self, old: &Fingerprint, new: &Fingerprint) -> bool {
        let is_common = |pair: &&(u32, u32)| self.common_traits.contains(&pair.0);
        old.traits.iter().filter(is_common).eq(new.traits.iter().filter(is_common))
    }

    fn free_olds<'p>(
        &self,
        pairing: &'p Pairing<'_>,
    ) -> impl Iterator<Item = (usize, &'p Fingerprint, &Home)> {
        pairing.free_olds.iter().filter_map(|&index| {
            let old = &pairing.olds[index];
            Some((index, old, self.homes.get(&old.level)?))
        })
    }

    /// Identical objects cannot be told apart, so the first old one can be only the first new one.
    fn rank(&mut self, pairing: &Pairing<'_>) {
        self.old_ranks = ranks(pairing.olds, &pairing.free_olds);
        self.new_ranks = ranks(&pairing.news, &pairing.free_news);
    }

    fn have_same_rank(&self, old: usize, new: usize) -> bool {
        self.old_ranks.get(&old) == self.new_ranks.get(&new)
    }

    fn by_editor_id(
        &self,
        pairing: &mut Pairing<'_>,
        accepts: impl Fn(&Home, &Fingerprint, &Fingerprint) -> bool,
    ) {
        let groups = pairing.group(|new| (new.level, new.editor_id));
        let mut pairs = Vec::new();
        for (index, old, home) in self.free_olds(pairing) {
            if old.editor_id != 0 && home.has_same_ids {
                let same_id = groups.members(&(home.level, old.editor_id)).iter();
                let accepted = same_id.filter(|&&new| accepts(home, old, &pairing.news[new]));
                pairs.extend(accepted.map(|&new| Pair::new(index, new, 0.0)));
            }
        }
        pairing.settle(pairs, 1.0);
    }

    /// An unchanged object that has the id of another old one is no copy, so its id says nothing.
    fn renumbered(&self, pairing: &mut Pairing<'_>) {
        let olds = pairing.free_olds.iter().map(|&index| &pairing.olds[index]);
        let ids = FxHashSet::from_iter(olds.map(|old| (old.level, old.editor_id)));
        self.in_place(pairing, |old, new| {
            new.editor_id != 0 && ids.contains(&(old.level, new.editor_id))
        });
    }

    fn in_place(
        &self,
        pairing: &mut Pairing<'_>,
        accepts: impl Fn(&Fingerprint, &Fingerprint) -> bool,
    ) {
        let pairs = self.pairs_in_place(pairing, |_, old, new| {
            let differences = u8::from(old.pose != new.pose) + u8::from(old.traits != new.traits);
            (self.agree(old, new) && accepts(old, new)).then_some([differences.into(); 2])
        });
        pairing.settle(pairs, 1.0);
    }

    /// Pairs each old object with those of its kind and rank in its place. `cost` gives the lowest
    /// and the highest cost of a pair, or `None` to leave it out.
    fn pairs_in_place(
        &self,
        pairing: &Pairing<'_>,
        cost: impl Fn(&Home, &Fingerprint, &Fingerprint) -> Option<[f64; 2]>,
    ) -> Vec<Pair> {
        let groups = pairing.group(|new| (new.level, new.kind, new.place));
        let mut pairs = Vec::new();
        for (index, old, home) in self.free_olds(pairing) {
            for &new in groups.members(&(home.level, old.kind, home.place_of(old))) {
                if self.have_same_rank(index, new)
                    && let Some([low, high]) = cost(home, old, &pairing.news[new])
                {
                    pairs.push(Pair { high, ..Pair::new(index, new, low) });
                }
            }
        }
        pairs
    }

    /// Rows may become a level's objects or the reverse. Between levels, only the same id will do,
    /// and only from one that is lost to one that is new.
    fn in_another_file(&self, pairing: &mut Pairing<'_>) {
        let groups = pairing.group(|new| (new.kind, new.place));
        let homes = FxHashSet::from_iter(self.homes.values().map(|home| home.level));
        let mut pairs = Vec::new();
        for &index in &pairing.free_olds {
            let old = &pairing.olds[index];
            for &new in groups.members(&(old.kind, old.place)) {
                let other = &pairing.news[new];
                let is_row = old.level != other.level && (old.level == 0 || other.level == 0);
                let is_lost = self.homes.get(&old.level).is_none_or(|home| home.is_doubtful);
                let is_free = self.known.first_choice(old.level) == Some(other.level)
                    || is_lost
                        && self.known.is_vacant(other.level)
                        && !homes.contains(&other.level);
                let is_same_id = old.id == other.id && old.editor_id == 0 && (is_row || is_free);
                if is_same_id || is_row && self.have_same_rank(index, new) && self.agree(old, other)
                {
                    pairs.push(Pair::new(index, new, f64::from(u8::from(!is_same_id))));
                }
            }
        }
        pairing.settle(pairs, 1.0);
    }

    fn by_name(&self, pairing: &mut Pairing<'_>) {
        let named = pairing.olds.iter().filter(|old| old.name != 0);
        let counts = count(named.map(|old| (old.level, old.kind, old.name)));
        let groups = pairing.group(|new| (new.level, new.kind, new.name));
        let mut pairs = Vec::new();
        for (index, old, home) in self.free_olds(pairing) {
            if counts.get(&(old.level, old.kind, old.name)) != Some(&1) {
                continue;
            }
            for &new in groups.members(&(home.level, old.kind, old.name)) {
                let other = &pairing.news[new];
                if may_have_changed_into(home, old, other) && self.have_same_rank(index, new) {
                    let gap = distance(home.place_of(old), other.place);
                    let is_allowed = self.is_complete || gap <= old.reach.into();
                    pairs.push(Pair { is_allowed, ..Pair::new(index, new, gap) });
                }
            }
        }
        pairing.settle(pairs, DISTANCE_MARGIN);
    }

    /// An object has either stayed in its place, or kept its properties.
    fn edited_or_moved(&self, pairing: &mut Pairing<'_>) {
        let mut pairs = self.edited(pairing);
        let new_in_place = FxHashMap::from_iter(pairs.iter().map(|pair| (pair.old, pair.new)));
        let old_in_place = FxHashMap::from_iter(pairs.iter().map(|pair| (pair.new, pair.old)));
        // Editing a whole column makes objects look like their neighbours. Only a swap is as likely.
        let is_rival =
            |pair: &Pair| match (old_in_place.get(&pair.new), new_in_place.get(&pair.old)) {
                (Some(&old), Some(&new)) => self.agree(&pairing.olds[old], &pairing.news[new]),
                _ => true,
            };
        pairs.extend(self.moved(pairing).into_iter().filter(is_rival));
        pairing.settle(pairs, DISTANCE_MARGIN);
    }

    fn edited(&self, pairing: &Pairing<'_>) -> Vec<Pair> {
        self.pairs_in_place(pairing, |home, old, new| {
            // The name of a bare shape is all that says what it is.
            let is_bare = old.kind.sprite == 0 && old.kind.class == 0;
            let is_another = is_bare && old.name != 0 && new.name != 0 && old.name != new.name;
            let is_edited =
                may_have_changed_into(home, old, new) && !self.agree(old, new) && !is_another;
            is_edited.then_some([0.0, f64::INFINITY])
        })
    }

    /// An object that is like no other may have moved any distance.
    fn moved(&self, pairing: &Pairing<'_>) -> Vec<Pair> {
        let cell_of = |place: Place| place.map(|steps| steps.div_euclid(CELL_SIZE));
        let by_cell = pairing.group(|new| (new.level, new.kind, cell_of(new.place)));
        let by_kind = pairing.group(|new| (new.level, new.kind));
        let all_known = if self.is_complete { pairing.olds } else { &[] };
        let counts = count(all_known.iter().map(|old| self.look(old)));
        let mut pairs = Vec::new();
        for (index, old, home) in self.free_olds(pairing) {
            let place = home.place_of(old);
            let [column, row] = cell_of(place);
            let cells = (0..9).map(|n| [column + n % 3 - 1, row + n / 3 - 1]);
            let mut lists: Option<Vec<_>> =
                cells.map(|cell| by_cell.get(&(home.level, old.kind, cell))).collect();
            let mut limit = f64::from(MAX_NUDGE);
            let mut reach = f64::from(old.reach);
            if counts.get(&self.look(old)) == Some(&1)
                && let Some(all) = by_kind.get(&(home.level, old.kind))
            {
                lists = Some(vec![all]);
                limit = f64::INFINITY;
                reach = f64::INFINITY;
            }
            for &new in lists.into_iter().flatten().flatten() {
                let other = &pairing.news[new];
                let gap = distance(place, other.place);
                if gap <= limit
                    && may_have_changed_into(home, old, other)
                    && self.have_same_rank(index, new)
                    && self.agree(old, other)
                {
                    pairs.push(Pair { is_allowed: gap <= reach, ..Pair::new(index, new, gap) });
                }
            }
        }
        pairs
    }

    /// Returns what two old objects share if they differ only in where and how they stand.
    fn look(&self, old: &Fingerprint) -> (u32, Kind, Vec<(u32, u32)>) {
        let common = old.traits.iter().filter(|(key, _)| self.common_traits.contains(key));
        (old.level, old.kind, common.copied().collect())
    }
}

/// Objects with different ids in their editor are different, unless the level was renumbered.
fn may_have_changed_into(home: &Home, old: &Fingerprint, new: &Fingerprint) -> bool {
    let have_other_ids = home.has_same_ids && old.editor_id != 0 && new.editor_id != 0;
    !home.is_doubtful && !have_other_ids
}

fn count<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> FxHashMap<K, usize> {
    let mut counts = FxHashMap::default();
    for key in keys {
        *counts.entry(key).or_default() += 1;
    }
    counts
}

/// Returns the ranks that are not 0.
fn ranks(prints: &[Fingerprint], indices: &[usize]) -> FxHashMap<usize, usize> {
    let mut by_id = indices.to_vec();
    by_id.sort_unstable_by_key(|&index| prints[index].id);
    let mut seen = FxHashMap::<_, usize>::default();
    let mut ranks = FxHashMap::default();
    for index in by_id {
        let Fingerprint { level, kind, place, pose, traits, .. } = &prints[index];
        let earlier = seen.entry((level, kind, place, pose, traits)).or_default();
        if *earlier > 0 {
            ranks.insert(index, *earlier);
        }
        *earlier += 1;
    }
    ranks
}
