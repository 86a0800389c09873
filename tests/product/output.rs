//! The output folder: what is written there, what is removed, and what is never touched.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::incremental::built_project;
use crate::support::*;

/// Checks that every file the index names is there, with the content that its name promises.
#[track_caller]
pub fn assert_whole(project: &Project) {
    for file in project.index().files() {
        let hash = blake3::hash(&project.read(format!("build/{file}"))).to_string();
        assert!(file.contains(&hash[..16]), "{file} is not whole");
    }
}

#[test]
fn what_is_no_longer_built_goes_and_other_files_stay() {
    let project = built_project();
    let theirs = ["notes.txt", "main-7.png", "main-1.0123456789abcdef.png", "sub/x.png"];
    theirs.iter().for_each(|name| project.write(format!("build/{name}"), "mine"));
    project.remove("art/tank.png");
    project.manifest(PLAIN);
    project.build();
    theirs.iter().for_each(|name| project.remove(format!("build/{name}")));
    project.assert_equals_clean_build();
    assert_eq!(project.snapshot().len(), 2);
}

#[test]
fn an_output_without_its_bookkeeping_is_still_cleaned_up() {
    let project = built_project();
    project.remove("build/.assetc-files");
    project.remove("art/tank.png");
    project.build();
    project.assert_equals_clean_build();
}

#[test]
fn an_edited_ledger_cannot_delete_outside_the_folder() {
    let project = built_project();
    project.write("build/notes.txt", "mine");
    project.write(
        "build/.assetc-files",
        format!("../art/rig.png\n{}\nnotes.txt\n", project.path("art/rock.png").display()),
    );
    project.build();
    assert!(
        ["art/rig.png", "art/rock.png", "build/notes.txt"]
            .iter()
            .all(|name| project.path(name).exists())
    );
}

#[test]
fn a_file_that_the_ledger_merely_lists_is_not_deleted() {
    let project = built_project();
    let ledger = String::from_utf8(project.read("build/.assetc-files")).unwrap();
    let theirs = ["logo.png", "town.world", "main-9.0123456789abcdef.png"];
    for name in theirs {
        project.write(format!("build/{name}"), "mine");
    }
    let [plain, with_hash, hashed] = theirs;
    project.write(
        "build/.assetc-files",
        format!("{ledger}{plain}\n{with_hash} {}\n{hashed}\n", "0".repeat(64)),
    );
    project.remove("art/tank.png");
    project.build();
    assert!(theirs.iter().all(|name| project.read(format!("build/{name}")) == b"mine"));
}

#[test]
fn a_file_that_is_put_in_place_of_an_output_is_never_lost() {
    for file_names in ["hashed", "fixed"] {
        let manifest =
            |rest: &str| format!("[project]\nfile_names = '{file_names}'\n{PLAIN}{rest}");
        let project = Project::new(&manifest("[sprite.b]\natlas = 'old'"));
        project.paint("art/a.png", &solid(1, 1, RED));
        project.paint("art/b.png", &solid(1, 1, BLUE));
        project.build();
        let [main, old] =
            ["main", "old"].map(|name| project.index().atlases[name].pages[0].color.clone());

        // One that is still wanted is moved aside, each time.
        for (name, kept) in [
            (&*main, main.clone()),
            (&main, format!("2-{main}")),
            ("index.json", "index.json".to_owned()),
        ] {
            project.write(format!("build/{name}"), &kept);
            assert!(project.build().stderr.contains(".assetc-kept"));
            assert_eq!(project.read(format!("build/.assetc-kept/{kept}")), kept.as_bytes());
            project.assert_equals_clean_build();
        }

        // One that is superseded stays where it is.
        project.write(format!("build/{old}"), "retouched");
        project.manifest(&manifest(""));
        for _ in 0..2 {
            assert_eq!(project.build().stderr, "");
            assert_eq!(project.read(format!("build/{old}")), b"retouched");
        }
    }
}

#[test]
fn a_ledger_of_names_alone_still_has_its_pages_cleaned_up() {
    let project = built_project();
    project.write("build/.assetc-files", Vec::from_iter(project.snapshot().into_keys()).join("\n"));
    project.remove("art/tank.png");
    assert_eq!(project.build().stderr, "");
    project.assert_equals_clean_build();
}

#[test]
fn a_file_that_assetc_did_not_write_is_not_replaced() {
    for name in ["build/index.json", "build/main-0.png"] {
        let project = Project::new(&format!("[project]\nfile_names = 'fixed'\n{PLAIN}"));
        project.paint("art/a.png", &solid(1, 1, RED));
        project.write(name, "{}");
        for _ in 0..2 {
            assert_eq!(project.run(&["build", "--json"]).code, 1);
        }
        project.run(&["build", "--json"]).assert_reports(&["bad-output…assetc did not write it"]);
        assert_eq!(project.read(name), b"{}");
    }
}

#[test]
fn an_output_folder_that_holds_the_project_or_sources_is_refused() {
    let project = Project::new("");
    project.paint("art/props/a.png", &solid(1, 1, RED));
    project.write("levels/a.csv", "sprite,x,y\n");
    for out in [".", "..", "art", "art/props", "levels", "new/..", "assets.toml", "assets.toml/x"] {
        project.manifest(&format!(
            "[project]\nout = '{out}'\n{PLAIN}[world.w]\nplacements = 'levels/*.csv'"
        ));
        project.fail().assert_reports(&["assets.toml:2 bad-output"]);
    }
    project.manifest(PLAIN);
    assert_eq!(project.run(&["build", "--out", "art"]).code, 1);
    project.remove(".assetc");
    assert_eq!(files_under(&project.path("")).len(), 3);
}

