//! The levels that a world had, and which of them a new build plainly still has.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fingerprint::{Fingerprint, hash};
use super::sample::Sample;
use super::signatures::{read_signature, recognise, write_signature};
use crate::world::levels::Signature;
use crate::world::save::encoding::{Input, Output};
use crate::world::{Result, World};

/// The hashes of a level's file and of its name.
pub type LevelName = [u32; 2];

#[derive(Default)]
pub struct LevelList {
    /// The hash of the world's name.
    world: u32,
    levels: Vec<(LevelName, Signature)>,
}

impl LevelList {
    pub fn of(world: &World<'_>) -> Result<Self> {
        let table = world.level_table()?;
        let names = table.levels.iter().map(|level| [hash(&level.source), hash(&level.name)]);
        let levels = names.zip(table.signatures.iter().copied()).collect();
        Ok(Self { world: hash(world.name()?), levels })
    }

    pub fn write(&self, out: &mut Output) {
        out.u32(self.world);
        out.varint(self.levels.len() as u64);
        for &([file, name], signature) in &self.levels {
            out.u32(file);
            out.u32(name);
            write_signature(signature, out);
        }
    }

    pub fn read(input: &mut Input<'_>) -> Result<Self> {
        let world = input.u32()?;
        let levels =
            input.list(|input| Ok(([input.u32()?, input.u32()?], read_signature(input)?)))?;
        Ok(Self { world, levels })
    }
}

#[derive(Default)]
pub struct KnownLevels {
    /// The new number of each old level that was recognised, and all those numbers.
    pub numbers: FxHashMap<LevelName, usize>,
    pub taken_numbers: FxHashSet<usize>,
    /// The new file for each old one that had such a level, and all those files.
    pub files: FxHashMap<u32, u32>,
    taken_files: FxHashSet<u32>,
    /// The old files whose editor gives out ids that are never used again.
    pub with_unique_ids: FxHashSet<u32>,
    old_files: FxHashSet<u32>,
    new_files: FxHashSet<u32>,
}

impl KnownLevels {
    pub fn new(old: &LevelList, objects: &[Fingerprint], world: &World<'_>) -> Result<Self> {
        let new = LevelList::of(world)?;
        let (olds, news) = (&old.levels, &new.levels);
        let mut by_file = FxHashMap::<u32, Vec<_>>::default();
        for object in objects.iter().filter(|object| object.level != 0) {
            by_file.entry(object.level).or_default().push(object);
        }
        let mut found = recognise(olds, news, |[file, _]| {
            let sample = Sample::new(by_file.get(&file).into_iter().flatten().copied());
            sample.share_kept(world, Some(file))
        })?;
        // Whatever showed that the world was renamed shows the same of its only level.
        if olds.len() == 1 && news.len() == 1 && old.world != new.world {
            found[0] = Some(0);
        }

        let mut known = Self::default();
        known.new_files.extend(news.iter().map(|([file, _], _)| *file));
        for (&(name @ [file, _], signature), number) in olds.iter().zip(found) {
            known.old_files.insert(file);
            if signature.id != 0 {
                known.with_unique_ids.insert(file);
            }
            if let Some(number) = number {
                let [new_file, _] = news[number].0;
                known.numbers.insert(name, number);
                known.taken_numbers.insert(number);
                known.files.entry(file).or_insert(new_file);
                known.taken_files.insert(new_file);
            }
        }
        Ok(known)
    }

    /// Returns the file to look in first for an old one's objects. File 0 stands for all rows.
    pub fn first_choice(&self, file: u32) -> Option<u32> {
        let is_free = self.new_files.contains(&file) && !self.taken_files.contains(&file);
        self.files.get(&file).copied().or((file == 0 || is_free).then_some(file))
    }

    /// Returns true if no old level can be in a new file.
    pub fn is_vacant(&self, file: u32) -> bool {
        !self.taken_files.contains(&file)
            && (!self.old_files.contains(&file) || self.files.contains_key(&file))
    }

    /// Returns true if its objects may show that an old file has become a new one.
    pub fn may_become(&self, old: u32, new: u32) -> bool {
        match self.files.get(&old) {
            Some(&known) => known == new,
            None => !self.taken_files.contains(&new),
        }
    }
}
