//! `assetc world export`.

use std::collections::BTreeSet;
use std::io;
use std::io::{BufWriter, Write};

use assetc_pipeline::hints::counted;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::{Details, Object, Rect, Value};
use clap::ValueEnum;

use super::args::{ExportArgs, Format};
use super::geojson;
use super::objects::{COLUMNS, Row, beside_columns, write_cell};
use super::subject::Subject;
use crate::cli::destination::Destination;
use crate::cli::{Failure, Outcome, destination, print};

/// Spreadsheets have no more.
const MAX_COLUMNS: usize = 16_384;

pub fn run(subject: &Subject, args: &ExportArgs, out: &mut impl Write) -> Outcome {
    subject.warn_of_unknown_sprites(&args.filter);
    let by_extension = || match args.to.as_ref()?.extension()?.to_str()? {
        "json" => Some(Format::Geojson),
        extension => Format::from_str(extension, true).ok(),
    };
    let format = args.format.or(args.search.json.then_some(Format::Jsonl)).or_else(by_extension);
    let export = Export { subject, args, format: format.unwrap_or(Format::Csv) };
    let Some(to) = &args.to else { return export.write(out).map(drop) };

    let write = |file: &mut std::fs::File| {
        let mut file = BufWriter::new(file);
        let count = export.write(&mut file)?;
        Ok(file.flush().map(|()| count)?)
    };
    let destination = Destination::new(to, args.search.world.manifest.find().ok().as_deref())?;
    let count = destination.fill(write).map_err(|failure| match failure {
        Failure::Output(error) => destination::cannot_write(to, &error).into(),
        other => other,
    })?;
    Ok(writeln!(out, "Wrote {} to {}", counted(count, "object"), print::path(to))?)
}

struct Export<'a> {
    subject: &'a Subject,
    args: &'a ExportArgs,
    format: Format,
}

impl Export<'_> {
    /// Returns how many objects there were.
    fn each(
        &self,
        mut visit: impl FnMut(&Object<'_>, &Details<'_>) -> Outcome,
    ) -> Result<usize, Failure> {
        let (bad, mut count) = (|error| self.subject.error(error), 0);
        for object in
            self.args.filter.apply(self.subject.query(self.args.area.unwrap_or(Rect::EVERYWHERE)))
        {
            let object = object.map_err(bad)?;
            visit(&object, &object.details().map_err(bad)?)?;
            count += 1;
        }
        Ok(count)
    }

    fn write(&self, out: &mut impl Write) -> Result<usize, Failure> {
        match self.format {
            Format::Csv => self.write_csv(out),
            Format::Jsonl => {
                self.each(|object, details| Ok(Row::new(object, details).print(out, true)?))
            }
            Format::Geojson => {
                write!(out, r#"{{"type":"FeatureCollection","features":["#)?;
                let mut separator = "\n";
                let count = self.each(|object, details| {
                    out.write_all(std::mem::replace(&mut separator, ",\n").as_bytes())?;
                    let feature = geojson::feature(object, details, self.subject.world.y_axis());
                    Ok(serde_json::to_writer(&mut *out, &feature).map_err(io::Error::from)?)
                })?;
                writeln!(out, "\n]}}")?;
                Ok(count)
            }
        }
    }

    fn write_csv(&self, out: &mut impl Write) -> Result<usize, Failure> {
        let names = self.property_names()?;
        write!(out, "{}{}", if self.args.bom { "\u{feff}" } else { "" }, COLUMNS.join(","))?;
        names.iter().try_for_each(|name| write_cell(out, &beside_columns(name)))?;
        writeln!(out)?;
        self.each(|object, details| {
            let mut row = Row::new(object, details);
            row.write_columns(out)?;
            for name in &names {
                match row.properties.remove(&**name) {
                    None => write!(out, ",")?,
                    Some(Value::Text(text)) => write_cell(out, text)?,
                    Some(value) => write!(out, ",{}", serde_json::json!(value))?,
                }
            }
            if !row.properties.is_empty() {
                let error =
                    Diagnostic::error("bad-save", "the save gained a property during the export");
                return Err(error.hint("export it again").into());
            }
            Ok(writeln!(out)?)
        })
    }

    fn property_names(&self) -> Result<BTreeSet<String>, Failure> {
        let mut names = BTreeSet::new();
        self.each(|_, details| {
            for (name, _) in &details.properties {
                if !names.contains(*name) {
                    names.insert((*name).to_owned());
                }
            }
            if COLUMNS.len() + names.len() > MAX_COLUMNS {
                let message = format!("the properties need more than {MAX_COLUMNS} columns");
                return Err(Diagnostic::error("too-many-columns", message)
                    .hint("use `--format jsonl`")
                    .into());
            }
            Ok(())
        })?;
        Ok(names)
    }
}
