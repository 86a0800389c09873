//! What is wrong with the lines of a file.

use serde::{Deserialize, Serialize};

/// The faults of one file that are listed before the rest are only counted.
pub const MOST_FAULTS: usize = 1000;

/// Something wrong on a line. It holds no file name, so that it can be cached by content.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fault {
    pub line: u32,
    /// The cell at fault, if one is.
    pub cell: Option<usize>,
    pub message: String,
    pub hint: String,
}

/// A message and a hint.
pub type Complaint = (String, String);

pub fn complaint(message: impl Into<String>, hint: impl Into<String>) -> Complaint {
    (message.into(), hint.into())
}

pub fn fault(line: u32, cell: Option<usize>, (message, hint): Complaint) -> Fault {
    Fault { line, cell, message, hint }
}

/// The first errors of a file, how many more there are, and the first warning of each column.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Faults {
    errors: Vec<Fault>,
    unlisted: usize,
    pub warnings: Vec<Fault>,
}

impl Faults {
    /// Adds an error that comes after all that are here.
    pub fn push(&mut self, error: Fault) {
        match self.errors.len() < MOST_FAULTS {
            true => self.errors.push(error),
            false => self.unlisted += 1,
        }
    }

    pub fn warn(&mut self, warning: Fault) {
        match self.warnings.binary_search_by_key(&warning.cell, |other| other.cell) {
            Ok(at) if warning.line < self.warnings[at].line => self.warnings[at] = warning,
            Ok(_) => {}
            Err(at) => self.warnings.insert(at, warning),
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.errors.extend(other.errors);
        self.errors.sort_by_key(|fault| fault.line);
        self.unlisted += other.unlisted + self.errors.len().saturating_sub(MOST_FAULTS);
        self.errors.truncate(MOST_FAULTS);
        other.warnings.into_iter().for_each(|warning| self.warn(warning));
    }

    pub fn into_errors(mut self) -> Vec<Fault> {
        if let Some(last) = self.errors.last_mut().filter(|_| self.unlisted > 0) {
            last.message += &format!(" ({} later rows have faults too)", self.unlisted);
        }
        self.errors
    }
}
