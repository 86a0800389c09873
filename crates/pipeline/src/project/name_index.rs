//! Many names, sorted by their starts and by their ends, so that a glob or a misspelt word is
//! compared with only a few of them.

use std::cell::LazyCell;
use std::cmp::Ordering;

use super::pattern;
use super::pattern::WILDCARDS;

/// How many names on each side of a word are near it.
const NEIGHBOURS: usize = 24;
/// Up to this many names, all of them are near any word.
const MAX_EXHAUSTIVE: usize = 256;

pub struct NameIndex {
    names: Vec<String>,
    by_start: Vec<usize>,
    by_end: Vec<usize>,
}

impl NameIndex {
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names = Vec::from_iter(names.into_iter().map(Into::into));
        let mut by_start = Vec::from_iter(0..names.len());
        let mut by_end = by_start.clone();
        by_start.sort_by_key(|&index| &names[index]);
        by_end.sort_by(|&a, &b| compare_ends(&names[a], &names[b]));
        Self { names, by_start, by_end }
    }

    pub fn name(&self, index: usize) -> &str {
        &self.names[index]
    }

    /// The indices of the names that a glob matches, in the order in which they were given.
    pub fn matching(&self, glob: &str, star_spans_folders: bool) -> Vec<usize> {
        // `**/` may stand for nothing at all.
        let mut pieces = glob.split(WILDCARDS).map(|piece| piece.trim_start_matches('/'));
        let start = glob.split(WILDCARDS).next().unwrap_or_default();
        let longest = pieces.clone().max_by_key(|piece| piece.len()).unwrap_or_default();
        let end = pieces.next_back().unwrap_or_default();

        let starts = &self.by_start[self.position_by_start(start)..];
        let starts = &starts[..starts.partition_point(|&n| self.names[n].starts_with(start))];
        let ends = &self.by_end[self.position_by_end(end)..];
        let ends = &ends[..ends.partition_point(|&n| self.names[n].ends_with(end))];

        let matcher = LazyCell::new(|| pattern::glob(glob, star_spans_folders));
        let is_match = |name: &str| {
            if start == glob {
                return name == glob;
            }
            name.contains(longest) && matcher.as_ref().is_ok_and(|glob| glob.is_match(name))
        };
        let candidates = if starts.len() <= ends.len() { starts } else { ends };
        let mut matches =
            Vec::from_iter(candidates.iter().copied().filter(|&n| is_match(&self.names[n])));
        matches.sort_unstable();
        matches
    }

    /// The names that `word` may be a misspelling of: one mistake leaves its start or its end right.
    pub fn near(&self, word: &str) -> Vec<&str> {
        let mut indices = Vec::new();
        if self.names.len() <= MAX_EXHAUSTIVE {
            indices.extend(0..self.names.len());
        } else {
            for word in [word, &word.to_lowercase()] {
                let positions = [self.position_by_start(word), self.position_by_end(word)];
                for (sorted, position) in [&self.by_start, &self.by_end].into_iter().zip(positions)
                {
                    let around = sorted[position.saturating_sub(NEIGHBOURS)..].iter();
                    indices.extend(around.take(2 * NEIGHBOURS));
                }
            }
            indices.sort_unstable();
            indices.dedup();
        }
        indices.into_iter().map(|index| self.name(index)).collect()
    }

    fn position_by_start(&self, word: &str) -> usize {
        self.by_start.partition_point(|&index| *self.names[index] < *word)
    }

    fn position_by_end(&self, word: &str) -> usize {
        self.by_end.partition_point(|&index| compare_ends(&self.names[index], word).is_lt())
    }
}

fn compare_ends(a: &str, b: &str) -> Ordering {
    a.bytes().rev().cmp(b.bytes().rev())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_finds_what_trying_every_name_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut word = |pieces: &[&str]| {
            String::from_iter((0..rng.usize(1..6)).map(|_| pieces[rng.usize(..pieces.len())]))
        };
        let names = Vec::from_iter((0..300).map(|_| word(&["a", "b", "é", "c/a", "b/b"])));
        let index = NameIndex::new(&names);
        let mut found = 0;
        for round in 0..500 {
            let text = word(&["a", "b", "é", "/", "*", "?", "**/", "/**"]);
            let glob = pattern::glob(&text, round % 2 == 0).unwrap();
            let expected = Vec::from_iter((0..names.len()).filter(|&n| glob.is_match(&names[n])));
            assert_eq!(index.matching(&text, round % 2 == 0), expected, "{text}");
            found += usize::from(!expected.is_empty());
        }
        assert!(found > 100);
    }

    #[test]
    fn a_misspelt_name_is_near_its_right_spelling_among_thousands() {
        let mut names = Vec::from_iter((0..5000).map(|n| format!("props/crate_{n}")));
        names.push("ui/button".to_owned());
        let index = NameIndex::new(&names);
        for word in ["ui/buton", "iu/button", "button", "UI/BUTTON"] {
            let near = index.near(word);
            assert!(near.contains(&"ui/button") && near.len() < MAX_EXHAUSTIVE, "{word}");
        }
    }
}
