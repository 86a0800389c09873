//! The header says what each column is.

use unicode_normalization::UnicodeNormalization;

use super::rows::{Rows, cell_text};
use super::{Fault, complaint, fault, not_utf8};
use crate::diagnostic::nearest;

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

pub fn header(bytes: &[u8], rows: &mut Rows<'_>) -> Result<Vec<Column>, Fault> {
    if let Err(pointer) = crate::import::refuse_lfs_pointer(bytes) {
        return Err(fault(1, None, (pointer.message, pointer.hint.unwrap_or_default())));
    }
    if bytes.iter().take(64).any(|&byte| byte == 0) {
        return Err(fault(1, None, not_utf8()));
    }
    if bytes.trim_ascii_start().starts_with(b"<") || bytes.trim_ascii_start().starts_with(b"{") {
        return Err(fault(
            1,
            None,
            complaint(
                "this is XML or JSON, and placements must be CSV",
                "export the objects as CSV",
            ),
        ));
    }
    let Some((line, record)) = rows.next().transpose()? else {
        return Err(fault(
            1,
            None,
            complaint("this file is empty", "start it with the header `sprite,x,y`"),
        ));
    };
    let mut columns: Vec<Column> = Vec::new();
    let mut seen = std::collections::BTreeSet::new();
    for (cell, title) in record.iter().enumerate() {
        let column = column(cell_text(title));
        if !column.name.is_empty() && !seen.insert(column.name.clone()) {
            let message = format!("there are two columns named `{}`", column.name);
            return Err(fault(line, Some(cell), complaint(message, "rename or remove one")));
        }
        columns.push(column);
    }
    let has = |role| columns.iter().any(|column| column.role == role);
    let missing = [
        ("sprite", has(Role::Sprite) || has(Role::Width) || has(Role::Shape)),
        ("x", has(Role::X)),
        ("y", has(Role::Y)),
    ];
    let Some((name, _)) = missing.into_iter().find(|(_, present)| !present) else {
        return Ok(columns);
    };
    let others = columns.iter().filter(|column| matches!(column.role, Role::Property(_)));
    if let Some(separator) = record.as_slice().chars().find(|c| [';', '\t', '|'].contains(c)) {
        let message = format!("the cells are separated by {separator:?}, where they need commas");
        return Err(fault(line, None, complaint(message, "save the file as comma-separated CSV")));
    }
    let hint = match nearest(name, others.map(|column| &*column.name)) {
        Some(misspelt) => format!("if `{misspelt}` is that column, rename it"),
        None => {
            "the first row must name the columns, such as `sprite,x,y`; remove any title above them"
                .to_owned()
        }
    };
    Err(fault(line, None, complaint(format!("there is no `{name}` column"), hint)))
}

fn column(title: &str) -> Column {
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
