//! `assetc init`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use assetc_pipeline::hints::counted;
use assetc_pipeline::project::MANIFEST_NAME;

use super::{CommandResult, print};

const MAX_LISTED: usize = 10;

pub fn run(folder: Option<&Path>, out: &mut impl Write) -> CommandResult {
    let plan = crate::init::run(folder.unwrap_or(Path::new(".")))?;
    let mut lines = Vec::new();
    if !plan.starter_files.is_empty() {
        lines.push(format!("There was no art here, so created {}", plan.starter_files.join(", ")));
    }
    let mut layers = BTreeMap::<_, usize>::new();
    for layer in plan.sprites.iter().flat_map(|sprite| sprite.layer_names()) {
        *layers.entry(layer).or_default() += 1;
    }
    if !plan.sprites.is_empty() {
        let mut line = format!("Found {}", counted(plan.sprites.len(), "sprite"));
        for (layer, count) in layers {
            line += &format!(", {count} with `{layer}`");
        }
        lines.push(line);
    }
    let valid: Vec<_> =
        plan.worlds.iter().filter(|world| world.error.is_none()).map(|world| &world.file).collect();
    if !valid.is_empty() {
        lines.push(format!(
            "Found {}: {}",
            counted(valid.len(), "world"),
            print::first_few(&valid)
        ));
    }
    if let Some(models) = &plan.models {
        let rule = if models.are_rendered { "" } else { "; the rule to render them is a comment" };
        lines.push(format!("Found {}{rule}", counted(models.count, "Blender file")));
    }
    let worlds = plan.worlds.iter().filter_map(|world| Some((&world.file, world.error.as_ref()?)));
    let left_out: Vec<_> = worlds.chain(&plan.left_out).collect();
    lines.extend(
        left_out.iter().take(MAX_LISTED).map(|(file, why)| format!("Left out {file}: {why}")),
    );
    if left_out.len() > MAX_LISTED {
        lines.push(format!("Left out {}", counted(left_out.len() - MAX_LISTED, "more file")));
    }
    for line in &lines {
        writeln!(out, "{}", print::escape(line))?;
    }

    let manifest = print::path(&folder.unwrap_or(Path::new("")).join(MANIFEST_NAME));
    let place = if folder.is_some() { ", in that folder" } else { "" };
    writeln!(out, "Wrote {manifest}\n\nNext{place}:")?;
    writeln!(out, "  assetc build           Build it")?;
    Ok(writeln!(out, "  assetc watch --serve   Rebuild on each save, and preview in a browser")?)
}
