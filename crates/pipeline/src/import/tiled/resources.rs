//! The other files that a map uses.

use std::collections::BTreeMap;

use super::classes::Classes;
use super::objects::ObjectData;
use super::tilesets::Tilesets;
use crate::import::level::{Files, Node, Result};

pub struct Resources<'f> {
    pub files: &'f mut dyn Files,
    pub classes: &'f Classes,
    pub is_isometric: bool,
    templates: BTreeMap<String, ObjectData>,
    /// How many files deep this is from the map.
    depth: usize,
}

impl<'f> Resources<'f> {
    pub fn new(files: &'f mut dyn Files, classes: &'f Classes, is_isometric: bool) -> Self {
        Self { files, classes, is_isometric, templates: BTreeMap::new(), depth: 0 }
    }

    /// Reads the tileset or the template that `key` names.
    pub fn follow<T>(
        &mut self,
        node: &Node<'_>,
        key: &str,
        visit: impl FnOnce(&Node<'_>, &mut Resources<'_>) -> Result<T>,
    ) -> Result<T> {
        // The longest chain is a template, its tileset, and the template of a collision shape.
        if self.depth == 3 {
            let hint = "use only plain shapes for a tile's collisions";
            return Err(node.error("tilesets and templates refer to each other here", hint));
        }
        let Self { classes, is_isometric, depth, .. } = *self;
        node.follow(key, self.files, |root, files| {
            visit(
                root,
                &mut Resources { depth: depth + 1, ..Resources::new(files, classes, is_isometric) },
            )
        })
    }

    pub fn template(&mut self, instance: &Node<'_>) -> Result<ObjectData> {
        let name = instance.path("template", self.files)?;
        if let Some(template) = self.templates.get(&name) {
            return Ok(template.clone());
        }
        let template = self.follow(instance, "template", |root, resources| {
            let object = root.child("object")?.ok_or_else(|| root.missing_key_error("object"))?;
            if object.has("template") {
                let hint = "detach the object from that template, and save it as a template again";
                return Err(object.error("a template cannot use another", hint));
            }
            // Its gid counts from its own tileset, not from the map's.
            let mut tilesets = Tilesets::new(root.child("tileset")?)?;
            ObjectData::default().overridden_by(&object, &mut tilesets, resources)
        })?;
        self.templates.insert(name, template.clone());
        Ok(template)
    }
}
