//! Rules, overrides and the files on disk become sprites and animations.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use assetc_image::sprite::COLOR;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::Animation;
use assetc_runtime::material::Material;
use rayon::prelude::*;

use super::adopted::{Adopted, Wanted};
use super::animations::{Clip, Clips};
use super::discover::Found;
use super::parts::{Numbering, Parts, Traits};
use super::pattern::{HOLE, Pattern};
use super::rules::{Layer, Rule, Shared, Stack, Table};
use super::tree::{Miss, Tree};
use super::{Catalogue, Sprite, animations, discover, models, overrides, parts};
use crate::build::steps::imports::Importer;
use crate::import::art_info::ArtInfo;
use crate::import::{canonical, nine_patch};
use crate::manifest::document::{Diagnostics, Location};
use crate::manifest::{Manifest, Settings};

const MAX_SPRITES: usize = 1_000_000;

/// None for a file that did not need to be opened.
type Imported = Option<Result<ArtInfo, Diagnostic>>;

/// The manifest's tables that make sprites.
struct Tables<'a> {
    rules: Vec<Rule<'a>>,
    /// In the order in which they are written.
    overrides: Vec<(String, Table<'a>)>,
}

/// A sprite whose layers are being found.
struct Member {
    /// Its place among all the sprites.
    place: usize,
    /// What `{id}` stands for in its files' names.
    hole: Range<usize>,
    animates: bool,
    is_loose: bool,
    sprite: Sprite,
}

/// `wanted` are the pictures that levels place. Also gives the PNG and WebP files that have frames.
pub fn check<'a>(
    manifest: &'a Manifest,
    root: &Location<'a>,
    shared @ Shared { material, .. }: Shared<'_>,
    wanted: &[Wanted],
    tree: &mut Tree,
    importer: &Importer<'_>,
    errors: &mut Diagnostics<'_>,
) -> (Catalogue, Vec<String>) {
    let (no_settings, mut tables) =
        (Settings::default(), Tables::check(manifest, root, material, errors));
    let mut found = discover::discover(&tables.rules, tree, errors);
    let mut fruitful = vec![false; tables.rules.len()];
    found.iter().for_each(|sprite| fruitful[sprite.rule] = true);
    let mut is_partial = tables.rules.len() < manifest.sprites.len()
        || fruitful.contains(&false)
        || errors.explains(&root.key("sprites"));
    tables.rules.push(Rule::bare(&no_settings, root.clone()));

    let keys = Vec::from_iter(tables.overrides.iter().map(|(key, _)| &**key));
    let mut is_used = vec![false; keys.len()];
    overrides::apply(&keys, &mut found, &Clips::new(), &mut is_used);
    tables.drop_layer_files(&mut found);
    tables.check_model_keys(&found, is_partial, errors);
    let (files, animated) = tables.import(found, material, tree, importer);
    let (mut found, clips) = tables.divide(files, material, &mut is_partial, tree, errors);
    let adopted = Adopted::new(wanted, &mut found, &clips, tables.rules.len() - 1);
    if found.iter().any(|sprite| sprite.traits.is_some()) {
        discover::sort(&mut found, &tables.rules, errors);
        overrides::apply(&keys, &mut found, &clips, &mut is_used);
    }

    // Tags share frames, so a tag's rate is kept from them.
    let mut rates = BTreeMap::new();
    for (key, table) in &mut tables.overrides {
        if clips.get(key).is_some_and(|clip| clip.is_tag) {
            rates.insert(key.clone(), table.fps.take());
        }
    }
    let members = tables.dress(found, shared, tree, errors);
    let animations = animations_of(&members, &clips, &rates);
    let sprites = members.into_iter().map(|member| member.sprite).collect();
    let catalogue = Catalogue::new(sprites, animations, adopted, is_partial);
    for ((key, table), is_used) in tables.overrides.iter().zip(is_used) {
        let unknown = || if is_used { None } else { catalogue.unknown_name_error(key) };
        if let Some(error) = catalogue.ambiguous_glob(key).or_else(unknown) {
            errors.add(&table.location.name, error);
        }
    }
    (catalogue, animated)
}

