//! An object that is stored in the world file.

use super::format::{DrawRecord, FAN_OUT, Kind, Leaf};
use super::geometry::Pose;
use super::{Details, Rect, Result, Shape, World};

#[derive(Clone, Copy)]
pub struct BuiltObject<'w> {
    pub world: &'w World<'w>,
    pub leaf: Leaf<'w>,
    /// The object's number in the order of the file.
    pub slot: u32,
}

impl<'w> BuiltObject<'w> {
    #[inline]
    fn index_in_leaf(&self) -> usize {
        self.slot as usize % FAN_OUT
    }

    #[inline]
    pub fn id(&self) -> u64 {
        self.leaf.id(self.index_in_leaf())
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.world.checked_kind(self.leaf.kind(self.index_in_leaf()))
    }

    #[inline]
    pub fn pose(&self) -> Pose {
        self.leaf.pose(self.index_in_leaf(), self.world.header.columns)
    }

    #[inline]
    pub fn bounds(&self) -> Rect {
        let kind = self.kind();
        self.pose().bounds(kind.shape, &kind.frame, self.world.y_axis())
    }

    #[inline]
    pub fn shape(&self) -> Shape {
        self.kind().shape
    }

    #[inline]
    pub fn flip(&self) -> [bool; 2] {
        self.kind().flip
    }

    #[inline]
    pub fn sprite(&self) -> Option<&'w str> {
        self.world.name_at(self.kind().sprite)
    }

    #[inline]
    pub fn layer(&self) -> Option<&'w str> {
        self.world.name_at(self.kind().layer)
    }

    pub fn source(&self) -> Option<&'w str> {
        self.world.name_at(self.kind().source)
    }

    /// Returns how the object is drawn, if a level editor placed it.
    #[inline]
    pub fn draw_record(&self) -> Result<Option<DrawRecord>> {
        self.world.draw_record(self.slot)
    }

    pub fn details(&self) -> Result<Details<'w>> {
        let offset = self.leaf.details(self.index_in_leaf(), self.world.header.columns);
        Details::read(self.world.details(offset)?)
    }
}
