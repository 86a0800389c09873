//! What differs between two builds.

use std::collections::{BTreeMap, BTreeSet};

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index;
use assetc_runtime::index::{Atlas, Index, Sprite};
use assetc_runtime::world::save::forecast::{Side, forecast};
use serde::Serialize;

use super::output::BuildOutput;
use super::pictures::{DecodedPage, Planes, before_and_after};
use super::world_diff::WorldDiff;

#[derive(Serialize)]
pub struct Diff {
    pub same: bool,
    /// The top-level fields of the index that differ, such as `scale`.
    pub settings: Vec<&'static str>,
    pub sprites: Changes,
    /// Sprites that differ only in their position on a page.
    pub moved: Vec<String>,
    pub animations: Changes,
    /// Pages are named `atlas/number`.
    pub pages: Changes,
    /// The copied files, by id.
    pub files: Changes,
    /// Each world that differs.
    pub worlds: BTreeMap<String, WorldDiff>,
    /// The number and stored size of the files with new content, which a patch must carry.
    pub patch_files: usize,
    pub patch_bytes: u64,
}

/// The names that were added or removed, and for each changed name, what about it changed.
#[derive(Default, Serialize)]
pub struct Changes {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub changed: BTreeMap<String, Vec<String>>,
}

/// A callback that gets a sprite's id and a PNG of it before and after.
pub type OnPicture<'a> = &'a mut dyn FnMut(&str, Vec<u8>) -> Result<(), Diagnostic>;

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.changed.is_empty()
    }

    pub(super) fn between<T>(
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

/// Returns the names whose flags are true.
pub(super) fn differing<T: From<&'static str>, const N: usize>(
    flags: [(&'static str, bool); N],
) -> Vec<T> {
    flags.into_iter().filter(|(_, differs)| *differs).map(|(name, _)| name.into()).collect()
}

/// The hash of each file of a build, by name.
type FileHashes<'a> = BTreeMap<&'a str, blake3::Hash>;

/// Compares two builds. Here and below, a pair is always the old build and then the new one.
pub fn diff(
    sides: [&BuildOutput; 2],
    on_picture: Option<OnPicture<'_>>,
) -> Result<Diff, Diagnostic> {
    let [old, new] = sides.map(|side| &side.index);
    let files = [hash_files(sides[0])?, hash_files(sides[1])?];
    let old_pages = page_hashes(old, &files[0]);
    let new_pages = page_hashes(new, &files[1]);

    let mut known: BTreeSet<_> = files[0].values().map(|hash| hash.as_bytes()).collect();
    let mut patch = Vec::new();
    for (name, hash) in &files[1] {
        if known.insert(hash.as_bytes()) {
            patch.push(sides[1].stored_size(name)?);
        }
    }

    let mut sprites = Changes::between(&old.sprites, &new.sprites, |a, b| {
        let frame = |sprite: &Sprite| [sprite.frame_width, sprite.frame_height];
        differing([
            ("frame", frame(a) != frame(b)),
            ("pivot", a.pivot != b.pivot),
            ("borders", a.borders != b.borders),
            ("boxes", a.boxes != b.boxes),
            ("mesh", a.mesh != b.mesh),
            ("atlas", a.atlas != b.atlas),
        ])
    });
    let is_unchanged = |a: &Sprite, b: &Sprite| {
        a == b && old_pages.get(&page_name(a)) == new_pages.get(&page_name(b))
    };
    compare_texels(sides, is_unchanged, &mut sprites, on_picture)?;

    let position = |sprite: &Sprite| (sprite.page, sprite.x, sprite.y, sprite.rotated);
    let mut moved = Vec::new();
    for (id, before) in &old.sprites {
        if let Some(after) = new.sprites.get(id)
            && position(before) != position(after)
            && !sprites.changed.contains_key(id)
        {
            moved.push(id.clone());
        }
    }

    Ok(Diff {
        same: files[0] == files[1],
        settings: differing([
            ("scale", old.scale != new.scale || differ_in(old, new, |atlas| atlas.scale)),
            ("premultiplied", old.premultiplied != new.premultiplied),
            ("format", differ_in(old, new, atlas_format)),
            ("codec", old.codec != new.codec || differ_in(old, new, |atlas| &atlas.codec)),
            ("mipmaps", old.mipmaps != new.mipmaps),
            ("material", old.material != new.material),
            ("exports", old.exports.keys().ne(new.exports.keys())),
        ]),
        moved,
        sprites,
        animations: Changes::between(&old.animations, &new.animations, |a, b| {
            differing([
                ("frames", a.frames != b.frames),
                ("fps", a.fps != b.fps),
                ("durations", a.durations != b.durations),
                ("repeat", a.repeat != b.repeat),
            ])
        }),
        pages: Changes::between(&old_pages, &new_pages, |a, b| differing([("files", a != b)])),
        files: Changes::between(&old.files, &new.files, |a, b| {
            differing([("content", files[0][&**a] != files[1][&**b])])
        }),
        worlds: compare_worlds(sides, &files)?,
        patch_files: patch.len(),
        patch_bytes: patch.iter().sum(),
    })
}

fn hash_files(output: &BuildOutput) -> Result<FileHashes<'_>, Diagnostic> {
    let mut hashes = FileHashes::new();
    for name in output.index.files().chain([index::FILE_NAME]) {
        let (hash, _) = output.hash_and_size(name)?;
        hashes.insert(name, hash);
    }
    Ok(hashes)
}

/// Returns the hashes of each page's files, by the page's name.
fn page_hashes(index: &Index, files: &FileHashes<'_>) -> BTreeMap<String, Vec<blake3::Hash>> {
    let mut pages = BTreeMap::new();
    for (name, atlas) in &index.atlases {
        for (number, page) in atlas.pages.iter().enumerate() {
            pages
                .insert(format!("{name}/{number}"), page.files().map(|file| files[file]).collect());
        }
    }
    pages
}

/// Whether an atlas that both builds have differs in a setting.
fn differ_in<'a, T: PartialEq>(
    old: &'a Index,
    new: &'a Index,
    setting: fn(&'a Atlas) -> T,
) -> bool {
    let differs =
        |(name, atlas)| new.atlases.get(name).is_some_and(|new| setting(new) != setting(atlas));
    old.atlases.iter().any(differs)
}

fn atlas_format(atlas: &Atlas) -> Option<&str> {
    atlas.pages.first()?.color.rsplit('.').next()
}

fn page_name(sprite: &Sprite) -> String {
    format!("{}/{}", sprite.atlas, sprite.page)
}

/// Adds the repainted sprites to `changes`, and gives `on_picture` each sprite that looks different.
fn compare_texels(
    sides: [&BuildOutput; 2],
    is_unchanged: impl Fn(&Sprite, &Sprite) -> bool,
    changes: &mut Changes,
    mut on_picture: Option<OnPicture<'_>>,
) -> Result<(), Diagnostic> {
    let mut pairs = Vec::new();
    for id in BTreeSet::from_iter(sides.iter().flat_map(|side| side.index.sprites.keys())) {
        let pair = sides.map(|side| side.index.sprites.get(id));
        let is_needed = match pair {
            [Some(old), Some(new)] => !is_unchanged(old, new),
            _ => on_picture.is_some(),
        };
        if is_needed {
            pairs.push((id, pair));
        }
    }
    // Sorted by page, so that only two pages are decoded at a time.
    pairs.sort_by_cached_key(|(_, pair)| pair.map(|sprite| sprite.map(page_name)));

    let mut readers = sides.map(|output| SpriteReader { output, page: None });
    for (id, pair) in pairs {
        let mut planes = [None, None];
        for side in 0..2 {
            if let Some(sprite) = pair[side] {
                planes[side] = Some(readers[side].read(id, sprite)?);
            }
        }
        let both = [0, 1].map(|side| pair[side].zip(planes[side].as_ref()));
        if let [Some(old), Some(new)] = both {
            let repainted = repainted_textures(old, new);
            if repainted.is_empty() {
                continue;
            }
            changes.changed.entry(id.clone()).or_default().extend(repainted);
        }
        if let Some(on_picture) = &mut on_picture {
            on_picture(id, before_and_after(both))?;
        }
    }
    Ok(())
}

/// Reads sprites from a build, and keeps the last page that it decoded.
struct SpriteReader<'a> {
    output: &'a BuildOutput,
    page: Option<(String, DecodedPage)>,
}

