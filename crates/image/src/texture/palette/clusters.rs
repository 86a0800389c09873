//! Choosing a palette: the cluster with the most error is split until there are too many, the most
//! alike are merged, and k-means then moves those that are left.

use rayon::prelude::*;

use super::histogram::Cell;
use super::nearest::Nearest;
use super::space::{Mean, Opacity, Point, Space, squared_distance};
use crate::sprite::Texel;

/// Splitting too far and merging back undoes the poor cuts, which k-means would not.
const SURPLUS: usize = 4;

/// At most `colors` entries, with one at least that each cell may take.
pub fn palette(cells: Vec<Cell>, space: Space, colors: usize, rounds: usize) -> Vec<Texel> {
    let mut clusters = Vec::new();
    for opacity in [Opacity::Clear, Opacity::Opaque, Opacity::Translucent] {
        let own =
            Vec::from_iter(cells.iter().copied().filter(|cell| Opacity::of(cell.point) == opacity));
        // If there is no room for translucent texels, they take an opaque entry.
        if !own.is_empty() && clusters.len() < colors {
            clusters.push(Cluster::new(own));
        }
    }
    while clusters.len() < colors * SURPLUS
        && let Some(worst) = (0..clusters.len()).max_by_key(|&at| clusters[at].error())
        && clusters[worst].error() > 0
    {
        let halves = clusters.swap_remove(worst).split();
        clusters.extend(halves);
    }

    let mut entries = merge(clusters.iter().map(|cluster| cluster.mean).collect(), colors);
    let mut choices = vec![0; cells.len()];
    for _ in 0..rounds {
        let nearest = Nearest::new(entries.clone());
        choices
            .par_iter_mut()
            .zip(&cells)
            .for_each(|(choice, cell)| *choice = nearest.find(cell.point, *choice));
        let mut means = vec![Mean::default(); entries.len()];
        for (&choice, cell) in choices.iter().zip(&cells) {
            means[choice].add(cell.point, cell.count);
        }
        for (entry, mean) in entries.iter_mut().zip(means) {
            if mean.count > 0 {
                let [r, g, b, alpha] = mean.point();
                let is_opaque = Opacity::of(*entry) == Opacity::Opaque;
                *entry = [r, g, b, if is_opaque { entry[3] } else { alpha }];
            }
        }
    }
    entries.into_iter().map(|entry| space.texel(entry)).collect()
}

/// Keeps joining the two clusters that add the least error (Ward's method). Returns the centres.
fn merge(mut means: Vec<Mean>, colors: usize) -> Vec<Point> {
    let mut centers = Vec::from_iter(means.iter().map(Mean::point));
    // The cost and the index of a cluster's cheapest partner. One that has been merged is empty.
    let partner = |at: usize, means: &[Mean], centers: &[Point]| {
        let opacity = Opacity::of(centers[at]);
        let own = means[at].count;
        let mut best = (i64::MAX, at);
        for (other, mean) in means.iter().enumerate() {
            if other != at && mean.count > 0 && Opacity::of(centers[other]) == opacity {
                let count = (own * mean.count / (own + mean.count)).max(1);
                let distance = i64::from(squared_distance(centers[at], centers[other]));
                best = best.min((count * distance, other));
            }
        }
        best
    };
    let mut partners = Vec::from_iter((0..means.len()).map(|at| partner(at, &means, &centers)));
    for _ in colors..means.len() {
        let left = (0..means.len()).filter(|&at| means[at].count > 0);
        let first = left.min_by_key(|&at| partners[at]).expect("some are left");
        let second = partners[first].1;
        let merged = std::mem::take(&mut means[second]);
        means[first].merge(merged);
        centers[first] = means[first].point();
        for at in 0..means.len() {
            if means[at].count > 0 && [first, second].contains(&partners[at].1) {
                partners[at] = partner(at, &means, &centers);
            }
        }
    }
    means.iter().filter(|mean| mean.count > 0).map(Mean::point).collect()
}

struct Cluster {
    cells: Vec<Cell>,
    mean: Mean,
    /// The sum of squared distances from the centre, along each axis.
    errors: [i64; 4],
}

impl Cluster {
    fn new(cells: Vec<Cell>) -> Self {
        let mut mean = Mean::default();
        for cell in &cells {
            mean.add(cell.point, cell.count);
        }
        let center = mean.point();
        let errors = std::array::from_fn(|axis| {
            cells
                .iter()
                .map(|cell| cell.count * i64::from(cell.point[axis] - center[axis]).pow(2))
                .sum()
        });
        Self { cells, mean, errors }
    }

    fn error(&self) -> i64 {
        self.errors.iter().sum()
    }

    /// Cuts through the centre, across the axis with the most error.
    fn split(self) -> [Self; 2] {
        let axis = (0..4).max_by_key(|&axis| self.errors[axis]).expect("there are four");
        // The centre is rounded, so it may be as high as the highest cell.
        let highest =
            self.cells.iter().fold(i32::MIN, |highest, cell| highest.max(cell.point[axis]));
        let cut = self.mean.point()[axis].min(highest - 1);
        let (low, high) = self.cells.into_iter().partition(|cell| cell.point[axis] <= cut);
        [Self::new(low), Self::new(high)]
    }
}
