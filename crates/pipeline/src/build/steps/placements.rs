//! The placement stage: each file is parsed by itself, so that an edit to one parses only that one.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::sync::Mutex;

use assetc_runtime::diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::build::engine::context::{Context, Stop};
use crate::build::engine::explain::Change;
use crate::build::engine::memo::{Label, Step};
use crate::build::engine::source::unreadable;
use crate::cache::{Digest, Store, encode};
use crate::import::text::{Encoding, MAX_ROW_ERRORS, RowError, RowErrors, Text};
use crate::import::{csv, placements};
use crate::project::SourceFile;
use crate::world_writer::Batch;

#[derive(Serialize, Deserialize)]
struct Inputs {
    file: Digest,
    encoding: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Parsed {
    /// The good rows.
    pub batches: Vec<Digest>,
    pub objects: usize,
    /// The sprites that they name, each with its first line.
    pub sprites: Vec<(String, u32)>,
    errors: RowErrors,
}

impl Step for Inputs {
    const STAGE: &'static str = "placements";
    const VERSION: u32 = 4;
    type Output = Parsed;

    fn blobs(parsed: &Parsed) -> Vec<Digest> {
        parsed.batches.clone()
    }

    fn validate(&self, parsed: &Parsed, store: &Store) -> bool {
        let bytes: Option<u64> = parsed.batches.iter().map(|&batch| store.size_of(batch)).sum();
        bytes.is_some_and(|bytes| parsed.objects as u64 <= bytes)
    }
}

/// Parses a file, and lists the errors of its rows.
pub fn parse(
    context: &Context<'_>,
    file: &SourceFile,
    encoding: &'static Encoding,
) -> Result<(Parsed, Vec<Diagnostic>), Stop> {
    let describe = |change: &Change| match change.path()[..] {
        ["file"] => "the file changed".to_owned(),
        _ => change.to_string(),
    };
    let memo = |file_digest, work: &mut dyn FnMut() -> Result<Parsed, Stop>| {
        let label = Label { name: &file.name, describe: &|all| all.iter().map(describe).collect() };
        let inputs = Inputs { file: file_digest, encoding: encoding.name().to_owned() };
        context.memo(Some(label), &inputs, work).map(|done| done.output)
    };
    let digest = context.inputs.digest(&file.path);
    let expected = digest.map_err(|error| unreadable(file, &error))?;
    let mut changed = None;
    let outcome = memo(expected, &mut || match read(context, file, encoding, None)? {
        (digest, parsed) if digest == expected => Ok(parsed),
        other => {
            changed = Some(other);
            Err(Stop::SourceChanged)
        }
    });
    // A key is the hash of what was parsed, even if the file changed after it was first hashed.
    let mut parsed = match changed {
        Some((digest, parsed)) => memo(digest, &mut || Ok(parsed.clone()))?,
        None => outcome?,
    };

    let mut found = std::mem::take(&mut parsed.errors);
    let doubtful = |RowError { line, cell, message, hint }| {
        (line, cell, Diagnostic::warning("doubtful-number", message).hint(hint))
    };
    let bad_row = |RowError { line, cell, message, hint }| {
        (line, cell, Diagnostic::error("bad-placement", message).hint(hint))
    };
    let mut errors: Vec<_> = found.warnings.drain(..).map(doubtful).collect();
    errors.extend(found.into_errors().into_iter().map(bad_row));
    let catalogue = &context.project.catalogue;
    let unknown = parsed
        .sprites
        .iter()
        .filter(|(name, _)| catalogue.frames_of(name).is_empty())
        .take(MAX_ROW_ERRORS);
    errors.extend(
        unknown.filter_map(|(name, line)| Some((*line, None, catalogue.unknown_name_error(name)?))),
    );
    Ok((parsed, quote(file, encoding, errors)))
}

fn read(
    context: &Context<'_>,
    file: &SourceFile,
    encoding: &'static Encoding,
    decimal: Option<csv::DecimalMark>,
) -> Result<(Digest, Parsed), Stop> {
    let first_lines = Mutex::new(BTreeMap::new());
    let keep = |batch: Batch| {
        for (sprite, line) in batch.sprites() {
            let mut lines = first_lines.lock().expect("nothing panics with the lock");
            lines.entry(sprite).and_modify(|first| *first = line.min(*first)).or_insert(line);
        }
        (batch.len(), context.store.put(&encode(&batch)))
    };
    let outcome =
        context.inputs.stream(&file.path, |input| placements::read(input, encoding, decimal, keep));
    let (digest, placements::ParsedFile { kept, errors, reread_with }) =
        outcome.map_err(|error| unreadable(file, &error))?;
    if reread_with.is_some() {
        return read(context, file, encoding, reread_with);
    }
    let objects = kept.iter().map(|(count, _)| count).sum();
    let batches = kept.into_iter().map(|(_, batch)| batch).collect::<Result<_, _>>()?;
    let sprites = first_lines.into_inner().expect("nothing panics with the lock");
    Ok((digest, Parsed { batches, objects, sprites: sprites.into_iter().collect(), errors }))
}

/// Points each diagnostic at its line of a file, and at a cell if it has one.
pub fn quote(
    file: &SourceFile,
    encoding: &'static Encoding,
    mut errors: Vec<(u32, Option<usize>, Diagnostic)>,
) -> Vec<Diagnostic> {
    if errors.is_empty() {
        return Vec::new();
    }
    errors.sort_by_key(|(line, ..)| *line);
    let input = crate::disk::open(&file.path).map(BufReader::new);
    let content = input.and_then(|input| placements::open(input, encoding)).ok();
    let table = content.as_ref().filter(|_| errors.iter().any(|(_, cell, _)| cell.is_some()));
    let separator = table.and_then(|text| Some(csv::Table::find(text).ok()?.separator));
    let mut lines = content.into_iter().flat_map(Text::lines).zip(1..).peekable();
    let locate = |(line, cell, error): (u32, Option<usize>, Diagnostic)| {
        while lines.next_if(|(_, number)| *number < line).is_some() {}
        let bytes = lines.peek().map(|(bytes, _)| &bytes[..]).filter(|bytes| !bytes.contains(&0));
        let text = String::from_utf8_lossy(bytes.unwrap_or_default());
        let marked =
            cell.and_then(|cell| csv::cell_span(&text, cell, separator?)).unwrap_or(0..text.len());
        error.in_file(&file.name).on_line(line, &text, marked)
    };
    errors.into_iter().map(locate).collect()
}
