//! The matches that a parse may choose among at each byte of a band.

use std::ops::Range;

use wide::u8x16;

use super::Rows;

pub const MIN_LENGTH: usize = 3;
pub const MAX_LENGTH: usize = 258;
const WINDOW: usize = 32_768;
/// Comparisons read sixteen bytes at a time, and so past the end.
const PADDING: usize = 32;
const HASH_BITS: u32 = 16;
/// How many nodes a search may visit.
const MAX_DEPTH: usize = 32;
const MIN_RUN_BYTES: usize = 16;
/// Position 0 is padding that lies outside every window, so it stands for no position.
const NONE: u32 = 0;

#[derive(Clone, Copy)]
pub struct Match {
    /// From the start of the band.
    pub start: u32,
    pub length: u16,
    pub distance: u16,
}

/// The matches of a band, in the order of their starts. They may refer to the rows before the
/// band, but end within it.
///
/// Matches start at pixels. One starts within a pixel only if it could not start a byte earlier:
/// otherwise, the match before it can be cut short instead.
pub fn find(rows: Rows<'_>, band: Range<usize>) -> Vec<Match> {
    let first = band.start.saturating_sub(WINDOW);
    let bytes = &[&[0; WINDOW], &rows.bytes[first..band.end], &[0; PADDING]].concat()[..];
    let start = WINDOW + band.start - first;
    let end = start + band.len();
    let mut matches = Vec::new();
    let mut add = |at: usize, length: usize, distance: usize| {
        let added =
            Match { start: (at - start) as u32, length: length as u16, distance: distance as u16 };
        let place = matches.iter().rposition(|other: &Match| other.start <= added.start);
        matches.insert(place.map_or(0, |place| place + 1), added);
    };
    let repeats =
        |at: usize, distance: usize| at - distance >= WINDOW && bytes[at] == bytes[at - distance];
    let nearest = nearest(bytes);
    let mut tree = Tree::new(rows.pixel_bytes);
    let mut found = Vec::new();
    let mut done = start;
    let mut last = Repeat::default();
    let row_starts = (first / rows.stride * rows.stride..band.end).step_by(rows.stride);
    let pixels = row_starts.flat_map(|row| (row + 1..row + rows.stride).step_by(rows.pixel_bytes));
    for pixel in pixels.filter(|pixel| (first..band.end).contains(pixel)) {
        let pixel = WINDOW + pixel - first;
        found.clear();
        tree.insert(bytes, pixel, MAX_LENGTH.min(end - pixel), &mut found);
        if pixel < start {
            continue;
        }
        // The tree knows neither the shortest matches, nor those that no pixel starts.
        for (at, &distance) in (done..).zip(&nearest[done..=pixel]) {
            let distance = usize::from(distance);
            let is_in_tree = found.first().is_some_and(|&(_, other)| other == distance);
            if distance != 0 && !is_in_tree && (at == pixel || !repeats(at - 1, distance)) {
                let known = last.known(at, distance);
                let length = match_length(bytes, at, distance, known, MAX_LENGTH.min(end - at));
                last = Repeat { end: at + length, distance };
                if length >= MIN_LENGTH {
                    add(at, length, distance);
                }
            }
        }
        for &(length, distance) in &found {
            let mut at = pixel;
            while at >= done && repeats(at - 1, distance) {
                at -= 1;
            }
            if (done..pixel).contains(&at) {
                add(at, MAX_LENGTH.min(length + pixel - at), distance);
            }
            add(pixel, length, distance);
        }
        done = pixel + 1;
    }
    matches
}

/// For each position, the distance back to the last place with the same three bytes, or 0.
fn nearest(bytes: &[u8]) -> Vec<u16> {
    let mut last = vec![NONE; 1 << HASH_BITS];
    let mut distances = vec![0; bytes.len()];
    let key = |at: usize| word(bytes, at) << (64 - 8 * MIN_LENGTH);
    for at in WINDOW..bytes.len() - PADDING {
        let seen = std::mem::replace(&mut last[hash(key(at))], at as u32) as usize;
        let is_match = (at - seen < WINDOW) & (key(seen) == key(at));
        distances[at] = if is_match { (at - seen) as u16 } else { 0 };
    }
    distances
}

