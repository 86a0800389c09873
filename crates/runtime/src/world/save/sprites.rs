//! The sprites that a save names: their frames, and which of them a patch has renamed.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::encoding::{Input, Output};
use super::keys::{self, SectionId, Table};
use super::store::{Transaction, Tree};
use crate::index::Index;
use crate::world::{Rect, Result, World};

/// A picture that more sprites than this share says nothing about which of them was renamed.
const MAX_DUPLICATES: usize = 16;

/// The sprites and animations of a build, by name.
pub struct Sprites {
    by_name: FxHashMap<String, SpriteInfo>,
    by_hash: OnceLock<FxHashMap<u32, Vec<String>>>,
}

#[derive(Clone, Copy)]
pub struct SpriteInfo {
    /// With y down.
    pub frame: Rect,
    pub is_animation: bool,
    hash: Option<u32>,
}

impl Sprites {
    pub fn of_index(index: &Index) -> Self {
        let mut by_name = FxHashMap::default();
        for (name, animation) in &index.animations {
            let hash_of = |id| Some(index.sprites.get(id)?.hash?.to_le_bytes());
            let hashes: Option<Vec<_>> = animation.frames.iter().map(hash_of).collect();
            let hash = hashes.map(|hashes| crc32fast::hash(hashes.as_flattened()));
            if let Some(frame) = index.frame(name) {
                by_name.insert(name.clone(), SpriteInfo { frame, is_animation: true, hash });
            }
        }
        for (name, sprite) in &index.sprites {
            let frame = sprite.frame_in_world_units();
            by_name
                .insert(name.clone(), SpriteInfo { frame, is_animation: false, hash: sprite.hash });
        }
        Self { by_name, by_hash: OnceLock::new() }
    }

    /// Without an index, only the sprites that a world's objects show are known.
    pub fn of_world(world: &World<'_>) -> Result<Self> {
        let info = |frame| SpriteInfo { frame, is_animation: false, hash: None };
        let frames = world.frames()?.into_iter();
        let by_name = frames.map(|(name, frame)| (name.to_owned(), info(frame))).collect();
        Ok(Self { by_name, by_hash: OnceLock::new() })
    }

    pub fn get(&self, name: &str) -> Option<&SpriteInfo> {
        self.by_name.get(name)
    }

    /// Returns the sorted names of the sprites that have this picture.
    fn with_hash(&self, hash: u32) -> &[String] {
        let by_hash = self.by_hash.get_or_init(|| {
            let mut by_hash = FxHashMap::<u32, Vec<String>>::default();
            for (name, info) in &self.by_name {
                if let Some(hash) = info.hash {
                    by_hash.entry(hash).or_default().push(name.clone());
                }
            }
            for names in by_hash.values_mut() {
                names.sort_unstable();
            }
            by_hash
        });
        by_hash.get(&hash).map_or(&[], Vec::as_slice)
    }

    /// Returns what a save should remember of a sprite, if the build has it.
    pub fn record(&self, name: &str, is_shown: bool) -> Option<SpriteRecord> {
        let info = self.get(name)?;
        let mut record = SpriteRecord { is_shown, frame: info.frame, picture: None };
        if let Some(hash) = info.hash
            && self.with_hash(hash).len() <= MAX_DUPLICATES
        {
            let others = self.with_hash(hash).iter().filter(|other| *other != name);
            record.picture = Some((hash, others.cloned().collect()));
        }
        Some(record)
    }

    /// Returns the name that the build has for a sprite that it no longer has under the old one:
    /// the one that the manifest gives, or else that of the only new sprite with the same picture.
    pub fn new_name<'a>(
        &'a self,
        name: &str,
        record: &SpriteRecord,
        world: &'a World<'_>,
    ) -> Result<Option<&'a str>> {
        if let Some(new) = world.level_table()?.previous_names.sprites.get(name) {
            return Ok(Some(new));
        }
        let Some((hash, duplicates)) = &record.picture else { return Ok(None) };
        let mut new = self.with_hash(*hash).iter().filter(|other| !duplicates.contains(other));
        Ok(match (new.next(), new.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        })
    }
}

