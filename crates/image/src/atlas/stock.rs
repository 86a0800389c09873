//! The cells that wait for a place, found by either of their sides.

use super::layout::Cell;
use super::maxrects::Size;

/// A size that is in stock. A cell that may turn is on offer both ways.
#[derive(Clone, Copy)]
pub struct Offer {
    pub size: Size,
    kind: usize,
}

#[derive(Clone)]
pub struct Stock<'a> {
    /// What is left of each run of cells of one size.
    kinds: Vec<&'a [Cell]>,
    may_turn: bool,
    /// By width, and by height.
    shelves: [Shelves; 2],
}

/// The offers, by the length of one side.
#[derive(Clone)]
struct Shelves {
    /// For each length, the other side and the kind, in order. The last shelf is never empty.
    all: Vec<Vec<(u32, u32)>>,
    /// The least other side on each shelf, which is quicker to scan than the shelves.
    slimmest: Vec<u32>,
    shortest: usize,
}

impl Shelves {
    fn new(offers: impl Iterator<Item = Offer>, axis: usize) -> Self {
        let mut all = Vec::new();
        for Offer { size, kind } in offers {
            all.resize(all.len().max(size[axis] as usize + 1), Vec::new());
            all[size[axis] as usize].push((size[1 - axis], kind as u32));
        }
        all.iter_mut().for_each(|shelf| shelf.sort_unstable());
        let shortest = all.iter().take_while(|shelf| shelf.is_empty()).count();
        Self { slimmest: all.iter().map(|shelf| slimmest(shelf)).collect(), all, shortest }
    }

    fn remove(&mut self, length: u32, other_side: u32) {
        let shelf = &mut self.all[length as usize];
        shelf.remove(shelf.partition_point(|&(side, _)| side < other_side));
        self.slimmest[length as usize] = slimmest(shelf);
        while self.all.pop_if(|shelf| shelf.is_empty()).is_some() {}
        while self.all.get(self.shortest).is_some_and(Vec::is_empty) {
            self.shortest += 1;
        }
    }
}

fn slimmest(shelf: &[(u32, u32)]) -> u32 {
    shelf.first().map_or(u32::MAX, |&(side, _)| side)
}

fn ways(cell: Cell, may_turn: bool) -> impl Iterator<Item = Size> + Clone {
    let differs = may_turn && cell.size[0] != cell.size[1];
    [cell.size].into_iter().chain(differs.then(|| cell.turned().size))
}

impl<'a> Stock<'a> {
    /// Cells of one size must be together and, if they may turn, all upright.
    pub fn new(cells: &'a [Cell], may_turn: bool) -> Self {
        let kinds: Vec<_> = cells.chunk_by(|a, b| a.size == b.size).collect();
        let offers = kinds.iter().enumerate().flat_map(|(kind, cells)| {
            ways(cells[0], may_turn).map(move |size| Offer { size, kind })
        });
        let shelves = [0, 1].map(|axis| Shelves::new(offers.clone(), axis));
        Self { kinds, may_turn, shelves }
    }

    pub fn is_empty(&self) -> bool {
        self.shelves[0].all.is_empty()
    }

    /// The least side that any offer has along an axis.
    pub fn shortest(&self, axis: usize) -> u32 {
        self.shelves[axis].shortest as u32
    }

    /// The offers that fit the room and have this length along an axis, the largest first.
    pub fn of_length(&self, axis: usize, length: u32, room: Size) -> impl Iterator<Item = Offer> {
        let shelf = self.shelves[axis].all.get(length as usize).map_or(&[][..], Vec::as_slice);
        let fitting = &shelf[..shelf.partition_point(|&(side, _)| side <= room[1 - axis])];
        fitting.iter().rev().map(move |&(side, kind)| Offer {
            size: if axis == 0 { [length, side] } else { [side, length] },
            kind: kind as usize,
        })
    }

    /// The greatest length along an axis of any offer that fits the room.
    pub fn longest(&self, axis: usize, room: Size) -> Option<u32> {
        let Shelves { all, slimmest, shortest } = &self.shelves[axis];
        let lengths = slimmest.get(*shortest..all.len().min(room[axis] as usize + 1))?;
        Some((shortest + lengths.iter().rposition(|&side| side <= room[1 - axis])?) as u32)
    }

    pub fn take(&mut self, Offer { size, kind }: Offer) -> Option<Cell> {
        let cell = *self.kinds[kind].split_off_first()?;
        if self.kinds[kind].is_empty() {
            for [width, height] in ways(cell, self.may_turn) {
                self.shelves[0].remove(width, height);
                self.shelves[1].remove(height, width);
            }
        }
        Some(if cell.size == size { cell } else { cell.turned() })
    }
}
