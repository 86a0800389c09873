//! A polygon of few vertices around all that an image shows.
//!
//! It has two sides, left and right or top and bottom, which are fitted apart and so can be fitted
//! well. Either may be concave, but neither doubles back, so they never cross.

mod side;
mod triangles;

use std::ops::Range;

use assetc_runtime::index::Mesh;

use self::side::Side;
use super::Texel;

type Point = [i32; 2];

/// `color` is an image's rows. No fewer than four vertices can cover any picture from within its box.
pub fn mesh(color: &[Texel], size: [u32; 2], max_vertices: usize) -> Mesh {
    let size = size.map(|side| side as i32);
    let is_visible = |[x, y]: Point| color[(y * size[0] + x) as usize][3] > 0;
    let turn = |[x, y]: Point| [y, x];
    let by_rows = outline(size, is_visible, max_vertices);
    let by_columns = outline(turn(size), |point| is_visible(turn(point)), max_vertices);
    let by_columns = by_columns.into_iter().rev().map(turn).collect();
    let corners = std::cmp::min_by_key(by_rows, by_columns, |it| (double_area(it), it.len()));
    let mut mesh = Mesh::default();
    mesh.triangles = triangles::cut(&corners);
    mesh.vertices = corners.iter().map(|corner| corner.map(|at| at as u32)).collect();
    mesh
}

/// Clockwise on screen: down the right side and up the left.
fn outline(size: [i32; 2], is_visible: impl Fn(Point) -> bool, most: usize) -> Vec<Point> {
    let (top, spans) = spans(size, is_visible);
    if spans.is_empty() {
        return Vec::new();
    }
    let left = Side::new(&Vec::from_iter(spans.iter().map(|span| span.start)));
    let right = Side::new(&Vec::from_iter(spans.iter().map(|span| size[0] - span.end)));
    let lefts = left.sketches(most - 2);
    let rights = right.sketches(most - 2);
    // The best sketch is not always the best once refined, so a few shares of the budget are tried.
    let shares = lefts.iter().filter_map(|sketch| {
        let other =
            rights.iter().rfind(|other| sketch.points.len() + other.points.len() <= most)?;
        Some([sketch, other])
    });
    let mut shares = Vec::from_iter(shares);
    shares.sort_by_key(|[left, right]| -(left.saved + right.saved));
    let refined = shares.iter().take(3).map(|[a, b]| [left.refine(a), right.refine(b)]);
    let [left, right] = refined
        .min_by_key(|[a, b]| (-(a.saved + b.saved), a.points.len() + b.points.len()))
        .unwrap_or_default();
    let down = right.points.iter().map(|[x, y]| [size[0] - x, top + y]);
    down.chain(left.points.iter().rev().map(|&[x, y]| [x, top + y])).collect()
}

/// The first row that filtering can reach, and from there what must be covered of each.
fn spans([width, height]: [i32; 2], is_visible: impl Fn(Point) -> bool) -> (i32, Vec<Range<i32>>) {
    let span = |y| {
        let mut visible = (0..width).filter(|&x| is_visible([x, y]));
        let first = visible.next()?;
        Some((y, first..visible.next_back().unwrap_or(first) + 1))
    };
    let rows = Vec::from_iter((0..height).filter_map(span));
    let (Some((first, _)), Some((last, _))) = (rows.first(), rows.last()) else {
        return (0, Vec::new());
    };
    // A blank row keeps one texel, which holds the sides apart.
    let needed = |y| match &rows[rows.partition_point(|(row, _)| *row <= y).saturating_sub(1)] {
        (row, span) if *row == y => span.clone(),
        (_, span) => span.start.midpoint(span.end - 1)..span.start.midpoint(span.end - 1) + 1,
    };
    let top = (first - 1).max(0);
    (top, (top..height.min(last + 2)).map(needed).collect())
}

/// Positive if the corners go clockwise on screen.
fn double_area(corners: &[Point]) -> i64 {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    edges.map(|(a, b)| i64::from(a[0] * b[1] - a[1] * b[0])).sum()
}

#[cfg(test)]
mod tests;
