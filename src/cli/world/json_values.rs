//! The values in an edit's JSON that may be written in more than one way.

use assetc_runtime::world::Value;
use serde::{Deserialize, Deserializer, de};
use serde_json::Value as Json;

pub struct Id(pub u64);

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

pub struct LayerName(pub String);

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

pub struct Property(pub Value<'static>);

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
