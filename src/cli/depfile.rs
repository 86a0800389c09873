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

/// A file that is never there, and so has the build run every time. It stands for a path that
/// cannot be written here.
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
    // Make compares names as text, so what the user has spelt stays as it is.
    let target = match target {
        Some(target) => target.to_owned(),
        None if session.options.out.is_some() => index.clone(),
        None => as_from(&here, disk::parent(&session.options.manifest), &index),
    };
    let Some(target) = word(&target) else {
        let message = format!("a depfile has no way to name the target {}", target.display());
        let hint = "give `--depfile-target` a plain name, such as that of a stamp file";
        return Err(Diagnostic::error("bad-path", message).hint(hint));
    };

    let Dependencies { files, searched, on_the_way } = Dependencies::of(session);
    let mut words = BTreeSet::new();
    let relative = |path: &PathBuf| path.strip_prefix(&here).unwrap_or(path).to_owned();
    words.extend(files.iter().map(|file| word(&relative(file)).unwrap_or(ALWAYS.to_owned())));
    // A target may have a folder's name, such as `assets`. To Make `assets/.` is another name, and to
    // Ninja only a whole path is.
    let is_for_ninja = Path::new("build.ninja").exists();
    for folder in searched.iter().chain(&on_the_way) {
        let whole = if is_for_ninja { word(folder) } else { None };
        words.insert(
            whole.or_else(|| word(&relative(folder).join("."))).unwrap_or(ALWAYS.to_owned()),
        );
    }
    let listed: String = words.iter().map(|word| format!(" \\\n  {word}")).collect();
    // With a rule of its own, an input that has been deleted makes Make build and not fail.
    let rules: String = words.iter().map(|word| format!("{word}:\n")).collect();
    let text = format!("{target}:{listed}\n\n{rules}");

    // Looking through the sources takes time, and a depfile that is as it should be is none.
    if disk::read(file).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    Destination::new(file, Some(&session.options.manifest))?.write(text.as_bytes())?;
    // The depfile's folder may be an input, and is now newer. At worst there is one more build.
    if report.written.iter().any(|name| name == index::FILE_NAME) {
        let _ = File::options()
            .write(true)
            .open(index)
            .and_then(|file| file.set_modified(SystemTime::now()));
    }
    Ok(())
}

/// A path that the manifest in `root` gives, as a build file in the folder `here` would spell it.
fn as_from(here: &Path, root: &Path, path: &Path) -> PathBuf {
    let mut spelt = PathBuf::new();
    let mut rest = path;
    if let Some(levels) = here.ancestors().position(|folder| folder == root)
        && let Ok(within) = path.strip_prefix(root)
    {
        spelt.extend(std::iter::repeat_n("..", levels));
        rest = within;
    }
    for part in rest.strip_prefix(here).unwrap_or(rest).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if spelt.file_name().is_some() => _ = spelt.pop(),
            part => spelt.push(part),
        }
    }
    spelt
}

/// None for a path with a character that neither program has an escape for.
fn word(path: &Path) -> Option<String> {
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
