//! Finding the header, below any title, and with it the separator.

use std::collections::BTreeSet;

use super::Table;
use super::columns::Column;
use super::numbers::parse_finite;
use super::rows::{Rows, cell_text};
use crate::hints::nearest;
use crate::import::text::{Problem, RowError, Text};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header may be.
const MAX_LINES: usize = 100;

impl Table {
    /// The first row that names `x` and `y` is the header.
    pub fn find(text: &Text<'_>) -> Result<Self, RowError> {
        let stated = text.first_lines().next().and_then(|(_, line)| stated_separator(line));
        let separators = stated.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
        // If there is no header, the error is about the row that looks most like one.
        let mut likeliest: Option<(u32, Self)> = None;
        for (start, _) in text.first_lines().take(MAX_LINES).skip(stated.iter().len()) {
            for &separator in separators {
                let Some((line, table)) = Self::at(text, start, separator) else { continue };
                if table.has_field("x") && table.has_field("y") {
                    table.refuse_objects_above(text, line)?;
                    return table.check(line);
                }
                if likeliest
                    .as_ref()
                    .is_none_or(|(_, other)| table.field_count() > other.field_count())
                {
                    likeliest = Some((line, table));
                }
            }
        }
        let (line, table) = likeliest.ok_or_else(|| {
            let hint = "start it with the header `sprite,x,y`, in UTF-8 and with any quotes closed";
            Problem::new("this file has no header that can be read", hint).at_line(1)
        })?;
        table.check(line)
    }

    /// Takes the row that starts at a byte for the header, and gives its line.
    fn at(text: &Text<'_>, start: usize, separator: u8) -> Option<(u32, Self)> {
        let mut rows =
            Rows::new(&text.head[start..], text.line_at(start), text.line_ending, separator);
        let (line, record) = rows.next()?.ok()?;
        let columns = record.iter().map(|title| Column::from_title(cell_text(title))).collect();
        Some((line, Self { separator, columns, start: start + rows.consumed() }))
    }

    /// The index of the column that holds a placement's field of this name.
    pub(super) fn field_index(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.is_field() && column.name == name)
    }

    fn has_field(&self, name: &str) -> bool {
        self.field_index(name).is_some()
    }

    fn field_count(&self) -> usize {
        self.columns.iter().filter(|column| column.is_field()).count()
    }

    /// Sorting a sheet can move its header down, and the rows above are then no title.
    fn refuse_objects_above(&self, text: &Text<'_>, header: u32) -> Result<(), RowError> {
        let mut rows = Rows::new(&text.head[..self.start], 1, text.line_ending, self.separator);
        while let Some(row) = rows.next() {
            let Ok((line, record)) = row else { continue };
            let has_number = |field| {
                let cell = self.field_index(field).and_then(|column| record.get(column));
                cell.is_some_and(|cell| parse_finite(&cell_text(cell).replace(',', ".")).is_some())
            };
            if has_number("x") && has_number("y") {
                let message =
                    format!("this row looks like an object, but the header is on line {header}");
                return Err(Problem::new(message, "move the header above it").at_line(line));
            }
        }
        Ok(())
    }

    fn check(self, line: u32) -> Result<Self, RowError> {
        let required = [
            (
                "sprite",
                self.has_field("sprite") || self.has_field("width") || self.has_field("shape"),
            ),
            ("x", self.has_field("x")),
            ("y", self.has_field("y")),
        ];
        if let Some((name, _)) = required.into_iter().find(|(_, is_there)| !is_there) {
            let properties = self.columns.iter().filter(|column| !column.is_field());
            let hint = match nearest(name, properties.map(|column| &*column.name)) {
                Some(misspelt) => format!("if `{misspelt}` is that column, rename it"),
                None => "a row must name the columns, such as `sprite,x,y`, with commas, semicolons or tabs between".to_owned(),
            };
            return Err(Problem::new(format!("there is no `{name}` column"), hint).at_line(line));
        }
        let mut seen = BTreeSet::new();
        for (cell, Column { name, .. }) in self.columns.iter().enumerate() {
            if !name.is_empty() && !seen.insert(name) {
                let message = format!("there are two columns named `{name}`");
                return Err(Problem::new(message, "rename or remove one").at(line, Some(cell)));
            }
        }
        Ok(self)
    }
}

/// Reads a first line such as Excel's `sep=;`.
fn stated_separator(line: &[u8]) -> Option<u8> {
    let (word, rest) = line.strip_prefix(b"\"").unwrap_or(line).split_at_checked(4)?;
    let separator = *rest.first()?;
    let can_separate = separator.is_ascii() && !b"\"\r\n".contains(&separator);
    if word.eq_ignore_ascii_case(b"sep=") && can_separate { Some(separator) } else { None }
}
