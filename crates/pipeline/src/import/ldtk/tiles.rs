//! Tile, auto and IntGrid layers.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use assetc_runtime::world::chunk::MAX_PLANES;
use assetc_runtime::world::{Grid, Rect, Transform};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::definitions::Integer;
use super::layers::LevelReader;
use crate::import::level::cells::{CellsBuilder, MAX_TILES};
use crate::import::level::layers::{Content, LayerTile};
use crate::import::level::{Level, Node, Property, Result, add_editor_properties};

const SAVE_AGAIN: &str = "save the project again from LDtk";
/// How far from its layer's origin a tile may be, in pixels.
const MAX_PIXELS: i64 = 1 << 28;

#[derive(Deserialize)]
struct TileInstance {
    px: [Integer<i64>; 2],
    src: [Integer<u32>; 2],
    #[serde(default, rename = "f")]
    flips: Integer<u32>,
    #[serde(rename = "t")]
    id: Option<Integer<u32>>,
    #[serde(rename = "a")]
    opacity: Option<f64>,
}

struct TileLayerReader<'a> {
    layer: &'a Node<'a>,
    definition: Option<&'a Node<'a>>,
    grid_size: u32,
    tiles: Vec<LayerTile>,
    cells: CellsBuilder,
}

/// `origin` is where the layer's top left is.
pub fn read(
    context: &mut LevelReader<'_>,
    layer: &Node<'_>,
    definition: Option<&Node<'_>>,
    origin: [f64; 2],
    level: &mut Level,
) -> Result<Content> {
    let grid_size = layer.require::<u32>("__gridSize")?.max(1);
    let size: [u32; 2] = layer.pair(["__cWid", "__cHei"])?;
    let too_large = |message| layer.error(message, "split the project into several");
    context.budget.take([0; 2], size).map_err(too_large)?;
    let mut reader = TileLayerReader {
        layer,
        definition,
        grid_size,
        tiles: Vec::new(),
        cells: Default::default(),
    };
    reader.read_values(size)?;
    reader.read_tiles(context, level)?;

    let mut grid = Grid::default();
    grid.cell_size = [f64::from(grid_size); 2];
    grid.origin = origin;
    Ok(Content::Tiles { grid, tiles: reader.tiles, cells: reader.cells.finish() })
}

