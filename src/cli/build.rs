//! `assetc build` and `assetc check`.

use std::io;
use std::io::Write;
use std::path::Path;

use assetc_pipeline::build::{Mode, Options, PageSummary, Report, Session, Transfers, Work};
use assetc_pipeline::cache::RemoteCache;
use assetc_pipeline::hints::counted;
use assetc_pipeline::project::profile;
use assetc_runtime::diagnostic::Diagnostic;

use super::args::{BuildArgs, ProjectArgs};
use super::destination::Destination;
use super::{Failure, Outcome, depfile, github, print, progress, timings};

pub fn run(args: &BuildArgs, mode: Mode, out: &mut impl Write) -> Outcome {
    let session = args.session(profile::DEFAULT).and_then(|session| match (mode, &session.options) {
        (Mode::Shard { .. }, Options { cache: None, remote: None, .. }) => {
            let error = Diagnostic::error("no-cache", "a shard's work goes only to a cache, and there is none");
            Err(error.hint("give `--remote-cache URL`, or `--cache DIR` with a folder that the machines share"))
        }
        (Mode::Shard { .. }, Options { remote: Some(remote), .. }) if remote.read_only => {
            print::notice("The remote cache is read-only, so other machines get nothing from this shard");
            Ok(session)
        }
        _ => Ok(session),
    });
    let session = session.map(|mut session| {
        session.requests.no_op_check = args.depfile.is_none();
        session
    });
    let report = carry_out(args, session, mode, |_| Ok(()));
    let printed = if args.json { print::json(out, &report) } else { summarise(&report, mode, out) };
    conclude(&report, if mode == Mode::Build { " The output is as it was." } else { "" }, out)?;
    Ok(printed?)
}

/// Builds, gives a good output's folder to `then`, and prints the diagnostics.
pub fn carry_out(
    args: &BuildArgs,
    session: Result<Session, Diagnostic>,
    mode: Mode,
    then: impl FnOnce(&Path) -> Result<(), Diagnostic>,
) -> Report {
    let run = |mut session: Session| {
        let mut report = args.build(&mut session, mode);
        let finish = |folder: &Path| {
            if let Some(file) = &args.depfile {
                depfile::write(file, args.depfile_target.as_deref(), &session, &report, folder)?;
            }
            then(folder)
        };
        if let Some(Err(error)) = report.out.as_deref().filter(|_| report.ok).map(finish) {
            report.ok = false;
            report.diagnostics.push(error);
        }
        // The program is about to end, and the system frees a large project far sooner.
        session.abandon();

        report
    };
    let manifest =
        session.as_ref().map(|session| session.options.manifest.clone()).unwrap_or_default();
    let report = session.map_or_else(Report::from, run);
    report.diagnostics.iter().for_each(print::diagnostic);
    github::annotate(&report.diagnostics, &manifest);
    report
}

/// If the build failed, says so and what follows from that.
pub fn conclude(report: &Report, consequence: &str, out: &mut impl Write) -> Outcome {
    if report.ok {
        return Ok(());
    }
    let _ = out.flush();
    print::notice(&format!("{}{consequence}", failure(report)));
    Err(Failure::Reported)
}

pub fn failure(report: &Report) -> String {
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
        options.cache = self.cache.cache.clone().or(options.cache);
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
        if let Some(file) = &self.timings {
            errors.extend(timings::show(&report, &session.options, file.as_deref()).err());
        }
        if let Some(file) = &self.step_log {
            errors.extend(write_step_log(file, &report, &session.options).err());
        }
        report.ok &= errors.is_empty();
        report.diagnostics.append(&mut errors);
        report
    }

    pub fn session(&self, usual_profile: &str) -> Result<Session, Diagnostic> {
        let mut options =
            self.project.options(self.profile.profile.as_deref().unwrap_or(usual_profile))?;
        // An empty address is what an unset secret of a CI system becomes.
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

/// A line of JSON for each step, in an order that two machines share.
fn write_step_log(file: &Path, report: &Report, options: &Options) -> Result<(), Diagnostic> {
    let mut lines = Vec::new();
    for step in &report.steps {
        print::json(&mut lines, step).expect("memory can always be written");
    }
    Destination::new(file, Some(&options.manifest))?.write(&lines)
}

pub fn explain(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let mut lines = report.explanations.iter().map(|why| format!("{}: {}", why.name, why.reason));
    lines.try_for_each(|line| writeln!(out, "{}", print::plain(&line)))
}

pub fn summarise(report: &Report, mode: Mode, out: &mut impl Write) -> io::Result<()> {
    explain(report, out)?;
    let (Some(folder), true) = (&report.out, report.ok) else { return Ok(()) };
    let (time, objects) = (print::seconds(report.seconds), counted(report.objects, "object"));
    let warnings = match report.diagnostics.len() {
        0 => String::new(),
        count => format!(", with {}", counted(count, "warning")),
    };
    let all = |work: Work, noun| counted(work.built + work.cached, noun);
    if mode == Mode::Check {
        return writeln!(
            out,
            "Checked {} and {objects} in {time}{warnings}",
            all(report.sprites, "sprite")
        );
    }
    let tally = |work: Work, noun| {
        format!("{:>16}  {} built, {} cached", all(work, noun), work.built, work.cached)
    };
    writeln!(out, "{}", tally(report.sprites, "sprite"))?;
    if let Some(Transfers { downloaded, uploaded, .. }) = report.remote {
        writeln!(out, "{:>16}  {downloaded} downloaded, {uploaded} uploaded", "remote cache")?;
    }
    if let Mode::Shard { number, count } = mode {
        return writeln!(out, "Built shard {} of {count} in {time}{warnings}", number + 1);
    }
    writeln!(out, "{}", tally(report.pages, "page"))?;
    for pages in report.layout.chunk_by(|a, b| a.atlas == b.atlas) {
        writeln!(out, "{:>16}  {}", "", atlas_line(pages))?;
    }
    if report.worlds != Work::default() {
        writeln!(out, "{}; {objects}", tally(report.worlds, "world"))?;
    }
    match report.written.len() {
        0 => writeln!(out, "{} is up to date ({time}{warnings})", print::path(folder)),
        files => writeln!(
            out,
            "Wrote {} to {} in {time}{warnings}",
            counted(files, "file"),
            print::path(folder)
        ),
    }
}

fn atlas_line(pages: &[PageSummary]) -> String {
    let area = |page: &PageSummary| f64::from(page.width * page.height);
    let used: f64 = pages.iter().map(|page| page.occupancy * area(page)).sum();
    let occupancy = 100.0 * used / pages.iter().map(area).sum::<f64>();
    let size = match pages {
        [page] => format!("{}×{}", page.width, page.height),
        _ => counted(pages.len(), "page"),
    };
    let bytes = print::bytes(pages.iter().map(|page| page.bytes).sum());
    format!("{}: {size}, {occupancy:.1}% occupied, {bytes}", print::plain(&pages[0].atlas))
}
