//! Text files of any size, in any encoding.

mod decode;
mod error;
mod stretches;

use std::io;
use std::io::{BufRead, BufReader, Cursor, Read};

pub use self::decode::{Decoded, Encoding, InvalidText, UTF_8, decode, encoding_named};
pub use self::error::{Complaint, MAX_ROW_ERRORS, RowError, RowErrors, complaint, row_error};
pub use self::stretches::{Stretch, Stretches};

/// How much of a file is looked at to tell its form.
const HEAD_SIZE: u64 = 2 << 20;

/// A file that is being read, as valid UTF-8.
pub struct Text<'a> {
    pub head: Vec<u8>,
    /// What ends its lines.
    pub ending: u8,
    tail: Box<dyn Read + Send + 'a>,
}

impl<'a> Text<'a> {
    pub fn open(input: impl BufRead + Send + 'a, encoding: &'static Encoding) -> io::Result<Self> {
        let mut tail = Decoded::new(input, encoding);
        let mut head = Vec::new();
        tail.by_ref().take(HEAD_SIZE).read_to_end(&mut head)?;
        let ending = if head.contains(&b'\r') && !head.contains(&b'\n') { b'\r' } else { b'\n' };
        Ok(Self { head, ending, tail: Box::new(tail) })
    }

    /// The lines of the head, each with where it starts.
    pub fn first_lines(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let lines = self.head.split_inclusive(|&byte| byte == self.ending);
        lines.scan(0, |start, line| Some((std::mem::replace(start, *start + line.len()), line)))
    }

    /// The number of the line that a byte of the head is on.
    pub fn line_at(&self, byte: usize) -> u32 {
        1 + memchr::memchr_iter(self.ending, &self.head[..byte]).count() as u32
    }

    /// As much of each line as is worth quoting.
    pub fn lines(self) -> impl Iterator<Item = Vec<u8>> {
        let (mut input, mut is_within_line) =
            (BufReader::new(Cursor::new(self.head).chain(self.tail)), false);
        std::iter::from_fn(move || {
            is_within_line.then(|| input.skip_until(self.ending)).transpose().ok()?;
            let mut line = Vec::new();
            input
                .by_ref()
                .take(1 << 16)
                .read_until(self.ending, &mut line)
                .ok()
                .filter(|length| *length > 0)?;
            is_within_line = line.pop_if(|last| *last == self.ending).is_none();
            Some(line)
        })
    }

    /// All from a byte of the head on. With a `separator`, quoted cells may span lines.
    pub fn stretches(self, start: usize, separator: Option<u8>) -> Stretches<impl Read + Send> {
        let line = self.line_at(start);
        let mut head = Cursor::new(self.head);
        head.set_position(start as u64);
        Stretches::new(head.chain(self.tail), line, self.ending, separator)
    }
}
