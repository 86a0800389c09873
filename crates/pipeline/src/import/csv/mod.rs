//! CSV, as programs and spreadsheets write it: one object to a row.

mod columns;
mod header;
mod numbers;
mod rows;

use assetc_runtime::world::placement::Placement;
use assetc_runtime::world::{Shape, Value};
use csv::StringRecord;

use self::columns::{Column, Role, Type};
pub use self::numbers::{DecimalMark, Evidence};
use self::numbers::{Numbers, finite};
pub use self::rows::cell_span;
use self::rows::{Rows, cell_text, is_misquoted};
use super::text::{Complaint, RowError, RowErrors, Stretch, complaint, row_error};
use crate::hints::{look_alike, suggest};
use crate::world_writer::Batch;

/// A spreadsheet saves its truth values in its own language.
const TRUE_ABROAD: [&str; 6] = ["WAHR", "VRAI", "VERDADERO", "VERDADEIRO", "VERO", "WAAR"];
const FALSE_ABROAD: [&str; 4] = ["FALSCH", "FAUX", "FALSO", "ONWAAR"];

/// What a file's header says.
pub struct Table {
    pub separator: u8,
    /// The byte after the header.
    pub start: usize,
    columns: Vec<Column>,
}

impl Table {
    /// Adds the good rows of a stretch to a batch.
    pub fn parse(
        &self,
        stretch: &Stretch,
        decimal: DecimalMark,
        batch: &mut Batch,
    ) -> (RowErrors, Evidence) {
        let (numbers, errors) = (Numbers::new(decimal), RowErrors::default());
        let mut parser = Parser { table: self, numbers, errors };
        let mut rows =
            Rows::new(&stretch.bytes, stretch.first_line, stretch.ending, self.separator);
        while let Some(row) = rows.next() {
            if let Err(error) = row.and_then(|(line, record)| parser.add(batch, line, record)) {
                parser.errors.push(error);
            }
        }
        (parser.errors, parser.numbers.evidence)
    }
}

struct Parser<'t> {
    table: &'t Table,
    numbers: Numbers,
    errors: RowErrors,
}