/// A match that began at an earlier position. What is left of it need not be compared again.
#[derive(Default)]
struct Repeat {
    end: usize,
    distance: usize,
}

impl Repeat {
    #[inline(always)]
    fn known(&self, at: usize, distance: usize) -> usize {
        if distance == self.distance { self.end.saturating_sub(at) } else { 0 }
    }
}

/// For each hash of a pixel and three bytes more, a binary search tree of the positions in the
/// window, sorted by the bytes that follow them. Newer positions are nearer the root.
struct Tree {
    roots: Vec<u32>,
    /// The lesser and the greater child of each position in the window.
    children: Vec<u32>,
    pixel_bytes: usize,
    last_run: Repeat,
    last_match: Repeat,
}

impl Tree {
    fn new(pixel_bytes: usize) -> Self {
        Self {
            last_run: Repeat::default(),
            last_match: Repeat::default(),
            pixel_bytes,
            roots: vec![NONE; 1 << HASH_BITS],
            children: vec![NONE; 2 * WINDOW],
        }
    }

    /// Makes a position the root, and adds to `found` the length and distance of each longer
    /// match that it passes.
    #[inline]
    fn insert(&mut self, bytes: &[u8], at: usize, max: usize, found: &mut Vec<(usize, usize)>) {
        // Runs would make deep trees. A match can only go past a run if both runs end together,
        // so each length of run gets a tree of its own.
        let pixel = self.pixel_bytes;
        let known = self.last_run.known(at + pixel, pixel);
        let run = match_length(bytes, at + pixel, pixel, known, max.saturating_sub(pixel));
        self.last_run = Repeat { end: at + pixel + run, distance: pixel };
        let run = if run < MIN_RUN_BYTES { 0 } else { run / pixel };
        let key = word(bytes, at) << (64 - 8 * (pixel + MIN_LENGTH));
        let root = &mut self.roots[(hash(key) + run) % (1 << HASH_BITS)];
        let mut node = std::mem::replace(root, at as u32) as usize;
        // Where the next lesser and greater nodes go, and how many bytes each side is known to share.
        let mut slots = [2 * (at % WINDOW), 2 * (at % WINDOW) + 1];
        let mut shared = [0; 2];
        let mut longest = MIN_LENGTH;
        for _ in 0..MAX_DEPTH {
            let distance = at - node;
            if distance >= WINDOW {
                break;
            }
            let known = shared[0].min(shared[1]).max(self.last_match.known(at, distance));
            let length = match_length(bytes, at, distance, known, max);
            if length > longest {
                longest = length;
                found.push((length, distance));
            }
            let children = 2 * (node % WINDOW);
            if length == max {
                self.last_match = Repeat { end: at + length, distance };
                self.children[slots[0]] = self.children[children];
                self.children[slots[1]] = self.children[children + 1];
                return;
            }
            let side = usize::from(bytes[node + length] > bytes[at + length]);
            self.children[slots[side]] = node as u32;
            slots[side] = children + 1 - side;
            shared[side] = length;
            node = self.children[slots[side]] as usize;
        }
        self.children[slots[0]] = NONE;
        self.children[slots[1]] = NONE;
    }
}

/// How many bytes repeat, up to `max`, given that the first `known` do.
#[inline(always)]
fn match_length(bytes: &[u8], at: usize, distance: usize, known: usize, max: usize) -> usize {
    let block =
        |at: usize| u8x16::from_array(*bytes[at..].first_chunk().expect("the bytes are padded"));
    let mut length = known;
    loop {
        let equal = block(at + length).simd_eq(block(at + length - distance)).to_bitmask();
        length += equal.trailing_ones() as usize;
        if equal != 0xFFFF || length >= max {
            break;
        }
    }
    length.min(max)
}

#[inline(always)]
fn hash(key: u64) -> usize {
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - HASH_BITS)) as usize
}

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(bytes[at..at + 8].try_into().expect("it has eight bytes"))
}
