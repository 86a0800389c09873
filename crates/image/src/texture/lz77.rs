//! Finding the repeats in a PNG's filtered rows. They are looked for only where a pixel starts, which
//! is a quarter of the places that a general compressor tries.

use wide::u8x16;

const WINDOW: usize = 32_768;
/// The whole pixels that one match can hold, in bytes. One more byte may come before them.
const MAX_LENGTH: usize = 252;
/// How many bytes are compared at once.
const BLOCK: usize = 32;

/// Symbols below this are literal bytes. A match's length is added to it.
pub const LENGTHS: u16 = 256;
/// Deflate's 30 distance symbols are added to this.
pub const DISTANCES: u16 = 512;
pub const NOTHING: u16 = DISTANCES + 30;

/// Two literals, or a length and a distance. Both are written alike, which needs no branch.
#[derive(Clone, Copy)]
pub struct Token {
    pub symbols: [u16; 2],
    /// The low bits of a distance.
    pub extra: u16,
}

impl Token {
    fn literals(first: u8, second: u8) -> Self {
        Self { symbols: [first.into(), second.into()], extra: 0 }
    }

    fn literal(byte: u8) -> Self {
        Self { symbols: [NOTHING, byte.into()], extra: 0 }
    }

    fn repeat(length: usize, distance: usize) -> Self {
        let (symbol, extra_bits) = bucket(distance as u16 - 1, 1);
        let extra = (distance as u16 - 1) & ((1 << extra_bits) - 1);
        Self { symbols: [LENGTHS + length as u16, DISTANCES + symbol], extra }
    }
}

/// Deflate's symbol for a number, which keeps `kept` bits after the leading one, and how many bits are left over.
#[inline]
pub fn bucket(number: u16, kept: u32) -> (u16, u32) {
    let extra_bits = (number | 1 << kept).ilog2() - kept;
    (((extra_bits as u16) << kept) + (number >> extra_bits), extra_bits)
}

/// Each row is a filter byte and `width` pixels. `are_differences` says that single pixels are too
/// cheap to be worth a match, and `tries` how far to look for a longer one.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
pub fn tokens(rows: &[u8], width: usize, are_differences: bool, tries: usize) -> Vec<Token> {
    let stride = 4 * width + 1;
    let size = rows.len();
    // Comparisons may read past the last row.
    let rows = &[rows, &[0; MAX_LENGTH + BLOCK]].concat()[..];
    let mut finder = Finder::new(rows, stride, are_differences, tries);
    let mut tokens = Vec::with_capacity(size / 2 + size / stride + 1);
    for start in (0..size).step_by(stride) {
        let end = start + stride;
        let mut at = start + 1;
        tokens.push(Token::literal(rows[start]));
        let mut follows_literal = true;
        while at < end {
            let Some(Match { distance, length }) = finder.find(at, MAX_LENGTH.min(end - at)) else {
                let [r, g, b, alpha] = pixel(rows, at).to_le_bytes();
                tokens.extend([Token::literals(r, g), Token::literals(b, alpha)]);
                follows_literal = true;
                at += 4;
                continue;
            };
            // A bled texel has its neighbour's colour, so a match may begin or end at an alpha.
            let starts_early = follows_literal
                & (distance < at)
                & (rows[at - 1] == rows[(at - 1).saturating_sub(distance)]);
            if let Some(Token { symbols: [_, last], .. }) = tokens.last_mut() {
                *last = std::hint::select_unpredictable(starts_early, NOTHING, *last);
            }
            let next = at + length.next_multiple_of(4);
            follows_literal = length % 4 != 0;
            // To write a token and take it back is faster than a branch that cannot be predicted.
            let repeat = Token::repeat(length + usize::from(starts_early), distance);
            tokens.extend([repeat, Token::literal(rows[next - 1])]);
            tokens.truncate(tokens.len() - usize::from(!follows_literal));

            // Within a run of one colour, every place is as good as the last.
            at = if distance == 4 { next.saturating_sub(8).max(at + 4) } else { at + 4 };
            while at < next {
                finder.insert(at);
                at += 4;
            }
        }
    }
    tokens
}

#[derive(Clone, Copy)]
struct Match {
    distance: usize,
    length: usize,
}

impl Match {
    /// A pixel more is worth about four bits, and twice the distance costs one.
    #[inline(always)]
    fn score(self) -> i32 {
        self.length as i32 - (self.distance | 1).ilog2() as i32
    }
}

/// Where pixels were seen before. Positions keep only their low 16 bits, so any may be wrong.
struct Finder<'a> {
    rows: &'a [u8],
    stride: usize,
    are_differences: bool,
    tries: usize,
    /// The last position of each colour whatever its alpha, of each two pixels and of each three, by hash.
    singles: Box<[u16; 1 << 14]>,
    pairs: Box<[u16; 1 << 16]>,
    triples: Box<[u16; 1 << 15]>,
    /// For each pixel in the window, the position before it of a triple with the same hash.
    earlier: Box<[u16; WINDOW / 4]>,
}

