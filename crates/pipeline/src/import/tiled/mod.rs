//! Tiled's maps and worlds, in XML or JSON.

mod cell_tiles;
mod classes;
mod data;
mod grid;
mod images;
mod isometric;
mod layers;
mod objects;
mod properties;
mod resources;
mod tilesets;
mod world;

use assetc_runtime::world::Value;

use self::classes::Classes;
use self::grid::MapGrid;
use self::layers::MapReader;
use self::resources::Resources;
pub use self::world::read_world;
use super::level::{Files, IDENTITY, Level, Node, Property, Result, without_extension};

/// How deep groups, and the members of properties, may nest.
const MAX_DEPTH: usize = 64;

pub fn read_map(root: &Node<'_>, files: &mut dyn Files) -> Result<Level> {
    let grid = MapGrid::of(root)?;
    let classes = Classes::of(root, files)?;
    let resources = Resources::new(files, &classes, grid.isometric.is_some());
    let mut properties = properties::read_with_class(root, &resources)?;
    let path = without_extension(root.file());
    let identity = match properties.remove(IDENTITY) {
        None => path.to_owned(),
        Some(Property::Value(Value::Text(text))) if !text.is_empty() => text.into_owned(),
        Some(_) => {
            let hint = "make it a string, such as the map's first path without its extension";
            return Err(root.error(format!("the map's `{IDENTITY}` holds no text"), hint));
        }
    };
    let mut level = Level::new(root.file(), path.rsplit('/').next().unwrap_or_default());
    level.identity = identity;
    level.properties = properties;
    level.background = root.color("backgroundcolor")?;
    MapReader::read(root, grid, resources, level)
}
