//! The pictures of Tiled's tiles, and where Tiled itself draws them.

use image::imageops::crop_imm;
use serde_json::json;

use super::*;
use crate::support::{CLEAR, RED, Run, noise, picture, solid};

fn map(attributes: &str, tileset: &str, objects: &str) -> String {
    format!("<map {attributes}>{tileset}<objectgroup>{objects}</objectgroup></map>")
}

const FLAT: &str = "orientation='orthogonal'";

#[test]
fn tiles_are_cut_from_sheets_and_collections() {
    let (project, sheet) = (samples("a.tmx"), noise(17, 13, 1));
    project.paint("art/sheet.png", &sheet);
    project.paint("art/keyed.png", &picture(2, &[RED, [255, 0, 255, 255]]));
    let tileset = json!({
        "tilewidth": 4, "tileheight": 5, "margin": 1, "spacing": 2, "image": "sheet.png",
        "tiles": [{"id": 5, "animation": [{"tileid": 5, "duration": 80}, {"tileid": 1, "duration": 40}]}],
    });
    project.write("art/sheet.tsj", tileset.to_string());
    let template = json!({"tileset": {"firstgid": 1, "source": "sheet.tsj"}, "object": {"gid": 6}});
    project.write("art/fire.tj", template.to_string());
    let collection = "<tileset firstgid='1' tilewidth='9' tileheight='9'>
        <tile id='0' x='2' y='3' width='6' height='7'><image source='art/sheet.png'/></tile>
        <tile id='4'><image source='art/keyed.png' trans='ff00ff'/></tile></tileset>";
    let placed =
        "<object id='1' template='art/fire.tj'/><object id='2' gid='1'/><object id='3' gid='5'/>";
    project.write("a.tmx", map(FLAT, collection, placed));

    let (found, output) = (objects(&project), project.output());
    assert_eq!(project.ids(), ["keyed", "sheet/1", "sheet/2_3_6x7", "sheet/5"]);
    output.assert_shows("sheet/5", &crop_imm(&sheet, 13, 8, 4, 5).to_image());
    output.assert_shows("sheet/1", &crop_imm(&sheet, 7, 1, 4, 5).to_image());
    output.assert_shows("sheet/2_3_6x7", &crop_imm(&sheet, 2, 3, 6, 7).to_image());
    output.assert_shows("keyed", &picture(2, &[RED, CLEAR]));
    assert_box(&found["2"], [0.0, -7.0, 6.0, 0.0]);
    let frames = json!({
        "editor.id": 1, "editor.frames.count": 2, "editor.frames.0.sprite": "sheet/5",
        "editor.frames.0.ms": 80, "editor.frames.1.sprite": "sheet/1", "editor.frames.1.ms": 40,
    });
    assert_eq!(found["1"]["properties"], frames);
}

#[test]
fn a_picture_that_a_rule_has_is_placed_as_that_rules_sprite() {
    let project = samples("");
    place(&project, "tiled/harbour.tmx", "[[sprites]]\nid = 'fir'\ncolor = 'tiled/pine.png'");
    let pine = &objects(&project)["12"];
    assert_eq!(
        [&pine["sprite"], &pine["x"], &pine["y"]],
        [&json!("fir"), &json!(180.0), &json!(128.0)]
    );
}

