//! What differs between two builds.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::{Index, Page, Sprite};
use assetc_runtime::world;
use assetc_runtime::world::{Object, World};
use serde::Serialize;

use super::pictures::{Decoded, Planes, before_and_after};
use super::shipped::Shipped;

#[derive(Serialize)]
pub struct Diff {
    pub same: bool,
    /// Those of the index's own fields that differ, such as `scale`.
    pub settings: Vec<&'static str>,
    pub sprites: Changes,
    /// Sprites that are the same but for their place on a page.
    pub moved: Vec<String>,
    pub animations: Changes,
    /// Each as `atlas/number`.
    pub pages: Changes,
    /// The objects of each world that differs.
    pub worlds: BTreeMap<String, ObjectCounts>,
    /// The files whose content is new, and their size as they are stored: what a patch must carry.
    pub patch_files: usize,
    pub patch_bytes: u64,
}

/// Names, and for each that has changed the ways in which it has.
#[derive(Default, Serialize)]
pub struct Changes {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub changed: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Serialize)]
pub struct ObjectCounts {
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
}

/// Is given a sprite's id and a PNG of it before and after.
pub type OnPicture<'a> = &'a mut dyn FnMut(&str, Vec<u8>) -> Result<(), Diagnostic>;

impl Changes {
    fn between<T>(
        old: &BTreeMap<String, T>,
        new: &BTreeMap<String, T>,
        ways: impl Fn(&T, &T) -> Vec<String>,
    ) -> Self {
        let only_in = |a: &BTreeMap<String, T>, b: &BTreeMap<String, T>| {
            a.keys().filter(|name| !b.contains_key(*name)).cloned().collect()
        };
        let changed =
            old.iter().filter_map(|(name, old)| Some((name.clone(), ways(old, new.get(name)?))));
        Self {
            added: only_in(new, old),
            removed: only_in(old, new),
            changed: changed.filter(|(_, ways)| !ways.is_empty()).collect(),
        }
    }
}

fn those<T: From<&'static str>, const N: usize>(tests: [(&'static str, bool); N]) -> Vec<T> {
    tests.into_iter().filter(|(_, differs)| *differs).map(|(name, _)| name.into()).collect()
}

pub fn diff(sides: [&Shipped; 2], on_picture: Option<OnPicture<'_>>) -> Result<Diff, Diagnostic> {
    let identities = |side: &Shipped| {
        let files = side.index.files().chain([assetc_runtime::index::FILE_NAME]);
        files
            .map(|name| Ok((name.to_owned(), side.identity(name)?)))
            .collect::<Result<BTreeMap<_, _>, Diagnostic>>()
    };
    let (files, [old, new]) =
        ([identities(sides[0])?, identities(sides[1])?], sides.map(|side| &side.index));
    let contents =
        |side: usize, page: &Page| Vec::from_iter(page.files().map(|name| files[side][name].0));
    let [old_pages, new_pages] = [0, 1].map(|side| {
        let pages =
            sides[side].index.atlases.iter().flat_map(|(name, atlas)| {
                atlas.pages.iter().enumerate().map(move |page| (name, page))
            });
        BTreeMap::from_iter(
            pages.map(|(name, (number, page))| (format!("{name}/{number}"), contents(side, page))),
        )
    });
    let mut known: BTreeSet<_> = files[0].values().map(|(hash, _)| hash.as_bytes()).collect();
    let mut patch = Vec::new();
    for (name, (hash, _)) in &files[1] {
        if known.insert(hash.as_bytes()) {
            patch.push(sides[1].stored_size(name)?);
        }
    }

    let mut sprites = Changes::between(&old.sprites, &new.sprites, |a, b| {
        let frame = |sprite: &Sprite| [sprite.frame_width, sprite.frame_height];
        those([
            ("frame", frame(a) != frame(b)),
            ("pivot", a.pivot != b.pivot),
            ("borders", a.borders != b.borders),
            ("boxes", a.boxes != b.boxes),
            ("mesh", a.mesh != b.mesh),
            ("atlas", a.atlas != b.atlas),
        ])
    });
    let is_kept = |a: &Sprite, b: &Sprite| {
        a == b && old_pages.get(&page_name(a)) == new_pages.get(&page_name(b))
    };
    compare_texels(sides, is_kept, &mut sprites, on_picture)?;
    let place = |sprite: &Sprite| (sprite.page, sprite.x, sprite.y, sprite.rotated);
    let has_moved = |(id, a): &(&String, &Sprite)| {
        !sprites.changed.contains_key(*id)
            && new.sprites.get(*id).is_some_and(|b| place(a) != place(b))
    };

    let mut worlds = BTreeMap::new();
    for name in BTreeSet::from_iter(old.worlds.keys().chain(new.worlds.keys())) {
        let file = |side: usize| sides[side].index.worlds.get(name).map(|world| &world.file);
        if file(0).map(|name| files[0][name]) != file(1).map(|name| files[1][name]) {
            let [a, b] =
                [0, 1].map(|side| file(side).map(|file| sides[side].world(file)).transpose());
            let counts = compare_objects([a?.as_ref(), b?.as_ref()]);
            worlds.insert(
                name.clone(),
                counts.map_err(|(side, error)| sides[side].error(name, &error))?,
            );
        }
    }
    Ok(Diff {
        same: files[0] == files[1],
        settings: those([
            ("scale", old.scale != new.scale),
            ("premultiplied", old.premultiplied != new.premultiplied),
            ("format", format(old).zip(format(new)).is_some_and(|(old, new)| old != new)),
            ("codec", old.codec != new.codec),
            ("mipmaps", old.mipmaps != new.mipmaps),
            ("material", old.material != new.material),
            ("exports", old.exports.keys().ne(new.exports.keys())),
        ]),
        moved: old.sprites.iter().filter(has_moved).map(|(id, _)| id.clone()).collect(),
        sprites,
        animations: Changes::between(&old.animations, &new.animations, |a, b| {
            those([
                ("frames", a.frames != b.frames),
                ("fps", a.fps != b.fps),
                ("durations", a.durations != b.durations),
                ("repeat", a.repeat != b.repeat),
            ])
        }),
        pages: Changes::between(&old_pages, &new_pages, |a, b| those([("files", a != b)])),
        worlds,
        patch_files: patch.len(),
        patch_bytes: patch.iter().sum(),
    })
}

