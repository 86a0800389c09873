//! Rules, overrides and the files on disk become sprites and animations.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::adopted::{Adopted, Wanted};
use super::animations::{self, Clip, Clips};
use super::discover::{self, Found};
use super::document::{Faults, Spot};
use super::manifest::{Manifest, Settings};
use super::parts::{self, Traits};
use super::pattern::{Pattern, WILDCARDS};
use super::rules::{Layer, Rule, Shared, Stack, Table};
use super::tree::{Miss, Tree};
use super::{Catalogue, Sprite, models, overrides};
use crate::diagnostic::{Diagnostic, Severity};
use crate::import::canonical;
use crate::material::Material;
use crate::sprite::{COLOR, NORMAL};

const MOST_SPRITES: usize = 1_000_000;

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
    sprite: Sprite,
}

/// `wanted` are the pictures that levels place.
pub fn check<'a>(
    manifest: &'a Manifest,
    root: &Spot<'a>,
    shared @ Shared { material, .. }: Shared<'_>,
    wanted: &[Wanted],
    tree: &mut Tree,
    faults: &mut Faults<'_>,
) -> Catalogue {
    let (no_settings, mut tables) =
        (Settings::default(), Tables::check(manifest, root, material, faults));
    let mut found = discover::discover(&tables.rules, tree, faults);
    let mut fruitful = vec![false; tables.rules.len()];
    found.iter().for_each(|sprite| fruitful[sprite.rule] = true);
    let mut is_partial = tables.rules.len() < manifest.sprites.len()
        || fruitful.contains(&false)
        || faults.explains(&root.key("sprites"));
    tables.rules.push(Rule::bare(&no_settings, root.clone()));

    let keys = Vec::from_iter(tables.overrides.iter().map(|(key, _)| &**key));
    let mut is_used = vec![false; keys.len()];
    overrides::apply(&keys, &mut found, &Clips::new(), &mut is_used);
    tables.drop_layer_files(&mut found);
    tables.check_model_keys(&found, is_partial, faults);
    let (mut found, tags) = tables.divide(found, material, &mut is_partial, tree, faults);
    let adopted = Adopted::new(wanted, &mut found, tables.rules.len() - 1);
    if found.iter().any(|sprite| sprite.traits.is_some()) {
        discover::sort(&mut found, &tables.rules, faults);
        overrides::apply(&keys, &mut found, &tags, &mut is_used);
    }

    // Tags share frames, so a tag's rate is kept from them.
    let tagged = tables.overrides.iter_mut().filter(|(key, _)| tags.contains_key(key));
    let rates: BTreeMap<_, _> =
        tagged.filter_map(|(key, table)| Some((key.clone(), table.fps.take()?))).collect();
    let members = tables.dress(found, shared, tree, faults);
    let frames = members
        .iter()
        .filter(|member| member.animates)
        .map(|member| (&*member.sprite.id, member.place));
    let mut reels = animations::group(frames);
    let place = |id: &String| members.binary_search_by_key(&id, |member| &member.sprite.id).ok();
    reels.extend(tags.iter().filter_map(|(name, clip)| {
        Some((name.clone(), clip.frames.iter().map(place).collect::<Option<_>>()?))
    }));
    let sprites: Vec<_> = members.into_iter().map(|member| member.sprite).collect();
    let animation = |(name, frames): (String, Vec<usize>)| {
        let (frames, fps) = (
            Vec::from_iter(frames.iter().map(|&frame| &sprites[frame])),
            rates.get(&name).copied(),
        );
        let repeat = tags.get(&name).and_then(|clip| clip.repeat);
        (name, animations::of(&frames, fps, repeat))
    };
    let animations = reels.into_iter().map(animation).collect();
    let catalogue = Catalogue { sprites, animations, adopted, is_partial };
    for ((key, table), _) in tables.overrides.iter().zip(is_used).filter(|(_, is_used)| !is_used) {
        catalogue.unknown(key).into_iter().for_each(|fault| faults.add(&table.spot.name, fault));
    }
    catalogue
}

