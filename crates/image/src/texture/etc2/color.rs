//! ETC2 colour. Each of the five modes is fitted to a block, and the nearest is kept.

use std::array::from_fn;

use super::Block;
use crate::texture::Effort;

type Rgb = [i32; 3];
/// An error, and the bits that have it.
type Fit = (i64, u64);

const BRIGHTNESS: [[i32; 2]; 8] =
    [[2, 8], [5, 17], [9, 29], [13, 42], [18, 60], [24, 80], [33, 106], [47, 183]];
const DISTANCES: [i32; 8] = [3, 6, 11, 16, 23, 32, 41, 64];
const DIFFERENTIAL: u64 = 1 << 33;
const WHOLE: u16 = u16::MAX;

struct Target {
    colors: [Rgb; 16],
    weights: [i32; 16],
    /// How many steps from a mean colour to look.
    reach: i32,
}

pub fn color(block: &Block, effort: Effort, weighs_by_alpha: bool) -> u64 {
    let target = Target {
        colors: block.map(|[r, g, b, _]| [r, g, b].map(i32::from)),
        weights: block.map(|texel| if weighs_by_alpha { 1 + i32::from(texel[3]) / 8 } else { 1 }),
        reach: if block.iter().all(|texel| texel[3] == 0) { 0 } else { effort.pick([0, 1, 2]) },
    };
    let fits = [target.halves(false), target.halves(true), target.plane(), target.two_colors()];
    fits.into_iter().min().unwrap_or_default().1
}

impl Target {
    fn mean(&self, texels: u16) -> Rgb {
        let sum = |value: &dyn Fn(usize) -> i32| {
            members(texels).map(|at| self.weights[at] * value(at)).sum::<i32>()
        };
        let total = sum(&|_| 1).max(1);
        from_fn(|channel| (sum(&|at| self.colors[at][channel]) + total / 2) / total)
    }

    /// Gives each of some texels the nearest of four colours.
    fn paint(&self, texels: u16, palette: [Rgb; 4]) -> Fit {
        members(texels).fold((0, 0), |(error, bits), at| {
            let gaps =
                (0..4).map(|index| distance(palette[index], self.colors[at]) << 2 | index as i32);
            let nearest = gaps.min().unwrap_or(0);
            let index = (nearest as u64 & 2) << 15 | nearest as u64 & 1;
            (error + i64::from((nearest >> 2) * self.weights[at]), bits | index << at)
        })
    }

    /// The two modes in which each half has a colour, made brighter or darker for each texel.
    fn halves(&self, flip: bool) -> Fit {
        let first = if flip { 0x3333 } else { 0x00FF };
        let fit = |bits| {
            let options = [(first, 37), (!first, 34)].map(|(texels, table_at)| {
                let mean = narrow(self.mean(texels), bits);
                let bases = (-self.reach..=self.reach)
                    .map(|step| mean.map(|code| (code + step).clamp(0, (1 << bits) - 1)));
                Vec::from_iter(bases.map(|base| {
                    let with_table = |(&[small, large], table): (&[i32; 2], u64)| {
                        let (error, indices) = self.paint(
                            texels,
                            [small, large, -small, -large].map(|by| shifted(widen(base, bits), by)),
                        );
                        (error, indices | table << table_at)
                    };
                    (base, BRIGHTNESS.iter().zip(0..).map(with_table).min().unwrap_or_default())
                }))
            });
            let pairs = options[0].iter().flat_map(|a| options[1].iter().map(move |b| (*a, *b)));
            let join = |((a, fit_a), (b, fit_b)): ((Rgb, Fit), (Rgb, Fit))| {
                let mut word = fit_a.1
                    | fit_b.1
                    | u64::from(flip) << 32
                    | if bits == 5 { DIFFERENTIAL } else { 0 };
                for channel in 0..3 {
                    let byte = match b[channel] - a[channel] {
                        _ if bits == 4 => a[channel] << 4 | b[channel],
                        step @ -4..=3 => a[channel] << 3 | step & 7,
                        _ => return None,
                    };
                    word |= (byte as u64) << (56 - 8 * channel);
                }
                Some((fit_a.0 + fit_b.0, word))
            };
            pairs.filter_map(join).min()
        };
        [4, 5].into_iter().filter_map(fit).min().unwrap_or_default()
    }

