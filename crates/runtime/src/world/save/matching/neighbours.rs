//! Choosing which objects a save remembers besides a changed one. If that one is deleted, they keep
//! its change from going to a neighbour that was there all along.

use super::MAX_NUDGE;
use super::fingerprint::{Place, STEPS_PER_UNIT, distance, place_of};
use crate::world::built::BuiltObject;
use crate::world::format::{FAN_OUT, children};
use crate::world::{Rect, Result, World};

/// A save remembers every object of a world that has no more than this.
pub const MAX_COMPLETE: usize = 10_000;
/// In a larger world, it remembers this many of the nearest that have the same sprite and shape.
const MAX_NEIGHBOURS: usize = 16;
const RADIUS: f64 = 2.0 * MAX_NUDGE as f64;
/// A search gives up after this many objects, so that a pile cannot take quadratic time.
const MAX_VISITED: usize = 2048;

/// An object's sprite and shape, its place, and its slot.
type Nearby = ((u32, u8), Place, u32);

pub struct Neighbours<'w> {
    world: &'w World<'w>,
    /// The leaf that `nearby` was last gathered for. One search serves all of its objects.
    leaf: Option<usize>,
    /// Sorted by sprite and shape. It is `None` where there are too many.
    nearby: Option<Vec<Nearby>>,
}

impl<'w> Neighbours<'w> {
    pub fn new(world: &'w World<'w>) -> Self {
        Self { world, leaf: None, nearby: None }
    }

    /// Appends the slots of the objects to remember, and returns how far this one may then move.
    pub fn find(&mut self, built: &BuiltObject<'_>, slots: &mut Vec<u32>) -> Result<u8> {
        let leaf = built.slot as usize / FAN_OUT;
        if self.leaf != Some(leaf) {
            self.leaf = Some(leaf);
            let mut area = Rect::EMPTY;
            for slot in children(leaf, self.world.len()) {
                area = area.union(around(place_of(&self.world.built(slot)?), RADIUS));
            }
            self.nearby = self.gather(area)?;
            // Any objects of a level help to tell whether it is still the same level.
            if !self.world.levels()?.is_empty() {
                slots.extend(children(leaf, self.world.len()).map(|slot| slot as u32));
            }
        }
        let (sort, place, _) = summary(built);
        let own;
        let nearby = match &self.nearby {
            Some(nearby) => nearby,
            None => {
                let Some(nearby) = self.gather(around(place, RADIUS))? else { return Ok(0) };
                own = nearby;
                &own
            }
        };
        let alike = &nearby[nearby.partition_point(|other| other.0 < sort)..];
        let mut near = Vec::new();
        for &(_, other_place, slot) in alike.iter().take_while(|other| other.0 == sort) {
            let gap = distance(place, other_place);
            if gap <= RADIUS && slot != built.slot {
                near.push((gap.to_bits(), slot));
            }
        }
        let mut known_radius = RADIUS;
        if near.len() > MAX_NEIGHBOURS {
            known_radius = f64::from_bits(near.select_nth_unstable(MAX_NEIGHBOURS).1.0);
            near.truncate(MAX_NEIGHBOURS);
        }
        slots.extend(near.iter().map(|(_, slot)| slot));
        Ok((known_radius / 2.0) as u8)
    }

    fn gather(&self, area: Rect) -> Result<Option<Vec<Nearby>>> {
        let mut nearby = Vec::new();
        let mut hits = self.world.query(area);
        while let Some(built) = hits.next_built()? {
            if nearby.len() == MAX_VISITED {
                return Ok(None);
            }
            nearby.push(summary(&built));
        }
        nearby.sort_unstable_by_key(|other| other.0);
        Ok(Some(nearby))
    }
}

fn summary(built: &BuiltObject<'_>) -> Nearby {
    let kind = built.kind();
    ((kind.sprite, kind.shape as u8), place_of(built), built.slot)
}

/// Returns an area that meets every object whose place is within a radius of this one.
fn around(place: Place, radius: f64) -> Rect {
    let [x, y] = place.map(|steps| steps as f64 / STEPS_PER_UNIT);
    Rect::point(x, y).grown(radius + 1.0)
}

/// Returns the objects whose places are within a radius of one, unless there
/// are too many to look at.
pub fn search<'w>(
    world: &'w World<'w>,
    place: Place,
    radius: f64,
) -> Result<Option<Vec<BuiltObject<'w>>>> {
    let mut found = Vec::new();
    let mut hits = world.query(around(place, radius));
    for _ in 0..=MAX_VISITED {
        let Some(built) = hits.next_built()? else { return Ok(Some(found)) };
        if distance(place, place_of(&built)) <= radius {
            found.push(built);
        }
    }
    Ok(None)
}
