//! What each texel is made of.

use image::RgbaImage;

use crate::support::*;

/// Builds the sprite `s` from some layers and settings.
fn bake(layers: &[(&str, &RgbaImage)], settings: &str) -> Output {
    let lines = layers.iter().filter(|(name, _)| !settings.contains(&format!("{name} = {{")));
    let lines: String = lines.map(|(name, _)| format!("{name} = \"{name}.png\"\n")).collect();
    let project = Project::new(&format!("[[sprites]]\nid = \"s\"\n{lines}{settings}"));
    layers.iter().for_each(|(name, picture)| project.paint(&format!("{name}.png"), picture));
    project.build();
    project.output()
}

fn halve(layers: &[(&str, &RgbaImage)], settings: &str) -> Output {
    bake(layers, &format!("supersample = 2\n{settings}"))
}

fn first(picture: RgbaImage) -> [u8; 4] {
    picture[(0, 0)].0
}

fn checker() -> RgbaImage {
    picture(2, &[BLACK, WHITE, WHITE, BLACK])
}

#[test]
fn transparent_pixels_lend_no_colour() {
    let ghost = [255, 255, 255, 0];
    assert_eq!(
        first(halve(&[("color", &picture(2, &[RED, ghost, ghost, ghost]))], "").color("s")),
        [255, 0, 0, 64]
    );
}

#[test]
fn a_checker_is_averaged_as_light_for_colour_and_ao_and_as_data_for_fields() {
    let (checker, white) = (checker(), solid(2, 2, WHITE));
    assert_eq!(first(halve(&[("color", &checker)], "").color("s")), [188, 188, 188, 255]);
    assert_eq!(
        first(halve(&[("color", &white), ("shininess", &checker)], "").material("s"))[2],
        128
    );
    assert_eq!(
        first(halve(&[("color", &white), ("ao", &checker)], "").color("s")),
        [188, 188, 188, 255]
    );
}

#[test]
fn ao_is_applied_before_averaging() {
    // The dark pixels are the occluded ones, so occlusion takes nothing more away.
    assert_eq!(first(halve(&[("color", &checker()), ("ao", &checker())], "").color("s"))[0], 188);
}

#[test]
fn opposite_normals_give_a_flat_one() {
    let (right, left) = ([255, 128, 128, 255], [0, 128, 128, 255]);
    let output = halve(
        &[("color", &solid(2, 2, RED)), ("normal", &picture(2, &[right, left, right, left]))],
        "",
    );
    assert_eq!(first(output.material("s"))[..2], [128, 128]);
}

#[test]
fn fields_share_alpha_and_leave_the_other_channels_alone() {
    let layers = [("color", &solid(1, 1, RED)), ("normal", &solid(1, 1, [200, 100, 229, 255]))];
    let material =
        |fields: &str| first(bake(&layers, &format!("shininess = 0.4\n{fields}")).material("s"));
    assert_eq!(material("translucency = 1.0\nreflectivity = 0.2"), [200, 100, 102, 0xF3]);
    assert_eq!(material(""), [200, 100, 102, 0x00]);
}

#[test]
fn a_project_can_lay_out_fields_of_its_own() {
    let layout = "[material]\nr = ['normal.x:6', 'metal:2']\ng = ['emission:3', 'normal.y:5']\nb = 'shininess:4'\na = []";
    let layers = [("color", &solid(1, 1, RED)), ("emission", &solid(1, 1, [182, 0, 0, 255]))];
    let output = bake(&layers, &format!("metal = 0.34\nshininess = 1\n{layout}"));
    let texel = first(output.material("s"));
    assert_eq!(texel, [32 << 2 | 1, 5 << 5 | 16, 0xF0, 255]);
    let material = &output.index.material;
    assert_eq!(material.field("emission").unwrap().value(texel), 5.0 / 7.0);
    assert!(material.normal(texel)[2] > 0.999);
}

