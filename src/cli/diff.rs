//! `assetc diff`.

use std::io;
use std::io::Write;

use assetc_pipeline::build::output::names::file_stem;
use assetc_pipeline::cache::CACHE_TAG;
use assetc_pipeline::hints::counted;

use super::args::DiffArgs;
use super::destination::Destination;
use super::{Outcome, print};
use crate::inspect::diff::{Changes, Diff, ObjectCounts, OnPicture, diff};
use crate::inspect::shipped::Shipped;

const MAX_LINES: usize = 40;

pub fn run(args: &DiffArgs, out: &mut impl Write) -> Outcome {
    let ([old, new], mut pictures) = ([Shipped::open(&args.old)?, Shipped::open(&args.new)?], 0);
    let mut keep = |id: &str, png: Vec<u8>| {
        let folder = args.pictures.clone().unwrap_or_default();

        if !folder.exists() {
            Destination::new(&folder.join(CACHE_TAG.0), None)?.write(CACHE_TAG.1.as_bytes())?;
        }
        pictures += 1;
        Destination::usual(&folder.join(format!("{}.diff.png", file_stem(id))), None)?.write(&png)
    };
    let diff = diff([&old, &new], args.pictures.is_some().then_some(&mut keep as OnPicture<'_>))?;
    if args.json {
        return Ok(print::json(out, &diff)?);
    }
    tell(&diff, out)?;
    let written = |folder| {
        writeln!(out, "\nWrote {} to {}", counted(pictures, "picture"), print::path(folder))
    };
    Ok(args.pictures.as_deref().filter(|_| pictures > 0).map_or(Ok(()), written)?)
}

fn tell(diff: &Diff, out: &mut impl Write) -> io::Result<()> {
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
        let changed = changed.iter().map(|(name, ways)| format!("~ {name}: {}", ways.join(", ")));
        let marked = [("+", added), ("-", removed)]
            .into_iter()
            .flat_map(|(mark, names)| names.iter().map(move |name| format!("{mark} {name}")));
        Vec::from_iter(marked.chain(changed)).into_iter()
    };
    let world = |(name, ObjectCounts { added, removed, changed }): (&String, &ObjectCounts)| {
        format!("{name}: {} added, {removed} removed, {changed} changed", counted(*added, "object"))
    };
    print::section(
        out,
        "Settings",
        diff.settings.iter().map(|name| format!("~ {name}")),
        MAX_LINES,
    )?;
    print::section(out, "Sprites", lines(&diff.sprites), MAX_LINES)?;
    print::section(out, "Animations", lines(&diff.animations), MAX_LINES)?;
    print::section(out, "Pages", lines(&diff.pages), MAX_LINES)?;
    print::section(out, "Worlds", diff.worlds.iter().map(world), MAX_LINES)?;
    match diff.moved.len() {
        0 => Ok(()),
        moved => writeln!(out, "\n{} only moved", counted(moved, "other sprite")),
    }
}
