//! Draw lists: everything that a camera sees, as textured quads in the order to draw them.
//!
//! ```
//! # use assetc_runtime as assetc;
//! # std::env::set_current_dir("../../tests/data/format-1").unwrap();
//! use assetc::draw::{Camera, DrawList};
//! use assetc::index::Index;
//! use assetc::world::Rect;
//!
//! let index = Index::open("output")?;
//! let world = index.open_world("yard")?;
//! let pages = Vec::from_iter(index.pages());
//! let mut list = DrawList::new(&index);
//! let camera = Camera::new(Rect::new(0.0, 0.0, 640.0, 360.0));
//! for quad in list.update(&world, camera, 0.0)? {
//!     println!("draw {:?} of {} at {:?}", quad.uv, pages[quad.page as usize].color, quad.corners);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod canvas;
mod fit;
mod list;
mod objects;
mod page_view;
#[doc(hidden)]
pub mod scan;
mod sprite_table;
mod tiles;

pub use self::list::DrawList;
pub use self::page_view::{PageChange, PageView};
pub use self::sprite_table::SpriteTable;
#[cfg(feature = "saves")]
use crate::world::Save;
use crate::world::layer_cells::LayerCells;
use crate::world::{Layer, Object, Rect, Result, World};

/// A sprite, or a part of one, to draw as two triangles.
///
/// Flips reverse the winding of the corners, so draw quads without back-face culling.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Quad {
    /// Where the picture's top left, top right, bottom right and bottom left go. They are in world
    /// units from the top left of the camera's view, and y is down in every world.
    pub corners: [[f32; 2]; 4],
    /// The texture coordinates of each corner, from (0, 0) at the page's top left to (1, 1).
    pub uv: [[f32; 2]; 4],
    /// The RGBA to multiply texels by. It is premultiplied if the pages are.
    pub color: [u8; 4],
    /// The number of the page, in the order of [`Index::pages`](crate::index::Index::pages).
    pub page: u32,
    /// The number of the sprite in the [`SpriteTable`].
    pub sprite: u32,
    /// The number of the layer in [`World::layers`], or one past the last for an object in none.
    pub layer: u32,
    /// The id of the object, or [`Self::NO_OBJECT`] for a tile or an image layer.
    pub object: u64,
}

impl Quad {
    /// The `object` of a quad that shows none.
    pub const NO_OBJECT: u64 = u64::MAX;

    #[inline]
    fn blank(layer: usize, color: [u8; 4]) -> Self {
        Self {
            corners: [[0.0; 2]; 4],
            uv: [[0.0; 2]; 4],
            color,
            page: 0,
            sprite: 0,
            layer: layer as u32,
            object: Self::NO_OBJECT,
        }
    }
}

/// What a draw list shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The part of the world that is in view.
    pub view: Rect,
    /// The position that parallax follows. With `None`, every layer stays where it is.
    pub position: Option<[f64; 2]>,
    /// The larger view, if this one is a part of it.
    whole: Option<Rect>,
}

impl Camera {
    /// Creates a camera that sees a rectangle of the world, and stands at its centre.
    pub fn new(view: Rect) -> Self {
        Self { view, position: Some(view.centre()), whole: None }
    }

    /// Creates a camera that sees a rectangle of the world, and ignores parallax.
    pub fn without_parallax(view: Rect) -> Self {
        Self { view, position: None, whole: None }
    }

    /// Returns a camera that sees a part of this one's view, to draw a large picture in pieces.
    pub fn part(self, view: Rect) -> Self {
        Self { view, whole: Some(self.whole_view()), ..self }
    }

    fn whole_view(&self) -> Rect {
        self.whole.unwrap_or(self.view)
    }
}

/// What a draw list can draw: a [`World`], or a `Save` with its changes.
pub trait Drawable {
    #[doc(hidden)]
    fn built_world(&self) -> &World<'_>;
    #[doc(hidden)]
    fn objects_in(&self, area: Rect) -> impl Iterator<Item = Result<Object<'_>>>;
    #[doc(hidden)]
    fn layer_cells<'w>(&'w self, layer: &'w Layer) -> Result<Option<LayerCells<'w>>>;
}

impl Drawable for World<'_> {
    fn built_world(&self) -> &World<'_> {
        self
    }

    fn objects_in(&self, area: Rect) -> impl Iterator<Item = Result<Object<'_>>> {
        self.query(area)
    }

    fn layer_cells<'w>(&'w self, layer: &'w Layer) -> Result<Option<LayerCells<'w>>> {
        LayerCells::new(self, layer, None)
    }
}

#[cfg(feature = "saves")]
impl Drawable for Save<'_> {
    fn built_world(&self) -> &World<'_> {
        self.world()
    }

    fn objects_in(&self, area: Rect) -> impl Iterator<Item = Result<Object<'_>>> {
        self.query(area)
    }

    fn layer_cells<'w>(&'w self, layer: &'w Layer) -> Result<Option<LayerCells<'w>>> {
        self.changed_cells(layer)
    }
}
