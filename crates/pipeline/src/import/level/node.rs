//! An XML element or a JSON object, read through one interface, that knows its line.
//!
//! Tiled's two formats use nearly the same names, so one reader serves both.

use std::borrow::Cow;
use std::collections::BTreeMap;

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::MAX_COORDINATE;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::source::{FileLine, Source};
use super::{Files, Result};

const SAVE_AGAIN: &str = "fix it, or save the file again from its editor";

pub struct Node<'a> {
    source: &'a Source<'a>,
    start: usize,
    content: Content<'a>,
}

enum Content<'a> {
    Xml(roxmltree::Node<'a, 'a>),
    /// Values stay text until they are asked for, so tile layers cost little.
    Json(BTreeMap<String, &'a RawValue>),
}

/// What an attribute or a key can hold.
pub trait Scalar: Sized {
    const DESCRIPTION: &str;
    fn parse(text: &str) -> Option<Self>;
}

impl Scalar for String {
    const DESCRIPTION: &str = "text";
    fn parse(text: &str) -> Option<Self> {
        Some(text.to_owned())
    }
}

impl Scalar for f64 {
    const DESCRIPTION: &str = "a number";
    fn parse(text: &str) -> Option<Self> {
        text.trim().parse().ok().filter(|number: &Self| number.is_finite())
    }
}

impl Scalar for i64 {
    const DESCRIPTION: &str = "a whole number";
    fn parse(text: &str) -> Option<Self> {
        if let Ok(integer) = text.trim().parse() {
            return Some(integer);
        }
        // Some programs write every number with a point.
        let float = f64::parse(text)?;
        if float.fract() == 0.0 && float.abs() < 9e15 { Some(float as Self) } else { None }
    }
}

impl Scalar for u32 {
    const DESCRIPTION: &str = "a whole number from 0 to 4294967295";
    fn parse(text: &str) -> Option<Self> {
        i64::parse(text)?.try_into().ok()
    }
}

impl Scalar for bool {
    const DESCRIPTION: &str = "true or false";
    fn parse(text: &str) -> Option<Self> {
        match &*text.trim().to_ascii_lowercase() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        }
    }
}

impl<'a> Node<'a> {
    /// Parses a file as XML or JSON, whichever it is, and hands its root to `visit`.
    pub(super) fn read<T>(
        source: &Source<'_>,
        visit: impl FnOnce(&Node<'_>) -> Result<T>,
    ) -> Result<T> {
        let members = match source.text.trim_start().as_bytes() {
            [b'<', ..] => return visit(&Node::xml(source, source.xml()?.root_element())),
            // A list at the root is read as that of the empty key.
            [b'[', ..] => [(String::new(), source.json()?)].into(),
            _ => source.json()?,
        };
        visit(&Node { source, start: 0, content: Content::Json(members) })
    }

    /// Reads the file that `key` names.
    pub fn follow<T>(
        &self,
        key: &str,
        files: &mut dyn Files,
        visit: impl FnOnce(&Node<'_>, &mut dyn Files) -> Result<T>,
    ) -> Result<T> {
        let name = self.path(key, files)?;
        let bytes = files.read(&name).map_err(|error| self.locate(error))?;
        Node::read(&Source::decode(&name, &bytes)?, |root| visit(root, files))
    }

    fn xml(source: &'a Source<'a>, element: roxmltree::Node<'a, 'a>) -> Self {
        Self { source, start: element.range().start, content: Content::Xml(element) }
    }

    fn json(&self, key: &str, value: &'a RawValue) -> Result<Self> {
        let content = Content::Json(self.parse(key, value, "an object")?);
        Ok(Self { source: self.source, start: self.source.offset_of(value.get()), content })
    }

    fn parse<T: Deserialize<'a>>(&self, key: &str, value: &'a RawValue, what: &str) -> Result<T> {
        serde_json::from_str(value.get()).map_err(|_| {
            let error = Diagnostic::error("bad-level", format!("expected {what} in `{key}`"));
            self.source.locate(error.hint(SAVE_AGAIN), self.source.offset_of(value.get()))
        })
    }

    fn raw(&self, key: &str) -> Option<&'a RawValue> {
        let Content::Json(members) = &self.content else { return None };
        members.get(key).copied().filter(|value| value.get() != "null")
    }

    pub fn is_xml(&self) -> bool {
        matches!(self.content, Content::Xml(_))
    }

    /// An element's tag, or an object's `type`.
    pub fn kind(&self) -> Result<String> {
        match self.content {
            Content::Xml(element) => Ok(element.tag_name().name().to_owned()),
            Content::Json(_) => self.or_default("type"),
        }
    }

    /// Whether it has an attribute, a child or a key of this name, which is not `null` or `false`.
    pub fn has(&self, key: &str) -> bool {
        match self.content {
            Content::Xml(element) => {
                element.has_attribute(key) || element.children().any(|node| node.has_tag_name(key))
            }
            Content::Json(_) => self.raw(key).is_some_and(|value| value.get() != "false"),
        }
    }

    pub fn get<T: Scalar>(&self, key: &str) -> Result<Option<T>> {
        let (text, start): (Cow<'_, str>, _) = match (&self.content, self.raw(key)) {
            (Content::Xml(element), _) => match element.attribute_node(key) {
                Some(attribute) => (attribute.value().into(), attribute.range().start),
                None => return Ok(None),
            },
            (_, Some(value)) if value.get().starts_with(['"', '[', '{']) => {
                let text: String = self.parse(key, value, T::DESCRIPTION)?;
                (text.into(), self.source.offset_of(value.get()))
            }
            (_, Some(value)) => (value.get().into(), self.source.offset_of(value.get())),
            // Text may be null, but a number that is would pass for its default.
            (Content::Json(members), None) => match members.get(key) {
                Some(null) if T::parse("null").is_none() => {
                    (null.get().into(), self.source.offset_of(null.get()))
                }
                _ => return Ok(None),
            },
        };
        T::parse(&text).map(Some).ok_or_else(|| {
            let error = Diagnostic::error("bad-level", format!("`{key}` cannot be `{text:.40}`"));
            self.source.locate(error.hint(format!("give {}", T::DESCRIPTION)), start)
        })
    }

