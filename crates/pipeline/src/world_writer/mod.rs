//! Placements, levels and frame sizes become a world file, in bounded memory.
//!
//! 1. Rows are sorted by id. That settles their final ids, and their ranks: their positions in that order.
//! 2. They are cut into partitions that fit in memory, which are arranged and written one at a time.
//! 3. Their slots in the leaves are sorted by rank, for the ids section.

mod batch;
mod levels;
mod partitions;
mod row;
mod sections;
mod slabs;
mod sorter;
mod tables;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;

use assetc_runtime::world::format::{Columns, Header};
use assetc_runtime::world::levels::{LevelTable, PreviousNames};
use assetc_runtime::world::placement::stretch;
use assetc_runtime::world::{DERIVED_IDS, Rect, YAxis};
use serde::{Deserialize, Serialize};

pub use self::batch::{Batch, named_id};
pub use self::levels::LayerSettings;
use self::levels::Levels;
use self::partitions::{MIN_PARTITION_SIZE, PartitionWriter};
use self::row::Row;
use self::sections::{PartHash, Sections};
use self::slabs::{Sample, Slabs};
use self::sorter::Sorter;
use self::tables::{Sorted, Tables};

/// Duplicate ids past this many are not listed.
const MAX_DUPLICATE_IDS: usize = 1000;

/// All that a world depends on besides its placements.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub project: String,
    pub name: String,
    pub y_axis: YAxis,
    /// The frame of each sprite and animation that is placed, relative to its pivot, with y down.
    pub frames: BTreeMap<String, Rect>,
    pub layers: Vec<LayerSettings>,
    pub previous_names: PreviousNames,
}

/// Where the writer keeps what does not fit in memory.
#[derive(Clone, Copy)]
pub struct Workspace<'a> {
    /// Makes a file that is deleted when it is closed.
    scratch: &'a (dyn Fn() -> io::Result<File> + Sync),
    /// Stores a part of the output.
    put: &'a (dyn Fn(&[u8]) -> io::Result<PartHash> + Sync),
    /// The bytes that one sort holds in memory. It has no effect on the output.
    run_size: usize,
    /// The most objects that are arranged at once.
    partition_size: usize,
}

impl<'a> Workspace<'a> {
    pub fn new(
        scratch: &'a (dyn Fn() -> io::Result<File> + Sync),
        put: &'a (dyn Fn(&[u8]) -> io::Result<PartHash> + Sync),
    ) -> Self {
        Self { scratch, put, run_size: 128 << 20, partition_size: 1 << 20 }
    }
}

pub enum WriteError {
    DuplicateIds(Vec<DuplicateId>),
    TooManyObjects,
    Io(io::Error),
}

impl From<io::Error> for WriteError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

pub struct DuplicateId {
    pub id: u64,
    pub first: Origin,
    pub again: Origin,
}

/// The number of a row's file, and the origin that it was pushed with.
#[derive(Clone, Copy)]
pub struct Origin {
    pub file: usize,
    pub at: u32,
}

pub struct Writer<'a> {
    settings: &'a Settings,
    workspace: Workspace<'a>,
    tables: Tables,
    levels: Levels,
    sections: Sections<'a>,
    by_id: Sorter<'a>,
    sample: Sample,
    columns: Columns,
    objects: usize,
    bytes: usize,
}

impl<'a> Writer<'a> {
    pub fn new(settings: &'a Settings, workspace: Workspace<'a>) -> Self {
        Self {
            settings,
            workspace,
            tables: Tables::default(),
            levels: Levels::default(),
            sections: Sections::new(workspace),
            by_id: Sorter::new(workspace),
            sample: Sample::default(),
            columns: Columns::default(),
            objects: 0,
            bytes: 0,
        }
    }

    /// Makes room for this many objects, which come in batches of this many bytes in all.
    pub fn reserve(&mut self, objects: usize, bytes: usize) {
        self.by_id.reserve(objects, bytes);
    }

    /// Adds a batch, with the number and the name of the file that it came from. The batches of a
    /// file must come together.
    pub fn add(&mut self, file: usize, source: &str, batch: &Batch) -> Result<(), WriteError> {
        self.levels.table.has_placements |= batch.len() > 0;
        self.add_objects(file, source, batch, 0)
    }

    /// Adds a level: its objects, its own table, and the cells that the table refers to.
    pub fn add_level(
        &mut self,
        file: usize,
        source: &str,
        batch: &Batch,
        table: LevelTable,
        cells: &[u8],
    ) -> Result<(), WriteError> {
        let first_style = self.levels.add(table, self.sections.cells.length as u64);
        self.sections.cells.append(cells)?;
        self.add_objects(file, source, batch, first_style)
    }

