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
use super::{Failure, Outcome, build, print};
use crate::inspect::package;
use crate::inspect::package::Summary;

pub fn run(args: &PackageArgs, out: &mut impl Write) -> Outcome {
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
    let mut summary = None;
    let report = build::carry_out(&args.build, session, Mode::Build, |folder| {
        let write = |destination: Destination| {
            package::summarise(to, destination.fill(|file| package::write(folder, file))?)
        };
        summary = destination.map(write).transpose().map_err(|error| cannot_write(to, &error))?;
        Ok(())
    });
    if args.build.json {
        let mut result = json!(report);
        summary.iter().for_each(|summary| result["package"] = describe(summary));
        print::json(out, &result)?;
    } else {
        build::summarise(&report, Mode::Build, out)?;
        summary
            .iter()
            .try_for_each(|summary| writeln!(out, "Packed {}", in_words(summary, "into", to)))?;
    }
    build::conclude(&report, " No package was written.", out)
}

fn verify(path: &Path, json: bool, out: &mut impl Write) -> Outcome {
    match package::verify(path) {
        Ok(summary) if json => Ok(print::json(
            out,
            &json!({"ok": true, "package": describe(&summary), "diagnostics": []}),
        )?),
        Ok(summary) => Ok(writeln!(out, "Checked {}", in_words(&summary, "in", path))?),
        Err(errors) => {
            let error = |message| {
                Diagnostic::error("bad-package", message)
                    .in_file(print::path(path))
                    .hint("fetch or package it again")
            };
            let errors: Vec<_> = errors.into_iter().map(error).collect();
            errors.iter().for_each(print::diagnostic);
            if json {
                print::json(out, &json!({"ok": false, "diagnostics": errors}))?;
            }
            Err(Failure::Reported)
        }
    }
}

fn describe(Summary { files, bytes, sha256 }: &Summary) -> serde_json::Value {
    json!({"files": files, "bytes": bytes, "sha256": sha256})
}

fn in_words(Summary { files, bytes, sha256 }: &Summary, link: &str, path: &Path) -> String {
    format!(
        "{} {link} {}: {}, SHA-256 {sha256}",
        counted(*files, "file"),
        print::path(path),
        print::bytes(*bytes)
    )
}
