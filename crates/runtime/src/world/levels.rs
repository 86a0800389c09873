//! A world's levels and layers. The file holds them as JSON, which is parsed on first use.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::format::Section;
use super::tile::{Frame, is_one};
use super::verify::require;
use super::{CellRange, Error, Grid, Rect, Result, Tile, Value, World};
use crate::index::is_default;

/// Custom properties, by name.
pub type Properties = BTreeMap<String, Value<'static>>;

/// A Tiled map or an LDtk level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Level {
    /// A map's file name without its extension, or an LDtk level's identifier.
    pub name: String,
    /// The path of the level's file, relative to the manifest.
    pub source: String,
    /// Where the level is in the world. Its tiles and objects may reach outside this.
    pub bounds: Rect,
    /// The colour behind the level, as RGBA. Draw lists leave it to the game.
    #[serde(default, skip_serializing_if = "is_default")]
    pub background: Option<[u8; 4]>,
    /// The level's custom properties or fields.
    #[serde(default, skip_serializing_if = "is_default")]
    pub properties: Properties,
}

impl Level {
    #[doc(hidden)]
    pub fn new(name: String, source: String, bounds: Rect) -> Self {
        Self { name, source, bounds, background: None, properties: Properties::new() }
    }
}

/// A layer or a group. Its visibility, colour, offset and parallax include those of its groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Layer {
    /// The layer's index in [`World::layers`].
    #[serde(skip)]
    pub number: usize,
    /// The layer's name, which need not be unique.
    pub name: String,
    /// The index in [`World::levels`] of its level, or `None` if only the manifest describes it.
    #[serde(skip_serializing_if = "is_default")]
    pub level: Option<usize>,
    /// The number of the group that the layer is in.
    #[serde(skip_serializing_if = "is_default")]
    pub group: Option<usize>,
    /// Whether the editor shows the layer.
    #[serde(skip_serializing_if = "Clone::clone")]
    pub visible: bool,
    /// The opacity, from 0 to 1.
    #[serde(skip_serializing_if = "is_one")]
    pub opacity: f64,
    /// The factors for red, green and blue, from 0 to 1.
    #[serde(skip_serializing_if = "are_ones")]
    pub tint: [f64; 3],
    /// The offset in the editor, with y down. The positions of what the layer holds include it.
    #[serde(skip_serializing_if = "is_default")]
    pub offset: [f64; 2],
    /// How fast the layer scrolls along x and y: 1 with the world, and 0 not at all.
    #[serde(skip_serializing_if = "are_ones")]
    pub parallax: [f64; 2],
    /// The camera position at which parallax moves nothing, with y down.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "is_default")]
    pub parallax_origin: [f64; 2],
    /// How much parallax scales the layer about that position.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "is_one")]
    pub parallax_scale: f64,
    /// What the layer would have outside its group, if it is in one.
    #[serde(skip_serializing_if = "is_default")]
    own: Option<OwnSettings>,
    /// The layer's custom properties. Its class is `editor.class`.
    #[serde(skip_serializing_if = "is_default")]
    pub properties: Properties,
    /// What the layer holds.
    pub content: LayerContent,
}

impl Default for Layer {
    fn default() -> Self {
        Self {
            number: 0,
            name: String::new(),
            level: None,
            group: None,
            visible: true,
            opacity: 1.0,
            tint: [1.0; 3],
            offset: [0.0; 2],
            parallax: [1.0; 2],
            parallax_origin: [0.0; 2],
            parallax_scale: 1.0,
            own: None,
            properties: Properties::new(),
            content: LayerContent::Objects(Sort::Y),
        }
    }
}

impl Layer {
    /// Returns the layer's cells, if it is a tile layer.
    pub fn tile_layer(&self) -> Option<&TileLayer> {
        match &self.content {
            LayerContent::Tiles(tiles) => Some(tiles),
            _ => None,
        }
    }

    /// Returns true if the layer does not scroll with the world.
    pub fn has_parallax(&self) -> bool {
        self.parallax != [1.0; 2] || self.parallax_scale != 1.0
    }

    #[doc(hidden)]
    pub fn own_settings(&self) -> OwnSettings {
        let &Self { visible, opacity, tint, parallax, .. } = self;
        self.own.unwrap_or(OwnSettings { visible, opacity, tint, parallax })
    }

    /// Combines the layer's own settings with those of its group.
    #[doc(hidden)]
    pub fn set_own_settings(&mut self, own: OwnSettings, group: Option<&Self>) {
        self.own = group.map(|_| own);
        let none = Self::default();
        let group = group.unwrap_or(&none);
        self.visible = group.visible && own.visible;
        self.opacity = group.opacity * own.opacity;
        self.tint = [0, 1, 2].map(|part| group.tint[part] * own.tint[part]);
        self.parallax = [0, 1].map(|axis| group.parallax[axis] * own.parallax[axis]);
    }
}

