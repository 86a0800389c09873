//! The header says what each column is.

use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Id,
    Sprite,
    Name,
    Layer,
    X,
    Y,
    Rotation,
    Scale,
    ScaleX,
    ScaleY,
    Width,
    Height,
    FlipX,
    FlipY,
    Shape,
    Points,
    Property(Option<Type>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Bool,
    Int,
    Float,
    Text,
}

const ROLES: [(&str, Role); 16] = [
    ("id", Role::Id),
    ("sprite", Role::Sprite),
    ("name", Role::Name),
    ("layer", Role::Layer),
    ("x", Role::X),
    ("y", Role::Y),
    ("rotation", Role::Rotation),
    ("scale", Role::Scale),
    ("scale_x", Role::ScaleX),
    ("scale_y", Role::ScaleY),
    ("width", Role::Width),
    ("height", Role::Height),
    ("flip_x", Role::FlipX),
    ("flip_y", Role::FlipY),
    ("shape", Role::Shape),
    ("points", Role::Points),
];

const TYPES: [(&str, Type); 5] = [
    ("bool", Type::Bool),
    ("int", Type::Int),
    ("float", Type::Float),
    ("text", Type::Text),
    ("string", Type::Text),
];

pub struct Column {
    pub name: String,
    pub role: Role,
}

pub fn column(title: &str) -> Column {
    let typed = title.rsplit_once(':').and_then(|(name, suffix)| {
        let (_, kind) = TYPES.iter().find(|(word, _)| suffix.trim().eq_ignore_ascii_case(word))?;
        Some((name.trim(), Some(*kind)))
    });
    let (name, kind) = typed.unwrap_or((title, None));
    let letters = |name: &str| name.to_ascii_lowercase().replace([' ', '-', '_'], "");
    // With a type, `shape` and `points` are properties in every row.
    let is_it = |(own, role): &&(&str, Role)| {
        letters(own) == letters(name)
            && !(kind.is_some() && matches!(role, Role::Shape | Role::Points))
    };
    match ROLES.iter().find(is_it).filter(|_| !name.starts_with(['_', '-'])) {
        Some(&(name, role)) => Column { name: name.to_owned(), role },
        None => Column { name: name.nfc().collect(), role: Role::Property(kind) },
    }
}