fn format(index: &Index) -> Option<&str> {
    index.atlases.values().next()?.pages.first()?.color.rsplit('.').next()
}

fn page_name(sprite: &Sprite) -> String {
    format!("{}/{}", sprite.atlas, sprite.page)
}

/// Sprites are taken by their pair of pages, so that only two pages are decoded at a time.
fn compare_texels(
    sides: [&Shipped; 2],
    is_kept: impl Fn(&Sprite, &Sprite) -> bool,
    changes: &mut Changes,
    mut on_picture: Option<OnPicture<'_>>,
) -> Result<(), Diagnostic> {
    let ids = BTreeSet::from_iter(sides.iter().flat_map(|side| side.index.sprites.keys()));
    let mut pairs = Vec::from_iter(
        ids.into_iter().map(|id| (id, sides.map(|side| side.index.sprites.get(id)))),
    );
    pairs.retain(|(_, [a, b])| a.zip(*b).map_or(on_picture.is_some(), |(a, b)| !is_kept(a, b)));
    pairs.sort_by_cached_key(|(_, pair)| pair.map(|sprite| sprite.map(page_name)));
    let mut decoded: [Option<(String, Decoded)>; 2] = [None, None];
    for (id, pair) in pairs {
        let mut cut = |side: usize| -> Result<Option<Planes>, Diagnostic> {
            let (Some(sprite), shipped) = (pair[side], sides[side]) else { return Ok(None) };
            let astray = || {
                shipped
                    .error(assetc_runtime::index::FILE_NAME, &format!("`{id}` is not on its page"))
            };
            if decoded[side].as_ref().is_none_or(|(name, _)| *name != page_name(sprite)) {
                let page = shipped
                    .index
                    .atlases
                    .get(&sprite.atlas)
                    .and_then(|atlas| atlas.pages.get(sprite.page as usize));
                decoded[side] =
                    Some((page_name(sprite), Decoded::new(shipped, page.ok_or_else(astray)?)?));
            }
            decoded[side]
                .as_ref()
                .and_then(|(_, page)| page.cut(sprite))
                .map(Some)
                .ok_or_else(astray)
        };
        let planes = [cut(0)?, cut(1)?];
        let both @ [before, after] = [0, 1].map(|side| pair[side].zip(planes[side].as_ref()));
        if let Some(((a, old), (b, new))) = before.zip(after) {
            let outline =
                |sprite: &Sprite| [sprite.trim_x, sprite.trim_y, sprite.width, sprite.height];
            // A texture that only one side has is a setting of the whole page.
            let differs = |what: &&String| {
                new.get(*what)
                    .is_some_and(|texels| outline(a) != outline(b) || *texels != old[*what])
            };
            let repainted: Vec<_> = old.keys().filter(differs).cloned().collect();
            if repainted.is_empty() {
                continue;
            }
            changes.changed.entry(id.clone()).or_default().extend(repainted);
        }
        on_picture.iter_mut().try_for_each(|on_picture| on_picture(id, before_and_after(both)))?;
    }
    Ok(())
}

/// An error comes with the side that has it.
fn compare_objects(worlds: [Option<&World<'_>>; 2]) -> Result<ObjectCounts, (usize, world::Error)> {
    let (mut lists, mut counts) =
        (worlds.map(|world| world.into_iter().flat_map(World::by_id)), ObjectCounts::default());
    let mut next = |side: usize| lists[side].next().transpose().map_err(|error| (side, error));
    let [mut old, mut new] = [next(0)?, next(1)?];
    while old.is_some() || new.is_some() {
        let order = Ord::cmp(
            &old.as_ref().map_or(u64::MAX, Object::id),
            &new.as_ref().map_or(u64::MAX, Object::id),
        );
        match (order, &old, &new) {
            (Ordering::Equal, Some(a), Some(b)) => {
                let look = |o: &Object<'_>| {
                    (o.position(), o.bounds(), o.rotation(), o.scale(), o.flip(), o.shape())
                };
                let is_same = look(a) == look(b)
                    && (a.sprite(), a.layer()) == (b.sprite(), b.layer())
                    && a.details().map_err(|error| (0, error))?
                        == b.details().map_err(|error| (1, error))?;
                counts.changed += usize::from(!is_same);
                [old, new] = [next(0)?, next(1)?];
            }
            (Ordering::Less, ..) | (_, _, None) => {
                (counts.removed, old) = (counts.removed + 1, next(0)?)
            }
            _ => (counts.added, new) = (counts.added + 1, next(1)?),
        }
    }
    Ok(counts)
}
