//! Diagnostics as GitHub Actions shows them beside a pull request's files.

use std::io;
use std::io::Write;
use std::path::Path;

use assetc_pipeline::disk;
use assetc_runtime::diagnostic::Diagnostic;

/// Does nothing outside GitHub Actions. It prints to standard error, which the runner also reads, so
/// that standard output holds only results.
pub fn annotate(diagnostics: &[Diagnostic], manifest: &Path) {
    if std::env::var_os("GITHUB_ACTIONS").is_none_or(|value| value != "true") {
        return;
    }
    let workspace =
        disk::resolve(Path::new(&std::env::var_os("GITHUB_WORKSPACE").unwrap_or(".".into())));
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    for diagnostic @ Diagnostic { code, message, file, line, hint, .. } in diagnostics {
        let mut properties = format!("title={}", property(&format!("assetc {code}")));
        if let Some(file) = file {
            let path = disk::as_listed(&disk::parent(manifest).join(file));
            let path = path.strip_prefix(&workspace).unwrap_or(&path).to_string_lossy();
            properties +=
                &format!(",file={}", property(&path.replace(std::path::MAIN_SEPARATOR, "/")));
            if let Some(line) = line {
                properties += &format!(",line={line}");
            }
        }
        let severity = if diagnostic.is_error() { "error" } else { "warning" };
        let text = match hint {
            Some(hint) => format!("{message}\nhelp: {hint}"),
            None => message.clone(),
        };
        let _ = writeln!(io::stderr(), "::{severity} {properties}::{}", data(&text));
    }
}
