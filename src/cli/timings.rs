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
    for line in table(&spans).lines() {
        print::notice(line);
    }
    let cache = options.cache.as_deref().filter(|cache| cache.is_dir());
    let default_file = cache.unwrap_or(Path::new("")).join("assetc-trace.json");
    let destination = match file {
        Some(file) => Destination::new(file, Some(&options.manifest))?,
        None => Destination::for_default_path(&default_file, None)?,
    };
    destination.write(trace(&spans).as_bytes())?;
    print::notice(&format!(
        "Wrote a trace to {}: open it at https://ui.perfetto.dev",
        print::path(file.unwrap_or(&default_file))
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
    if !stages.is_empty() {
        lines.push(format!("\n{:<24}{:>12}{:>12}", "Steps, on all threads", "In all", "Slowest"));
    }
    for (stage, steps) in stages {
        let total = steps.iter().map(|(own, _)| own).sum();
        let (slowest, name) = steps.iter().max().copied().expect("a stage has a step");
        let line = format!(
            "{:<24}{:>12}{:>12}  {}",
            format!("{stage}: {}", counted(steps.len(), "step")),
            millis(total),
            millis(slowest),
            print::escape(name)
        );
        lines.push(line.trim_end().to_owned());
    }
    lines.join("\n")
}

/// Returns each span's time minus that of the spans inside it. `spans` is sorted by thread and start.
fn own_times(spans: &[&Span]) -> Vec<Duration> {
    let mut own = Vec::from_iter(spans.iter().map(|span| span.length));
    let mut open = Vec::<usize>::new();
    for (number, span) in spans.iter().enumerate() {
        open.retain(|&outer| {
            spans[outer].thread == span.thread
                && spans[outer].start + spans[outer].length > span.start
        });
        if let Some(&outer) = open.last() {
            own[outer] = own[outer].saturating_sub(span.length);
        }
        open.push(number);
    }
    own
}

/// Formats the spans in Chrome's trace event format.
fn trace(spans: &[&Span]) -> String {
    let micros = |time: Duration| time.as_nanos() as f64 / 1000.0;
    let event = |span: &&Span| {
        let name = if span.stage.is_empty() { &span.name } else { span.stage };
        let event = json!({
            "ph": "X", "pid": 1, "tid": span.thread + 1,
            "ts": micros(span.start), "dur": micros(span.length),
            "name": name, "args": {"of": span.name},
        });
        event.to_string()
    };
    format!("{{\"traceEvents\": [\n{}\n]}}\n", Vec::from_iter(spans.iter().map(event)).join(",\n"))
}
