//! What each of a page's textures holds, made from its colour and its packed material.

use std::borrow::Cow;

use assetc_runtime::material::Field;
use serde::{Deserialize, Serialize};

use super::{Codec, Spec};
use crate::sprite::Texel;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Plane {
    Color,
    /// The fields, packed.
    Material,
    /// An ordinary normal map.
    Normal,
    /// The same, with green pointing down.
    NormalYDown,
    /// One field, from 0 to 255.
    Field(Field),
}

impl Plane {
    pub fn texels<'t>(
        &self,
        spec: &Spec,
        color: &'t [Texel],
        material: &'t [Texel],
    ) -> Cow<'t, [Texel]> {
        let code = |value: f32| (value * 255.0 + 0.5) as u8;
        match self {
            Self::Color if spec.premultiplied => color.iter().map(premultiply).collect(),
            Self::Color => color.into(),
            Self::Material => material.into(),
            Self::Normal | Self::NormalYDown => {
                let layout = spec.material.as_ref().expect("a page with normals has a material");
                let convert = |&texel: &Texel| {
                    let [x, y, z] = layout.normal(texel).map(|along| code((along + 1.0) / 2.0));
                    let y = if *self == Self::Normal { y } else { 255 - y };
                    // A codec spends its bits on x and y alone.
                    [x, y, if spec.codec == Codec::None { z } else { 0 }, 255]
                };
                material.iter().map(convert).collect()
            }
            Self::Field(field) => {
                let grey = |&texel: &Texel| [code(field.value(texel)); 3];
                material.iter().map(grey).map(|[r, g, b]| [r, g, b, 255]).collect()
            }
        }
    }
}

/// Multiplies the stored codes, as engines and browsers do when they load a picture.
fn premultiply(&[r, g, b, alpha]: &Texel) -> Texel {
    let [r, g, b] = [r, g, b].map(|code| ((u32::from(code) * u32::from(alpha) + 127) / 255) as u8);
    [r, g, b, alpha]
}
