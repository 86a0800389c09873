//! What Tiled's and LDtk's files have in common once they are read: layers and objects, in pixels
//! with y down.

pub mod cells;
pub mod layers;
mod node;
mod pictures;
mod signature;
mod source;
pub mod summary;
mod to_placements;
mod to_table;

use std::collections::BTreeMap;
use std::sync::Arc;

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::{Rect, Value};
use serde::{Deserialize, Serialize};

use self::layers::{Appearance, Layer};
pub use self::node::{Node, Scalar};
pub use self::pictures::{PictureRef, Usage};
pub use self::source::FileLine;
use self::source::Source;
pub use self::to_placements::{ClassSprites, Converter, rotated};
use super::{has_extension, ldtk, tiled};

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// The property that stands for a level's path in the ids of its objects.
pub const IDENTITY: &str = "assetc_id";

/// The other files of a project, by their names relative to its manifest.
pub trait Files {
    /// The name of the file that the file `from` refers to as `written`.
    fn name(&self, from: &str, written: &str) -> Result<String>;
    fn read(&mut self, name: &str) -> Result<Arc<[u8]>>;
    /// The size of a picture as it is stored, if it can be read.
    fn picture_size(&mut self, name: &str) -> Option<[u32; 2]>;
    /// The files in the same folder as this one.
    fn siblings(&mut self, name: &str) -> Vec<String>;
    /// The Tiled projects in this file's folder, or else in the nearest folder above that has any.
    fn tiled_projects(&mut self, name: &str) -> Vec<String>;
}

pub enum Contents {
    Levels(Vec<Level>),
    /// A Tiled world, which only says where its maps are.
    TiledWorld(Vec<WorldMap>),
    /// A tileset, a template or an LDtk level, which is read through the file that uses it.
    Included,
}

/// A map's entry in a Tiled world.
#[derive(Clone, Serialize, Deserialize)]
pub struct WorldMap {
    pub file: String,
    pub offset: [f64; 2],
    pub place: FileLine,
}

pub struct Level {
    pub file: String,
    pub name: String,
    /// With an object's `id`, it decides the id that the world gives that object.
    pub identity: String,
    pub offset: [f64; 2],
    pub bounds: Rect,
    pub background: Option<[u8; 4]>,
    pub properties: Properties,
    /// From back to front.
    pub layers: Vec<Layer>,
    pub objects: Vec<Object>,
    pub warnings: Vec<Warning>,
}

/// Something that the editor draws, and a draw list does not.
#[derive(Clone, Serialize, Deserialize)]
pub struct Warning {
    place: FileLine,
    message: String,
    hint: String,
}

impl Warning {
    pub fn diagnostic(&self) -> Diagnostic {
        self.place.locate(Diagnostic::warning("not-drawn", &self.message).hint(&self.hint))
    }
}

