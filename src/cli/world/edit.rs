//! `assetc world edit`: applies lines of JSON to a save as one commit.

use std::io;
use std::io::{BufRead, BufReader, IsTerminal, Read, Write};
use std::path::Path;

use assetc_pipeline::hints::counted;
use assetc_pipeline::import::text::{Decoded, InvalidText, UTF_8};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world;
use assetc_runtime::world::{Save, save};
use serde_json::json;

use super::args::WorldArgs;
use super::open_world::OpenWorld;
use super::operation::{self, Operation, Worlds};
use crate::cli::{CommandResult, Failure, print};
use crate::hints::suggest_sprite;

const INPUT: &str = "standard input";
const MAX_LINE_LENGTH: u64 = 64 << 20;
const MAX_ROW_ERRORS: usize = 100;

#[derive(Default)]
struct Applied {
    edits: usize,
    inserted: Vec<u64>,
}

pub fn run(args: &WorldArgs, path: &Path, json: bool, out: &mut impl Write) -> CommandResult {
    match edit(args, path) {
        Ok(Applied { edits, inserted }) => {
            let inserted: Vec<_> = inserted.iter().map(u64::to_string).collect();
            let printed = if json {
                let result =
                    json!({"ok": true, "edits": edits, "inserted": inserted, "diagnostics": []});
                print::json(out, &result)
            } else {
                inserted.iter().try_for_each(|id| writeln!(out, "{id}"))
            };
            // The edits are committed, so exit with success. Otherwise a script would repeat them.
            if let Err(error) = printed.and_then(|()| out.flush()) {
                print::notice(&format!(
                    "The result cannot be printed ({error}), but the edits were applied"
                ));
                std::process::exit(0);
            }
            print::notice(&format!("Applied {} to {}", counted(edits, "edit"), print::path(path)));
            Ok(())
        }
        Err(diagnostics) => {
            print::diagnostics(&diagnostics);
            print::notice("No edit was applied");
            if json {
                print::json(
                    out,
                    &json!({"ok": false, "edits": 0, "inserted": [], "diagnostics": diagnostics}),
                )?;
            }
            Err(Failure::Reported)
        }
    }
}

fn edit(args: &WorldArgs, path: &Path) -> Result<Applied, Vec<Diagnostic>> {
    let mut opened = OpenWorld::open(args, None).map_err(|error| vec![error])?;
    // Edits jump all over the world, and would fetch each block many times.
    opened.lift_memory_limit();
    let was_there = path.exists();
    let open = opened.open_save(path, |path, world, index| Save::open(path, world, index));
    let mut save = open.map_err(|error| vec![error])?;
    if io::stdin().is_terminal() {
        print::notice(
            "Reading edits, one to a line, until the input ends; `--help` shows their forms",
        );
    }
    let outcome = apply_all(&mut save, &opened, path).and_then(|applied| {
        save.commit().map(|()| applied).map_err(|error| vec![opened.error_with(path, error)])
    });
    if outcome.is_err() && !was_there {
        save.close_and_delete_if_unused();
    }
    outcome
}

fn apply_all(
    save: &mut Save<'_>,
    opened: &OpenWorld,
    path: &Path,
) -> Result<Applied, Vec<Diagnostic>> {
    let mut applied = Applied::default();
    let mut errors = Vec::new();
    let mut worlds = Worlds::new(opened.index.as_ref());
    let mut input = BufReader::new(Decoded::new(io::stdin().lock(), UTF_8));
    let mut bytes = Vec::new();
    for number in 1.. {
        let length = read_line(&mut input, &mut bytes, number).map_err(|error| vec![error])?;
        if length == 0 || errors.len() == MAX_ROW_ERRORS {
            break;
        }
        if bytes.contains(&0) {
            let message = "this is not text: it has zero bytes in it";
            return Err(vec![input_error(number, message, "save the edits as UTF-8")]);
        }
        let line = String::from_utf8_lossy(&bytes);
        // Concatenated files keep their byte order marks.
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            continue;
        }
        let error = match Operation::parse(line) {
            Err(error) => error,
            Ok(operation) => match operation.apply(save, &mut worlds) {
                Ok(inserted) => {
                    applied.edits += 1;
                    applied.inserted.extend(inserted);
                    continue;
                }
                Err(operation::Error::Line(diagnostic)) => diagnostic,
                Err(operation::Error::Save(error)) => match line_error(&error, opened) {
                    Some(diagnostic) => diagnostic,
                    None => return Err(vec![opened.error_with(path, error)]),
                },
            },
        };
        errors.push(error.in_file(INPUT).on_line(number, line, 0..line.len()));
    }
    if errors.is_empty() { Ok(applied) } else { Err(errors) }
}

/// Replaces `bytes` with the next line, and returns its length, which is 0 at the end of the input.
fn read_line(
    input: &mut impl BufRead,
    bytes: &mut Vec<u8>,
    number: u32,
) -> Result<usize, Diagnostic> {
    bytes.clear();
    match input.take(MAX_LINE_LENGTH).read_until(b'\n', bytes) {
        Ok(length) if length as u64 == MAX_LINE_LENGTH => {
            let message = "this line is longer than the limit of 64 MiB";
            Err(input_error(number, message, "put each edit on its own line"))
        }
        Ok(length) => Ok(length),
        Err(error) => match error.downcast::<InvalidText>() {
            Ok(invalid) => {
                Err(input_error(invalid.line, &invalid.to_string(), "save the edits as UTF-8"))
            }
            Err(error) => {
                let message = format!("cannot read the edits: {error}");
                Err(input_error(number, &message, "give them as a file or a pipe"))
            }
        },
    }
}

fn input_error(line: u32, message: &str, hint: &str) -> Diagnostic {
    Diagnostic::error("bad-edit", message).in_file(INPUT).on_line(line, "", 0..0).hint(hint)
}

/// Describes an error that one line caused. Returns `None` for an error that ends the whole edit.
fn line_error(error: &world::Error, opened: &OpenWorld) -> Option<Diagnostic> {
    let world::Error::Save(error) = error else { return None };
    match error {
        save::Error::NoSuchObject(id) => {
            let mut hint = "`assetc world query --save` lists ids".to_owned();
            if *id >= 1 << 53 {
                hint += "; some programs round one this long unless it is in quotes";
            }
            Some(Diagnostic::error("unknown-object", error.to_string()).hint(hint))
        }
        save::Error::NoSuchSprite(name) => {
            let without_index =
                "away from its `index.json`, a world knows only the sprites that it places";
            let hint = match &opened.index {
                Some(index) => suggest_sprite(name, index),
                None => without_index.to_owned(),
            };
            Some(Diagnostic::error("unknown-sprite", error.to_string()).hint(hint))
        }
        save::Error::InvalidEdit { message, hint } => {
            Some(Diagnostic::error("bad-edit", &**message).hint(&**hint))
        }
        _ => None,
    }
}
