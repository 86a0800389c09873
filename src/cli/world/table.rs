//! Rows of results, for the commands that list something other than objects.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::row::Field;
use crate::cli::print;

/// Prints rows as CSV or JSON Lines, or only counts them.
pub struct Table<'a, W> {
    columns: &'a [&'a str],
    json: bool,
    count_only: bool,
    out: &'a mut W,
    rows: u64,
}

struct JsonRow<'a>(&'a [&'a str], &'a [Field<'a>]);

impl Serialize for JsonRow<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1))
    }
}

impl<'a, W: Write> Table<'a, W> {
    pub fn start(
        columns: &'a [&'a str],
        json: bool,
        count_only: bool,
        out: &'a mut W,
    ) -> io::Result<Self> {
        if !count_only && !json {
            writeln!(out, "{}", columns.join(","))?;
        }
        Ok(Self { columns, json, count_only, out, rows: 0 })
    }

    pub fn add(&mut self, fields: &[Field<'_>]) -> io::Result<()> {
        self.rows += 1;
        if self.count_only {
            Ok(())
        } else if self.json {
            print::json(self.out, &JsonRow(self.columns, fields))
        } else {
            Field::write_all(fields, self.out)?;
            writeln!(self.out)
        }
    }

    pub fn finish(self) -> io::Result<()> {
        if self.count_only { writeln!(self.out, "{}", self.rows) } else { Ok(()) }
    }
}
