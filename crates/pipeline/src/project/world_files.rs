//! Which worlds the `[world]` tables give, and the files that their `placements` name.

use std::collections::BTreeMap;

use assetc_runtime::diagnostic::Diagnostic;
use regex_lite::Regex;

use super::discover::{missing_folder, no_match, wrong_case_warning};
use super::pattern::{self, ID_PLACEHOLDER, WILDCARDS};
use super::tree::{SourceFile, Tree};
use crate::hints::nearest;
use crate::manifest;
use crate::manifest::document::{Diagnostics, Location};

/// A world that has a name and files, none of them read yet.
pub struct FoundWorld<'a> {
    /// Its own table, and then that of a pattern that it matches. It has one or both.
    tables: Vec<(&'a manifest::World, Location<'a>)>,
    pub files: Vec<SourceFile>,
    pub matches_pattern: bool,
}

impl<'a> FoundWorld<'a> {
    /// The value of a key, and where that is written.
    pub fn get<T>(
        &self,
        key: &str,
        value: impl Fn(&'a manifest::World) -> &'a Option<T>,
    ) -> Option<(&'a T, Location<'a>)> {
        let mut tables = self.tables.iter();
        tables.find_map(|(table, location)| Some((value(table).as_ref()?, location.key(key))))
    }
}

pub fn find<'a>(
    tables: &'a BTreeMap<String, manifest::World>,
    location: &Location<'a>,
    tree: &mut Tree,
    diagnostics: &mut Diagnostics<'_>,
) -> BTreeMap<String, FoundWorld<'a>> {
    let mut worlds = BTreeMap::new();
    for (name, table) in tables.iter().filter(|(name, _)| name.contains(ID_PLACEHOLDER)) {
        let location = location.key(name);
        let (shared, by_id) = placement_files(table, &location, true, tree, diagnostics);
        let mut written = table.placements.iter().flat_map(|list| &list.0);
        if !written.any(|path| path.contains(ID_PLACEHOLDER)) {
            let error = Diagnostic::error("missing-key", "no placement of these worlds has `{id}`");
            let hint = "add a line such as `placements = [\"maps/{id}.tmx\"]`";
            diagnostics.add_missing(&location, error.hint(hint));
        }
        for (id, mut files) in by_id {
            files.extend_from_slice(&shared);
            let name = name.replace(ID_PLACEHOLDER, &id);
            let tables = vec![(table, location.clone())];
            let world = FoundWorld { tables, files, matches_pattern: true };
            if worlds.insert(name.clone(), world).is_some() {
                let message = format!("two patterns give a world named `{name}`");
                let hint = "put some text before `{id}`, as in `[world.\"cave_{id}\"]`";
                diagnostics
                    .add(&location.name, Diagnostic::error("duplicate-id", message).hint(hint));
            }
        }
    }
    for (name, table) in tables.iter().filter(|(name, _)| !name.contains(ID_PLACEHOLDER)) {
        let location = location.key(name);
        let of_patterns = worlds.iter().filter(|(_, world)| world.matches_pattern);
        if table.placements.is_none()
            && table.objects.is_none()
            && !worlds.contains_key(name)
            && let Some(spelling) = nearest(name, of_patterns.map(|(name, _)| name.as_str()))
        {
            let message = format!("no pattern gives a world `{name}`, so it is empty");
            let warning = Diagnostic::warning("no-match", message);
            diagnostics.add(&location.name, warning.hint(format!("did you mean `{spelling}`?")));
        }
        let empty = FoundWorld { tables: Vec::new(), files: Vec::new(), matches_pattern: false };
        let world = worlds.entry(name.clone()).or_insert(empty);
        if table.placements.is_some() {
            (world.files, _) = placement_files(table, &location, false, tree, diagnostics);
        }
        world.tables.insert(0, (table, location));
    }
    for FoundWorld { files, .. } in worlds.values_mut() {
        files.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
        files.dedup_by(|a, b| a.path == b.path);
    }
    worlds
}

