//! What an output depends on, in the form that Make and Ninja read.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use assetc_pipeline::build::dependencies::Dependencies;
use assetc_pipeline::build::{Report, Session};
use assetc_pipeline::disk;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index;

use super::destination::Destination;

/// A file that never exists, so that the build runs every time. It replaces any path that a depfile
/// cannot express.
const ALWAYS: &str = ".assetc-always";

/// Writes the depfile of a build that has published to `out`.
pub fn write(
    file: &Path,
    target: Option<&Path>,
    session: &Session,
    report: &Report,
    out: &Path,
) -> Result<(), Diagnostic> {
    let here = disk::resolve(Path::new("."));
    let index = out.join(index::FILE_NAME);
    // Make compares names as text, so a path that the user gave keeps its spelling.
    let target = match target {
        Some(target) => target.to_owned(),
        None if session.options.out.is_some() => index.clone(),
        None => relative_to(&here, disk::parent(&session.options.manifest), &index),
    };
    let Some(target) = escape(&target) else {
        let message = format!("a depfile has no way to name the target {}", target.display());
        let hint = "give `--depfile-target` a plain name, such as that of a stamp file";
        return Err(Diagnostic::error("bad-path", message).hint(hint));
    };

    let Dependencies { files, searched, on_the_way } = Dependencies::of(session);
    let mut words = BTreeSet::new();
    let relative = |path: &PathBuf| path.strip_prefix(&here).unwrap_or(path).to_owned();
    for file in &files {
        words.insert(escape(&relative(file)).unwrap_or(ALWAYS.to_owned()));
    }
    // A target may have the same name as a folder, such as `assets`. Make treats `assets/.` as a
    // different name, but Ninja normalises it, and so needs the absolute path.
    let is_for_ninja = Path::new("build.ninja").exists();
    for folder in searched.iter().chain(&on_the_way) {
        let absolute = if is_for_ninja { escape(folder) } else { None };
        let escaped = absolute.or_else(|| escape(&relative(folder).join(".")));
        words.insert(escaped.unwrap_or(ALWAYS.to_owned()));
    }
    let listed: String = words.iter().map(|word| format!(" \\\n  {word}")).collect();
    // An empty rule for each input makes Make rebuild, and not fail, when that input is deleted.
    let rules: String = words.iter().map(|word| format!("{word}:\n")).collect();
    let text = format!("{target}:{listed}\n\n{rules}");

    // `Destination` loads the project to avoid overwriting a source, so skip that if possible.
    if disk::read(file).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    Destination::new(file, Some(&session.options.manifest))?.write(text.as_bytes())?;
    // The depfile's folder may be an input, which is now newer than the index, so touch the index.
    // If that fails, the cost is one extra build.
    if report.written.iter().any(|name| name == index::FILE_NAME) {
        let _ = File::options()
            .write(true)
            .open(index)
            .and_then(|file| file.set_modified(SystemTime::now()));
    }
    Ok(())
}

/// Rewrites a path from the manifest in `root` as a build file in the folder `here` would spell it.
fn relative_to(here: &Path, root: &Path, path: &Path) -> PathBuf {
    let mut relative = PathBuf::new();
    let mut rest = path;
    if let Some(depth) = here.ancestors().position(|folder| folder == root)
        && let Ok(within) = path.strip_prefix(root)
    {
        relative.extend(std::iter::repeat_n("..", depth));
        rest = within;
    }
    for part in rest.strip_prefix(here).unwrap_or(rest).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if relative.file_name().is_some() => _ = relative.pop(),
            part => relative.push(part),
        }
    }
    relative
}

/// Escapes a path for a depfile. Returns `None` if it has a character that cannot be escaped.
fn escape(path: &Path) -> Option<String> {
    let text = path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
    if text.contains(|c: char| c.is_control() || "\\;=|*?[]()<>^`'\"&%".contains(c)) {
        return None;
    }
    let drive = if cfg!(windows) { text.find(":/") } else { None };
    let escape = |(at, c): (usize, char)| match c {
        ' ' | '#' | ':' if Some(at) != drive => format!("\\{c}"),
        '$' => "$$".to_owned(),
        _ => c.into(),
    };
    Some(text.char_indices().map(escape).collect())
}
