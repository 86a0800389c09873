//! Which texels of a page can affect what is drawn, and so which a lossy encoder must keep.

use rayon::prelude::*;

use crate::sprite::Texel;

/// Whether colour may have been multiplied by alpha. Blending then adds colour even under an alpha
/// of 0, so clear texels must stay black.
pub fn may_be_premultiplied(texels: &[Texel]) -> bool {
    texels.iter().all(|&[r, g, b, alpha]| r.max(g).max(b) <= alpha)
}

/// For each texel, whether it is clear but carries the colour of a visible neighbour, with which
/// filtering mixes it. Clear black beside another colour is only the padding between sprites.
pub fn bled(texels: &[Texel], width: usize) -> Vec<bool> {
    let height = texels.len() / width;
    let is_black = |texel: &Texel| texel[..3] == [0; 3];
    let mut bled = vec![false; texels.len()];
    bled.par_chunks_mut(width).enumerate().for_each(|(y, bled)| {
        let rows = [y.saturating_sub(1), y, (y + 1).min(height - 1)]
            .map(|y| &texels[y * width..][..width]);
        for (x, texel) in rows[1].iter().enumerate() {
            if texel[3] == 0 {
                let columns = [x.saturating_sub(1), x, (x + 1).min(width - 1)];
                let is_source =
                    |other: &Texel| other[3] > 0 && (!is_black(texel) || is_black(other));
                bled[x] = rows.iter().any(|row| columns.iter().any(|&x| is_source(&row[x])));
            }
        }
    });
    bled
}
