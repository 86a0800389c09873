//! The files that tell Godot how to import the output. `tests/engines` runs the engine itself.

use crate::support::*;

const SIDECAR: &str = "build/main-0.material.png.import";
/// As Godot 4 leaves it after a default import, with mipmaps turned on by the user.
const IMPORTED: &str = "[remap]\n\nimporter=\"texture\"\nuid=\"uid://b1\"\n\n[deps]\n\n\
    source_file=\"res://a.png\"\ndest_files=[\"res://a.ctex\"]\n\n[params]\n\ncompress/mode=2\n\
    mipmaps/generate=true\nprocess/fix_alpha_border=true\ndetect_3d/compress_to=1\n";

fn project(file_names: &str, exports: &str) -> Project {
    let project = Project::new(&format!(
        "{PLAIN}shininess = 1\n[project]\nfile_names = '{file_names}'\n\
         [world.yard]\nobjects = [{{ sprite = 'a', x = 0, y = 0 }}]\n\
         [profile.default]\nexports = [{exports}]"
    ));
    project.paint("art/a.png", &solid(2, 2, RED));
    project
}

fn sidecars(project: &Project) -> Vec<String> {
    let names = project.snapshot().into_keys();
    names.filter(|name| name.ends_with(".import") || name.ends_with(".remap")).collect()
}

#[test]
fn only_the_godot_exports_have_sidecars() {
    for (export, last) in [
        ("'phaser'", None),
        ("'godot3'", Some("yard.world.remap")),
        ("'godot4'", Some("material.glsl.import")),
    ] {
        let project = project("fixed", export);
        project.build();
        let wanted = last.map(|last| vec!["main-0.material.png.import", "main-0.png.import", last]);
        assert_eq!(sidecars(&project), wanted.unwrap_or_default());
    }
}

#[test]
fn a_build_changes_only_its_own_settings_in_a_file_that_godot_wrote() {
    for line_end in ["\n", "\r\n"] {
        let project = project("fixed", "'godot4'");
        project.write(SIDECAR, IMPORTED.replace('\n', line_end));
        project.build();
        let text = String::from_utf8(project.read(SIDECAR)).unwrap();
        let (remap, params) = text.split_once("[params]").unwrap();
        assert!(remap.contains("uid=\"uid://b1\"\n"), "{text}");
        let mut params = Vec::from_iter(params.split_whitespace());
        params.sort();
        assert_eq!(
            params,
            [
                "compress/mode=0",
                "compress/normal_map=2",
                "detect_3d/compress_to=0",
                "mipmaps/generate=true",
                "process/fix_alpha_border=false",
                "process/premult_alpha=false",
                "process/size_limit=0",
                "roughness/mode=1",
            ]
        );

        let edited = text.replace("uid://b1", "uid://c2").replace('\n', line_end);
        project.write(SIDECAR, &edited);
        assert_eq!(project.build().json()["written"], serde_json::json!([]));
        assert_eq!(project.read(SIDECAR), edited.as_bytes());
    }
}

#[test]
fn another_importer_is_the_users_choice() {
    let project = project("fixed", "'godot4'");
    let as_image = IMPORTED.replace("\"texture\"", "\"image\"");
    for text in ["[remap]\n\nimporter=\"keep\"\n", "[remap]\n\nimporter=\"skip\"\n", &as_image] {
        project.write(SIDECAR, text);
        project.build();
        assert_eq!(project.read(SIDECAR), text.as_bytes());
    }
}

#[test]
fn a_sidecar_goes_with_its_page() {
    let project = project("hashed", "'godot3', 'godot4'");
    project.build();
    let page = project.index().atlases["main"].pages[0].color.clone();
    project.write(format!("build/{page}.import"), IMPORTED);
    project.paint("art/a.png", &solid(3, 3, BLUE));
    project.build();
    assert_eq!(sidecars(&project).len(), 4);
    project.assert_equals_clean_build();
}

#[test]
fn godots_edits_are_not_packaged_and_are_no_difference() {
    let project = project("fixed", "'godot4'");
    assert_eq!(project.line("package --profile default --to a.zip").code, 0);
    project.write(SIDECAR, IMPORTED);
    assert_eq!(project.line("package --profile default --to b.zip").code, 0);
    assert!(String::from_utf8(project.read(SIDECAR)).unwrap().contains("mode=0\nmipmaps"));
    assert!(project.read("a.zip") == project.read("b.zip"));
    assert_eq!(project.line("package --verify b.zip").code, 0);
    assert_eq!(project.line("diff --json a.zip build").json()["same"], true);
}

#[test]
fn an_animation_that_would_repeat_for_hours_loops() {
    let project = Project::new(
        "[[sprites]]\ncolor = 'art/{id}.aseprite'\n[profile.default]\nexports = ['godot4']",
    );
    // The tag's repeat count is twelve bytes before its name and the name's length.
    let mut file = crate::aseprite::with_tags(2, 1);
    let at = file.windows(5).position(|bytes| bytes == b"\x03\0all").unwrap() - 12;
    for (repeat, frames, loops) in [(50_000u16, 100_000, false), (50_001, 2, true)] {
        file[at..at + 2].copy_from_slice(&repeat.to_le_bytes());
        project.write("art/a.aseprite", &file);
        project.run(&["build"]);
        let text = String::from_utf8(project.read("build/godot4-animations.tres")).unwrap();
        let line = text.lines().find(|line| line.contains("&\"a/all\"")).unwrap();
        assert_eq!(line.matches("SubResource").count(), frames);
        assert!(line.contains(&format!("\"loop\": {loops}")));
    }
}
