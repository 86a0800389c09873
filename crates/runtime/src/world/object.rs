//! One object, from a world file or from a save.

use std::fmt;

use super::built::BuiltObject;
use super::format::Section;
#[cfg(feature = "saves")]
use super::save::Entry;
use super::{Details, Pose, Rect, Result, Shape, World};

/// An object in a world or a save. Its fields are read on demand, and it is cheap to clone.
#[derive(Clone)]
pub struct Object<'w>(pub(super) Storage<'w>);

#[derive(Clone)]
pub(super) enum Storage<'w> {
    Built(BuiltObject<'w>),
    #[cfg(feature = "saves")]
    Saved(Entry),
}

/// Calls the method of this name that both kinds of object have.
macro_rules! delegate {
    ($object:ident.$method:ident) => {
        match &$object.0 {
            Storage::Built(built) => built.$method(),
            #[cfg(feature = "saves")]
            Storage::Saved(entry) => entry.$method(),
        }
    };
}

impl Object<'_> {
    /// Returns the object's id, which is unique in the world.
    #[inline]
    pub fn id(&self) -> u64 {
        delegate!(self.id)
    }

    /// Returns the name of the object's sprite or animation, or `None` if it is only a shape.
    #[inline]
    pub fn sprite(&self) -> Option<&str> {
        delegate!(self.sprite)
    }

    /// Returns the position of the object's pivot.
    ///
    /// For a rectangle or an ellipse without a sprite, this is its minimum corner.
    #[inline]
    pub fn position(&self) -> [f64; 2] {
        delegate!(self.pose).position
    }

    /// Returns the object's axis-aligned bounding box.
    #[inline]
    pub fn bounds(&self) -> Rect {
        delegate!(self.bounds)
    }

    /// Returns the object's rotation about its position, in degrees clockwise on the screen.
    #[inline]
    pub fn rotation(&self) -> f64 {
        delegate!(self.pose).rotation
    }

    /// Returns the object's scale along x and y.
    ///
    /// For a rectangle or an ellipse without a sprite, this is its size.
    #[inline]
    pub fn scale(&self) -> [f64; 2] {
        delegate!(self.pose).scale
    }

    /// Returns whether the sprite is mirrored within its frame, horizontally and vertically.
    #[inline]
    pub fn flip(&self) -> [bool; 2] {
        delegate!(self.flip)
    }

    /// Returns the object's shape, which is a rectangle for a sprite.
    pub fn shape(&self) -> Shape {
        delegate!(self.shape)
    }

    /// Returns the object's layer, if it was given one.
    #[inline]
    pub fn layer(&self) -> Option<&str> {
        delegate!(self.layer)
    }

    /// Returns the path of the file that placed the object, relative to the manifest.
    ///
    /// The path is empty for an object that was inserted at run time.
    pub fn source(&self) -> &str {
        delegate!(self.source).unwrap_or_default()
    }

    /// Reads the object's name, points and properties.
    ///
    /// They are stored in blocks that a search does not touch, so reading them can fail.
    pub fn details(&self) -> Result<Details<'_>> {
        delegate!(self.details)
    }

    #[inline]
    pub(crate) fn pose(&self) -> Pose {
        delegate!(self.pose)
    }

    /// Returns true unless a save has inserted or changed the object.
    pub(crate) fn is_built(&self) -> bool {
        matches!(self.0, Storage::Built(_))
    }

    /// Returns the object as it was built, if a level editor may have placed it in `world`.
    #[inline]
    pub(crate) fn original<'w>(&'w self, world: &'w World<'w>) -> Result<Option<BuiltObject<'w>>> {
        if world.header.section(Section::Draw).is_empty() {
            return Ok(None);
        }
        match &self.0 {
            Storage::Built(built) => Ok(Some(*built)),
            #[cfg(feature = "saves")]
            Storage::Saved(entry) => world.find(entry.id()),
        }
    }
}

impl<'w> From<BuiltObject<'w>> for Object<'w> {
    #[inline]
    fn from(built: BuiltObject<'w>) -> Self {
        Self(Storage::Built(built))
    }
}

impl fmt::Debug for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Object");
        fields.field("id", &self.id()).field("sprite", &self.sprite());
        fields.field("position", &self.position()).finish_non_exhaustive()
    }
}
