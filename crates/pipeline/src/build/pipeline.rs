//! The order of the stages: renders, sprites beside placements, atlases beside worlds, then publishing.

use rayon::prelude::*;

use super::engine::context::{Context, Stop, keep_errors};
use super::engine::memo::Done;
use super::output::publish::Plan;
use super::output::{Output, budget, index, lock};
use super::steps::atlases::{self, Atlas};
use super::steps::level_files::SharedFiles;
use super::steps::sprites::{self, BakedSprite};
use super::steps::worlds::{self, BuiltWorld, WorldSources};
use super::steps::{meshes, normal_warnings, renders, shaders};
use super::{Event, Mode, Report, Stage, Work};
use crate::export;
use crate::project::{Filter, Sprite, World};

/// Builds as much as can be built, and adds to `report` the work done and every error met.
/// Only trouble with the cache, or a project that must be loaded again, ends it early.
pub fn run(context: &Context<'_>, mode: Mode, report: &mut Report) -> Result<(), Stop> {
    let project = context.project;
    let all_sprites = project.catalogue.sprites.iter();
    let sprites: Vec<_> = match mode {
        Mode::Shard { number, count } => all_sprites.skip(number).step_by(count).collect(),
        _ => all_sprites.collect(),
    };
    let worlds = match mode {
        Mode::Build | Mode::Check => &project.worlds[..],
        _ => &[],
    };

    let mut renders = renders::build(context, &sprites)?;
    report.renders = renders.work;
    report.diagnostics.append(&mut renders.errors);
    let shared = SharedFiles::default();
    let read_worlds =
        || worlds.par_iter().map(|world| worlds::read(context, world, &shared)).collect();
    let bake_sprites = || sprites::build(context, &sprites, &renders.sprites);
    let (read, baked): (Vec<_>, _) =
        context.trace.phase("sprites and placements", || rayon::join(read_worlds, bake_sprites));

    let baked = check_sprites(context, &sprites, baked, report)?;
    if let Mode::Shard { .. } = mode {
        return Ok(());
    }
    let mut sources = Vec::new();
    for outcome in read {
        let (world, diagnostics) = outcome?;
        sources.push(world);
        report.diagnostics.extend(diagnostics);
    }
    let locked = lock::read(context, mode, &mut report.diagnostics);

    let has_failed = context.options.fails(&report.diagnostics);
    let (built_worlds, atlases) = rayon::join(
        || build_worlds(context, worlds, &sources, &baked),
        || if has_failed { Ok(Vec::new()) } else { build_atlases(context, mode, &baked, &locked) },
    );
    let built_worlds = keep_errors(built_worlds, &mut report.diagnostics)?.unwrap_or_default();
    let atlases = atlases?;
    report.worlds = Work::count(built_worlds.iter().map(|world| world.built));
    report.objects = built_worlds.iter().map(|world| world.output.objects).sum();
    report.pages =
        Work::count(atlases.iter().flat_map(|atlas| &atlas.textures).map(|page| page.built));
    report.layout = atlases.iter().flat_map(Atlas::page_summaries).collect();
    if context.takes_inventory {
        report.inventory = atlases.iter().flat_map(lock::Item::each_of).collect();
    }
    if context.options.fails(&report.diagnostics) || matches!(mode, Mode::Layout { .. }) {
        return Ok(());
    }

    let names = worlds.iter().map(|world| &*world.name);
    let named_worlds: Vec<_> = names.zip(built_worlds.iter().map(|world| &world.output)).collect();
    publish(context, mode, &atlases, &named_worlds, report)
}

