//! Checks the `[[sprites]]` rules and the `[sprite."…"]` overrides.

use std::collections::BTreeMap;

use assetc_image::sprite::{AO, COLOR, HEIGHT, LayerSettings, NORMAL};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::Wrap;
use assetc_runtime::material::{Material, NORMAL_X};

use super::discover::FoundSprite;
use super::layer_source::LayerSource;
use super::material::BUILT_IN_FIELDS;
use super::pattern::{self, ID_PLACEHOLDER, Pattern};
use super::style::TableStack;
use crate::hints::nearest;
use crate::import::canonical;
use crate::import::level::without_extension;
use crate::manifest::document::{Diagnostics, Location};
use crate::manifest::{self, LayerTable, Manifest, recovery, values};

/// All of a manifest's valid rules, and its overrides.
pub struct SpriteTables<'a> {
    pub rules: Vec<Rule<'a>>,
    /// Each override's key and table, in the order in which they are written.
    pub overrides: Vec<(String, Table<'a>)>,
}

pub struct Rule<'a> {
    pub color: Pattern,
    /// The id of its only sprite, if `color` is one file.
    pub id: Option<String>,
    pub prefix: String,
    /// The paths and globs of files to leave out.
    pub exclude: Vec<String>,
    pub table: Table<'a>,
}

/// A rule's or an override's settings.
pub struct Table<'a> {
    pub layers: BTreeMap<&'a str, LayerSource>,
    pub settings: &'a manifest::Settings,
    pub location: Location<'a>,
    /// The frame rate that it gives its sprites.
    pub fps: Option<f64>,
}

impl<'a> SpriteTables<'a> {
    pub fn check(
        manifest: &'a Manifest,
        root: &Location<'a>,
        material: &Material,
        diagnostics: &mut Diagnostics<'_>,
    ) -> Self {
        let mut rules = Vec::new();
        for (index, rule) in manifest.sprites.iter().enumerate() {
            let location = root.key("sprites").item(index);
            if let Some(rule) = Rule::check(rule, location, material, diagnostics) {
                rules.push(rule);
            }
        }
        let mut overrides = Vec::new();
        for (key, settings) in &manifest.sprite {
            let location = root.key("sprite").key(key);
            let table =
                Table::check::<manifest::Settings>(settings, location, material, diagnostics);
            overrides.push((canonical(key).into_owned(), table));
        }
        overrides.sort_by_key(|(_, table)| table.location.name.start);
        Self { rules, overrides }
    }

    /// The tables that apply to a sprite.
    pub fn stack(&self, sprite: &FoundSprite) -> TableStack<'_, 'a> {
        let mut tables = vec![&self.rules[sprite.rule].table];
        tables.extend(sprite.overrides.iter().map(|&index| &self.overrides[index].1));
        TableStack(tables)
    }
}

impl<'a> Rule<'a> {
    fn check(
        rule: &'a manifest::Rule,
        location: Location<'a>,
        material: &Material,
        diagnostics: &mut Diagnostics<'_>,
    ) -> Option<Self> {
        let mut table =
            Table::check::<manifest::Rule>(&rule.settings, location.clone(), material, diagnostics);
        match (&rule.color, &rule.settings.model.blend) {
            (Some(color), None) => {
                table.add_layer(COLOR, &color.0, &location.key(COLOR), diagnostics)
            }
            (None, Some(_)) => {}
            (Some(_), Some(_)) => {
                let error =
                    Diagnostic::error("unknown-key", "this rule has both `color` and `blend`");
                let hint = "remove one: a model gives its own colour";
                diagnostics.add(&location.key(COLOR).name, error.hint(hint));
                return None;
            }
            (None, None) => {
                let error = Diagnostic::error("missing-key", "this rule has no `color`");
                let hint = "add a line such as `color = \"art/{id}.png\"`, or `blend = \"models/{id}.blend\"`";
                diagnostics.add_missing(&location, error.hint(hint));
                return None;
            }
        }
        let mut color = table.layers.get(COLOR)?.pattern.clone()?;

        let mut id = rule.id.as_deref().map(|id| canonical(id).into_owned());
        let prefix = canonical(rule.prefix.as_deref().unwrap_or_default()).into_owned();
        if id.as_deref() == Some("") {
            let error = Diagnostic::error("bad-value", "`id` is empty");
            diagnostics.add(&location.key("id").span, error.hint("give the sprite a name"));
            return None;
        }
        for (key, text) in [("id", id.as_deref().unwrap_or_default()), ("prefix", &prefix)] {
            if text.contains(ID_PLACEHOLDER) {
                let message = format!("`{ID_PLACEHOLDER}` has no meaning in `{key}`");
                let hint = "write it only in file patterns and in `atlas`";
                diagnostics.add(
                    &location.key(key).span,
                    Diagnostic::error("bad-value", message).hint(hint),
                );
                return None;
            }
        }
        if let Some(id) = &id {
            // With both an id and a pattern, the id fills the pattern in.
            color = color.literal(id);
        } else if color.is_literal() {
            let path = color.text();
            let (_, file_name) = pattern::split(&path);
            id = Some(without_extension(file_name).to_owned());
        }

        let exclude = check_exclude(rule.exclude.as_ref(), &location, diagnostics);
        Some(Self { color, id, prefix, exclude, table })
    }