#[test]
fn layer_tables_change_how_a_file_is_read() {
    let white = solid(1, 1, WHITE);
    let with = |name: &str, color: [u8; 4], table: &str| {
        bake(
            &[("color", &white), (name, &solid(1, 1, color))],
            &format!("{name} = {{ file = '{name}.png', {table} }}"),
        )
    };
    assert_eq!(first(with("shininess", [10, 20, 30, 40], "channel = 'b'").material("s"))[2], 30);
    assert_eq!(first(with("shininess", [10, 20, 30, 40], "channel = 'a'").material("s"))[2], 40);
    assert_eq!(
        first(with("shininess", [188, 188, 188, 255], "transfer = 'srgb'").material("s"))[2],
        128
    );
    assert_eq!(
        first(with("normal", [200, 100, 229, 255], "y = 'down'").material("s"))[..2],
        [200, 155]
    );
    assert_eq!(
        first(with("normal", [188, 188, 255, 255], "transfer = 'srgb'").material("s"))[..2],
        [128, 128]
    );
    assert_eq!(first(with("ao", BLACK, "strength = 0.5").color("s"))[0], 188);
    assert_eq!(first(bake(&[("color", &white)], "ao = 0.5").color("s"))[0], 188);
    let linear = bake(
        &[("color", &solid(1, 1, [128, 0, 255, 255]))],
        "color = { file = 'color.png', transfer = 'linear' }",
    );
    assert_eq!(first(linear.color("s")), [188, 0, 255, 255]);
    let absent = bake(
        &[("color", &white)],
        "shininess = { file = 'none.png', default = 0.2 }\nnormal = { file = 'no.png', default = 0 }",
    );
    assert_eq!(first(absent.material("s")), [128, 128, 51, 0]);
}

#[test]
fn an_opaque_normal_map_is_weighed_by_colour_and_an_unpainted_one_is_flat() {
    let (right, up) = ([218, 128, 218, 255], [128, 218, 218, 255]);
    let stored = |color: &[[u8; 4]], normal: &[[u8; 4]]| {
        first(
            halve(&[("color", &picture(2, color)), ("normal", &picture(2, normal))], "")
                .material("s"),
        )
    };
    assert_eq!(stored(&[RED, CLEAR], &[right, up])[..2], [218, 128]);
    // Half-way between flat and 45° up: 127.5 + 127.5 × sin 22.5°.
    assert_eq!(stored(&[RED, RED], &[[218, 128, 218, 0], up])[..2], [128, 176]);
    assert_eq!(stored(&[RED, RED], &[CLEAR, CLEAR])[..2], [128, 128]);
}

#[test]
fn a_mask_threshold_counts_pixels_wholly_or_not_at_all() {
    let shininess = picture(2, &[WHITE, BLACK, BLACK, BLACK]);
    let stored = |alphas: [u8; 4], settings: &str| {
        let color = picture(2, &alphas.map(|alpha| [255, 0, 0, alpha]));
        let output = halve(&[("color", &color), ("shininess", &shininess)], settings);
        (first(output.material("s"))[2], first(output.color("s"))[3])
    };
    assert_eq!(stored([130, 250, 20, 0], ""), (83, 100));
    assert_eq!(stored([130, 250, 20, 0], "mask_threshold = 0.5"), (128, 100));
    assert_eq!(
        stored([30, 10, 0, 0], "mask_threshold = 0.5"),
        (191, 10),
        "where none passes, alpha decides"
    );
}

#[test]
fn a_hard_edge_is_opaque_from_half_coverage() {
    let color = picture(6, &[RED, RED, RED, CLEAR, RED, CLEAR, RED, RED, RED, CLEAR, CLEAR, CLEAR]);
    halve(&[("color", &color)], "hard_alpha = true")
        .assert_shows("s", &picture(3, &[RED, RED, CLEAR]));
    let soft = picture(2, &[[9, 8, 7, 128], [9, 8, 7, 127]]);
    bake(&[("color", &soft)], "hard_alpha = true")
        .assert_shows("s", &picture(2, &[[9, 8, 7, 255], CLEAR]));
}

#[test]
fn a_size_that_does_not_divide_is_padded_with_transparency() {
    let color = bake(&[("color", &solid(65, 66, RED))], "supersample = 4").color("s");
    assert_eq!(color.dimensions(), (17, 17));
    assert_eq!([(0, 0), (16, 0), (0, 16), (16, 16)].map(|at| color[at][3]), [255, 64, 128, 32]);
}