/// Reports what is wrong with each sprite. Those that failed have `None`.
fn check_sprites(
    context: &Context<'_>,
    sprites: &[&Sprite],
    outcomes: Vec<Result<Done<BakedSprite>, Stop>>,
    report: &mut Report,
) -> Result<Vec<Option<BakedSprite>>, Stop> {
    let mut animated = Vec::new();
    for outcome in &outcomes {
        if let Err(Stop::Animated(files)) = outcome {
            animated.extend_from_slice(files);
        }
    }
    if !animated.is_empty() {
        return Err(Stop::Animated(animated));
    }

    report.sprites = Work::count(outcomes.iter().flatten().map(|done| done.built));
    let mut all = Vec::with_capacity(outcomes.len());
    let mut suspect_normals = Vec::new();
    for (&sprite, outcome) in sprites.iter().zip(outcomes) {
        let baked = keep_errors(outcome, &mut report.diagnostics)?.map(|done| done.output);
        if let Some(baked) = &baked {
            if let Err(error) = atlases::check_fit(context, sprite, baked) {
                report.diagnostics.push(error);
            }
            if let Some(warning) = baked.normal_warning {
                suspect_normals.push((sprite, warning));
            }
        }
        all.push(baked);
    }
    report.diagnostics.extend(normal_warnings::describe_all(&suspect_normals));
    Ok(all)
}

fn build_atlases<'a>(
    context: &Context<'a>,
    mode: Mode,
    baked: &[Option<BakedSprite>],
    locked: &lock::LockedLayout,
) -> Result<Vec<Atlas<'a>>, Stop> {
    // Layouts and pages have no errors of their own, so a check makes them only to hold them to a budget.
    let has_budget = context.project.profile.budget.iter().any(Option::is_some);
    if mode == Mode::Check && !has_budget {
        return Ok(Vec::new());
    }
    let Some(baked) = baked.iter().copied().collect::<Option<Vec<_>>>() else {
        return Ok(Vec::new());
    };
    let mut atlases =
        context.trace.phase("layouts", || atlases::lay_out(context, &baked, locked))?;
    if matches!(mode, Mode::Build | Mode::Check) {
        context.trace.phase("pages", || atlases::paint(context, &mut atlases))?;
    }
    Ok(atlases)
}

fn build_worlds(
    context: &Context<'_>,
    worlds: &[World],
    sources: &[WorldSources<'_>],
    baked: &[Option<BakedSprite>],
) -> Result<Vec<Done<BuiltWorld>>, Stop> {
    (context.observer)(Event::Began(Stage::Worlds, worlds.len()));
    let outcomes = worlds.par_iter().zip(sources).map(|(world, sources)| {
        let outcome = worlds::build(context, world, sources, baked);
        (context.observer)(Event::Advanced(Stage::Worlds));
        outcome
    });
    Stop::all(outcomes.collect::<Vec<_>>())
}

/// Gathers the artifacts of every step and checks them. A build then puts them in the output folder.
fn publish(
    context: &Context<'_>,
    mode: Mode,
    atlases: &[Atlas<'_>],
    worlds: &[(&str, &BuiltWorld)],
    report: &mut Report,
) -> Result<(), Stop> {
    let project = context.project;
    let shaders = shaders::build(context, atlases)?;
    let meshes = context.trace.phase("meshes", || meshes::build(context, atlases))?;
    let index = context.trace.phase("index", || index::describe(project, atlases, meshes));
    // A check makes no pages, and so has no sprites for an export's animations to name.
    let may_export = index.sprites.len() == project.catalogue.sprites.len();

    let mut output = Output::new(index, project.settings.file_names);
    let textures = atlases.iter().flat_map(Atlas::artifacts);
    let world_files = worlds.iter().map(|(name, world)| world.artifact(name));
    for artifact in textures.chain(shaders::artifacts(&shaders)).chain(world_files) {
        output.add(artifact);
    }
    if may_export {
        let settings = export::Settings {
            nearest: project.profile.filter == Filter::Nearest,
            java_package: &project.settings.java_package,
        };
        for export in &project.profile.exports {
            context
                .trace
                .phase("exports", || output.export(export.exporter(), settings, context.store))?;
        }
        output.add_sidecars();
    }
    if !context.takes_inventory {
        report.diagnostics.extend(budget::check(project, &report.layout, &output));
    }
    output.merge_sidecars(&project.settings.out);

    let may_write = mode == Mode::Build && !context.options.fails(&report.diagnostics);
    let outcome = context.trace.phase("publishing", || {
        let plan = Plan::new(context, &output)?;
        if may_write { plan.publish(context).map(Some) } else { Ok(None) }
    });
    if let Some(Some(written)) = keep_errors(outcome, &mut report.diagnostics)? {
        report.written = written;
        report.changed = context.history.map(|history| history.published(atlases, worlds));
    }
    Ok(())
}