    pub fn or_default<T: Scalar + Default>(&self, key: &str) -> Result<T> {
        self.get(key).map(Option::unwrap_or_default)
    }

    pub fn require<T: Scalar>(&self, key: &str) -> Result<T> {
        self.get(key)?.ok_or_else(|| self.missing_key_error(key))
    }

    /// Two values, each 0 if it is absent.
    pub fn pair<T: Scalar + Default>(&self, [x, y]: [&str; 2]) -> Result<[T; 2]> {
        Ok([self.or_default(x)?, self.or_default(y)?])
    }

    /// Two numbers within the range of a world's coordinates, each 0 if it is absent.
    pub fn position(&self, keys: [&str; 2]) -> Result<[f64; 2]> {
        let position: [f64; 2] = self.pair(keys)?;
        for (key, number) in keys.into_iter().zip(position) {
            if number.abs() > MAX_COORDINATE {
                let message = format!("`{key}` is {number:?}, which is out of range");
                return Err(self.error(message, "give a number from -1e15 to 1e15"));
            }
        }
        Ok(position)
    }

    pub fn required_position(&self, keys: [&str; 2]) -> Result<[f64; 2]> {
        for key in keys {
            self.require::<f64>(key)?;
        }
        self.position(keys)
    }

    /// A number from 0 to 1, which is 1 if it is absent.
    pub fn opacity(&self, key: &str) -> Result<f64> {
        Ok(self.get::<f64>(key)?.map_or(1.0, |opacity| opacity.clamp(0.0, 1.0)))
    }

    /// Reads `#rrggbb` or `#aarrggbb`, with or without the `#`, as RGBA.
    pub fn color(&self, key: &str) -> Result<Option<[u8; 4]>> {
        let text: String = self.or_default(key)?;
        let digits = text.trim().trim_start_matches('#');
        match (digits.len(), u32::from_str_radix(digits, 16).map(u32::to_be_bytes)) {
            (0, _) => Ok(None),
            (6, Ok([_, red, green, blue])) => Ok(Some([red, green, blue, 255])),
            (8, Ok([alpha, red, green, blue])) => Ok(Some([red, green, blue, alpha])),
            _ => Err(self.error(format!("`{text:.40}` is not a colour"), "write it as ff00ff")),
        }
    }

    /// The name of the file that `key` refers to.
    pub fn path(&self, key: &str, files: &dyn Files) -> Result<String> {
        files.name(self.file(), &self.require::<String>(key)?).map_err(|error| self.locate(error))
    }

    /// A JSON value of any shape. `what` describes that shape.
    pub fn value<T: Deserialize<'a>>(&self, key: &str, what: &str) -> Result<Option<T>> {
        self.raw(key).map(|value| self.parse(key, value, what)).transpose()
    }

    /// The text inside an element.
    pub fn inner_text(&self) -> Cow<'a, str> {
        let Content::Xml(element) = self.content else { return "".into() };
        let parts = element.children().filter(|node| node.is_text()).filter_map(|node| node.text());
        parts.fold("".into(), |text, part| text + part)
    }

    /// The text inside an element, or else inside the JSON string or list `key`. It may be very long.
    pub fn text(&self, key: &str) -> Result<Cow<'a, str>> {
        let Some(value) = self.raw(key) else { return Ok(self.inner_text()) };
        let json = value.get();
        if json.starts_with('[') || (json.starts_with('"') && !json.contains('\\')) {
            return Ok(json[1..json.len() - 1].into());
        }
        self.parse::<String>(key, value, "text or a list").map(Cow::from)
    }

    pub fn child(&self, key: &str) -> Result<Option<Self>> {
        match self.content {
            Content::Xml(_) => Ok(self.list(key, &[key])?.into_iter().next()),
            Content::Json(_) => self.raw(key).map(|value| self.json(key, value)).transpose(),
        }
    }

    /// The objects in the JSON array `key`, or the child elements that have one of these tags.
    pub fn list(&self, key: &str, tags: &[&str]) -> Result<Vec<Self>> {
        let Content::Xml(element) = self.content else {
            let items: Vec<&RawValue> = self.value(key, "a list")?.unwrap_or_default();
            return items.into_iter().map(|item| self.json(key, item)).collect();
        };
        let children = element.children().filter(|node| tags.contains(&node.tag_name().name()));
        Ok(children.map(|child| Self::xml(self.source, child)).collect())
    }

    pub fn file(&self) -> &'a str {
        self.source.name
    }

    pub fn line(&self) -> u32 {
        self.source.line_of(self.start)
    }

    pub fn file_line(&self) -> FileLine {
        FileLine { file: self.file().to_owned(), line: self.line() }
    }

    pub fn error(&self, message: impl Into<String>, hint: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::error("bad-level", message).hint(hint))
    }

    pub fn missing_key_error(&self, key: &str) -> Diagnostic {
        self.error(format!("`{key}` is missing here"), SAVE_AGAIN)
    }

    pub fn locate(&self, error: Diagnostic) -> Diagnostic {
        self.source.locate(error, self.start)
    }
}
