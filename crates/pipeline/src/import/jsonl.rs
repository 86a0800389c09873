//! JSON Lines: on each line an object, with the keys of one in a manifest.

use assetc_runtime::world::placement::Placement;
use assetc_runtime::world::{DERIVED_IDS, RUNTIME_IDS, Shape, Value};
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::text::{Complaint, RowErrors, Stretch, complaint, row_error};
use crate::hints::{look_alike, nearest, suggest};
use crate::world_writer::Batch;

const KEYS: &str = "id sprite x y name layer rotation scale scale_x scale_y flip_x flip_y \
                    width height shape points properties";
/// What `assetc world` prints about an object, beside what it is made from.
const REPORTED: [&str; 6] = ["min_x", "min_y", "max_x", "max_y", "source", "distance"];

pub fn parse(stretch: &Stretch, batch: &mut Batch) -> RowErrors {
    let mut errors = RowErrors::default();
    for (passed, row) in stretch.bytes.split(|&byte| byte == stretch.ending).enumerate() {
        let line = stretch.first_line.saturating_add(passed as u32);
        if let Err(complaint) = add(batch, line, row) {
            errors.push(row_error(line, None, complaint));
        }
    }
    errors
}

fn add(batch: &mut Batch, line: u32, row: &[u8]) -> Result<(), Complaint> {
    let row = String::from_utf8_lossy(row);
    // Files that were joined keep their byte order marks.
    let row = row.trim_start_matches('\u{feff}').trim();
    if row.is_empty() {
        return Ok(());
    }
    let object: Map<String, Json> = serde_json::from_str(row).map_err(|e| not_json(row, &e))?;
    let given = |key| object.get(key).filter(|value| !value.is_null());
    let is_export = REPORTED[..5].iter().all(|key| object.contains_key(*key));

    let sprite = super::canonical(given("sprite").and_then(Json::as_str).unwrap_or_default());
    let numbered_layer = given("layer").and_then(whole).map(|number| number.to_string());
    let layer = numbered_layer.as_deref().unwrap_or_default();
    let mut placement = Placement { sprite: &sprite, layer, ..Placement::default() };
    for (key, value) in object.iter().filter(|(_, value)| !value.is_null()) {
        if !(is_export && REPORTED.contains(&&**key)) {
            set(&mut placement, key, value)?;
        }
    }
    if let Some(key) = ["x", "y"].into_iter().find(|key| given(key).is_none()) {
        return Err(complaint(format!("this object has no `{key}`"), "give a number"));
    }
    if is_export {
        undo_export(&mut placement);
    }
    batch.push(placement, line).map_err(|refusal| (refusal.message, refusal.hint))
}

fn set<'a>(placement: &mut Placement<'a>, key: &str, value: &'a Json) -> Result<(), Complaint> {
    let not = |what: &str, hint: &str| not(key, value, what, hint);
    let number = || value.as_f64().ok_or_else(|| not("a number", "write it like -12.5, unquoted"));
    let text = || value.as_str().ok_or_else(|| not("text", "put it in quotes"));
    let truth = || {
        let bit = || whole(value).filter(|bit| (0..=1).contains(bit)).map(|bit| bit == 1);
        value.as_bool().or_else(bit).ok_or_else(|| not("true or false", "write one, unquoted"))
    };
    match key {
        "id" => {
            let id = value.as_str().and_then(|digits| digits.parse().ok());
            let id = id.or_else(|| whole(value)?.try_into().ok());
            placement.id = Some(id.ok_or_else(|| not("an id", "give a whole number, 0 or more"))?);
        }
        "sprite" => _ = text()?,
        "layer" if whole(value).is_some() => {}
        "layer" => placement.layer = text()?,
        "name" => placement.details.name = text()?,
        "x" => placement.x = number()?,
        "y" => placement.y = number()?,
        "rotation" => placement.rotation = Some(number()?),
        "scale" => placement.scale = Some(number()?),
        "scale_x" => placement.scale_x = Some(number()?),
        "scale_y" => placement.scale_y = Some(number()?),
        "width" => placement.width = Some(number()?),
        "height" => placement.height = Some(number()?),
        "flip_x" => placement.flip[0] = truth()?,
        "flip_y" => placement.flip[1] = truth()?,
        "shape" => {
            let name = text()?;
            let unknown = |_| not("a shape", &suggest(name, Shape::ALL.map(Shape::name)));
            placement.shape = Some(Shape::deserialize(value).map_err(unknown)?);
        }
        "points" => {
            placement.details.points = Vec::deserialize(value)
                .map_err(|_| not("a list of points", "write pairs, like [[0,0],[8,0],[4,6]]"))?;
        }
        "properties" => {
            let all = value.as_object().ok_or_else(|| not("an object", r#"write {"hp":3}"#))?;
            for (name, value) in all.iter().filter(|(_, value)| !value.is_null()) {
                placement.details.properties.push((name, property(name, value)?));
            }
        }
        _ => {
            let hint = match nearest(key, KEYS.split(' ')) {
                Some(known) => format!("did you mean `{known}`? Your own keys go in `properties`"),
                None => "your own keys go in `properties`".to_owned(),
            };
            return Err(complaint(format!("unknown key `{key}`"), hint));
        }
    }
    Ok(())
}

fn property<'a>(name: &str, json: &'a Json) -> Result<Value<'a>, Complaint> {
    let value = match json {
        Json::Bool(truth) => Some(Value::Bool(*truth)),
        Json::Number(number) if number.is_f64() => number.as_f64().map(Value::Float),
        Json::String(text) => Some(Value::Text(text.into())),
        _ => json.as_i64().map(Value::Int),
    };
    let hint = "give true, false, text, or a number that is below 2⁶³ if it is whole";
    value.ok_or_else(|| not(name, json, "a property's value", hint))
}

/// Some programs write every number with a point. Past 2⁵³ such a one has lost digits.
fn whole(json: &Json) -> Option<i64> {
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

fn not(key: &str, value: &Json, what: &str, hint: &str) -> Complaint {
    complaint(format!("`{key}` is {:.60}, which is not {what}", value.to_string()), hint)
}

fn not_json(row: &str, error: &serde_json::Error) -> Complaint {
    let cause = error.to_string().replace(" line 1 column", " column");
    let has = |words: [&str; 2]| words.iter().any(|word| row.contains(word));
    let hint = match look_alike(row) {
        _ if has(["NaN", "Infinity"]) => "JSON has no NaN or Infinity: give a finite number".into(),
        _ if row.starts_with(['/', '#']) => "JSON has no comments: remove the line".into(),
        Some(hint) => hint,
        None => {
            r#"write one whole object on each line, like {"sprite":"crate","x":1,"y":2}"#.into()
        }
    };
    complaint(format!("this line is not a JSON object: {cause}"), hint)
}
