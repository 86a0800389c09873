//! Branch and bound: a region of camera positions is halved for as long as its pages could beat the best.

use assetc_runtime::world::Rect;

/// How many reaches are looked at to choose where a region is halved.
const SAMPLES: usize = 15;

/// Camera positions from which a page is needed. Like a region, it leaves out its maximum edges.
#[derive(Clone, Copy)]
pub struct Reach {
    page: u32,
    positions: Rect,
}

impl Reach {
    /// The maximum edges of `positions` are among them.
    pub fn new(page: u32, positions: Rect) -> Self {
        let Rect { min_x, min_y, max_x, max_y } = positions;
        Self { page, positions: Rect::new(min_x, min_y, max_x.next_up(), max_y.next_up()) }
    }

    #[inline]
    pub fn within(self, region: &Rect) -> Option<Self> {
        let positions = self.positions.intersection(region);
        let is_empty = positions.min_x >= positions.max_x || positions.min_y >= positions.max_y;
        if is_empty { None } else { Some(Self { positions, ..self }) }
    }

    /// Takes in another of its page, if the two make a rectangle. Rows of tiles do.
    #[inline]
    pub fn absorb(&mut self, other: &Self) -> bool {
        let own = self.positions;
        let new = other.positions;
        let is_same_row = own.min_y == new.min_y && own.max_y == new.max_y;
        let is_joined = own.contains(&new) || (is_same_row && own.intersects(&new));
        if is_joined {
            self.positions = own.union(new);
        }
        is_joined
    }
}

pub struct Search<'a> {
    costs: &'a [u64],
    half_view: [f64; 2],
    /// The pages that are needed from every position of the current region.
    covering: Vec<u32>,
    is_covering: Vec<bool>,
    /// For each page, the last region whose bound counted it.
    counted_in: Vec<u64>,
    regions: u64,
    best_cost: u64,
    /// A region from all of which the same pages are needed, and those pages.
    pub best: Option<(Rect, Vec<u32>)>,
}

impl<'a> Search<'a> {
    pub fn new(costs: &'a [u64], half_view: [f64; 2], floor: u64) -> Self {
        Self {
            costs,
            half_view,
            covering: Vec::new(),
            is_covering: vec![false; costs.len()],
            counted_in: vec![0; costs.len()],
            regions: 0,
            best_cost: floor,
            best: None,
        }
    }

    /// `reaches` are all that meet the region.
    pub fn run(&mut self, region: Rect, reaches: Vec<Reach>) {
        self.visit(region, reaches, 0);
    }

    fn visit(&mut self, region: Rect, mut reaches: Vec<Reach>, mut cost: u64) {
        let covering_before = self.covering.len();
        for &Reach { page, positions } in &reaches {
            if positions.contains(&region) && !self.is_covering[page as usize] {
                self.is_covering[page as usize] = true;
                self.covering.push(page);
                cost += self.costs[page as usize];
            }
        }
        if self.covering.len() > covering_before {
            reaches.retain(|reach| !self.is_covering[reach.page as usize]);
        }

        if let Some(halves) = self.split(region, &reaches) {
            let mut halves = halves.map(|half| (cost + self.cost_within(&half, &reaches), half));
            // The likelier half goes first, since a high best spares more of the other.
            if halves[1].0 > halves[0].0 {
                halves.reverse();
            }
            let [(first_bound, first), (second_bound, second)] = halves;
            if first_bound > self.best_cost {
                let mut inside = Vec::with_capacity(reaches.len());
                inside.extend(reaches.iter().filter(|reach| reach.positions.overlaps(&first)));
                self.visit(first, inside, cost);
            }
            if second_bound > self.best_cost {
                reaches.retain(|reach| reach.positions.overlaps(&second));
                self.visit(second, reaches, cost);
            }
        } else if cost > self.best_cost {
            self.best_cost = cost;
            let mut pages = self.covering.clone();
            pages.sort_unstable();
            self.best = Some((region, pages));
        }

        for page in self.covering.drain(covering_before..) {
            self.is_covering[page as usize] = false;
        }
    }

    /// The cost of the different pages among the reaches that meet a region.
    fn cost_within(&mut self, region: &Rect, reaches: &[Reach]) -> u64 {
        self.regions += 1;
        let mut cost = 0;
        for reach in reaches {
            let page = reach.page as usize;
            if self.counted_in[page] != self.regions && reach.positions.overlaps(region) {
                self.counted_in[page] = self.regions;
                cost += self.costs[page];
            }
        }
        cost
    }

    /// Halves a region at a middling edge of the reaches, unless each of them covers it.
    pub fn split(&self, region: Rect, reaches: &[Reach]) -> Option<[Rect; 2]> {
        let sampled = reaches.iter().step_by(reaches.len().div_ceil(SAMPLES).max(1));
        let partial = reaches.iter().find(|reach| !reach.positions.contains(&region))?;
        let bounds = region.edges();
        let [across, down] = [0, 1].map(|axis| {
            let mut edges = Vec::with_capacity(2 * SAMPLES + 2);
            for reach in sampled.clone().chain([partial]) {
                for edge in [axis, axis + 2].map(|edge| reach.positions.edges()[edge]) {
                    if edge > bounds[axis] && edge < bounds[axis + 2] {
                        edges.push(edge);
                    }
                }
            }
            edges.sort_unstable_by(f64::total_cmp);
            let spread = (edges.last()? - edges[0]) / self.half_view[axis];
            Some((spread, edges[edges.len() / 2]))
        });
        let (axis, (_, at)) = if across >= down { (0, across?) } else { (1, down?) };
        let mut halves = [bounds; 2];
        halves[0][axis + 2] = at;
        halves[1][axis] = at;
        Some(halves.map(Rect::from_edges))
    }
}
