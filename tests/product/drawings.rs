//! Art from 2D tools: other formats, sheets and height maps.

use image::{ImageFormat, Rgba, RgbaImage, imageops};

use crate::support::*;

#[test]
fn tga_bmp_and_qoi_are_read_by_content_and_refused_when_cut_short() {
    let project = Project::new(PLAIN);
    let mut source = noise(9, 7, 1);
    source.pixels_mut().zip(0..).for_each(|(pixel, n)| pixel[3] = 255 - 4 * n);
    for format in [ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::Qoi] {
        let bytes = encode(&source, format);
        project.write("art/a.png", &bytes);
        project.build();
        project.output().assert_shows("a", &source);
        project.write("art/a.png", &bytes[..bytes.len() - 60]);
        project.fail().assert_reports(&["art/a.png…damaged-picture"]);
    }
}

#[test]
fn a_tga_has_the_alpha_that_it_declares() {
    Project::case("tga-zero-alpha").built_output().assert_shows("a", &solid(4, 4, RED));
    let half_red = solid(4, 4, [255, 0, 0, 128]);
    Project::case("tga-premultiplied").built_output().assert_shows("a", &half_red);

    let tga = |depth: u8, alpha_bits: u8, pixels: &[u8], attributes: Option<u8>| {
        let mut bytes =
            [&[0, 0, 2][..], &[0; 9], &[2, 0, 1, 0, depth, alpha_bits], pixels].concat();
        if let Some(attributes) = attributes {
            let start = (bytes.len() as u32).to_le_bytes();
            bytes.extend(
                [&[0xEF, 1][..], &[0; 492], &[attributes], &start, &[0; 4], b"TRUEVISION-XFILE.\0"]
                    .concat(),
            );
        }
        bytes
    };
    let bgra = [0, 0, 255, 128, 255, 0, 0, 0];
    let project = Project::new(PLAIN);
    for (bytes, expected) in [
        (tga(32, 8, &bgra, Some(2)), [RED, BLUE]),
        (tga(32, 8, &bgra, Some(3)), [[255, 0, 0, 128], CLEAR]),
        (tga(32, 0, &bgra, None), [[255, 0, 0, 128], CLEAR]),
        (tga(16, 1, &[0, 0xFC, 0x1F, 0], None), [RED, CLEAR]),
        (tga(16, 1, &[0, 0x7C, 0x1F, 0], None), [RED, BLUE]),
        (tga(16, 0, &[0, 0xFC, 0x1F, 0], None), [RED, BLUE]),
    ] {
        project.write("art/a.png", bytes);
        project.built_output().assert_shows("a", &picture(2, &expected));
    }
}

#[test]
fn a_painting_programs_own_file_is_named_with_what_to_export() {
    Project::case("psd").fail().assert_reports(&["art/a.psd…Photoshop file…export a PNG"]);
}

#[test]
fn a_rule_passes_over_what_it_excludes() {
    let project = Project::new(&format!("{PLAIN}exclude = ['art/old', 'art/*_sketch.png']"));
    for name in ["a", "a_sketch", "old/deep/b", "older/c_sketch"] {
        project.paint(&format!("art/{name}.png"), &solid(1, 1, RED));
    }
    project.build();
    assert_eq!(project.ids(), ["a", "older/c_sketch"]);
}

fn sheet(grid: &str) -> (Project, RgbaImage) {
    let project = Project::new(&format!("{PLAIN}shininess = 'art/{{id}}_s.png'\ngrid = {grid}"));
    // Three columns and two rows of 5×4, with a margin of 1 and spacing of 2.
    let sheet = noise(21, 12, 1);
    project.paint("art/hero.png", &sheet);
    project.paint("art/hero_s.png", &noise(21, 12, 2));
    (project, sheet)
}

