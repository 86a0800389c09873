//! One object, from a world file or from a save.

use std::fmt;

use super::built::Built;
#[cfg(feature = "saves")]
use super::save::Entry;
use super::{Details, Rect, Result, Shape};

/// An object, read from where it lies as it is asked for. It is cheap to clone.
#[derive(Clone)]
pub struct Object<'w>(pub(super) Place<'w>);

#[derive(Clone)]
pub(super) enum Place<'w> {
    Built(Built<'w>),
    #[cfg(feature = "saves")]
    Saved(Entry),
}

/// Calls the method of this name that both kinds of object have.
macro_rules! ask {
    ($object:ident.$method:ident) => {
        match &$object.0 {
            Place::Built(built) => built.$method(),
            #[cfg(feature = "saves")]
            Place::Saved(entry) => entry.$method(),
        }
    };
}

impl Object<'_> {
    /// Its id, unique in the world.
    #[inline]
    pub fn id(&self) -> u64 {
        ask!(self.id)
    }

    /// Its sprite or animation, unless it is only a shape.
    #[inline]
    pub fn sprite(&self) -> Option<&str> {
        ask!(self.sprite)
    }

    /// Where its pivot stands. For a rectangle or an ellipse without a sprite, its least corner.
    #[inline]
    pub fn position(&self) -> [f64; 2] {
        ask!(self.pose).position
    }

    /// The box around it.
    #[inline]
    pub fn bounds(&self) -> Rect {
        ask!(self.bounds)
    }

    /// Degrees clockwise on the screen, about its position.
    #[inline]
    pub fn rotation(&self) -> f64 {
        ask!(self.pose).rotation
    }

    /// Its scale along x and y. For a rectangle or an ellipse without a sprite, its size.
    #[inline]
    pub fn scale(&self) -> [f64; 2] {
        ask!(self.pose).scale
    }

    /// Whether its picture is mirrored within its frame, left to right and top to bottom.
    #[inline]
    pub fn flip(&self) -> [bool; 2] {
        ask!(self.flip)
    }

    /// Its outline. A sprite's is a rectangle.
    pub fn shape(&self) -> Shape {
        ask!(self.shape)
    }

    /// Its layer, if it was given one.
    #[inline]
    pub fn layer(&self) -> Option<&str> {
        ask!(self.layer)
    }

    /// The file that placed it, relative to the manifest. Empty if it was made at run time.
    pub fn source(&self) -> &str {
        ask!(self.source).unwrap_or_default()
    }

    /// Its name, points and properties, which lie in blocks that a search does not touch.
    pub fn details(&self) -> Result<Details<'_>> {
        ask!(self.details)
    }
}

impl<'w> From<Built<'w>> for Object<'w> {
    #[inline]
    fn from(built: Built<'w>) -> Self {
        Self(Place::Built(built))
    }
}

impl fmt::Debug for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Object");
        fields.field("id", &self.id()).field("sprite", &self.sprite());
        fields.field("position", &self.position()).finish_non_exhaustive()
    }
}
