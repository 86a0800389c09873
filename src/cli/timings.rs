//! `--timings`: where a build's time went, as a table and as a trace.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use assetc_pipeline::build::engine::trace::Span;
use assetc_pipeline::build::{Options, Report};
use assetc_pipeline::hints::counted;
use assetc_runtime::diagnostic::Diagnostic;
use serde_json::json;

use super::destination::Destination;
use super::print;

/// Prints the table, and writes the trace to `file`, or else into the cache.
pub fn show(report: &Report, options: &Options, file: Option<&Path>) -> Result<(), Diagnostic> {
    let mut spans = Vec::from_iter(&report.spans);
    spans.sort_by_key(|span| (span.thread, span.start, Reverse(span.length)));
    table(&spans).lines().for_each(print::notice);
    let cache = options.cache.as_deref().filter(|cache| cache.is_dir());
    let usual = cache.unwrap_or(Path::new("")).join("assetc-trace.json");
    file.map_or_else(
        || Destination::usual(&usual, None),
        |file| Destination::new(file, Some(&options.manifest)),
    )?
    .write(trace(&spans).as_bytes())?;
    print::notice(&format!(
        "Wrote a trace to {}: open it at https://ui.perfetto.dev",
        print::path(file.unwrap_or(&usual))
    ));
    Ok(())
}

fn table(spans: &[&Span]) -> String {
    let millis = |time: Duration| format!("{:.1} ms", time.as_secs_f64() * 1000.0);
    let mut phases = Vec::from_iter(spans.iter().filter(|span| span.stage.is_empty()));
    phases.sort_by_key(|phase| phase.start);
    let mut lines = vec![format!("{:<24}{:>12}{:>12}", "Phase", "Began at", "Took")];
    lines.extend(phases.iter().map(|phase| {
        format!("{:<24}{:>12}{:>12}", phase.name, millis(phase.start), millis(phase.length))
    }));

    let mut stages = BTreeMap::<_, Vec<_>>::new();
    for (span, own) in spans.iter().zip(own_times(spans)).filter(|(span, _)| !span.stage.is_empty())
    {
        stages.entry(span.stage).or_default().push((own, &span.name));
    }
    lines
        .extend((!stages.is_empty()).then(|| {
            format!("\n{:<24}{:>12}{:>12}", "Steps, on all threads", "In all", "Slowest")
        }));
    for (stage, steps) in stages {
        let (total, (slowest, name)) = (
            steps.iter().map(|(own, _)| own).sum(),
            steps.iter().max().copied().expect("a stage has a step"),
        );
        let line = format!(
            "{:<24}{:>12}{:>12}  {}",
            format!("{stage}: {}", counted(steps.len(), "step")),
            millis(total),
            millis(slowest),
            print::plain(name)
        );
        lines.push(line.trim_end().to_owned());
    }
    lines.join("\n")
}

/// Each span's time, less that of the spans within it. They are sorted by thread and start.
fn own_times(spans: &[&Span]) -> Vec<Duration> {
    let (mut own, mut open) =
        (Vec::from_iter(spans.iter().map(|span| span.length)), Vec::<usize>::new());
    for (number, span) in spans.iter().enumerate() {
        open.retain(|&outer| {
            spans[outer].thread == span.thread
                && spans[outer].start + spans[outer].length > span.start
        });
        open.last().inspect(|&&outer| own[outer] = own[outer].saturating_sub(span.length));
        open.push(number);
    }
    own
}

/// In Chrome's trace event format.
fn trace(spans: &[&Span]) -> String {
    let micros = |time: Duration| time.as_nanos() as f64 / 1000.0;
    let event = |span: &&Span| {
        let name = if span.stage.is_empty() { &span.name } else { span.stage };
        let (start, length) = (micros(span.start), micros(span.length));
        json!({"ph": "X", "pid": 1, "tid": span.thread + 1, "ts": start, "dur": length, "name": name, "args": {"of": span.name}}).to_string()
    };
    format!("{{\"traceEvents\": [\n{}\n]}}\n", Vec::from_iter(spans.iter().map(event)).join(",\n"))
}
