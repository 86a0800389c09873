//! Text files of any size, in any encoding.

mod decode;
mod error;
mod segments;

use std::io;
use std::io::{BufRead, BufReader, Cursor, Read};

pub use self::decode::{Decoded, Encoding, InvalidText, UTF_8, decode, encoding_named};
pub use self::error::{MAX_ROW_ERRORS, Problem, RowError, RowErrors};
pub use self::segments::{Segment, Segments};

/// How much of a file is looked at to tell its format.
const HEAD_SIZE: u64 = 2 << 20;

/// A file that is being read, as valid UTF-8.
pub struct Text<'a> {
    /// The first 2 MiB.
    pub head: Vec<u8>,
    pub line_ending: u8,
    tail: Box<dyn Read + Send + 'a>,
}

impl<'a> Text<'a> {
    pub fn open(input: impl BufRead + Send + 'a, encoding: &'static Encoding) -> io::Result<Self> {
        let mut tail = Decoded::new(input, encoding);
        let mut head = Vec::new();
        tail.by_ref().take(HEAD_SIZE).read_to_end(&mut head)?;
        let line_ending =
            if head.contains(&b'\r') && !head.contains(&b'\n') { b'\r' } else { b'\n' };
        Ok(Self { head, line_ending, tail: Box::new(tail) })
    }

    /// The lines of the head, each with where it starts.
    pub fn first_lines(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let lines = self.head.split_inclusive(|&byte| byte == self.line_ending);
        let mut end = 0;
        lines.map(move |line| {
            let start = end;
            end += line.len();
            (start, line)
        })
    }

    /// The number of the line that a byte of the head is on.
    pub fn line_at(&self, byte: usize) -> u32 {
        1 + memchr::memchr_iter(self.line_ending, &self.head[..byte]).count() as u32
    }

    /// As much of each line as is worth quoting.
    pub fn lines(self) -> impl Iterator<Item = Vec<u8>> {
        const MAX_QUOTED: u64 = 1 << 16;
        let mut input = BufReader::new(Cursor::new(self.head).chain(self.tail));
        let mut is_within_line = false;
        std::iter::from_fn(move || {
            if is_within_line {
                input.skip_until(self.line_ending).ok()?;
            }
            let mut line = Vec::new();
            input.by_ref().take(MAX_QUOTED).read_until(self.line_ending, &mut line).ok()?;
            if line.is_empty() {
                return None;
            }
            is_within_line = line.pop_if(|last| *last == self.line_ending).is_none();
            Some(line)
        })
    }

    /// Cuts up the file from a byte of the head on. With a `separator`, quoted cells may span lines.
    pub fn segments(self, start: usize, separator: Option<u8>) -> Segments<impl Read + Send> {
        let line = self.line_at(start);
        let mut head = Cursor::new(self.head);
        head.set_position(start as u64);
        Segments::new(head.chain(self.tail), line, self.line_ending, separator)
    }
}
