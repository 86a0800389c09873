//! One side of a mesh: a path from top to bottom that cuts off as much of a margin as it can.

use super::Point;

/// Sketches have their points on a grid of about this many steps a side.
const GRID: i32 = 24;

pub struct Side {
    /// How far in the path may be at each half of a row, in halves of a texel.
    limits: Vec<i32>,
    /// The grid's steps, across and down.
    steps: [i32; 2],
}

#[derive(Clone, Default)]
pub struct Path {
    pub points: Vec<Point>,
    /// Twice the area that it cuts off.
    pub saved: i32,
}

impl Side {
    /// `margins` has the blank texels at the start of each row. Bilinear filtering shows a texel
    /// for half a texel around it, so the path stays that far away.
    pub fn new(margins: &[i32]) -> Self {
        let limit = |half: usize| {
            let near = &margins[(half / 2).saturating_sub(1)..margins.len().min((half + 3) / 2)];
            near.iter().min().map_or(0, |margin| (2 * margin - 1).max(0))
        };
        let extent = [margins.iter().copied().max().unwrap_or(0), margins.len() as i32];
        Self {
            limits: (0..=2 * margins.len()).map(limit).collect(),
            steps: extent.map(|side| side / GRID + 1),
        }
    }

    fn height(&self) -> i32 {
        self.limits.len() as i32 / 2
    }

    fn deepest(&self, y: i32) -> i32 {
        self.limits[2 * y as usize] / 2
    }

    /// The best paths on a coarse grid, from that of two points, each better than the one before.
    pub fn sketches(&self, most_points: usize) -> Vec<Path> {
        let [across, down] = self.steps.map(|step| step as usize);
        let rows = (0..self.height()).step_by(down).chain([self.height()]);
        let row =
            |y| (0..self.deepest(y)).step_by(across).chain([self.deepest(y)]).map(move |x| [x, y]);
        self.best_paths(rows.flat_map(row).collect(), most_points)
    }

    /// Moves all the points at once, by ever smaller steps, while that saves more.
    pub fn refine(&self, sketch: &Path) -> Path {
        let mut path = sketch.clone();
        let mut steps = self.steps;
        loop {
            let around = |&[x, y]: &Point| {
                (0..25).map(move |n| {
                    let y = (y + (n / 5 - 2) * steps[1]).clamp(0, self.height());
                    [(x + (n % 5 - 2) * steps[0]).clamp(0, self.deepest(y)), y]
                })
            };
            let near = path.points.iter().flat_map(around).collect();
            let moved = self.best_paths(near, sketch.points.len()).pop().unwrap_or_default();
            if moved.saved <= path.saved {
                if steps == [1, 1] {
                    return moved;
                }
                steps = steps.map(|step| (step + 1) / 2);
            }
            path = moved;
        }
    }

    /// The best path through any of these points for each number of them, where that is better
    /// than with fewer. So no path has a point that it could do without.
    fn best_paths(&self, mut points: Vec<Point>, most_points: usize) -> Vec<Path> {
        points.sort_unstable_by_key(|&[x, y]| (y, x));
        points.dedup();
        let edges = Vec::from_iter(points.iter().map(|&from| self.edges(from, &points)));
        // For each number of edges and each point: the most that is saved, and the point before.
        let starts = points.iter().map(|point| (point[1] == 0).then_some((0, 0)));
        let mut layers = vec![Vec::from_iter(starts)];
        let mut paths = Vec::<Path>::new();
        for count in 1..most_points {
            let mut layer = vec![None; points.len()];
            for (from, reached) in layers[count - 1].iter().enumerate() {
                let Some((before, _)) = reached else { continue };
                for &(to, saved) in &edges[from] {
                    layer[to] = layer[to].max(Some((before + saved, from)));
                }
            }
            let ends = (0..points.len()).filter(|&end| points[end][1] == self.height());
            let best = ends.filter_map(|end| Some((layer[end]?.0, end))).max();
            layers.push(layer);
            if let Some((saved, mut at)) = best
                && paths.last().is_none_or(|fewer| saved > fewer.saved)
            {
                let mut path = Path { points: Vec::new(), saved };
                for layer in layers.iter().rev() {
                    path.points.insert(0, points[at]);
                    at = layer[at].map_or(0, |(_, before)| before);
                }
                paths.push(path);
            }
        }
        paths
    }

    /// The points that a straight line may go on to, and what each such line saves.
    fn edges(&self, [x, y]: Point, points: &[Point]) -> Vec<(usize, i32)> {
        // The steepest way in that clears every limit so far, as a fraction. At first any does.
        let mut inward = 1;
        let mut downward = 0;
        let mut half = 2 * y;
        let mut edges = Vec::new();
        for (to, &[to_x, to_y]) in points.iter().enumerate().filter(|(_, to)| to[1] >= y) {
            while half < 2 * to_y {
                half += 1;
                let slope = (self.limits[half as usize] - 2 * x, half - 2 * y);
                if slope.0 * downward < inward * slope.1 {
                    (inward, downward) = slope;
                }
            }
            if (to_x - x) * downward <= inward * (to_y - y) {
                edges.push((to, (x + to_x) * (to_y - y)));
            }
        }
        edges
    }
}
