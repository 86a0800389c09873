//! The cells that wait for a place, found by either of their sides.

use super::layout::Cell;
use super::maxrects::Size;

/// The size of some pending cell. One that may turn is a candidate both ways.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub size: Size,
    kind: usize,
}

#[derive(Clone)]
pub struct PendingCells<'a> {
    /// What is left of each run of cells of one size.
    kinds: Vec<&'a [Cell]>,
    may_turn: bool,
    /// By width, and by height.
    buckets: [SizeBuckets; 2],
}

/// The candidates, by the length of one side.
#[derive(Clone)]
struct SizeBuckets {
    /// For each length, the other side and the kind, in order. The last bucket is never empty.
    all: Vec<Vec<(u32, u32)>>,
    /// The least other side in each bucket, which is quicker to scan than the buckets.
    min_other_side: Vec<u32>,
    shortest: usize,
}

impl SizeBuckets {
    fn new(candidates: impl Iterator<Item = Candidate>, axis: usize) -> Self {
        let mut all = Vec::new();
        for Candidate { size, kind } in candidates {
            all.resize(all.len().max(size[axis] as usize + 1), Vec::new());
            all[size[axis] as usize].push((size[1 - axis], kind as u32));
        }
        for bucket in all.iter_mut() {
            bucket.sort_unstable();
        }
        let shortest = all.iter().take_while(|bucket| bucket.is_empty()).count();
        Self {
            min_other_side: all.iter().map(|bucket| min_other_side(bucket)).collect(),
            all,
            shortest,
        }
    }

    fn remove(&mut self, length: u32, other_side: u32) {
        let bucket = &mut self.all[length as usize];
        bucket.remove(bucket.partition_point(|&(side, _)| side < other_side));
        self.min_other_side[length as usize] = min_other_side(bucket);
        while self.all.pop_if(|bucket| bucket.is_empty()).is_some() {}
        while self.all.get(self.shortest).is_some_and(Vec::is_empty) {
            self.shortest += 1;
        }
    }
}

fn min_other_side(bucket: &[(u32, u32)]) -> u32 {
    bucket.first().map_or(u32::MAX, |&(side, _)| side)
}

fn orientations(cell: Cell, may_turn: bool) -> impl Iterator<Item = Size> + Clone {
    let differs = may_turn && cell.size[0] != cell.size[1];
    [cell.size].into_iter().chain(differs.then(|| cell.turned().size))
}

impl<'a> PendingCells<'a> {
    /// Cells of one size must be together and, if they may turn, all upright.
    pub fn new(cells: &'a [Cell], may_turn: bool) -> Self {
        let kinds: Vec<_> = cells.chunk_by(|a, b| a.size == b.size).collect();
        let candidates = kinds.iter().enumerate().flat_map(|(kind, cells)| {
            orientations(cells[0], may_turn).map(move |size| Candidate { size, kind })
        });
        let buckets = [0, 1].map(|axis| SizeBuckets::new(candidates.clone(), axis));
        Self { kinds, may_turn, buckets }
    }

    pub fn is_empty(&self) -> bool {
        self.buckets[0].all.is_empty()
    }

    /// The least side that any candidate has along an axis.
    pub fn shortest(&self, axis: usize) -> u32 {
        self.buckets[axis].shortest as u32
    }

    /// The candidates that fit the room and have this length along an axis, the largest first.
    pub fn of_length(
        &self,
        axis: usize,
        length: u32,
        room: Size,
    ) -> impl Iterator<Item = Candidate> {
        let bucket = self.buckets[axis].all.get(length as usize).map_or(&[][..], Vec::as_slice);
        let fitting = &bucket[..bucket.partition_point(|&(side, _)| side <= room[1 - axis])];
        fitting.iter().rev().map(move |&(side, kind)| Candidate {
            size: if axis == 0 { [length, side] } else { [side, length] },
            kind: kind as usize,
        })
    }

    /// The greatest length along an axis of any candidate that fits the room.
    pub fn longest(&self, axis: usize, room: Size) -> Option<u32> {
        let SizeBuckets { all, min_other_side, shortest } = &self.buckets[axis];
        let lengths = min_other_side.get(*shortest..all.len().min(room[axis] as usize + 1))?;
        Some((shortest + lengths.iter().rposition(|&side| side <= room[1 - axis])?) as u32)
    }

    pub fn take(&mut self, Candidate { size, kind }: Candidate) -> Option<Cell> {
        let cell = *self.kinds[kind].split_off_first()?;
        if self.kinds[kind].is_empty() {
            for [width, height] in orientations(cell, self.may_turn) {
                self.buckets[0].remove(width, height);
                self.buckets[1].remove(height, width);
            }
        }
        Some(if cell.size == size { cell } else { cell.turned() })
    }
}
