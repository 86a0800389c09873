//! The placement stage: each file is parsed by itself, so that an edit to one parses only that one.

use serde::{Deserialize, Serialize};

use super::memo::{Label, Step};
use super::source::with_sources;
use super::{Context, Stop};
use crate::cache::{Digest, encode};
use crate::diagnostic::Diagnostic;
use crate::import::csv;
use crate::project::SourceFile;

#[derive(Serialize, Deserialize)]
struct Inputs {
    file: Digest,
}

#[derive(Serialize, Deserialize)]
pub struct Parsed {
    /// The good rows.
    pub batch: Digest,
    pub objects: usize,
    /// The sprites that they name, each with its first line.
    pub sprites: Vec<(String, u32)>,
    faults: Vec<csv::Fault>,
}

impl Step for Inputs {
    const STAGE: &'static str = "placements";
    const VERSION: u32 = 1;
    type Output = Parsed;

    fn blobs(parsed: &Parsed) -> Vec<Digest> {
        vec![parsed.batch]
    }
}

/// Parses a file, and lists the faults of its rows.
pub fn parse(context: &Context<'_>, file: &SourceFile) -> Result<(Parsed, Vec<Diagnostic>), Stop> {
    let mut parsed = with_sources(context, [file].into_iter(), |mut sources| {
        let source = sources.remove(0);
        let label = Label { name: &file.name, describe: &|_| vec!["the file changed".to_owned()] };
        context.memo(Some(label), &Inputs { file: source.digest }, || {
            let (batch, faults) = csv::read(&source.into_bytes(context)?);
            let (objects, sprites) = (batch.len(), batch.sprites());
            Ok(Parsed { batch: context.store.put(&encode(&batch))?, objects, sprites, faults })
        })
    })?
    .output;

    let bad_row = |csv::Fault { line, cell, message, hint }| {
        (line, cell, Diagnostic::error("bad-placement", message).hint(hint))
    };
    let mut faults: Vec<_> = parsed.faults.drain(..).map(bad_row).collect();
    let catalogue = &context.project.catalogue;
    let unknown = parsed
        .sprites
        .iter()
        .filter(|(name, _)| catalogue.frames_of(name).is_empty())
        .take(csv::MOST_FAULTS);
    faults.extend(unknown.filter_map(|(name, line)| Some((*line, None, catalogue.unknown(name)?))));
    Ok((parsed, quote(file, faults)))
}

/// Points each diagnostic at its line of a file, and at a cell if it has one.
pub fn quote(
    file: &SourceFile,
    mut faults: Vec<(u32, Option<usize>, Diagnostic)>,
) -> Vec<Diagnostic> {
    if faults.is_empty() {
        return Vec::new();
    }
    faults.sort_by_key(|(line, ..)| *line);
    let bytes = crate::disk::read(&file.path).unwrap_or_default();
    let mut lines = csv::lines(&bytes).zip(1..).peekable();
    let locate = |(line, cell, fault): (u32, Option<usize>, Diagnostic)| {
        while lines.next_if(|(_, number)| *number < line).is_some() {}
        let text = String::from_utf8_lossy(lines.peek().map_or(&[], |(text, _)| text));
        let marked = cell.and_then(|cell| csv::cell_span(&text, cell)).unwrap_or(0..text.len());
        fault.in_file(&file.name).on_line(line, &text, marked)
    };
    faults.into_iter().map(locate).collect()
}