    fn add_objects(
        &mut self,
        file: usize,
        source: &str,
        batch: &Batch,
        first_style: u32,
    ) -> Result<(), WriteError> {
        if batch.styles.is_empty() {
            return Ok(());
        }
        let source = self.tables.name(source);
        let kind_of = |style| self.tables.kind_of(style, source, self.settings);
        let kinds: Vec<u32> = batch.styles.iter().map(kind_of).collect();
        self.objects += batch.len();
        // Each object may need a kind of its own, and kinds are numbered in 32 bits too.
        if self.objects + self.tables.kinds.len() > u32::MAX as usize {
            return Err(WriteError::TooManyObjects);
        }
        for (origin, mut row) in batch.rows() {
            let sized = batch.styles[row.kind as usize].sized;
            row.kind = kinds[row.kind as usize];
            if let Some(draw) = &mut row.draw {
                draw.style += first_style;
            }
            stretch(&mut row.pose, sized, &self.tables.kinds[row.kind as usize].frame);
            self.columns.rotation |= row.pose.rotation != 0.0;
            self.columns.scale |= row.pose.scale != [1.0; 2];
            self.columns.details |= !row.details.is_empty();
            self.bytes += row.size();
            self.sample.offer(&row);
            let key = u128::from(row.id) << 64 | (file as u128) << 32 | u128::from(origin);
            self.by_id.push(key, |out| row.write(out))?;
        }
        Ok(())
    }

    /// Returns the parts of the file, in order.
    pub fn finish(self) -> Result<Vec<PartHash>, WriteError> {
        let partition_size = self.partition_size();
        let Self { settings, workspace, by_id, sample, columns, objects, bytes, .. } = self;
        let Sorted { names, kinds, new_indices } = self.tables.sort(settings);
        let has_draw_records = !self.levels.table.styles.is_empty();
        let levels = self.levels.finish(&settings.layers, &settings.previous_names);
        let sections = Sections { names, levels, ..self.sections };
        let y_axis = settings.y_axis;
        let header = Header {
            y_axis,
            columns,
            objects,
            bounds: Rect::EMPTY,
            hash: [0; 32],
            sections: Default::default(),
        };
        let mut partitions = PartitionWriter::new(
            workspace,
            header,
            sections,
            &kinds,
            partition_size,
            has_draw_records,
        )?;
        partitions.reserve(bytes.div_ceil(objects.max(1)));
        if objects <= partition_size {
            assign_ids(by_id, &new_indices, |rank, row| partitions.push(rank, row))?;
        } else {
            let mut slabs = Slabs::new(workspace, &kinds, y_axis);
            assign_ids(by_id, &new_indices, |rank, row| slabs.push(rank, row))?;
            let slab_size =
                partition_size * sample.partitions_per_slab(objects.div_ceil(partition_size));
            slabs.drain(slab_size, |rank, row| partitions.push(rank, row))?;
        }
        Ok(partitions.finish()?)
    }

    /// A power of two, so that a partition is a whole number of nodes. Long rows make it smaller.
    fn partition_size(&self) -> usize {
        const MAX_PARTITION_BYTES: usize = 128 << 20;
        let fitting = MAX_PARTITION_BYTES / self.bytes.div_ceil(self.objects.max(1)).max(1);
        1 << fitting.clamp(MIN_PARTITION_SIZE, self.workspace.partition_size).ilog2()
    }
}

/// Visits the rows by id, each with its rank and its final id and kind. Identical rows derive the
/// same id, and take the numbers that follow it.
fn assign_ids(
    by_id: Sorter<'_>,
    new_kind_indices: &[u32],
    mut visit: impl FnMut(u32, &Row<'_>) -> io::Result<()>,
) -> Result<(), WriteError> {
    let mut rank = 0;
    let mut next_free_id = 0;
    let mut duplicates = Vec::new();
    let mut previous = Origin { file: 0, at: 0 };
    by_id.drain(|key, bytes| {
        let mut row = Row::read(bytes);
        let origin = Origin { file: (key >> 32) as u32 as usize, at: key as u32 };
        if row.id < next_free_id && !DERIVED_IDS.contains(&row.id) {
            if duplicates.len() < MAX_DUPLICATE_IDS {
                duplicates.push(DuplicateId { id: row.id, first: previous, again: origin });
            }
            return Ok(());
        }
        row.id = row.id.max(next_free_id);
        row.kind = new_kind_indices[row.kind as usize];
        if duplicates.is_empty() {
            visit(rank, &row)?;
        }
        previous = origin;
        next_free_id = row.id + 1;
        rank += 1;
        Ok(())
    })?;
    if duplicates.is_empty() { Ok(()) } else { Err(WriteError::DuplicateIds(duplicates)) }
}
