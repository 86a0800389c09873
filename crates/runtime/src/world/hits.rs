//! Filters for the results of any search.

use super::{Object, Result};

/// A search result: an object, or an object with its distance.
pub trait Hit<'w> {
    /// Returns the object that was found.
    fn object(&self) -> &Object<'w>;
}

impl<'w> Hit<'w> for Object<'w> {
    #[inline]
    fn object(&self) -> &Self {
        self
    }
}

impl<'w> Hit<'w> for (Object<'w>, f64) {
    #[inline]
    fn object(&self) -> &Object<'w> {
        &self.0
    }
}

/// Filters for the results of any search of a world or a save. Errors pass through them.
///
/// ```
/// # use assetc_runtime as assetc;
/// # std::env::set_current_dir("../../tests/data/format-1").unwrap();
/// use assetc::world::{Hits, World};
///
/// let world = World::open("output/yard.world")?;
/// let nearest = world.nearest(0.0, 0.0).up_to(500.0).with_sprite("crate").next().transpose()?;
/// assert!(nearest.is_some());
/// # Ok::<(), assetc::world::Error>(())
/// ```
pub trait Hits<'w, H: Hit<'w>>: Iterator<Item = Result<H>> + Sized {
    /// Keeps only the objects for which `passes` returns true.
    fn only(self, mut passes: impl FnMut(&Object<'w>) -> bool) -> impl Hits<'w, H> {
        self.filter(move |hit| hit.as_ref().map_or(true, |hit| passes(hit.object())))
    }

    /// Keeps only the objects that have this sprite or animation.
    fn with_sprite(self, sprite: &str) -> impl Hits<'w, H> {
        self.only(move |object| object.sprite() == Some(sprite))
    }

    /// Keeps only the objects on this layer.
    fn on_layer(self, layer: &str) -> impl Hits<'w, H> {
        self.only(move |object| object.layer() == Some(layer))
    }
}

impl<'w, H: Hit<'w>, I: Iterator<Item = Result<H>>> Hits<'w, H> for I {}

pub(super) fn within<'w>(
    hits: impl Hits<'w, Object<'w>>,
    x: f64,
    y: f64,
    radius: f64,
) -> impl Hits<'w, Object<'w>> {
    hits.only(move |object| object.bounds().distance_to(x, y) <= radius)
}
