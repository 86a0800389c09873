//! Files with one object to a row: CSV and JSON Lines.

use std::io;
use std::io::{BufRead, BufReader, Read};
use std::sync::Mutex;

use rayon::prelude::*;

use super::csv::{DecimalMark, Evidence, Table};
use super::jsonl;
use super::text::{Encoding, InvalidText, Problem, RowError, RowErrors, Segment, Text, UTF_8};
use crate::world_writer::Batch;

const CSV_ENCODING_HINT: &str = "save the file as UTF-8, or give its world the `encoding` that all its CSV files have, \
                              such as \"windows-1252\", \"windows-1251\" or \"shift_jis\"";

pub struct ParsedFile<T> {
    /// What was made of each batch, in the order of the file.
    pub kept: Vec<T>,
    pub errors: RowErrors,
    /// Set if the file proved to have another decimal mark than it was read with, and that matters.
    pub reread_with: Option<DecimalMark>,
}

enum Format {
    Csv(Table),
    JsonLines,
}

/// Parses a file on all cores. Each batch of good rows, with their lines as their origins, goes to
/// `keep`. Without a `decimal` mark, the likeliest is taken.
pub fn read<T: Send>(
    input: impl Read + Send,
    csv_encoding: &'static Encoding,
    decimal: Option<DecimalMark>,
    keep: impl Fn(Batch) -> T + Sync,
) -> io::Result<ParsedFile<T>> {
    let mut input = BufReader::with_capacity(64 << 10, input);
    if let Some(problem) = not_text(input.fill_buf()?) {
        return Ok(ParsedFile::failed(problem.at_line(1)));
    }
    let hint =
        if is_json(input.fill_buf()?) { "save the file as UTF-8" } else { CSV_ENCODING_HINT };
    let parsed = open(input, csv_encoding).and_then(|text| parse(text, decimal, keep));
    parsed.or_else(|error| {
        let invalid: InvalidText = error.downcast()?;
        let problem = Problem::new(invalid.to_string(), hint);
        Ok(ParsedFile::failed(problem.at_line(invalid.line)))
    })
}

/// JSON has no other encoding than Unicode, so `csv_encoding` does not apply to it.
pub fn open<'a>(
    mut input: impl BufRead + Send + 'a,
    csv_encoding: &'static Encoding,
) -> io::Result<Text<'a>> {
    let encoding = if is_json(input.fill_buf()?) { UTF_8 } else { csv_encoding };
    Text::open(input, encoding)
}

fn is_json(start: &[u8]) -> bool {
    start.trim_ascii_start().starts_with(b"{")
}

impl<T> ParsedFile<T> {
    fn failed(error: RowError) -> Self {
        Self { kept: Vec::new(), errors: error.into(), reread_with: None }
    }
}

fn parse<T: Send>(
    text: Text<'_>,
    decimal: Option<DecimalMark>,
    keep: impl Fn(Batch) -> T + Sync,
) -> io::Result<ParsedFile<T>> {
    let format = match detect_format(&text) {
        Ok(format) => format,
        Err(error) => return Ok(ParsedFile::failed(error)),
    };
    let segments = match &format {
        Format::Csv(table) => text.segments(table.start, Some(table.separator)),
        Format::JsonLines => text.segments(0, None),
    };
    let decimal = match &format {
        Format::Csv(table) => decimal.unwrap_or(DecimalMark::usual_with(table.separator)),
        Format::JsonLines => DecimalMark::Point,
    };
    let totals = Mutex::new((RowErrors::default(), Evidence::default()));
    let parse = |(index, segment): (usize, io::Result<Segment>)| {
        let (batch, errors, evidence) = format.parse(&segment?, decimal);
        let kept = keep(batch);
        let (all_errors, all_evidence) = &mut *totals.lock().expect("nothing panics with the lock");
        all_errors.merge(errors);
        all_evidence.merge(evidence);
        Ok((index, kept))
    };
    let mut kept = segments.enumerate().par_bridge().map(parse).collect::<io::Result<Vec<_>>>()?;
    kept.sort_unstable_by_key(|(index, _)| *index);

    let (errors, evidence) = totals.into_inner().expect("nothing panics with the lock");
    let reread_with = match &format {
        Format::Csv(table) => evidence.corrected_mark(decimal, table.separator),
        Format::JsonLines => None,
    };
    Ok(ParsedFile { kept: kept.into_iter().map(|(_, kept)| kept).collect(), errors, reread_with })
}

impl Format {
    fn parse(&self, segment: &Segment, decimal: DecimalMark) -> (Batch, RowErrors, Evidence) {
        let mut batch = Batch::default();
        if segment.is_cut_short {
            let hint = match self {
                Self::Csv(_) => "look for a quote that opens here and never closes",
                Self::JsonLines => "put each object on a line of its own",
            };
            let problem = Problem::new("this row is longer than the limit of 64 MiB", hint);
            return (batch, problem.at_line(segment.first_line).into(), Evidence::default());
        }
        let (errors, evidence) = match self {
            Self::Csv(table) => table.parse(segment, decimal, &mut batch),
            Self::JsonLines => (jsonl::parse(segment, &mut batch), Evidence::default()),
        };
        (batch, errors, evidence)
    }
}

fn detect_format(text: &Text<'_>) -> Result<Format, RowError> {
    let refuse = |message, hint| Err(Problem::new(message, hint).at_line(1));
    if text.head.iter().take(16).any(|&byte| byte == 0) {
        let hint = "save the file as UTF-8, or give its world the `encoding` that it has, such as \"utf-16le\"";
        return refuse("this is not text: it has zero bytes in it", hint);
    }
    let lines = text.first_lines().map(|(_, line)| line.trim_ascii());
    let lines: Vec<_> = lines.filter(|line| !line.is_empty()).take(3).collect();
    let no_header = match lines[..] {
        [] => return refuse("this file is empty", "start it with the header `sprite,x,y`"),
        [[b'{', .., b'}'], ..] => return Ok(Format::JsonLines),
        _ => match Table::find(text) {
            Ok(table) => return Ok(Format::Csv(table)),
            Err(error) => error,
        },
    };
    match lines[0] {
        [b'<', ..] => {
            refuse("this is XML, not CSV or JSON Lines", "if it is a Tiled map, name it `.tmx`")
        }
        [b'{' | b'['] | [b'{', .., b'['] | [b'[', b'{' | b']', ..] => refuse(
            "this is one JSON document, where JSON Lines has one object on each line",
            "for a list of objects, `jq -c '.[]'` writes that",
        ),
        _ if lines.iter().any(|line| line.starts_with(b"{")) => Ok(Format::JsonLines),
        _ => Err(no_header),
    }
}

fn not_text(head: &[u8]) -> Option<Problem> {
    if let Err(pointer) = super::refuse_lfs_pointer(head) {
        return Some(Problem::new(pointer.message, pointer.hint.unwrap_or_default()));
    }
    if head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xD0\xCF\x11\xE0") {
        let message = "this is a workbook (.xlsx, .xls or .ods) or an archive, not text";
        return Some(Problem::new(message, "save the sheet as CSV, and name that in `placements`"));
    }
    None
}
