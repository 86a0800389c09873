//! `[[files]]`: sounds, fonts and data that are copied as they are.

use crate::support::*;

const SOUNDS: &str = "[[files]]\npath = 'sounds/{id}.ogg'\nexclude = 'sounds/old'\n";

fn sounds(manifest: &str) -> Project {
    let project = Project::new(&format!("{manifest}\n{SOUNDS}"));
    project.write("sounds/jump.ogg", "jump");
    project.write("sounds/Forest/wind 2.OGG", "wind");
    project.write("sounds/old/beep.ogg", "beep");
    project
}

fn copied(project: &Project, id: &str) -> Vec<u8> {
    project.read(format!("build/{}", project.index().files[id]))
}

#[test]
fn files_are_copied_under_hashed_names_and_follow_their_sources() {
    let project = sounds("[[files]]\npath = 'LICENSE'\nprefix = 'text/'");
    project.write("LICENSE", "");
    project.build();
    let index = project.index();
    assert_eq!(Vec::from_iter(index.files.keys()), ["Forest/wind 2", "jump", "text/LICENSE"]);
    assert_eq!(index.files["jump"], format!("jump.{:.16}.ogg", blake3::hash(b"jump").to_string()));
    assert_eq!(
        [copied(&project, "Forest/wind 2"), copied(&project, "text/LICENSE")],
        [&b"wind"[..], b""]
    );
    assert_eq!(project.line("package --to old.zip").code, 0);

    settle();
    project.build();
    project.write("sounds/jump.ogg", "JUMP");
    project.write("sounds/land.ogg", "land");
    project.remove("sounds/Forest");
    project.build();
    assert_eq!(copied(&project, "jump"), b"JUMP");
    project.assert_equals_clean_build();

    assert_eq!(project.line("package --to new.zip").code, 0);
    assert_eq!(project.line("package --verify new.zip").code, 0);
    assert_eq!(
        project.line("diff old.zip new.zip --json").json()["files"],
        serde_json::json!({"added": ["land"], "removed": ["Forest/wind 2"], "changed": {"jump": ["content"]}})
    );
    assert_eq!(project.line("report --json").json()["files"][0]["bytes"], 4);
}

#[test]
fn a_file_counts_toward_the_budget_and_stays_out_of_the_cache() {
    let project = sounds("");
    project.write("sounds/theme.ogg", noise(512, 512, 1).into_raw());
    project.build();
    let cached = files_under(&project.path(".assetc"));
    assert!(
        cached
            .iter()
            .all(|file| project.path(".assetc").join(file).metadata().unwrap().len() < 100_000)
    );
    project.manifest(&format!("{SOUNDS}[profile.default.budget]\nbytes = '1 MiB'"));
    project.fail().assert_reports(&["over-budget"]);
}

#[test]
fn a_bad_rule_says_what_to_fix() {
    let project = sounds("[[files]]\npath = 'music/{id}.mp3'\n[[files]]\nprefix = 'a'");
    project.write("music/jump.mp3", "tune");
    project.fail().assert_reports(&[
        ":3 missing-key…`path`",
        ":6 duplicate-id…`music/jump.mp3` and `sounds/jump.ogg`…`prefix`",
    ]);
    project.manifest("[[files]]\npath = 'sounds/{id}.og'");
    project.fail().assert_reports(&["no-match…did you mean `sounds/{id}."]);

    project.write("data/index.json", "{}");
    project.manifest("project.file_names = 'fixed'\n[[files]]\npath = 'data/{id}.json'");
    project.fail().assert_reports(&["data/index.json…another file named `index.json`"]);
    project.manifest(&format!("project.out = 'sounds'\n{SOUNDS}"));
    project.fail().assert_reports(&["bad-output…holds sources"]);
}
