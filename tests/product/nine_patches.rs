//! `.9.png`.

use image::{RgbaImage, imageops};

use crate::support::*;

/// Noise of 10×8 in a frame, with these pixels black.
fn framed(seed: u64, marks: &[(u32, u32)]) -> RgbaImage {
    let mut picture = solid(12, 10, CLEAR);
    imageops::replace(&mut picture, &noise(10, 8, seed), 1, 1);
    for &mark in marks {
        picture[mark].0 = BLACK;
    }
    picture
}

const STRETCH: [(u32, u32); 3] = [(3, 0), (4, 0), (0, 2)];

fn borders(output: &Output, id: &str) -> [u32; 4] {
    let borders = output.index.sprites[id].borders.unwrap();
    [borders.left, borders.top, borders.right, borders.bottom]
}

#[test]
fn guides_give_borders_and_a_content_box_and_are_no_art() {
    let output = Project::case("nine-patch").built_output();
    output.assert_shows("panel", &solid(10, 10, RED));
    assert_eq!(borders(&output, "panel"), [3; 4]);

    let project = Project::new(&format!("{PLAIN}[sprite.panel]\npivot = [0, 0]"));
    project.paint(
        "art/panel.9.png",
        &framed(1, &[&STRETCH[..], &[(0, 0), (2, 9), (3, 9), (4, 9)]].concat()),
    );
    let output = project.built_output();
    output.assert_shows("panel", &noise(10, 8, 1));
    assert_eq!(borders(&output, "panel"), [2, 1, 6, 6]);
    let sprite = &output.index.sprites["panel"];
    let content = sprite.boxes["content"];
    assert_eq!([content.x, content.y, content.width, content.height], [1.0, 1.0, 3.0, 1.0]);
    assert_eq!(sprite.pivot, [0.0; 2]);
}

#[test]
fn its_layers_may_have_the_frame_or_lack_it() {
    for (name, picture) in [
        ("panel_s.png", noise(10, 8, 2)),
        ("panel_s.9.png", framed(2, &STRETCH)),
        ("panel.9_s.png", framed(2, &[])),
    ] {
        let project = Project::new(&format!("{PLAIN}shininess = 'art/{{id}}_s.png'"));
        project.paint("art/panel.9.png", &framed(1, &STRETCH));
        project.paint(&format!("art/{name}"), &picture);
        let material = project.built_output().material("panel");
        assert_eq!(project.ids(), ["panel"]);
        assert!(
            material.pixels().zip(noise(10, 8, 2).pixels()).all(|(a, b)| a[2] == b[0]),
            "{name}"
        );
    }
}

#[test]
fn a_ninth_frame_or_version_is_no_nine_patch() {
    let project = Project::new(PLAIN);
    project.paint("art/walk.8.png", &framed(1, &STRETCH));
    project.paint("art/walk.9.png", &framed(2, &STRETCH));
    project.paint("art/logo 1.9.png", &noise(9, 9, 3));
    let output = project.built_output();
    assert_eq!(project.ids(), ["logo 1.9", "walk.8", "walk.9"]);
    output.assert_shows("walk.9", &framed(2, &STRETCH));
}

#[test]
fn a_bad_guide_is_named_by_its_pixel() {
    let project = Project::new(PLAIN);
    let mut smudged = framed(1, &STRETCH);
    smudged[(7, 0)].0 = [0, 0, 0, 200];
    let mut off_black = framed(1, &[]);
    off_black[(0, 4)].0 = [1, 1, 1, 255];
    for (picture, expected) in [
        (off_black, "art/a.9.png…bad-borders…(0, 4)"),
        (smudged, "art/a.9.png…bad-borders…(7, 0)…opaque black"),
        (framed(1, &[(2, 0), (5, 0)]), "art/a.9.png…bad-borders…second mark starts at (5, 0)"),
    ] {
        project.paint("art/a.9.png", &picture);
        project.fail().assert_reports(&[expected]);
    }
}
