//! Which Blender is run, and how: a pinned version, a Python's `bpy`, Flatpak, and the CI recipe's script.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use crate::blender::{Studio, TINY, with_each_blender};
use crate::remote_mock::Server;
use crate::support::*;

const UNPINNED: &str = "[[sprites]]\nblend = \"models/a.blend\"";

fn pinned(version: &str) -> String {
    format!(
        "[project]\nblender_version = \"{version}\"\n[[sprites]]\nblend = \"models/{{id}}.blend\"\n{TINY}"
    )
}

/// A project with two models, which is pinned to a version that no Blender has. So its error tells which was found.
fn mismatched(name: &'static str, script: &str) -> Studio {
    let studio = Studio::new(name, script);
    studio.project.manifest(&pinned("9.9.9"));
    studio.project.write("models/a.blend", "BLENDER");
    studio.project.write("models/b.blend", "BLENDER too");
    studio
}

/// Shell lines that answer as a Blender of this release does when it is asked what it is.
fn answering(release: &str) -> String {
    format!(
        r#"echo 'assetc: {{"identity": {{"version": "{release} abc", "release": "{release}", "files": []}}}}'
echo 'assetc: {{"done": null}}'"#
    )
}

/// The usual PATH, after the project's `tools`.
fn path_with_tools(studio: &Studio) -> String {
    format!("{}:{}", studio.project.path("tools").display(), std::env::var("PATH").unwrap())
}

#[test]
#[ignore = "needs Blender"]
fn with_a_pin_a_local_or_remote_hit_needs_no_blender() {
    with_each_blender(&["library", "linked"], |studio| {
        let artist = &studio.project;
        let version = studio.version();
        let server = Server::start();
        let url = &server.url;
        artist.manifest(&pinned(&version));
        let run = Run::of(studio.command(&["build", "--json"]).env("ASSETC_REMOTE_CACHE", url));
        assert_eq!(run.json()["renders"]["built"], 1, "{}", run.stdout);

        let programmer = Project::new(&pinned(&format!("{version} LTS")));
        for folder in ["models", "parts", "textures"] {
            programmer.copy_in(&artist.path(folder), folder);
        }
        let without_blender = |project: &Project| {
            let mut command = project.command(PROGRAM, &["build", "--json", "--deny-warnings"]);
            command.env("ASSETC_BLENDER", "tools/absent");
            command
        };
        let missing = format!("assets.toml:2 no-blender…needs Blender {version}…remote cache");
        Run::of(&mut without_blender(&programmer)).assert_reports(&[&missing]);
        Run::of(without_blender(&programmer).env("ASSETC_REMOTE_CACHE", url)).assert_reports(&[]);
        assert_eq!(programmer.snapshot(), artist.snapshot());

        programmer.remove("build");
        Run::of(&mut without_blender(&programmer)).assert_reports(&[]);
        assert_eq!(programmer.snapshot(), artist.snapshot());

        // A texture behind a library is still followed, and another pin is another render.
        programmer.paint("textures/paint.png", &solid(4, 4, RED));
        Run::of(&mut without_blender(&programmer)).assert_reports(&[&missing]);
        artist.manifest(&pinned("9.9.9"));
        studio.run().assert_reports(&[&format!("wrong-blender…is Blender {version} (")]);
    });
}

#[test]
fn another_version_than_the_pinned_one_is_one_error() {
    let studio = mismatched("blender", &answering("9.9.10"));
    studio.run().assert_reports(&[
        "assets.toml:2 wrong-blender…needs Blender 9.9.9, but…tools/blender` is Blender 9.9.10…`blender_version = \"9.9.10\"`",
    ]);
    mismatched("blender", &answering("9.9.9 Beta"))
        .run()
        .assert_reports(&["wrong-blender…is Blender 9.9.9 Beta…set ASSETC_BLENDER to it)"]);
}

#[test]
fn a_launcher_that_is_switched_to_the_pinned_version_is_believed() {
    let studio = mismatched("blender", "exec \"$0.chosen\"");
    studio.project.remove("models/b.blend");
    studio.tool("blender.chosen", &answering("5.0.0"));
    studio.run().assert_reports(&["wrong-blender"]);
    studio.tool("blender.chosen", &answering("9.9.9"));
    studio.run().assert_reports(&["models/a.blend…did not answer as its script should"]);
}

