//! `--layer` and `--level`, for the commands that work on a world's layers.

use std::collections::BTreeSet;

use assetc_pipeline::hints::suggest;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::{Layer, Level, Rect};

use super::args::LayerArgs;
use super::open_world::OpenWorld;

/// Whether the flags choose a layer.
#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    No,
    /// It is in a group that was named, or no layer was.
    Included,
    Named,
}

impl LayerArgs {
    /// Returns a choice for each of the world's layers.
    pub fn choose(&self, opened: &OpenWorld) -> Result<Vec<Choice>, Diagnostic> {
        let layers = opened.world.layers().map_err(|error| opened.error(error))?;
        let levels = opened.world.levels().map_err(|error| opened.error(error))?;
        self.check_names(opened, layers, levels)?;
        let mut choices: Vec<Choice> = Vec::with_capacity(layers.len());
        for layer in layers {
            let is_in_level = layer.level.is_none_or(|level| self.has_level(&levels[level]));
            let is_in_group = layer.group.is_some_and(|group| choices[group] != Choice::No);
            choices.push(if !is_in_level {
                Choice::No
            } else if self.layer.contains(&layer.name) {
                Choice::Named
            } else if self.layer.is_empty() || is_in_group {
                Choice::Included
            } else {
                Choice::No
            });
        }
        Ok(choices)
    }

    /// The box around the levels that `--level` names.
    pub fn level_bounds(&self, levels: &[Level]) -> Option<Rect> {
        self.level.as_ref()?;
        levels
            .iter()
            .filter(|level| self.has_level(level))
            .map(|level| level.bounds)
            .reduce(Rect::union)
    }

    fn has_level(&self, level: &Level) -> bool {
        is_chosen_level(level, self.level.as_deref())
    }

    fn check_names(
        &self,
        opened: &OpenWorld,
        layers: &[Layer],
        levels: &[Level],
    ) -> Result<(), Diagnostic> {
        check_level_name(levels, self.level.as_deref())?;
        let mut known = BTreeSet::from_iter(layers.iter().map(|layer| layer.name.clone()));
        known.insert(String::new());
        for name in &self.layer {
            // Objects may give a layer that nothing describes.
            let mut objects = opened.query(Rect::EVERYWHERE).flatten();
            while !known.contains(name) {
                let Some(object) = objects.next() else {
                    let message = format!("this world has no layer `{name}`");
                    let hint = suggest(name, known.iter().skip(1).map(String::as_str));
                    return Err(Diagnostic::error("unknown-layer", message).hint(hint));
                };
                if let Some(layer) = object.layer().filter(|layer| !known.contains(*layer)) {
                    known.insert(layer.to_owned());
                }
            }
        }
        Ok(())
    }
}

/// A level goes by its name or its file. With no name, all are chosen.
pub fn is_chosen_level(level: &Level, name: Option<&str>) -> bool {
    name.is_none_or(|name| name == level.name || name == level.source)
}

pub fn check_level_name(levels: &[Level], name: Option<&str>) -> Result<(), Diagnostic> {
    if let Some(name) = name
        && !levels.iter().any(|level| is_chosen_level(level, Some(name)))
    {
        let error = Diagnostic::error("unknown-level", format!("this world has no level `{name}`"));
        return Err(error.hint(suggest(name, levels.iter().map(|level| &*level.name))));
    }
    Ok(())
}
