//! A few rules that match just the sprites that were found.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use assetc_pipeline::project::SourceFile;
use assetc_pipeline::project::pattern::Pattern;

use super::names::Role;
use super::{FOREIGN, Sprite, is_foreign, names};

#[derive(Default)]
pub struct Rule {
    /// Set if the rule is for one sprite.
    pub id: Option<String>,
    pub color: String,
    pub prefix: String,
    pub layers: BTreeMap<Role, Layer>,
    pub exclude: Vec<String>,
    pub sprites: usize,
}

pub struct Layer {
    pub file: String,
    pub is_srgb: bool,
    pub is_optional: bool,
}

/// How the files of a layer end, and whether they are in sRGB.
type Form = (String, bool);

struct Files<'a> {
    all: &'a [SourceFile],
    /// In lower case, since a layer's file in the wrong case is an error and not an absence.
    folded: BTreeSet<String>,
}

pub fn cover(sprites: &[Sprite], all: &[SourceFile]) -> Vec<Rule> {
    let files = Files { all, folded: all.iter().map(|file| file.name.to_lowercase()).collect() };
    let by_ending = grouped(sprites.iter(), |sprite| names::ending(&sprite.color, &sprite.base));
    let mut rules: Vec<_> =
        by_ending.iter().flat_map(|(ending, alike)| files.fewest(alike, ending)).collect();
    rules.sort_by_key(|rule| Reverse(rule.sprites));
    rules
}

impl Files<'_> {
    /// One rule with its exceptions, or rules for each folder if that makes fewer.
    fn fewest(&self, sprites: &[&Sprite], ending: &str) -> Vec<Rule> {
        let folder = names::common_folder(sprites.iter().map(|sprite| &*sprite.base));
        let whole = self.rules(sprites, folder, ending);
        let inner =
            |sprite: &Sprite| Some(sprite.base[folder.len()..].split_once('/')?.0.to_owned());
        let parts = grouped(sprites.iter().copied(), inner);
        if parts.len() == 1 || whole.len() <= parts.len() {
            return whole;
        }
        let split: Vec<_> = parts.values().flat_map(|part| self.fewest(part, ending)).collect();
        if split.len() < whole.len() { split } else { whole }
    }

    /// A rule for most of these sprites, and one for each that it would get wrong.
    fn rules(&self, sprites: &[&Sprite], folder: &str, ending: &str) -> Vec<Rule> {
        let forms = self.usual_forms(sprites);
        let (members, misfits): (Vec<&Sprite>, Vec<_>) = sprites.iter().partition(|sprite| {
            sprite.layers.keys().all(|role| forms.contains_key(role))
                && forms.iter().all(|(role, form)| self.suits(sprite, *role, form))
        });
        let Some(first) = members.first() else { return misfits.into_iter().map(single).collect() };
        let layer = |(role, (ending, is_srgb)): (Role, Form)| {
            let count = members.iter().filter(|sprite| sprite.layers.contains_key(&role)).count();
            let (file, is_optional) = (format!("{folder}{{id}}{ending}"), count < members.len());
            (count > 0).then_some((role, Layer { file, is_srgb, is_optional }))
        };
        let color = format!("{folder}{{id}}{ending}");
        let rule = Rule {
            id: None,
            prefix: folder[first.base.len() - first.id.len()..].to_owned(),
            layers: forms.into_iter().filter_map(layer).collect(),
            exclude: self.strangers(&color, folder, &members),
            sprites: members.len(),
            color,
        };
        [rule].into_iter().chain(misfits.into_iter().map(single)).collect()
    }

    /// For each layer its commonest form, unless that would spoil more sprites than it serves.
    fn usual_forms(&self, sprites: &[&Sprite]) -> BTreeMap<Role, Form> {
        let mut counts = BTreeMap::<_, usize>::new();
        for sprite in sprites {
            let forms = sprite.layers.keys().filter_map(|&role| Some((role, form(sprite, role)?)));
            forms.for_each(|form| *counts.entry(form).or_default() += 1);
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, count)| *count);
        let mut forms = BTreeMap::new();
        for ((role, form), count) in counts {
            let plain = sprites.iter().filter(|sprite| !sprite.layers.contains_key(&role));
            if plain.filter(|sprite| !self.suits(sprite, role, &form)).count() <= count {
                forms.insert(role, form);
            }
        }
        forms
    }

    /// Whether a layer of this form gives a sprite its own file or none, and leaves it a sprite.
    fn suits(&self, sprite: &Sprite, role: Role, usual: &Form) -> bool {
        let ending = usual.0.to_lowercase();
        let is_absent = || !self.folded.contains(&(sprite.base.to_lowercase() + &ending));
        !sprite.color.to_lowercase().ends_with(&ending)
            && form(sprite, role).map_or_else(is_absent, |own| own == *usual)
    }

    /// Globs for the files that a pattern matches, and that belong to none of its sprites.
    fn strangers(&self, color: &str, folder: &str, members: &[&Sprite]) -> Vec<String> {
        let Ok(pattern) = Pattern::new(color) else { return Vec::new() };
        let layers =
            members.iter().flat_map(|sprite| sprite.layers.values().map(|(file, _)| &**file));
        let own: BTreeSet<_> = members.iter().map(|sprite| &*sprite.color).chain(layers).collect();
        let mut by_glob = BTreeMap::<_, Vec<_>>::new();
        for name in self.all.iter().map(|file| &*file.name) {
            if own.contains(name) || !pattern.matches_but_for_case(name) {
                continue;
            }
            let mut folders = name.match_indices('/').map(|(at, _)| &name[..=at]);
            let is_unused = |inner: &&str| {
                own.range(*inner..).next().is_none_or(|next| !next.starts_with(inner))
            };
            let by_suffix = || {
                let ending = &name[names::suffixed(name)?.base.len()..];
                let is_free =
                    !ending.starts_with('/') && !own.iter().any(|file| file.ends_with(ending));
                is_free.then(|| format!("{}**/*{ending}", literal(folder)))
            };
            let glob = match folders.find(is_unused) {
                _ if is_foreign(name) => Some(format!("**/{FOREIGN}/**")),
                Some(inner) => Some(literal(inner) + "**"),
                None => by_suffix(),
            };
            by_glob.entry(glob).or_default().push(literal(name));
        }
        let shortest = |(glob, names): (Option<String>, Vec<String>)| match glob {
            Some(glob) if names.len() > 1 => vec![glob],
            _ => names,
        };
        by_glob.into_iter().flat_map(shortest).collect()
    }
}

fn form(sprite: &Sprite, role: Role) -> Option<Form> {
    sprite.layers.get(&role).map(|(file, is_srgb)| (names::ending(file, &sprite.base), *is_srgb))
}

fn single(sprite: &Sprite) -> Rule {
    let layer = |(role, (file, is_srgb)): (&Role, &(String, bool))| {
        (*role, Layer { file: file.clone(), is_srgb: *is_srgb, is_optional: false })
    };
    Rule {
        id: Some(sprite.id.clone()),
        color: sprite.color.clone(),
        layers: sprite.layers.iter().map(layer).collect(),
        sprites: 1,
        ..Rule::default()
    }
}

/// A glob cannot spell `*`, but `?` matches it.
pub fn literal(name: &str) -> String {
    name.replace('*', "?")
}

fn grouped<'a, K: Ord>(
    sprites: impl Iterator<Item = &'a Sprite>,
    key: impl Fn(&Sprite) -> K,
) -> BTreeMap<K, Vec<&'a Sprite>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    sprites.for_each(|sprite| groups.entry(key(sprite)).or_default().push(sprite));
    groups
}
