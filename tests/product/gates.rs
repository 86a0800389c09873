//! What CI and other build systems lean on: budgets, annotations, depfiles and build scripts.

use crate::support::*;

#[test]
fn a_budget_fails_the_build_one_byte_past_it_and_keeps_the_last_output() {
    let project = Project::new(PLAIN);
    let manifest = |budget: &str| {
        project.manifest(&format!("{PLAIN}shininess = 0.5\n[atlas.main]\nmax_size = 32\n[profile.default.budget]\n{budget}"))
    };
    (0..2).for_each(|seed| project.paint(&format!("art/{seed}.png"), &noise(30, 30, seed)));
    manifest("pages = 2\ngpu_memory = '16 KiB'");
    project.build();
    let before = project.snapshot();
    let bytes: usize = before.keys().map(|name| project.read(format!("build/{name}")).len()).sum();
    manifest(&format!("bytes = {bytes}"));
    project.build();
    manifest(&format!("pages = 1\ngpu_memory = 16383\nbytes = {}", bytes - 1));
    project.fail().assert_reports(&[
        ":7 over-budget…2 pages…1 page",
        ":8 …16,384 bytes…16,383",
        ":9 …files take",
    ]);
    project.paint("art/0.png", &noise(30, 30, 9));
    assert_eq!(project.line("package --to a.zip").code, 1);
    assert_eq!(
        (project.line("build").code, project.line("report").code, project.snapshot()),
        (1, 0, before)
    );
}

