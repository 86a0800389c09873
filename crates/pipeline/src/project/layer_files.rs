//! Finds the files of sprites' other layers, such as their normal maps.

use std::sync::Arc;

use assetc_image::sprite::AO;
use assetc_runtime::diagnostic::Diagnostic;

use super::discover;
use super::layer_source::LayerSource;
use super::pattern::Pattern;
use super::sprites::PendingSprite;
use super::style::TableStack;
use super::tree::{NotFound, SourceFile, Tree};
use crate::import::nine_patch;
use crate::manifest::document::Diagnostics;

/// Adds the file of the layer `name` to each of some sprites, which all have the tables in `stack`.
pub fn find(
    name: &str,
    layer: &LayerSource,
    stack: &TableStack<'_, '_>,
    sprites: &mut [PendingSprite],
    tree: &mut Tree,
    diagnostics: &mut Diagnostics<'_>,
) {
    let Some(pattern) = &layer.pattern else { return };
    let shared_name = Arc::<str>::from(name);
    let mut defaulted = 0;
    let mut missing = Vec::new();
    for pending in &mut *sprites {
        match find_file(pattern, pending, tree) {
            Ok(file) => pending.sprite.files.push((shared_name.clone(), file)),
            Err(NotFound::Absent) if layer.optional => defaulted += 1,
            Err(not_found) => missing.push((pattern.fill(pending.captured_id()), not_found)),
        }
    }
    if defaulted == sprites.len() {
        if let Some(warning) = misspelling_warning(pattern, stack, sprites[0].captured_id(), tree) {
            diagnostics.add(&layer.span, warning);
        }
        return;
    }

    let all_are_missing = missing.len() == sprites.len();
    missing.dedup_by(|(a, _), (b, _)| a == b);
    if all_are_missing && missing.len() > 1 {
        diagnostics.add(&layer.span, discover::matches_nothing(pattern, tree));
        return;
    }
    let hint = format!(
        "add it, or let it be absent with `{name} = {{ file = \"{}\", default = {} }}`",
        pattern.text(),
        u8::from(name == AO)
    );
    for (path, not_found) in missing {
        let suggest = || {
            let suggestion = tree.suggest_spelling(&path)?;
            // A similar name is most often another sprite's file, which would be no help.
            let helps = sprites.len() == 1 && pattern.capture(&suggestion).is_none();
            helps.then_some(suggestion)
        };
        diagnostics.add(&layer.span, not_found.into_error(&path, suggest, &hint));
    }
}

fn find_file(
    pattern: &Pattern,
    pending: &PendingSprite,
    tree: &mut Tree,
) -> Result<SourceFile, NotFound> {
    let id = pending.captured_id();
    let path = pattern.fill(id);
    let found = tree.find(&path, !pattern.is_literal());
    if found.is_err() && pending.sprite.part.has_guides {
        // A nine-patch's layer may also be named `panel_n.9.png` or `panel.9_n.png`.
        let other_paths = [nine_patch::name_for(&path), Some(pattern.fill(&format!("{id}.9")))];
        for path in other_paths.iter().flatten() {
            if let Ok(file) = tree.find(path, true) {
                return Ok(file);
            }
        }
    }
    found
}

/// An optional layer may well have no files yet. Its pattern is suspect only if a similar one would
/// find the file of the sprite `id`, and that file has no other use.
fn misspelling_warning(
    pattern: &Pattern,
    stack: &TableStack<'_, '_>,
    id: &str,
    tree: &mut Tree,
) -> Option<Diagnostic> {
    let suggestion = if pattern.is_literal() {
        tree.suggest_spelling(&pattern.text())?
    } else {
        discover::suggest_spelling(pattern, tree)?
    };
    let file = Pattern::new(&suggestion).ok()?.fill(id);
    let mut patterns = stack.layers().into_values().filter_map(|layer| layer.pattern.as_ref());
    let has_other_use = patterns.any(|other| other.capture(&file).is_some());
    if has_other_use || tree.find(&file, true).is_err() {
        return None;
    }
    Some(discover::no_match(&pattern.text(), Some(suggestion)).into_warning())
}
