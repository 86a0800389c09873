use super::encode_lossy;
use crate::sprite::Texel;
use crate::texture::Effort;

const EFFORTS: [Effort; 3] = [Effort::Fast, Effort::Normal, Effort::Best];
const SIDE: u32 = 96;

fn decode(file: &[u8]) -> Vec<Texel> {
    image::load_from_memory(file).unwrap().into_rgba8().as_chunks().0.to_vec()
}

/// Squares of 13 texels, each with its own colour and a ring that is bled, and then what `hidden` gives.
fn sprites(mut hidden: impl FnMut() -> Texel) -> Vec<Texel> {
    let texel = |at: u32| {
        let [x, y] = [at % SIDE, at / SIDE];
        let [r, g, b] =
            [250 - 60 * (x / 24) - x % 24, 40 + 60 * (y / 24), 90 + 3 * (y % 24)].map(|v| v as u8);
        match (x % 24).abs_diff(11).max((y % 24).abs_diff(11)) {
            ..6 => [r, g, b, 255],
            6 => [r, g, b, 100],
            7 => [r, g, b, 0],
            _ => hidden(),
        }
    };
    (0..SIDE * SIDE).map(texel).collect()
}

/// The root of the mean squared error in colour, over the texels that `is_counted`.
fn error(texels: &[Texel], file: &[u8], is_counted: impl Fn(Texel) -> bool) -> f32 {
    let mut squares = Vec::new();
    for (&before, after) in texels.iter().zip(decode(file)) {
        if is_counted(before) {
            squares.extend((0..3).map(|c| u32::from(before[c].abs_diff(after[c])).pow(2)));
        }
    }
    (squares.iter().sum::<u32>() as f32 / squares.len() as f32).sqrt()
}

#[test]
fn another_decoder_gives_back_alpha_at_any_size() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..90 {
        let longest = if round < 12 { 2 } else { 50 };
        let width = rng.usize(1..=longest);
        let alphas = [0..=0, 255..=255, 254..=255, 0..=3, 0..=255][round % 5].clone();
        let texel = |_| [rng.u8(..), rng.u8(..), rng.u8(..), rng.u8(alphas.clone())];
        let texels = Vec::from_iter((0..width * (1 + round % longest)).map(texel));
        let file = encode_lossy(&texels, width as u32, rng.u8(1..=100), EFFORTS[round % 3]);
        assert!(file.windows(4).any(|name| name == b"VP8 "), "round {round} is not lossy");
        let alpha = |texel: &Texel| texel[3];
        assert!(decode(&file).iter().map(alpha).eq(texels.iter().map(alpha)), "round {round}");
    }
}

#[test]
fn visible_and_bled_colors_stay_close() {
    let texels = sprites(|| [0; 4]);
    for effort in EFFORTS {
        let file = encode_lossy(&texels, SIDE, 85, effort);
        assert!(error(&texels, &file, |texel| texel[3] > 0) < 3.0);
        assert!(error(&texels, &file, |texel| texel[3] == 0 && texel != [0; 4]) < 4.0);
    }
}

#[test]
fn what_is_never_seen_makes_no_difference() {
    let mut rng = fastrand::Rng::with_seed(2);
    let noisy = sprites(|| [rng.u8(..), rng.u8(..), rng.u8(..), 0]);
    let encode = |texels: &[Texel]| encode_lossy(texels, SIDE, 85, Effort::Normal);
    assert!(encode(&noisy) == encode(&sprites(|| [0; 4])));
}

#[test]
fn clear_texels_of_a_premultiplied_page_stay_dark() {
    let multiply = |texel: Texel| {
        let [r, g, b, _] = texel.map(|value| (u32::from(value) * u32::from(texel[3]) / 255) as u8);
        [r, g, b, texel[3]]
    };
    let texels = Vec::from_iter(sprites(|| [0; 4]).into_iter().map(multiply));
    let file = encode_lossy(&texels, SIDE, 85, Effort::Normal);
    assert!(error(&texels, &file, |texel| texel[3] == 0) < 6.0);
}

#[test]
fn higher_quality_gives_more_bytes_and_less_error() {
    let texels = sprites(|| [0; 4]);
    let files = [1, 60, 100].map(|quality| encode_lossy(&texels, SIDE, quality, Effort::Normal));
    let [low, middle, high] =
        files.each_ref().map(|file| error(&texels, file, |texel| texel[3] > 0));
    assert!(low > middle && middle > high);
    assert!(files[0].len() < files[1].len() && files[1].len() < files[2].len());
}
