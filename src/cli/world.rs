//! `assetc world`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::args::{WorldArgs, WorldCommand};
use super::objects::Printer;
use super::{Failure, Outcome, print};
use crate::diagnostic::{Diagnostic, counted, suggest};
use crate::index::Index;
use crate::project::Settings;
use crate::world::{self, Rect, World, YAxis};

pub fn run(command: &WorldCommand, out: &mut impl Write) -> Outcome {
    use WorldCommand::{Get, Nearest, Query, Stats, Verify};
    let (Query { world: args, .. }
    | Nearest { world: args, .. }
    | Get { world: args, .. }
    | Stats(args)
    | Verify(args)) = command;
    let (path, world) = open(args)?;
    let bad = |error| bad_world(&path, &error);
    match *command {
        Query { area, count: true, .. } => {
            writeln!(out, "{}", world.query(area).total().map_err(bad)?)?
        }
        Query { area, .. } => {
            let mut printer = Printer::new(out, args.json, false)?;
            for object in world.query(area) {
                let object = object.map_err(bad)?;
                printer.print(&object, &object.details().map_err(bad)?, None)?;
            }
        }
        Nearest { at: [x, y], limit, .. } => {
            let mut printer = Printer::new(out, args.json, true)?;
            for hit in world.nearest(x, y).take(limit) {
                let (object, distance) = hit.map_err(bad)?;
                printer.print(&object, &object.details().map_err(bad)?, Some(distance))?;
            }
        }
        Get { id, .. } => {
            let absent = || {
                Diagnostic::error(
                    "unknown-object",
                    format!("there is no object {id} in this world"),
                )
            };
            let object = world
                .get(id)
                .map_err(bad)?
                .ok_or_else(|| absent().hint("`assetc world query` lists ids"))?;
            Printer::new(out, args.json, false)?.print(
                &object,
                &object.details().map_err(bad)?,
                None,
            )?;
        }
        Stats(_) => stats(&world, &path, args.json, out)?,
        Verify(_) => {
            world.verify().map_err(bad)?;
            match args.json {
                true => print::json(
                    out,
                    &json!({"ok": true, "objects": world.len(), "bytes": world.file_size()}),
                )?,
                false => writeln!(
                    out,
                    "{} is sound: {}",
                    print::path(&path),
                    counted(world.len(), "object")
                )?,
            }
        }
    }
    Ok(())
}

fn open(args: &WorldArgs) -> Result<(PathBuf, World), Diagnostic> {
    let mut path = locate(args)?;
    let mut opened = World::open(&path);
    // A build may have replaced the file since the index was read.
    if matches!(&opened, Err(world::Error::Io(error)) if error.kind() == io::ErrorKind::NotFound) {
        path = locate(args)?;
        opened = World::open(&path);
    }
    let world = opened.map_err(|error| bad_world(&path, &error))?;
    Ok((path, world))
}

/// A name in the project's index wins over a file of the same name.
fn locate(args: &WorldArgs) -> Result<PathBuf, Diagnostic> {
    let name = args.world.to_string_lossy();
    let by_name = || {
        let folder = match &args.out.out {
            Some(folder) => folder.clone(),
            None => Settings::load(&args.manifest.find()?)?.out,
        };
        let index = Index::open(&folder).map_err(|error| {
            Diagnostic::error("not-built", error.to_string()).hint("run `assetc build` first")
        })?;
        let unknown =
            || Diagnostic::error("unknown-world", format!("the last build has no world `{name}`"));
        let world = index.worlds.get(&*name).ok_or_else(|| {
            unknown().hint(suggest(&name, index.worlds.keys().map(String::as_str)))
        })?;
        Ok(folder.join(&world.file))
    };
    let is_path = name.ends_with(".world") || name.contains(std::path::is_separator);
    match (is_path, args.world.is_file()) {
        (true, true) => Ok(args.world.clone()),
        (false, false) => by_name(),
        _ => by_name().or_else(|_| Ok(args.world.clone())),
    }
}

fn bad_world(path: &Path, error: &world::Error) -> Diagnostic {
    let hint = match error {
        world::Error::Newer(_) => "update assetc",
        world::Error::Io(_) | world::Error::NotAWorld => {
            "give a world's name, or the path of a `.world` file that a build wrote"
        }
        _ => "`assetc build` writes it again",
    };
    Diagnostic::error("bad-world", error.to_string()).in_file(print::path(path)).hint(hint)
}

fn stats(world: &World, path: &Path, json: bool, out: &mut impl Write) -> Result<(), Failure> {
    const MOST_SPRITES: usize = 12;
    let bad = |error| bad_world(path, &error);
    let mut sprites: BTreeMap<&str, usize> = BTreeMap::new();
    for object in world.query(Rect::EVERYWHERE) {
        *sprites.entry(object.map_err(bad)?.sprite().unwrap_or_default()).or_default() += 1;
    }
    let shapes = sprites.remove("").unwrap_or(0);
    let (name, project, bounds) =
        (world.name().map_err(bad)?, world.project().map_err(bad)?, world.bounds());
    if json {
        let stats = json!({
            "name": name, "project": project, "objects": world.len(), "bounds": bounds, "y_axis": world.y_axis(),
            "levels": world.height(), "bytes": world.file_size(), "sprites": sprites, "shapes": shapes,
        });
        return Ok(print::json(out, &stats)?);
    }
    writeln!(out, "world    {}", print::plain(name))?;
    writeln!(out, "project  {}", print::plain(project))?;
    writeln!(out, "objects  {}", world.len())?;
    if let Some(Rect { min_x, min_y, max_x, max_y }) = bounds {
        let y_axis = if world.y_axis() == YAxis::Up { "up" } else { "down" };
        writeln!(out, "bounds   {min_x},{min_y},{max_x},{max_y} with y {y_axis}")?;
    }
    writeln!(out, "tree     {}", counted(world.height(), "level"))?;
    writeln!(out, "file     {}, {}", print::path(path), print::bytes(world.file_size()))?;
    writeln!(out, "shapes   {shapes}\nsprites  {}", sprites.len())?;
    let mut sprites: Vec<_> = sprites.into_iter().collect();
    sprites.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    for (sprite, count) in sprites.iter().take(MOST_SPRITES) {
        writeln!(out, "  {count:>10}  {}", print::plain(sprite))?;
    }
    if sprites.len() > MOST_SPRITES {
        writeln!(out, "  {:>10}  `--json` lists all", "...")?;
    }
    Ok(())
}
