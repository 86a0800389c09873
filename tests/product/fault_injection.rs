//! Whatever goes wrong, the last good output is whole, the cause is named, and the next run recovers.

use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::incremental::built_project;
use crate::output::assert_whole;
use crate::support::*;

/// Runs a command with its first file operation going wrong, then its second, and so on.
/// `check` is given whether it said that it succeeded.
fn with_each_error(project: &Project, line: &str, prepare: impl Fn(), check: impl Fn(bool)) {
    let (shim, source) =
        (tempfile::NamedTempFile::new().unwrap(), format!("{REPOSITORY}/tests/outside/fail_nth.c"));
    let mut compile = Command::new("cc");
    let compiled = Run::of(
        compile
            .args(["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", &source, "-o"])
            .arg(shim.path()),
    );
    assert_eq!(compiled.code, 0, "{}", compiled.stderr);
    let mut vague = std::collections::BTreeSet::new();
    for (how, step) in [("once", 1), ("always", 3), ("kill", 3)] {
        let is_injected = |nth: &usize| {
            prepare();
            let mut command = project.command(PROGRAM, &Vec::from_iter(line.split(' ')));
            command
                .env("LD_PRELOAD", shim.path())
                .env("FAIL_HOW", how)
                .env("FAIL_NTH", nth.to_string());
            let run = Run::of(command.stdin(fs::File::open(project.path("edits")).unwrap()));
            eprintln!("{how} at {nth}: {}", run.stderr);
            let causes = [
                "Input/output error",
                "disk I/O error",
                "unable to open database",
                "cannot be opened for writing",
                "readonly database",
                "cannot grow",
                "disk failed",
            ];
            let is_named = run.code == 1 && causes.iter().any(|cause| run.stderr.contains(cause));
            vague.extend((run.code != 0 && how != "kill" && !is_named).then(|| run.stderr.clone()));
            check(run.code == 0);
            remove_empty_drafts(project);
            run.stderr.contains("INJECTED")
        };
        let errors = (1..3000).step_by(step).take_while(is_injected).count();
        println!("`{line}`, {how}: {errors} errors");
        assert!((20..2000 / step).contains(&errors));
    }
    assert!(vague.is_empty(), "{vague:#?}");
}

/// An empty draft may be one that has just begun, so assetc leaves it for a minute.
fn remove_empty_drafts(project: &Project) {
    let is_draft =
        |file: &std::path::PathBuf| file.extension().is_some_and(|own| own == "assetc-draft");
    for draft in files_under(&project.path("")).into_iter().filter(is_draft) {
        // Those in the cache go with the next build that has work to do.
        assert!(
            project.read(&draft).is_empty() || draft.starts_with(".assetc"),
            "{draft:?} was left"
        );
        project.remove(draft);
    }
}

fn edit(project: &Project, version: u64) {
    project.paint("art/rock.png", &noise(24, 24, 100 + version));
    project.write("b.csv", format!("sprite,x,y\nrig,{version},5\n"));
    project.write("edits", "");
}

/// Builds the first version of a project with an empty cache, and then edits it.
fn go_back(project: &Project, line: &str) {
    edit(project, 0);
    project.remove(".assetc");
    assert_eq!(project.line(line).code, 0);
    edit(project, 1);
}

#[test]
#[ignore = "needs a C compiler and glibc"]
fn a_build_survives_the_failure_of_any_file_operation() {
    let project = built_project();
    go_back(&project, "build");
    let old = project.snapshot();
    project.build();
    let new = project.snapshot();
    let check = |has_succeeded: bool| {
        assert_whole(&project);
        let index = &project.snapshot()["index.json"];
        assert!(*index == new["index.json"] || (!has_succeeded && *index == old["index.json"]));
        project.build();
        assert_eq!(project.snapshot(), new);
    };
    with_each_error(
        &project,
        "build -j 1 --manifest assets.toml",
        || go_back(&project, "build"),
        check,
    );
}

#[test]
#[ignore = "needs a C compiler and glibc"]
fn a_package_survives_the_failure_of_any_file_operation() {
    let (project, line) =
        (built_project(), "package --profile default -j 1 --manifest assets.toml --to a.zip");
    go_back(&project, line);
    let old = project.read("a.zip");
    project.line(line);
    let new = project.read("a.zip");
    settle();
    let check = |has_succeeded: bool| {
        assert!(project.read("a.zip") == new || (!has_succeeded && project.read("a.zip") == old));
        assert_eq!(project.line(line).code, 0);
        assert!(project.read("a.zip") == new && old != new);
    };
    with_each_error(&project, line, || project.write("a.zip", &old), check);
}

