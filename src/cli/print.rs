//! Text for people: diagnostics, sizes and times.

use std::io;
use std::io::Write;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use assetc_runtime::diagnostic::Diagnostic;

/// Prints to standard error, in colour if that is a terminal and `NO_COLOR` is not set.
pub fn diagnostic(diagnostic: &Diagnostic) {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let mut group =
        Group::with_title(level.primary_title(plain(&diagnostic.message)).id(diagnostic.code));
    if let Some(file) = diagnostic.file.as_deref().map(plain) {
        group = match (&diagnostic.excerpt, diagnostic.line) {
            (Some(excerpt), Some(line)) => {
                let snippet = Snippet::source(&excerpt.text).path(file).line_start(line as usize);
                group.element(
                    snippet.annotation(AnnotationKind::Primary.span(excerpt.marked.clone())),
                )
            }
            _ => group.element(Origin::path(file)),
        };
    }
    let group =
        group.elements(diagnostic.hint.as_deref().map(|hint| Level::HELP.message(plain(hint))));
    let _ = writeln!(anstream::stderr(), "{}\n", Renderer::styled().render(&[group]));
}

/// Prints a line to standard error. With that closed there is nobody left to tell.
pub fn notice(text: &str) {
    let _ = writeln!(io::stderr(), "{}", plain(text));
}

pub fn json(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Text with its control characters spelt out, so that a name cannot command the terminal, and with
/// nothing that GitHub Actions or Azure Pipelines would take for a command.
pub fn plain(text: &str) -> String {
    let spelt =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    let text = String::from_iter(text.chars().map(spelt))
        .replace("##[", r"##\[")
        .replace("##vso[", r"##vso\[");
    if text.trim_start().starts_with("::") { text.replacen("::", r"\::", 1) } else { text }
}

/// A path as short as it can be from here.
pub fn path(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    plain(
        &path
            .strip_prefix(here)
            .ok()
            .filter(|rest| *rest != Path::new(""))
            .unwrap_or(path)
            .to_string_lossy(),
    )
}

pub fn bytes(count: u64) -> String {
    indicatif::BinaryBytes(count).to_string()
}

pub fn seconds(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1000.0) } else { format!("{seconds:.2} s") }
}

/// The first few of some items.
pub fn some_of(items: &[impl ToString]) -> String {
    const MOST: usize = 5;
    let listed: Vec<String> = items.iter().take(MOST).map(ToString::to_string).collect();
    listed.join(", ") + if items.len() > MOST { ", …" } else { "" }
}

/// A heading over some lines, unless there are none.
pub fn section(
    out: &mut impl Write,
    title: &str,
    lines: impl ExactSizeIterator<Item = String>,
    most: usize,
) -> io::Result<()> {
    let count = lines.len();
    if count > 0 {
        writeln!(out, "\n{title}")?;
    }
    lines.take(most).try_for_each(|line| writeln!(out, "  {}", plain(&line)))?;
    if count > most {
        writeln!(out, "  and {} more, which `--json` lists", count - most)?;
    }
    Ok(())
}
