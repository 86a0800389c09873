//! The fields of a placement, listed once for the manifest, CSV and JSON Lines.
//!
//! To add a field, give [`Placement`] a member for it, and add an entry to the table below. Tiled and
//! LDtk have no such names: their objects are converted in `import/level/to_placements.rs`.

use std::collections::BTreeMap;

use assetc_runtime::world::Shape;
use assetc_runtime::world::placement::Placement;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Point;
use super::values::{Property, TextOrInteger};

pub struct Field {
    /// The key in a manifest or in JSON Lines, and the title of the CSV column.
    pub name: &'static str,
    pub setter: Setter,
}

/// A field's type, with the function that stores its value. Each format has one way to read each type.
#[derive(Clone, Copy)]
pub enum Setter {
    Id(fn(&mut Placement<'_>, u64)),
    Number(fn(&mut Placement<'_>, f64)),
    Bool(fn(&mut Placement<'_>, bool)),
    Text(for<'a> fn(&mut Placement<'a>, &'a str)),
    /// Text that may also be written as a whole number.
    Label(for<'a> fn(&mut Placement<'a>, &'a str)),
    /// Text that must be put in [canonical](crate::import::canonical) form.
    SpriteName(for<'a> fn(&mut Placement<'a>, &'a str)),
    Shape(fn(&mut Placement<'_>, Shape)),
    Points(fn(&mut Placement<'_>, Vec<[f64; 2]>)),
}

/// Makes [`FIELDS`] and [`Object`] from entries of the form `name: type in TOML => Setter(function)`.
macro_rules! placement_fields {
    ($($(#[$doc:meta])* $name:ident: $toml_type:ty => $setter:ident($set:expr),)*) => {
        pub const FIELDS: &[Field] =
            &[$(Field { name: stringify!($name), setter: Setter::$setter($set) }),*];

        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct Object {
            $($(#[$doc])* pub $name: Option<$toml_type>,)*
            /// Values for the game's own use, such as { owner = "miners", level = 3, open = false }.
            properties: Option<BTreeMap<String, Property>>,
        }

        impl Object {
            /// The sprite's name is left as it is written.
            pub fn placement(&self) -> Placement<'_> {
                let mut placement = Placement::default();
                $(
                    // Going through `Setter` gives the closure its type. The pattern always matches.
                    if let Some(value) = &self.$name
                        && let Setter::$setter(set) = Setter::$setter($set)
                    {
                        set(&mut placement, value.field_value());
                    }
                )*
                for (name, value) in self.properties.iter().flatten() {
                    placement.details.properties.push((name, value.0.clone()));
                }
                placement
            }
        }
    };
}

// The doc comments are the schema's descriptions.
placement_fields! {
    /// A whole number, 0 or more, that saves know the object by. Without one, an id is derived.
    id: u64 => Id(|p, id| p.id = Some(id)),
    /// The id of a sprite or the name of an animation, in quotes.
    sprite: String => SpriteName(|p, name| p.sprite = name),
    /// A number: where the pivot stands, or the least x of a shape.
    x: f64 => Number(|p, x| p.x = x),
    /// A number: where the pivot stands, or the least y of a shape.
    y: f64 => Number(|p, y| p.y = y),
    /// A name for the game's own use, in quotes.
    name: String => Text(|p, name| p.details.name = name),
    /// Degrees clockwise on the screen, about (x, y).
    rotation: f64 => Number(|p, degrees| p.rotation = Some(degrees)),
    /// A number that scales both axes.
    scale: f64 => Number(|p, factor| p.scale = Some(factor)),
    /// A number that scales x.
    scale_x: f64 => Number(|p, factor| p.scale_x = Some(factor)),
    /// A number that scales y.
    scale_y: f64 => Number(|p, factor| p.scale_y = Some(factor)),
    /// Whether the picture is mirrored left to right within its frame: true or false.
    flip_x: bool => Bool(|p, flip| p.flip[0] = flip),
    /// Whether the picture is mirrored top to bottom within its frame: true or false.
    flip_y: bool => Bool(|p, flip| p.flip[1] = flip),
    /// A name or a whole number, for the game's own use.
    layer: TextOrInteger => Label(|p, layer| p.layer = layer),
    /// A number: the width of a shape, or the width to stretch a sprite's frame to.
    width: f64 => Number(|p, width| p.width = Some(width)),
    /// A number: the height of a shape, or the height to stretch a sprite's frame to.
    height: f64 => Number(|p, height| p.height = Some(height)),
    /// Without a sprite: "rectangle" (the default), "point", "ellipse", "polygon" or "polyline".
    shape: Shape => Shape(|p, shape| p.shape = Some(shape)),
    /// The corners of a polygon or polyline, relative to (x, y), such as [[0, 0], [8, 0], [4, 6]].
    points: Vec<Point> => Points(|p, points| p.details.points = points),
}

/// Turns a value in the manifest into what its [`Setter`] takes.
trait FieldValue<'a, T> {
    fn field_value(&'a self) -> T;
}

impl<T: Copy> FieldValue<'_, T> for T {
    fn field_value(&self) -> T {
        *self
    }
}

impl<'a> FieldValue<'a, &'a str> for String {
    fn field_value(&'a self) -> &'a str {
        self
    }
}

impl<'a> FieldValue<'a, &'a str> for TextOrInteger {
    fn field_value(&'a self) -> &'a str {
        &self.0
    }
}

impl FieldValue<'_, Vec<[f64; 2]>> for Vec<Point> {
    fn field_value(&self) -> Vec<[f64; 2]> {
        self.iter().map(|point| point.0).collect()
    }
}
