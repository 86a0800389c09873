//! JSON Lines: on each line an object, with the keys of one in a manifest.

use std::borrow::Cow;

use assetc_runtime::world::placement::Placement;
use assetc_runtime::world::{DERIVED_IDS, RUNTIME_IDS, Shape, Value};
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::canonical;
use super::text::{Problem, RowErrors, Segment};
use crate::hints::{look_alike, nearest, suggest};
use crate::manifest::placement::{FIELDS, Setter};
use crate::world_writer::Batch;

/// What `assetc world` prints about an object besides its fields. The last is not always there.
const EXPORT_ONLY_KEYS: [&str; 6] = ["min_x", "min_y", "max_x", "max_y", "source", "distance"];

pub fn parse(segment: &Segment, batch: &mut Batch) -> RowErrors {
    let mut errors = RowErrors::default();
    for (index, row) in segment.bytes.split(|&byte| byte == segment.line_ending).enumerate() {
        let line = segment.first_line.saturating_add(index as u32);
        if let Err(problem) = add(batch, line, row) {
            errors.push(problem.at_line(line));
        }
    }
    errors
}

fn add(batch: &mut Batch, line: u32, row: &[u8]) -> Result<(), Problem> {
    let row = String::from_utf8_lossy(row);
    // Files that were joined keep their byte order marks.
    let row = row.trim_start_matches('\u{feff}').trim();
    if row.is_empty() {
        return Ok(());
    }
    let mut object: Map<String, Json> =
        serde_json::from_str(row).map_err(|error| not_json(row, &error))?;
    let is_export = EXPORT_ONLY_KEYS[..5].iter().all(|key| object.contains_key(*key));
    normalise_text(&mut object);

    let mut placement = Placement::default();
    for (key, value) in &object {
        let is_ignored = value.is_null() || (is_export && EXPORT_ONLY_KEYS.contains(&&**key));
        if !is_ignored {
            set(&mut placement, key, value)?;
        }
    }
    for key in ["x", "y"] {
        if object.get(key).is_none_or(Json::is_null) {
            return Err(Problem::new(format!("this object has no `{key}`"), "give a number"));
        }
    }
    if is_export {
        undo_export(&mut placement);
    }
    batch.push(placement, line).map_err(|refusal| Problem::new(refusal.message, refusal.hint))
}

/// A placement borrows its text, so any that needs rewriting is rewritten in the object first.
fn normalise_text(object: &mut Map<String, Json>) {
    for field in FIELDS {
        if let Setter::Label(_) = field.setter
            && let Some(value) = object.get_mut(field.name)
            && let Some(number) = integer(value)
        {
            *value = Json::String(number.to_string());
        }
        if let Setter::SpriteName(_) = field.setter
            && let Some(Json::String(name)) = object.get_mut(field.name)
            && let Cow::Owned(rewritten) = canonical(name)
        {
            *name = rewritten;
        }
    }
}

