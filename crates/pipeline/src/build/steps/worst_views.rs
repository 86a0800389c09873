//! The view stage: where in a world a camera needs more than a budget allows.

use std::collections::BTreeMap;

use assetc_runtime::draw::scan::Numbers;
use serde::{Deserialize, Serialize};

use super::worlds::BuiltWorld;
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::memo::Step;
use crate::cache::{Digest, Store, StoreError};
use crate::worst_view::{self, WorstView};

/// Pages are numbered among the world's own, so that a change to others leaves the key as it is.
#[derive(Serialize, Deserialize)]
struct Inputs {
    world: Digest,
    pages_by_name: BTreeMap<Box<str>, Vec<u32>>,
    costs: Vec<u64>,
    size: [u32; 2],
    limit: u64,
}

impl Step for Inputs {
    const STAGE: &'static str = "view";
    const VERSION: u32 = 1;
    type Output = Option<WorstView>;

    fn validate(&self, worst: &Option<WorstView>, _: &Store) -> bool {
        worst.iter().flat_map(|worst| &worst.pages).all(|&page| (page as usize) < self.costs.len())
    }
}

/// Returns the view whose pages cost most, if that is more than `limit`.
pub fn find(
    context: &Context<'_>,
    name: &str,
    world: &BuiltWorld,
    pages_by_name: &Numbers,
    costs: &[u64],
    size: [u32; 2],
    limit: u64,
) -> Result<Option<WorstView>, Stop> {
    let shown = || world.shown.iter().filter_map(|name| pages_by_name.get_key_value(&**name));
    let mut own_pages = Vec::from_iter(shown().flat_map(|(_, pages)| pages).copied());
    own_pages.sort_unstable();
    own_pages.dedup();
    let costs = Vec::from_iter(own_pages.iter().map(|&page| costs[page as usize]));
    if costs.iter().sum::<u64>() <= limit {
        return Ok(None);
    }

    let own_number = |page: &u32| own_pages.partition_point(|own| own < page) as u32;
    let pages_by_name = shown()
        .map(|(name, pages)| (name.clone(), pages.iter().map(own_number).collect()))
        .collect();
    let inputs = Inputs { world: world.content.digest, pages_by_name, costs, size, limit };
    let work = || {
        let opened = world.content.open_world(context.store)?;
        let pages = Numbers::from_iter(inputs.pages_by_name.clone());
        let worst = worst_view::find(&opened, &pages, &inputs.costs, size, limit);
        Ok(worst.map_err(|_| StoreError::Damaged)?)
    };
    let mut worst = context.memo_quietly(name, &inputs, work)?;
    for page in worst.iter_mut().flat_map(|worst| &mut worst.pages) {
        *page = own_pages[*page as usize];
    }
    Ok(worst)
}
