//! Past each limit of `docs/limits.md` comes a refusal, within a cap on memory and processor time.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use crate::support::*;

/// Runs a command line with 1 GiB of addresses and 30 s of processor time.
pub fn capped(project: &Project, line: &str) -> Run {
    let script = format!("ulimit -v 1048576 && ulimit -t 30 && exec \"$0\" {line} --jobs 2");
    Run::of(&mut project.command("sh", &["-c", &script, PROGRAM]))
}

#[track_caller]
fn assert_refused(project: &Project, words: &str) {
    let run = capped(project, "build");
    assert!(run.code == 1 && run.stderr.contains(words), "{}: {:.2000}", run.code, run.stderr);
    assert!(run.stderr.contains("help: "), "{:.2000}", run.stderr);
}

/// Pads a file with a hole, which takes no room.
fn grow(project: &Project, name: &str, size: u64) {
    File::options().write(true).open(project.path(name)).unwrap().set_len(size).unwrap();
}

#[test]
fn large_files_and_pictures() {
    let project = Project::new(PLAIN);
    for size @ [width, height] in [[32_769u32, 1], [16_385, 16_385]] {
        let mut png = encode(&solid(1, 1, RED), image::ImageFormat::Png);
        png[16..24].copy_from_slice(size.map(u32::to_be_bytes).as_flattened());
        let checksum = crc32fast::hash(&png[12..29]);
        png[29..33].copy_from_slice(&checksum.to_be_bytes());
        project.write("art/a.png", png);
        assert_refused(&project, &format!("{width}×{height}, which is past the limit"));
    }
    grow(&project, "art/a.png", (4 << 30) + 1);
    assert_refused(&project, "limit of 4 GiB");
    project.paint("art/a.png", &solid(1025, 1025, RED));
    project.manifest(&format!("{PLAIN}[profile.default]\nscale = 16"));
    assert_refused(&project, "over 268 million texels");

    project.manifest("[world.w]\nplacements = 'a.tmx'");
    for name in ["a.tmx", "assets.toml"] {
        project.write(name, "");
        grow(&project, name, (1 << 30) + 1);
        assert_refused(&project, "limit of 1 GiB");
    }
}

#[test]
fn a_legal_picture_that_does_not_fit_in_memory_is_named() {
    let project = Project::new(PLAIN);
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 16_384, 16_384);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_compression(png::Compression::Fastest);
    encoder.write_header().unwrap().write_image_data(&vec![0; 16_384 * 16_384 / 8]).unwrap();
    for name in ["art/huge.png", "art/huge.9.png"] {
        project.write(name, &bytes);
        assert_refused(&project, "not enough memory");
        assert_refused(&project, name);
        project.remove(name);
    }
    // This one can be decoded, but not also converted from linear light.
    let mut linear = Vec::new();
    let mut encoder = png::Encoder::new(&mut linear, 10_000, 10_000);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&[0; 3][..]);
    encoder.set_source_gamma(png::ScaledFloat::new(1.0));
    encoder.set_compression(png::Compression::Fastest);
    encoder.write_header().unwrap().write_image_data(&vec![0; 10_000 * 10_000 / 8]).unwrap();
    project.write("art/long.png", linear);
    assert_refused(&project, "not enough memory");

    grow(&project, "art/long.png", 2 << 30);
    assert_refused(&project, "art/long.png");
}

