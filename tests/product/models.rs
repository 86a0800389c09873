//! What goes wrong with models before anything is rendered. Shell scripts stand in for Blender.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::blender::Studio;
use crate::support::*;

fn studio(script: &str) -> Studio {
    let studio = Studio::new("blender", script);
    studio.project.write("models/sphere.blend", "BLENDER");
    studio
}

fn signal(name: &str, process: &str) -> bool {
    Run::of(Command::new("sh").args(["-c", &format!("kill -{name} {process}")])).code == 0
}

#[test]
fn a_missing_blender_is_one_error_and_the_projects_own_is_never_run() {
    let studio = studio("");
    studio.project.write("models/cube.blend", "BLENDER");
    studio.project.manifest("[[sprites]]\nblend = \"models/{id}.blend\"");
    let mut command = studio.command(&["build", "--json"]);
    Run::of(command.env("ASSETC_BLENDER", "tools/absent"))
        .assert_reports(&["models/cube.blend…no-blender…`tools/absent`…install Blender"]);
    Run::of(command.env("ASSETC_BLENDER", "blender").env("PATH", "tools"))
        .assert_reports(&["no-blender"]);
    assert!(studio.starts().is_empty());
}

#[test]
fn a_failing_blender_is_quoted() {
    let run = studio("echo 'libGL is absent' >&2; exit 3").run();
    run.assert_reports(&["models/sphere.blend…blender-failed…exit status: 3…libGL is absent"]);
    studio("exit 0").run().assert_reports(&["blender-failed…ended before it was done"]);
}

#[test]
fn a_hanging_blender_is_killed_however_much_it_prints() {
    let studio = studio("while :; do echo waiting; sleep 0.1; done");
    let run = Run::of(studio.command(&["build", "--json"]).env("ASSETC_BLENDER_TIMEOUT", "1"));
    run.assert_reports(&["models/sphere.blend…blender-hung…for 1 s…ASSETC_BLENDER_TIMEOUT"]);
    assert!(!signal("0", &studio.starts()[0]));
}

#[test]
fn an_interrupted_watch_kills_blender() {
    let (studio, began) = (studio("exec sleep 60"), Instant::now());
    let mut watch = studio.command(&["watch"]).stderr(Stdio::null()).spawn().unwrap();
    while studio.starts().is_empty() && began.elapsed() < Duration::from_secs(20) {
        settle();
    }
    assert!(signal("INT", &watch.id().to_string()));
    watch.wait().unwrap();
    assert!(began.elapsed() < Duration::from_secs(30) && !signal("0", &studio.starts()[0]));
}

#[test]
fn the_version_is_asked_again_only_when_the_binary_behind_a_wrapper_changes() {
    let studio = studio(
        r#"echo "assetc: {\"identity\": {\"version\": \"9\", \"release\": \"9\", \"files\": [\"$0.real\"]}}"; echo 'assetc: {"done": null}'"#,
    );
    studio.project.write("models/sphere.blend", "version https://git-lfs.github.com/spec/v1\n");
    for (binary, starts) in [(Some("old"), 1), (None, 1), (Some("newer"), 2), (None, 2)] {
        binary.inspect(|binary| studio.project.write("tools/blender.real", binary));
        studio.run().assert_reports(&["models/sphere.blend…lfs-pointer"]);
        assert_eq!(studio.starts().len(), starts);
    }
}

#[test]
fn keys_that_could_have_no_effect_are_refused() {
    let project = Project::new(&format!(
        "{PLAIN}directions = 8\n[sprite.a]\nsize = 8\nframes = [3, 1]\n\
         [[sprites]]\ncolor = \"art/a.png\"\nblend = \"a.blend\"\nblender = \"./mine\""
    ));
    project.paint("art/a.png", &solid(1, 1, RED));
    project.fail().assert_reports(&[
        ":3 …`directions` is for models",
        ":6 …`frames` must be a first and a last frame",
        ":8 …both `color` and `blend`",
        ":10 …unknown key `blender`",
    ]);
}
