//! A check of every byte of a world file, and of everything that a search relies on.

use super::format::{FAN_OUT, NO_NAME, children, quantize};
use super::{DERIVED_IDS, Error, GIVEN_IDS, Layer, Rect, Result, World, chunk};

impl World<'_> {
    /// Checks the whole file: every block against its checksum, every box of the tree against the
    /// objects under it, and every id, name, property and cell.
    pub fn verify(&self) -> Result<()> {
        self.blocks.check_all()?;
        self.names()?;
        self.verify_cells()?;
        if let Some(bounds) = self.bounds() {
            self.verify_node(self.tree.root_level, 0, &bounds)?;
        }
        let mut previous = None;
        for rank in 0..self.len() {
            let id = self.id_in(self.slot_by_rank(rank)?)?;
            require(previous < Some(id), "its ids are out of order")?;
            require(GIVEN_IDS.contains(&id) || DERIVED_IDS.contains(&id), "an id is out of range")?;
            previous = Some(id);
        }
        Ok(())
    }

    fn verify_cells(&self) -> Result<()> {
        let mut cells = Vec::new();
        for layer in self.layers()?.iter().filter_map(Layer::tile_layer) {
            self.visit_chunks(layer, layer.range.chunks(), |_, bytes| {
                cells.clear();
                chunk::decode(bytes, layer.tiles.len(), &mut cells).map(drop)
            })?;
        }
        Ok(())
    }

    fn verify_node(&self, level: usize, index: usize, bounds: &Rect) -> Result<()> {
        let mut around = Rect::EMPTY;
        if level == 0 {
            for slot in children(index, self.len()) {
                around = around.union(self.verify_object(slot, bounds)?);
            }
        } else {
            for child in children(index, self.tree.counts[level - 1]) {
                let child_bounds = self.node(level, index)?.child(child % FAN_OUT);
                self.verify_node(level - 1, child, &child_bounds)?;
                around = around.union(child_bounds);
            }
        }
        require(around == *bounds, "a box of its tree does not fit what is under it")
    }

    fn verify_object(&self, slot: usize, leaf_bounds: &Rect) -> Result<Rect> {
        let object = self.built(slot)?;
        object.details()?;
        if let Some(record) = self.draw_record(object.slot)? {
            self.level_table()?.style(record.style)?;
        }
        let kind = object.kind();
        let known = |name: u32| name == NO_NAME || self.name_at(name).is_some();
        require(
            [kind.sprite, kind.layer, kind.source].into_iter().all(known),
            "a name is missing",
        )?;

        let stored = self.leaf(slot / FAN_OUT)?.grid().map(|edges| edges[slot % FAN_OUT]);
        let bounds = object.bounds();
        require(stored == quantize(leaf_bounds, &bounds), "a leaf does not fit its objects")?;
        let before = self.id_in(slot.saturating_sub(1))?;
        require(slot.is_multiple_of(FAN_OUT) || before < object.id(), "a leaf is out of order")?;
        Ok(bounds)
    }
}

pub(super) fn require(condition: bool, message: &'static str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Malformed(message)) }
}
