//! `assetc build` and `assetc check`.

use std::io::{self, Write};
use std::path::Path;

use super::args::{BuildArgs, ProjectArgs};
use super::{Failure, Outcome, depfile, github, print, progress, timings};
use crate::build::{Mode, Options, PageSummary, Report, Session, Transfers, Work};
use crate::cache::RemoteCache;
use crate::diagnostic::{Diagnostic, counted};
use crate::project::profile;

pub fn run(args: &BuildArgs, mode: Mode, out: &mut impl Write) -> Outcome {
    let session = args.session(profile::DEFAULT).and_then(|session| match (mode, &session.options) {
        (Mode::Shard { .. }, Options { cache: None, remote: None, .. }) => {
            let fault = Diagnostic::error("no-cache", "a shard's work goes only to a cache, and there is none");
            Err(fault.hint("give `--remote-cache URL`, or `--cache DIR` with a folder that the machines share"))
        }
        (Mode::Shard { .. }, Options { remote: Some(remote), .. }) if remote.read_only => {
            print::notice("The remote cache is read-only, so other machines get nothing from this shard");
            Ok(session)
        }
        _ => Ok(session),
    });
    let session = session.map(|mut session| {
        session.takes_receipt = args.depfile.is_none();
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
        if let Some(Err(fault)) = report.out.as_deref().filter(|_| report.ok).map(finish) {
            report.ok = false;
            report.diagnostics.push(fault);
        }
        // The program is about to end, and the system frees a large project far sooner.
        session.abandon();

        report
    };
    let manifest =
        session.as_ref().map(|session| session.options.manifest.clone()).unwrap_or_default();
    let report =
        session.map_or_else(|fault| Report { diagnostics: vec![fault], ..Report::default() }, run);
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
        let defaults = Options::new(self.manifest.find()?);
        Ok(Options {
            profile: profile.to_owned(),
            cache: self.cache.cache.clone().or(defaults.cache),
            ..defaults
        })
    }
}

impl BuildArgs {
    /// Runs one build, and shows its progress and its timings.
    pub fn build(&self, session: &mut Session, mode: Mode) -> Report {
        session.is_timed = self.timings.is_some();
        let mut report = progress::show(|observer| session.run(mode, observer));
        if let Some(Err(fault)) = self
            .timings
            .as_ref()
            .map(|file| timings::show(&report, &session.options, file.as_deref()))
        {
            report.ok = false;
            report.diagnostics.push(fault);
        }
        report
    }

    pub fn session(&self, usual_profile: &str) -> Result<Session, Diagnostic> {
        let project =
            self.project.options(self.profile.profile.as_deref().unwrap_or(usual_profile))?;
        // An empty address is what an unset secret of a CI system becomes.
        let mut remote = match self.remote_cache.as_deref().map(str::trim) {
            Some("") => None,
            Some(url) => Some(RemoteCache::new(url)?),
            None if self.no_cache => None,
            None => RemoteCache::from_environment()?,
        };
        remote.iter_mut().for_each(|remote| remote.read_only |= self.remote_read_only);
        let (&Self { jobs, explain, deny_warnings, .. }, out) = (self, self.out.out.clone());
        Ok(Session::new(Options {
            out,
            cache: project.cache.filter(|_| !self.no_cache),
            remote,
            jobs,
            explain,
            deny_warnings,
            ..project
        }))
    }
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
    if let Some(Transfers { downloaded, uploaded }) = report.remote {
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
