//! Pairing old objects with new ones where one pairing is clearly the best.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::fingerprint::Fingerprint;

/// More candidates than this for one object are taken to be equally good.
const MAX_CANDIDATES: usize = 256;
/// Settling some pairs can leave others without rivals. This many passes look for those.
const PASSES: usize = 4;

/// The new objects that are still free, by some key.
pub struct Groups<K>(FxHashMap<K, Vec<usize>>);

impl<K: Hash + Eq> Groups<K> {
    /// Returns `None` if there are too many.
    pub fn get(&self, key: &K) -> Option<&[usize]> {
        Some(self.0.get(key).map_or(&[][..], Vec::as_slice))
            .filter(|all| all.len() <= MAX_CANDIDATES)
    }

    pub fn members(&self, key: &K) -> &[usize] {
        self.get(key).unwrap_or_default()
    }
}

/// A possible pair, with the indices of its objects. Its cost lies between `low` and `high`.
#[derive(Clone, Copy)]
pub struct Pair {
    pub old: usize,
    pub new: usize,
    pub low: f64,
    pub high: f64,
    /// A pair that is not allowed is still a rival to others.
    pub is_allowed: bool,
}

impl Pair {
    pub fn new(old: usize, new: usize, cost: f64) -> Self {
        Self { old, new, low: cost, high: cost, is_allowed: true }
    }
}

pub struct Pairing<'a> {
    pub olds: &'a [Fingerprint],
    pub news: Vec<Fingerprint>,
    /// For each old object, the slot of the new one that it is.
    pub slots: Vec<Option<u32>>,
    /// The indices of the old and of the new objects that have no partner yet.
    pub free_olds: Vec<usize>,
    pub free_news: Vec<usize>,
    is_taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    pub fn new(
        olds: &'a [Fingerprint],
        free_olds: Vec<usize>,
        slots: Vec<Option<u32>>,
        news: Vec<Fingerprint>,
    ) -> Self {
        let is_taken = vec![false; news.len()];
        Self { olds, free_olds, slots, free_news: (0..news.len()).collect(), is_taken, news }
    }

    pub fn group<K: Hash + Eq>(&self, key: impl Fn(&Fingerprint) -> K) -> Groups<K> {
        let mut groups = FxHashMap::<K, Vec<usize>>::default();
        if !self.free_olds.is_empty() {
            for &new in &self.free_news {
                groups.entry(key(&self.news[new])).or_default().push(new);
            }
        }
        Groups(groups)
    }

    /// Accepts each pair for which every rival, at either end, costs over `margin` times as much.
    pub fn settle(&mut self, mut pairs: Vec<Pair>, margin: f64) {
        for _ in 0..PASSES {
            // The two lowest costs at each old object, and at each new one.
            let mut lowest: [FxHashMap<usize, (f64, Option<f64>)>; 2] = Default::default();
            for pair in &pairs {
                for (side, index) in lowest.iter_mut().zip([pair.old, pair.new]) {
                    let add = |(first, second): &mut (f64, Option<f64>)| {
                        *second = Some(first.max(pair.low).min(second.unwrap_or(f64::MAX)));
                        *first = first.min(pair.low);
                    };
                    side.entry(index).and_modify(add).or_insert((pair.low, None));
                }
            }
            for pair in pairs.iter().filter(|pair| pair.is_allowed) {
                let wins = |(first, second): (f64, Option<f64>)| {
                    first == pair.low && second.is_none_or(|rival| rival > margin * pair.high)
                };
                if wins(lowest[0][&pair.old]) && wins(lowest[1][&pair.new]) {
                    self.slots[pair.old] = Some(self.news[pair.new].slot);
                    self.is_taken[pair.new] = true;
                }
            }
            let before = pairs.len();
            pairs.retain(|pair| self.slots[pair.old].is_none() && !self.is_taken[pair.new]);
            if pairs.len() == before {
                break;
            }
        }
        self.free_olds.retain(|&old| self.slots[old].is_none());
        self.free_news.retain(|&new| !self.is_taken[new]);
    }
}
