//! An object as a manifest, a placement file or a game describes it, and its validation.

use super::geometry::Pose;
use super::{Details, GIVEN_IDS, MAX_COORDINATE, Rect, Shape};

/// The most that one object's name, points and properties may take, in bytes.
pub const MAX_DETAILS: usize = 1 << 24;

/// A description of a new object, as `Save::insert` takes it.
///
/// Each method has the same effect as the column of the same name in a placement file.
#[derive(Clone, Debug, Default)]
pub struct Placement<'a> {
    #[doc(hidden)]
    pub id: Option<u64>,
    // Empty text means "not given".
    #[doc(hidden)]
    pub sprite: &'a str,
    #[doc(hidden)]
    pub layer: &'a str,
    #[doc(hidden)]
    pub shape: Option<Shape>,
    #[doc(hidden)]
    pub x: f64,
    #[doc(hidden)]
    pub y: f64,
    #[doc(hidden)]
    pub rotation: Option<f64>,
    #[doc(hidden)]
    pub scale: Option<f64>,
    #[doc(hidden)]
    pub scale_x: Option<f64>,
    #[doc(hidden)]
    pub scale_y: Option<f64>,
    #[doc(hidden)]
    pub width: Option<f64>,
    #[doc(hidden)]
    pub height: Option<f64>,
    #[doc(hidden)]
    pub flip: [bool; 2],
    #[doc(hidden)]
    pub details: Details<'a>,
}

impl<'a> Placement<'a> {
    /// Places a sprite or an animation with its pivot at a point.
    pub fn sprite(sprite: &'a str, x: f64, y: f64) -> Self {
        Self { sprite, x, y, ..Self::default() }
    }

    /// Places a shape with no sprite.
    ///
    /// Every shape but a point also needs a [`Self::size`] or [`Self::points`].
    pub fn shape(shape: Shape, x: f64, y: f64) -> Self {
        Self { shape: Some(shape), x, y, ..Self::default() }
    }

    /// Sets the size of a rectangle or an ellipse, or the size to stretch a sprite's frame to.
    pub fn size(self, width: f64, height: f64) -> Self {
        Self { width: Some(width), height: Some(height), ..self }
    }

    /// Sets the vertices of a polygon or a polyline, relative to its position.
    pub fn points(mut self, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.details.points = points.into_iter().collect();
        self
    }

    /// Sets the rotation, in degrees clockwise on the screen.
    pub fn rotation(self, degrees: f64) -> Self {
        Self { rotation: Some(degrees), ..self }
    }

    /// Sets the scale factors along x and y.
    pub fn scale(self, x: f64, y: f64) -> Self {
        Self { scale_x: Some(x), scale_y: Some(y), ..self }
    }

    /// Mirrors the sprite within its frame, horizontally if `x` and vertically if `y`.
    pub fn flip(self, x: bool, y: bool) -> Self {
        Self { flip: [x, y], ..self }
    }

    /// Sets the object's layer.
    pub fn layer(self, layer: &'a str) -> Self {
        Self { layer, ..self }
    }

    /// Sets the object's name.
    pub fn name(mut self, name: &'a str) -> Self {
        self.details.name = name;
        self
    }

    /// Adds a property, or replaces the one of this name.
    pub fn property(mut self, name: &'a str, value: impl Into<super::Value<'a>>) -> Self {
        self.details.properties.retain(|(other, _)| *other != name);
        self.details.properties.push((name, value.into()));
        self
    }
}

/// Why a placement is invalid.
#[derive(Debug)]
pub struct PlacementError {
    /// The key or column that is wrong.
    pub key: &'static str,
    pub message: String,
    pub hint: String,
}

