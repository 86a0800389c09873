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
use super::open_world::OpenWorld;
use super::row::{COLUMNS, Row, column_names, property_column, write_field};
use crate::cli::destination::Destination;
use crate::cli::{CommandResult, Failure, destination, print};

/// The most columns that a spreadsheet can have.
const MAX_COLUMNS: usize = 16_384;

pub fn run(opened: &OpenWorld, args: &ExportArgs, out: &mut impl Write) -> CommandResult {
    opened.warn_about_unknown_sprites(&args.filter);
    let export = Export { opened, args, format: choose_format(args) };
    let Some(to) = &args.to else { return export.write(out).map(drop) };

    let write = |file: &mut std::fs::File| {
        let mut file = BufWriter::new(file);
        let count = export.write(&mut file)?;
        file.flush()?;
        Ok(count)
    };
    let destination = Destination::new(to, args.search.world.manifest.find().ok().as_deref())?;
    let count = destination.fill(write).map_err(|failure| match failure {
        Failure::Output(error) => destination::cannot_write(to, &error).into(),
        other => other,
    })?;
    Ok(writeln!(out, "Wrote {} to {}", counted(count, "object"), print::path(to))?)
}

fn choose_format(args: &ExportArgs) -> Format {
    if let Some(format) = args.format {
        return format;
    }
    if args.search.json {
        return Format::Jsonl;
    }
    match args.to.as_ref().and_then(|to| to.extension()?.to_str()) {
        Some("json") => Format::Geojson,
        Some(extension) => Format::from_str(extension, true).unwrap_or(Format::Csv),
        None => Format::Csv,
    }
}

struct Export<'a> {
    opened: &'a OpenWorld,
    args: &'a ExportArgs,
    format: Format,
}

impl Export<'_> {
    /// Calls `visit` with each object to export, and returns how many there were.
    fn visit_objects(
        &self,
        mut visit: impl FnMut(&Object<'_>, &Details<'_>) -> CommandResult,
    ) -> Result<usize, Failure> {
        let mut count = 0;
        let area = self.args.area.unwrap_or(Rect::EVERYWHERE);
        for object in self.args.filter.apply(self.opened.query(area)) {
            let object = object.map_err(|error| self.opened.error(error))?;
            let details = object.details().map_err(|error| self.opened.error(error))?;
            visit(&object, &details)?;
            count += 1;
        }
        Ok(count)
    }

    fn write(&self, out: &mut impl Write) -> Result<usize, Failure> {
        match self.format {
            Format::Csv => self.write_csv(out),
            Format::Jsonl => self
                .visit_objects(|object, details| Ok(Row::new(object, details).print(out, true)?)),
            Format::Geojson => {
                write!(out, r#"{{"type":"FeatureCollection","features":["#)?;
                let mut separator = "\n";
                let count = self.visit_objects(|object, details| {
                    out.write_all(separator.as_bytes())?;
                    separator = ",\n";
                    let feature = geojson::feature(object, details, self.opened.world.y_axis());
                    Ok(serde_json::to_writer(&mut *out, &feature).map_err(io::Error::from)?)
                })?;
                writeln!(out, "\n]}}")?;
                Ok(count)
            }
        }
    }

    fn write_csv(&self, out: &mut impl Write) -> Result<usize, Failure> {
        let names = self.property_names()?;
        write!(out, "{}{}", if self.args.bom { "\u{feff}" } else { "" }, column_names())?;
        for name in &names {
            write_field(out, &property_column(name))?;
        }
        writeln!(out)?;
        self.visit_objects(|object, details| {
            let mut row = Row::new(object, details);
            row.write_columns(out)?;
            for name in &names {
                match row.properties.remove(&**name) {
                    None => write!(out, ",")?,
                    Some(Value::Text(text)) => write_field(out, text)?,
                    Some(value) => write!(out, ",{}", serde_json::json!(value))?,
                }
            }
            if !row.properties.is_empty() {
                let message = "the save gained a property during the export";
                return Err(Diagnostic::error("bad-save", message).hint("export it again").into());
            }
            Ok(writeln!(out)?)
        })
    }

    fn property_names(&self) -> Result<BTreeSet<String>, Failure> {
        let mut names = BTreeSet::new();
        self.visit_objects(|_, details| {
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