#[test]
fn tilesets_and_templates_are_inputs() {
    let project = samples("tiled/harbour.tmx");
    project.build();
    assert_eq!(project.build().built(), [0, 0, 0]);
    replace(&project, "tiled/templates/trigger.tx", r#"width="40""#, r#"width="50""#);
    assert_eq!(project.build().built(), [0, 0, 1]);
    replace(&project, "tiled/props.tsx", r#"value="5""#, r#"value="6""#);
    assert_eq!(objects(&project)["1"]["properties"]["hp"], 6);
    project.assert_equals_clean_build();

    assert_eq!(project.line("build --depfile deps").code, 0);
    for input in ["harbour.tmx", "props.tsx", "trigger.tx", "props.png"] {
        assert!(text(&project, "deps").contains(input), "{input}");
    }
}

const ISOMETRIC: &str =
    "orientation='isometric' width='10' height='8' tilewidth='64' tileheight='32'";
const BLOCK: &str =
    "<tileset firstgid='1' tilewidth='20' tileheight='30'><tileoffset x='3' y='-5'/>
    <image source='block.png' width='20' height='30'/></tileset>";

#[test]
fn an_isometric_map_is_placed_as_it_is_seen() {
    let project = samples("a.tmx");
    project.paint("block.png", &solid(20, 30, RED));
    let placed = "<object id='1' gid='1' x='96' y='32'/><object id='2' width='32' height='32'/>
        <object id='3' width='32' height='32'><ellipse/></object>";
    project.write("a.tmx", map(ISOMETRIC, BLOCK, placed));
    let found = objects(&project);
    // The map's top corner is at x = 256, and a cell is a diamond of 64 by 32.
    assert_box(&found["1"], [313.0, 29.0, 333.0, 59.0]);
    assert_box(&found["2"], [224.0, 0.0, 288.0, 32.0]);
    let reach = 16.0 / 2f64.sqrt();
    assert_box(&found["3"], [256.0 - 2.0 * reach, 16.0 - reach, 256.0 + 2.0 * reach, 16.0 + reach]);
}

#[test]
#[ignore = "needs tmxrasterizer"]
fn boxes_are_where_tiled_draws_on_every_kind_of_map() {
    let project = samples("a.tmx");
    project.paint("block.png", &solid(20, 30, RED));
    let stagger = "staggeraxis='y' staggerindex='odd' hexsidelength='16' width='10' height='20' tilewidth='64' tileheight='32'";
    let [staggered, hexagonal] =
        ["staggered", "hexagonal"].map(|kind| format!("orientation='{kind}' {stagger}"));
    let objects_alone = [
        "gid='1' width='40' height='45'>",
        "width='60' height='25'>",
        // The first corner is drawn with a large dot, so it is kept inside.
        "><polygon points='23,17 0,0 50,10 20,40'/>",
        "width='70' height='30'><ellipse/>",
    ];
    for attributes in [ISOMETRIC, &staggered, &hexagonal] {
        // Around an isometric ellipse Tiled also draws its frame.
        let is_drawn_bare = |rest: &&str| attributes != ISOMETRIC || !rest.contains("ellipse");
        for rest in objects_alone.into_iter().filter(is_drawn_bare) {
            let object = format!("<object id='1' x='130' y='100' rotation='25' {rest}</object>");
            project.write("a.tmx", map(attributes, BLOCK, &object));
            let mut draw = project.command("tmxrasterizer", &["a.tmx", "drawn.png"]);
            assert_eq!(Run::of(draw.env("QT_QPA_PLATFORM", "offscreen")).code, 0);
            let drawn = image::open(project.path("drawn.png")).unwrap().into_rgba8();
            let mut inked = [u32::MAX, u32::MAX, 0, 0];
            for (x, y, _) in drawn.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0) {
                inked =
                    [inked[0].min(x), inked[1].min(y), inked[2].max(x + 1), inked[3].max(y + 1)];
            }
            // Shapes are drawn with an outline and a shadow.
            let found = edges(&objects(&project)["1"]);
            let is_near = found.iter().zip(inked).all(|(a, b)| (a - f64::from(b)).abs() < 4.0);
            assert!(is_near, "{attributes} {object}: {found:?} is not {inked:?}");
        }
    }
}

#[test]
fn tiles_are_cut_from_the_picture_as_it_is() {
    let project = Project::case("tiled-sheet-taller");
    let sheet = image::load_from_memory(&project.read("t.png")).unwrap().into_rgba8();
    let tile = image::imageops::crop_imm(&sheet, 0, 32, 16, 16).to_image();
    project.built_output().assert_shows("t/4", &tile);

    // Pixels to spare, short of a column, change no number.
    let mut wider = crate::support::noise(47, 48, 1);
    image::imageops::replace(&mut wider, &sheet, 0, 0);
    project.paint("t.png", &wider);
    project.built_output().assert_shows("t/4", &tile);
    project.paint("t.png", &crate::support::noise(48, 48, 1));
    project.fail().assert_reports(&["m.tmx:3 …3 columns…records 2…ambiguous…Tiled"]);
    replace(&project, "m.tmx", r#"columns="2""#, "");
    project.fail().assert_reports(&["m.tmx:3 …3 columns…records 2"]);
}

#[test]
fn a_colour_key_takes_only_opaque_pixels() {
    let color = Project::case("tiled-trans-half-alpha").built_output().color("t/0");
    assert_eq!(color[(9, 13)].0, [0, 0, 0, 128]);
    assert!(color.pixels().all(|texel| texel.0 != [0, 0, 0, 255]));
}

#[test]
fn a_tile_is_as_stored_whatever_its_exif_says() {
    let project = Project::case("tiled-exif");
    let stored = image::load_from_memory(&project.read("t.jpg")).unwrap().into_rgba8();
    assert_eq!(stored.dimensions(), (32, 16));
    project.built_output().assert_shows("t", &stored);

    // A rule's sprite of the same file is upright, and so is another picture.
    project.manifest("[[sprites]]\ncolor = 't.jpg'\n[world.w]\nplacements = 'm.tmx'");
    let output = project.built_output();
    output.assert_shows("t.jpg", &stored);
    assert_eq!(output.color("t").dimensions(), (16, 32));
}

#[test]
fn a_list_within_a_class_is_the_same_in_json_as_in_xml() {
    let project = Project::case("tiled-list-in-class");
    project.build();
    let lines = project.line("world export w --format jsonl").stdout;
    assert_eq!(lines.lines().count(), 2);
    for line in lines.lines() {
        let object: serde_json::Value = serde_json::from_str(line).unwrap();
        let expected = serde_json::json!({
            "chest.loot.0": "gold", "chest.loot.1": object["id"], "chest.loot.count": 2, "editor.id": 1
        });
        assert_eq!(object["properties"], expected);
    }
}
