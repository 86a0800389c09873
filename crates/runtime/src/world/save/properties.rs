//! The properties that a game has set on one object, kept so that setting one more is cheap.

use std::collections::BTreeMap;

use super::Error;
use super::encoding::{check_range, malformed};
use crate::world::placement::check_details_size;
use crate::world::{Details, Result, Value};

/// The size of encoded details, before their name, points and properties.
const EMPTY_SIZE: usize = 12;

#[derive(Clone, Default)]
pub struct ChangedDetails {
    /// Only an inserted object has a name and points here.
    name: String,
    pub points: Vec<[f64; 2]>,
    /// A value of `None` hides the built object's property.
    properties: BTreeMap<Box<str>, Option<Value<'static>>>,
    /// How many bytes the properties take when they are encoded.
    properties_size: usize,
}

impl ChangedDetails {
    pub fn new(Details { name, points, properties }: Details<'_>) -> Result<Self> {
        let mut details = Self { name: name.to_owned(), points, ..Self::default() };
        details.set(
            properties.into_iter().map(|(name, value)| (name, Some(value))).collect(),
            false,
        )?;
        Ok(details)
    }

    /// Sets properties, and unsets those without a value. After an error nothing has changed.
    pub fn set(&mut self, new: BTreeMap<&str, Option<Value<'_>>>, is_built: bool) -> Result<()> {
        let mut size = self.properties_size;
        for (name, value) in &new {
            check_value(name, value.as_ref())?;
            size -= self.properties.get(*name).map_or(0, |old| encoded_size(name, old));
            if is_built || value.is_some() {
                size += encoded_size(name, value);
            }
        }
        check_details_size(EMPTY_SIZE + self.name.len() + 16 * self.points.len() + size)?;
        self.properties_size = size;
        for (name, value) in new {
            if is_built || value.is_some() {
                self.properties.insert(name.into(), value.map(Value::into_owned));
            } else {
                self.properties.remove(name);
            }
        }
        Ok(())
    }

    /// Returns a built object's details with these changes, or an inserted object's own.
    pub fn apply<'a>(&'a self, built: Option<Details<'a>>) -> Details<'a> {
        let mut details =
            built.unwrap_or_else(|| Details::new(&self.name, self.points.clone(), Vec::new()));
        if !self.properties.is_empty() {
            details.properties.retain(|(name, _)| !self.properties.contains_key(*name));
            for (name, value) in &self.properties {
                match value {
                    Some(Value::Text(text)) => details.properties.push((name, (&**text).into())),
                    Some(value) => details.properties.push((name, value.clone())),
                    None => {}
                }
            }
            details.properties.sort_by_key(|(name, _)| *name);
        }
        details
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        let properties = self.properties.iter().map(|(name, value)| (&**name, value.as_ref()));
        Details::new(&self.name, self.points.clone(), Vec::new()).write_with(properties, out);
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut properties = BTreeMap::new();
        let read = Details::read_with(bytes, |name, value| _ = properties.insert(name, value));
        let Details { name, points, .. } = read.map_err(|_| malformed())?;
        for &coordinate in points.as_flattened() {
            check_range(coordinate)?;
        }
        let mut details = Self { name: name.to_owned(), points, ..Self::default() };
        details.set(properties, true).map_err(|_| malformed())?;
        Ok(details)
    }
}

pub fn check_value(name: &str, value: Option<&Value<'_>>) -> Result<()> {
    match value {
        Some(Value::Float(float)) if !float.is_finite() => {
            Err(Error::invalid(format!("`{name}` is not finite"), "give a number"))
        }
        _ => Ok(()),
    }
}

fn encoded_size(name: &str, value: &Option<Value<'_>>) -> usize {
    let value_size = match value {
        None | Some(Value::Bool(_)) => 0,
        Some(Value::Int(_) | Value::Float(_)) => 8,
        Some(Value::Text(text)) => 4 + text.len(),
    };
    4 + name.len() + 1 + value_size
}
