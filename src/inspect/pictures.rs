//! Extracting sprites from their pages, and drawing them before and after a change.

use std::collections::BTreeMap;

use assetc_image::sprite::Texel;
use assetc_image::texture::{Effort, png};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::{Page, Sprite};

use super::output::{BuildOutput, Texture};

/// A sprite's upright, trimmed texels in each of its page's textures. Transparent texels are zero.
pub type Planes = BTreeMap<String, Vec<Texel>>;

/// The decoded textures of one page, by name, with `color` first.
pub struct DecodedPage(Vec<(String, Texture)>);

impl DecodedPage {
    pub fn new(output: &BuildOutput, page: &Page) -> Result<Self, Diagnostic> {
        let named = [
            ("color", Some(&page.color)),
            ("material", page.material.as_ref()),
            ("normal", page.normal.as_ref()),
        ];
        let mut textures = Vec::new();
        for (name, file) in named {
            if let Some(file) = file {
                textures.push((name.to_owned(), output.texture(file)?));
            }
        }
        for (name, file) in &page.fields {
            textures.push((name.clone(), output.texture(file)?));
        }
        Ok(Self(textures))
    }

    /// Returns a sprite's texels, or `None` if it does not lie within the page.
    pub fn cut(&self, sprite: &Sprite) -> Option<Planes> {
        let color = upright_texels(&self.0[0].1, sprite)?;
        let mut planes = Planes::new();
        for (name, texture) in &self.0 {
            let mut texels = upright_texels(texture, sprite)?;
            for (texel, color) in texels.iter_mut().zip(&color) {
                if color[3] == 0 {
                    *texel = [0; 4];
                }
            }
            planes.insert(name.clone(), texels);
        }
        Some(planes)
    }
}

fn upright_texels(texture: &Texture, sprite: &Sprite) -> Option<Vec<Texel>> {
    let [left, top, width, height] =
        [sprite.x, sprite.y, sprite.width, sprite.height].map(|n| n as usize);
    let mut texels = Vec::new();
    for at in 0..width * height {
        let (x, y) = (at % width, at / width);
        let (across, down) = if sprite.rotated { (height - 1 - y, x) } else { (x, y) };
        texels.push(*texture.texels.get((top + down) * texture.width + left + across)?);
    }
    Some(texels)
}

/// A sprite in one of the two builds, if that build has it.
type Side<'a> = Option<(&'a Sprite, &'a Planes)>;

/// Returns a PNG with a row for each texture, and three columns: before, after, and the difference.
pub fn before_and_after(sides: [Side<'_>; 2]) -> Vec<u8> {
    const GAP: usize = 4;
    // A frame may be of any size, so show only the area that either side keeps after trimming.
    let (left, width) = covered_range(sides, |sprite| (sprite.trim_x, sprite.width));
    let (top, height) = covered_range(sides, |sprite| (sprite.trim_y, sprite.height));
    let mut rows = Vec::from_iter(sides.iter().flatten().flat_map(|(_, planes)| planes.keys()));
    rows.sort_by_key(|name| (*name != "color", *name));
    rows.dedup();

    let zoom = (128 / width.max(height)).clamp(1, 8);
    let panel = [width * zoom + GAP, height * zoom + GAP];
    let size = [3 * panel[0] - GAP, rows.len() * panel[1] - GAP];
    let pixel = |at: usize| {
        let (x, y) = (at % size[0], at / size[0]);
        let column = x / panel[0];
        let texture = rows[y / panel[1]];
        let (x, y) = (x % panel[0], y % panel[1]);
        let checker = if (x / 8 + y / 8) % 2 == 0 { 0x50 } else { 0x60 };
        let [before, after] =
            sides.map(|side| visible_texel(side, texture, left + x / zoom, top + y / zoom));
        let [r, g, b] = match column {
            _ if x >= width * zoom || y >= height * zoom => [0x20; 3],
            0 => blend(before, checker),
            1 => blend(after, checker),
            _ if before != after => [0xFF, 0x30, 0xC0],
            _ if after.is_some() => [0x30; 3],
            _ => [checker; 3],
        };
        [r, g, b, 255]
    };
    let pixels = Vec::from_iter((0..size[0] * size[1]).map(pixel));
    png::encode(&pixels, size[0] as u32, Effort::Normal)
}

/// Returns the start and length, along one axis, of a range that covers both sides' `range`.
fn covered_range(sides: [Side<'_>; 2], range: impl Fn(&Sprite) -> (u32, u32)) -> (usize, usize) {
    let mut start = usize::MAX;
    let mut end = 0;
    for (sprite, _) in sides.into_iter().flatten() {
        let (offset, length) = range(sprite);
        start = start.min(offset as usize);
        end = end.max(offset as usize + length as usize);
    }
    (start, (end - start).clamp(1, 4096))
}

/// Returns the texel at a position in the untrimmed frame, with the colour's alpha there.
fn visible_texel(side: Side<'_>, texture: &str, x: usize, y: usize) -> Option<(Texel, u8)> {
    let (sprite, planes) = side?;
    let x = x.checked_sub(sprite.trim_x as usize)?;
    let y = y.checked_sub(sprite.trim_y as usize)?;
    if x >= sprite.width as usize {
        return None;
    }
    let at = y * sprite.width as usize + x;
    let alpha = planes.get("color")?.get(at)?[3];
    if alpha == 0 {
        return None;
    }
    Some((*planes.get(texture)?.get(at)?, alpha))
}

fn blend(texel: Option<(Texel, u8)>, grey: u8) -> [u8; 3] {
    let Some(([r, g, b, _], alpha)) = texel else { return [grey; 3] };
    let behind = u32::from(grey) * u32::from(255 - alpha);
    [r, g, b].map(|code| ((u32::from(code) * u32::from(alpha) + behind) / 255) as u8)
}
