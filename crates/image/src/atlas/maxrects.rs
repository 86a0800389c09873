//! The free space of one page, as a list of maximal rectangles.

pub type Size = [u32; 2];

#[derive(Clone, Copy, PartialEq)]
struct Space {
    left: u32,
    top: u32,
    right: u32,
    bottom: u32,
}

impl Space {
    fn holds(&self, [width, height]: Size) -> bool {
        (self.right - self.left >= width) & (self.bottom - self.top >= height)
    }

    fn contains(&self, other: &Self) -> bool {
        (self.left <= other.left)
            & (self.top <= other.top)
            & (self.right >= other.right)
            & (self.bottom >= other.bottom)
    }

    fn overlaps(&self, other: &Self) -> bool {
        (self.left < other.right)
            & (self.top < other.bottom)
            & (self.right > other.left)
            & (self.bottom > other.top)
    }

    fn touches(&self, other: &Self) -> bool {
        (self.left <= other.right)
            & (self.top <= other.bottom)
            & (self.right >= other.left)
            & (self.bottom >= other.top)
    }
}

pub struct Bin {
    free: Vec<Space>,
    /// A space that cannot hold this is forgotten.
    smallest: Size,
    pieces: Vec<Space>,
    neighbours: Vec<Space>,
}

impl Bin {
    pub fn new([right, bottom]: Size, smallest: Size) -> Self {
        let free = vec![Space { left: 0, top: 0, right, bottom }];
        Self { free, smallest, pieces: Vec::new(), neighbours: Vec::new() }
    }

    /// The topmost, and then leftmost, corner at which `size` fits.
    pub fn find(&self, size: Size) -> Option<[u32; 2]> {
        let rank =
            |space: &Space| if space.holds(size) { space.top << 16 | space.left } else { u32::MAX };
        let best = self.free.iter().map(rank).min().filter(|&rank| rank < u32::MAX)?;
        Some([best & 0xFFFF, best >> 16])
    }

    pub fn take(&mut self, [left, top]: [u32; 2], [width, height]: Size) {
        let used = Space { left, top, right: left + width, bottom: top + height };
        self.pieces.clear();
        self.neighbours.clear();
        let mut at = 0;
        while let Some(offset) = self.free[at..].iter().position(|space| space.touches(&used)) {
            at += offset;
            if !self.free[at].overlaps(&used) {
                self.neighbours.push(self.free[at]);
                at += 1;
                continue;
            }
            let space = self.free.swap_remove(at);
            let pieces = [
                Space { right: used.left.max(space.left), ..space },
                Space { left: used.right.min(space.right), ..space },
                Space { bottom: used.top.max(space.top), ..space },
                Space { top: used.bottom.min(space.bottom), ..space },
            ];
            self.pieces.extend(pieces.into_iter().filter(|piece| piece.holds(self.smallest)));
        }
        // Every piece borders on the used space, so only a space that does too can contain it.
        while let Some(piece) = self.pieces.pop() {
            if !self.pieces.iter().chain(&self.neighbours).any(|other| other.contains(&piece)) {
                self.neighbours.push(piece);
                self.free.push(piece);
            }
        }
    }
}
