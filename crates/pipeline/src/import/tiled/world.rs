//! A `.world` file: maps that are listed, and maps whose names say where they are.

use std::collections::BTreeSet;

use regex_lite::Regex;

use crate::import::level::{Files, Member, Node, Result, Scalar, may_be_level};

pub fn read_world(root: &Node<'_>, files: &mut dyn Files) -> Result<Vec<Member>> {
    let mut members = Vec::new();
    for map in root.list("maps", &[])? {
        let (file, offset) = (map.path("fileName", files)?, map.pair(["x", "y"])?);
        members.push(Member { file, offset, place: map.place() });
    }
    let mut placed = BTreeSet::from_iter(members.iter().map(|member| member.file.clone()));
    for pattern in root.list("patterns", &[])? {
        let hint = r"capture x and then y, as in `map_(\\d+)_(\\d+)\\.tmx`";
        let regex = Regex::new(&pattern.need::<String>("regexp")?)
            .map_err(|error| pattern.error(format!("cannot use this `regexp`: {error}"), hint))?;
        if regex.captures_len() != 3 {
            return Err(pattern.error("this `regexp` does not capture two numbers", hint));
        }
        let step = [pattern.get("multiplierX")?, pattern.get("multiplierY")?];
        let start: [f64; 2] = pattern.pair(["offsetX", "offsetY"])?;
        // A pattern need not match the whole name, so it may also find a map's backups.
        for file in files.siblings(root.file()).into_iter().filter(|file| may_be_level(file)) {
            let name = file.rsplit('/').next().unwrap_or_default();
            let Some(found) = regex.captures(name) else { continue };
            let along = |axis: usize| {
                let cell = found.get(axis + 1).and_then(|cell| f64::parse(cell.as_str()));
                let error = || pattern.error(format!("this finds no numbers in `{name}`"), hint);
                Ok::<_, assetc_runtime::diagnostic::Diagnostic>(
                    start[axis] + cell.ok_or_else(error)? * step[axis].unwrap_or(1.0),
                )
            };
            let offset = [along(0)?, along(1)?];
            // As in Tiled, the first place that a map is given is its place.
            if file != root.file() && placed.insert(file.clone()) {
                members.push(Member { file, offset, place: pattern.place() });
            }
        }
    }
    Ok(members)
}
