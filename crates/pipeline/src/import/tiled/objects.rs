//! An object, with what it inherits from its template and its tile.

use std::sync::Arc;

use assetc_runtime::world::levels::{Fit, FitMode};

use super::classes::Classes;
use super::properties;
use super::resources::Resources;
use super::tilesets::{FLIPPED_DIAGONALLY, FLIPPED_X, FLIPPED_Y, TILE_ID_MASK, Tile, Tilesets};
use crate::import::level::layers::{Appearance, Frame};
use crate::import::level::{
    Geometry, Node, Object, Properties, Property, Result, Scalar, add_editor_properties,
};

/// All of an object that a template can give.
#[derive(Clone, Default)]
pub struct ObjectData {
    name: String,
    class: String,
    size: Option<[f64; 2]>,
    rotation: f64,
    is_hidden: bool,
    opacity: Option<f64>,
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
    pub fn overridden_by(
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
        if node.has("opacity") {
            self.opacity = Some(node.opacity("opacity")?);
        }
        self.geometry = geometry(node)?.or(self.geometry);
        self.is_capsule |= node.has("capsule");
        if let Some(text) = node.child("text")? {
            self.text = Some(text.get("text")?.unwrap_or_else(|| text.inner_text().into_owned()));
        }
        let gid: u32 = node.or_default("gid")?;
        if gid & FLIPPED_DIAGONALLY != 0 {
            let hint = "place the tile again, and turn it with the object's rotation";
            return Err(node.error("this object's tile is flipped diagonally", hint));
        } else if gid & TILE_ID_MASK != 0 {
            let flip = [FLIPPED_X, FLIPPED_Y].map(|flag| gid & flag != 0);
            let gid = gid & TILE_ID_MASK;
            let Some(tile) = tilesets.tile(gid, resources)? else {
                let hint = "give the object another tile, or put back the one that was removed";
                return Err(node.error(format!("no tileset has a tile for the gid {gid}"), hint));
            };
            self.tile = Some((tile, flip));
        }
        self.properties.extend(properties::read(node, resources)?);
        Ok(self)
    }

    pub fn is_text(&self) -> bool {
        self.text.is_some()
    }

    /// `is_hidden` says whether its layer is.
    pub fn into_object(
        self,
        node: &Node<'_>,
        layer: usize,
        is_hidden: bool,
        classes: &Classes,
    ) -> Result<Object> {
        let Self { name, mut class, rotation, mut properties, .. } = self;
        let mut size = self.size.unwrap_or_default();
        let mut anchor = [0.0; 2];
        let mut geometry = self.geometry.unwrap_or(Geometry::Rectangle);
        let opacity = self.opacity.unwrap_or(1.0);
        let mut appearance =
            Appearance { is_hidden: self.is_hidden, opacity, ..Default::default() };
        let mut frames = Property::Unset;
        if let Some((tile, flip)) = self.tile {
            let natural = tile.picture.size();
            size = [0, 1].map(|axis| if size[axis] == 0.0 { natural[axis] } else { size[axis] });
            appearance.fit = fit(&tile, flip);
            if !tile.frames.is_empty() {
                appearance.frames.clone_from(&tile.frames);
                frames = Property::list(tile.frames.iter().map(frame_property).collect());
            }
            anchor = tile.picture.pivot;
            geometry = Geometry::Picture { picture: tile.picture.clone(), flip };
            if class.is_empty() {
                class.clone_from(&tile.class);
            }
            properties = tile.properties.clone().into_iter().chain(properties).collect();
        }
        classes.add_defaults(&class, &mut properties);
        let id: u32 = node.or_default("id")?;
        let editor_properties = [
            ("id", Property::when(id != 0, id)),
            ("class", Property::when(!class.is_empty(), class.clone())),
            ("frames", frames),
            ("hidden", Property::when(is_hidden || self.is_hidden, true)),
            ("text", self.text.map_or(Property::Unset, Property::of)),
            ("capsule", Property::when(self.is_capsule, true)),
        ];
        add_editor_properties(&mut properties, editor_properties);
        Ok(Object {
            id: (id != 0).then(|| id.to_string()),
            line: node.line(),
            name,
            class,
            layer,
            position: node.pair(["x", "y"])?,
            rotation,
            size,
            anchor,
            geometry,
            sprite_box: None,
            appearance,
            properties,
        })
    }
}

fn fit(tile: &Tile, flip: [bool; 2]) -> Option<Fit> {
    if !tile.keeps_aspect {
        return None;
    }
    // The picture is centred. Its offset shrinks with it, and is not mirrored with it.
    let size = tile.picture.size();
    let align = [0, 1].map(|axis| {
        let shift = tile.offset[axis] / size[axis];
        if flip[axis] { 0.5 + shift } else { 0.5 - shift }
    });
    Some(Fit { mode: FitMode::Contain, size: Some(size), align })
}

fn frame_property(frame: &Frame) -> Property {
    Property::group([
        ("sprite", Property::Picture(frame.picture.clone())),
        ("ms", Property::of(frame.ms)),
    ])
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
