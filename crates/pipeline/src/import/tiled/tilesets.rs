//! Tilesets. One is read only when a cell or an object shows one of its tiles.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::images::{Image, TileGrid};
use super::isometric::Isometric;
use super::objects::ObjectData;
use super::properties;
use super::resources::Resources;
use crate::hints::counted;
use crate::import::level::layers::Frame;
use crate::import::level::{FileLine, Files, Node, Object, PictureRef, Properties, Result};

pub const FLIPPED_X: u32 = 1 << 31;
pub const FLIPPED_Y: u32 = 1 << 30;
/// On a hexagonal map, this turns a tile by 60°.
pub const FLIPPED_DIAGONALLY: u32 = 1 << 29;
pub const TURNED_120: u32 = 1 << 28;
/// The bits of a gid that number its tile.
pub const TILE_ID_MASK: u32 = (1 << 28) - 1;

/// The tilesets of a map or a template, by their first gids.
pub struct Tilesets<'a> {
    by_first_gid: BTreeMap<u32, (Node<'a>, Option<Tileset>)>,
    tiles: BTreeMap<u32, Arc<Tile>>,
}

pub struct Tile {
    /// Its pivot is the point that Tiled puts at an object's position.
    pub picture: Arc<PictureRef>,
    pub class: String,
    /// Without the defaults of its class, since an object may have another.
    pub properties: Properties,
    pub frames: Vec<Frame>,
    /// Its collision shapes, in the pixels of its picture.
    pub shapes: Vec<Object>,
    pub offset: [f64; 2],
    /// Whether it is drawn at the size of the map's cells.
    pub fills_cell: bool,
    /// Whether it keeps its proportions when it is drawn at another size.
    pub keeps_aspect: bool,
}

impl<'a> Tilesets<'a> {
    pub fn of(map: &Node<'a>) -> Result<Self> {
        Self::new(map.list("tilesets", &["tileset"])?)
    }

    pub fn new(nodes: impl IntoIterator<Item = Node<'a>>) -> Result<Self> {
        let by_first_gid =
            nodes.into_iter().map(|node| Ok((node.require("firstgid")?, (node, None))));
        Ok(Self { by_first_gid: by_first_gid.collect::<Result<_>>()?, tiles: BTreeMap::new() })
    }

    /// Returns None if no tileset has the tile.
    pub fn tile(&mut self, gid: u32, resources: &mut Resources<'_>) -> Result<Option<Arc<Tile>>> {
        if let Some(tile) = self.tiles.get(&gid) {
            return Ok(Some(tile.clone()));
        }
        let Some((first, (node, tileset))) = self.by_first_gid.range_mut(..=gid).next_back() else {
            return Ok(None);
        };
        let tileset = match tileset {
            Some(tileset) => tileset,
            None if node.has("source") => {
                tileset.insert(resources.follow(node, "source", Tileset::read)?)
            }
            None => tileset.insert(Tileset::read(node, resources)?),
        };
        let tile = tileset.tile(gid - first, resources.files)?.map(Arc::new);
        if let Some(tile) = &tile {
            self.tiles.insert(gid, tile.clone());
        }
        Ok(tile)
    }
}

struct Tileset {
    /// The image that is cut into tiles, its grid and its size. None for a collection of images.
    sheet: Option<(Image, TileGrid, [u32; 2])>,
    /// The tiles that have an image, properties or an animation of their own.
    entries: BTreeMap<u32, TileEntry>,
    alignment: [f64; 2],
    offset: [f64; 2],
    fills_cell: bool,
    keeps_aspect: bool,
    /// The size of the diamond that collision shapes lie on, if the tileset is isometric.
    isometric_grid: Option<[u32; 2]>,
}

struct TileEntry {
    /// In a collection of images, the tile's own.
    image: Option<Image>,
    /// The corner and the size of the part of `image` that is shown. An absent side is the picture's.
    corner: [u32; 2],
    size: [Option<u32>; 2],
    class: String,
    properties: Properties,
    /// Each frame's tile and milliseconds.
    frames: Vec<(u32, u32)>,
    place: FileLine,
    shapes: Vec<Object>,
}

impl Tileset {
    fn read(node: &Node<'_>, resources: &mut Resources<'_>) -> Result<Self> {
        let tile = [node.require("tilewidth")?, node.require("tileheight")?];
        let [margin, spacing] = node.pair(["margin", "spacing"])?;
        let grid = TileGrid { tile, margin, spacing };
        let mut sheet = None;
        if let Some(image) = Image::of(node, resources.files)? {
            let size = image.size(resources.files)?;
            check_columns(node, &image, &grid, size)?;
            sheet = Some((image, grid, size));
        }
        let mut entries = BTreeMap::new();
        for tile in node.list("tiles", &["tile"])? {
            entries.insert(tile.require("id")?, TileEntry::read(&tile, resources)?);
        }
        let alignment = match &*node.or_default::<String>("objectalignment")? {
            "" | "unspecified" if resources.is_isometric => [0.5, 1.0],
            "" | "unspecified" | "bottomleft" => [0.0, 1.0],
            "bottom" => [0.5, 1.0],
            "bottomright" => [1.0, 1.0],
            "left" => [0.0, 0.5],
            "center" => [0.5, 0.5],
            "right" => [1.0, 0.5],
            "topleft" => [0.0, 0.0],
            "top" => [0.5, 0.0],
            "topright" => [1.0, 0.0],
            other => {
                let hint = "give one such as `bottomleft`, `center` or `top`";
                return Err(node.error(format!("`{other}` is not an object alignment"), hint));
            }
        };
        let offset = match node.child("tileoffset")? {
            Some(offset) => offset.position(["x", "y"])?,
            None => [0.0; 2],
        };
        let mut isometric_grid = None;
        if let Some(grid) = node.child("grid")?
            && grid.or_default::<String>("orientation")? == "isometric"
        {
            isometric_grid = Some(grid.pair(["width", "height"])?);
        }
        Ok(Self {
            sheet,
            entries,
            alignment,
            offset,
            fills_cell: node.or_default::<String>("tilerendersize")? == "grid",
            keeps_aspect: node.or_default::<String>("fillmode")? == "preserve-aspect-fit",
            isometric_grid,
        })
    }

