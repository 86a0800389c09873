//! Files and names as people really have them.

use image::{DynamicImage, ImageFormat};

use crate::support::*;

fn with_files(manifest: &str, names: &[&str]) -> Project {
    let project = Project::new(manifest);
    names.iter().for_each(|name| project.paint(name, &solid(2, 2, RED)));
    project
}

fn jpeg() -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    DynamicImage::from(noise(64, 64, 1))
        .into_rgb8()
        .write_to(&mut bytes, ImageFormat::Jpeg)
        .unwrap();
    bytes.into_inner()
}

#[test]
fn three_bad_files_are_all_named() {
    let project = with_files(PLAIN, &["art/good.png"]);
    project.write(
        "art/a.png",
        "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n",
    );
    project.write("art/b.png", "");
    project.write("art/c.png", b"II*\x00\x08\x00\x00\x00");
    project.fail().assert_reports(&[
        "art/a.png…`git lfs pull`",
        "art/b.png…empty",
        "art/c.png…does not read TIFF",
    ]);
    assert!(project.snapshot().is_empty());
}

#[test]
fn every_bad_layer_of_one_sprite_is_named() {
    let project = Project::new("[[sprites]]\ncolor = 'a.png'\nnormal = 'b.png'");
    ["a.png", "b.png"].iter().for_each(|name| project.write(name, "text"));
    project.fail().assert_reports(&["a.png:null unknown-format", "b.png:null unknown-format"]);
}

#[test]
fn a_jpeg_or_webp_named_png_is_read_by_its_content() {
    let project = Project::new(PLAIN);
    project.write("art/photo.png", [jpeg(), b"a trailer \xFF\xDA".to_vec()].concat());
    project.write("art/web.png", encode(&noise(5, 4, 2), ImageFormat::WebP));
    project.build();
    project.output().assert_shows("photo", &image::load_from_memory(&jpeg()).unwrap().into_rgba8());
    project.output().assert_shows("web", &noise(5, 4, 2));
}

#[test]
fn a_picture_that_is_cut_short_or_damaged_is_never_half_read() {
    let project = Project::new(PLAIN);
    let [png, webp] =
        [ImageFormat::Png, ImageFormat::WebP].map(|format| encode(&noise(64, 64, 1), format));
    let mut flipped = png.clone();
    flipped[png.len() / 2] ^= 1;
    let jpeg = jpeg();
    let files = [
        &png[..20],
        &png[..png.len() / 2],
        &png[..png.len() - 13],
        &flipped,
        &jpeg[..jpeg.len() / 2],
        &webp[..webp.len() / 2],
    ];
    files
        .iter()
        .enumerate()
        .for_each(|(number, bytes)| project.write(format!("art/{number}.png"), bytes));
    project.fail().assert_reports(&["damaged-picture"; 6]);
}

#[test]
fn a_picture_past_the_limit_is_refused_from_its_header() {
    let mut png = encode(&solid(1, 1, RED), ImageFormat::Png);
    png[16..24].copy_from_slice(&[0, 1, 0, 0, 0, 1, 0, 0]);
    let checksum = crc32fast::hash(&png[12..29]);
    png[29..33].copy_from_slice(&checksum.to_be_bytes());
    let project = Project::new(PLAIN);
    project.write("art/vast.png", png);
    project.fail().assert_reports(&["picture-too-large…65536×65536"]);
}

#[test]
fn odd_names_are_found_and_ids_are_composed() {
    let manifest = "[[sprites]]\ncolor = 'my [art] é/{id}.png'\nnormal = { file = 'my [art] é/{id}_n.png', default = 0 }\n\
                    [sprite.'a [1]*']\npivot = [0, 0]\n[world.w]\nplacements = 'my [art] é/*.csv'";
    let names = ["Rig.PNG", "Rig_n.Png", "a [1] (final).png", "sub folder/cafe\u{301}.png"]
        .map(|name| format!("my [art] e\u{301}/{name}"));
    let project = with_files(manifest, &names.each_ref().map(String::as_str));
    project.write("my [art] e\u{301}/Level.CSV", "sprite,x,y\nsub folder\\cafe\u{301},1,2");
    project.build();
    assert_eq!(project.ids(), ["Rig", "a [1] (final)", "sub folder/caf\u{e9}"]);
    assert_eq!(project.index().sprites["a [1] (final)"].pivot, [0.0, 0.0]);
    assert_eq!(project.world("w").len(), 1);
}

#[test]
fn litter_is_ignored() {
    let project = with_files("[[sprites]]\ncolor = 'art/{id}'", &["art/rig.png"]);
    ["art/.DS_Store", "art/._rig.png", "art/rig.png~", "art/.git/x.png"]
        .iter()
        .for_each(|name| project.write(name, "junk"));
    project.build();
    assert_eq!(project.ids(), ["rig.png"]);
}

#[test]
fn a_path_in_the_wrong_case_is_an_error_with_the_right_spelling() {
    let manifest = "[[sprites]]\ncolor = 'art/rig.png'\n[[sprites]]\ncolor = 'ART/Rig.PNG'\n[[sprites]]\ncolor = 'Art/{id}.png'\n\
                    [[sprites]]\ncolor = 'art/Rig.PNG'\nnormal = { file = 'art/{id}_n.png', default = 0 }";
    with_files(manifest, &["art/Rig.PNG", "art/Rig_N.png"]).fail().assert_reports(&[
        "assets.toml:2 wrong-case…`art/Rig.PNG`",
        "assets.toml:4 wrong-case…spelt `art/Rig.PNG`",
        "assets.toml:6 no-match…`art/{id}.png`",
        "assets.toml:9 wrong-case…`art/Rig_N.png`",
    ]);
}

