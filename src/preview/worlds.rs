//! A world for the page: the objects in a view, or how dense they are when there are too many.

use std::collections::BTreeMap;

use assetc_runtime::world::{Error, Object, Rect, Shape, World};
use serde_json::{Value, json};

use super::Output;
use super::http::Answer;
use super::routes::json;

/// More objects than this in a view are sent as density.
const MAX_OBJECTS: usize = 12_000;
/// The cells along the longer side of a density grid.
const CELLS: f64 = 320.0;

pub fn answer(output: &Output, question: &str, query: &str) -> Option<Answer> {
    let query: BTreeMap<_, _> = form_urlencoded::parse(query.as_bytes()).collect();
    let path = output.path_of(&output.index()?.worlds.get(&**query.get("name")?)?.file)?;
    // Opening reads one block, so there is nothing to gain by keeping a world open.
    let world = World::open(path).ok()?;
    let outcome = match question {
        "about" => Ok(json(
            &json!({"bounds": world.bounds(), "y_axis": world.y_axis(), "objects": world.len(), "bytes": world.file_size()}),
        )),
        "view" => {
            let edges: Vec<f64> = query
                .get("box")?
                .split(',')
                .map(|edge| edge.parse().ok())
                .collect::<Option<_>>()?;
            let area = Rect::from_edges(edges.try_into().ok()?);
            let has_size = area.edges().iter().all(|edge| edge.abs() < 1e20)
                && area.min_x < area.max_x
                && area.min_y < area.max_y;
            has_size.then(|| view(&world, area))?
        }
        "object" => world
            .get(query.get("id")?.parse().ok()?)
            .transpose()?
            .and_then(|object| details(&object))
            .map(|details| json(&details)),
        _ => return None,
    };
    Some(
        outcome.unwrap_or_else(|error| {
            Answer::Refusal("500 Internal Server Error", error.to_string())
        }),
    )
}

fn view(world: &World<'_>, area: Rect) -> Result<Answer, Error> {
    let count = world.query(area).total()?;
    if count > MAX_OBJECTS {
        return Ok(json(&json!({"count": count, "density": density(world, area)?})));
    }
    #[derive(serde::Serialize)]
    struct View<T> {
        count: usize,
        objects: Vec<T>,
    }
    // Lists, not objects, because the names of the fields would be most of the text.
    let row = |object: Result<Object<'_>, Error>| {
        let object = object?;
        let has_points = matches!(object.shape(), Shape::Polygon | Shape::Polyline);
        let points = if has_points { object.details()?.points } else { Vec::new() };
        let (id, sprite) = (object.id().to_string(), object.sprite().map(str::to_owned));
        Ok((
            id,
            sprite,
            object.position(),
            object.rotation(),
            object.scale(),
            object.flip(),
            object.bounds().edges(),
            object.shape(),
            points,
        ))
    };
    Ok(json(&View { count, objects: world.query(area).map(row).collect::<Result<_, Error>>()? }))
}

/// Spreads each cluster's objects evenly over the cells that its box covers.
fn density(world: &World<'_>, area: Rect) -> Result<Value, Error> {
    let (origin, size) =
        ([area.min_x, area.min_y], [area.max_x - area.min_x, area.max_y - area.min_y]);
    let cell = size[0].max(size[1]) / CELLS;
    let grid @ [columns, rows] =
        size.map(|side| ((side / cell).ceil() as usize).clamp(1, CELLS as usize));
    let mut counts = vec![0.0; columns * rows];
    world.clusters(area, 2.0 * cell, |bounds, count| {
        let cells = [0, 1].map(|axis| {
            [0, 2].map(|edge| ((bounds.edges()[axis + edge] - origin[axis]) / cell).floor())
        });
        let share =
            count as f64 / cells.iter().map(|[first, last]| last - first + 1.0).product::<f64>();
        let [across, down] = [0, 1].map(|axis| {
            (cells[axis][0] as usize).min(grid[axis])
                ..grid[axis].min((cells[axis][1] + 1.0) as usize)
        });
        down.for_each(|row| {
            counts[row * columns..][across.clone()].iter_mut().for_each(|count| *count += share)
        });
    })?;
    let most = counts.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let levels: Vec<u8> =
        counts.iter().map(|count| ((count / most).sqrt() * 255.0).ceil() as u8).collect();
    Ok(json!({"cell": cell, "columns": columns, "rows": rows, "levels": levels}))
}

fn details(object: &Object<'_>) -> Result<Value, Error> {
    let details = object.details()?;
    // As text, because JavaScript would round a 64-bit number.
    let text = |(name, value): &(&str, assetc_runtime::world::Value<'_>)| {
        json!([name, json!(value).to_string()])
    };
    Ok(json!({
        "id": object.id().to_string(), "sprite": object.sprite(), "shape": object.shape(), "name": details.name,
        "position": object.position(), "bounds": object.bounds().edges(), "rotation": object.rotation(), "scale": object.scale(),
        "layer": object.layer(), "source": object.source(), "properties": details.properties.iter().map(text).collect::<Value>(),
    }))
}
