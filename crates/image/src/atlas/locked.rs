//! A layout that keeps images where an earlier one had them, so that few pages change.

use serde::{Deserialize, Serialize};

use super::layout::Cell;
use super::maxrects::Size;
use super::{Layout, Packing, Place};

/// What is kept of an earlier layout.
#[derive(Serialize, Deserialize)]
pub struct Pins {
    pub pages: Vec<Size>,
    /// For each image that it had, the place and the upright size.
    pub images: Vec<Option<(Place, Size)>>,
}

impl Packing {
    /// An image stays while it fits its old place. Others go on a page that has changed already, or
    /// else the last, or else any other with room, or else on new pages.
    pub fn lay_out_around(&self, images: &[Size], pins: &Pins) -> Layout {
        let mut pages = vec![Vec::new(); pins.pages.len()];
        let mut waiting = Vec::new();
        let mut has_changed = vec![false; pages.len()];
        for (image, (size, pin)) in images.iter().zip(&pins.images).enumerate() {
            let pin = pin.filter(|(place, _)| (place.page as usize) < pages.len());
            match pin
                .and_then(|(place, old)| Some((place.page, self.pinned(image, *size, place, old)?)))
            {
                Some((page, cell)) => pages[page as usize].push(cell),
                None => {
                    pin.inspect(|(place, _)| has_changed[place.page as usize] = true);
                    waiting.push(image);
                }
            }
        }
        for cells in pages.iter_mut() {
            waiting.extend(drop_overlaps(cells));
        }
        waiting.sort_unstable();

        let mut waiting = self.cells(waiting.iter().map(|&image| (image, images[image])));
        let mut order: Vec<usize> = (0..pages.len()).rev().collect();
        order.sort_by_key(|&page| !has_changed[page]);
        for page in order {
            // A page grows downward if it can. A row to the right would widen all its height.
            let old_width = pins.pages[page][0].min(self.page_side());
            for width in [old_width, self.page_side()] {
                if waiting.is_empty() {
                    break;
                }
                let mut bin = self.bin(&waiting, width);
                for cell in pages[page].iter() {
                    bin.take(cell.corner, cell.size);
                }
                let placed;
                (placed, waiting) = self.fill(&waiting, bin);
                pages[page].extend(placed);
            }
        }
        // An empty page among others keeps its number, which is in the names of those after it.
        pages
            .truncate(pages.iter().rposition(|cells| !cells.is_empty()).map_or(0, |last| last + 1));
        let kept = pages.len();
        pages.extend(self.fill_new_pages(&waiting));

        let mut layout = self.layout_of(images, &pages);
        for ((size, old), cells) in layout.pages.iter_mut().zip(&pins.pages[..kept]).zip(&pages) {
            if !cells.is_empty() {
                *size = [0, 1]
                    .map(|axis| self.page_length(size[axis].max(old[axis].min(self.page_side()))));
            }
        }
        layout
    }

    /// The image's cell in its old place, unless it has outgrown that or the settings rule it out.
    fn pinned(&self, image: usize, size: Size, place: Place, old: Size) -> Option<Cell> {
        let old = old.map(|side| side.min(self.page_side()));
        let orient = |cell: Cell| if place.rotated { cell.turned() } else { cell };
        let cell = orient(self.cell(image, size));
        let room = orient(self.cell(image, old));
        let inset = |axis: usize| self.inset(old[axis ^ usize::from(place.rotated)]);
        let corner = [place.x.checked_sub(inset(0))?, place.y.checked_sub(inset(1))?];
        let fits = |axis: usize| {
            cell.size[axis] <= room.size[axis]
                && corner[axis].is_multiple_of(self.cell_unit)
                && corner[axis].saturating_add(cell.size[axis]) <= self.bin_side(self.page_side())
        };
        ((self.rotate || !place.rotated) && fits(0) && fits(1)).then_some(Cell { corner, ..cell })
    }
}

/// Keeps the first of cells that overlap, and returns the images of the others.
fn drop_overlaps(cells: &mut Vec<Cell>) -> Vec<usize> {
    cells.sort_by_key(|cell| (cell.corner[1], cell.corner[0], cell.image));
    // How far down each column is taken, by the cells that start no lower than the current one.
    let mut floor =
        vec![0; cells.iter().map(|cell| cell.corner[0] + cell.size[0]).max().unwrap_or(0) as usize];
    let overlaps = |Cell { corner: [x, y], size, .. }: &mut Cell| {
        let columns = &mut floor[*x as usize..][..size[0] as usize];
        let is_taken = columns.iter().any(|taken| taken > y);
        if !is_taken {
            columns.fill(*y + size[1]);
        }
        is_taken
    };
    cells.extract_if(.., overlaps).map(|cell| cell.image).collect()
}
