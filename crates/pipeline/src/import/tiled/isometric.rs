//! An isometric map stores positions and shapes on the ground. A world holds them as they are seen.

use assetc_runtime::world::Rect;

use crate::import::level::{Geometry, Object, rotated};

pub struct Isometric {
    /// How far right a step along the ground's x axis is seen.
    slant: f64,
    /// Where the top corner of the map is seen.
    pub origin_x: f64,
}

impl Isometric {
    pub fn new(rows: u32, [width, height]: [u32; 2]) -> Self {
        let [rows, width, height] = [rows, width, height.max(1)].map(f64::from);
        Self { slant: width / height / 2.0, origin_x: (rows * width / 2.0).floor() }
    }

    fn to_screen(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [(x - y) * self.slant, (x + y) / 2.0]
    }

    /// Pictures and text stand upright, and shapes lie on the ground.
    pub fn project(&self, object: &mut Object, is_upright: bool) {
        let [x, y] = self.to_screen(object.position);
        let [width, height] = object.size;
        object.position = [x + self.origin_x, y];
        let corners = [[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]];
        let corners = corners.map(|corner| self.to_screen(corner));
        let bounds = Rect::around_points(corners.map(|corner| rotated(corner, object.rotation)));
        match &mut object.geometry {
            Geometry::Rectangle if !is_upright => {
                object.geometry = Geometry::Polygon(corners.into());
                object.sprite_box = Some(bounds);
            }
            Geometry::Polygon(points) | Geometry::Polyline(points) => {
                for point in points {
                    *point = self.to_screen(*point);
                }
            }
            Geometry::Ellipse => {
                self.project_ellipse(object);
                object.sprite_box = Some(bounds.moved_by(bounds.centre().map(|at| -at)));
            }
            Geometry::Rectangle | Geometry::Point | Geometry::Picture { .. } => {}
        }
    }

    /// A slanted ellipse is another ellipse, whose axes are the eigenvectors of its second moments.
    fn project_ellipse(&self, object: &mut Object) {
        let [width, height] = object.size;
        let centre = rotated(self.to_screen([width / 2.0, height / 2.0]), object.rotation);
        let [ax, ay] = self.to_screen([width, 0.0]);
        let [bx, by] = self.to_screen([0.0, height]);
        let xx = ax * ax + bx * bx;
        let xy = ax * ay + bx * by;
        let yy = ay * ay + by * by;
        let mean = (xx + yy) / 2.0;
        let spread = libm::hypot((xx - yy) / 2.0, xy);
        object.position = [0, 1].map(|axis| object.position[axis] + centre[axis]);
        object.anchor = [0.5; 2];
        object.size = [mean + spread, mean - spread].map(|square| square.max(0.0).sqrt());
        object.rotation += (libm::atan2(2.0 * xy, xx - yy) / 2.0).to_degrees();
    }
}
