//! Rectangles, and the formula for an object's bounding box.
//!
//! The file stores no exact bounds for objects, so the writer and every reader must agree on this
//! arithmetic to the last bit. It uses only operations that IEEE 754 defines exactly.

use serde::{Deserialize, Serialize};

/// An axis-aligned rectangle that includes its edges.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    /// The minimum x.
    pub min_x: f64,
    /// The minimum y.
    pub min_y: f64,
    /// The maximum x.
    pub max_x: f64,
    /// The maximum y.
    pub max_y: f64,
}

impl Rect {
    /// A rectangle that intersects every other.
    pub const EVERYWHERE: Self = Self::new(f64::MIN, f64::MIN, f64::MAX, f64::MAX);
    /// A rectangle that intersects no other, and adds nothing to a union.
    #[doc(hidden)]
    pub const EMPTY: Self =
        Self::new(f64::INFINITY, f64::INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY);

    /// Creates a rectangle from its minimum and maximum corners.
    pub const fn new(min_x: f64, min_y: f64, max_x: f64, max_y: f64) -> Self {
        Self { min_x, min_y, max_x, max_y }
    }

    /// Creates a rectangle of zero size at a point.
    pub const fn point(x: f64, y: f64) -> Self {
        Self::new(x, y, x, y)
    }

    /// Returns true if the rectangles overlap or touch.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        (self.min_x <= other.max_x)
            & (self.min_y <= other.max_y)
            & (self.max_x >= other.min_x)
            & (self.max_y >= other.min_y)
    }

    /// Unlike [`Self::intersects`], this does not count touching.
    #[inline]
    #[doc(hidden)]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min_x < other.max_x)
            & (self.min_y < other.max_y)
            & (self.max_x > other.min_x)
            & (self.max_y > other.min_y)
    }

    /// Returns the part that is in both, whose edges have crossed if there is none.
    #[inline]
    #[doc(hidden)]
    pub fn intersection(&self, other: &Self) -> Self {
        Self::new(
            self.min_x.max(other.min_x),
            self.min_y.max(other.min_y),
            self.max_x.min(other.max_x),
            self.max_y.min(other.max_y),
        )
    }

    /// Returns true if all of `other` is inside this rectangle.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        (self.min_x <= other.min_x)
            & (self.min_y <= other.min_y)
            & (self.max_x >= other.max_x)
            & (self.max_y >= other.max_y)
    }

    /// Returns the smallest rectangle that contains both.
    pub fn union(self, other: Self) -> Self {
        // `f64::min` may return either of 0.0 and -0.0, and these values reach the file.
        let min = |a: f64, b: f64| if b < a { b } else { a };
        let max = |a: f64, b: f64| if b > a { b } else { a };
        Self::new(
            min(self.min_x, other.min_x),
            min(self.min_y, other.min_y),
            max(self.max_x, other.max_x),
            max(self.max_y, other.max_y),
        )
    }

    /// Returns the distance from a point to the rectangle, which is 0 for a point inside it.
    #[inline]
    pub fn distance_to(&self, x: f64, y: f64) -> f64 {
        let max = |a: f64, b: f64| if a > b { a } else { b };
        let dx = max(max(self.min_x - x, x - self.max_x), 0.0);
        let dy = max(max(self.min_y - y, y - self.max_y), 0.0);
        (dx * dx + dy * dy).sqrt()
    }

    /// Returns the rectangle with each edge moved out by `margin`.
    pub fn grown(&self, margin: f64) -> Self {
        self.grown_by([margin; 2])
    }

    #[inline]
    #[doc(hidden)]
    pub fn grown_by(&self, [x, y]: [f64; 2]) -> Self {
        Self::new(self.min_x - x, self.min_y - y, self.max_x + x, self.max_y + y)
    }

    /// Returns a search area for a circle, with a margin for rounding in [`Self::distance_to`].
    #[doc(hidden)]
    pub fn around_circle(x: f64, y: f64, radius: f64) -> Self {
        Self::point(x, y).grown(radius * (1.0 + 1e-12) + 1e-150)
    }

    #[inline]
    #[doc(hidden)]
    pub fn moved_by(&self, [x, y]: [f64; 2]) -> Self {
        Self::new(x + self.min_x, y + self.min_y, x + self.max_x, y + self.max_y)
    }

    #[doc(hidden)]
    pub fn centre(&self) -> [f64; 2] {
        [(self.min_x + self.max_x) / 2.0, (self.min_y + self.max_y) / 2.0]
    }

    /// Returns a sprite's frame relative to its pivot, with y down.
    #[doc(hidden)]
    pub fn frame(size: [u32; 2], [x, y]: [f64; 2]) -> Self {
        let [width, height] = size.map(f64::from);
        // Subtracting from zero gives 0 where negating would give -0, and these bits reach the file.
        Self::new(0.0 - x * width, 0.0 - y * height, width - x * width, height - y * height)
    }

    /// Converts a frame with y down to a world's y axis.
    #[doc(hidden)]
    pub fn for_y_axis(self, y_axis: YAxis) -> Self {
        match y_axis {
            YAxis::Down => self,
            // Negation would give -0.
            YAxis::Up => Self::new(self.min_x, 0.0 - self.max_y, self.max_x, 0.0 - self.min_y),
        }
    }

    #[doc(hidden)]
    pub fn around(boxes: impl IntoIterator<Item = Self>) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }

    #[doc(hidden)]
    pub fn around_points(points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self::around(points.into_iter().map(|[x, y]| Self::point(x, y)))
    }

    /// Returns the width and the height.
    pub fn size(&self) -> [f64; 2] {
        [self.max_x - self.min_x, self.max_y - self.min_y]
    }

    /// Returns the corners, clockwise from the top left if y is down.
    #[doc(hidden)]
    pub fn corners(&self) -> [[f64; 2]; 4] {
        let Self { min_x, min_y, max_x, max_y } = *self;
        [[min_x, min_y], [max_x, min_y], [max_x, max_y], [min_x, max_y]]
    }

    #[doc(hidden)]
    pub fn edges(&self) -> [f64; 4] {
        [self.min_x, self.min_y, self.max_x, self.max_y]
    }

    #[doc(hidden)]
    pub fn from_edges([min_x, min_y, max_x, max_y]: [f64; 4]) -> Self {
        Self { min_x, min_y, max_x, max_y }
    }
}

