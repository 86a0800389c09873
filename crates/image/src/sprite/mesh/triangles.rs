//! A simple polygon becomes triangles, by cutting off one ear after another.

use super::{Point, double_area};

/// The corners go clockwise on screen, and so does each triangle.
pub fn cut(corners: &[Point]) -> Vec<[u16; 3]> {
    let mut left = Vec::from_iter(0..corners.len() as u16);
    let mut triangles = Vec::new();
    let corner = |number: u16| corners[usize::from(number)];
    while left.len() >= 3 {
        let around = |at: usize| [left.len() - 1, 0, 1].map(|step| left[(at + step) % left.len()]);
        let is_ear = |&at: &usize| {
            let [a, b, c] = around(at).map(corner);
            let holds = |point| {
                [[a, b], [b, c], [c, a]]
                    .iter()
                    .all(|&[from, to]| double_area(&[from, to, point]) >= 0)
            };
            let mut others = left.iter().filter(|number| !around(at).contains(number));
            double_area(&[a, b, c]) > 0 && !others.any(|&number| holds(corner(number)))
        };
        // The shortest cut first, because a GPU wastes work on long, thin triangles.
        let length = |&at: &usize| {
            let [a, _, c] = around(at).map(corner);
            (a[0] - c[0]).pow(2) + (a[1] - c[1]).pow(2)
        };
        let Some(ear) = (0..left.len()).filter(is_ear).min_by_key(length) else { break };
        triangles.push(around(ear));
        left.remove(ear);
    }
    triangles
}
