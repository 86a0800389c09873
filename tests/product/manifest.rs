//! The manifest, and what is said of its errors.

use crate::support::*;

fn project(manifest: &str) -> Project {
    let project = Project::new(manifest);
    ["rig", "fan_1", "fan_2"]
        .iter()
        .for_each(|id| project.paint(&format!("art/{id}.png"), &solid(4, 4, RED)));
    project
}

#[test]
fn one_run_reports_every_error_with_its_line() {
    let project = project(
        r#"[projcet]
[[sprites]]
color = "art/{id}.png"
supersampel = 4
pivto = [0.5, 1.0]
supersample = 0
reflectivity = 1.5
shininess = { fiel = "x.png" }
ao = { file = "art/{id}.png", y = "up" }
emission = 1
padding = 3
[sprite.rgi]
pivot = [nan, 1]
[sprite."fna_*"]
[atlas.main]
trim = "yes"
max_sise = 64
[world.w]
y_axis = "left"
[[world.w.objects]]
sprite = "rigg"
x = inf
y = 0
[[world.w.objects]]
sprite = "rig"
x = 1
properties = { tags = [1] }
[[world.w.objects]]
x = 1
"#,
    );
    project.write("art/bad.png", "text");
    project.fail().assert_reports(&[
        "art/bad.png:null unknown-format",
        ":1 unknown-key…`project`?",
        ":4 unknown-key…`supersample`?",
        ":5 unknown-key…`pivot`?",
        ":6 bad-value…from 1 to 64",
        ":7 bad-value…from 0 to 1",
        ":8 unknown-key…`file`?",
        ":9 unknown-key…`ao` takes no `y`",
        ":10 unknown-key…`[material]`",
        ":11 unknown-key…`[atlas.main]`",
        ":12 unknown-sprite…`rig`?",
        ":13 bad-value…two numbers",
        ":14 unknown-sprite…`fan_*`?",
        ":16 bad-value…true (the default) or false",
        ":17 unknown-key…`max_size`?",
        ":19 bad-value…\"down\" (the default) or \"up\"",
        ":21 unknown-sprite…`rig`?",
        ":22 bad-object…`x` is inf",
        ":27 bad-value…`tags` must be text",
        ":28 missing-key…`y`",
        ":28 bad-object…neither a sprite nor a size",
    ]);
}

#[test]
fn an_error_is_not_reported_again_by_what_follows_from_it() {
    let manifest = "[[sprites]]\ncolour = 'art/{id}.png'\n[sprite.rig]\n[atlas.main]\n[[world.w.objects]]\nsprite = 'rig'\nx = 0\nyy = 0";
    project(manifest).fail().assert_reports(&[":2 unknown-key…`color`?", ":8 unknown-key…`y`?"]);
}

#[test]
fn a_diagnostic_shows_the_file_the_line_its_text_and_a_hint() {
    let run = project(&format!("{PLAIN}pivto = [0, 0] # é\n")).run(&["build"]);
    let expected = "error[unknown-key]: unknown key `pivto`\n --> assets.toml:3:1\n  |\n3 | pivto = [0, 0] # é\n  | ^^^^^\n  |\n  = help: did you mean `pivot`?\n";
    assert!(run.stderr.starts_with(expected), "{}", run.stderr);
    assert_eq!((run.code, &*run.stdout), (1, ""));
}

#[test]
fn syntax_errors_and_wrong_brackets_are_explained() {
    project("[project]\nname = outpost\nout = \"a\n")
        .fail()
        .assert_reports(&[":2 syntax", ":3 syntax"]);
    project("[sprites]\ncolor = 'art/{id}.png'")
        .fail()
        .assert_reports(&[":1 bad-value…`[[sprites]]`"]);
    project("[[sprites]]\ncolor = '/art/{id}.png'")
        .fail()
        .assert_reports(&[":2 bad-path…absolute"]);
    let latin = project("");
    latin.write("assets.toml", b"[project]\nname = 'caf\xE9'");
    latin.fail().assert_reports(&[":2 encoding"]);
}

