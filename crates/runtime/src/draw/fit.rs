//! Drawing a picture in a box of another size, and image layers. Both work on each axis alone.

use super::Quad;
use super::canvas::Canvas;
use crate::world::levels::{Fit, FitMode};
use crate::world::{ImageLayer, Rect, Result, Transform, YAxis};

/// Copies of a part of a picture, side by side along one axis.
#[derive(Clone, Copy)]
struct Band {
    /// Where the whole picture would start for the first copy, and its length.
    start: f64,
    length: f64,
    /// The part of the picture that each copy shows, in fractions of its length.
    part: [f64; 2],
    /// The range outside which nothing is shown.
    clip: [f64; 2],
    /// Whether the copies go on in both directions. Otherwise there is one.
    repeats: bool,
}

impl Band {
    fn single(start: f64, length: f64, clip: [f64; 2]) -> Self {
        Self { start, length, part: [0.0, 1.0], clip, repeats: false }
    }

    fn period(&self) -> f64 {
        self.length * (self.part[1] - self.part[0])
    }

    /// Returns the number of the first copy that is shown, and how many are.
    fn copies(&self) -> (f64, f64) {
        if self.clip[0] >= self.clip[1] || self.period() <= 0.0 {
            return (0.0, 0.0);
        } else if !self.repeats {
            return (0.0, 1.0);
        }
        let first_edge = self.start + self.length * self.part[0];
        let [from, to] = self.clip.map(|edge| (edge - first_edge) / self.period());
        (from.floor(), to.ceil() - from.floor())
    }

    /// Returns where the whole picture would start for a copy, and the part that is shown.
    fn copy(&self, number: f64) -> (f64, [f64; 2]) {
        let start = self.start + number * self.period();
        let [from, to] = self.clip.map(|edge| (edge - start) / self.length);
        (start, [from.max(self.part[0]), to.min(self.part[1])])
    }
}

impl Canvas<'_> {
    /// Draws a sprite in a box of `size`. `transform` places the box, in fractions of its size.
    pub fn add_fitted(
        &mut self,
        sprite: u32,
        fit: &Fit,
        size: [f64; 2],
        transform: &Transform,
        like: &Quad,
    ) -> Result<()> {
        let natural = fit.size.unwrap_or_else(|| self.sprites.frame(sprite).size());
        let ratios = [0, 1].map(|axis| size[axis] / natural[axis]);
        let scale = match fit.mode {
            FitMode::Contain => ratios[0].min(ratios[1]),
            FitMode::Cover => ratios[0].max(ratios[1]),
            FitMode::Crop => 1.0,
            FitMode::Repeat(borders) => {
                let slices = |axis: usize| {
                    let borders = [borders[axis], borders[axis + 2]].map(|b| b / natural[axis]);
                    three_slices(1.0 / ratios[axis], borders)
                };
                for down in slices(1) {
                    for across in slices(0) {
                        self.add_bands(sprite, [across, down], transform, like)?;
                    }
                }
                return Ok(());
            }
        };
        let bands = [0, 1].map(|axis| {
            let length = scale / ratios[axis];
            // A tile's offset may push a picture that fits a little way out of its box.
            let clip = if fit.mode == FitMode::Contain { [f64::MIN, f64::MAX] } else { [0.0, 1.0] };
            Band::single(fit.align[axis] * (1.0 - length), length, clip)
        });
        self.add_bands(sprite, bands, transform, like)
    }

    pub fn add_image(&mut self, image: &ImageLayer, y_axis: YAxis, like: &Quad) -> Result<()> {
        let sprite = self.sprite_number(&image.sprite)?;
        let view = self.view.area;
        let on_screen = |rect: Rect| rect.for_y_axis(y_axis).moved_by([-view.min_x, -view.min_y]);
        let bounds = on_screen(image.bounds);
        let clip = image.clip.map_or(Rect::EVERYWHERE, on_screen).edges();
        let bands = [0, 1].map(|axis| {
            let mut clip = [clip[axis], clip[axis + 2]];
            let start = bounds.edges()[axis];
            let length = bounds.size()[axis];
            if image.repeat[axis] {
                // Only whole copies are left out, so that a quad's shape does not follow the camera.
                let edge_before = |at: f64| start + ((at - start) / length).floor() * length;
                clip[0] = clip[0].max(edge_before(0.0));
                clip[1] = clip[1].min(edge_before(view.size()[axis]) + length);
            }
            Band { repeats: image.repeat[axis], ..Band::single(start, length, clip) }
        });
        self.add_bands(sprite, bands, &Transform::onto(&Transform::UNIT, [false; 2]), like)
    }

    fn add_bands(
        &mut self,
        sprite: u32,
        [across, down]: [Band; 2],
        transform: &Transform,
        like: &Quad,
    ) -> Result<()> {
        let (first_column, columns) = across.copies();
        let (first_row, rows) = down.copies();
        if columns == 0.0 || rows == 0.0 {
            return Ok(());
        }
        self.check_room(columns * rows)?;
        for row in 0..rows as u64 {
            let (top, [min_y, max_y]) = down.copy(first_row + row as f64);
            for column in 0..columns as u64 {
                let (left, [min_x, max_x]) = across.copy(first_column + column as f64);
                let place = Transform([across.length, 0.0, 0.0, down.length, left, top]);
                let part = Rect::new(min_x, min_y, max_x, max_y);
                self.add(sprite, &place.then(transform), &part, like);
            }
        }
        Ok(())
    }
}

/// Returns a nine-slice's first border, its repeated middle and its last border, in a box from 0 to 1.
/// The picture is `length` long, and its borders are fractions of that.
fn three_slices(length: f64, [first, last]: [f64; 2]) -> [Band; 3] {
    // In a box that is too small for both borders, each gets its share.
    let share = (1.0 / (length * (first + last))).min(1.0);
    let from = length * first * share;
    let to = 1.0 - length * last * share;
    [
        Band::single(0.0, length, [0.0, from]),
        Band { start: 0.0, length, part: [first, 1.0 - last], clip: [from, to], repeats: true },
        Band::single(1.0 - length, length, [to, 1.0]),
    ]
}
