//! Models, rendered by real Blenders: each of those in `ASSETC_TEST_BLENDERS`, or else the usual one.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::*;
use crate::watching::Watch;

const PAINT: [u8; 4] = [200, 100, 50, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const SPHERE: &str = "[[sprites]]\nblend = \"models/sphere.blend\"\nsize = 64\nsamples = 4\n";
pub const TINY: &str = "size = 8\nsupersample = 1\nsamples = 1\n";

/// A project whose Blender is a shell script.
pub struct Studio {
    pub project: Project,
    name: &'static str,
}

impl Studio {
    pub fn new(name: &'static str, script: &str) -> Self {
        let studio = Self { project: Project::new(SPHERE), name };
        let log = studio.project.path("tools/starts");
        studio.project.write(&log, "");
        studio.tool(name, &format!("echo $$ >>'{}'\n{script}", log.display()));
        studio
    }

    /// Writes a shell script in `tools`.
    pub fn tool(&self, name: &str, script: &str) {
        let path = self.project.path("tools").join(name);
        self.project.write(&path, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// The release of the Blender that made the models.
    pub fn version(&self) -> String {
        String::from_utf8(self.project.read("version")).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.project.command(PROGRAM, arguments);
        command.env("ASSETC_BLENDER", self.project.path("tools").join(self.name));
        command
    }

    /// The process id of each start of Blender.
    pub fn starts(&self) -> Vec<String> {
        String::from_utf8(self.project.read("tools/starts"))
            .unwrap()
            .lines()
            .map(str::to_owned)
            .collect()
    }

    pub fn run(&self) -> Run {
        Run::of(&mut self.command(&["build", "--json", "--explain", "--deny-warnings"]))
    }

    #[track_caller]
    pub fn build(&self, manifest: &str) -> Run {
        self.project.manifest(manifest);
        let run = self.run();
        assert_eq!(run.code, 0, "{}: {}", self.name, run.stderr);
        run
    }
}

fn programs() -> Vec<String> {
    let programs = std::env::var("ASSETC_TEST_BLENDERS").unwrap_or("blender".to_owned());
    programs.split(':').map(str::to_owned).collect()
}

/// Has a Blender make and save these models of `make_models.py`.
fn make_models(program: &str, models: &[&str]) -> Studio {
    let (name, flags): (_, &[_]) = match program.ends_with("python") {
        true => ("python", &["-I"]),
        false => ("blender", &["-b", "--factory-startup", "--python-exit-code", "1", "-P"]),
    };
    let studio = Studio::new(name, &format!("exec '{program}' \"$@\""));
    let scratch = tempfile::tempdir().unwrap();
    studio.project.paint("textures/paint.png", &solid(4, 4, PAINT));
    let mut command = studio.project.command(program, flags);
    command.arg(format!("{REPOSITORY}/tests/outside/make_models.py")).arg("--").args(models);
    let made = Run::of(command.env("TMPDIR", scratch.path()));
    assert_eq!(made.code, 0, "{}{}", made.stdout, made.stderr);
    studio
}

/// Runs a test with each Blender, on the models as that Blender saves them.
pub fn with_each_blender(models: &[&str], test: impl Fn(&Studio)) {
    for program in programs() {
        test(&make_models(&program, models));
    }
}

fn with_blender_5(models: &[&str]) -> Studio {
    let is_5 = |program: &String| {
        let version = make_models(program, &[]).version();
        version.split('.').next().unwrap().parse::<u32>().unwrap() >= 5
    };
    let program = programs().into_iter().rfind(is_5);
    make_models(&program.expect("ASSETC_TEST_BLENDERS should name a Blender 5"), models)
}

/// A rule for the models that are rows of cards, which start at the origin.
fn cards(models: &str) -> String {
    format!(
        "[material]\nb = [\"shininess:4\", \"heat:4\"]\n[[sprites]]\nblend = \"models/{models}.blend\"\n\
         pixels_per_unit = 4\nframes = [1, 2]\nao = 1\nsupersample = 2\n"
    )
}

/// A texel inside a card of a row.
fn on_card(picture: &image::RgbaImage, place: u32) -> [u8; 4] {
    picture[(picture.width() / 2 + 4 * place + 2, 3)].0
}

/// Expects each card's colour in frames 1 and 2.
#[track_caller]
fn assert_cards(output: &Output, model: &str, expected: &[(&str, [u8; 4], [u8; 4])]) {
    let frames = [1, 2].map(|frame| output.color(&format!("{model}_000{frame}")));
    assert_eq!(frames[0].width() as usize, 8 * expected.len() + 2);
    for (&(card, first, second), place) in expected.iter().zip(0..) {
        let found = [on_card(&frames[0], place), on_card(&frames[1], place)];
        assert!(is_near(found[0], first) && is_near(found[1], second), "{card}: {found:?}");
    }
}

/// The mean error of a sphere's normals, which fills its frame but for one texel all round.
fn sphere_error(output: &Output, id: &str) -> f64 {
    let (color, material) = (output.color(id), output.material(id));
    assert_eq!(color.width(), color.height());
    let centre = f64::from(color.width()) / 2.0;
    let errors = color.enumerate_pixels().filter_map(|(x, y, texel)| {
        let point = |n: u32| {
            let [u, v] = [(x, n % 16), (y, n / 16)].map(|(at, step)| {
                (f64::from(at) + (f64::from(step) + 0.5) / 16.0 - centre) / (centre - 1.0)
            });
            (u * u + v * v < 1.0).then(|| [u, -v, (1.0 - u * u - v * v).sqrt()])
        };
        let points = Vec::from_iter((0..256).filter_map(point));
        assert!((points.len() as i32 - i32::from(texel[3])).abs() < 32, "{id}: alpha at {x}, {y}");
        let truth = [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).sum());
        (texel[3] > 0 && !points.is_empty()).then(|| degrees(normal(material[(x, y)].0), truth))
    });
    let errors = Vec::from_iter(errors);
    errors.iter().sum::<f64>() / errors.len() as f64
}

fn is_near(found: [u8; 4], expected: [u8; 4]) -> bool {
    found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2)
}

#[track_caller]
fn assert_near(found: [u8; 4], expected: [u8; 4]) {
    assert!(is_near(found, expected), "{found:?} is not {expected:?}");
}

#[test]
#[ignore = "needs Blender"]
fn a_sphere_has_true_normals_and_is_rendered_again_only_when_it_must_be() {
    with_each_blender(&["sphere"], |studio| {
        let project = &studio.project;
        studio.build(SPHERE);
        let (output, starts) = (project.output(), studio.starts());
        let error = sphere_error(&output, "sphere");
        println!("{}: the sphere's normals are {error:.3}° from the formula", studio.name);
        assert!(error < 0.7);
        assert_eq!(output.index.sprites["sphere"].pivot, [0.5, 0.5]);
        assert_near(output.color("sphere")[(32, 32)].0, PAINT);
        assert_eq!(output.material("sphere")[(32, 32)].0[2..], [204, 0x0F]);

        assert_eq!(studio.build(SPHERE).built(), [0, 0, 0]);
        project.paint("shine.png", &solid(256, 256, [9, 9, 9, 255]));
        studio.build(&format!(
            "{SPHERE}shininess = \"shine.png\"\nreflectivity = 0.2\n[profile.half]\nscale = 0.5"
        ));
        assert_eq!(project.output().material("sphere")[(32, 32)].0[2..], [9, 0x03]);
        assert_eq!(Run::of(&mut studio.command(&["build", "--profile", "half"])).code, 0);
        assert_eq!(studio.starts(), starts);

        project.paint("textures/paint.png", &solid(4, 4, BLUE));
        let run = studio.build(SPHERE);
        assert_eq!(run.explanations()[0], "render of sphere: textures/paint.png changed");
        assert_eq!(studio.starts().len(), starts.len() + 1);
        assert_near(project.output().color("sphere")[(32, 32)].0, BLUE);

        project.write("textures/paint.png", [project.read("textures/paint.png"), vec![0]].concat());
        let run = studio.build(SPHERE);
        assert_eq!(run.json()["renders"]["built"], 1);
    });
}

#[test]
#[ignore = "needs Blender"]
fn a_files_own_settings_change_nothing_and_its_scripts_never_run() {
    with_each_blender(&["spoilt"], |studio| {
        let rule = "[[sprites]]\nblend = \"models/{id}.blend\"\nsize = 32\nsamples = 4\n";
        studio.project.write("bpy.py", "open('trap', 'w')");
        studio.build(&format!("{rule}camera = \"Aside\""));
        let output = studio.project.output();
        assert!(sphere_error(&output, "spoilt") < 0.7);
        assert_near(output.color("spoilt")[(16, 16)].0, PAINT);
        assert!(!studio.project.path("trap").exists());

        studio.project.manifest(&format!("{rule}camera = \"Side\""));
        studio.run().assert_reports(&["models/spoilt.blend…no-camera…`Side`…use `Aside`"]);
    });
}

#[test]
#[ignore = "needs Blender"]
fn every_kind_of_material_gives_its_albedo_and_fields_through_a_library() {
    with_each_blender(&["swatches", "borrowed"], |studio| {
        studio.build(
            "[material]\nb = [\"shininess:4\", \"heat:4\"]\n[[sprites]]\nblend = \"models/borrowed.blend\"\n\
             pixels_per_unit = 4\nframes = [1, 2]\nao = 1\nsupersample = 2",
        );
        let output = studio.project.output();
        let (color, material) = (output.color("borrowed_0001"), output.material("borrowed_0001"));
        assert_eq!(color.dimensions(), (34, 6));
        let flat = [0.0, 0.0, 1.0];
        let cards = [
            ("glass", RED, flat, [0xF0, 0xF0]),
            ("glow", GREEN, flat, [0x90, 0]),
            ("faint", [0, 0, 255, 64], flat, [0x60, 0]),
            ("normal map and AOV", RED, [0.6, 0.0, 0.8], [0x30, 0]),
            ("behind a hole", BLUE, flat, [0, 0]),
            ("mixed in a group", [188, 188, 0, 255], flat, [0x69, 0]),
            ("no material", [231, 231, 231, 255], flat, [0, 0]),
        ];
        for ((card, albedo, facing, fields), place) in cards.into_iter().zip(0..) {
            let at = (4 * place + 3, 3);
            assert_near(color[at].0, albedo);
            assert!(degrees(normal(material[at].0), facing) < 0.7, "{card}: {:?}", material[at]);
            assert_eq!(material[at].0[2..], fields, "{card}");
        }
        assert_near(color[(31, 3)].0, RED);
        assert_near(output.color("borrowed_0002")[(31, 3)].0, BLUE);
    });
}

#[test]
#[ignore = "needs Blender"]
fn shaders_are_followed_through_reroutes_muted_nodes_and_groups() {
    with_each_blender(&["routes"], |studio| {
        studio.build(&cards("routes"));
        let faint = [0, 0, 255, 64];
        let expected = [
            ("reroutes", RED, RED),
            ("a muted Mix Shader", RED, RED),
            ("a muted Invert", RED, RED),
            ("a group in a group", RED, RED),
            ("added to a group's unlinked input", faint, faint),
            ("a muted group", RED, RED),
            ("animated, and hidden from the viewport", RED, BLUE),
            ("an output for Cycles, beside one for all", RED, RED),
        ];
        assert_cards(&studio.project.output(), "routes", &expected);
    });
}

#[test]
#[ignore = "needs Blender 5"]
fn shaders_are_followed_through_switches_bundles_closures_and_repeat_zones() {
    let studio = with_blender_5(&["zones", "switched"]);
    studio.build(&cards("zones"));
    let output = studio.project.output();
    // In sRGB, a quarter is 137, a half 188 and three quarters 225.
    let twice_mixed = [137, 0, 225, 255];
    let metal = [137, 0, 188, 255];
    let expected = [
        ("a switch of shaders", RED, RED),
        ("a switch of colours", PAINT, PAINT),
        ("a bundle", RED, RED),
        ("two repeats", twice_mixed, twice_mixed),
        ("no repeats", RED, RED),
        ("thirty repeats", RED, RED),
        ("a closure", GREEN, GREEN),
        ("a group's menu", RED, RED),
        ("the same group's other item", BLUE, BLUE),
        ("an animated colour in a bundle", RED, GREEN),
        ("an animated number of repeats", RED, twice_mixed),
        ("a physical conductor", metal, metal),
    ];
    assert_cards(&output, "zones", &expected);
    for frame in ["zones_0001", "zones_0002"] {
        let material = output.material(frame);
        assert!(degrees(normal(on_card(&material, 0)), [0.6, 0.0, 0.8]) < 0.7);
        assert_eq!(on_card(&material, 0)[2], 0xC9, "roughness, and an AOV");
        assert_eq!(on_card(&material, 7)[2], 0x03, "an AOV in a group");
        assert!(degrees(normal(on_card(&material, 9)), [0.0, 0.0, 1.0]) < 0.7);
    }

    studio.project.manifest(&cards("switched"));
    studio.run().assert_reports(&["models/switched.blend…unsupported-node…the node `Mist` in"]);
}

#[test]
#[ignore = "needs Blender"]
fn a_node_that_is_not_understood_is_an_error_if_the_picture_depends_on_it() {
    with_each_blender(&["unsupported"], |studio| {
        studio.project.manifest(&cards("{id}"));
        studio.run().assert_reports(&[
            "models/add_on.blend…unsupported-node…`Velour` in the material `paint`…add-on",
            "models/fog.blend…unsupported-node…`Volume Scatter` in the material `paint`",
            "models/hair.blend…unsupported-node…`Principled Hair BSDF`…Direct Coloring",
            "models/large.blend…material-too-large…the material `paint` has",
            "models/script.blend…unsupported-node…`Script`…never run",
            "models/toon.blend…unsupported-node…`Bands` in the group `coat` of the material `paint` is a Shader to RGB",
        ]);
        studio.build(&cards("spare"));
        assert_cards(&studio.project.output(), "spare", &[("the one that is seen", RED, RED)]);
    });
}

#[test]
#[ignore = "needs Blender"]
fn frames_and_directions_share_one_framing_and_a_floor_occludes() {
    with_each_blender(&["hopper", "corner"], |studio| {
        studio.build(
            "[[sprites]]\nblend = \"models/{id}.blend\"\npixels_per_unit = 4\nsupersample = 2\n\
             [sprite.hopper]\nframes = [1, 3]\nframe_step = 2\ndirections = 4\n\
             [sprite.corner]\ndirections = 2\nao_distance = 1000\nsamples = 64",
        );
        let output = studio.project.output();
        let animations = &output.index.animations;
        assert_eq!(animations["hopper_090"].frames, ["hopper_090_0001", "hopper_090_0003"]);
        assert_eq!(animations["corner"].frames, ["corner_000", "corner_180"]);
        for (way, x) in [("000", 5), ("090", 9), ("180", 5), ("270", 1)] {
            for (frame, y) in [(1, 5), (3, 1)] {
                let id = format!("hopper_{way}_000{frame}");
                let color = output.color(&id);
                assert_eq!(color.dimensions(), (14, 14));
                for (u, v, texel) in color.enumerate_pixels() {
                    assert_eq!(
                        texel[3] > 128,
                        (x..x + 4).contains(&u) && (y..y + 4).contains(&v),
                        "{id}"
                    );
                }
                assert!(
                    degrees(normal(output.material(&id)[(x + 1, y + 1)].0), [0.0, 0.0, 1.0]) < 0.7
                );
            }
        }
        // The floor hides half of what an upright card can see, and half of white is 188.
        let card = output.color("corner_000");
        let greys = Vec::from_iter(card.pixels().filter(|p| p[3] > 128).map(|p| u32::from(p[0])));
        assert_eq!(greys.len(), 16);
        assert!((greys.iter().sum::<u32>() / 16).abs_diff(188) <= 3, "{greys:?}");
    });
}

#[test]
#[ignore = "needs Blender"]
fn links_are_followed_through_libraries_by_depfiles_and_by_watching() {
    with_each_blender(&["library", "linked"], |studio| {
        let project = &studio.project;
        project.manifest(&format!("[[sprites]]\nblend = \"models/linked.blend\"\n{TINY}"));
        assert_eq!(Run::of(&mut studio.command(&["build", "--depfile", "build.d"])).code, 0);
        let depfile = String::from_utf8(project.read("build.d")).unwrap();
        assert!(
            depfile.contains(" parts/ball.blend") && depfile.contains(" textures/paint.png"),
            "{depfile}"
        );

        let watch = Watch::of(&mut studio.command(&["watch", "--json"]));
        assert_eq!(watch.next().built(), [0, 0, 0]);
        project.remove("textures");
        watch
            .until("paint.png")
            .assert_reports(&["models/linked.blend…missing-link…textures/paint.png` is missing"]);
        project.paint("textures/paint.png", &solid(4, 4, RED));
        assert_eq!(watch.until("\"ok\":true").json()["changed"]["sprites"][0], "linked");
        assert_near(project.output().color("linked")[(4, 4)].0, RED);
        project.remove("parts/ball.blend");
        watch
            .until("ball.blend")
            .assert_reports(&["models/linked.blend…missing-link…parts/ball.blend` is missing"]);
        project.write("models/linked.blend", "This is no model at all, but only a line of text.");
        watch.until("bad-model").assert_reports(&["models/linked.blend…bad-model"]);
    });
}
