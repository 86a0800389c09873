//! `assetc world`.

mod args;
mod edit;
mod export;
mod geojson;
mod objects;
mod stats;
mod subject;

use std::io::Write;

use assetc_pipeline::hints::counted;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world;
use assetc_runtime::world::Object;
use serde_json::json;

use self::args::SearchArgs;
pub use self::args::WorldCommand;
use self::objects::Row;
use self::subject::Subject;
use super::{Outcome, print};

pub fn run(command: &WorldCommand, out: &mut impl Write) -> Outcome {
    let open = |search: &SearchArgs| Subject::open(&search.world, search.save.as_deref());
    match *command {
        WorldCommand::Query { ref search, area, at, radius, ref filter, count } => {
            let subject = open(search)?;
            subject.warn_of_unknown_sprites(filter);
            let hits = filter.apply(match area {
                Some(area) => subject.query(area),
                None => subject.within(at.unwrap_or_default(), radius.unwrap_or_default()),
            });
            if !count {
                return list(&subject, hits.map(|hit| Ok((hit?, None))), search.json, false, out);
            }
            let total = match area.filter(|_| subject.save.is_none() && filter.is_empty()) {
                Some(area) => subject.world.query(area).total(),
                None => hits.map(|hit| hit.map(|_| 1)).sum(),
            };
            Ok(writeln!(out, "{}", total.map_err(|error| subject.error(error))?)?)
        }
        WorldCommand::Nearest { ref search, at, limit, radius, ref filter } => {
            let subject = open(search)?;
            subject.warn_of_unknown_sprites(filter);
            let hits =
                filter.apply(subject.nearest(at, radius.unwrap_or(f64::INFINITY))).take(limit);
            let hits = hits.map(|hit| hit.map(|(object, distance)| (object, Some(distance))));
            list(&subject, hits, search.json, true, out)
        }
        WorldCommand::Get { ref search, id } => {
            let subject = open(search)?;
            let absent = Diagnostic::error(
                "unknown-object",
                format!("there is no object {id} in this world"),
            );
            let object = subject.get(id).map_err(|error| subject.error(error))?;
            let object = object.ok_or(absent.hint("`assetc world query` lists ids"))?;
            list(&subject, [Ok((object, None))].into_iter(), search.json, false, out)
        }
        WorldCommand::Stats(ref search) => stats::run(&open(search)?, search.json, out),
        WorldCommand::Verify { ref world, json } => verify(Subject::open(world, None)?, json, out),
        WorldCommand::Edit { ref world, ref save, json } => edit::run(world, save, json, out),
        WorldCommand::Export(ref args) => export::run(&open(&args.search)?, args, out),
    }
}

fn list<'w>(
    subject: &Subject,
    hits: impl Iterator<Item = Result<(Object<'w>, Option<f64>), world::Error>>,
    json: bool,
    has_distances: bool,
    out: &mut impl Write,
) -> Outcome {
    if !json {
        objects::print_header(out, has_distances)?;
    }
    for hit in hits {
        let (object, distance) = hit.map_err(|error| subject.error(error))?;
        let details = object.details().map_err(|error| subject.error(error))?;
        let mut row = Row::new(&object, &details);
        row.distance = distance;
        row.print(out, json)?;
    }
    Ok(())
}

fn verify(mut subject: Subject, json: bool, out: &mut impl Write) -> Outcome {
    // The check of the ids jumps all over the file, and would fetch each block many times.
    subject.lift_memory_limit();
    let Subject { world, path, .. } = &subject;
    world.verify().map_err(|error| subject.error(error))?;
    Ok(match json {
        true => print::json(
            out,
            &json!({"ok": true, "objects": world.len(), "bytes": world.file_size()}),
        ),
        false => {
            writeln!(out, "{} is sound: {}", print::path(path), counted(world.len(), "object"))
        }
    }?)
}
