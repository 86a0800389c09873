//! Entities and their fields.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer, Error};

use crate::import::level::{
    Files, Geometry, Node, Object, PictureRef, Properties, Property, Result, Scalar,
    add_editor_properties,
};

/// The definitions that instances refer to, by uid.
pub struct Definitions<'a> {
    entities: BTreeMap<i64, Node<'a>>,
    tilesets: BTreeMap<i64, Node<'a>>,
    /// Paths are relative to the project, even in a level that has a file of its own.
    project: &'a str,
}

impl<'a> Definitions<'a> {
    pub fn of(root: &Node<'a>) -> Result<Self> {
        let definitions = root.child("defs")?.ok_or_else(|| root.missing_key_error("defs"))?;
        let by_uid = |key| -> Result<_> {
            let nodes = definitions.list(key, &[])?.into_iter();
            nodes.map(|node| Ok((node.require("uid")?, node))).collect()
        };
        Ok(Self {
            entities: by_uid("entities")?,
            tilesets: by_uid("tilesets")?,
            project: root.file(),
        })
    }
}

/// A whole number, which a script may have written with a point.
#[derive(Clone, Copy)]
struct Integer<T>(T);

impl<'de, T: Scalar> Deserialize<'de> for Integer<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> std::result::Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(input)?.to_string();
        T::parse(&number).map(Self).ok_or_else(|| D::Error::custom(T::DESCRIPTION))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TilesetRect {
    tileset_uid: Integer<i64>,
    x: Integer<u32>,
    y: Integer<u32>,
    w: Integer<u32>,
    h: Integer<u32>,
}

#[derive(Deserialize)]
struct GridPoint {
    cx: f64,
    cy: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EntityRef {
    entity_iid: String,
}

pub struct EntityLayer<'a> {
    pub name: String,
    pub origin: [f64; 2],
    pub grid: f64,
    pub definitions: &'a Definitions<'a>,
    pub files: &'a dyn Files,
}

impl EntityLayer<'_> {
    pub fn entity(&self, node: &Node<'_>) -> Result<Object> {
        let pair = |key| {
            node.value::<[f64; 2]>(key, "two numbers")?.ok_or_else(|| node.missing_key_error(key))
        };
        let [x, y] = pair("px")?;
        let anchor = pair("__pivot")?;
        let iid: String = node.require("iid")?;
        let name: String = node.require("__identifier")?;
        let mut size = [node.require("width")?, node.require("height")?];
        let definition = self.definitions.entities.get(&node.require("defUid")?);
        let mode = |key| definition.map_or(Ok(String::new()), |entity| entity.or_default(key));

        let mut properties = Properties::new();
        for field in node.list("fieldInstances", &[])? {
            properties.insert(field.require("__identifier")?, self.field(&field)?);
        }
        let tags: Vec<String> = node.value("__tags", "a list of text")?.unwrap_or_default();
        let editor_properties = [
            ("id", Property::of(iid.clone())),
            ("class", Property::of(name.clone())),
            ("tags", Property::when(!tags.is_empty(), tags.join(" "))),
        ];
        add_editor_properties(&mut properties, editor_properties);

        let mut geometry =
            if mode("renderMode")? == "Ellipse" { Geometry::Ellipse } else { Geometry::Rectangle };
        if let Some(tile) = node.value::<TilesetRect>("__tile", "a rectangle of a tileset")?
            && let Some(picture) = self.picture(&tile, anchor, node)?
        {
            let fit: String = mode("tileRenderMode")?;
            let natural = [tile.w.0, tile.h.0].map(f64::from);
            if size != natural {
                let [width, height] = size.map(Property::of);
                let editor_properties =
                    [("width", width), ("height", height), ("fit", Property::of(fit.clone()))];
                add_editor_properties(&mut properties, editor_properties);
            }
            // Every other mode keeps the picture inside the entity.
            if fit == "FullSizeUncropped" {
                size = natural;
            }
            geometry = Geometry::Picture { picture, flip: [false; 2] };
        }
        Ok(Object {
            id: Some(iid),
            line: node.line(),
            name,
            layer: self.name.clone(),
            position: [self.origin[0] + x, self.origin[1] + y],
            rotation: 0.0,
            size,
            anchor,
            geometry,
            properties,
        })
    }

    /// Returns None for the icons that are built into LDtk, which have no file.
    fn picture(
        &self,
        tile: &TilesetRect,
        pivot: [f64; 2],
        owner: &Node<'_>,
    ) -> Result<Option<Arc<PictureRef>>> {
        let Integer(tileset_uid) = tile.tileset_uid;
        let tileset = self.definitions.tilesets.get(&tileset_uid).ok_or_else(|| {
            owner.error(format!("no tileset has the uid {tileset_uid}"), "choose the tile again")
        })?;
        if !tileset.has("relPath") {
            return Ok(None);
        }
        Ok(Some(Arc::new(PictureRef {
            file: tileset.path("relPath", self.files)?,
            area: [tile.x, tile.y, tile.w, tile.h].map(|Integer(n)| n),
            number: None,
            color_key: None,
            pivot,
            place: tileset.file_line(),
        })))
    }

    fn field(&self, field: &Node<'_>) -> Result<Property> {
        let kind: String = field.require("__type")?;
        let item = kind.strip_prefix("Array<").and_then(|kind| kind.strip_suffix('>'));
        let values = FieldValues { field, kind: &kind, is_list: item.is_some() };
        match item.unwrap_or(&kind) {
            "Int" => values.convert(|Integer::<i64>(integer)| Ok(Property::of(integer))),
            "Float" => values.convert(|number: f64| Ok(Property::of(number))),
            "Bool" => values.convert(|boolean: bool| Ok(Property::of(boolean))),
            "EntityRef" => values.convert(|to: EntityRef| Ok(Property::Reference(to.entity_iid))),
            "Point" => values.convert(|GridPoint { cx, cy }| {
                let centre = |axis: usize, cell: f64| self.origin[axis] + (cell + 0.5) * self.grid;
                Ok(Property::Point([centre(0, cx), centre(1, cy)]))
            }),
            "Tile" => values.convert(|tile: TilesetRect| {
                Ok(self.picture(&tile, [0.5; 2], field)?.map_or(Property::Unset, Property::Picture))
            }),
            "FilePath" => values.convert(|path: String| {
                Ok(Property::of(self.files.name(self.definitions.project, &path).unwrap_or(path)))
            }),
            // Strings, colours and the values of enums.
            _ => values.convert(|text: String| Ok(Property::of(text))),
        }
    }
}

/// A field's value, or its list of values. Any may be null.
struct FieldValues<'a> {
    field: &'a Node<'a>,
    kind: &'a str,
    is_list: bool,
}

impl FieldValues<'_> {
    fn convert<T: DeserializeOwned>(
        &self,
        convert: impl Fn(T) -> Result<Property>,
    ) -> Result<Property> {
        let convert = |value: Option<T>| value.map_or(Ok(Property::Unset), &convert);
        if !self.is_list {
            return convert(self.field.value("__value", self.kind)?);
        }
        let items: Vec<_> = self.field.value("__value", self.kind)?.unwrap_or_default();
        items.into_iter().map(convert).collect::<Result<_>>().map(Property::list)
    }
}
