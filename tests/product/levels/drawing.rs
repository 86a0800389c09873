//! Draw lists, and the pictures that `world render` makes of them.

use assetc::draw::{Camera, DrawList};
use assetc::world::{Error, Rect};
use image::imageops::{self, FilterType, crop_imm};
use serde_json::json;

use super::*;
use crate::support::{BLUE, CLEAR, RED, WHITE, noise, solid};

fn open(project: &Project, file: &str) -> RgbaImage {
    image::open(project.path(file)).unwrap().into_rgba8()
}

/// The box around each quad of a view, relative to the view.
fn boxes(project: &Project, words: &str, keep: impl Fn(&Value) -> bool) -> Vec<[f64; 4]> {
    let around = |quad: &Value| {
        let corners: [[f64; 2]; 4] = serde_json::from_value(quad["corners"].clone()).unwrap();
        Rect::around_points(corners).edges().map(|edge| (edge * 1000.0).round() / 1000.0)
    };
    lines(project, &format!("world quads {words}"))
        .iter()
        .filter(|quad| keep(quad))
        .map(around)
        .collect()
}

#[test]
fn a_picture_that_keeps_its_proportions_is_not_stretched() {
    let project = Project::case("tiled-fill-mode");
    project.build();
    let mut expected = RgbaImage::new(64, 16);
    imageops::replace(&mut expected, &open(&project, "t.png"), 24, 0);
    assert!(render(&project, "w --box 0,0,64,16") == expected);

    let project = Project::case("ldtk-fit-inside");
    project.build();
    let [[left, top, right, bottom]] = boxes(&project, "w --box 0,0,999,999", |_| true)[..] else {
        panic!()
    };
    assert_eq!(right - left, bottom - top);

    let project = Project::case("ldtk-nine-slice");
    let borders = project.built_output().index.sprites.values().next().unwrap().borders.unwrap();
    assert_eq!([borders.left, borders.top, borders.right, borders.bottom], [4; 4]);
}

#[test]
fn a_tile_may_be_drawn_at_the_size_of_its_cell() {
    let project = Project::new("[world.w]\nplacements = 'm.tmx'");
    project.paint("t.png", &noise(8, 4, 1));
    let own_size = r#"firstgid="1" tilewidth="16" tileheight="16""#;
    for (mode, expected) in
        [("stretch", [16.0, 0.0, 32.0, 16.0]), ("preserve-aspect-fit", [16.0, 4.0, 32.0, 12.0])]
    {
        let fitted = format!(
            r#"firstgid="1" tilewidth="8" tileheight="4" tilerendersize="grid" fillmode="{mode}""#
        );
        project.write("m.tmx", tile_map(16, 2, &[0, 1]).replace(own_size, &fitted));
        project.build();
        assert_eq!(boxes(&project, "w --box 0,0,32,16", |_| true), [expected]);
    }
}

#[test]
fn a_render_replaces_an_older_one_but_no_picture_that_a_level_uses() {
    let project = Project::new("[world.w]\nplacements = 'm.tmx'");
    project.paint("t.png", &noise(16, 16, 1));
    project.paint("new.png", &noise(16, 16, 2));
    project.write("m.tmx", tile_map(16, 2, &[0, 1]));
    project.build();
    let render_to = |file| project.run(&["world", "render", "w", "--to", file]).code;
    assert_eq!([render_to("view.png"), render_to("view.png"), render_to("t.png")], [0, 0, 1]);

    // The cache still holds the level as it was.
    project.write("m.tmx", tile_map(16, 2, &[0, 1]).replace("t.png", "new.png"));
    assert_eq!(render_to("new.png"), 1);
    assert!(open(&project, "new.png") == noise(16, 16, 2));
}

#[test]
fn each_entity_fills_its_box_in_its_own_mode() {
    let project = drawn();
    let tile = crop_imm(&open(&project, "sheet.png"), 0, 0, 16, 16).to_image();
    // The entities are 34 by 26, and stand on the middle of their lower edges.
    let entity = |number: i32, zoom: u32| {
        let left = -29 + 36 * number;
        let area = format!("{left},30,{},56", left + 34);
        render(
            &project,
            &format!("cave --layer Things --filter nearest --zoom {zoom} --box {area}"),
        )
    };
    let placed = |zoom: u32, [width, height]: [u32; 2], [left, top]: [i64; 2]| {
        let mut picture = RgbaImage::new(34 * zoom, 26 * zoom);
        imageops::replace(
            &mut picture,
            &imageops::resize(&tile, width, height, FilterType::Nearest),
            left,
            top,
        );
        picture
    };
    assert!(entity(0, 8) == placed(8, [272, 208], [0, 0]), "stretch");
    assert!(entity(1, 8) == placed(8, [208, 208], [32, 0]), "fit inside");
    assert!(entity(2, 8) == placed(8, [272, 272], [0, -64]), "cover");
    assert!(entity(3, 1) == RgbaImage::from_fn(34, 26, |x, y| tile[(x % 16, y % 16)]), "repeat");
    let mut cropped = placed(1, [16, 16], [9, 10]);
    imageops::replace(&mut cropped, &RgbaImage::new(34, 14), 0, 0);
    assert!(entity(4, 1) == cropped, "full size, cropped");
    assert!(entity(5, 1) == placed(1, [16, 16], [9, 10]), "full size");
    let slice = |at: u32, size: u32, [first, last]: [u32; 2]| match at {
        _ if at < first => at,
        _ if at >= size - last => at + 16 - size,
        _ => first + (at - first) % (16 - first - last),
    };
    let sliced =
        RgbaImage::from_fn(34, 26, |x, y| tile[(slice(x, 34, [5, 3]), slice(y, 26, [2, 4]))]);
    assert!(entity(6, 1) == sliced, "nine-slice");
}

