//! Which images share pages, given the views that show each.
//!
//! A view pays for all the texels of each group that it needs, and a fixed cost for each, which
//! stands for a request and a draw call. Groups start as the images that the very same views show.
//! The two whose merging saves most are merged, for as long as that saves anything.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ViewSet;

/// The most groups that are compared each with each.
const BATCH: usize = 768;
/// A group's fixed cost is what an average view shows, divided by this.
const FIXED_COST_DIVISOR: u64 = 6;
/// A group is tiny below this many texels, if it is also a tiny part of the atlas.
const TINY_TEXELS: u64 = 128 * 128;
const TINY_DIVISOR: u64 = 500;

/// Images that must stay together, such as the frames of an animation.
#[derive(Serialize, Deserialize)]
pub struct Item {
    pub views: ViewSet,
    pub texels: u64,
    /// Whether it is a page of the layout lock. Two of those are never merged.
    pub is_locked: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Grouping {
    pub items: Vec<Item>,
    /// How much each view counts, for each word of a [`ViewSet`].
    pub word_weights: Vec<u64>,
    /// About how many texels fit on a page. Merging past that would save nothing.
    pub page_texels: u64,
}

#[derive(Default)]
struct Group {
    items: Vec<u32>,
    views: ViewSet,
    weight: u64,
    texels: u64,
    is_locked: bool,
}

impl Grouping {
    /// Returns the indices of each group's items.
    pub fn groups(&self) -> Vec<Vec<u32>> {
        let mut groups = self.first_groups();
        let total_texels: u64 = groups.iter().map(|group| group.texels).sum();
        let shown: u128 =
            groups.iter().map(|group| u128::from(group.weight) * u128::from(group.texels)).sum();
        let mut all_views = ViewSet::default();
        for group in &groups {
            all_views.add(&group.views, 0);
        }
        let mean_shown = (shown / u128::from(all_views.weight(&self.word_weights).max(1))) as u64;
        let fixed_cost = mean_shown / FIXED_COST_DIVISOR;

        while groups.len() > BATCH {
            let count = groups.len();
            // Views are numbered by position, so this puts likely partners in the same batch.
            groups.sort_by_key(|group| {
                (group.weight.max(1).ilog2() / 3, group.views.first(), group.items[0])
            });
            // A better partner may be in another batch, so each makes only its best merges.
            let batches = groups.into_par_iter().chunks(BATCH / 2);
            let halve = |batch: Vec<Group>| self.merge(batch.len() / 2, batch, fixed_cost);
            groups = batches.flat_map_iter(halve).collect();
            if groups.len() > count - count / 16 {
                break;
            }
        }
        groups.sort_by_key(|group| (group.views.first(), group.items[0]));
        let batches = groups.into_par_iter().chunks(BATCH);
        let groups = batches.flat_map_iter(|batch| self.merge(1, batch, fixed_cost)).collect();

        let groups = self.join_tiny(groups, TINY_TEXELS.min(total_texels / TINY_DIVISOR));
        let mut lists = Vec::from_iter(groups.into_iter().map(|group| group.items));
        for items in &mut lists {
            items.sort_unstable();
        }
        lists.sort_unstable();
        lists
    }

    fn first_groups(&self) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        let mut by_views = BTreeMap::new();
        for (item, number) in self.items.iter().zip(0..) {
            let mut at = groups.len();
            if !item.is_locked {
                at = *by_views.entry(&item.views).or_insert(at);
            }
            if at == groups.len() {
                groups.push(Group {
                    views: item.views.clone(),
                    weight: item.views.weight(&self.word_weights),
                    is_locked: item.is_locked,
                    ..Group::default()
                });
            }
            groups[at].items.push(number);
            groups[at].texels += item.texels;
        }
        groups
    }

    /// What all the views together save if two groups become one, if they do save.
    fn saving(&self, a: &Group, b: &Group, fixed_cost: u64) -> Option<u128> {
        if (a.is_locked && b.is_locked) || a.texels + b.texels > self.page_texels {
            return None;
        }
        let shared = a.views.shared_weight(&b.views, &self.word_weights);
        let times = |weight: u64, texels: u64| u128::from(weight) * u128::from(texels);
        let wasted = times(a.weight - shared, b.texels) + times(b.weight - shared, a.texels);
        times(shared, fixed_cost).checked_sub(wasted + 1)
    }

    /// Merges the best pair again and again, until `min_count` groups are left or none saves.
    fn merge(&self, min_count: usize, groups: Vec<Group>, fixed_cost: u64) -> Vec<Group> {
        let mut count = groups.len();
        let mut pairs = BinaryHeap::new();
        let mut slots: Vec<Option<Group>> = Vec::new();
        let add = |slots: &mut Vec<Option<Group>>, pairs: &mut BinaryHeap<_>, group: Group| {
            for (at, other) in slots.iter().enumerate() {
                if let Some(other) = other
                    && let Some(saving) = self.saving(other, &group, fixed_cost)
                {
                    pairs.push((saving, Reverse([at, slots.len()])));
                }
            }
            slots.push(Some(group));
        };
        for group in groups {
            add(&mut slots, &mut pairs, group);
        }
        while count > min_count
            && let Some((_, Reverse([a, b]))) = pairs.pop()
        {
            if slots[a].is_none() || slots[b].is_none() {
                continue;
            }
            let [mut merged, other] = [a, b].map(|at| slots[at].take().unwrap_or_default());
            self.absorb(&mut merged, other);
            add(&mut slots, &mut pairs, merged);
            count -= 1;
        }
        slots.into_iter().flatten().collect()
    }

    fn absorb(&self, group: &mut Group, other: Group) {
        group.items.extend(other.items);
        group.views.add(&other.views, 0);
        group.weight = group.views.weight(&self.word_weights);
        group.texels += other.texels;
        group.is_locked |= other.is_locked;
    }

    /// Sprites that are each seen alone would otherwise get a page each.
    fn join_tiny(&self, mut groups: Vec<Group>, tiny_texels: u64) -> Vec<Group> {
        let is_tiny = |group: &Group| {
            !group.is_locked && group.texels < tiny_texels.min(self.page_texels / 2)
        };
        groups.sort_by_key(|group| (is_tiny(group), group.views.first(), group.items[0]));
        let mut joined: Vec<Group> = Vec::new();
        for group in groups {
            match joined.last_mut() {
                Some(last) if is_tiny(last) => self.absorb(last, group),
                _ => joined.push(group),
            }
        }
        joined
    }
}