#[test]
fn a_pin_names_one_release() {
    for value in
        ["\"5.0\"", "5.0", "\"\"", "\"5.0.1.2\"", "\"5.00.1\"", "\"+5.0.1\"", "\"5.1.0 Alpha\""]
    {
        let project = Project::new(&format!("[project]\nblender_version = {value}\n{PLAIN}"));
        project.paint("art/a.png", &solid(1, 1, RED));
        project.fail().assert_reports(&["assets.toml:2 …three numbers…\"5.0.1\""]);
    }
}

/// Writes as much of Blender's modules as the script needs to open a model, which runs the Python in `open`.
fn install_bpy(studio: &Studio, folder: &str, release: &str, open: &str) {
    let module = format!(
        "from types import SimpleNamespace as Space
app = Space(version=(9, 0, 0), version_string='{release}', build_hash=b'abc', binary_path='')
context = Space(preferences=Space(filepaths=Space()))
def open_mainfile(**_):
    {open}
ops = Space(wm=Space(open_mainfile=open_mainfile))"
    );
    studio.project.write(format!("{folder}/bpy/__init__.py"), module);
    studio.project.write(format!("{folder}/mathutils.py"), "Matrix = Vector = None");
}

#[test]
#[ignore = "needs Python"]
fn a_python_finds_the_users_own_bpy_and_nothing_of_the_projects() {
    let studio = mismatched("python", "exec python3 \"$@\"");
    let project = &studio.project;
    project.manifest(UNPINNED);
    let home = tempfile::tempdir().unwrap();
    let mut ask = project.command("python3", &["-m", "site", "--user-site"]);
    let user_site = Run::of(ask.env("PYTHONUSERBASE", home.path())).stdout;
    install_bpy(&studio, user_site.trim(), "4.5.3 LTS", "raise RuntimeError");
    let trap = format!("open({:?}, 'w')", project.path("trap"));
    for folder in [".", "models", "modules"] {
        for module in ["bpy", "json", "nodes", "sitecustomize", "usercustomize"] {
            project.write(format!("{folder}/{module}.py"), &trap);
        }
    }

    let own = format!("{}/own", home.path().display());
    let mut command = studio.command(&["build", "--json"]);
    command.env("PYTHONUSERBASE", home.path()).env("PYTHONPATH", format!(":.:modules:{own}"));
    Run::of(&mut command).assert_reports(&["Blender 4.5.3 LTS cannot open"]);
    install_bpy(&studio, &own, "5.0.0", "raise RuntimeError");
    Run::of(&mut command).assert_reports(&["Blender 5.0.0 cannot open"]);
    Run::of(command.env_remove("PYTHONPATH")).assert_reports(&["Blender 4.5.3 LTS cannot open"]);
    assert!(!project.path("trap").exists());
}

#[test]
fn blender_has_no_standard_input_to_wait_on() {
    let studio = mismatched("blender", "cat; exit 3");
    let mut command = studio.command(&["build", "--json"]);
    let (never_closed, _writer) = std::io::pipe().unwrap();
    command.stdin(never_closed).env("ASSETC_BLENDER_TIMEOUT", "20");
    Run::of(&mut command).assert_reports(&["blender-failed…exit status: 3"]);
}

#[test]
#[ignore = "needs Python"]
fn a_silent_blender_ends_when_assetc_is_killed() {
    let studio = mismatched("python", "exec python3 \"$@\"");
    let project = &studio.project;
    let slow_to_open = format!(
        "import fcntl, pathlib, time
    project = pathlib.Path({:?})
    lock = open(project / 'assets.toml')
    fcntl.flock(lock, fcntl.LOCK_EX)
    (project / 'opening').touch()
    time.sleep(30)
    (project / 'survived').touch()",
        project.path("")
    );
    install_bpy(&studio, "own", "9.9.9", &slow_to_open);
    let scratch = tempfile::tempdir().unwrap();
    let mut command = studio.command(&["build"]);
    command.env("PYTHONPATH", project.path("own")).env("TMPDIR", scratch.path());
    let mut assetc = command.stdout(Stdio::null()).spawn().unwrap();
    while !project.path("opening").exists() {
        assert_eq!(assetc.try_wait().unwrap(), None);
        settle();
    }
    assetc.kill().unwrap();
    assetc.wait().unwrap();
    // The lock is free once the script has ended.
    File::open(project.path("assets.toml")).unwrap().lock().unwrap();
    assert!(!project.path("survived").exists());
}

/// Lays out an update of Flatpak's Blender, as `flatpak install` does.
#[cfg(target_os = "linux")]
fn deploy_flatpak(studio: &Studio, installation: &str, commit: &str) {
    let project = &studio.project;
    let app = "app/org.blender.Blender/current";
    let launcher = "export/bin/org.blender.Blender";
    project.write(format!("{installation}/{app}/{commit}/{launcher}"), "#!/bin/sh\n");
    let links = [
        (commit.to_owned(), format!("{app}/active")),
        (format!("../../{app}/active/{launcher}"), "exports/bin/org.blender.Blender".to_owned()),
    ];
    for (target, link) in links {
        let link = project.path(installation).join(link);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        let _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(target, link).unwrap();
    }
}

