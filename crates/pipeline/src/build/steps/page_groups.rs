//! An atlas's sprites are divided into groups, and each group gets pages of its own.

use std::collections::BTreeMap;

use assetc_image::atlas::grouping::{Grouping, Item};
use assetc_image::atlas::{Packing, ViewSet};
use rustc_hash::FxHashMap;

use super::sprites::BakedSprite;
use super::usage::Usage;
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::memo::Step;
use crate::build::output::lock::LockedAtlas;
use crate::cache::Store;
use crate::project::{Group, Sprite};

impl Step for Grouping {
    const STAGE: &'static str = "grouping";
    const VERSION: u32 = 1;
    type Output = Vec<Vec<u32>>;

    fn validate(&self, groups: &Vec<Vec<u32>>, _: &Store) -> bool {
        let mut items = groups.concat();
        items.sort_unstable();
        let is_locked = |item: &&u32| self.items[**item as usize].is_locked;
        items.into_iter().eq(0..self.items.len() as u32)
            && groups.iter().all(|group| group.iter().filter(is_locked).count() <= 1)
    }
}

/// A sprite of an atlas.
#[derive(Clone, Copy)]
pub struct Member<'p> {
    /// Its index among the project's sprites.
    pub number: usize,
    pub sprite: &'p Sprite,
    pub baked: BakedSprite,
}

#[derive(Default)]
pub struct PageGroup<'p> {
    /// Each bundle is sprites that belong on one page, such as the frames of an animation.
    pub bundles: Vec<Vec<Member<'p>>>,
    /// The pages of the layout lock that it has, in order.
    pub locked_pages: Vec<u32>,
    pub is_standalone: bool,
}

/// About how many texels of sprites fit on a page.
pub fn page_texels(packing: &Packing) -> u64 {
    u64::from(packing.page_side()).pow(2) * 9 / 10
}

/// The texels that the different images among some sprites take.
pub fn texels_of(members: &[Member<'_>], packing: &Packing) -> u64 {
    let images = BTreeMap::from_iter(
        members.iter().map(|member| (member.baked.texels, member.baked.size())),
    );
    images.into_values().map(|size| packing.area(size)).sum()
}

/// The first group has the sprites that are packed by size alone, and may be empty.
pub fn divide<'p>(
    context: &Context<'_>,
    name: &str,
    members: &[Member<'p>],
    usage: &Usage,
    locked: Option<&LockedAtlas>,
) -> Result<Vec<PageGroup<'p>>, Stop> {
    let settings = &context.project.atlases[name];
    let page_count = locked.map_or(0, |locked| locked.pages.len());
    let locked_page = |member: &Member<'_>| {
        let (place, _) = locked?.pin(&member.sprite.id)?;
        Some(place.page as usize).filter(|&page| page < page_count)
    };
    let (standalone, packed): (Vec<Member<'p>>, Vec<_>) =
        members.iter().partition(|member| member.sprite.style.is_standalone);
    let views_of = |members: &[Member<'_>]| {
        let mut views = ViewSet::default();
        for own in members.iter().filter_map(|member| usage.views.get(member.number)) {
            views.add(own, 0);
        }
        views
    };
    let keeps_animations = settings.group == Some(Group::World);
    let is_grouped = keeps_animations || !views_of(&packed).is_empty();
    let bundles = if is_grouped { bundle(packed, usage) } else { vec![packed] };

    // A sprite stays on its locked page, and a new frame joins the others of its animation.
    let mut on_page = vec![Vec::new(); page_count];
    let mut grouped_texels = vec![0; page_count];
    let mut rest = PageGroup::default();
    let mut new_bundles = Vec::new();
    for bundle in bundles {
        let views = views_of(&bundle);
        match bundle.iter().find_map(locked_page) {
            Some(first_page) => {
                for member in bundle {
                    let page = locked_page(&member).unwrap_or(first_page);
                    on_page[page].push(member);
                    let texels = settings.packing.area(member.baked.size()) as i64;
                    grouped_texels[page] += if views.is_empty() { -texels } else { texels };
                }
            }
            None if views.is_empty() => rest.bundles.push(bundle),
            None => new_bundles.push((bundle, views)),
        }
    }

    let mut is_taken = Vec::from_iter(on_page.iter().map(|members| !members.is_empty()));
    let mut own_pages = Vec::new();
    let mut standalone_groups = Vec::new();
    for member in standalone {
        let page =
            locked_page(&member).filter(|&page| !std::mem::replace(&mut is_taken[page], true));
        own_pages.extend(page);
        let locked_pages = Vec::from_iter(page.map(|page| page as u32));
        standalone_groups.push(PageGroup {
            bundles: vec![vec![member]],
            locked_pages,
            is_standalone: true,
        });
    }
    own_pages.sort_unstable();

    // Each candidate is a locked page that is mostly grouped sprites, or else a new bundle.
    let mut candidates = Vec::new();
    for (page, members) in on_page.into_iter().enumerate() {
        if grouped_texels[page] > 0 {
            candidates.push((Some(page as u32), views_of(&members), members));
        } else if own_pages.binary_search(&page).is_err() {
            rest.locked_pages.push(page as u32);
            rest.bundles.push(members);
        }
    }
    candidates.extend(new_bundles.into_iter().map(|(bundle, views)| (None, views, bundle)));
    if !keeps_animations {
        rest.bundles = vec![rest.bundles.concat()];
    }

    let mut groups = vec![rest];
    groups.extend(merge(context, name, candidates, usage)?);
    groups.extend(standalone_groups);
    Ok(groups)
}

/// Merges the candidates that are seen together.
fn merge<'p>(
    context: &Context<'_>,
    name: &str,
    candidates: Vec<(Option<u32>, ViewSet, Vec<Member<'p>>)>,
    usage: &Usage,
) -> Result<Vec<PageGroup<'p>>, Stop> {
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let packing = &context.project.atlases[name].packing;
    let mut items = Vec::new();
    let mut contents = Vec::new();
    for (page, views, members) in candidates {
        items.push(Item { views, texels: texels_of(&members, packing), is_locked: page.is_some() });
        contents.push((page, members));
    }
    let word_weights = usage.word_weights.clone();
    let inputs = Grouping { items, word_weights, page_texels: page_texels(packing) };
    let lists = context.memo_quietly(name, &inputs, || Ok(inputs.groups()))?;

    let mut groups = Vec::new();
    for items in lists {
        let mut group = PageGroup::default();
        for item in items {
            let (page, members) = std::mem::take(&mut contents[item as usize]);
            group.locked_pages.extend(page);
            group.bundles.push(members);
        }
        groups.push(group);
    }
    Ok(groups)
}

/// Bundles the frames of each animation, and then the bundles that have the same images.
fn bundle<'p>(members: Vec<Member<'p>>, usage: &Usage) -> Vec<Vec<Member<'p>>> {
    let mut by_first_frame = BTreeMap::<usize, Vec<Member<'p>>>::new();
    for member in members {
        let first = usage.first_frames.get(member.number).copied().unwrap_or(member.number);
        by_first_frame.entry(first).or_default().push(member);
    }
    let mut bundles: Vec<Vec<Member<'p>>> = Vec::new();
    let mut by_images = FxHashMap::default();
    for bundle in by_first_frame.into_values() {
        let mut images = Vec::from_iter(bundle.iter().map(|member| member.baked.texels));
        images.sort_unstable();
        images.dedup();
        let at = *by_images.entry(images).or_insert(bundles.len());
        match bundles.get_mut(at) {
            Some(same) => same.extend(bundle),
            None => bundles.push(bundle),
        }
    }
    bundles
}
