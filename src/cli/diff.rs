//! `assetc diff`.

use std::io;
use std::io::Write;
use std::path::Path;

use assetc_pipeline::build::output::names::file_stem;
use assetc_pipeline::cache::CACHE_TAG;
use assetc_pipeline::hints::counted;
use assetc_runtime::diagnostic::Diagnostic;

use super::args::DiffArgs;
use super::destination::Destination;
use super::{CommandResult, print};
use crate::inspect::diff::{Changes, Diff, diff};
use crate::inspect::output::BuildOutput;
use crate::inspect::world_diff::{Counts, Orphan};

const MAX_LINES: usize = 40;

pub fn run(args: &DiffArgs, out: &mut impl Write) -> CommandResult {
    let old = BuildOutput::open(&args.old)?;
    let new = BuildOutput::open(&args.new)?;
    let mut pictures = 0;
    let diff = match &args.pictures {
        Some(folder) => {
            let mut on_picture = |id: &str, png: Vec<u8>| {
                pictures += 1;
                write_picture(folder, id, &png)
            };
            diff([&old, &new], Some(&mut on_picture))?
        }
        None => diff([&old, &new], None)?,
    };
    if args.json {
        return Ok(print::json(out, &diff)?);
    }
    print_text(&diff, out)?;
    if let Some(folder) = &args.pictures
        && pictures > 0
    {
        writeln!(out, "\nWrote {} to {}", counted(pictures, "picture"), print::path(folder))?;
    }
    Ok(())
}

fn write_picture(folder: &Path, id: &str, png: &[u8]) -> Result<(), Diagnostic> {
    // The tag keeps the project's patterns from taking these pictures for sprites.
    if !folder.exists() {
        Destination::new(&folder.join(CACHE_TAG.0), None)?.write(CACHE_TAG.1.as_bytes())?;
    }
    let file = folder.join(format!("{}.diff.png", file_stem(id)));
    Destination::for_default_path(&file, None)?.write(png)
}

fn print_text(diff: &Diff, out: &mut impl Write) -> io::Result<()> {
    if diff.same {
        return writeln!(out, "They are the same");
    }
    writeln!(
        out,
        "A patch would carry {}, {}",
        counted(diff.patch_files, "file"),
        print::bytes(diff.patch_bytes)
    )?;
    let lines = |Changes { added, removed, changed }: &Changes| {
        let mut lines = Vec::new();
        lines.extend(added.iter().map(|name| format!("+ {name}")));
        lines.extend(removed.iter().map(|name| format!("- {name}")));
        lines.extend(changed.iter().map(|(name, ways)| format!("~ {name}: {}", ways.join(", "))));
        lines.into_iter()
    };
    let counts = |&Counts { added, removed, changed }: &Counts, noun| {
        format!("{} added, {removed} removed, {changed} changed", counted(added, noun))
    };
    let mut worlds = Vec::new();
    let mut orphans = Vec::new();
    for (name, world) in &diff.worlds {
        worlds.push(format!("{name}: {}", counts(&world.objects, "object")));
        if !world.cells.is_zero() {
            worlds.push(format!("  {}", counts(&world.cells, "cell")));
        }
        worlds.extend(lines(&world.levels).map(|line| format!("  level {line}")));
        worlds.extend(lines(&world.layers).map(|line| format!("  layer {line}")));
        if let Some(new_name) = &world.renamed_to {
            worlds.push(format!("  saves take it to be `{new_name}` now"));
        }
        orphans.extend(world.orphaned_layers.iter().map(|layer| format!("{name}: layer {layer}")));
        for Orphan { id, sprite, name: own_name, class, x, y, source } in &world.orphans {
            let kind = sprite.as_deref().or(class.as_deref()).unwrap_or("a shape");
            let label = if own_name.is_empty() { kind } else { own_name };
            orphans.push(format!("{name}: {label} at {x},{y} in {source} (id {id})"));
        }
    }
    print::section(
        out,
        "Settings",
        diff.settings.iter().map(|name| format!("~ {name}")),
        MAX_LINES,
    )?;
    print::section(out, "Sprites", lines(&diff.sprites), MAX_LINES)?;
    print::section(out, "Animations", lines(&diff.animations), MAX_LINES)?;
    print::section(out, "Pages", lines(&diff.pages), MAX_LINES)?;
    print::section(out, "Files", lines(&diff.files), MAX_LINES)?;
    print::section(out, "Worlds", worlds.into_iter(), MAX_LINES)?;
    print::section(out, "Changes in saves that would be orphaned", orphans.into_iter(), MAX_LINES)?;
    match diff.moved.len() {
        0 => Ok(()),
        moved => writeln!(out, "\n{} only moved", counted(moved, "other sprite")),
    }
}
