//! Which stored component of a normal is which.

use std::fmt;

use serde::{Deserialize, Serialize};

/// For right, up and toward the viewer, the component that holds it: from 1, and negative if reversed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "[i8; 3]")]
pub struct Axes(pub(super) [i8; 3]);

impl TryFrom<[i8; 3]> for Axes {
    type Error = &'static str;

    fn try_from(axes: [i8; 3]) -> Result<Self, Self::Error> {
        let has_all = (1..=3).all(|wanted| axes.map(i8::unsigned_abs).contains(&wanted));
        has_all.then_some(Self(axes)).ok_or("an axis is missing")
    }
}

impl Axes {
    /// Reads text such as `x z -y`.
    pub fn parse(text: &str) -> Option<Self> {
        let axis = |word: &str| {
            let (sign, letter) =
                word.strip_prefix('-').map_or((1, word.trim_start_matches('+')), |rest| (-1, rest));
            Some(
                sign * (1 + ["x", "y", "z"]
                    .iter()
                    .position(|name| letter.eq_ignore_ascii_case(name))?
                    as i8),
            )
        };
        let words = text.split([' ', ',']).filter(|word| !word.is_empty());
        let axes: [i8; 3] = words.map(axis).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        axes.try_into().ok()
    }

    #[inline]
    pub fn apply(self, stored: [f32; 3]) -> [f32; 3] {
        self.0.map(|axis| f32::from(axis.signum()) * stored[usize::from(axis.unsigned_abs()) - 1])
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |axis: i8| ["-z", "-y", "-x", "", "x", "y", "z"][(axis + 3) as usize];
        f.write_str(&self.0.map(word).join(" "))
    }
}
