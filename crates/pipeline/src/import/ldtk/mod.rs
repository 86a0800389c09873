//! LDtk projects.

mod definitions;
mod entities;
mod layers;
mod tiles;

use assetc_runtime::world::Rect;

use self::definitions::Definitions;
use self::layers::LevelReader;
use super::level::cells::CellBudget;
use super::level::{Files, IDENTITY, Level, Node, Result, without_extension};

pub fn read(root: &Node<'_>, files: &mut dyn Files) -> Result<Vec<Level>> {
    let version: String = root.require("jsonVersion")?;
    if version.starts_with("0.") {
        let message = format!("LDtk {version} gave its entities no lasting ids");
        return Err(root.error(message, "open the project in LDtk 1.0 or later, and save it"));
    }
    let definitions = Definitions::of(root)?;
    let mut budget = CellBudget::default();
    let mut levels = Vec::new();
    let mut pinned = None;
    // The root is itself a world, unless the project has several.
    for (number, world) in [root].into_iter().chain(&root.list("worlds", &[])?).enumerate() {
        let layout: String = world.or_default("worldLayout")?;
        let mut linear_offset = [0.0; 2];
        for level in world.list("levels", &[])? {
            // A linear layout stores no positions.
            let offset = match &*layout {
                "LinearHorizontal" => [linear_offset[0], 0.0],
                "LinearVertical" => [0.0, linear_offset[1]],
                _ => level.required_position(["worldX", "worldY"])?,
            };
            let size = level.required_position(["pxWid", "pxHei"])?;
            linear_offset = [linear_offset[0] + size[0], linear_offset[1] + size[1]];
            let bounds = Rect::new(0.0, 0.0, size[0], size[1]).moved_by(offset);
            let mut read = |level: &Node<'_>, files: &mut dyn Files| {
                pinned = pinned.take().or(pinned_identity(level)?);
                let reader = LevelReader { definitions: &definitions, budget: &mut budget, files };
                let depth: i64 = level.or_default("worldDepth")?;
                Ok(((number, depth), reader.read(world, level, bounds)?))
            };
            if level.has("layerInstances") {
                levels.push(read(&level, files)?);
            } else {
                levels.push(level.follow("externalRelPath", files, read)?);
            }
        }
    }
    // Levels are drawn in this order.
    levels.sort_by_key(|(world_and_depth, _)| *world_and_depth);
    // The project has one identity, since entities refer to each other and move across its levels.
    let identity = pinned.unwrap_or_else(|| without_extension(root.file()).to_owned());
    Ok(levels.into_iter().map(|(_, level)| Level { identity: identity.clone(), ..level }).collect())
}

fn pinned_identity(level: &Node<'_>) -> Result<Option<String>> {
    for field in level.list("fieldInstances", &[])? {
        if field.require::<String>("__identifier")?.eq_ignore_ascii_case(IDENTITY) {
            return field.get("__value");
        }
    }
    Ok(None)
}
