//! Finding a tile layer again in a new build.

use rustc_hash::FxHashMap;

use super::fingerprint::hash;
use super::levels::Home;
use crate::world::chunk::SIDE;
use crate::world::save::encoding::{Input, Output};
use crate::world::{CellRange, Layer, Result, TileLayer, World};

/// How many chunks from a layer's top left, each way, its hash covers.
const HASHED_CHUNKS: i32 = 8;

#[derive(Clone)]
pub struct LayerFingerprint {
    pub name: String,
    /// The hash of its level's file, and the level's name.
    file: u32,
    level: String,
    /// How many earlier tile layers of its level have its name.
    ordinal: u64,
    count: u64,
    range: CellRange,
    /// A hash of its cells. It is 0 if it has none, or another layer had the same.
    hash: u32,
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
            ordinal: namesakes.count() as u64,
            count: tiles.count,
            range: tiles.range,
            hash: hash_cells(world, tiles)?,
        };
        if print.identical_layers(world)?.len() > 1 {
            print.hash = 0;
        }
        Ok(print)
    }

    /// Returns the numbers of the layers that have the very same cells.
    pub fn identical_layers(&self, world: &World<'_>) -> Result<Vec<usize>> {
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

    pub fn is_distinctive(&self) -> bool {
        self.hash != 0
    }

    /// Returns the layer's new number, and the columns and rows by which its cells have shifted.
    /// `homes` is `None` for an orphan, which only the very same cells can claim.
    pub fn find_again(
        &self,
        world: &World<'_>,
        homes: Option<&FxHashMap<u32, Home>>,
    ) -> Result<Option<(usize, [i32; 2])>> {
        let home = homes.and_then(|homes| homes.get(&self.file));
        let identical = self.identical_layers(world)?;
        let named = self.find_by_name(world, home.map_or(self.file, |home| home.level))?;
        if let Some((layer, tiles)) = named {
            let is_same_level = match home {
                Some(home) => !home.is_doubtful,
                None => homes.is_some() && identical.len() != 1,
            };
            if is_same_level || identical.contains(&layer.number) {
                // Resizing a map moves all its cells alike.
                let mut shift = [0; 2];
                if (tiles.count, tiles.range.size()) == (self.count, self.range.size())
                    && self.count > 1
                {
                    shift = [0, 1].map(|axis| tiles.range.min[axis] - self.range.min[axis]);
                }
                return Ok(Some((layer.number, shift)));
            }
        }
        Ok(if let [only] = identical[..] { Some((only, [0; 2])) } else { None })
    }

    fn find_by_name<'w>(
        &self,
        world: &'w World<'w>,
        file: u32,
    ) -> Result<Option<(&'w Layer, &'w TileLayer)>> {
        let levels = world.levels()?;
        let in_file = Vec::from_iter(
            (0..levels.len()).filter(|&number| hash(&levels[number].source) == file),
        );
        // A Tiled map is named after its file, so it has another name only if that was renamed.
        let is_renamed = file != self.file && in_file.len() == 1;
        let level =
            in_file.into_iter().find(|&number| is_renamed || levels[number].name == self.level);
        let is_named =
            |layer: &Layer| level.is_some() && layer.level == level && layer.name == self.name;
        Ok(tile_layers(world)?.filter(|(layer, _)| is_named(layer)).nth(self.ordinal as usize))
    }

    pub fn write(&self, out: &mut Output) {
        out.text(&self.name);
        out.u32(self.file);
        out.text(&self.level);
        out.varint(self.ordinal);
        out.varint(self.count);
        for &edge in [self.range.min, self.range.max].as_flattened() {
            out.signed(edge.into());
        }
        out.u32(self.hash);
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
            ordinal: input.varint()?,
            count: input.varint()?,
            range: CellRange { min: cell(input)?, max: cell(input)? },
            hash: input.u32()?,
        })
    }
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
