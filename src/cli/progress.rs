//! Progress: bars on a terminal, and plain lines elsewhere. A quick build shows neither.

use std::io;
use std::io::IsTerminal;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use assetc_pipeline::build::{Event, Observer};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::print;

const STAGES: [&str; 4] = ["renders", "sprites", "pages", "worlds"];

#[derive(Default)]
struct Count {
    done: AtomicU64,
    total: AtomicU64,
}

/// Runs `work` while another thread shows its progress, so that workers only update counters.
pub fn show<T>(work: impl FnOnce(Observer<'_>) -> T) -> T {
    let counts: [Count; STAGES.len()] = Default::default();
    let display = MultiProgress::new();
    let observer = |event: Event<'_>| match event {
        Event::Began(stage, more) => {
            counts[stage as usize].total.fetch_add(more as u64, Relaxed);
        }
        Event::Advanced(stage) => {
            counts[stage as usize].done.fetch_add(1, Relaxed);
        }
        Event::Notice(text) => display.suspend(|| print::notice(text)),
        _ => {}
    };
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let (counts, display) = (&counts, &display);
        scope.spawn(move || {
            let tick = |millis| {
                finished.recv_timeout(Duration::from_millis(millis))
                    == Err(RecvTimeoutError::Timeout)
            };
            if io::stderr().is_terminal() && !display.is_hidden() {
                draw_bars(counts, display, || tick(80));
            } else {
                print_lines(counts, || tick(1000));
            }
        });
        // Dropping this, even in a panic, stops the other thread.
        let _running = running;
        work(&observer)
    })
}

fn draw_bars(counts: &[Count; STAGES.len()], display: &MultiProgress, tick: impl Fn() -> bool) {
    let template = match anstream::AutoStream::choice(&io::stderr()) {
        anstream::ColorChoice::Never => "{prefix:>8} [{bar:40}] {human_pos}/{human_len}",
        _ => "{prefix:>8.bold} [{bar:40.cyan}] {human_pos}/{human_len}",
    };
    let style =
        ProgressStyle::with_template(template).expect("a valid template").progress_chars("=> ");
    let mut bars = [const { None }; STAGES.len()];
    while tick() {
        for ((bar, count), name) in bars.iter_mut().zip(counts).zip(STAGES) {
            if let total @ 1.. = count.total.load(Relaxed) {
                let new = || {
                    display.add(ProgressBar::new(total).with_style(style.clone()).with_prefix(name))
                };
                let bar = bar.get_or_insert_with(new);
                bar.set_length(total);
                bar.set_position(count.done.load(Relaxed));
            }
        }
    }
    for bar in bars.iter().flatten() {
        bar.finish_and_clear();
    }
}

fn print_lines(counts: &[Count; STAGES.len()], tick: impl Fn() -> bool) {
    let mut printed = [(0, 0); STAGES.len()];
    while tick() {
        for ((printed, count), name) in printed.iter_mut().zip(counts).zip(STAGES) {
            let done = count.done.load(Relaxed);
            let total = count.total.load(Relaxed);
            if *printed != (done, total) {
                *printed = (done, total);
                print::notice(&format!("{name}: {done} of {total}"));
            }
        }
    }
}