/// The settings of a layer that its group's are combined with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnSettings {
    pub visible: bool,
    pub opacity: f64,
    pub tint: [f64; 3],
    pub parallax: [f64; 2],
}

/// What a layer holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LayerContent {
    /// Other layers, which follow it.
    Group,
    /// Objects, which are drawn in this order.
    Objects(Sort),
    /// Cells.
    Tiles(TileLayer),
    /// One picture, which may repeat.
    Image(ImageLayer),
}

/// The order in which a layer's objects are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    /// From the top of the screen to the bottom.
    Y,
    /// As the editor lists them. Other objects follow, by id.
    None,
}

/// The cells of a layer. [`World::cells`] reads them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TileLayer {
    /// Where each cell is.
    pub grid: Grid,
    /// The smallest range that has every cell that is not empty.
    pub range: CellRange,
    /// The number of tiles and IntGrid values in all the cells.
    pub count: u64,
    /// Whether every tile is solid, or none has colliders. If it is not set, each tile decides.
    #[serde(default, skip_serializing_if = "is_default")]
    pub solid: Option<bool>,
    /// The box around a cell and all that it may hold, relative to the cell's top left.
    #[doc(hidden)]
    pub reach: [f64; 4],
    /// For each cell value from 1, the index of its tile in the table.
    #[doc(hidden)]
    pub tiles: Vec<u32>,
    /// Where its chunk index starts in the cells section.
    #[doc(hidden)]
    pub start: u64,
}

/// A picture that is a layer of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImageLayer {
    /// The id of the picture's sprite.
    pub sprite: String,
    /// Where the picture is, in world coordinates.
    pub bounds: Rect,
    /// Whether it repeats without end along x, and along y.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeat: [bool; 2],
    /// The only part of the world that it is drawn in, if it is cropped.
    #[serde(default, skip_serializing_if = "is_default")]
    pub clip: Option<Rect>,
}

/// What objects from a level editor have in common when they are drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Style {
    pub layer: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: bool,
    #[serde(skip_serializing_if = "is_one")]
    pub opacity: f64,
    /// Without one, the picture is stretched to the object's box.
    #[serde(skip_serializing_if = "is_default")]
    pub fit: Option<Fit>,
    /// What an animated tile shows instead of the object's sprite.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<Frame>,
}

impl Default for Style {
    fn default() -> Self {
        Self { layer: 0, hidden: false, opacity: 1.0, fit: None, frames: Vec::new() }
    }
}

/// How a picture fills a box of another size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    pub mode: FitMode,
    /// The picture's size in the editor. Without it, the sprite's frame counts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: Option<[f64; 2]>,
    /// The point that the picture and the box share, as a fraction of each from its top left.
    pub align: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FitMode {
    /// Scaled evenly, until it just fits.
    Contain,
    /// Scaled evenly until it fills the box, and cropped.
    Cover,
    /// Not scaled, and cropped.
    Crop,
    /// Repeated from the top left, between borders of these widths: left, top, right and bottom.
    Repeat([f64; 4]),
}

/// The names that a save may still use for a world, its project and the sprites.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PreviousNames {
    pub project: Vec<String>,
    pub world: Vec<String>,
    /// The new name for each old one.
    pub sprites: BTreeMap<String, String>,
}

/// What a save knows a level by, whatever its name is. A world's is the sum of its levels'. 0 means none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Signature {
    /// A hash of the id that the editor gave the level.
    pub id: u32,
    /// A hash of its objects and cells.
    pub content: u32,
    /// A hash of its cells alone.
    pub cells: u32,
}

impl std::iter::Sum for Signature {
    fn sum<I: Iterator<Item = Self>>(signatures: I) -> Self {
        signatures.fold(Self::default(), |sum, next| Self {
            id: sum.id.wrapping_add(next.id),
            content: sum.content.wrapping_add(next.content),
            cells: sum.cells.wrapping_add(next.cells),
        })
    }
}

/// The contents of the levels section.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LevelTable {
    pub levels: Vec<Level>,
    /// One for each level.
    #[serde(skip_serializing_if = "is_default")]
    pub signatures: Vec<Signature>,
    /// In the order in which they are drawn.
    pub layers: Vec<Layer>,
    pub tiles: Vec<Tile>,
    pub styles: Vec<Style>,
    /// Whether the world has objects that are in no level.
    #[serde(skip_serializing_if = "is_default")]
    pub has_placements: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub previous_names: PreviousNames,
    /// The last object layer of each name, which gets the objects that no editor placed.
    #[serde(skip)]
    pub object_layers: FxHashMap<String, usize>,
}

