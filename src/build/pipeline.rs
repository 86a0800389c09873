//! The order of the stages: sprites beside placements, then atlases beside worlds, then publishing.

use rayon::prelude::*;

use super::output::Output;
use super::publish::Plan;
use super::{
    Context, Event, Mode, PageSummary, Report, Stage, Stop, Work, atlases, placements, shaders,
    sprites, worlds,
};
use crate::diagnostic::Diagnostic;

/// Builds as much as can be built, and adds to `report` the work done and every fault met.
/// Only trouble with the cache ends it early.
pub fn run(context: &Context<'_>, mode: Mode, report: &mut Report) -> Result<(), Stop> {
    let project = context.project;
    let parse_all = || {
        let parse = |file| placements::parse(context, file).map(|parsed| (file, parsed));
        project
            .worlds
            .par_iter()
            .map(|world| world.files.par_iter().with_max_len(1).map(parse).collect())
            .collect()
    };
    let (parsed, outcomes): (Vec<Vec<_>>, _) = rayon::join(parse_all, || sprites::build(context));

    let faults = &mut report.diagnostics;
    report.sprites = Work::count(outcomes.iter().flatten().map(|tile| tile.built));
    let mut tiles = Vec::with_capacity(outcomes.len());
    for (sprite, outcome) in project.catalogue.sprites.iter().zip(outcomes) {
        let tile = note(outcome, faults)?.map(|tile| tile.output);
        faults.extend(tile.and_then(|tile| atlases::check_fit(context, sprite, &tile).err()));
        tiles.push(tile);
    }
    let mut placed = Vec::new();
    for outcomes in parsed {
        let mut files = Vec::new();
        for outcome in outcomes {
            if let Some((file, (parsed, bad_rows))) = note(outcome, faults)? {
                faults.extend(bad_rows);
                files.push((file, parsed));
            }
        }
        placed.push(files);
    }

    // Pages have no faults of their own, so they are made only when they will be published.
    let is_wanted = mode == Mode::Build && !context.options.fails(faults);
    let build_atlases = || match tiles.iter().copied().collect::<Option<Vec<_>>>() {
        Some(tiles) if is_wanted => atlases::build(context, &tiles),
        _ => Ok(Vec::new()),
    };
    let build_worlds = || {
        (context.observer)(Event::Began(Stage::Worlds, placed.len()));
        let worlds = project
            .worlds
            .par_iter()
            .zip(&placed)
            .map(|(world, files)| worlds::build(context, world, files, &tiles));
        worlds.inspect(|_| (context.observer)(Event::Advanced(Stage::Worlds))).collect::<Vec<_>>()
    };
    let (worlds, atlases) = rayon::join(build_worlds, build_atlases);
    let (worlds, atlases) = (note(Stop::all(worlds), faults)?.unwrap_or_default(), atlases?);
    report.worlds = Work::count(worlds.iter().map(|world| world.built));
    report.objects = worlds.iter().map(|world| world.output.objects).sum();
    report.pages = Work::count(
        atlases.iter().flat_map(|atlas| &atlas.pages).map(|(_, textures)| textures.built),
    );
    if context.options.fails(faults) {
        return Ok(());
    }

    report.layout = atlases.iter().flat_map(summarise).collect();
    let named =
        project.worlds.iter().zip(&worlds).map(|(world, built)| (&*world.name, &built.output));
    let shaders = if is_wanted { shaders::build(context)? } else { Vec::new() };
    let output = Output::new(project, &atlases, &shaders, named.clone());
    let publish = |plan: Plan<'_>| is_wanted.then(|| plan.publish(context)).transpose();
    if let Some(written) = note(Plan::new(context, &output).and_then(publish), faults)?.flatten() {
        report.written = written;
        report.changed = context.history.map(|history| history.published(&atlases, named));
    }
    Ok(())
}

/// Notes a step's faults and goes on without its result.
fn note<T>(outcome: Result<T, Stop>, faults: &mut Vec<Diagnostic>) -> Result<Option<T>, Stop> {
    match outcome {
        Err(Stop::Faults(found)) => {
            faults.extend(found);
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

fn summarise(atlas: &atlases::Atlas<'_>) -> impl Iterator<Item = PageSummary> {
    atlas.pages.iter().map(|(page, textures)| {
        let (width, height) = (page.canvas.width, page.height);
        let used: u32 = page.tiles.iter().map(|tile| tile.spot.width * tile.spot.height).sum();
        let bytes = textures.output.iter().map(|content| content.size).sum();
        PageSummary {
            atlas: atlas.name.to_owned(),
            width,
            height,
            occupancy: f64::from(used) / f64::from(width * height),
            bytes,
        }
    })
}
