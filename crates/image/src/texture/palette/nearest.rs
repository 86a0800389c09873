//! Finding the nearest entry of a palette that a texel's opacity allows.

use super::space::{Opacity, Point, squared_distance};

pub struct Nearest {
    entries: Vec<Point>,
    /// For each entry, the squared distance and the index of every entry, nearest first.
    neighbours: Vec<Vec<(u32, usize)>>,
}

impl Nearest {
    pub fn new(entries: Vec<Point>) -> Self {
        let neighbours_of = |&entry: &Point| {
            let distances = entries.iter().map(|&other| squared_distance(entry, other));
            let mut neighbours = Vec::from_iter(distances.zip(0..));
            neighbours.sort_unstable();
            neighbours
        };
        Self { neighbours: entries.iter().map(neighbours_of).collect(), entries }
    }

    /// A good `guess` makes this quick, but never changes the answer.
    #[inline]
    pub fn find(&self, point: Point, guess: usize) -> usize {
        let opacity = Opacity::of(point);
        let to_guess = squared_distance(point, self.entries[guess]);
        let mut best = (u32::MAX, guess);
        let mut limit = u32::MAX;
        for &(from_guess, index) in &self.neighbours[guess] {
            if from_guess > limit {
                break;
            }
            let entry = self.entries[index];
            let candidate = (squared_distance(point, entry), index);
            if candidate < best && opacity.accepts(Opacity::of(entry)) {
                best = candidate;
                // By the triangle inequality, an entry further from the guess than this is no nearer.
                limit = 2 * (to_guess + best.0);
            }
        }
        best.1
    }
}