fn set<'a>(placement: &mut Placement<'a>, key: &str, value: &'a Json) -> Result<(), Problem> {
    let expected = |what: &str, hint: &str| wrong_type(key, value, what, hint);
    let text = || value.as_str().ok_or_else(|| expected("text", "put it in quotes"));
    if key == "properties" {
        let properties =
            value.as_object().ok_or_else(|| expected("an object", r#"write {"hp":3}"#))?;
        for (name, value) in properties.iter().filter(|(_, value)| !value.is_null()) {
            placement.details.properties.push((name, property(name, value)?));
        }
        return Ok(());
    }
    let field = FIELDS.iter().find(|field| field.name == key).ok_or_else(|| unknown_key(key))?;
    match field.setter {
        Setter::Id(set) => {
            let hint = "give a whole number, 0 or more";
            set(placement, id(value).ok_or_else(|| expected("an id", hint))?);
        }
        Setter::Number(set) => {
            let hint = "write it like -12.5, unquoted";
            set(placement, value.as_f64().ok_or_else(|| expected("a number", hint))?);
        }
        Setter::Bool(set) => {
            let hint = "write one, unquoted";
            set(placement, boolean(value).ok_or_else(|| expected("true or false", hint))?);
        }
        Setter::Text(set) | Setter::Label(set) | Setter::SpriteName(set) => set(placement, text()?),
        Setter::Shape(set) => {
            let name = text()?;
            let unknown = |_| expected("a shape", &suggest(name, Shape::ALL.map(Shape::name)));
            set(placement, Shape::deserialize(value).map_err(unknown)?);
        }
        Setter::Points(set) => {
            let hint = "write pairs, like [[0,0],[8,0],[4,6]]";
            set(
                placement,
                Vec::deserialize(value).map_err(|_| expected("a list of points", hint))?,
            );
        }
    }
    Ok(())
}

fn unknown_key(key: &str) -> Problem {
    let known_keys = FIELDS.iter().map(|field| field.name).chain(["properties"]);
    let hint = match nearest(key, known_keys) {
        Some(known) => format!("did you mean `{known}`? Your own keys go in `properties`"),
        None => "your own keys go in `properties`".to_owned(),
    };
    Problem::new(format!("unknown key `{key}`"), hint)
}

/// An id may be in quotes, since many programs would round a number of 64 bits.
fn id(json: &Json) -> Option<u64> {
    match json {
        Json::String(digits) => digits.parse().ok(),
        _ => integer(json)?.try_into().ok(),
    }
}

fn boolean(json: &Json) -> Option<bool> {
    match integer(json) {
        Some(0) => Some(false),
        Some(1) => Some(true),
        _ => json.as_bool(),
    }
}

fn property<'a>(name: &str, json: &'a Json) -> Result<Value<'a>, Problem> {
    let value = match json {
        Json::Bool(boolean) => Some(Value::Bool(*boolean)),
        Json::Number(number) if number.is_f64() => number.as_f64().map(Value::Float),
        Json::String(text) => Some(Value::Text(text.into())),
        _ => json.as_i64().map(Value::Int),
    };
    let hint = "give true, false, text, or a number that is below 2⁶³ if it is whole";
    value.ok_or_else(|| wrong_type(name, json, "a property's value", hint))
}

/// Some programs write every number with a point. Past 2⁵³ such a one has lost digits.
fn integer(json: &Json) -> Option<i64> {
    let is_exact = |number: &f64| number.fract() == 0.0 && number.abs() < (1u64 << 53) as f64;
    json.as_i64().or_else(|| Some(json.as_f64().filter(is_exact)? as i64))
}

/// An export shows ids that nobody may give, and the size of a plain shape as its scale.
fn undo_export(placement: &mut Placement<'_>) {
    placement.id.take_if(|id| DERIVED_IDS.contains(id) || RUNTIME_IDS.contains(id));
    let has_size = matches!(placement.shape, Some(Shape::Rectangle | Shape::Ellipse));
    if has_size && placement.sprite.is_empty() {
        placement.width.get_or_insert(1.0);
        placement.height.get_or_insert(1.0);
    }
}

fn wrong_type(key: &str, value: &Json, what: &str, hint: &str) -> Problem {
    Problem::new(format!("`{key}` is {:.60}, which is not {what}", value.to_string()), hint)
}

fn not_json(row: &str, error: &serde_json::Error) -> Problem {
    let cause = error.to_string().replace(" line 1 column", " column");
    let hint = if row.contains("NaN") || row.contains("Infinity") {
        "JSON has no NaN or Infinity: give a finite number".to_owned()
    } else if row.starts_with(['/', '#']) {
        "JSON has no comments: remove the line".to_owned()
    } else if let Some(hint) = look_alike(row) {
        hint
    } else {
        r#"write one whole object on each line, like {"sprite":"crate","x":1,"y":2}"#.to_owned()
    };
    Problem::new(format!("this line is not a JSON object: {cause}"), hint)
}
