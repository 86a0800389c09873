//! The draw list: the layers in order, and what is kept between frames.

use rustc_hash::FxHashMap;

use super::canvas::{Canvas, LayerView};
use super::objects::{self, Item, Placed};
use super::tiles::TileCache;
use super::{Camera, Drawable, Quad, SpriteTable};
use crate::index::Index;
use crate::world::levels::LevelTable;
use crate::world::{Layer, LayerContent, Object, Rect, Result};

const DEFAULT_LIMIT: usize = 1 << 22;

/// The quads of a view. Keep one for each camera, and [update](Self::update) it every frame.
///
/// Once its buffers have grown to fit a view of a [`World`](crate::world::World), an update
/// allocates nothing.
pub struct DrawList {
    sprites: SpriteTable,
    limit: usize,
    quads: Vec<Quad>,
    is_animated: bool,
    /// The hash of the world that the fields below are for.
    world: [u8; 32],
    /// The layers that the game has shown or hidden, by number.
    visibility: FxHashMap<usize, bool>,
    /// For each layer, its cache if it is in view.
    tile_caches: Vec<Option<Box<TileCache>>>,
    #[expect(clippy::vec_box, reason = "they move to and from `tile_caches` without allocating")]
    spare_caches: Vec<Box<TileCache>>,
    items: Vec<Item>,
    object_quads: Vec<Quad>,
}

/// One update's camera, with y down.
struct Frame<'a> {
    table: &'a LevelTable,
    camera: Camera,
    view: Rect,
    position: Option<[f64; 2]>,
    seconds: f64,
}

impl DrawList {
    /// Creates an empty list that draws with the sprites of an index.
    pub fn new(index: &Index) -> Self {
        Self {
            sprites: SpriteTable::new(index),
            limit: DEFAULT_LIMIT,
            quads: Vec::new(),
            is_animated: false,
            world: [0; 32],
            visibility: FxHashMap::default(),
            tile_caches: Vec::new(),
            spare_caches: Vec::new(),
            items: Vec::new(),
            object_quads: Vec::new(),
        }
    }

    /// Replaces the quads with those that a camera sees, `seconds` into every animation.
    ///
    /// After an error the list is empty.
    pub fn update(
        &mut self,
        source: &impl Drawable,
        camera: Camera,
        seconds: f64,
    ) -> Result<&[Quad]> {
        self.update_with(source, camera, seconds, |_| true)
    }

