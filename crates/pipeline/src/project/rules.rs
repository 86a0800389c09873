//! Rules and overrides, checked, and merged into the style that a sprite is built with.

use std::collections::BTreeMap;
use std::ops::Range;

use assetc_image::sprite::{AO, AlphaUse, COLOR, HEIGHT, NORMAL, Reading, Recipe};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::Borders;
use assetc_runtime::material::{Channel, Material, NORMAL_X};
use assetc_runtime::world::YAxis;

use super::material::USUAL_FIELDS;
use super::parts::Traits;
use super::pattern::{HOLE, Pattern};
use super::{Atlas, Profile, Style, pattern};
use crate::import::canonical;
use crate::manifest;
use crate::manifest::document::{Diagnostics, Location};
use crate::manifest::{Filter, LayerTable, recovery, values};

#[derive(Clone)]
pub struct Layer {
    pub pattern: Option<Pattern>,
    /// Whether a sprite may lack the file.
    pub optional: bool,
    pub reading: Reading,
    pub span: Range<usize>,
}

/// A rule's or an override's settings.
pub struct Table<'a> {
    pub layers: BTreeMap<&'a str, Layer>,
    pub settings: &'a manifest::Settings,
    pub location: Location<'a>,
    /// The rate that it gives its sprites.
    pub fps: Option<f64>,
}

pub struct Rule<'a> {
    pub color: Pattern,
    /// The id of its only sprite, if `color` is one file.
    pub id: Option<String>,
    pub prefix: String,
    /// Paths and globs.
    pub exclude: Vec<String>,
    pub table: Table<'a>,
}

impl<'a> Rule<'a> {
    pub fn check(
        rule: &'a manifest::Rule,
        location: Location<'a>,
        material: &Material,
        errors: &mut Diagnostics<'_>,
    ) -> Option<Self> {
        let mut table =
            Table::check::<manifest::Rule>(&rule.settings, location.clone(), material, errors);
        match (&rule.color, &rule.settings.model.blend) {
            (Some(color), None) => {
                table
                    .layers
                    .insert(COLOR, Layer::check(COLOR, &color.0, &location.key(COLOR), errors)?);
            }
            (None, Some(_)) => {}
            (Some(_), Some(_)) => {
                let error =
                    Diagnostic::error("unknown-key", "this rule has both `color` and `blend`");
                errors.add(
                    &location.key(COLOR).name,
                    error.hint("remove one: a model gives its own colour"),
                );
                return None;
            }
            (None, None) => {
                let error = Diagnostic::error("missing-key", "this rule has no `color`");
                let hint = "add a line such as `color = \"art/{id}.png\"`, or `blend = \"models/{id}.blend\"`";
                errors.missing(&location, error.hint(hint));
                return None;
            }
        }
        let color = table.layers.get(COLOR)?.pattern.clone()?;

        let tidy = |text: &String| canonical(text).into_owned();
        let (id, prefix) =
            (rule.id.as_ref().map(tidy), rule.prefix.as_ref().map(tidy).unwrap_or_default());
        if id.as_deref() == Some("") {
            errors.add(
                &location.key("id").span,
                Diagnostic::error("bad-value", "`id` is empty").hint("give the sprite a name"),
            );
            return None;
        }
        for (key, text) in [("id", id.as_deref().unwrap_or_default()), ("prefix", &prefix)] {
            if text.contains(HOLE) {
                let error =
                    Diagnostic::error("bad-value", format!("`{HOLE}` has no meaning in `{key}`"));
                errors.add(
                    &location.key(key).span,
                    error.hint("write it only in file patterns and in `atlas`"),
                );
                return None;
            }
        }
        // With both an id and a pattern, the id fills the pattern in.
        let color = match &id {
            Some(id) => color.literal(id),
            None => color,
        };
        let text = color.text();
        let file_name = pattern::split(&text).1;
        let stem = || file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem).to_owned();
        let id = id.or_else(|| color.is_literal().then(stem));
        let mut exclude = Vec::new();
        for (number, written) in rule.exclude.iter().flat_map(|list| &list.0).enumerate() {
            match pattern::normalise(written) {
                Ok(path) => exclude.push(path),
                Err(error) => errors.add(&location.key("exclude").item(number).span, error),
            }
        }
        Some(Self { color, id, prefix, exclude, table })
    }

    /// The rule of the sprites that no rule makes.
    pub fn bare(settings: &'a manifest::Settings, location: Location<'a>) -> Self {
        let color = Pattern::new("{id}").expect("it is a relative path");
        let layer = Layer {
            pattern: None,
            optional: false,
            reading: Reading::usual(COLOR),
            span: location.span.clone(),
        };
        let table = Table { layers: [(COLOR, layer)].into(), settings, location, fps: None };
        Self { color, id: None, prefix: String::new(), exclude: Vec::new(), table }
    }
}