impl Placement<'_> {
    /// Checks the placement, and returns its shape.
    #[doc(hidden)]
    pub fn check(&self) -> Result<Shape, PlacementError> {
        self.check_numbers()?;
        self.checked_shape()
    }

    /// Returns whether a size was given along x and along y.
    #[doc(hidden)]
    pub fn sized(&self) -> [bool; 2] {
        [self.width.is_some(), self.height.is_some()]
    }

    fn check_numbers(&self) -> Result<(), PlacementError> {
        if let Some(id) = self.id.filter(|id| !GIVEN_IDS.contains(id)) {
            let hint = format!("give an id from 0 to {}, or none", GIVEN_IDS.end - 1);
            return invalid("id", format!("the id {id} is too large"), hint);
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
        for &(key, number) in numbers.iter().chain(&sizes) {
            if let Some(number) = number {
                check_number(key, number)?;
            }
        }
        for &coordinate in self.details.points.as_flattened() {
            check_number("points", coordinate)?;
        }
        for (key, size) in sizes {
            if size.is_some_and(|size| size < 0.0) {
                return invalid(key, format!("`{key}` is negative"), "give a size of 0 or more");
            }
        }
        Ok(())
    }

    fn checked_shape(&self) -> Result<Shape, PlacementError> {
        let points = self.details.points.len();
        let has_sprite = !self.sprite.is_empty();
        let sizes = [self.width, self.height].iter().flatten().count();
        let shape = self.shape.unwrap_or(Shape::Rectangle);
        let name = shape.name();
        let min_points = match shape {
            Shape::Polygon => 3,
            Shape::Polyline => 2,
            _ => 0,
        };
        let takes_size = matches!(shape, Shape::Rectangle | Shape::Ellipse);
        if has_sprite && shape != Shape::Rectangle {
            invalid("shape", "this object has both a sprite and a shape", "remove one of them")
        } else if !has_sprite && takes_size && sizes == 1 {
            let key = if self.width.is_none() { "width" } else { "height" };
            invalid(key, format!("this {name} has no `{key}`"), "give both `width` and `height`")
        } else if !has_sprite && takes_size && sizes == 0 {
            let hint = "give `sprite`, or `width` and `height`, or another `shape`";
            invalid("sprite", "this object has neither a sprite nor a size", hint)
        } else if !takes_size && sizes > 0 {
            let key = if self.width.is_some() { "width" } else { "height" };
            invalid(key, format!("a {name} takes no `{key}`"), format!("remove `{key}`"))
        } else if points < min_points {
            let message =
                format!("a {name} needs {min_points} points or more, and this has {points}");
            invalid("points", message, "list them in `points`, relative to x and y")
        } else if points > 0 && min_points == 0 {
            invalid(
                "points",
                format!("a {name} takes no `points`"),
                "set `shape` to polygon or polyline",
            )
        } else {
            Ok(shape)
        }
    }

    #[doc(hidden)]
    pub fn pose(&self) -> Pose {
        let scale = |factors: [Option<f64>; 3]| factors.into_iter().flatten().product::<f64>();
        let scale_x = scale([self.width, self.scale, self.scale_x]);
        let scale_y = scale([self.height, self.scale, self.scale_y]);
        // Adding zero turns -0 into 0, which is the same place and must be the same object.
        let [x, y, rotation, scale_x, scale_y] =
            [self.x, self.y, self.rotation.unwrap_or(0.0), scale_x, scale_y].map(|n| n + 0.0);
        Pose { position: [x, y], rotation, scale: [scale_x, scale_y] }
    }
}

fn invalid<T>(
    key: &'static str,
    message: impl Into<String>,
    hint: impl Into<String>,
) -> Result<T, PlacementError> {
    Err(PlacementError { key, message: message.into(), hint: hint.into() })
}

#[inline]
pub fn check_number(key: &'static str, number: f64) -> Result<(), PlacementError> {
    if number.abs() <= MAX_COORDINATE {
        return Ok(());
    }
    let message = format!("`{key}` is {number:?}, which is out of range");
    invalid(key, message, "give a number from -1e15 to 1e15")
}

pub fn check_details_size(bytes: usize) -> Result<(), PlacementError> {
    if bytes <= MAX_DETAILS - 4 {
        return Ok(());
    }
    let message = "this object's name, points and properties take more than 16 MiB";
    invalid("properties", message, "keep large data in a file of its own")
}

/// Along the `sized` axes, converts the pose's scale from a size to the factor that gives it.
pub fn stretch(pose: &mut Pose, sized: [bool; 2], frame: &Rect) {
    let extents = [frame.max_x - frame.min_x, frame.max_y - frame.min_y];
    for axis in 0..2 {
        if sized[axis] {
            pose.scale[axis] /= extents[axis];
        }
    }
}
