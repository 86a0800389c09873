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
        Group::with_title(level.primary_title(escape(&diagnostic.message)).id(diagnostic.code));
    if let Some(file) = diagnostic.file.as_deref().map(escape) {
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
    if let Some(hint) = &diagnostic.hint {
        group = group.element(Level::HELP.message(escape(hint)));
    }
    let _ = writeln!(anstream::stderr(), "{}\n", Renderer::styled().render(&[group]));
}

pub fn diagnostics(diagnostics: &[Diagnostic]) {
    for each in diagnostics {
        diagnostic(each);
    }
}

/// Prints a line to standard error. A failure is ignored, since there is nowhere to report it.
pub fn notice(text: &str) {
    let _ = writeln!(io::stderr(), "{}", escape(text));
}

pub fn json(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Escapes control characters, so that a name cannot control the terminal, and anything that GitHub
/// Actions or Azure Pipelines would run as a command.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if c.is_control() {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    let text = escaped.replace("##[", r"##\[").replace("##vso[", r"##vso\[");
    if text.trim_start().starts_with("::") { text.replacen("::", r"\::", 1) } else { text }
}

/// Formats a path, relative to the current folder if it is inside that.
pub fn path(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let shortest = match path.strip_prefix(here) {
        Ok(rest) if rest != Path::new("") => rest,
        _ => path,
    };
    escape(&shortest.to_string_lossy())
}

pub fn bytes(count: u64) -> String {
    indicatif::BinaryBytes(count).to_string()
}

pub fn seconds(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1000.0) } else { format!("{seconds:.2} s") }
}

/// Joins the first few items with commas.
pub fn first_few(items: &[impl ToString]) -> String {
    const MAX_ITEMS: usize = 5;
    let listed: Vec<String> = items.iter().take(MAX_ITEMS).map(ToString::to_string).collect();
    listed.join(", ") + if items.len() > MAX_ITEMS { ", …" } else { "" }
}

/// Prints a heading and up to `max_lines` lines, or nothing if there are no lines.
pub fn section(
    out: &mut impl Write,
    title: &str,
    lines: impl ExactSizeIterator<Item = String>,
    max_lines: usize,
) -> io::Result<()> {
    let count = lines.len();
    if count > 0 {
        writeln!(out, "\n{title}")?;
    }
    for line in lines.take(max_lines) {
        writeln!(out, "  {}", escape(&line))?;
    }
    if count > max_lines {
        writeln!(out, "  and {} more, which `--json` lists", count - max_lines)?;
    }
    Ok(())
}
