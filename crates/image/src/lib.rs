//! The pure image stages of assetc. Nothing here knows of paths, the clock or the cache, and each
//! stage gives the same bytes on any processor.
//!
//! Source layers become a trimmed [`sprite`], sprites get their places in an [`atlas`], and a page's
//! texels become a [`texture`] file. This crate is a part of `assetc`, and has no stable interface.

pub mod atlas;
pub mod sprite;
pub mod texture;