    fn tile(&self, id: u32, files: &mut dyn Files) -> Result<Option<Tile>> {
        let Some(picture) = self.picture(id, files)? else { return Ok(None) };
        let mut tile = Tile {
            picture,
            class: String::new(),
            properties: Properties::new(),
            frames: Vec::new(),
            shapes: Vec::new(),
            offset: self.offset,
            fills_cell: self.fills_cell,
            keeps_aspect: self.keeps_aspect,
        };
        let Some(entry) = self.entries.get(&id) else { return Ok(Some(tile)) };
        tile.class.clone_from(&entry.class);
        tile.properties.clone_from(&entry.properties);
        for &(id, ms) in &entry.frames {
            let Some(picture) = self.picture(id, files)? else {
                let message = format!("this animation shows the tile {id}, which does not exist");
                let hint = "remove that frame, or put back the tile that was removed";
                return Err(entry.place.error(message, hint));
            };
            tile.frames.push(Frame { picture, ms, transform: None });
        }
        tile.shapes.clone_from(&entry.shapes);
        if let Some(grid) = self.isometric_grid {
            for shape in &mut tile.shapes {
                Isometric::new(1, grid).project(shape, false);
                // The diamond is at the foot of the picture.
                shape.position[1] += tile.picture.size()[1] - f64::from(grid[1]);
            }
        }
        Ok(Some(tile))
    }

    fn picture(&self, id: u32, files: &mut dyn Files) -> Result<Option<Arc<PictureRef>>> {
        let (image, area, number) = match (self.entries.get(&id), &self.sheet) {
            (Some(entry @ TileEntry { image: Some(image), .. }), _) => {
                (image, entry.area_of(image, files)?, None)
            }
            (_, Some((image, grid, size))) => match grid.area(id, *size) {
                Some(area) => (image, area, Some(id)),
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        let mut picture = PictureRef::new(image.file.clone(), area, image.place.clone());
        let size = picture.size();
        picture.number = number;
        picture.color_key = image.color_key;
        picture.pivot = [0, 1].map(|axis| self.alignment[axis] - self.offset[axis] / size[axis]);
        Ok(Some(picture.into()))
    }
}

/// Tiles are numbered row by row, so in a picture of another width a number has two meanings.
fn check_columns(tileset: &Node<'_>, image: &Image, grid: &TileGrid, size: [u32; 2]) -> Result<()> {
    let recorded = match tileset.or_default::<u32>("columns")? {
        0 => grid.count(0, image.recorded_size),
        columns => Some(columns),
    };
    let columns = grid.count(0, size).unwrap_or(0);
    let Some(recorded) = recorded.filter(|&recorded| recorded != columns) else { return Ok(()) };
    let message = format!(
        "`{}` has {} of tiles, but this tileset records {recorded}, so which tile a number means is ambiguous",
        image.file,
        counted(columns as usize, "column"),
    );
    let hint = "open the tileset and its maps in Tiled, let it adjust the tiles, and save them; or give the picture its old width";
    Err(image.place.error(message, hint))
}

impl TileEntry {
    fn area_of(&self, image: &Image, files: &mut dyn Files) -> Result<[u32; 4]> {
        let whole = image.size(files)?;
        let [x, y] = self.corner;
        let [width, height] = [0, 1].map(|axis| self.size[axis].unwrap_or(whole[axis]));
        if x.saturating_add(width) > whole[0] || y.saturating_add(height) > whole[1] {
            let message = format!(
                "this tile is {width}×{height} at ({x}, {y}), but `{}` is only {}×{}",
                image.file, whole[0], whole[1]
            );
            return Err(self.place.error(message, "change the tile's image rectangle"));
        }
        Ok([x, y, width, height])
    }

    fn read(tile: &Node<'_>, resources: &mut Resources<'_>) -> Result<Self> {
        let animation = if tile.is_xml() { tile.child("animation")? } else { None };
        let frames = animation.as_ref().unwrap_or(tile).list("animation", &["frame"])?;
        let frame = |frame: &Node<'_>| Ok((frame.require("tileid")?, frame.require("duration")?));
        let mut shapes = Vec::new();
        if let Some(group) = tile.child("objectgroup")? {
            for node in group.list("objects", &["object"])? {
                let data = ObjectData::instance(&node, &mut Tilesets::new([])?, resources)?;
                let mut shape = data.into_object(&node, 0, false, resources.classes)?;
                // Cells merge only if their shapes have the same properties.
                shape.properties.remove("editor.id");
                shape.position = node.position(["x", "y"])?;
                shapes.push(shape);
            }
        }
        Ok(Self {
            shapes,
            place: tile.file_line(),
            image: Image::of(tile, resources.files)?,
            corner: tile.pair(["x", "y"])?,
            size: [tile.get("width")?, tile.get("height")?],
            class: properties::class(tile)?,
            properties: properties::read(tile, resources)?,
            frames: frames.iter().map(frame).collect::<Result<_>>()?,
        })
    }
}
