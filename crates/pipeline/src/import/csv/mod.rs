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
use self::numbers::{NumberParser, parse_finite};
pub use self::rows::cell_span;
use self::rows::{Rows, cell_text, is_misquoted};
use super::canonical;
use super::text::{Problem, RowError, RowErrors, Segment};
use crate::hints::{look_alike, suggest};
use crate::manifest::placement::Setter;
use crate::world_writer::Batch;

/// A spreadsheet saves true and false in its own language.
const LOCALISED_TRUE: [&str; 6] = ["WAHR", "VRAI", "VERDADERO", "VERDADEIRO", "VERO", "WAAR"];
const LOCALISED_FALSE: [&str; 4] = ["FALSCH", "FAUX", "FALSO", "ONWAAR"];

/// What a file's header says.
pub struct Table {
    pub separator: u8,
    /// The offset of the first byte after the header.
    pub start: usize,
    columns: Vec<Column>,
}

impl Table {
    /// Adds the good rows of a segment to a batch.
    pub fn parse(
        &self,
        segment: &Segment,
        decimal: DecimalMark,
        batch: &mut Batch,
    ) -> (RowErrors, Evidence) {
        let mut parser = Parser {
            table: self,
            sprite_column: self.field_index("sprite"),
            numbers: NumberParser::new(decimal),
            errors: RowErrors::default(),
        };
        let mut rows =
            Rows::new(&segment.bytes, segment.first_line, segment.line_ending, self.separator);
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
    sprite_column: Option<usize>,
    numbers: NumberParser,
    errors: RowErrors,
}

impl Parser<'_> {
    fn add(&mut self, batch: &mut Batch, line: u32, record: &StringRecord) -> Result<(), RowError> {
        if let Some(cell) = record.iter().position(is_misquoted) {
            let message =
                "a space before a quote keeps it from enclosing commas, quotes and line breaks";
            return Err(Problem::new(message, "remove the space before it").at(line, Some(cell)));
        }
        let columns = &self.table.columns;
        // The sprite comes first, because it decides what `shape` and `points` mean.
        let sprite = self.sprite_column.and_then(|column| record.get(column));
        let sprite = canonical(sprite.map_or("", cell_text));
        let mut placement =
            Placement { sprite: &sprite, x: f64::NAN, y: f64::NAN, ..Placement::default() };
        for (cell, text) in record.iter().map(cell_text).enumerate() {
            if text.is_empty() {
                continue;
            }
            let Some(column) = columns.get(cell).filter(|column| !column.name.is_empty()) else {
                let message = format!("`{text}` has no column's name above it");
                let hint = "name the column, or put quotes around a cell that holds the separator";
                return Err(Problem::new(message, hint).at(line, Some(cell)));
            };
            self.set(&mut placement, column, text)
                .map_err(|problem| problem.at(line, Some(cell)))?;
            if let Some(warning) = self.numbers.warning.take() {
                self.errors.warn(warning.at(line, Some(cell)));
            }
        }
        let cell_of = |key: &str| columns.iter().position(|column| column.name == key);
        for (key, value) in [("x", placement.x), ("y", placement.y)] {
            if value.is_nan() {
                let problem = Problem::new(format!("`{key}` is empty"), "give a number");
                return Err(problem.at(line, cell_of(key)));
            }
        }
        batch.push(placement, line).map_err(|refusal| {
            Problem::new(refusal.message, refusal.hint).at(line, cell_of(refusal.key))
        })
    }

