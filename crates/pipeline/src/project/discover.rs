//! The colour files that rules match, and the ids that they get.

use std::collections::BTreeSet;

use assetc_image::sprite::COLOR;
use assetc_runtime::diagnostic::Diagnostic;

use super::name_index::NameIndex;
use super::parts::{Numbering, Traits};
use super::pattern::Pattern;
use super::rules::Rule;
use super::tree::{Miss, SourceFile, Tree};
use crate::import::nine_patch;
use crate::manifest::document::Diagnostics;

pub struct Found {
    pub id: String,
    pub rule: usize,
    pub color: SourceFile,
    /// The bytes of `id` that are its file's own id. The rest names a part.
    pub stem: usize,
    pub traits: Option<Box<Traits>>,
    /// Those that apply to it, weakest first.
    pub overrides: Vec<usize>,
}

impl Found {
    pub fn new(id: String, rule: usize, color: SourceFile) -> Self {
        Self { stem: id.len(), id, rule, color, traits: None, overrides: Vec::new() }
    }

    pub fn is_loose(&self) -> bool {
        self.traits.as_ref().is_none_or(|traits| traits.numbering == Numbering::Loose)
    }
}

/// Every sprite, sorted by id.
pub fn discover(rules: &[Rule<'_>], tree: &mut Tree, errors: &mut Diagnostics<'_>) -> Vec<Found> {
    let mut found = Vec::new();
    for (number, rule) in rules.iter().enumerate() {
        match files_of(rule, tree, errors) {
            Ok(files) => {
                found.extend(files.into_iter().map(|(id, color)| Found::new(id, number, color)))
            }
            Err(error) => errors.add(&rule.table.layers[COLOR].span, error),
        }
    }
    sort(&mut found, rules, errors);
    found
}

/// Sorts sprites by id, and refuses any whose id is taken.
pub fn sort(found: &mut Vec<Found>, rules: &[Rule<'_>], errors: &mut Diagnostics<'_>) {
    found.sort_by(|a, b| a.id.cmp(&b.id));
    found.dedup_by(|again, first| {
        let is_repeat = again.id == first.id;
        if is_repeat {
            let span = |sprite: &Found| &rules[sprite.rule].table.layers[COLOR].span;
            let (id, a, b) = (&first.id, &first.color.name, &again.color.name);
            let hint = match first.rule == again.rule {
                true if a == b => "give each of its slices its own name".to_owned(),
                true => "rename or remove one of them".to_owned(),
                false => format!(
                    "the other rule is on line {}: give one of them a `prefix`",
                    errors.document.line_of(span(first).start)
                ),
            };
            let error = Diagnostic::error(
                "duplicate-id",
                format!("both `{a}` and `{b}` would be the sprite `{id}`"),
            );
            errors.add(span(again), error.hint(hint));
        }
        is_repeat
    });
}

fn files_of(
    rule: &Rule<'_>,
    tree: &mut Tree,
    errors: &mut Diagnostics<'_>,
) -> Result<Vec<(String, SourceFile)>, Diagnostic> {
    let Rule { color, prefix, table, exclude, .. } = rule;
    if let Some(id) = &rule.id {
        let path = color.text();
        if path.contains('*') {
            let hint = format!(
                "only `{{id}}` varies in a sprite's pattern: did you mean `{}`?",
                path.replace("**/", "").replacen('*', "{id}", 1)
            );
            return Err(no_match(&path, None).hint(hint));
        }
        let hint = "give the path of one file, or write `{id}` for the part that varies";
        let file = tree
            .find(&path, false)
            .map_err(|miss| miss.explain(&path, || tree.respell(&path), hint))?;
        return Ok(vec![(format!("{prefix}{id}"), file)]);
    }
    let others: Vec<_> = table
        .layers
        .iter()
        .filter_map(|(name, layer)| Some((name, layer, layer.pattern.as_ref()?)))
        .collect();
    let (mut sprites, mut taken, mut near_misses) = (Vec::new(), Vec::new(), Vec::new());
    let files = tree.walk(color.folder(), color.start(), usize::MAX).unwrap_or_default();
    for file in without_excluded(files, exclude) {
        let Some(id) = color.capture(&file.name) else {
            near_misses.extend(color.matches_but_for_case(&file.name).then_some(file.name));
            continue;
        };
        let mut rivals =
            others.iter().filter(|(.., pattern)| pattern.specificity() > color.specificity());
        // `panel_n.9.png` is to `panel.9.png` what `panel_n.png` is to `panel.png`.
        if let Some((stem, extension)) = nine_patch::split_name(&file.name) {
            let plain = format!("{stem}{extension}");
            let owners = rivals.clone().filter_map(|(.., pattern)| pattern.capture(&plain));
            let mut owners = owners.filter_map(|id| nine_patch::name_for(&color.fill(id)));
            if owners.any(|owner| tree.find(&owner, true).is_ok()) {
                continue;
            }
        }
        match rivals
            .find_map(|(name, layer, pattern)| Some((name, layer, pattern.capture(&file.name)?)))
        {
            Some((_, _, "")) => {}
            Some((name, layer, owner)) => {
                taken.push((name, layer, color.fill(owner), file.name.clone()))
            }
            None => {
                tree.mark(&file);
                sprites.push(([prefix, id].concat(), file));
            }
        }
    }
    if sprites.is_empty() {
        return Err(matches_nothing(color, tree));
    }
    for (name, layer, owner, file) in taken {
        let has_guides = |tree: &mut Tree| {
            nine_patch::name_for(&owner).is_some_and(|name| tree.find(&name, true).is_ok())
        };
        if tree.find(&owner, true).is_ok() || has_guides(tree) {
            continue;
        }
        let warning = Diagnostic::warning(
            "orphan-layer",
            format!("`{file}` is taken as the `{name}` of `{owner}`, which does not exist"),
        );
        errors.add(&layer.span, warning.hint("if it is a sprite of its own, rename it"));
    }
    let span = &table.layers[COLOR].span;
    near_misses.iter().for_each(|file| errors.add(span, left_out_by_case(file)));
    for file in tree.strays.iter().filter(|file| color.capture(file).is_some()) {
        let warning = Diagnostic::warning(
            "source-in-output",
            format!("`{file}` is left out, as it lies in a build's output folder"),
        );
        errors.add(span, warning.hint("move it, or give the output a folder of its own"));
    }
    Ok(sprites)
}

fn without_excluded(mut files: Vec<SourceFile>, exclude: &[String]) -> Vec<SourceFile> {
    if exclude.is_empty() {
        return files;
    }
    // A folder's name stands for all that it holds.
    let mut names = BTreeSet::new();
    for file in &files {
        names.extend(with_folders(&file.name));
    }
    let names = NameIndex::new(names);
    let matches = exclude.iter().flat_map(|glob| names.matching(glob, false));
    let excluded = BTreeSet::from_iter(matches.map(|number| names.name(number)));
    files.retain(|file| !with_folders(&file.name).any(|name| excluded.contains(name)));
    files
}

/// A path, and those of the folders above it.
fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end]).chain([path])
}

