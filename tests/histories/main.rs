//! Random histories of a project, in which every build must equal a clean one.
//!
//! `ASSETC_HISTORIES=100000 cargo test --release --test histories` runs that many steps.

mod keys;
mod model;
mod settings;
mod versions;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use assetc_pipeline::build::{Options, Report, build};
use assetc_pipeline::cache::Digest;
use assetc_runtime::diagnostic::Diagnostic;

use self::model::Model;

const PROGRAM: &str = env!("CARGO_BIN_EXE_assetc");
const HISTORY_LENGTH: usize = 100;

type Files = BTreeMap<String, Digest>;

/// What a build says, and its output if it has one.
#[derive(Debug, PartialEq)]
struct Outcome(Vec<Diagnostic>, Option<Files>);

fn files(out: &Path) -> Files {
    let entries = fs::read_dir(out).into_iter().flatten().flatten();
    let hashed = |entry: fs::DirEntry| {
        Some((entry.file_name().into_string().ok()?, Digest::of(&fs::read(entry.path()).ok()?)))
    };
    entries.filter_map(hashed).filter(|(name, _)| !name.starts_with('.')).collect()
}

impl From<Report> for Outcome {
    fn from(report: Report) -> Self {
        Self(report.diagnostics, report.out.filter(|_| report.ok).map(|out| files(&out)))
    }
}

fn outcome(options: &Options) -> Outcome {
    build(options, &|_| {}).into()
}

fn clean(model: &mut Model) -> Outcome {
    let out = tempfile::tempdir().unwrap();
    let mut options = model.options();
    options.cache = None;
    options.out = Some(out.path().to_owned());
    let outcome = outcome(&options);
    model.judge(outcome.1.is_some());
    outcome
}

/// Runs histories with different seeds side by side, since each spends much of its time waiting.
fn run_all(usual_steps: usize, share: usize, run: impl Fn(u64) + Sync) {
    let steps = env::var("ASSETC_HISTORIES")
        .map_or(usual_steps, |steps| steps.parse::<usize>().unwrap() / share);
    let seeds = Mutex::new(0..steps.div_ceil(HISTORY_LENGTH) as u64);
    let next = || seeds.lock().unwrap().next();
    thread::scope(|scope| {
        (0..6).for_each(|_| _ = scope.spawn(|| std::iter::from_fn(next).for_each(&run)))
    });
}

#[test]
fn every_build_equals_a_clean_one() {
    run_all(600, 1, |seed| {
        let (mut model, mut successes) = (Model::new(seed), 0);
        for _ in 0..HISTORY_LENGTH {
            model.step(true);
            let before = files(&model.out());
            let found = outcome(&model.options());
            assert_eq!(found, clean(&mut model), "seed {seed}, after {:#?}", model.log);
            assert!(
                found.1.is_some() || files(&model.out()) == before,
                "seed {seed}: a failed build wrote"
            );
            successes += usize::from(found.1.is_some());
        }
        assert!(successes > HISTORY_LENGTH / 4, "seed {seed} tests little but failures");
    });
}

#[test]
#[ignore = "needs Make and Ninja"]
fn every_run_of_make_or_ninja_leaves_what_a_clean_build_would() {
    let command =
        format!("{PROGRAM} build --depfile assets.d --depfile-target stamp && touch stamp");
    let makefile = format!("stamp:\n\t{command}\n-include assets.d\n");
    let ninja = format!(
        "builddir = .ninja\nrule assets\n  command = {command}\n  depfile = assets.d\nbuild stamp: assets\n"
    );
    run_all(400, 10, |seed| {
        let (tool, file, text) =
            [("make", "Makefile", &makefile), ("ninja", "build.ninja", &ninja)][seed as usize % 2];
        let mut model = Model::new(seed + 2_000_000);
        model.hides_edits = false;
        fs::write(model.path(file), text).unwrap();
        let folder = model.path("");
        let run = || Command::new(tool).current_dir(&folder).output().unwrap();
        for _ in 0..HISTORY_LENGTH {
            // They cannot order two writes in one tick of the file system's clock.
            thread::sleep(Duration::from_millis(25));
            model.edit();
            let found = run().status.success().then(|| files(&model.out()));
            assert_eq!(found, clean(&mut model).1, "{tool}, seed {seed}, after {:#?}", model.log);
            if found.is_some() {
                let again = String::from_utf8(run().stdout).unwrap();
                assert!(!again.contains("cached"), "{tool}, seed {seed}: it ran again for nothing");
            }
        }
    });
}

/// A running `assetc watch`, which ends with the test.
struct Watch(Child);

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn every_build_of_a_watcher_comes_to_equal_a_clean_one() {
    run_all(200, 10, |seed| {
        let mut model = Model::new(seed + 1_000_000);
        let mut command = Command::new(PROGRAM);
        command.args(["watch", "--json", "--remote-cache", ""]).current_dir(model.path(""));
        let mut watch =
            Watch(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let lines = BufReader::new(watch.0.stdout.take().unwrap()).lines();
        let (sender, reports) = mpsc::channel();
        thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));

        let mut report = serde_json::Value::Null;
        for _ in 0..HISTORY_LENGTH {
            model.step(false);
            let Outcome(diagnostics, output) = clean(&mut model);
            let expected = (serde_json::to_value(diagnostics).unwrap(), output);
            let began = Instant::now();
            loop {
                if let Some(line) = reports.try_iter().last() {
                    report = serde_json::from_str(&line).unwrap();
                }
                let found = (
                    report["diagnostics"].clone(),
                    expected.1.as_ref().map(|_| files(&model.out())),
                );
                if found == expected {
                    break;
                }
                assert!(
                    began.elapsed() < Duration::from_secs(60),
                    "seed {seed}: {found:#?}\nis not {expected:#?}\nafter {:#?}",
                    model.log
                );
                thread::sleep(Duration::from_millis(10));
            }
        }
    });
}
