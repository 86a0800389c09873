//! LDtk projects. Only entity layers are read.

mod entities;

use self::entities::{Definitions, EntityLayer};
use super::level::{
    Files, IDENTITY, Level, Node, Object, Property, Result, add_editor_properties,
    without_extension,
};

pub fn read(root: &Node<'_>, files: &mut dyn Files) -> Result<Vec<Level>> {
    let version: String = root.require("jsonVersion")?;
    if version.starts_with("0.") {
        let message = format!("LDtk {version} gave its entities no lasting ids");
        return Err(root.error(message, "open the project in LDtk 1.0 or later, and save it"));
    }
    let definitions = Definitions::of(root)?;
    let mut levels = Vec::new();
    let mut pinned = None;
    // The root is itself a world, unless the project has several.
    for world in [root].into_iter().chain(&root.list("worlds", &[])?) {
        let layout: String = world.or_default("worldLayout")?;
        let mut linear_offset = [0.0; 2];
        for level in world.list("levels", &[])? {
            // A linear layout stores no positions.
            let offset = match &*layout {
                "LinearHorizontal" => [linear_offset[0], 0.0],
                "LinearVertical" => [0.0, linear_offset[1]],
                _ => [level.require("worldX")?, level.require("worldY")?],
            };
            let size: [f64; 2] = [level.require("pxWid")?, level.require("pxHei")?];
            linear_offset = [linear_offset[0] + size[0], linear_offset[1] + size[1]];
            let mut read = |level: &Node<'_>, files: &mut dyn Files| {
                pinned = pinned.take().or(pinned_identity(level)?);
                let objects = objects(world, level, offset, &definitions, files)?;
                Ok(Level {
                    file: level.file().to_owned(),
                    identity: String::new(),
                    offset: [0.0; 2],
                    objects,
                })
            };
            if level.has("layerInstances") {
                levels.push(read(&level, files)?);
            } else {
                levels.push(level.follow("externalRelPath", files, read)?);
            }
        }
    }
    // The project has one identity, since entities refer to each other and move across its levels.
    let identity = pinned.unwrap_or_else(|| without_extension(root.file()).to_owned());
    for level in &mut levels {
        level.identity.clone_from(&identity);
    }
    Ok(levels)
}

fn pinned_identity(level: &Node<'_>) -> Result<Option<String>> {
    for field in level.list("fieldInstances", &[])? {
        if field.require::<String>("__identifier")?.eq_ignore_ascii_case(IDENTITY) {
            return field.get("__value");
        }
    }
    Ok(None)
}

fn objects(
    world: &Node<'_>,
    level: &Node<'_>,
    [x, y]: [f64; 2],
    definitions: &Definitions<'_>,
    files: &dyn Files,
) -> Result<Vec<Object>> {
    if !level.has("layerInstances") {
        return Err(level.missing_key_error("layerInstances"));
    }
    let depth: i64 = level.or_default("worldDepth")?;
    let mut objects = Vec::new();
    for node in level.list("layerInstances", &[])? {
        let offset: [f64; 2] = node.pair(["__pxTotalOffsetX", "__pxTotalOffsetY"])?;
        let layer = EntityLayer {
            name: node.require("__identifier")?,
            origin: [x + offset[0], y + offset[1]],
            grid: node.require("__gridSize")?,
            definitions,
            files,
        };
        let editor_properties = [
            ("world", world.get::<String>("identifier")?.map_or(Property::Unset, Property::of)),
            ("level", Property::of(level.require::<String>("identifier")?)),
            ("depth", Property::when(depth != 0, depth)),
            ("hidden", Property::when(node.get("visible")? == Some(false), true)),
        ];
        for entity in node.list("entityInstances", &[])? {
            let mut object = layer.entity(&entity)?;
            add_editor_properties(&mut object.properties, editor_properties.clone());
            objects.push(object);
        }
    }
    Ok(objects)
}
