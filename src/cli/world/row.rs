//! Objects as CSV rows, or as lines of JSON.

use std::collections::BTreeMap;
use std::io;
use std::io::Write;

use assetc_runtime::world::{Details, Object, Properties, Rect, Value};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::cli::print;

type Getter = for<'a> fn(&Row<'a>) -> Field<'a>;

/// An object's fixed fields, in order. CSV and JSON both put them before the properties.
pub const COLUMNS: [(&str, Getter); 18] = [
    ("id", |row| Field::Id(row.object.id().to_string())),
    ("sprite", |row| Field::Text(row.object.sprite())),
    ("x", |row| Field::Number(row.object.position()[0])),
    ("y", |row| Field::Number(row.object.position()[1])),
    ("min_x", |row| Field::Number(row.bounds.min_x)),
    ("min_y", |row| Field::Number(row.bounds.min_y)),
    ("max_x", |row| Field::Number(row.bounds.max_x)),
    ("max_y", |row| Field::Number(row.bounds.max_y)),
    ("rotation", |row| Field::Number(row.object.rotation())),
    ("scale_x", |row| Field::Number(row.object.scale()[0])),
    ("scale_y", |row| Field::Number(row.object.scale()[1])),
    ("flip_x", |row| Field::Bool(row.object.flip()[0])),
    ("flip_y", |row| Field::Bool(row.object.flip()[1])),
    ("layer", |row| Field::Text(row.object.layer())),
    ("name", |row| Field::Text(Some(row.details.name).filter(|name| !name.is_empty()))),
    ("shape", |row| Field::Text(Some(row.object.shape().name()))),
    ("points", |row| Field::Points(&row.details.points)),
    ("source", |row| Field::Text(Some(row.object.source()))),
];

#[derive(Serialize)]
#[serde(untagged)]
pub enum Field<'a> {
    /// An id is a string, because JavaScript's numbers have only 53 bits.
    Id(String),
    Integer(i64),
    Number(f64),
    Bool(bool),
    Text(Option<&'a str>),
    Points(&'a [[f64; 2]]),
    Properties(&'a Properties),
}

impl Field<'_> {
    /// Writes fields as CSV, and does not end the line.
    pub fn write_all(fields: &[Self], out: &mut impl Write) -> io::Result<()> {
        for (number, field) in fields.iter().enumerate() {
            if number > 0 {
                out.write_all(b",")?;
            }
            match field {
                Self::Id(id) => write!(out, "{id}")?,
                Self::Integer(number) => write!(out, "{number}")?,
                Self::Number(number) => write!(out, "{number}")?,
                Self::Bool(truth) => write!(out, "{truth}")?,
                Self::Text(text) => write_text(out, text.unwrap_or_default())?,
                Self::Points(points) => write_text(out, &json_unless(points.is_empty(), points)?)?,
                Self::Properties(map) => write_text(out, &json_unless(map.is_empty(), map)?)?,
            }
        }
        Ok(())
    }
}

pub struct Row<'a> {
    object: &'a Object<'a>,
    details: &'a Details<'a>,
    bounds: Rect,
    pub properties: BTreeMap<&'a str, &'a Value<'a>>,
    pub distance: Option<f64>,
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (name, get) in COLUMNS {
            map.serialize_entry(name, &get(self))?;
        }
        map.serialize_entry("properties", &self.properties)?;
        if let Some(distance) = self.distance {
            map.serialize_entry("distance", &distance)?;
        }
        map.end()
    }
}

impl<'a> Row<'a> {
    pub fn new(object: &'a Object<'_>, details: &'a Details<'_>) -> Self {
        let properties = details.properties.iter().map(|(name, value)| (*name, value)).collect();
        Self { object, details, bounds: object.bounds(), properties, distance: None }
    }

    /// Writes the CSV fields of [`COLUMNS`], and does not end the line.
    pub fn write_columns(&self, out: &mut impl Write) -> io::Result<()> {
        Field::write_all(&COLUMNS.map(|(_, get)| get(self)), out)
    }

    /// Prints a line of JSON, or a CSV row under [`print_header`].
    pub fn print(&self, out: &mut impl Write, json: bool) -> io::Result<()> {
        if json {
            return print::json(out, self);
        }
        self.write_columns(out)?;
        write_field(out, &json_unless(self.properties.is_empty(), &self.properties)?)?;
        if let Some(distance) = self.distance {
            write!(out, ",{distance}")?;
        }
        writeln!(out)
    }
}

pub fn print_header(out: &mut impl Write, has_distances: bool) -> io::Result<()> {
    let distance = if has_distances { ",distance" } else { "" };
    writeln!(out, "{},properties{distance}", column_names())
}

/// Returns the names of [`COLUMNS`], joined by commas.
pub fn column_names() -> String {
    COLUMNS.map(|(name, _)| name).join(",")
}

fn json_unless(is_empty: bool, value: &impl Serialize) -> serde_json::Result<String> {
    if is_empty { Ok(String::new()) } else { serde_json::to_string(value) }
}

/// Returns a property's column name, with a prefix if it would clash with one of [`COLUMNS`].
pub fn property_column(property: &str) -> String {
    const PREFIX: &str = "properties.";
    let is_taken = COLUMNS.iter().any(|(name, _)| name.eq_ignore_ascii_case(property));
    let prefix = if is_taken || property.starts_with(PREFIX) { PREFIX } else { "" };
    format!("{prefix}{property}")
}

/// Writes a comma and a CSV field.
pub fn write_field(out: &mut impl Write, text: &str) -> io::Result<()> {
    out.write_all(b",")?;
    write_text(out, text)
}

/// Text that a spreadsheet would run as a formula gets an apostrophe.
fn write_text(out: &mut impl Write, text: &str) -> io::Result<()> {
    let is_number = text.strip_prefix('-').is_some_and(|digits| {
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    });
    let could_run = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let guard = if could_run && !is_number { "'" } else { "" };
    if !guard.is_empty() || text.contains([',', ';', '"', '\t', '\r', '\n']) {
        write!(out, "\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        write!(out, "{text}")
    }
}