impl<'a> Table<'a> {
    /// `T` is the type of the table that the settings were written in.
    pub fn check<T: schemars::JsonSchema>(
        settings: &'a manifest::Settings,
        location: Location<'a>,
        material: &Material,
        errors: &mut Diagnostics<'_>,
    ) -> Self {
        let manifest::Settings {
            normal,
            height,
            ao,
            shininess,
            translucency,
            reflectivity,
            fields,
            ..
        } = settings;
        let usual = [NORMAL, HEIGHT, AO].into_iter().chain(USUAL_FIELDS).zip([
            normal,
            height,
            ao,
            shininess,
            translucency,
            reflectivity,
        ]);
        let usual = usual.filter_map(|(name, layer)| Some((name, layer.as_ref()?)));
        let mut layers = BTreeMap::new();
        if let Some(blend) = &settings.model.blend {
            let table = LayerTable { file: Some(blend.clone()), ..LayerTable::default() };
            layers.extend(
                Layer::check(COLOR, &table, &location.key("blend"), errors)
                    .map(|layer| (COLOR, layer)),
            );
        }
        for (name, layer) in usual {
            let location = location.key(name);
            let makes_normals =
                [NORMAL, HEIGHT].contains(&name) && material.field(NORMAL_X).is_some();
            if name == AO || makes_normals || material.field(name).is_some() {
                layers.extend(
                    Layer::check(name, &layer.0, &location, errors).map(|layer| (name, layer)),
                );
            } else {
                let message = format!("`{name}` has no place in the material, and is left out");
                let hint = "add it to `[material]`, or remove this line";
                errors.add(&location.name, Diagnostic::warning("unused-layer", message).hint(hint));
            }
        }
        for (name, value) in fields {
            let location = location.key(name);
            if material.field(name).is_none() || name.contains('.') {
                errors.refuse(&location.name, &location.name, unknown_key::<T>(name, material));
                continue;
            }
            match values::nested::<values::Layer>(value.clone()) {
                Ok(layer) => layers.extend(
                    Layer::check(name, &layer.0, &location, errors).map(|layer| (&**name, layer)),
                ),
                Err(error) => {
                    let error = Diagnostic::error("bad-value", format!("`{name}`: {error}"));
                    errors.add(
                        &location.span,
                        error.hint("give a file pattern, or a constant from 0 to 1"),
                    );
                }
            }
        }
        Self { layers, settings, location, fps: settings.fps.map(|fps| fps.0) }
    }
}

fn unknown_key<T: schemars::JsonSchema>(key: &str, material: &Material) -> Diagnostic {
    let mut known = recovery::keys::<T>();
    known.extend(
        material.fields().iter().map(|field| field.name.clone()).filter(|name| !name.contains('.')),
    );
    let known = known.iter().map(String::as_str);
    let error = recovery::unknown_key(key, known.clone());
    if recovery::keys::<manifest::Atlas>().iter().any(|setting| setting == key) {
        error.hint("this is a setting of an atlas: move it under `[atlas.main]`, or that of the sprites' own atlas")
    } else if recovery::keys::<manifest::Rule>().iter().any(|setting| setting == key) {
        error.hint("only a `[[sprites]]` rule can set this")
    } else if crate::hints::nearest(key, known).is_none() {
        error.hint(format!("if it is a material field, declare it under `[material]`, such as `b = [\"shininess:4\", \"{key}:4\"]`"))
    } else {
        error
    }
}

