//! Writes the R-tree. Objects arrive one partition at a time: a group of neighbours that fits in
//! memory. Each partition is arranged, and becomes leaves and nodes.

use std::io;

use assetc_runtime::world::Rect;
use assetc_runtime::world::format::{
    DrawRecord, FAN_OUT, Header, KIND_SIZE, Kind, LeafEntry, NO_DETAILS, Node, quantize,
};
use assetc_runtime::world::simd::prefetch;
use rayon::prelude::*;

use super::row::Row;
use super::sections::{PartHash, Section, Sections};
use super::sorter::Sorter;
use super::tree::Item;
use super::{Workspace, tree};

/// The objects under one leaf parent. A partition holds a whole number of leaf parents.
pub const MIN_PARTITION_SIZE: usize = FAN_OUT * FAN_OUT;
/// How many objects' leaves are made at once.
const OBJECTS_PER_PASS: usize = 1 << 13;

pub struct PartitionWriter<'a> {
    header: Header,
    shared_kinds: &'a [Kind],
    partition_size: usize,
    has_draw_records: bool,
    /// The rows of the partition that is being filled, where each of them ends, and their ranks.
    arena: Vec<u8>,
    ends: Vec<usize>,
    ranks: Vec<u32>,
    written: usize,
    leaf_parent_boxes: Vec<Rect>,
    slots_by_rank: Sorter<'a>,
    sections: Sections<'a>,
}

impl<'a> PartitionWriter<'a> {
    pub fn new(
        workspace: Workspace<'a>,
        header: Header,
        mut sections: Sections<'a>,
        shared_kinds: &'a [Kind],
        partition_size: usize,
        has_draw_records: bool,
    ) -> io::Result<Self> {
        for kind in shared_kinds {
            sections.kinds.append(&kind.to_bytes())?;
        }
        Ok(Self {
            header,
            shared_kinds,
            partition_size,
            has_draw_records,
            arena: Vec::new(),
            ends: vec![0],
            ranks: Vec::new(),
            written: 0,
            leaf_parent_boxes: Vec::new(),
            slots_by_rank: Sorter::new(workspace),
            sections,
        })
    }

    /// Makes room for a partition whose rows have this mean size.
    pub fn reserve(&mut self, row_size: usize) {
        let rows = self.header.objects.min(self.partition_size);
        self.arena.reserve(rows * row_size);
        self.ends.reserve(rows);
        self.ranks.reserve(rows);
    }

    /// Adds a row. Its rank is its position in the order of ids.
    #[inline]
    pub fn push(&mut self, rank: u32, row: &Row<'_>) -> io::Result<()> {
        row.write(&mut self.arena);
        self.ends.push(self.arena.len());
        self.ranks.push(rank);
        if self.ranks.len() == self.partition_size { self.write_partition() } else { Ok(()) }
    }

    fn write_partition(&mut self) -> io::Result<()> {
        let Header { columns, y_axis, .. } = self.header;
        let kinds = self.shared_kinds;
        let bytes = |number: usize| &self.arena[self.ends[number]..self.ends[number + 1]];
        let item = |(number, &rank): (usize, &u32)| Item {
            centre: Row::read(bytes(number)).bounds(kinds, y_axis).centre(),
            rank,
            row: number as u32,
        };
        let mut items: Vec<Item> = self.ranks.par_iter().enumerate().map(item).collect();
        tree::arrange(&mut items);

        let Sections { kinds: own_kinds, nodes, leaves, draw, details, .. } = &mut self.sections;
        for items in items.chunks(OBJECTS_PER_PASS) {
            // Rows lie at random in memory, so all of a leaf parent's are prefetched before any is read.
            let gather = |items: &[Item]| {
                let rows = Vec::from_iter(items.iter().map(|item| bytes(item.row as usize)));
                for row in &rows {
                    prefetch(&row[..row.len().min(65)]);
                }
                Vec::from_iter(
                    rows.into_iter().map(Row::read).map(|row| (row, row.bounds(kinds, y_axis))),
                )
            };
            let leaf_parents: Vec<_> = items.par_chunks(MIN_PARTITION_SIZE).map(gather).collect();
            let mut leaf = vec![0; columns.leaf_size()];
            let mut boxes = Vec::new();
            for rows in leaf_parents.iter().flat_map(|rows| rows.chunks(FAN_OUT)) {
                let around = Rect::around(rows.iter().map(|(_, bounds)| *bounds));
                leaf.fill(0);
                for (index, (row, bounds)) in rows.iter().enumerate() {
                    let grid = quantize(&around, bounds);
                    let Row { id, pose, kind, .. } = *row;
                    let mut entry = LeafEntry { grid, id, kind, pose, details: NO_DETAILS };
                    let kind = &kinds[kind as usize];
                    if kind.shape.has_points() {
                        entry.kind = (own_kinds.length / KIND_SIZE) as u32;
                        own_kinds
                            .append(&Kind { frame: row.frame(kind, y_axis), ..*kind }.to_bytes())?;
                    }
                    if !row.details.is_empty() {
                        entry.details = details.length as u64;
                        details.append(&(row.details.len() as u32).to_le_bytes())?;
                        details.append(row.details)?;
                    }
                    if self.has_draw_records {
                        draw.append(&row.draw.unwrap_or(DrawRecord::NONE).to_bytes())?;
                    }
                    entry.write(index, columns, &mut leaf);
                }
                leaves.append(&leaf)?;
                boxes.push(around);
            }
            self.leaf_parent_boxes.extend(write_parents(&boxes, nodes)?);
        }
        if items.len() == self.header.objects {
            // This is the only partition, so it has every rank, and they need no sorting.
            let mut slots = vec![[0; 4]; items.len()];
            for (item, slot) in items.iter().zip(0u32..) {
                slots[item.rank as usize] = slot.to_le_bytes();
            }
            self.sections.ids.append(slots.as_flattened())?;
        } else {
            for (item, slot) in items.iter().zip(self.written..) {
                self.slots_by_rank.push(u128::from(item.rank) << 32 | slot as u128, |_| {})?;
            }
        }
        self.written += items.len();
        self.arena.clear();
        self.ends.truncate(1);
        self.ranks.clear();
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<Vec<PartHash>> {
        self.write_partition()?;
        let Self { mut header, leaf_parent_boxes: mut boxes, slots_by_rank, mut sections, .. } =
            self;
        while boxes.len() > 1 {
            boxes = write_parents(&boxes, &mut sections.nodes)?;
        }
        header.bounds = Rect::around(boxes);
        slots_by_rank.drain(|key, _| sections.ids.append(&(key as u32).to_le_bytes()))?;
        sections.finish(header)
    }
}

/// Writes the nodes over some boxes, and returns their own boxes.
fn write_parents(boxes: &[Rect], nodes: &mut Section<'_>) -> io::Result<Vec<Rect>> {
    let mut parents = Vec::new();
    for children in boxes.chunks(FAN_OUT) {
        nodes.append(&Node::to_bytes(children))?;
        parents.push(Rect::around(children.iter().copied()));
    }
    Ok(parents)
}
