//! One line of the input of `assetc world edit`.

use std::collections::BTreeMap;
use std::sync::Arc;

use assetc_pipeline::hints::suggest;
use assetc_pipeline::import::canonical;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::Index;
use assetc_runtime::world;
use assetc_runtime::world::{Details, Placement, Save, Shape, Value, World, save};
use serde::{Deserialize, de};

use super::errors::bad_world;
use super::json_values::{Id, LayerName, Property};
use super::layers::{check_level_name, is_chosen_level};
use super::open_world::world_path;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
#[serde(expecting = "an object such as {\"op\":\"remove\",\"id\":7}")]
pub enum Operation {
    Insert(Box<Insert>),
    Move { id: Id, x: f64, y: f64, rotation: Option<f64> },
    Set(Box<Set>),
    Remove { id: Id },
    Tile(Tile),
    Value { key: String, value: Nullable<Property> },
    World { name: String },
    Transfer { id: Id, world: String, x: f64, y: f64 },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Set {
    id: Id,
    #[serde(default, deserialize_with = "not_null")]
    sprite: Option<String>,
    layer: Option<LayerName>,
    rotation: Option<f64>,
    scale: Option<f64>,
    scale_x: Option<f64>,
    scale_y: Option<f64>,
    flip_x: Option<bool>,
    flip_y: Option<bool>,
    properties: Option<Properties>,
}

/// `null` empties a cell, so here it must not be taken to mean "as it is".
fn not_null<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    String::deserialize(input).map(Some)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tile {
    layer: LayerName,
    level: Option<String>,
    column: i32,
    row: i32,
    sprite: Nullable<String>,
    #[serde(default)]
    value: i64,
}

/// A key that may be `null`, but must be there. Leaving it out would be an easy way to lose data.
#[derive(Deserialize)]
pub struct Nullable<T>(Option<T>);

pub enum Error {
    /// The line asks for something that the build does not have.
    Line(Diagnostic),
    Save(world::Error),
}

impl From<world::Error> for Error {
    fn from(error: world::Error) -> Self {
        Self::Save(error)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Insert {
    sprite: Option<String>,
    shape: Option<Shape>,
    x: f64,
    y: f64,
    name: Option<String>,
    layer: Option<LayerName>,
    rotation: Option<f64>,
    scale: Option<f64>,
    scale_x: Option<f64>,
    scale_y: Option<f64>,
    flip_x: Option<bool>,
    flip_y: Option<bool>,
    width: Option<f64>,
    height: Option<f64>,
    points: Option<Vec<[f64; 2]>>,
    properties: Option<Properties>,
}

/// A `null` value removes the property.
type Properties = BTreeMap<String, Option<Property>>;

impl Operation {
    pub fn parse(line: &str) -> Result<Self, Diagnostic> {
        // serde would read a list as the fields in order.
        if line.starts_with('[') {
            let error = de::Error::custom("this is a list, where each line must be one edit");
            return Err(parse_error(&error));
        }
        serde_json::from_str(line).map_err(|error| parse_error(&error))
    }

    /// Returns the id of the new object, if the operation inserted or transferred one.
    pub fn apply(self, save: &mut Save<'_>, worlds: &mut Worlds<'_>) -> Result<Option<u64>, Error> {
        match self {
            Self::Insert(insert) => return Ok(Some(insert.apply(save)?)),
            Self::Transfer { id: Id(id), world, x, y } => {
                return Ok(Some(save.transfer(id, worlds.open(&world)?, x, y)?));
            }
            Self::Move { id: Id(id), x, y, rotation } => {
                save.move_to(id, x, y)?;
                if let Some(degrees) = rotation {
                    save.rotate_to(id, degrees)?;
                }
            }
            Self::Set(set) => set.apply(save)?,
            Self::Tile(tile) => tile.apply(save)?,
            Self::Value { key, value: Nullable(Some(value)) } => save.set_value(&key, value.0)?,
            Self::Value { key, value: Nullable(None) } => save.remove_value(&key)?,
            Self::World { name } => save.switch_world(worlds.open(&name)?)?,
            Self::Remove { id: Id(id) } => save.remove(id)?,
        }
        Ok(None)
    }
}

/// The other worlds of the build, each opened once.
pub struct Worlds<'a> {
    index: Option<&'a Index>,
    opened: BTreeMap<String, Arc<World<'static>>>,
}

impl<'a> Worlds<'a> {
    pub fn new(index: Option<&'a Index>) -> Self {
        Self { index, opened: BTreeMap::new() }
    }