impl LevelTable {
    /// Parses a table, and checks its indices and grids.
    pub fn parse(json: &[u8]) -> Result<Self> {
        let table: Self = serde_json::from_slice(json)
            .map_err(|_| Error::Malformed("its levels cannot be parsed"))?;
        require(table.signatures.len() == table.levels.len(), "a level has no signature")?;
        for (number, layer) in table.layers.iter().enumerate() {
            let has_level = layer.level.is_none_or(|level| level < table.levels.len());
            let has_group = layer.group.is_none_or(|group| group < number);
            require(has_level && has_group, "a layer has no level or group")?;
            require(layer.parallax_scale > 0.0, "a layer has no size")?;
            let Some(TileLayer { grid, range, tiles, .. }) = layer.tile_layer() else { continue };
            require(grid.is_valid() && range.is_within_limit(), "a layer's grid is invalid")?;
            let is_known = |&tile: &u32| (tile as usize) < table.tiles.len();
            require(tiles.iter().all(is_known), "a layer's tile is missing")?;
        }
        let has_layer = |style: &Style| style.layer < table.layers.len();
        require(table.styles.iter().all(has_layer), "an object's layer is missing")?;
        Ok(table)
    }

    pub(crate) fn style(&self, number: u32) -> Result<&Style> {
        self.styles.get(number as usize).ok_or(Error::Malformed("an object's style is missing"))
    }

    /// Returns the bounds of a layer's level, if the layer is drawn only while those are in view.
    /// Otherwise parallax or repetition would bring a distant level's sky into view.
    pub fn confining_level(&self, layer: &Layer, has_parallax: bool) -> Option<Rect> {
        let repeats =
            matches!(&layer.content, LayerContent::Image(image) if image.repeat != [false; 2]);
        if self.levels.len() > 1 && (repeats || (has_parallax && layer.has_parallax())) {
            Some(self.levels[layer.level?].bounds)
        } else {
            None
        }
    }

    /// Returns the ids of the sprites that layers and animated tiles show, with repeats.
    pub fn sprites(&self) -> impl Iterator<Item = &str> {
        let images = self.layers.iter().filter_map(|layer| match &layer.content {
            LayerContent::Image(image) => Some(&*image.sprite),
            _ => None,
        });
        let frames = self.styles.iter().flat_map(|style| &style.frames);
        let frames = frames.map(|frame| &*frame.sprite);
        self.tiles.iter().flat_map(Tile::sprites).chain(images).chain(frames)
    }
}

impl World<'_> {
    /// Returns the world's Tiled maps and LDtk levels.
    pub fn levels(&self) -> Result<&[Level]> {
        Ok(&self.level_table()?.levels)
    }

    /// Returns the layers of every level, and those that the manifest describes, from back to front.
    pub fn layers(&self) -> Result<&[Layer]> {
        Ok(&self.level_table()?.layers)
    }

    /// Returns the first layer with this name, if there is one.
    pub fn layer(&self, name: &str) -> Result<Option<&Layer>> {
        Ok(self.layers()?.iter().find(|layer| layer.name == name))
    }

    /// Returns the box around the levels, and around the objects too if any are in no level.
    pub fn extent(&self) -> Result<Option<Rect>> {
        let table = self.level_table()?;
        let mut extent = Rect::around(table.levels.iter().map(|level| level.bounds));
        if table.has_placements || table.levels.is_empty() {
            extent = extent.union(self.bounds().unwrap_or(Rect::EMPTY));
        }
        Ok(if extent == Rect::EMPTY { None } else { Some(extent) })
    }

    #[inline]
    #[doc(hidden)]
    pub fn level_table(&self) -> Result<&LevelTable> {
        match self.level_table.get() {
            Some(table) => Ok(table),
            None => self.read_level_table(),
        }
    }

    #[cold]
    fn read_level_table(&self) -> Result<&LevelTable> {
        let section = self.header.section(Section::Levels);
        let mut table = LevelTable::default();
        if !section.is_empty() {
            table = LevelTable::parse(self.blocks.read(section.clone(), 0, section.len())?)?;
        }
        for (number, layer) in table.layers.iter_mut().enumerate() {
            layer.number = number;
            match &mut layer.content {
                LayerContent::Tiles(tiles) => tiles.grid.y_axis = self.y_axis(),
                LayerContent::Objects(_) => {
                    table.object_layers.insert(layer.name.clone(), number);
                }
                LayerContent::Group | LayerContent::Image(_) => {}
            }
        }
        Ok(self.level_table.get_or_init(|| table))
    }
}

fn are_ones<const N: usize>(factors: &[f64; N]) -> bool {
    *factors == [1.0; N]
}
