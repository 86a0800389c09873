//! Placements as users give them, checked and gathered into a compact batch for each file.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::world::details::put_text;
use crate::world::format::NO_DETAILS;
use crate::world::geometry::Pose;
use crate::world::{DERIVED_IDS, Details, GIVEN_IDS, MAX_COORDINATE, Shape};

/// The most that one object's name, points and properties may take, in bytes.
const MAX_DETAILS: usize = 1 << 24;

/// One object as written in a manifest or a placement file. Empty text means "not given".
#[derive(Default)]
pub struct Placement<'a> {
    pub id: Option<u64>,
    pub sprite: &'a str,
    pub shape: Option<Shape>,
    pub x: f64,
    pub y: f64,
    pub rotation: Option<f64>,
    pub scale: Option<f64>,
    pub scale_x: Option<f64>,
    pub scale_y: Option<f64>,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub flip: [bool; 2],
    pub layer: &'a str,
    pub details: Details<'a>,
}

/// Why a placement was refused.
#[derive(Debug)]
pub struct Refusal {
    /// The key or column at fault.
    pub key: &'static str,
    pub message: String,
    pub hint: String,
}

/// What the rows of a batch share.
#[derive(Serialize, Deserialize)]
pub(super) struct Style {
    pub sprite: String,
    pub layer: String,
    pub shape: Shape,
    pub flip: [bool; 2],
    /// Along which axes the row's scale is a size, still to be divided by the sprite's.
    pub sized: [bool; 2],
    /// The origin of the first row that has this style.
    pub origin: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Row {
    pub id: u64,
    pub pose: Pose,
    /// An index into the batch's styles, and later into the world's kinds.
    pub kind: u32,
    /// Where the row came from: a line, or a place in a list.
    pub origin: u32,
    /// An offset into the batch's details.
    pub details: u64,
}

/// The objects of one file.
#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    pub(super) styles: Vec<Style>,
    pub(super) rows: Vec<Row>,
    #[serde(with = "serde_bytes")]
    pub(super) details: Vec<u8>,
    #[serde(skip)]
    style_by_bytes: FxHashMap<Vec<u8>, u32>,
    #[serde(skip)]
    identity: Vec<u8>,
}

impl Batch {
    /// Checks a placement and adds it.
    pub fn push(&mut self, mut placement: Placement<'_>, origin: u32) -> Result<(), Refusal> {
        placement.check_numbers()?;
        let shape = placement.checked_shape()?;
        let (pose, sized) =
            (placement.pose(), [placement.width, placement.height].map(|s| s.is_some()));

        let start = self.details.len();
        if placement.details != Details::default() {
            placement.details.properties.sort_by_key(|(name, _)| *name);
            placement.details.write(&mut self.details);
        }
        if self.details.len() - start > MAX_DETAILS {
            self.details.truncate(start);
            let message = "this object's name, points and properties take more than 16 MiB";
            return refuse("properties", message, "keep large data in a file of its own");
        }

        // These bytes decide derived ids, which saves refer to. They can never change.
        let Placement { sprite, layer, flip, .. } = placement;
        let identity = &mut self.identity;
        identity.clear();
        put_text(identity, sprite);
        put_text(identity, layer);
        identity.push(shape as u8);
        identity.extend([flip, sized].as_flattened().iter().map(|&flag| u8::from(flag)));
        let kind = self.style_by_bytes.get(identity).copied().unwrap_or_else(|| {
            let (sprite, layer) = (sprite.to_owned(), layer.to_owned());
            self.styles.push(Style { sprite, layer, shape, flip, sized, origin });
            *self.style_by_bytes.entry(identity.clone()).or_insert(self.styles.len() as u32 - 1)
        });
        let id = placement.id.unwrap_or_else(|| {
            let numbers =
                [pose.position[0], pose.position[1], pose.rotation, pose.scale[0], pose.scale[1]];
            identity.extend(numbers.map(f64::to_le_bytes).as_flattened());
            identity.extend(&self.details[start..]);
            derived_id(identity)
        });

        let details = if self.details.len() > start { start as u64 } else { NO_DETAILS };
        self.rows.push(Row { id, pose, kind, origin, details });
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The sprites that the batch places, sorted, each with the origin of its first row.
    pub fn sprites(&self) -> Vec<(String, u32)> {
        let placed = self.styles.iter().filter(|style| !style.sprite.is_empty());
        let mut sprites: Vec<_> =
            placed.map(|style| (style.sprite.clone(), style.origin)).collect();
        sprites.sort();
        sprites.dedup_by(|later, first| later.0 == first.0);
        sprites
    }
}

/// Identical rows count on from here, so the top of the range is left free.
fn derived_id(identity: &[u8]) -> u64 {
    let hash = *blake3::hash(identity).as_bytes().first_chunk().expect("a hash has 32 bytes");
    DERIVED_IDS.start + u64::from_le_bytes(hash) % (DERIVED_IDS.end - DERIVED_IDS.start - (1 << 32))
}

impl Placement<'_> {
    fn check_numbers(&self) -> Result<(), Refusal> {
        if let Some(id) = self.id.filter(|id| !GIVEN_IDS.contains(id)) {
            let hint = format!("give an id from 0 to {}, or none", GIVEN_IDS.end - 1);
            return refuse("id", format!("the id {id} is too large"), hint);
        }
        let sizes = [("width", self.width), ("height", self.height)];
        let numbers = [
            ("x", Some(self.x)),
            ("y", Some(self.y)),
            ("rotation", self.rotation),
            ("scale", self.scale),
            ("scale_x", self.scale_x),
            ("scale_y", self.scale_y),
        ];
        let points = self.details.points.as_flattened().iter().map(|&n| ("points", Some(n)));
        for (key, number) in numbers.into_iter().chain(sizes).chain(points) {
            if let Some(number) = number.filter(|n| n.is_nan() || n.abs() > MAX_COORDINATE) {
                let message = format!("`{key}` is {number:?}, which is out of range");
                return refuse(key, message, "give a number from -1e15 to 1e15");
            }
        }
        match sizes.into_iter().find(|(_, size)| size.is_some_and(|size| size < 0.0)) {
            Some((key, _)) => {
                refuse(key, format!("`{key}` is negative"), "give a size of 0 or more")
            }
            None => Ok(()),
        }
    }

