//! The default values of custom classes, which are in the `.tiled-project` file nearest to a map.

use std::collections::BTreeMap;

use super::{MAX_DEPTH, properties};
use crate::import::level::{Files, Node, Properties, Property, Result, read_file};

/// The most values that one class may have, with those of the classes within it.
const MAX_VALUES: usize = 10_000;

#[derive(Default)]
pub struct Classes(BTreeMap<String, Properties>);

impl Classes {
    pub fn of(map: &Node<'_>, files: &mut dyn Files) -> Result<Self> {
        let mut all = Self::default();
        let projects = files.tiled_projects(map.file());
        for name in &projects {
            for (class, members) in read_file(name, files, read_project)?.0 {
                if all.0.get(&class).is_some_and(|other| *other != members) {
                    let message = format!(
                        "`{}` and `{name}` give the class `{class}` different members",
                        projects[0]
                    );
                    return Err(map.error(message, "keep one Tiled project in that folder"));
                }
                all.0.insert(class, members);
            }
        }
        Ok(all)
    }

    /// Adds the members of a class that `properties` does not set.
    pub fn add_defaults(&self, class: &str, properties: &mut Properties) {
        if let Some(defaults) = self.0.get(class) {
            add_missing(defaults, properties);
        }
    }

    /// Reads a class, after the classes of its members.
    fn resolve(
        &mut self,
        name: &str,
        definitions: &BTreeMap<String, Node<'_>>,
        files: &dyn Files,
        depth: usize,
    ) -> Result<()> {
        let Some(class) = definitions.get(name) else { return Ok(()) };
        if self.0.contains_key(name) {
            return Ok(());
        }
        let too_large = || {
            let message = format!("the class `{name}` contains itself, or over 10,000 values");
            class.error(message, "remove some of its members")
        };
        if depth > MAX_DEPTH {
            return Err(too_large());
        }
        let mut members = Properties::new();
        let mut total = 0;
        for member in class.list("members", &[])? {
            self.resolve(&properties::property_type(&member)?, definitions, files, depth + 1)?;
            let value = properties::property(&member, files, self, depth)?;
            total += count(&value);
            if total > MAX_VALUES {
                return Err(too_large());
            }
            members.insert(member.require("name")?, value);
        }
        self.0.insert(name.to_owned(), members);
        Ok(())
    }
}

fn read_project(project: &Node<'_>, files: &mut dyn Files) -> Result<Classes> {
    let mut classes = Classes::default();
    let mut definitions = BTreeMap::new();
    for definition in project.list("propertyTypes", &[])? {
        if definition.kind()? == "class" {
            definitions.insert(definition.require::<String>("name")?, definition);
        }
    }
    for name in definitions.keys() {
        classes.resolve(name, &definitions, files, 0)?;
    }
    // Before Tiled 1.9, the types of objects were in a file of their own.
    if !project.or_default::<String>("objectTypesFile")?.is_empty() {
        project.follow("objectTypesFile", files, |root, files| {
            for kind in root.list("", &["objecttype"])? {
                let mut members = Properties::new();
                for member in kind.list("properties", &["property"])? {
                    let value = properties::property(&member, files, &classes, 0)?;
                    members.insert(member.require("name")?, value);
                }
                classes.0.entry(kind.require("name")?).or_insert(members);
            }
            Ok(())
        })?;
    }
    Ok(classes)
}

fn add_missing(defaults: &Properties, properties: &mut Properties) {
    for (name, default) in defaults {
        match (properties.get_mut(name), default) {
            (None, _) => _ = properties.insert(name.clone(), default.clone()),
            (Some(Property::Group(members)), Property::Group(defaults)) => {
                add_missing(defaults, members);
            }
            // JSON does not record the types of members, so only the class can tell these.
            (Some(value), default) => value.take_type_of(default),
        }
    }
}

fn count(property: &Property) -> usize {
    match property {
        Property::Group(members) | Property::List(members) => {
            1 + members.values().map(count).sum::<usize>()
        }
        _ => 1,
    }
}
