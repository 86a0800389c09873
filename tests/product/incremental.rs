//! A build redoes only what changed, and its output is always that of a clean build.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use assetc::build::{Event, Options, Stage};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use crate::support::*;

const MANIFEST: &str = "[world.w]\nplacements = '*.csv'\n[atlas.main]\nmax_size = 32\n\
                        [[sprites]]\ncolor = 'art/{id}.png'\nao = { file = 'art/{id}_ao.png', default = 1 }\n";

/// Three sprites on a page each, and a world that places one of them.
pub fn built_project() -> Project {
    let project = Project::new(MANIFEST);
    for (seed, name) in (0..).zip(["rig", "rig_ao", "rock", "tank"]) {
        project.paint(&format!("art/{name}.png"), &noise(24, 24, seed));
    }
    project.write("a.csv", "sprite,x,y\nrig,0,0\n");
    project.write("b.csv", "sprite,x,y\nrig,5,5\n");
    settle();
    assert_eq!(project.build().built(), [3, 3, 1]);
    project
}

fn stored(picture: &image::RgbaImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(
        &mut bytes,
        CompressionType::Uncompressed,
        FilterType::NoFilter,
    );
    picture.write_with_encoder(encoder).unwrap();
    bytes
}

fn set_modified(project: &Project, name: impl AsRef<std::path::Path>, time: SystemTime) {
    File::options().write(true).open(project.path(name)).unwrap().set_modified(time).unwrap();
}

#[test]
fn with_nothing_changed_nothing_is_built_or_written() {
    let project = built_project();
    let times = || {
        files_under(&project.path(""))
            .into_iter()
            .map(|file| project.path(file).metadata().unwrap().modified().unwrap())
    };
    let before: Vec<_> = times().collect();
    settle();
    let run = project.build();
    assert_eq!((run.built(), run.explanations()), ([0, 0, 0], vec![]));
    assert_eq!(run.json()["sprites"]["cached"], 3);
    assert!(times().eq(before));
}

#[test]
fn a_repaint_builds_one_sprite_and_one_page_and_no_world() {
    let project = built_project();
    project.paint("art/rig_ao.png", &noise(24, 24, 9));
    let run = project.build();
    assert_eq!(run.built(), [1, 1, 0]);
    assert_eq!(
        run.explanations(),
        ["rig: art/rig_ao.png changed", "atlas main, page 0: rig changed"]
    );
    project.assert_equals_clean_build();
}

#[test]
fn a_world_depends_on_the_frames_and_pivots_of_the_sprites_that_it_places() {
    let project = built_project();
    let mut trimmed = noise(24, 24, 0);
    (0..24).for_each(|x| trimmed[(x, 0)][3] = 0);
    project.paint("art/rig.png", &trimmed);
    project.paint("art/rock.png", &noise(9, 9, 0));
    let run = project.build();
    assert_eq!(run.built()[2], 0);
    assert!(run.explanations().contains(
        &"atlas main: the outline of rig changed, the outline of rock changed".to_owned()
    ));

    project.manifest(&format!("{MANIFEST}pivot = [0, 0]"));
    assert_eq!(project.build().explanations(), ["world w: the frame or pivot of rig changed"]);
}

#[test]
fn explanations_name_settings_and_files() {
    let project = built_project();
    project.manifest(&format!("{MANIFEST}[sprite.rock]\nmask_threshold = 0.3"));
    project.build();
    project.manifest(&format!("{MANIFEST}[sprite.rock]\nmask_threshold = 0.6"));
    project.write("b.csv", "sprite,x,y\nrig,6,5\n");
    let expected = [
        "rock: mask_threshold changed from 0.3 to 0.6",
        "b.csv: the file changed",
        "world w: b.csv changed",
    ];
    assert_eq!(project.build().explanations(), expected);

    project.remove("art/rig_ao.png");
    assert!(
        project
            .run(&["build", "--explain"])
            .stdout
            .starts_with("rig: the file for ao was removed\n")
    );
}

#[test]
fn touching_moving_and_renaming_decode_nothing() {
    let project = built_project();
    for file in files_under(&project.path("")) {
        set_modified(&project, file, SystemTime::now() + Duration::from_secs(5));
    }
    assert_eq!(project.build().built(), [0, 0, 0]);

    let moved = Project::new("");
    moved.copy_in(&project.path(""), "");
    assert_eq!(moved.build().built(), [0, 0, 0]);

    fs::rename(moved.path("art/tank.png"), moved.path("art/vat.png")).unwrap();
    assert_eq!(moved.build().built(), [0, 0, 0]);
    assert_eq!(moved.ids(), ["rig", "rock", "vat"]);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let project = built_project();
    let time = SystemTime::now() - Duration::from_secs(100);
    // Without settling, the edits come within a tick of the builds.
    for (seed, settles) in (10..).zip([true, true, false, false, false]) {
        project.write("art/rock.png", stored(&noise(24, 24, seed)));
        set_modified(&project, "art/rock.png", time);
        settles.then(settle);
        assert_eq!(project.build().built()[0], 1);
        project.output().assert_shows("rock", &noise(24, 24, seed));
    }
}

#[test]
fn the_same_pixels_in_other_bytes_encode_no_page() {
    let project = built_project();
    let mut png = project.read("art/rock.png");
    let stamp = b"tEXtDate\x002026/01/01";
    let chunk = [&15u32.to_be_bytes()[..], stamp, &crc32fast::hash(stamp).to_be_bytes()].concat();
    png.splice(33..33, chunk);
    project.write("art/rock.png", png);
    assert_eq!(project.build().built(), [1, 0, 0]);
}