#[test]
fn outputs_never_become_inputs() {
    let project = Project::new("[[sprites]]\ncolor = '{id}.png'");
    project.paint("a.png", &solid(1, 1, RED));
    assert_eq!(project.run(&["build", "--out", "other/place", "--cache", "cache"]).code, 0);
    for _ in 0..2 {
        project.build();
        assert_eq!(project.ids(), ["a"]);
        project.remove("build/.assetc-files");
    }
}

#[test]
fn a_deleted_or_damaged_output_is_repaired_from_the_cache() {
    let project = built_project();
    let expected = project.snapshot();
    for name in expected.keys().map(|name| format!("build/{name}")) {
        project.remove(&name);
        assert_eq!(project.build().built(), [0, 0, 0]);
        assert_eq!(project.snapshot(), expected);

        let mut bytes = project.read(&name);
        bytes[40] ^= 1;
        project.write(&name, bytes);
        assert_eq!(project.build().built(), [0, 0, 0]);
        assert_eq!(project.snapshot(), expected);
    }
}

#[test]
fn a_failed_build_leaves_the_last_good_output() {
    let project = built_project();
    let expected = project.snapshot();
    project.paint("art/rock.png", &noise(24, 24, 9));
    project.write("art/tank.png", "text");
    project.fail();
    assert_eq!(project.snapshot(), expected);
}

#[test]
fn a_killed_build_leaves_a_whole_output_and_the_next_cleans_up() {
    let project = built_project();
    let began = Instant::now();
    project.paint("art/rock.png", &noise(24, 24, 99));
    project.build();
    let (usual, mut rng) = (began.elapsed(), fastrand::Rng::with_seed(1));
    for seed in 100..160 {
        project.paint("art/rock.png", &noise(24, 24, seed));
        project.write("b.csv", format!("sprite,x,y\nrig,{seed},5\n"));
        let mut child = project.command(PROGRAM, &["build"]).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(usual.mul_f64(rng.f64()));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_whole(&project);
    }
    project.build();
    project.assert_equals_clean_build();
}

/// A limit on the size of files stands in for the disk, and makes writes fail part-way as that does.
#[test]
#[cfg(unix)]
fn a_full_disk_leaves_the_last_good_output() {
    for (file_names, is_cached) in [("hashed", false), ("hashed", true), ("fixed", true)] {
        let project = Project::new(&format!(
            "[project]\nfile_names = '{file_names}'\n{PLAIN}[sprite.small]\natlas = 'a'"
        ));
        let paint = |seed| {
            [("small", 2), ("large", 200)]
                .map(|(id, side)| project.paint(&format!("art/{id}.png"), &noise(side, side, seed)))
        };
        paint(1);
        project.build();
        let expected = project.snapshot();
        paint(2);
        is_cached.then(|| project.run(&["build", "--out", "elsewhere"]));

        let run = Run::of(&mut project.command(
            "sh",
            &["-c", "trap '' XFSZ; ulimit -f 20; exec \"$0\" build --json", PROGRAM],
        ));
        run.assert_reports(&["cannot-write…too large"]);
        assert_eq!((run.code, project.snapshot()), (1, expected));
        assert_eq!(files_under(&project.path("build")).len(), 5, "a draft was left behind");
        project.build();
        project.assert_equals_clean_build();
    }
}

#[test]
fn a_second_build_waits_and_says_so_and_then_sees_the_latest_files() {
    let project = built_project();
    let lock = std::fs::File::open(project.path("build/.assetc-lock")).unwrap();
    lock.lock().unwrap();
    let mut child = project
        .command(PROGRAM, &["build"])
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let notice = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(notice.starts_with("waiting for another build"), "{notice}");
    project.paint("art/new.png", &solid(1, 1, RED));
    std::thread::sleep(Duration::from_millis(50));
    assert!(child.try_wait().unwrap().is_none());
    drop(lock);
    assert!(child.wait().unwrap().success());
    assert_eq!(project.ids(), ["new", "rig", "rock", "tank"]);
}

#[test]
fn builds_that_race_do_the_work_once() {
    let project = built_project();
    project.paint("art/rock.png", &noise(24, 24, 9));
    let built: u64 = std::thread::scope(|scope| {
        let builds = [(); 4].map(|()| scope.spawn(|| project.build().built()[0]));
        builds.into_iter().map(|build| build.join().unwrap()).sum()
    });
    assert_eq!(built, 1);
    project.assert_equals_clean_build();
}

#[test]
fn any_name_makes_a_safe_file_name_of_its_own() {
    let worlds = ["../up", "UI", "ui", "con", "", "a/b", "a_b", "-rf", "index.json"];
    let tables: String = worlds.iter().map(|name| format!("[world.'{name}']\n")).collect();
    let project = Project::new(&format!("[project]\nfile_names = 'fixed'\n{tables}"));
    project.build();
    let files = project.snapshot();
    assert_eq!(files.len(), worlds.len() + 1);
    assert!(files.keys().all(|name| *name == name.to_lowercase()
        && !name.contains('/')
        && !name.starts_with(['-', '.'])
        && name != "con.world"));
    worlds.iter().for_each(|name| assert_eq!(project.world(name).name().unwrap(), *name));
}
