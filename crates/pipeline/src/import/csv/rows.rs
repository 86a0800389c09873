//! Text becomes rows of cells, each with its line.

use std::io::{Chain, Read};

use csv::{ByteRecord, StringRecord};

use crate::import::text::{Problem, RowError};

/// Where cell number `cell` lies in a line.
pub fn cell_span(line: &str, cell: usize, separator: u8) -> Option<std::ops::Range<usize>> {
    let mut quoted = false;
    let mut cells = line.split(|c| {
        quoted ^= c == '"';
        c == char::from(separator) && !quoted
    });
    let start = cells.by_ref().take(cell).map(|cell| cell.len() + 1).sum();
    Some(start..start + cells.next()?.len())
}

/// The rows that have anything in them, each with the line that it starts on.
pub struct Rows<'a> {
    bytes: &'a [u8],
    reader: csv::Reader<Chain<&'a [u8], &'a [u8]>>,
    record: Option<StringRecord>,
    line_ending: u8,
    separator: u8,
    /// The offset and the line of the last row. The reader's own count is wrong after a blank line.
    last_start: usize,
    last_line: u32,
}

impl<'a> Rows<'a> {
    pub fn new(bytes: &'a [u8], first_line: u32, line_ending: u8, separator: u8) -> Self {
        // Shown one byte first, the reader does not take a segment for a file and drop a BOM from it.
        let (first, rest) = bytes.split_at(bytes.len().min(1));
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator);
        let reader = builder.from_reader(first.chain(rest));
        Self {
            bytes,
            reader,
            record: None,
            line_ending,
            separator,
            last_start: 0,
            last_line: first_line,
        }
    }

    /// How many bytes the rows so far took.
    pub fn consumed(&self) -> usize {
        self.reader.position().byte() as usize
    }

    pub fn next(&mut self) -> Option<Result<(u32, &StringRecord), RowError>> {
        let mut record =
            self.record.take().map_or_else(ByteRecord::new, StringRecord::into_byte_record);
        let start = loop {
            let start = self.consumed();
            if !self.reader.read_byte_record(&mut record).ok()? {
                return None;
            }
            if !record.as_slice().trim_ascii().is_empty() {
                break start
                    + self.bytes[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            }
        };
        let since_last = &self.bytes[self.last_start..start];
        let lines = since_last.iter().filter(|&&byte| byte == self.line_ending).count();
        let line = self.last_line.saturating_add(lines as u32);
        self.last_start = start;
        self.last_line = line;

        // An open quote would silently swallow the rows after it.
        let text = &self.bytes[start..self.consumed()];
        let is_unended =
            start + text.len() == self.bytes.len() && !text.ends_with(&[self.line_ending]);
        let could_swallow = record.as_slice().contains(&self.line_ending) || is_unended;
        if could_swallow && !quotes_close(text, self.separator) {
            let hint = "close it at the end of the cell; within a quoted cell, write a quote twice";
            return Some(Err(
                Problem::new("a quote opens here and never closes", hint).at_line(line)
            ));
        }
        // Only the end of a file's head can be invalid, where it cuts a character in two.
        let record = StringRecord::from_byte_record(record).ok()?;
        Some(Ok((line, self.record.insert(record))))
    }
}

/// Whether each cell of a row that starts with a quote also ends with one.
fn quotes_close(mut row: &[u8], separator: u8) -> bool {
    loop {
        let is_quoted = row.starts_with(b"\"");
        // Two quotes in a row close the text and open it again.
        while let Some(text) = row.strip_prefix(b"\"") {
            let Some(end) = text.iter().position(|&byte| byte == b'"') else { return false };
            row = &text[end + 1..];
        }
        let end = row.iter().position(|&byte| byte == separator).unwrap_or(row.len());
        if is_quoted && !row[..end].trim_ascii().is_empty() {
            return false;
        }
        let Some(rest) = row.get(end + 1..) else { return true };
        row = rest;
    }
}

/// A cell's text. The reader leaves the quotes on one that has a space before them.
pub fn cell_text(cell: &str) -> &str {
    match cell.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        [b' ' | b'\t', ..] => {
            let quoted = cell.trim().strip_prefix('"').and_then(|text| text.strip_suffix('"'));
            quoted.unwrap_or(cell).trim()
        }
        _ => cell.trim(),
    }
}

/// Whether a cell has a space before its quote, and more to it than [`cell_text`] can fix.
pub fn is_misquoted(cell: &str) -> bool {
    cell.starts_with([' ', '\t'])
        && cell.trim_start().starts_with('"')
        && cell_text(cell).contains('"')
}
