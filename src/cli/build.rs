//! `assetc build` and `assetc check`.

use std::io::Write;
use std::path::Path;

use assetc_pipeline::build::{Mode, Options, Report, Session};
use assetc_pipeline::cache::RemoteCache;
use assetc_pipeline::hints::counted;
use assetc_pipeline::project::profile;
use assetc_runtime::diagnostic::Diagnostic;

use super::args::{BuildArgs, ProjectArgs};
use super::destination::Destination;
use super::{CommandResult, Failure, depfile, github, print, progress, summary, timings};

pub fn run(args: &BuildArgs, mode: Mode, out: &mut impl Write) -> CommandResult {
    let report = run_build(args, open_session(args, mode), mode, |_| Ok(()));
    let printed =
        if args.json { print::json(out, &report) } else { summary::print(&report, mode, out) };
    let consequence = if mode == Mode::Build { " The output is unchanged." } else { "" };
    check_success(&report, consequence, out)?;
    Ok(printed?)
}

fn open_session(args: &BuildArgs, mode: Mode) -> Result<Session, Diagnostic> {
    let mut session = args.session(profile::DEFAULT)?;
    if let Mode::Shard { .. } = mode {
        let Options { cache, remote, .. } = &session.options;
        if cache.is_none() && remote.is_none() {
            let message = "a shard's work goes only to a cache, and there is none";
            let hint =
                "give `--remote-cache URL`, or `--cache DIR` with a folder that the machines share";
            return Err(Diagnostic::error("no-cache", message).hint(hint));
        }
        if remote.as_ref().is_some_and(|remote| remote.read_only) {
            print::notice(
                "The remote cache is read-only, so other machines get nothing from this shard",
            );
        }
    }
    session.requests.no_op_check = args.depfile.is_none();
    Ok(session)
}

/// Builds, calls `on_success` with the output folder, and prints the diagnostics.
pub fn run_build(
    args: &BuildArgs,
    session: Result<Session, Diagnostic>,
    mode: Mode,
    on_success: impl FnOnce(&Path) -> Result<(), Diagnostic>,
) -> Report {
    let mut session = match session {
        Ok(session) => session,
        Err(diagnostic) => {
            let report = Report::from(diagnostic);
            print::diagnostics(&report.diagnostics);
            github::annotate(&report.diagnostics, Path::new(""));
            return report;
        }
    };
    let mut report = args.build(&mut session, mode);
    if report.ok
        && let Some(folder) = &report.out
    {
        let written = match &args.depfile {
            Some(file) => {
                depfile::write(file, args.depfile_target.as_deref(), &session, &report, folder)
            }
            None => Ok(()),
        };
        if let Err(diagnostic) = written.and_then(|()| on_success(folder)) {
            report.ok = false;
            report.diagnostics.push(diagnostic);
        }
    }
    let manifest = session.options.manifest.clone();
    // The program is about to exit, and the system frees a large project faster than `drop` does.
    session.abandon();
    print::diagnostics(&report.diagnostics);
    github::annotate(&report.diagnostics, &manifest);
    report
}

/// If the build failed, prints a line that says so, followed by `consequence`, and returns an error.
pub fn check_success(report: &Report, consequence: &str, out: &mut impl Write) -> CommandResult {
    if report.ok {
        return Ok(());
    }
    let _ = out.flush();
    print::notice(&format!("{}{consequence}", failure_message(report)));
    Err(Failure::Reported)
}

pub fn failure_message(report: &Report) -> String {
    match report.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count() {
        0 => format!(
            "Failed with {}, as warnings are denied.",
            counted(report.diagnostics.len(), "warning")
        ),
        errors => format!("Failed with {}.", counted(errors, "error")),
    }
}

impl ProjectArgs {
    pub fn options(&self, profile: &str) -> Result<Options, Diagnostic> {
        let mut options = Options::new(self.manifest.find()?);
        options.profile = profile.to_owned();
        if let Some(cache) = &self.cache.cache {
            options.cache = Some(cache.clone());
        }
        Ok(options)
    }
}

impl BuildArgs {
    /// Runs one build, and shows its progress and its timings.
    pub fn build(&self, session: &mut Session, mode: Mode) -> Report {
        session.requests.timings = self.timings.is_some();
        session.requests.step_log = self.step_log.is_some();
        let mut report = progress::show(|observer| session.run(mode, observer));
        let mut errors = Vec::new();
        if let Some(file) = &self.timings
            && let Err(error) = timings::show(&report, &session.options, file.as_deref())
        {
            errors.push(error);
        }
        if let Some(file) = &self.step_log
            && let Err(error) = write_step_log(file, &report, &session.options)
        {
            errors.push(error);
        }
        report.ok &= errors.is_empty();
        report.diagnostics.append(&mut errors);
        report
    }

    pub fn session(&self, default_profile: &str) -> Result<Session, Diagnostic> {
        let mut options =
            self.project.options(self.profile.profile.as_deref().unwrap_or(default_profile))?;
        // CI systems pass an unset secret as an empty string.
        let mut remote = match self.remote_cache.as_deref().map(str::trim) {
            Some("") => None,
            Some(url) => Some(RemoteCache::new(url)?),
            None if self.no_cache => None,
            None => RemoteCache::from_environment()?,
        };
        if let Some(remote) = &mut remote {
            remote.read_only |= self.remote_read_only;
        }
        if self.no_cache {
            options.cache = None;
        }
        options.out = self.out.out.clone();
        options.remote = remote;
        options.jobs = self.jobs;
        options.explain = self.explain;
        options.deny_warnings = self.deny_warnings;
        Ok(Session::new(options))
    }
}

/// Writes a line of JSON for each step, in an order that is the same on every machine.
fn write_step_log(file: &Path, report: &Report, options: &Options) -> Result<(), Diagnostic> {
    let mut lines = Vec::new();
    for step in &report.steps {
        print::json(&mut lines, step).expect("memory can always be written");
    }
    Destination::new(file, Some(&options.manifest))?.write(&lines)
}
