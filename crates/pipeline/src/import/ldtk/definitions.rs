//! The definitions that instances refer to.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{Deserializer, Error};

use crate::import::level::{
    Files, Node, PictureRef, Properties, Property, Result, Scalar, add_editor_properties,
};

/// Each kind of definition, by uid.
pub struct Definitions<'a> {
    pub entities: BTreeMap<i64, Node<'a>>,
    pub layers: BTreeMap<i64, Node<'a>>,
    tilesets: BTreeMap<i64, Tileset<'a>>,
    /// Paths are relative to the project, even in a level that has a file of its own.
    pub project: &'a str,
}

pub struct Tileset<'a> {
    pub node: Node<'a>,
    /// The custom data and the enum tags of the tiles that have any, by tile id.
    pub properties: BTreeMap<u32, Properties>,
}

impl<'a> Definitions<'a> {
    pub fn of(root: &Node<'a>) -> Result<Self> {
        let definitions = root.child("defs")?.ok_or_else(|| root.missing_key_error("defs"))?;
        let by_uid = |key| -> Result<BTreeMap<_, _>> {
            let nodes = definitions.list(key, &[])?.into_iter();
            nodes.map(|node| Ok((node.require("uid")?, node))).collect()
        };
        let mut tilesets = BTreeMap::new();
        for (uid, node) in by_uid("tilesets")? {
            tilesets.insert(uid, Tileset { properties: tile_properties(&node)?, node });
        }
        Ok(Self {
            entities: by_uid("entities")?,
            layers: by_uid("layers")?,
            tilesets,
            project: root.file(),
        })
    }

    pub fn tileset(&self, uid: i64, owner: &Node<'_>) -> Result<&Tileset<'a>> {
        let unknown =
            || owner.error(format!("no tileset has the uid {uid}"), "choose the tile again");
        self.tilesets.get(&uid).ok_or_else(unknown)
    }
}

impl Tileset<'_> {
    /// Returns None for the icons that are built into LDtk, which have no file.
    pub fn picture(&self, area: [u32; 4], files: &dyn Files) -> Result<Option<PictureRef>> {
        if !self.node.has("relPath") {
            return Ok(None);
        }
        Ok(Some(PictureRef::new(self.node.path("relPath", files)?, area, self.node.file_line())))
    }
}

fn tile_properties(tileset: &Node<'_>) -> Result<BTreeMap<u32, Properties>> {
    let mut tags = BTreeMap::<u32, Vec<String>>::new();
    for tag in tileset.list("enumTags", &[])? {
        let ids: Vec<Integer<u32>> = tag.value("tileIds", "a list of tiles")?.unwrap_or_default();
        for Integer(id) in ids {
            tags.entry(id).or_default().push(tag.or_default("enumValueId")?);
        }
    }
    let mut all = BTreeMap::<u32, Properties>::new();
    for (id, tags) in tags {
        add_editor_properties(all.entry(id).or_default(), [("tags", Property::of(tags.join(" ")))]);
    }
    for entry in tileset.list("customData", &[])? {
        let data = Property::of(entry.or_default::<String>("data")?);
        add_editor_properties(all.entry(entry.require("tileId")?).or_default(), [("data", data)]);
    }
    Ok(all)
}

/// A whole number, which a script may have written with a point.
#[derive(Clone, Copy, Default)]
pub struct Integer<T>(pub T);

impl<'de, T: Scalar + TryFrom<i64>> Deserialize<'de> for Integer<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> std::result::Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(input)?;
        let integer = match number.as_i64() {
            Some(integer) => integer.try_into().ok(),
            None => T::parse(&number.to_string()),
        };
        integer.map(Self).ok_or_else(|| D::Error::custom(T::DESCRIPTION))
    }
}
