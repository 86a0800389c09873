//! A picture's alpha alone. Most of it is clear or solid, and those parts take almost no memory.

const BLOCK_SIZE: usize = 64;
/// The numbers of the two blocks that are stored once, however often they occur.
const CLEAR: u32 = 0;
const SOLID: u32 = 1;

pub struct AlphaPlane {
    width: usize,
    /// Each row is cut into blocks, which are given here by their numbers.
    rows: Vec<u32>,
    blocks: Vec<[u8; BLOCK_SIZE]>,
}

impl AlphaPlane {
    /// It starts with no rows.
    pub fn new(width: usize) -> Self {
        Self { width, rows: Vec::new(), blocks: vec![[0; BLOCK_SIZE], [u8::MAX; BLOCK_SIZE]] }
    }

    pub fn push_row(&mut self, row: &[u8]) {
        let (whole, rest) = row.as_chunks();
        for block in whole {
            self.push_block(block);
        }
        if let Some(&last) = rest.last() {
            // Repeating the last pixel adds no value, and no difference from another plane.
            let mut block = [last; BLOCK_SIZE];
            block[..rest.len()].copy_from_slice(rest);
            self.push_block(&block);
        }
    }

    fn push_block(&mut self, block: &[u8; BLOCK_SIZE]) {
        if block.iter().fold(0, |any, code| any | code) == 0 {
            self.rows.push(CLEAR);
        } else if block.iter().fold(u8::MAX, |all, code| all & code) == u8::MAX {
            self.rows.push(SOLID);
        } else {
            self.rows.push(self.blocks.len() as u32);
            self.blocks.push(*block);
        }
    }

    #[inline]
    pub fn get(&self, x: usize, y: usize) -> u8 {
        let number = self.rows[y * self.width.div_ceil(BLOCK_SIZE) + x / BLOCK_SIZE];
        self.blocks[number as usize][x % BLOCK_SIZE]
    }

    pub fn is_opaque(&self) -> bool {
        self.rows.iter().all(|&number| number == SOLID)
    }

    /// The most by which any pixel is below the same pixel of another plane of this size.
    pub fn max_shortfall(&self, other: &Self) -> u8 {
        let mut max = 0;
        for (&own, &theirs) in self.rows.iter().zip(&other.rows) {
            if own != SOLID && theirs != CLEAR {
                let pixels = self.blocks[own as usize].iter().zip(&other.blocks[theirs as usize]);
                max = pixels.fold(max, |max, (&own, theirs)| theirs.saturating_sub(own).max(max));
            }
        }
        max
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plane_answers_as_its_plain_pixels_do() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let width = rng.usize(1..200);
            let area = width * rng.usize(1..4);
            let [own, theirs] = [(); 2].map(|()| {
                let mut codes = Vec::new();
                while codes.len() < area {
                    let code = [0, 255, 255, rng.u8(..)][rng.usize(..4)];
                    codes.resize(area.min(codes.len() + rng.usize(1..150)), code);
                }
                codes
            });
            let [plane, other] = [&own, &theirs].map(|codes| {
                let mut plane = AlphaPlane::new(width);
                codes.chunks(width).for_each(|row| plane.push_row(row));
                plane
            });
            assert_eq!(Vec::from_iter((0..area).map(|at| plane.get(at % width, at / width))), own);
            assert_eq!(plane.is_opaque(), own.iter().all(|&code| code == 255));
            let shortfalls = own.iter().zip(&theirs).map(|(&own, other)| other.saturating_sub(own));
            assert_eq!(Some(plane.max_shortfall(&other)), shortfalls.max());
        }
    }
}
