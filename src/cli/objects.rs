//! Objects as CSV rows, or as lines of JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::print;
use crate::world::{Details, Object, Rect, Shape, Value};

const COLUMNS: &str = "id,sprite,x,y,min_x,min_y,max_x,max_y,\
    rotation,scale_x,scale_y,flip_x,flip_y,layer,name,shape,points,source,properties";

pub struct Printer<W> {
    out: W,
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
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
    properties: BTreeMap<&'a str, &'a Value<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance: Option<f64>,
}

impl<W: Write> Printer<W> {
    pub fn new(mut out: W, json: bool, has_distances: bool) -> io::Result<Self> {
        if !json {
            writeln!(out, "{COLUMNS}{}", if has_distances { ",distance" } else { "" })?;
        }
        Ok(Self { out, json })
    }

    pub fn print(
        &mut self,
        object: &Object<'_>,
        details: &Details<'_>,
        distance: Option<f64>,
    ) -> io::Result<()> {
        let ([x, y], [scale_x, scale_y], [flip_x, flip_y]) =
            (object.position(), object.scale(), object.flip());
        let row = Row {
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
            distance,
        };
        if self.json { print::json(&mut self.out, &row) } else { row.write_csv(&mut self.out) }
    }
}

impl Row<'_> {
    fn write_csv(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { id, x, y, rotation, scale_x, scale_y, flip_x, flip_y, .. } = self;
        let Rect { min_x, min_y, max_x, max_y } = self.bounds;
        write!(out, "{id},")?;
        write_text(out, self.sprite.unwrap_or_default())?;
        write!(
            out,
            ",{x},{y},{min_x},{min_y},{max_x},{max_y},{rotation},{scale_x},{scale_y},{flip_x},{flip_y}"
        )?;
        let points = if self.points.is_empty() {
            String::new()
        } else {
            serde_json::to_string(self.points)?
        };
        let properties = if self.properties.is_empty() {
            String::new()
        } else {
            serde_json::to_string(&self.properties)?
        };
        let [layer, name] = [self.layer, self.name].map(Option::unwrap_or_default);
        for text in [layer, name, self.shape.name(), &points, self.source, &properties] {
            out.write_all(b",")?;
            write_text(out, text)?;
        }
        self.distance.iter().try_for_each(|distance| write!(out, ",{distance}"))?;
        writeln!(out)
    }
}

/// Writes a cell. What a spreadsheet would run as a formula gets an apostrophe, and so stays text.
fn write_text(out: &mut impl Write, text: &str) -> io::Result<()> {
    let is_number = text.strip_prefix('-').is_some_and(|digits| digits.parse::<u64>().is_ok());
    let guard =
        if text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number { "'" } else { "" };
    match text.contains([',', ';', '"', '\t', '\r', '\n']) {
        true => write!(out, "\"{guard}{}\"", text.replace('"', "\"\"")),
        false => write!(out, "{guard}{text}"),
    }
}
