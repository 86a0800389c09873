//! Ids as the names of constants.

use std::collections::BTreeMap;

use super::Names;

/// `props/oilDrum-2` becomes `PROPS_OIL_DRUM_2`. No keyword is in capitals, so none can clash.
pub fn constant(id: &str) -> String {
    let (mut words, mut before) = (vec![String::new()], ' ');
    for c in id.chars() {
        let is_apart = !c.is_ascii_alphanumeric()
            || !before.is_ascii()
            || (before.is_ascii_lowercase() && c.is_ascii_uppercase());
        words.extend(is_apart.then(String::new));
        let word = words.last_mut().expect("there is a first word");
        match c.is_ascii() {
            true => word.extend(c.is_ascii_alphanumeric().then(|| c.to_ascii_uppercase())),
            // Languages differ on which letters a name may have.
            false => *word = format!("U{:04X}", c as u32),
        }
        before = c;
    }
    words.retain(|word| !word.is_empty());
    match words.join("_") {
        name if name.starts_with(|c: char| c.is_ascii_alphabetic()) => name,
        name => format!("ID_{name}"),
    }
}

/// Numbering those that clash would let one take another's name without a compile error.
pub fn clashes(names: &Names<'_>) -> Vec<String> {
    let mut clashes = Vec::new();
    for list in [&names.sprites, &names.animations] {
        let mut taken = BTreeMap::new();
        for name in list {
            let clash =
                |other| format!("would call both `{other}` and `{name}` `{}`", constant(name));
            clashes.extend(taken.insert(constant(name), name).map(clash));
        }
    }
    clashes
}
