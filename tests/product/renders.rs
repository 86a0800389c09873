//! Renders as people save them: each gives the clean file's result, or a warning with the fix.

use image::{Rgba, RgbaImage};

use crate::example::errors;
use crate::support::*;

const PROPS: [&str; 9] =
    ["barrel", "console", "crate", "fan_0001", "fan_0004", "lamp", "rig", "rock", "tank"];

fn render(name: &str) -> RgbaImage {
    image::open(format!("{REPOSITORY}/examples/outpost/art/{name}.png")).unwrap().into_rgba8()
}

/// The sphere as Blender saved it, beside its clean layers.
fn as_saved() -> Project {
    let project = Project::new("");
    project.copy_in(format!("{REPOSITORY}/tests/data/as-saved").as_ref(), "");
    for layer in ["color", "normal", "ao", "shininess"] {
        project.paint(&format!("{layer}.png"), &render(&format!("sphere_{layer}")));
    }
    project
}

/// Builds a sprite `s` from some lines, and `clean` from the same layers' clean files.
fn build(project: &Project, lines: &str) -> Run {
    let rule = |id: &str, lines: &str| {
        let color = if lines.contains("color =") { "" } else { "color = 'color.png'" };
        format!("[[sprites]]\nid = '{id}'\nsupersample = 4\n{color}\n{lines}\n")
    };
    let layers = lines.lines().filter_map(|line| line.split(' ').next());
    let clean: String = layers.map(|layer| format!("{layer} = '{layer}.png'\n")).collect();
    project.manifest(&(rule("s", lines) + &rule("clean", &clean)));
    let run = project.line("build --json");
    assert_eq!(run.code, 0, "{}", run.stderr);
    run
}

#[track_caller]
fn assert_normals_are_clean(project: &Project, what: &str) {
    let output = project.output();
    let (color, material) = (output.color("clean"), output.material("clean"));
    let clean = |x, y| (normal(material[(x, y)].0), f64::from(color[(x, y)][3]) / 255.0);
    let [edges, inside] =
        errors(
            &output,
            "s",
            |x, y| if color[(x, y)][3] < 26 { ([0.0; 3], 0.0) } else { clean(x, y) },
        );
    println!("{what}: {edges:.2}° at edges, {inside:.2}° inside");
    assert!(edges.max(inside) <= 1.0, "{what}: {edges}° at edges, {inside}° inside");
}

/// The largest mean difference from the clean sprite in a channel, at edges or inside.
fn difference(project: &Project, plane: fn(&Output, &str) -> RgbaImage) -> f64 {
    let output = project.output();
    let (color, ours, clean) =
        (output.color("clean"), plane(&output, "s"), plane(&output, "clean"));
    let mean = |alphas: std::ops::RangeInclusive<u8>, channel: usize| {
        let texels = Vec::from_iter(
            color.enumerate_pixels().filter(|(.., texel)| alphas.contains(&texel[3])),
        );
        let each = texels
            .iter()
            .map(|&(x, y, _)| f64::from(ours[(x, y)][channel].abs_diff(clean[(x, y)][channel])));
        each.sum::<f64>() / texels.len() as f64
    };
    (0..4)
        .flat_map(|channel| [mean(26..=254, channel), mean(255..=255, channel)])
        .fold(0.0, f64::max)
}

/// The line that a warning says to write.
fn repair(run: &Run) -> String {
    let hint = run.json()["diagnostics"][0]["hint"].as_str().unwrap().to_owned();
    hint.split_once("write `").unwrap().1.trim_end_matches('`').to_owned()
}

#[test]
fn what_is_certain_needs_no_setting() {
    let project = as_saved();
    let maps = [
        "16.png",
        "dither.png",
        "opaque_flat.png",
        "opaque_grey.png",
        "rgb_noalpha.png",
        "signed.exr",
        "unsigned.exr",
    ];
    for map in maps {
        build(&project, &format!("normal = 'normal_{map}'")).assert_reports(&[]);
        assert_normals_are_clean(&project, map);
    }
    for line in ["color = 'color_16.png'", "color = 'color.exr'", "ao = 'ao_bw.png'"] {
        build(&project, line).assert_reports(&[]);
        assert!(difference(&project, Output::color) < 0.6, "{line}");
    }
}

#[test]
fn what_is_wrong_is_named_with_the_setting_and_the_line_that_repairs_it() {
    let project = as_saved();
    for (map, warning) in [
        ("srgb", "normal-transfer…Standard…View Transform to Raw…transfer = \"srgb\""),
        ("world", "normal-space…world space…Vector Transform…axes = \"x z -y\""),
        ("zaway", "normal-space…points away…(1, 1, -1)…axes = \"x y -z\""),
    ] {
        let run = build(&project, &format!("normal = 'normal_{map}.png'"));
        run.assert_reports(&[&format!("normal_{map}.png:…{warning}")]);
        build(&project, &repair(&run)).assert_reports(&[]);
        assert_normals_are_clean(&project, map);
    }
    for (map, warning) in
        [("filmic", "normal-transfer…Filmic…Raw"), ("signed_clipped", "normal-clipped…OpenEXR")]
    {
        let line = format!("normal = 'normal_{map}.png'");
        // The second build has it from the cache.
        (0..2).for_each(|_| {
            build(&project, &line).assert_reports(&[&format!("normal_{map}.png:…{warning}")])
        });
    }
}

