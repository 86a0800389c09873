//! `assetc world edit`: lines of JSON become one commit.

use std::collections::BTreeMap;
use std::io;
use std::io::{BufRead, BufReader, IsTerminal, Read, Write};
use std::path::Path;

use assetc_pipeline::hints::{counted, suggest};
use assetc_pipeline::import::canonical;
use assetc_pipeline::import::text::{Decoded, InvalidText, UTF_8};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world;
use assetc_runtime::world::{Details, Placement, Save, Shape, Value, save};
use serde::{Deserialize, Deserializer, de};
use serde_json::{Value as Json, json};

use super::args::WorldArgs;
use super::subject::Subject;
use crate::cli::{Failure, Outcome, print};

const INPUT: &str = "standard input";
const MAX_LINE_LENGTH: u64 = 64 << 20;
const MAX_ROW_ERRORS: usize = 100;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
#[serde(expecting = "an object such as {\"op\":\"remove\",\"id\":7}")]
enum Edit {
    Insert(Box<Insert>),
    Move { id: Id, x: f64, y: f64, rotation: Option<f64> },
    Set { id: Id, properties: Properties },
    Remove { id: Id },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Insert {
    sprite: Option<String>,
    shape: Option<Shape>,
    x: f64,
    y: f64,
    name: Option<String>,
    layer: Option<Layer>,
    rotation: Option<f64>,
    scale: Option<f64>,
    scale_x: Option<f64>,
    scale_y: Option<f64>,
    flip_x: Option<bool>,
    flip_y: Option<bool>,
    width: Option<f64>,
    height: Option<f64>,
    points: Option<Vec<[f64; 2]>>,
    properties: Option<Properties>,
}

/// One without a value is to be taken away.
type Properties = BTreeMap<String, Option<Property>>;

struct Id(u64);
struct Layer(String);
struct Property(Value<'static>);

/// Reads a type from the kinds of JSON value that it may be written as.
macro_rules! from_json {
    ($type:ident, $expected:literal, $convert:expr) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let (json, convert): (_, fn(&Json) -> Option<_>) =
                    (Json::deserialize(deserializer)?, $convert);
                let refuse =
                    || de::Error::custom(format!("{:.40} is not {}", json.to_string(), $expected));
                convert(&json).map(Self).ok_or_else(refuse)
            }
        }
    };
}
from_json!(Id, "an id: a whole number, bare or in quotes", |json| json
    .as_u64()
    .or_else(|| json.as_str()?.parse().ok()));
from_json!(Layer, "a layer: text or a whole number", |json| {
    json.as_str().map(str::to_owned).or_else(|| Some(json.as_i64()?.to_string()))
});
from_json!(
    Property,
    "a property's value: true, false, text, or a number that is below 2⁶³ if it is whole",
    |json| match json {
        Json::Bool(truth) => Some(Value::Bool(*truth)),
        Json::Number(number) if number.is_f64() => number.as_f64().map(Value::Float),
        Json::String(text) => Some(text.clone().into()),
        _ => json.as_i64().map(Value::Int),
    }
);

#[derive(Default)]
struct Applied {
    edits: usize,
    inserted: Vec<u64>,
}

pub fn run(args: &WorldArgs, path: &Path, json: bool, out: &mut impl Write) -> Outcome {
    match edit(args, path) {
        Ok(Applied { edits, inserted }) => {
            let inserted: Vec<_> = inserted.iter().map(u64::to_string).collect();
            let printed = match json {
                true => print::json(
                    out,
                    &json!({"ok": true, "edits": edits, "inserted": inserted, "diagnostics": []}),
                ),
                false => inserted.iter().try_for_each(|id| writeln!(out, "{id}")),
            };
            // Failure would say that nothing was applied, and a script would apply it all again.
            if let Err(error) = printed.and_then(|()| out.flush()) {
                print::notice(&format!(
                    "The result cannot be printed ({error}), but the edits stand"
                ));
                std::process::exit(0);
            }
            print::notice(&format!("Applied {} to {}", counted(edits, "edit"), print::path(path)));
            Ok(())
        }
        Err(errors) => {
            errors.iter().for_each(print::diagnostic);
            print::notice("No edit was applied");
            if json {
                print::json(
                    out,
                    &json!({"ok": false, "edits": 0, "inserted": [], "diagnostics": errors}),
                )?;
            }
            Err(Failure::Reported)
        }
    }
}

fn edit(args: &WorldArgs, path: &Path) -> Result<Applied, Vec<Diagnostic>> {
    let mut subject = Subject::open(args, None).map_err(|error| vec![error])?;
    // Edits jump all over the world, and would fetch each block many times.
    subject.lift_memory_limit();
    let was_there = path.exists();
    let open = subject.open_save(path, |path, world, index| Save::open(path, world, index));
    let mut save = open.map_err(|error| vec![error])?;
    if io::stdin().is_terminal() {
        print::notice(
            "Reading edits, one to a line, until the input ends; `--help` shows their forms",
        );
    }
    let outcome = apply_all(&mut save, &subject, path).and_then(|applied| {
        save.commit().map(|()| applied).map_err(|error| vec![subject.error_with(path, error)])
    });
    if outcome.is_err() && !was_there {
        save.close_and_delete_if_unused();
    }
    outcome
}

