//! Tiled's maps and worlds, in XML or JSON. Only object layers are read.

mod images;
mod isometric;
mod objects;
mod properties;
mod tilesets;
mod world;

use assetc_runtime::world::Value;

use self::isometric::Isometric;
use self::objects::{ObjectData, Resources};
use self::tilesets::Tilesets;
pub use self::world::read_world;
use super::level::{Files, IDENTITY, Level, Node, Object, Property, Result, without_extension};

/// How deep groups, and the members of properties, may nest.
const MAX_DEPTH: usize = 64;

pub fn read_map(root: &Node<'_>, files: &mut dyn Files) -> Result<Level> {
    let isometric = match &*root.require::<String>("orientation")? {
        // On staggered and hexagonal maps only the tiles are arranged differently.
        "orthogonal" | "staggered" | "hexagonal" => None,
        "isometric" => Some(Isometric::of(root)?),
        other => {
            let hint = "make the map orthogonal, isometric, staggered or hexagonal";
            return Err(root.error(format!("assetc does not read `{other}` maps"), hint));
        }
    };
    let identity = match properties::read(root, files)?.remove(IDENTITY) {
        None => without_extension(root.file()).to_owned(),
        Some(Property::Value(Value::Text(text))) if !text.is_empty() => text.into_owned(),
        Some(_) => {
            let hint = "make it a string, such as the map's first path without its extension";
            return Err(root.error(format!("the map's `{IDENTITY}` holds no text"), hint));
        }
    };
    let resources = Resources::new(files, isometric.is_some());
    let mut map = Map { tilesets: Tilesets::of(root)?, resources, isometric, objects: Vec::new() };
    map.read_layers(root, Inherited::default())?;
    Ok(Level { file: root.file().to_owned(), identity, offset: [0.0; 2], objects: map.objects })
}

struct Map<'a, 'f> {
    tilesets: Tilesets<'a>,
    resources: Resources<'f>,
    isometric: Option<Isometric>,
    objects: Vec<Object>,
}

/// What a layer has from itself and from the groups around it.
#[derive(Clone, Copy, Default)]
struct Inherited {
    offset: [f64; 2],
    is_hidden: bool,
    depth: usize,
}

impl Map<'_, '_> {
    fn read_layers(&mut self, parent: &Node<'_>, outer: Inherited) -> Result<()> {
        if outer.depth > MAX_DEPTH {
            let message = format!("groups are nested more than {MAX_DEPTH} deep");
            return Err(parent.error(message, "move this one further out"));
        }
        for layer in parent.list("layers", &["objectgroup", "group"])? {
            let [x, y]: [f64; 2] = layer.pair(["offsetx", "offsety"])?;
            let inherited = Inherited {
                offset: [outer.offset[0] + x, outer.offset[1] + y],
                is_hidden: outer.is_hidden || layer.get("visible")? == Some(false),
                depth: outer.depth + 1,
            };
            match &*layer.kind()? {
                "group" => self.read_layers(&layer, inherited)?,
                "objectgroup" => self.read_objects(&layer, inherited)?,
                "tilelayer" | "imagelayer" => {}
                other => {
                    let hint = "give `objectgroup`, `group`, `tilelayer` or `imagelayer`";
                    return Err(layer.error(format!("a layer's `type` cannot be `{other}`"), hint));
                }
            }
        }
        Ok(())
    }

    fn read_objects(&mut self, layer: &Node<'_>, inherited: Inherited) -> Result<()> {
        let name: String = layer.or_default("name")?;
        for node in layer.list("objects", &["object"])? {
            let data = ObjectData::instance(&node, &mut self.tilesets, &mut self.resources)?;
            let is_upright = data.is_text();
            let mut object = data.into_object(&node, &name, inherited.is_hidden)?;
            if let Some(isometric) = &self.isometric {
                isometric.project(&mut object, is_upright);
            }
            object.position = [0, 1].map(|axis| object.position[axis] + inherited.offset[axis]);
            self.objects.push(object);
        }
        Ok(())
    }
}