/// The files of a table: those that it names without `{id}`, and the others by their ids.
fn placement_files(
    table: &manifest::World,
    location: &Location<'_>,
    is_pattern: bool,
    tree: &mut Tree,
    diagnostics: &mut Diagnostics<'_>,
) -> (Vec<SourceFile>, BTreeMap<String, Vec<SourceFile>>) {
    let mut shared = Vec::new();
    let mut by_id = BTreeMap::<_, Vec<_>>::new();
    for (number, written) in table.placements.iter().flat_map(|list| &list.0).enumerate() {
        let span = location.key("placements").item(number).span;
        let warn = |warning| diagnostics.add(&span, warning);
        let outcome = if is_pattern && written.contains(ID_PLACEHOLDER) {
            files_with_ids(written, tree, warn).map(|files| {
                for (id, file) in files {
                    by_id.entry(id).or_default().push(file);
                }
            })
        } else {
            matching_files(written, tree, warn).map(|files| shared.extend(files))
        };
        if let Err(mut error) = outcome {
            if !is_pattern && written.contains(ID_PLACEHOLDER) {
                error =
                    error.hint("for one world from each match, name the table `[world.\"{id}\"]`");
            }
            diagnostics.add(&span, error);
        }
    }
    (shared, by_id)
}

/// The files that a pattern names, each with what `{id}` stands for: a part of one file or folder name.
fn files_with_ids(
    written: &str,
    tree: &mut Tree,
    warn: impl FnMut(Diagnostic),
) -> Result<Vec<(String, SourceFile)>, Diagnostic> {
    let text = pattern::normalise(written)?;
    let glob = text.replace(ID_PLACEHOLDER, "*");
    let files = matching_files(&glob, tree, warn).map_err(|mut error| {
        error.message = error.message.replace(&glob, &text);
        error
    })?;
    let mut expression = regex_lite::escape(&lower_extension(&text));
    let parts = [
        ("**/", "(?:.+/)?"),
        ("**", ".+"),
        ("*", "[^/]*"),
        ("?", "[^/]"),
        (ID_PLACEHOLDER, "([^/]+?)"),
    ];
    for (wildcard, meaning) in parts {
        expression = expression.replace(&regex_lite::escape(wildcard), meaning);
    }
    let regex = Regex::new(&format!("(?s)^{expression}$")).map_err(|_| no_match(&text, None))?;

    let mut found = Vec::new();
    for file in files {
        let name = lower_extension(&file.name);
        let Some(captures) = regex.captures(&name) else { continue };
        let mut ids = captures.iter().skip(1).flatten().map(|id| id.as_str());
        if let Some(id) = ids.next()
            && ids.all(|other| other == id)
        {
            found.push((id.to_owned(), file));
        }
    }
    if found.is_empty() { Err(no_match(&text, None)) } else { Ok(found) }
}

/// The files that a path or a glob names.
fn matching_files(
    written: &str,
    tree: &mut Tree,
    mut warn: impl FnMut(Diagnostic),
) -> Result<Vec<SourceFile>, Diagnostic> {
    let text = pattern::normalise(written)?;
    let Some(wildcard) = text.find(WILDCARDS) else {
        return Ok(vec![tree.require(&text, "paths are relative to the manifest")?]);
    };
    let (folder, start) = pattern::split(&text[..wildcard]);
    let depth =
        if text.contains("**") { usize::MAX } else { text[wildcard..].matches('/').count() + 1 };
    let files = tree
        .walk(folder, start, depth)
        .map_err(|not_found| missing_folder(&text, folder, not_found, tree))?;

    let glob = pattern::glob(&lower_extension(&text), false)?;
    let (matched, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| glob.is_match(lower_extension(&file.name)));
    if matched.is_empty() {
        let (stem, extension) = text.rsplit_once('.').unwrap_or((&text, ""));
        let extensions = others.iter().filter_map(|file| Some(file.name.rsplit_once('.')?.1));
        let similar = nearest(extension, extensions).filter(|similar| *similar != extension);
        return Err(no_match(&text, similar.map(|similar| format!("{stem}.{similar}"))));
    }
    let ignoring_case = pattern::glob(&text.to_lowercase(), false)?;
    for file in &others {
        if ignoring_case.is_match(file.name.to_lowercase()) {
            warn(wrong_case_warning(&file.name));
        }
    }
    for file in &matched {
        tree.mark_as_source(file);
    }
    Ok(matched)
}

fn lower_extension(path: &str) -> String {
    match path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')) {
        Some((stem, extension)) => format!("{stem}.{}", extension.to_ascii_lowercase()),
        None => path.to_owned(),
    }
}
