//! Tiles go through the pipeline like any sprite.

use image::imageops::{self, crop_imm};

use super::*;
use crate::support::{WHITE, noise, solid};

const WORLD: &str = "[world.w]\nplacements = 'm.tmx'\n";

#[test]
fn only_tiles_in_use_are_packed_and_each_once() {
    let project = Project::new("[world.w]\nplacements = '*.tmx'");
    let sheet = noise(32, 8, 1);
    project.paint("t.png", &sheet);
    project.paint("copy.png", &sheet);
    project.write("m.tmx", tile_map(8, 3, &[2, 4, 2]));
    project.write("n.tmx", tile_map(8, 1, &[4]).replace("t.png", "copy.png"));
    let output = project.built_output();
    assert_eq!(project.ids(), ["copy/3", "t/1", "t/3"]);
    output.assert_shows("t/1", &crop_imm(&sheet, 8, 0, 8, 8).to_image());
    let place = |id: &str| (output.index.sprites[id].x, output.index.sprites[id].y);
    assert_eq!(place("copy/3"), place("t/3"));

    let before = project.path("before");
    project.copy_in(&project.path("build"), "before");
    project.write("m.tmx", tile_map(8, 4, &[4, 4, 0, 2]));
    assert_eq!(project.build().built(), [0, 0, 1]);
    project.assert_equals_clean_build();
    let diff = project.run(&["diff", before.to_str().unwrap(), "build", "--json"]).json();
    assert_eq!(
        diff["worlds"]["w"]["cells"],
        serde_json::json!({"added": 1, "removed": 1, "changed": 1})
    );
    assert_eq!(diff["worlds"]["w"]["levels"]["changed"]["m"][0], "bounds");
    let report = project.line("report --json").json();
    assert_eq!(
        [&report["worlds"][0]["cells"], &report["unplaced"]],
        [&4.into(), &Value::Array(Vec::new())]
    );
}

#[test]
fn a_tileset_is_lit_by_the_rule_that_matches_its_picture() {
    let rule = "[[sprites]]\ncolor = '{id}.png'\nnormal = '{id}_n.png'\nexclude = 'render.png'\natlas = 'ground'\n";
    let project = Project::new(&format!("{rule}{WORLD}"));
    project.paint("t.png", &solid(16, 8, WHITE));
    let mut normals = solid(16, 8, [128, 128, 255, 255]);
    imageops::replace(&mut normals, &solid(8, 8, [218, 128, 218, 255]), 8, 0);
    project.paint("t_n.png", &normals);
    // The second tile faces right. It is also mirrored, and turned to face down.
    project.write("m.tmx", tile_map(8, 4, &[1, 2, 2 | 1 << 31, 2 | 5 << 29]));
    let output = project.built_output();
    assert_eq!(project.ids(), ["t/0", "t/1"]);
    assert_eq!(output.index.sprites["t/1"].atlas, "ground");
    assert!(output.material("t/1")[(0, 0)][0].abs_diff(218) <= 1);

    let brightness = |hour: u32| {
        let picture = render(&project, &format!("w --lit --time {hour}"));
        [0, 1, 2, 3].map(|tile| picture[(8 * tile + 4, 4)][0])
    };
    let [flat, right, left, _] = brightness(18);
    assert!(right > flat && flat > left, "the evening sun is on the right");
    let [_, right, left, down] = brightness(12);
    assert!(right.abs_diff(left) <= 1 && down < right, "the noon sun is above");

    project.write("a.csv", "sprite,x,y\nt,0,0");
    project.manifest(&format!("{rule}[world.w]\nplacements = ['m.tmx', 'a.csv']"));
    project.fail().assert_reports(&["a.csv:2 unknown-sprite…keep_sheet = true"]);
    replace(&project, "assets.toml", "atlas", "keep_sheet = true\natlas");
    project.build();
    assert_eq!(project.ids(), ["t", "t/0", "t/1"]);
}

/// Samples a page as a GPU does, with no knowledge of where its sprites are.
fn bilinear(page: &RgbaImage, [u, v]: [f64; 2]) -> [f64; 4] {
    let [x, y] = [u * f64::from(page.width()) - 0.5, v * f64::from(page.height()) - 0.5];
    let mut sum = [0.0; 4];
    for (column, row) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
        let [column, row] = [x.floor() + column, y.floor() + row];
        let weight = (1.0 - (x - column).abs()) * (1.0 - (y - row).abs());
        let texel =
            page[((column as u32).min(page.width() - 1), (row as u32).min(page.height() - 1))];
        sum = std::array::from_fn(|part| sum[part] + weight * f64::from(texel[part]));
    }
    sum
}

