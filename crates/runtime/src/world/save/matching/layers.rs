//! Finding a tile layer again in a new build.

use super::cell_sample::CellSample;
use super::fingerprint::{Place, hash, read_place, steps};
use super::objects::Matches;
use crate::world::chunk::SIDE;
use crate::world::save::encoding::{Input, Output};
use crate::world::{CellRange, Layer, Level, Orientation, Rect, Result, TileLayer, World, YAxis};

/// How many chunks from a layer's top left, each way, its hash covers.
const HASHED_CHUNKS: i32 = 8;

#[derive(Clone)]
pub struct LayerFingerprint {
    pub name: String,
    /// The hash of its level's file, and the level's name.
    file: u32,
    level: String,
    /// The top left and the bottom right of its level, with y down.
    corners: [Place; 2],
    /// How many earlier tile layers of its level have its name.
    ordinal: u64,
    count: u64,
    range: CellRange,
    /// A hash of its cells. It is 0 if it has none, or another layer had the same.
    hash: u32,
    sample: CellSample,
}

impl LayerFingerprint {
    /// Describes a tile layer.
    pub fn of(world: &World<'_>, layer: &Layer, tiles: &TileLayer) -> Result<Self> {
        let levels = world.levels()?;
        let level = layer.level.map(|number| &levels[number]);
        let source = level.map_or("", |level| &level.source);
        let earlier = tile_layers(world)?.take_while(|(other, _)| other.number < layer.number);
        let namesakes =
            earlier.filter(|(other, _)| other.level == layer.level && other.name == layer.name);
        let mut print = Self {
            name: layer.name.clone(),
            file: hash(source),
            level: level.map(|level| level.name.clone()).unwrap_or_default(),
            corners: corners(world, level),
            ordinal: namesakes.count() as u64,
            count: tiles.count,
            range: tiles.range,
            hash: hash_cells(world, tiles)?,
            sample: CellSample::of(world, layer, tiles.range, [0; 2])?,
        };
        if print.identical_layers(world)?.len() > 1 {
            print.hash = 0;
        }
        Ok(print)
    }

    /// Returns the numbers of the layers that have the very same cells.
    fn identical_layers(&self, world: &World<'_>) -> Result<Vec<usize>> {
        let mut numbers = Vec::new();
        for (layer, tiles) in tile_layers(world)? {
            if self.hash != 0
                && (tiles.count, tiles.range) == (self.count, self.range)
                && hash_cells(world, tiles)? == self.hash
            {
                numbers.push(layer.number);
            }
        }
        Ok(numbers)
    }

    /// Returns the layer's new number, and the columns and rows by which its cells have shifted.
    /// `matches` is `None` for an orphan, which only the very same cells can claim.
    pub fn find_again(
        &self,
        world: &World<'_>,
        matches: Option<&Matches>,
    ) -> Result<Option<(usize, [i32; 2])>> {
        let layers = world.layers()?;
        let mut identical = self.identical_layers(world)?;
        let mut level = self.find_level(world, self.file)?;
        let mut is_same_level = false;
        let mut offset = [0; 2];
        if let Some(Matches { homes, known, .. }) = matches {
            let home = homes.get(&self.file);
            let recognised = known.numbers.get(&[self.file, hash(&self.level)]).copied();
            let is_allowed = |level: usize| match recognised {
                Some(recognised) => level == recognised,
                None => !known.taken_numbers.contains(&level),
            };
            identical.retain(|&number| layers[number].level.is_some_and(is_allowed));
            let file = home.map_or(self.file, |home| home.level);
            level = recognised.or(self.find_level(world, file)?).filter(|&level| is_allowed(level));
            is_same_level = match home {
                _ if known.with_unique_ids.contains(&self.file) => recognised.is_some(),
                Some(home) => !home.is_doubtful,
                None => recognised.is_some() || identical.len() != 1,
            };
            offset = home.map_or(offset, |home| home.offset);
        }
        let is_named =
            |layer: &Layer| level.is_some() && layer.level == level && layer.name == self.name;
        let mut namesakes = tile_layers(world)?.filter(|(layer, _)| is_named(layer));
        if let Some((layer, tiles)) = namesakes.nth(self.ordinal as usize)
            && (is_same_level || identical.contains(&layer.number))
        {
            return Ok(Some((layer.number, self.shift(world, layer, tiles, offset)?)));
        }
        Ok(if let [only] = identical[..] { Some((only, [0; 2])) } else { None })
    }

