//! Tilesets. One is read only when an object shows one of its tiles.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::images::{Image, TileGrid};
use super::objects::Resources;
use super::properties;
use crate::hints::counted;
use crate::import::level::{
    Files, Node, PictureRef, Properties, Property, Result, add_editor_properties,
};

/// The tilesets of a map or a template, by their first gids.
pub struct Tilesets<'a> {
    by_first_gid: BTreeMap<u32, (Node<'a>, Option<Tileset>)>,
    tiles: BTreeMap<u32, Arc<Tile>>,
}

pub struct Tile {
    /// Its pivot is the point that Tiled puts at an object's position.
    pub picture: Arc<PictureRef>,
    pub size: [f64; 2],
    pub class: String,
    pub properties: Properties,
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

    pub fn tile(
        &mut self,
        gid: u32,
        owner: &Node<'_>,
        resources: &mut Resources<'_>,
    ) -> Result<Arc<Tile>> {
        if let Some(tile) = self.tiles.get(&gid) {
            return Ok(tile.clone());
        }
        let hint = "give the object another tile, or put back the one that was removed";
        let unknown = || owner.error(format!("no tileset has a tile for the gid {gid}"), hint);
        let (first, (node, tileset)) =
            self.by_first_gid.range_mut(..=gid).next_back().ok_or_else(unknown)?;
        let is_isometric = resources.is_isometric;
        let read =
            |root: &Node<'_>, files: &mut dyn Files| Tileset::read(root, files, is_isometric);
        let tileset = match tileset {
            Some(tileset) => tileset,
            None if node.has("source") => {
                tileset.insert(node.follow("source", resources.files, read)?)
            }
            None => tileset.insert(read(node, resources.files)?),
        };
        let tile = Arc::new(tileset.tile(gid - first, resources.files)?.ok_or_else(unknown)?);
        self.tiles.insert(gid, tile.clone());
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
}

impl Tileset {
    fn read(node: &Node<'_>, files: &mut dyn Files, is_isometric: bool) -> Result<Self> {
        let tile = [node.require("tilewidth")?, node.require("tileheight")?];
        let [margin, spacing] = node.pair(["margin", "spacing"])?;
        let grid = TileGrid { tile, margin, spacing };
        let mut sheet = None;
        if let Some(image) = Image::of(node, files)? {
            let size = image.size(files)?;
            check_columns(node, &image, &grid, size)?;
            sheet = Some((image, grid, size));
        }
        let mut entries = BTreeMap::new();
        for tile in node.list("tiles", &["tile"])? {
            entries.insert(tile.require("id")?, TileEntry::read(&tile, files)?);
        }
        let alignment = match &*node.or_default::<String>("objectalignment")? {
            "" | "unspecified" if is_isometric => [0.5, 1.0],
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
        let offset = node.child("tileoffset")?.map(|offset| offset.pair(["x", "y"])).transpose()?;
        Ok(Self { sheet, entries, alignment, offset: offset.unwrap_or_default() })
    }

    fn tile(&self, id: u32, files: &mut dyn Files) -> Result<Option<Tile>> {
        let Some(picture) = self.picture(id, files)? else { return Ok(None) };
        let size = size_of(picture.area);
        let mut tile = Tile { picture, size, class: String::new(), properties: Properties::new() };
        let Some(entry) = self.entries.get(&id) else { return Ok(Some(tile)) };
        tile.class.clone_from(&entry.class);
        tile.properties.clone_from(&entry.properties);
        let mut frames = Vec::new();
        for &(id, ms) in &entry.frames {
            if let Some(picture) = self.picture(id, files)? {
                frames.push(Property::group([
                    ("sprite", Property::Picture(picture)),
                    ("ms", Property::of(ms)),
                ]));
            }
        }
        if !frames.is_empty() {
            add_editor_properties(&mut tile.properties, [("frames", Property::list(frames))]);
        }
        Ok(Some(tile))
    }

    fn picture(&self, id: u32, files: &mut dyn Files) -> Result<Option<Arc<PictureRef>>> {
        let (image, area, number) = match (self.entries.get(&id), &self.sheet) {
            (Some(TileEntry { image: Some(image), corner: [x, y], size, .. }), _) => {
                let whole = image.size(files)?;
                (image, [*x, *y, size[0].unwrap_or(whole[0]), size[1].unwrap_or(whole[1])], None)
            }
            (_, Some((image, grid, size))) => match grid.area(id, *size) {
                Some(area) => (image, area, Some(id)),
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        let size = size_of(area);
        Ok(Some(Arc::new(PictureRef {
            file: image.file.clone(),
            area,
            number,
            color_key: image.color_key,
            pivot: [0, 1].map(|axis| self.alignment[axis] - self.offset[axis] / size[axis]),
            place: image.place.clone(),
        })))
    }
}

fn size_of([_, _, width, height]: [u32; 4]) -> [f64; 2] {
    [width, height].map(|side| f64::from(side.max(1)))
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
    fn read(tile: &Node<'_>, files: &mut dyn Files) -> Result<Self> {
        let animation = if tile.is_xml() { tile.child("animation")? } else { None };
        let frames = animation.as_ref().unwrap_or(tile).list("animation", &["frame"])?;
        let frame = |frame: &Node<'_>| Ok((frame.require("tileid")?, frame.require("duration")?));
        Ok(Self {
            image: Image::of(tile, files)?,
            corner: tile.pair(["x", "y"])?,
            size: [tile.get("width")?, tile.get("height")?],
            class: properties::class(tile)?,
            properties: properties::read(tile, files)?,
            frames: frames.iter().map(frame).collect::<Result<_>>()?,
        })
    }
}
