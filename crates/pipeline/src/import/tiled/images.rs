//! The image of a tileset or of a tile, and the grid that cuts a sheet.

use crate::import::level::{FileLine, Files, Node, Result};

pub struct Image {
    pub file: String,
    /// What the size was when the tileset was saved; zeros if it does not say.
    pub recorded_size: [u32; 2],
    pub color_key: Option<[u8; 3]>,
    pub place: FileLine,
}

pub struct TileGrid {
    pub tile: [u32; 2],
    pub margin: u32,
    pub spacing: u32,
}

impl TileGrid {
    /// How many tiles fit along an axis. Like Tiled, this asks for no margin on the right or at the bottom.
    pub fn count(&self, axis: usize, image: [u32; 2]) -> Option<u32> {
        let spare = image[axis].checked_sub(self.margin)?.checked_sub(self.tile[axis])?;
        spare.checked_div(self.tile[axis].checked_add(self.spacing)?)?.checked_add(1)
    }

    pub fn area(&self, id: u32, image: [u32; 2]) -> Option<[u32; 4]> {
        let columns = self.count(0, image)?;
        let cell = [id % columns, id / columns];
        if cell[1] >= self.count(1, image)? {
            return None;
        }
        let [x, y] = [0, 1].map(|axis| self.margin + cell[axis] * (self.tile[axis] + self.spacing));
        Some([x, y, self.tile[0], self.tile[1]])
    }
}

impl Image {
    /// The image of a tileset, a tile or a layer: an element in XML, and some keys in JSON.
    pub fn of(owner: &Node<'_>, files: &dyn Files) -> Result<Option<Self>> {
        let element = if owner.is_xml() { owner.child("image")? } else { None };
        let (node, [source, width, height, key]) = match &element {
            Some(element) => (element, ["source", "width", "height", "trans"]),
            None if owner.or_default::<String>("image")?.is_empty() => return Ok(None),
            None => (owner, ["image", "imagewidth", "imageheight", "transparentcolor"]),
        };
        if node.has("data") {
            let hint = "save the picture as a file, and choose that in the editor";
            return Err(node.error("this picture is stored inside the tileset or the map", hint));
        } else if node.or_default::<String>(source)?.is_empty() {
            return Ok(None);
        }
        let file = node.path(source, files)?;
        let recorded_size = node.pair([width, height])?;
        let color_key = node.color(key)?.map(|[rgb @ .., _]| rgb);
        Ok(Some(Self { file, recorded_size, color_key, place: node.file_line() }))
    }

    /// The size that the picture has now. One that cannot be read is reported later, with all the others.
    pub fn size(&self, files: &mut dyn Files) -> Result<[u32; 2]> {
        let size = files.picture_size(&self.file).unwrap_or(self.recorded_size);
        if size.contains(&0) {
            let message = format!("cannot read `{}`", self.file);
            return Err(self.place.error(message, "check the picture's path"));
        }
        Ok(size)
    }
}
