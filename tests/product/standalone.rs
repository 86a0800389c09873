//! Standalone and tiling textures, and the settings of single atlases.

use assetc::index::{Page, Wrap};
use image::{Rgba, RgbaImage};

use crate::support::*;

const SKY: &str = "[[sprites]]\ncolor = 'sky/{id}.png'\nstandalone = true\n";

fn page<'a>(output: &'a Output, id: &str) -> &'a Page {
    let sprite = &output.index.sprites[id];
    &output.index.atlases[&sprite.atlas].pages[sprite.page as usize]
}

fn mean_alpha(picture: &RgbaImage) -> f64 {
    picture.pixels().map(|texel| f64::from(texel[3])).sum::<f64>() / (picture.len() / 4) as f64
}

#[test]
fn a_standalone_sprite_is_its_whole_page_whatever_the_atlas_says() {
    let project = Project::new(&format!(
        "{PLAIN}shininess = 1\n{SKY}[atlas.main]\nmax_size = 32\npower_of_two = true\nrotate = true"
    ));
    let mut wide = RgbaImage::new(101, 37);
    image::imageops::replace(&mut wide, &noise(50, 9, 1), 20, 20);
    project.paint("sky/wide.png", &wide);
    project.paint("art/hero.png", &noise(9, 9, 2));
    let output = project.built_output();
    output.assert_shows("wide", &wide);
    let sprite = &output.index.sprites["wide"];
    assert_eq!(
        (sprite.x, sprite.y, sprite.width, sprite.height, sprite.rotated),
        (0, 0, 101, 37, false)
    );
    let own = page(&output, "wide");
    assert_eq!((own.width, own.height, own.wrap, &own.material), (101, 37, Wrap::Clamp, &None));
    assert!(page(&output, "hero").material.is_some());
}

#[test]
fn a_tiling_texture_stays_whole_at_every_scale_and_level() {
    let project = Project::new(&format!(
        "{SKY}wrap = 'repeat'\n[profile.small]\nscale = 0.37\nmipmaps = 6\n\
         [profile.gpu]\ninherits = 'small'\nformat = 'ktx2'\ncodec = 'bc7'"
    ));
    // Its last columns are all that is visible, so a level that cut them off would be empty.
    let stripe = RgbaImage::from_fn(101, 47, |x, _| Rgba(if x >= 91 { RED } else { CLEAR }));
    project.paint("sky/rain.png", &stripe);
    let first = project.built_output();
    assert_eq!(page(&first, "rain").wrap, Wrap::Repeat);
    assert_eq!(first.color("rain")[(0, 5)].0, [255, 0, 0, 0], "colour bleeds around the edge");

    let output = project.profile("small");
    let top = page(&output, "rain");
    let levels = Vec::from_iter([top].into_iter().chain(&top.mipmaps));
    let sizes = Vec::from_iter(levels.iter().map(|level| (level.width, level.height)));
    assert_eq!(sizes, [(37, 17), (18, 8), (9, 4), (4, 2), (2, 1), (1, 1)]);
    for level in levels {
        let picture = &output.pages[&level.color];
        assert!((mean_alpha(picture) - mean_alpha(&stripe)).abs() < 1.0, "{}", level.color);
        assert_eq!(picture[(0, 0)].0[..3], RED[..3], "{}", level.color);
    }
    assert_eq!(output.index.sprites["rain"].world_frame, Some([-50.5, -23.5, 50.5, 23.5]));

    let gpu = project.profile("gpu");
    let file =
        ktx2::Reader::new(project.read(format!("build-gpu/{}", page(&gpu, "rain").color))).unwrap();
    assert_eq!((file.header().pixel_width, file.header().pixel_height), (37, 17));
    assert_eq!(
        Vec::from_iter(file.levels().map(|level| level.data.len() / 16)),
        [50, 10, 3, 1, 1, 1]
    );
}

#[test]
fn the_normals_of_a_tiling_height_map_have_no_seam() {
    let project = Project::new(&format!("{SKY}wrap = 'repeat'\nheight = 'heights/{{id}}.png'"));
    let heights = noise(16, 12, 4);
    let opaque = |x, y| Rgba([heights[(x, y)][0], 0, 0, 255]);
    for (name, [right, down]) in [("a", [0, 0]), ("b", [5, 7])] {
        project.paint(&format!("sky/{name}.png"), &solid(16, 12, WHITE));
        let shifted = RgbaImage::from_fn(16, 12, |x, y| opaque((x + right) % 16, (y + down) % 12));
        project.paint(&format!("heights/{name}.png"), &shifted);
    }
    let output = project.built_output();
    let [a, b] = ["a", "b"].map(|id| output.material(id));
    assert!(b.enumerate_pixels().all(|(x, y, texel)| *texel == a[((x + 5) % 16, (y + 7) % 12)]));
}

