//! Custom properties.

use serde_json::Value as Json;

use super::MAX_DEPTH;
use crate::import::level::{Files, Node, Properties, Property, Result};

/// Tiled 1.9 alone calls it `class`.
pub fn class(node: &Node<'_>) -> Result<String> {
    let class: String = node.or_default("class")?;
    if class.is_empty() { node.or_default("type") } else { Ok(class) }
}

pub fn read(owner: &Node<'_>, files: &dyn Files) -> Result<Properties> {
    members(owner, files, 0)
}

fn members(owner: &Node<'_>, files: &dyn Files, depth: usize) -> Result<Properties> {
    let nodes = if owner.is_xml() {
        match owner.child("properties")? {
            Some(list) => list.list("", &["property"])?,
            None => Vec::new(),
        }
    } else if let Some(Json::Object(members)) = owner.value("properties", "properties")? {
        // Before Tiled 1.2 they were the keys of an object.
        return Ok(Untyped { owner, files }.members(members));
    } else {
        owner.list("properties", &[])?
    };
    let mut properties = Properties::new();
    for node in nodes {
        properties.insert(node.require("name")?, property(&node, files, depth)?);
    }
    Ok(properties)
}

fn property(node: &Node<'_>, files: &dyn Files, depth: usize) -> Result<Property> {
    if depth > MAX_DEPTH {
        let message = format!("properties are nested more than {MAX_DEPTH} deep");
        return Err(node.error(message, "give the class fewer levels"));
    }
    Ok(match &*node.or_default::<String>("type")? {
        "bool" => Property::of(node.or_default::<bool>("value")?),
        "int" => Property::of(node.or_default::<i64>("value")?),
        "float" => Property::of(node.or_default::<f64>("value")?),
        "object" => reference(node.or_default::<u32>("value")?.into()),
        "file" => path(node.or_default("value")?, node, files),
        "class" if node.is_xml() => Property::Group(members(node, files, depth + 1)?),
        "list" => {
            let item = |item: &Node<'_>| property(item, files, depth + 1);
            Property::list(node.list("value", &["item"])?.iter().map(item).collect::<Result<_>>()?)
        }
        "" | "class" if !node.is_xml() => Untyped { owner: node, files }
            .property(node.value("value", "a value")?.unwrap_or_default()),
        // XML holds text of several lines inside the element.
        "" | "string" | "color" => Property::of(node.get("value")?.unwrap_or(node.inner_text())),
        other => {
            let hint = "give string, int, float, bool, color, file, object, class or list";
            return Err(node.error(format!("a property's `type` cannot be `{other}`"), hint));
        }
    })
}

fn reference(id: u64) -> Property {
    if id == 0 { Property::Unset } else { Property::Reference(id.to_string()) }
}

/// A path is relative to whichever map, template or tileset holds it, which a game cannot know.
fn path(path: String, owner: &Node<'_>, files: &dyn Files) -> Property {
    if path.is_empty() || path.contains(':') {
        return Property::of(path);
    }
    Property::of(files.name(owner.file(), &path).unwrap_or(path))
}

/// In JSON the members of a class have no types. serde_json bounds their depth.
struct Untyped<'a> {
    owner: &'a Node<'a>,
    files: &'a dyn Files,
}

impl Untyped<'_> {
    fn property(&self, value: Json) -> Property {
        match value {
            Json::Null => Property::Unset,
            Json::Bool(boolean) => Property::of(boolean),
            Json::Number(number) => match number.as_i64() {
                Some(whole) => Property::of(whole),
                None => number.as_f64().map_or(Property::Unset, Property::of),
            },
            Json::String(text) => Property::of(text),
            Json::Array(items) => {
                Property::list(items.into_iter().map(|item| self.item(item)).collect())
            }
            Json::Object(members) => Property::Group(self.members(members)),
        }
    }

    fn members(&self, members: serde_json::Map<String, Json>) -> Properties {
        members.into_iter().map(|(name, member)| (name, self.property(member))).collect()
    }

    /// The items of a list do have their types, even within a class.
    fn item(&self, mut item: Json) -> Property {
        let kind = item["type"].as_str().map(str::to_owned);
        let (Some(kind), Some(value)) = (kind, item.get_mut("value")) else {
            return self.property(item);
        };
        match (&*kind, value.take()) {
            ("object", Json::Number(id)) => reference(id.as_u64().unwrap_or(0)),
            ("float", Json::Number(number)) => {
                number.as_f64().map_or(Property::Unset, Property::of)
            }
            ("file", Json::String(text)) => path(text, self.owner, self.files),
            (_, value) => self.property(value),
        }
    }
}
