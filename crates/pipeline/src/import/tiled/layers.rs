//! A map's layers and groups.

use assetc_runtime::world::levels::OwnSettings;
use assetc_runtime::world::{self, CellRange, Rect, Sort};
use rustc_hash::FxHashMap;

use super::grid::MapGrid;
use super::images::Image;
use super::objects::ObjectData;
use super::resources::Resources;
use super::tilesets::{TILE_ID_MASK, Tilesets};
use super::{MAX_DEPTH, cell_tiles, data, properties};
use crate::import::level::cells::{CellBudget, MAX_TILES};
use crate::import::level::layers::{Content, Layer};
use crate::import::level::{Level, Node, PictureRef, Property, Result, add_editor_properties};

/// The editor stores an infinite map in squares of this many cells, and takes its bounds from them.
const EDITOR_CHUNK: i32 = 16;

pub struct MapReader<'a, 'f> {
    grid: MapGrid,
    tilesets: Tilesets<'a>,
    resources: Resources<'f>,
    budget: CellBudget,
    level: Level,
}

impl<'a, 'f> MapReader<'a, 'f> {
    /// Adds a map's layers, objects and bounds to `level`.
    pub fn read(
        root: &Node<'a>,
        grid: MapGrid,
        resources: Resources<'f>,
        level: Level,
    ) -> Result<Level> {
        let tilesets = Tilesets::of(root)?;
        let mut reader = Self { grid, tilesets, resources, budget: CellBudget::default(), level };
        let mut outermost = world::Layer::default();
        outermost.parallax_origin = root.position(["parallaxoriginx", "parallaxoriginy"])?;
        reader.read_group(root, &outermost, None, 0)?;
        reader.level.bounds = reader.bounds(root)?;
        Ok(reader.level)
    }

    fn bounds(&self, root: &Node<'_>) -> Result<Rect> {
        let mut range = CellRange::default();
        if root.or_default("infinite")? {
            for layer in &self.level.layers {
                if let Content::Tiles { cells, .. } = &layer.content {
                    range = range.union(cells.range);
                }
            }
            range.min = range.min.map(|cell| cell & !(EDITOR_CHUNK - 1));
            range.max = range.max.map(|cell| cell | (EDITOR_CHUNK - 1));
        }
        if range.is_empty() {
            let size: [u32; 2] = root.pair(["width", "height"])?;
            range.max = size.map(|side| side.clamp(1, CellRange::LIMIT as u32) as i32 - 1);
        }
        Ok(self.grid.grid.bounds_of(range))
    }

    fn read_group(
        &mut self,
        parent: &Node<'_>,
        outer: &world::Layer,
        group: Option<usize>,
        depth: usize,
    ) -> Result<()> {
        if depth > MAX_DEPTH {
            let message = format!("groups are nested more than {MAX_DEPTH} deep");
            return Err(parent.error(message, "move this one further out"));
        }
        for node in parent.list("layers", &["layer", "objectgroup", "imagelayer", "group"])? {
            let mut settings = settings(&node, outer, group)?;
            let number = self.level.layers.len();
            let kind = node.kind()?;
            let content = match &*kind {
                "group" => Content::Group,
                "objectgroup" => self.read_objects(&node, &settings, number)?,
                "layer" | "tilelayer" => self.read_tiles(&node, &settings)?,
                "imagelayer" => self.read_image(&node, &mut settings)?,
                other => {
                    let hint = "give `objectgroup`, `group`, `tilelayer` or `imagelayer`";
                    return Err(node.error(format!("a layer's `type` cannot be `{other}`"), hint));
                }
            };
            let mut properties = properties::read_with_class(&node, &self.resources)?;
            if let Some(mode) = node.get::<String>("mode")?.filter(|mode| mode != "normal") {
                let message = format!("draw lists do not blend a layer in the mode `{mode:.40}`");
                let hint =
                    "have the game set it from the layer's `editor.blend`, or make it normal";
                self.level.warn(&node, message, hint);
                add_editor_properties(&mut properties, [("blend", Property::of(mode))]);
            }
            self.level.layers.push(Layer { settings: settings.clone(), properties, content });
            if kind == "group" {
                self.read_group(&node, &settings, Some(number), depth + 1)?;
            }
        }
        Ok(())
    }