#[test]
fn a_lock_keeps_the_numbers_of_standalone_pages() {
    let project = Project::new(&format!("project.layout_lock = 'assets.lock'\n{PLAIN}{SKY}"));
    for (name, seed) in [("art/hero", 1), ("sky/m", 2), ("sky/z", 3)] {
        project.paint(&format!("{name}.png"), &noise(20, 20, seed));
    }
    assert_eq!(project.line("lock").code, 0);
    project.paint("sky/a.png", &noise(9, 9, 4));
    project.paint("sky/m.png", &noise(40, 9, 5));
    project.paint("art/gem.png", &noise(3, 3, 6));
    let output = project.built_output();
    let pages = ["hero", "gem", "m", "z", "a"].map(|id| output.index.sprites[id].page);
    assert_eq!(pages, [0, 0, 1, 2, 3]);
    output.assert_shows("m", &noise(40, 9, 5));
}

#[test]
fn an_atlas_has_its_own_scale_and_format_and_a_profile_its_page_size() {
    let project = Project::new(&format!(
        "{PLAIN}atlas = '{{id}}'\npivot = [0, 0]\n[atlas.far]\nscale = 0.5\nformat = 'webp'\n\
         [world.w]\nobjects = [{{ sprite = 'far', x = 0, y = 0 }}]\n\
         [profile.phone]\nscale = 0.5\nformat = 'ktx2'\ncodec = 'etc2'\natlas.ui = {{ format = 'png', scale = 2 }}\n\
         [profile.tiny]\nmax_size = 32"
    ));
    for name in ["far", "near", "ui"] {
        project.paint(&format!("art/{name}.png"), &solid(40, 40, RED));
    }
    let describe = |output: &Output| {
        ["far", "near", "ui"].map(|id| {
            let extension = page(output, id).color.rsplit('.').next().unwrap();
            format!("{extension} {} {}", output.index.sprites[id].width, output.index.scale_of(id))
        })
    };
    assert_eq!(describe(&project.built_output()), ["webp 20 0.5", "png 40 1", "png 40 1"]);
    let phone = project.profile("phone");
    assert_eq!(describe(&phone), ["webp 10 0.25", "ktx2 20 0.5", "png 40 1"]);
    assert_eq!(phone.index.atlases["ui"].codec.as_deref(), Some("none"));

    assert_eq!(project.line("world render w --to w.png").code, 0);
    assert!(image::open(project.path("w.png")).unwrap().into_rgba8() == solid(40, 40, RED));
    let run = project.line("build --profile tiny");
    assert!(
        run.code == 1 && run.stderr.contains("`max_size = 64` under `[profile.tiny]`"),
        "{}",
        run.stderr
    );
}

#[test]
fn mip_files_are_written_only_if_something_may_load_them() {
    let project = Project::new("");
    project.paint("sky/a.png", &noise(32, 16, 1));
    for (settings, levels) in [
        ("", 2),
        ("exports = ['pixi']", 0),
        ("exports = ['pixi']\nmipmap_files = true", 2),
        ("exports = ['pixi', 'love']", 2),
        ("exports = ['rust']", 2),
    ] {
        project.manifest(&format!("{SKY}[profile.default]\nmipmaps = 2\n{settings}"));
        assert_eq!(page(&project.built_output(), "a").mipmaps.len(), levels, "{settings}");
    }
    project.manifest(&format!("{SKY}wrap = 'repeat'\n[profile.default]\nmipmaps = 2"));
    project.build();
    project.assert_equals_clean_build();
}

#[test]
fn a_profile_adds_to_the_table_that_a_pattern_gives_an_atlas() {
    let project = Project::new(&format!(
        "{PLAIN}atlas = '{{id}}'\n[atlas.'{{id}}']\nscale = 0.5\nformat = 'webp'\n[profile.default]\natlas.a.quality = 50"
    ));
    project.paint("art/a.png", &solid(8, 8, RED));
    let output = project.built_output();
    let file = project.read(format!("build/{}", page(&output, "a").color));
    assert_eq!((output.index.sprites["a"].width, &file[8..15]), (4, &b"WEBPVP8"[..]));
    assert_ne!(file[15], b'L', "it is lossless");
}

#[test]
fn a_lock_holds_an_atlas_whose_own_settings_apply_in_only_one_profile() {
    let project = Project::new(&format!(
        "project.layout_lock = 'a.lock'\n{PLAIN}[atlas.main]\nquality = 80\n[profile.web]\nformat = 'webp'\n[profile.plain]"
    ));
    for seed in 0..12 {
        project
            .paint(&format!("art/{seed}x.png"), &noise(5 + 2 * seed, 30 - 2 * seed, seed.into()));
    }
    assert_eq!(project.line("lock").code, 0);
    let before = ["plain", "web"].map(|profile| project.profile(profile).index);
    project.paint("art/big.png", &noise(35, 35, 99));
    for (profile, before) in ["plain", "web"].into_iter().zip(before) {
        let mut sprites = project.profile(profile).index.sprites;
        sprites.remove("big");
        assert_eq!(sprites, before.sprites, "{profile}");
    }
}
