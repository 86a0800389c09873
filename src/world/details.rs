//! The parts of an object that vary in length: its name, its points and its properties.

use std::borrow::Cow;

use serde::Serialize;

use super::{Error, Result};

/// The value of a property.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value<'a> {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A finite number.
    Float(f64),
    /// Text.
    Text(Cow<'a, str>),
}

/// An object's name, points and properties.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Details<'a> {
    /// Its name; empty if it has none.
    pub name: &'a str,
    /// The corners of a polygon or polyline, relative to its position, before scale and rotation.
    pub points: Vec<[f64; 2]>,
    /// Its properties, sorted by name.
    pub properties: Vec<(&'a str, Value<'a>)>,
}

impl<'a> Details<'a> {
    /// The property of this name.
    pub fn property(&self, name: &str) -> Option<&Value<'a>> {
        self.properties.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    /// Reads an entry, less the length that comes before it.
    pub(super) fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut input = Reader(bytes);
        let mut details = Self { name: input.text()?, ..Self::default() };
        for _ in 0..input.length()? {
            details.points.push([input.float()?, input.float()?]);
        }
        for _ in 0..input.length()? {
            let name = input.text()?;
            let value = match input.array()? {
                [0] => Value::Bool(false),
                [1] => Value::Bool(true),
                [2] => Value::Int(i64::from_le_bytes(input.array()?)),
                [3] => Value::Float(input.float()?),
                [4] => Value::Text(input.text()?.into()),
                _ => return Err(Error::Malformed("a property has an unknown type")),
            };
            details.properties.push((name, value));
        }
        Ok(details)
    }

    /// Appends an entry, with its length before it.
    #[cfg(feature = "build")]
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        let start = out.len();
        put_length(out, 0);
        put_text(out, self.name);
        put_length(out, self.points.len());
        out.extend(self.points.as_flattened().iter().flat_map(|float| float.to_le_bytes()));
        put_length(out, self.properties.len());
        for (name, value) in &self.properties {
            put_text(out, name);
            match value {
                Value::Bool(truth) => out.push(u8::from(*truth)),
                Value::Int(int) => out.extend([2].into_iter().chain(int.to_le_bytes())),
                Value::Float(float) => out.extend([3].into_iter().chain(float.to_le_bytes())),
                Value::Text(text) => {
                    out.push(4);
                    put_text(out, text);
                }
            }
        }
        let length = (out.len() - start - 4) as u32;
        out[start..start + 4].copy_from_slice(&length.to_le_bytes());
    }
}

/// Takes values off the front of some bytes.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    const CUT_SHORT: Error = Error::Malformed("an entry ends too soon");

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk().ok_or(Self::CUT_SHORT)?;
        self.0 = rest;
        Ok(*array)
    }

    fn length(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    fn float(&mut self) -> Result<f64> {
        self.array().map(f64::from_le_bytes)
    }

    pub fn text(&mut self) -> Result<&'a str> {
        let length = self.length()?;
        let bytes = self.0.split_off(..length).ok_or(Self::CUT_SHORT)?;
        str::from_utf8(bytes).map_err(|_| Error::Malformed("some text is not UTF-8"))
    }
}

#[cfg(feature = "build")]
fn put_length(out: &mut Vec<u8>, length: usize) {
    out.extend((length as u32).to_le_bytes());
}

#[cfg(feature = "build")]
pub(super) fn put_text(out: &mut Vec<u8>, text: &str) {
    put_length(out, text.len());
    out.extend(text.as_bytes());
}