#[test]
fn a_file_that_changes_during_a_build_is_cached_under_the_bytes_that_were_decoded() {
    let project = Project::new(PLAIN);
    let versions = [1, 2].map(|seed| noise(40, 40, seed));
    let put = |name: &str, version: usize| {
        project.paint("next.png", &versions[version]);
        fs::rename(project.path("next.png"), project.path(name)).unwrap();
    };
    project.paint("art/other.png", &solid(1, 1, RED));
    for round in 0..30 {
        // A new setting makes the step run on a file whose hash may be remembered.
        project.manifest(&format!("{PLAIN}mask_threshold = 0.{round:02}"));
        put("art/a.png", 0);
        let running = std::sync::atomic::AtomicBool::new(true);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                (0..)
                    .take_while(|_| running.load(std::sync::atomic::Ordering::Relaxed))
                    .for_each(|n| put("art/a.png", n % 2))
            });
            let report = assetc::build::build(&Options::new(project.path("assets.toml")), &|_| {});
            running.store(false, std::sync::atomic::Ordering::Relaxed);
            assert!(report.ok);
        });
        for (version, picture) in versions.iter().enumerate() {
            put("art/a.png", version);
            project.build();
            project.output().assert_shows("a", picture);
        }
    }
}

#[test]
fn a_file_that_changes_after_it_was_read_is_built_again_next_time() {
    let project = built_project();
    project.paint("art/rock.png", &noise(24, 24, 20));
    assetc::build::build(&Options::new(project.path("assets.toml")), &|event| {
        if matches!(event, Event::Began(Stage::Pages, _)) {
            project.paint("art/rock.png", &noise(24, 24, 21));
            settle();
        }
    });
    project.output().assert_shows("rock", &noise(24, 24, 20));
    project.build();
    project.output().assert_shows("rock", &noise(24, 24, 21));
}

#[test]
fn threads_folders_and_the_order_of_files_make_no_difference() {
    let build = |jobs: &str, order: &[u64]| {
        let project = Project::new(
            "[[sprites]]\ncolor = 'art/{id}.png'\n[atlas.main]\nmax_size = 400\n[world.w]\nplacements = '*.csv'",
        );
        for &seed in order {
            project.paint(
                &format!("art/{seed}.png"),
                &noise(10 + seed as u32 % 7 * 9, 10 + seed as u32 % 5 * 11, seed % 150),
            );
            project.write(
                format!("{}.csv", seed % 3),
                format!("sprite,x,y\n{}", format!("{0},{0},1\n", seed % 3).repeat(3000)),
            );
        }
        assert_eq!(project.run(&["build", "--jobs", jobs]).code, 0);
        project.snapshot()
    };
    let mut order: Vec<u64> = (0..200).collect();
    let expected = build("1", &order);
    for jobs in ["2", "7"] {
        fastrand::Rng::with_seed(3).shuffle(&mut order);
        assert_eq!(build(jobs, &order), expected);
    }
}

#[test]
fn an_output_that_is_changed_during_a_build_is_written_again() {
    let project = built_project();
    let page = project.index().atlases["main"].pages[0].color.clone();
    project.write("b.csv", "sprite,x,y\nrig,6,6\n");
    assetc::build::build(&Options::new(project.path("assets.toml")), &|event| {
        if matches!(event, Event::Began(Stage::Pages, _)) {
            project.remove(format!("build/{page}"));
        }
    });
    project.assert_equals_clean_build();
}

#[test]
fn a_folder_that_stops_being_an_output_is_searched() {
    let project = built_project();
    project.write("art/old/index.json", project.read("build/index.json"));
    project.paint("art/old/z.png", &solid(1, 1, RED));
    settle();
    assert_eq!(project.line("build").code, 0);
    project.write("art/old/index.json", "{}");
    assert_eq!(project.build().built()[0], 1);
}

#[test]
#[cfg(unix)]
fn a_link_on_the_way_to_the_layout_lock_is_followed_anew() {
    let project = Project::new(&format!("[project]\nlayout_lock = 'locks/now/a.lock'\n{PLAIN}"));
    project.paint("art/a.png", &solid(1, 1, RED));
    project.write("locks/one/a.lock", "");
    let link = |target| std::os::unix::fs::symlink(target, project.path("locks/now")).unwrap();
    link("one");
    project.line("lock --fresh");
    settle();
    project.build();
    fs::remove_file(project.path("locks/now")).unwrap();
    link("two");
    project.fail().assert_reports(&["bad-lock"]);
}

#[test]
#[cfg(unix)]
fn a_source_that_keeps_changing_is_never_taken_for_a_damaged_cache() {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    let project =
        Project::new(&format!("{PLAIN}ao = 'art/{{id}}.png'\nshininess = 'art/{{id}}.png'"));
    let paint = |seed| {
        project.paint("draft", &noise(8, 8, seed));
        std::fs::rename(project.path("draft"), project.path("art/a.png")).unwrap();
    };
    project.paint("art/a.png", &noise(8, 8, 0));
    let is_done = AtomicBool::new(false);
    let runs = std::thread::scope(|scope| {
        scope.spawn(|| (1..).take_while(|_| !is_done.load(Relaxed)).for_each(paint));
        let runs = [(); 60].map(|()| project.command(PROGRAM, &["build"]).output());
        is_done.store(true, Relaxed);
        runs
    });
    for run in runs.map(Result::unwrap) {
        assert_eq!((run.status.code(), &*String::from_utf8_lossy(&run.stderr)), (Some(0), ""));
    }
    project.build();
    project.assert_equals_clean_build();
}
