//! Checks `previous_names`, by which saves find a project, a world or a sprite that was renamed.

use std::collections::BTreeMap;

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::levels::PreviousNames;
use unicode_normalization::UnicodeNormalization;

use super::pattern::{ID_PLACEHOLDER, WILDCARDS};
use super::{Catalogue, World};
use crate::import::canonical;
use crate::manifest::Manifest;
use crate::manifest::document::{Diagnostics, Location};

/// Gives each world the names that it, the project and the sprites used to have.
pub fn check(
    manifest: &Manifest,
    root: &Location<'_>,
    catalogue: &Catalogue,
    worlds: &mut [World],
    diagnostics: &mut Diagnostics<'_>,
) {
    let written = manifest.project.previous_names.iter().flat_map(|list| &list.0);
    let project = Vec::from_iter(written.map(|name| name.nfc().collect::<String>()));
    let sprites = sprite_names(manifest, root, catalogue, diagnostics);
    let renamed = world_names(manifest, root, worlds, diagnostics);
    for world in worlds {
        let own = renamed.iter().filter(|(_, new)| **new == world.name);
        world.previous_names = PreviousNames {
            project: project.clone(),
            world: own.map(|(old, _)| old.clone()).collect(),
            sprites: sprites.clone(),
        };
    }
}

/// Returns the new name for each old one.
fn sprite_names(
    manifest: &Manifest,
    root: &Location<'_>,
    catalogue: &Catalogue,
    diagnostics: &mut Diagnostics<'_>,
) -> BTreeMap<String, String> {
    let not_one_sprite = |message: String| {
        let hint = "put it in the table of one sprite or animation, such as `[sprite.gold]`";
        Diagnostic::error("bad-value", message).hint(hint)
    };
    for (number, rule) in manifest.sprites.iter().enumerate() {
        if rule.settings.previous_names.is_some() {
            let location = root.key("sprites").item(number).key("previous_names");
            diagnostics.add(&location.name, not_one_sprite("a rule has no name".to_owned()));
        }
    }
    let exists = |name: &str| !catalogue.frames_of(name).is_empty();
    let mut renamed = BTreeMap::new();
    for (key, table) in &manifest.sprite {
        let Some(list) = &table.previous_names else { continue };
        let location = root.key("sprite").key(key).key("previous_names");
        let new = canonical(key);
        if !exists(&new) && (!catalogue.is_partial || key.contains(WILDCARDS)) {
            let message = format!("`{key}` is not one sprite or animation");
            diagnostics.add(&location.name, not_one_sprite(message));
        }
        for (number, old) in list.0.iter().enumerate() {
            let old = canonical(old);
            if let Err(error) = add(&mut renamed, &old, &new, exists(&old), "sprite") {
                diagnostics.add(&location.item(number).span, error);
            }
        }
    }
    renamed
}

/// Returns the new name for each old one. In a pattern's table, `{id}` stands for the same in both.
fn world_names(
    manifest: &Manifest,
    root: &Location<'_>,
    worlds: &[World],
    diagnostics: &mut Diagnostics<'_>,
) -> BTreeMap<String, String> {
    let exists = |name: &str| worlds.binary_search_by_key(&name, |world| &world.name).is_ok();
    let mut renamed = BTreeMap::new();
    for (key, table) in &manifest.world {
        let Some(list) = &table.previous_names else { continue };
        let location = root.key("world").key(key).key("previous_names");
        for world in worlds {
            let id = match key.split_once(ID_PLACEHOLDER) {
                Some((before, after)) if world.matches_pattern => {
                    world.name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after))
                }
                _ => (*key == world.name).then_some(ID_PLACEHOLDER),
            };
            let Some(id) = id else { continue };
            for (number, old) in list.0.iter().enumerate() {
                let old = old.replace(ID_PLACEHOLDER, id);
                if let Err(error) = add(&mut renamed, &old, &world.name, exists(&old), "world") {
                    diagnostics.add(&location.item(number).span, error);
                }
            }
        }
    }
    renamed
}

fn add(
    renamed: &mut BTreeMap<String, String>,
    old: &str,
    new: &str,
    is_in_use: bool,
    noun: &str,
) -> Result<(), Diagnostic> {
    if is_in_use {
        let message = format!("there is still a {noun} `{old}`, so a save could mean either");
        let hint = format!("give that {noun} a name that was never used, or remove this one");
        return Err(Diagnostic::error("duplicate-id", message).hint(hint));
    }
    match renamed.insert(old.to_owned(), new.to_owned()) {
        Some(other) if other != new => {
            let message = format!("`{old}` is also a previous name of `{other}`");
            Err(Diagnostic::error("duplicate-id", message).hint("list it for only one of them"))
        }
        _ => Ok(()),
    }
}
