//! The `[material]` table becomes a layout of fields.

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::material::{Channel, Field, Material, NORMAL_X, NORMAL_Y};

use crate::manifest;
use crate::manifest::document::{Diagnostics, Location};
use crate::manifest::recovery;

/// The fields that a rule may give without declaring them.
pub const BUILT_IN_FIELDS: [&str; 3] = ["shininess", "translucency", "reflectivity"];

pub fn check(
    table: &manifest::Material,
    location: &Location<'_>,
    diagnostics: &mut Diagnostics<'_>,
) -> Material {
    let channels = [
        (Channel::R, "r", &table.r, &[NORMAL_X][..]),
        (Channel::G, "g", &table.g, &[NORMAL_Y]),
        (Channel::B, "b", &table.b, &["shininess"]),
        (Channel::A, "a", &table.a, &["translucency:4", "reflectivity:4"]),
    ];
    let mut fields: Vec<(Field, Location<'_>)> = Vec::new();
    for (channel, key, given, default) in channels {
        let specs = match given {
            Some(given) => given.0.iter().map(String::as_str).collect(),
            None => default.to_vec(),
        };
        let mut used_bits = 0u8;
        for (index, text) in specs.into_iter().enumerate() {
            let location = location.key(key).item(index);
            let (name, bits) = match parse(text) {
                Ok(field) => field,
                Err(error) => {
                    diagnostics.add(&location.span, error);
                    continue;
                }
            };
            if let Some((_, first)) = fields.iter().find(|(field, _)| field.name == name) {
                let hint =
                    "give each field one place; a channel that is left out keeps its default";
                let written = if location.is_written() { &location } else { first };
                let message = format!("the field `{name}` has two places");
                diagnostics.add(&written.span, bad_material(message, hint));
                continue;
            }
            if used_bits <= 8 && used_bits + bits > 8 {
                let hint = "give widths that add up to 8 or less, such as [\"translucency:4\", \"emission:4\"]";
                let message = format!("`{name}` does not fit in the 8 bits of `{key}`");
                diagnostics.add(&location.span, bad_material(message, hint));
            }
            // 9 stands for any overflow, which is reported once.
            used_bits = (used_bits + bits).min(9);
            let shift = 8u8.saturating_sub(used_bits);
            fields.push((Field::new(name.to_owned(), channel, shift, bits), location));
        }
    }
    let material = Material(fields.into_iter().map(|(field, _)| field).collect());
    if material.field(NORMAL_X).is_some() != material.field(NORMAL_Y).is_some() {
        let message = "the material has only half of a normal".to_owned();
        let hint = "give places to both `normal.x` and `normal.y`, or to neither";
        diagnostics.add_missing(location, bad_material(message, hint));
    }
    material
}

/// Reads `name` or `name:bits`.
fn parse(text: &str) -> Result<(&str, u8), Diagnostic> {
    let (name, bits) = text.split_once(':').unwrap_or((text, "8"));
    let name = name.trim();
    let is_normal = [NORMAL_X, NORMAL_Y].contains(&name);
    // Fields become keys of a rule, and names in a game's shaders.
    let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !name.contains("__")
        && name.len() <= 64;
    if !is_normal && !is_identifier {
        let hint = "use `normal.x`, `normal.y`, or up to 64 letters, digits and single `_`, with a letter first";
        return Err(bad_material(format!("`{name}` cannot name a field"), hint));
    }
    if !is_normal
        && !BUILT_IN_FIELDS.contains(&name)
        && recovery::keys::<manifest::Rule>().iter().any(|key| key == name)
    {
        let hint = "choose another name; a normal's fields are `normal.x` and `normal.y`";
        return Err(bad_material(format!("`{name}` already has a meaning in a rule"), hint));
    }
    let min_bits = if is_normal { 2 } else { 1 };
    match bits.trim().parse() {
        Ok(bits) if (min_bits..=8).contains(&bits) => Ok((name, bits)),
        _ => {
            let message = format!("`{name}` must have from {min_bits} to 8 bits");
            Err(bad_material(message, &format!("write it like \"{name}:4\"")))
        }
    }
}

fn bad_material(message: String, hint: &str) -> Diagnostic {
    Diagnostic::error("bad-material", message).hint(hint)
}
