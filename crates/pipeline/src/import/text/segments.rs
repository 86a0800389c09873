//! A file of any size is cut between rows into segments, which are parsed in parallel.

use std::io;
use std::io::Read;

use memchr::{memchr, memchr_iter, memrchr};

const SEGMENT_SIZE: usize = 2 << 20;
/// Past this, the rest of the file is most likely within a quote that was never closed.
const MAX_ROW_LENGTH: usize = 64 << 20;

pub struct Segment {
    pub bytes: Vec<u8>,
    pub first_line: u32,
    pub line_ending: u8,
    /// Whether this is only the start of one row, which is too long. No segment follows it.
    pub is_cut_short: bool,
}

pub struct Segments<R> {
    /// None after the end.
    input: Option<R>,
    rest: Vec<u8>,
    line: u32,
    line_ending: u8,
    /// The separator of CSV cells, whose quotes may hold line endings. None for JSON Lines.
    separator: Option<u8>,
}

impl<R: Read> Segments<R> {
    pub fn new(input: R, line: u32, line_ending: u8, separator: Option<u8>) -> Self {
        Self { input: Some(input), rest: Vec::new(), line, line_ending, separator }
    }

    /// Even an empty file has one segment.
    fn read(&mut self, mut input: R) -> io::Result<Segment> {
        let mut bytes = std::mem::take(&mut self.rest);
        loop {
            bytes.reserve(SEGMENT_SIZE);
            let is_last =
                input.by_ref().take(SEGMENT_SIZE as u64).read_to_end(&mut bytes)? < SEGMENT_SIZE;
            let first_line = self.line;
            let line_ending = self.line_ending;
            let end = match self.separator {
                _ if is_last => None,
                Some(separator) => end_of_last_row(&bytes, line_ending, separator),
                None => memrchr(line_ending, &bytes).map(|at| at + 1),
            };
            match end {
                Some(end) => {
                    self.rest = bytes.split_off(end);
                    self.input = Some(input);
                    self.line =
                        first_line.saturating_add(memchr_iter(line_ending, &bytes).count() as u32);
                }
                None if !is_last && bytes.len() <= MAX_ROW_LENGTH => continue,
                None => {}
            }
            let is_cut_short = !is_last && self.input.is_none();
            return Ok(Segment { bytes, first_line, line_ending, is_cut_short });
        }
    }
}

impl<R: Read> Iterator for Segments<R> {
    type Item = io::Result<Segment>;

    fn next(&mut self) -> Option<Self::Item> {
        self.input.take().map(|input| self.read(input))
    }
}

/// Just past the last line ending that is not within quotes. A quote opens only at a cell's start.
fn end_of_last_row(bytes: &[u8], line_ending: u8, separator: u8) -> Option<usize> {
    let quote_from = |at: usize| memchr(b'"', &bytes[at..]).map(|offset| at + offset);
    let mut at = 0;
    let mut end = None;
    loop {
        let quote = quote_from(at);
        let plain = &bytes[at..quote.unwrap_or(bytes.len())];
        end = memrchr(line_ending, plain).map(|offset| at + offset + 1).or(end);
        let Some(quote) = quote else { return end };
        at = quote + 1;
        let mut is_open =
            bytes[..quote].last().is_none_or(|byte| [separator, b'\r', b'\n'].contains(byte));
        while is_open {
            let Some(quote) = quote_from(at) else { return end };
            is_open = bytes.get(quote + 1) == Some(&b'"');
            at = quote + 1 + usize::from(is_open);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cut_falls_where_the_parser_ends_a_row() {
        let rows = |bytes: &[u8]| {
            let reader =
                csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(bytes);
            reader.into_byte_records().map(Result::unwrap).collect::<Vec<_>>()
        };
        let mut rng = fastrand::Rng::with_seed(1);
        let mut cuts = 0;
        for _ in 0..3000 {
            let text: Vec<u8> = (0..30).map(|_| b"aa \"\",,\n\n\r"[rng.usize(..10)]).collect();
            if let Some(end) = super::end_of_last_row(&text[..rng.usize(..30)], b'\n', b',') {
                assert_eq!([rows(&text[..end]), rows(&text[end..])].concat(), rows(&text));
                cuts += 1;
            }
        }
        assert!(cuts > 2000);
    }
}
