//! Which views of all the worlds show each sprite that is packed by use.

use assetc_image::atlas::ViewSet;
use rayon::prelude::*;

use super::neighbourhoods::{self, Level};
use super::sprites::BakedSprite;
use super::worlds::BuiltWorld;
use crate::build::engine::context::{Context, Stop};
use crate::project::{Catalogue, Group, Project};

/// The weight of a level. One that is divided shares it among its views.
const LEVEL_WEIGHT: u64 = 1 << 24;
/// A level is divided if its average view shows no more than this share of its texels.
const MAX_SHARE_IN_VIEW: f64 = 0.6;
/// Unless an atlas asks for grouping, that must also spare the view this many texels.
const MIN_TEXELS_SPARED: f64 = 128.0 * 128.0;

#[derive(Default)]
pub struct Usage {
    /// For each of the project's sprites, unless none is grouped. One that is not has no views.
    pub views: Vec<ViewSet>,
    /// How much each view counts, for each word of a [`ViewSet`].
    pub word_weights: Vec<u64>,
    /// For each sprite, the first of those that animations and animated tiles link it to.
    pub first_frames: Vec<usize>,
}

/// For each of a project's sprites, whether it is packed by use.
pub fn grouped_sprites(project: &Project) -> Vec<bool> {
    let sprites = &project.catalogue.sprites;
    let mut is_grouped = vec![false; sprites.len()];
    for sprite in project.catalogue.level_sprites() {
        is_grouped[sprite] = true;
    }
    if project.atlases.values().any(|atlas| atlas.group.is_some()) {
        for (is_grouped, sprite) in is_grouped.iter_mut().zip(sprites) {
            if let Some(group) = project.atlases[&sprite.style.atlas].group {
                *is_grouped = group == Group::World;
            }
        }
    }
    for (is_grouped, sprite) in is_grouped.iter_mut().zip(sprites) {
        *is_grouped &= !sprite.style.is_standalone;
    }
    is_grouped
}

/// The views of one level that show each of some sprites. A level that is not divided has one view.
struct LevelUsage {
    view_count: u32,
    shown: Vec<(usize, ViewSet)>,
}

pub fn find(
    context: &Context<'_>,
    is_grouped: &[bool],
    baked: &[BakedSprite],
    worlds: &[(&str, &BuiltWorld)],
) -> Result<Usage, Stop> {
    let mut usage = Usage {
        views: vec![ViewSet::default(); baked.len()],
        word_weights: Vec::new(),
        first_frames: first_frames(&context.project.catalogue, worlds),
    };
    let of_world = |&(name, world): &_| levels_of(context, name, world, is_grouped, baked);
    let levels: Vec<_> = worlds.par_iter().map(of_world).collect::<Result<_, _>>()?;
    let (whole, divided): (Vec<_>, _) =
        levels.into_iter().flatten().partition(|level| level.view_count == 1);
    usage.word_weights = vec![LEVEL_WEIGHT; whole.len().div_ceil(ViewSet::WORD as usize)];
    for (level, view) in whole.iter().zip(0..) {
        for &(sprite, _) in &level.shown {
            usage.views[sprite].insert(view);
        }
    }
    for level in divided {
        let first_word = usage.word_weights.len();
        let words = level.view_count.div_ceil(ViewSet::WORD) as usize;
        usage.word_weights.resize(first_word + words, LEVEL_WEIGHT / u64::from(level.view_count));
        for (sprite, views) in &level.shown {
            usage.views[*sprite].add(views, first_word as u32);
        }
    }
    Ok(usage)
}

/// A union-find over the frames, since animations may share some.
fn first_frames(catalogue: &Catalogue, worlds: &[(&str, &BuiltWorld)]) -> Vec<usize> {
    fn root(parents: &mut [usize], mut sprite: usize) -> usize {
        while parents[sprite] != sprite {
            parents[sprite] = parents[parents[sprite]];
            sprite = parents[sprite];
        }
        sprite
    }
    let mut parents = Vec::from_iter(0..catalogue.sprites.len());
    let animations = catalogue.animations.values().map(|animation| &animation.frames);
    for ids in animations.chain(worlds.iter().flat_map(|(_, world)| &world.animated_tiles)) {
        let frames = Vec::from_iter(ids.iter().flat_map(|id| catalogue.frames_of(id)));
        for pair in frames.windows(2) {
            let [a, b] = [pair[0], pair[1]].map(|frame| root(&mut parents, frame));
            parents[a.max(b)] = a.min(b);
        }
    }
    (0..parents.len()).map(|sprite| root(&mut parents, sprite)).collect()
}

fn levels_of(
    context: &Context<'_>,
    world_name: &str,
    world: &BuiltWorld,
    is_grouped: &[bool],
    baked: &[BakedSprite],
) -> Result<Vec<LevelUsage>, Stop> {
    let project = context.project;
    let mut names = Vec::new();
    let mut sprites_of_name = Vec::new();
    for name in &world.shown {
        let mut sprites = project.catalogue.frames_of(name);
        sprites.retain(|&sprite| is_grouped[sprite]);
        if !sprites.is_empty() {
            names.push(name.clone());
            sprites_of_name.push(sprites);
        }
    }
    let atlas_of = |sprite: usize| &project.atlases[&project.catalogue.sprites[sprite].style.atlas];
    let texels = |sprite: usize| atlas_of(sprite).packing.area(baked[sprite].size()) as f64;
    let all_sprites = || sprites_of_name.iter().flatten().copied();
    let is_asked_for = all_sprites().any(|sprite| atlas_of(sprite).group.is_some());
    let min_spared = if is_asked_for { 0.0 } else { MIN_TEXELS_SPARED };
    // With so little to gain, the world need not be read.
    if all_sprites().map(texels).sum::<f64>() <= min_spared && world.levels <= 1 {
        let shown = all_sprites().map(|sprite| (sprite, ViewSet::default())).collect();
        return Ok(vec![LevelUsage { view_count: 1, shown }]);
    }

    let mut levels = Vec::new();
    for Level { view_count, shown } in neighbourhoods::find(context, world_name, world, names)? {
        let mut level = LevelUsage { view_count, shown: Vec::new() };
        let mut total = 0.0;
        let mut in_view = 0.0;
        for (name, views) in shown {
            for &sprite in &sprites_of_name[name as usize] {
                total += texels(sprite);
                in_view += texels(sprite) * views.len() as f64 / f64::from(view_count);
                level.shown.push((sprite, views.clone()));
            }
        }
        if in_view > MAX_SHARE_IN_VIEW * total || total - in_view < min_spared {
            level.view_count = 1;
        }
        levels.push(level);
    }
    Ok(levels)
}
