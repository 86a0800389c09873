use super::block::Block;
use super::search::search;
use super::{SETTINGS, encode, partitions};
use crate::sprite::Texel;
use crate::texture::Effort;

const EFFORTS: [Effort; 3] = [Effort::Fast, Effort::Normal, Effort::Best];

fn decode(bytes: &[u8]) -> [Texel; 16] {
    let mut words = [0; 16];
    texture2ddecoder::decode_bc7_block(bytes, &mut words);
    words.map(u32::to_le_bytes).map(|[b, g, r, a]| [r, g, b, a])
}

/// A gradient in each subset of some partition, and sometimes noise in one channel.
fn random_block(rng: &mut fastrand::Rng, is_opaque: bool) -> [Texel; 16] {
    let masks = partitions::masks(rng.usize(1..=3), rng.usize(..64));
    let range = 1 << rng.u32(3..8);
    let lines = [0; 3].map(|_| [0; 4].map(|_| (rng.i32(0..256), rng.i32(-range..range))));
    let noisy = rng.usize(..10);
    std::array::from_fn(|at| {
        let subset = masks.iter().position(|mask| mask >> at & 1 == 1).unwrap();
        let step = rng.i32(0..16);
        let mut texel =
            lines[subset].map(|(start, slope)| (start + slope * step / 16).clamp(0, 255) as u8);
        if noisy < 4 {
            texel[noisy] = rng.u8(..);
        }
        if is_opaque {
            texel[3] = 255;
        }
        texel
    })
}

fn squared_error(a: &[Texel], b: &[Texel]) -> u64 {
    a.as_flattened()
        .iter()
        .zip(b.as_flattened())
        .map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2))
        .sum()
}

#[test]
fn another_decoder_finds_the_error_that_the_search_expects_in_every_mode() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut modes = [0; 8];
    for round in 0..6000 {
        let texels = random_block(&mut rng, round % 3 > 0);
        let block = Block::new(&texels, round % 2 == 0);
        let best = search(&block, SETTINGS[1]);
        let mut error = 0.0;
        for (at, (texel, decoded)) in
            texels.iter().zip(decode(&best.pack().to_le_bytes())).enumerate()
        {
            for channel in 0..4 {
                let difference = f32::from(texel[channel].abs_diff(decoded[channel]));
                error += block.weights[channel].as_array()[at] * difference * difference;
            }
            assert!(round % 3 == 0 || decoded[3] == 255, "round {round} is not opaque");
        }
        assert!((error - best.error).abs() <= error / 1000.0, "round {round}");
        modes[best.shape.mode] += 1;
    }
    assert!(modes.iter().all(|&count| count > 20), "{modes:?}");
}

#[test]
fn a_block_of_one_texel_is_exact() {
    for value in 0..=255 {
        let texels = [[value, !value, value ^ 0x55, value]; 16];
        assert_eq!(decode(&encode(&texels, 4, Effort::Fast, true)), texels);
    }
}

#[test]
fn a_clear_block_stays_clear() {
    let mut rng = fastrand::Rng::with_seed(2);
    for round in 0..600 {
        let texels = random_block(&mut rng, true).map(|[r, g, b, _]| [r, g, b, 0]);
        let decoded = decode(&encode(&texels, 4, EFFORTS[round % 3], round % 2 == 0));
        assert!(decoded.iter().all(|texel| texel[3] == 0), "round {round}");
    }
}

#[test]
fn more_effort_gives_less_error_and_the_default_rivals_another_encoder() {
    let mut rng = fastrand::Rng::with_seed(3);
    let texels = Vec::from_iter((0..400).flat_map(|round| random_block(&mut rng, round % 2 == 0)));
    let error =
        |bytes: &[u8]| squared_error(&texels, &Vec::from_iter(bytes.chunks(16).flat_map(decode)));
    let [fast, normal, best] = EFFORTS.map(|effort| error(&encode(&texels, 4, effort, false)));
    assert!(fast > normal && normal > best, "{fast} {normal} {best}");

    let settings = block_compression::BC7Settings::alpha_basic();
    let variant = block_compression::CompressionVariant::BC7(settings);
    let mut other = vec![0; texels.len()];
    let height = texels.len() as u32 / 4;
    block_compression::encode::compress_rgba8(
        variant,
        texels.as_flattened(),
        &mut other,
        4,
        height,
        16,
    );
    assert!(normal < error(&other) * 11 / 10, "{normal} {}", error(&other));
}