    fn find_level(&self, world: &World<'_>, file: u32) -> Result<Option<usize>> {
        let levels = world.levels()?;
        let in_file = Vec::from_iter(
            (0..levels.len()).filter(|&number| hash(&levels[number].source) == file),
        );
        // A Tiled map is named after its file, so it has another name only if that was renamed.
        let is_renamed = file != self.file && in_file.len() == 1;
        Ok(in_file.into_iter().find(|&number| is_renamed || levels[number].name == self.level))
    }

    /// Resizing a map moves all its cells alike. If they were painted too, they may have moved by the
    /// `offset` of its objects, not at all, or by all that it has grown.
    fn shift(
        &self,
        world: &World<'_>,
        layer: &Layer,
        tiles: &TileLayer,
        mut offset: Place,
    ) -> Result<[i32; 2]> {
        if (tiles.count, tiles.range.size()) == (self.count, self.range.size()) && self.count > 1 {
            return Ok([0, 1].map(|axis| tiles.range.min[axis] - self.range.min[axis]));
        }
        if world.y_axis() == YAxis::Up {
            offset[1] = -offset[1];
        }
        let levels = world.levels()?;
        let corners = corners(world, layer.level.map(|level| &levels[level]));
        let [columns, rows] = [0, 1].map(|axis| {
            let [start, end] =
                [0, 1].map(|corner| corners[corner][axis] - self.corners[corner][axis]);
            let grown = end - start;
            let cell = steps(tiles.grid.cell_size[axis]).max(1);
            [offset[axis] - start, 0, grown].map(|moved| {
                let is_resize = tiles.grid.orientation == Orientation::Orthogonal
                    && (grown.min(0)..=grown.max(0)).contains(&moved)
                    && moved % cell == 0
                    && (moved / cell).abs() <= CellRange::LIMIT.into();
                if is_resize { (moved / cell) as i32 } else { 0 }
            })
        });
        let mut best = (0, [columns[0], rows[0]]);
        if [columns, rows] != [[0; 3]; 2] {
            for shift in (0..9).map(|n| [columns[n % 3], rows[n / 3]]) {
                let count =
                    self.sample.count_same(&CellSample::of(world, layer, self.range, shift)?);
                if count > best.0 {
                    best = (count, shift);
                }
            }
        }
        Ok(best.1)
    }

    pub fn write(&self, out: &mut Output) {
        out.text(&self.name);
        out.u32(self.file);
        out.text(&self.level);
        for &edge in self.corners.as_flattened() {
            out.signed(edge);
        }
        out.varint(self.ordinal);
        out.varint(self.count);
        for &edge in [self.range.min, self.range.max].as_flattened() {
            out.signed(edge.into());
        }
        out.u32(self.hash);
        self.sample.write(out);
    }

    pub fn read(input: &mut Input<'_>) -> Result<Self> {
        let cell = |input: &mut Input<'_>| -> Result<_> {
            let limit = CellRange::LIMIT.into();
            Ok([input.signed_within(limit)? as i32, input.signed_within(limit)? as i32])
        };
        Ok(Self {
            name: input.text()?,
            file: input.u32()?,
            level: input.text()?,
            corners: [read_place(input)?, read_place(input)?],
            ordinal: input.varint()?,
            count: input.varint()?,
            range: CellRange { min: cell(input)?, max: cell(input)? },
            hash: input.u32()?,
            sample: CellSample::read(input)?,
        })
    }
}

fn corners(world: &World<'_>, level: Option<&Level>) -> [Place; 2] {
    let bounds = level.map_or(Rect::point(0.0, 0.0), |level| level.bounds);
    let [left, top, right, bottom] = bounds.for_y_axis(world.y_axis()).edges().map(steps);
    [[left, top], [right, bottom]]
}

fn tile_layers<'w>(
    world: &'w World<'w>,
) -> Result<impl Iterator<Item = (&'w Layer, &'w TileLayer)>> {
    Ok(world.layers()?.iter().filter_map(|layer| Some((layer, layer.tile_layer()?))))
}

/// Combines the CRC-32 of each chunk with its position, in an order that does not matter.
fn hash_cells(world: &World<'_>, tiles: &TileLayer) -> Result<u32> {
    let min = tiles.range.min.map(|cell| cell.div_euclid(SIDE));
    let chunks = CellRange { min, max: min.map(|chunk| chunk + HASHED_CHUNKS - 1) };
    let mut sum = 0;
    world.visit_chunks(tiles, chunks, |[column, row], bytes| {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update([column, row].map(i32::to_le_bytes).as_flattened());
        hasher.update(bytes);
        sum ^= hasher.finalize();
        Ok(())
    })?;
    Ok(sum)
}
