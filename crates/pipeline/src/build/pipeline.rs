//! The order of the stages: renders, sprites beside placements, atlases beside or after worlds, then publishing.

use rayon::prelude::*;

use super::engine::context::{Context, Stop, keep_errors};
use super::engine::memo::Done;
use super::output::artifact::Artifact;
use super::output::publish::Plan;
use super::output::{Output, budget, files, index, lock};
use super::steps::atlases::{self, Atlas};
use super::steps::level_files::SharedFiles;
use super::steps::sprites::{self, BakedSprite};
use super::steps::usage::{self, Usage};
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
    let is_grouped = usage::grouped_sprites(project);
    let has_groups = is_grouped.contains(&true);
    let worlds = match mode {
        Mode::Build | Mode::Check => &project.worlds[..],
        Mode::Layout { .. } if has_groups => &project.worlds[..],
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
    let mut files = Vec::new();
    if matches!(mode, Mode::Build | Mode::Check) {
        files =
            keep_errors(files::artifacts(context), &mut report.diagnostics)?.unwrap_or_default();
    }

    let has_failed = context.options.fails(&report.diagnostics);
    let make_worlds = || build_worlds(context, worlds, &sources, &baked);
    let make_atlases = |worlds: &[(&str, &BuiltWorld)]| {
        if has_failed {
            return Ok(Vec::new());
        }
        build_atlases(context, mode, &baked, &is_grouped, worlds, &locked)
    };
    // Pages wait for the worlds only if where sprites stand decides where they are packed.
    let (built_worlds, atlases) = if has_groups {
        let built = make_worlds();
        let atlases =
            built.as_ref().map_or(Ok(Vec::new()), |built| make_atlases(&named(worlds, built)));
        (built, atlases)
    } else {
        rayon::join(make_worlds, || make_atlases(&[]))
    };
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

    publish(context, mode, &atlases, &named(worlds, &built_worlds), files, report)
}

fn named<'a>(worlds: &'a [World], built: &'a [Done<BuiltWorld>]) -> Vec<(&'a str, &'a BuiltWorld)> {
    worlds.iter().zip(built).map(|(world, built)| (&*world.name, &built.output)).collect()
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
    is_grouped: &[bool],
    worlds: &[(&str, &BuiltWorld)],
    locked: &lock::LockedLayout,
) -> Result<Vec<Atlas<'a>>, Stop> {
    // Layouts and pages have no errors of their own, so a check makes them only to hold them to a budget.
    if mode == Mode::Check && context.project.profile.budget.is_empty() {
        return Ok(Vec::new());
    }
    let Some(baked) = baked.iter().copied().collect::<Option<Vec<_>>>() else {
        return Ok(Vec::new());
    };
    let mut usage = Usage::default();
    if is_grouped.contains(&true) {
        usage =
            context.trace.phase("usage", || usage::find(context, is_grouped, &baked, worlds))?;
    }
    let mut atlases =
        context.trace.phase("layouts", || atlases::lay_out(context, &baked, &usage, locked))?;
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
    files: Vec<Artifact<'_>>,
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
        for exporter in project.profile.exporters() {
            context.trace.phase("exports", || output.export(exporter, settings));
        }
        output.add_sidecars();
    }
    report.diagnostics.extend(output.add_files(files));
    if !context.takes_inventory {
        report.diagnostics.extend(budget::check(project, &output));
        let errors =
            context.trace.phase("views", || budget::check_views(context, worlds, &output))?;
        report.diagnostics.extend(errors);
    }
    output.merge_sidecars(&project.settings.out);

    let may_write = mode == Mode::Build && !context.options.fails(&report.diagnostics);
    let outcome = context.trace.phase("publishing", || {
        let plan = Plan::new(context, &output)?;
        if may_write { plan.publish(context).map(Some) } else { Ok(None) }
    });
    if let Some(Some(written)) = keep_errors(outcome, &mut report.diagnostics)? {
        report.written = written;
        report.changed = context.history.map(|history| history.published(atlases, worlds, &output));
    }
    Ok(())
}
