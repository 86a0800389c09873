//! Pictures that a level places become sprites, unless a rule has made them so already.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use assetc_runtime::diagnostic::Diagnostic;

use super::animations;
use super::animations::Clips;
use super::discover::Found;
use super::parts::{Numbering, Part, Traits};
use super::pattern::split;
use super::tree::SourceFile;
use crate::import::level::without_extension;

/// A picture that a level places, with the pivot to give it if it is no sprite yet.
#[derive(Clone)]
pub struct Wanted {
    pub file: SourceFile,
    pub part: Part,
    /// The number of the tile, in a sheet that numbers them.
    pub number: Option<u32>,
    pub pivot: [f64; 2],
}

#[derive(Default)]
pub struct Adopted {
    /// The id of the sprite that shows each wanted picture.
    ids: BTreeMap<(PathBuf, Part), String>,
    /// Short ids that no sprite has, as another picture has a file of the same name. With each are
    /// the full ids that it could mean.
    pub ambiguous: BTreeMap<String, Vec<String>>,
}

impl Wanted {
    fn key(&self) -> (PathBuf, Part) {
        (self.file.path.clone(), self.part)
    }

    fn stem(&self) -> &str {
        without_extension(split(&self.file.name).1)
    }

    /// An id that depends neither on the map nor on the order of its tilesets.
    fn short_id(&self) -> String {
        match (self.part.area, self.number) {
            (Some(_), Some(number)) => format!("{}/{number}", self.stem()),
            _ => format!("{}{}", self.stem(), self.area_ending()),
        }
    }

    /// An id that no other picture can have.
    fn full_id(&self) -> String {
        let key = self.part.color_key.map(|[r, g, b]| format!("~{r:02x}{g:02x}{b:02x}"));
        format!("{}{}{}", self.file.name, self.area_ending(), key.unwrap_or_default())
    }

    fn area_ending(&self) -> String {
        let ending = |[x, y, width, height]: [u32; 4]| format!("/{x}_{y}_{width}x{height}");
        self.part.area.map(ending).unwrap_or_default()
    }
}

impl Adopted {
    /// Adds to `found` what it lacks, as sprites of the rule numbered `rule`.
    pub fn new(wanted: &[Wanted], found: &mut Vec<Found>, clips: &Clips, rule: usize) -> Self {
        let mut adopted = Self::default();
        if wanted.is_empty() {
            return adopted;
        }
        for sprite in found.iter().rev() {
            let mut part = sprite.traits.as_ref().map(|traits| traits.part).unwrap_or_default();
            part.frame.get_or_insert(0);
            adopted.ids.insert((sprite.color.path.clone(), part), sprite.id.clone());
        }
        let mut taken = BTreeSet::from_iter(animations::loose(found, clips).into_keys());
        taken.extend(clips.keys().chain(found.iter().map(|sprite| &sprite.id)).cloned());

        let mut lacking =
            Vec::from_iter(wanted.iter().map(|picture| (picture.short_id(), picture)));
        lacking.sort_by(|a, b| (&a.0, &a.1.file.name).cmp(&(&b.0, &b.1.file.name)));
        let mut seen = BTreeSet::new();
        lacking.retain(|(_, picture)| {
            !adopted.ids.contains_key(&picture.key()) && seen.insert(picture.key())
        });
        let mut files_by_stem = BTreeMap::<_, BTreeSet<_>>::new();
        for (_, picture) in &lacking {
            files_by_stem.entry(picture.stem()).or_default().insert(&picture.file.path);
        }

        for rivals in lacking.chunk_by(|a, b| a.0 == b.0) {
            for (short_id, picture) in rivals {
                let id = if taken.contains(short_id) {
                    picture.full_id()
                } else if rivals.len() > 1 || files_by_stem[picture.stem()].len() > 1 {
                    adopted.ambiguous.entry(short_id.clone()).or_default().push(picture.full_id());
                    picture.full_id()
                } else {
                    short_id.clone()
                };
                let traits = Traits {
                    part: picture.part,
                    pivot: Some(picture.pivot),
                    numbering: Numbering::Nothing,
                    ..Traits::default()
                };
                let sprite = Found::new(id.clone(), rule, picture.file.clone());
                found.push(Found { traits: Some(traits.into()), ..sprite });
                adopted.ids.insert(picture.key(), id);
            }
        }
        adopted
    }

    pub fn id_of(&self, wanted: &Wanted) -> Option<&str> {
        self.ids.get(&wanted.key()).map(String::as_str)
    }

    /// The error for using a short id, if it is ambiguous.
    pub fn ambiguity(&self, name: &str) -> Option<Diagnostic> {
        let ids =
            Vec::from_iter(self.ambiguous.get(name)?.iter().take(8).map(|id| format!("`{id}`")));
        let message = format!("`{name}` is ambiguous, as levels use several pictures of that name");
        let hint = format!("write {}, or rename one of the files", ids.join(" or "));
        Some(Diagnostic::error("ambiguous-sprite", message).hint(hint))
    }
}