/// Which way y grows on the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum YAxis {
    /// Y grows toward the bottom, as in images.
    #[default]
    Down,
    /// Y grows toward the top, as in graphs.
    Up,
}

impl YAxis {
    /// Returns the factor that converts a y between this axis and one that points down.
    #[inline]
    #[doc(hidden)]
    pub fn sign(self) -> f64 {
        if self == Self::Up { -1.0 } else { 1.0 }
    }
}

/// The outline of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shape {
    /// A sprite's frame, or a width and a height.
    Rectangle,
    /// A position alone.
    Point,
    /// The ellipse that fills a width and a height.
    Ellipse,
    /// A closed run of points.
    Polygon,
    /// An open run of points.
    Polyline,
}

impl Shape {
    /// Every shape, in the order of their numbers in the file.
    #[doc(hidden)]
    pub const ALL: [Self; 5] =
        [Self::Rectangle, Self::Point, Self::Ellipse, Self::Polygon, Self::Polyline];

    /// Returns the shape with this number in a file.
    #[inline]
    #[doc(hidden)]
    pub fn from_number(number: u8) -> Self {
        Self::ALL.get(usize::from(number)).copied().unwrap_or(Self::Rectangle)
    }

    /// Returns true for polygons and polylines, whose frames come from their points.
    #[doc(hidden)]
    pub fn has_points(self) -> bool {
        matches!(self, Self::Polygon | Self::Polyline)
    }

    /// Returns the frame of an object that has this shape and no sprite, ignoring any points.
    #[doc(hidden)]
    pub fn default_frame(self) -> Rect {
        let side = if matches!(self, Self::Rectangle | Self::Ellipse) { 1.0 } else { 0.0 };
        Rect::new(0.0, 0.0, side, side)
    }

    /// Returns the shape's name in manifests and placement files.
    pub fn name(self) -> &'static str {
        ["rectangle", "point", "ellipse", "polygon", "polyline"][self as usize]
    }
}

/// An object's position, and its scale and rotation about that point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: [f64; 2],
    pub rotation: f64,
    pub scale: [f64; 2],
}

impl Pose {
    /// Returns true if the pose neither scales nor rotates.
    #[inline]
    pub fn is_translation(&self) -> bool {
        self.rotation == 0.0 && self.scale == [1.0; 2]
    }

    /// Returns the bounding box of a shape whose frame, relative to the position, is `frame`.
    #[inline]
    pub fn bounds(&self, shape: Shape, frame: &Rect, y_axis: YAxis) -> Rect {
        self.local_bounds(shape, frame, y_axis).moved_by(self.position)
    }

    /// Returns the bounding box relative to the position.
    #[inline]
    pub fn local_bounds(&self, shape: Shape, frame: &Rect, y_axis: YAxis) -> Rect {
        match shape {
            // The frame of a polygon or polyline is already scaled and rotated.
            Shape::Point | Shape::Polygon | Shape::Polyline => *frame,
            Shape::Rectangle if self.is_translation() => *frame,
            Shape::Rectangle => {
                let Rect { min_x, min_y, max_x, max_y } = *frame;
                let corners = [[min_x, min_y], [max_x, min_y], [min_x, max_y], [max_x, max_y]];
                self.around_points(&corners, y_axis)
            }
            Shape::Ellipse => {
                let (sin, cos) = self.sin_cos(y_axis);
                let (a, b) = (self.scale[0] / 2.0, self.scale[1] / 2.0);
                let (x, y) = (a * cos - b * sin, a * sin + b * cos);
                let length = |p: f64, q: f64| (p * p + q * q).sqrt();
                let (extent_x, extent_y) = (length(a * cos, b * sin), length(a * sin, b * cos));
                Rect::new(x - extent_x, y - extent_y, x + extent_x, y + extent_y)
            }
        }
    }

