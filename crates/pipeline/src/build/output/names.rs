//! The names of output files.

use crate::cache::Digest;

const MAX_STEM_LENGTH: usize = 64;

/// A user's name as part of a file name that is safe, and its own, on every system and in a URL.
pub fn file_stem(name: &str) -> String {
    let mut plain = String::new();
    for c in name.chars().take(MAX_STEM_LENGTH) {
        let is_safe = c.is_ascii_alphanumeric() || c == '-';
        plain.push(if is_safe { c.to_ascii_lowercase() } else { '_' });
    }
    if plain == name && !name.is_empty() && !name.starts_with('-') && !is_device(name) {
        return plain;
    }
    format!("{}~{:.8}", plain.trim_start_matches('-'), Digest::of(name.as_bytes()))
}

/// Puts a hash before the extension.
pub fn with_hash(name: &str, digest: Digest) -> String {
    match name.rsplit_once('.') {
        Some((stem, extension)) => format!("{stem}.{digest:.16}.{extension}"),
        None => format!("{name}.{digest:.16}"),
    }
}

/// Whether a name from a ledger or an index, which anyone may have edited, is one that a build could
/// write: that of an ordinary file right inside the output folder, on every system.
pub fn is_output_name(name: &str) -> bool {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.~".contains(&byte);
    let stem = name.split('.').next().unwrap_or_default();
    name.bytes().all(is_safe)
        && !stem.is_empty()
        && !name.ends_with('.')
        && !is_device(&stem.to_ascii_lowercase())
}

/// Whether Windows takes this stem for a device, whatever its extension.
fn is_device(stem: &str) -> bool {
    let unnumbered = stem.strip_suffix(|c: char| c.is_ascii_digit());
    matches!(stem, "con" | "prn" | "aux" | "nul") || matches!(unnumbered, Some("com" | "lpt"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_extension_is_allowed_but_no_path() {
        for name in ["jump.ogg", "SpriteId.java", "credits", "a~0123abcd-0.png.import"] {
            assert!(is_output_name(name), "{name}");
        }
        for name in [
            "", ".", "..", "../a.png", "a/b.png", "a\\b.png", "c:a.png", ".env", "a.", "NUL.png",
            "com1",
        ] {
            assert!(!is_output_name(name), "{name}");
        }
    }
}
