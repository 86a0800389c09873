//! The example project, against the truth about its renders.

use crate::support::*;

/// The mean error in degrees at edges and inside. `truth` gives a texel's normal and coverage.
pub fn errors(output: &Output, id: &str, truth: impl Fn(u32, u32) -> ([f64; 3], f64)) -> [f64; 2] {
    let (color, mut errors) = (output.color(id), [Vec::new(), Vec::new()]);
    for (x, y, texel) in output.material(id).enumerate_pixels() {
        let (direction, coverage) = truth(x, y);
        if coverage >= 0.1 {
            assert!(color[(x, y)][3] > 0, "{id} has a hole at {x}, {y}");
            errors[usize::from(coverage == 1.0)].push(degrees(normal(texel.0), direction));
        }
    }
    assert!(errors.iter().all(|errors| errors.len() > 20));
    errors.map(|errors| errors.iter().sum::<f64>() / errors.len() as f64)
}

/// The mean normal over the covered part of a texel, for a sphere of radius 30 about (32, 32).
fn sphere(x: u32, y: u32) -> ([f64; 3], f64) {
    const SAMPLES: u32 = 48;
    let (mut sum, mut covered) = ([0.0; 3], 0);
    for sample in 0..SAMPLES * SAMPLES {
        let within =
            |texel: u32, step: u32| f64::from(texel) + (f64::from(step) + 0.5) / f64::from(SAMPLES);
        let (nx, ny) = (
            (within(x, sample % SAMPLES) - 32.0) / 30.0,
            (32.0 - within(y, sample / SAMPLES)) / 30.0,
        );
        if nx * nx + ny * ny <= 1.0 {
            sum = [sum[0] + nx, sum[1] + ny, sum[2] + (1.0 - nx * nx - ny * ny).sqrt()];
            covered += 1;
        }
    }
    (sum, f64::from(covered) / f64::from(SAMPLES * SAMPLES))
}

#[test]
fn normals_are_right_to_the_edge() {
    let project = Project::example();
    project.build();
    let output = project.output();
    let rendered = |id: &str| {
        let truth = image::open(format!("{REPOSITORY}/tests/data/truth/{id}_normal.png"))
            .unwrap()
            .into_rgba16();
        errors(&output, id, |x, y| {
            let [r, g, b, a] = truth[(x, y)].0.map(|code| f64::from(code) / 65535.0);
            ([r, g, b].map(|part| part * 2.0 - 1.0), a)
        })
    };
    for (id, [edges, inside]) in [
        ("sphere", errors(&output, "sphere", sphere)),
        ("rig", rendered("rig")),
        ("lamp", rendered("lamp")),
    ] {
        println!("{id}: {edges:.2}° at edges, {inside:.2}° inside");
        assert!(edges <= 0.7 && inside <= 0.35, "{id}: {edges}° at edges, {inside}° inside");
    }
}

#[test]
fn the_example_has_its_props_its_animation_and_its_world() {
    let project = Project::example();
    assert_eq!(project.build().built(), [104, 3, 1]);
    let (index, world) = (project.index(), project.world("overworld"));
    assert_eq!((index.sprites["rig"].frame_width, index.sprites["rig"].frame_height), (128, 192));
    assert_eq!(index.animations["fan"].frames.len(), 6);
    world.verify().unwrap();
    assert!(world.len() > 3000);
    let layers = world.layers().unwrap().iter().map(|layer| &*layer.name);
    assert!(layers.eq(["sand", "paving", "road", "water"]));
    assert_eq!(
        (world.project().unwrap(), world.get(1).unwrap().unwrap().sprite()),
        ("outpost", Some("rig"))
    );
}