#[test]
fn the_passes_of_a_multilayer_exr_are_found_by_name() {
    let project = as_saved();
    for file in ["multilayer_zip.exr", "multilayer_dwaa.exr"] {
        let run = build(&project, &format!("color = '{file}'\nnormal = '{file}'"));
        run.assert_reports(&["normal-space…Normal pass"]);
        build(&project, &format!("color = '{file}'\n{}", repair(&run))).assert_reports(&[]);
        assert_normals_are_clean(&project, file);
        build(&project, &format!("color = '{file}'\nshininess = '{file}'\nao = '{file}'"));
        assert!(
            difference(&project, Output::material) < 1.0
                && difference(&project, Output::color) < 3.0,
            "{file}"
        );
    }
    build(&project, "color = { file = 'multilayer_zip.exr', channel = 'Combined' }");
    assert!(difference(&project, Output::color) > 10.0, "the lit render is not the albedo");
    project.manifest("[[sprites]]\ncolor = { file = 'multilayer_zip.exr', channel = 'DifCol' }");
    project.fail().assert_reports(&["multilayer_zip.exr…no pass `DifCol`…did you mean `DiffCol`"]);
    project.write("multilayer_zip.exr", &project.read("multilayer_zip.exr")[..400_000]);
    project.fail().assert_reports(&["damaged-picture"]);
}

/// Builds a prop with its normal map changed. `change` is given each pixel's vector and alpha.
fn build_changed(
    project: &Project,
    prop: &str,
    change: impl Fn([f64; 3], f64) -> ([f64; 3], f64),
) -> Run {
    let mut map = render(&format!("{prop}_normal"));
    project.paint("color.png", &render(&format!("{prop}_color")));
    project.paint("normal.png", &map);
    for pixel in map.pixels_mut() {
        let [r, g, b, a] = pixel.0.map(|code| f64::from(code) / 255.0);
        let (vector, alpha) = change([r, g, b].map(|value| value * 2.0 - 1.0), a);
        let [r, g, b] = vector.map(|value| value * 0.5 + 0.5);
        *pixel = Rgba([r, g, b, alpha].map(|value| (value * 255.0).round() as u8));
    }
    project.paint("changed.png", &map);
    build(project, "normal = 'changed.png'")
}

#[test]
fn the_same_mistakes_are_found_in_any_prop() {
    let project = Project::new("");
    let srgb = |value: f64| (1.055 * libm::pow(value * 0.5 + 0.5, 1.0 / 2.4) - 0.055) * 2.0 - 1.0;
    let mistakes: [(&str, &dyn Fn([f64; 3]) -> _); 4] = [
        ("transfer = \"srgb\"", &|vector| vector.map(srgb)),
        ("axes = \"x z -y\"", &|[x, y, z]| [x, -z, y]),
        ("axes = \"x y -z\"", &|[x, y, z]| [x, y, -z]),
        ("y = \"down\"", &|[x, y, z]| [x, -y, z]),
    ];
    for prop in PROPS {
        for (setting, mistake) in mistakes {
            println!("{prop}, {setting}");
            let run = build_changed(&project, prop, |vector, alpha| (mistake(vector), alpha));
            run.assert_reports(&[&format!("changed.png…{setting}")]);
            build(&project, &repair(&run)).assert_reports(&[]);
            assert_normals_are_clean(&project, prop);
        }
        let clipped =
            |vector: [f64; 3], alpha| (vector.map(|value| value.max(0.0) * 2.0 - 1.0), alpha);
        build_changed(&project, prop, clipped).assert_reports(&["normal-clipped"]);
    }
}

#[test]
fn a_background_is_taken_out_of_edges_only_if_it_is_in_them() {
    let project = Project::new("");
    for (prop, background) in PROPS
        .into_iter()
        .flat_map(|prop| [[0.0, 0.0, 1.0], [-1.0; 3]].map(|background| (prop, background)))
    {
        let over = |vector: [f64; 3], alpha: f64| {
            ([0, 1, 2].map(|c| background[c] + alpha * (vector[c] - background[c])), 1.0)
        };
        build_changed(&project, prop, over).assert_reports(&[]);
        assert_normals_are_clean(&project, prop);
        build_changed(&project, prop, |vector, alpha| over(vector, alpha.ceil()))
            .assert_reports(&[]);
        assert_eq!(difference(&project, Output::material), 0.0, "{prop}");
    }
}

#[test]
fn flat_and_painted_maps_raise_no_alarm() {
    let project = Project::new("");
    project.paint("color.png", &solid(16, 16, RED));
    let bevelled = |x, y| match (x, y) {
        (0, _) => [0, 128, 128, 255],
        (15, _) => [255, 128, 128, 255],
        (_, 0) => [128, 255, 128, 255],
        (_, 15) => [128, 0, 128, 255],
        _ => [128, 128, 255, 255],
    };
    let ground = solid(16, 16, [128, 238, 191, 255]);
    for map in [
        solid(16, 16, [128, 128, 255, 255]),
        ground,
        RgbaImage::from_fn(16, 16, |x, y| Rgba(bevelled(x, y))),
    ] {
        project.paint("normal.png", &map);
        build(&project, "normal = 'normal.png'").assert_reports(&[]);
    }
}

#[test]
fn one_mistake_in_many_files_is_counted() {
    let project = Project::new("[[sprites]]\ncolor = '{id}.png'\nnormal = '{id}_n.png'");
    for n in 0..9 {
        project.paint(&format!("s{n}.png"), &noise(8, 8, n));
        project.paint(&format!("s{n}_n.png"), &solid(8, 8, [188, 188, 255, 255]));
    }
    project.line("build --json").assert_reports(&[
        "s0_n.png…\"{id}_n.png\"",
        "s1_n.png",
        "s2_n.png…6 other files",
    ]);
}
