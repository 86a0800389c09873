//! Where a layer is more transparent than the colour, the rest takes the layer's default.

use image::RgbaImage;

use crate::support::*;

/// A red sprite of 4×1, and a layer whose first texel is `painted`, whose second is that at half
/// alpha, and whose others are transparent.
fn built(line: &str, painted: [u8; 3]) -> Output {
    let project = Project::new(&format!("[[sprites]]\ncolor = 'a.png'\n{line}"));
    project.paint("a.png", &solid(4, 1, RED));
    let [r, g, b] = painted;
    project
        .paint("layer.png", &picture(4, &[[r, g, b, 255], [r, g, b, 128], CLEAR, [9, 99, 9, 0]]));
    project.built_output()
}

fn channel(picture: &RgbaImage, channel: usize) -> Vec<u8> {
    picture.pixels().map(|texel| texel[channel]).collect()
}

#[test]
fn unpainted_ao_lets_all_light_through() {
    // Half of the light is the sRGB code 187.5, and a quarter 137.
    assert_eq!(channel(&built("ao = 'layer.png'", [0; 3]).color("a"), 0), [0, 187, 255, 255]);
    let with_default = built("ao = { file = 'layer.png', default = 0.25 }", [255; 3]);
    assert_eq!(channel(&with_default.color("a"), 0), [255, 207, 137, 137]);

    let output = Project::case("ase-ao-blackens").built_output();
    let mut reds = channel(&output.color("a_0001"), 0);
    reds.sort_unstable();
    assert_eq!(reds, [[188; 8], [255; 8]].concat());
    output.assert_shows("a_0002", &solid(4, 4, RED));
}

#[test]
fn an_unpainted_field_has_its_default() {
    assert_eq!(
        channel(&built("shininess = 'layer.png'", [200; 3]).material("a"), 2),
        [200, 100, 0, 0]
    );
    let with_default = built("shininess = { file = 'layer.png', default = 1 }", [55; 3]);
    assert_eq!(channel(&with_default.material("a"), 2), [55, 155, 255, 255]);
}

#[test]
fn an_unpainted_normal_is_flat_however_the_map_is_stored() {
    for (settings, painted) in [
        ("", [204, 128, 229]),
        (", y = 'down'", [204, 127, 229]),
        (", axes = 'x z -y'", [204, 26, 128]),
    ] {
        let line = format!("normal = {{ file = 'layer.png'{settings} }}");
        let material = built(&line, painted).material("a");
        let expected = [[0.6, 0.0, 0.8], [0.3, 0.0, 0.9]];
        for (texel, expected) in material.pixels().zip(expected) {
            assert!(degrees(normal(texel.0), expected) < 1.0, "{settings}: {texel:?}");
        }
        assert_eq!([material[(2, 0)].0, material[(3, 0)].0], [[128, 128, 0, 0]; 2], "{settings}");
    }
}

#[test]
fn what_lies_under_unpainted_height_makes_no_slope() {
    let material = built("height = 'layer.png'", [0; 3]).material("a");
    assert_eq!(channel(&material, 0), [128; 4]);
}

#[test]
fn channels_that_are_picked_as_data_keep_their_values() {
    let lines = "shininess = { file = 'layer.png', channel = 'g' }";
    assert_eq!(channel(&built(lines, [0, 70, 0]).material("a"), 2), [70, 70, 0, 99]);

    let project = Project::new(
        "[[sprites]]\ncolor = 'a.png'\nnormal = 'n.png'\nshininess = { file = 'n.png', channel = 'a' }",
    );
    project.paint("a.png", &solid(2, 1, RED));
    project.paint("n.png", &picture(2, &[[204, 128, 229, 40], [204, 128, 229, 0]]));
    let material = project.built_output().material("a");
    assert_eq!([material[(0, 0)].0, material[(1, 0)].0], [[204, 128, 40, 0], [204, 128, 0, 0]]);
}

#[test]
fn a_layer_with_the_alpha_of_its_colour_is_wholly_painted() {
    let project = Project::new("[[sprites]]\ncolor = 'a.png'\nshininess = 'layer.png'");
    let faint =
        |color: [u8; 3]| picture(3, &[1, 128, 255].map(|a| [color[0], color[1], color[2], a]));
    project.paint("a.png", &faint([255, 0, 0]));
    project.paint("layer.png", &faint([200; 3]));
    assert_eq!(channel(&project.built_output().material("a"), 2), [200; 3]);
}

#[test]
fn another_file_with_the_same_bytes_is_no_packed_data() {
    let project = Project::new(
        "[[sprites]]\ncolor = 'a.png'\nao = 'ao.png'\nshininess = { file = 's.png', channel = 'r' }",
    );
    for (name, color) in [("a.png", RED), ("ao.png", CLEAR), ("s.png", CLEAR)] {
        project.paint(name, &solid(2, 2, color));
    }
    project.built_output().assert_shows("a", &solid(2, 2, RED));
}