    /// Returns the bounding box of scaled and rotated points, relative to the position.
    pub fn around_points(&self, points: &[[f64; 2]], y_axis: YAxis) -> Rect {
        Rect::around_points(points.iter().map(self.transform(y_axis)))
    }

    /// Returns a function that scales a point and then rotates it.
    pub fn transform(&self, y_axis: YAxis) -> impl Fn(&[f64; 2]) -> [f64; 2] {
        let (sin, cos) = self.sin_cos(y_axis);
        move |[x, y]| {
            let (x, y) = (x * self.scale[0], y * self.scale[1]);
            [x * cos - y * sin, x * sin + y * cos]
        }
    }

    fn sin_cos(&self, y_axis: YAxis) -> (f64, f64) {
        sin_cos_degrees(if y_axis == YAxis::Up { -self.rotation } else { self.rotation })
    }
}

/// An affine map, as `[a, b, c, d, e, f]`. It takes (x, y) to (ax + cy + e, bx + dy + f).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transform(pub [f64; 6]);

impl Transform {
    /// The rectangle that a transform places.
    pub const UNIT: Rect = Rect::new(0.0, 0.0, 1.0, 1.0);

    /// Maps the unit square onto a rectangle, mirrored along the `flip` axes.
    #[inline]
    pub fn onto(rect: &Rect, flip: [bool; 2]) -> Self {
        let [width, height] = rect.size();
        let (a, e) = if flip[0] { (-width, rect.max_x) } else { (width, rect.min_x) };
        let (d, f) = if flip[1] { (-height, rect.max_y) } else { (height, rect.min_y) };
        Self([a, 0.0, 0.0, d, e, f])
    }

    /// Scales, rotates and then moves, with y down.
    #[inline]
    pub fn of_pose(Pose { position: [x, y], rotation, scale }: Pose) -> Self {
        let (sin, cos) = if rotation == 0.0 { (0.0, 1.0) } else { sin_cos_degrees(rotation) };
        Self([cos * scale[0], sin * scale[0], -sin * scale[1], cos * scale[1], x, y])
    }

    #[inline]
    pub fn apply(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [a, b, c, d, e, f] = self.0;
        [a * x + c * y + e, b * x + d * y + f]
    }

    /// Returns the transform that applies this one and then `outer`.
    #[inline]
    pub fn then(&self, outer: &Self) -> Self {
        let [a, b, c, d, e, f] = self.0;
        let [p, q, r, s, ..] = outer.0;
        let [e, f] = outer.apply([e, f]);
        Self([p * a + r * b, q * a + s * b, p * c + r * d, q * c + s * d, e, f])
    }

    /// Returns the bounding box of the unit square's image.
    pub fn bounds(&self) -> Rect {
        Rect::around_points(Self::UNIT.corners().map(|corner| self.apply(corner)))
    }
}

/// Taylor series after an exact reduction, so that right angles give exactly 0 and 1.
fn sin_cos_degrees(degrees: f64) -> (f64, f64) {
    let degrees = degrees % 360.0;
    let quarters = (degrees / 90.0 + 0.5).floor();
    let radians = (degrees - quarters * 90.0) * (std::f64::consts::PI / 180.0);
    let square = radians * radians;
    let (mut sin, mut cos) = (1.0, 1.0);
    for n in [16.0, 14.0, 12.0, 10.0, 8.0, 6.0, 4.0, 2.0] {
        sin = 1.0 - sin * (square / (n * (n + 1.0)));
        cos = 1.0 - cos * (square / (n * (n - 1.0)));
    }
    sin *= radians;
    match quarters as i32 & 3 {
        0 => (sin, cos),
        1 => (cos, -sin),
        2 => (-sin, -cos),
        _ => (-cos, sin),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sine_and_cosine_match_libm_and_are_exact_at_right_angles() {
        for tenth in -7200..=7200 {
            let degrees = f64::from(tenth) / 10.0;
            let (sin, cos) = sin_cos_degrees(degrees);
            assert!((sin - libm::sin(degrees.to_radians())).abs() < 4e-15, "sin {degrees}");
            assert!((cos - libm::cos(degrees.to_radians())).abs() < 4e-15, "cos {degrees}");
        }
        assert_eq!(sin_cos_degrees(90.0), (1.0, 0.0));
        assert_eq!(sin_cos_degrees(-180.0), (0.0, -1.0));
        assert_eq!(sin_cos_degrees(630.0), (-1.0, 0.0));
    }
}
