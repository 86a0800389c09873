//! The cells that a game has changed in one tile layer, and how they are stored.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Error;
use super::encoding::{Input, Output, malformed};
use super::keys::{self, SectionId, Table};
use super::matching::LayerFingerprint;
use super::sprites::Sprites;
use super::store::{Transaction, Tree};
use crate::world::chunk::{self, CELLS, SIDE};
use crate::world::layer_cells::{CellChanges, ChangedChunk};
use crate::world::{CellRange, Rect, Result, Tile, TileLayer, Transform, World};

/// The layers that a patch has removed are stored under numbers from here.
pub const FIRST_ORPHAN: u32 = 1 << 31;

/// What a game has put in a cell. Without a sprite and with the value 0, the cell is empty.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Content {
    pub sprite: Option<String>,
    pub value: i64,
}

/// A layer's changes in the form that is stored, whatever the build.
#[derive(Clone)]
pub struct StoredLayer {
    pub print: LayerFingerprint,
    pub palette: Vec<Content>,
    /// By row, and then by column.
    pub chunks: BTreeMap<(i32, i32), Arc<ChangedChunk>>,
}

impl StoredLayer {
    /// Reads a section's layers, by number. Without `with_chunks`, only their own records are read.
    pub fn read_all(
        tree: &impl Tree,
        section: SectionId,
        with_chunks: bool,
    ) -> Result<BTreeMap<u32, Self>> {
        let mut layers = BTreeMap::new();
        tree.scan(&section.table(Table::Layers), |key, record| {
            let mut input = Input(record);
            let print = LayerFingerprint::read(&mut input)?;
            let palette = input.list(|input| {
                let sprite = Some(input.text()?).filter(|name| !name.is_empty());
                Ok(Content { sprite, value: input.signed()? })
            })?;
            layers.insert(
                keys::number(key)? as u32,
                Self { print, palette, chunks: BTreeMap::new() },
            );
            Ok(())
        })?;
        for (&number, layer) in layers.iter_mut().filter(|_| with_chunks) {
            tree.scan(&section.key(Table::Chunks, number.into()), |key, record| {
                let bits = keys::number(key)?;
                let (row, column) = ((bits >> 32) as i32, bits as i32);
                let limit = -CellRange::LIMIT / SIDE..=CellRange::LIMIT / SIDE;
                if !limit.contains(&row) || !limit.contains(&column) {
                    return Err(malformed());
                }
                layer.chunks.insert((row, column), read_chunk(record, layer.palette.len())?.into());
                Ok(())
            })?;
        }
        Ok(layers)
    }

    pub fn write(&self, transaction: &mut Transaction<'_>, section: SectionId, number: u32) {
        let mut out = Output::default();
        self.print.write(&mut out);
        out.varint(self.palette.len() as u64);
        for Content { sprite, value } in &self.palette {
            out.text(sprite.as_deref().unwrap_or_default());
            out.signed(*value);
        }
        transaction.put(&section.key(Table::Layers, number.into()), &out.0);
        for (&(row, column), cells) in &self.chunks {
            let mut key = section.key(Table::Chunks, number.into());
            key.extend([row, column].map(i32::to_be_bytes).as_flattened());
            let mut out = Output::default();
            for run in cells.chunk_by(|a, b| a == b) {
                out.varint(run[0].into());
                out.varint(run.len() as u64);
            }
            transaction.put(&key, &out.0);
        }
    }

    /// Moves every cell by some columns and rows. Those that would pass the limit stay where they are.
    pub fn shift(&mut self, by: [i32; 2]) {
        if by == [0; 2] {
            return;
        }
        for ((row, column), cells) in std::mem::take(&mut self.chunks) {
            for (index, &number) in (0..).zip(&*cells).filter(|(_, number)| **number > 0) {
                let cell = [column * SIDE + index % SIDE, row * SIDE + index / SIDE];
                let moved = [cell[0] + by[0], cell[1] + by[1]];
                let is_in_range = CellRange { min: moved, max: moved }.is_within_limit();
                set(&mut self.chunks, if is_in_range { moved } else { cell }, number);
            }
        }
    }
}

fn read_chunk(record: &[u8], palette_size: usize) -> Result<ChangedChunk> {
    let mut input = Input(record);
    let mut cells = [0; CELLS];
    let mut rest = &mut cells[..];
    while !rest.is_empty() {
        let number: u16 = input.small()?;
        let run = rest.split_off_mut(..input.small::<usize>()?);
        run.filter(|_| usize::from(number) <= palette_size).ok_or_else(malformed)?.fill(number);
    }
    Ok(cells)
}

/// Returns the row and the column of the chunk that it changed.
fn set(
    chunks: &mut BTreeMap<(i32, i32), Arc<ChangedChunk>>,
    [column, row]: [i32; 2],
    number: u16,
) -> (i32, i32) {
    let position = (row.div_euclid(SIDE), column.div_euclid(SIDE));
    let cells = chunks.entry(position).or_insert_with(|| Arc::new([0; CELLS]));
    Arc::make_mut(cells)[chunk::index_of(column, row)] = number;
    position
}

/// A layer's changes, ready to be read with one build of its world.
pub struct ChangedLayer {
    pub cells: CellChanges,
    print: LayerFingerprint,
    palette: Vec<Content>,
    numbers: BTreeMap<Content, u16>,
    /// The chunks that have changed since the last commit began.
    pub uncommitted: BTreeSet<(i32, i32)>,
}

