//! ETC2 and EAC, in integers.
//!
//! It is written here because etcpak, the one maintained encoder with a crate, searches differently
//! with each set of vector instructions, and so gives other bytes on other processors.

mod channel;
mod color;

pub use self::channel::{channel, decode_channel};
pub use self::color::color;
use crate::sprite::Texel;

/// Sixteen texels, a column at a time, as the format numbers them.
pub type Block = [Texel; 16];

pub fn blocks(texels: &[Texel], width: usize) -> impl Iterator<Item = Block> {
    texels.chunks(4 * width).flat_map(move |rows| {
        (0..width)
            .step_by(4)
            .map(move |left| std::array::from_fn(|at| rows[at % 4 * width + left + at / 4]))
    })
}
