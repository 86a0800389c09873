//! Blocks are read back by the `texture2ddecoder` crate, which shares no code with the encoder.

use fastrand::Rng;
use wide::f32x4;

use super::encode;
use super::endpoints::*;
use super::grids::GRIDS;
use super::layout::{Encoded, Shape};
use super::partitions::PATTERNS;
use super::ranges::WEIGHT_RANGES;
use crate::sprite::Texel;
use crate::texture::Effort;

const EFFORTS: [Effort; 3] = [Effort::Fast, Effort::Normal, Effort::Best];

fn decode(data: &[u8], width: usize) -> Vec<Texel> {
    let mut words = vec![0; data.len()];
    texture2ddecoder::decode_astc_4_4(data, width, data.len() / width, &mut words).unwrap();
    words.into_iter().map(u32::to_le_bytes).map(|[b, g, r, a]| [r, g, b, a]).collect()
}

/// Any block that the search could choose, unless its parts do not fit in 128 bits.
fn random_block(rng: &mut Rng) -> Option<Encoded> {
    let count = rng.usize(1..=3);
    let partitioning = rng.choice(&PATTERNS[count - 1])?;
    let mut shape = Shape { partitioning, dual: None, grid: rng.choice(GRIDS.iter())? };
    if count == 1 && rng.bool() {
        shape.dual = Some(rng.usize(..4));
    }
    let weight_range = rng.choice(Vec::from_iter(shape.weight_ranges()))?;

    let all = [GREY, GREY_ALPHA, RGB_SCALE, RGB, RGB_OFFSET, RGB_SCALE_ALPHA, RGBA, RGBA_OFFSET];
    let modes = Vec::from_iter((0..count).map(|_| all[rng.usize(..all.len())]));
    if modes.iter().max()? / 4 > modes.iter().min()? / 4 + 1 {
        return None;
    }
    let values = modes.iter().map(|&mode| value_count(mode)).sum();
    let is_mixed = modes.iter().any(|&mode| mode != modes[0]);
    let range = shape.color_range(weight_range, values, is_mixed)?;
    let endpoints = std::array::from_fn(|part| Endpoints {
        mode: modes[part % count],
        values: std::array::from_fn(|_| range.nearest(rng.f32() * 255.0)),
    });
    let mut weight = |_| WEIGHT_RANGES[weight_range].nearest(rng.f32() * 64.0);
    let weights = [std::array::from_fn(&mut weight), std::array::from_fn(&mut weight)];
    Some(Encoded { shape, weight_range, endpoints, weights })
}

#[test]
fn every_kind_of_block_decodes_as_the_search_expects() {
    let mut rng = Rng::with_seed(1);
    let blocks = Vec::from_iter((0..20_000).filter_map(|_| random_block(&mut rng)));
    assert!(blocks.len() > 8000);
    for block in blocks {
        let Shape { partitioning, dual, grid } = block.shape;
        let decoded = decode(&block.pack().to_le_bytes(), 4);
        let positions = block.weights.map(|weights| grid.decode(weights).to_array());
        for part in 0..partitioning.count {
            let [low, high] = block.endpoints[part].decode().map(f32x4::to_array);
            for at in partitioning.texels(part) {
                for channel in 0..4 {
                    let position = positions[usize::from(dual == Some(channel))][at];
                    let expected = low[channel] + (high[channel] - low[channel]) * position;
                    let miss = f32::from(decoded[at][channel]) - expected;
                    assert!(miss.abs() < 0.51, "{:032x} is off by {miss}", block.pack());
                }
            }
        }
    }
}

/// Calls `check` with each texel of many blocks, and what comes back for it.
fn round_trip(make: impl Fn(&mut Rng) -> [Texel; 16], check: impl Fn(Texel, Texel) -> bool) {
    let mut rng = Rng::with_seed(2);
    for number in 0..240 {
        let block = make(&mut rng);
        let decoded = decode(&encode(&block, 4, EFFORTS[number % 3], number % 2 == 0), 4);
        assert!((0..16).all(|at| check(block[at], decoded[at])), "{block:?} became {decoded:?}");
    }
}

/// From faint noise to the strongest, often clipped at 0 or 255.
fn noise(rng: &mut Rng) -> [Texel; 16] {
    let centre = rng.u32(..).to_le_bytes().map(i32::from);
    let reach = 1 << rng.u32(..10);
    [centre; 16].map(|texel| texel.map(|code| (code + rng.i32(-reach..=reach)).clamp(0, 255) as u8))
}

