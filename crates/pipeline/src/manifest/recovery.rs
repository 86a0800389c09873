//! Deserialising a manifest that has errors, so that one run reports them all.
//!
//! serde stops at the first error. So when the manifest is rejected, each entry is tried alone, and
//! the invalid ones are reported and left out.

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
type Validator<'a, 't> = &'a dyn Fn(DeValue<'t>) -> Result<(), String>;

pub fn read(root: &Node<'_>, diagnostics: &mut Diagnostics<'_>) -> Manifest {
    if let Ok(manifest) = deserialize(root.get_ref().clone()) {
        return manifest;
    }
    let validate = |root| deserialize(root).map(drop);
    let valid =
        without_invalid_entries(root.get_ref(), &schema::<Manifest>(), &validate, diagnostics);
    match deserialize(valid) {
        Ok(manifest) => manifest,
        Err(message) => {
            diagnostics.add(&(0..0), Diagnostic::error("bad-value", message));
            Manifest::default()
        }
    }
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

/// A table, or a list of tables, without the entries that `validate` rejects.
fn without_invalid_entries<'t>(
    value: &DeValue<'t>,
    schema: &Schema,
    validate: Validator<'_, 't>,
    diagnostics: &mut Diagnostics<'_>,
) -> DeValue<'t> {
    let table = match value {
        DeValue::Table(table) => table,
        DeValue::Array(items) => {
            let validate_alone = |item| validate(list([item]));
            let schema = find_keyword(schema, "items").unwrap_or(schema);
            return list(items.iter().map(|item| {
                without_invalid_entries(item.get_ref(), schema, &validate_alone, diagnostics)
            }));
        }
        other => return other.clone(),
    };
    let mut valid = DeTable::new();
    for (key, node) in table {
        let validate_alone = |value| {
            validate(DeValue::Table(
                [(key.clone(), Spanned::new(0..0, value))].into_iter().collect(),
            ))
        };
        let name = &**key.get_ref();
        let value = node.get_ref();
        let Err(error) = validate_alone(value.clone()) else {
            valid.insert(key.clone(), node.clone());
            continue;
        };
        let named = find_keyword(schema, "properties").and_then(|properties| properties.get(name));
        let any_name =
            find_keyword(schema, "additionalProperties").filter(|schema| schema.is_object());
        let Some(value_schema) = named.or(any_name) else {
            diagnostics.reject_key(&key.span(), &key.span(), unknown_key(name, known_keys(schema)));
            continue;
        };
        if emptied(value).is_some_and(|emptied| validate_alone(emptied).is_ok()) {
            let value = without_invalid_entries(value, value_schema, &validate_alone, diagnostics);
            valid.insert(key.clone(), Spanned::new(node.span(), value));
        } else {
            let error = bad_value(name, value, &error, value_schema, schema);
            diagnostics.reject_key(&key.span(), &node.span(), error);
        }
    }
    DeValue::Table(valid)
}

fn bad_value(
    key: &str,
    value: &DeValue<'_>,
    error: &str,
    value_schema: &Schema,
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
    let description =
        [value_schema, parent].into_iter().find_map(|schema| schema["description"].as_str());
    let mut diagnostic = Diagnostic::error("bad-value", message);
    diagnostic.hint = description.map(|text| text.replace('\n', " "));
    diagnostic
}

/// A table or a list of tables with nothing in it: if that is accepted, the error lies deeper.
fn emptied<'t>(value: &DeValue<'t>) -> Option<DeValue<'t>> {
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
fn find_keyword<'s>(schema: &'s Schema, keyword: &str) -> Option<&'s Schema> {
    schema
        .get(keyword)
        .or_else(|| schema["anyOf"].as_array()?.iter().find_map(|form| find_keyword(form, keyword)))
}

fn known_keys(schema: &Schema) -> impl Iterator<Item = &str> + Clone {
    let properties = find_keyword(schema, "properties").and_then(Schema::as_object);
    properties.into_iter().flat_map(|properties| properties.keys()).map(String::as_str)
}
