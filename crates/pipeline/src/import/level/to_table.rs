//! A level's layers become a part of a world's levels section, and of its cells section.

use assetc_runtime::world::levels::LevelTable;
use assetc_runtime::world::{self, ImageLayer, LayerContent, Rect, TileLayer, TileShape, tile};

use super::layers::{Content, Frame, Layer, LayerTile};
use super::to_placements::Converter;
use super::{Level, Properties};

impl Converter<'_, '_> {
    /// Returns a table that has no styles yet, and the cells that it refers to.
    pub fn table(&self) -> (LevelTable, Vec<u8>) {
        let Level { name, file, bounds, background, properties, layers, .. } = self.level;
        let mut level = world::Level::new(name.clone(), file.clone(), self.rect(bounds));
        level.background = *background;
        level.properties = self.properties(properties);
        let mut table = LevelTable {
            levels: vec![level],
            signatures: vec![self.signature()],
            ..LevelTable::default()
        };
        let mut cells = Vec::new();
        for layer in layers {
            let converted = self.layer(layer, &mut table.tiles, &mut cells);
            table.layers.push(converted);
        }
        (table, cells)
    }

    fn layer(
        &self,
        layer: &Layer,
        all_tiles: &mut Vec<world::Tile>,
        all_cells: &mut Vec<u8>,
    ) -> world::Layer {
        let mut converted = layer.settings.clone();
        converted.level = Some(0);
        converted.properties = self.properties(&layer.properties);
        converted.parallax_origin = self.point(converted.parallax_origin);
        converted.content = match &layer.content {
            Content::Group => LayerContent::Group,
            Content::Objects(sort) => LayerContent::Objects(*sort),
            Content::Image { picture, bounds, repeat, clip } => LayerContent::Image(ImageLayer {
                sprite: self.sprite_id(picture),
                bounds: self.rect(bounds),
                repeat: *repeat,
                clip: clip.map(|clip| self.rect(&clip)),
            }),
            Content::Tiles { grid, tiles, cells } => {
                let mut grid = *grid;
                grid.origin = self.point(grid.origin);
                let first_tile = all_tiles.len();
                all_tiles.extend(tiles.iter().map(|tile| self.tile(tile)));
                let reach = all_tiles[first_tile..]
                    .iter()
                    .map(world::Tile::reach)
                    .fold(grid.cell_box(), Rect::union);
                let start = all_cells.len() as u64;
                all_cells.extend_from_slice(&cells.bytes);
                LayerContent::Tiles(TileLayer {
                    grid,
                    range: cells.range,
                    count: cells.count,
                    solid: None,
                    reach: reach.edges(),
                    tiles: (first_tile as u32..all_tiles.len() as u32).collect(),
                    start,
                })
            }
        };
        converted
    }

    fn tile(&self, tile: &LayerTile) -> world::Tile {
        let mut converted = tile.settings.clone();
        converted.sprite = tile.picture.as_ref().map(|picture| self.sprite_id(picture));
        converted.frames = self.frames(&tile.frames);
        converted.properties = self.properties(&tile.properties);
        for (shape, properties) in &tile.shapes {
            converted
                .shapes
                .push(TileShape { properties: self.properties(properties), ..shape.clone() });
        }
        converted
    }

    pub(super) fn frames(&self, frames: &[Frame]) -> Vec<tile::Frame> {
        let convert = |&Frame { ref picture, ms, transform }| tile::Frame {
            sprite: self.sprite_id(picture),
            ms,
            transform,
        };
        frames.iter().map(convert).collect()
    }

    /// It is empty if the picture has no sprite, which has been reported.
    pub(super) fn sprite_id(&self, picture: &super::PictureRef) -> String {
        (self.sprites)(picture).map(|(id, _)| id.to_owned()).unwrap_or_default()
    }

    fn properties(&self, properties: &Properties) -> world::Properties {
        let flat = self.flatten(properties).into_iter();
        flat.map(|(name, value)| (name, value.into_owned())).collect()
    }

    fn rect(&self, rect: &Rect) -> Rect {
        let rect = rect.moved_by(self.level.offset).for_y_axis(self.y_axis);
        // Adding zero turns -0 into 0.
        rect.moved_by([0.0; 2])
    }
}