    fn set<'a>(
        &mut self,
        placement: &mut Placement<'a>,
        column: &'a Column,
        text: &'a str,
    ) -> Result<(), Problem> {
        let name = &*column.name;
        let has_sprite = !placement.sprite.is_empty();
        let setter = match column.role {
            Role::Field(setter) => setter,
            Role::Property(kind) => return self.add_property(placement, name, kind, text),
        };
        match setter {
            Setter::Id(set) => {
                let hint = "give a whole number, 0 or more";
                let id = self.numbers.integer(name, text)?;
                set(placement, id.ok_or_else(|| wrong_type(name, text, "an id", hint))?);
            }
            Setter::Number(set) => set(placement, self.float(name, text)?),
            Setter::Bool(set) => set(placement, boolean(name, text)?),
            Setter::Text(set) | Setter::Label(set) => set(placement, text),
            // It has been set already.
            Setter::SpriteName(_) => {}
            // A sprite has no shape or points of its own, so these are properties like any other.
            Setter::Shape(_) | Setter::Points(_) if has_sprite => {
                self.add_property(placement, name, None, text)?
            }
            Setter::Shape(set) => set(placement, shape(name, text)?),
            Setter::Points(set) => {
                let is_misread = self.table.separator != b',' && has_decimal_commas(text);
                match points(text) {
                    Some(points) if !is_misread => set(placement, points),
                    _ => {
                        let hint =
                            "write pairs of numbers, with decimal points, like `0 0 10 0 5.5 8`";
                        return Err(wrong_type(name, text, "a list of points", hint));
                    }
                }
            }
        }
        Ok(())
    }

    fn add_property<'a>(
        &mut self,
        placement: &mut Placement<'a>,
        name: &'a str,
        kind: Option<Type>,
        text: &'a str,
    ) -> Result<(), Problem> {
        let value = match kind {
            Some(Type::Bool) => Value::Bool(boolean(name, text)?),
            Some(Type::Int) => {
                let hint = "or make the column `:float`";
                let integer = self.numbers.integer(name, text)?;
                Value::Int(integer.ok_or_else(|| wrong_type(name, text, "a whole number", hint))?)
            }
            Some(Type::Float) => Value::Float(self.float(name, text)?),
            Some(Type::Text) => Value::Text(text.into()),
            None => match boolean_word(text, self.table.separator != b',') {
                Some(boolean) => Value::Bool(boolean),
                None => self.numbers.infer(name, text)?,
            },
        };
        placement.details.properties.push((name, value));
        Ok(())
    }

    #[inline]
    fn float(&mut self, name: &str, text: &str) -> Result<f64, Problem> {
        let number = self.numbers.float(name, text)?;
        number.ok_or_else(|| wrong_type(name, text, "a finite number", "write it like `-12.5`"))
    }
}

fn wrong_type(name: &str, text: &str, expected: &str, hint: &str) -> Problem {
    let message = format!("`{name}` is `{text}`, which is not {expected}");
    Problem::new(message, look_alike(text).unwrap_or(hint.to_owned()))
}

fn boolean(name: &str, text: &str) -> Result<bool, Problem> {
    if text == "1" || text.eq_ignore_ascii_case("yes") {
        Ok(true)
    } else if text == "0" || text.eq_ignore_ascii_case("no") {
        Ok(false)
    } else {
        let hint = "write `true`, `false`, `1` or `0`";
        boolean_word(text, true).ok_or_else(|| wrong_type(name, text, "true or false", hint))
    }
}

fn boolean_word(text: &str, may_be_localised: bool) -> Option<bool> {
    if text.eq_ignore_ascii_case("true") || (may_be_localised && LOCALISED_TRUE.contains(&text)) {
        Some(true)
    } else if text.eq_ignore_ascii_case("false")
        || (may_be_localised && LOCALISED_FALSE.contains(&text))
    {
        Some(false)
    } else {
        None
    }
}

fn shape(name: &str, text: &str) -> Result<Shape, Problem> {
    let shape = Shape::ALL.into_iter().find(|shape| text.eq_ignore_ascii_case(shape.name()));
    shape.ok_or_else(|| {
        wrong_type(name, text, "a shape", &suggest(text, Shape::ALL.map(Shape::name)))
    })
}

fn points(text: &str) -> Option<Vec<[f64; 2]>> {
    let words = text.split([' ', ',', ';']).filter(|word| !word.is_empty());
    let numbers: Vec<f64> = words.map(parse_finite).collect::<Option<_>>()?;
    let (pairs, rest) = numbers.as_chunks();
    rest.is_empty().then(|| pairs.to_vec())
}

/// Commas that join each x to its y are in every word. Decimal ones are only in some.
fn has_decimal_commas(points: &str) -> bool {
    let words = points.split([' ', ';']).filter(|word| !word.is_empty());
    let mut have_commas = words.map(|word| word.trim_end_matches(',').contains(','));
    have_commas.next().is_some_and(|first| have_commas.any(|other| other != first))
}
