//! Files that hold several sprites are imported, and replaced by those sprites.

use std::collections::BTreeSet;

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::material::Material;
use rayon::prelude::*;

use super::animations::{Clip, Clips};
use super::discover::FoundSprite;
use super::parts::{ImportNeed, Parts};
use super::rules::SpriteTables;
use super::tree::Tree;
use super::{models, parts};
use crate::build::steps::imports::Importer;
use crate::import::art_info::ArtInfo;
use crate::manifest::document::Diagnostics;

const MAX_SPRITES: usize = 1_000_000;

/// None for a file that did not need to be opened.
type Imported = Option<Result<ArtInfo, Diagnostic>>;

/// Imports the files that may hold several sprites. Also returns the names of the files that were
/// animated in the last build, and still are.
pub fn import(
    tables: &SpriteTables<'_>,
    files: Vec<FoundSprite>,
    material: &Material,
    tree: &mut Tree,
    importer: &Importer<'_>,
) -> (Vec<(FoundSprite, Imported)>, Vec<String>) {
    let were_animated = BTreeSet::from_iter(importer.animated);
    let fields = Vec::from_iter(material.fields().iter().map(|field| field.name.clone()));
    let mut needs = Vec::with_capacity(files.len());
    for file in &files {
        needs.push(parts::import_need(&file.color, &tables.stack(file), tree));
    }
    let import = |(file, need): (&FoundSprite, ImportNeed)| match need {
        ImportNeed::Yes { may_be_nine_patch } => {
            Some(importer.art(&file.color, &fields, may_be_nine_patch))
        }
        ImportNeed::IfAnimated if were_animated.contains(&file.color.name) => {
            match importer.art(&file.color, &fields, false) {
                // It gets the key that it would have had if it had never been animated.
                Ok(info) if info.frame_count() == 1 => None,
                info => Some(info),
            }
        }
        ImportNeed::IfAnimated | ImportNeed::No => None,
    };
    let imported: Vec<Imported> = files.par_iter().zip(needs).map(import).collect();

    let mut animated = BTreeSet::new();
    for (file, info) in files.iter().zip(&imported) {
        if let Some(Ok(info)) = info
            && info.frame_count() > 1
            && were_animated.contains(&file.color.name)
        {
            animated.insert(file.color.name.clone());
        }
    }
    (files.into_iter().zip(imported).collect(), animated.into_iter().collect())
}

/// Replaces each file with its sprites, and gathers the animations that the files define.
/// Sets `is_partial` if an error costs any sprites.
pub fn expand(
    tables: &SpriteTables<'_>,
    files: Vec<(FoundSprite, Imported)>,
    material: &Material,
    is_partial: &mut bool,
    tree: &mut Tree,
    diagnostics: &mut Diagnostics<'_>,
) -> (Vec<FoundSprite>, Clips) {
    let mut sprites = Vec::with_capacity(files.len());
    let mut clips = Clips::new();
    for (file, imported) in files {
        if sprites.len() > MAX_SPRITES {
            break;
        }
        let mut file_diagnostics = Vec::new();
        let stack = tables.stack(&file);
        let parts = match imported {
            Some(Ok(info)) => parts::of(&info, stack.grid(), &mut file_diagnostics),
            Some(Err(error)) => Err(error),
            None if models::is_model(&stack) => models::parts(&file, &stack, material, tree),
            None => {
                sprites.push(file);
                continue;
            }
        };
        let parts = match parts {
            Ok(parts) => parts,
            Err(error) => {
                file_diagnostics.push(error);
                Parts::default()
            }
        };
        *is_partial |= parts.sprites.is_empty();

        let id = file_id(&file, &parts, &tables.rules[file.rule].prefix);
        add_clips(id, &parts, &mut clips, &mut file_diagnostics);
        for diagnostic in file_diagnostics {
            diagnostics.list.push(diagnostic.in_file(&file.color.name));
        }
        for (suffix, metadata) in parts.sprites {
            sprites.push(FoundSprite {
                id: format!("{id}{suffix}"),
                rule: file.rule,
                color: parts.file.as_ref().unwrap_or(&file.color).clone(),
                file_id_len: id.len(),
                metadata: Some(metadata.into()),
                overrides: file.overrides.clone(),
            });
        }
    }
    if let Some(sprite) = sprites.get(MAX_SPRITES) {
        let message = "with this file the project has over 1,000,000 sprites, which is the limit";
        let error =
            Diagnostic::error("too-many-sprites", message).hint("split it into several projects");
        diagnostics.list.push(error.in_file(&sprite.color.name));
        *is_partial = true;
        return (Vec::new(), Clips::new());
    }
    (sprites, clips)
}

/// What the ids of a file's sprites start with. A nine-patch loses the `.9` of its name.
fn file_id<'a>(file: &'a FoundSprite, parts: &Parts, prefix: &str) -> &'a str {
    let is_nine_patch = parts.sprites.iter().any(|(_, metadata)| metadata.part.has_guides);
    match file.id.strip_suffix(".9") {
        Some(id) if is_nine_patch && id.len() > prefix.len() => id,
        _ => &file.id,
    }
}

fn add_clips(file_id: &str, parts: &Parts, clips: &mut Clips, diagnostics: &mut Vec<Diagnostic>) {
    for (suffix, clip) in parts.clips() {
        let name = format!("{file_id}{suffix}");
        let frames = clip.frames.iter().map(|suffix| format!("{file_id}{suffix}")).collect();
        if let Some(other) = clips.insert(name.clone(), Clip { frames, ..clip })
            && (other.is_tag || clip.is_tag)
        {
            let message = format!("two animations would be named `{name}`");
            let hint = "give each tag a name that no other tag or file has";
            diagnostics.push(Diagnostic::error("duplicate-id", message).hint(hint));
        }
    }
}