/// `rates` are those that the manifest gives to tags.
fn animations_of(
    members: &[Member],
    clips: &Clips,
    rates: &BTreeMap<String, Option<f64>>,
) -> BTreeMap<String, Animation> {
    let mut all = BTreeMap::new();
    let loose = members.iter().filter(|member| member.animates && member.is_loose);
    for (name, places) in
        animations::group(loose.map(|member| (&*member.sprite.id, member.place)), clips)
    {
        let frames = Vec::from_iter(places.iter().map(|&place| &members[place].sprite));
        all.insert(name, animations::of(&frames, None, None));
    }
    for (name, clip) in clips {
        let mut frames = Vec::new();
        for id in &clip.frames {
            if let Ok(place) = members.binary_search_by_key(&id, |member| &member.sprite.id)
                && (clip.is_tag || members[place].animates)
            {
                frames.push(&members[place].sprite);
            }
        }
        if frames.len() >= if clip.is_tag { 1 } else { 2 } {
            let fps = rates.get(name).copied().flatten();
            all.insert(name.clone(), animations::of(&frames, fps, clip.repeat));
        }
    }
    all
}

impl<'a> Tables<'a> {
    fn check(
        manifest: &'a Manifest,
        root: &Location<'a>,
        material: &Material,
        errors: &mut Diagnostics<'_>,
    ) -> Self {
        let rule =
            |(number, rule)| Rule::check(rule, root.key("sprites").item(number), material, errors);
        let rules = manifest.sprites.iter().enumerate().filter_map(rule).collect();
        let table = |(key, settings): (&'a String, _)| {
            let location = root.key("sprite").key(key);
            (
                canonical(key).into_owned(),
                Table::check::<Settings>(settings, location, material, errors),
            )
        };
        let mut overrides: Vec<_> = manifest.sprite.iter().map(table).collect();
        overrides.sort_by_key(|(_, table)| table.location.name.start);
        Self { rules, overrides }
    }

    fn stack(&self, sprite: &Found) -> Stack<'_, 'a> {
        let overrides = sprite.overrides.iter().map(|&number| &self.overrides[number].1);
        Stack([&self.rules[sprite.rule].table].into_iter().chain(overrides).collect())
    }

    /// A file that an override names as a layer is no sprite, just as when the rule names it.
    fn drop_layer_files(&self, found: &mut Vec<Found>) {
        let mut claimed = BTreeSet::new();
        for sprite in &*found {
            let layers = sprite
                .overrides
                .iter()
                .flat_map(|&number| self.overrides[number].1.layers.values());
            let hole = &sprite.id[self.rules[sprite.rule].prefix.len()..];
            let files = layers.filter_map(|layer| Some(layer.pattern.as_ref()?.fill(hole)));
            claimed.extend(
                files.filter(|file| *file != sprite.color.name).map(|file| (sprite.rule, file)),
            );
        }
        if !claimed.is_empty() {
            found.retain(|sprite| !claimed.contains(&(sprite.rule, sprite.color.name.clone())));
        }
    }

    /// `is_partial` says that a broken rule may have been meant to give more models.
    fn check_model_keys(&self, files: &[Found], is_partial: bool, errors: &mut Diagnostics<'_>) {
        for Rule { table, .. } in &self.rules {
            models::check(table, table.settings.model.blend.is_some(), errors);
        }
        let models = files.iter().filter(|file| models::is_model(&self.stack(file)));
        let reaching = BTreeSet::from_iter(models.flat_map(|model| &model.overrides));
        for (number, (_, table)) in self.overrides.iter().enumerate() {
            models::check(table, is_partial || reaching.contains(&number), errors);
        }
    }

