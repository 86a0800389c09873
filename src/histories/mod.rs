//! Random histories of a project, in which every build must equal a clean one.
//!
//! `ASSETC_HISTORIES=100000 cargo test --release --lib histories` runs that many steps.

mod keys;
mod model;
mod settings;
mod versions;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use self::model::Model;

use crate::build::history::History;
use crate::build::{Mode, Options, Session, build};
use crate::cache::Digest;
use crate::diagnostic::Diagnostic;
use crate::watch::{Watcher, watch};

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

fn outcome(options: &Options) -> Outcome {
    let report = build(options, &|_| {});
    Outcome(report.diagnostics, report.out.filter(|_| report.ok).map(|out| files(&out)))
}

fn clean(model: &mut Model) -> Outcome {
    let out = tempfile::tempdir().unwrap();
    let outcome =
        outcome(&Options { cache: None, out: Some(out.path().to_owned()), ..model.options() });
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
#[ignore = "needs Make, Ninja and the assetc program"]
fn every_run_of_make_or_ninja_leaves_what_a_clean_build_would() {
    let test = env::current_exe().unwrap();
    let program = test.parent().unwrap().with_file_name("assetc");
    let command = format!(
        "{} build --depfile assets.d --depfile-target stamp && touch stamp",
        program.display()
    );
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

#[test]
fn every_build_of_a_watcher_comes_to_equal_a_clean_one() {
    run_all(200, 10, |seed| {
        let mut model = Model::new(seed + 1_000_000);
        let (options, mut watcher) = (model.options(), Watcher::new(false, |_| {}));
        let (mut session, said) = (Session::new(options.clone()), Mutex::new(Vec::new()));
        session.history = Some(History::new(None));
        let (cancelled, stop) = (session.cancelled.clone(), watcher.stopper());
        let build = |session: &mut Session| {
            let report = session.run(Mode::Build, &|_| {});
            said.lock().unwrap().clone_from(&report.diagnostics);
            report
        };
        let failure = thread::scope(|scope| {
            scope.spawn(|| {
                watch(&options, &mut session, &mut watcher, build, |_, _| Ok::<_, ()>(()))
            });
            let mut step = |_| {
                model.step(false);
                let (expected, began) = (clean(&mut model), Instant::now());
                loop {
                    let found = Outcome(
                        said.lock().unwrap().clone(),
                        expected.1.as_ref().map(|_| files(&model.out())),
                    );
                    if found == expected || began.elapsed() > Duration::from_secs(60) {
                        return (found != expected).then(|| {
                            format!("{found:#?}\nis not {expected:#?}\nafter {:#?}", model.log)
                        });
                    }
                    thread::sleep(Duration::from_millis(10));
                }
            };
            let failure =
                catch_unwind(AssertUnwindSafe(|| (0..HISTORY_LENGTH).find_map(&mut step)));
            cancelled.store(true, Relaxed);
            stop();
            failure
        });
        assert!(
            matches!(failure, Ok(None)),
            "seed {seed}: {}",
            failure.ok().flatten().unwrap_or_default()
        );
    });
}