#[test]
#[ignore = "needs a C compiler and glibc"]
fn a_save_survives_the_failure_of_any_file_operation() {
    const EDITS: &str = "{\"op\":\"move\",\"id\":1,\"x\":9,\"y\":9}\n{\"op\":\"set\",\"id\":2,\"properties\":{\"a\":1}}";
    let project = crate::saves::row_of(3);
    let objects = || {
        let run = project.line("world query w --save s --box -1e9,-1e9,1e9,1e9 --json");
        assert_eq!(run.code, 0, "{}", run.stderr);
        std::collections::BTreeSet::from_iter(run.stdout.lines().map(str::to_owned))
    };
    project.edit(r#"{"op":"remove","id":0}"#);
    let (saved, old) = (project.read("s"), objects());
    project.edit(EDITS);
    let new = objects();
    let check = |has_succeeded: bool| {
        assert!(objects() == new || (!has_succeeded && objects() == old));
        assert_eq!(project.edit(EDITS).code, 0);
        assert!(objects() == new && old != new);
    };
    let world = project.world_path("w");
    let line =
        format!("world edit {} --save s", world.strip_prefix(project.path("")).unwrap().display());
    with_each_error(&project, &line, || project.write("s", &saved), check);
}

/// Runs the named test again with its temporary folder on a disk of 2 MiB, unless it is there already.
fn is_on_a_small_disk(test: &str) -> bool {
    if std::env::var_os("ASSETC_SMALL_DISK").is_some() {
        return true;
    }
    let (disk, mut command) = (tempfile::tempdir().unwrap(), Command::new("unshare"));
    let script = r#"mount -t tmpfs -o size=2m none "$TMPDIR" && exec "$0" --ignored --exact "$1""#;
    command.args(["-rm", "sh", "-c", script]).arg(std::env::current_exe().unwrap()).arg(test);
    let output = command.env("TMPDIR", disk.path()).env("ASSETC_SMALL_DISK", "1").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:#?}");
    false
}

#[test]
#[ignore = "needs unshare"]
fn a_disk_that_fills_at_any_point_is_named_and_nothing_is_lost() {
    if !is_on_a_small_disk(
        "fault_injection::a_disk_that_fills_at_any_point_is_named_and_nothing_is_lost",
    ) {
        return;
    }
    let (project, line) = (built_project(), "package --profile default --to a.zip");
    let mut failures = [0; 2];
    for spare_blocks in 0..48 {
        go_back(&project, line);
        let (package, count) = (project.read("a.zip"), || {
            project.line("world query w --save s --box -1e9,-1e9,1e9,1e9 --count").stdout
        });
        let insert = r#"{"op":"insert","sprite":"rig","x":1,"y":2}"#;
        project.edit(insert);
        let objects = count();
        fs::write(project.path("filler"), vec![1; 2 << 20]).unwrap_err();
        let filler = fs::File::options().write(true).open(project.path("filler")).unwrap();
        filler.set_len(filler.metadata().unwrap().len() - 4096 * spare_blocks).unwrap();

        let mut edit = project.command(PROGRAM, &["world", "edit", "w", "--save", "s"]);
        let runs = [
            Run::of(edit.stdin(fs::File::open(project.path("edits")).unwrap())),
            project.line(line),
        ];
        filler.set_len(0).unwrap();
        for (run, failures) in runs.iter().zip(&mut failures).filter(|(run, _)| run.code != 0) {
            assert!(
                ["No space left", "disk is full"].iter().any(|cause| run.stderr.contains(cause)),
                "{}",
                run.stderr
            );
            *failures += 1;
        }
        assert_whole(&project);
        assert_eq!(
            (count() == objects, project.read("a.zip") == package),
            (runs[0].code != 0, runs[1].code != 0)
        );
        assert_eq!(project.line(line).code, 0);
        project.assert_equals_clean_build();
    }
    assert!(failures.iter().all(|count| (5..48).contains(count)), "{failures:?}");
}

#[test]
#[ignore = "needs unshare"]
fn a_read_only_folder_is_named_and_nothing_is_lost() {
    use std::os::unix::fs::PermissionsExt;
    let project = built_project();
    for folder in ["build", ".assetc/packs-1", ".assetc/projects-1", ""] {
        go_back(&project, "package --profile default --to a.zip");
        let package = project.read("a.zip");
        let allow = |mode| {
            fs::set_permissions(project.path(folder), PermissionsExt::from_mode(mode)).unwrap()
        };
        allow(0o555);
        // In a user namespace of its own, even root must obey permissions.
        let run = Run::of(&mut project.command(
            "unshare",
            &["-U", PROGRAM, "package", "--profile", "default", "--to", "a.zip"],
        ));
        allow(0o755);
        assert!(run.stderr.contains("Permission denied"), "{folder}: {}", run.stderr);
        assert_eq!(run.code != 0, project.read("a.zip") == package);
        assert_whole(&project);
        project.build();
        project.assert_equals_clean_build();
    }
}

/// Runs `work` on eight threads at once, while a cache is pruned and checked again and again.
fn race(cache: &std::path::Path, work: impl Fn(u64) + Sync) {
    let (is_over, work) = (AtomicBool::new(false), &work);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for limit in [None, Some(0), Some(9000)]
                .into_iter()
                .cycle()
                .take_while(|_| !is_over.load(Relaxed))
            {
                assetc::cache::prune(cache, limit).unwrap();
                assert_eq!(assetc::cache::verify(cache).unwrap().damaged, 0);
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
        });
        let racers = Vec::from_iter((0..8).map(|racer| scope.spawn(move || work(racer))));
        let outcomes = Vec::from_iter(racers.into_iter().map(|racer| racer.join()));
        is_over.store(true, Relaxed);
        assert!(outcomes.iter().all(Result::is_ok));
    });
}

#[test]
fn eight_builds_race_on_one_project_while_it_is_edited_and_pruned() {
    let project = built_project();
    race(&project.path(".assetc"), |racer| {
        for round in 0..10 {
            let (draft, picture) = (format!("{racer}.draft"), noise(24, 24, 10 * racer + round));
            project.paint(&draft, &picture);
            fs::rename(project.path(draft), project.path("art/rock.png")).unwrap();
            project.build();
        }
    });
    project.assert_equals_clean_build();
}

#[test]
fn eight_projects_race_on_one_cache_while_it_is_pruned() {
    let cache = tempfile::tempdir().unwrap();
    race(cache.path(), |racer| {
        let project = built_project();
        for round in 0..10 {
            edit(&project, (racer + round) % 5);
            let run = project.run(&["build", "--cache", cache.path().to_str().unwrap()]);
            assert_eq!(run.code, 0, "{}", run.stderr);
            project.assert_equals_clean_build();
        }
    });
}
