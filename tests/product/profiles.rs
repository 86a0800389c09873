//! Profiles: scales, filters and alpha, against formulas.

use assetc::index::Borders;
use assetc::world::Placement;
use image::{Rgba, RgbaImage, imageops};

use crate::support::*;

pub fn linear(code: u8) -> f64 {
    let value = f64::from(code) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) }
}

pub fn srgb(value: f64) -> f64 {
    255.0
        * if value <= 0.003_130_8 {
            value * 12.92
        } else {
            1.055 * libm::pow(value, 1.0 / 2.4) - 0.055
        }
}

/// A sphere's colour and normals, and the direction at a point given as fractions of its frame.
pub fn sphere(side: u32) -> [RgbaImage; 2] {
    [false, true].map(|is_normal| {
        RgbaImage::from_fn(side, side, |x, y| {
            match on_sphere([x, y].map(|at| (f64::from(at) + 0.5) / f64::from(side))) {
                Some(normal) if is_normal => {
                    let [r, g, b] = normal.map(|along| ((along + 1.0) * 127.5).round() as u8);
                    Rgba([r, g, b, 255])
                }
                Some(_) => Rgba(RED),
                None => Rgba(CLEAR),
            }
        })
    })
}

pub fn on_sphere([u, v]: [f64; 2]) -> Option<[f64; 3]> {
    let (x, y) = (2.0 * u - 1.0, 1.0 - 2.0 * v);
    (x * x + y * y < 1.0).then(|| [x, y, (1.0 - x * x - y * y).sqrt()])
}

#[test]
fn any_scale_is_the_mean_in_linear_light_of_the_source_pixels_under_each_texel() {
    let mut rng = fastrand::Rng::with_seed(1);
    let source =
        RgbaImage::from_fn(37, 22, |_, _| Rgba([rng.u8(..), rng.u8(..), rng.u8(..), rng.u8(40..)]));
    for (supersample, scale) in
        [(1, 0.5), (1, 0.3), (1, 1.5), (1, 2.0), (4, 2.0), (4, 0.75), (2, 2.0), (3, 0.01), (4, 5.0)]
    {
        let project = Project::new(&format!(
            "{PLAIN}supersample = {supersample}\n[profile.p]\nscale = {scale:?}"
        ));
        project.paint("art/a.png", &source);
        let (color, step) = (project.profile("p").color("a"), f64::from(supersample) / scale);
        let side =
            |pixels: u32| (f64::from(pixels.div_ceil(supersample)) * scale - 1e-9).ceil() as u32;
        assert_eq!(color.dimensions(), (side(37), side(22)));
        for (x, y, texel) in color.enumerate_pixels() {
            let overlap = |texel: u32, pixel: u32| {
                let (start, pixel) = (f64::from(texel) * step, f64::from(pixel));
                ((start + step).min(pixel + 1.0) - start.max(pixel)).max(0.0)
            };
            let sum = |value: &dyn Fn(&Rgba<u8>) -> f64| -> f64 {
                source
                    .enumerate_pixels()
                    .map(|(u, v, pixel)| {
                        overlap(x, u) * overlap(y, v) * f64::from(pixel[3]) * value(pixel)
                    })
                    .sum()
            };
            let weight = sum(&|_| 1.0);
            // The part of a texel that hangs over the frame's edge does not count.
            let inside = |texel: u32, pixels: u32| {
                step.min(f64::from(pixels.next_multiple_of(supersample)) - f64::from(texel) * step)
            };
            assert!(
                (f64::from(texel[3]) - weight / (inside(x, 37) * inside(y, 22))).abs() < 0.51,
                "alpha at {x},{y} of {supersample}, {scale}"
            );
            for channel in (0..3).filter(|_| texel[3] > 0) {
                let expected = srgb(sum(&|pixel| linear(pixel[channel])) / weight);
                assert!(
                    (f64::from(texel[channel]) - expected).abs() < 0.51,
                    "{x},{y} of {supersample}, {scale}"
                );
            }
        }
    }
}

#[test]
fn normals_at_any_scale_come_from_the_render() {
    let project = Project::new(
        "[[sprites]]\ncolor = '{id}.png'\nnormal = '{id}_n.png'\nsupersample = 8\n[profile.p]\nscale = 1.75",
    );
    let [color, normals] = sphere(256);
    project.paint("ball.png", &color);
    project.paint("ball_n.png", &normals);
    let (material, mut errors) = (project.profile("p").material("ball"), Vec::new());
    assert_eq!(material.dimensions(), (56, 56));
    for (x, y, texel) in material.enumerate_pixels() {
        let truth =
            on_sphere([x, y].map(|at| (f64::from(at) + 0.5) / 56.0)).filter(|truth| truth[2] > 0.4);
        errors.extend(truth.map(|truth| degrees(normal(texel.0), truth)));
    }
    assert!(errors.len() > 1500 && errors.iter().sum::<f64>() / (errors.len() as f64) < 0.35);
}

#[test]
fn nearest_keeps_pixel_art_exact() {
    let project = Project::new(&format!(
        "{PLAIN}[sprite.soft]\nfilter = 'box'\n[profile.big]\nscale = 3\nfilter = 'nearest'\n[profile.small]\ninherits = 'big'\nscale = 0.5"
    ));
    let art = noise(5, 4, 1);
    project.paint("art/a.png", &art);
    project.paint("art/soft.png", &picture(2, &[BLACK, WHITE, WHITE, BLACK]));
    project.profile("big").assert_shows("a", &imageops::resize(&art, 15, 12, imageops::Nearest));
    let small = project.profile("small");
    small.assert_shows("a", &RgbaImage::from_fn(3, 2, |x, y| art[(2 * x, 2 * y)]));
    small.assert_shows("soft", &picture(1, &[[188, 188, 188, 255]]));
}

