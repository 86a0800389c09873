//! An object, with what it inherits from its template and its tile.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::properties;
use super::tilesets::{Tile, Tilesets};
use crate::import::level::{
    Files, Geometry, Node, Object, Properties, Property, Result, Scalar, add_editor_properties,
};

const FLIPPED_X: u32 = 1 << 31;
const FLIPPED_Y: u32 = 1 << 30;
const FLIPPED_DIAGONALLY: u32 = 1 << 29;
/// The bits of a gid that number its tile.
const TILE_ID_MASK: u32 = (1 << 28) - 1;

/// The other files that a map uses.
pub struct Resources<'f> {
    pub files: &'f mut dyn Files,
    pub is_isometric: bool,
    templates: BTreeMap<String, ObjectData>,
}

impl<'f> Resources<'f> {
    pub fn new(files: &'f mut dyn Files, is_isometric: bool) -> Self {
        Self { files, is_isometric, templates: BTreeMap::new() }
    }

    fn template(&mut self, instance: &Node<'_>) -> Result<ObjectData> {
        let name = instance.path("template", self.files)?;
        let is_isometric = self.is_isometric;
        if let Some(template) = self.templates.get(&name) {
            return Ok(template.clone());
        }
        let template = instance.follow("template", self.files, |root, files| {
            let object = root.child("object")?.ok_or_else(|| root.missing_key_error("object"))?;
            if object.has("template") {
                let hint = "detach the object from that template, and save it as a template again";
                return Err(object.error("a template cannot use another", hint));
            }
            // Its gid counts from its own tileset, not from the map's.
            let mut tilesets = Tilesets::new(root.child("tileset")?)?;
            ObjectData::default().overridden_by(
                &object,
                &mut tilesets,
                &mut Resources::new(files, is_isometric),
            )
        })?;
        self.templates.insert(name, template.clone());
        Ok(template)
    }
}

/// All of an object that a template can give.
#[derive(Clone, Default)]
pub struct ObjectData {
    name: String,
    class: String,
    size: Option<[f64; 2]>,
    rotation: f64,
    is_hidden: bool,
    tile: Option<(Arc<Tile>, [bool; 2])>,
    geometry: Option<Geometry>,
    text: Option<String>,
    is_capsule: bool,
    properties: Properties,
}

impl ObjectData {
    pub fn instance(
        node: &Node<'_>,
        tilesets: &mut Tilesets<'_>,
        resources: &mut Resources<'_>,
    ) -> Result<Self> {
        let is_instance = !node.or_default::<String>("template")?.is_empty();
        let base = if is_instance { resources.template(node)? } else { Self::default() };
        base.overridden_by(node, tilesets, resources)
    }

    /// Overrides whatever the node states. As in Tiled, an empty name or size overrides nothing.
    fn overridden_by(
        mut self,
        node: &Node<'_>,
        tilesets: &mut Tilesets<'_>,
        resources: &mut Resources<'_>,
    ) -> Result<Self> {
        let name: String = node.or_default("name")?;
        if !name.is_empty() {
            self.name = name;
        }
        let class = properties::class(node)?;
        if !class.is_empty() {
            self.class = class;
        }
        let size = node.pair(["width", "height"])?;
        if self.size.is_none() || !size.contains(&0.0) {
            self.size = Some(size);
        }
        self.rotation = node.get("rotation")?.unwrap_or(self.rotation);
        if let Some(visible) = node.get::<bool>("visible")? {
            self.is_hidden = !visible;
        }
        self.geometry = geometry(node)?.or(self.geometry);
        self.is_capsule |= node.has("capsule");
        if let Some(text) = node.child("text")? {
            self.text = Some(text.get("text")?.unwrap_or_else(|| text.inner_text()));
        }
        let gid: u32 = node.or_default("gid")?;
        if gid & FLIPPED_DIAGONALLY != 0 {
            let hint = "place the tile again, and turn it with the object's rotation";
            return Err(node.error("this object's tile is flipped diagonally", hint));
        } else if gid & TILE_ID_MASK != 0 {
            let flip = [FLIPPED_X, FLIPPED_Y].map(|flag| gid & flag != 0);
            self.tile = Some((tilesets.tile(gid & TILE_ID_MASK, node, resources)?, flip));
        }
        self.properties.extend(properties::read(node, resources.files)?);
        Ok(self)
    }

    pub fn is_text(&self) -> bool {
        self.text.is_some()
    }

    pub fn into_object(self, node: &Node<'_>, layer: &str, is_hidden: bool) -> Result<Object> {
        let Self { name, mut class, rotation, mut properties, .. } = self;
        let mut size = self.size.unwrap_or_default();
        let mut anchor = [0.0; 2];
        let mut geometry = self.geometry.unwrap_or(Geometry::Rectangle);
        if let Some((tile, flip)) = self.tile {
            size = [0, 1].map(|axis| if size[axis] == 0.0 { tile.size[axis] } else { size[axis] });
            anchor = tile.picture.pivot;
            geometry = Geometry::Picture { picture: tile.picture.clone(), flip };
            if class.is_empty() {
                class.clone_from(&tile.class);
            }
            properties = tile.properties.clone().into_iter().chain(properties).collect();
        }
        let id: u32 = node.or_default("id")?;
        let editor_properties = [
            ("id", Property::when(id != 0, id)),
            ("class", Property::when(!class.is_empty(), class)),
            ("hidden", Property::when(is_hidden || self.is_hidden, true)),
            ("text", self.text.map_or(Property::Unset, Property::of)),
            ("capsule", Property::when(self.is_capsule, true)),
        ];
        add_editor_properties(&mut properties, editor_properties);
        Ok(Object {
            id: (id != 0).then(|| id.to_string()),
            line: node.line(),
            name,
            layer: layer.to_owned(),
            position: node.pair(["x", "y"])?,
            rotation,
            size,
            anchor,
            geometry,
            properties,
        })
    }
}

fn geometry(node: &Node<'_>) -> Result<Option<Geometry>> {
    Ok(if node.has("polygon") {
        Some(Geometry::Polygon(points(node, "polygon")?))
    } else if node.has("polyline") {
        Some(Geometry::Polyline(points(node, "polyline")?))
    } else if node.has("ellipse") {
        Some(Geometry::Ellipse)
    } else if node.has("point") {
        Some(Geometry::Point)
    } else {
        None
    })
}

fn points(object: &Node<'_>, key: &str) -> Result<Vec<[f64; 2]>> {
    let mut points = Vec::new();
    for node in object.list(key, &[key])? {
        if !node.is_xml() {
            points.push([node.require("x")?, node.require("y")?]);
            continue;
        }
        for pair in node.require::<String>("points")?.split_whitespace() {
            let point = pair.split_once(',').and_then(|(x, y)| f64::parse(x).zip(f64::parse(y)));
            let hint = "write points as `0,0 8,0 4,6.5`";
            let error = || node.error(format!("`{pair:.40}` is not a point"), hint);
            points.push(point.ok_or_else(error)?.into());
        }
    }
    Ok(points)
}
