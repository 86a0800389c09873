//! A spatial index of boxes that move every frame. Adding or moving a small one takes constant time.
//!
//! Small boxes are linked into the cell of a grid that has their minimum corner. Large ones, which
//! are rare, go into an R-tree.

use rstar::{AABB, RTree, RTreeObject};
use rustc_hash::FxHashMap;

use crate::world::Rect;

const CELL_SIZE: f64 = 256.0;
/// How far a large box may move before the tree must be updated.
const SLACK: f64 = 64.0;
const NONE: u32 = u32::MAX;

type Cell = [i64; 2];

#[derive(Default)]
pub struct Grid {
    /// Where each box is, by its number.
    places: Vec<Place>,
    /// The number of the first box in each cell that has any.
    cells: FxHashMap<Cell, u32>,
    large: RTree<LargeBox>,
}

#[derive(Clone)]
enum Place {
    Nowhere,
    Small {
        cell: Cell,
        previous: u32,
        next: u32,
    },
    /// The tree holds it under these bounds.
    Large(Box<Rect>),
}

#[derive(PartialEq)]
struct LargeBox(u32, Rect);

impl RTreeObject for LargeBox {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        envelope(self.1)
    }
}

fn envelope(Rect { min_x, min_y, max_x, max_y }: Rect) -> AABB<[f64; 2]> {
    AABB::from_corners([min_x, min_y], [max_x, max_y])
}

/// Rounds down, and saturates.
#[inline]
fn cell_of(at: f64) -> i64 {
    let scaled = at / CELL_SIZE;
    let whole = scaled as i64;
    whole.saturating_sub(i64::from(whole as f64 > scaled))
}

impl Grid {
    pub fn reserve(&mut self, count: usize) {
        self.places.reserve(count);
    }

    /// Adds or moves a box. Boxes are numbered from 0 without gaps, and an empty one is nowhere.
    #[inline]
    pub fn put(&mut self, number: u32, bounds: Rect) {
        if number as usize == self.places.len() {
            self.places.push(Place::Nowhere);
        }
        let cell = [cell_of(bounds.min_x), cell_of(bounds.min_y)];
        let is_small = bounds.size().iter().all(|side| (0.0..CELL_SIZE).contains(side));
        match &self.places[number as usize] {
            Place::Small { cell: old, .. } if is_small && *old == cell => {}
            Place::Large(loose) if !is_small && loose.contains(&bounds) => {}
            _ => {
                self.remove(number);
                if is_small {
                    self.link(number, cell);
                } else if bounds != Rect::EMPTY {
                    self.large.insert(LargeBox(number, bounds.grown(SLACK)));
                    self.places[number as usize] = Place::Large(bounds.grown(SLACK).into());
                }
            }
        }
    }

    fn link(&mut self, number: u32, cell: Cell) {
        let next = self.cells.insert(cell, number).unwrap_or(NONE);
        if let Some(Place::Small { previous, .. }) = self.places.get_mut(next as usize) {
            *previous = number;
        }
        self.places[number as usize] = Place::Small { cell, previous: NONE, next };
    }

    fn remove(&mut self, number: u32) {
        match std::mem::replace(&mut self.places[number as usize], Place::Nowhere) {
            Place::Nowhere => {}
            Place::Large(loose) => _ = self.large.remove(&LargeBox(number, *loose)),
            Place::Small { cell, previous, next } => {
                if let Some(Place::Small { previous: link, .. }) =
                    self.places.get_mut(next as usize)
                {
                    *link = previous;
                }
                match self.places.get_mut(previous as usize) {
                    Some(Place::Small { next: link, .. }) => *link = next,
                    _ if next == NONE => _ = self.cells.remove(&cell),
                    _ => _ = self.cells.insert(cell, next),
                }
            }
        }
    }

    /// Returns the numbers of all the boxes that meet an area, and of some that are only near it.
    pub fn near(&self, area: Rect) -> impl Iterator<Item = u32> {
        let min = [area.min_x, area.min_y].map(|at| cell_of(at).saturating_sub(1));
        let max = [area.max_x, area.max_y].map(cell_of);
        let count = (0..2).map(|axis| max[axis] as f64 - min[axis] as f64 + 1.0).product::<f64>();
        // For a wide area it is quicker to go through the cells that have boxes.
        let is_wide = count > self.cells.len() as f64;
        let is_within =
            move |cell: &Cell| (0..2).all(|axis| (min[axis]..=max[axis]).contains(&cell[axis]));
        let all = self.cells.iter().take(if is_wide { usize::MAX } else { 0 });
        let listed = all.filter(move |(cell, _)| is_within(cell)).map(|(_, first)| *first);
        let rows = (min[1]..=max[1]).take(if is_wide || min[0] > max[0] { 0 } else { usize::MAX });
        let cells = rows.flat_map(move |row| (min[0]..=max[0]).map(move |column| [column, row]));
        let firsts = listed.chain(cells.filter_map(|cell| self.cells.get(&cell).copied()));
        let next = |&number: &u32| match self.places[number as usize] {
            Place::Small { next, .. } if next != NONE => Some(next),
            _ => None,
        };
        let small = firsts.flat_map(move |first| std::iter::successors(Some(first), next));
        small.chain(self.large.locate_in_envelope_intersecting(envelope(area)).map(|large| large.0))
    }
}
