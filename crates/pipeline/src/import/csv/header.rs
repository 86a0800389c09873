//! Finding the header, below any title, and with it the separator.

use super::Table;
use super::columns::{Column, Role, column};
use super::numbers::finite;
use super::rows::{Rows, cell_text};
use crate::hints::nearest;
use crate::import::text::{RowError, Text, complaint, row_error};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header may be.
const MAX_LINES: usize = 100;

impl Table {
    /// The first row that names `x` and `y` is the header.
    pub fn find(text: &Text<'_>) -> Result<Self, RowError> {
        let stated = text.first_lines().next().and_then(|(_, line)| stated_separator(line));
        let separators = stated.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
        // To say what is wrong, if there is no header: the row that looks most like one.
        let mut likeliest: Option<(u32, Self)> = None;
        for (start, _) in text.first_lines().take(MAX_LINES).skip(stated.iter().len()) {
            for &separator in separators {
                let Some((line, table)) = Self::at(text, start, separator) else { continue };
                if table.position(Role::X).and(table.position(Role::Y)).is_some() {
                    table.refuse_objects_above(text, line)?;
                    return table.check(line);
                }
                if likeliest.as_ref().is_none_or(|(_, other)| table.known() > other.known()) {
                    likeliest = Some((line, table));
                }
            }
        }
        let (line, table) = likeliest.ok_or_else(|| {
            let hint = "start it with the header `sprite,x,y`, in UTF-8 and with any quotes closed";
            row_error(1, None, complaint("this file has no header that can be read", hint))
        })?;
        table.check(line)
    }

    /// Takes the row that starts at a byte for the header, and gives its line.
    fn at(text: &Text<'_>, start: usize, separator: u8) -> Option<(u32, Self)> {
        let mut rows = Rows::new(&text.head[start..], text.line_at(start), text.ending, separator);
        let (line, record) = rows.next()?.ok()?;
        let columns = record.iter().map(|title| column(cell_text(title))).collect();
        Some((line, Self { separator, columns, start: start + rows.passed() }))
    }

    fn position(&self, role: Role) -> Option<usize> {
        self.columns.iter().position(|column| column.role == role)
    }

    fn properties(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| matches!(column.role, Role::Property(_)))
    }

    fn known(&self) -> usize {
        self.columns.len() - self.properties().count()
    }

    /// Sorting a sheet can move its header down, and the rows above are then no title.
    fn refuse_objects_above(&self, text: &Text<'_>, header: u32) -> Result<(), RowError> {
        let mut rows = Rows::new(&text.head[..self.start], 1, text.ending, self.separator);
        while let Some(row) = rows.next() {
            let Ok((line, record)) = row else { continue };
            let number =
                |role| finite(&cell_text(record.get(self.position(role)?)?).replace(',', "."));
            if number(Role::X).and(number(Role::Y)).is_some() {
                let message =
                    format!("this row looks like an object, but the header is on line {header}");
                return Err(row_error(line, None, complaint(message, "move the header above it")));
            }
        }
        Ok(())
    }

    fn check(self, line: u32) -> Result<Self, RowError> {
        let has = |role| self.position(role).is_some();
        let needed = [
            ("sprite", has(Role::Sprite) || has(Role::Width) || has(Role::Shape)),
            ("x", has(Role::X)),
            ("y", has(Role::Y)),
        ];
        if let Some((name, _)) = needed.into_iter().find(|(_, is_there)| !is_there) {
            let hint = match nearest(name, self.properties().map(|column| &*column.name)) {
                Some(misspelt) => format!("if `{misspelt}` is that column, rename it"),
                None => "a row must name the columns, such as `sprite,x,y`, with commas, semicolons or tabs between".to_owned(),
            };
            return Err(row_error(
                line,
                None,
                complaint(format!("there is no `{name}` column"), hint),
            ));
        }
        let mut seen = std::collections::BTreeSet::new();
        let is_repeat = |name| !str::is_empty(name) && !seen.insert(name);
        match self.columns.iter().map(|column| &*column.name).position(is_repeat) {
            Some(cell) => {
                let message = format!("there are two columns named `{}`", self.columns[cell].name);
                Err(row_error(line, Some(cell), complaint(message, "rename or remove one")))
            }
            None => Ok(self),
        }
    }
}

/// Excel's `sep=;`.
fn stated_separator(line: &[u8]) -> Option<u8> {
    let (word, rest) = line.strip_prefix(b"\"").unwrap_or(line).split_at_checked(4)?;
    let can_separate = |byte: &u8| byte.is_ascii() && !b"\"\r\n".contains(byte);
    rest.first().copied().filter(|byte| word.eq_ignore_ascii_case(b"sep=") && can_separate(byte))
}
