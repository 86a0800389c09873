//! The parts of an object that vary in length: its name, its points and its properties.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Error, Result};

/// The value of a property.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

impl Value<'_> {
    /// Returns the same value, with its text copied.
    pub fn into_owned(self) -> Value<'static> {
        match self {
            Self::Bool(truth) => Value::Bool(truth),
            Self::Int(int) => Value::Int(int),
            Self::Float(float) => Value::Float(float),
            Self::Text(text) => Value::Text(text.into_owned().into()),
        }
    }
}

macro_rules! value_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl<'a> From<$from> for Value<'a> {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
value_from!(bool => Bool, i32 => Int, u32 => Int, i64 => Int, f32 => Float, f64 => Float);
value_from!(&'a str => Text, String => Text);

/// An object's name, points and properties.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Details<'a> {
    /// The object's name, which is empty if it has none.
    pub name: &'a str,
    /// The vertices of a polygon or polyline, relative to its position, before scale and rotation.
    pub points: Vec<[f64; 2]>,
    /// The object's properties, sorted by name.
    pub properties: Vec<(&'a str, Value<'a>)>,
}

impl<'a> Details<'a> {
    #[doc(hidden)]
    pub fn new(
        name: &'a str,
        points: Vec<[f64; 2]>,
        properties: Vec<(&'a str, Value<'a>)>,
    ) -> Self {
        Self { name, points, properties }
    }

    /// Returns the value of the property with this name.
    pub fn property(&self, name: &str) -> Option<&Value<'a>> {
        self.properties.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    /// Reads a details entry, without its length prefix. An empty slice means no details.
    #[doc(hidden)]
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut properties = Vec::new();
        let details = Self::read_with(bytes, |name, value| {
            if let Some(value) = value {
                properties.push((name, value));
            }
        })?;
        Ok(Self { properties, ..details })
    }

    /// Passes each property to `found`. In a save, a property without a value was unset.
    pub(super) fn read_with(
        bytes: &'a [u8],
        mut found: impl FnMut(&'a str, Option<Value<'a>>),
    ) -> Result<Self> {
        if bytes.is_empty() {
            return Ok(Self::default());
        }
        let mut input = ByteReader(bytes);
        let mut details = Self { name: input.text()?, ..Self::default() };
        for _ in 0..input.length()? {
            details.points.push([input.float()?, input.float()?]);
        }
        for _ in 0..input.length()? {
            let name = input.text()?;
            let value = match input.array()? {
                [0] => Some(Value::Bool(false)),
                [1] => Some(Value::Bool(true)),
                [2] => Some(Value::Int(i64::from_le_bytes(input.array()?))),
                [3] => Some(Value::Float(input.float()?)),
                [4] => Some(Value::Text(input.text()?.into())),
                [5] => None,
                _ => return Err(Error::Malformed("a property has an unknown type")),
            };
            found(name, value);
        }
        Ok(details)
    }

    /// Appends what [`Self::read`] reads.
    #[doc(hidden)]
    pub fn write(&self, out: &mut Vec<u8>) {
        self.write_with(self.properties.iter().map(|(name, value)| (*name, Some(value))), out);
    }

    /// Appends what [`Self::read_with`] reads, with `properties` in place of `self.properties`.
    pub(super) fn write_with<'p>(
        &self,
        properties: impl ExactSizeIterator<Item = (&'p str, Option<&'p Value<'p>>)>,
        out: &mut Vec<u8>,
    ) {
        if self.name.is_empty() && self.points.is_empty() && properties.len() == 0 {
            return;
        }
        put_text(out, self.name);
        put_length(out, self.points.len());
        out.extend(self.points.as_flattened().iter().flat_map(|float| float.to_le_bytes()));
        put_length(out, properties.len());
        for (name, value) in properties {
            put_text(out, name);
            match value {
                Some(Value::Bool(truth)) => out.push(u8::from(*truth)),
                Some(Value::Int(int)) => {
                    out.push(2);
                    out.extend(int.to_le_bytes());
                }
                Some(Value::Float(float)) => {
                    out.push(3);
                    out.extend(float.to_le_bytes());
                }
                Some(Value::Text(text)) => {
                    out.push(4);
                    put_text(out, text);
                }
                None => out.push(5),
            }
        }
    }
}

/// Reads values from the front of a slice.
pub(super) struct ByteReader<'a>(pub &'a [u8]);

impl<'a> ByteReader<'a> {
    const TRUNCATED: Error = Error::Malformed("an entry ends too soon");

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk().ok_or(Self::TRUNCATED)?;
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
        let bytes = self.0.split_off(..length).ok_or(Self::TRUNCATED)?;
        str::from_utf8(bytes).map_err(|_| Error::Malformed("some text is not UTF-8"))
    }
}

#[doc(hidden)]
pub fn put_length(out: &mut Vec<u8>, length: usize) {
    out.extend((length as u32).to_le_bytes());
}

#[doc(hidden)]
pub fn put_text(out: &mut Vec<u8>, text: &str) {
    put_length(out, text.len());
    out.extend(text.as_bytes());
}