impl Level {
    pub fn new(file: &str, name: &str) -> Self {
        Self {
            file: file.to_owned(),
            name: name.to_owned(),
            identity: String::new(),
            offset: [0.0; 2],
            bounds: Rect::point(0.0, 0.0),
            background: None,
            properties: Properties::new(),
            layers: Vec::new(),
            objects: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn warn(&mut self, node: &Node<'_>, message: impl Into<String>, hint: &str) {
        let place = node.file_line();
        self.warnings.push(Warning { place, message: message.into(), hint: hint.to_owned() });
    }
}

#[derive(Clone)]
pub struct Object {
    /// The id that the editor gave it. Maps from before Tiled 0.11 have none.
    pub id: Option<String>,
    pub line: u32,
    pub name: String,
    pub class: String,
    /// The index of its layer in the level.
    pub layer: usize,
    pub position: [f64; 2],
    /// Degrees clockwise about `position`.
    pub rotation: f64,
    pub size: [f64; 2],
    /// Where `position` is, as a fraction of `size` from the top left.
    pub anchor: [f64; 2],
    pub geometry: Geometry,
    /// For a rectangle or an ellipse on isometric ground, the upright box around it, relative to
    /// `position`. The sprite of its class stands in this.
    pub sprite_box: Option<Rect>,
    pub appearance: Appearance,
    pub properties: Properties,
}

#[derive(Clone)]
pub enum Geometry {
    Rectangle,
    Ellipse,
    Point,
    Polygon(Vec<[f64; 2]>),
    Polyline(Vec<[f64; 2]>),
    Picture { picture: Arc<PictureRef>, flip: [bool; 2] },
}

pub type Properties = BTreeMap<String, Property>;

#[derive(Clone, PartialEq)]
pub enum Property {
    Value(Value<'static>),
    /// The editor's id for another object.
    Reference(String),
    /// A position, in the same space as an object's.
    Point([f64; 2]),
    Picture(Arc<PictureRef>),
    Group(Properties),
    /// Like a group, but it replaces an inherited one whole.
    List(Properties),
    /// No value, which still hides an inherited one.
    Unset,
}

impl Property {
    pub fn of(value: impl Into<Value<'static>>) -> Self {
        Self::Value(value.into())
    }

    pub fn group<const N: usize>(members: [(&str, Self); N]) -> Self {
        Self::Group(members.map(|(name, member)| (name.to_owned(), member)).into())
    }

    pub fn list(items: Vec<Self>) -> Self {
        let count = ("count".to_owned(), Self::of(items.len() as i64));
        let items = items.into_iter().enumerate().map(|(at, item)| (at.to_string(), item));
        Self::List(items.chain([count]).collect())
    }

    /// Turns a whole number into a float, if that is what it overrides.
    pub fn take_type_of(&mut self, default: &Self) {
        if let (Self::Value(Value::Int(int)), Self::Value(Value::Float(_))) = (&*self, default) {
            *self = Self::of(*int as f64);
        }
    }

    /// This value, if `is_set`.
    pub fn when(is_set: bool, value: impl Into<Value<'static>>) -> Self {
        if is_set { Self::of(value) } else { Self::Unset }
    }
}

/// Adds what the editor knows of an object, under names that a user's properties will not have.
pub fn add_editor_properties<const N: usize>(
    properties: &mut Properties,
    editor_properties: [(&str, Property); N],
) {
    for (name, property) in editor_properties {
        if !matches!(property, Property::Unset) {
            properties.insert(format!("editor.{name}"), property);
        }
    }
}

pub fn without_extension(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map_or(name, |(stem, _)| stem)
}

/// Whether a file of this name is for [`read`] to look at.
pub fn may_be_level(name: &str) -> bool {
    has_extension(name, &["tmx", "tmj", "world", "ldtk", "json"])
}

/// Reads an editor's file. Returns None for a `.json` file that is some other kind of JSON.
pub fn read(name: &str, bytes: &[u8], files: &mut dyn Files) -> Result<Option<Contents>> {
    let may_be_other = has_extension(name, &["json"]);
    let source = Source::decode(name, bytes)?;
    if may_be_other && is_json_lines(&source.text) {
        return Ok(None);
    }
    let mut is_parsed = false;
    let contents = Node::read(&source, |root| {
        is_parsed = true;
        let kind = root.kind()?;
        Ok(Some(if root.has("jsonVersion") {
            Contents::Levels(ldtk::read(root, files)?)
        } else if kind == "map" || root.has("layers") {
            Contents::Levels(vec![tiled::read_map(root, files)?])
        } else if kind == "world" || root.has("maps") || root.has("patterns") {
            Contents::TiledWorld(tiled::read_world(root, files)?)
        } else if !may_be_other {
            let hint = "name a map or a world that Tiled saved, or an LDtk project";
            return Err(root.error("this is not a level", hint));
        } else if ["tileset", "template"].contains(&&*kind) || root.has("layerInstances") {
            Contents::Included
        } else {
            return Ok(None);
        }))
    });
    // A damaged level must still be reported as one.
    let mentions = |key: &&str| source.text.contains(key);
    let telling_keys = ["\"layers\"", "\"jsonVersion\"", "\"maps\"", "\"patterns\""];
    if may_be_other && !is_parsed && !telling_keys.iter().any(mentions) {
        return Ok(None);
    }
    contents
}

/// Reads a file that no level names.
pub fn read_file<T>(
    name: &str,
    files: &mut dyn Files,
    visit: impl FnOnce(&Node<'_>, &mut dyn Files) -> Result<T>,
) -> Result<T> {
    let bytes = files.read(name)?;
    Node::read(&Source::decode(name, &bytes)?, |root| visit(root, files))
}

/// Whether the first line is a whole JSON value, and yet another line follows it.
fn is_json_lines(text: &str) -> bool {
    let Some((first, _)) = text.trim().split_once(['\n', '\r']) else { return false };
    serde_json::from_str::<serde::de::IgnoredAny>(first).is_ok()
}