    /// The rule of implicit sprites, which only levels ask for.
    pub fn implicit(settings: &'a manifest::Settings, location: Location<'a>) -> Self {
        let color = Pattern::new(ID_PLACEHOLDER).expect("it is a relative path");
        let layer = LayerSource {
            pattern: None,
            optional: false,
            settings: LayerSettings::default_for(COLOR),
            span: location.span.clone(),
        };
        let table = Table { layers: [(COLOR, layer)].into(), settings, location, fps: None };
        Self { color, id: None, prefix: String::new(), exclude: Vec::new(), table }
    }
}

/// Returns the valid paths and globs of a rule's `exclude`.
pub fn check_exclude(
    list: Option<&values::StringOrList>,
    rule: &Location<'_>,
    diagnostics: &mut Diagnostics<'_>,
) -> Vec<String> {
    let mut exclude = Vec::new();
    for (index, written) in list.iter().flat_map(|list| &list.0).enumerate() {
        match pattern::normalise(written) {
            Ok(path) => exclude.push(path),
            Err(error) => diagnostics.add(&rule.key("exclude").item(index).span, error),
        }
    }
    exclude
}

impl<'a> Table<'a> {
    /// `T` is the type of the table that the settings were written in.
    fn check<T: schemars::JsonSchema>(
        settings: &'a manifest::Settings,
        location: Location<'a>,
        material: &Material,
        diagnostics: &mut Diagnostics<'_>,
    ) -> Self {
        let fps = settings.fps.map(|fps| fps.0);
        let mut table = Self { layers: BTreeMap::new(), settings, location: location.clone(), fps };
        if settings.wrap == Some(Wrap::Repeat) && settings.standalone == Some(false) {
            let error = Diagnostic::error("bad-value", "only a standalone texture can repeat");
            let hint = "remove `wrap`, or set `standalone = true`";
            diagnostics.add(&location.key("wrap").span, error.hint(hint));
        }
        if let Some(blend) = &settings.model.blend {
            let layer = LayerTable { file: Some(blend.clone()), ..LayerTable::default() };
            table.add_layer(COLOR, &layer, &location.key("blend"), diagnostics);
        }

        let [shininess, translucency, reflectivity] = BUILT_IN_FIELDS;
        let built_in_layers = [
            (NORMAL, &settings.normal),
            (HEIGHT, &settings.height),
            (AO, &settings.ao),
            (shininess, &settings.shininess),
            (translucency, &settings.translucency),
            (reflectivity, &settings.reflectivity),
        ];
        for (name, layer) in built_in_layers {
            let Some(layer) = layer else { continue };
            let location = location.key(name);
            let makes_normals =
                [NORMAL, HEIGHT].contains(&name) && material.field(NORMAL_X).is_some();
            if name == AO || makes_normals || material.field(name).is_some() {
                table.add_layer(name, &layer.0, &location, diagnostics);
            } else {
                let message = format!("`{name}` has no place in the material, and is left out");
                let hint = "add it to `[material]`, or remove this line";
                diagnostics
                    .add(&location.name, Diagnostic::warning("unused-layer", message).hint(hint));
            }
        }

        for (name, value) in &settings.fields {
            let location = location.key(name);
            if material.field(name).is_none() || name.contains('.') {
                let error = unknown_key::<T>(name, material);
                diagnostics.reject_key(&location.name, &location.name, error);
                continue;
            }
            match values::nested::<values::LayerValue>(value.clone()) {
                Ok(layer) => table.add_layer(name, &layer.0, &location, diagnostics),
                Err(cause) => {
                    let error = Diagnostic::error("bad-value", format!("`{name}`: {cause}"));
                    let hint = "give a file pattern, or a constant from 0 to 1";
                    diagnostics.add(&location.span, error.hint(hint));
                }
            }
        }
        table
    }

    /// Adds a layer, unless it is invalid.
    fn add_layer(
        &mut self,
        name: &'a str,
        layer: &LayerTable,
        location: &Location<'_>,
        diagnostics: &mut Diagnostics<'_>,
    ) {
        if let Some(source) = LayerSource::check(name, layer, location, diagnostics) {
            self.layers.insert(name, source);
        }
    }
}

fn unknown_key<T: schemars::JsonSchema>(key: &str, material: &Material) -> Diagnostic {
    let mut known = recovery::keys::<T>();
    for field in material.fields() {
        if !field.name.contains('.') {
            known.push(field.name.clone());
        }
    }
    let known = known.iter().map(String::as_str);
    let error = recovery::unknown_key(key, known.clone());
    if recovery::keys::<manifest::Atlas>().iter().any(|setting| setting == key) {
        error.hint("this is a setting of an atlas: move it under `[atlas.main]`, or that of the sprites' own atlas")
    } else if recovery::keys::<manifest::Rule>().iter().any(|setting| setting == key) {
        error.hint("only a `[[sprites]]` rule can set this")
    } else if nearest(key, known).is_none() {
        error.hint(format!("if it is a material field, declare it under `[material]`, such as `b = [\"shininess:4\", \"{key}:4\"]`"))
    } else {
        error
    }
}