#[test]
fn pivots_borders_and_worlds_are_right_at_every_scale() {
    let project = Project::new(&format!(
        "{PLAIN}pivot = [0.5, 1.0]\n[sprite.panel]\nborders = {{ left = 4, top = 1, right = 6, bottom = 0 }}\n\
         [world.w]\nobjects = [{{ id = 1, sprite = 'odd', x = 0, y = 0 }}]\n[profile.half]\nscale = 0.5"
    ));
    project.paint("art/odd.png", &solid(17, 9, RED));
    project.paint("art/panel.png", &solid(21, 12, BLUE));
    project.build();
    let (full, half) = (project.index(), project.profile("half"));
    let (odd, panel) = (&half.index.sprites["odd"], &half.index.sprites["panel"]);
    // The picture ends half way through the last texel, and the pivot stays on its foot.
    assert_eq!(
        (half.index.scale, odd.frame_width, odd.frame_height, half.color("odd")[(0, 4)][3]),
        (0.5, 9, 5, 255)
    );
    assert!((odd.pivot[0] * 9.0 - 4.25).abs() < 1e-12 && (odd.pivot[1] * 5.0 - 4.5).abs() < 1e-12);
    assert_eq!(
        (panel.borders, panel.pivot),
        (Some(Borders { left: 2, top: 1, right: 3, bottom: 0 }), [0.5, 1.0])
    );
    half.assert_shows("panel", &solid(11, 6, BLUE));

    assert_eq!(half.index.worlds, full.worlds);
    let mut save =
        assetc::world::Save::open(project.path("s"), project.world("w"), &half.index).unwrap();
    let made = save.insert(Placement::sprite("odd", 0.0, 0.0)).unwrap();
    assert_eq!(save.get(made).unwrap().unwrap().bounds(), save.get(1).unwrap().unwrap().bounds());
}

#[test]
fn a_nine_slice_keeps_its_centre_however_small() {
    for (scale, expected) in [(0.5, [2, 1]), (0.4, [1, 1]), (0.1, [0, 0]), (2.0, [6, 6])] {
        let project = Project::new(&format!("{PLAIN}borders = 3\n[profile.p]\nscale = {scale}"));
        project.paint("art/a.png", &solid(7, 7, RED));
        let borders = project.profile("p").index.sprites["a"].borders.unwrap();
        assert_eq!([[borders.left, borders.right], [borders.top, borders.bottom]], [expected; 2]);
    }
}

#[test]
fn premultiplied_pages_have_colour_times_alpha_and_the_same_material() {
    let project =
        Project::new(&format!("{PLAIN}shininess = 1.0\n[profile.p]\npremultiplied = true"));
    project.paint("art/a.png", &picture(3, &[[255, 100, 1, 128], CLEAR, BLUE]));
    let output = project.profile("p");
    assert!(output.index.premultiplied);
    assert_eq!(output.color("a"), picture(3, &[[128, 50, 1, 128], CLEAR, BLUE]));
    assert_eq!(output.material("a")[(0, 0)].0, [128, 128, 255, 0]);
}

#[test]
fn profiles_share_work_and_keep_their_own_outputs() {
    let project = Project::example();
    project.manifest(
        &(String::from_utf8(project.read("assets.toml")).unwrap()
            + "[profile.quick]\neffort = 'fast'\n[profile.half]\nscale = 0.5"),
    );
    project.build();
    let (before, usual) = (project.snapshot(), project.output());
    let build = |profile: &str| project.line(&format!("build --json --profile {profile}"));
    let [quick, release, half] = ["quick", "release", "half"].map(build);
    assert_eq!([quick.built(), release.built(), half.built()], [[0, 3, 0], [0, 3, 0], [104, 3, 0]]);
    let sizes = [&quick, &build("default"), &release]
        .map(|run| run.json()["layout"][0]["bytes"].as_u64().unwrap());
    assert!(sizes[0] > sizes[1] && sizes[1] > sizes[2], "{sizes:?}");
    let packed = project.output_in("build-release");
    assert!(
        packed.page("rig", false) == usual.page("rig", false)
            && packed.page("rig", true) == usual.page("rig", true)
    );

    assert_eq!(project.line("cache prune").code, 0);
    assert_eq!(
        ["default", "quick", "release", "half"].map(|profile| build(profile).built()),
        [[0; 3]; 4]
    );
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_bad_profile_is_named_whichever_is_built() {
    let project = Project::new(&format!(
        "{PLAIN}[profile.a]\ninherits = 'b'\n[profile.b]\ninherits = 'a'\n[profile.c]\ninherits = 'relase'\n\
         [profile.d]\ncodec = 'etc2'\nformat = 'dds'\n[profile.'../e']\nscale = 0\nexports = ['pixie']"
    ));
    project.paint("art/a.png", &solid(1, 1, RED));
    project.fail().assert_reports(&[
        ":4 …inherits from itself",
        ":6 …inherits from itself",
        ":8 …`release`?",
        ":10 …cannot hold `etc2`…ktx2",
        ":12 …cannot name",
        ":13 …0.01 to 16",
        ":14 …pixi",
    ]);
    project.manifest(&format!("{PLAIN}[profile.half]"));
    project.line("build --json --profile hlaf").assert_reports(&["unknown-profile…`half`?"]);
    assert!(!project.path("build").exists() && !project.path("build-hlaf").exists());
}
