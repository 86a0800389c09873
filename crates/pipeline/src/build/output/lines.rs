//! JSON with an entry to a line, which is small and easy to compare.

use std::io;

use serde::Serialize;
use serde_json::ser::Formatter;

/// Objects down to a depth of `max_depth` have each of their entries on a line.
pub fn to_lines(value: &impl Serialize, max_depth: usize, expected_size: usize) -> Vec<u8> {
    let mut json = Vec::with_capacity(expected_size);
    let formatter = LineFormatter { max_depth, depth: 0, has_entries: false };
    let mut serializer = serde_json::Serializer::with_formatter(&mut json, formatter);
    value.serialize(&mut serializer).expect("our own types can be serialised");
    json.push(b'\n');
    json
}

struct LineFormatter {
    max_depth: usize,
    depth: usize,
    has_entries: bool,
}

impl LineFormatter {
    fn new_line<W: io::Write + ?Sized>(&self, out: &mut W) -> io::Result<()> {
        out.write_all(b"\n")?;
        for _ in 0..self.depth {
            out.write_all(b"  ")?;
        }
        Ok(())
    }
}

impl Formatter for LineFormatter {
    fn begin_object<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        self.has_entries = false;
        out.write_all(b"{")
    }

    fn begin_object_key<W: io::Write + ?Sized>(
        &mut self,
        out: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.has_entries = true;
        out.write_all(if first { b"" } else { b"," })?;
        if self.depth <= self.max_depth { self.new_line(out) } else { Ok(()) }
    }

    fn end_object<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        if std::mem::replace(&mut self.has_entries, true) && self.depth < self.max_depth {
            self.new_line(out)?;
        }
        out.write_all(b"}")
    }

    fn begin_array<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(b"[")
    }

    fn end_array<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(b"]")
    }
}