    /// Imports the files that may give several sprites. Also gives those of the importer's animated
    /// files that still are.
    fn import(
        &self,
        files: Vec<Found>,
        material: &Material,
        tree: &mut Tree,
        importer: &Importer<'_>,
    ) -> (Vec<(Found, Imported)>, Vec<String>) {
        let were_animated = BTreeSet::from_iter(importer.animated);
        let fields = Vec::from_iter(material.fields().iter().map(|field| field.name.clone()));
        let needs = Vec::from_iter(files.iter().map(|file| {
            let is_animated = were_animated.contains(&file.color.name);
            parts::needs_import(&file.color, &self.stack(file), is_animated, tree)
        }));
        let import =
            |(file, need): (&Found, Option<bool>)| Some(importer.art(&file.color, &fields, need?));
        let infos: Vec<Imported> = files.par_iter().zip(needs).map(import).collect();

        let mut animated = BTreeSet::new();
        for (file, info) in files.iter().zip(&infos) {
            if let Some(Ok(info)) = info
                && info.frame_count() > 1
                && were_animated.contains(&file.color.name)
            {
                animated.insert(file.color.name.clone());
            }
        }
        (files.into_iter().zip(infos).collect(), animated.into_iter().collect())
    }

    /// Puts the parts of each file that has them in its place, and gathers the animations that they name.
    fn divide(
        &self,
        files: Vec<(Found, Imported)>,
        material: &Material,
        is_partial: &mut bool,
        tree: &mut Tree,
        errors: &mut Diagnostics<'_>,
    ) -> (Vec<Found>, Clips) {
        let mut found = Vec::with_capacity(files.len());
        let mut clips = Clips::new();
        for (file, imported) in files {
            if found.len() > MAX_SPRITES {
                break;
            }
            let mut problems = Vec::new();
            let stack = self.stack(&file);
            let parts = match imported {
                Some(info) => info.and_then(|info| parts::of(&info, stack.grid(), &mut problems)),
                None if models::is_model(&stack) => models::parts(&file, &stack, material, tree),
                None => {
                    found.push(file);
                    continue;
                }
            };
            let parts = parts.unwrap_or_else(|error| {
                problems.push(error);
                Parts::default()
            });
            *is_partial |= parts.sprites.is_empty();
            let mut id = &*file.id;
            if parts.sprites.iter().any(|(_, traits)| traits.part.has_guides)
                && let Some(bare) = id.strip_suffix(".9")
                && bare.len() > self.rules[file.rule].prefix.len()
            {
                id = bare;
            }
            for (name, clip) in parts.clips() {
                let name = format!("{id}{name}");
                let frames = clip.frames.iter().map(|ending| format!("{id}{ending}")).collect();
                if let Some(other) = clips.insert(name.clone(), Clip { frames, ..clip })
                    && (other.is_tag || clip.is_tag)
                {
                    let message = format!("two animations would be named `{name}`");
                    let error = Diagnostic::error("duplicate-id", message);
                    problems.push(error.hint("give each tag a name that no other tag or file has"));
                }
            }
            errors
                .found
                .extend(problems.into_iter().map(|problem| problem.in_file(&file.color.name)));
            found.extend(parts.sprites.into_iter().map(|(ending, traits)| Found {
                id: format!("{id}{ending}"),
                rule: file.rule,
                color: parts.file.as_ref().unwrap_or(&file.color).clone(),
                stem: id.len(),
                traits: Some(traits.into()),
                overrides: file.overrides.clone(),
            }));
        }
        if let Some(last) = found.get(MAX_SPRITES) {
            let error = Diagnostic::error(
                "too-many-sprites",
                "with this file the project has over 1,000,000 sprites, which is the limit",
            );
            errors
                .found
                .push(error.in_file(&last.color.name).hint("split it into several projects"));
            *is_partial = true;
            return Default::default();
        }
        (found, clips)
    }