/// A command that finds no program but those in `tools`, and Flatpak's apps in the project's `home` and `system`.
#[cfg(target_os = "linux")]
fn with_only_flatpak(studio: &Studio, arguments: &[&str]) -> Command {
    let project = &studio.project;
    let mut command = project.command(PROGRAM, arguments);
    command.env_clear().env("TMPDIR", std::env::temp_dir());
    command.env("PATH", project.path("tools")).env("HOME", project.path("home"));
    command.env("FLATPAK_SYSTEM_DIR", project.path("system"));
    command
}

#[cfg(target_os = "linux")]
#[test]
fn flatpaks_blender_is_found_and_is_given_the_folders_that_it_needs() {
    for installation in ["system", "home/.local/share/flatpak"] {
        let studio = mismatched("flatpak", &answering("5.0.0"));
        let project = &studio.project;
        let build = || Run::of(&mut with_only_flatpak(&studio, &["build", "--json"]));
        build().assert_reports(&["no-blender"]);
        deploy_flatpak(&studio, installation, "first");
        build().assert_reports(&["wrong-blender…org.blender.Blender` is Blender 5.0.0"]);

        // After an update it is asked again, and is then started on a model.
        project.remove("models");
        project.write("a:b/a.blend", "BLENDER");
        project.manifest(&UNPINNED.replace("models/", "a:b/"));
        let record = r#"printf '%s\n' "$@" >"$0.arguments""#;
        studio.tool("flatpak", &format!("{record}\n{}", answering("9.9.9")));
        deploy_flatpak(&studio, installation, "second");
        build().assert_reports(&["a:b/a.blend…did not answer as its script should"]);
        let arguments = String::from_utf8(project.read("tools/flatpak.arguments")).unwrap();
        let scratch = arguments.lines().last().unwrap().strip_suffix("/task.json").unwrap();
        let expected = format!(
            "run\n--die-with-parent\n--filesystem={scratch}\n--filesystem={}a\\:b:ro\n\
             --env=TMPDIR={scratch}\norg.blender.Blender\n--background\n",
            project.path("").display()
        );
        assert!(arguments.starts_with(&expected), "{arguments}");

        project.remove("assets.toml");
        assert_eq!(Run::of(&mut with_only_flatpak(&studio, &["init"])).code, 0);
        let manifest = String::from_utf8(project.read("assets.toml")).unwrap();
        assert!(manifest.contains("\nblend = "), "{manifest}");
    }
}

#[test]
#[ignore = "needs tar and xz"]
fn the_ci_recipes_script_downloads_the_pinned_blender_once() {
    let studio = mismatched("curl", "exit 22");
    let project = &studio.project;
    studio.tool("blender-9.9.9-linux-x64/blender", &answering("9.9.8"));
    studio.tool("apt-get", "");
    studio.tool("sudo", "exec \"$@\"");
    fs::create_dir(project.path("ci")).unwrap();
    let script = project.path("ci/blender.sh");
    let recipe = format!("{REPOSITORY}/docs/recipes/blender.sh");
    assert_eq!(Run::of(Command::new("cp").arg(recipe).arg(script)).code, 0);
    let mut command = project.command(PROGRAM, &["build", "--json"]);
    command.env("ASSETC_BLENDER", "ci/blender.sh").env("PATH", path_with_tools(&studio));
    command.env("XDG_CACHE_HOME", project.path("cache"));
    Run::of(&mut command).assert_reports(&["blender-failed…exit status: 22"]);

    studio.tool(
        "curl",
        r#"echo "$6" >>"$0.addresses"; tar -cJf "$5" -C "$(dirname "$0")" blender-9.9.9-linux-x64"#,
    );
    for _ in 0..2 {
        project.remove(".assetc");
        Run::of(&mut command).assert_reports(&["wrong-blender…is Blender 9.9.8"]);
    }
    assert_eq!(
        String::from_utf8(project.read("tools/curl.addresses")).unwrap(),
        "https://download.blender.org/release/Blender9.9/blender-9.9.9-linux-x64.tar.xz\n"
    );

    project.manifest(UNPINNED);
    project.remove(".assetc");
    Run::of(&mut command).assert_reports(&["blender-failed…set blender_version"]);
}
