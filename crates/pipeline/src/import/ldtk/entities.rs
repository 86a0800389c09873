//! Entities and their fields.

use assetc_runtime::index::Borders;
use assetc_runtime::world::levels::{Fit, FitMode};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::definitions::{Definitions, Integer};
use crate::import::level::layers::Appearance;
use crate::import::level::{
    Files, Geometry, Node, Object, PictureRef, Properties, Property, Result, add_editor_properties,
};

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
    /// The layer's index in its level.
    pub number: usize,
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

        let mut properties = self.fields(node)?;
        let tags: Vec<String> = node.value("__tags", "a list of text")?.unwrap_or_default();
        let editor_properties = [
            ("id", Property::of(iid.clone())),
            ("class", Property::of(name.clone())),
            ("tags", Property::when(!tags.is_empty(), tags.join(" "))),
        ];
        add_editor_properties(&mut properties, editor_properties);

        let mut appearance = Appearance::default();
        let mut geometry =
            if mode("renderMode")? == "Ellipse" { Geometry::Ellipse } else { Geometry::Rectangle };
        if let Some(tile) = node.value::<TilesetRect>("__tile", "a rectangle of a tileset")?
            && let Some(mut picture) = self.picture(&tile, anchor, node)?
        {
            let fit: String = mode("tileRenderMode")?;
            let natural = [tile.w.0, tile.h.0].map(f64::from);
            if let Some(definition) = definition {
                appearance.opacity = definition.opacity("tileOpacity")?;
                if fit == "NineSlice" {
                    picture.borders = nine_slice_borders(definition, &tile)?;
                }
            }
            if size != natural {
                let mode = fit_mode(&fit, picture.borders);
                appearance.fit = mode.map(|mode| Fit { mode, size: Some(natural), align: anchor });
                let [width, height] = size.map(Property::of);
                let editor_properties =
                    [("width", width), ("height", height), ("fit", Property::of(fit.clone()))];
                add_editor_properties(&mut properties, editor_properties);
            }
            // Every other mode keeps the picture inside the entity.
            if fit == "FullSizeUncropped" {
                size = natural;
            }
            geometry = Geometry::Picture { picture: picture.into(), flip: [false; 2] };
        }
        Ok(Object {
            sprite_box: None,
            id: Some(iid),
            line: node.line(),
            class: name.clone(),
            name,
            layer: self.number,
            position: [self.origin[0] + x, self.origin[1] + y],
            rotation: 0.0,
            size,
            anchor,
            geometry,
            appearance,
            properties,
        })
    }

    /// The fields of an entity or a level.
    pub fn fields(&self, owner: &Node<'_>) -> Result<Properties> {
        let mut properties = Properties::new();
        for field in owner.list("fieldInstances", &[])? {
            properties.insert(field.require("__identifier")?, self.field(&field)?);
        }
        Ok(properties)
    }

    /// Returns None for the icons that are built into LDtk, which have no file.
    fn picture(
        &self,
        tile: &TilesetRect,
        pivot: [f64; 2],
        owner: &Node<'_>,
    ) -> Result<Option<PictureRef>> {
        let tileset = self.definitions.tileset(tile.tileset_uid.0, owner)?;
        let area = [tile.x, tile.y, tile.w, tile.h].map(|Integer(n)| n);
        Ok(tileset.picture(area, self.files)?.map(|picture| PictureRef { pivot, ..picture }))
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
                let picture = self.picture(&tile, [0.5; 2], field)?;
                Ok(picture.map_or(Property::Unset, |picture| Property::Picture(picture.into())))
            }),
            "FilePath" => values.convert(|path: String| {
                Ok(Property::of(self.files.name(self.definitions.project, &path).unwrap_or(path)))
            }),
            // Strings, colours and the values of enums.
            _ => values.convert(|text: String| Ok(Property::of(text))),
        }
    }
}

/// Returns None for a picture that is stretched to its object's box.
fn fit_mode(name: &str, borders: Option<Borders>) -> Option<FitMode> {
    match (name, borders) {
        ("FitInside", _) => Some(FitMode::Contain),
        ("Cover", _) => Some(FitMode::Cover),
        ("FullSizeCropped", _) => Some(FitMode::Crop),
        ("NineSlice", Some(Borders { left, top, right, bottom })) => {
            Some(FitMode::Repeat([left, top, right, bottom].map(f64::from)))
        }
        ("Repeat" | "NineSlice", _) => Some(FitMode::Repeat([0.0; 4])),
        _ => None,
    }
}

/// Borders that overlap are narrowed to fit the tile.
fn nine_slice_borders(definition: &Node<'_>, tile: &TilesetRect) -> Result<Option<Borders>> {
    let widths: Vec<Integer<u32>> =
        definition.value("nineSliceBorders", "a list of whole numbers")?.unwrap_or_default();
    let [top, right, bottom, left] = widths[..] else { return Ok(None) };
    let left = left.0.min(tile.w.0);
    let top = top.0.min(tile.h.0);
    let right = right.0.min(tile.w.0 - left);
    let bottom = bottom.0.min(tile.h.0 - top);
    Ok(Some(Borders { left, top, right, bottom }))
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
