//! Drawing a view of a world into a PNG, from a draw list. It is made in bands, and never in memory whole.

mod pages;
mod raster;

use std::io::{self, Write};
use std::ops::Range;

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::draw::{Camera, DrawList, Drawable};
use assetc_runtime::index::Index;
use assetc_runtime::world::{self, Object, Rect, YAxis};
use rayon::prelude::*;

use self::pages::Pages;
pub use self::raster::{Filter, Lighting};
use self::raster::{Painter, Pixel};

const BAND_PIXELS: usize = 1 << 17;
/// Past this, the 32-bit corners of quads are too coarse.
const MAX_PART_WIDTH: usize = 4096;
/// A part of the picture that takes more quads is split.
const MAX_QUADS: usize = 1 << 17;
const ROWS_IN_TASK: usize = 16;

pub struct Settings {
    pub camera: Camera,
    pub y_axis: YAxis,
    /// Pixels for each world unit.
    pub zoom: f64,
    pub size: [usize; 2],
    pub seconds: f64,
    pub filter: Option<Filter>,
    pub lighting: Option<Lighting>,
    pub background: Option<[u8; 3]>,
}

pub enum Error {
    World(world::Error),
    Page(Diagnostic),
    Write(io::Error),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Write(error)
    }
}

pub struct Picture<'a> {
    settings: &'a Settings,
    pages: Pages<'a>,
    list: DrawList,
    /// Says which objects to draw.
    keep: &'a dyn Fn(&Object<'_>) -> bool,
    band: Vec<Pixel>,
    band_top: usize,
}

impl<'a> Picture<'a> {
    pub fn new(
        index: &'a Index,
        settings: &'a Settings,
        mut list: DrawList,
        keep: &'a dyn Fn(&Object<'_>) -> bool,
    ) -> Self {
        list.set_limit(MAX_QUADS);
        let pages = Pages::new(index, settings.lighting.is_some());
        Self { settings, pages, list, keep, band: Vec::new(), band_top: 0 }
    }

    pub fn write(mut self, source: &impl Drawable, out: impl Write) -> Result<(), Error> {
        let [width, height] = self.settings.size;
        let mut encoder = png::Encoder::new(out, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header().map_err(io::Error::from)?;
        let mut stream = writer.stream_writer_with_size(1 << 16).map_err(io::Error::from)?;

        let background = self.settings.background.map_or([0.0; 4], |[red, green, blue]| {
            [red, green, blue, 255].map(|code| f32::from(code) / 255.0)
        });
        let band_rows = BAND_PIXELS.div_ceil(width);
        let mut texels = Vec::new();
        for top in (0..height).step_by(band_rows) {
            let rows = top..height.min(top + band_rows);
            self.band_top = top;
            self.band.clear();
            self.band.resize(width * rows.len(), background);
            for left in (0..width).step_by(MAX_PART_WIDTH) {
                self.draw(source, left..width.min(left + MAX_PART_WIDTH), rows.clone())?;
            }
            self.band.par_iter().map(raster::to_texel).collect_into_vec(&mut texels);
            stream.write_all(texels.as_flattened())?;
        }
        stream.finish().map_err(io::Error::from)?;
        Ok(writer.finish().map_err(io::Error::from)?)
    }

    fn draw(
        &mut self,
        source: &impl Drawable,
        columns: Range<usize>,
        rows: Range<usize>,
    ) -> Result<(), Error> {
        let Settings { camera, y_axis, zoom, size: [width, _], seconds, .. } = *self.settings;
        let whole = camera.view.for_y_axis(y_axis);
        let edges = [columns.start, rows.start, columns.end, rows.end];
        let view = Rect::from_edges(edges.map(|edge| edge as f64 / zoom));
        let view = view.moved_by([whole.min_x, whole.min_y]);
        let camera = camera.part(view.for_y_axis(y_axis));
        match self.list.update_with(source, camera, seconds, self.keep) {
            Ok(_) => {}
            Err(world::Error::ViewTooLarge(_)) if columns.len() > rows.len() => {
                let middle = columns.start.midpoint(columns.end);
                self.draw(source, columns.start..middle, rows.clone())?;
                return self.draw(source, middle..columns.end, rows);
            }
            Err(world::Error::ViewTooLarge(_)) if rows.len() > 1 => {
                let middle = rows.start.midpoint(rows.end);
                self.draw(source, columns.clone(), rows.start..middle)?;
                return self.draw(source, columns, middle..rows.end);
            }
            Err(error) => return Err(Error::World(error)),
        }
        for quad in self.list.quads() {
            self.pages.load(quad.page).map_err(Error::Page)?;
        }

        let painter = Painter {
            settings: self.settings,
            pages: &self.pages,
            sprites: self.list.sprites(),
            origin: [view.min_x, view.min_y],
        };
        let quads = self.list.quads();
        let pixels = &mut self.band[(rows.start - self.band_top) * width..][..rows.len() * width];
        pixels.par_chunks_mut(ROWS_IN_TASK * width).enumerate().for_each(|(task, pixels)| {
            let mut lines =
                Vec::from_iter(pixels.chunks_mut(width).map(|row| &mut row[columns.clone()]));
            for quad in quads {
                painter.paint(quad, task * ROWS_IN_TASK, &mut lines);
            }
        });
        Ok(())
    }
}