impl Layer {
    /// A channel that one layer picks makes its file data for all the layers that read it.
    fn reading_among(&self, layers: &BTreeMap<&str, &Self>) -> Reading {
        let mut reading = self.reading.clone();
        for other in layers.values().filter(|other| other.pattern == self.pattern) {
            reading.alpha_use = reading.alpha_use.max(other.reading.alpha_use);
        }
        reading
    }

    fn check(
        name: &str,
        table: &LayerTable,
        location: &Location<'_>,
        errors: &mut Diagnostics<'_>,
    ) -> Option<Self> {
        let usual = Reading::usual(name);
        let is_scalar = usual.channel.is_some();
        let channel = table
            .channel
            .as_ref()
            .and_then(|text| values::nested::<Channel>(text.to_lowercase().into()).ok());
        let misplaced = [
            (
                "default",
                table.default.is_some() && table.file.is_some() && name == COLOR,
                "any layer but `color`",
            ),
            (
                "channel",
                channel.is_some() && !is_scalar,
                "`ao`, `height` and material fields, unless it names a pass",
            ),
            ("axes", table.axes.is_some() && name != NORMAL, "`normal`"),
            ("depth", table.depth.is_some() && name != HEIGHT, "`height`"),
            ("y", table.y.is_some() && name != NORMAL, "`normal`"),
            ("strength", table.strength.is_some() && name != AO, "`ao`"),
        ];
        for (key, _, layers) in misplaced.into_iter().filter(|(_, is_misplaced, _)| *is_misplaced) {
            let error = Diagnostic::error("unknown-key", format!("`{name}` takes no `{key}`"));
            errors
                .add(&location.key(key).name, error.hint(format!("remove it: it is for {layers}")));
        }
        if table.file.is_none() && !(is_scalar && table.default.is_some()) {
            let error = Diagnostic::error("missing-key", format!("`{name}` has no file"));
            errors.missing(
                location,
                error.hint(format!("write it like `{name} = \"art/{{id}}_{name}.png\"`")),
            );
            return None;
        }
        let span = location.key("file").span;
        let pattern = table
            .file
            .as_deref()
            .map(Pattern::new)
            .transpose()
            .map_err(|error| errors.add(&span, error))
            .ok()?;
        let reading = Reading {
            channel: usual.channel.map(|usual| channel.unwrap_or(usual)),
            alpha_use: match channel {
                None => AlphaUse::Paint,
                Some(Channel::A) => AlphaUse::Data,
                Some(_) => AlphaUse::Unknown,
            },
            follows_color_tag: usual.follows_color_tag && table.transfer.is_none(),
            pass: table
                .channel
                .as_ref()
                .filter(|_| channel.is_none())
                .map(|pass| canonical(pass).into_owned()),
            transfer: table.transfer.unwrap_or(usual.transfer),
            axes: table.axes.map(|axes| axes.0),
            y_down: table.y == Some(YAxis::Down),
            strength: table
                .strength
                .map(|strength| strength.0)
                .or(table.depth.map(|depth| depth.0))
                .unwrap_or(usual.strength),
            constant: table.default.map_or(usual.constant, |default| default.0),
        };
        Some(Self {
            pattern,
            optional: table.default.is_some() || errors.explains(location),
            reading,
            span,
        })
    }
}

/// What the rest of the manifest has to say about every sprite.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub material: &'a Material,
    pub atlases: &'a BTreeMap<String, Atlas>,
    pub profile: &'a Profile,
}

/// A rule's table and then the overrides that apply, each one winning over those before it.
pub struct Stack<'s, 'a>(pub Vec<&'s Table<'a>>);

impl<'s, 'a> Stack<'s, 'a> {
    pub fn get<T>(&self, setting: impl Fn(&'a manifest::Settings) -> Option<T>) -> Option<T> {
        self.0.iter().rev().find_map(|table| setting(table.settings))
    }

    pub fn animates(&self) -> bool {
        self.get(|settings| settings.animate).unwrap_or(true)
    }

    /// As it is written, perhaps with `{id}` in it.
    pub fn atlas(&self) -> &'a str {
        self.get(|settings| settings.atlas.as_deref()).unwrap_or("main")
    }

