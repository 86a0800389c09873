//! A draw list for the page, in terms of sprites' frames, since the page may have newer textures
//! for a sprite than the index has.

use assetc_runtime::draw::{Camera, DrawList, Quad};
use assetc_runtime::index::{Index, Page, Sprite};
use assetc_runtime::world::{Error, Rect, World};
use rustc_hash::FxHashMap;
use serde_json::json;

const MAX_QUADS: usize = 250_000;

/// Returns the length of a JSON header, the header, and then 16 floats for each quad: the indices of
/// its sprite and its object in the header, the ten numbers of [`place`], and its colour.
pub fn encode(
    list: &mut DrawList,
    index: &Index,
    world: &World<'_>,
    area: Rect,
    seconds: f64,
) -> Result<Vec<u8>, Error> {
    list.set_limit(MAX_QUADS);
    let is_too_large = match list.update(world, Camera::without_parallax(area), seconds) {
        Ok(_) => false,
        Err(Error::ViewTooLarge(_)) => true,
        Err(error) => return Err(error),
    };
    let pages = Vec::from_iter(index.pages());
    let mut sprite_indices = FxHashMap::default();
    let mut sprites = Vec::new();
    let mut objects = Vec::new();
    let mut floats = Vec::with_capacity(16 * list.quads().len());
    for quad in list.quads() {
        let Some(sprite) = list.sprites().get(quad.sprite) else { continue };
        floats.push(*sprite_indices.entry(quad.sprite).or_insert_with(|| {
            sprites.push(list.sprites().id(quad.sprite));
            sprites.len() as f32 - 1.0
        }));
        if quad.object == Quad::NO_OBJECT {
            floats.push(-1.0);
        } else {
            floats.push(objects.len() as f32);
            objects.push(quad.object.to_string());
        }
        floats.extend(place(quad, sprite, pages[quad.page as usize]));
        floats.extend(quad.color.map(|code| f32::from(code) / 255.0));
    }

    let header = json!({
        "sprites": sprites, "objects": objects, "animated": list.is_animated(), "too_large": is_too_large,
    });
    let mut header = header.to_string().into_bytes();
    header.resize(header.len().next_multiple_of(4), b' ');
    let mut bytes = (header.len() as u32).to_le_bytes().to_vec();
    bytes.extend(header);
    bytes.extend(floats.into_iter().flat_map(f32::to_le_bytes));
    Ok(bytes)
}

/// Returns where the frame's top left is, where a texel to the right and a texel down lead, and the
/// box of the frame's texels that is shown.
fn place(quad: &Quad, sprite: &Sprite, page: &Page) -> [f32; 10] {
    let [width, height, trim_x, trim_y] =
        [sprite.width, sprite.height, sprite.trim_x, sprite.trim_y].map(|texels| texels as f32);
    let in_frame = |[u, v]: [f32; 2]| {
        // Rounding undoes the error of a texture coordinate.
        let exact = |texels: f32| (texels * 64.0).round() / 64.0;
        let x = exact(u * page.width as f32) - sprite.x as f32;
        let y = exact(v * page.height as f32) - sprite.y as f32;
        if sprite.rotated { [trim_x + y, trim_y + height - x] } else { [trim_x + x, trim_y + y] }
    };
    let [left, top] = in_frame(quad.uv[0]);
    let [right, bottom] = in_frame(quad.uv[2]);
    let [start, top_right, _, bottom_left] = quad.corners;
    let across = [0, 1].map(|axis| (top_right[axis] - start[axis]) / (right - left));
    let down = [0, 1].map(|axis| (bottom_left[axis] - start[axis]) / (bottom - top));
    let [x, y] = [0, 1].map(|axis| start[axis] - left * across[axis] - top * down[axis]);

    // An edge that only trimming cuts is left open, as a repaint may be trimmed another way.
    let open = |edge: f32, trimmed: f32, far: f32| if edge == trimmed { far } else { edge };
    let [left, top] = [open(left, trim_x, 0.0), open(top, trim_y, 0.0)];
    let [right, bottom] =
        [open(right, trim_x + width, f32::MAX), open(bottom, trim_y + height, f32::MAX)];
    [x, y, across[0], across[1], down[0], down[1], left, top, right, bottom]
}
