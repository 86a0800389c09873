//! Ids as the names of constants.

use std::collections::BTreeMap;

use super::Names;

/// `props/oilDrum-2` becomes `PROPS_OIL_DRUM_2`. No keyword is in capitals, so none can clash.
pub fn constant(id: &str) -> String {
    let mut words = vec![String::new()];
    let mut before = ' ';
    for c in id.chars() {
        let starts_word = !c.is_ascii_alphanumeric()
            || !before.is_ascii()
            || (before.is_ascii_lowercase() && c.is_ascii_uppercase());
        if starts_word {
            words.push(String::new());
        }
        let word = words.last_mut().expect("there is a first word");
        if !c.is_ascii() {
            // Languages differ on which letters a name may have.
            *word = format!("U{:04X}", c as u32);
        } else if c.is_ascii_alphanumeric() {
            word.push(c.to_ascii_uppercase());
        }
        before = c;
    }
    words.retain(|word| !word.is_empty());
    let name = words.join("_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("ID_{name}") }
}

/// Numbering those that clash would let one take another's name without a compile error.
pub fn clashes(names: &Names<'_>) -> Vec<String> {
    let mut clashes = Vec::new();
    for list in [&names.sprites, &names.animations] {
        let mut taken = BTreeMap::new();
        for name in list {
            let constant = constant(name);
            if let Some(other) = taken.insert(constant.clone(), name) {
                clashes.push(format!("would call both `{other}` and `{name}` `{constant}`"));
            }
        }
    }
    clashes
}