#[test]
fn ldtk_tiles_are_stacked_in_the_order_of_their_list() {
    let project = drawn();
    let root: Value = serde_json::from_slice(&project.read("cave.ldtk")).unwrap();
    let sheet = open(&project, "sheet.png");
    let mut expected = solid(256, 96, WHITE);
    for tile in root["levels"][0]["layerInstances"][1]["autoLayerTiles"].as_array().unwrap() {
        let number = |key: &str, at: usize| tile[key][at].as_i64().unwrap();
        let mut part =
            crop_imm(&sheet, number("src", 0) as u32, number("src", 1) as u32, 16, 16).to_image();
        if tile["f"].as_u64().unwrap() & 1 != 0 {
            imageops::flip_horizontal_in_place(&mut part);
        }
        if tile["f"].as_u64().unwrap() & 2 != 0 {
            imageops::flip_vertical_in_place(&mut part);
        }
        for pixel in part.pixels_mut() {
            pixel[3] = (f64::from(pixel[3]) * tile["a"].as_f64().unwrap()).round() as u8;
        }
        imageops::overlay(&mut expected, &part, number("px", 0), number("px", 1));
    }
    let ours = render(&project, "cave --level Cave --layer Walls --background ffffff");
    assert!(ours.iter().zip(expected.iter()).all(|(a, b)| a.abs_diff(*b) <= 2));

    // The background shows rows 14 to 26 of its picture, at eight times the size.
    let background = render(&project, "cave --level Cave --layer editor.background");
    let pine = open(&project, "pine.png");
    assert!(
        background
            == RgbaImage::from_fn(256, 96, |x, y| *pine
                .get_pixel_checked(x / 8, 14 + y / 8)
                .unwrap_or(&CLEAR.into()))
    );

    let project = Project::case("ldtk-auto-layer");
    project.build();
    let mirrored = lines(&project, "world tiles w --json --box 17,1,18,2");
    assert_eq!([&mirrored[0]["layer"], &mirrored[0]["flip_x"]], [&json!("Walls"), &json!(true)]);
}

#[test]
fn parallax_follows_the_centre_of_the_view() {
    let project = drawn();
    // The cloud is at x = 10, scrolls at half speed, and is in its place when the centre is at x = 40.
    for centre in [40.0, 100.0, -60.0] {
        let words = format!("square --box {},0,{},100", centre - 200.0, centre + 200.0);
        let clouds = boxes(&project, &words, |quad| quad["layer"] == 5);
        assert_eq!(clouds[0][0] + centre - 200.0, 10.0 + 0.5 * (centre - 40.0));
    }
    let moved = render(&project, "square --layer clouds --camera 100,0 --box 30,0,70,40");
    assert!(moved == render(&project, "square --layer clouds --box 0,0,40,40"));
    assert!(moved.pixels().any(|pixel| pixel[3] > 0));
}

