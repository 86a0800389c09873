//! Objects as CSV rows, or as lines of JSON.

use std::collections::BTreeMap;
use std::io;
use std::io::Write;

use assetc_runtime::world::{Details, Object, Rect, Shape, Value};
use serde::Serialize;

use crate::cli::print;

/// The columns that come before the properties.
pub const COLUMNS: [&str; 18] = [
    "id", "sprite", "x", "y", "min_x", "min_y", "max_x", "max_y", "rotation", "scale_x", "scale_y",
    "flip_x", "flip_y", "layer", "name", "shape", "points", "source",
];

#[derive(Serialize)]
pub struct Row<'a> {
    /// A string, because JavaScript's numbers have only 53 bits.
    id: String,
    sprite: Option<&'a str>,
    x: f64,
    y: f64,
    #[serde(flatten)]
    bounds: Rect,
    rotation: f64,
    scale_x: f64,
    scale_y: f64,
    flip_x: bool,
    flip_y: bool,
    layer: Option<&'a str>,
    name: Option<&'a str>,
    shape: Shape,
    points: &'a [[f64; 2]],
    source: &'a str,
    pub properties: BTreeMap<&'a str, &'a Value<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<f64>,
}

impl<'a> Row<'a> {
    pub fn new(object: &'a Object<'_>, details: &'a Details<'_>) -> Self {
        let ([x, y], [scale_x, scale_y], [flip_x, flip_y]) =
            (object.position(), object.scale(), object.flip());
        Self {
            id: object.id().to_string(),
            sprite: object.sprite(),
            x,
            y,
            bounds: object.bounds(),
            rotation: object.rotation(),
            scale_x,
            scale_y,
            flip_x,
            flip_y,
            layer: object.layer(),
            name: Some(details.name).filter(|name| !name.is_empty()),
            shape: object.shape(),
            points: &details.points,
            source: object.source(),
            properties: details.properties.iter().map(|(name, value)| (*name, value)).collect(),
            distance: None,
        }
    }

    /// Writes the cells of [`COLUMNS`], and does not end the line.
    pub fn write_columns(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { id, x, y, rotation, scale_x, scale_y, flip_x, flip_y, .. } = self;
        let Rect { min_x, min_y, max_x, max_y } = self.bounds;
        write!(out, "{id}")?;
        write_cell(out, self.sprite.unwrap_or_default())?;
        write!(out, ",{x},{y},{min_x},{min_y},{max_x},{max_y}")?;
        write!(out, ",{rotation},{scale_x},{scale_y},{flip_x},{flip_y}")?;
        let points = json_unless(self.points.is_empty(), &self.points)?;
        let [layer, name] = [self.layer, self.name].map(Option::unwrap_or_default);
        [layer, name, self.shape.name(), &points, self.source]
            .iter()
            .try_for_each(|text| write_cell(out, text))
    }

    /// Prints a line of JSON, or a CSV row under [`print_header`].
    pub fn print(&self, out: &mut impl Write, json: bool) -> io::Result<()> {
        if json {
            return print::json(out, self);
        }
        self.write_columns(out)?;
        write_cell(out, &json_unless(self.properties.is_empty(), &self.properties)?)?;
        self.distance.iter().try_for_each(|distance| write!(out, ",{distance}"))?;
        writeln!(out)
    }
}

pub fn print_header(out: &mut impl Write, has_distances: bool) -> io::Result<()> {
    writeln!(
        out,
        "{},properties{}",
        COLUMNS.join(","),
        if has_distances { ",distance" } else { "" }
    )
}

fn json_unless(is_empty: bool, value: &impl Serialize) -> serde_json::Result<String> {
    if is_empty { Ok(String::new()) } else { serde_json::to_string(value) }
}

/// What a property is called where it stands beside the [`COLUMNS`].
pub fn beside_columns(property: &str) -> String {
    const PREFIX: &str = "properties.";
    let is_taken = COLUMNS.iter().any(|column| column.eq_ignore_ascii_case(property));
    let prefix = if is_taken || property.starts_with(PREFIX) { PREFIX } else { "" };
    format!("{prefix}{property}")
}

/// Writes a comma and a cell. What a spreadsheet would run as a formula gets an apostrophe.
pub fn write_cell(out: &mut impl Write, text: &str) -> io::Result<()> {
    let is_number = text.strip_prefix('-').is_some_and(|digits| {
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    });
    let could_run = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let guard = if could_run && !is_number { "'" } else { "" };
    match !guard.is_empty() || text.contains([',', ';', '"', '\t', '\r', '\n']) {
        true => write!(out, ",\"{guard}{}\"", text.replace('"', "\"\"")),
        false => write!(out, ",{guard}{text}"),
    }
}
