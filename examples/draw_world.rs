//! Draws part of the example world as a game would: query the view, sort, and light each sprite.
//!
//!     cargo run --release -- build
//!     cargo run --release --example draw_world -- view.png [MINX MINY MAXX MAXY]

mod support;

use std::collections::BTreeMap;
use std::path::Path;

use assetc::index::Index;
use assetc::world::{Object, Rect, World};
use support::{Frame, Result, Vector, to_pixel};

const WIDTH: u32 = 1400;
const SUN: Vector = [-0.5, 0.6, 0.6];
const SAND: Vector = [0.20, 0.12, 0.07];
const ROAD: Vector = [0.10, 0.07, 0.05];
const ROAD_HALF_WIDTH: f64 = 34.0;

/// Pixels in linear light, over a part of the world.
struct Canvas {
    view: Rect,
    units_per_pixel: f64,
    height: u32,
    pixels: Vec<Vector>,
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let file = arguments.next().ok_or("give the name of the picture to write")?;
    let numbers: Vec<f64> =
        arguments.map(|number| number.parse()).collect::<std::result::Result<_, _>>()?;
    let view = match numbers[..] {
        [min_x, min_y, max_x, max_y] => Rect::new(min_x, min_y, max_x, max_y),
        _ => Rect::new(-900.0, -480.0, 900.0, 420.0),
    };
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("build");
    let index = Index::open(&folder)?;
    let world = World::open(folder.join(&index.worlds["overworld"].file))?;

    let mut objects = world.query(view).collect::<std::result::Result<Vec<_>, _>>()?;
    // Roads first, and then what stands further south covers what stands further north.
    objects.sort_by(|a, b| {
        let shapes_first = a.sprite().is_some().cmp(&b.sprite().is_some());
        shapes_first.then(a.position()[1].total_cmp(&b.position()[1]))
    });

    let mut canvas = Canvas::new(view);
    let mut frames = BTreeMap::new();
    for object in &objects {
        if let Some(name) = object.sprite() {
            let id = index.animations.get(name).map_or(name, |animation| &animation.frames[0]);
            if !frames.contains_key(id) {
                frames.insert(id, Frame::load(&folder, &index, id)?);
            }
            canvas.draw_sprite(object, &frames[id], index.sprites[id].pivot);
        } else if object.layer() == Some("roads") {
            for ends in object.details()?.points.windows(2) {
                canvas.draw_road(ends[0], ends[1]);
            }
        }
    }
    let image = image::RgbImage::from_fn(WIDTH, canvas.height, |x, y| {
        to_pixel(canvas.pixels[(y * WIDTH + x) as usize])
    });
    image.save(&file)?;
    println!(
        "drew {} of {} objects, from {} blocks of the file",
        objects.len(),
        world.len(),
        world.blocks_touched()
    );
    Ok(())
}

impl Canvas {
    fn new(view: Rect) -> Self {
        let units_per_pixel = (view.max_x - view.min_x) / f64::from(WIDTH);
        let height = ((view.max_y - view.min_y) / units_per_pixel) as u32;
        Self { view, units_per_pixel, height, pixels: vec![SAND; (WIDTH * height) as usize] }
    }

    /// Repaints each pixel of an area. `shade` gets the pixel's world position and current colour.
    fn paint(&mut self, area: Rect, shade: impl Fn(f64, f64, Vector) -> Vector) {
        let view = self.view;
        let step = self.units_per_pixel;
        let span = |from: f64, to: f64, pixels: u32| {
            (from / step) as u32..((to / step) as u32 + 1).min(pixels)
        };
        for y in span(area.min_y - view.min_y, area.max_y - view.min_y, self.height) {
            for x in span(area.min_x - view.min_x, area.max_x - view.min_x, WIDTH) {
                let pixel = &mut self.pixels[(y * WIDTH + x) as usize];
                *pixel = shade(
                    view.min_x + (f64::from(x) + 0.5) * step,
                    view.min_y + (f64::from(y) + 0.5) * step,
                    *pixel,
                );
            }
        }
    }

    fn draw_sprite(&mut self, object: &Object<'_>, frame: &Frame, pivot: [f64; 2]) {
        let [origin_x, origin_y] = object.position();
        let scale = object.scale();
        let flip = object.flip();
        let size = [frame.width, frame.height].map(f64::from);
        let (sin, cos) = libm::sincos(object.rotation().to_radians());
        self.paint(object.bounds(), |x, y, behind| {
            let (dx, dy) = (x - origin_x, y - origin_y);
            let local = [dx * cos + dy * sin, dy * cos - dx * sin];
            let [u, v] = [0, 1].map(|axis| {
                let texel = local[axis] / scale[axis] + pivot[axis] * size[axis];
                if flip[axis] { size[axis] - texel } else { texel }
            });
            if !(0.0..size[0]).contains(&u) || !(0.0..size[1]).contains(&v) {
                return behind;
            }
            // A normal is mirrored and rotated with its sprite. Its y points up.
            let mut surface = frame.at(u as u32, v as u32);
            let [nx, ny] = [0, 1]
                .map(|axis| f64::from(surface.normal[axis]) * if flip[axis] { -1.0 } else { 1.0 });
            surface.normal =
                [(nx * cos + ny * sin) as f32, (ny * cos - nx * sin) as f32, surface.normal[2]];
            surface.lit(SUN, 0.2, behind)
        });
    }

    fn draw_road(&mut self, from: [f64; 2], to: [f64; 2]) {
        let around = |[x, y]: [f64; 2]| Rect::point(x, y).grown(ROAD_HALF_WIDTH);
        let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
        self.paint(around(from).union(around(to)), |x, y, behind| {
            let (x, y) = (x - from[0], y - from[1]);
            let along = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
            if libm::hypot(x - along * dx, y - along * dy) < ROAD_HALF_WIDTH {
                ROAD
            } else {
                behind
            }
        });
    }
}
