//! `assetc world tiles` and `assetc world colliders`.

use std::io::Write;

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::{Cell, Layer, Properties, Rect};

use super::args::CellArgs;
use super::layers::Choice;
use super::open_world::OpenWorld;
use super::row::Field;
use super::table::Table;
use crate::cli::CommandResult;

const TILE_COLUMNS: [&str; 16] = [
    "layer",
    "column",
    "row",
    "sprite",
    "min_x",
    "min_y",
    "max_x",
    "max_y",
    "flip_x",
    "flip_y",
    "flip_diagonal",
    "rotation",
    "value",
    "class",
    "level",
    "properties",
];
const COLLIDER_COLUMNS: [&str; 12] = [
    "layer",
    "shape",
    "min_x",
    "min_y",
    "max_x",
    "max_y",
    "points",
    "name",
    "value",
    "class",
    "level",
    "properties",
];

pub fn tiles(opened: &OpenWorld, args: &CellArgs, out: &mut impl Write) -> CommandResult {
    let layers = chosen_layers(opened, args)?;
    let mut table = Table::start(&TILE_COLUMNS, args.search.json, args.count, out)?;
    for (layer, level) in layers {
        let Some(tiles) = layer.tile_layer() else { continue };
        let mut cells = opened.cells(layer, args.area.unwrap_or(Rect::EVERYWHERE)).peekable();
        let mut last_value: Option<Cell<'_>> = None;
        while let Some(cell) = cells.next() {
            let cell @ Cell { column, row, tile, .. } =
                cell.map_err(|error| opened.error(error))?;
            let is_here = |other: &Cell<'_>| (other.column, other.row) == (column, row);
            // An IntGrid value goes on the rows of its cell's tiles, if there are any.
            if tile.sprite.is_none() {
                last_value = Some(cell);
                if matches!(cells.peek(), Some(Ok(next)) if is_here(next)) {
                    continue;
                }
            }
            let labelled = last_value.filter(is_here).map_or(tile, |value| value.tile);
            let [min_x, min_y, max_x, max_y] =
                tiles.grid.cell_bounds(column, row).edges().map(Field::Number);
            table.add(&[
                Field::Text(Some(&layer.name)),
                Field::Integer(column.into()),
                Field::Integer(row.into()),
                Field::Text(tile.sprite.as_deref()),
                min_x,
                min_y,
                max_x,
                max_y,
                Field::Bool(tile.flip[0]),
                Field::Bool(tile.flip[1]),
                Field::Bool(tile.flip_diagonal),
                Field::Integer(tile.rotation.into()),
                Field::Integer(labelled.value),
                Field::Text(Some(&labelled.class)),
                Field::Text(level),
                Field::Properties(&tile.properties),
            ])?;
        }
    }
    Ok(table.finish()?)
}

pub fn colliders(opened: &OpenWorld, args: &CellArgs, out: &mut impl Write) -> CommandResult {
    let layers = chosen_layers(opened, args)?;
    let mut table = Table::start(&COLLIDER_COLUMNS, args.search.json, args.count, out)?;
    for (layer, level) in layers {
        let colliders = opened.colliders(layer, args.area.unwrap_or(Rect::EVERYWHERE));
        for collider in colliders.map_err(|error| opened.error(error))? {
            let mut properties: Properties = collider.tile.properties.clone();
            if let Some(shape) = collider.tile_shape {
                properties.extend(shape.properties.clone());
            }
            let [min_x, min_y, max_x, max_y] = collider.bounds.edges().map(Field::Number);
            table.add(&[
                Field::Text(Some(&layer.name)),
                Field::Text(Some(collider.shape.name())),
                min_x,
                min_y,
                max_x,
                max_y,
                Field::Points(&collider.points),
                Field::Text(collider.tile_shape.map(|shape| &*shape.name)),
                Field::Integer(collider.tile.value),
                Field::Text(Some(&collider.tile.class)),
                Field::Text(level),
                Field::Properties(&properties),
            ])?;
        }
    }
    Ok(table.finish()?)
}

/// Each comes with the name of its level.
fn chosen_layers<'w>(
    opened: &'w OpenWorld,
    args: &CellArgs,
) -> Result<Vec<(&'w Layer, Option<&'w str>)>, Diagnostic> {
    let choices = args.layers.choose(opened)?;
    let layers = opened.world.layers().map_err(|error| opened.error(error))?;
    let levels = opened.world.levels().map_err(|error| opened.error(error))?;
    let chosen = layers.iter().filter(|layer| choices[layer.number] != Choice::No);
    Ok(chosen.map(|layer| (layer, layer.level.map(|level| &*levels[level].name))).collect())
}