impl<'a> Tables<'a> {
    fn check(
        manifest: &'a Manifest,
        root: &Spot<'a>,
        material: &Material,
        faults: &mut Faults<'_>,
    ) -> Self {
        let rule =
            |(number, rule)| Rule::check(rule, root.key("sprites").item(number), material, faults);
        let rules = manifest.sprites.iter().enumerate().filter_map(rule).collect();
        let table = |(key, settings): (&'a String, _)| {
            let spot = root.key("sprite").key(key);
            (
                canonical(key).into_owned(),
                Table::check::<Settings>(settings, spot, material, faults),
            )
        };
        let mut overrides: Vec<_> = manifest.sprite.iter().map(table).collect();
        overrides.sort_by_key(|(_, table)| table.spot.name.start);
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
    fn check_model_keys(&self, files: &[Found], is_partial: bool, faults: &mut Faults<'_>) {
        for Rule { table, .. } in &self.rules {
            models::check(table, table.settings.model.blend.is_some(), faults);
        }
        let models = files.iter().filter(|file| models::is_model(&self.stack(file)));
        let reaching = BTreeSet::from_iter(models.flat_map(|model| &model.overrides));
        for (number, (_, table)) in self.overrides.iter().enumerate() {
            models::check(table, is_partial || reaching.contains(&number), faults);
        }
    }

    /// Puts the parts of each file that has them in its place, and gathers the animations that they name.
    fn divide(
        &self,
        files: Vec<Found>,
        material: &Material,
        is_partial: &mut bool,
        tree: &mut Tree,
        faults: &mut Faults<'_>,
    ) -> (Vec<Found>, Clips) {
        let (mut found, mut reels) = (Vec::with_capacity(files.len()), Clips::new());
        for file in files {
            if found.len() > MOST_SPRITES {
                break;
            }
            let Some(parts) = parts::of(&file, &self.stack(&file), material, tree, faults) else {
                found.push(file);
                continue;
            };
            *is_partial |= parts.sprites.is_empty();
            let named = |ending: &String| format!("{}{ending}", file.id);
            for (name, clip) in &parts.clips {
                let frames = clip.frames.iter().map(named).collect();
                if reels.insert(named(name), Clip { frames, ..*clip }).is_some() {
                    let fault = Diagnostic::error(
                        "duplicate-id",
                        format!("two tags would be the animation `{}`", named(name)),
                    );
                    faults
                        .found
                        .push(fault.in_file(&file.color.name).hint("give each tag its own name"));
                }
            }
            found.extend(parts.sprites.into_iter().map(|(ending, traits)| Found {
                id: named(&ending),
                color: parts.file.as_ref().unwrap_or(&file.color).clone(),
                traits: Some(traits.into()),
                overrides: file.overrides.clone(),
                ..file
            }));
        }
        if let Some(last) = found.get(MOST_SPRITES) {
            let fault = Diagnostic::error(
                "too-many-sprites",
                "with this file the project has over 1,000,000 sprites, which is the limit",
            );
            faults
                .found
                .push(fault.in_file(&last.color.name).hint("split it into several projects"));
            *is_partial = true;
            return Default::default();
        }
        (found, reels)
    }

    /// Gives each sprite its style and its files. Those with the same tables share one style.
    fn dress(
        &self,
        found: Vec<Found>,
        shared: Shared<'_>,
        tree: &mut Tree,
        faults: &mut Faults<'_>,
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
            let (common, layers, first) =
                (Arc::new(stack.style(shared, &Traits::default())), stack.layers(), members.len());
            for (place, Found { id, color, stem, traits, .. }) in group {
                let traits = traits.unwrap_or_default();
                let style = if traits.is_silent() {
                    common.clone()
                } else {
                    stack.style(shared, &traits).into()
                };
                let held = traits.layers.iter().filter(|name| !layers.contains_key(name.as_str()));
                let mut files =
                    Vec::from_iter(held.map(|name| (name.as_str().into(), color.clone())));
                files.insert(0, (COLOR.into(), color));
                let sprite = Sprite { id, style, files, part: traits.part, shot: traits.shot };
                members.push(Member {
                    place,
                    hole: prefix..stem,
                    animates: stack.animates() && !traits.stands_alone,
                    sprite,
                });
            }
            for (name, layer) in layers.into_iter().filter(|(name, _)| *name != COLOR) {
                if !attach(name, layer, &mut members[first..], tree, faults) {
                    let Member { hole, sprite, .. } = &members[first];
                    let warning = misspelt(layer, &stack, &sprite.id[hole.clone()], tree);
                    warning.into_iter().for_each(|warning| faults.add(&layer.span, warning));
                }
            }
        }
        members.sort_unstable_by_key(|member| member.place);
        members
    }
}