    fn read_objects(
        &mut self,
        layer: &Node<'_>,
        settings: &world::Layer,
        number: usize,
    ) -> Result<Content> {
        for node in layer.list("objects", &["object"])? {
            let data = ObjectData::instance(&node, &mut self.tilesets, &mut self.resources)?;
            let is_upright = data.is_text();
            let mut object =
                data.into_object(&node, number, !settings.visible, self.resources.classes)?;
            if let Some(isometric) = &self.grid.isometric {
                isometric.project(&mut object, is_upright);
            }
            object.position = [0, 1].map(|axis| object.position[axis] + settings.offset[axis]);
            self.level.objects.push(object);
        }
        let is_by_index = layer.or_default::<String>("draworder")? == "index";
        Ok(Content::Objects(if is_by_index { Sort::None } else { Sort::Y }))
    }

    fn read_tiles(&mut self, layer: &Node<'_>, settings: &world::Layer) -> Result<Content> {
        let mut tiles = Vec::new();
        let mut values = FxHashMap::default();
        values.insert(0, 0);
        let cells = data::read(layer, &mut self.budget, |gid, [column, row]| {
            if let Some(&value) = values.get(&gid) {
                return Ok(value);
            } else if gid & TILE_ID_MASK == 0 {
                return Ok(0);
            }
            let id = gid & TILE_ID_MASK;
            let Some(tile) = self.tilesets.tile(id, &mut self.resources)? else {
                let message = format!(
                    "no tileset has a tile for the gid {id}, at column {column}, row {row} of this layer"
                );
                let hint = "paint over that cell, or put back the tile that was removed";
                return Err(layer.error(message, hint));
            };
            if tiles.len() == MAX_TILES {
                let message = "this layer has more different tiles than the limit of 262,144";
                return Err(layer.error(message, "use larger tiles, or an image layer"));
            }
            let mut placed = cell_tiles::place(&tile, gid, &self.grid);
            self.resources.classes.add_defaults(&tile.class, &mut placed.properties);
            tiles.push(placed);
            values.insert(gid, tiles.len() as u32);
            Ok(tiles.len() as u32)
        })?;
        let mut grid = self.grid.grid;
        grid.origin = [0, 1].map(|axis| grid.origin[axis] + settings.offset[axis]);
        Ok(Content::Tiles { grid, tiles, cells })
    }

    fn read_image(&mut self, layer: &Node<'_>, settings: &mut world::Layer) -> Result<Content> {
        // Before Tiled 0.15 these were its offset.
        if !layer.has("offsetx") {
            let position = layer.position(["x", "y"])?;
            settings.offset = [0, 1].map(|axis| settings.offset[axis] + position[axis]);
        }
        // A layer that has no image yet holds nothing, like an empty group.
        let Some(image) = Image::of(layer, self.resources.files)? else {
            return Ok(Content::Group);
        };
        let [width, height] = image.size(self.resources.files)?;
        let mut picture = PictureRef::new(image.file, [0, 0, width, height], image.place);
        picture.color_key = image.color_key;
        Ok(Content::Image {
            picture: picture.into(),
            bounds: Rect::new(0.0, 0.0, width.into(), height.into()).moved_by(settings.offset),
            repeat: layer.pair(["repeatx", "repeaty"])?,
            clip: None,
        })
    }
}

/// What a layer has from itself and from the groups around it.
fn settings(node: &Node<'_>, outer: &world::Layer, group: Option<usize>) -> Result<world::Layer> {
    let color = node.color("tintcolor")?.unwrap_or([255; 4]);
    let [tint @ .., alpha] = color.map(|code| f64::from(code) / 255.0);
    let own = OwnSettings {
        visible: node.get("visible")? != Some(false),
        opacity: node.opacity("opacity")? * alpha,
        tint,
        parallax: [node.get("parallaxx")?.unwrap_or(1.0), node.get("parallaxy")?.unwrap_or(1.0)],
    };
    let mut layer = outer.clone();
    layer.name = node.or_default("name")?;
    layer.group = group;
    layer.set_own_settings(own, group.map(|_| outer));
    let offset = node.position(["offsetx", "offsety"])?;
    layer.offset = [0, 1].map(|axis| outer.offset[axis] + offset[axis]);
    if layer.parallax.iter().any(|factor| factor.abs() > 1e6) {
        return Err(node.error("this parallax factor is out of range", "give at most 1000000"));
    }
    Ok(layer)
}
