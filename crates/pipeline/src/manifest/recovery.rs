//! Deserialising a manifest that has errors, so that one run reports them all.
//!
//! serde stops at the first error. So when the whole is refused, each entry is tried alone, and
//! those that are refused are reported and left out.

use assetc_runtime::diagnostic::Diagnostic;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::Value as Schema;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::Manifest;
use super::document::{Diagnostics, Node};
use crate::hints::suggest;

/// Says whether the manifest would accept a value at some place, with nothing else in it.
type Trial<'a, 't> = &'a dyn Fn(DeValue<'t>) -> Result<(), String>;

pub fn read(root: &Node<'_>, errors: &mut Diagnostics<'_>) -> Manifest {
    deserialize(root.get_ref().clone()).unwrap_or_else(|_| {
        let sound = sift(
            root.get_ref(),
            &schema::<Manifest>(),
            &|root| deserialize(root).map(drop),
            errors,
        );
        deserialize(sound).unwrap_or_else(|error| {
            errors.add(&(0..0), Diagnostic::error("bad-value", error));
            Manifest::default()
        })
    })
}

/// The keys that a table of this type takes.
pub fn keys<T: schemars::JsonSchema>() -> Vec<String> {
    known_keys(&schema::<T>()).map(str::to_owned).collect()
}

pub fn unknown_key<'a>(
    key: &str,
    known: impl IntoIterator<Item = &'a str, IntoIter: Clone>,
) -> Diagnostic {
    Diagnostic::error("unknown-key", format!("unknown key `{key}`")).hint(suggest(key, known))
}

fn schema<T: schemars::JsonSchema>() -> Schema {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

fn deserialize(root: DeValue<'_>) -> Result<Manifest, String> {
    let root = ValueDeserializer::from(Spanned::new(0..0, root));
    Manifest::deserialize(root).map_err(|error| error.message().to_owned())
}

/// A table, or a list of tables, without the entries that `trial` refuses.
fn sift<'t>(
    value: &DeValue<'t>,
    schema: &Schema,
    trial: Trial<'_, 't>,
    errors: &mut Diagnostics<'_>,
) -> DeValue<'t> {
    let table = match value {
        DeValue::Table(table) => table,
        DeValue::Array(items) => {
            let alone = |item| trial(list([item]));
            let schema = part(schema, "items").unwrap_or(schema);
            return list(items.iter().map(|item| sift(item.get_ref(), schema, &alone, errors)));
        }
        other => return other.clone(),
    };
    let mut sound = DeTable::new();
    for (key, node) in table {
        let alone = |value| {
            trial(DeValue::Table([(key.clone(), Spanned::new(0..0, value))].into_iter().collect()))
        };
        let (name, value) = (&**key.get_ref(), node.get_ref());
        let Err(error) = alone(value.clone()) else {
            sound.insert(key.clone(), node.clone());
            continue;
        };
        let named = part(schema, "properties").and_then(|properties| properties.get(name));
        let any_name = part(schema, "additionalProperties").filter(|schema| schema.is_object());
        let Some(own) = named.or(any_name) else {
            errors.refuse(&key.span(), &key.span(), unknown_key(name, known_keys(schema)));
            continue;
        };
        if hollow(value).is_some_and(|hollow| alone(hollow).is_ok()) {
            sound.insert(key.clone(), Spanned::new(node.span(), sift(value, own, &alone, errors)));
        } else {
            errors.refuse(&key.span(), &node.span(), bad_value(name, value, &error, own, schema));
        }
    }
    DeValue::Table(sound)
}

fn bad_value(
    key: &str,
    value: &DeValue<'_>,
    error: &str,
    own: &Schema,
    parent: &Schema,
) -> Diagnostic {
    // serde's own messages speak of Rust's types, where the description speaks of the manifest.
    let message = match (error.strip_prefix("expected "), value) {
        (Some(expected), _) => format!("`{key}` must be {expected}"),
        (None, DeValue::String(text)) => format!("`{key}` cannot be the text \"{text}\""),
        (None, DeValue::Table(_)) => format!("`{key}` cannot be a table"),
        (None, DeValue::Array(_)) => format!("`{key}` cannot be this list"),
        (None, _) => format!("`{key}` cannot have this value"),
    };
    let description = [own, parent].into_iter().find_map(|schema| schema["description"].as_str());
    let mut diagnostic = Diagnostic::error("bad-value", message);
    diagnostic.hint = description.map(|text| text.replace('\n', " "));
    diagnostic
}

/// A table or a list of tables with nothing in it: if that is accepted, the error lies deeper.
fn hollow<'t>(value: &DeValue<'t>) -> Option<DeValue<'t>> {
    let table = DeValue::Table(DeTable::new());
    match value {
        DeValue::Table(_) => Some(table),
        DeValue::Array(items) if items.iter().all(|item| item.get_ref().is_table()) => {
            Some(list([table]))
        }
        _ => None,
    }
}

fn list<'t>(items: impl IntoIterator<Item = DeValue<'t>>) -> DeValue<'t> {
    DeValue::Array(items.into_iter().map(|item| Spanned::new(0..0, item)).collect())
}

/// A keyword of a schema, or of one of its alternatives.
fn part<'s>(schema: &'s Schema, keyword: &str) -> Option<&'s Schema> {
    schema
        .get(keyword)
        .or_else(|| schema["anyOf"].as_array()?.iter().find_map(|form| part(form, keyword)))
}

fn known_keys(schema: &Schema) -> impl Iterator<Item = &str> + Clone {
    let properties = part(schema, "properties").and_then(Schema::as_object);
    properties.into_iter().flat_map(|properties| properties.keys()).map(String::as_str)
}
