//! `assetc world stats`.

use std::collections::BTreeMap;
use std::io::Write;

use assetc_pipeline::hints::counted;
use assetc_runtime::world::{Layer, LayerContent, Rect, YAxis};
use serde_json::{Value, json};

use super::open_world::OpenWorld;
use crate::cli::{CommandResult, print};

const MAX_LINES: usize = 12;

pub fn run(opened: &OpenWorld, json: bool, out: &mut impl Write) -> CommandResult {
    let world = &opened.world;
    let to_diagnostic = |error| opened.error(error);
    let mut sprites = BTreeMap::<String, usize>::new();
    let mut objects = 0;
    let mut bounds = None;
    for object in opened.query(Rect::EVERYWHERE) {
        let object = object.map_err(to_diagnostic)?;
        let sprite = object.sprite().unwrap_or_default();
        match sprites.get_mut(sprite) {
            Some(count) => *count += 1,
            None => _ = sprites.insert(sprite.to_owned(), 1),
        }
        objects += 1;
        bounds = Some(object.bounds().union(bounds.unwrap_or(Rect::EMPTY)));
    }
    let shapes = sprites.remove("").unwrap_or(0);
    let name = world.name().map_err(to_diagnostic)?;
    let project = world.project().map_err(to_diagnostic)?;
    let orphans = match &opened.save {
        Some((_, save)) => Some(save.orphans().map_err(to_diagnostic)?),
        None => None,
    };
    let levels = world.levels().map_err(to_diagnostic)?;
    let layers = world.layers().map_err(to_diagnostic)?;
    let counts = layers.iter().map(|layer| opened.count_cells(layer));
    let counts = counts.collect::<Result<Vec<_>, _>>().map_err(to_diagnostic)?;
    let cells: u64 = counts.iter().sum();
    let values =
        opened.save.as_ref().map(|(_, save)| save.values()).transpose().map_err(to_diagnostic)?;
    if json {
        let mut stats = json!({
            "name": name, "project": project, "objects": objects, "bounds": bounds,
            "y_axis": world.y_axis(), "levels": world.height(), "bytes": world.file_size(),
            "sprites": sprites, "shapes": shapes, "cells": cells, "editor_levels": levels,
            "layers": layers.iter().zip(counts).map(describe_layer).collect::<Value>(),
        });
        if let Some(orphans) = orphans {
            stats["orphans"] = orphans.iter().map(u64::to_string).collect();
            stats["values"] = json!(values);
        }
        return Ok(print::json(out, &stats)?);
    }
    writeln!(out, "world    {}", print::escape(name))?;
    writeln!(out, "project  {}", print::escape(project))?;
    writeln!(out, "objects  {objects}")?;
    if !layers.is_empty() {
        let names = Vec::from_iter(levels.iter().map(|level| print::escape(&level.name)));
        writeln!(out, "cells    {cells}\nlevels   {} {}", levels.len(), print::first_few(&names))?;
        let names = Vec::from_iter(layers.iter().map(|layer| print::escape(&layer.name)));
        writeln!(out, "layers   {} {}", layers.len(), print::first_few(&names))?;
    }
    if let Some(orphans) = orphans {
        writeln!(out, "orphans  {}", orphans.len())?;
    }
    if let Some(values) = values {
        let keys = Vec::from_iter(values.keys().map(|key| print::escape(key)));
        writeln!(out, "values   {} {}", keys.len(), print::first_few(&keys))?;
    }
    if let Some(Rect { min_x, min_y, max_x, max_y }) = bounds {
        let y_axis = if world.y_axis() == YAxis::Up { "up" } else { "down" };
        writeln!(out, "bounds   {min_x},{min_y},{max_x},{max_y} with y {y_axis}")?;
    }
    writeln!(out, "tree     {}", counted(world.height(), "level"))?;
    writeln!(out, "file     {}, {}", print::path(&opened.path), print::bytes(world.file_size()))?;
    writeln!(out, "shapes   {shapes}\nsprites  {}", sprites.len())?;
    let mut sprites: Vec<_> = sprites.into_iter().collect();
    sprites.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    for (sprite, count) in sprites.iter().take(MAX_LINES) {
        writeln!(out, "  {count:>10}  {}", print::escape(sprite))?;
    }
    if sprites.len() > MAX_LINES {
        writeln!(out, "  {:>10}  `--json` lists all", "...")?;
    }
    Ok(())
}

fn describe_layer((layer, cells): (&Layer, u64)) -> Value {
    let Layer { name, level, group, visible, opacity, tint, offset, parallax, properties, .. } =
        layer;
    let mut described = json!({
        "name": name, "level": level, "group": group, "visible": visible, "opacity": opacity,
        "tint": tint, "offset": offset, "parallax": parallax, "properties": properties,
    });
    described["type"] = json!(match &layer.content {
        LayerContent::Tiles(tiles) => {
            described["cells"] = json!(cells);
            described["cell_size"] = json!(tiles.grid.cell_size);
            described["orientation"] = json!(tiles.grid.orientation);
            "tiles"
        }
        LayerContent::Objects(sort) => {
            described["sort"] = json!(sort);
            "objects"
        }
        LayerContent::Image(image) => {
            described["sprite"] = json!(image.sprite);
            described["repeat"] = json!(image.repeat);
            "image"
        }
        _ => "group",
    });
    described
}
