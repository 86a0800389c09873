//! `assetc package`.

use std::io::Write;
use std::path::Path;

use assetc_pipeline::build::Mode;
use assetc_pipeline::hints::counted;
use assetc_pipeline::project::profile;
use assetc_runtime::diagnostic::Diagnostic;
use serde_json::json;

use super::args::PackageArgs;
use super::destination::{Destination, cannot_write};
use super::{CommandResult, Failure, build, print, summary};
use crate::inspect::package::Summary;
use crate::inspect::{package, verify};

pub fn run(args: &PackageArgs, out: &mut impl Write) -> CommandResult {
    let Some(to) = &args.to else {
        return verify(&args.verify.clone().unwrap_or_default(), args.build.json, out);
    };
    let mut destination = None;
    let session = args.build.session(profile::RELEASE).and_then(|mut session| {
        // Another build must not replace the output while it is being packed.
        session.requests.keep_lock = true;
        destination = Some(Destination::new(to, Some(&session.options.manifest))?);
        Ok(session)
    });
    let mut packed = None;
    let report = build::run_build(&args.build, session, Mode::Build, |folder| {
        if let Some(destination) = destination {
            let files = destination.fill(|file| package::write(folder, file));
            let summary = files.and_then(|files| package::summarise(to, files));
            packed = Some(summary.map_err(|error| cannot_write(to, &error))?);
        }
        Ok(())
    });
    if args.build.json {
        let mut result = json!(report);
        if let Some(packed) = &packed {
            result["package"] = to_json(packed);
        }
        print::json(out, &result)?;
    } else {
        summary::print(&report, Mode::Build, out)?;
        if let Some(packed) = &packed {
            writeln!(out, "Packed {}", to_text(packed, "into", to))?;
        }
    }
    build::check_success(&report, " No package was written.", out)
}

fn verify(path: &Path, json: bool, out: &mut impl Write) -> CommandResult {
    match verify::verify(path) {
        Ok(summary) if json => Ok(print::json(
            out,
            &json!({"ok": true, "package": to_json(&summary), "diagnostics": []}),
        )?),
        Ok(summary) => Ok(writeln!(out, "Checked {}", to_text(&summary, "in", path))?),
        Err(messages) => {
            let mut diagnostics = Vec::new();
            for message in messages {
                let diagnostic = Diagnostic::error("bad-package", message);
                diagnostics
                    .push(diagnostic.in_file(print::path(path)).hint("fetch or package it again"));
            }
            print::diagnostics(&diagnostics);
            if json {
                print::json(out, &json!({"ok": false, "diagnostics": diagnostics}))?;
            }
            Err(Failure::Reported)
        }
    }
}

fn to_json(Summary { files, bytes, sha256 }: &Summary) -> serde_json::Value {
    json!({"files": files, "bytes": bytes, "sha256": sha256})
}

fn to_text(Summary { files, bytes, sha256 }: &Summary, preposition: &str, path: &Path) -> String {
    format!(
        "{} {preposition} {}: {}, SHA-256 {sha256}",
        counted(*files, "file"),
        print::path(path),
        print::bytes(*bytes)
    )
}