#[test]
fn a_material_layout_is_checked() {
    let fails = |table: &str, expected: &[&str]| {
        project(&format!("[material]\n{table}")).fail().assert_reports(expected)
    };
    fails("a = ['a:4', 'b:4', 'c:1', 'd:1']", &[":2 bad-material…`c` does not fit"]);
    fails("b = 'translucency'", &[":2 bad-material…two places"]);
    fails(
        "b = ['glow:9', 'a b:1', 'pivot:1']",
        &["from 1 to 8 bits", "cannot name a field", "already has a meaning"],
    );
    fails("g = 'glow'", &[":1 bad-material…half of a normal"]);
}

#[test]
fn a_bom_crlf_utf16_or_backslashes_change_nothing() {
    let manifest = "[project]\nout = \"build/.\"\n[[sprites]]\ncolor = \"art/{id}.png\"\n[[sprites]]\nid = \"x\"\ncolor = \"art/rig.png\"\n\
                    [world.w]\nplacements = [\"art/units/new.csv\"]\n";
    let project = project(manifest);
    project.write("art/units/new.csv", "sprite,x,y\nrig,1,2");
    project.build();
    let expected = project.snapshot();
    let variants = [
        format!("\u{feff}{}", manifest.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{manifest}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        manifest.replace('/', "\\\\").into_bytes(),
        manifest.replace('/', "\\").replace('"', "'").into_bytes(),
        manifest.replace('/', "\\").into_bytes(),
    ];
    for variant in variants {
        project.write("assets.toml", variant);
        project.remove("build");
        project.build();
        assert_eq!(project.snapshot(), expected);
    }
}

#[test]
fn an_id_beats_an_animation_which_beats_globs_and_a_later_glob_beats_an_earlier() {
    let project = project(&format!(
        "{PLAIN}[sprite.fan_2]\npivot = [4, 4]\n[sprite.fan]\npivot = [3, 3]\n[sprite.'r*']\npivot = [1, 1]\n[sprite.'*']\npivot = [2, 2]"
    ));
    project.build();
    assert_eq!(
        ["rig", "fan_1", "fan_2"].map(|id| project.index().sprites[id].pivot[0]),
        [2.0, 3.0, 4.0]
    );
}

#[test]
fn warnings_pass_unless_they_are_denied() {
    let project =
        project(&format!("{PLAIN}reflectivity = 1\n[atlas.mian]\n[material]\na = 'glow'"));
    let denied = project.run(&["build", "--json", "--deny-warnings"]);
    denied.assert_reports(&[":3 unused-layer", ":4 unused-atlas…`main`?"]);
    assert_eq!((denied.code, &denied.json()["diagnostics"][0]["severity"]), (1, &"warning".into()));
    assert!(!project.path("build").exists());
    assert_eq!(project.run(&["build"]).code, 0);
}

#[test]
fn an_empty_manifest_builds_an_empty_index() {
    let project = Project::new("");
    assert_eq!(project.build().built(), [0, 0, 0]);
    assert_eq!(project.index().files().count(), 0);
}

#[test]
fn the_schemas_are_current() {
    for (of, file) in [("manifest", "assets"), ("index", "index")] {
        let committed =
            std::fs::read_to_string(format!("{REPOSITORY}/schema/{file}.schema.json")).unwrap();
        let hint = format!("run `cargo run -- schema {of} > schema/{file}.schema.json`");
        assert!(Project::new("").run(&["schema", of]).stdout == committed, "{hint}");
    }
}

#[test]
fn a_projects_name_is_the_same_however_its_accents_are_spelt() {
    let project = Project::new("[project]\nname = 'cafe\u{301}'\n[world.w]");
    project.build();
    assert_eq!(project.world("w").project().unwrap(), "caf\u{e9}");
}
