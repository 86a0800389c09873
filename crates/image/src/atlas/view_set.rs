//! Sets of views: the levels, or the camera positions within one, from which something is seen.

use serde::{Deserialize, Serialize};

/// A sparse bit set. It has the words that are not 0, each after its index, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ViewSet(Vec<(u32, u64)>);

impl ViewSet {
    pub const WORD: u32 = u64::BITS;

    pub fn insert(&mut self, view: u32) {
        self.insert_word(view / Self::WORD, 1 << (view % Self::WORD));
    }

    fn insert_word(&mut self, index: u32, bits: u64) {
        match self.0.binary_search_by_key(&index, |&(index, _)| index) {
            Ok(at) => self.0[at].1 |= bits,
            Err(at) => self.0.insert(at, (index, bits)),
        }
    }

    /// Adds the views of another set, whose words are numbered from `first_word`.
    pub fn add(&mut self, other: &Self, first_word: u32) {
        for &(index, bits) in &other.0 {
            self.insert_word(first_word + index, bits);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> u64 {
        self.0.iter().map(|(_, bits)| u64::from(bits.count_ones())).sum()
    }

    /// Whether the words are in order, and hold only views below `count`.
    pub fn is_valid(&self, count: u32) -> bool {
        let is_within = |&(index, bits): &(u32, u64)| {
            bits != 0
                && u64::from(index) * u64::from(Self::WORD) + u64::from(bits.ilog2())
                    < u64::from(count)
        };
        self.0.is_sorted_by(|a, b| a.0 < b.0) && self.0.iter().all(is_within)
    }

    pub(super) fn first(&self) -> Option<u32> {
        self.0.first().map(|&(index, bits)| index * Self::WORD + bits.trailing_zeros())
    }

    /// The sum of the views' weights. All the views of a word have the same.
    pub fn weight(&self, word_weights: &[u64]) -> u64 {
        let weigh = |&(index, bits): &(u32, u64)| {
            word_weights[index as usize] * u64::from(bits.count_ones())
        };
        self.0.iter().map(weigh).sum()
    }

    /// The weight of the views that are in both sets.
    pub(super) fn shared_weight(&self, other: &Self, word_weights: &[u64]) -> u64 {
        let mut weight = 0;
        let mut rest = &other.0[..];
        for &(index, bits) in &self.0 {
            while let [(other_index, _), later @ ..] = rest
                && *other_index < index
            {
                rest = later;
            }
            match rest.first() {
                Some(&(other_index, other_bits)) if other_index == index => {
                    let shared = (bits & other_bits).count_ones();
                    weight += word_weights[index as usize] * u64::from(shared);
                }
                Some(_) => {}
                None => break,
            }
        }
        weight
    }
}
