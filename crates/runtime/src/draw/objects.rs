//! Drawing objects. A search finds them in no useful order, so their quads are made and then sorted.

use std::ops::Range;

use super::Quad;
use super::canvas::Canvas;
use crate::world::levels::{LevelTable, Style};
use crate::world::tile::{Frame, frame_at};
use crate::world::{Error, Layer, LayerContent, Object, Pose, Result, Sort, Transform, World};

/// An object that is in view.
pub struct Item {
    pub layer: usize,
    sort_y: f64,
    order: u32,
    id: u64,
    /// Its quads, among those of all the objects.
    pub quads: Range<usize>,
}

pub fn sort(items: &mut [Item]) {
    items.sort_unstable_by(|a, b| {
        let by_y = || a.sort_y.total_cmp(&b.sort_y);
        a.layer.cmp(&b.layer).then_with(by_y).then((a.order, a.id).cmp(&(b.order, b.id)))
    });
}

/// An object that has a sprite, with its layer and its place in that.
pub struct Placed<'a> {
    object: &'a Object<'a>,
    pub sprite: &'a str,
    /// None for the layer of the objects that are in no other, which is drawn last.
    pub layer: Option<&'a Layer>,
    layer_number: usize,
    style: Option<&'a Style>,
    /// What an animated tile shows instead of its sprite.
    pub frames: &'a [Frame],
    /// With y down.
    pose: Pose,
    sort_y: f64,
    order: u32,
}

impl<'a> Placed<'a> {
    /// Returns `None` for an object that has no sprite.
    #[inline]
    pub fn new(
        object: &'a Object<'a>,
        world: &World<'_>,
        table: &'a LevelTable,
    ) -> Result<Option<Self>> {
        let Some(sprite) = object.sprite() else { return Ok(None) };
        let mut pose = object.pose();
        pose.position[1] *= world.y_axis().sign();
        let original = object.original(world)?;
        let mut record = original.map(|built| built.draw_record()).transpose()?.flatten();
        let style = record.map(|record| table.style(record.style)).transpose()?;
        let mut frames = style.map_or(&[][..], |style| &style.frames);
        let mut number = match style {
            Some(style) => Some(style.layer),
            None if table.object_layers.is_empty() => None,
            None => object.layer().and_then(|name| table.object_layers.get(name)).copied(),
        };
        if !object.is_built()
            && let (Some(built), Some(record), Some(style)) = (original, &mut record, style)
        {
            record.sort_y += pose.position[1] - built.pose().position[1] * world.y_axis().sign();
            if built.sprite() != Some(sprite) {
                frames = &[];
            }
            if built.layer() != object.layer() {
                number = layer_beside(table, style.layer, object.layer().unwrap_or_default());
            }
        }
        Ok(Some(Self {
            object,
            sprite,
            layer: number.map(|number| &table.layers[number]),
            layer_number: number.unwrap_or(table.layers.len()),
            style,
            frames,
            pose,
            sort_y: record.map_or(pose.position[1], |record| record.sort_y),
            order: record.map_or(u32::MAX, |record| record.order),
        }))
    }

    #[inline]
    pub fn is_hidden(&self) -> bool {
        self.style.is_some_and(|style| style.hidden)
    }

    #[inline]
    pub fn draw(&self, canvas: &mut Canvas<'_>, items: &mut Vec<Item>) -> Result<()> {
        let first_quad = canvas.quads.len();
        self.add_quads(canvas)?;
        if canvas.quads.len() > first_quad {
            let is_unsorted = matches!(
                self.layer,
                Some(Layer { content: LayerContent::Objects(Sort::None), .. })
            );
            items.push(Item {
                layer: self.layer_number,
                // Adding zero turns -0 into 0, which must tie with it.
                sort_y: if is_unsorted { 0.0 } else { self.sort_y + 0.0 },
                order: self.order,
                id: self.object.id(),
                quads: first_quad..canvas.quads.len(),
            });
        }
        canvas.check_room(0.0)
    }

    fn add_quads(&self, canvas: &mut Canvas<'_>) -> Result<()> {
        let sprites = canvas.sprites;
        let Some(named) = sprites.named(self.sprite) else {
            // A save may name a sprite that a later build has lost, and reports that itself.
            let unknown = Error::UnknownSprite(self.sprite.to_owned());
            return if self.object.is_built() { Err(unknown) } else { Ok(()) };
        };
        let (tint, opacity) =
            self.layer.map_or(([1.0; 3], 1.0), |layer| (layer.tint, layer.opacity));
        let opacity = opacity * self.style.map_or(1.0, |style| style.opacity);
        let mut like = Quad::blank(self.layer_number, sprites.color(tint, opacity));
        like.object = self.object.id();

        let view = canvas.view.area;
        let [x, y] = self.pose.position;
        let pose = Pose { position: [x - view.min_x, y - view.min_y], ..self.pose };
        let whole = named.frame;
        let mut transform =
            Transform::onto(&whole, self.object.flip()).then(&Transform::of_pose(pose));
        let size = [0, 1].map(|axis| whole.size()[axis] * pose.scale[axis].abs());

        let mut sprite = named.sprite_at(canvas.seconds);
        canvas.is_animated |= named.is_animated() || !self.frames.is_empty();
        if let Some(frame) = frame_at(self.frames, canvas.seconds) {
            sprite = canvas.sprite_number(&frame.sprite)?;
        }
        let mut fit = self.style.and_then(|style| style.fit);
        if named.is_animated() {
            // The frames of an animation may differ in size. Each has its own part of their box.
            let [width, height] = whole.size();
            let own = sprites.frame(sprite).moved_by([-whole.min_x, -whole.min_y]);
            let [own_width, own_height] = own.size();
            let [left, top] = [own.min_x / width, own.min_y / height];
            let part = Transform([own_width / width, 0.0, 0.0, own_height / height, left, top]);
            if let Some(fit) = fit.take() {
                transform = contained(whole.size(), size, fit.align).then(&transform);
            }
            transform = part.then(&transform);
        }
        match fit {
            Some(fit) => canvas.add_fitted(sprite, &fit, size, &transform, &like)?,
            None => canvas.add(sprite, &transform, &Transform::UNIT, &like),
        }
        Ok(())
    }
}

/// Finds the object layer of a name, in the same level as the layer `from` if that level has one.
fn layer_beside(table: &LevelTable, from: usize, name: &str) -> Option<usize> {
    let level = table.layers[from].level;
    let in_level = table.layers.iter().rposition(|layer| {
        layer.level == level
            && layer.name == name
            && matches!(layer.content, LayerContent::Objects(_))
    });
    in_level.or(table.object_layers.get(name).copied())
}

/// Places a picture of the size `natural` in a box of `size`, so that it just fits.
fn contained(natural: [f64; 2], size: [f64; 2], align: [f64; 2]) -> Transform {
    let ratios = [0, 1].map(|axis| size[axis] / natural[axis]);
    let [width, height] = ratios.map(|ratio| ratios[0].min(ratios[1]) / ratio);
    Transform([width, 0.0, 0.0, height, align[0] * (1.0 - width), align[1] * (1.0 - height)])
}
