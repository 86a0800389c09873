//! The text that sums up a successful build.

use std::io;
use std::io::Write;

use assetc_pipeline::build::{Mode, PageSummary, Report, Transfers, Work};
use assetc_pipeline::hints::counted;

use super::print;

pub fn print_explanations(report: &Report, out: &mut impl Write) -> io::Result<()> {
    for explanation in &report.explanations {
        let line = format!("{}: {}", explanation.name, explanation.reason);
        writeln!(out, "{}", print::escape(&line))?;
    }
    Ok(())
}

pub fn print(report: &Report, mode: Mode, out: &mut impl Write) -> io::Result<()> {
    print_explanations(report, out)?;
    if !report.ok {
        return Ok(());
    }
    let Some(folder) = &report.out else { return Ok(()) };
    let time = print::seconds(report.seconds);
    let objects = counted(report.objects, "object");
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
    format!("{}: {size}, {occupancy:.1}% occupied, {bytes}", print::escape(&pages[0].atlas))
}
