//! Small downloads: lossy WebP, JPEG, palettes, Zstandard and Basis Universal.

use std::collections::BTreeSet;
use std::io::Read;

use image::{Rgba, RgbaImage};

use crate::support::*;

const LOSSY_PROFILES: &str = "[profile.webp]\nformat = 'webp'\nquality = 85\n[profile.palette]\ncolors = 256\n\
    [profile.jpeg]\nformat = 'jpeg'\n[profile.basis]\nformat = 'ktx2'\ncodec = 'basis'\neffort = 'fast'\n";

fn smooth(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        Rgba([(2 * x) as u8, (3 * y) as u8, (x + y) as u8, 255])
    })
}

/// Over the texels that are visible in the first.
fn psnr(truth: &RgbaImage, other: &RgbaImage) -> f64 {
    let mut errors = Vec::new();
    for (a, b) in truth.pixels().zip(other.pixels()).filter(|(a, _)| a[3] > 0) {
        errors.extend(
            (0..3).map(|channel| f64::from(u32::from(a[channel].abs_diff(b[channel])).pow(2))),
        );
    }
    #[expect(clippy::disallowed_methods, reason = "its last digits do not matter")]
    let bels = (255.0 * 255.0 * errors.len() as f64 / errors.iter().sum::<f64>()).log10();
    10.0 * bels
}

#[test]
fn only_colour_is_lossy_and_it_is_far_smaller() {
    let project = Project::example();
    project.manifest(&(String::from_utf8(project.read("assets.toml")).unwrap() + LOSSY_PROFILES));
    let plain = project.built_output();
    let color_bytes = |output: &Output| -> u64 {
        let files = output.index.pages().map(|page| output.index.path(&page.color));
        files.map(|file| file.metadata().unwrap().len()).sum()
    };
    for profile in ["webp", "palette"] {
        let output = project.profile(profile);
        assert!(3 * color_bytes(&output) < 2 * color_bytes(&plain), "{profile}");
        for (id, sprite) in plain.index.sprites.iter().filter(|(_, sprite)| sprite.atlas == "props")
        {
            assert!(output.material(id) == plain.material(id), "{id} in {profile}");
            let quality = psnr(&plain.color(id), &output.color(id));
            assert!(quality > 22.0, "{id} of {sprite:?} has {quality} dB in {profile}");
        }
    }
    let palette = project.output_in("build-palette");
    for page in palette.index.pages() {
        assert_eq!(project.read(format!("build-palette/{}", page.color))[25], 3, "the colour type");
        assert!(
            BTreeSet::from_iter(palette.pages[&page.color].pixels().map(|texel| texel.0)).len()
                <= 256
        );
    }
}

#[test]
fn no_sprite_takes_colour_from_a_neighbour() {
    let project =
        Project::new(&format!("{PLAIN}[atlas.main]\npadding = 0\nextrude = 0\n{LOSSY_PROFILES}"));
    let colors =
        [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 0, 255], BLACK, WHITE];
    let mut rng = fastrand::Rng::with_seed(1);
    let sprites =
        Vec::from_iter((0..60).map(|at| solid(rng.u32(1..30), rng.u32(1..30), colors[at % 6])));
    let mut objects = String::new();
    for (number, sprite) in sprites.iter().enumerate() {
        project.paint(&format!("art/{number}x.png"), sprite);
        objects += &format!("{number}x,{},0\n", 40 * number);
    }
    project.write("w.csv", format!("sprite,x,y\n{objects}"));
    let manifest = String::from_utf8(project.read("assets.toml")).unwrap();
    project.manifest(&format!(
        "{manifest}[world.w]\nplacements = 'w.csv'\n[sprite.'*']\npivot = [0, 0]"
    ));
    // WebP is as far off as this with 34 texels between the sprites. A neighbour would add 60 or more.
    for (profile, tolerance) in [("webp", 23), ("palette", 0), ("basis", 4)] {
        project.profile(profile);
        let line =
            format!("world render w --profile {profile} --box 0,0,2400,30 --to {profile}.png");
        assert_eq!(project.line(&line).code, 0);
        let drawn = image::open(project.path(format!("{profile}.png"))).unwrap().into_rgba8();
        let mut worst = 0;
        for (sprite, left) in sprites.iter().zip((0..).step_by(40)) {
            for (x, y, texel) in sprite.enumerate_pixels() {
                let errors =
                    (0..4).map(|channel| texel[channel].abs_diff(drawn[(left + x, y)][channel]));
                worst = errors.fold(worst, u8::max);
            }
        }
        assert!(worst <= tolerance, "{profile} is off by {worst}");
    }
}