#[test]
fn a_block_of_one_colour_is_exact() {
    round_trip(|rng| [rng.u32(..).to_le_bytes(); 16], |before, after| before == after);
}

#[test]
fn an_opaque_block_stays_opaque_and_a_clear_one_clear() {
    for alpha in [0, 255] {
        let make = |rng: &mut Rng| noise(rng).map(|[r, g, b, _]| [r, g, b, alpha]);
        round_trip(make, |_, after| after[3] == alpha);
    }
}

#[test]
fn a_field_stays_grey_and_within_a_step_of_four_bits() {
    let make = |rng: &mut Rng| noise(rng).map(|[value, ..]| [value, value, value, 255]);
    round_trip(make, |before, [r, g, b, _]| r == g && g == b && r.abs_diff(before[0]) < 9);
}

#[test]
fn two_colours_in_any_pattern_are_nearly_exact() {
    let make = |rng: &mut Rng| {
        let colors = [0, 1].map(|_| [rng.u8(..), rng.u8(..), rng.u8(..), 255]);
        std::array::from_fn(|_| colors[rng.usize(..2)])
    };
    round_trip(make, |before, after| (0..4).all(|at| before[at].abs_diff(after[at]) <= 2));
}

/// A grid of three rows would fit these only with weights beyond its range.
#[test]
fn a_small_grid_does_not_blur_pixel_art() {
    for pattern in [0x8228, 0x0069] {
        let code = |at: usize| if pattern >> at & 1 == 1 { 255 } else { 0 };
        let block = Vec::from_iter((0..16).map(|at| [code(at), code(at), code(at), 255]));
        for effort in EFFORTS {
            assert_eq!(decode(&encode(&block, 4, effort, true), 4), block);
        }
    }
}

/// 64 by 64 texels of a render, with an outline and a corner of the clear background.
fn render(layer: &str) -> Vec<Texel> {
    let path = format!(
        "{}/../../tests/data/format-1/source/art/crate_{layer}.png",
        env!("CARGO_MANIFEST_DIR")
    );
    let picture = image::open(path).unwrap().into_rgba8();
    (0..64 * 64).map(|at| picture[(at % 64 * 2, at / 64 * 2)].0).collect()
}

fn normals() -> Vec<Texel> {
    render("normal").into_iter().map(|[x, y, ..]| [x, y, 0, 255]).collect()
}

/// Of colour times alpha, and alpha.
fn squared_error(texels: &[Texel], effort: Effort, is_srgb: bool) -> f64 {
    let shown = |texel: Texel| {
        let [r, g, b, alpha] = texel.map(f64::from);
        [r * alpha / 255.0, g * alpha / 255.0, b * alpha / 255.0, alpha]
    };
    let mut error = 0.0;
    for (&before, after) in texels.iter().zip(decode(&encode(texels, 64, effort, is_srgb), 64)) {
        for (before, after) in shown(before).into_iter().zip(shown(after)) {
            error += (before - after) * (before - after);
        }
    }
    error
}

#[test]
fn a_render_is_within_a_third_of_a_decibel_of_astcenc() {
    // What astcenc's fast, medium and thorough presets leave.
    let pictures = [
        (render("color"), true, [9371.0, 5583.0, 4568.0]),
        (normals(), false, [18600.0, 15355.0, 13113.0]),
    ];
    for (texels, is_srgb, of_astcenc) in pictures {
        for effort in EFFORTS {
            let error = squared_error(&texels, effort, is_srgb);
            assert!(error < 1.07 * effort.pick(of_astcenc), "{error} at {effort:?}, {is_srgb}");
        }
    }
}

#[test]
fn the_bytes_are_the_same_everywhere() {
    let noise = (0..64 * 16_u32).map(|at| {
        let random = at.wrapping_mul(0x9E37_79B1).wrapping_mul(at | 1).to_be_bytes();
        random.map(|code| (at as u8).wrapping_add(code >> (at % 64 / 8)))
    });
    let texels = [render("color"), normals(), noise.collect()].concat();
    let hashes = EFFORTS.map(|effort| {
        crc32fast::hash(&[true, false].map(|is_srgb| encode(&texels, 64, effort, is_srgb)).concat())
    });
    assert_eq!(
        hashes,
        [1_507_424_318, 222_474_738, 118_120_605],
        "if the encoder has changed, raise the VERSION of pages and compression"
    );
}
