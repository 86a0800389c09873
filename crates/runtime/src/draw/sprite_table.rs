//! A build's sprites by number, with their texture coordinates worked out.

use rustc_hash::FxHashMap;

use super::Quad;
use crate::index::{Animation, Index, Page, Sprite};
use crate::world::{Rect, Transform};

/// The sprites of an index, numbered from 0 in the order of their ids.
///
/// The numbers hold for one build. Store ids, and not numbers, in anything that outlives it.
#[derive(Clone, Debug)]
pub struct SpriteTable {
    entries: Vec<Entry>,
    names: FxHashMap<Box<str>, Named>,
    is_premultiplied: bool,
}

#[derive(Clone, Debug)]
struct Entry {
    id: Box<str>,
    sprite: Sprite,
    page: u32,
    /// The frame relative to the pivot, in world units.
    frame: Rect,
    /// The part of the frame that is stored, in fractions of the frame.
    stored: Rect,
    /// Maps fractions of the frame to texture coordinates.
    to_uv: Transform,
}

/// What the name of a sprite or an animation stands for.
#[derive(Clone, Debug)]
pub(super) struct Named {
    /// The box around its frames, relative to the pivot.
    pub frame: Rect,
    sprite: u32,
    animation: Option<Box<(Animation, Vec<u32>)>>,
}

impl Named {
    #[inline]
    pub fn sprite_at(&self, seconds: f64) -> u32 {
        let Some((animation, frames)) = self.animation.as_deref() else { return self.sprite };
        frames.get(animation.frame_at(seconds)).copied().unwrap_or(self.sprite)
    }

    pub fn is_animated(&self) -> bool {
        self.animation.is_some()
    }
}

/// A quad whose corners still have full precision.
#[derive(Clone, Copy)]
pub(super) struct Template {
    pub corners: [[f64; 2]; 4],
    pub bounds: Rect,
    pub quad: Quad,
}

impl SpriteTable {
    /// Numbers the sprites of an index.
    pub fn new(index: &Index) -> Self {
        let mut first_pages = FxHashMap::default();
        let mut page_count = 0;
        for (name, atlas) in &index.atlases {
            first_pages.insert(name, (page_count, &atlas.pages));
            page_count += atlas.pages.len() as u32;
        }
        let mut entries = Vec::with_capacity(index.sprites.len());
        let mut names = FxHashMap::default();
        names.reserve(index.sprites.len() + index.animations.len());
        for (id, sprite) in &index.sprites {
            let Some(&(first, pages)) = first_pages.get(&sprite.atlas) else { continue };
            let Some(page) = pages.get(sprite.page as usize) else { continue };
            let scale = index.scale_of(&sprite.atlas);
            let entry = Entry::new(id, sprite, first + sprite.page, page, scale);
            let named = Named { frame: entry.frame, sprite: entries.len() as u32, animation: None };
            names.insert(entry.id.clone(), named);
            entries.push(entry);
        }
        let mut table = Self { entries, names, is_premultiplied: index.premultiplied };
        for (name, animation) in &index.animations {
            let frames = Vec::from_iter(animation.frames.iter().filter_map(|id| table.number(id)));
            if let (Some(&sprite), Some(frame)) = (frames.first(), index.frame(name)) {
                let animation = Some(Box::new((animation.clone(), frames)));
                table.names.entry(name.as_str().into()).or_insert(Named {
                    frame,
                    sprite,
                    animation,
                });
            }
        }
        table
    }

    /// Returns the number of sprites.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Returns true if there are no sprites.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Returns the number of the sprite with this id.
    pub fn number(&self, id: &str) -> Option<u32> {
        self.names.get(id).filter(|named| !named.is_animated()).map(|named| named.sprite)
    }

    /// Returns the number of a sprite, or of the frame that an animation shows after `seconds`.
    pub fn number_at(&self, name: &str, seconds: f64) -> Option<u32> {
        Some(self.names.get(name)?.sprite_at(seconds))
    }

    /// Returns the id of the sprite with this number.
    pub fn id(&self, number: u32) -> Option<&str> {
        Some(&self.entries.get(number as usize)?.id)
    }

    /// Returns the index's entry for the sprite with this number.
    pub fn get(&self, number: u32) -> Option<&Sprite> {
        Some(&self.entries.get(number as usize)?.sprite)
    }

    #[inline]
    pub(super) fn named(&self, name: &str) -> Option<&Named> {
        self.names.get(name)
    }

    #[inline]
    pub(super) fn frame(&self, number: u32) -> &Rect {
        &self.entries[number as usize].frame
    }

    /// Returns the colour to multiply the pages' texels by.
    #[inline]
    pub(super) fn color(&self, [red, green, blue]: [f64; 3], opacity: f64) -> [u8; 4] {
        let weight = if self.is_premultiplied { opacity } else { 1.0 };
        [red * weight, green * weight, blue * weight, opacity]
            .map(|part| (part * 255.0 + 0.5) as u8)
    }

    /// Returns the quad that shows the `part` of a sprite's frame, unless trimming left none of it.
    /// The part is in fractions of the frame, and `transform` places those.
    #[inline]
    pub(super) fn template(
        &self,
        sprite: u32,
        transform: &Transform,
        part: &Rect,
        like: &Quad,
    ) -> Option<Template> {
        let Entry { page, stored, to_uv, .. } = &self.entries[sprite as usize];
        let part = part.intersection(stored);
        if part.min_x >= part.max_x || part.min_y >= part.max_y {
            return None;
        }
        let corners = part.corners().map(|corner| transform.apply(corner));
        let uv = part.corners().map(|corner| to_uv.apply(corner).map(|n| n as f32));
        let quad = Quad { uv, page: *page, sprite, ..*like };
        Some(Template { corners, bounds: Rect::around_points(corners), quad })
    }
}

impl Entry {
    fn new(id: &str, sprite: &Sprite, page_number: u32, page: &Page, scale: f64) -> Self {
        let frame = sprite.frame_in_world_units();
        let mut texels = [sprite.frame_width, sprite.frame_height].map(f64::from);
        // A scaled frame is padded to whole texels, except that a nine-slice is stretched to them.
        if sprite.world_frame.is_some() && sprite.borders.is_none() {
            texels = [0, 1].map(|axis| texels[axis].min(frame.size()[axis] * scale));
        }
        let [x, y, width, height, trim_x, trim_y] =
            [sprite.x, sprite.y, sprite.width, sprite.height, sprite.trim_x, sprite.trim_y]
                .map(f64::from);
        let stored = Rect::new(
            trim_x / texels[0],
            trim_y / texels[1],
            (trim_x + width) / texels[0],
            (trim_y + height) / texels[1],
        );
        let to_trimmed = Transform([texels[0], 0.0, 0.0, texels[1], -trim_x, -trim_y]);
        let to_page = if sprite.rotated {
            Transform([0.0, 1.0, -1.0, 0.0, x + height, y])
        } else {
            Transform([1.0, 0.0, 0.0, 1.0, x, y])
        };
        let [page_width, page_height] = [page.width, page.height].map(f64::from);
        let to_unit = Transform([1.0 / page_width, 0.0, 0.0, 1.0 / page_height, 0.0, 0.0]);
        let to_uv = to_trimmed.then(&to_page).then(&to_unit);
        Self { id: id.into(), sprite: sprite.clone(), page: page_number, frame, stored, to_uv }
    }
}
