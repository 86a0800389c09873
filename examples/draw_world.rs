//! Draws part of the example world as a game would: update a draw list, and draw and light each quad.
//!
//!     cargo run --release -- build
//!     cargo run --release --example draw_world -- view.png [MINX MINY MAXX MAXY]

mod support;

use std::path::Path;

use assetc::draw::{Camera, DrawList, Quad};
use assetc::index::Index;
use assetc::world::Rect;
use support::{Result, Textures, Vector, to_pixel};

const SUN: Vector = [-0.5, 0.6, 0.6];

/// Pixels in linear light, one for each world unit.
struct Canvas {
    size: [u32; 2],
    pixels: Vec<Vector>,
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let file = arguments.next().ok_or("give the name of the picture to write")?;
    let numbers: Vec<f64> =
        arguments.map(|number| number.parse()).collect::<std::result::Result<_, _>>()?;
    let view = match numbers[..] {
        [min_x, min_y, max_x, max_y] => Rect::new(min_x, min_y, max_x, max_y),
        _ => Rect::new(-900.0, -700.0, 900.0, 420.0),
    };

    // A game does this once.
    let index = Index::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("build"))?;
    let world = index.open_world("overworld")?;
    let pages =
        index.pages().map(|page| Textures::load(&index, page)).collect::<Result<Vec<_>>>()?;
    let mut list = DrawList::new(&index);

    // It does this every frame.
    let size = view.size().map(|side| side as u32);
    let mut canvas = Canvas { size, pixels: vec![[0.0; 3]; (size[0] * size[1]) as usize] };
    for quad in list.update(&world, Camera::new(view), 0.0)? {
        canvas.draw(quad, &pages[quad.page as usize]);
    }

    let pixel = |x, y| to_pixel(canvas.pixels[(y * size[0] + x) as usize]);
    image::RgbImage::from_fn(size[0], size[1], pixel).save(&file)?;
    println!(
        "drew {} quads, from {} blocks of the file",
        list.quads().len(),
        world.blocks_touched()
    );
    Ok(())
}

impl Canvas {
    /// Does what a GPU would.
    fn draw(&mut self, quad: &Quad, textures: &Textures<'_>) {
        let sides = |[start, right, _, below]: [[f32; 2]; 4]| {
            [right, below].map(|end| [end[0] - start[0], end[1] - start[1]])
        };
        let [across, down] = sides(quad.corners);
        let [uv_across, uv_down] = sides(quad.uv);
        let area = across[0] * down[1] - across[1] * down[0];
        let span = |axis: usize| {
            let ends = quad.corners.map(|corner| corner[axis]);
            let last = ends.into_iter().fold(0.0, f32::max).ceil() as u32;
            ends.into_iter().fold(f32::MAX, f32::min) as u32..last.min(self.size[axis])
        };
        for y in span(1) {
            for x in span(0) {
                let dx = x as f32 + 0.5 - quad.corners[0][0];
                let dy = y as f32 + 0.5 - quad.corners[0][1];
                let s = (dx * down[1] - dy * down[0]) / area;
                let t = (dy * across[0] - dx * across[1]) / area;
                if !(0.0..1.0).contains(&s) || !(0.0..1.0).contains(&t) {
                    continue;
                }
                let uv =
                    [0, 1].map(|axis| quad.uv[0][axis] + s * uv_across[axis] + t * uv_down[axis]);
                let mut surface = textures.sample(uv);
                surface.alpha *= f32::from(quad.color[3]) / 255.0;

                // A normal is mirrored and turned with its quad. Its y points up.
                let [right, up, toward] = surface.normal;
                let unit =
                    |side: [f32; 2], axis: usize| side[axis] / libm::hypotf(side[0], side[1]);
                let turned = [0, 1].map(|axis| right * unit(across, axis) - up * unit(down, axis));
                surface.normal = [turned[0], -turned[1], toward];

                let pixel = &mut self.pixels[(y * self.size[0] + x) as usize];
                *pixel = surface.lit(SUN, 0.2, *pixel);
            }
        }
    }
}
