//! Which `[sprite."…"]` tables apply to which sprites.

use std::cell::LazyCell;

use super::animations;
use super::animations::Clips;
use super::discover::FoundSprite;
use super::name_index::NameIndex;
use super::pattern::WILDCARDS;

/// Adds to each sprite the overrides that apply to it, weakest first: globs as they are written,
/// then its animation's, then its own. Sets `is_used` for each that applies to any.
pub fn apply(keys: &[&str], found: &mut [FoundSprite], clips: &Clips, is_used: &mut [bool]) {
    let index_of = |id: &str| found.binary_search_by_key(&id, |sprite| &sprite.id).ok();
    let sequences = LazyCell::new(|| animations::sequences(found, clips));
    let ids = LazyCell::new(|| NameIndex::new(found.iter().map(|sprite| &sprite.id)));
    let mut overrides = Vec::new();
    for (index, &key) in keys.iter().enumerate() {
        let (priority, sprites) = if let Some(sprite) = index_of(key) {
            (2, vec![sprite])
        } else if key.contains(WILDCARDS) {
            (0, ids.matching(key, true))
        } else if let Some(clip) = clips.get(key) {
            (1, clip.frames.iter().filter_map(|id| index_of(id)).collect())
        } else {
            (1, sequences.get(key).cloned().unwrap_or_default())
        };
        overrides.push((priority, index, sprites));
    }
    overrides.sort();
    drop((sequences, ids));
    for (_, index, sprites) in overrides {
        is_used[index] |= !sprites.is_empty();
        for sprite in sprites {
            let applied = &mut found[sprite].overrides;
            // An override that already applies through the sprite's file keeps its position.
            if !applied.contains(&index) {
                applied.push(index);
            }
        }
    }
}
