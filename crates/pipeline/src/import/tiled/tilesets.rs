//! Tilesets. One is read only when an object shows one of its tiles.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::images::{Grid, Image};
use super::objects::Library;
use super::properties;
use crate::hints::counted;
use crate::import::level::{Files, Node, PictureRef, Properties, Property, Result, annotate};

/// The tilesets of a map or a template, by their first gids.
pub struct Tilesets<'a> {
    named: BTreeMap<u32, (Node<'a>, Option<Tileset>)>,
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
        let named = nodes.into_iter().map(|node| Ok((node.need("firstgid")?, (node, None))));
        Ok(Self { named: named.collect::<Result<_>>()?, tiles: BTreeMap::new() })
    }

    pub fn tile(
        &mut self,
        gid: u32,
        user: &Node<'_>,
        library: &mut Library<'_>,
    ) -> Result<Arc<Tile>> {
        if let Some(tile) = self.tiles.get(&gid) {
            return Ok(tile.clone());
        }
        let hint = "give the object another tile, or put back the one that was removed";
        let unknown = || user.error(format!("no tileset has a tile for the gid {gid}"), hint);
        let (first, (node, tileset)) =
            self.named.range_mut(..=gid).next_back().ok_or_else(unknown)?;
        let is_isometric = library.is_isometric;
        let read =
            |root: &Node<'_>, files: &mut dyn Files| Tileset::read(root, files, is_isometric);
        let tileset = match tileset {
            Some(tileset) => tileset,
            None if node.has("source") => {
                tileset.insert(node.follow("source", library.files, read)?)
            }
            None => tileset.insert(read(node, library.files)?),
        };
        let tile = Arc::new(tileset.tile(gid - first, library.files)?.ok_or_else(unknown)?);
        self.tiles.insert(gid, tile.clone());
        Ok(tile)
    }
}

struct Tileset {
    /// With its picture's size.
    sheet: Option<(Image, Grid, [u32; 2])>,
    /// The tiles that say something of themselves.
    entries: BTreeMap<u32, Entry>,
    alignment: [f64; 2],
    offset: [f64; 2],
}

struct Entry {
    /// In a collection of images, the tile's own.
    image: Option<Image>,
    /// Of the part of it that is shown. An absent side is the picture's.
    corner: [u32; 2],
    size: [Option<u32>; 2],
    class: String,
    properties: Properties,
    /// Each frame's tile and milliseconds.
    frames: Vec<(u32, u32)>,
}

impl Tileset {
    fn read(node: &Node<'_>, files: &mut dyn Files, is_isometric: bool) -> Result<Self> {
        let tile = [node.need("tilewidth")?, node.need("tileheight")?];
        let [margin, spacing] = node.pair(["margin", "spacing"])?;
        let grid = Grid { tile, margin, spacing };
        let mut sheet = None;
        if let Some(image) = Image::of(node, files)? {
            let size = image.size(files)?;
            check_columns(node, &image, &grid, size)?;
            sheet = Some((image, grid, size));
        }
        let entry = |tile: &Node<'_>| Ok((tile.need("id")?, Entry::read(tile, files)?));
        let entries = node.list("tiles", &["tile"])?.iter().map(entry).collect::<Result<_>>()?;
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
            annotate(&mut tile.properties, [("frames", Property::list(frames))]);
        }
        Ok(Some(tile))
    }

    fn picture(&self, id: u32, files: &mut dyn Files) -> Result<Option<Arc<PictureRef>>> {
        let (image, area, number) = match (self.entries.get(&id), &self.sheet) {
            (Some(Entry { image: Some(image), corner: [x, y], size, .. }), _) => {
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
fn check_columns(tileset: &Node<'_>, image: &Image, grid: &Grid, size: [u32; 2]) -> Result<()> {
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
    Err(image.error(message, hint))
}

impl Entry {
    fn read(tile: &Node<'_>, files: &mut dyn Files) -> Result<Self> {
        let animation = if tile.is_xml() { tile.child("animation")? } else { None };
        let frames = animation.as_ref().unwrap_or(tile).list("animation", &["frame"])?;
        let frame = |frame: &Node<'_>| Ok((frame.need("tileid")?, frame.need("duration")?));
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
