//! What earlier builds of a session made, so that the next can say what it changed.

use std::collections::BTreeMap;
use std::sync::Mutex;

use assetc_image::sprite::Outline;
use assetc_runtime::index::Borders;
use assetc_runtime::material::Material;
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use crate::build::steps::atlases::Atlas;
use crate::build::steps::sprites::BakedSprite;
use crate::build::steps::worlds::Built;
use crate::build::{Changed, PageId};
use crate::cache::Digest;
use crate::project::Sprite;

/// More repaints than this in one build are a checkout, not an artist at work, and can wait for their pages.
pub const MAX_REPAINTS: usize = 64;

/// A sprite whose tile has changed, told as soon as the tile is ready.
pub struct Repaint {
    pub id: String,
    pub now: Texels,
    pub before: Option<Texels>,
    /// The layout of `now`'s material.
    pub material: Material,
}

pub struct Texels {
    pub digest: Digest,
    pub outline: Outline,
    /// Colour, and then material if the sprite has any.
    pub bytes: Vec<u8>,
}

pub type OnRepaint = Box<dyn Fn(Repaint) + Send + Sync>;

pub struct History {
    on_repaint: Option<OnRepaint>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// The latest tile of each sprite, published or not.
    tiles: FxHashMap<String, BakedSprite>,
    builds: usize,
    repaints: usize,
    /// The sprites that have been told of since the last good build.
    told: FxHashSet<String>,
    published: Option<Published>,
}

#[derive(Default)]
struct Published {
    sprites: BTreeMap<String, (BakedSprite, [f64; 2], Option<Borders>)>,
    pages: BTreeMap<PageId, Vec<Digest>>,
    worlds: BTreeMap<String, Digest>,
}

impl History {
    pub fn new(on_repaint: Option<OnRepaint>) -> Self {
        Self { on_repaint, seen: Mutex::default() }
    }

    fn seen(&self) -> std::sync::MutexGuard<'_, Seen> {
        self.seen.lock().expect("nothing panics with the lock")
    }

    pub(in crate::build) fn begin(&self) {
        let mut seen = self.seen();
        (seen.builds, seen.repaints) = (seen.builds + 1, 0);
    }

    pub(in crate::build) fn published_tile(&self, id: &str) -> Option<BakedSprite> {
        Some(self.seen().published.as_ref()?.sprites.get(id)?.0)
    }

    pub(in crate::build) fn saw_tile(
        &self,
        context: &Context<'_>,
        sprite: &Sprite,
        tile: BakedSprite,
    ) {
        let Some(on_repaint) = &self.on_repaint else { return };
        let mut seen = self.seen();
        if seen.tiles.get(&sprite.id) == Some(&tile) {
            return;
        }
        let before = seen.tiles.insert(sprite.id.clone(), tile);
        seen.repaints += 1;
        // To the first build every tile is new. A tile that is on show must never be left behind.
        let is_wanted =
            (seen.builds > 1 && seen.repaints <= MAX_REPAINTS) || seen.told.contains(&sprite.id);
        seen.told.extend(is_wanted.then(|| sprite.id.clone()));
        drop(seen);
        let texels = |BakedSprite { outline, texels, .. }| {
            Some(Texels { digest: texels, outline, bytes: context.store.get(texels).ok()? })
        };
        if let Some(now) = is_wanted.then_some(tile).and_then(texels) {
            on_repaint(Repaint {
                id: sprite.id.clone(),
                now,
                before: before.and_then(texels),
                material: context.project.material.clone(),
            });
        }
    }

    pub(in crate::build) fn published<'a>(
        &self,
        atlases: &[Atlas<'_>],
        worlds: impl Iterator<Item = (&'a str, &'a Built)>,
    ) -> Changed {
        let look = |sprite: &Sprite, tile| {
            (tile, sprite.style.pivot, sprite.style.borders.as_ref().map(|(borders, _)| *borders))
        };
        let sprites = atlases.iter().flat_map(|atlas| &atlas.sprites);
        let pages = atlases.iter().flat_map(|atlas| {
            atlas.textures.iter().enumerate().map(|(page, textures)| {
                (
                    PageId { atlas: atlas.name.to_owned(), page },
                    textures.output.iter().map(|file| file.digest).collect(),
                )
            })
        });
        let now = Published {
            sprites: sprites
                .map(|(sprite, tile, _)| (sprite.id.clone(), look(sprite, *tile)))
                .collect(),
            pages: pages.collect(),
            worlds: worlds.map(|(name, built)| (name.to_owned(), built.content.digest)).collect(),
        };
        let mut seen = self.seen();
        let last = seen.published.take().unwrap_or_default();
        let changed = Changed {
            sprites: differences(&last.sprites, &now.sprites),
            pages: differences(&last.pages, &now.pages),
            worlds: differences(&last.worlds, &now.worlds),
        };
        for removed in changed.sprites.iter().filter(|id| !now.sprites.contains_key(*id)) {
            seen.tiles.remove(removed);
        }
        seen.published = Some(now);
        seen.told.clear();
        changed
    }
}

/// The keys that were added, changed or removed.
fn differences<K: Ord + Clone, V: PartialEq>(old: &BTreeMap<K, V>, new: &BTreeMap<K, V>) -> Vec<K> {
    let (mut old, mut keys) = (old.iter().peekable(), Vec::new());
    for (key, value) in new {
        while let Some((removed, _)) = old.next_if(|(other, _)| *other < key) {
            keys.push(removed.clone());
        }
        if old.next_if(|(other, _)| *other == key).is_none_or(|(_, before)| before != value) {
            keys.push(key.clone());
        }
    }
    keys.extend(old.map(|(removed, _)| removed.clone()));
    keys
}
