//! Errors and warnings, each with its location and a hint on how to fix it.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The build fails and publishes nothing.
    Error,
    /// The build continues, unless warnings are denied.
    Warning,
}

/// An error or a warning about a project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether this is an error or a warning.
    pub severity: Severity,
    /// A stable name for this kind of problem, such as `unknown-key`.
    pub code: &'static str,
    /// A description of what is wrong.
    pub message: String,
    /// The file that has the problem, relative to the manifest.
    pub file: Option<String>,
    /// The line number in that file, counted from 1.
    pub line: Option<u32>,
    /// Advice on how to fix the problem.
    pub hint: Option<String>,
    /// The text of that line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Box<Excerpt>>,
}

/// A line of a user's file, and the part of it that is wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Excerpt {
    /// The line, without its ending.
    pub text: String,
    /// The bytes of `text` to underline.
    pub marked: Range<usize>,
}

impl Diagnostic {
    /// Creates an error, which stops the build.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            file: None,
            line: None,
            hint: None,
            excerpt: None,
        }
    }

    /// Creates a warning about something that is probably a mistake.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    /// Adds advice on how to fix the problem.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Sets the file that has the problem.
    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    /// Sets the line number.
    pub fn at_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Turns the diagnostic into a warning.
    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// Sets the line number and quotes the line's `text`, with the `marked` bytes underlined.
    pub fn on_line(self, line: u32, text: &str, marked: Range<usize>) -> Self {
        let text = text.trim_end_matches(['\r', '\n']);
        let marked = marked.start.min(text.len())..marked.end.min(text.len());
        let marked = if text.get(marked.clone()).is_some() { marked } else { 0..text.len() };
        let excerpt = Some(Box::new(Excerpt { text: text.to_owned(), marked }));
        Self { line: Some(line), excerpt, ..self }
    }

    /// Returns true for an error, and false for a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        f.write_str(&self.message)?;
        if let Some(hint) = &self.hint {
            write!(f, " ({hint})")?;
        }
        Ok(())
    }
}

impl std::error::Error for Diagnostic {}