#[test]
fn objects_are_drawn_by_layer_and_then_from_the_top_down() {
    let layers = "layers = [{ name = 'floor', sort = 'none', tint = '#ff8000' }, { name = 'props', opacity = 0.5 }, { name = 'notes', visible = false }]";
    let project = Project::new(&format!(
        "[[sprites]]\ncolor = 'a.png'\n[world.w]\nplacements = 'a.csv'\n{layers}"
    ));
    project.paint("a.png", &solid(4, 4, WHITE));
    let rows = "1,0,other 2,9,props 3,1,props 4,9,floor 5,1,floor 6,1,notes".replace(' ', ",a,0\n");
    project.write("a.csv", format!("id,y,layer,sprite,x\n{rows},a,0"));
    project.build();
    let drawn = |words: &str| {
        let quads = lines(&project, &format!("world quads w --box -50,-50,50,50{words}"));
        Vec::from_iter(
            quads
                .iter()
                .map(|quad| format!("{} {}", quad["object"].as_str().unwrap(), quad["color"])),
        )
    };
    let [floor, props, other] = ["[255,128,0,255]", "[255,255,255,128]", "[255,255,255,255]"];
    let expected = [(4, floor), (5, floor), (3, props), (2, props), (1, other)];
    assert_eq!(drawn(""), expected.map(|(id, color)| format!("{id} {color}")));

    project.edit("{\"op\":\"move\",\"id\":3,\"x\":0,\"y\":20}\n{\"op\":\"remove\",\"id\":4}");
    assert_eq!(
        drawn(" --save s"),
        [(5, floor), (2, props), (3, props), (1, other)].map(|(id, color)| format!("{id} {color}"))
    );
    assert_eq!(render(&project, "w --save s").dimensions(), (4, 24));
    assert_eq!(render(&project, "w --layer notes --box 0,0,1,1")[(0, 0)].0, WHITE);
    assert!(
        project
            .line("world render w --to b.png --layer prop")
            .stderr
            .contains("did you mean `props`")
    );
}

#[test]
fn a_world_with_y_up_looks_the_same() {
    let project = drawn();
    let down = render(&project, "up --camera 30,-20 --box -100,-120,200,90");
    replace(&project, "assets.toml", "y_axis = \"up\"", "");
    project.build();
    assert!(down == render(&project, "up --camera 30,20 --box -100,-90,200,120"));
}

#[test]
fn a_picture_is_the_same_however_it_is_cut_into_parts() {
    let project = drawn();
    let whole = render(&project, "hexagons --camera 9,9 --seconds 0.2 --box -4200,-60,200,60");
    let part = render(&project, "hexagons --camera 9,9 --seconds 0.2 --box -200,-60,200,60");
    let cut = crop_imm(&whole, 4000, 0, 400, 120).to_image();
    let differing = cut.iter().zip(part.iter()).filter(|(a, b)| a.abs_diff(**b) > 2).count();
    assert!(differing < 20, "{differing}");
}

#[test]
fn animations_play_and_a_list_allocates_nothing_in_a_steady_state() {
    let project = drawn();
    let index = project.index();
    let mut list = DrawList::new(&index);
    let view = |step: i32| {
        Camera::new(Rect::point(f64::from(step) * 7.3, f64::from(step) * 5.1).grown(150.0))
    };
    for name in index.worlds.keys() {
        let world = index.open_world(name).unwrap();
        let mut fly = || {
            (-60..60)
                .map(|step| list.update(&world, view(step), f64::from(step) / 10.0).unwrap().len())
                .sum::<usize>()
        };
        assert!(fly() > 1000);
        // A second pass may give each layer the buffers of another.
        fly();
        assert_eq!(allocation_counter::measure(|| _ = fly()).count_total, 0, "{name}");
    }

    let world = index.open_world("square").unwrap();
    for (seconds, shown) in
        [(0.0, "sheet/5"), (0.1, "sheet/6"), (0.36, "sheet/7"), (0.41, "sheet/5")]
    {
        list.update(&world, view(0), seconds).unwrap();
        let ids = list
            .quads()
            .iter()
            .filter(|quad| quad.layer == 3)
            .map(|quad| list.sprites().id(quad.sprite).unwrap());
        assert_eq!(Vec::from_iter(std::collections::BTreeSet::from_iter(ids)), ["pine", shown]);
    }
    assert!(list.is_animated());
    assert_eq!(
        [0.0, 0.09, 0.17].map(|seconds| index.animations["spin"].frame_at(seconds)),
        [0, 1, 0]
    );

    list.set_limit(50);
    assert!(matches!(list.update(&world, view(0), 0.0), Err(Error::ViewTooLarge(50))));
    assert!(list.quads().is_empty());
    assert!(matches!(index.open_world("none"), Err(Error::UnknownWorld(_))));
    let missing = assetc::world::World::open("no/such.world").err().unwrap();
    assert!(missing.to_string().contains("no/such.world"), "{missing}");
}

#[test]
fn a_wide_background_gets_a_page_that_holds_it() {
    let project = Project::new("[world.w]\nplacements = 'm.tmx'\n[atlas.main]\nmax_size = 64");
    project.paint("t.png", &solid(8, 8, RED));
    project.paint("sky.png", &solid(100, 8, BLUE));
    let sky = r#"<imagelayer name="sky"><image source="sky.png"/></imagelayer><layer"#;
    project.write("m.tmx", tile_map(8, 2, &[0, 1]).replacen("<layer", sky, 1));
    assert_eq!(project.built_output().index.sprites["sky"].atlas, "main-large");
    let picture = render(&project, "w");
    assert_eq!([picture[(7, 0)].0, picture[(8, 0)].0], [BLUE, RED]);
}
