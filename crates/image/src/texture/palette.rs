//! Reducing a page to a palette. There is no dithering, so equal texels stay equal, and no error
//! spreads from a sprite to its neighbour.
//!
//! It is written here because quantizr makes opaque texels translucent and faint ones clear, and calls
//! `powf`. This one uses only integers.

mod clusters;
mod histogram;
mod nearest;
mod space;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use self::histogram::Histogram;
use self::nearest::Nearest;
use self::space::Space;
use super::{Effort, visibility};
use crate::sprite::Texel;

/// The most groups of similar texels that a palette is fitted to, by effort.
const MAX_CELLS: [usize; 3] = [1 << 17, 1 << 20, 1 << 21];
/// Rounds of k-means, by effort.
const ROUNDS: [usize; 3] = [2, 8, 24];
/// A bled texel counts as this many, which wins them about 10 entries of 256.
const BLED_COUNT: i64 = 4;
const TEXELS_PER_TASK: usize = 1 << 14;

/// The same texels with at most `colors` different values, which is from 2 to 256.
///
/// Opaque texels stay opaque, clear ones clear, and the rest visible. If the visible texels fit
/// in the palette, with one entry left for any clear ones, they all stay as they are.
pub fn reduce(texels: &[Texel], width: u32, colors: u32, effort: Effort) -> Vec<Texel> {
    assert!((2..=256).contains(&colors), "a palette has from 2 to 256 colours");
    let colors = colors as usize;
    let space = Space { is_premultiplied: visibility::may_be_premultiplied(texels) };
    let is_bled = visibility::bled(texels, width as usize);
    let mut visible = Histogram::new(space, effort.pick(MAX_CELLS));
    let mut clear = Histogram::new(space, effort.pick(MAX_CELLS));
    let mut has_clear = false;
    for (&texel, &is_bled) in texels.iter().zip(&is_bled) {
        has_clear |= texel[3] == 0;
        if texel[3] > 0 {
            visible.add(texel, 1);
        } else if is_bled {
            clear.add(texel, BLED_COUNT);
        }
    }
    if has_clear {
        // So that there is a clear entry even if nothing was bled.
        clear.add([0; 4], 1);
    }

    let rounds = effort.pick(ROUNDS);
    let palette = match visible.texels() {
        Some(exact) if exact.len() + usize::from(has_clear) <= colors => {
            let rest = clusters::palette(clear.cells(), space, colors - exact.len(), rounds);
            [exact, rest].concat()
        }
        _ => clusters::palette([visible.cells(), clear.cells()].concat(), space, colors, rounds),
    };

    let nearest = Nearest::new(palette.iter().map(|&texel| space.point(texel)).collect());
    let mut reduced = texels.to_vec();
    let tasks = reduced.par_chunks_mut(TEXELS_PER_TASK).zip(is_bled.par_chunks(TEXELS_PER_TASK));
    tasks.for_each(|(texels, is_bled)| {
        let mut last = None;
        let mut entry = 0;
        for (texel, &is_bled) in texels.iter_mut().zip(is_bled) {
            // What is never seen gets one value, which compresses best.
            let wanted = if texel[3] > 0 || is_bled { *texel } else { [0; 4] };
            if last != Some(wanted) {
                last = Some(wanted);
                entry = nearest.find(space.point(wanted), entry);
            }
            *texel = palette[entry];
        }
    });
    reduced
}
