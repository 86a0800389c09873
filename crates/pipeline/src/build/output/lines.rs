//! JSON with an entry to a line, which is small and easy to compare.

use std::io;

use serde::Serialize;
use serde_json::ser::Formatter;

/// Objects down to a depth of `deepest_broken` have each of their entries on a line.
pub fn to_lines(value: &impl Serialize, deepest_broken: usize) -> Vec<u8> {
    let (mut json, formatter) =
        (Vec::new(), EntryToALine { deepest_broken, depth: 0, has_entries: false });
    let mut serializer = serde_json::Serializer::with_formatter(&mut json, formatter);
    value.serialize(&mut serializer).expect("our own types can be serialised");
    json.push(b'\n');
    json
}

struct EntryToALine {
    deepest_broken: usize,
    depth: usize,
    has_entries: bool,
}

impl EntryToALine {
    fn new_line<W: io::Write + ?Sized>(&self, out: &mut W) -> io::Result<()> {
        write!(out, "\n{:1$}", "", 2 * self.depth)
    }
}

impl Formatter for EntryToALine {
    fn begin_object<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        (self.depth, self.has_entries) = (self.depth + 1, false);
        out.write_all(b"{")
    }

    fn begin_object_key<W: io::Write + ?Sized>(
        &mut self,
        out: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.has_entries = true;
        out.write_all(if first { b"" } else { b"," })?;
        if self.depth <= self.deepest_broken { self.new_line(out) } else { Ok(()) }
    }

    fn end_object<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        if std::mem::replace(&mut self.has_entries, true) && self.depth < self.deepest_broken {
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
