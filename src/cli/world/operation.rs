//! One line of the input of `assetc world edit`.

use std::collections::BTreeMap;

use assetc_pipeline::import::canonical;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world;
use assetc_runtime::world::{Details, Placement, Save, Shape, Value};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value as Json;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
#[serde(expecting = "an object such as {\"op\":\"remove\",\"id\":7}")]
pub enum Operation {
    Insert(Box<Insert>),
    Move { id: Id, x: f64, y: f64, rotation: Option<f64> },
    Set { id: Id, properties: Properties },
    Remove { id: Id },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Insert {
    sprite: Option<String>,
    shape: Option<Shape>,
    x: f64,
    y: f64,
    name: Option<String>,
    layer: Option<LayerName>,
    rotation: Option<f64>,
    scale: Option<f64>,
    scale_x: Option<f64>,
    scale_y: Option<f64>,
    flip_x: Option<bool>,
    flip_y: Option<bool>,
    width: Option<f64>,
    height: Option<f64>,
    points: Option<Vec<[f64; 2]>>,
    properties: Option<Properties>,
}

/// A `null` value removes the property.
type Properties = BTreeMap<String, Option<Property>>;

impl Operation {
    pub fn parse(line: &str) -> Result<Self, Diagnostic> {
        // serde would read a list as the fields in order.
        if line.starts_with('[') {
            let error = de::Error::custom("this is a list, where each line must be one edit");
            return Err(parse_error(&error));
        }
        serde_json::from_str(line).map_err(|error| parse_error(&error))
    }

    /// Returns the id of the new object, if the operation inserted one.
    pub fn apply(self, save: &mut Save<'_>) -> Result<Option<u64>, world::Error> {
        match self {
            Self::Insert(insert) => return insert.apply(save).map(Some),
            Self::Move { id: Id(id), x, y, rotation } => {
                save.move_to(id, x, y)?;
                if let Some(degrees) = rotation {
                    save.rotate_to(id, degrees)?;
                }
            }
            Self::Set { id: Id(id), properties } => save.set_all(id, values(&properties))?,
            Self::Remove { id: Id(id) } => save.remove(id)?,
        }
        Ok(None)
    }
}

impl Insert {
    fn apply(self, save: &mut Save<'_>) -> Result<u64, world::Error> {
        let properties = self.properties.iter().flat_map(values);
        save.insert(Placement {
            id: None,
            sprite: &canonical(self.sprite.as_deref().unwrap_or_default()),
            layer: self.layer.as_ref().map_or("", |layer| &layer.0),
            shape: self.shape,
            x: self.x,
            y: self.y,
            rotation: self.rotation,
            scale: self.scale,
            scale_x: self.scale_x,
            scale_y: self.scale_y,
            width: self.width,
            height: self.height,
            flip: [self.flip_x, self.flip_y].map(Option::unwrap_or_default),
            details: Details::new(
                self.name.as_deref().unwrap_or_default(),
                self.points.unwrap_or_default(),
                properties.filter_map(|(name, value)| Some((name, value?))).collect(),
            ),
        })
    }
}

fn values(properties: &Properties) -> impl Iterator<Item = (&str, Option<Value<'_>>)> {
    properties.iter().map(|(name, value)| (&**name, value.as_ref().map(|value| value.0.clone())))
}

fn parse_error(error: &serde_json::Error) -> Diagnostic {
    let text = error.to_string();
    let message = text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message);
    let hint = if !error.is_data() {
        "write each edit as one JSON object, on a line of its own"
    } else if message.starts_with("unknown field `id`") {
        "leave it out: the save gives each new object its id"
    } else {
        "`assetc world edit --help` shows the four forms"
    };
    Diagnostic::error("bad-edit", message.replace("f64", "a number")).hint(hint)
}

pub struct Id(u64);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(deserializer)?;
        let id = match &json {
            Json::String(text) => text.parse().ok(),
            _ => json.as_u64(),
        };
        id.map(Self).ok_or_else(|| wrong_type(&json, "an id: a whole number, bare or in quotes"))
    }
}

struct LayerName(String);

impl<'de> Deserialize<'de> for LayerName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(deserializer)?;
        let name = match &json {
            Json::String(text) => Some(text.clone()),
            _ => json.as_i64().map(|number| number.to_string()),
        };
        name.map(Self).ok_or_else(|| wrong_type(&json, "a layer: text or a whole number"))
    }
}

pub struct Property(Value<'static>);

impl<'de> Deserialize<'de> for Property {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(deserializer)?;
        let value = match &json {
            Json::Bool(truth) => Some(Value::Bool(*truth)),
            Json::Number(number) if number.is_f64() => number.as_f64().map(Value::Float),
            Json::String(text) => Some(text.clone().into()),
            _ => json.as_i64().map(Value::Int),
        };
        let expected =
            "a property's value: true, false, text, or a number that is below 2⁶³ if it is whole";
        value.map(Self).ok_or_else(|| wrong_type(&json, expected))
    }
}

fn wrong_type<E: de::Error>(json: &Json, expected: &str) -> E {
    E::custom(format!("{:.40} is not {expected}", json.to_string()))
}
