//! LDtk projects. Only entity layers are read.

mod entities;

use self::entities::{Definitions, Layer};
use super::level::{
    Files, IDENTITY, Level, Node, Object, Property, Result, annotate, without_extension,
};

pub fn read(root: &Node<'_>, files: &mut dyn Files) -> Result<Vec<Level>> {
    let version: String = root.need("jsonVersion")?;
    if version.starts_with("0.") {
        let message = format!("LDtk {version} gave its entities no lasting ids");
        return Err(root.error(message, "open the project in LDtk 1.0 or later, and save it"));
    }
    let definitions = Definitions::of(root)?;
    let (mut levels, mut pinned) = (Vec::new(), None);
    // The root is itself a world, unless the project has several.
    for world in [root].into_iter().chain(&root.list("worlds", &[])?) {
        let (layout, mut reach) = (world.or_default::<String>("worldLayout")?, [0.0; 2]);
        for level in world.list("levels", &[])? {
            // A linear layout stores no positions.
            let offset = match &*layout {
                "LinearHorizontal" => [reach[0], 0.0],
                "LinearVertical" => [0.0, reach[1]],
                _ => [level.need("worldX")?, level.need("worldY")?],
            };
            let size: [f64; 2] = [level.need("pxWid")?, level.need("pxHei")?];
            reach = [reach[0] + size[0], reach[1] + size[1]];
            let mut read = |level: &Node<'_>, files: &mut dyn Files| {
                pinned = pinned.take().or(pinned_identity(level)?);
                let objects = objects(world, level, offset, &definitions, files)?;
                let (file, identity) = (level.file().to_owned(), String::new());
                Ok(Level { file, identity, offset: [0.0; 2], objects })
            };
            levels.push(match level.has("layerInstances") {
                true => read(&level, files)?,
                false => level.follow("externalRelPath", files, read)?,
            });
        }
    }
    // One for the whole project, since entities refer to each other and move across its levels.
    let identity = pinned.unwrap_or_else(|| without_extension(root.file()).to_owned());
    levels.iter_mut().for_each(|level| level.identity.clone_from(&identity));
    Ok(levels)
}

fn pinned_identity(level: &Node<'_>) -> Result<Option<String>> {
    for field in level.list("fieldInstances", &[])? {
        if field.need::<String>("__identifier")?.eq_ignore_ascii_case(IDENTITY) {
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
        return Err(level.lacks("layerInstances"));
    }
    let depth: i64 = level.or_default("worldDepth")?;
    let mut objects = Vec::new();
    for node in level.list("layerInstances", &[])? {
        let offset: [f64; 2] = node.pair(["__pxTotalOffsetX", "__pxTotalOffsetY"])?;
        let (name, grid) = (node.need("__identifier")?, node.need("__gridSize")?);
        let layer =
            Layer { name, origin: [x + offset[0], y + offset[1]], grid, definitions, files };
        let notes = [
            ("world", world.get::<String>("identifier")?.map_or(Property::Unset, Property::of)),
            ("level", Property::of(level.need::<String>("identifier")?)),
            ("depth", Property::when(depth != 0, depth)),
            ("hidden", Property::when(node.get("visible")? == Some(false), true)),
        ];
        for entity in node.list("entityInstances", &[])? {
            let mut object = layer.entity(&entity)?;
            annotate(&mut object.properties, notes.clone());
            objects.push(object);
        }
    }
    Ok(objects)
}
