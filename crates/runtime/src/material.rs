//! The layout of the 32 bits of a material texel, and functions that decode them.

use serde::{Deserialize, Serialize};

/// The name of the field that holds a normal's x.
pub const NORMAL_X: &str = "normal.x";
/// The name of the field that holds a normal's y.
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
    /// The channel that holds the field.
    pub channel: Channel,
    /// The position of the field's lowest bit in that channel.
    pub shift: u8,
    /// The number of bits in the field.
    pub bits: u8,
}

impl Field {
    #[doc(hidden)]
    pub fn new(name: String, channel: Channel, shift: u8, bits: u8) -> Self {
        Self { name, channel, shift, bits }
    }

    /// Returns the largest code that the field can hold, which stands for the value 1.
    #[inline]
    pub fn max_code(&self) -> u8 {
        ((1u16 << self.bits.clamp(1, 8)) - 1) as u8
    }

    /// Returns the field's raw bits in `texel`.
    pub fn code(&self, texel: [u8; 4]) -> u8 {
        (texel[self.channel as usize] >> self.shift.min(7)) & self.max_code()
    }

    /// Returns the field's value in `texel`, from 0 to 1.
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
    /// Returns every field, from red's high bits to alpha's low bits.
    pub fn fields(&self) -> &[Field] {
        &self.0
    }

    /// Returns the field with this name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.0.iter().find(|field| field.name == name)
    }

    /// Returns the unit normal in `texel`, with +X right, +Y up and +Z toward the viewer.
    ///
    /// The normal is flat if the layout has no normal fields.
    pub fn normal(&self, texel: [u8; 4]) -> [f32; 3] {
        let signed = |name| self.field(name).map_or(0.0, |field| field.value(texel) * 2.0 - 1.0);
        let x = signed(NORMAL_X);
        let y = signed(NORMAL_Y);
        [x, y, (1.0 - x * x - y * y).max(0.0).sqrt()]
    }
}
