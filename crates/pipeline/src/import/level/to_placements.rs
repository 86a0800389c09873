//! A level's objects become placements whose boxes are the editor's.

use std::collections::BTreeMap;

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::placement::{Placement, PlacementError};
use assetc_runtime::world::{Details, Pose, Shape, Value, YAxis};

use super::{FileLine, Geometry, Level, Object, PictureRef, Properties, Property};
use crate::world_writer::{Batch, named_id};

/// The id and the pivot of the sprite that shows a picture, if there is one.
pub type Sprites<'a> = dyn Fn(&PictureRef) -> Option<(&'a str, [f64; 2])> + 'a;

/// A point turned clockwise about the origin, with y down.
pub fn rotated(point: [f64; 2], rotation: f64) -> [f64; 2] {
    Pose { position: [0.0; 2], rotation, scale: [1.0; 2] }.transform(YAxis::Down)(&point)
}

impl Level {
    /// Every picture that its objects show or refer to, with repeats.
    pub fn pictures(&self) -> Vec<&PictureRef> {
        let mut pictures = Vec::new();
        for object in &self.objects {
            if let Geometry::Picture { picture, .. } = &object.geometry {
                pictures.push(&**picture);
            }
            visit_leaves(&object.properties, "", &mut |_, property| {
                if let Property::Picture(picture) = property {
                    pictures.push(&**picture);
                }
            });
        }
        pictures
    }

    pub fn batch(&self, y_axis: YAxis, sprites: &Sprites<'_>) -> (Batch, Vec<Diagnostic>) {
        let mut batch = Batch::default();
        let mut errors = Vec::new();
        for object in &self.objects {
            let properties = self.flatten(&object.properties, y_axis, sprites);
            let Some(mut placement) = object.placement(self.offset, y_axis, sprites) else {
                continue;
            };
            placement.details.properties =
                properties.iter().map(|(name, value)| (&**name, value.clone())).collect();
            let id = object.id.as_ref().map(|id| named_id(&self.identity, id));
            if let Err(PlacementError { message, hint, .. }) =
                batch.push_as(id, placement, object.line)
            {
                let line = FileLine { file: self.file.clone(), line: object.line };
                errors.push(line.error(message, hint));
            }
        }
        (batch, errors)
    }

    fn flatten<'a>(
        &self,
        properties: &Properties,
        y_axis: YAxis,
        sprites: &Sprites<'a>,
    ) -> BTreeMap<String, Value<'a>> {
        let mut flat = BTreeMap::new();
        visit_leaves(properties, "", &mut |name, property| {
            let value = match property {
                Property::Value(value) => value.clone(),
                // The id is text, because JSON, Lua and spreadsheets would round a number of 63 bits.
                Property::Reference(id) => named_id(&self.identity, id).to_string().into(),
                Property::Picture(picture) => match sprites(picture) {
                    Some((id, _)) => id.into(),
                    None => return,
                },
                Property::Point(point) => {
                    let [x, y] = [0, 1].map(|axis| self.offset[axis] + point[axis]);
                    let y = if y_axis == YAxis::Up { 0.0 - y } else { y };
                    flat.insert(format!("{name}.x"), x.into());
                    flat.insert(format!("{name}.y"), y.into());
                    return;
                }
                Property::Group(_) | Property::Unset => return,
            };
            flat.insert(name, value);
        });
        flat
    }
}

/// Visits each property that is not a group, with its dotted name.
fn visit_leaves<'a>(
    group: &'a Properties,
    prefix: &str,
    visit: &mut dyn FnMut(String, &'a Property),
) {
    for (name, property) in group {
        match property {
            Property::Group(members) => visit_leaves(members, &format!("{prefix}{name}."), visit),
            _ => visit(format!("{prefix}{name}"), property),
        }
    }
}

impl Object {
    /// Returns None if its picture has no sprite, which has been reported.
    fn placement<'a, 's: 'a>(
        &'a self,
        offset: [f64; 2],
        y_axis: YAxis,
        sprites: &Sprites<'s>,
    ) -> Option<Placement<'a>> {
        let y_sign = if y_axis == YAxis::Up { -1.0 } else { 1.0 };
        let mut sprite = "";
        // A shape's position is its corner with the smallest x and y.
        let mut pivot = if y_axis == YAxis::Up { [0.0, 1.0] } else { [0.0, 0.0] };
        let mut flip = [false; 2];
        let (shape, points): (_, &[_]) = match &self.geometry {
            Geometry::Rectangle => (Shape::Rectangle, &[]),
            Geometry::Ellipse => (Shape::Ellipse, &[]),
            Geometry::Polygon(points) if points.len() > 2 => (Shape::Polygon, points),
            Geometry::Polygon(points) | Geometry::Polyline(points) if points.len() > 1 => {
                (Shape::Polyline, points)
            }
            Geometry::Point | Geometry::Polygon(_) | Geometry::Polyline(_) => (Shape::Point, &[]),
            Geometry::Picture { picture, flip: flipped } => {
                (sprite, pivot) = sprites(picture)?;
                flip = [0, 1].map(|axis| flipped[axis] != (self.size[axis] < 0.0));
                (Shape::Rectangle, &[])
            }
        };
        let has_size = matches!(shape, Shape::Rectangle | Shape::Ellipse);
        let to_pivot = [0, 1].map(|axis| {
            // A negative size reaches the other way from the anchor.
            let size = self.size[axis];
            let anchor = if size < 0.0 { 1.0 - self.anchor[axis] } else { self.anchor[axis] };
            (pivot[axis] - anchor) * size.abs()
        });
        let shift = if has_size { rotated(to_pivot, self.rotation) } else { [0.0; 2] };
        let [x, y] = [0, 1].map(|axis| offset[axis] + self.position[axis] + shift[axis]);
        let [width, height] = self.size.map(|size| has_size.then_some(size.abs()));
        let points = points.iter().map(|[x, y]| [*x, y * y_sign + 0.0]).collect();
        Some(Placement {
            sprite,
            layer: &self.layer,
            shape: Some(shape),
            x,
            y: y * y_sign,
            rotation: Some(self.rotation),
            width,
            height,
            flip,
            details: Details::new(&self.name, points, Vec::new()),
            ..Placement::default()
        })
    }
}
