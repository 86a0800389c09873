//! Animated PNG, WebP and GIF.

use image::RgbaImage;

use crate::outside::python;
use crate::support::*;

const GREEN: [u8; 4] = [0, 255, 0, 255];

/// Frames that are each shown for a fraction of a second, and play this many times.
pub fn apng(frames: &[(RgbaImage, [u16; 2])], plays: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, frames[0].0.width(), frames[0].0.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(frames.len() as u32, plays).unwrap();
    let mut writer = encoder.write_header().unwrap();
    for (picture, [numerator, denominator]) in frames {
        writer.set_frame_delay(*numerator, *denominator).unwrap();
        writer.write_image_data(picture).unwrap();
    }
    writer.finish().unwrap();
    bytes
}

fn flashes(colors: &[[u8; 4]]) -> Vec<u8> {
    apng(&Vec::from_iter(colors.iter().map(|&color| (solid(2, 2, color), [1, 60]))), 0)
}

#[test]
fn an_animated_png_or_gif_is_an_animation() {
    for (case, repeat) in [("apng-first-frame", None), ("gif", Some(1))] {
        let output = Project::case(case).built_output();
        let animation = &output.index.animations["a"];
        assert_eq!((animation.frames.len(), animation.fps, animation.repeat), (3, 10.0, repeat));
        for (id, color) in animation.frames.iter().zip([RED, GREEN, BLUE]) {
            output.assert_shows(id, &solid(4, 4, color));
        }
    }
}

#[test]
fn frame_times_and_play_counts_are_kept() {
    let project = Project::new(PLAIN);
    project.write("art/even.png", flashes(&[RED; 7]));
    let times = [[1, 20], [0, 1], [25, 0]];
    project.write("art/uneven.png", apng(&times.map(|time| (solid(1, 1, RED), time)), 3));
    project.build();
    let animations = project.index().animations;
    assert_eq!((animations["even"].fps, animations["even"].durations.len()), (60.0, 0));
    assert_eq!(animations["uneven"].durations, [50, 100, 250]);
    assert_eq!(animations["uneven"].repeat, Some(3));
}

#[test]
fn a_file_may_become_animated_and_still_again() {
    let project =
        Project::new(&format!("{PLAIN}[world.w]\nobjects = [{{ sprite = 'a', x = 0, y = 0 }}]"));
    project.paint("art/still.png", &solid(1, 1, WHITE));
    for (bytes, ids, built) in [
        (flashes(&[RED, BLUE]), &["a_0001", "a_0002", "still"][..], 3),
        (flashes(&[RED, BLUE, GREEN]), &["a_0001", "a_0002", "a_0003", "still"], 3),
        (flashes(&[BLUE]), &["a", "still"], 1),
        (flashes(&[GREEN, RED]), &["a_0001", "a_0002", "still"], 2),
    ] {
        project.write("art/a.png", bytes);
        assert_eq!(project.build().built()[0], built);
        assert_eq!(project.ids(), ids);
        assert_eq!(project.build().built(), [0; 3]);
        project.assert_equals_clean_build();
    }
}

#[test]
fn the_manifest_may_name_the_frames_of_an_animated_png() {
    let project =
        Project::new(&format!("{PLAIN}[sprite.a]\nfps = 5\n[sprite.a_0002]\npivot = [0, 1]"));
    project.write("art/a.png", flashes(&[RED, BLUE]));
    project.build();
    let index = project.index();
    assert_eq!((index.animations["a"].fps, index.sprites["a_0002"].pivot), (5.0, [0.0, 1.0]));
}

#[test]
fn a_layer_has_a_frame_for_each_frame_or_one_for_all() {
    let project = Project::new(&format!("{PLAIN}shininess = 'shine/{{id}}.png'"));
    let grey = |code| [code, code, code, 255];
    let shine = |output: &Output| ["a_0001", "a_0002"].map(|id| output.material(id)[(0, 0)][2]);
    project.write("art/a.png", flashes(&[RED, BLUE]));
    project.write("shine/a.png", flashes(&[grey(10), grey(20)]));
    assert_eq!(shine(&project.built_output()), [10, 20]);
    project.paint("shine/a.png", &solid(2, 2, grey(30)));
    assert_eq!(shine(&project.built_output()), [30, 30]);
    project.write("shine/a.png", flashes(&[grey(1); 3]));
    project.fail().assert_reports(&["shine/a.png…layer-size…has 3 frames…has 2 frames"]);
}

#[test]
fn a_grid_says_that_it_drops_frames() {
    let project = Project::new(&format!("{PLAIN}grid = [1, 2]"));
    project.write("art/a.png", flashes(&[RED, BLUE]));
    project.line("build --json").assert_reports(&["art/a.png…bad-grid…only the first frame"]);
}

#[test]
fn a_damaged_animation_is_refused_or_read_and_never_panics() {
    let project = Project::new(PLAIN);
    let gif = Project::case("gif").read("art/a.gif");
    let png = flashes(&[RED, BLUE, GREEN]);
    for whole in [&gif, &png] {
        project.write("art/a.png", &whole[..whole.len() - 20]);
        project.fail().assert_reports(&["art/a.png…damaged-picture"]);
    }
    let mut rng = fastrand::Rng::with_seed(1);
    for number in 0..200 {
        let mut bytes = [&gif, &png][number % 2].clone();
        let at = rng.usize(13..bytes.len());
        bytes[at] = rng.u8(..8);
        project.write(format!("art/f{number}x.png"), bytes);
    }
    assert_eq!(project.line("check").code, 1);
}

#[test]
#[ignore = "needs Pillow"]
fn frames_are_composed_as_pillow_composes_them() {
    let project = Project::new(
        "[[sprites]]\ncolor = 'art/{id}.image'\nprefix = 'ours/'\n[[sprites]]\ncolor = 'frames/{id}.png'",
    );
    let run = python(&project, "tests/outside/make_animations.py", &["art", "frames"]);
    assert_eq!(run.code, 0, "{}", run.stderr);
    let output = project.built_output();
    let theirs = Vec::from_iter(output.index.sprites.keys().filter(|id| !id.starts_with("ours/")));
    assert!(theirs.len() > 50 && 2 * theirs.len() == output.index.sprites.len());
    for id in theirs {
        output.assert_shows(&format!("ours/{id}"), &output.color(id));
    }
    for (name, animation) in
        output.index.animations.iter().filter(|(name, _)| name.starts_with("ours/"))
    {
        assert_eq!(animation.durations, [40, 80, 120, 160, 200], "{name}");
        // A GIF counts the plays after the first.
        assert_eq!(animation.repeat, Some(if name.contains("gif") { 3 } else { 2 }), "{name}");
    }
}
