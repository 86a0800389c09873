//! Aseprite files, written here from the format's description and also drawn by another decoder.

use std::io::Write;

use image::RgbaImage;

use crate::support::*;

const RULE: &str = "[[sprites]]\ncolor = 'art/{id}.aseprite'\n";
const SHOWN: u16 = 1;

fn words(words: &[i32]) -> Vec<u8> {
    words.iter().flat_map(|&word| (word as u16).to_le_bytes()).collect()
}

fn longs(longs: &[i32]) -> Vec<u8> {
    longs.iter().flat_map(|long| long.to_le_bytes()).collect()
}

fn text(text: &str) -> Vec<u8> {
    [&words(&[text.len() as i32]), text.as_bytes()].concat()
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn block(kind: i32, parts: &[&[u8]]) -> Vec<u8> {
    [longs(&[parts.concat().len() as i32 + 6]), words(&[kind]), parts.concat()].concat()
}

fn layer(name: &str, flags: u16, [kind, level, mode]: [i32; 3], opacity: u8) -> Vec<u8> {
    let tileset = if kind == 2 { longs(&[0]) } else { vec![] };
    block(
        0x2004,
        &[
            &words(&[flags.into(), kind, level, 0, 0, mode]),
            &[opacity, 0, 0, 0],
            &text(name),
            &tileset,
        ],
    )
}

fn plain(name: &str) -> Vec<u8> {
    layer(name, SHOWN, [0; 3], 255)
}

fn any_cel([layer, x, y, z]: [i32; 4], opacity: u8, kind: i32, rest: &[&[u8]]) -> Vec<u8> {
    block(
        0x2005,
        &[&words(&[layer, x, y]), &[opacity], &words(&[kind, z]), &[0; 5], &rest.concat()],
    )
}

fn cel(place: [i32; 4], opacity: u8, picture: &RgbaImage) -> Vec<u8> {
    any_cel(
        place,
        opacity,
        2,
        &[&words(&[picture.width() as i32, picture.height() as i32]), &deflate(picture)],
    )
}

fn fill(layer: i32, color: [u8; 4]) -> Vec<u8> {
    cel([layer, 0, 0, 0], 255, &solid(8, 8, color))
}

/// Each has a name, its first and last frames, a direction and a repeat count.
fn tags(tags: &[(&str, [i32; 2], u8, i32)]) -> Vec<u8> {
    let tag = |&(name, range, direction, repeat): &(&str, [i32; 2], u8, i32)| {
        [words(&range), vec![direction], words(&[repeat]), vec![0; 10], text(name)].concat()
    };
    block(
        0x2018,
        &[&words(&[tags.len() as i32]), &[0; 8], &Vec::from_iter(tags.iter().flat_map(tag))],
    )
}

/// Each key is a frame, the bounds, and then a centre or a pivot.
fn slice(name: &str, flags: i32, keys: &[&[i32]]) -> Vec<u8> {
    block(0x2022, &[&longs(&[keys.len() as i32, flags, 0]), &text(name), &longs(&keys.concat())])
}

/// A canvas of 8×8, and each frame's duration and chunks.
fn file(depth: i32, flags: i32, frames: &[(i32, Vec<Vec<u8>>)]) -> Vec<u8> {
    let frame = |(duration, chunks): &(i32, Vec<Vec<u8>>)| {
        let count = chunks.len() as i32;
        block(0xF1FA, &[&words(&[count, *duration, 0]), &longs(&[count]), &chunks.concat()])
    };
    let body = Vec::from_iter(frames.iter().flat_map(frame));
    let mut header = [
        longs(&[body.len() as i32 + 128]),
        words(&[0xA5E0, frames.len() as i32, 8, 8, depth]),
        longs(&[flags]),
    ]
    .concat();
    header.resize(128, 0);
    header[34..36].fill(1);
    [header, body].concat()
}

/// Blank frames, and tags that each span them all.
pub fn with_tags(frames: usize, count: usize) -> Vec<u8> {
    let mut all = vec![(100, Vec::new()); frames];
    all[0].1 = vec![plain("a"), tags(&vec![("all", [0, frames as i32 - 1], 0, 0); count])];
    file(32, 1, &all)
}

fn built(bytes: &[u8]) -> Output {
    let project = Project::new(RULE);
    project.write("art/a.aseprite", bytes);
    project.build();
    project.output()
}

fn glassy(side: u32, seed: u64) -> RgbaImage {
    let (mut picture, mut rng) = (noise(side, side, seed), fastrand::Rng::with_seed(seed));
    picture.pixels_mut().for_each(|pixel| pixel[3] = [0, 255, 255, rng.u8(60..)][rng.usize(..4)]);
    picture
}

#[test]
fn frames_are_drawn_as_another_decoder_draws_them() {
    let blended = |mode: i32| {
        let layers = [
            plain("under"),
            layer("over", SHOWN, [0, 0, mode], 230),
            layer("group", 0, [1, 0, 0], 255),
            layer("hidden", SHOWN, [0, 1, 0], 255),
        ];
        let cels = [
            cel([0; 4], 255, &glassy(8, 1)),
            cel([1, -2, 3, 0], 200, &glassy(12, 2)),
            fill(3, RED),
        ];
        file(32, 1, &[(100, [&layers[..], &cels].concat())])
    };
    let colors =
        Vec::from_iter(glassy(2, 5).pixels().flat_map(|pixel| [&[0, 0], &pixel.0[..]].concat()));
    let palette = block(0x2019, &[&longs(&[4, 0, 3, 0, 0]), &colors]);
    let raw = |bytes: &[u8]| any_cel([0, 1, 1, 0], 255, 0, &[&words(&[2, 2]), bytes]);
    let indexed = |flags| {
        file(
            8,
            1,
            &[(100, vec![palette.clone(), layer("l", flags, [0; 3], 255), raw(&[0, 1, 2, 3])])],
        )
    };
    let grey = file(16, 1, &[(100, vec![plain("l"), raw(&[9, 255, 80, 128, 200, 0, 255, 255])])]);
    let tiles = deflate(&[vec![0; 64], noise(4, 8, 3).into_raw()].concat());
    let tileset = block(
        0x2023,
        &[
            &longs(&[0, 6, 3]),
            &words(&[4, 4, 1]),
            &[0; 14],
            &text("t"),
            &longs(&[tiles.len() as i32]),
            &tiles,
        ],
    );
    let masks = longs(&[0x1FFF_FFFF, i32::MIN, 0x4000_0000, 0x2000_0000]);
    let map = any_cel(
        [0; 4],
        255,
        3,
        &[&words(&[2, 2, 32]), &masks, &[0; 10], &deflate(&longs(&[1, 0, 2, 1]))],
    );
    let tiled = file(32, 1, &[(100, vec![tileset, layer("l", SHOWN, [2, 0, 0], 255), map])]);

    // Aseprite rounds ties between channels its own way in the hue and saturation modes.
    let modes = (0..19).filter(|mode| ![12, 13].contains(mode)).map(blended);
    for (number, bytes) in
        modes.chain([indexed(SHOWN), indexed(SHOWN | 8), grey, tiled]).enumerate()
    {
        let theirs = asefile::AsepriteFile::read(&bytes[..]).unwrap().frame(0).image().into_raw();
        let ours = built(&bytes).color("a");
        for (ours, theirs) in ours.pixels().zip(theirs.chunks(4)) {
            let most = if (1..17).contains(&number) { 3 } else { 0 };
            let is_near = (0..4).all(|c| ours[c].abs_diff(theirs[c]) <= most);
            assert!(
                is_near || (ours[3], theirs[3]) == (0, 0),
                "{number}: {ours:?} is not {theirs:?}"
            );
        }
    }
}

#[test]
fn z_index_group_opacity_and_reference_layers_count() {
    let color = |flags, chunks| built(&file(32, flags, &[(100, chunks)])).color("a")[(0, 0)].0;
    assert_eq!(
        color(
            1,
            vec![plain("a"), plain("b"), cel([0, 0, 0, 1], 255, &solid(8, 8, RED)), fill(1, BLUE)]
        ),
        RED
    );
    assert_eq!(
        color(
            1,
            vec![plain("a"), layer("photo", SHOWN | 64, [0; 3], 255), fill(0, RED), fill(1, BLUE)]
        ),
        RED
    );
    let inner = |name| layer(name, SHOWN, [0, 1, 0], 255);
    let group = vec![
        layer("g", SHOWN, [1, 0, 0], 128),
        inner("a"),
        inner("b"),
        fill(1, RED),
        fill(2, BLUE),
    ];
    assert_eq!([color(3, group.clone()), color(1, group)], [[0, 0, 255, 128], BLUE]);
}

#[test]
fn layers_named_for_data_are_data_even_when_hidden() {
    let layers =
        [plain("body"), layer("Normal", 0, [0; 3], 255), plain("shininess"), plain("gloss")];
    let cels = [
        fill(0, RED),
        fill(1, [204, 128, 229, 255]),
        fill(2, [77, 77, 77, 255]),
        fill(3, [9, 9, 9, 255]),
    ];
    let project = Project::new(&format!(
        "{RULE}reflectivity = {{ file = 'art/{{id}}.aseprite', channel = 'gloss' }}"
    ));
    project.write("art/a.aseprite", file(32, 1, &[(100, [layers, cels].concat())]));
    project.build();
    let output = project.output();
    assert_eq!(
        [output.color("a")[(3, 3)].0, output.material("a")[(3, 3)].0],
        [RED, [204, 128, 77, 1]]
    );
    project.manifest(&format!("{RULE}ao = {{ file = 'art/{{id}}.aseprite', channel = 'glos' }}"));
    project.fail().assert_reports(&["art/a.aseprite…no layer `glos`…`gloss`"]);
    project.manifest(&format!("{RULE}ao = 'art/{{id}}.aseprite'"));
    project.fail().assert_reports(&["art/a.aseprite…no layer `ao`"]);
}

#[test]
fn a_layer_that_only_has_the_name_of_data_stays_colour() {
    let output = Project::case("ase-layer-named-normal").built_output();
    output.assert_shows("button", &solid(64, 32, RED));
    assert!(output.index.atlases["main"].pages[0].material.is_none());

    let over_blue = |name, color| {
        built(&file(
            32,
            1,
            &[(100, vec![plain("back"), plain(name), fill(0, BLUE), fill(1, color)])],
        ))
    };
    let skin = [240, 190, 150, 255];
    for (name, color) in [
        ("Normal", RED),
        ("normal", [200, 200, 200, 255]),
        ("Normal", skin),
        ("AO", RED),
        ("Height", skin),
    ] {
        over_blue(name, color).assert_shows("a", &solid(8, 8, color));
    }
    // Nothing else shows, so each of these is the picture.
    for (name, color) in
        [("Normal", [128, 128, 255, 255]), ("ao", [9, 9, 9, 255]), ("shininess", RED)]
    {
        let alone = file(32, 1, &[(100, vec![plain(name), plain("empty"), fill(0, color)])]);
        built(&alone).assert_shows("a", &solid(8, 8, color));
    }
}

#[test]
fn a_blue_layer_named_normal_is_colour_unless_it_lies_on_the_art() {
    let blue = [66, 133, 244, 255];
    let dot = |layer| cel([layer, 3, 3, 0], 255, &solid(1, 1, WHITE));
    let mut button = solid(8, 8, blue);
    button[(3, 3)].0 = WHITE;
    let labelled = vec![plain("Normal"), plain("Label"), fill(0, blue), dot(1)];
    built(&file(32, 1, &[(100, labelled)])).assert_shows("a", &button);
    let states =
        [(100, vec![plain("Normal"), plain("Hover"), fill(0, blue)]), (100, vec![fill(1, RED)])];
    built(&file(32, 1, &states)).assert_shows("a_0001", &solid(8, 8, blue));

    let covered = vec![plain("body"), plain("Normal"), dot(0), fill(1, blue)];
    let output = built(&file(32, 1, &[(100, covered)]));
    assert_eq!((output.color("a")[(3, 3)].0, output.material("a")[(3, 3)][0] < 70), (WHITE, true));
}

#[test]
fn data_that_is_painted_by_hand_need_not_be_exact() {
    let half_grey =
        RgbaImage::from_fn(8, 8, |x, _| [128, 128, if x < 3 { 255 } else { 128 }, 255].into());
    for (name, paint, red) in [
        ("normal", solid(8, 8, [255, 128, 255, 255]), 255),
        ("normal", half_grey, 255),
        ("AO", solid(8, 8, [60, 50, 80, 255]), 133),
    ] {
        let project = Project::new(RULE);
        let chunks = vec![plain("body"), plain(name), fill(0, RED), cel([1, 0, 0, 0], 255, &paint)];
        project.write("art/a.aseprite", file(32, 1, &[(100, chunks)]));
        assert_eq!(project.line("build").code, 0);
        project.output().assert_shows("a", &solid(8, 8, [red, 0, 0, 255]));
    }
}

#[test]
fn pixels_are_as_wide_or_tall_as_their_ratio() {
    let output = Project::case("ase-pixel-ratio").built_output();
    output.assert_shows("a", &solid(8, 4, RED));
    output.assert_shows("b", &solid(4, 4, RED));

    let chunks =
        vec![plain("l"), cel([0; 4], 255, &noise(8, 8, 1)), slice("hit", 0, &[&[0, 1, 2, 3, 4]])];
    let mut tall = file(32, 1, &[(100, chunks)]);
    tall[34..36].copy_from_slice(&[2, 4]);
    let stretched = |seed| RgbaImage::from_fn(8, 16, |x, y| noise(8, 8, seed)[(x, y / 2)]);
    let project = Project::new(&format!("{RULE}shininess = 'shine.png'"));
    project.write("art/a.aseprite", &tall);
    project.paint("shine.png", &noise(8, 8, 2));
    let output = project.built_output();
    output.assert_shows("a", &stretched(1));
    assert_eq!(output.material("a")[(5, 13)][2], stretched(2)[(5, 13)][0]);
    assert_eq!(boxes(&output, "a"), ["hit 1 4 3 8"]);

    project.manifest(&format!("{RULE}grid = [8, 4]"));
    let lower = image::imageops::crop_imm(&stretched(1), 0, 8, 8, 8).to_image();
    project.built_output().assert_shows("a_0002", &lower);
}

fn boxes(output: &Output, id: &str) -> Vec<String> {
    let boxes = output.index.sprites[id].boxes.iter();
    boxes.map(|(name, b)| format!("{name} {} {} {} {}", b.x, b.y, b.width, b.height)).collect()
}

#[test]
fn plain_slices_are_boxes_frame_by_frame() {
    let output = Project::case("ase-plain-slices").built_output();
    assert_eq!(boxes(&output, "a"), ["shield 4 0 4 8", "sword 0 0 4 8"]);

    let first = vec![
        plain("l"),
        fill(0, RED),
        slice("hit", 0, &[&[1, -2, 1, 3, 4], &[2, 0, 0, 0, 0]]),
        slice("hit", 0, &[&[0, 4, 4, 2, 2]]),
    ];
    let project = Project::new(&format!("{RULE}[profile.half]\nscale = 0.5"));
    project.write("art/a.aseprite", file(32, 1, &[(100, first), (100, vec![]), (100, vec![])]));
    let output = project.built_output();
    let expected = [&["hit~2 4 4 2 2"][..], &["hit -2 1 3 4", "hit~2 4 4 2 2"], &["hit~2 4 4 2 2"]];
    assert_eq!(["a_0001", "a_0002", "a_0003"].map(|id| boxes(&output, id)), expected);
    assert_eq!(boxes(&project.profile("half"), "a_0002"), ["hit -1 0.5 1.5 2", "hit~2 2 2 1 1"]);
}

/// Each tag's name, the numbers of its frames, and its repeat count.
fn playback(output: &Output) -> Vec<String> {
    let tags = output.index.animations.iter().filter(|(name, _)| name.contains('/'));
    let line = |(name, animation): (&String, &assetc::index::Animation)| {
        let frames = String::from_iter(animation.frames.iter().map(|id| &id[id.len() - 1..]));
        format!("{name} {frames} {:?}", animation.repeat)
    };
    tags.map(line).collect()
}

#[test]
fn tags_repeat_and_nest_as_aseprite_plays_them() {
    assert_eq!(
        playback(&Project::case("ase-tag-repeat").built_output()),
        ["a/back 3212 None", "a/die 123 Some(1)", "a/once 123 Some(1)", "a/one 2 None"]
    );
    assert_eq!(
        playback(&Project::case("ase-same-tag-twice").built_output()),
        ["a/sit 34 None", "a/sit/idle 34 None", "a/stand 12 None", "a/stand/idle 12 None"]
    );
    let mut frames = vec![(100, Vec::new()); 7];
    let nested = [
        ("attack", [0, 6], 0, 2),
        ("undo", [0, 6], 1, 0),
        ("spin", [1, 2], 0, 3),
        ("sway", [3, 5], 2, 0),
    ];
    frames[0].1 = vec![plain("l"), tags(&nested)];
    assert_eq!(
        playback(&built(&file(32, 1, &frames))),
        [
            "a/attack 1232323456547 Some(2)",
            "a/spin 23 Some(3)",
            "a/sway 4565 None",
            "a/undo 7456543232321 None"
        ]
    );
}

#[test]
fn a_linear_aseprite_file_is_converted() {
    let profile = block(0x2007, &[&words(&[1, 1]), &longs(&[1 << 16, 0, 0])]);
    let bytes = file(32, 1, &[(100, vec![profile, plain("l"), fill(0, [128, 55, 0, 255])])]);
    built(&bytes).assert_shows("a", &solid(8, 8, [188, 128, 0, 255]));
}

fn hero() -> Vec<u8> {
    let first = vec![
        plain("l"),
        tags(&[("walk", [0, 2], 2, 0), ("fall", [2, 3], 1, 0)]),
        slice("feet", 2, &[&[0, 2, 4, 4, 4, 2, 4], &[2, 0, 0, 4, 4, 2, 2]]),
        slice("panel", 1, &[&[0, 1, 1, 6, 7, 1, 2, 3, 1]]),
        cel([0; 4], 255, &noise(8, 8, 0)),
    ];
    let linked = any_cel([0; 4], 255, 1, &[&words(&[0])]);
    file(32, 1, &[(100, first), (50, vec![fill(0, RED)]), (200, vec![linked]), (200, vec![])])
}

#[test]
fn tags_durations_and_slices_reach_the_index() {
    let Output { index, .. } = &built(&hero());
    let reel = |name: &str| {
        (index.animations[name].frames.join(" "), index.animations[name].durations.clone())
    };
    assert_eq!(reel("a"), ("a_0001 a_0002 a_0003 a_0004".to_owned(), vec![100, 50, 200, 200]));
    assert_eq!(reel("a/walk"), ("a_0001 a_0002 a_0003 a_0002".to_owned(), vec![100, 50, 200, 50]));
    assert_eq!(
        (reel("a/fall"), index.animations["a/fall"].fps),
        (("a_0004 a_0003".to_owned(), vec![]), 5.0)
    );
    assert_eq!(["a_0002", "a_0003"].map(|id| index.sprites[id].pivot), [[0.5, 1.0], [0.25, 0.25]]);
    let (panel, borders) = (&index.sprites["a/panel"], index.sprites["a/panel"].borders.unwrap());
    assert_eq!(
        [panel.width, panel.height, borders.left, borders.top, borders.right, borders.bottom],
        [6, 7, 1, 2, 2, 4]
    );
    built(&hero()).assert_shows("a_0003", &noise(8, 8, 0));
}

#[test]
fn exports_keep_the_timing_and_a_rate_in_the_manifest_wins() {
    let project = Project::new(&format!(
        "{RULE}[sprite.'a/fall']\nfps = 7\n[profile.default]\nexports = ['love']"
    ));
    project.write("art/a.aseprite", hero());
    project.build();
    let index = project.index();
    assert_eq!((index.animations["a/fall"].fps, index.animations["a/walk"].fps), (7.0, 10.0));
    let module =
        String::from_utf8(project.read(format!("build/{}", index.exports["love"][0]))).unwrap();
    let walk = module.lines().find(|line| line.contains("M.animations[\"a/walk\"]")).unwrap();
    assert!(walk.contains("fps = 20,"), "{walk}");
    assert_eq!(["a_0001", "a_0002", "a_0003"].map(|id| walk.matches(id).count()), [2, 2, 4]);
}

#[test]
fn a_damaged_file_is_refused_or_read_and_never_panics() {
    let (project, mut rng) = (Project::new(RULE), fastrand::Rng::with_seed(1));
    project.write("art/a.aseprite", &hero()[..300]);
    project.fail().assert_reports(&["art/a.aseprite…damaged-picture"]);
    for number in 0..300 {
        let mut bytes = hero();
        let at = rng.usize(12..bytes.len());
        bytes[at] = [0, 1, 255, rng.u8(..)][number % 4];
        project.write(format!("art/f{number}x.aseprite"), bytes);
    }
    assert_eq!(project.line("check").code, 1);
}
