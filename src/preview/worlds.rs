//! A world for the page: the quads and the objects in a view, or how dense they are when there are too many.

use std::collections::BTreeMap;

use assetc_runtime::draw::DrawList;
use assetc_runtime::world::{Error, Object, Rect, World};
use serde_json::{Value, json};

use super::http::Response;
use super::routes::json;
use super::{Output, quads};

/// More objects than this in a view are sent as density.
const MAX_OBJECTS: usize = 12_000;
/// The number of bins along the longer side of a density grid.
const BINS: f64 = 320.0;

pub fn route(output: &Output, endpoint: &str, query: &str) -> Option<Response> {
    let query: BTreeMap<_, _> = form_urlencoded::parse(query.as_bytes()).collect();
    let index = output.index()?;
    let path = output.path_of(&index.worlds.get(&**query.get("name")?)?.file)?;
    // Opening reads one block, so there is nothing to gain by keeping a world open.
    let world = World::open(path).ok()?;
    let response = match endpoint {
        "about" => about(&world),
        "quads" => {
            let area = parse_area(query.get("box")?)?;
            let seconds = query.get("seconds")?.parse().ok()?;
            let list = output.draw_list.get_or_init(|| DrawList::new(index).into());
            let bytes = quads::encode(&mut *list.lock().ok()?, index, &world, area, seconds);
            bytes.map(|bytes| Response::Bytes("application/octet-stream", bytes.into()))
        }
        "view" => view(&world, parse_area(query.get("box")?)?),
        "object" => {
            let object = world.get(query.get("id")?.parse().ok()?).transpose()?;
            object.and_then(|object| details(&object))
        }
        _ => return None,
    };
    match response {
        Ok(response) => Some(response),
        Err(error) => Some(Response::Error("500 Internal Server Error", error.to_string())),
    }
}

fn about(world: &World<'_>) -> Result<Response, Error> {
    let levels = world.levels()?.iter();
    let levels = levels.map(|level| json!({"name": level.name, "box": level.bounds.edges()}));
    Ok(json(&json!({
        "bounds": world.bounds(), "extent": world.extent()?, "levels": levels.collect::<Value>(),
        "y_axis": world.y_axis(), "objects": world.len(), "bytes": world.file_size(),
    })))
}

/// Parses four edges. Returns `None` for an area that is empty or absurdly far away.
fn parse_area(text: &str) -> Option<Rect> {
    let edges: Vec<f64> = text.split(',').map(|edge| edge.parse().ok()).collect::<Option<_>>()?;
    let area = Rect::from_edges(edges.try_into().ok()?);
    let is_in_range = area.edges().iter().all(|edge| edge.abs() < 1e20);
    if is_in_range && area.min_x < area.max_x && area.min_y < area.max_y {
        Some(area)
    } else {
        None
    }
}

fn view(world: &World<'_>, area: Rect) -> Result<Response, Error> {
    let count = world.query(area).total()?;
    if count > MAX_OBJECTS {
        return Ok(json(&json!({"count": count, "density": density(world, area)?})));
    }
    #[derive(serde::Serialize)]
    struct View<T> {
        count: usize,
        objects: Vec<T>,
    }
    let mut objects = Vec::new();
    for object in world.query(area) {
        let object = object?;
        let points =
            if object.shape().has_points() { object.details()?.points } else { Vec::new() };
        // Each object is a JSON array, because field names would be most of the text.
        objects.push((
            object.id().to_string(),
            object.sprite().map(str::to_owned),
            object.position(),
            object.rotation(),
            object.scale(),
            object.flip(),
            object.bounds().edges(),
            object.shape(),
            points,
        ));
    }
    Ok(json(&View { count, objects }))
}

/// Returns a heat map, made by spreading each cluster's objects evenly over the bins that it covers.
fn density(world: &World<'_>, area: Rect) -> Result<Value, Error> {
    let size = [area.max_x - area.min_x, area.max_y - area.min_y];
    let bin_size = size[0].max(size[1]) / BINS;
    let [columns, rows] =
        size.map(|side| ((side / bin_size).ceil() as usize).clamp(1, BINS as usize));
    let mut counts = vec![0.0; columns * rows];
    world.clusters(area, 2.0 * bin_size, |bounds, count| {
        let [left, right] =
            [bounds.min_x, bounds.max_x].map(|x| ((x - area.min_x) / bin_size).floor());
        let [top, bottom] =
            [bounds.min_y, bounds.max_y].map(|y| ((y - area.min_y) / bin_size).floor());
        let share = count as f64 / ((right - left + 1.0) * (bottom - top + 1.0));
        for row in top as usize..rows.min((bottom + 1.0) as usize) {
            for column in left as usize..columns.min((right + 1.0) as usize) {
                counts[row * columns + column] += share;
            }
        }
    })?;
    let max = counts.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let intensities: Vec<u8> =
        counts.iter().map(|count| ((count / max).sqrt() * 255.0).ceil() as u8).collect();
    Ok(json!({"cell": bin_size, "columns": columns, "rows": rows, "levels": intensities}))
}

fn details(object: &Object<'_>) -> Result<Response, Error> {
    let details = object.details()?;
    // Values are sent as text, because JavaScript would round a 64-bit integer.
    let text = |(name, value): &(&str, assetc_runtime::world::Value<'_>)| {
        json!([name, json!(value).to_string()])
    };
    Ok(json(&json!({
        "id": object.id().to_string(), "sprite": object.sprite(), "shape": object.shape(),
        "name": details.name, "position": object.position(), "bounds": object.bounds().edges(),
        "rotation": object.rotation(), "scale": object.scale(), "layer": object.layer(),
        "source": object.source(),
        "properties": details.properties.iter().map(text).collect::<Value>(),
    })))
}
