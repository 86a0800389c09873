//! The layout stage: each distinct image of a group gets a place on a page.

use assetc_image::atlas::{Layout, Packing, Pins, Place};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::page_groups::{Member, PageGroup, page_texels, texels_of};
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::explain::Change;
use crate::build::engine::memo::{Label, Step};
use crate::build::output::lock::LockedAtlas;
use crate::cache::Store;

#[derive(Serialize, Deserialize)]
struct Inputs {
    packing: Packing,
    /// One for each distinct image, in the order of their first sprites.
    sizes: Vec<[u32; 2]>,
    pins: Option<Pins>,
}

impl Step for Inputs {
    const STAGE: &'static str = "layout";
    const VERSION: u32 = 4;
    const IS_SHARED: bool = true;
    type Output = Layout;

    fn validate(&self, layout: &Layout, _: &Store) -> bool {
        let max_pages = self.sizes.len() + self.pins.as_ref().map_or(0, |pins| pins.pages.len());
        layout.pages.len() <= max_pages && self.packing.holds(&self.sizes, layout)
    }
}

/// Where a group's sprites went. Its pages are numbered from 0, the locked ones first.
pub struct GroupLayout<'p> {
    pub pages: Vec<[u32; 2]>,
    pub locked_pages: Vec<u32>,
    /// Sorted by id. Each says whether it is the first with its image.
    pub sprites: Vec<(Member<'p>, Place, bool)>,
}

/// Lays out a group, in several parts if one would spread a bundle over pages.
pub fn lay_out<'p>(
    context: &Context<'_>,
    atlas: &str,
    group: PageGroup<'p>,
    locked: Option<&LockedAtlas>,
    is_first: bool,
) -> Result<Vec<GroupLayout<'p>>, Stop> {
    let mut members = group.bundles.concat();
    members.sort_unstable_by_key(|member| member.number);
    let PageGroup { bundles, locked_pages, is_standalone } = group;
    let Some(&first) = members.first() else { return Ok(Vec::new()) };
    if is_standalone {
        let sprites = vec![(first, Place::default(), true)];
        return Ok(vec![GroupLayout { pages: vec![first.baked.size()], locked_pages, sprites }]);
    }
    let mut name = format!("atlas {atlas}");
    if !is_first {
        name += &format!(", with {}", first.sprite.id);
    }
    let packing = context.project.atlases[atlas].packing;
    let layout = lay_out_members(context, &name, packing, &members, locked, locked_pages)?;

    let page_of = |member: &Member<'_>| {
        layout.sprites[members.partition_point(|other| other.number < member.number)].1.page
    };
    let is_spread = |bundle: &Vec<Member<'_>>| {
        bundle.iter().any(|member| page_of(member) != page_of(&bundle[0]))
    };
    if bundles.len() == 1 || !layout.locked_pages.is_empty() || !bundles.iter().any(is_spread) {
        return Ok(vec![layout]);
    }
    let parts = split(bundles, &packing).into_par_iter();
    let layouts = parts.map(|part| lay_out(context, atlas, part, None, false));
    Ok(layouts.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// Makes at least two groups, each of which should fit a page unless it is a single bundle.
fn split<'p>(bundles: Vec<Vec<Member<'p>>>, packing: &Packing) -> Vec<PageGroup<'p>> {
    let sizes = Vec::from_iter(bundles.iter().map(|bundle| texels_of(bundle, packing)));
    let limit = page_texels(packing).min(sizes.iter().sum::<u64>() * 3 / 4);
    let mut groups: Vec<PageGroup<'p>> = Vec::new();
    let mut texels = 0;
    for (bundle, size) in bundles.into_iter().zip(sizes) {
        match groups.last_mut() {
            Some(group) if texels + size <= limit => group.bundles.push(bundle),
            _ => {
                groups.push(PageGroup { bundles: vec![bundle], ..PageGroup::default() });
                texels = 0;
            }
        }
        texels += size;
    }
    groups
}

fn lay_out_members<'p>(
    context: &Context<'_>,
    name: &str,
    packing: Packing,
    members: &[Member<'p>],
    locked: Option<&LockedAtlas>,
    locked_pages: Vec<u32>,
) -> Result<GroupLayout<'p>, Stop> {
    // Sprites with the same texels share one image.
    let mut distinct = Vec::new();
    let mut image_numbers = Vec::with_capacity(members.len());
    let mut known = FxHashMap::with_capacity_and_hasher(members.len(), FxBuildHasher);
    for member in members {
        let image = (&member.baked.texels, member.baked.size());
        let number = *known.entry(image).or_insert(distinct.len());
        if number == distinct.len() {
            distinct.push(member);
        }
        image_numbers.push(number);
    }

    let mut inputs = Inputs {
        packing,
        sizes: distinct.iter().map(|first| first.baked.size()).collect(),
        pins: None,
    };
    if let Some(locked) = locked
        && !locked_pages.is_empty()
    {
        inputs.pins = Some(pins(locked, &locked_pages, members, &image_numbers, distinct.len()));
    }
    let describe = |change: &Change| match change.path()[..] {
        ["sizes"] => "the number of different sprites changed".to_owned(),
        ["sizes", image, _] => {
            format!("the outline of {} changed", distinct[image.parse().unwrap_or(0)].sprite.id)
        }
        ["pins", ..] => "the places in the layout lock differ".to_owned(),
        _ => change.to_string(),
    };
    let label = Label { name, describe: &|changes| changes.iter().map(describe).collect() };
    let work = || match &inputs.pins {
        Some(pins) => Ok(packing.lay_out_around(&inputs.sizes, pins)),
        None => Ok(packing.lay_out(&inputs.sizes)),
    };
    let layout = context.memo(Some(label), &inputs, work)?.output;

    let mut sprites = Vec::with_capacity(members.len());
    for (member, image) in members.iter().zip(image_numbers) {
        sprites.push((*member, layout.places[image], distinct[image].number == member.number));
    }
    Ok(GroupLayout { pages: layout.pages, locked_pages, sprites })
}

/// Where the layout lock has each distinct image, with its pages numbered among `pages`.
fn pins(
    locked: &LockedAtlas,
    pages: &[u32],
    members: &[Member<'_>],
    image_numbers: &[usize],
    image_count: usize,
) -> Pins {
    let mut images: Vec<Option<(Place, [u32; 2])>> = vec![None; image_count];
    for (member, &number) in members.iter().zip(image_numbers) {
        // Of sprites that have become alike, one whose place still fits decides.
        let is_settled = images[number].is_some_and(|(_, size)| size == member.baked.size());
        if !is_settled
            && let Some((place, size)) = locked.pin(&member.sprite.id)
            && let Ok(page) = pages.binary_search(&place.page)
        {
            images[number] = Some((Place { page: page as u32, ..place }, size));
        }
    }
    Pins { pages: pages.iter().map(|&page| locked.pages[page as usize]).collect(), images }
}