#[test]
fn on_github_each_diagnostic_is_also_an_annotation_with_its_text_kept_as_text() {
    let project = Project::new("");
    project.write("game, 2/assets.toml", "[project]\n\"a%\\n::error::b\" = 1");
    let mut check =
        project.command(PROGRAM, &["check", "--json", "--manifest", "game, 2/assets.toml"]);
    assert!(!Run::of(&mut check).stderr.contains("title="));
    let run =
        Run::of(check.env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", project.path("")));
    let commands: Vec<_> =
        run.stderr.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    let expected = "::error title=assetc unknown-key,file=game%2C 2/assets.toml,line=2::unknown key `a%25%0A::error::b`%0Ahelp: ";
    assert!(
        commands.len() == 1 && commands[0].starts_with(expected) && run.json()["ok"] == false,
        "{commands:?}"
    );
}

#[test]
#[ignore = "needs Make and Ninja"]
fn make_and_ninja_run_the_build_just_when_an_input_changes() {
    let command =
        format!("{PROGRAM} build --depfile assets.d --depfile-target stamp && touch stamp");
    // The first target has the name of the art's folder, and the program is made anew beside it.
    let link = "rm -f game && echo linked | tee game";
    let makefile = format!(
        ".PHONY: art\nart: game\ngame: build/index.json\n\t@{link}\nbuild/index.json: stamp ;\n\
         stamp:\n\t{command}\n-include assets.d\n"
    );
    let ninja = format!(
        "builddir = .ninja\nrule assets\n  command = {command}\n  depfile = assets.d\n\
         build stamp: assets\nbuild art: phony stamp\n"
    );
    for (tool, file, text) in [("make", "Makefile", makefile), ("ninja", "build.ninja", ninja)] {
        let project = Project::new(&format!("{PLAIN}[world.w]\nplacements = 'levels/*.csv'"));
        project.write(file, text);
        project.write("levels/a.csv", "sprite,x,y");
        let paint =
            |name: &str, seed| project.paint(&format!("art/{name}.png"), &noise(2, 2, seed));
        paint("deep/a b#$é:c", 0);
        let runs = || {
            settle();
            let run = Run::of(&mut project.command(tool, &[]));
            assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
            settle();
            // A new file in the project's folder costs one build with nothing to do, and no link.
            if run.stdout.contains("linked") {
                assert!(!Run::of(&mut project.command(tool, &[])).stdout.contains("linked"));
                settle();
            }
            run.stdout.contains(" cached")
        };
        assert_eq!([runs(), runs()], [true, false], "{tool}");
        let changes: [&dyn Fn(); 4] = [
            &|| paint("deep/a b#$é:c", 1),
            &|| paint("deep/new", 2),
            &|| project.remove("art/deep/new.png"),
            &|| project.write("levels/a.csv", "sprite,x,y\n"),
        ];
        for change in changes {
            change();
            assert_eq!([runs(), runs()], [true, false], "{tool}");
        }
        // What neither can be told of makes them build every time, which is slow and right.
        paint("what; (100%)", 3);
        assert_eq!([runs(), runs()], [true, true], "{tool}");
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs Make"]
fn make_rebuilds_a_target_however_it_is_spelt() {
    let stamp = "--depfile-target $@ && touch $@";
    for (out, target, flags) in [
        ("build", "$(CURDIR)/stamp", stamp),
        ("build", "../stamp", stamp),
        ("build", "link/stamp", stamp),
        ("build", "build/index.json", ""),
        ("../out", "../out/index.json", ""),
        ("link/out", "link/out/index.json", ""),
        ("build", "$(CURDIR)/other/index.json", "--out $(CURDIR)/other"),
    ] {
        let home = Project::new("");
        home.write("game/assets.toml", format!("[project]\nout = '{out}'\n{PLAIN}"));
        home.write("elsewhere/notes", "");
        std::os::unix::fs::symlink("../elsewhere", home.path("game/link")).unwrap();
        let recipe =
            format!("{target}:\n\t{PROGRAM} build --depfile assets.d {flags}\n-include assets.d\n");
        home.write("game/Makefile", recipe);
        let runs = || {
            let run = Run::of(&mut home.command("make", &["-C", "game"]));
            assert_eq!(run.code, 0, "{target}: {}", run.stderr);
            settle();
            run.stdout.contains(" cached")
        };
        for seed in 0..2 {
            home.paint("game/art/a.png", &noise(2, 2, seed));
            settle();
            assert_eq!([runs(), runs()], [true, false], "{target}");
        }
    }
}

#[test]
fn a_target_that_a_depfile_cannot_name_is_refused() {
    let project = Project::new("");
    let run = project.line("build --json --depfile a.d --depfile-target a;b");
    run.assert_reports(&["bad-path…a;b…`--depfile-target`"]);
}

#[test]
#[cfg(unix)]
#[ignore = "needs Cargo, and minutes the first time"]
fn a_build_script_makes_ids_and_runs_again_when_the_art_changes() {
    let layer = "ao = { file = 'shade/{id}.png', default = 1 }";
    let project = Project::new(&format!("{PLAIN}{layer}\n[profile.default]\nexports = ['rust']"));
    let dependency = format!(
        "assetc = {{ path = {REPOSITORY:?}, default-features = false, features = ['build'] }}"
    );
    project.write("Cargo.toml", format!("[package]\nname = 'game'\nedition = '2024'\n[build-dependencies]\n{dependency}\n[workspace]"));
    project.write("Cargo.lock", std::fs::read(format!("{REPOSITORY}/Cargo.lock")).unwrap());
    project.write(
        "build.rs",
        "fn main() { assetc::build::for_cargo(assetc::build::Options::new(\"assets.toml\")); }",
    );
    project.write("src/main.rs", r#"include!(concat!(env!("ASSETC_OUT"), "/ids.rs")); fn main() { println!("{} of {}", SpriteId::RIG.as_str(), SpriteId::all().len()); }"#);
    project.paint("art/rig.png", &solid(2, 2, RED));
    for (folder, count) in [("three", 3), ("four", 4)] {
        for name in &["rig", "a", "b", "c"][..count] {
            project.paint(&format!("old/{folder}/{name}.png"), &solid(2, 2, RED));
        }
    }
    // As usual, the project's folder holds Cargo's, which changes with every run.
    let target = format!("{}/build-script", env!("CARGO_TARGET_TMPDIR"));
    std::fs::create_dir_all(&target).unwrap();
    std::os::unix::fs::symlink(&target, project.path("target")).unwrap();
    let run = || {
        Run::of(
            project.command(env!("CARGO"), &["run", "--offline"]).env("CARGO_TARGET_DIR", &target),
        )
    };
    let first = run();
    assert_eq!(first.stdout, "rig of 1\n", "{}", first.stderr);
    assert!(!run().stderr.contains("Compiling") && !project.path(".assetc").exists());
    project.paint("art/new/tank.png", &solid(2, 2, BLUE));
    assert_eq!(run().stdout, "rig of 2\n");
    project.write("shade/rig.png", "broken");
    assert!(run().stderr.contains("shade/rig.png"));
    project.remove("shade");
    assert_eq!(run().stdout, "rig of 2\n");

    // These folders and their files are older than the last run.
    let rename = |from, to| std::fs::rename(project.path(from), project.path(to)).unwrap();
    rename("art", "old/two");
    rename("old/three", "art");
    assert_eq!(run().stdout, "rig of 3\n");
    project.remove("art");
    for (folder, expected) in [("old/two", "rig of 2\n"), ("old/four", "rig of 4\n")] {
        std::os::unix::fs::symlink(folder, project.path("link")).unwrap();
        rename("link", "art");
        assert_eq!(run().stdout, expected);
    }
    assert!(!run().stderr.contains("Compiling"));

    project.write("art/rig.png", "broken");
    assert!(run().stderr.contains("art/rig.png"));
    project.remove("art/rig.png");
    assert!(run().stderr.contains("named `RIG` found"));
}
