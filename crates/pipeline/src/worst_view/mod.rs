//! The camera position at which a world's pages cost most.
//!
//! Each picture is in view from a rectangle of camera positions. The answer is the point where the
//! different pages of the rectangles over it cost most, and it is exact.

mod search;

use assetc_runtime::draw::scan::{self, Numbers, Visitor};
use assetc_runtime::world::levels::LevelTable;
use assetc_runtime::world::{Error, Layer, Rect, World};
use serde::{Deserialize, Serialize};

use self::search::{Reach, Search};

/// Further than any picture can be seen from.
const FAR: f64 = 1e30;
/// The most rectangles in memory. A part of a world that has more is searched in halves.
const MAX_REACHES: usize = 2 << 20;

#[derive(Serialize, Deserialize)]
pub struct WorstView {
    /// In world coordinates.
    pub view: Rect,
    pub pages: Vec<u32>,
}

/// Finds the view of this size whose pages have the highest sum of `costs`, if that is above `floor`.
pub fn find(
    world: &World<'_>,
    pages_by_name: &Numbers,
    costs: &[u64],
    size: [u32; 2],
    floor: u64,
) -> Result<Option<WorstView>, Error> {
    let half = size.map(|side| f64::from(side) / 2.0);
    let mut search = Search::new(costs, half, floor);
    let mut regions = vec![Rect::point(0.0, 0.0).grown(FAR)];
    while let Some(region) = regions.pop() {
        let mut collector = Collector {
            table: world.level_table()?,
            region,
            half,
            reaches: Vec::new(),
            last_of_page: vec![None; costs.len()],
        };
        scan::scan(world, pages_by_name, &mut collector)?;
        if collector.is_done()
            && let Some(halves) = search.split(region, &collector.reaches)
        {
            regions.extend(halves);
        } else {
            search.run(region, collector.reaches);
        }
    }
    let Some((region, pages)) = search.best else { return Ok(None) };
    let extent = world.extent()?.unwrap_or(Rect::point(0.0, 0.0)).for_y_axis(world.y_axis());
    let [x, y] = [0, 1].map(|axis| position_in(region, extent, axis));
    let view = Rect::new(x - half[0], y - half[1], x + half[0], y + half[1]);
    Ok(Some(WorstView { view: view.for_y_axis(world.y_axis()), pages }))
}

/// A coordinate within a region: a whole number and inside the world, as far as the region allows.
fn position_in(region: Rect, extent: Rect, axis: usize) -> f64 {
    let [start, end] = [axis, axis + 2].map(|edge| region.edges()[edge]);
    let last = end.next_down();
    let [from, to] = [axis, axis + 2].map(|edge| extent.edges()[edge].clamp(start, last));
    let middle = from.midpoint(to);
    [middle.floor(), middle.ceil(), (middle * 16.0).round() / 16.0]
        .into_iter()
        .find(|at| (start..end).contains(at))
        .unwrap_or(middle)
}

/// Gathers the reaches that meet a region of camera positions. Everything here has y down.
struct Collector<'a> {
    table: &'a LevelTable,
    region: Rect,
    /// Half the size of the view.
    half: [f64; 2],
    reaches: Vec<Reach>,
    /// The index of each page's latest reach.
    last_of_page: Vec<Option<usize>>,
}

impl Collector<'_> {
    /// The camera positions from which some bounds on a layer with parallax are in view.
    fn positions_seeing(&self, bounds: &Rect, layer: &Layer) -> Rect {
        let [[min_x, max_x], [min_y, max_y]] = [0, 1].map(|axis| {
            let origin = layer.parallax_origin[axis];
            let on_screen = |edge: usize| (bounds.edges()[edge] - origin) * layer.parallax_scale;
            let first = on_screen(axis) - self.half[axis];
            let last = on_screen(axis + 2) + self.half[axis];
            let speed = layer.parallax[axis];
            if speed > 0.0 {
                [origin + first / speed, origin + last / speed]
            } else if speed < 0.0 {
                [origin + last / speed, origin + first / speed]
            } else if first <= 0.0 && last >= 0.0 {
                [-FAR, FAR]
            } else {
                [FAR, -FAR]
            }
        });
        Rect::new(min_x, min_y, max_x, max_y)
    }
}

impl Visitor for Collector<'_> {
    fn area(&self, layer: Option<&Layer>) -> Option<Rect> {
        let Some(layer) = layer.filter(|layer| layer.has_parallax()) else {
            return Some(self.region.grown_by(self.half));
        };
        let [[min_x, max_x], [min_y, max_y]] = [0, 1].map(|axis| {
            let origin = layer.parallax_origin[axis];
            let scrolled =
                |edge: usize| (self.region.edges()[edge] - origin) * layer.parallax[axis];
            let first = scrolled(axis).min(scrolled(axis + 2)) - self.half[axis];
            let last = scrolled(axis).max(scrolled(axis + 2)) + self.half[axis];
            [first, last].map(|edge| origin + edge / layer.parallax_scale)
        });
        Some(Rect::new(min_x, min_y, max_x, max_y))
    }

    #[inline]
    fn visit(&mut self, page: u32, bounds: &Rect, layer: Option<&Layer>) {
        let mut positions = match layer {
            Some(layer) if layer.has_parallax() => self.positions_seeing(bounds, layer),
            _ => bounds.grown_by(self.half),
        };
        if let Some(level) = layer.and_then(|layer| self.table.confining_level(layer, true)) {
            positions = positions.intersection(&level.grown_by(self.half));
        }
        let Some(reach) = Reach::new(page, positions).within(&self.region) else { return };
        let last = &mut self.last_of_page[page as usize];
        if last.is_some_and(|last| self.reaches[last].absorb(&reach)) {
            return;
        }
        *last = Some(self.reaches.len());
        self.reaches.push(reach);
    }

    fn is_done(&self) -> bool {
        // A page's reach that covers the region absorbs all later ones, so halving ends.
        self.reaches.len() > MAX_REACHES + self.last_of_page.len()
    }
}
