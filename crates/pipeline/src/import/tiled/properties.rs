//! Custom properties.

use serde_json::Value as Json;

use super::MAX_DEPTH;
use super::classes::Classes;
use super::resources::Resources;
use crate::import::level::{Files, Node, Properties, Property, Result, add_editor_properties};

/// Tiled 1.9 alone calls it `class`.
pub fn class(node: &Node<'_>) -> Result<String> {
    let class: String = node.or_default("class")?;
    if class.is_empty() { node.or_default("type") } else { Ok(class) }
}

/// The name of a property's custom class or enum.
pub fn property_type(node: &Node<'_>) -> Result<String> {
    node.or_default(if node.has("propertyType") { "propertyType" } else { "propertytype" })
}

/// The properties that a node sets itself.
pub fn read(owner: &Node<'_>, resources: &Resources<'_>) -> Result<Properties> {
    members(owner, resources.files, resources.classes, 0)
}

/// The properties of a map or a layer, with its class and the defaults of that.
pub fn read_with_class(owner: &Node<'_>, resources: &Resources<'_>) -> Result<Properties> {
    let mut properties = read(owner, resources)?;
    let class: String = owner.or_default("class")?;
    resources.classes.add_defaults(&class, &mut properties);
    add_editor_properties(&mut properties, [("class", Property::when(!class.is_empty(), class))]);
    Ok(properties)
}

fn members(
    owner: &Node<'_>,
    files: &dyn Files,
    classes: &Classes,
    depth: usize,
) -> Result<Properties> {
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
        properties.insert(node.require("name")?, property(&node, files, classes, depth)?);
    }
    Ok(properties)
}

pub fn property(
    node: &Node<'_>,
    files: &dyn Files,
    classes: &Classes,
    depth: usize,
) -> Result<Property> {
    if depth > MAX_DEPTH {
        let message = format!("properties are nested more than {MAX_DEPTH} deep");
        return Err(node.error(message, "give the class fewer levels"));
    }
    // A file of object types calls it a default.
    let key = if node.has("default") { "default" } else { "value" };
    let mut value = match &*node.or_default::<String>("type")? {
        "bool" => Property::of(node.or_default::<bool>(key)?),
        "int" => Property::of(node.or_default::<i64>(key)?),
        "float" => Property::of(node.or_default::<f64>(key)?),
        "object" => reference(node.or_default::<u32>(key)?.into()),
        "file" => path(node.or_default(key)?, node, files),
        "class" if node.is_xml() => Property::Group(members(node, files, classes, depth + 1)?),
        "list" => {
            let item = |item: &Node<'_>| property(item, files, classes, depth + 1);
            Property::list(node.list(key, &["item"])?.iter().map(item).collect::<Result<_>>()?)
        }
        "" | "class" if !node.is_xml() => {
            Untyped { owner: node, files }.property(node.value(key, "a value")?.unwrap_or_default())
        }
        // XML holds text of several lines inside the element.
        "" | "string" | "color" => {
            Property::of(node.get(key)?.unwrap_or_else(|| node.inner_text().into_owned()))
        }
        other => {
            let hint = "give string, int, float, bool, color, file, object, class or list";
            return Err(node.error(format!("a property's `type` cannot be `{other}`"), hint));
        }
    };
    if let Property::Group(members) = &mut value {
        classes.add_defaults(&property_type(node)?, members);
    }
    Ok(value)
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
