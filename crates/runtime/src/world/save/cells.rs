//! Reading and changing the cells of a save's tile layers.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::changed_layer::{ChangedLayer, Content, FIRST_ORPHAN, StoredLayer};
use super::encoding::malformed;
use super::matching::LayerFingerprint;
use super::{Error, Save};
use crate::world::layer_cells::LayerCells;
use crate::world::{Cell, CellRange, Collider, Layer, Rect, Result, Tile, cells, colliders};

impl Save<'_> {
    /// Works like [`World::cells`](crate::world::World::cells), with the save's changes.
    pub fn cells<'s>(
        &'s self,
        layer: &'s Layer,
        area: Rect,
    ) -> impl Iterator<Item = Result<Cell<'s>>> {
        cells::in_area(self.changed_cells(layer), area)
    }

    /// Returns the top tile in a cell of a layer, or else its IntGrid value.
    pub fn tile_at<'s>(
        &'s self,
        layer: &'s Layer,
        column: i32,
        row: i32,
    ) -> Result<Option<&'s Tile>> {
        cells::tile_at(self.changed_cells(layer), [column, row])
    }

    /// Returns the IntGrid value in a cell of a layer, or 0 if it has none.
    pub fn value_at(&self, layer: &Layer, column: i32, row: i32) -> Result<i64> {
        cells::value_at(self.changed_cells(layer), [column, row])
    }

    /// Works like [`World::colliders`](crate::world::World::colliders), with the save's changes.
    pub fn colliders<'s>(&'s self, layer: &'s Layer, area: Rect) -> Result<Vec<Collider<'s>>> {
        colliders::in_area(self.changed_cells(layer), area)
    }

    /// Replaces all that is in a cell of the layer with this number. `None` empties the cell.
    ///
    /// A sprite that the world uses as a tile brings its class, properties, shapes and animation.
    pub fn set_tile(
        &mut self,
        layer: usize,
        column: i32,
        row: i32,
        sprite: Option<&str>,
    ) -> Result<()> {
        self.set_cell(layer, column, row, sprite, 0)
    }

    /// Works like [`Self::set_tile`], and also gives the cell an IntGrid value, unless that is 0.
    pub fn set_cell(
        &mut self,
        layer: usize,
        column: i32,
        row: i32,
        sprite: Option<&str>,
        value: i64,
    ) -> Result<()> {
        self.check_writable()?;
        let cell = [column, row];
        if !(CellRange { min: cell, max: cell }).is_within_limit() {
            let message = format!("the cell {column},{row} is out of range");
            return Err(Error::invalid(
                message,
                "keep the column and the row within 536,870,912 of 0",
            ));
        }
        self.changed_layers()?;
        let sprites = self.current().sprites()?.clone();
        if let Some(name) =
            sprite.filter(|name| sprites.get(name).is_some_and(|info| info.is_animation))
        {
            let hint = "give one of its frames, or the sprite of an animated tile";
            return Err(Error::invalid(
                format!("`{name}` is an animation, which a cell cannot hold"),
                hint,
            ));
        }
        let open = self.current_mut();
        let world = &*open.world;
        let found = world.layers()?.get(layer).and_then(|found| Some((found, found.tile_layer()?)));
        let Some((found, tiles)) = found else {
            return Err(Error::invalid(
                format!("layer {layer} is not a tile layer"),
                "give the number of one",
            ));
        };
        let changed = match open.layers.get_mut().expect("they were just read").entry(layer) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let print = LayerFingerprint::of(world, found, tiles)?;
                let stored = StoredLayer { print, palette: Vec::new(), chunks: BTreeMap::new() };
                entry.insert(ChangedLayer::new(stored, tiles, world, &sprites)?)
            }
        };
        changed.set(
            cell,
            Content { sprite: sprite.map(str::to_owned), value },
            tiles,
            world,
            &sprites,
        )
    }

    /// Returns the names of the layers whose cells the save has changed, and that a patch has removed.
    pub fn orphaned_layers(&self) -> Result<Vec<String>> {
        let (snapshot, section) = self.snapshot()?;
        let orphans = StoredLayer::read_all(&snapshot, section, false)?.split_off(&FIRST_ORPHAN);
        Ok(orphans.into_values().map(|layer| layer.print.name).collect())
    }

    #[inline]
    pub(crate) fn changed_cells<'s>(&'s self, layer: &'s Layer) -> Result<Option<LayerCells<'s>>> {
        let changes = self.changed_layers()?.get(&layer.number).map(|changed| &changed.cells);
        LayerCells::new(self.world(), layer, changes)
    }

    /// The changed cells are all read at first use, so that drawing them never waits for the file.
    fn changed_layers(&self) -> Result<&BTreeMap<usize, ChangedLayer>> {
        let open = self.current();
        if let Some(layers) = open.layers.get() {
            return Ok(layers);
        }
        let (snapshot, section) = self.snapshot()?;
        let mut layers = BTreeMap::new();
        for (number, stored) in StoredLayer::read_all(&snapshot, section, true)? {
            if number < FIRST_ORPHAN {
                let layer = open.world.layers()?.get(number as usize).and_then(Layer::tile_layer);
                let changed = ChangedLayer::new(
                    stored,
                    layer.ok_or_else(malformed)?,
                    &open.world,
                    open.sprites()?,
                )?;
                layers.insert(number as usize, changed);
            }
        }
        Ok(open.layers.get_or_init(|| layers))
    }
}
