//! What is wrong with the lines of a file.

use serde::{Deserialize, Serialize};

/// The errors of one file that are listed before the rest are only counted.
pub const MAX_ROW_ERRORS: usize = 1000;

/// Something wrong on a line. It holds no file name, so that it can be cached by content.
#[derive(Clone, Serialize, Deserialize)]
pub struct RowError {
    pub line: u32,
    /// The cell at error, if one is.
    pub cell: Option<usize>,
    pub message: String,
    pub hint: String,
}

/// A message and a hint.
pub type Complaint = (String, String);

pub fn complaint(message: impl Into<String>, hint: impl Into<String>) -> Complaint {
    (message.into(), hint.into())
}

pub fn row_error(line: u32, cell: Option<usize>, (message, hint): Complaint) -> RowError {
    RowError { line, cell, message, hint }
}

/// The first errors of a file, how many more there are, and the first warning of each column.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RowErrors {
    errors: Vec<RowError>,
    unlisted: usize,
    pub warnings: Vec<RowError>,
}

impl RowErrors {
    /// Adds an error that comes after all that are here.
    pub fn push(&mut self, error: RowError) {
        match self.errors.len() < MAX_ROW_ERRORS {
            true => self.errors.push(error),
            false => self.unlisted += 1,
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
        other.warnings.into_iter().for_each(|warning| self.warn(warning));
    }

    pub fn into_errors(mut self) -> Vec<RowError> {
        if let Some(last) = self.errors.last_mut().filter(|_| self.unlisted > 0) {
            last.message += &format!(" ({} later rows have errors too)", self.unlisted);
        }
        self.errors
    }
}
