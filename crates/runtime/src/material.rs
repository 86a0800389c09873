//! How the 32 bits of a material texel are shared out, and how to read them.

use serde::{Deserialize, Serialize};

/// The field that holds a normal's x.
pub const NORMAL_X: &str = "normal.x";
/// The field that holds a normal's y.
pub const NORMAL_Y: &str = "normal.y";

/// One byte of a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    /// Red.
    R,
    /// Green.
    G,
    /// Blue.
    B,
    /// Alpha.
    A,
}

/// A run of bits within one channel of a material texel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Field {
    /// `normal.x`, `normal.y`, `shininess`, or any name that the project declared.
    pub name: String,
    /// The channel that holds it.
    pub channel: Channel,
    /// The place of its lowest bit in that channel.
    pub shift: u8,
    /// Its width.
    pub bits: u8,
}

impl Field {
    #[doc(hidden)]
    pub fn new(name: String, channel: Channel, shift: u8, bits: u8) -> Self {
        Self { name, channel, shift, bits }
    }

    /// The code that stands for 1.
    pub fn max_code(&self) -> u8 {
        ((1u16 << self.bits.clamp(1, 8)) - 1) as u8
    }

    /// The field's bits in `texel`.
    pub fn code(&self, texel: [u8; 4]) -> u8 {
        (texel[self.channel as usize] >> self.shift.min(7)) & self.max_code()
    }

    /// The field's value in `texel`, from 0 to 1.
    pub fn value(&self, texel: [u8; 4]) -> f32 {
        f32::from(self.code(texel)) / f32::from(self.max_code())
    }
}

/// The layout of a project's material pages.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Material(#[doc(hidden)] pub Vec<Field>);

impl Material {
    /// Every field, from red's high bits to alpha's low bits.
    pub fn fields(&self) -> &[Field] {
        &self.0
    }

    /// The field of this name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.0.iter().find(|field| field.name == name)
    }

    /// The unit normal in `texel`: +X right, +Y up, +Z to the viewer. Flat if the layout has none.
    pub fn normal(&self, texel: [u8; 4]) -> [f32; 3] {
        let signed = |name| self.field(name).map_or(0.0, |field| field.value(texel) * 2.0 - 1.0);
        let (x, y) = (signed(NORMAL_X), signed(NORMAL_Y));
        [x, y, (1.0 - x * x - y * y).max(0.0).sqrt()]
    }
}
