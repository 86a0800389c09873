//! Transparent texels take the colour and material of a neighbour, so that filtering shows no fringe.

use super::Texel;
use super::kernel::vectorised;

/// Spreads visible texels outward by `rings`. They are copied, never averaged, so that packed
/// fields stay valid; the most opaque neighbour wins, and a side beats a corner.
pub fn bleed(width: usize, rings: u32, color: &mut [Texel], material: &mut [Texel]) {
    if rings == 0 {
        return;
    }
    // Alphas with an empty border, so that no neighbour is out of bounds.
    let stride = width + 2;
    let height = color.len() / width;
    let mut strength = vec![0u8; stride * (height + 2)];
    for (row, texels) in strength.chunks_mut(stride).skip(1).zip(color.chunks(width)) {
        for (strength, texel) in row[1..].iter_mut().zip(texels) {
            *strength = texel[3];
        }
    }
    let mut reached = vec![0u8; width.next_multiple_of(8)];
    let mut ring = Vec::new();
    for _ in 0..rings {
        for y in 0..height {
            find_reached(&strength[y * stride..(y + 3) * stride], &mut reached[..width]);
            // Outlines are sparse, so texels that nothing reaches are passed over eight at a time.
            let busy =
                reached.as_chunks::<8>().0.iter().enumerate().filter(|(_, run)| **run != [0; 8]);
            for x in busy.flat_map(|(run, _)| 8 * run..8 * run + 8).filter(|&x| reached[x] > 0) {
                let at = |(dx, dy): (usize, usize)| strength[(y + dy) * stride + x + dx];
                let strongest = |places: [(usize, usize); 4]| {
                    places.into_iter().fold(places[0], |best, place| {
                        if at(place) > at(best) { place } else { best }
                    })
                };
                let side = strongest([(0, 1), (2, 1), (1, 0), (1, 2)]);
                let (dx, dy) =
                    if at(side) > 0 { side } else { strongest([(0, 0), (2, 0), (0, 2), (2, 2)]) };
                let from = (y + dy - 1) * width + x + dx - 1;
                let to = y * width + x;
                let [r, g, b, _] = color[from];
                color[to] = [r, g, b, 0];
                if !material.is_empty() {
                    material[to] = material[from];
                }
                ring.push(((y + 1) * stride + x + 1, at((dx, dy))));
            }
        }
        for (place, inherited) in ring.drain(..) {
            strength[place] = inherited;
        }
    }
}

vectorised! {
    /// Marks the transparent texels of the middle of three rows that have a visible neighbour.
    fn find_reached(rows: &[u8], reached: &mut [u8]) {
        let width = reached.len();
let stride = reached.len() + 2;
        let around = [0, 1, 2, stride, stride + 2, 2 * stride, 2 * stride + 1, 2 * stride + 2];
        let [a, b, c, d, e, f, g, h] = around.map(|start| &rows[start..][..width]);
        let own = &rows[stride + 1..][..width];
        for x in 0..width {
            let any = a[x] | b[x] | c[x] | d[x] | e[x] | f[x] | g[x] | h[x];
            reached[x] = if own[x] == 0 { any } else { 0 };
        }
    }
}