    /// Works like [`Self::update`], but draws only the objects for which `keep` returns true.
    pub fn update_with(
        &mut self,
        source: &impl Drawable,
        camera: Camera,
        seconds: f64,
        mut keep: impl FnMut(&Object<'_>) -> bool,
    ) -> Result<&[Quad]> {
        self.quads.clear();
        self.is_animated = false;
        let world = source.built_world();
        let table = world.level_table()?;
        if self.world != world.hash() || self.tile_caches.len() != table.layers.len() {
            self.world = world.hash();
            self.release_caches();
            self.tile_caches.resize_with(table.layers.len(), || None);
        }
        let y_axis = world.y_axis();
        let view = camera.view.for_y_axis(y_axis);
        let position = camera.position.map(|[x, y]| [x, y * y_axis.sign()]);
        let frame = Frame { table, camera, view, position, seconds };
        let drawn = self.find_objects(source, &frame, &mut keep);
        if let Err(error) = drawn.and_then(|()| self.draw_layers(source, &frame)) {
            self.quads.clear();
            self.release_caches();
            return Err(error);
        }
        Ok(&self.quads)
    }

    /// Returns the quads of the last update.
    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// Returns the sprites, by the numbers that quads give.
    pub fn sprites(&self) -> &SpriteTable {
        &self.sprites
    }

    /// Returns false if the last update would have given the same quads at any other time.
    pub fn is_animated(&self) -> bool {
        self.is_animated
    }

    /// Shows or hides the layer with this number, whatever the editor says.
    pub fn set_visible(&mut self, layer: usize, is_visible: bool) {
        self.visibility.insert(layer, is_visible);
    }

    /// Undoes every [`Self::set_visible`]. Call this before drawing another world.
    pub fn reset_visibility(&mut self) {
        self.visibility.clear();
    }

    /// Sets the most quads that a view may take before an update fails. The default is 4,194,304.
    pub fn set_limit(&mut self, quads: usize) {
        self.limit = quads;
    }

    fn release_caches(&mut self) {
        for slot in &mut self.tile_caches {
            release(slot, &mut self.spare_caches);
        }
    }

    fn find_objects(
        &mut self,
        source: &impl Drawable,
        frame: &Frame<'_>,
        keep: &mut impl FnMut(&Object<'_>) -> bool,
    ) -> Result<()> {
        let world = source.built_world();
        self.items.clear();
        self.object_quads.clear();
        if frame.view.size().into_iter().any(|side| side <= 0.0 || side.is_nan()) {
            return Ok(());
        }
        let mut canvas = frame.canvas(&self.sprites, &mut self.object_quads, self.limit);
        let is_shown = |layer: &Layer| frame.shows(layer, &self.visibility);
        // One search serves all the layers that scroll with the world. Each other needs its own.
        let scrolls_apart = |layer: &&Layer| frame.position.is_some() && layer.has_parallax();
        let apart =
            frame.table.layers.iter().filter(scrolls_apart).filter(|layer| {
                matches!(layer.content, LayerContent::Objects(_)) && is_shown(layer)
            });
        for searched in [None].into_iter().chain(apart.map(Some)) {
            if let Some(layer) = searched {
                canvas.view = LayerView::new(frame.view, frame.position, layer);
            }
            for object in source.objects_in(canvas.view.area.for_y_axis(world.y_axis())) {
                let object = object?;
                let Some(placed) = Placed::new(&object, world, frame.table)? else { continue };
                let number = |layer: Option<&Layer>| layer.map(|layer| layer.number);
                if number(placed.layer.filter(scrolls_apart)) == number(searched)
                    && !placed.is_hidden()
                    && placed.layer.is_none_or(is_shown)
                    && keep(&object)
                {
                    placed.draw(&mut canvas, &mut self.items)?;
                }
            }
        }
        self.is_animated |= canvas.is_animated;
        objects::sort(&mut self.items);
        Ok(())
    }

    fn draw_layers(&mut self, source: &impl Drawable, frame: &Frame<'_>) -> Result<()> {
        let world = source.built_world();
        let mut canvas = frame.canvas(&self.sprites, &mut self.quads, self.limit);
        let mut items = self.items.iter().peekable();
        for (layer, slot) in frame.table.layers.iter().zip(&mut self.tile_caches) {
            let is_shown = frame.shows(layer, &self.visibility);
            canvas.view = LayerView::new(frame.view, frame.position, layer);
            match &layer.content {
                LayerContent::Tiles(_) => {
                    let tiles = source.layer_cells(layer)?.expect("it is a tile layer");
                    let cells = tiles.reaching(canvas.view.area);
                    if is_shown && !cells.is_empty() {
                        let spare = || self.spare_caches.pop().unwrap_or_default();
                        slot.get_or_insert_with(spare).draw(layer, &tiles, cells, &mut canvas)?;
                    } else {
                        release(slot, &mut self.spare_caches);
                    }
                }
                LayerContent::Image(image) if is_shown => {
                    let like =
                        Quad::blank(layer.number, self.sprites.color(layer.tint, layer.opacity));
                    canvas.add_image(image, world.y_axis(), &like)?;
                }
                _ => {}
            }
            while let Some(item) = items.next_if(|item| item.layer == layer.number) {
                canvas.quads.extend_from_slice(&self.object_quads[item.quads.clone()]);
            }
        }
        for item in items {
            canvas.quads.extend_from_slice(&self.object_quads[item.quads.clone()]);
        }
        self.is_animated |= canvas.is_animated;
        canvas.check_room(0.0)
    }
}

#[expect(clippy::vec_box, reason = "see `spare_caches`")]
fn release(slot: &mut Option<Box<TileCache>>, spare: &mut Vec<Box<TileCache>>) {
    if let Some(mut cache) = slot.take() {
        cache.clear();
        spare.push(cache);
    }
}

impl Frame<'_> {
    fn canvas<'a>(
        &self,
        sprites: &'a SpriteTable,
        quads: &'a mut Vec<Quad>,
        limit: usize,
    ) -> Canvas<'a> {
        let view = LayerView { area: self.view, scale: 1.0 };
        Canvas { sprites, quads, limit, seconds: self.seconds, view, is_animated: false }
    }

    fn shows(&self, layer: &Layer, visibility: &FxHashMap<usize, bool>) -> bool {
        if let Some(level) = self.table.confining_level(layer, self.position.is_some())
            && !level.intersects(&self.camera.whole_view())
        {
            return false;
        }
        visibility.get(&layer.number).copied().unwrap_or(layer.visible)
    }
}
