//! `assetc world stats`.

use std::collections::BTreeMap;
use std::io::Write;

use assetc_pipeline::hints::counted;
use assetc_runtime::world::{Rect, YAxis};
use serde_json::json;

use super::subject::Subject;
use crate::cli::{Outcome, print};

const MAX_SPRITES: usize = 12;

pub fn run(subject: &Subject, json: bool, out: &mut impl Write) -> Outcome {
    let (world, bad) = (&subject.world, |error| subject.error(error));
    let (mut sprites, mut objects, mut bounds) = (BTreeMap::<String, usize>::new(), 0, None);
    for object in subject.query(Rect::EVERYWHERE) {
        let object = object.map_err(bad)?;
        let sprite = object.sprite().unwrap_or_default();
        match sprites.get_mut(sprite) {
            Some(count) => *count += 1,
            None => _ = sprites.insert(sprite.to_owned(), 1),
        }
        objects += 1;
        bounds = Some(object.bounds().union(bounds.unwrap_or(Rect::EMPTY)));
    }
    let shapes = sprites.remove("").unwrap_or(0);
    let (name, project) = (world.name().map_err(bad)?, world.project().map_err(bad)?);
    let orphans = subject.save.as_ref().map(|(_, save)| save.orphans()).transpose().map_err(bad)?;
    if json {
        let mut stats = json!({
            "name": name, "project": project, "objects": objects, "bounds": bounds, "y_axis": world.y_axis(),
            "levels": world.height(), "bytes": world.file_size(), "sprites": sprites, "shapes": shapes,
        });
        if let Some(orphans) = orphans {
            stats["orphans"] = orphans.iter().map(u64::to_string).collect();
        }
        return Ok(print::json(out, &stats)?);
    }
    writeln!(out, "world    {}", print::plain(name))?;
    writeln!(out, "project  {}", print::plain(project))?;
    writeln!(out, "objects  {objects}")?;
    orphans.iter().try_for_each(|orphans| writeln!(out, "orphans  {}", orphans.len()))?;
    if let Some(Rect { min_x, min_y, max_x, max_y }) = bounds {
        let y_axis = if world.y_axis() == YAxis::Up { "up" } else { "down" };
        writeln!(out, "bounds   {min_x},{min_y},{max_x},{max_y} with y {y_axis}")?;
    }
    writeln!(out, "tree     {}", counted(world.height(), "level"))?;
    writeln!(out, "file     {}, {}", print::path(&subject.path), print::bytes(world.file_size()))?;
    writeln!(out, "shapes   {shapes}\nsprites  {}", sprites.len())?;
    let mut sprites: Vec<_> = sprites.into_iter().collect();
    sprites.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    for (sprite, count) in sprites.iter().take(MAX_SPRITES) {
        writeln!(out, "  {count:>10}  {}", print::plain(sprite))?;
    }
    if sprites.len() > MAX_SPRITES {
        writeln!(out, "  {:>10}  `--json` lists all", "...")?;
    }
    Ok(())
}
