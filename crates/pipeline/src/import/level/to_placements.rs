//! A level's objects become placements whose boxes are the editor's.

use std::collections::BTreeMap;

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::format::DrawRecord;
use assetc_runtime::world::levels::{Fit, FitMode, Style};
use assetc_runtime::world::placement::{Placement, PlacementError};
use assetc_runtime::world::{Details, Pose, Shape, Value, YAxis};
use rustc_hash::FxHashMap;

use super::{FileLine, Geometry, Level, Object, PictureRef, Properties, Property};
use crate::world_writer::{Batch, named_id};

/// The id and the pivot of the sprite that shows a picture, if there is one.
pub type Sprites<'a> = dyn Fn(&PictureRef) -> Option<(&'a str, [f64; 2])> + 'a;
/// The name and the pivot of the sprite that the manifest gives to each class of object.
pub type ClassSprites = BTreeMap<String, (String, [f64; 2])>;

/// A point turned clockwise about the origin, with y down.
pub fn rotated(point: [f64; 2], rotation: f64) -> [f64; 2] {
    Pose { position: [0.0; 2], rotation, scale: [1.0; 2] }.transform(YAxis::Down)(&point)
}

/// A level, with all that it needs to become a part of a world.
pub struct Converter<'a, 's> {
    pub level: &'a Level,
    pub y_axis: YAxis,
    pub sprites: &'a Sprites<'s>,
    pub classes: &'a ClassSprites,
}

