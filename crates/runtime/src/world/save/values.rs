//! The game's own state: values by key, which belong to no world.

use std::collections::BTreeMap;

use super::encoding::{Input, Output, malformed};
use super::properties::check_value;
use super::store::{Transaction, Tree};
use super::{Error, Save, keys};
use crate::world::placement::MAX_DETAILS;
use crate::world::{Result, Value};

/// Changed values, by key. One that is `None` was removed.
pub type Values = BTreeMap<String, Option<Value<'static>>>;

impl Save<'_> {
    /// Returns the value that the game has stored under a key.
    pub fn value(&self, key: &str) -> Result<Option<Value<'static>>> {
        match self.values_in_memory().rev().find_map(|values| values.get(key)) {
            Some(value) => Ok(value.clone()),
            None => self.tree()?.get(&keys::value(key), read),
        }
    }

    /// Returns all the values that the game has stored, by key.
    pub fn values(&self) -> Result<BTreeMap<String, Value<'static>>> {
        let mut all = BTreeMap::new();
        self.tree()?.scan(keys::VALUES, |key, record| {
            all.insert(keys::text(key)?, read(record)?);
            Ok(())
        })?;
        for (key, value) in self.values_in_memory().flatten() {
            match value {
                Some(value) => all.insert(key.clone(), value.clone()),
                None => all.remove(key),
            };
        }
        Ok(all)
    }

    /// Stores a value of the game's own. It is written by the same commit as the changes to the worlds.
    pub fn set_value<'v>(&mut self, key: &str, value: impl Into<Value<'v>>) -> Result<()> {
        self.put_value(key, Some(value.into()))
    }

    /// Removes the value that is stored under a key, if there is one.
    pub fn remove_value(&mut self, key: &str) -> Result<()> {
        self.put_value(key, None)
    }

    fn put_value(&mut self, key: &str, value: Option<Value<'_>>) -> Result<()> {
        self.check_writable()?;
        if key.len() > keys::MAX_NAME {
            return Err(Error::invalid(
                "this key is longer than 1,024 bytes",
                "give a shorter one",
            ));
        }
        check_value(key, value.as_ref())?;
        if matches!(&value, Some(Value::Text(text)) if text.len() > MAX_DETAILS) {
            return Err(Error::invalid(
                format!("`{key}` is longer than 16 MiB"),
                "split it among several keys",
            ));
        }
        self.values.insert(key.to_owned(), value.map(Value::into_owned));
        Ok(())
    }

    /// The oldest come first.
    fn values_in_memory(&self) -> impl DoubleEndedIterator<Item = &Values> {
        self.committing.iter().map(|committing| &*committing.values).chain([&self.values])
    }
}

/// The types are numbered as those of properties are.
pub fn write(transaction: &mut Transaction<'_>, values: &Values) {
    for (key, value) in values {
        let Some(value) = value else {
            transaction.delete(&keys::value(key));
            continue;
        };
        let mut out = Output::default();
        match value {
            Value::Bool(truth) => out.varint((*truth).into()),
            Value::Int(int) => {
                out.varint(2);
                out.u64(*int as u64);
            }
            Value::Float(float) => {
                out.varint(3);
                out.u64(float.to_bits());
            }
            Value::Text(text) => {
                out.varint(4);
                out.text(text);
            }
        }
        transaction.put(&keys::value(key), &out.0);
    }
}

fn read(record: &[u8]) -> Result<Value<'static>> {
    let mut input = Input(record);
    Ok(match input.varint()? {
        0 => Value::Bool(false),
        1 => Value::Bool(true),
        2 => Value::Int(input.u64()? as i64),
        3 => Value::Float(f64::from_bits(input.u64()?)),
        4 => input.text()?.into(),
        _ => return Err(malformed()),
    })
}