impl Parser<'_> {
    fn add(&mut self, batch: &mut Batch, line: u32, record: &StringRecord) -> Result<(), RowError> {
        if let Some(cell) = record.iter().position(is_misquoted) {
            let message =
                "a space before a quote keeps it from enclosing commas, quotes and line breaks";
            return Err(row_error(
                line,
                Some(cell),
                complaint(message, "remove the space before it"),
            ));
        }
        let columns = &self.table.columns;
        let sprite = columns.iter().zip(record).find(|(column, _)| column.role == Role::Sprite);
        let sprite = super::canonical(sprite.map_or("", |(_, text)| cell_text(text)));
        let mut placement =
            Placement { sprite: &sprite, x: f64::NAN, y: f64::NAN, ..Placement::default() };
        for (cell, text) in
            record.iter().map(cell_text).enumerate().filter(|(_, text)| !text.is_empty())
        {
            let Some(column) = columns.get(cell).filter(|column| !column.name.is_empty()) else {
                let message = format!("`{text}` has no column's name above it");
                let hint = "name the column, or put quotes around a cell that holds the separator";
                return Err(row_error(line, Some(cell), complaint(message, hint)));
            };
            self.set(&mut placement, column, text)
                .map_err(|why| row_error(line, Some(cell), why))?;
            if let Some(doubt) = &self.numbers.doubt {
                self.errors.warn(row_error(line, Some(cell), doubt.clone()));
                self.numbers.doubt = None;
            }
        }
        let cell_of = |key: &str| columns.iter().position(|column| column.name == key);
        if let Some((key, _)) =
            [("x", placement.x), ("y", placement.y)].into_iter().find(|(_, n)| n.is_nan())
        {
            let empty = complaint(format!("`{key}` is empty"), "give a number");
            return Err(row_error(line, cell_of(key), empty));
        }
        batch.push(placement, line).map_err(|refusal| {
            row_error(line, cell_of(refusal.key), (refusal.message, refusal.hint))
        })
    }

    fn set<'a>(
        &mut self,
        placement: &mut Placement<'a>,
        column: &'a Column,
        text: &'a str,
    ) -> Result<(), Complaint> {
        let (name, numbers, has_commas) =
            (&*column.name, &mut self.numbers, self.table.separator == b',');
        let not = |what: &str, hint: &str| {
            complaint(
                format!("`{name}` is `{text}`, which is not {what}"),
                look_alike(text).unwrap_or(hint.to_owned()),
            )
        };
        let mut number = || {
            numbers
                .float(name, text)?
                .ok_or_else(|| not("a finite number", "write it like `-12.5`"))
        };
        let truth =
            || truth(text).ok_or_else(|| not("true or false", "write `true`, `false`, `1` or `0`"));
        match column.role {
            Role::Sprite => {}
            Role::Id => {
                let id = numbers.whole(name, text)?;
                placement.id =
                    Some(id.ok_or_else(|| not("an id", "give a whole number, 0 or more"))?);
            }
            Role::Name => placement.details.name = text,
            Role::Layer => placement.layer = text,
            Role::X => placement.x = number()?,
            Role::Y => placement.y = number()?,
            Role::Rotation => placement.rotation = Some(number()?),
            Role::Scale => placement.scale = Some(number()?),
            Role::ScaleX => placement.scale_x = Some(number()?),
            Role::ScaleY => placement.scale_y = Some(number()?),
            Role::Width => placement.width = Some(number()?),
            Role::Height => placement.height = Some(number()?),
            Role::FlipX => placement.flip[0] = truth()?,
            Role::FlipY => placement.flip[1] = truth()?,
            Role::Shape if placement.sprite.is_empty() => {
                let shape =
                    Shape::ALL.into_iter().find(|shape| text.eq_ignore_ascii_case(shape.name()));
                placement.shape =
                    Some(shape.ok_or_else(|| {
                        not("a shape", &suggest(text, Shape::ALL.map(Shape::name)))
                    })?);
            }
            Role::Points if placement.sprite.is_empty() => {
                let hint = "write pairs of numbers, with decimal points, like `0 0 10 0 5.5 8`";
                let points = points(text).filter(|_| has_commas || !has_decimal_commas(text));
                placement.details.points = points.ok_or_else(|| not("a list of points", hint))?;
            }
            // A sprite has no shape or points of its own, so there these are properties like any other.
            Role::Shape | Role::Points | Role::Property(None) => {
                let value = match truth_word(text, !has_commas) {
                    Some(truth) => Value::Bool(truth),
                    None => numbers.infer(name, text)?,
                };
                placement.details.properties.push((name, value));
            }
            Role::Property(Some(kind)) => {
                let value = match kind {
                    Type::Bool => Value::Bool(truth()?),
                    Type::Int => Value::Int(
                        (numbers.whole(name, text)?)
                            .ok_or_else(|| not("a whole number", "or make the column `:float`"))?,
                    ),
                    Type::Float => Value::Float(number()?),
                    Type::Text => Value::Text(text.into()),
                };
                placement.details.properties.push((name, value));
            }
        }
        Ok(())
    }
}

fn truth(text: &str) -> Option<bool> {
    let is = |words: [&str; 2]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    let short = is(["yes", "1"]).then_some(true).or(is(["no", "0"]).then_some(false));
    short.or_else(|| truth_word(text, true))
}

fn truth_word(text: &str, may_be_foreign: bool) -> Option<bool> {
    let is = |word: &str, abroad: &[&str]| {
        text.eq_ignore_ascii_case(word) || may_be_foreign && abroad.contains(&text)
    };
    is("true", &TRUE_ABROAD).then_some(true).or(is("false", &FALSE_ABROAD).then_some(false))
}

fn points(text: &str) -> Option<Vec<[f64; 2]>> {
    let words = text.split([' ', ',', ';']).filter(|word| !word.is_empty());
    let numbers: Vec<f64> = words.map(finite).collect::<Option<_>>()?;
    let (pairs, rest) = numbers.as_chunks();
    rest.is_empty().then(|| pairs.to_vec())
}

/// Commas that join each x to its y are in every word. Decimal ones are only in some.
fn has_decimal_commas(points: &str) -> bool {
    let words = points.split([' ', ';']).filter(|word| !word.is_empty());
    let mut have_commas = words.map(|word| word.trim_end_matches(',').contains(','));
    have_commas.next().is_some_and(|first| have_commas.any(|other| other != first))
}