#[test]
fn one_id_from_two_files_names_both() {
    let project = with_files(
        &format!("{PLAIN}[[sprites]]\ncolor = 'ui/{{id}}.png'"),
        &["art/a.png", "ui/a.png"],
    );
    project
        .fail()
        .assert_reports(&["assets.toml:4 duplicate-id…`art/a.png` and `ui/a.png`…line 2…`prefix`"]);
}

#[test]
fn the_more_specific_pattern_takes_a_file() {
    let manifest = "[[sprites]]\ncolor = 'art/{id}.png'\nnormal = 'art/{id}_n.png'\nao = 'art/shade.png'\n\
                    [[sprites]]\ncolor = 'ui/{id}.png'\nprefix = 'ui/'\n\
                    [[sprites]]\ncolor = 'props/{id}/{id}.png'\n[[sprites]]\nid = 'logo'\ncolor = 'Logo final.png'";
    let names = [
        "art/a.png",
        "art/a_n.png",
        "art/shade.png",
        "ui/button_normal.png",
        "props/b/b.png",
        "props/b/c.png",
        "Logo final.png",
    ];
    let project = with_files(manifest, &names);
    project.build();
    assert_eq!(project.ids(), ["a", "b", "logo", "ui/button_normal"]);

    project.paint("art/letter_n.png", &solid(2, 2, RED));
    let run = project.run(&["build", "--json"]);
    run.assert_reports(&["assets.toml:3 orphan-layer…`art/letter_n.png`…`art/letter.png`"]);
    assert_eq!(run.code, 0);
}

#[test]
fn a_missing_layer_is_named_with_the_way_to_make_it_optional() {
    let project = with_files(
        &format!("{PLAIN}ao = 'ao/{{id}}.png'"),
        &["art/a.png", "art/b.png", "ao/a.png"],
    );
    project.fail().assert_reports(&["assets.toml:3 missing-file…`ao/b.png`…default = 1"]);
}

#[test]
fn a_pattern_that_matches_nothing_gets_the_nearest_spelling() {
    let manifest = "[[sprites]]\ncolor = 'art/{id}_colour.png'\n[[sprites]]\ncolor = 'atr/{id}_color.png'\n\
                    [[sprites]]\ncolor = 'art/{id}_color.png'\nnormal = 'art/{id}_nromal.png'\n\
                    [[sprites]]\ncolor = 'art/a_colr.png'\n[world.w]\nplacements = ['levles/*.csv', 'levels/*.cvs']";
    with_files(
        manifest,
        &["art/a_color.png", "art/b_color.png", "art/a_normal.png", "levels/a.csv"],
    )
    .fail()
    .assert_reports(&[
        "assets.toml:2 no-match…`art/{id}_color.png`?",
        "assets.toml:4 no-match…`art/{id}_color.png`?",
        "assets.toml:7 no-match…`art/{id}_normal.png`?",
        "assets.toml:9 missing-file…`art/a_color.png`?",
        "assets.toml:11 no-match…`levels/*.csv`?",
        "assets.toml:11 no-match…`levels/*.csv`?",
    ]);
}

#[test]
fn sources_may_lie_above_the_manifest() {
    let project = with_files("", &["art/a.png"]);
    project.write("game/assets.toml", "[[sprites]]\ncolor = './../art/{id}.png'");
    assert_eq!(project.run(&["build", "--manifest", "game/assets.toml", "--out", "build"]).code, 0);
    assert_eq!(project.ids(), ["a"]);
}

#[test]
#[cfg(unix)]
fn symbolic_links_are_followed_and_their_loops_end() {
    let project = with_files(PLAIN, &["art/a.png", "elsewhere/b.png"]);
    for (target, link) in [
        ("../elsewhere", "art/linked"),
        (".", "art/again"),
        ("../art", "elsewhere/back"),
        ("..", "art/up"),
    ] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    project.build();
    assert_eq!(project.ids(), ["a", "linked/b"]);
}

#[test]
fn a_file_that_is_nearly_taken_gets_a_warning() {
    let manifest = "[[sprites]]\ncolor = 'art/{id}_color.png'\nnormal = { file = 'art/{id}_normals.png', default = 0 }\n\
                    ao = { file = 'atr/{id}_ao.png', default = 1 }\nshininess = { file = 'art/{id}_colr.png', default = 0 }\n\
                    reflectivity = { file = 'art/{id}_mirror.png', default = 0 }\n[world.w]\nplacements = 'camp*.csv'";
    let project = with_files(manifest, &["art/a_color.png", "art/a_normal.png", "art/a_ao.png"]);
    ["camp1.csv", "Camp2.csv"].iter().for_each(|name| project.write(name, "sprite,x,y"));
    project.run(&["build", "--out", "art/out"]);
    project.paint("art/out/b_color.png", &solid(1, 1, RED));
    let run = project.run(&["build", "--json"]);
    run.assert_reports(&[
        ":2 source-in-output…`art/out/b_color.png`",
        ":3 no-match…`art/{id}_normal.png`?",
        ":4 no-match…`art/{id}_ao.png`?",
        ":8 wrong-case…`Camp2.csv`",
    ]);
    assert_eq!(run.code, 0);
}

#[test]
fn a_file_that_an_override_takes_as_a_layer_is_no_sprite() {
    let project = with_files(
        &format!("{PLAIN}[sprite.a]\nnormal = 'art/{{id}}_n.png'"),
        &["art/a.png", "art/a_n.png", "art/b_n.png"],
    );
    project.build();
    assert_eq!(project.ids(), ["a", "b_n"]);
}

#[test]
fn a_star_in_a_sprite_pattern_is_pointed_to_id() {
    with_files("[[sprites]]\ncolor = 'art/*.png'", &["art/a.png"])
        .fail()
        .assert_reports(&["`art/{id}.png`?"]);
}
