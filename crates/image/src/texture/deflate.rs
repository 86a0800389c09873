//! Deflate (RFC 1951) for a PNG's filtered rows. `benches/run deflate` compares it with other compressors.

use super::huffman::{Bits, Code};
use super::lz77::{self, DISTANCES, LENGTHS, Token};
use super::symbols::{END_OF_BLOCK, HEADER_ORDER, length_symbol};

/// How many earlier positions are tried for a match, by effort.
pub const TRIES: [usize; 3] = [0, 5, 48];
/// A power of two above every symbol of a token, so that a mask can stand for a bounds check.
const TABLE_SIZE: usize = 1024;

/// One block that is not the last, and ends on a byte. The arguments are those of [`lz77::tokens`].
pub fn compress(rows: &[u8], width: usize, are_differences: bool, tries: usize) -> Vec<u8> {
    let tokens = lz77::tokens(rows, width, are_differences, tries);
    let (literal_counts, distance_counts) = count_symbols(&tokens);
    let literals = Code::fitting(&literal_counts, 15);
    let distances = Code::fitting(&distance_counts, 15);

    let mut codes = [Code::default(); TABLE_SIZE];
    let mut extra_bits = [0; TABLE_SIZE];
    codes[..256].copy_from_slice(&literals[..256]);
    for length in 3..256 {
        let (symbol, extra) = length_symbol(length);
        codes[usize::from(LENGTHS + length)] = literals[symbol].then(extra);
    }
    for (symbol, code) in distances.into_iter().enumerate() {
        codes[usize::from(DISTANCES) + symbol] = code;
        extra_bits[usize::from(DISTANCES) + symbol] = (symbol as u32 / 2).saturating_sub(1);
    }

    let mut bits = Bits::with_room(6 * tokens.len() + 1024);
    write_header(&mut bits, &literals, &distances);
    for token in &tokens {
        let [first, second] = table_indices(token);
        let extra = Code::plain(token.extra.into(), extra_bits[second]);
        bits.put(codes[first].then(codes[second]).then(extra));
    }
    // An empty stored block is the way to reach the end of a byte.
    bits.put(literals[END_OF_BLOCK].then(Code::plain(0, 3)));
    let mut bytes = bits.finish();
    bytes.extend([0, 0, 0xFF, 0xFF]);
    bytes
}

#[inline]
fn table_indices(token: &Token) -> [usize; 2] {
    [usize::from(token.symbols[0]) % TABLE_SIZE, usize::from(token.symbols[1]) % TABLE_SIZE]
}

/// How often each of deflate's symbols occurs: literals and lengths, and then distances.
fn count_symbols(tokens: &[Token]) -> ([u32; 286], [u32; 30]) {
    // Neighbouring bytes are often equal, and counting them in one table would make each wait.
    let mut firsts = [0; TABLE_SIZE];
    let mut seconds = [0; TABLE_SIZE];
    for token in tokens {
        let [first, second] = table_indices(token);
        firsts[first] += 1;
        seconds[second] += 1;
    }
    let mut literals = [0; 286];
    for byte in 0..256 {
        literals[byte] = firsts[byte] + seconds[byte];
    }
    literals[END_OF_BLOCK] = 1;
    for length in 3..256 {
        literals[length_symbol(length).0] += firsts[usize::from(LENGTHS + length)];
    }
    (literals, std::array::from_fn(|symbol| seconds[usize::from(DISTANCES) + symbol]))
}

fn write_header(bits: &mut Bits, symbols: &[Code], distances: &[Code]) {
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
    for &symbol in HEADER_ORDER.iter() {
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
