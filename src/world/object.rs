//! One object of a world.

use std::fmt;

use super::format::{KIND_SIZE, Kind, Record};
use super::geometry::Pose;
use super::{Details, Rect, Result, Shape, World};

/// An object, read straight from the world file. It is cheap to copy.
#[derive(Clone, Copy)]
pub struct Object<'w> {
    pub(super) world: &'w World,
    pub(super) record: Record<'w>,
    pub(super) kind: &'w [u8; KIND_SIZE],
}

impl<'w> Object<'w> {
    /// Its id, unique in the world.
    #[inline]
    pub fn id(&self) -> u64 {
        self.record.id()
    }

    /// Its sprite or animation, unless it is only a shape.
    #[inline]
    pub fn sprite(&self) -> Option<&'w str> {
        self.world.name_at(self.kind().sprite)
    }

    /// Where its pivot stands. For a rectangle or an ellipse without a sprite, its least corner.
    #[inline]
    pub fn position(&self) -> [f64; 2] {
        self.pose().position
    }

    /// The box around it.
    #[inline]
    pub fn bounds(&self) -> Rect {
        let kind = self.kind();
        self.pose().bounds(kind.shape, &kind.frame, self.world.y_axis())
    }

    /// Degrees clockwise on the screen, about its position.
    #[inline]
    pub fn rotation(&self) -> f64 {
        self.pose().rotation
    }

    /// Its scale along x and y. For a rectangle or an ellipse without a sprite, its size.
    #[inline]
    pub fn scale(&self) -> [f64; 2] {
        self.pose().scale
    }

    /// Whether its picture is mirrored within its frame, left to right and top to bottom.
    #[inline]
    pub fn flip(&self) -> [bool; 2] {
        self.kind().flip
    }

    /// Its outline. A sprite's is a rectangle.
    pub fn shape(&self) -> Shape {
        self.kind().shape
    }

    /// Its layer, if it was given one.
    #[inline]
    pub fn layer(&self) -> Option<&'w str> {
        self.world.name_at(self.kind().layer)
    }

    /// The file that placed it, relative to the manifest.
    pub fn source(&self) -> &'w str {
        self.world.name_at(self.kind().source).unwrap_or_default()
    }

    /// Its name, points and properties, which lie in blocks that a search does not touch.
    pub fn details(&self) -> Result<Details<'w>> {
        self.world.details(self.record.details(self.world.header.columns))
    }

    #[inline]
    pub(super) fn kind(&self) -> Kind {
        Kind::read(self.kind)
    }

    #[inline]
    fn pose(&self) -> Pose {
        self.record.pose(self.world.header.columns)
    }
}

impl fmt::Debug for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Object");
        fields.field("id", &self.id()).field("sprite", &self.sprite());
        fields.field("position", &self.position()).finish_non_exhaustive()
    }
}