#[test]
fn random_layers_agree_with_the_formulas_in_double_precision() {
    let decode = |code: u8| match f64::from(code) / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => libm::pow((value + 0.055) / 1.055, 2.4),
    };
    let encode = |linear: f64| {
        255.0
            * if linear <= 0.003_130_8 {
                linear * 12.92
            } else {
                1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055
            }
    };
    for s in [1, 2, 3, 4, 7] {
        let mut rng = fastrand::Rng::with_seed(s.into());
        let (width, height) = (rng.u32(40..90), rng.u32(20..40));
        let [mut color, mut map, ao, shininess, reflectivity] =
            [0, 1, 2, 3, 4].map(|seed| noise(width, height, seed));
        color.pixels_mut().for_each(|pixel| pixel[3] = [0, 255, rng.u8(..)][rng.usize(..3)]);
        map.pixels_mut().for_each(|pixel| pixel[2] |= 0xE0);
        let layers = [
            ("color", &color),
            ("normal", &map),
            ("ao", &ao),
            ("shininess", &shininess),
            ("reflectivity", &reflectivity),
        ];
        let output = bake(&layers, &format!("supersample = {s}"));
        let materials = output.material("s");

        for (x, y, texel) in output.color("s").enumerate_pixels() {
            let under = (y * s..height.min(y * s + s))
                .flat_map(|y| (x * s..width.min(x * s + s)).map(move |x| (x, y)));
            let sum = |value: &dyn Fn((u32, u32)) -> f64| {
                under.clone().map(|at| f64::from(color[at][3]) * value(at)).sum::<f64>()
            };
            let mean = |value: &dyn Fn((u32, u32)) -> f64| sum(value) / sum(&|_| 1.0);
            let rounds_to = |code: u8, exact: f64| {
                assert!((f64::from(code) - exact).abs() <= 0.501, "{code} for {exact} at {s}×")
            };
            rounds_to(texel[3], sum(&|_| 1.0) / f64::from(s * s));
            if texel[3] == 0 {
                continue;
            }
            for channel in 0..3 {
                rounds_to(
                    texel[channel],
                    encode(mean(&|at| decode(color[at][channel]) * f64::from(ao[at][0]) / 255.0)),
                );
            }
            let material = materials[(x, y)].0;
            rounds_to(material[2], mean(&|at| f64::from(shininess[at][0])));
            rounds_to(material[3], mean(&|at| f64::from(reflectivity[at][0])) / 17.0);
            let truth = [0, 1, 2].map(|axis| mean(&|at| f64::from(map[at][axis]) / 127.5 - 1.0));
            assert!(degrees(normal(material), truth) < 0.55);
        }
    }
}

#[test]
fn layers_of_different_sizes_are_an_error_with_both_files_and_sizes() {
    let project = Project::new("[[sprites]]\ncolor = 'a.png'\nnormal = 'b.png'");
    project.paint("a.png", &solid(8, 6, RED));
    project.paint("b.png", &solid(4, 3, RED));
    project.fail().assert_reports(&["layer-size: `b.png` is 4×3, but `a.png` is 8×6"]);
}

/// An 8 by 8 PNG with any header, from samples that are given for each pixel.
fn png_of(
    color_type: u8,
    depth: u8,
    interlaced: bool,
    chunks: &[(&[u8; 4], &[u8])],
    samples: impl Fn(usize, usize) -> Vec<u16>,
) -> Vec<u8> {
    const ADAM_7: [[usize; 4]; 7] = [
        [0, 0, 8, 8],
        [4, 0, 8, 8],
        [0, 4, 4, 8],
        [2, 0, 4, 4],
        [0, 2, 2, 4],
        [1, 0, 2, 2],
        [0, 1, 1, 2],
    ];
    let mut rows = Vec::new();
    for &[left, top, across, down] in if interlaced { &ADAM_7[..] } else { &[[0, 0, 1, 1]] } {
        for y in (top..8).step_by(down) {
            let row = (left..8).step_by(across).flat_map(|x| samples(x, y));
            let bits: Vec<_> = row
                .flat_map(|sample| (0..depth).rev().map(move |bit| (sample >> bit & 1) as u8))
                .collect();
            rows.push(0);
            rows.extend(
                bits.chunks(8).map(|bits| {
                    bits.iter().fold(0, |byte, bit| byte << 1 | bit) << (8 - bits.len())
                }),
            );
        }
    }
    let mut buffer = vec![0; 4096];
    let deflated = zlib_rs::compress_slice(&mut buffer, &rows, zlib_rs::DeflateConfig::default()).0;
    let header = [0, 0, 0, 8, 0, 0, 0, 8, depth, color_type, 0, 0, interlaced.into()];
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, data) in
        [&[(b"IHDR", &header[..])], chunks, &[(b"IDAT", deflated), (b"IEND", &[])]].concat()
    {
        let body = [kind, data].concat();
        file.extend(
            [&(data.len() as u32).to_be_bytes()[..], &body, &crc32fast::hash(&body).to_be_bytes()]
                .concat(),
        );
    }
    file
}

