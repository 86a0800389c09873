//! The limits that a profile sets on its output.

use std::ops::Range;

pub struct Limit {
    pub amount: u64,
    /// Where the manifest sets it.
    pub span: Range<usize>,
}

#[derive(Default)]
pub struct Limits {
    pub pages: Option<Limit>,
    pub gpu_memory: Option<Limit>,
    pub bytes: Option<Limit>,
}

#[derive(Default)]
pub struct Budget {
    pub output: Limits,
    /// For the pages that any one view of a world needs.
    pub view: Limits,
    pub view_size: Option<[u32; 2]>,
}

impl Limits {
    pub fn is_empty(&self) -> bool {
        self.pages.is_none() && self.gpu_memory.is_none() && self.bytes.is_none()
    }
}

impl Budget {
    pub fn is_empty(&self) -> bool {
        self.output.is_empty() && self.view.is_empty()
    }
}