/// What a save remembers of a sprite that it names.
#[derive(Clone, PartialEq)]
pub struct SpriteRecord {
    /// Whether the game has given it to an object or a cell. If not, only fingerprints name it.
    pub is_shown: bool,
    pub frame: Rect,
    /// The hash of its picture, and the other sprites that had the same one.
    pub picture: Option<(u32, Vec<String>)>,
}

impl SpriteRecord {
    fn read(record: &[u8]) -> Result<Self> {
        let mut input = Input(record);
        let [is_shown, has_picture] = input.flags()?;
        let frame = input.rect()?;
        let picture =
            input.when(has_picture, |input| Ok((input.u32()?, input.list(Input::text)?)))?;
        Ok(Self { is_shown, frame, picture })
    }

    pub fn write(&self, transaction: &mut Transaction<'_>, section: SectionId, name: &str) {
        if name.len() > keys::MAX_NAME {
            return;
        }
        let mut out = Output::default();
        out.flags([self.is_shown, self.picture.is_some()]);
        out.numbers(self.frame.edges());
        if let Some((hash, duplicates)) = &self.picture {
            out.u32(*hash);
            out.varint(duplicates.len() as u64);
            for name in duplicates {
                out.text(name);
            }
        }
        transaction.put(&section.sprite(name), &out.0);
    }
}

/// Records the sprites that a section has not named before. Each comes with whether it is shown.
pub fn remember(
    transaction: &mut Transaction<'_>,
    section: SectionId,
    sprites: &Sprites,
    named: BTreeMap<&str, bool>,
) -> Result<()> {
    for (name, is_shown) in named {
        let old = transaction.get(&section.sprite(name), SpriteRecord::read)?;
        if old.is_none_or(|old| is_shown && !old.is_shown) {
            let unknown = SpriteRecord { is_shown, frame: Rect::point(0.0, 0.0), picture: None };
            sprites.record(name, is_shown).unwrap_or(unknown).write(transaction, section, name);
        }
    }
    Ok(())
}

/// How the sprites that a section names differ in the current build.
#[derive(Default)]
pub struct SpriteChanges {
    /// The records as they should now be.
    pub records: BTreeMap<String, SpriteRecord>,
    pub are_records_stale: bool,
    /// The new name for each old one.
    pub renamed: BTreeMap<String, String>,
    /// The name and the frame to give to the objects that show each renamed or resized sprite.
    pub updates: BTreeMap<String, (String, Rect)>,
    /// The shown sprites that the build does not have.
    pub missing: Vec<String>,
}

impl SpriteChanges {
    pub fn read_records(
        tree: &impl Tree,
        section: SectionId,
    ) -> Result<Vec<(String, SpriteRecord)>> {
        let mut records = Vec::new();
        tree.scan(&section.table(Table::Sprites), |name, record| {
            records.push((keys::text(name)?, SpriteRecord::read(record)?));
            Ok(())
        })?;
        Ok(records)
    }

    pub fn find(
        records: Vec<(String, SpriteRecord)>,
        sprites: &Sprites,
        world: &World<'_>,
    ) -> Result<Self> {
        let mut changes = Self::default();
        for (old_name, old) in records {
            let mut name = &*old_name;
            if sprites.get(name).is_none()
                && let Some(new_name) = sprites.new_name(name, &old, world)?
            {
                changes.renamed.insert(old_name.clone(), new_name.to_owned());
                name = new_name;
            }
            let mut record = sprites.record(name, old.is_shown).unwrap_or_else(|| old.clone());
            match sprites.get(name) {
                // A build that gives no hashes must not wipe those that the save has.
                Some(info) if info.hash.is_none() => record.picture.clone_from(&old.picture),
                None if old.is_shown => changes.missing.push(name.to_owned()),
                _ => {}
            }
            if old.is_shown && (name != old_name || record.frame != old.frame) {
                changes.updates.insert(old_name.clone(), (name.to_owned(), record.frame));
            }
            changes.are_records_stale |= record != old;
            record.is_shown |= changes.records.get(name).is_some_and(|other| other.is_shown);
            changes.records.insert(name.to_owned(), record);
        }
        Ok(changes)
    }

    pub fn needs_rebase(&self) -> bool {
        !self.renamed.is_empty() || !self.updates.is_empty()
    }

    pub fn write_records(&self, transaction: &mut Transaction<'_>, section: SectionId) {
        for (name, record) in &self.records {
            record.write(transaction, section, name);
        }
    }
}
