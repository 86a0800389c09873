//! The text of an editor's file, and places in it.

use std::borrow::Cow;

use assetc_runtime::diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

use super::Result;
use crate::import::text::UTF_8;
use crate::import::{refuse_lfs_pointer, text};

/// Lines are counted in blocks of this many bytes, since a map may have a line for each cell.
const BLOCK_SIZE: usize = 512;
/// A parsed element takes about 100 bytes.
const MAX_XML_NODES: u32 = 1 << 24;

/// A position to report an error at, after the file's text has been dropped.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FileLine {
    pub file: String,
    pub line: u32,
}

impl FileLine {
    pub fn locate(&self, error: Diagnostic) -> Diagnostic {
        error.in_file(&self.file).at_line(self.line)
    }

    pub fn error(&self, message: impl Into<String>, hint: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::error("bad-level", message).hint(hint))
    }
}

pub struct Source<'a> {
    pub name: &'a str,
    pub text: Cow<'a, str>,
    /// The line that each block starts in.
    block_lines: Vec<u32>,
}

impl<'a> Source<'a> {
    pub fn decode(name: &'a str, bytes: &'a [u8]) -> Result<Self> {
        refuse_lfs_pointer(bytes).map_err(|error| error.in_file(name))?;
        if bytes.trim_ascii().is_empty() {
            let error = Diagnostic::error("bad-level", "this file is empty");
            return Err(error.in_file(name).hint("save it again from its editor"));
        }
        let error = |line: u32, message: String| {
            let hint = if bytes.starts_with(b"<") {
                r#"save the file as UTF-8, or name its encoding, as in `<?xml version="1.0" encoding="windows-1252"?>`"#
            } else {
                "save the file as UTF-8"
            };
            FileLine { file: name.to_owned(), line }.error(message, hint)
        };
        let encoding = match declared_encoding(bytes) {
            None => UTF_8,
            Some(label) => match text::encoding_named(label) {
                // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
                Some(encoding) => encoding.output_encoding(),
                None => return Err(error(1, format!("there is no encoding `{label:.40}`"))),
            },
        };
        let text = text::decode(bytes, encoding)
            .map_err(|invalid| error(invalid.line, invalid.to_string()))?;
        let mut block_lines = vec![1];
        let mut line = 1u32;
        for block in text.as_bytes().chunks(BLOCK_SIZE) {
            line = line.saturating_add(count_line_feeds(block));
            block_lines.push(line);
        }
        let source = Self { name, block_lines, text };
        if let Some(offset) = source.text.find('\0') {
            let message = "this is not text: it has zero bytes in it".to_owned();
            return Err(error(source.line_of(offset), message));
        }
        Ok(source)
    }

    pub fn xml(&self) -> Result<roxmltree::Document<'_>> {
        // Early versions of Tiled wrote a DOCTYPE. Nothing that one names is fetched.
        let options = roxmltree::ParsingOptions {
            allow_dtd: true,
            nodes_limit: MAX_XML_NODES,
            ..Default::default()
        };
        roxmltree::Document::parse_with_options(&self.text, options).map_err(|error| {
            use roxmltree::Error::{NodesLimitReached, UnclosedRootNode, UnexpectedEndOfStream};
            let line = match error {
                NodesLimitReached => {
                    let message = "this file has more than the limit of about 8 million elements";
                    let hint = "choose CSV or Base64 as the map's layer format, or split the map";
                    return FileLine { file: self.name.to_owned(), line: 1 }.error(message, hint);
                }
                UnclosedRootNode | UnexpectedEndOfStream => self.line_of(self.text.len()),
                _ => error.pos().row,
            };
            self.syntax_error("XML", &error, line as usize, error.pos().col as usize)
        })
    }

    pub fn json<'s, T: Deserialize<'s>>(&'s self) -> Result<T> {
        serde_json::from_str(&self.text)
            .map_err(|error| self.syntax_error("JSON", &error, error.line(), error.column()))
    }

    fn syntax_error(
        &self,
        format: &str,
        cause: &dyn std::error::Error,
        line: usize,
        column: usize,
    ) -> Diagnostic {
        let hint = if self.text.contains("\n<<<<<<< ") {
            "resolve the merge conflict in this file"
        } else {
            "fix it, or restore the file from a copy that its editor opens"
        };
        let error =
            Diagnostic::error("bad-level", format!("this is not a level's {format}: {cause}"));
        let start: usize =
            self.text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        self.locate(error.hint(hint), start + column.saturating_sub(1))
    }

    /// Where a slice of the text starts.
    pub fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    pub fn line_of(&self, offset: usize) -> u32 {
        let block = offset / BLOCK_SIZE;
        let before = &self.text.as_bytes()[block * BLOCK_SIZE..offset];
        self.block_lines[block].saturating_add(count_line_feeds(before))
    }

    /// Quotes only what is near, since a minified file is one long line.
    pub fn locate(&self, error: Diagnostic, offset: usize) -> Diagnostic {
        const CONTEXT_BYTES: usize = 100;
        let text = &*self.text;
        let offset = text.floor_char_boundary(offset);
        let line = self.line_of(offset);
        let mut start = text.floor_char_boundary(offset.saturating_sub(CONTEXT_BYTES));
        start += text[start..offset].rfind('\n').map_or(0, |end| end + 1);
        let near = &text[start..text.floor_char_boundary(offset + CONTEXT_BYTES)];
        let quoted = near.lines().next().unwrap_or_default();
        error.in_file(self.name).on_line(line, quoted, offset - start..quoted.len())
    }
}

fn count_line_feeds(bytes: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', bytes).count() as u32
}

/// The encoding that an XML declaration names.
fn declared_encoding(bytes: &[u8]) -> Option<&str> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let rest = &declaration[memchr::memmem::find(declaration, b"encoding")?..];
    let label = rest.split(|byte| b"\"'".contains(byte)).nth(1)?;
    str::from_utf8(label).ok()
}
