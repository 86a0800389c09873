use std::collections::BTreeSet;

use super::nearest::Nearest;
use super::reduce;
use super::space::{Opacity, Space, squared_distance};
use crate::sprite::Texel;
use crate::texture::Effort;

const EFFORTS: [Effort; 3] = [Effort::Fast, Effort::Normal, Effort::Best];

/// A third are clear or nearly so, and a third opaque or nearly so.
fn random_texel(rng: &mut fastrand::Rng) -> Texel {
    let alpha = [0, 1, 254, 255, rng.u8(..), rng.u8(..)][rng.usize(..6)];
    [rng.u8(..), rng.u8(..), rng.u8(..), alpha]
}

fn count(texels: &[Texel]) -> usize {
    BTreeSet::from_iter(texels).len()
}

#[test]
fn any_number_of_colors_keeps_each_texel_clear_visible_or_opaque() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..60 {
        let colors = [2, 3, 4, 17, 256][round % 5];
        let width = rng.usize(1..40);
        let mut texels =
            Vec::from_iter((0..width * rng.usize(1..40)).map(|_| random_texel(&mut rng)));
        let is_premultiplied = round % 4 == 0;
        if is_premultiplied {
            for texel in &mut texels {
                *texel = texel.map(|value| value.min(texel[3]));
            }
        }
        let reduced = reduce(&texels, width as u32, colors, EFFORTS[round % 3]);
        assert!(count(&reduced) <= colors as usize, "round {round}");
        for (before, after) in texels.iter().zip(&reduced) {
            assert_eq!(before[3] == 0, after[3] == 0, "round {round}");
            assert!(before[3] < 255 || after[3] == 255, "round {round}");
            assert!(!is_premultiplied || after.iter().all(|&value| value <= after[3]));
        }
    }
}

#[test]
fn few_visible_colors_stay_exact_however_many_are_hidden() {
    let mut rng = fastrand::Rng::with_seed(2);
    for (visible, colors, has_clear) in
        [(1, 2, true), (2, 2, false), (255, 256, true), (256, 256, false)]
    {
        // They are as close as texels can be, and as faint.
        let mut texels =
            Vec::from_iter((0..visible).map(|at| [at as u8, 7, 200, 1 + (at / 128) as u8]));
        if has_clear {
            texels.extend((0..3 * visible).map(|_| [rng.u8(..), rng.u8(..), rng.u8(..), 0]));
        }
        let reduced = reduce(&texels, visible as u32, colors, Effort::Normal);
        assert!(reduced[..visible] == texels[..visible]);
        assert!(count(&reduced) <= colors as usize);
    }
}

#[test]
fn a_gradient_and_the_color_bled_from_it_stay_close() {
    let texel = |at: u32| {
        let x = at % 400;
        let y = at / 400;
        let alpha = if x % 20 < 16 { 255 } else { 0 };
        [(55 + x / 2) as u8, (55 + y / 2) as u8, (at % 3 + x % 2 * 3) as u8, alpha]
    };
    let texels = Vec::from_iter((0..400 * 400).map(texel));
    let reduced = reduce(&texels, 400, 256, Effort::Fast);
    for (at, (before, after)) in texels.iter().zip(&reduced).enumerate() {
        let error = (0..3).map(|c| before[c].abs_diff(after[c])).max().unwrap();
        match at % 20 {
            ..16 => assert!(error <= 14, "{before:?} {after:?}"),
            16 => assert!(error <= 50, "{before:?} {after:?}"),
            _ => {}
        }
    }
}

#[test]
fn noise_that_overflows_the_histogram_keeps_its_opacity() {
    let mut rng = fastrand::Rng::with_seed(3);
    let texels = Vec::from_iter((0..500 * 500).map(|_| random_texel(&mut rng)));
    let reduced = reduce(&texels, 500, 16, Effort::Fast);
    assert_eq!(count(&reduced), 16);
    for (before, after) in texels.iter().zip(&reduced) {
        assert!((before[3] == 0) == (after[3] == 0) && (before[3] < 255 || after[3] == 255));
    }
}

#[test]
fn every_guess_finds_what_a_full_search_does() {
    let mut rng = fastrand::Rng::with_seed(4);
    let space = Space { is_premultiplied: false };
    let entries = Vec::from_iter((0..200).map(|_| space.point(random_texel(&mut rng))));
    let nearest = Nearest::new(entries.clone());
    for _ in 0..5000 {
        let point = space.point(random_texel(&mut rng));
        let allowed = (0..200).filter(|&at| Opacity::of(point).accepts(Opacity::of(entries[at])));
        let expected = allowed.min_by_key(|&at| squared_distance(point, entries[at]));
        assert_eq!(Some(nearest.find(point, rng.usize(..200))), expected);
    }
}
