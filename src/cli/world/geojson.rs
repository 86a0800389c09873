//! An object as a GeoJSON feature.

use assetc_runtime::world::{Details, Object, Pose, Shape, YAxis};
use serde_json::{Map, Value, json};

use super::row::{Row, property_column};

/// How many vertices the polygon that approximates an ellipse has.
const ELLIPSE_CORNERS: u32 = 32;

pub fn feature(object: &Object<'_>, details: &Details<'_>, y_axis: YAxis) -> Value {
    let mut properties: Map<_, _> =
        serde_json::from_value(json!(Row::new(object, details))).unwrap_or_default();
    // GIS programs show only flat attributes, and the geometry already has the points and bounds.
    properties.retain(|key, _| {
        !matches!(&**key, "properties" | "points" | "min_x" | "min_y" | "max_x" | "max_y")
    });
    properties.extend(
        details.properties.iter().map(|(name, value)| (property_column(name), json!(value))),
    );
    json!({
        "type": "Feature", "id": object.id().to_string(), "bbox": object.bounds().edges(),
        "geometry": geometry(object, details, y_axis), "properties": properties,
    })
}

/// Returns a sprite's bounding box, or a shape's outline.
fn geometry(object: &Object<'_>, details: &Details<'_>, y_axis: YAxis) -> Value {
    let corners = |[left, top, right, bottom]: [f64; 4]| {
        vec![[left, top], [right, top], [right, bottom], [left, bottom]]
    };
    let pose =
        Pose { position: object.position(), rotation: object.rotation(), scale: object.scale() };
    let placed = |points: &[[f64; 2]]| {
        let moved = |[x, y]: [f64; 2]| [pose.position[0] + x, pose.position[1] + y];
        points.iter().map(pose.transform(y_axis)).map(moved).collect::<Vec<_>>()
    };
    let on_ellipse = |corner| {
        let angle = std::f64::consts::TAU * f64::from(corner) / f64::from(ELLIPSE_CORNERS);
        [libm::cos(angle), libm::sin(angle)].map(|along| (1.0 + along) / 2.0)
    };
    let mut ring = match object.shape() {
        _ if object.sprite().is_some() => corners(object.bounds().edges()),
        Shape::Point => return json!({"type": "Point", "coordinates": pose.position}),
        Shape::Polyline => {
            return json!({"type": "LineString", "coordinates": placed(&details.points)});
        }
        Shape::Polygon => placed(&details.points),
        Shape::Ellipse => placed(&Vec::from_iter((0..ELLIPSE_CORNERS).map(on_ellipse))),
        _ => placed(&corners([0.0, 0.0, 1.0, 1.0])),
    };
    // GeoJSON requires a ring to be closed, and anticlockwise when y is up.
    let [x, y] = ring.first().copied().unwrap_or(pose.position);
    ring.push([x, y]);
    let turn = |pair: &[[f64; 2]]| {
        (pair[0][0] - x) * (pair[1][1] - y) - (pair[1][0] - x) * (pair[0][1] - y)
    };
    if ring.windows(2).map(turn).sum::<f64>() < 0.0 {
        ring.reverse();
    }
    json!({"type": "Polygon", "coordinates": [ring]})
}