    fn open(&mut self, name: &str) -> Result<Arc<World<'static>>, Error> {
        if let Some(world) = self.opened.get(name) {
            return Ok(world.clone());
        }
        let Some(index) = self.index else {
            let error =
                Diagnostic::error("unknown-world", format!("the build has no world `{name}`"));
            return Err(Error::Line(
                error.hint("away from its `index.json`, a world knows no others"),
            ));
        };
        let path = world_path(index, name).map_err(Error::Line)?;
        let world = World::open(&path).map_err(|error| Error::Line(bad_world(&path, &error)))?;
        Ok(self.opened.entry(name.to_owned()).or_insert(world.into()).clone())
    }
}

impl Set {
    fn apply(self, save: &mut Save<'_>) -> Result<(), world::Error> {
        let Id(id) = self.id;
        save.set_all(id, self.properties.iter().flat_map(values))?;
        if let Some(sprite) = &self.sprite {
            save.set_sprite(id, &canonical(sprite))?;
        }
        if let Some(layer) = &self.layer {
            save.set_layer(id, &layer.0)?;
        }
        if let Some(degrees) = self.rotation {
            save.rotate_to(id, degrees)?;
        }
        let has_scale = self.scale.or(self.scale_x).or(self.scale_y).is_some();
        let has_flip = self.flip_x.or(self.flip_y).is_some();
        if !has_scale && !has_flip {
            return Ok(());
        }
        let old = save.get(id)?.ok_or(save::Error::NoSuchObject(id))?;
        let [old_x, old_y] = old.scale();
        let [was_flipped_x, was_flipped_y] = old.flip();
        drop(old);
        if has_scale {
            let along = |own, old| {
                [self.scale, own].into_iter().flatten().reduce(|a, b| a * b).unwrap_or(old)
            };
            save.scale_to(id, along(self.scale_x, old_x), along(self.scale_y, old_y))?;
        }
        if has_flip {
            save.set_flip(
                id,
                self.flip_x.unwrap_or(was_flipped_x),
                self.flip_y.unwrap_or(was_flipped_y),
            )?;
        }
        Ok(())
    }
}

impl Tile {
    fn apply(self, save: &mut Save<'_>) -> Result<(), Error> {
        let layer = self.find_layer(save.world())?;
        let sprite = self.sprite.0.as_deref().map(canonical);
        Ok(save.set_cell(layer, self.column, self.row, sprite.as_deref(), self.value)?)
    }

    fn find_layer(&self, world: &World<'_>) -> Result<usize, Error> {
        let name = &self.layer.0;
        let levels = world.levels()?;
        let chosen = self.level.as_deref();
        check_level_name(levels, chosen).map_err(Error::Line)?;
        let layers = world.layers()?.iter().filter(|layer| {
            layer.tile_layer().is_some()
                && layer.level.is_some_and(|level| is_chosen_level(&levels[level], chosen))
        });
        let error = match Vec::from_iter(layers.clone().filter(|layer| layer.name == *name))[..] {
            [only] => return Ok(only.number),
            [] => Diagnostic::error("unknown-layer", format!("there is no tile layer `{name}`"))
                .hint(suggest(name, layers.map(|layer| &*layer.name))),
            [first, .., last] => {
                let hint = match first.level == last.level {
                    true => "give them different names in the editor",
                    false => "say which level, as in \"level\":\"harbour\"",
                };
                Diagnostic::error("bad-edit", format!("several tile layers are named `{name}`"))
                    .hint(hint)
            }
        };
        Err(Error::Line(error))
    }
}

impl Insert {
    fn apply(self, save: &mut Save<'_>) -> Result<u64, world::Error> {
        let properties = self.properties.iter().flat_map(values);
        save.insert(Placement {
            id: None,
            sprite: &canonical(self.sprite.as_deref().unwrap_or_default()),
            layer: self.layer.as_ref().map_or("", |layer| &layer.0),
            shape: self.shape,
            x: self.x,
            y: self.y,
            rotation: self.rotation,
            scale: self.scale,
            scale_x: self.scale_x,
            scale_y: self.scale_y,
            width: self.width,
            height: self.height,
            flip: [self.flip_x, self.flip_y].map(Option::unwrap_or_default),
            details: Details::new(
                self.name.as_deref().unwrap_or_default(),
                self.points.unwrap_or_default(),
                properties.filter_map(|(name, value)| Some((name, value?))).collect(),
            ),
        })
    }
}

fn values(properties: &Properties) -> impl Iterator<Item = (&str, Option<Value<'_>>)> {
    properties.iter().map(|(name, value)| (&**name, value.as_ref().map(|value| value.0.clone())))
}

fn parse_error(error: &serde_json::Error) -> Diagnostic {
    let text = error.to_string();
    let message = text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message);
    let hint = if !error.is_data() {
        "write each edit as one JSON object, on a line of its own"
    } else if message.starts_with("unknown field `id`") {
        "leave it out: the save gives each new object its id"
    } else {
        "`assetc world edit --help` shows the forms"
    };
    Diagnostic::error(
        "bad-edit",
        message
            .replace("f64", "a number")
            .replace("i32", "a whole number")
            .replace("i64", "a whole number"),
    )
    .hint(hint)
}
