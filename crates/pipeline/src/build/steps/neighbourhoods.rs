//! The neighbourhoods stage: from where in each level of a world each picture is seen.

use std::collections::BTreeMap;

use assetc_image::atlas::ViewSet;
use assetc_runtime::draw::scan::{self, Numbers, Visitor};
use assetc_runtime::world::{Layer, Rect};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::worlds::BuiltWorld;
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::memo::Step;
use crate::cache::{Digest, Store, StoreError};

/// The side of the smallest square of the grid, in world units.
const MIN_SQUARE: f64 = 512.0;
/// The squares of a view, across and down: about a screen of 1920×1080.
const VIEW_SQUARES: [i64; 2] = [4, 3];
/// A level's squares are doubled in size while it has pictures in more than this many.
const MAX_SQUARES: usize = 4096;
/// A picture that covers more squares than this counts as seen from everywhere.
const MAX_PICTURE_SQUARES: f64 = 1024.0;

#[derive(Serialize, Deserialize)]
struct Inputs {
    world: Digest,
    names: Vec<String>,
}

/// A level, or all the objects that are in none.
#[derive(Serialize, Deserialize)]
pub struct Level {
    pub view_count: u32,
    /// The index of each name that it shows, and the views that show it.
    pub shown: Vec<(u32, ViewSet)>,
}

impl Step for Inputs {
    const STAGE: &'static str = "neighbourhoods";
    const VERSION: u32 = 1;
    type Output = Vec<Level>;

    fn validate(&self, levels: &Vec<Level>, _: &Store) -> bool {
        let is_valid = |level: &Level| {
            let is_known = |(name, views): &(u32, ViewSet)| {
                (*name as usize) < self.names.len() && views.is_valid(level.view_count)
            };
            (1..=1 << 20).contains(&level.view_count) && level.shown.iter().all(is_known)
        };
        levels.iter().all(is_valid)
    }
}

/// Looks for the sprites and animations with these names.
pub fn find(
    context: &Context<'_>,
    world_name: &str,
    world: &BuiltWorld,
    names: Vec<String>,
) -> Result<Vec<Level>, Stop> {
    let inputs = Inputs { world: world.content.digest, names };
    let work = || {
        let opened = world.content.open_world(context.store)?;
        let numbered = inputs.names.iter().zip(0..);
        let numbers =
            Numbers::from_iter(numbered.map(|(name, at)| (name.as_str().into(), vec![at])));
        let mut grids = Grids {
            by_level: BTreeMap::new(),
            last_seen: vec![(None, Rect::EMPTY); numbers.len()],
        };
        scan::scan(&opened, &numbers, &mut grids).map_err(|_| StoreError::Damaged)?;
        Ok(grids.by_level.into_values().map(Grid::into_level).collect())
    };
    context.memo_quietly(world_name, &inputs, work)
}

struct Grids {
    by_level: BTreeMap<Option<usize>, Grid>,
    /// For each name, the level and the squares that it was last marked in. Most tiles repeat those.
    last_seen: Vec<(Option<usize>, Rect)>,
}

impl Visitor for Grids {
    fn area(&self, _: Option<&Layer>) -> Option<Rect> {
        Some(Rect::EVERYWHERE)
    }

    #[inline]
    fn visit(&mut self, name: u32, bounds: &Rect, layer: Option<&Layer>) {
        let level = layer.and_then(|layer| layer.level);
        let has_parallax = layer.is_some_and(Layer::has_parallax);
        let last = &mut self.last_seen[name as usize];
        if last.0 != level || has_parallax || !last.1.contains(bounds) {
            let grid = self.by_level.entry(level).or_default();
            *last = (level, grid.mark(name, if has_parallax { &Rect::EVERYWHERE } else { bounds }));
        }
    }
}

#[derive(Default)]
struct Grid {
    /// How many times the squares have been doubled.
    doublings: u32,
    names_by_square: FxHashMap<[i64; 2], FxHashSet<u32>>,
    everywhere: FxHashSet<u32>,
}

impl Grid {
    /// Returns the area in which the name is now marked.
    fn mark(&mut self, name: u32, bounds: &Rect) -> Rect {
        let side = MIN_SQUARE * (1u64 << self.doublings) as f64;
        let [left, top] = [bounds.min_x, bounds.min_y].map(|edge| (edge / side).floor());
        let right = (bounds.max_x / side).ceil().max(left + 1.0);
        let bottom = (bounds.max_y / side).ceil().max(top + 1.0);
        if (right - left) * (bottom - top) > MAX_PICTURE_SQUARES {
            self.everywhere.insert(name);
            return Rect::EMPTY;
        }
        for y in top as i64..bottom as i64 {
            for x in left as i64..right as i64 {
                self.names_by_square.entry([x, y]).or_default().insert(name);
            }
        }
        while self.names_by_square.len() > MAX_SQUARES {
            self.doublings += 1;
            for (square, names) in std::mem::take(&mut self.names_by_square) {
                self.names_by_square.entry(square.map(|at| at >> 1)).or_default().extend(names);
            }
        }
        Rect::new(left * side, top * side, right * side, bottom * side)
    }

    fn into_level(self) -> Level {
        // A view is known by its first square, and stays within the level's squares if it fits there.
        let along = |axis: usize| self.names_by_square.keys().map(move |square| square[axis]);
        let first = [0, 1].map(|axis| along(axis).min().unwrap_or(0));
        let last = [0, 1]
            .map(|axis| first[axis].max(along(axis).max().unwrap_or(0) - (VIEW_SQUARES[axis] - 1)));
        let views_of = |square: &[i64; 2]| {
            let [columns, rows] = [0, 1].map(|axis| {
                first[axis].max(square[axis] - (VIEW_SQUARES[axis] - 1))
                    ..=last[axis].min(square[axis])
            });
            rows.flat_map(move |y| {
                columns.clone().map(move |x| z_order(x - first[0], y - first[1]))
            })
        };
        let mut views = Vec::from_iter(self.names_by_square.keys().flat_map(views_of));
        views.sort_unstable();
        views.dedup();
        let view_count = views.len().max(1) as u32;

        let mut shown = BTreeMap::<u32, ViewSet>::new();
        for (square, names) in &self.names_by_square {
            let mut seeing = ViewSet::default();
            for view in views_of(square) {
                seeing.insert(views.partition_point(|&other| other < view) as u32);
            }
            for &name in names {
                shown.entry(name).or_default().add(&seeing, 0);
            }
        }
        let mut all = ViewSet::default();
        for view in 0..view_count {
            all.insert(view);
        }
        shown.extend(self.everywhere.into_iter().map(|name| (name, all.clone())));
        Level { view_count, shown: shown.into_iter().collect() }
    }
}

/// Interleaves the bits of two coordinates, so that views that are near each other sort together.
fn z_order(x: i64, y: i64) -> u128 {
    let mut order = 0;
    for bit in 0..i64::BITS - (x | y).leading_zeros() {
        order |= (((x >> bit) & 1 | ((y >> bit) & 1) << 1) as u128) << (2 * bit);
    }
    order
}