    fn checked_shape(&self) -> Result<Shape, Refusal> {
        let (points, has_sprite) = (self.details.points.len(), !self.sprite.is_empty());
        let sizes = [self.width, self.height].iter().flatten().count();
        let shape = self.shape.unwrap_or(Shape::Rectangle);
        let name = shape.name();
        let least_points = match shape {
            Shape::Polygon => 3,
            Shape::Polyline => 2,
            _ => 0,
        };
        let takes_size = matches!(shape, Shape::Rectangle | Shape::Ellipse);
        if has_sprite && shape != Shape::Rectangle {
            refuse("shape", "this object has both a sprite and a shape", "remove one of them")
        } else if !has_sprite && takes_size && sizes == 1 {
            let key = if self.width.is_none() { "width" } else { "height" };
            refuse(key, format!("this {name} has no `{key}`"), "give both `width` and `height`")
        } else if !has_sprite && takes_size && sizes == 0 {
            let hint = "give `sprite`, or `width` and `height`, or another `shape`";
            refuse("sprite", "this object has neither a sprite nor a size", hint)
        } else if !takes_size && sizes > 0 {
            let key = if self.width.is_some() { "width" } else { "height" };
            refuse(key, format!("a {name} takes no `{key}`"), format!("remove `{key}`"))
        } else if points < least_points {
            let message =
                format!("a {name} needs {least_points} points or more, and this has {points}");
            refuse("points", message, "list them in `points`, relative to x and y")
        } else if points > 0 && least_points == 0 {
            refuse(
                "points",
                format!("a {name} takes no `points`"),
                "set `shape` to polygon or polyline",
            )
        } else {
            Ok(shape)
        }
    }

    fn pose(&self) -> Pose {
        let scale = |factors: [Option<f64>; 3]| factors.into_iter().flatten().product::<f64>();
        let scale_x = scale([self.width, self.scale, self.scale_x]);
        let scale_y = scale([self.height, self.scale, self.scale_y]);
        // Adding zero turns -0 into 0, which is the same place and must be the same object.
        let [x, y, rotation, scale_x, scale_y] =
            [self.x, self.y, self.rotation.unwrap_or(0.0), scale_x, scale_y].map(|n| n + 0.0);
        Pose { position: [x, y], rotation, scale: [scale_x, scale_y] }
    }
}

fn refuse<T>(
    key: &'static str,
    message: impl Into<String>,
    hint: impl Into<String>,
) -> Result<T, Refusal> {
    Err(Refusal { key, message: message.into(), hint: hint.into() })
}
