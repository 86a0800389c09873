//! `assetc build` and `assetc check`.

use std::io::{self, Write};

use super::args::{BuildArgs, ProjectArgs};
use super::{Failure, Outcome, print, progress};
use crate::build::{self, Options, PageSummary, Report, Work};
use crate::diagnostic::{Diagnostic, counted};

pub fn run(args: &BuildArgs, check_only: bool, out: &mut impl Write) -> Outcome {
    let work = if check_only { build::check } else { build::build };
    let report = match args.options() {
        Ok(options) => progress::show(|observer| work(&options, observer)),
        Err(fault) => Report { diagnostics: vec![fault], ..Report::default() },
    };
    report.diagnostics.iter().for_each(print::diagnostic);
    let printed =
        if args.json { print::json(out, &report) } else { summarise(&report, check_only, out) };
    if report.ok {
        return Ok(printed?);
    }
    let _ = out.flush();
    print::notice(&format!(
        "{}{}",
        failure(&report),
        if check_only { "" } else { " The output is as it was." }
    ));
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
    pub fn options(&self) -> Result<Options, Diagnostic> {
        let defaults = Options::new(self.manifest.find()?);
        Ok(Options {
            out: self.out.out.clone(),
            cache: self.cache.cache.clone().or(defaults.cache),
            ..defaults
        })
    }
}

impl BuildArgs {
    pub fn options(&self) -> Result<Options, Diagnostic> {
        let project = self.project.options()?;
        let Self { jobs, explain, deny_warnings, .. } = *self;
        Ok(Options {
            cache: project.cache.filter(|_| !self.no_cache),
            jobs,
            explain,
            deny_warnings,
            ..project
        })
    }
}

pub fn explain(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let mut lines = report.explanations.iter().map(|why| format!("{}: {}", why.name, why.reason));
    lines.try_for_each(|line| writeln!(out, "{}", print::plain(&line)))
}

pub fn summarise(report: &Report, check_only: bool, out: &mut impl Write) -> io::Result<()> {
    explain(report, out)?;
    let (Some(folder), true) = (&report.out, report.ok) else { return Ok(()) };
    let (time, objects) = (print::seconds(report.seconds), counted(report.objects, "object"));
    let warnings = match report.diagnostics.len() {
        0 => String::new(),
        count => format!(", with {}", counted(count, "warning")),
    };
    let all = |work: Work, noun| counted(work.built + work.cached, noun);
    if check_only {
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
