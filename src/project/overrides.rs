//! Which `[sprite."…"]` tables apply to which sprites.

use super::animations::{self, Clips};
use super::discover::Found;
use super::pattern::{self, WILDCARDS};

/// Adds to each sprite the overrides that apply to it, weakest first: globs as they are written,
/// then its animation's, then its own. Sets `is_used` for each that applies to any.
pub fn apply(keys: &[&str], found: &mut [Found], tags: &Clips, is_used: &mut [bool]) {
    let place = |id: &str| found.binary_search_by_key(&id, |sprite| &sprite.id).ok();
    let numbered = std::cell::LazyCell::new(|| {
        animations::group(found.iter().map(|sprite| &*sprite.id).zip(0..))
    });
    let targets = |(number, &key): (usize, &&str)| match place(key) {
        Some(sprite) => (2, number, vec![sprite]),
        None if !key.contains(WILDCARDS) => {
            let tagged =
                tags.get(key).map(|clip| clip.frames.iter().filter_map(|id| place(id)).collect());
            (1, number, tagged.or_else(|| numbered.get(key).cloned()).unwrap_or_default())
        }
        None => {
            // Ids are sorted, so only those that start as the glob does need to be tried.
            let start = key.split(WILDCARDS).next().unwrap_or_default();
            let first = found.partition_point(|sprite| *sprite.id < *start);
            let alike =
                (first..found.len()).take_while(|&sprite| found[sprite].id.starts_with(start));
            let glob = pattern::glob(key, true);
            let matches =
                |&sprite: &usize| glob.as_ref().is_ok_and(|glob| glob.is_match(&found[sprite].id));
            (0, number, alike.filter(matches).collect())
        }
    };
    let mut overrides: Vec<(u8, usize, Vec<usize>)> =
        keys.iter().enumerate().map(targets).collect();
    overrides.sort();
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
