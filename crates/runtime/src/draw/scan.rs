//! Visiting every picture that a part of a world shows, with where it is and without drawing it.
//!
//! Hidden layers and objects count, since a game may show them at any time. So do all the frames
//! of an animation.

use rustc_hash::FxHashMap;

use super::canvas::LayerView;
use super::objects::Placed;
use super::{Camera, Drawable};
use crate::index::Index;
use crate::world::chunk::{Plane, SIDE};
use crate::world::layer_cells::LayerCells;
use crate::world::{ImageLayer, Layer, LayerContent, Rect, Result, YAxis};

/// What to report for the name of each sprite or animation, such as its pages. Others are skipped.
pub type Numbers = FxHashMap<Box<str>, Vec<u32>>;

/// Returns the numbers of the pages of each sprite and animation.
pub fn pages_by_name(index: &Index) -> Numbers {
    let numbers = FxHashMap::from_iter(index.page_names().zip(0..));
    let page_of = |id: &String| {
        let sprite = index.sprites.get(id)?;
        numbers.get(&(&*sprite.atlas, sprite.page)).copied()
    };
    let mut pages = Numbers::default();
    for (name, animation) in &index.animations {
        let mut own = Vec::from_iter(animation.frames.iter().filter_map(page_of));
        own.sort_unstable();
        own.dedup();
        pages.insert(name.as_str().into(), own);
    }
    // A sprite wins over an animation of the same name.
    for id in index.sprites.keys() {
        pages.insert(id.as_str().into(), Vec::from_iter(page_of(id)));
    }
    pages
}

/// Is told of each picture whose bounds overlap or touch the area of its layer. Both have y down.
pub trait Visitor {
    /// Returns the part of a layer to search, if any. `None` stands for objects without parallax.
    fn area(&self, layer: Option<&Layer>) -> Option<Rect>;
    fn visit(&mut self, number: u32, bounds: &Rect, layer: Option<&Layer>);
    /// Returns true if the scan may stop early.
    fn is_done(&self) -> bool {
        false
    }
}

/// Returns the part of a layer that a camera sees, with y down.
pub fn area_in_view(camera: Camera, y_axis: YAxis, layer: Option<&Layer>) -> Rect {
    let view = camera.view.for_y_axis(y_axis);
    let position = camera.position.map(|[x, y]| [x, y * y_axis.sign()]);
    layer.map_or(view, |layer| LayerView::new(view, position, layer).area)
}

pub fn scan(source: &impl Drawable, numbers: &Numbers, visitor: &mut impl Visitor) -> Result<()> {
    let world = source.built_world();
    scan_objects(source, None, numbers, visitor)?;
    for layer in &world.level_table()?.layers {
        let Some(area) = visitor.area(Some(layer)) else { continue };
        match &layer.content {
            LayerContent::Objects(_) if layer.has_parallax() => {
                scan_objects(source, Some(layer), numbers, visitor)?;
            }
            LayerContent::Tiles(_) => {
                let cells = source.layer_cells(layer)?.expect("it is a tile layer");
                scan_cells(layer, &cells, area, numbers, visitor)?;
            }
            LayerContent::Image(image) => {
                let bounds = covered_by(image).for_y_axis(world.y_axis());
                if bounds.intersects(&area) {
                    for &number in numbers.get(&*image.sprite).into_iter().flatten() {
                        visitor.visit(number, &bounds, Some(layer));
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Visits the objects of one layer that has parallax, or else of all the other layers.
fn scan_objects(
    source: &impl Drawable,
    parallax_layer: Option<&Layer>,
    numbers: &Numbers,
    visitor: &mut impl Visitor,
) -> Result<()> {
    let world = source.built_world();
    let table = world.level_table()?;
    let Some(area) = visitor.area(parallax_layer) else { return Ok(()) };
    let searched = parallax_layer.map(|layer| layer.number);
    for object in source.objects_in(area.for_y_axis(world.y_axis())) {
        if visitor.is_done() {
            break;
        }
        let object = object?;
        let Some(placed) = Placed::new(&object, world, table)? else { continue };
        let apart = placed.layer.filter(|layer| layer.has_parallax());
        if apart.map(|layer| layer.number) != searched {
            continue;
        }
        let bounds = object.bounds().for_y_axis(world.y_axis());
        let frames = placed.frames.iter().map(|frame| &*frame.sprite);
        for name in frames.chain([placed.sprite]) {
            for &number in numbers.get(name).into_iter().flatten() {
                visitor.visit(number, &bounds, placed.layer);
            }
        }
    }
    Ok(())
}

/// What a cell value shows, and where that is relative to the cell's top left.
#[derive(Clone)]
struct CellPicture {
    numbers: Vec<u32>,
    bounds: Rect,
}

impl CellPicture {
    fn new(cells: &LayerCells<'_>, value: u32, numbers: &Numbers) -> Self {
        let mut picture = Self { numbers: Vec::new(), bounds: Rect::EMPTY };
        if let Some(tile) = cells.tile(value as usize) {
            picture.numbers.extend(tile.sprites().filter_map(|id| numbers.get(id)).flatten());
            picture.numbers.sort_unstable();
            picture.numbers.dedup();
            picture.bounds = tile.drawn_bounds();
        }
        picture
    }
}

fn scan_cells(
    layer: &Layer,
    cells: &LayerCells<'_>,
    area: Rect,
    numbers: &Numbers,
    visitor: &mut impl Visitor,
) -> Result<()> {
    let range = cells.reaching(area);
    if range.is_empty() {
        return Ok(());
    }
    let grid = &cells.layer.grid;
    let mut pictures: Vec<Option<CellPicture>> = vec![None; cells.max_value() + 1];
    let mut planes: Vec<Plane> = Vec::new();
    cells.visit_chunks(range.chunks(), |chunk, bytes| {
        if visitor.is_done() {
            return Ok(());
        }
        planes.clear();
        cells.decode(chunk, bytes, &mut planes)?;
        for plane in &planes {
            for (&value, index) in plane.iter().zip(0..) {
                if value == 0 {
                    continue;
                }
                let picture = pictures[value as usize]
                    .get_or_insert_with(|| CellPicture::new(cells, value, numbers));
                let column = chunk[0] * SIDE + index % SIDE;
                let row = chunk[1] * SIDE + index / SIDE;
                let bounds = picture.bounds.moved_by(grid.top_left(column, row));
                if bounds.intersects(&area) {
                    for &number in &picture.numbers {
                        visitor.visit(number, &bounds, Some(layer));
                    }
                }
            }
        }
        Ok(())
    })
}

/// Returns the part of the world that an image layer covers, with all its repeats.
fn covered_by(image: &ImageLayer) -> Rect {
    let mut edges = image.bounds.edges();
    for axis in 0..2 {
        if image.repeat[axis] {
            edges[axis] = f64::MIN;
            edges[axis + 2] = f64::MAX;
        }
    }
    Rect::from_edges(edges).intersection(&image.clip.unwrap_or(Rect::EVERYWHERE))
}
