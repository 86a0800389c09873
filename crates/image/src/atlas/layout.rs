//! Which page each image goes on, and where. The same sizes always give the same layout.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::maxrects::{Bin, Size};

/// With less, a lossy codec's ringing at the edge of a cell reaches its sprite.
const LOSSY_EXTRUDE: u32 = 4;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Packing {
    pub max_size: u32,
    pub padding: u32,
    pub extrude: u32,
    pub rotate: bool,
    pub power_of_two: bool,
    /// The side, on the first level, of a texel of the last. Images start at multiples of it.
    pub texel_unit: u32,
    /// Cells start at multiples of this, so that no texel or block is shared by two.
    pub cell_unit: u32,
    /// A page's sides are multiples of this, so that every level has whole texels or blocks.
    pub page_unit: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Layout {
    pub pages: Vec<Size>,
    /// One for each image, in the order given.
    pub places: Vec<Place>,
}

/// An image's top left corner, inside its extrusion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub page: u32,
    pub x: u32,
    pub y: u32,
    pub rotated: bool,
}

/// An image with its extrusion, and its padding on the right and at the bottom.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub image: usize,
    pub size: Size,
    pub rotated: bool,
    pub corner: [u32; 2],
}

impl Cell {
    pub fn turned(self) -> Self {
        Self { size: [self.size[1], self.size[0]], rotated: !self.rotated, ..self }
    }
}

impl Packing {
    /// The same, for pages with this many more levels, and with blocks of this side.
    pub fn for_textures(self, mipmaps: u32, block: u32) -> Self {
        let texel_unit = 1 << mipmaps;
        // The last level needs a whole texel of extrusion, which is padding enough for the others.
        let (extrude, padding) = match mipmaps {
            0 => (self.extrude, self.padding),
            _ => (self.extrude.max(1).next_multiple_of(texel_unit), 0),
        };
        Self {
            extrude,
            padding,
            texel_unit,
            cell_unit: texel_unit.max(block),
            page_unit: texel_unit * block,
            ..self
        }
    }

    /// The same, for a lossy picture. That stores colour at half size, and blends it with the
    /// neighbouring sample, so each cell needs whole samples and one to spare on every side.
    pub fn for_lossy_color(self) -> Self {
        let sample = 2 * self.texel_unit;
        let extrude = self.extrude.max(sample).max(LOSSY_EXTRUDE);
        let padding = self.padding.saturating_sub(2 * (extrude - self.extrude));
        Self { extrude, padding, cell_unit: sample, ..self }
    }

    /// The longest side of a page, and so of an image.
    pub fn page_side(&self) -> u32 {
        let side = if self.power_of_two { 1 << self.max_size.ilog2() } else { self.max_size };
        side / self.page_unit * self.page_unit
    }

    /// An image that spans its page needs no extrusion there, as sampling stops at the page's edge.
    fn extruded(&self, side: u32) -> u32 {
        (side.next_multiple_of(self.texel_unit) + 2 * self.extrude).min(self.page_side())
    }

    /// From a cell's corner to its image's.
    pub(super) fn inset(&self, side: u32) -> u32 {
        (self.extruded(side) - side) / 2 / self.texel_unit * self.texel_unit
    }

    /// The last cell's padding may lie past the edge of the page.
    pub(super) fn bin_side(&self, side: u32) -> u32 {
        side + self.padding / self.cell_unit * self.cell_unit
    }

    pub(super) fn cell(&self, image: usize, size: Size) -> Cell {
        let padded = |side| (self.extruded(side) + self.padding).next_multiple_of(self.cell_unit);
        let size = size.map(|side| padded(side).min(self.bin_side(self.page_side())));
        Cell { image, size, rotated: false, corner: [0, 0] }
    }

    /// The texels that an image takes on a page, with its extrusion and padding.
    pub fn area(&self, size: Size) -> u64 {
        self.cell(0, size).size.map(u64::from).iter().product()
    }

    pub(super) fn cells(&self, images: impl Iterator<Item = (usize, Size)>) -> Vec<Cell> {
        self.sorted(images.map(|(image, size)| self.cell(image, size)).collect())
    }

