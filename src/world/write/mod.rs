//! Placements and frame sizes become the bytes of a world file.

mod batch;
mod merge;
mod tree;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::batch::Row;
pub use self::batch::{Batch, Placement, Refusal};
use self::merge::Merged;
use super::format::{
    BLOCK_SIZE, Columns, FAN_OUT, HEADER_SIZE, Header, LEAF_SIZE, Levels, NO_DETAILS, NODE_SIZE,
    Node, Record, Section, grid_cells,
};
use super::{Rect, YAxis};

/// All that a world depends on besides its placements.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub project: String,
    pub name: String,
    pub y_axis: YAxis,
    /// The frame of each sprite and animation that is placed, relative to its pivot, with y down.
    pub frames: BTreeMap<String, Rect>,
}

pub enum Fault {
    RepeatedIds(Vec<Repeat>),
    TooManyObjects,
}

pub struct Repeat {
    pub id: u64,
    pub first: Origin,
    pub again: Origin,
}

/// A row's batch, and the origin that it was pushed with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub batch: usize,
    pub at: u32,
}

/// Writes a world from batches, each with the name of the file that it came from.
pub fn write(settings: &Settings, batches: Vec<(&str, Batch)>) -> Result<Vec<u8>, Fault> {
    let merged = Merged::new(settings, batches)?;
    let ranks = tree_order(&merged);
    let mut header = plan(&merged);
    let mut file = vec![0; header.section(Section::Checksums).end];
    let [names, kinds, nodes, leaves, objects, ids, details, _] =
        file.get_disjoint_mut(header.sections.clone()).expect("sections follow one another");

    names.copy_from_slice(&merged.names);
    kinds.copy_from_slice(merged.kinds.as_flattened());
    let columns = header.columns;
    (header.bounds, ()) = rayon::join(
        || write_nodes(write_leaves(&merged, &ranks, leaves), &Levels::of(ranks.len()), nodes),
        || write_objects(&merged, &ranks, columns, objects, details),
    );
    for (slot, &rank) in ranks.iter().enumerate() {
        ids.as_chunks_mut().0[rank as usize] = (slot as u32).to_le_bytes();
    }

    let (body, checksums) = file.split_at_mut(header.section(Section::Checksums).start);
    header.write(body);
    header.hash = blake3::hash(body).into();
    header.write(body);
    checksums.par_chunks_mut(4).zip(body.par_chunks(BLOCK_SIZE)).for_each(|(checksum, block)| {
        checksum.copy_from_slice(&crc32fast::hash(block).to_le_bytes());
    });
    Ok(file)
}

/// For each slot of the tree, the row that goes there.
fn tree_order(merged: &Merged) -> Vec<u32> {
    let item = |(rank, row): (usize, &Row)| {
        let Rect { min_x, min_y, max_x, max_y } = merged.bounds(row);
        tree::Item { centre: [min_x.midpoint(max_x), min_y.midpoint(max_y)], rank: rank as u32 }
    };
    let mut items: Vec<_> = merged.rows.par_iter().enumerate().map(item).collect();
    tree::arrange(&mut items);
    items.iter().map(|item| item.rank).collect()
}

/// A header that has all but the bounds and the hash.
fn plan(merged: &Merged) -> Header {
    let (rows, levels) = (&merged.rows, Levels::of(merged.rows.len()));
    let details: usize = rows.par_iter().map(|row| merged.details(row).len()).sum();
    let columns = Columns {
        rotation: rows.par_iter().any(|row| row.pose.rotation != 0.0),
        scale: rows.par_iter().any(|row| row.pose.scale != [1.0; 2]),
        details: details > 0,
    };
    let lengths = [
        merged.names.len(),
        merged.kinds.as_flattened().len(),
        levels.nodes() * NODE_SIZE,
        levels.counts[0] * LEAF_SIZE,
        rows.len() * columns.record_size(),
        rows.len() * 4,
        details,
    ];
    let mut end = HEADER_SIZE;
    let sections = std::array::from_fn(|section| {
        let start = end.next_multiple_of(NODE_SIZE);
        end = start + lengths.get(section).copied().unwrap_or(4 * start.div_ceil(BLOCK_SIZE));
        start..end
    });
    let (y_axis, objects) = (merged.y_axis, rows.len());
    Header { y_axis, columns, objects, bounds: Rect::NOWHERE, hash: [0; 32], sections }
}

/// Returns the leaves' boxes.
fn write_leaves(merged: &Merged, ranks: &[u32], out: &mut [u8]) -> Vec<Rect> {
    let write_leaf = |(ranks, leaf): (&[u32], &mut [u8])| {
        let mut boxes = [Rect::NOWHERE; FAN_OUT];
        for (bounds, &rank) in boxes.iter_mut().zip(ranks) {
            *bounds = merged.bounds(&merged.rows[rank as usize]);
        }
        let around = Rect::around(boxes);
        for (lane, bounds) in boxes[..ranks.len()].iter().enumerate() {
            for (edge, cell) in grid_cells(&around, bounds).into_iter().enumerate() {
                leaf[edge * FAN_OUT + lane] = cell;
            }
        }
        around
    };
    ranks.par_chunks(FAN_OUT).zip(out.par_chunks_mut(LEAF_SIZE)).map(write_leaf).collect()
}

/// Writes the levels above the leaves' `boxes`, and returns the root's box.
fn write_nodes(mut boxes: Vec<Rect>, levels: &Levels, out: &mut [u8]) -> Rect {
    for level in 1..=levels.top {
        let nodes = out[levels.first(level) * NODE_SIZE..].chunks_mut(NODE_SIZE);
        boxes.chunks(FAN_OUT).zip(nodes).for_each(|(children, node)| Node::write(children, node));
        boxes =
            boxes.chunks(FAN_OUT).map(|children| Rect::around(children.iter().copied())).collect();
    }
    Rect::around(boxes)
}

fn write_objects(
    merged: &Merged,
    ranks: &[u32],
    columns: Columns,
    objects: &mut [u8],
    details: &mut [u8],
) {
    let mut written = 0;
    for (&rank, record) in ranks.iter().zip(objects.chunks_mut(columns.record_size())) {
        let row = &merged.rows[rank as usize];
        let entry = merged.details(row);
        let offset = if entry.is_empty() { NO_DETAILS } else { written as u64 };
        Record::write(row.id, &row.pose, row.kind, offset, columns, record);
        details[written..][..entry.len()].copy_from_slice(entry);
        written += entry.len();
    }
}
