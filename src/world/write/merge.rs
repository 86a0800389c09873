//! Batches become one list of objects with unique ids, and the tables that they refer to.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::batch::{Batch, Row, Style};
use super::{Fault, Origin, Repeat, Settings};
use crate::world::details::put_text;
use crate::world::format::{KIND_SIZE, Kind, NO_DETAILS, NO_NAME, u32_at};
use crate::world::{DERIVED_IDS, Details, Rect, Shape, YAxis};

pub struct Merged {
    pub y_axis: YAxis,
    pub names: Vec<u8>,
    pub kinds: Vec<[u8; KIND_SIZE]>,
    /// Sorted by id.
    pub rows: Vec<Row>,
    details: Vec<u8>,
}

impl Merged {
    pub fn new(settings: &Settings, batches: Vec<(&str, Batch)>) -> Result<Self, Fault> {
        if batches.iter().map(|(_, batch)| batch.len()).sum::<usize>() > u32::MAX as usize {
            return Err(Fault::TooManyObjects);
        }
        let (names, name_index) = name_table(settings, &batches);
        let y_axis = settings.y_axis;
        let mut merged = Self { y_axis, names, kinds: vec![], rows: vec![], details: vec![] };
        // The batch of each kind, which is how a row finds its file.
        let mut batch_of_kind = Vec::new();
        for (number, (source, batch)) in batches.into_iter().enumerate() {
            let name = |name: &str| name_index.get(name).copied().unwrap_or(NO_NAME);
            merged.append(batch, |style| Kind {
                frame: frame_of(style, settings),
                sprite: name(&style.sprite),
                layer: name(&style.layer),
                source: name(source),
                shape: style.shape,
                flip: style.flip,
            });
            batch_of_kind.resize(merged.kinds.len(), number);
        }
        merged
            .settle_ids(|row| Origin { batch: batch_of_kind[row.kind as usize], at: row.origin })?;
        merged.sort_kinds();
        Ok(merged)
    }

    pub fn bounds(&self, row: &Row) -> Rect {
        let kind = Kind::read(&self.kinds[row.kind as usize]);
        row.pose.bounds(kind.shape, &kind.frame, self.y_axis)
    }

    /// A row's details entry with its length before it; nothing if it has none.
    pub fn details(&self, row: &Row) -> &[u8] {
        if row.details == NO_DETAILS {
            return &[];
        }
        let entry = &self.details[row.details as usize..];
        &entry[..4 + u32_at(entry, 0) as usize]
    }

    fn append(&mut self, mut batch: Batch, kind_of: impl Fn(&Style) -> Kind) {
        let (first_kind, first_detail) = (self.kinds.len() as u32, self.details.len() as u64);
        let kinds: Vec<Kind> = batch.styles.iter().map(kind_of).collect();
        self.kinds.extend(kinds.iter().map(Kind::to_bytes));
        self.details.append(&mut batch.details);
        for row in &mut batch.rows {
            let (style, kind) = (&batch.styles[row.kind as usize], &kinds[row.kind as usize]);
            row.kind += first_kind;
            if row.details != NO_DETAILS {
                row.details += first_detail;
            }
            let frame = &kind.frame;
            let extents = [frame.max_x - frame.min_x, frame.max_y - frame.min_y];
            for axis in (0..2).filter(|&axis| style.sized[axis]) {
                row.pose.scale[axis] /= extents[axis];
            }
            if matches!(kind.shape, Shape::Polygon | Shape::Polyline) {
                let details = Details::read(&self.details(row)[4..]).expect("the batch wrote it");
                let frame = row.pose.around_points(&details.points, self.y_axis);
                row.kind = self.kinds.len() as u32;
                self.kinds.push(Kind { frame, ..*kind }.to_bytes());
            }
        }
        match self.rows.is_empty() {
            true => self.rows = batch.rows,
            false => self.rows.append(&mut batch.rows),
        }
    }

    /// Sorts by id. Identical rows derive the same id, and take the numbers that follow it.
    fn settle_ids(&mut self, origin: impl Fn(&Row) -> Origin + Sync) -> Result<(), Fault> {
        self.rows
            .par_sort_unstable_by(|a, b| a.id.cmp(&b.id).then_with(|| origin(a).cmp(&origin(b))));
        let given = self.rows.partition_point(|row| row.id < DERIVED_IDS.start);
        let mut next_free = 0;
        for row in &mut self.rows[given..] {
            row.id = row.id.max(next_free);
            next_free = row.id + 1;
        }
        let mut repeats = Vec::new();
        for rows in self.rows[..given].chunk_by(|a, b| a.id == b.id) {
            let (id, first) = (rows[0].id, origin(&rows[0]));
            repeats.extend(rows[1..].iter().map(|row| Repeat { id, first, again: origin(row) }));
        }
        if repeats.is_empty() { Ok(()) } else { Err(Fault::RepeatedIds(repeats)) }
    }

    /// Makes the table, and so the file, the same whatever the order of the rows.
    fn sort_kinds(&mut self) {
        let mut sorted = self.kinds.clone();
        sorted.sort_unstable();
        sorted.dedup();
        let place = |kind| sorted.partition_point(|other| other < kind) as u32;
        let places: Vec<u32> = self.kinds.iter().map(place).collect();
        self.rows.par_iter_mut().for_each(|row| row.kind = places[row.kind as usize]);
        self.kinds = sorted;
    }
}

fn name_table(settings: &Settings, batches: &[(&str, Batch)]) -> (Vec<u8>, BTreeMap<String, u32>) {
    let mut used = BTreeSet::new();
    for (source, batch) in batches {
        used.extend(batch.styles.iter().flat_map(|style| [&*style.sprite, &*style.layer, *source]));
    }
    used.remove("");
    let mut table = Vec::new();
    for name in [&*settings.project, &*settings.name].iter().chain(&used) {
        put_text(&mut table, name);
    }
    (table, used.into_iter().map(str::to_owned).zip(2..).collect())
}

fn frame_of(style: &Style, settings: &Settings) -> Rect {
    match settings.frames.get(&style.sprite) {
        Some(frame) if settings.y_axis == YAxis::Down => *frame,
        Some(frame) => Rect::new(frame.min_x, -frame.max_y, frame.max_x, -frame.min_y),
        None if matches!(style.shape, Shape::Rectangle | Shape::Ellipse) => {
            Rect::new(0.0, 0.0, 1.0, 1.0)
        }
        None => Rect::point(0.0, 0.0),
    }
}
