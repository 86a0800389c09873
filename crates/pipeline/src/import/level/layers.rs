//! A level's layers, before it is known which sprites show their pictures.

use std::sync::Arc;

use assetc_runtime::world::levels::Fit;
use assetc_runtime::world::{self, Grid, Rect, Sort, TileShape, Transform};

use super::cells::Cells;
use super::{PictureRef, Properties};

pub struct Layer {
    /// Everything but its properties and its content.
    pub settings: world::Layer,
    pub properties: Properties,
    pub content: Content,
}

pub enum Content {
    Group,
    Objects(Sort),
    /// Cell value *n* stands for `tiles[n - 1]`.
    Tiles {
        grid: Grid,
        tiles: Vec<LayerTile>,
        cells: Cells,
    },
    Image {
        picture: Arc<PictureRef>,
        bounds: Rect,
        repeat: [bool; 2],
        clip: Option<Rect>,
    },
}

#[derive(Default)]
pub struct LayerTile {
    /// Everything but what the fields below give.
    pub settings: world::Tile,
    pub picture: Option<Arc<PictureRef>>,
    pub frames: Vec<Frame>,
    pub properties: Properties,
    pub shapes: Vec<(TileShape, Properties)>,
}

/// A frame of an animated tile.
#[derive(Clone)]
pub struct Frame {
    pub picture: Arc<PictureRef>,
    pub ms: u32,
    /// Its place in a cell, if that is not its tile's.
    pub transform: Option<Transform>,
}

/// How an object's picture is drawn.
#[derive(Clone)]
pub struct Appearance {
    /// Whether the object itself is hidden, whatever its layer is.
    pub is_hidden: bool,
    pub opacity: f64,
    pub fit: Option<Fit>,
    pub frames: Vec<Frame>,
}

impl Default for Appearance {
    fn default() -> Self {
        Self { is_hidden: false, opacity: 1.0, fit: None, frames: Vec::new() }
    }
}
