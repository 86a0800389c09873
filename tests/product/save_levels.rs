//! The commands that change and show the levels of several worlds, and `previous_names`.

use serde_json::json;

use crate::support::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const MANIFEST: &str = "[[sprites]]\ncolor = 'art/{id}.png'\npivot = [0, 1]\n[world.'{id}']\nplacements = '{id}.tmx'\n";

/// A map of two cells and a row of objects, each of which is an id, a class and an x.
fn map(cells: &str, objects: &[(u32, &str, u32)]) -> String {
    let size = "tilewidth='4' tileheight='4'";
    let objects = objects.iter().map(|(id, class, x)| {
        format!("<object id='{id}' type='{class}' x='{x}' y='0' width='4' height='4'/>")
    });
    format!(
        "<map orientation='orthogonal' width='2' height='1' {size}><tileset firstgid='1' {size}>\
         <tile id='0'><image source='art/red.png'/></tile></tileset>\
         <layer name='ground' width='2' height='1'><data encoding='csv'>{cells}</data></layer>\
         <objectgroup name='things'>{}</objectgroup></map>",
        String::from_iter(objects)
    )
}

fn two_maps() -> Project {
    let project = Project::new(MANIFEST);
    project.paint("art/red.png", &solid(4, 4, RED));
    project.paint("art/blue.png", &solid(4, 4, BLUE));
    project.write("w.tmx", map("1,1", &[(1, "coin", 0), (2, "door", 4)]));
    project.write("cave.tmx", map("1,0", &[]));
    project.build();
    project
}

fn render(project: &Project, world: &str) -> [[u8; 4]; 2] {
    let run = project.line(&format!("world render {world} --save s --box 0,0,8,4 --to a.png"));
    assert_eq!(run.code, 0, "{}", run.stderr);
    let picture = image::open(project.path("a.png")).unwrap().into_rgba8();
    [1, 6].map(|x| picture.get_pixel(x, 2).0)
}

#[test]
fn one_edit_changes_cells_values_and_two_worlds_and_render_shows_it() {
    let project = two_maps();
    let run = project.edit(
        r#"{"op":"tile","layer":"ground","column":0,"row":0,"sprite":null}
{"op":"insert","sprite":"red","x":50,"y":50}
{"op":"set","id":"2305843009213693952","sprite":"blue"}
{"op":"transfer","id":"2305843009213693952","world":"cave","x":4,"y":4}
{"op":"value","key":"gold","value":120}
{"op":"world","name":"cave"}
{"op":"tile","layer":"ground","column":0,"row":0,"sprite":"blue"}"#,
    );
    assert_eq!(run.json()["edits"], 7, "{}", run.stdout);
    assert_eq!([render(&project, "w"), render(&project, "cave")], [[[0; 4], RED], [BLUE; 2]]);
    let stats = project.line("world stats w --json --save s").json();
    assert_eq!((&stats["objects"], &stats["values"]), (&json!(2), &json!({"gold": 120})));
}

#[test]
fn each_bad_edit_of_a_level_is_named() {
    let project = two_maps();
    let lines = r#"{"op":"tile","layer":"ground","column":0,"row":0}
{"op":"tile","layer":"grund","column":0,"row":0,"sprite":null}
{"op":"tile","layer":"ground","column":0,"row":0,"sprite":"bleu"}
{"op":"tile","layer":"things","column":0,"row":0,"sprite":null}
{"op":"value","key":"gold"}
{"op":"world","name":"cav"}
{"op":"transfer","id":7,"world":"cave","x":0,"y":0}
{"op":"set","id":7,"sprite":null}"#;
    project.edit(lines).assert_reports(&[
        "input:1 …`sprite`",
        "input:2 …`ground`?",
        "input:3 unknown-sprite…`blue`?",
        "input:4 …`things`",
        "input:5 …`value`",
        "input:6 …`cave`?",
        "input:7 unknown-object",
        "input:8 …null",
    ]);
    assert!(!project.path("s").exists());
}

#[test]
fn diff_names_what_a_patch_would_orphan_or_rename() {
    let project = two_maps();
    project.copy_in(&project.path("build"), "old");
    project.write("w.tmx", map("1,0", &[(2, "door", 4)]).replace("ground", "earth"));
    std::fs::rename(project.path("cave.tmx"), project.path("mine.tmx")).unwrap();
    project.build();
    let text = project.line("diff old build").stdout;
    let (worlds, orphans) = text.split_once("would be orphaned").unwrap();
    assert!(worlds.contains("saves take it to be `mine` now"), "{text}");
    let lines =
        Vec::from_iter(orphans.trim().lines().map(|line| line.split(" (id").next().unwrap()));
    assert_eq!(lines, ["w: layer w/ground", "  w: coin at 0,0 in w.tmx"]);
}

#[test]
fn a_previous_name_must_mean_one_thing() {
    let project = two_maps();
    let tables = "[world.cave]\nprevious_names = ['w']\n[sprite.red]\nprevious_names = ['blue', 'old']\n\
                  [sprite.blue]\nprevious_names = 'old'\n[sprite.'b*']\nprevious_names = 'any'\n";
    project.manifest(&format!("{MANIFEST}{tables}"));
    project.fail().assert_reports(&[
        "assets.toml:7 duplicate-id…still a world `w`",
        "assets.toml:9 duplicate-id…still a sprite `blue`",
        "assets.toml:9 duplicate-id…also a previous name of `blue`",
        "assets.toml:13 bad-value…not one sprite",
    ]);
}
