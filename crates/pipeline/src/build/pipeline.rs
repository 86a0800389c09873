//! The order of the stages: renders, sprites beside placements, then atlases beside worlds, then publishing.

use assetc_runtime::diagnostic::Diagnostic;
use rayon::prelude::*;

use super::engine::context::{Context, Stop};
use super::output::publish::Plan;
use super::output::{Output, budget, lock};
use super::steps::atlases::Atlas;
use super::steps::level_files::SharedFiles;
use super::steps::{
    atlases, level_objects, meshes, normal_warnings, placements, renders, shaders, sprites, worlds,
};
use super::{Event, Mode, PageSummary, Report, Stage, Work};
use crate::project::World;

/// Builds as much as can be built, and adds to `report` the work done and every error met.
/// Only trouble with the cache, or a project that must be loaded again, ends it early.
pub fn run<'a>(context: &Context<'a>, mode: Mode, report: &mut Report) -> Result<(), Stop> {
    let (project, trace) = (context.project, context.trace);
    let (first, step) =
        if let Mode::Shard { number, count } = mode { (number, count) } else { (0, 1) };
    let sprites: Vec<_> = project.catalogue.sprites.iter().skip(first).step_by(step).collect();
    let all_worlds =
        if matches!(mode, Mode::Build | Mode::Check) { &project.worlds[..] } else { &[] };
    let shared = SharedFiles::default();
    let parse_all = || {
        let parse_world = |world: &'a World| {
            let parse = |file| Ok((file, placements::parse(context, file, world.encoding)?));
            let convert = |placed| {
                Ok((placed, level_objects::build(context, placed, world.y_axis, &shared)?))
            };
            let files: Vec<_> = world.files.par_iter().with_max_len(1).map(parse).collect();
            let levels: Vec<_> = world.levels.par_iter().map(convert).collect();
            (files, levels)
        };
        all_worlds.par_iter().map(parse_world).collect()
    };
    let mut renders = renders::build(context, &sprites)?;
    report.renders = renders.work;
    report.diagnostics.append(&mut renders.errors);
    let (parsed, outcomes): (Vec<_>, _) = trace.phase("sprites and placements", || {
        rayon::join(parse_all, || sprites::build(context, &sprites, &renders.sprites))
    });

    let mut animated = Vec::new();
    for outcome in &outcomes {
        if let Err(Stop::Animated(files)) = outcome {
            animated.extend_from_slice(files);
        }
    }
    if !animated.is_empty() {
        return Err(Stop::Animated(animated));
    }

    let errors = &mut report.diagnostics;
    report.sprites = Work::count(outcomes.iter().flatten().map(|tile| tile.built));
    let mut tiles = Vec::with_capacity(outcomes.len());
    for (sprite, outcome) in sprites.iter().zip(outcomes) {
        let tile = note(outcome, errors)?.map(|tile| tile.output);
        errors.extend(tile.and_then(|tile| atlases::check_fit(context, sprite, &tile).err()));
        tiles.push(tile);
    }
    errors.extend(normal_warnings::warnings(
        sprites.iter().zip(&tiles).filter_map(|(&sprite, tile)| Some((sprite, (*tile)?.doubt?))),
    ));
    if matches!(mode, Mode::Shard { .. }) {
        return Ok(());
    }
    let mut placed = Vec::new();
    for (outcomes, converted) in parsed {
        let mut files = Vec::new();
        for outcome in outcomes {
            if let Some((file, (parsed, bad_rows))) = note(outcome, errors)? {
                errors.extend(bad_rows);
                files.push((file, parsed));
            }
        }
        let mut levels = Vec::new();
        for outcome in converted {
            levels.extend(note(outcome, errors)?);
        }
        placed.push((files, levels));
    }
    let locked = lock::read(context, mode, errors);

    // Pages have no errors of their own, so they are made only to be published or held to a budget.
    let needs_pages = mode == Mode::Build
        || (mode == Mode::Check && project.profile.budget.iter().any(Option::is_some));
    let needs_layouts = (needs_pages || mode != Mode::Check) && !context.options.fails(errors);
    let build_atlases = || match tiles.iter().copied().collect::<Option<Vec<_>>>() {
        Some(tiles) if needs_layouts => {
            let mut atlases =
                trace.phase("layouts", || atlases::lay_out(context, &tiles, &locked))?;
            needs_pages
                .then(|| trace.phase("pages", || atlases::paint(context, &mut atlases)))
                .transpose()
                .map(|_| atlases)
        }
        _ => Ok(Vec::new()),
    };
    let build_worlds = || {
        (context.observer)(Event::Began(Stage::Worlds, placed.len()));
        let worlds = all_worlds
            .par_iter()
            .zip(&placed)
            .map(|(world, (files, levels))| worlds::build(context, world, files, levels, &tiles));
        worlds.inspect(|_| (context.observer)(Event::Advanced(Stage::Worlds))).collect::<Vec<_>>()
    };
    let (worlds, atlases) = rayon::join(build_worlds, build_atlases);
    let (worlds, atlases) = (note(Stop::all(worlds), errors)?.unwrap_or_default(), atlases?);
    report.worlds = Work::count(worlds.iter().map(|world| world.built));
    report.objects = worlds.iter().map(|world| world.output.objects).sum();
    report.pages = Work::count(
        atlases.iter().flat_map(|atlas| &atlas.textures).map(|textures| textures.built),
    );
    report.layout = atlases.iter().flat_map(summarise).collect();
    report.inventory =
        atlases.iter().filter(|_| context.takes_inventory).flat_map(lock::Item::each_of).collect();
    if context.options.fails(errors) || matches!(mode, Mode::Layout { .. }) {
        return Ok(());
    }

    let named = all_worlds.iter().zip(&worlds).map(|(world, built)| (&*world.name, &built.output));
    let shaders = shaders::build(context, &atlases)?;
    let meshes = trace.phase("meshes", || meshes::build(context, &atlases))?;
    let mut output =
        trace.phase("index", || Output::new(project, &atlases, meshes, &shaders, named.clone()));
    if !context.takes_inventory {
        errors.extend(budget::check(project, &report.layout, &output));
    }
    output.merge_sidecars(&project.settings.out);
    let is_wanted = mode == Mode::Build && !context.options.fails(errors);
    let publish = |plan: Plan<'_>| is_wanted.then(|| plan.publish(context)).transpose();
    if let Some(written) =
        note(trace.phase("publishing", || Plan::new(context, &output).and_then(publish)), errors)?
            .flatten()
    {
        report.written = written;
        report.changed = context.history.map(|history| history.published(&atlases, named));
    }
    Ok(())
}

/// Notes a step's errors and goes on without its result.
fn note<T>(outcome: Result<T, Stop>, errors: &mut Vec<Diagnostic>) -> Result<Option<T>, Stop> {
    match outcome {
        Err(Stop::Errors(found)) => {
            errors.extend(found);
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

fn summarise(atlas: &Atlas<'_>) -> impl Iterator<Item = PageSummary> {
    atlas.pages.iter().enumerate().map(|(number, (page, _))| {
        let (width, height) = (page.canvas.width, page.height);
        let used: u32 = page.tiles.iter().map(|tile| tile.spot.width * tile.spot.height).sum();
        let bytes = atlas
            .textures
            .get(number)
            .into_iter()
            .flat_map(|textures| &textures.output)
            .map(|content| content.size)
            .sum();
        PageSummary {
            atlas: atlas.name.to_owned(),
            width,
            height,
            occupancy: f64::from(used) / f64::from(width * height),
            bytes,
            gpu_bytes: atlas.spec.gpu_bytes([width, height]),
        }
    })
}