    /// Gives each sprite its style and its files. Those with the same tables share one style.
    fn dress(
        &self,
        found: Vec<Found>,
        shared: Shared<'_>,
        tree: &mut Tree,
        errors: &mut Diagnostics<'_>,
    ) -> Vec<Member> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (place, sprite) in found.into_iter().enumerate() {
            groups
                .entry((sprite.rule, sprite.overrides.clone()))
                .or_default()
                .push((place, sprite));
        }
        let mut members = Vec::new();
        for group in groups.into_values() {
            let (stack, prefix) =
                (self.stack(&group[0].1), self.rules[group[0].1.rule].prefix.len());
            let (common, layers, first) = (
                Arc::new(stack.style(shared, &Traits::default(), "")),
                stack.layers(),
                members.len(),
            );
            for (place, Found { id, color, stem, traits, .. }) in group {
                let traits = traits.unwrap_or_default();
                let style = if traits.is_silent() && !stack.atlas().contains(HOLE) {
                    common.clone()
                } else {
                    stack.style(shared, &traits, &id[..stem]).into()
                };
                let held = traits.layers.iter().filter(|name| !layers.contains_key(name.as_str()));
                let mut files =
                    Vec::from_iter(held.map(|name| (name.as_str().into(), color.clone())));
                files.insert(0, (COLOR.into(), color));
                let sprite = Sprite { id, style, files, part: traits.part, shot: traits.shot };
                members.push(Member {
                    place,
                    hole: prefix..stem,
                    animates: stack.animates(),
                    is_loose: traits.numbering == Numbering::Loose,
                    sprite,
                });
            }
            for (name, layer) in layers.into_iter().filter(|(name, _)| *name != COLOR) {
                if !attach(name, layer, &mut members[first..], tree, errors) {
                    let Member { hole, sprite, .. } = &members[first];
                    let warning = misspelt(layer, &stack, &sprite.id[hole.clone()], tree);
                    warning.into_iter().for_each(|warning| errors.add(&layer.span, warning));
                }
            }
        }
        members.sort_unstable_by_key(|member| member.place);
        members
    }
}

/// Finds one layer's file for each sprite.
/// Returns false if the layer has a pattern that found nothing, and that was no error.
fn attach(
    name: &str,
    layer: &Layer,
    sprites: &mut [Member],
    tree: &mut Tree,
    errors: &mut Diagnostics<'_>,
) -> bool {
    let Some(pattern) = &layer.pattern else { return true };
    let mut absent = 0;
    let (name, count, mut misses) = (Arc::<str>::from(name), sprites.len(), Vec::new());
    for Member { hole, sprite, .. } in sprites {
        let id = &sprite.id[hole.clone()];
        let path = pattern.fill(id);
        let mut found = tree.find(&path, !pattern.is_literal());
        if sprite.part.has_guides && found.is_err() {
            // `panel_n.9.png`, or `panel.9_n.png`.
            let others = [nine_patch::name_for(&path), Some(pattern.fill(&format!("{id}.9")))];
            found = others
                .iter()
                .flatten()
                .find_map(|other| tree.find(other, true).ok())
                .map_or(found, Ok);
        }
        match found {
            Ok(file) => sprite.files.push((name.clone(), file)),
            Err(Miss::Absent) if layer.optional => absent += 1,
            Err(miss) => misses.push((path, miss)),
        }
    }
    let all_missed = misses.len() == count;
    misses.dedup_by(|a, b| a.0 == b.0);
    if all_missed && misses.len() > 1 {
        errors.add(&layer.span, discover::matches_nothing(pattern, tree));
        return true;
    }
    let hint = format!(
        "add it, or let it be absent with `{name} = {{ file = \"{}\", default = {} }}`",
        pattern.text(),
        u8::from(&*name == assetc_image::sprite::AO)
    );
    for (path, miss) in misses {
        // A near name is most often another sprite's file, which would be no help.
        let respelt =
            || tree.respell(&path).filter(|right| pattern.capture(right).is_none() && count == 1);
        errors.add(&layer.span, miss.explain(&path, respelt, &hint));
    }
    absent < count
}

/// An optional layer may well have no files yet. It is suspect if a near spelling would find the
/// file of the sprite `id`, and that file has no other use.
fn misspelt(layer: &Layer, stack: &Stack<'_, '_>, id: &str, tree: &mut Tree) -> Option<Diagnostic> {
    let pattern = layer.pattern.as_ref()?;
    let right = if pattern.is_literal() {
        tree.respell(&pattern.text())
    } else {
        discover::respell(pattern, tree)
    }?;
    let file = Pattern::new(&right).ok()?.fill(id);
    let has_use = stack
        .layers()
        .values()
        .any(|other| other.pattern.as_ref().is_some_and(|other| other.capture(&file).is_some()));
    let error = discover::no_match(&pattern.text(), Some(right));
    (!has_use && tree.find(&file, true).is_ok()).then_some(error.into_warning())
}
