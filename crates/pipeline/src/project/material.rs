//! The `[material]` table becomes a layout of fields.

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::material::{Channel, Field, Material, NORMAL_X, NORMAL_Y};

use crate::manifest;
use crate::manifest::document::{Diagnostics, Location};
use crate::manifest::recovery;

/// The fields that a rule may give without declaring them.
pub const USUAL_FIELDS: [&str; 3] = ["shininess", "translucency", "reflectivity"];

pub fn check(
    table: &manifest::Material,
    location: &Location<'_>,
    errors: &mut Diagnostics<'_>,
) -> Material {
    let channels = [
        (Channel::R, "r", &table.r, &[NORMAL_X][..]),
        (Channel::G, "g", &table.g, &[NORMAL_Y]),
        (Channel::B, "b", &table.b, &["shininess"]),
        (Channel::A, "a", &table.a, &["translucency:4", "reflectivity:4"]),
    ];
    let mut fields: Vec<(Field, Location<'_>)> = Vec::new();
    for (channel, key, given, default) in channels {
        let given = given.as_ref().map(|given| given.0.iter().map(String::as_str).collect());
        let mut used = 0u8;
        for (place, text) in given.unwrap_or(default.to_vec()).into_iter().enumerate() {
            let location = location.key(key).item(place);
            let (name, bits) = match parse(text) {
                Ok(field) => field,
                Err(error) => {
                    errors.add(&location.span, error);
                    continue;
                }
            };
            if let Some((_, first)) = fields.iter().find(|(field, _)| field.name == name) {
                let hint =
                    "give each field one place; a channel that is left out keeps its default";
                let written = if location.is_written() { &location } else { first };
                errors.add(
                    &written.span,
                    error(format!("the field `{name}` has two places")).hint(hint),
                );
                continue;
            }
            if used <= 8 && used + bits > 8 {
                let hint = "give widths that add up to 8 or less, such as [\"translucency:4\", \"emission:4\"]";
                errors.add(
                    &location.span,
                    error(format!("`{name}` does not fit in the 8 bits of `{key}`")).hint(hint),
                );
            }
            used = (used + bits).min(9);
            fields.push((
                Field::new(name.to_owned(), channel, 8u8.saturating_sub(used), bits),
                location,
            ));
        }
    }
    let material = Material(fields.into_iter().map(|(field, _)| field).collect());
    if material.field(NORMAL_X).is_some() != material.field(NORMAL_Y).is_some() {
        let error = error("the material has only half of a normal".to_owned());
        errors.missing(
            location,
            error.hint("give places to both `normal.x` and `normal.y`, or to neither"),
        );
    }
    material
}

fn parse(text: &str) -> Result<(&str, u8), Diagnostic> {
    let (name, bits) =
        text.split_once(':').map_or((text.trim(), "8"), |(name, bits)| (name.trim(), bits.trim()));
    let is_normal = [NORMAL_X, NORMAL_Y].contains(&name);
    // Fields become keys of a rule, and names in a game's shaders.
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !name.contains("__")
        && name.len() <= 64;
    if !is_normal && !is_word {
        let hint = "use `normal.x`, `normal.y`, or up to 64 letters, digits and single `_`, with a letter first";
        return Err(error(format!("`{name}` cannot name a field")).hint(hint));
    }
    if !is_normal
        && !USUAL_FIELDS.contains(&name)
        && recovery::keys::<manifest::Rule>().iter().any(|key| key == name)
    {
        let hint = "choose another name; a normal's fields are `normal.x` and `normal.y`";
        return Err(error(format!("`{name}` already has a meaning in a rule")).hint(hint));
    }
    let least = if is_normal { 2 } else { 1 };
    let bits = bits.parse().ok().filter(|bits| (least..=8).contains(bits));
    let error = || {
        error(format!("`{name}` must have from {least} to 8 bits"))
            .hint(format!("write it like \"{name}:4\""))
    };
    Ok((name, bits.ok_or_else(error)?))
}

fn error(message: String) -> Diagnostic {
    Diagnostic::error("bad-material", message)
}
