//! Paths as a manifest writes them, with `{id}` in place of a sprite's id.

use assetc_runtime::diagnostic::Diagnostic;

use crate::hints::nearest;
use crate::import::canonical;

pub const ID_PLACEHOLDER: &str = "{id}";

fn check_length(text: &str) -> Result<(), Diagnostic> {
    if text.len() > 4096 {
        let message = "this is longer than the limit of 4,096 bytes";
        return Err(Diagnostic::error("bad-path", message).hint("shorten it"));
    }
    Ok(())
}

/// A relative path in canonical form: Unicode NFC, with `/`, and with no `.` or needless `..`.
pub fn normalise(written: &str) -> Result<String, Diagnostic> {
    check_length(written)?;
    let path = canonical(written);
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !["", "."].contains(part)) {
        if part == ".." && parts.last().is_some_and(|&last| last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    let error = |what| {
        Err(Diagnostic::error("bad-path", what).hint("give a path relative to the manifest"))
    };
    match path.as_bytes() {
        [b'/', ..] | [_, b':', b'/', ..] => {
            error("this path is absolute, so it works only on one machine")
        }
        _ if parts.is_empty() => error("this path names no file"),
        _ => Ok(parts.join("/")),
    }
}

/// The folder of a path, and its last part.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, name].join("/") }
}

/// Whether two names differ at most in the case of their extensions.
pub fn eq_ignoring_extension_case(a: &str, b: &str) -> bool {
    match (a.rsplit_once('.'), b.rsplit_once('.')) {
        (Some((a, a_extension)), Some((b, b_extension))) => {
            a == b && a_extension.eq_ignore_ascii_case(b_extension)
        }
        _ => a == b,
    }
}

/// A path with any number of `{id}`s, which all stand for the same text. Nothing else is special.
#[derive(Clone, PartialEq)]
pub struct Pattern {
    /// The text around the `{id}`s.
    literals: Vec<String>,
}

impl Pattern {
    pub fn new(written: &str) -> Result<Self, Diagnostic> {
        Ok(Self {
            literals: normalise(written)?.split(ID_PLACEHOLDER).map(str::to_owned).collect(),
        })
    }

    pub fn is_literal(&self) -> bool {
        self.literals.len() == 1
    }

    /// The deepest folder that holds every match.
    pub fn folder(&self) -> &str {
        split(&self.literals[0]).0
    }

    /// What every match starts with, within that folder.
    pub fn start(&self) -> &str {
        split(&self.literals[0]).1
    }

    /// How much of a path the pattern spells out.
    pub fn specificity(&self) -> usize {
        self.literals.iter().map(String::len).sum()
    }

    pub fn fill(&self, id: &str) -> String {
        self.literals.join(id)
    }

    /// The pattern that matches only this id's file.
    pub fn literal(&self, id: &str) -> Self {
        Self { literals: vec![self.fill(id)] }
    }

    pub fn text(&self) -> String {
        self.fill(ID_PLACEHOLDER)
    }

    /// What `{id}` stands for in a matching path. The extension may be in any case.
    pub fn capture<'p>(&self, path: &'p str) -> Option<&'p str> {
        let id = self.id_in(path)?;
        let is_exact = matches!(&self.literals[..], [start, end] if path.starts_with(start) && path.ends_with(end));
        (is_exact || eq_ignoring_extension_case(&self.fill(id), path)).then_some(id)
    }

    pub fn matches_ignoring_case(&self, path: &str) -> bool {
        self.id_in(path).is_some_and(|id| self.fill(id).to_lowercase() == path.to_lowercase())
    }

    fn id_in<'p>(&self, path: &'p str) -> Option<&'p str> {
        let all_ids_len = path.len().checked_sub(self.specificity())?;
        let id_count = self.literals.len() - 1;
        let id_len = all_ids_len.checked_div(id_count).unwrap_or(0);
        let id = path.get(self.literals[0].len()..)?.get(..id_len)?;
        if !self.is_literal() && (id.is_empty() || id.ends_with('/')) {
            return None;
        }
        Some(id)
    }

    /// The pattern with its last part corrected to match some of `paths`.
    pub fn suggest_spelling<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Option<String> {
        let (suffix, rest) = self.literals.split_last()?;
        let suffixes = paths
            .flat_map(|path| path.match_indices(['_', '-', '.', '/']).map(|(at, _)| &path[at..]));
        let suffix = nearest(suffix, suffixes).filter(|suggestion| suggestion != suffix)?;
        Some(format!("{}{ID_PLACEHOLDER}{suffix}", rest.join(ID_PLACEHOLDER)))
    }
}

/// A glob in which only `*`, `**` and `?` are special, since brackets are common in names.
pub fn glob(text: &str, star_spans_folders: bool) -> Result<globset::GlobMatcher, Diagnostic> {
    check_length(text)?;
    let escape = |c: char| if "[]{}".contains(c) { format!("[{c}]") } else { c.to_string() };
    let escaped: String = text.chars().map(escape).collect();
    match globset::GlobBuilder::new(&escaped).literal_separator(!star_spans_folders).build() {
        Ok(glob) => Ok(glob.compile_matcher()),
        Err(error) => Err(Diagnostic::error("bad-path", error.to_string())
            .hint("use `*`, `**` and `?` as wildcards")),
    }
}

pub const WILDCARDS: [char; 2] = ['*', '?'];