    /// Upright if they may turn, and tallest first.
    pub(super) fn sorted(&self, mut cells: Vec<Cell>) -> Vec<Cell> {
        for cell in cells.iter_mut().filter(|cell| self.rotate && cell.size[1] < cell.size[0]) {
            *cell = cell.turned();
        }
        cells.sort_unstable_by_key(|cell| (Reverse(cell.size[1] << 16 | cell.size[0]), cell.image));
        cells
    }

    /// Lays out images, none of which is longer than [`Self::page_side`].
    pub fn lay_out(&self, images: &[Size]) -> Layout {
        self.layout_of(
            images,
            &self.fill_new_pages(&self.cells(images.iter().copied().enumerate())),
        )
    }

    /// Whether a layout has pages that these settings allow, and each image within one of them.
    pub fn holds(&self, images: &[Size], Layout { pages, places }: &Layout) -> bool {
        let is_within = |(size, place): (&Size, &Place)| {
            let fits = |page: &Size, axis: usize| {
                let start = [place.x, place.y][axis];
                let side = size[axis ^ usize::from(place.rotated)];
                start.is_multiple_of(self.texel_unit) && start.saturating_add(side) <= page[axis]
            };
            pages.get(place.page as usize).is_some_and(|page| fits(page, 0) && fits(page, 1))
        };
        let is_allowed =
            |&side: &u32| (1..=self.page_side()).contains(&side) && side == self.page_length(side);
        pages.as_flattened().iter().all(is_allowed)
            && places.len() == images.len()
            && images.iter().zip(places).all(is_within)
    }

    pub(super) fn layout_of(&self, images: &[Size], pages: &[Vec<Cell>]) -> Layout {
        let mut layout = Layout { pages: Vec::new(), places: vec![Place::default(); images.len()] };
        for (cells, page) in pages.iter().zip(0..) {
            let mut end = [1, 1];
            for &Cell { image, rotated, corner, .. } in cells {
                let side = |axis: usize| images[image][axis ^ usize::from(rotated)];
                let [x, y] = [0, 1].map(|axis| corner[axis] + self.inset(side(axis)));
                layout.places[image] = Place { page, x, y, rotated };
                end = [0, 1].map(|axis| end[axis].max(corner[axis] + self.extruded(side(axis))));
            }
            layout.pages.push(end.map(|end| self.page_length(end)));
        }
        layout
    }

    /// The shortest side of a page that reaches this far.
    pub fn page_length(&self, end: u32) -> u32 {
        let end = end.next_multiple_of(self.page_unit);
        if self.power_of_two { end.next_power_of_two() } else { end }.min(self.page_side())
    }

    pub(super) fn bin(&self, cells: &[Cell], width: u32) -> Bin {
        let least = |axis: usize| cells.iter().map(|cell| cell.size[axis]).min().unwrap_or(1);
        let smallest = if self.rotate { [least(0); 2] } else { [least(0), least(1)] };
        Bin::new([width, self.page_side()].map(|side| self.bin_side(side)), smallest)
    }

    /// Places what fits in a bin, in order, and returns the rest too.
    pub(super) fn fill(&self, cells: &[Cell], mut bin: Bin) -> (Vec<Cell>, Vec<Cell>) {
        let mut placed = Vec::new();
        let mut rest = Vec::<Cell>::new();
        let mut refused = [u32::MAX; 2];
        for &cell in cells {
            let find = |cell: Cell| Some(Cell { corner: bin.find(cell.size)?, ..cell });
            let region = match cell.size[0] >= refused[0] && cell.size[1] >= refused[1] {
                true => None,
                false if self.rotate => {
                    find(cell).into_iter().chain(find(cell.turned())).min_by_key(|c| c.corner[1])
                }
                false => find(cell),
            };
            if let Some(cell) = region {
                bin.take(cell.corner, cell.size);
                placed.push(cell);
            } else {
                refused = refused.min(cell.size);
                rest.push(cell);
            }
        }
        (placed, rest)
    }
}

#[cfg(test)]
mod tests;
