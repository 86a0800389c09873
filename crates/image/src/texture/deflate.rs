//! Deflate (RFC 1951) for a PNG's filtered rows. It looks for repeats only where a pixel starts,
//! which makes it twice as fast as zlib for files of the same size.

use std::ops::Range;

use super::huffman::{Bits, Code};

/// How many earlier places are tried for a match, by effort.
pub const TRIES: [usize; 3] = [0, 24, 96];
const WINDOW: usize = 32_768;
/// The whole pixels that one match can hold, in bytes.
const MAX_MATCH_LENGTH: usize = 252;
const HASH_BITS: u32 = 14;
const END_OF_BLOCK: usize = 256;

/// A repeat of earlier bytes. What lies between two is stored as it is.
struct Match {
    at: u32,
    length: u16,
    /// Less one.
    distance: u16,
}

/// One block that is not the last, and ends on a byte. Each row is a filter byte and `width` pixels.
/// `are_differences` says that single pixels are too cheap to be worth a match, and `tries`
/// how far to look for a longer one.
pub fn compress(rows: &[u8], width: usize, are_differences: bool, tries: usize) -> Vec<u8> {
    let matches = find_matches(rows, 4 * width + 1, are_differences, tries);
    let ends = [0]
        .into_iter()
        .chain(matches.iter().map(|found| found.at as usize + usize::from(found.length)));
    let starts = matches.iter().map(|found| found.at as usize).chain([rows.len()]);
    let literals = ends.zip(starts).map(|(from, to)| &rows[from..to]);

    // Neighbouring bytes are often equal, and counting them in one table would make each wait.
    let mut lanes = [[0; 256]; 4];
    let mut symbols = [0; 286];
    let mut distances = [0; 30];
    for (pixels, rest) in literals.clone().map(<[u8]>::as_chunks::<4>) {
        for pixel in pixels.iter() {
            for lane in 0..4 {
                lanes[lane][usize::from(pixel[lane])] += 1;
            }
        }
        for &byte in rest.iter() {
            symbols[usize::from(byte)] += 1;
        }
    }
    for byte in 0..256 {
        symbols[byte] += lanes.iter().map(|lane| lane[byte]).sum::<u32>();
    }
    symbols[END_OF_BLOCK] = 1;
    for found in &matches {
        symbols[length_symbol(found.length).0] += 1;
        distances[distance_symbol(found.distance).0] += 1;
    }
    let symbols = Code::fitting(&symbols, 15);
    let distances = Code::fitting(&distances, 15);

    let mut bits = Bits::with_room(2 * rows.len() + 1024);
    write_header(&mut bits, &symbols, &distances);
    let mut found = matches.iter();
    for (pixels, rest) in literals.map(<[u8]>::as_chunks::<4>) {
        for pair in pixels.as_flattened().as_chunks::<2>().0 {
            bits.put(symbols[usize::from(pair[0])].then(symbols[usize::from(pair[1])]));
        }
        for &byte in rest.iter() {
            bits.put(symbols[usize::from(byte)]);
        }
        if let Some(found) = found.next() {
            let length = length_symbol(found.length);
            let distance = distance_symbol(found.distance);
            bits.put(symbols[length.0].then(length.1).then(distances[distance.0]).then(distance.1));
        }
    }
    // An empty stored block is the way to reach the end of a byte.
    bits.put(symbols[END_OF_BLOCK].then(Code::plain(0, 3)));
    [&bits.finish()[..], &[0, 0, 0xFF, 0xFF]].concat()
}

/// Where pixels were seen before.
struct Finder<'a> {
    rows: &'a [u8],
    /// The last place of each colour, whatever its alpha, and of each pair of pixels, by hash.
    singles: [u32; 1 << HASH_BITS],
    pairs: [u32; 1 << HASH_BITS],
    /// For each pixel in the window, the place before it of a pair with the same hash.
    earlier: [u32; WINDOW / 4],
}

impl Finder<'_> {
    #[inline(always)]
    fn pair_at(&self, at: usize) -> u64 {
        u64::from_le_bytes(*self.rows[at..].first_chunk().expect("two pixels follow"))
    }

    /// Notes a place. Returns the last of its colour, and the last of its pair.
    #[inline(always)]
    fn note(&mut self, at: usize) -> (usize, usize) {
        let hash =
            |value: u64| (value.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - HASH_BITS)) as usize;
        let pair = self.pair_at(at);
        let single = std::mem::replace(&mut self.singles[hash(pair << 40)], at as u32);
        let seen = std::mem::replace(&mut self.pairs[hash(pair)], at as u32);
        self.earlier[at % WINDOW / 4] = seen;
        (single as usize, seen as usize)
    }

    /// The best of the pair that was last `seen`, the row above, and some earlier pairs.
    #[inline(always)]
    fn best(
        &self,
        here: Range<usize>,
        mut seen: usize,
        stride: usize,
        tries: usize,
    ) -> (usize, usize) {
        let at = here.start;
        let wanted = &self.rows[here];
        // A pixel more is worth about four bits, and twice the distance costs one.
        let score = |(from, length): (usize, usize)| length as i32 - (at - from).ilog2() as i32;
        let mut best = (seen, common(&self.rows[seen..], wanted));
        let above = at.checked_sub(stride).filter(|_| stride <= WINDOW);
        let earlier = std::iter::from_fn(|| {
            let next = self.earlier[seen % WINDOW / 4] as usize;
            (next < std::mem::replace(&mut seen, next) && at - next <= WINDOW).then_some(next)
        });
        for from in above.into_iter().chain(earlier.take(tries)) {
            let Some(next) = wanted[best.1..].first_chunk::<4>() else { break };
            if self.rows[from + best.1..].starts_with(next) {
                let other = (from, common(&self.rows[from..], wanted));
                best = if score(other) > score(best) && other.1 > best.1 { other } else { best };
            }
        }
        best
    }
}

