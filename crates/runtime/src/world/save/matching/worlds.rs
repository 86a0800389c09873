//! Deciding which world of a new build each old one has become. With a world for each map, renaming
//! a map renames its world, and another may take the name.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::fingerprint::{Describer, Fingerprint};
use super::levels::sole_best;
use super::{LayerFingerprint, neighbours};
use crate::world::{Result, World};

/// How many of a world's objects are looked for in the others.
const SAMPLE_SIZE: usize = 64;
/// A layer with the very same cells counts as this many objects.
const LAYER_WEIGHT: usize = 4;

/// What is known of an old world.
pub struct Evidence {
    /// It is `None` if the world has already lost its name to another.
    name: Option<String>,
    objects: Vec<Fingerprint>,
    layers: Vec<LayerFingerprint>,
}

/// The worlds that a patch has added or changed, by name.
pub struct Build<'a> {
    pub changed: BTreeMap<&'a str, &'a World<'a>>,
    /// Whether any world's name is new or gone.
    pub has_other_names: bool,
}

/// How much of an old world a new one has.
#[derive(Default)]
struct Likeness {
    in_place: usize,
    /// Whether it has an editor's id for an object that is unlike the old one.
    has_clash: bool,
}

impl Evidence {
    pub fn new(
        name: Option<String>,
        objects: Vec<Fingerprint>,
        mut layers: Vec<LayerFingerprint>,
    ) -> Self {
        let step = objects.len().div_ceil(SAMPLE_SIZE).max(1);
        layers.retain(LayerFingerprint::is_distinctive);
        Self { name, objects: objects.into_iter().step_by(step).collect(), layers }
    }

    fn total(&self) -> usize {
        self.objects.len() + LAYER_WEIGHT * self.layers.len()
    }

    fn compare(&self, world: &World<'_>) -> Result<Likeness> {
        let mut describer = Describer::new(world)?;
        let mut likeness = Likeness::default();
        for old in &self.objects {
            for built in neighbours::search(world, old.place, 0.0)?.unwrap_or_default() {
                if describer.describe(&built)?.kind == old.kind {
                    likeness.in_place += 1;
                    break;
                }
            }
            if let Some(built) = world.find(old.id)?.filter(|_| old.editor_id != 0) {
                likeness.has_clash |= !old.resembles(&describer.describe(&built)?);
            }
        }
        for layer in &self.layers {
            if !layer.identical_layers(world)?.is_empty() {
                likeness.in_place += LAYER_WEIGHT;
            }
        }
        Ok(likeness)
    }

    /// Returns the worlds that it could be, each with the strength of its claim.
    fn claims<'a>(&'a self, build: &Build<'a>) -> Result<Vec<(f64, &'a str)>> {
        let share = |count: usize| count as f64 / self.total().max(1) as f64;
        let mut claims = Vec::new();
        let mut own = Likeness::default();
        if let Some(name) = &self.name {
            for (&new_name, world) in &build.changed {
                if world.level_table()?.previous_names.world.contains(name) {
                    return Ok(vec![(2.0, new_name), (0.0, name)]);
                }
            }
            if let Some(world) = build.changed.get(&**name) {
                own = self.compare(world)?;
            }
            claims.push((share(own.in_place), &**name));
        }
        if 2 * own.in_place <= self.total() || own.has_clash {
            let mut counts = Vec::new();
            for (&name, world) in &build.changed {
                counts.push((name, self.compare(world)?.in_place));
            }
            if let Some((name, count)) = sole_best(counts)
                && count > own.in_place
                && 2 * count > self.total()
                && (count >= 3 || build.has_other_names)
            {
                claims.push((share(count), name));
            }
        }
        Ok(claims)
    }
}

/// Returns the name that each old world now has, or `None` if another has taken its own.
pub fn assign(olds: &[Evidence], build: &Build<'_>) -> Result<Vec<Option<String>>> {
    let mut claims = Vec::new();
    for (index, old) in olds.iter().enumerate() {
        for (strength, name) in old.claims(build)? {
            claims.push((strength, old.name.as_deref() == Some(name), index, name));
        }
    }
    claims.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    let mut names = vec![None; olds.len()];
    let mut taken = FxHashSet::default();
    for (_, _, index, name) in claims {
        if names[index].is_none() && taken.insert(name) {
            names[index] = Some(name.to_owned());
        }
    }
    Ok(names)
}
