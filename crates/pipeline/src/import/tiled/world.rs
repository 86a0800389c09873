//! A `.world` file: maps that are listed, and maps whose names say where they are.

use std::collections::BTreeSet;

use regex_lite::Regex;

use crate::import::level::{Files, Node, Result, Scalar, WorldMap, may_be_level};

pub fn read_world(root: &Node<'_>, files: &mut dyn Files) -> Result<Vec<WorldMap>> {
    let mut maps = Vec::new();
    for map in root.list("maps", &[])? {
        let file = map.path("fileName", files)?;
        let offset = map.position(["x", "y"])?;
        maps.push(WorldMap { file, offset, place: map.file_line() });
    }
    let mut placed = BTreeSet::from_iter(maps.iter().map(|map| map.file.clone()));
    for pattern in root.list("patterns", &[])? {
        let hint = r"capture x and then y, as in `map_(\\d+)_(\\d+)\\.tmx`";
        let regex = Regex::new(&pattern.require::<String>("regexp")?)
            .map_err(|error| pattern.error(format!("cannot use this `regexp`: {error}"), hint))?;
        if regex.captures_len() != 3 {
            return Err(pattern.error("this `regexp` does not capture two numbers", hint));
        }
        let step = [pattern.get("multiplierX")?, pattern.get("multiplierY")?];
        let start = pattern.position(["offsetX", "offsetY"])?;
        // A pattern need not match the whole name, so it may also find a map's backups.
        for file in files.siblings(root.file()).into_iter().filter(|file| may_be_level(file)) {
            let name = file.rsplit('/').next().unwrap_or_default();
            let Some(found) = regex.captures(name) else { continue };
            let mut offset = start;
            for axis in 0..2 {
                let Some(number) =
                    found.get(axis + 1).and_then(|digits| f64::parse(digits.as_str()))
                else {
                    return Err(pattern.error(format!("this finds no numbers in `{name}`"), hint));
                };
                offset[axis] += number * step[axis].unwrap_or(1.0);
            }
            // As in Tiled, the first place that a map is given is its place.
            if file != root.file() && placed.insert(file.clone()) {
                maps.push(WorldMap { file, offset, place: pattern.file_line() });
            }
        }
    }
    Ok(maps)
}