/// Finds one layer's file for each sprite.
/// Returns false if the layer has a pattern that found nothing, and that was no fault.
fn attach(
    name: &str,
    layer: &Layer,
    sprites: &mut [Member],
    tree: &mut Tree,
    faults: &mut Faults<'_>,
) -> bool {
    let Some(pattern) = &layer.pattern else { return true };
    let mut absent = 0;
    let (name, count, mut misses) = (Arc::<str>::from(name), sprites.len(), Vec::new());
    for Member { hole, sprite, .. } in sprites {
        let path = pattern.fill(&sprite.id[hole.clone()]);
        match tree.find(&path, !pattern.is_literal()) {
            Ok(file) => sprite.files.push((name.clone(), file)),
            Err(Miss::Absent) if layer.optional => absent += 1,
            Err(miss) => misses.push((path, miss)),
        }
    }
    let all_missed = misses.len() == count;
    misses.dedup_by(|a, b| a.0 == b.0);
    if all_missed && misses.len() > 1 {
        faults.add(&layer.span, discover::matches_nothing(pattern, tree));
        return true;
    }
    let hint = format!(
        "add it, or let it be absent with `{name} = {{ file = \"{}\", default = {} }}`",
        pattern.text(),
        u8::from(&*name == crate::sprite::AO)
    );
    for (path, miss) in misses {
        // A near name is most often another sprite's file, which would be no help.
        let respelt =
            || tree.respell(&path).filter(|right| pattern.capture(right).is_none() && count == 1);
        faults.add(&layer.span, miss.explain(&path, respelt, &hint));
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
    let fault = discover::no_match(&pattern.text(), Some(right));
    (!has_use && tree.find(&file, true).is_ok())
        .then_some(Diagnostic { severity: Severity::Warning, ..fault })
}

impl Catalogue {
    pub fn has_normals(&self) -> bool {
        self.sprites.iter().any(|sprite| sprite.style.recipe.layers.contains_key(NORMAL))
    }

    /// The sprite that shows a picture which a level places.
    pub fn showing(&self, wanted: &Wanted) -> Option<&Sprite> {
        Some(&self.sprites[*self.frames_of(self.adopted.id_of(wanted)?).first()?])
    }

    /// The sprites that a name stands for: itself, or else an animation's frames.
    pub fn frames_of(&self, name: &str) -> Vec<usize> {
        let place = |id: &str| self.sprites.binary_search_by_key(&id, |sprite| &sprite.id).ok();
        let frames =
            || self.animations.get(name).into_iter().flat_map(|animation| &animation.frames);
        place(name)
            .map_or_else(|| frames().filter_map(|id| place(id)).collect(), |sprite| vec![sprite])
    }

    /// The fault for a name that stands for no sprite; none if a broken rule may have meant to give it.
    pub fn unknown(&self, name: &str) -> Option<Diagnostic> {
        let names = self
            .sprites
            .iter()
            .map(|sprite| &*sprite.id)
            .chain(self.animations.keys().map(|name| &**name));
        // A glob is compared with as much of each id as it spells out.
        let start = name.split(WILDCARDS).next().unwrap_or_default();
        let starts = names
            .clone()
            .filter_map(|id| if start == name { Some(id) } else { id.get(..start.len()) });
        let hint = match crate::diagnostic::nearest(start, starts).filter(|right| *right != start) {
            Some(right) => format!("did you mean `{right}{}`?", &name[start.len()..]),
            None if self.is_partial => return None,
            None => crate::diagnostic::suggest(name, names),
        };
        Some(Diagnostic::error("unknown-sprite", format!("there is no sprite `{name}`")).hint(hint))
    }
}
