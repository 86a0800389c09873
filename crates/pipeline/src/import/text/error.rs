//! Errors and warnings about the rows of a file.

use serde::{Deserialize, Serialize};

/// How many errors of one file are listed. The rest are only counted.
pub const MAX_ROW_ERRORS: usize = 1000;

/// Something wrong on a line. It holds no file name, so that it can be cached by content.
#[derive(Clone, Serialize, Deserialize)]
pub struct RowError {
    pub line: u32,
    /// The index of the cell that is wrong, if it is one cell.
    pub cell: Option<usize>,
    pub message: String,
    pub hint: String,
}

/// An error or a warning that has no position yet.
pub struct Problem {
    message: String,
    hint: String,
}

impl Problem {
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into() }
    }

    pub fn at_line(self, line: u32) -> RowError {
        self.at(line, None)
    }

    pub fn at(self, line: u32, cell: Option<usize>) -> RowError {
        RowError { line, cell, message: self.message, hint: self.hint }
    }
}

/// The first errors of a file, how many more there are, and the first warning of each column.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RowErrors {
    errors: Vec<RowError>,
    unlisted: usize,
    pub warnings: Vec<RowError>,
}

impl From<RowError> for RowErrors {
    fn from(error: RowError) -> Self {
        Self { errors: vec![error], ..Self::default() }
    }
}

impl RowErrors {
    /// Adds an error that comes after all that are here.
    pub fn push(&mut self, error: RowError) {
        if self.errors.len() < MAX_ROW_ERRORS {
            self.errors.push(error);
        } else {
            self.unlisted += 1;
        }
    }

    pub fn warn(&mut self, warning: RowError) {
        match self.warnings.binary_search_by_key(&warning.cell, |other| other.cell) {
            Ok(at) if warning.line < self.warnings[at].line => self.warnings[at] = warning,
            Ok(_) => {}
            Err(at) => self.warnings.insert(at, warning),
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.errors.extend(other.errors);
        self.errors.sort_by_key(|error| error.line);
        self.unlisted += other.unlisted + self.errors.len().saturating_sub(MAX_ROW_ERRORS);
        self.errors.truncate(MAX_ROW_ERRORS);
        for warning in other.warnings {
            self.warn(warning);
        }
    }

    pub fn into_errors(mut self) -> Vec<RowError> {
        if self.unlisted > 0
            && let Some(last) = self.errors.last_mut()
        {
            last.message += &format!(" ({} later rows have errors too)", self.unlisted);
        }
        self.errors
    }
}
