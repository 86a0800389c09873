//! Prefix codes, and the stream of bits that deflate puts them in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Some bits, the first of them lowest.
#[derive(Clone, Copy, Default)]
pub struct Code {
    bits: u64,
    pub length: u32,
}

impl Code {
    #[inline]
    pub fn plain(bits: u64, length: u32) -> Self {
        Self { bits, length }
    }

    #[inline]
    pub fn then(self, next: Self) -> Self {
        Self { bits: self.bits | next.bits << self.length, length: self.length + next.length }
    }

    /// The canonical codes for symbols that occur this often, none longer than `longest`.
    pub fn fitting<const N: usize>(counts: &[u32; N], longest: u32) -> [Self; N] {
        let mut counts = *counts;
        // Some decoders refuse a code of fewer than two symbols.
        for count in counts[..2].iter_mut() {
            *count = 1.max(*count);
        }
        let mut lengths = depths(&counts);
        while lengths.iter().any(|&length| length > longest) {
            counts = counts.map(|count| count.div_ceil(2));
            lengths = depths(&counts);
        }
        let mut codes = [Self::default(); N];
        let mut next = 0u64;
        for length in 1..=longest {
            for symbol in (0..N).filter(|&symbol| lengths[symbol] == length) {
                codes[symbol] = Self { bits: next.reverse_bits() >> (64 - length), length };
                next += 1;
            }
            next <<= 1;
        }
        codes
    }
}

/// Each symbol's depth in a Huffman tree, or 0 if it never occurs.
fn depths(counts: &[u32]) -> Vec<u32> {
    let used = counts.iter().zip(0..).filter(|(count, _)| **count > 0);
    let mut roots: BinaryHeap<_> = used.map(|(&count, node)| Reverse((count, node))).collect();
    let mut parents = vec![None; counts.len()];
    while let (Some(Reverse(a)), Some(Reverse(b))) = (roots.pop(), roots.pop()) {
        let node: usize = parents.len();
        (parents[a.1], parents[b.1]) = (Some(node), Some(node));
        parents.push(None);
        roots.push(Reverse((a.0 + b.0, node)));
    }
    let mut depths = vec![0; parents.len()];
    for node in (0..parents.len()).rev() {
        depths[node] = parents[node].map_or(0, |parent| depths[parent] + 1);
    }
    depths.truncate(counts.len());
    depths
}

pub struct Bits {
    bytes: Vec<u8>,
    whole: usize,
    /// Fewer than eight bits, which follow the whole bytes.
    pending: Code,
}

impl Bits {
    pub fn with_room(bytes: usize) -> Self {
        Self { bytes: vec![0; bytes + 8], whole: 0, pending: Code::default() }
    }

    /// Adds up to 56 bits. Writing eight bytes each time spares a branch that no processor could predict.
    #[inline]
    pub fn put(&mut self, code: Code) {
        let Code { bits, length } = self.pending.then(code);
        self.bytes[self.whole..self.whole + 8].copy_from_slice(&bits.to_le_bytes());
        self.whole += length as usize / 8;
        self.pending = Code { bits: bits >> (length & !7), length: length % 8 };
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.truncate(self.whole + usize::from(self.pending.length > 0));
        self.bytes
    }
}
