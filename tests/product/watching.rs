//! `assetc watch`, against the real file watcher and against polling.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use image::ImageFormat;
use serde_json::json;

use crate::incremental::built_project;
use crate::support::*;

const PATIENCE: Duration = Duration::from_secs(30);
const BOTH_WAYS: [&[&str]; 2] = [&["--json"], &["--json", "--poll"]];

pub struct Watch {
    child: Child,
    out: Receiver<String>,
    err: Receiver<String>,
}

impl Watch {
    pub fn start(project: &Project, flags: &[&str]) -> Self {
        Self::of(project.command(PROGRAM, &["watch"]).args(flags))
    }

    pub fn of(command: &mut Command) -> Self {
        fn lines(stream: impl Read + Send + 'static) -> Receiver<String> {
            let (sender, receiver) = mpsc::channel();
            std::thread::spawn(move || {
                BufReader::new(stream)
                    .lines()
                    .map_while(Result::ok)
                    .try_for_each(|line| sender.send(line))
            });
            receiver
        }
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self {
            out: lines(child.stdout.take().unwrap()),
            err: lines(child.stderr.take().unwrap()),
            child,
        }
    }

    /// Starts on a project that is sound, and waits until it is watching.
    fn ready(project: &Project, flags: &[&str]) -> Self {
        let watch = Self::start(project, flags);
        assert_eq!(watch.next().json()["ok"], true);
        watch
    }

    /// The next line of standard output.
    #[track_caller]
    pub fn next(&self) -> Run {
        let Ok(stdout) = self.out.recv_timeout(PATIENCE) else {
            panic!("no build: {:#?}", self.err.try_iter().collect::<Vec<_>>())
        };
        Run { code: 0, stdout, stderr: String::new() }
    }

    /// The next line of standard output that holds `text`, from builds that may be slow.
    #[cfg(unix)]
    pub fn until(&self, text: &str) -> Run {
        let mut lines = std::iter::repeat_with(|| self.out.recv_timeout(4 * PATIENCE).unwrap());
        let stdout = lines.find(|line| line.contains(text)).unwrap();
        Run { code: 0, stdout, stderr: String::new() }
    }

    /// The next line of standard error that holds `text`.
    pub fn notice(&self, text: &str) -> String {
        std::iter::repeat_with(|| self.err.recv_timeout(PATIENCE).unwrap())
            .find(|line| line.contains(text))
            .unwrap()
    }

    /// Waits for a good build after which the project has this many sprites.
    #[track_caller]
    fn until_sprites(&self, project: &Project, count: usize) {
        while self.next().json()["ok"] != true || project.ids().len() != count {}
    }

