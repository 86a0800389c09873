//! Tiles become pages: first a layout from their sizes, then pixels, a band of rows at a time.

mod compose;
mod layout;
mod locked;
mod maxrects;
mod search;
mod skyline;
mod stock;

pub use compose::{Band, Margin, Spot};
pub use layout::{Layout, Packing, Place};
pub use locked::Pins;