    /// The mode for gradients: the colours at the origin, four texels across, and four down.
    fn plane(&self) -> Fit {
        let mut error = 0;
        let mut corners = [[0; 3]; 3];
        for (channel, bits) in [6, 7, 6].into_iter().enumerate() {
            let sum = |factor: &dyn Fn(i32) -> i32| {
                (0..16).map(|at| factor(at) * self.colors[at as usize][channel]).sum::<i32>()
            };
            // By least squares, in eightieths.
            let across = 2 * sum(&|at| 2 * (at / 4) - 3);
            let down = 2 * sum(&|at| 2 * (at % 4) - 3);
            let origin = 5 * sum(&|_| 1) - 3 * (across + down) / 4;
            corners[channel] = narrow(
                [0, 2 * across, 2 * down].map(|more| ((origin + more + 40) / 80).clamp(0, 255)),
                bits,
            );
            let [origin, across, down] = widen(corners[channel], bits);
            for (at, (color, weight)) in (0..).zip(self.colors.iter().zip(self.weights)) {
                let value =
                    (at / 4 * (across - origin) + at % 4 * (down - origin) + 4 * origin + 2) >> 2;
                error += i64::from(weight * (value.clamp(0, 255) - color[channel]).pow(2));
            }
        }
        let [[r, r_across, r_down], [g, g_across, g_down], [b, b_across, b_down]] = corners;
        let origin = pack([
            (r, 57),
            (g >> 6, 56),
            (g & 63, 49),
            (b >> 5, 48),
            (b >> 3 & 3, 43),
            (b & 7, 39),
        ]);
        let across =
            pack([(r_across >> 1, 34), (r_across & 1, 32), (g_across, 25), (b_across, 19)]);
        (
            error,
            overflowing(
                origin | across | pack([(r_down, 13), (g_down, 6), (b_down, 0)]),
                2,
                0x8080_E400,
            ),
        )
    }

    /// The T and H modes, for a block with two unlike colours.
    fn two_colors(&self) -> Fit {
        let furthest = |from| {
            (0..16)
                .max_by_key(|&at| distance(self.colors[at], from) * self.weights[at])
                .unwrap_or(0)
        };
        let first = self.colors[furthest(self.mean(WHOLE))];
        let mut centres = [first, self.colors[furthest(first)]];
        for _ in 0..3 {
            let is_first = |&at: &usize| {
                distance(self.colors[at], centres[0]) <= distance(self.colors[at], centres[1])
            };
            let texels = (0..16).filter(is_first).fold(0, |texels, at| texels | 1 << at);
            centres = [self.mean(texels), self.mean(!texels)];
        }
        let [a, b] = centres.map(|centre| narrow(centre, 4));
        let fits = [[a, b], [b, a]].into_iter().flat_map(|codes @ [[r1, g1, b1], [r2, g2, b2]]| {
            let [one, two] = codes.map(|code| widen(code, 4));
            DISTANCES.into_iter().zip(0..).flat_map(move |(by, number)| {
                let (error, indices) =
                    self.paint(WHOLE, [one, shifted(two, by), two, shifted(two, -by)]);
                let colors = pack([
                    (r1 >> 2, 59),
                    (r1 & 3, 56),
                    (g1, 52),
                    (b1, 48),
                    (r2, 44),
                    (g2, 40),
                    (b2, 36),
                ]);
                let t = (
                    error,
                    overflowing(
                        indices | colors | pack([(number >> 1, 34), (number & 1, 32)]),
                        0,
                        0xE400_0000,
                    ),
                );
                // The order of the two colours stands for the distance's last bit.
                let h = ((codes[0] >= codes[1]) == (number & 1 == 1)).then(|| {
                    let (error, indices) = self.paint(
                        WHOLE,
                        [shifted(one, by), shifted(one, -by), shifted(two, by), shifted(two, -by)],
                    );
                    let first =
                        pack([(r1, 59), (g1 >> 1, 56), (g1 & 1, 52), (b1 >> 3, 51), (b1 & 7, 47)]);
                    let rest = pack([
                        (r2, 43),
                        (g2, 39),
                        (b2, 35),
                        (number >> 2, 34),
                        (number >> 1 & 1, 32),
                    ]);
                    (error, overflowing(indices | first | rest, 1, 0x80E4_0000))
                });
                h.into_iter().chain([t])
            })
        });
        fits.min().unwrap_or_default()
    }
}

/// A mode is told by which channel first overflows when the block is read as differential. This
/// sets the `spare` bits of the upper word so that it is `channel`.
fn overflowing(bits: u64, channel: usize, spare: u32) -> u64 {
    let overflows = |word: u64, channel: &usize| {
        let byte = (word >> (56 - 8 * channel)) as u8;
        !(0..32).contains(&(i32::from(byte >> 3) + i32::from((byte << 5).cast_signed() >> 5)))
    };
    let subsets =
        std::iter::successors(Some(spare), |subset| subset.checked_sub(1).map(|less| less & spare));
    let mut words = subsets.map(|subset| bits | DIFFERENTIAL | u64::from(subset) << 32);
    words
        .find(|&word| (0..3).find(|other| overflows(word, other)) == Some(channel))
        .expect("the format has a way")
}

fn members(texels: u16) -> impl Iterator<Item = usize> {
    (0..16).filter(move |at| texels >> at & 1 == 1)
}

fn pack<const N: usize>(fields: [(i32, u32); N]) -> u64 {
    fields.iter().fold(0, |bits, &(value, at)| bits | (value as u64) << at)
}

fn distance(a: Rgb, b: Rgb) -> i32 {
    (a[0] - b[0]).pow(2) + (a[1] - b[1]).pow(2) + (a[2] - b[2]).pow(2)
}

fn shifted(color: Rgb, by: i32) -> Rgb {
    color.map(|value| (value + by).clamp(0, 255))
}

fn narrow(color: Rgb, bits: u32) -> Rgb {
    color.map(|value| (value * ((1 << bits) - 1) + 127) / 255)
}

fn widen(codes: Rgb, bits: u32) -> Rgb {
    codes.map(|code| code << (8 - bits) | code >> (2 * bits - 8))
}
