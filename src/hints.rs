//! Hints that several commands give.

use assetc_pipeline::hints::suggest;
use assetc_runtime::index::Index;

/// Suggests the sprite or animation whose name is closest to a misspelt one.
pub fn suggest_sprite(name: &str, index: &Index) -> String {
    suggest(name, index.sprites.keys().chain(index.animations.keys()).map(String::as_str))
}
