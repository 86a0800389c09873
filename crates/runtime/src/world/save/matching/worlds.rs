//! Deciding which world of a new build each old one has become. With a world for each map, renaming
//! a map renames its world, and another may take the name.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::levels::sole_best;
use super::sample::{Likeness, Sample};
use super::signatures::{read_signature, recognise, write_signature};
use crate::index::Index;
use crate::world::levels::Signature;
use crate::world::save::encoding::{Input, Output};
use crate::world::{Result, World};

/// The strengths of claims that beat any share of objects in place.
const RECOGNISED: f64 = 2.0;
const LISTED: f64 = 3.0;

/// The index's hash and signature of each world, by name.
#[derive(Clone, Default, PartialEq)]
pub struct WorldList(pub BTreeMap<String, (String, Signature)>);

impl WorldList {
    pub fn of(index: &Index) -> Self {
        let worlds = index.worlds.iter();
        Self(worlds.map(|(name, it)| (name.clone(), (it.hash.clone(), it.signature))).collect())
    }

    pub fn write(&self, out: &mut Output) {
        out.varint(self.0.len() as u64);
        for (name, (hash, signature)) in &self.0 {
            out.text(name);
            out.text(hash);
            write_signature(*signature, out);
        }
    }

    pub fn read(input: &mut Input<'_>) -> Result<Self> {
        let worlds =
            input.list(|input| Ok((input.text()?, (input.text()?, read_signature(input)?))))?;
        Ok(Self(worlds.into_iter().collect()))
    }

    fn signatures(&self) -> Vec<(&str, Signature)> {
        self.0.iter().map(|(name, (_, signature))| (&**name, *signature)).collect()
    }
}

/// An old world that has changes.
pub struct OldWorld {
    /// It is `None` if the world has already lost its name to another.
    pub name: Option<String>,
    pub sample: Sample,
}

pub struct Patch<'a> {
    pub before: &'a WorldList,
    pub after: &'a WorldList,
    /// The worlds that it has added or changed, by name.
    pub changed: BTreeMap<&'a str, &'a World<'a>>,
}

/// Returns the name that each old world now has, or `None` if another has taken its own.
pub fn assign(olds: &[OldWorld], patch: &Patch<'_>) -> Result<Vec<Option<String>>> {
    let (before, after) = (patch.before.signatures(), patch.after.signatures());
    let found = recognise(&before, &after, |name| {
        let old = olds.iter().find(|old| old.name.as_deref() == Some(name));
        match old.zip(patch.changed.get(name)) {
            Some((old, world)) => old.sample.share_kept(world, None),
            None => Ok(None),
        }
    })?;
    let pairs = before.iter().zip(found).filter_map(|(old, new)| Some((old.0, after[new?].0)));
    let known = FxHashMap::from_iter(pairs);
    let judge = Judge { patch, taken: known.values().copied().collect(), known };

    let mut claims = Vec::new();
    for (index, old) in olds.iter().enumerate() {
        for (strength, name) in judge.claims(old)? {
            claims.push(Claim { strength, index, old_name: old.name.as_deref(), name });
        }
    }
    // A deleted world does not become its twin, so it takes an old name only if that was given up.
    let moved = claims.iter().filter(|claim| !claim.is_to_own_name());
    let mut given_up = FxHashSet::from_iter(moved.filter_map(|claim| claim.old_name));
    given_up.extend(judge.known.keys());
    claims.retain(|claim| {
        let has_own = claim.old_name.is_some_and(|own| judge.is_free(own));
        let is_vacant = !patch.before.0.contains_key(claim.name) || given_up.contains(claim.name);
        claim.strength >= RECOGNISED || claim.is_to_own_name() || has_own || is_vacant
    });
    claims.sort_by(|a, b| {
        b.strength.total_cmp(&a.strength).then(b.is_to_own_name().cmp(&a.is_to_own_name()))
    });
    let mut names = vec![None; olds.len()];
    let mut granted = FxHashSet::default();
    for Claim { index, name, .. } in claims {
        if names[index].is_none() && granted.insert(name) {
            names[index] = Some(name.to_owned());
        }
    }
    Ok(names)
}

/// The claim of the old world at `index` to a name in the new build.
struct Claim<'a> {
    strength: f64,
    index: usize,
    old_name: Option<&'a str>,
    name: &'a str,
}

impl Claim<'_> {
    fn is_to_own_name(&self) -> bool {
        self.old_name == Some(self.name)
    }
}

struct Judge<'a> {
    patch: &'a Patch<'a>,
    /// The new name of each world that was recognised by its signature, and all those names.
    known: FxHashMap<&'a str, &'a str>,
    taken: FxHashSet<&'a str>,
}

impl<'a> Judge<'a> {
    fn is_free(&self, name: &str) -> bool {
        self.patch.changed.contains_key(name) && !self.taken.contains(name)
    }

    /// Returns the worlds that an old one could be, each with the strength of its claim.
    fn claims(&self, OldWorld { name, sample }: &'a OldWorld) -> Result<Vec<(f64, &'a str)>> {
        let Patch { before, after, changed } = self.patch;
        let share = |count: usize| count as f64 / sample.size().max(1) as f64;
        let mut claims = Vec::new();
        let mut own = Likeness::default();
        if let Some(name) = name {
            for (&new_name, world) in changed {
                if world.level_table()?.previous_names.world.contains(name) {
                    claims.push((LISTED, new_name));
                }
            }
            if let Some(new_name) = self.known.get(&**name) {
                claims.push((RECOGNISED, new_name));
                return Ok(claims);
            }
            if !self.taken.contains(&**name) {
                if let Some(world) = changed.get(&**name) {
                    own = sample.compare(world, None)?;
                }
                claims.push((share(own.in_place), &**name));
            }
        }
        if 2 * own.in_place <= sample.size() || own.has_clash {
            let mut counts = Vec::new();
            for (&name, world) in changed {
                if self.is_free(name) {
                    counts.push((name, sample.compare(world, None)?.in_place));
                }
            }
            if let Some((name, count)) = sole_best(counts)
                && count > own.in_place
                && 2 * count > sample.size()
                && (count >= 3 || before.0.keys().ne(after.0.keys()))
            {
                claims.push((share(count), name));
            }
        }
        Ok(claims)
    }
}