impl<'a> Finder<'a> {
    fn new(rows: &'a [u8], stride: usize, are_differences: bool, tries: usize) -> Self {
        Self {
            rows,
            stride,
            are_differences,
            tries,
            singles: table(),
            pairs: table(),
            triples: table(),
            earlier: table(),
        }
    }

    /// Records a position. Returns the distances back to the last of its single, its pair and its triple.
    #[inline(always)]
    fn insert(&mut self, at: usize) -> [usize; 3] {
        const MIX: u64 = 0x9E37_79B9_7F4A_7C15;
        let bytes: &[u8; 12] = self.rows[at..].first_chunk().expect("the rows are padded");
        let pair = two_pixels(bytes, 0);
        let single_hash = (pair << 40).wrapping_mul(MIX);
        let pair_hash = pair.wrapping_mul(MIX);
        let triple_hash = (pair_hash ^ u64::from(pixel(bytes, 8))).wrapping_mul(MIX);
        let position = at as u16;
        let seen = [
            std::mem::replace(&mut self.singles[(single_hash >> 50) as usize], position),
            std::mem::replace(&mut self.pairs[(pair_hash >> 48) as usize], position),
            std::mem::replace(&mut self.triples[(triple_hash >> 49) as usize], position),
        ];
        self.earlier[at % WINDOW / 4] = seen[2];
        [distance(at, seen[0]), distance(at, seen[1]), distance(at, seen[2])]
    }

    /// Records a position, and returns the best match there of up to `max` bytes.
    #[inline(always)]
    fn find(&mut self, at: usize, max: usize) -> Option<Match> {
        let rows = self.rows;
        let is_in_window = |distance: usize| distance.wrapping_sub(1) < WINDOW;
        let match_at = |distance| Match { distance, length: match_length(rows, at, distance, max) };
        let [single, pair, mut triple] = self.insert(at);
        if two_pixels(rows, at - pair) != two_pixels(rows, at) || !is_in_window(pair) {
            let has_same_color = || (pixel(rows, at - single) ^ pixel(rows, at)) << 8 == 0;
            if self.are_differences || !has_same_color() || !is_in_window(single) {
                return None;
            }
            return Some(match_at(single));
        }

        let mut best = match_at(pair);
        if self.stride <= WINDOW.min(at) {
            best = longer(rows, at, max, best, self.stride);
        }
        for _ in 0..self.tries {
            if !is_in_window(triple) {
                break;
            }
            best = longer(rows, at, max, best, triple);
            let next = distance(at, self.earlier[(at - triple) % WINDOW / 4]);
            if next <= triple {
                break;
            }
            triple = next;
        }
        Some(best)
    }
}

fn table<const N: usize>() -> Box<[u16; N]> {
    vec![0; N].try_into().expect("it has that length")
}

/// The match at another distance, if it is longer than `best` by enough to pay for that distance.
#[inline(always)]
fn longer(rows: &[u8], at: usize, max: usize, best: Match, distance: usize) -> Match {
    let next = at + best.length / 4 * 4;
    if pixel(rows, next - distance) != pixel(rows, next) {
        return best;
    }
    let other = Match { distance, length: match_length(rows, at, distance, max) };
    if other.length > best.length && other.score() > best.score() { other } else { best }
}

/// How many bytes repeat: whole pixels, and then perhaps the colour of one more.
#[inline(always)]
fn match_length(rows: &[u8], at: usize, distance: usize, max: usize) -> usize {
    let block = |at: usize| -> [u8x16; 2] {
        bytemuck::cast(*rows[at..].first_chunk::<BLOCK>().expect("the rows are padded"))
    };
    let mut length = 0;
    loop {
        let [here, there] = [block(at + length), block(at + length - distance)];
        let low = here[0].simd_eq(there[0]).to_bitmask();
        let high = here[1].simd_eq(there[1]).to_bitmask();
        let equal = (low | high << 16).trailing_ones() as usize;
        length += equal;
        if equal < BLOCK || length >= max {
            break;
        }
    }
    let length = length.min(max);
    if length % 4 == 3 { length } else { length / 4 * 4 }
}

#[inline(always)]
fn distance(at: usize, position: u16) -> usize {
    (at as u16).wrapping_sub(position).into()
}

#[inline(always)]
fn pixel(rows: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(rows[at..at + 4].try_into().expect("it has four bytes"))
}

#[inline(always)]
fn two_pixels(rows: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(rows[at..at + 8].try_into().expect("it has eight bytes"))
}