impl ChangedLayer {
    pub fn new(
        stored: StoredLayer,
        layer: &TileLayer,
        world: &World<'_>,
        sprites: &Sprites,
    ) -> Result<Self> {
        let mut cells = CellChanges {
            chunks: stored.chunks,
            palette: Vec::new(),
            tiles: Vec::new(),
            range: layer.range,
            reach: Rect::from_edges(layer.reach),
            version: next_version(),
        };
        for &(row, column) in cells.chunks.keys() {
            let min = [column * SIDE, row * SIDE];
            cells.range = cells.range.union(CellRange { min, max: min.map(|n| n + SIDE - 1) });
        }
        let mut changed = Self {
            cells,
            print: stored.print,
            palette: Vec::new(),
            numbers: BTreeMap::new(),
            uncommitted: BTreeSet::new(),
        };
        for content in stored.palette {
            // A cell whose sprite a patch has removed shows nothing.
            let picture = match &content.sprite {
                Some(sprite) => picture_tile(sprite, layer, world, sprites)?,
                None => None,
            };
            changed.add(content, picture, layer, world)?;
        }
        Ok(changed)
    }

    pub fn set(
        &mut self,
        cell: [i32; 2],
        content: Content,
        layer: &TileLayer,
        world: &World<'_>,
        sprites: &Sprites,
    ) -> Result<()> {
        let number = match self.numbers.get(&content) {
            Some(&number) => number,
            None => {
                let mut picture = None;
                if let Some(sprite) = &content.sprite {
                    let unknown = || Error::NoSuchSprite(sprite.as_str().into());
                    picture =
                        Some(picture_tile(sprite, layer, world, sprites)?.ok_or_else(unknown)?);
                }
                self.add(content, picture, layer, world)?
            }
        };
        self.uncommitted.insert(set(&mut self.cells.chunks, cell, number));
        self.cells.range = self.cells.range.union(CellRange { min: cell, max: cell });
        self.cells.version = next_version();
        Ok(())
    }

    /// Adds an item to the palette, and returns the number that cells give it by.
    fn add(
        &mut self,
        content: Content,
        picture: Option<Tile>,
        layer: &TileLayer,
        world: &World<'_>,
    ) -> Result<u16> {
        let Ok(number) = u16::try_from(self.palette.len() + 1) else {
            let message = "a save can put only 65,535 different tiles in one layer";
            return Err(Error::invalid(message, "use fewer sprites or values"));
        };
        let mut value = None;
        if content.value != 0 {
            let is_it = |tile: &&Tile| tile.sprite.is_none() && tile.value == content.value;
            let plain = Tile { value: content.value, solid: true, ..Tile::default() };
            value = Some(own_tiles(layer, world)?.find(is_it).cloned().unwrap_or(plain));
        }
        let cells = &mut self.cells;
        let stack = [value, picture].map(|tile| {
            let Some(tile) = tile else { return 0 };
            cells.reach = cells.reach.union(tile.reach());
            cells.tiles.push(tile);
            (layer.tiles.len() + cells.tiles.len()) as u32
        });
        cells.palette.push(stack);
        self.numbers.insert(content.clone(), number);
        self.palette.push(content);
        Ok(number)
    }

    /// Returns what the next commit must write, which then no longer counts as uncommitted.
    pub fn take_uncommitted(&mut self) -> Option<StoredLayer> {
        let positions = std::mem::take(&mut self.uncommitted);
        let chunks = BTreeMap::from_iter(
            positions.into_iter().map(|at| (at, self.cells.chunks[&at].clone())),
        );
        (!chunks.is_empty()).then(|| StoredLayer {
            print: self.print.clone(),
            palette: self.palette.clone(),
            chunks,
        })
    }
}

fn next_version() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Relaxed) + 1
}

fn own_tiles<'w>(
    layer: &'w TileLayer,
    world: &'w World<'w>,
) -> Result<impl Iterator<Item = &'w Tile>> {
    let all = &world.level_table()?.tiles;
    Ok(layer.tiles.iter().map(|&number| &all[number as usize]))
}

/// Returns the tile that shows a sprite, with the class, shapes and animation that the editor gives
/// it in any layer with this grid. Any other sprite stands on the cell's bottom left corner.
pub fn picture_tile(
    sprite: &str,
    layer: &TileLayer,
    world: &World<'_>,
    sprites: &Sprites,
) -> Result<Option<Tile>> {
    let others = world.layers()?.iter().filter_map(|other| other.tile_layer());
    let alike = others.filter(|other| other.grid.cell_size == layer.grid.cell_size);
    let mut turned = None;
    for other in [layer].into_iter().chain(alike) {
        for tile in own_tiles(other, world)?.filter(|tile| tile.sprite.as_deref() == Some(sprite)) {
            if tile.flip == [false; 2] && !tile.flip_diagonal && tile.rotation == 0 {
                return Ok(Some(Tile { opacity: 1.0, ..tile.clone() }));
            }
            turned = turned.or(Some(tile));
        }
    }
    let Some(info) = sprites.get(sprite).filter(|info| !info.is_animation) else { return Ok(None) };
    let [width, height] = info.frame.size();
    let bottom = layer.grid.cell_size[1];
    let transform = Transform::onto(&Rect::new(0.0, bottom - height, width, bottom), [false; 2]);
    let mut tile = Tile { sprite: Some(sprite.to_owned()), transform, ..Tile::default() };
    if let Some(turned) = turned {
        tile.class.clone_from(&turned.class);
        tile.properties.clone_from(&turned.properties);
        tile.solid = turned.solid;
    }
    Ok(Some(tile))
}
