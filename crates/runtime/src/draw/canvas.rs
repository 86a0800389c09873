//! Adding the quads of one layer to a list.

use super::sprite_table::Template;
use super::{Quad, SpriteTable};
use crate::world::{Error, Layer, Rect, Result, Transform};

/// The part of a layer that is in view, with y down. Parallax makes it differ between layers.
#[derive(Clone, Copy)]
pub struct LayerView {
    pub area: Rect,
    /// How much the layer is enlarged on the screen.
    pub scale: f64,
}

impl LayerView {
    /// `camera` is the position that parallax follows, or `None` to ignore it.
    pub fn new(view: Rect, camera: Option<[f64; 2]>, layer: &Layer) -> Self {
        let Some(camera) = camera.filter(|_| layer.has_parallax()) else {
            return Self { area: view, scale: 1.0 };
        };
        let Layer { parallax, parallax_origin: origin, parallax_scale: scale, .. } = *layer;
        let edges = view.edges();
        let area = Rect::from_edges(std::array::from_fn(|edge| {
            let axis = edge % 2;
            let shift = (1.0 - parallax[axis]) * (camera[axis] - origin[axis]);
            origin[axis] + (edges[edge] - shift - origin[axis]) / scale
        }));
        Self { area, scale }
    }
}

pub struct Canvas<'a> {
    pub sprites: &'a SpriteTable,
    pub quads: &'a mut Vec<Quad>,
    pub limit: usize,
    pub seconds: f64,
    pub view: LayerView,
    /// Whether anything animated has been drawn.
    pub is_animated: bool,
}

impl Canvas<'_> {
    /// Returns the view relative to its own top left, which is how quads are placed.
    #[inline]
    pub fn screen(&self) -> Rect {
        let [width, height] = self.view.area.size();
        Rect::new(0.0, 0.0, width, height)
    }

    /// Fails unless the list has room for this many more quads.
    pub fn check_room(&self, quads: f64) -> Result<()> {
        if self.quads.len() as f64 + quads <= self.limit as f64 {
            Ok(())
        } else {
            Err(Error::ViewTooLarge(self.limit))
        }
    }

    pub fn sprite_number(&self, id: &str) -> Result<u32> {
        self.sprites.number(id).ok_or_else(|| Error::UnknownSprite(id.to_owned()))
    }

    /// Adds a part of a sprite's frame, if it is in view. `transform` leads to [`Self::screen`].
    #[inline]
    pub fn add(&mut self, sprite: u32, transform: &Transform, part: &Rect, like: &Quad) {
        if let Some(Template { corners, bounds, quad }) =
            self.sprites.template(sprite, transform, part, like)
            && bounds.overlaps(&self.screen())
        {
            let corners = corners.map(|corner| corner.map(|n| (n * self.view.scale) as f32));
            self.quads.push(Quad { corners, ..quad });
        }
    }
}
