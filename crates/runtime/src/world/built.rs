//! An object as the world file has it.

use super::format::{FAN_OUT, Kind, Leaf};
use super::geometry::Pose;
use super::{Details, Rect, Result, Shape, World};

#[derive(Clone, Copy)]
pub struct Built<'w> {
    pub world: &'w World<'w>,
    pub leaf: Leaf<'w>,
    pub slot: u32,
}

impl<'w> Built<'w> {
    #[inline]
    fn lane(&self) -> usize {
        self.slot as usize % FAN_OUT
    }

    #[inline]
    pub fn id(&self) -> u64 {
        self.leaf.id(self.lane())
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.world.checked_kind(self.leaf.kind(self.lane()))
    }

    #[inline]
    pub fn pose(&self) -> Pose {
        self.leaf.pose(self.lane(), self.world.header.columns)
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

    pub fn details(&self) -> Result<Details<'w>> {
        let offset = self.leaf.details(self.lane(), self.world.header.columns);
        Details::read(self.world.details(offset)?)
    }
}
