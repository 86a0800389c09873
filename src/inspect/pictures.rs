//! Sprites cut back out of their pages, and shown before and after.

use std::collections::BTreeMap;

use assetc_image::sprite::Texel;
use assetc_image::texture::{Effort, png};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::{Page, Sprite};

use super::shipped::{Shipped, Texture};

/// A sprite's upright, trimmed texels in one of its page's textures. Hidden ones are zeros.
pub type Planes = BTreeMap<String, Vec<Texel>>;

/// The decoded textures of one page, by what they hold.
pub struct Decoded(Vec<(String, Texture)>);

impl Decoded {
    pub fn new(shipped: &Shipped, page: &Page) -> Result<Self, Diagnostic> {
        let named = [
            ("color", Some(&page.color)),
            ("material", page.material.as_ref()),
            ("normal", page.normal.as_ref()),
        ];
        let files = named.into_iter().filter_map(|(what, file)| Some((what, file?)));
        let files = files.chain(page.fields.iter().map(|(field, file)| (&**field, file)));
        files
            .map(|(what, file)| Ok((what.to_owned(), shipped.texture(file)?)))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// None if the sprite is not within the page.
    pub fn cut(&self, sprite: &Sprite) -> Option<Planes> {
        let [x, y, width, height] =
            [sprite.x, sprite.y, sprite.width, sprite.height].map(|n| n as usize);
        let cut = |texture: &Texture| {
            let texel = |at: usize| {
                let (across, down) = if sprite.rotated {
                    (height - 1 - at / width, at % width)
                } else {
                    (at % width, at / width)
                };
                texture.texels.get((y + down) * texture.width + x + across).copied()
            };
            (0..width * height).map(texel).collect::<Option<Vec<_>>>()
        };
        let color = cut(&self.0[0].1)?;
        let visible = |(what, texture): &(String, Texture)| {
            let texels = cut(texture)?
                .into_iter()
                .zip(&color)
                .map(|(texel, color)| if color[3] > 0 { texel } else { [0; 4] });
            Some((what.clone(), texels.collect()))
        };
        self.0.iter().map(visible).collect()
    }
}

/// A PNG with a row for each texture, and three columns: before, after, and where they differ.
pub fn before_and_after(sides: [Option<(&Sprite, &Planes)>; 2]) -> Vec<u8> {
    const GAP: usize = 4;
    let present = || sides.iter().flatten();
    // Only what is not trimmed away in both is shown, since a frame may be of any size.
    let [(left, width), (top, height)] = [0, 1].map(|axis| {
        let spans = present().map(|(sprite, _)| {
            [(sprite.trim_x, sprite.width), (sprite.trim_y, sprite.height)][axis]
        });
        let (start, end) = spans.fold((usize::MAX, 0), |(start, end), (at, size)| {
            (start.min(at as usize), end.max(at as usize + size as usize))
        });
        (start, (end - start).clamp(1, 4096))
    });
    let mut rows = Vec::from_iter(present().flat_map(|(_, planes)| planes.keys()));
    rows.sort_by_key(|what| (*what != "color", *what));
    rows.dedup();
    let texel = |side: usize, what: &str, x: usize, y: usize| {
        let (sprite, planes) = sides[side]?;
        let (x, y) = (
            (left + x).checked_sub(sprite.trim_x as usize)?,
            (top + y).checked_sub(sprite.trim_y as usize)?,
        );
        let at = (x < sprite.width as usize).then_some(y * sprite.width as usize + x)?;
        Some((*planes.get(what)?.get(at)?, planes.get("color")?.get(at)?[3]))
            .filter(|(_, alpha)| *alpha > 0)
    };
    let zoom = (128 / width.max(height)).clamp(1, 8);
    let cell = [width * zoom + GAP, height * zoom + GAP];
    let size = [3 * cell[0] - GAP, rows.len() * cell[1] - GAP];
    let pixel = |at: usize| {
        let (x, y) = (at % size[0], at / size[0]);
        let (column, what, [x, y]) = (x / cell[0], rows[y / cell[1]], [x % cell[0], y % cell[1]]);
        let ground = if (x / 8 + y / 8) % 2 == 0 { 0x50 } else { 0x60 };
        let [before, after] = [0, 1].map(|side| texel(side, what, x / zoom, y / zoom));
        let [r, g, b] = match (column, [before, after].get(column).copied().flatten()) {
            _ if x >= width * zoom || y >= height * zoom => [0x20; 3],
            (2, _) if before != after => [0xFF, 0x30, 0xC0],
            (2, _) if after.is_some() => [0x30; 3],
            (_, None) => [ground; 3],
            (_, Some(([r, g, b, _], alpha))) => [r, g, b].map(|code| {
                ((u32::from(code) * u32::from(alpha) + u32::from(ground) * u32::from(255 - alpha))
                    / 255) as u8
            }),
        };
        [r, g, b, 255]
    };
    png::encode(&Vec::from_iter((0..size[0] * size[1]).map(pixel)), size[0] as u32, Effort::Normal)
}