impl TileLayerReader<'_> {
    /// Adds a tile, and returns its cell value.
    fn add(&mut self, tile: LayerTile) -> Result<u32> {
        if self.tiles.len() == MAX_TILES {
            let message = "this layer has more different tiles than the limit of 262,144";
            return Err(self.layer.error(message, "split the level into several"));
        }
        self.tiles.push(tile);
        Ok(self.tiles.len() as u32)
    }

    /// Puts the IntGrid values in the first plane.
    fn read_values(&mut self, [columns, rows]: [u32; 2]) -> Result<()> {
        let values: Vec<Integer<u32>> =
            self.layer.value("intGridCsv", "a list of whole numbers")?.unwrap_or_default();
        if values.is_empty() {
            return Ok(());
        } else if values.len() as u64 != u64::from(columns) * u64::from(rows) {
            let count = values.len();
            let message = format!("this layer is {columns}×{rows} cells, but has {count} values");
            return Err(self.layer.error(message, SAVE_AGAIN));
        }
        let mut definitions = BTreeMap::new();
        if let Some(definition) = self.definition {
            for value in definition.list("intGridValues", &[])? {
                definitions.insert(value.require::<u32>("value")?, value);
            }
        }
        let mut cell_values = FxHashMap::from_iter([(0, 0)]);
        for (values, row) in values.chunks(columns as usize).zip(0..) {
            let mut run = Vec::with_capacity(values.len());
            for &Integer(value) in values {
                run.push(match cell_values.entry(value) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        *new.insert(self.add(value_tile(value, definitions.get(&value))?)?)
                    }
                });
            }
            self.cells.set([0, row], 0, &run);
        }
        Ok(())
    }

    fn read_tiles(&mut self, context: &LevelReader<'_>, level: &mut Level) -> Result<()> {
        let layer = self.layer;
        let mut instances: Vec<TileInstance> = Vec::new();
        for key in ["autoLayerTiles", "gridTiles"] {
            instances.append(&mut layer.value(key, "a list of tiles")?.unwrap_or_default());
        }
        if instances.is_empty() {
            return Ok(());
        }
        let tileset = context.definitions.tileset(layer.require("__tilesetDefUid")?, layer)?;
        let tile_size = tileset.node.require::<u32>("tileGridSize")?.max(1);
        let pivot = match self.definition {
            Some(definition) => definition.position(["tilePivotX", "tilePivotY"])?,
            None => [0.0; 2],
        };
        let grid = i64::from(self.grid_size);
        let spare = f64::from(self.grid_size) - f64::from(tile_size);
        let mut stacks =
            Stacks::new(usize::from(!self.tiles.is_empty()), tile_size.max(self.grid_size));
        let mut cell_values = FxHashMap::default();
        for instance in instances {
            let position = instance.px.map(|Integer(pixels)| pixels);
            if position.iter().any(|pixels| !(-MAX_PIXELS..=MAX_PIXELS).contains(pixels)) {
                return Err(layer.error("a tile of this layer is too far away", SAVE_AGAIN));
            }
            // An auto layer's rules may move a tile off the grid. It belongs to the nearest cell.
            let cell = position.map(|pixels| (pixels + grid / 2).div_euclid(grid));
            let offset = [0, 1].map(|axis| position[axis] - cell[axis] * grid);
            let flip = [1, 2].map(|bit| instance.flips.0 & bit != 0);
            let corner = [0, 1].map(|axis| {
                offset[axis] as f64
                    + spare * if flip[axis] { 1.0 - pivot[axis] } else { pivot[axis] }
            });
            let frame = Rect::new(0.0, 0.0, tile_size.into(), tile_size.into()).moved_by(corner);
            let [x, y] = instance.src.map(|Integer(pixels)| pixels);
            let opacity = instance.opacity.unwrap_or(1.0).clamp(0.0, 1.0);

            let value = match cell_values.entry(([x, y], offset, flip, opacity.to_bits())) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let area = [x, y, tile_size, tile_size];
                    let Some(picture) = tileset.picture(area, context.files)? else {
                        let message = "this layer's tiles are left out, as its tileset has no file";
                        level.warn(
                            layer,
                            message,
                            "give the layer a tileset with a picture of its own",
                        );
                        return Ok(());
                    };
                    let mut tile =
                        LayerTile { picture: Some(picture.into()), ..Default::default() };
                    tile.settings.flip = flip;
                    tile.settings.opacity = opacity;
                    tile.settings.transform = Transform::onto(&frame, flip);
                    let properties =
                        instance.id.and_then(|Integer(id)| tileset.properties.get(&id));
                    tile.properties = properties.cloned().unwrap_or_default();
                    *new.insert(self.add(tile)?)
                }
            };
            let covered = frame.moved_by(cell.map(|cell| (cell * grid) as f64));
            let cell = cell.map(|cell| cell as i32);
            let plane = stacks.plane_for(cell, covered);
            if plane >= MAX_PLANES {
                let [column, row] = cell;
                let message = format!("over 1,000 tiles overlap at column {column}, row {row}");
                return Err(layer.error(message, "have fewer rules paint there"));
            }
            self.cells.set(cell, plane, &[value]);
        }
        Ok(())
    }
}

fn value_tile(value: u32, definition: Option<&Node<'_>>) -> Result<LayerTile> {
    let mut tile = LayerTile::default();
    tile.settings.value = value.into();
    tile.settings.solid = true;
    if let Some(definition) = definition {
        tile.settings.class = definition.or_default("identifier")?;
        let color = definition.get::<String>("color")?.map_or(Property::Unset, Property::of);
        add_editor_properties(&mut tile.properties, [("color", color)]);
    }
    Ok(tile)
}

/// Chooses planes so that drawing plane by plane, and row by row, gives the same picture as drawing
/// the tiles in the order of their list.
struct Stacks {
    first_plane: usize,
    /// The next free plane of each cell that has tiles.
    heights: FxHashMap<[i32; 2], usize>,
    /// The layer is cut into squares of this side, which no tile is larger than.
    side: f64,
    /// For each square, the plane, row and column of the last tile to be drawn in it.
    last_drawn: FxHashMap<[i64; 2], (usize, i32, i32)>,
}

impl Stacks {
    fn new(first_plane: usize, side: u32) -> Self {
        Self {
            first_plane,
            heights: Default::default(),
            side: side.into(),
            last_drawn: Default::default(),
        }
    }

    fn plane_for(&mut self, [column, row]: [i32; 2], covered: Rect) -> usize {
        let span =
            |min: f64, max: f64| (min / self.side).floor() as i64..(max / self.side).ceil() as i64;
        let columns = span(covered.min_x, covered.max_x);
        let squares =
            span(covered.min_y, covered.max_y).flat_map(|y| columns.clone().map(move |x| [x, y]));
        let height = self.heights.entry([column, row]).or_insert(self.first_plane);
        let mut plane = *height;
        for square in squares.clone() {
            if let Some(&(under, under_row, under_column)) = self.last_drawn.get(&square) {
                plane = plane.max(under + usize::from((row, column) <= (under_row, under_column)));
            }
        }
        *height = plane + 1;
        for square in squares {
            self.last_drawn.insert(square, (plane, row, column));
        }
        plane
    }
}
