//! Diagnostics and warnings, with the place they come from and the way to fix them.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The build fails and publishes nothing.
    Error,
    /// The build goes on, unless warnings are denied.
    Warning,
}

/// One thing that is wrong with a project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the build.
    pub severity: Severity,
    /// A fixed name for this kind of error, such as `unknown-key`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// The file at error, relative to the manifest.
    pub file: Option<String>,
    /// The line in that file, from 1.
    pub line: Option<u32>,
    /// How to fix it.
    pub hint: Option<String>,
    /// The text of that line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Box<Excerpt>>,
}

/// A line of a user's file, and the part of it that is at error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Excerpt {
    /// The line, without its ending.
    pub text: String,
    /// The bytes of `text` to underline.
    pub marked: Range<usize>,
}

impl Diagnostic {
    /// An error that stops the build.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        let (severity, message) = (Severity::Error, message.into());
        Self { severity, code, message, file: None, line: None, hint: None, excerpt: None }
    }

    /// Something that is probably a mistake.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    /// Says how to fix it.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Names the file at error.
    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    /// Names the line that it is on.
    pub fn at_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Makes it a warning.
    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// Names the line at error, and quotes it.
    pub fn on_line(self, line: u32, text: &str, marked: Range<usize>) -> Self {
        let text = text.trim_end_matches(['\r', '\n']);
        let marked = marked.start.min(text.len())..marked.end.min(text.len());
        let marked = if text.get(marked.clone()).is_some() { marked } else { 0..text.len() };
        let excerpt = Some(Box::new(Excerpt { text: text.to_owned(), marked }));
        Self { line: Some(line), excerpt, ..self }
    }

    /// Whether it stops the build.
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
        self.hint.iter().try_for_each(|hint| write!(f, " ({hint})"))
    }
}

impl std::error::Error for Diagnostic {}