pub fn matches_nothing(pattern: &Pattern, tree: &mut Tree) -> Diagnostic {
    let (text, folder) = (pattern.text(), pattern.folder());
    match tree.walk(folder, pattern.start(), 1) {
        Ok(_) => no_match(&text, respell(pattern, tree)),
        Err(miss) => missing_folder(&text, folder, miss, tree),
    }
}

/// A pattern that is spelt nearly like this one, and would do better.
pub fn respell(pattern: &Pattern, tree: &mut Tree) -> Option<String> {
    // Each override with the same layer asks again.
    if let Some(known) = tree.respelt_patterns.get(&pattern.text()) {
        return known.clone();
    }
    let respelt = match tree.walk(pattern.folder(), pattern.start(), usize::MAX) {
        Ok(files) => pattern.suggest_spelling(files.iter().map(|file| &*file.name)),
        Err(miss) => respell_folder(&pattern.text(), pattern.folder(), miss, tree),
    };
    tree.respelt_patterns.insert(pattern.text(), respelt.clone());
    respelt
}

fn respell_folder(text: &str, folder: &str, miss: Miss, tree: &mut Tree) -> Option<String> {
    let right = match miss {
        Miss::WrongCase(right) => right,
        Miss::Absent => tree.respell(folder)?,
    };
    Some(text.replacen(folder, &right, 1))
}

/// The warning for a file that a pattern or glob would match, were it not for letter case.
pub fn left_out_by_case(file: &str) -> Diagnostic {
    let message = format!("`{file}` is left out, as its letter case differs from this pattern's");
    Diagnostic::warning("wrong-case", message).hint("rename the file to match")
}

/// The error for a pattern or glob that starts with a `folder` which is not there.
pub fn missing_folder(text: &str, folder: &str, miss: Miss, tree: &mut Tree) -> Diagnostic {
    match respell_folder(text, folder, miss, tree) {
        None => no_match(text, None)
            .hint(format!("there is no folder `{folder}`; paths are relative to the manifest")),
        respelt => no_match(text, respelt),
    }
}

pub fn no_match(text: &str, respelt: Option<String>) -> Diagnostic {
    let hint = respelt.map_or("add such a file, or remove the pattern".to_owned(), |right| {
        format!("did you mean `{right}`?")
    });
    Diagnostic::error("no-match", format!("`{text}` matches no file")).hint(hint)
}
