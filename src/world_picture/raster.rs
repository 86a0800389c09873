//! Painting quads onto pixels. Colours blend as sRGB codes, as in the editors and most 2D engines.

use assetc_image::sprite::{Texel, srgb};
use assetc_runtime::draw::{Quad, SpriteTable};
use assetc_runtime::world::Rect;

use super::Settings;
use super::pages::{DecodedPage, Pages};
use crate::preview::light::{Daylight, Vector};

/// A pixel is sampled this far before its centre, so that one on an edge belongs to just one side.
const NUDGE: f64 = 1.0 / 1024.0;

/// Premultiplied RGBA, from 0 to 1.
pub type Pixel = [f32; 4];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Filter {
    Nearest,
    Linear,
}

pub struct Lighting {
    pub day: Daylight,
    /// In world units, with y down, and then its height.
    pub lamp: [f64; 3],
    /// Linear.
    pub lamp_color: Vector,
}

pub struct Painter<'a> {
    pub settings: &'a Settings,
    pub pages: &'a Pages<'a>,
    pub sprites: &'a SpriteTable,
    /// Where the quads' view has its top left in the world, with y down.
    pub origin: [f64; 2],
}

/// A parallelogram: a corner, and the two sides that start there.
struct Sides {
    start: [f64; 2],
    across: [f64; 2],
    down: [f64; 2],
}

impl Sides {
    fn of([start, right, _, below]: [[f64; 2]; 4]) -> Self {
        let towards = |end: [f64; 2]| [end[0] - start[0], end[1] - start[1]];
        Self { start, across: towards(right), down: towards(below) }
    }

    fn point(&self, [s, t]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.start[axis] + s * self.across[axis] + t * self.down[axis])
    }

    /// The inverse of [`Self::point`].
    fn fractions(&self, point: [f64; 2]) -> [f64; 2] {
        let Self { start, across, down } = self;
        let [x, y] = [point[0] - start[0], point[1] - start[1]];
        let area = across[0] * down[1] - across[1] * down[0];
        [(x * down[1] - y * down[0]) / area, (y * across[0] - x * across[1]) / area]
    }

    fn is_upright(&self) -> bool {
        (self.across[1] == 0.0 && self.down[0] == 0.0)
            || (self.across[0] == 0.0 && self.down[1] == 0.0)
    }

    fn lengths(&self) -> [f64; 2] {
        [self.across, self.down].map(|[x, y]| (x * x + y * y).sqrt())
    }
}

