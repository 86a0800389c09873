//! Sprite images become pages: first a layout from their sizes, then pixels, a band of rows at a time.

mod compose;
pub mod grouping;
mod layout;
mod locked;
mod maxrects;
mod pending;
mod search;
mod skyline;
mod view_set;

pub use compose::{Band, Margin, Region};
pub use layout::{Layout, Packing, Place};
pub use locked::Pins;
pub use view_set::ViewSet;