#[test]
fn a_grid_cuts_every_layer_of_a_sheet() {
    for grid in ["size = [5, 4]", "cells = [3, 2]", "size = [5, 4], cells = [3, 2]"] {
        let (project, sheet) = sheet(&format!("{{ {grid}, margin = 1, spacing = 2, count = 5 }}"));
        assert_eq!(project.build().built()[0], 5);
        let output = project.output();
        let cell = |sheet: &RgbaImage, n: u32| {
            imageops::crop_imm(sheet, 1 + n % 3 * 7, 1 + n / 3 * 6, 5, 4).to_image()
        };
        for (n, id) in (0..).zip(&output.index.animations["hero"].frames) {
            output.assert_shows(id, &cell(&sheet, n));
            assert_eq!(output.material(id)[(4, 3)][2], cell(&noise(21, 12, 2), n)[(4, 3)][0]);
        }
        assert_eq!(project.build().built(), [0; 3]);
    }
}

#[test]
fn named_rows_are_animations_that_overrides_can_name() {
    let grid = "{ size = [5, 4], margin = 1, spacing = 2, rows = { walk = 3, idle = 1 } }";
    let (project, sheet) = sheet(&format!(
        "{grid}\n[sprite.hero]\npivot = [0, 1]\n[sprite.'hero/walk']\nfps = 5\npivot = [1, 1]"
    ));
    project.build();
    let output = project.output();
    assert_eq!(project.ids(), ["hero/idle", "hero/walk_0001", "hero/walk_0002", "hero/walk_0003"]);
    output.assert_shows("hero/idle", &imageops::crop_imm(&sheet, 1, 7, 5, 4).to_image());
    assert_eq!(output.index.animations["hero/walk"].fps, 5.0);
    assert_eq!(
        ["hero/idle", "hero/walk_0002"].map(|id| output.index.sprites[id].pivot),
        [[0.0, 1.0], [1.0, 1.0]]
    );
}

#[test]
fn a_grid_that_does_not_fit_is_reported_and_a_sheet_may_grow() {
    sheet("[32, 4]").0.fail().assert_reports(&["art/hero.png…21×12…too small"]);
    sheet("[5, 4]").0.line("build --json").assert_reports(&["art/hero.png…5×4 do not fill it"]);
    let project = Project::new(&format!("{PLAIN}grid = [4, 4]"));
    for width in [8, 16, 4] {
        project.paint("art/a.png", &noise(width, 4, 1));
        project.build();
        assert_eq!(project.ids().len() as u32, width / 4);
        project.assert_equals_clean_build();
    }
}

#[test]
fn a_height_map_gives_the_normals_of_its_surface() {
    // A bowl upside down, 8 texels high, whose slope at (u, v) from its centre is (u, v) / 16.
    let within = |x: u32, y: u32| {
        let [u, v] = [x, y].map(|at| (f64::from(at) + 0.5) / 4.0 - 16.0);
        Some(1.0 - (u * u + v * v) / 256.0).filter(|height| *height > 0.1)
    };
    let color = RgbaImage::from_fn(128, 128, |x, y| Rgba(within(x, y).map_or(CLEAR, |_| RED)));
    let heights = RgbaImage::from_fn(128, 128, |x, y| {
        Rgba([0, (within(x, y).unwrap_or(1.0) * 255.0).round() as u8, 0, 255])
    });
    let layer = "supersample = 4\nheight = { file = 'art/{id}_h.png', channel = 'g', depth = 8 }";
    // How the rule's own normal maps are stored has no bearing on one that is made.
    for normal_layer in
        ["", "normal = { file = 'maps/{id}.png', default = 0, y = 'down', axes = 'y z -x' }"]
    {
        let project = Project::new(&format!("{PLAIN}{layer}\n{normal_layer}"));
        project.paint("art/a.png", &color);
        project.paint("art/a_h.png", &heights);
        project.build();
        let output = project.output();
        let (color, material) = (output.color("a"), output.material("a"));
        for (x, y, _) in color.enumerate_pixels().filter(|(.., texel)| texel[3] > 128) {
            let [u, v] = [x, y].map(|at| (f64::from(at) + 0.5 - 16.0) / 16.0);
            let error = degrees(normal(material[(x, y)].0), [u, -v, 1.0]);
            assert!(error < 2.0, "{error}° at {x}, {y}");
        }
    }
}