#[test]
fn jpeg_is_for_opaque_standalone_colour_and_the_rest_is_png() {
    let project = Project::new(&format!(
        "{PLAIN}[[sprites]]\ncolor = 'sky/{{id}}.png'\nstandalone = true\nshininess = 0.5\n{LOSSY_PROFILES}"
    ));
    let mut clouds = smooth(99, 70);
    project.paint("sky/dusk.png", &clouds);
    project.paint("art/hero.png", &clouds);
    clouds[(98, 69)][3] = 254;
    project.paint("sky/clouds.png", &clouds);
    let output = project.profile("jpeg");
    let files = ["dusk", "clouds", "hero"].map(|id| {
        let page = &output.index.atlases["main"].pages[output.index.sprites[id].page as usize];
        Vec::from_iter(page.files().map(|file| file.rsplit('.').next().unwrap())).join(" ")
    });
    assert_eq!(files, ["jpg png", "png png", "png"]);
    output.assert_shows("clouds", &clouds);
    assert!(psnr(&smooth(99, 70), &output.color("dusk")) > 40.0);

    project.paint("sky/dusk.png", &clouds);
    project.profile("jpeg").assert_shows("dusk", &clouds);
}

#[test]
fn zstd_holds_the_same_levels_in_less() {
    let project = Project::new(&format!(
        "{PLAIN}[profile.raw]\nformat = 'ktx2'\nmipmaps = 2\n[profile.small]\ninherits = 'raw'\nzstd = true"
    ));
    project.paint("art/a.png", &solid(90, 70, RED));
    project.paint("art/b.png", &noise(9, 7, 1));
    let [raw, small] = ["raw", "small"].map(|profile| {
        let page = project.profile(profile).index.atlases["main"].pages[0].clone();
        (ktx2::Reader::new(project.read(format!("build-{profile}/{}", page.color))).unwrap(), page)
    });
    assert!(10 * small.1.bytes < raw.1.bytes && small.1.gpu_bytes == raw.1.gpu_bytes);
    assert_eq!(
        small.0.header().supercompression_scheme,
        Some(ktx2::SupercompressionScheme::Zstandard)
    );
    assert_eq!(small.0.levels().len(), 3);
    for (packed, level) in small.0.levels().zip(raw.0.levels()) {
        let mut data = Vec::new();
        ruzstd::decoding::StreamingDecoder::new(packed.data)
            .unwrap()
            .read_to_end(&mut data)
            .unwrap();
        assert!(data == level.data && packed.uncompressed_byte_length == data.len() as u64);
    }
    assert_eq!(
        project.line("diff build-raw build-small --json").json()["sprites"]["changed"],
        serde_json::json!({})
    );
}

#[test]
fn every_encoder_gives_the_same_bytes_with_any_number_of_threads() {
    let project = Project::new(&format!(
        "{PLAIN}[sprite.sky]\nstandalone = true\n{LOSSY_PROFILES}quality = 70"
    ));
    project.paint("art/sky.png", &smooth(120, 80));
    project.paint("art/a.png", &noise(150, 140, 1));
    for profile in ["webp", "palette", "jpeg", "basis"] {
        let [one, many] = [1, 5].map(|jobs| {
            let line =
                format!("build --no-cache --profile {profile} --jobs {jobs} --out {profile}{jobs}");
            assert_eq!(project.line(&line).code, 0);
            snapshot(&project.path(format!("{profile}{jobs}")))
        });
        assert_eq!(one, many, "{profile}");
    }
}

#[test]
fn a_setting_that_its_format_cannot_use_is_an_error_unless_it_is_inherited() {
    let project = Project::new(&format!(
        "{PLAIN}[atlas.main]\nformat = 'webp'\ncolors = 16\n[profile.a]\nquality = 80\n\
         [profile.b]\nformat = 'dds'\ncodec = 'basis'\nzstd = true\n\
         [profile.c]\nformat = 'webp'\nquality = 80\n[profile.d]\ninherits = 'c'\nformat = 'png'"
    ));
    project.paint("art/a.png", &noise(4, 4, 1));
    project.fail().assert_reports(&[
        "`colors` does nothing to `webp` pages",
        "`quality` does nothing to `png` pages…`format = \"webp\"`",
        "a `dds` file cannot hold `basis`",
        "`zstd` does nothing",
    ]);
    project.manifest(&format!("{PLAIN}[profile.default]\natlas.main.quality = 50"));
    project.fail().assert_reports(&["`quality` does nothing to `png` pages"]);
    project.manifest(&format!(
        "{PLAIN}[profile.default]\nformat = 'webp'\nquality = 50\npremultiplied = true"
    ));
    project.fail().assert_reports(&[":6 bad-profile…would glow"]);
}
