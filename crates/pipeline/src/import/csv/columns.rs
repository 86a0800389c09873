//! A column's title says what it holds.

use unicode_normalization::UnicodeNormalization;

use crate::manifest::placement::{FIELDS, Setter};

pub struct Column {
    pub name: String,
    pub role: Role,
}

#[derive(Clone, Copy)]
pub enum Role {
    /// One of a placement's own fields.
    Field(Setter),
    /// A property, with its type if the title gives one, as in `hp:int`.
    Property(Option<Type>),
}

#[derive(Clone, Copy)]
pub enum Type {
    Bool,
    Int,
    Float,
    Text,
}

impl Column {
    pub fn from_title(title: &str) -> Self {
        let (name, kind) = split_type(title);
        let field = FIELDS.iter().find(|field| simplified(field.name) == simplified(name));
        if let Some(field) = field
            && !name.starts_with(['_', '-'])
        {
            // With a type, `shape` and `points` are properties in every row.
            let is_property =
                kind.is_some() && matches!(field.setter, Setter::Shape(_) | Setter::Points(_));
            if !is_property {
                return Self { name: field.name.to_owned(), role: Role::Field(field.setter) };
            }
        }
        Self { name: name.nfc().collect(), role: Role::Property(kind) }
    }

    pub fn is_field(&self) -> bool {
        matches!(self.role, Role::Field(_))
    }
}

/// Splits `hp:int`. A suffix that names no type is part of the name.
fn split_type(title: &str) -> (&str, Option<Type>) {
    let Some((name, suffix)) = title.rsplit_once(':') else { return (title, None) };
    let kind = match &*suffix.trim().to_ascii_lowercase() {
        "bool" => Type::Bool,
        "int" => Type::Int,
        "float" => Type::Float,
        "text" | "string" => Type::Text,
        _ => return (title, None),
    };
    (name.trim(), Some(kind))
}

/// `Scale X`, `scale-x` and `scaleX` all name the field `scale_x`.
fn simplified(name: &str) -> String {
    name.to_ascii_lowercase().replace([' ', '-', '_'], "")
}
