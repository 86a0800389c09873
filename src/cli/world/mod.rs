//! `assetc world`.

mod args;
mod cells;
mod edit;
mod errors;
mod export;
mod filter;
mod geojson;
mod json_values;
mod layers;
mod open_world;
mod operation;
mod pages;
mod quads;
mod render;
mod row;
mod stats;
mod table;

use std::io::Write;
use std::path::Path;

use assetc_pipeline::hints::counted;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world;
use assetc_runtime::world::{Object, Save};
use serde_json::json;

use self::args::SearchArgs;
pub use self::args::WorldCommand;
use self::open_world::OpenWorld;
use self::row::Row;
use super::{CommandResult, print};

pub fn run(command: &WorldCommand, out: &mut impl Write) -> CommandResult {
    let open = |search: &SearchArgs| OpenWorld::open(&search.world, search.save.as_deref());
    match *command {
        WorldCommand::Query { ref search, area, at, radius, ref filter, count } => {
            let opened = open(search)?;
            opened.warn_about_unknown_sprites(filter);
            let hits = match area {
                Some(area) => opened.query(area),
                None => opened.within(at.unwrap_or_default(), radius.unwrap_or_default()),
            };
            let hits = filter.apply(hits);
            if !count {
                return list(&opened, hits.map(|hit| Ok((hit?, None))), search.json, false, out);
            }
            let total = match area {
                // The tree can count without reading the objects.
                Some(area) if opened.save.is_none() && filter.is_empty() => {
                    opened.world.query(area).total()
                }
                _ => hits.map(|hit| hit.map(|_| 1)).sum(),
            };
            Ok(writeln!(out, "{}", total.map_err(|error| opened.error(error))?)?)
        }
        WorldCommand::Nearest { ref search, at, limit, radius, ref filter } => {
            let opened = open(search)?;
            opened.warn_about_unknown_sprites(filter);
            let hits =
                filter.apply(opened.nearest(at, radius.unwrap_or(f64::INFINITY))).take(limit);
            let hits = hits.map(|hit| hit.map(|(object, distance)| (object, Some(distance))));
            list(&opened, hits, search.json, true, out)
        }
        WorldCommand::Get { ref search, id } => {
            let opened = open(search)?;
            let Some(object) = opened.get(id).map_err(|error| opened.error(error))? else {
                let message = format!("there is no object {id} in this world");
                let hint = "`assetc world query` lists ids";
                return Err(Diagnostic::error("unknown-object", message).hint(hint).into());
            };
            list(&opened, [Ok((object, None))].into_iter(), search.json, false, out)
        }
        WorldCommand::Tiles(ref args) => cells::tiles(&open(&args.search)?, args, out),
        WorldCommand::Colliders(ref args) => cells::colliders(&open(&args.search)?, args, out),
        WorldCommand::Render(ref args) => render::run(args, out),
        WorldCommand::Quads { ref world, area, ref save, seconds } => {
            quads::run(OpenWorld::open(world, save.as_deref())?, area, seconds, out)
        }
        WorldCommand::Pages(ref args) => pages::run(open(&args.search)?, args, out),
        WorldCommand::Stats(ref search) => stats::run(&open(search)?, search.json, out),
        WorldCommand::Verify { ref world, ref save, json } => {
            verify(OpenWorld::open(world, None)?, save.as_deref(), json, out)
        }
        WorldCommand::Edit { ref world, ref save, json } => edit::run(world, save, json, out),
        WorldCommand::Export(ref args) => export::run(&open(&args.search)?, args, out),
    }
}

fn list<'w>(
    opened: &OpenWorld,
    hits: impl Iterator<Item = Result<(Object<'w>, Option<f64>), world::Error>>,
    json: bool,
    has_distances: bool,
    out: &mut impl Write,
) -> CommandResult {
    if !json {
        row::print_header(out, has_distances)?;
    }
    for hit in hits {
        let (object, distance) = hit.map_err(|error| opened.error(error))?;
        let details = object.details().map_err(|error| opened.error(error))?;
        let mut row = Row::new(&object, &details);
        row.distance = distance;
        row.print(out, json)?;
    }
    Ok(())
}

fn verify(
    mut opened: OpenWorld,
    save: Option<&Path>,
    json: bool,
    out: &mut impl Write,
) -> CommandResult {
    // The check of the ids jumps all over the file, and would fetch each block many times.
    opened.lift_memory_limit();
    if let Some(path) = save {
        let save = opened
            .open_save(path, |path, world, index| Save::open_read_only(path, world, index))?;
        save.verify().map_err(|error| opened.error_with(path, error))?;
    }
    let OpenWorld { world, path, .. } = &opened;
    world.verify().map_err(|error| opened.error(error))?;
    if json {
        print::json(out, &json!({"ok": true, "objects": world.len(), "bytes": world.file_size()}))?;
    } else {
        writeln!(out, "{} is valid: {}", print::path(path), counted(world.len(), "object"))?;
        if let Some(path) = save {
            writeln!(out, "{} is valid", print::path(path))?;
        }
    }
    Ok(())
}
