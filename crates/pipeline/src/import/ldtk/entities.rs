//! Entities and their fields.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer, Error};

use crate::import::level::{
    Files, Form, Node, Object, PictureRef, Properties, Property, Result, Scalar, annotate,
};

/// What instances refer to, by uid.
pub struct Definitions<'a> {
    entities: BTreeMap<i64, Node<'a>>,
    tilesets: BTreeMap<i64, Node<'a>>,
    /// Paths are relative to the project, even in a level that has a file of its own.
    project: &'a str,
}

impl<'a> Definitions<'a> {
    pub fn of(root: &Node<'a>) -> Result<Self> {
        let definitions = root.child("defs")?.ok_or_else(|| root.lacks("defs"))?;
        let by_uid = |key| -> Result<_> {
            let nodes = definitions.list(key, &[])?.into_iter();
            nodes.map(|node| Ok((node.need("uid")?, node))).collect()
        };
        let (entities, tilesets) = (by_uid("entities")?, by_uid("tilesets")?);
        Ok(Self { entities, tilesets, project: root.file() })
    }
}

/// A whole number, which a script may have written with a point.
#[derive(Clone, Copy)]
struct Whole<T>(T);

impl<'de, T: Scalar> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> std::result::Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(input)?.to_string();
        T::parse(&number).map(Self).ok_or_else(|| D::Error::custom(T::WHAT))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tile {
    tileset_uid: Whole<i64>,
    x: Whole<u32>,
    y: Whole<u32>,
    w: Whole<u32>,
    h: Whole<u32>,
}

#[derive(Deserialize)]
struct Cell {
    cx: f64,
    cy: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    entity_iid: String,
}

pub struct Layer<'a> {
    pub name: String,
    pub origin: [f64; 2],
    pub grid: f64,
    pub definitions: &'a Definitions<'a>,
    pub files: &'a dyn Files,
}

impl Layer<'_> {
    pub fn entity(&self, node: &Node<'_>) -> Result<Object> {
        let pair = |key| node.value::<[f64; 2]>(key, "two numbers")?.ok_or_else(|| node.lacks(key));
        let ([x, y], anchor) = (pair("px")?, pair("__pivot")?);
        let (iid, name): (String, String) = (node.need("iid")?, node.need("__identifier")?);
        let mut size = [node.need("width")?, node.need("height")?];
        let definition = self.definitions.entities.get(&node.need("defUid")?);
        let mode = |key| definition.map_or(Ok(String::new()), |entity| entity.or_default(key));

        let field = |field: &Node<'_>| Ok((field.need("__identifier")?, self.field(field)?));
        let mut properties: Properties =
            node.list("fieldInstances", &[])?.iter().map(field).collect::<Result<_>>()?;
        let tags: Vec<String> = node.value("__tags", "a list of text")?.unwrap_or_default();
        let notes = [
            ("id", Property::of(iid.clone())),
            ("class", Property::of(name.clone())),
            ("tags", Property::when(!tags.is_empty(), tags.join(" "))),
        ];
        annotate(&mut properties, notes);

        let mut form =
            if mode("renderMode")? == "Ellipse" { Form::Ellipse } else { Form::Rectangle };
        if let Some(tile) = node.value::<Tile>("__tile", "a rectangle of a tileset")?
            && let Some(picture) = self.picture(&tile, anchor, node)?
        {
            let (fit, natural) = (mode("tileRenderMode")?, [tile.w.0, tile.h.0].map(f64::from));
            if size != natural {
                let [width, height] = size.map(Property::of);
                let notes =
                    [("width", width), ("height", height), ("fit", Property::of(fit.clone()))];
                annotate(&mut properties, notes);
            }
            // Every other mode keeps the picture inside the entity.
            size = if fit == "FullSizeUncropped" { natural } else { size };
            form = Form::Picture { picture, flip: [false; 2] };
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
            form,
            properties,
        })
    }

    /// Gives none for the icons that are built into LDtk, which have no file.
    fn picture(
        &self,
        tile: &Tile,
        pivot: [f64; 2],
        user: &Node<'_>,
    ) -> Result<Option<Arc<PictureRef>>> {
        let (Whole(tileset_uid), area) = (tile.tileset_uid, [tile.x, tile.y, tile.w, tile.h]);
        let tileset = self.definitions.tilesets.get(&tileset_uid).ok_or_else(|| {
            user.error(format!("no tileset has the uid {tileset_uid}"), "choose the tile again")
        })?;
        if !tileset.has("relPath") {
            return Ok(None);
        }
        Ok(Some(Arc::new(PictureRef {
            file: tileset.path("relPath", self.files)?,
            area: area.map(|Whole(n)| n),
            number: None,
            color_key: None,
            pivot,
            place: tileset.place(),
        })))
    }

    fn field(&self, field: &Node<'_>) -> Result<Property> {
        let kind: String = field.need("__type")?;
        let item = kind.strip_prefix("Array<").and_then(|kind| kind.strip_suffix('>'));
        let values = Values { field, kind: &kind, is_list: item.is_some() };
        match item.unwrap_or(&kind) {
            "Int" => values.each(|Whole::<i64>(whole)| Ok(Property::of(whole))),
            "Float" => values.each(|number: f64| Ok(Property::of(number))),
            "Bool" => values.each(|truth: bool| Ok(Property::of(truth))),
            "EntityRef" => values.each(|to: Reference| Ok(Property::Reference(to.entity_iid))),
            "Point" => values.each(|Cell { cx, cy }| {
                let centre = |axis: usize, cell: f64| self.origin[axis] + (cell + 0.5) * self.grid;
                Ok(Property::Point([centre(0, cx), centre(1, cy)]))
            }),
            "Tile" => values.each(|tile: Tile| {
                Ok(self.picture(&tile, [0.5; 2], field)?.map_or(Property::Unset, Property::Picture))
            }),
            "FilePath" => values.each(|path: String| {
                Ok(Property::of(self.files.name(self.definitions.project, &path).unwrap_or(path)))
            }),
            // Strings, colours and the values of enums.
            _ => values.each(|text: String| Ok(Property::of(text))),
        }
    }
}

/// A field's value, or its list of values. Any may be null.
struct Values<'a> {
    field: &'a Node<'a>,
    kind: &'a str,
    is_list: bool,
}

impl Values<'_> {
    fn each<T: DeserializeOwned>(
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
