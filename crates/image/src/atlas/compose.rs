//! Drawing images onto some rows of a page.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Packing, Place};
use crate::sprite::Texel;

/// An image's place on its page, as it is stored: turned, if it is rotated.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Region {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
    pub rotated: bool,
}

/// What surrounds each image.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Margin {
    /// How many times the image's edge is repeated.
    pub texels: u32,
    /// Whether the repeats are invisible: bleeding, into padding that has no extrusion before it.
    pub transparent: bool,
}

impl Margin {
    pub fn new(packing: &Packing, bleeds: bool) -> Self {
        let transparent = packing.extrude == 0 && packing.padding > 0 && bleeds;
        Self { texels: packing.extrude + u32::from(transparent), transparent }
    }
}

impl Region {
    /// The region of an image with this upright size.
    pub fn new(Place { x, y, rotated, .. }: Place, [width, height]: [u32; 2]) -> Self {
        let (width, height) = if rotated { (height, width) } else { (width, height) };
        Self { x, y, width, height, rotated }
    }

    /// Its region on a smaller level of the page.
    pub fn at_level(&self, level: u32) -> Self {
        let [width, height] = [self.width, self.height].map(|side| side.div_ceil(1 << level));
        Self { x: self.x >> level, y: self.y >> level, width, height, ..*self }
    }

    /// The rows that the image and its margin cover, which may go past the foot of the page.
    pub fn rows(&self, margin: Margin) -> Range<u32> {
        self.y.saturating_sub(margin.texels)..self.y + self.height + margin.texels
    }

    /// An upright image's planes as they are stored: a quarter turn clockwise, if it is rotated.
    pub fn orient(&self, upright: Vec<u8>) -> Vec<u8> {
        if !self.rotated {
            return upright;
        }
        let width = self.width as usize;
        let height = self.height as usize;
        let mut turned: Vec<Texel> = Vec::with_capacity(upright.len() / 4);
        for plane in upright.as_chunks().0.chunks(width * height) {
            for y in 0..height {
                turned.extend((0..width).map(|x| plane[(width - 1 - x) * height + y]));
            }
        }
        turned.into_flattened()
    }
}

/// Some whole rows of one of a page's textures.
pub struct Band {
    width: usize,
    rows: Range<u32>,
    pub texels: Vec<Texel>,
}

impl Band {
    pub fn new(width: u32, rows: Range<u32>, empty: Texel) -> Self {
        Self { width: width as usize, texels: vec![empty; width as usize * rows.len()], rows }
    }

    /// Draws the part of an oriented plane, and of its margin, that falls in the band.
    pub fn draw(&mut self, region: &Region, plane: &[Texel], margin: Margin) {
        let x = region.x as usize;
        let width = region.width as usize;
        let reach = margin.texels as usize;
        let left = x.saturating_sub(reach);
        let right = self.width.min(x + width + reach);
        let covered = region.rows(margin);
        for y in covered.start.max(self.rows.start)..covered.end.min(self.rows.end) {
            let nearest = y.clamp(region.y, region.y + region.height - 1);
            let source = &plane[(nearest - region.y) as usize * width..][..width];
            let row = &mut self.texels[(y - self.rows.start) as usize * self.width..][..self.width];
            row[left..x].fill(source[0]);
            row[x..x + width].copy_from_slice(source);
            row[x + width..right].fill(source[width - 1]);
            if margin.transparent {
                let image = if y == nearest { x..x + width } else { x..x };
                for x in (left..image.start).chain(image.end..right) {
                    row[x][3] = 0;
                }
            }
        }
    }
}