impl SpriteReader<'_> {
    fn read(&mut self, id: &str, sprite: &Sprite) -> Result<Planes, Diagnostic> {
        let output = self.output;
        let not_on_page = || output.error(index::FILE_NAME, &format!("`{id}` is not on its page"));
        let (_, decoded) = match &mut self.page {
            Some(last) if last.0 == page_name(sprite) => last,
            other => {
                let atlas = output.index.atlases.get(&sprite.atlas).ok_or_else(not_on_page)?;
                let page = atlas.pages.get(sprite.page as usize).ok_or_else(not_on_page)?;
                other.insert((page_name(sprite), DecodedPage::new(output, page)?))
            }
        };
        decoded.cut(sprite).ok_or_else(not_on_page)
    }
}

/// Returns the names of the textures in which a sprite differs. A texture that only one build has is
/// a change to the whole page, and is not counted.
fn repainted_textures(
    (old_sprite, old): (&Sprite, &Planes),
    (new_sprite, new): (&Sprite, &Planes),
) -> Vec<String> {
    let trim = |sprite: &Sprite| [sprite.trim_x, sprite.trim_y, sprite.width, sprite.height];
    let mut names = Vec::new();
    for (name, old_texels) in old {
        if let Some(new_texels) = new.get(name)
            && (trim(old_sprite) != trim(new_sprite) || old_texels != new_texels)
        {
            names.push(name.clone());
        }
    }
    names
}

fn compare_worlds(
    sides: [&BuildOutput; 2],
    hashes: &[FileHashes<'_>; 2],
) -> Result<BTreeMap<String, WorldDiff>, Diagnostic> {
    let mut differences = BTreeMap::new();
    let mut changed = [BTreeMap::new(), BTreeMap::new()];
    for name in BTreeSet::from_iter(sides.iter().flat_map(|side| side.index.worlds.keys())) {
        let files = sides.map(|side| side.index.worlds.get(name).map(|world| &*world.file));
        if files[0].map(|file| hashes[0][file]) == files[1].map(|file| hashes[1][file]) {
            continue;
        }
        let old = files[0].map(|file| sides[0].world(file)).transpose()?;
        let new = files[1].map(|file| sides[1].world(file)).transpose()?;
        let counts = WorldDiff::between([old.as_ref(), new.as_ref()])
            .map_err(|(side, error)| sides[side].error(name, &error))?;
        differences.insert(name.clone(), counts);
        for (worlds, world) in changed.iter_mut().zip([old, new]) {
            worlds.extend(world.map(|world| (&**name, world)));
        }
    }

    let [old, new] = [0, 1].map(|side| Side { index: &sides[side].index, worlds: &changed[side] });
    let unreadable = |error| sides[0].error(index::FILE_NAME, &error);
    for ((&name, world), forecast) in
        old.worlds.iter().zip(forecast(&old, &new).map_err(unreadable)?)
    {
        let difference = differences.get_mut(name).expect("it was just added");
        difference.add_forecast(name, world, forecast).map_err(unreadable)?;
    }
    Ok(differences)
}