fn find_matches(rows: &[u8], stride: usize, are_differences: bool, tries: usize) -> Vec<Match> {
    let mut finder = Finder { rows, singles: [0; _], pairs: [0; _], earlier: [0; _] };
    let mut matches = Vec::with_capacity(rows.len() / 16);
    let mut covered = 0;
    for start in (0..rows.len()).step_by(stride) {
        let mut at = start + 1;
        let end = start + stride;
        while at + 8 <= end {
            let pair = finder.pair_at(at);
            let (single, seen) = finder.note(at);
            let unlike = || finder.pair_at(single) ^ pair;
            let (from, mut length) = if finder.pair_at(seen) == pair && at - seen <= WINDOW {
                finder.best(at..end.min(at + MAX_MATCH_LENGTH), seen, stride, tries)
            } else if !are_differences && unlike() << 40 == 0 && at - single <= WINDOW {
                (single, if unlike() << 32 == 0 { 4 } else { 0 })
            } else {
                at += 4;
                continue;
            };
            // A bled texel has its neighbour's colour, so a match may end or begin at an alpha.
            if let Some([r, g, b, alpha]) = rows[at + length..end].first_chunk() {
                let earlier = &rows[from + length..][..4];
                length += 3 * usize::from(earlier[..3] == [*r, *g, *b] && earlier[3] != *alpha);
            }
            let back = usize::from(covered < at && from > 0 && rows[at - 1] == rows[from - 1]);
            let distance = (at - from - 1) as u16;
            matches.push(Match {
                at: (at - back) as u32,
                length: (length + back) as u16,
                distance,
            });
            covered = at + length;
            let next = at + length.next_multiple_of(4);
            // Within a run of one colour, every place is as good as the last.
            let first = if at - from == 4 { (next - 8).max(at + 4) } else { at + 4 };
            for inner in (first..next.min(end - 4)).step_by(4) {
                finder.note(inner);
            }
            at = next;
        }
    }
    matches
}

/// How many bytes of whole pixels two runs start with alike.
#[inline]
fn common(earlier: &[u8], here: &[u8]) -> usize {
    let mut length = 0;
    for (a, b) in earlier.as_chunks::<8>().0.iter().zip(here.as_chunks::<8>().0) {
        match u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b) {
            0 => length += 8,
            differing => return length + (differing.trailing_zeros() / 32 * 4) as usize,
        }
    }
    length
}

/// A length's symbol and its extra bits.
#[inline]
fn length_symbol(length: u16) -> (usize, Code) {
    let (symbol, extra) = bucket(length - 3, 2);
    (257 + symbol, extra)
}

/// The same for one less than a distance.
#[inline]
fn distance_symbol(distance: u16) -> (usize, Code) {
    bucket(distance, 1)
}

/// Both kinds of symbol keep a number's leading `kept` bits after the first, and leave the rest as extra.
#[inline]
fn bucket(number: u16, kept: u32) -> (usize, Code) {
    let extra = (number | 1 << kept).ilog2() - kept;
    (
        ((extra as usize) << kept) + usize::from(number >> extra),
        Code::plain(u64::from(number) & ((1 << extra) - 1), extra),
    )
}

fn write_header(bits: &mut Bits, symbols: &[Code], distances: &[Code]) {
    const ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
    let lengths = Vec::from_iter(symbols.iter().chain(distances).map(|code| code.length as usize));
    let mut runs = Vec::new();
    for run in lengths.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(138)) {
        match run {
            [0, ..] if run.len() >= 11 => runs.push((18, Code::plain(run.len() as u64 - 11, 7))),
            _ => runs.extend(run.iter().map(|&length| (length, Code::plain(0, 0)))),
        }
    }
    let mut counts = [0; 19];
    for &(symbol, _) in runs.iter() {
        counts[symbol] += 1;
    }
    let codes = Code::fitting(&counts, 7);
    let dynamic_block = Code::plain(0b100, 3);
    let all_symbols = Code::plain(29, 5);
    let all_lengths = Code::plain(15, 4);
    bits.put(dynamic_block.then(all_symbols).then(all_symbols).then(all_lengths));
    for &symbol in ORDER.iter() {
        bits.put(Code::plain(codes[symbol].length.into(), 3));
    }
    for (symbol, extra) in runs {
        bits.put(codes[symbol].then(extra));
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    #[test]
    fn another_decoder_gives_back_any_rows() {
        let mut rng = fastrand::Rng::with_seed(1);
        for round in 0..300 {
            let (width, height) = if round % 30 == 0 {
                (rng.usize(8180..8200), 3)
            } else {
                (rng.usize(1..200), rng.usize(1..60))
            };
            // From one colour to noise, in runs, with some bytes far rarer than others.
            let colors = 1 << rng.u32(..32);
            let longest_run = 1 << rng.usize(..9);
            let mut rows = Vec::new();
            for _ in 0..height {
                let run = || vec![rng.u32(..colors) >> rng.u32(..24); rng.usize(1..=longest_run)];
                let pixels = Vec::from_iter(std::iter::repeat_with(run).flatten().take(width));
                rows.extend([0].into_iter().chain(pixels.into_iter().flat_map(u32::to_le_bytes)));
            }
            let stream =
                [super::compress(&rows, width, round % 2 == 1, round % 7), vec![3, 0]].concat();
            let mut back = Vec::new();
            flate2::read::DeflateDecoder::new(&stream[..]).read_to_end(&mut back).unwrap();
            assert!(back == rows, "round {round}");
        }
    }
}
