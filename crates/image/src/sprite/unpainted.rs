//! Where a layer is more transparent than the colour, the rest takes the layer's default.

use std::collections::TryReserveError;

use super::{AlphaPlane, LayerSettings, Picture};

/// How far rounding may take one alpha from the same alpha at another depth.
const ROUNDING: u8 = 1;
/// Flat, but on the side of the half-way point that rounds to the codes of an absent normal map.
const FLAT: [f32; 3] = [0.001, 0.001, 1.0];

/// `map` with its unpainted parts filled in, if it has any.
pub fn fill(
    map: &Picture,
    settings: &LayerSettings,
    color: &Picture,
    color_alpha: &AlphaPlane,
) -> Option<Result<Picture, TryReserveError>> {
    if map.alpha_plane().max_shortfall(color_alpha) <= ROUNDING {
        return None;
    }
    let default = match settings.channel {
        Some(_) => [settings.constant; 3],
        None => settings.to_stored(FLAT).map(|part| part * 0.5 + 0.5),
    };
    let pixel = |at: usize| {
        let x = at % map.width;
        let y = at / map.width;
        let own_alpha = map.alpha(x, y);
        let alpha = own_alpha.max(color.alpha(x, y));
        let painted = if alpha > 0.0 { own_alpha / alpha } else { 0.0 };
        let values = map.rgb(x, y, settings.transfer);
        let mix = |c: usize| painted * values[c] / 255.0 + (1.0 - painted) * default[c];
        [mix(0), mix(1), mix(2), alpha]
    };
    Some(Picture::linear(map.width, map.height, (0..map.width * map.height).map(pixel)))
}