    #[track_caller]
    fn assert_quiet(&self) {
        assert_eq!(self.out.recv_timeout(Duration::from_millis(800)).ok(), None);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn a_save_by_rename_makes_one_build_that_names_what_changed() {
    for flags in BOTH_WAYS {
        let project = built_project();
        let watch = Watch::ready(&project, flags);
        project.paint("art/rock.png.tmp", &noise(24, 24, 9));
        fs::rename(project.path("art/rock.png"), project.path("art/rock.png~")).unwrap();
        fs::rename(project.path("art/rock.png.tmp"), project.path("art/rock.png")).unwrap();
        let run = watch.next();
        assert_eq!(run.built(), [1, 1, 0]);
        assert_eq!(
            run.json()["changed"],
            json!({"sprites": ["rock"], "pages": [{"atlas": "main", "page": 1}], "worlds": []})
        );
        watch.assert_quiet();

        project.write("b.csv", "sprite,x,y\nrig,6,5\n");
        assert_eq!(
            watch.next().json()["changed"],
            json!({"sprites": [], "pages": [], "worlds": ["w"]})
        );
        project.assert_equals_clean_build();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_slow_writer_makes_one_right_build() {
    let project = built_project();
    let watch = Watch::ready(&project, &["--json"]);
    let (png, csv) =
        (encode(&noise(24, 24, 9), ImageFormat::Png), b"sprite,x,y\nrig,1,1\nrig,2,2\nrig,3,3\n");
    for (name, bytes, built) in [("art/rock.png", &png[..], [1, 1, 0]), ("c.csv", csv, [0, 0, 1])] {
        let mut file = File::create(project.path(name)).unwrap();
        for part in bytes.chunks(bytes.len() / 3) {
            std::thread::sleep(Duration::from_millis(300));
            file.write_all(part).unwrap();
        }
        drop(file);
        let run = watch.next();
        assert_eq!((&run.json()["ok"], run.built()), (&json!(true), built));
        watch.assert_quiet();
    }
    project.assert_equals_clean_build();
}

#[test]
fn a_half_written_file_leaves_no_error_standing() {
    for flags in BOTH_WAYS {
        let project = built_project();
        let (watch, expected) = (Watch::ready(&project, flags), project.snapshot());
        let png = encode(&noise(24, 24, 9), ImageFormat::Png);
        project.write("art/rock.png", &png[..100]);
        watch.next().assert_reports(&["art/rock.png:null damaged-picture"]);
        assert_eq!(project.snapshot(), expected);
        project.write("art/rock.png", &png);
        watch.next().assert_reports(&[]);
        project.assert_equals_clean_build();
    }
}

#[test]
fn it_recovers_from_a_first_failure_and_from_a_broken_manifest() {
    for flags in BOTH_WAYS {
        let project = Project::new(PLAIN);
        let watch = Watch::start(&project, flags);
        watch.next().assert_reports(&["no-match"]);
        project.paint("art/deep/a.png", &solid(1, 1, RED));
        watch.until_sprites(&project, 1);

        project.manifest("[[sprites");
        while watch.next().json()["ok"] == true {}
        project.remove("assets.toml");
        watch.next().assert_reports(&["no-manifest"]);
        project.paint("art/deep/b.png", &solid(1, 1, BLUE));
        project.manifest(PLAIN);
        watch.until_sprites(&project, 2);
        project.paint("art/deep/c.png", &solid(1, 1, WHITE));
        watch.until_sprites(&project, 3);
    }
}

#[test]
fn folders_that_come_go_and_return_are_followed() {
    for flags in BOTH_WAYS {
        let project = built_project();
        let watch = Watch::ready(&project, flags);
        project.paint("art/new/deeper/a.png", &noise(4, 4, 1));
        watch.until_sprites(&project, 4);

        // At once, so that one build sees the folder both go and return.
        project.remove("art/new");
        ["a", "b"]
            .iter()
            .for_each(|id| project.paint(&format!("art/new/deeper/{id}.png"), &noise(4, 4, 2)));
        watch.until_sprites(&project, 5);
        project.paint("art/new/deeper/c.png", &noise(4, 4, 3));
        watch.until_sprites(&project, 6);

        fs::rename(project.path("art"), project.path("away")).unwrap();
        while watch.next().json()["ok"] == true {}
        fs::rename(project.path("away"), project.path("art")).unwrap();
        watch.until_sprites(&project, 6);
        project.remove("art/new/deeper/c.png");
        watch.until_sprites(&project, 5);
        project.assert_equals_clean_build();
    }
}

#[test]
#[ignore = "needs git"]
fn a_checkout_of_a_thousand_files_is_seen_whole() {
    let project = built_project();
    let git = |arguments: &str| {
        let mut git =
            project.command("git", &["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        assert_eq!(Run::of(git.args(arguments.split(' '))).code, 0, "{arguments}");
    };
    ["init -b few", "add art", "commit -m few", "checkout -b many"].into_iter().for_each(git);
    (0..1000).for_each(|seed| {
        project.paint(&format!("art/{}/{seed}x.png", seed % 40), &noise(3, 3, seed))
    });
    ["add art", "commit -m many", "checkout few"].into_iter().for_each(git);
    for flags in BOTH_WAYS {
        let watch = Watch::ready(&project, flags);
        for (branch, count) in [("many", 1003), ("few", 3)] {
            git(&format!("checkout {branch}"));
            watch.until_sprites(&project, count);
            project.assert_equals_clean_build();
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn its_own_reads_and_writes_cause_no_build_and_it_sleeps_when_idle() {
    let project = Project::new("[[sprites]]\ncolor = '{id}.png'");
    project.paint("a.png", &solid(1, 1, RED));
    let watch = Watch::ready(&project, &["--json"]);
    project.paint("a.png", &solid(1, 1, BLUE));
    watch.next();
    watch.assert_quiet();

    // The kernel counts each time that a thread runs and then sleeps again.
    let wakings = || {
        let threads = fs::read_dir(format!("/proc/{}/task", watch.child.id())).unwrap();
        let status: String = threads
            .map(|thread| fs::read_to_string(thread.unwrap().path().join("status")).unwrap())
            .collect();
        status
            .lines()
            .filter(|line| line.contains("ctxt_switches"))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let before = wakings();
    project.read("a.png");
    watch.assert_quiet();
    assert!(!before.is_empty() && wakings() == before);
}

#[test]
#[cfg(unix)]
fn linked_files_and_files_above_the_project_are_followed() {
    let project = Project::new("");
    project.write("game/assets.toml", "[[sprites]]\ncolor = '../art/{id}.png'");
    ["art/a.png", "elsewhere/real.png"]
        .iter()
        .for_each(|name| project.paint(name, &solid(1, 1, RED)));
    std::os::unix::fs::symlink("../elsewhere/real.png", project.path("art/linked.png")).unwrap();
    let watch = Watch::ready(&project, &["--json", "--manifest", "game/assets.toml"]);
    for (file, id) in [("art/a.png", "a"), ("elsewhere/real.png", "linked")] {
        project.paint(file, &solid(1, 1, BLUE));
        assert_eq!(watch.next().json()["changed"]["sprites"], json!([id]));
    }
}

#[test]
fn a_build_in_another_terminal_works_meanwhile_and_lost_files_are_made_again() {
    let project = built_project();
    let watch = Watch::ready(&project, &["--json"]);
    project.paint("art/rock.png", &noise(24, 24, 9));
    project.build();
    assert_eq!(watch.next().json()["changed"]["sprites"], json!(["rock"]));

    project.remove(".assetc");
    project.remove("build");
    while watch.next().json()["written"] == json!([]) {}
    project.paint("art/tank.png", &noise(24, 24, 10));
    while watch.next().built()[0] == 0 {}
    project.assert_equals_clean_build();
}

#[test]
#[cfg(target_os = "linux")]
fn many_rebuilds_keep_few_files_open_and_end_as_a_clean_build() {
    let project = built_project();
    let watch = Watch::ready(&project, &["--json"]);
    for seed in 100..200 {
        project.paint(&format!("art/s{}x.png", seed % 50), &noise(4 + seed as u32 % 7, 5, seed));
        assert_eq!(watch.next().built()[0], 1);
    }
    assert!(fs::read_dir(format!("/proc/{}/fd", watch.child.id())).unwrap().count() < 50);
    project.paint("art/s49x.png", &noise(4 + 198 % 7, 5, 198));
    assert_eq!(watch.next().built()[0], 0, "a recent picture is still at hand");
    project.assert_equals_clean_build();
}

#[test]
#[cfg(unix)]
fn each_rebuild_gets_a_line_and_ctrl_c_is_clean() {
    let project = built_project();
    let mut watch = Watch::start(&project, &[]);
    watch.notice("Watching for changes");
    while !watch.next().stdout.contains("up to date") {}
    project.write("art/rock.png", "text");
    watch.notice("Keeping the previous output");
    project.paint("art/rock.png", &noise(24, 24, 9));
    let line = watch.next().stdout;
    assert!(
        line.starts_with("art/rock.png: sprite rock, 1 page (")
            && line.ends_with("s); all errors are fixed"),
        "{line}"
    );

    Run::of(Command::new("sh").args(["-c", &format!("kill -INT {}", watch.child.id())]));
    assert_eq!(watch.child.wait().unwrap().code(), Some(0));
    project.assert_equals_clean_build();
}

#[test]
#[ignore = "needs strace"]
fn it_polls_with_a_notice_when_the_watch_limit_is_hit() {
    let project = built_project();
    let refuse = [
        "-D",
        "-f",
        "-o",
        "/dev/null",
        "-e",
        "trace=inotify_add_watch",
        "-e",
        "inject=inotify_add_watch:error=ENOSPC:when=2+",
    ];
    let watch = Watch::of(project.command("strace", &refuse).args([PROGRAM, "watch", "--json"]));
    assert!(watch.notice("will poll").contains("watch limit"));
    watch.next();
    project.paint("art/rock.png", &noise(24, 24, 9));
    assert_eq!(watch.next().built(), [1, 1, 0]);
}

#[test]
#[cfg(unix)]
fn a_change_that_the_watcher_cannot_hear_is_caught_after_the_next_save() {
    let project = built_project();
    fs::create_dir(project.path("unwatched")).unwrap();
    fs::hard_link(project.path("art/tank.png"), project.path("unwatched/tank.png")).unwrap();
    settle();
    let watch = Watch::ready(&project, &["--json"]);
    project.paint("unwatched/tank.png", &noise(24, 24, 8));
    project.paint("art/rock.png", &noise(24, 24, 9));
    while !watch.next().json()["changed"]["sprites"].as_array().unwrap().contains(&json!("tank")) {}
    project.assert_equals_clean_build();
}

#[test]
fn a_log_that_is_being_written_holds_nothing_up() {
    let project = built_project();
    let watch = Watch::ready(&project, &["--json"]);
    let mut log = File::create(project.path("render.log")).unwrap();
    project.paint("art/rock.png", &noise(24, 24, 9));
    // The log is written to for as long as there is no build.
    let built = (0..100).any(|_| {
        log.write_all(b"frame\n").unwrap();
        watch.out.recv_timeout(Duration::from_millis(80)).is_ok()
    });
    assert!(built);
}

#[test]
fn a_folder_counts_again_once_its_cache_tag_is_removed() {
    for flags in BOTH_WAYS {
        let project = built_project();
        project.paint("art/old/new.png", &solid(1, 1, RED));
        project.write("art/old/CACHEDIR.TAG", "");
        let watch = Watch::ready(&project, flags);
        project.remove("art/old/CACHEDIR.TAG");
        watch.until_sprites(&project, 4);
    }
}

#[test]
#[cfg(unix)]
fn a_link_in_the_middle_of_a_chain_may_be_pointed_elsewhere() {
    use std::os::unix::fs::symlink;
    for flags in BOTH_WAYS {
        let project = Project::new(PLAIN);
        let shared = Project::new("");
        for name in ["v1/a.png", "v2/a.png", "v2/b.png"] {
            shared.paint(name, &solid(1, 1, RED));
        }
        symlink("v1", shared.path("latest")).unwrap();
        symlink(shared.path("latest"), project.path("art")).unwrap();
        let watch = Watch::ready(&project, flags);
        symlink("v2", shared.path("next")).unwrap();
        fs::rename(shared.path("next"), shared.path("latest")).unwrap();
        watch.until_sprites(&project, 2);
    }
}

#[test]
fn a_saved_map_gives_what_a_clean_build_would_whatever_was_changed() {
    let project = Project::new("[world.a]\nplacements = 'm.tmx'\n[world.b]\nplacements = '*.tmx'");
    let map = |gids: &str, id: u32| {
        format!(
            r#"<map orientation="orthogonal" width="3" height="1" tilewidth="8" tileheight="8">
<tileset firstgid="1" tilewidth="8" tileheight="8"><image source="t.png"/></tileset>
<layer width="3" height="1"><data encoding="csv">{gids}</data></layer>
<objectgroup><object id="1"/><object id="{id}"/></objectgroup></map>"#
        )
    };
    project.paint("t.png", &noise(24, 8, 1));
    project.write("m.tmx", map("1,1,2", 2));
    let watch = Watch::ready(&project, &["--json"]);
    for (gids, built) in [("2,1,1", [0, 0, 2]), ("2,1,3", [1, 1, 2]), ("3,2,1", [0, 0, 2])] {
        project.write("m.tmx", map(gids, 2));
        assert_eq!(watch.next().built(), built, "{gids}");
        project.assert_equals_clean_build();
    }
    project.write("m.tmx", map("3,2,1", 1));
    watch.next().assert_reports(&["duplicate-object-id"]);
}

#[test]
fn a_saved_sound_is_copied_and_named_as_changed() {
    for flags in BOTH_WAYS {
        let project = Project::new("[[files]]\npath = 'sounds/{id}.ogg'");
        project.write("sounds/jump.ogg", "old");
        let watch = Watch::ready(&project, flags);
        project.write("sounds/jump.tmp", "newer");
        fs::rename(project.path("sounds/jump.tmp"), project.path("sounds/jump.ogg")).unwrap();
        assert_eq!(watch.next().json()["changed"]["files"], json!(["jump"]));
        assert_eq!(project.read(format!("build/{}", project.index().files["jump"])), b"newer");
    }
}