#[test]
fn many_frames_and_sprites() {
    let project = Project::new(&format!("{PLAIN}grid = [1, 1]"));
    project.paint("art/0.png", &solid(257, 256, RED));
    assert_refused(&project, "limit of 65,536");
    (0..200).for_each(|number| project.paint(&format!("art/{number}.png"), &solid(256, 256, RED)));
    assert_refused(&project, "over 1,000,000 sprites");

    project.write("a.blend", "");
    project.manifest("[[sprites]]\nblend = 'a.blend'\nframes = [0, 1000]\ndirections = 360");
    assert_refused(&project, "over 65,536 sprites");
    let mut long = crate::animated::apng(&vec![(solid(1, 1, RED), [1, 1]); 2], 0);
    long[16..24].copy_from_slice([16_384u32; 2].map(u32::to_be_bytes).as_flattened());
    project.write("a.apng", long);
    project.manifest("[[sprites]]\ncolor = 'a.apng'");
    assert_refused(&project, "limit of 268 million pixels");
    project.write("a.aseprite", crate::aseprite::with_tags(2000, 1000));
    project.manifest("[[sprites]]\ncolor = 'a.aseprite'");
    assert_refused(&project, "span more frames than the limit");
}

#[test]
fn deep_and_long_manifests() {
    let project = Project::new(&format!("a = {}", "[".repeat(100_000)));
    assert_refused(&project, "recurs");
    project.manifest(&format!("[[sprites]]\ncolor = '{}.png'", "a/".repeat(100_000)));
    assert_refused(&project, "limit of 4,096 bytes");
    project
        .manifest(&format!("[[sprites]]\ncolor = '{{id}}.png'\nid = '{}'", "a/".repeat(100_000)));
    assert_refused(&project, "does not exist");
    project.manifest(&String::from_iter(
        (0..5000).map(|n| format!("[profile.p{n}]\ninherits = 'p{}'\n", n + 1)),
    ));
    assert_refused(&project, "limit of 100");
}

#[test]
fn deep_levels_and_templates() {
    let project = Project::new("[world.w]\nplacements = 'a.tmx'");
    let map = |inside: &str| format!("<map orientation='orthogonal'>{inside}</map>");
    let nested = |open: &str, close: &str| open.repeat(100_000) + &close.repeat(100_000);
    project.write("a.tmx", map(&nested("<group>", "</group>")));
    assert_refused(&project, "nested more than 64 deep");
    project.write(
        "a.tmx",
        map(&nested("<properties><property name='a' type='class'>", "</property></properties>")),
    );
    assert_refused(&project, "nested more than 64 deep");
    project.write(
        "a.tmx",
        format!(
            r#"{{"orientation":"orthogonal","layers":[{}]}}"#,
            nested(r#"{"type":"group","layers":["#, "]}")
        ),
    );
    assert_refused(&project, "nested more than 64 deep");

    project.write("a.tmx", map("<objectgroup><object template='a.tx'/></objectgroup>"));
    project.write("a.tx", "<template><object template='a.tx'/></template>");
    assert_refused(&project, "a template cannot use another");
    let entities =
        (1..12).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10)));
    project.write(
        "a.tmx",
        format!(
            "<!DOCTYPE map [<!ENTITY e0 'ha'>{}]>{}",
            String::from_iter(entities),
            map("&e11;")
        ),
    );
    assert_refused(&project, "entity reference loop");
}

#[test]
fn long_lines() {
    let project = Project::new("[world.w]\nplacements = 'a.csv'");
    for start in ["sprite,x,y,note_on_it\na,1,1,", "{\"x\":1,\"y\":2,\"width\":1}\n{"] {
        project.write("a.csv", start);
        grow(&project, "a.csv", 1200 << 20);
        assert_refused(&project, "limit of 64 MiB");
    }
}

#[test]
fn deep_folders_and_links_that_multiply() {
    let project = Project::new(PLAIN);
    project.paint(&format!("art/{}a.png", "d/".repeat(300)), &solid(1, 1, RED));
    assert_refused(&project, "limit of 256");
    project.remove("art/d");
    for (depth, name) in (0..40).flat_map(|depth| [(depth, "a"), (depth, "b")]) {
        fs::create_dir_all(project.path(format!("links/{depth}"))).unwrap();
        symlink(format!("../{}", depth + 1), project.path(format!("links/{depth}/{name}")))
            .unwrap();
    }
    symlink("../links/0", project.path("art/all")).unwrap();
    assert_refused(&project, "in 1,000 ways");
}