impl<'a, 's: 'a> Converter<'a, 's> {
    /// Returns the objects, and the styles that they refer to.
    pub fn batch(&self, errors: &mut Vec<Diagnostic>) -> (Batch, Vec<Style>) {
        let mut batch = Batch::default();
        let mut styles = Vec::new();
        let mut style_numbers = FxHashMap::default();
        let mut last_style = 0;
        for (object, order) in self.level.objects.iter().zip(0..) {
            let properties = self.flatten(&object.properties);
            let Some(mut placement) = self.placement(object) else { continue };
            placement.details.properties =
                properties.iter().map(|(name, value)| (&**name, value.clone())).collect();
            let mut draw = None;
            if !placement.sprite.is_empty() {
                let style = self.style(object);
                if styles.get(last_style) != Some(&style) {
                    let key = serde_json::to_vec(&style).expect("our own types can be serialised");
                    last_style = *style_numbers.entry(key).or_insert(styles.len());
                    if last_style == styles.len() {
                        styles.push(style);
                    }
                }
                let [_, sort_y] = self.point(object.position);
                draw = Some(DrawRecord { style: last_style as u32, order, sort_y });
            }
            let id = object.id.as_ref().map(|id| named_id(&self.level.identity, id));
            if let Err(PlacementError { message, hint, .. }) =
                batch.push_as(id, placement, draw, object.line)
            {
                let line = FileLine { file: self.level.file.clone(), line: object.line };
                errors.push(line.error(message, hint));
            }
        }
        (batch, styles)
    }

    /// A point of the level in the world, with y still down.
    pub(super) fn point(&self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.level.offset[axis] + point[axis])
    }

    pub(super) fn flatten(&self, properties: &Properties) -> BTreeMap<String, Value<'s>> {
        let mut flat = BTreeMap::new();
        visit_leaves(properties, "", &mut |name, property| {
            let value = match property {
                Property::Value(value) => value.clone(),
                // The id is text, because JSON, Lua and spreadsheets would round a number of 63 bits.
                Property::Reference(id) => named_id(&self.level.identity, id).to_string().into(),
                Property::Picture(picture) => match (self.sprites)(picture) {
                    Some((id, _)) => id.into(),
                    None => return,
                },
                Property::Point(point) => {
                    let [x, y] = self.point(*point);
                    let y = if self.y_axis == YAxis::Up { 0.0 - y } else { y };
                    flat.insert(format!("{name}.x"), x.into());
                    flat.insert(format!("{name}.y"), y.into());
                    return;
                }
                Property::Group(_) | Property::List(_) | Property::Unset => return,
            };
            flat.insert(name, value);
        });
        flat
    }

    /// The sprite of an object's class. An object with points cannot have one.
    fn class_sprite(&self, object: &Object) -> Option<&'a (String, [f64; 2])> {
        match object.geometry {
            Geometry::Polygon(_) | Geometry::Polyline(_) if object.sprite_box.is_none() => None,
            _ => self.classes.get(&object.class),
        }
    }

    fn style(&self, object: &Object) -> Style {
        let appearance = &object.appearance;
        let mut style = Style {
            layer: object.layer,
            hidden: appearance.is_hidden,
            opacity: appearance.opacity,
            ..Style::default()
        };
        if let Some(&(_, pivot)) = self.class_sprite(object) {
            let align = pivot.map(|fraction| fraction.clamp(0.0, 1.0));
            style.fit = Some(Fit { mode: FitMode::Contain, size: None, align });
        } else {
            style.fit = appearance.fit;
            style.frames = self.frames(&appearance.frames);
        }
        style
    }

    /// Returns None if its picture has no sprite, which has been reported.
    fn placement(&self, object: &'a Object) -> Option<Placement<'a>> {
        let y_sign = self.y_axis.sign();
        let mut sprite = "";
        // A shape's position is its corner with the smallest x and y.
        let mut pivot = if self.y_axis == YAxis::Up { [0.0, 1.0] } else { [0.0, 0.0] };
        let mut flip = [false; 2];
        let (mut shape, mut points): (_, &[_]) = match &object.geometry {
            Geometry::Rectangle => (Shape::Rectangle, &[]),
            Geometry::Ellipse => (Shape::Ellipse, &[]),
            Geometry::Polygon(points) if points.len() > 2 => (Shape::Polygon, points),
            Geometry::Polygon(points) | Geometry::Polyline(points) if points.len() > 1 => {
                (Shape::Polyline, points)
            }
            Geometry::Point | Geometry::Polygon(_) | Geometry::Polyline(_) => (Shape::Point, &[]),
            Geometry::Picture { picture, flip: flipped } => {
                (sprite, pivot) = (self.sprites)(picture)?;
                flip = [0, 1].map(|axis| flipped[axis] != (object.size[axis] < 0.0));
                (Shape::Rectangle, &[])
            }
        };
        let &Object { mut size, mut anchor, mut rotation, .. } = object;
        let mut position = self.point(object.position);
        let mut has_size = matches!(shape, Shape::Rectangle | Shape::Ellipse);
        if let Some((name, own_pivot)) = self.class_sprite(object) {
            sprite = name;
            pivot = *own_pivot;
            shape = Shape::Rectangle;
            if let Some(upright) = object.sprite_box {
                position = [position[0] + upright.min_x, position[1] + upright.min_y];
                size = upright.size();
                anchor = [0.0; 2];
                rotation = 0.0;
                points = &[];
                has_size = true;
            }
            has_size &= !size.contains(&0.0);
        }
        let to_pivot = [0, 1].map(|axis| {
            // A negative size reaches the other way from the anchor.
            let anchor = if size[axis] < 0.0 { 1.0 - anchor[axis] } else { anchor[axis] };
            (pivot[axis] - anchor) * size[axis].abs()
        });
        let shift = if has_size { rotated(to_pivot, rotation) } else { [0.0; 2] };
        let [width, height] = size.map(|size| has_size.then_some(size.abs()));
        let points = points.iter().map(|[x, y]| [*x, y * y_sign + 0.0]).collect();
        Some(Placement {
            sprite,
            layer: &self.level.layers[object.layer].settings.name,
            shape: Some(shape),
            x: position[0] + shift[0],
            y: (position[1] + shift[1]) * y_sign,
            rotation: Some(rotation),
            width,
            height,
            flip,
            details: Details::new(&object.name, points, Vec::new()),
            ..Placement::default()
        })
    }
}

/// Visits each property that is not a group, with its dotted name.
pub(super) fn visit_leaves<'a>(
    group: &'a Properties,
    prefix: &str,
    visit: &mut dyn FnMut(String, &'a Property),
) {
    for (name, property) in group {
        match property {
            Property::Group(members) | Property::List(members) => {
                visit_leaves(members, &format!("{prefix}{name}."), visit)
            }
            _ => visit(format!("{prefix}{name}"), property),
        }
    }
}
