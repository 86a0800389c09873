//! The stored formats, held to a fixture that a build of format 1 wrote.

use std::path::{Path, PathBuf};

use assetc::index::{Error, Index};
use assetc::world::{RUNTIME_IDS, Rect, Save, Value, World};

use crate::support::*;

pub fn fixture(part: &str) -> PathBuf {
    Path::new(REPOSITORY).join("tests/data/format-1").join(part)
}

#[test]
fn an_output_of_format_1_opens_whole() {
    let index = Index::open(fixture("output")).unwrap();
    assert_eq!(
        (index.sprites["crate"].frame_width, index.material.field("emission").unwrap().bits),
        (40, 4)
    );
    let world = World::open(fixture("output").join(&index.worlds["yard"].file)).unwrap();
    world.verify().unwrap();
    assert_eq!(
        (world.len(), world.project().unwrap(), world.name().unwrap()),
        (6, "fixture", "yard")
    );
    assert_eq!(world.get(2).unwrap().unwrap().bounds(), Rect::new(-10.0, 20.0, 30.0, 60.0));
    let gate = world.get(1).unwrap().unwrap();
    let gate = gate.details().unwrap();
    assert_eq!(
        (gate.name, gate.points.len(), gate.property("uses")),
        ("gate", 3, Some(&Value::Int(3)))
    );
}

/// This also holds derived ids and texels to one result on every machine.
#[test]
fn a_manifest_of_format_1_gives_the_same_world_and_the_same_texels() {
    let (project, stored) = (Project::new(""), Project::new(""));
    project.copy_in(&fixture("source"), "");
    project.build();
    stored.copy_in(&fixture("output"), "build");
    let objects = |project: &Project| project.line("world export yard --format jsonl").stdout;
    assert_eq!(objects(&project).lines().count(), 6);
    assert_eq!(objects(&project), objects(&stored));
    let (ours, theirs) = (project.output(), stored.output());
    assert!(
        ours.color("crate") == theirs.color("crate")
            && ours.material("crate") == theirs.material("crate")
    );
}

#[test]
fn a_layout_lock_of_format_1_keeps_its_sprite_in_place() {
    let project = Project::new(
        "[project]\nformat = 1\nlayout_lock = 'assets.lock'\n[[sprites]]\ncolor = 'crate.png'",
    );
    project.paint("crate.png", &noise(4, 4, 0));
    project.write("assets.lock", std::fs::read(fixture("assets.lock")).unwrap());
    project.build();
    let sprite = &project.index().sprites["crate"];
    assert_eq!((sprite.x, sprite.y), (9, 5));
}

#[test]
fn every_kind_of_file_from_a_later_version_says_so() {
    assert!(matches!(Index::from_json(br#"{"format": 2, "sprites": []}"#), Err(Error::Newer(2))));
    let project = Project::new("[project]\nformat = 2\n[sounds]");
    let assert_newer = |line: &str| {
        let known = if line.contains("later.") { 2 } else { 1 };
        let message =
            format!("has format {}, and this version of assetc reads only {known}", known + 1);
        let Run { code, stderr, .. } = project.line(line);
        assert!(code == 1 && stderr.contains(&message), "{stderr}");
        assert!(
            stderr.contains("update assetc") && stderr.matches("error[").count() == 1,
            "{stderr}"
        );
    };
    assert_newer("build");
    project.manifest("[project]\nlayout_lock = 'assets.lock'");
    project.write("assets.lock", r#"{"format": 2, "places": []}"#);
    assert_newer("build");
    project.write("later/index.json", r#"{"format": 2}"#);
    assert_newer("diff later later");

    let [mut world, mut save] =
        ["output/yard.world", "yard.save"].map(|name| std::fs::read(fixture(name)).unwrap());
    project.write("yard.world", &world);
    (world[8], save[63]) = (3, 3);
    project.write("later.world", world);
    project.write("later.save", save);
    assert_newer("world stats later.world");
    assert_newer("world get yard.world 1 --save later.save");
}

#[test]
fn a_save_of_format_1_opens_whole_with_its_own_world_and_with_a_patch() {
    open_save("yard.save", None);
}

/// It is the other save after its migration, with a value.
#[test]
fn a_save_of_format_2_opens_whole_with_its_own_world_and_with_a_patch() {
    open_save("../format-2/yard.save", Some(12.into()));
}

fn open_save(file: &str, gold: Option<Value<'_>>) {
    let project = Project::new("");
    project.copy_in(&fixture("source"), "");
    project.copy_in(&fixture("output"), "build");
    project.write("s", std::fs::read(fixture(file)).unwrap());
    for is_patched in [false, true] {
        let save = Save::open(project.path("s"), project.world("yard"), &project.index()).unwrap();
        assert_eq!(save.value("gold").unwrap(), gold);
        let all: Vec<_> = save.query(Rect::EVERYWHERE).map(Result::unwrap).collect();
        let find = |id| all.iter().find(|object| object.id() == id);
        let (gate, made) = (find(1).unwrap(), find(RUNTIME_IDS.start).unwrap());
        assert_eq!((all.len(), find(2).is_none()), (6 + usize::from(is_patched), true));
        assert_eq!((gate.position(), gate.rotation()), ([300.0, -40.5], 90.0));
        let details = gate.details().unwrap();
        assert_eq!(
            (details.name, details.property("uses"), details.property("key")),
            ("gate", None, Some(&"brass".into()))
        );
        assert_eq!(
            (made.sprite(), made.layer(), made.flip(), made.scale()),
            (Some("crate"), Some("loot"), [true, false], [2.0; 2])
        );

        let manifest = String::from_utf8(project.read("assets.toml")).unwrap();
        project
            .manifest(&(manifest + "\n[[world.yard.objects]]\nsprite = 'crate'\nx = 9\ny = 9\n"));
        project.build();
    }
}
