//! `assetc report`.

use std::cmp::Reverse;
use std::io;
use std::io::Write;

use assetc_pipeline::build::{Mode, Session};
use assetc_pipeline::hints::counted;
use assetc_pipeline::project::profile;

use super::args::ReportArgs;
use super::{CommandResult, build, destination, print, progress};
use crate::inspect::output::BuildOutput;
use crate::inspect::usage::{MeshUsage, PageUsage, Usage, WorldUsage, usage};

const MAX_LINES: usize = 10;
const DEFAULT_VIEW_SIZE: [u32; 2] = [1920, 1080];

pub fn run(args: &ReportArgs, out: &mut impl Write) -> CommandResult {
    // Build into a temporary folder, since a build over its budget must not reach the real output.
    let folder = tempfile::tempdir()
        .map_err(|error| destination::cannot_write(&std::env::temp_dir(), &error))?;
    let options =
        args.project.options(args.profile.profile.as_deref().unwrap_or(profile::DEFAULT))?;
    let mut session = Session::new(options);
    session.options.out = Some(folder.path().to_owned());
    session.requests.inventory = true;
    let report = progress::show(|observer| session.run(Mode::Build, observer));
    print::diagnostics(&report.diagnostics);
    build::check_success(&report, "", out)?;
    let view_size = session.project().and_then(|project| project.profile.budget.view_size);
    let output = BuildOutput::open(folder.path())?;
    let usage = usage(&report, &output, view_size.unwrap_or(DEFAULT_VIEW_SIZE))?;
    if args.json {
        print::json(out, &usage)?;
    } else {
        print_text(&usage, out)?;
    }
    Ok(())
}

fn print_text(usage: &Usage, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "The output takes {}, and its textures {} on a GPU",
        print::bytes(usage.bytes),
        print::bytes(usage.gpu_bytes)
    )?;
    let width = usage.atlases.iter().map(|atlas| atlas.name.chars().count()).fold(5, usize::max);
    writeln!(
        out,
        "\n{:width$}  {:>7}  {:>5}  {:>11}  {:>11}  {:>6}  {:>7}",
        "Atlas", "Sprites", "Pages", "Files", "GPU", "Waste", "Trimmed"
    )?;
    for atlas in &usage.atlases {
        let share = |texels: u64| format!("{:.1}%", 100.0 * texels as f64 / atlas.texels as f64);
        let name = print::escape(&atlas.name);
        let [files, gpu] = [atlas.bytes, atlas.gpu_bytes].map(print::bytes);
        let [waste, trimmed] = [atlas.wasted_texels, atlas.trimmed_texels].map(share);
        writeln!(
            out,
            "{name:width$}  {:>7}  {:>5}  {files:>11}  {gpu:>11}  {waste:>6}  {trimmed:>7}",
            atlas.sprites, atlas.pages
        )?;
    }
    let worlds = usage.worlds.iter().map(|world| {
        let mut contents = counted(world.objects as usize, "object");
        if world.cells > 0 {
            contents += &format!(", {}", counted(world.cells as usize, "cell"));
        }
        format!(
            "{}: {contents}, {}; {}",
            world.name,
            print::bytes(world.bytes),
            describe(&world.needs)
        )
    });
    let largest = usage.sprites.iter().take(MAX_LINES).map(|sprite| {
        format!("{:>11}  {}", format!("{}×{}", sprite.width, sprite.height), sprite.id)
    });
    let duplicates = usage.duplicates.iter().map(|group| {
        let stored =
            if group.copies == 1 { "once".to_owned() } else { format!("{} times", group.copies) };
        format!("{} (stored {stored})", print::first_few(&group.ids))
    });
    print::section(out, "Worlds", worlds, MAX_LINES)?;
    print_worst_views(&usage.worlds, out)?;
    let files =
        usage.files.iter().map(|file| format!("{:>11}  {}", print::bytes(file.bytes), file.id));
    print::section(out, "Files", files, MAX_LINES)?;
    print::section(out, "The largest sprites", largest, MAX_LINES)?;
    print_meshes(&usage.meshes, out)?;
    print::section(out, "Duplicates", duplicates, MAX_LINES)?;
    print::section(out, "Sprites that no world places", usage.unplaced.iter().cloned(), MAX_LINES)
}

fn describe(needs: &PageUsage) -> String {
    let [files, gpu] = [needs.bytes, needs.gpu_bytes].map(print::bytes);
    format!("{} of {files}, {gpu} on a GPU", counted(needs.pages.len(), "page"))
}

fn print_worst_views(worlds: &[WorldUsage], out: &mut impl Write) -> io::Result<()> {
    let mut views = Vec::new();
    for world in worlds {
        if let Some(view) = &world.worst_view {
            views.push((&world.name, view));
        }
    }
    views.sort_by_key(|(_, view)| Reverse(view.needs.gpu_bytes));
    let lines = views.into_iter().map(|(name, view)| {
        let edges = view.edges.map(|edge| edge.to_string()).join(",");
        let pages = print::first_few(&view.needs.pages);
        format!("{name}: {edges} needs {} ({pages})", describe(&view.needs))
    });
    print::section(out, "The worst view of each world", lines, usize::MAX)
}

fn print_meshes(meshes: &[MeshUsage], out: &mut impl Write) -> io::Result<()> {
    let saved = |meshes: &[MeshUsage]| {
        let quads: u64 = meshes.iter().map(|mesh| mesh.quad_texels).sum();
        100.0 - 100.0 * meshes.iter().map(|mesh| mesh.mesh_texels).sum::<f64>() / quads as f64
    };
    let lines = meshes.iter().map(|mesh| {
        let saved = saved(std::slice::from_ref(mesh));
        format!("{saved:>5.1}%  {} ({} vertices)", mesh.id, mesh.vertices)
    });
    let title = format!("Meshes draw {:.1}% less than their rectangles", saved(meshes));
    print::section(out, &title, lines, MAX_LINES)
}
