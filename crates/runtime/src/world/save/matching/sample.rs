//! A few of the objects of an old level or world, to look for in a new one.

use super::fingerprint::{Describer, Fingerprint};
use super::neighbours;
use crate::world::{Result, World};

const SAMPLE_SIZE: usize = 64;

pub struct Sample(Vec<Fingerprint>);

/// How much of a sample a world has.
#[derive(Default)]
pub struct Likeness {
    pub in_place: usize,
    /// Whether it has an editor's id for an object that is unlike the old one.
    pub has_clash: bool,
}

impl Sample {
    pub fn new<'a>(objects: impl IntoIterator<Item = &'a Fingerprint>) -> Self {
        let objects = Vec::from_iter(objects);
        let step = objects.len().div_ceil(SAMPLE_SIZE).max(1);
        Self(objects.into_iter().step_by(step).cloned().collect())
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Given the hash of a level's `file`, only that level's objects count.
    pub fn compare(&self, world: &World<'_>, file: Option<u32>) -> Result<Likeness> {
        let mut describer = Describer::new(world)?;
        let mut likeness = Likeness::default();
        for old in &self.0 {
            for built in neighbours::search(world, old.place, 0.0)?.unwrap_or_default() {
                let new = describer.describe(&built)?;
                if new.kind == old.kind && file.is_none_or(|file| file == new.level) {
                    likeness.in_place += 1;
                    break;
                }
            }
            if let Some(built) = world.find(old.id)?.filter(|_| old.editor_id != 0) {
                likeness.has_clash |= !old.resembles(&describer.describe(&built)?);
            }
        }
        Ok(likeness)
    }

    /// Returns the share that is in place, which is 0 after a clash, or `None` if the sample is empty.
    pub fn share_kept(&self, world: &World<'_>, file: Option<u32>) -> Result<Option<f64>> {
        let Likeness { in_place, has_clash } = self.compare(world, file)?;
        let kept = if has_clash { 0 } else { in_place };
        Ok((self.size() > 0).then(|| kept as f64 / self.size() as f64))
    }
}