fn apply_all(
    save: &mut Save<'_>,
    subject: &Subject,
    path: &Path,
) -> Result<Applied, Vec<Diagnostic>> {
    let mut applied = Applied::default();
    let mut errors = Vec::new();
    let mut input = BufReader::new(Decoded::new(io::stdin().lock(), UTF_8));
    let mut bytes = Vec::new();
    for number in 1.. {
        let fatal = |line: u32, message: String, hint| {
            let error = Diagnostic::error("bad-edit", message);
            vec![error.in_file(INPUT).on_line(line, "", 0..0).hint(hint)]
        };
        bytes.clear();
        match input.by_ref().take(MAX_LINE_LENGTH).read_until(b'\n', &mut bytes) {
            Err(error) => {
                return Err(match error.downcast::<InvalidText>() {
                    Ok(invalid) => {
                        fatal(invalid.line, invalid.to_string(), "save the edits as UTF-8")
                    }
                    Err(error) => fatal(
                        number,
                        format!("cannot read the edits: {error}"),
                        "give them as a file or a pipe",
                    ),
                });
            }
            Ok(length) if length as u64 == MAX_LINE_LENGTH => {
                return Err(fatal(
                    number,
                    "this line is longer than the limit of 64 MiB".to_owned(),
                    "put each edit on its own line",
                ));
            }
            Ok(length) if length == 0 || errors.len() == MAX_ROW_ERRORS => break,
            Ok(_) => {}
        }
        if bytes.contains(&0) {
            let message = "this is not text: it has zero bytes in it".to_owned();
            return Err(fatal(number, message, "save the edits as UTF-8"));
        }
        let line = String::from_utf8_lossy(&bytes);
        // Files that were joined keep their byte order marks.
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            continue;
        }
        let parsed = match line.starts_with('[') {
            true => Err(de::Error::custom("this is a list, where each line must be one edit")),
            false => serde_json::from_str(line),
        };
        let error = match parsed.map(|edit| apply(edit, save)) {
            Ok(Ok(inserted)) => {
                applied.edits += 1;
                applied.inserted.extend(inserted);
                continue;
            }
            Ok(Err(error)) => {
                refused(error, subject).map_err(|error| vec![subject.error_with(path, error)])?
            }
            Err(error) => unreadable(&error),
        };
        errors.push(error.in_file(INPUT).on_line(number, line, 0..line.len()));
    }
    if errors.is_empty() { Ok(applied) } else { Err(errors) }
}

/// Returns the id of the object that the edit made, if it made one.
fn apply(edit: Edit, save: &mut Save<'_>) -> Result<Option<u64>, world::Error> {
    match edit {
        Edit::Insert(insert) => return insert.apply(save).map(Some),
        Edit::Move { id: Id(id), x, y, rotation } => {
            save.move_to(id, x, y)?;
            rotation.map_or(Ok(()), |degrees| save.rotate_to(id, degrees))?;
        }
        Edit::Set { id: Id(id), properties } => save.set_all(id, values(&properties))?,
        Edit::Remove { id: Id(id) } => save.remove(id)?,
    }
    Ok(None)
}

fn values(properties: &Properties) -> impl Iterator<Item = (&str, Option<Value<'_>>)> {
    properties.iter().map(|(name, value)| (&**name, value.as_ref().map(|value| value.0.clone())))
}

impl Insert {
    fn apply(self, save: &mut Save<'_>) -> Result<u64, world::Error> {
        let Self { shape, x, y, rotation, scale, scale_x, scale_y, width, height, .. } = self;
        let properties = self.properties.iter().flat_map(values);
        save.insert(Placement {
            id: None,
            sprite: &canonical(self.sprite.as_deref().unwrap_or_default()),
            layer: self.layer.as_ref().map_or("", |layer| &layer.0),
            flip: [self.flip_x, self.flip_y].map(Option::unwrap_or_default),
            details: Details::new(
                self.name.as_deref().unwrap_or_default(),
                self.points.unwrap_or_default(),
                properties.filter_map(|(name, value)| Some((name, value?))).collect(),
            ),
            ..Placement {
                shape,
                x,
                y,
                rotation,
                scale,
                scale_x,
                scale_y,
                width,
                height,
                ..Placement::default()
            }
        })
    }
}

fn unreadable(error: &serde_json::Error) -> Diagnostic {
    let text = error.to_string();
    let message = text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message);
    let hint = match error.is_data() {
        true if message.starts_with("unknown field `id`") => {
            "leave it out: the save gives each new object its id"
        }
        true => "`assetc world edit --help` shows the four forms",
        false => "write each edit as one JSON object, on a line of its own",
    };
    Diagnostic::error("bad-edit", message.replace("f64", "a number")).hint(hint)
}

/// The error of one line, or else the error that ends the whole edit.
fn refused(error: world::Error, subject: &Subject) -> Result<Diagnostic, world::Error> {
    let refusal = |code| Diagnostic::error(code, error.to_string());
    Ok(match &error {
        world::Error::Save(save::Error::NoSuchObject(id)) => refusal("unknown-object").hint(match id >> 53 {
            0 => "`assetc world query --save` lists ids",
            _ => "`assetc world query --save` lists ids; some programs round one this long unless it is in quotes",
        }),
        world::Error::Save(save::Error::NoSuchSprite(name)) => refusal("unknown-sprite").hint(match &subject.index {
            Some(index) => suggest(name, index.sprites.keys().chain(index.animations.keys()).map(String::as_str)),
            None => "away from its `index.json`, a world knows only the sprites that it places".to_owned(),
        }),
        world::Error::Save(save::Error::InvalidEdit { message, hint }) => Diagnostic::error("bad-edit", &**message).hint(&**hint),
        _ => return Err(error),
    })
}