    pub fn grid(&self) -> Option<&'a manifest::Grid> {
        self.get(|settings| settings.grid.as_ref()).map(|sheet| &sheet.0)
    }

    pub fn layers(&self) -> BTreeMap<&'a str, &'s Layer> {
        self.0.iter().flat_map(|table| &table.layers).map(|(name, layer)| (*name, layer)).collect()
    }

    /// `traits` are what the sprite's own file says of it, and `file_id` is that file's id.
    pub fn style(
        &self,
        Shared { material, atlases, profile }: Shared<'_>,
        traits: &Traits,
        file_id: &str,
    ) -> Style {
        let atlas = self.atlas().replace(HOLE, file_id);
        let atlas_table =
            if atlases.contains_key(&atlas) { &atlas } else { self.atlas() }.to_owned();
        let Atlas { trim, bleed, .. } = atlases.get(&atlas_table).copied().unwrap_or_default();
        let supersample = match &traits.shot {
            Some(shot) => shot.settings.supersample,
            None => self.get(|settings| settings.supersample).map_or(1, |factor| factor.0),
        } as usize;
        let (rule, overrides) = (self.0[0], Self(self.0[1..].to_vec()));
        let written = |table: &&Table<'_>| {
            Some((table.settings.borders?.0, table.location.key("borders").span))
        };
        let sliced = traits.borders.map(|Borders { left, top, right, bottom }| {
            let [left, top, right, bottom] =
                [left, top, right, bottom].map(|width| width / supersample as u32);
            (Borders { left, top, right, bottom }, rule.location.span.clone())
        });
        let borders =
            overrides.0.iter().rev().find_map(written).or(sliced).or_else(|| written(&rule));

        let given = self.layers();
        let held = traits.layers.iter().map(|name| (name.clone(), Reading::usual(name)));
        let mut layers: BTreeMap<_, _> = held
            .chain(
                given.iter().map(|(name, layer)| ((*name).to_owned(), layer.reading_among(&given))),
            )
            .collect();
        if layers.contains_key(HEIGHT) {
            layers.entry(NORMAL.to_owned()).or_insert_with(|| Reading::usual(NORMAL));
        }
        let has_material = layers.keys().any(|name| ![COLOR, AO].contains(&&**name));
        let filter = self.get(|settings| settings.filter).unwrap_or(profile.filter);
        // Settings that change nothing are left out, so that profiles share the tile.
        let recipe = Recipe {
            supersample,
            scale: profile.scale,
            nearest: filter == Filter::Nearest && (supersample, profile.scale) != (1, 1.0),
            // Padding would leave a nine-slice with a soft edge.
            fills_frame: borders.is_some() && profile.scale != 1.0,
            mask_threshold: self
                .get(|settings| settings.mask_threshold)
                .map(|threshold| threshold.0),
            hard_alpha: self.get(|settings| settings.hard_alpha).unwrap_or(false),
            // Engines measure a nine-slice's borders from the edges of what is stored.
            trim: trim && borders.is_none(),
            bleed,
            layers,
            data_layers: traits.layers.clone(),
            material: has_material.then(|| material.clone()),
        };
        let pivot = overrides.get(|settings| Some(settings.pivot?.0)).or(traits.pivot);
        let pivot = pivot.or(rule.settings.pivot.map(|pivot| pivot.0)).unwrap_or([0.5; 2]);
        let fps = self.0.iter().rev().find_map(|table| table.fps);
        let normal_pattern =
            given.get(NORMAL).and_then(|layer| Some(layer.pattern.as_ref()?.text()));
        Style {
            recipe: recipe.into(),
            atlas,
            atlas_table,
            pivot,
            // A nine-slice is stretched in parts, which one polygon could not follow.
            mesh: self
                .get(|settings| settings.mesh)
                .and_then(|mesh| mesh.0)
                .filter(|_| borders.is_none()),
            borders,
            boxes: traits.boxes.clone(),
            normal_pattern,
            fps,
            milliseconds: traits.milliseconds,
        }
    }
}