impl Painter<'_> {
    /// `lines` are rows of the quads' view, from `first_row` on.
    pub fn paint(&self, quad: &Quad, first_row: usize, lines: &mut [&mut [Pixel]]) {
        let corners =
            quad.corners.map(|corner| corner.map(|at| f64::from(at) * self.settings.zoom));
        let [left, top, right, bottom] =
            Rect::around_points(corners).edges().map(|edge| (edge + 0.5 + NUDGE) as usize);
        let rows = top.max(first_row)..bottom.min(first_row + lines.len());
        let columns = left..right.min(lines[0].len());
        if rows.is_empty() || columns.is_empty() {
            return;
        }
        let page = self.pages.get(quad.page);
        let on_screen = Sides::of(corners);
        let on_page = Sides::of(
            quad.uv.map(|uv| [0, 1].map(|axis| f64::from(uv[axis]) * page.size[axis] as f64)),
        );
        let is_upright = on_screen.is_upright();
        let filter = self.settings.filter.unwrap_or_else(|| {
            let [pixels, texels] = [on_screen.lengths(), on_page.lengths()];
            let is_whole = |ratio: f64| ratio > 0.5 && (ratio - ratio.round()).abs() < 1e-3;
            let is_sharp =
                is_upright && is_whole(pixels[0] / texels[0]) && is_whole(pixels[1] / texels[1]);
            if is_sharp { Filter::Nearest } else { Filter::Linear }
        });
        let sampler = self.sampler(quad, page);
        let mut color = quad.color.map(|code| f32::from(code) / 255.0);
        if !self.pages.index.premultiplied {
            color = premultiply(color);
        }

        for row in rows {
            for column in columns.clone() {
                let centre = [column as f64 + 0.5, row as f64 + 0.5];
                let fractions = on_screen.fractions(centre);
                if !is_upright && !fractions.iter().all(|part| (0.0..1.0).contains(part)) {
                    continue;
                }
                let nudged = on_screen.fractions(centre.map(|at| at - NUDGE));
                let nearest = sampler.index(on_page.point(nudged));
                let mut source = match filter {
                    Filter::Nearest => sampler.texel(nearest),
                    Filter::Linear => sampler.bilinear(on_page.point(fractions)),
                };
                if source[3] == 0.0 {
                    continue;
                }
                if let Some(lighting) = &self.settings.lighting {
                    source = self.light(source, (page, nearest), &on_screen, centre, lighting);
                }
                let pixel = &mut lines[row - first_row][column];
                let behind = 1.0 - source[3] * color[3];
                *pixel =
                    std::array::from_fn(|part| source[part] * color[part] + pixel[part] * behind);
            }
        }
    }

    fn sampler<'p>(&self, quad: &Quad, page: &'p DecodedPage) -> Sampler<'p> {
        let sprite = self.sprites.get(quad.sprite).expect("the list numbered it");
        let size = if sprite.rotated {
            [sprite.height, sprite.width]
        } else {
            [sprite.width, sprite.height]
        };
        let start = [sprite.x, sprite.y].map(|at| at as usize);
        let last = [0, 1]
            .map(|axis| (start[axis] + size[axis] as usize).min(page.size[axis]).saturating_sub(1));
        Sampler { page, start, last, is_premultiplied: self.pages.index.premultiplied }
    }

    fn light(
        &self,
        source: Pixel,
        (page, texel): (&DecodedPage, usize),
        on_screen: &Sides,
        pixel: [f64; 2],
        Lighting { day, lamp, lamp_color }: &Lighting,
    ) -> Pixel {
        let [red, green, blue, _] = to_texel(&source);
        let albedo = [red, green, blue].map(|code| srgb::DECODE_8[usize::from(code)] / 255.0);
        let mut surface = page.surface(texel, albedo, self.pages.index);

        // A normal is mirrored and turned with its sprite. Its y points up.
        let [across, down] = on_screen.lengths();
        let [x, y, z] = surface.normal;
        let turned = [0, 1].map(|axis| {
            x * (on_screen.across[axis] / across) as f32 - y * (on_screen.down[axis] / down) as f32
        });
        surface.normal = [turned[0], -turned[1], z];

        let [x, y] = [0, 1].map(|axis| self.origin[axis] + pixel[axis] / self.settings.zoom);
        let to_lamp = [lamp[0] - x, y - lamp[1], lamp[2]].map(|part| part as f32);
        let lit = surface.shade(day, to_lamp, *lamp_color);
        let [red, green, blue] =
            lit.map(|value| f32::from(srgb::ENCODER.encode(value * 255.0)) / 255.0);
        premultiply([red, green, blue, source[3]])
    }
}

/// Reads a sprite's texels. Past its edge, the edge repeats.
struct Sampler<'a> {
    page: &'a DecodedPage,
    start: [usize; 2],
    last: [usize; 2],
    is_premultiplied: bool,
}

impl Sampler<'_> {
    fn index(&self, point: [f64; 2]) -> usize {
        let [x, y] =
            [0, 1].map(|axis| (point[axis] as usize).max(self.start[axis]).min(self.last[axis]));
        y * self.page.size[0] + x
    }

    fn texel(&self, index: usize) -> Pixel {
        let texel = self.page.color[index].map(|code| f32::from(code) / 255.0);
        if self.is_premultiplied { texel } else { premultiply(texel) }
    }

    fn bilinear(&self, point: [f64; 2]) -> Pixel {
        let [x, y] = point.map(|at| at - 0.5);
        let [across, down] = [x, y].map(|at| (at - at.floor()) as f32);
        let mix =
            |a: Pixel, b: Pixel, part: f32| std::array::from_fn(|n| a[n] + (b[n] - a[n]) * part);
        let row =
            |y| mix(self.texel(self.index([x, y])), self.texel(self.index([x + 1.0, y])), across);
        mix(row(y), row(y + 1.0), down)
    }
}

fn premultiply([red, green, blue, alpha]: [f32; 4]) -> Pixel {
    [red * alpha, green * alpha, blue * alpha, alpha]
}

pub fn to_texel(&[red, green, blue, alpha]: &Pixel) -> Texel {
    // Where alpha is 0 the colour is NaN, which casts to 0.
    [red / alpha, green / alpha, blue / alpha, alpha].map(|part| (part * 255.0 + 0.5) as u8)
}
