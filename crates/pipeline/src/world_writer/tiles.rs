//! Objects arrive a tile at a time. Each tile is arranged in memory, and becomes leaves and nodes.

use std::io;

use assetc_runtime::world::Rect;
use assetc_runtime::world::format::{
    FAN_OUT, Header, KIND_SIZE, Kind, LeafEntry, NO_DETAILS, Node, quantize,
};
use assetc_runtime::world::simd::prefetch;
use rayon::prelude::*;

use super::row::Row;
use super::sections::{Part, Section};
use super::sorter::Sorter;
use super::tree::Item;
use super::{Workspace, sections, tree};

/// The objects under a node of level 1. A tile is a whole number of these.
pub const MIN_TILE: usize = FAN_OUT * FAN_OUT;
/// How many objects' leaves are made at once.
const STRETCH: usize = 1 << 16;

pub struct Tiles<'a> {
    header: Header,
    shared_kinds: &'a [Kind],
    tile_size: usize,
    /// The rows of the tile that is being filled, where each of them ends, and their ranks.
    arena: Vec<u8>,
    ends: Vec<usize>,
    ranks: Vec<u32>,
    written: usize,
    /// The box of each node of level 1.
    boxes: Vec<Rect>,
    slots_by_rank: Sorter<'a>,
    /// In the order of the file.
    sections: [Section<'a>; 6],
}

impl<'a> Tiles<'a> {
    pub fn new(
        workspace: Workspace<'a>,
        header: Header,
        (names, shared_kinds): (&[u8], &'a [Kind]),
        tile_size: usize,
    ) -> io::Result<Self> {
        let mut sections: [_; 6] = std::array::from_fn(|_| Section::new(workspace));
        let [names_out, kinds_out, ..] = &mut sections;
        names_out.append(names)?;
        shared_kinds.iter().try_for_each(|kind| kinds_out.append(&kind.to_bytes()))?;
        Ok(Self {
            header,
            shared_kinds,
            tile_size,
            arena: Vec::new(),
            ends: vec![0],
            ranks: Vec::new(),
            written: 0,
            boxes: Vec::new(),
            slots_by_rank: Sorter::new(workspace),
            sections,
        })
    }

    /// Adds a row, with its place among the ids.
    #[inline]
    pub fn push(&mut self, rank: u32, row: &Row<'_>) -> io::Result<()> {
        row.write(&mut self.arena);
        self.ends.push(self.arena.len());
        self.ranks.push(rank);
        if self.ranks.len() == self.tile_size { self.write_tile() } else { Ok(()) }
    }

    fn write_tile(&mut self) -> io::Result<()> {
        let (columns, y_axis, kinds) = (self.header.columns, self.header.y_axis, self.shared_kinds);
        let bytes = |number: usize| &self.arena[self.ends[number]..self.ends[number + 1]];
        let item = |(number, &rank): (usize, &u32)| Item {
            centre: Row::read(bytes(number)).bounds(kinds, y_axis).centre(),
            rank,
            row: number as u32,
        };
        let mut items: Vec<Item> = self.ranks.par_iter().enumerate().map(item).collect();
        tree::arrange(&mut items);

        let [_, own_kinds, nodes, leaves, _, details] = &mut self.sections;
        for items in items.chunks(STRETCH) {
            // Rows lie at random, so a twig's are all fetched before any is read.
            let gather = |items: &[Item]| {
                let rows = items.iter().map(|item| bytes(item.row as usize));
                let rows: Vec<_> =
                    rows.inspect(|row| prefetch(&row[..row.len().min(65)])).collect();
                Vec::from_iter(
                    rows.into_iter().map(Row::read).map(|row| (row, row.bounds(kinds, y_axis))),
                )
            };
            let twigs: Vec<_> = items.par_chunks(MIN_TILE).map(gather).collect();
            let (mut leaf, mut boxes) = (vec![0; columns.leaf_size()], Vec::new());
            for rows in twigs.iter().flat_map(|rows| rows.chunks(FAN_OUT)) {
                let around = Rect::around(rows.iter().map(|(_, bounds)| *bounds));
                leaf.fill(0);
                for (place, (row, bounds)) in rows.iter().enumerate() {
                    let (grid, Row { id, pose, kind, .. }) = (quantize(&around, bounds), *row);
                    let mut lane = LeafEntry { grid, id, kind, pose, details: NO_DETAILS };
                    let kind = &kinds[kind as usize];
                    if kind.shape.has_points() {
                        lane.kind = (own_kinds.length / KIND_SIZE) as u32;
                        own_kinds
                            .append(&Kind { frame: row.frame(kind, y_axis), ..*kind }.to_bytes())?;
                    }
                    if !row.details.is_empty() {
                        lane.details = details.length as u64;
                        details.append(&(row.details.len() as u32).to_le_bytes())?;
                        details.append(row.details)?;
                    }
                    lane.write(place, columns, &mut leaf);
                }
                leaves.append(&leaf)?;
                boxes.push(around);
            }
            self.boxes.extend(write_level(&boxes, nodes)?);
        }
        for (item, slot) in items.iter().zip(self.written..) {
            self.slots_by_rank.push(u128::from(item.rank) << 32 | slot as u128, |_| {})?;
        }
        self.written += items.len();
        self.arena.clear();
        self.ends.truncate(1);
        self.ranks.clear();
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<Vec<Part>> {
        self.write_tile()?;
        let Self { mut header, mut boxes, slots_by_rank, mut sections, .. } = self;
        let [_, _, nodes, _, ids, _] = &mut sections;
        while boxes.len() > 1 {
            boxes = write_level(&boxes, nodes)?;
        }
        header.bounds = Rect::around(boxes);
        slots_by_rank.drain(|key, _| ids.append(&(key as u32).to_le_bytes()))?;
        sections::join(header, sections)
    }
}

/// Writes the nodes over some boxes, and returns their own boxes.
fn write_level(boxes: &[Rect], nodes: &mut Section<'_>) -> io::Result<Vec<Rect>> {
    let write = |children: &[Rect]| {
        nodes.append(&Node::to_bytes(children))?;
        Ok(Rect::around(children.iter().copied()))
    };
    boxes.chunks(FAN_OUT).map(write).collect()
}
