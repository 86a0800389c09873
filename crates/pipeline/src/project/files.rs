//! The `[[files]]` rules: sounds, fonts and data that are copied as they are.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use assetc_runtime::diagnostic::Diagnostic;

use super::discover;
use super::pattern::{self, ID_PLACEHOLDER, Pattern};
use super::rules::check_exclude;
use super::tree::{SourceFile, Tree};
use crate::import::canonical;
use crate::import::level::without_extension;
use crate::manifest::FileRule;
use crate::manifest::document::{Diagnostics, Location};

/// Every file that a rule matches, by id.
pub fn find(
    rules: &[FileRule],
    location: &Location<'_>,
    tree: &mut Tree,
    diagnostics: &mut Diagnostics<'_>,
) -> BTreeMap<String, SourceFile> {
    let mut files = BTreeMap::new();
    for (index, rule) in rules.iter().enumerate() {
        let location = location.item(index);
        let Some(path) = &rule.path else {
            let error = Diagnostic::error("missing-key", "this rule has no `path`");
            let hint = "add a line such as `path = \"sounds/{id}.ogg\"`";
            diagnostics.add_missing(&location, error.hint(hint));
            continue;
        };
        if !check_names(rule, &location, diagnostics) {
            continue;
        }
        let span = location.key("path").span;
        let matches =
            matches_of(rule, path, &location, tree, diagnostics).unwrap_or_else(|error| {
                diagnostics.add(&span, error);
                Vec::new()
            });
        let prefix = canonical(rule.prefix.as_deref().unwrap_or_default());
        for (id, file) in matches {
            match files.entry(format!("{prefix}{id}")) {
                Entry::Vacant(entry) => {
                    entry.insert(file);
                }
                Entry::Occupied(entry) => {
                    let first = &entry.get().name;
                    let id = entry.key();
                    let message =
                        format!("both `{first}` and `{}` would be the file `{id}`", file.name);
                    let hint = "rename one of them, or give its rule a `prefix`";
                    diagnostics.add(&span, Diagnostic::error("duplicate-id", message).hint(hint));
                }
            }
        }
    }
    files
}

/// Returns whether the rule's `id` and `prefix` are valid.
fn check_names(
    rule: &FileRule,
    location: &Location<'_>,
    diagnostics: &mut Diagnostics<'_>,
) -> bool {
    for (key, text) in [("id", &rule.id), ("prefix", &rule.prefix)] {
        let message = match text.as_deref() {
            Some("") if key == "id" => "`id` is empty".to_owned(),
            Some(text) if text.contains(ID_PLACEHOLDER) => {
                format!("`{ID_PLACEHOLDER}` has no meaning in `{key}`")
            }
            _ => continue,
        };
        let error = Diagnostic::error("bad-value", message).hint("write a plain name");
        diagnostics.add(&location.key(key).span, error);
        return false;
    }
    true
}

fn matches_of(
    rule: &FileRule,
    path: &str,
    location: &Location<'_>,
    tree: &mut Tree,
    diagnostics: &mut Diagnostics<'_>,
) -> Result<Vec<(String, SourceFile)>, Diagnostic> {
    let pattern = Pattern::new(path)?;
    if rule.id.is_some() || pattern.is_literal() {
        let path = pattern.text();
        let id = rule.id.as_deref().unwrap_or(without_extension(pattern::split(&path).1));
        let id = canonical(id).into_owned();
        let file = discover::single_file(&pattern.fill(&id), tree)?;
        return Ok(vec![(id, file)]);
    }
    let exclude = check_exclude(rule.exclude.as_ref(), location, diagnostics);

    let mut matches = Vec::new();
    let mut wrong_case = Vec::new();
    let files = tree.walk(pattern.folder(), pattern.start(), usize::MAX).unwrap_or_default();
    for file in discover::without_excluded(files, &exclude) {
        if let Some(id) = pattern.capture(&file.name) {
            tree.mark_as_source(&file);
            matches.push((id.to_owned(), file));
        } else if pattern.matches_ignoring_case(&file.name) {
            wrong_case.push(file.name);
        }
    }
    if matches.is_empty() {
        return Err(discover::matches_nothing(&pattern, tree));
    }
    let span = location.key("path").span;
    discover::warn_of_near_misses(&pattern, &wrong_case, &span, tree, diagnostics);
    Ok(matches)
}
