//! Colour profiles and other tags: linear and wide-gamut colour is converted, and no other.

use image::{ImageEncoder, ImageFormat};
use moxcms::{ColorProfile, ToneReprCurve};

use crate::support::*;

/// A PNG of one row with these chunks after its header.
fn png(pixels: &[[u8; 4]], chunks: &[(&[u8; 4], Vec<u8>)]) -> Vec<u8> {
    let mut bytes = encode(&picture(pixels.len() as u32, pixels), ImageFormat::Png);
    for (kind, data) in chunks {
        let body = [&kind[..], data].concat();
        let length = (data.len() as u32).to_be_bytes();
        bytes.splice(33..33, [&length[..], &body, &crc32fast::hash(&body).to_be_bytes()].concat());
    }
    bytes
}

fn with_profile(mut encoder: impl ImageEncoder, profile: &ColorProfile, pixels: &[[u8; 4]]) {
    encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
    let size = pixels.len() as u32;
    encoder.write_image(pixels.as_flattened(), size, 1, image::ExtendedColorType::Rgba8).unwrap();
}

fn profiled_png(profile: &ColorProfile, pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    with_profile(image::codecs::png::PngEncoder::new(&mut bytes), profile, pixels);
    bytes
}

fn numbers(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}

#[track_caller]
fn assert_becomes(bytes: &[u8], expected: &[[u8; 4]], tolerance: u8) {
    let project = Project::new(PLAIN);
    project.write("art/a.png", bytes);
    let found = project.built_output().color("a");
    let is_near =
        found.iter().zip(expected.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= tolerance);
    assert!(is_near, "{:?} is not {expected:?}", found.as_raw());
}

// sRGB's red, a half-transparent orange and a grey, and their codes in two other spaces.
const SRGB: [[u8; 4]; 3] = [RED, [255, 128, 64, 128], [100, 100, 100, 255]];
const DISPLAY_P3: [[u8; 4]; 3] = [[234, 51, 35, 255], [239, 135, 79, 128], [100, 100, 100, 255]];
const ADOBE: [[u8; 4]; 3] = [[219, 0, 0, 255], [228, 127, 70, 128], [100, 100, 100, 255]];

#[test]
fn wide_gamut_colour_is_converted_however_it_is_tagged() {
    Project::case("png-display-p3").built_output().assert_shows("a", &solid(4, 4, RED));
    assert_becomes(&profiled_png(&ColorProfile::new_display_p3(), &DISPLAY_P3), &SRGB, 1);
    assert_becomes(&profiled_png(&ColorProfile::new_adobe_rgb(), &ADOBE), &SRGB, 1);
    assert_becomes(&png(&DISPLAY_P3, &[(b"cICP", vec![12, 13, 0, 1])]), &SRGB, 1);
    let adobe = numbers(&[31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000]);
    assert_becomes(&png(&ADOBE, &[(b"cHRM", adobe), (b"gAMA", numbers(&[45471]))]), &SRGB, 1);
    let mut webp = Vec::new();
    let encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut webp);
    with_profile(encoder, &ColorProfile::new_display_p3(), &DISPLAY_P3);
    assert_becomes(&webp, &SRGB, 1);
}

#[test]
fn linear_colour_is_converted_however_it_is_tagged() {
    let linear = [[128, 55, 0, 200]];
    let expected = [[188, 128, 0, 200]];
    let mut profile = ColorProfile::new_srgb();
    profile.cicp = None;
    for curve in [&mut profile.red_trc, &mut profile.green_trc, &mut profile.blue_trc] {
        *curve = Some(ToneReprCurve::Lut(vec![0, 32768, 65535]));
    }
    let gamma = png(&linear, &[(b"gAMA", numbers(&[100_000]))]);
    for bytes in
        [profiled_png(&profile, &linear), png(&linear, &[(b"cICP", vec![1, 8, 0, 1])]), gamma]
    {
        assert_becomes(&bytes, &expected, 0);
    }
}

#[test]
fn near_srgb_profiles_old_gamma_tags_and_damaged_profiles_keep_their_codes() {
    let codes = [[1, 77, 254, 255], [200, 3, 128, 9]];
    let mut monitor = ColorProfile::new_srgb();
    monitor.red_colorant.x += 0.01;
    monitor.red_trc = Some(moxcms::curve_from_gamma(1.8));
    let mut qoi = encode(&picture(2, &codes), ImageFormat::Qoi);
    qoi[13] = 1;
    for bytes in [
        qoi,
        profiled_png(&ColorProfile::new_srgb(), &codes),
        profiled_png(&monitor, &codes),
        png(&codes, &[(b"gAMA", numbers(&[55_000]))]),
        png(&codes, &[(b"gAMA", numbers(&[100_000])), (b"sRGB", vec![0])]),
        png(&codes, &[(b"iCCP", b"name\0\0rubbish".to_vec())]),
    ] {
        assert_becomes(&bytes, &codes, 0);
    }
}

#[test]
fn data_layers_and_a_given_transfer_keep_their_codes() {
    let project = Project::new(
        "[[sprites]]\ncolor = { file = 'a.png', transfer = 'srgb' }\nshininess = 'a.png'",
    );
    project.write("a.png", profiled_png(&ColorProfile::new_display_p3(), &DISPLAY_P3));
    let output = project.built_output();
    output.assert_shows("a", &picture(3, &DISPLAY_P3));
    assert_eq!(output.material("a")[(0, 0)][2], 234);
    project.manifest("[[sprites]]\ncolor = 'a.png'\nshininess = 'a.png'");
    let output = project.built_output();
    assert_eq!((output.color("a")[(0, 0)].0, output.material("a")[(0, 0)][2]), (RED, 234));
}

#[test]
fn an_exr_with_wide_primaries_is_converted() {
    use exr::meta::attribute::Chromaticities;
    use exr::prelude::*;
    // sRGB's red in ACEScg.
    let mut image = Image::from_channels(
        (1, 1),
        SpecificChannels::rgb(|_| (0.613_097_f32, 0.070_194_f32, 0.020_616_f32)),
    );
    image.attributes.chromaticities = Some(Chromaticities {
        red: Vec2(0.713, 0.293),
        green: Vec2(0.165, 0.830),
        blue: Vec2(0.128, 0.044),
        white: Vec2(0.32168, 0.33767),
    });
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut bytes).unwrap();
    assert_becomes(bytes.get_ref(), &[RED], 0);
}

#[test]
fn hdr_is_refused() {
    let project = Project::new(PLAIN);
    project.write("art/a.png", png(&[RED], &[(b"cICP", vec![9, 16, 0, 1])]));
    project.fail().assert_reports(&["art/a.png…HDR…sRGB"]);
}