#[test]
fn tiles_have_no_seam_at_any_scale_mip_level_or_camera_position() {
    let colors = [[200, 0, 0, 255], [0, 200, 0, 255], [0, 0, 200, 255]];
    let project = Project::new("");
    project.paint("t.png", &RgbaImage::from_fn(54, 18, |x, _| colors[x as usize / 18].into()));
    project.write("m.tmx", tile_map(18, 3, &[1, 2, 3, 3, 1 | 1 << 29, 2, 2, 3, 1]));
    for (scale, supersample) in
        [(1.0, 1), (0.75, 1), (0.5, 1), (0.3, 1), (1.7, 1), (1.0, 4), (0.75, 4)]
    {
        let rule = format!("[[sprites]]\ncolor = 't.png'\nsupersample = {supersample}\n");
        project.manifest(&format!("{rule}{WORLD}[profile.default]\nscale = {scale}\nmipmaps = 3"));
        let output = project.built_output();
        let page = output.index.pages().next().unwrap();
        let quads = lines(&project, "world quads w --box 0.37,0.11,53,53");
        let pairs = |quad: &Value, key: &str| {
            serde_json::from_value::<[[f64; 2]; 4]>(quad[key].clone()).unwrap()
        };
        for quad in &quads {
            let color = colors[quad["sprite"].as_str().unwrap()[2..].parse::<usize>().unwrap()];
            for level in [page].into_iter().chain(&page.mipmaps) {
                for uv in pairs(quad, "uv") {
                    let sample = bilinear(&output.pages[&level.color], uv);
                    let is_own =
                        sample.iter().zip(color).all(|(a, b)| (a - f64::from(b)).abs() < 1.0);
                    assert!(is_own, "{sample:?} at scale {scale} in {}", level.color);
                }
            }
        }
        // Neighbours have the very same edges.
        let mut edges = Vec::from_iter(
            quads.iter().flat_map(|quad| pairs(quad, "corners")).map(|[x, _]| x.to_bits()),
        );
        edges.sort_unstable();
        edges.dedup();
        assert_eq!(edges.len(), 4, "at scale {scale}");
        let picture = render(&project, "w --box 0.37,0.5,53,53 --zoom 1.37");
        assert!(picture.pixels().all(|pixel| pixel[3] == 255 && pixel.0.contains(&200)));
    }

    let output = Project::case("tile-seam-scale").built_output();
    assert!(output.color("a").pixels().all(|pixel| pixel[3] == 255));
}

#[test]
fn a_tile_that_a_rule_makes_has_no_seam_either() {
    let project = Project::new("");
    project.write("m.tmx", tile_map(18, 2, &[1; 4]));
    for (columns, grid) in [(1, ""), (2, "grid = [18, 18]\n")] {
        project.paint("t.png", &solid(18 * columns, 18, WHITE));
        project.manifest(&format!("[[sprites]]\ncolor = 't.png'\nsupersample = 4\n{grid}{WORLD}"));
        project.build();
        assert_eq!(project.ids().len(), columns as usize);
        assert!(render(&project, "w --zoom 1.37").pixels().take(49).all(|pixel| pixel.0 == WHITE));
    }
}

#[test]
fn a_tile_that_its_tileset_lacks_is_reported_there() {
    let project = Project::new(WORLD);
    project.paint("t.png", &solid(8, 8, WHITE));
    let image = r#"<image source="t.png"/>"#;
    let frames = r#"<animation><frame tileid="7" duration="9"/></animation>"#;
    for (tiles, expected) in [
        (format!(r#"{image}<tile id="0">{frames}</tile>"#), "m.tmx:2 …the tile 7"),
        (format!(r#"<tile id="0" x="4" width="8">{image}</tile>"#), "m.tmx:2 …is only 8×8"),
    ] {
        project.write("m.tmx", tile_map(8, 1, &[1]).replace(image, &tiles));
        project.fail().assert_reports(&[expected]);
    }
}
