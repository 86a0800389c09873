//! Wording for messages and hints: near spellings, counts and look-alike characters.

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let max_edits = (word.chars().count() / 3).clamp(1, 8);
    let mut matches = Vec::new();
    for candidate in candidates {
        let lacks_only_folder = candidate.rsplit_once('/').is_some_and(|(_, name)| name == word);
        if lacks_only_folder {
            matches.push((1, candidate));
        } else if candidate.len().abs_diff(word.len()) <= 4 * max_edits {
            let edits = strsim::osa_distance(&word, &candidate.to_lowercase());
            if edits <= max_edits {
                matches.push((edits, candidate));
            }
        }
    }
    matches.into_iter().min().map(|(_, candidate)| candidate)
}

/// A hint for an unknown `word`: its nearest valid spelling, or else what could stand there.
pub fn suggest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str, IntoIter: Clone>,
) -> String {
    const MAX_LISTED: usize = 24;
    let mut candidates = candidates.into_iter();
    if let Some(spelling) = nearest(word, candidates.clone()) {
        return format!("did you mean `{spelling}`?");
    }
    let listed: Vec<_> = candidates.by_ref().take(MAX_LISTED).map(|c| format!("`{c}`")).collect();
    if listed.is_empty() {
        "there is none to choose from yet".to_owned()
    } else if candidates.next().is_none() {
        format!("choose from {}", listed.join(", "))
    } else {
        format!("choose from {}, and so on", listed[..6].join(", "))
    }
}

/// A count with its noun, such as `1 sprite` or `4,612 sprites`.
pub fn counted(count: usize, noun: &str) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A hint for text that holds a word processor's space, dash or quote, which looks like a plain one.
pub fn look_alike(text: &str) -> Option<String> {
    text.chars().find_map(|odd| {
        let plain = match odd {
            '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' => "space",
            '\u{2010}'..='\u{2015}' | '\u{2212}' => "`-`",
            '\u{2018}'..='\u{201f}' => "`\"`",
            _ => return None,
        };
        Some(format!("`{odd}` is U+{:04X}: type a plain {plain} in its place", u32::from(odd)))
    })
}
