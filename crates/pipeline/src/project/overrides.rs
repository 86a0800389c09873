//! Which `[sprite."…"]` tables apply to which sprites.

use std::cell::LazyCell;

use super::animations;
use super::animations::Clips;
use super::discover::Found;
use super::name_index::NameIndex;
use super::pattern::WILDCARDS;

/// Adds to each sprite the overrides that apply to it, weakest first: globs as they are written,
/// then its animation's, then its own. Sets `is_used` for each that applies to any.
pub fn apply(keys: &[&str], found: &mut [Found], clips: &Clips, is_used: &mut [bool]) {
    let place = |id: &str| found.binary_search_by_key(&id, |sprite| &sprite.id).ok();
    let loose = LazyCell::new(|| animations::loose(found, clips));
    let ids = LazyCell::new(|| NameIndex::new(found.iter().map(|sprite| &sprite.id)));
    let mut overrides = Vec::new();
    for (number, &key) in keys.iter().enumerate() {
        let (rank, sprites) = if let Some(sprite) = place(key) {
            (2, vec![sprite])
        } else if key.contains(WILDCARDS) {
            (0, ids.matching(key, true))
        } else if let Some(clip) = clips.get(key) {
            (1, clip.frames.iter().filter_map(|id| place(id)).collect())
        } else {
            (1, loose.get(key).cloned().unwrap_or_default())
        };
        overrides.push((rank, number, sprites));
    }
    overrides.sort();
    drop((loose, ids));
    for (_, number, sprites) in overrides {
        is_used[number] |= !sprites.is_empty();
        for sprite in sprites {
            let applied = &mut found[sprite].overrides;
            // One that the sprite has from its file keeps its rank.
            if !applied.contains(&number) {
                applied.push(number);
            }
        }
    }
}