#[test]
fn every_kind_of_png_gives_the_result_of_plain_rgba() {
    // Four greys, of which black is transparent, so that every kind can hold the picture.
    let level = |x: usize, y: usize| ((x * x + 3 * y + x * y) % 4) as u16;
    let rgba = |x, y, unit: u16| {
        [[level(x, y) * 85 * unit; 3].as_slice(), &[level(x, y).min(1) * 255 * unit]].concat()
    };
    let text = [b"Comment\0".as_slice(), &vec![b'x'; 70 << 20]].concat();
    let palette = [0, 85, 170, 255].map(|grey| [grey; 3]).concat();
    let kinds = [
        png_of(6, 8, false, &[], |x, y| rgba(x, y, 1)),
        png_of(6, 8, true, &[], |x, y| rgba(x, y, 1)),
        png_of(6, 16, false, &[], |x, y| rgba(x, y, 257)),
        png_of(6, 8, false, &[(b"tEXt", &text)], |x, y| rgba(x, y, 1)),
        png_of(4, 8, false, &[], |x, y| rgba(x, y, 1)[2..].to_vec()),
        png_of(4, 16, true, &[], |x, y| rgba(x, y, 257)[2..].to_vec()),
        png_of(3, 8, false, &[(b"PLTE", &palette), (b"tRNS", &[0])], |x, y| vec![level(x, y)]),
        png_of(3, 2, true, &[(b"PLTE", &palette), (b"tRNS", &[0])], |x, y| vec![level(x, y)]),
        png_of(2, 8, false, &[(b"tRNS", &[0; 6])], |x, y| rgba(x, y, 1)[..3].to_vec()),
        png_of(2, 16, false, &[(b"tRNS", &[0; 6])], |x, y| rgba(x, y, 257)[..3].to_vec()),
        png_of(0, 2, false, &[(b"tRNS", &[0; 2])], |x, y| vec![level(x, y)]),
        png_of(0, 16, false, &[(b"tRNS", &[0; 2])], |x, y| vec![level(x, y) * 85 * 257]),
    ];
    let opaque_kinds = [
        png_of(6, 8, false, &[], |x, y| [vec![level(x, y) * 85; 3], vec![255]].concat()),
        png_of(0, 8, false, &[], |x, y| vec![level(x, y) * 85]),
        png_of(0, 16, false, &[], |x, y| vec![level(x, y) * 85 * 257]),
        png_of(2, 8, false, &[], |x, y| rgba(x, y, 1)[..3].to_vec()),
        png_of(3, 4, false, &[(b"PLTE", &palette)], |x, y| vec![level(x, y)]),
    ];
    let project = Project::new(
        "[[sprites]]\ncolor = 'art/{id}.png'\nprefix = 'whole/'\n\
         [[sprites]]\ncolor = 'art/{id}.png'\nnormal = 'art/{id}.png'\nao = 'art/{id}.png'\nprefix = 'half/'\nsupersample = 2\n\
         [[sprites]]\ncolor = 'base/{id}.png'\nshininess = 'field/{id}.png'\nprefix = 'field/'\nsupersample = 2",
    );
    kinds
        .iter()
        .enumerate()
        .for_each(|(number, file)| project.write(format!("art/{number}.png"), file));
    for (number, file) in opaque_kinds.iter().enumerate() {
        project.write(format!("field/{number}.png"), file);
        project.paint(&format!("base/{number}.png"), &solid(8, 8, RED));
    }
    // Colour is warned of, as no normal map.
    assert_eq!(project.line("build").code, 0);
    let output = project.output();
    output.assert_shows("whole/0", &image::load_from_memory(&kinds[0]).unwrap().into_rgba8());
    for (id, sprite) in &output.index.sprites {
        let plain = format!("{}/0", id.split('/').next().unwrap());
        assert_eq!(*sprite, output.index.sprites[&plain], "{id} is stored apart from {plain}");
    }
}
