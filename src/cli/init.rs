//! `assetc init`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use assetc_pipeline::hints::counted;
use assetc_pipeline::project::MANIFEST_NAME;

use super::{Outcome, print};

const MAX_LISTED: usize = 10;

pub fn run(folder: Option<&Path>, out: &mut impl Write) -> Outcome {
    let plan = crate::init::run(folder.unwrap_or(Path::new(".")))?;
    let mut lines = Vec::new();
    if !plan.made.is_empty() {
        lines.push(format!("There was no art here, so made {}", plan.made.join(", ")));
    }
    let mut layers = BTreeMap::<_, usize>::new();
    for layer in plan.sprites.iter().flat_map(|sprite| sprite.layer_names()) {
        *layers.entry(layer).or_default() += 1;
    }
    let layers = layers.iter().map(|(layer, count)| format!(", {count} with `{layer}`"));
    if !plan.sprites.is_empty() {
        lines.push(format!(
            "Found {}{}",
            counted(plan.sprites.len(), "sprite"),
            String::from_iter(layers)
        ));
    }
    let sound: Vec<_> =
        plan.worlds.iter().filter(|world| world.error.is_none()).map(|world| &world.file).collect();
    if !sound.is_empty() {
        lines.push(format!("Found {}: {}", counted(sound.len(), "world"), print::some_of(&sound)));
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
    lines.iter().try_for_each(|line| writeln!(out, "{}", print::plain(line)))?;

    let manifest = print::path(&folder.unwrap_or(Path::new("")).join(MANIFEST_NAME));
    let place = if folder.is_some() { ", in that folder" } else { "" };
    writeln!(out, "Wrote {manifest}\n\nNext{place}:")?;
    writeln!(out, "  assetc build           Build it")?;
    Ok(writeln!(out, "  assetc watch --serve   Rebuild on each save, and preview in a browser")?)
}
