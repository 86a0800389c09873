//! `assetc package`.

use std::io::{Cursor, Read, Write};

use assetc::world::World;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::support::*;

#[test]
fn packages_are_the_same_from_any_folder_threads_time_zone_and_cache() {
    let projects = [Project::example(), Project::example()];
    projects[0].build();
    let package = |project: &Project, zone: &str, flags: &[&str]| {
        let mut command = project
            .command(PROGRAM, &[&["package", "--json", "--to", "dist/game.zip"], flags].concat());
        let run = Run::of(command.env("TZ", zone));
        assert_eq!(run.json()["package"]["files"], 12, "{}", run.stderr);
        project.read("dist/game.zip")
    };
    let first = package(&projects[0], "UTC", &["--jobs", "1"]);
    assert!(first == package(&projects[1], "XYZ-13", &["--jobs", "5", "--no-cache"]));
    assert!(first == package(&projects[0], "ABC+9", &[]));

    let mut archive = ZipArchive::new(Cursor::new(&first)).unwrap();
    for name in snapshot(&projects[0].path("build-release")).keys() {
        let (mut entry, mut bytes) = (archive.by_name(name).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        assert!(bytes == projects[0].read(format!("build-release/{name}")), "{name}");
        if name.ends_with(".world") {
            let start = entry.data_start().unwrap() as usize;
            assert!(start.is_multiple_of(4096));
            World::from_bytes(&first[start..start + bytes.len()]).unwrap().verify().unwrap();
        }
    }
}

#[test]
fn verify_names_each_file_that_is_changed_missing_or_extra() {
    let project = Project::example();
    project.line("package --to a.zip");
    assert_eq!(project.line("package --verify a.zip").code, 0);
    let good = project.read("a.zip");
    let (mut archive, mut forged) =
        (ZipArchive::new(Cursor::new(&good)).unwrap(), ZipWriter::new(Cursor::new(Vec::new())));
    for number in 0..archive.len() {
        let mut entry = archive.by_index(number).unwrap();
        let (name, mut bytes) = (String::from_utf8(entry.name_raw().to_vec()).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        bytes[0] ^= u8::from(name.ends_with(".world"));
        forged.start_file(name.replace(".wgsl", ".txt"), SimpleFileOptions::default()).unwrap();
        forged.write_all(&bytes).unwrap();
    }
    project.write("b.zip", forged.finish().unwrap().into_inner());
    let verify = || project.line("package --json --verify b.zip");
    verify().assert_reports(&[
        ".txt` is not a file that the index names",
        ".world` does not match",
        ".wgsl` is missing",
    ]);

    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    for damaged in [&flipped, &good[..good.len() - 30], b"text"] {
        project.write("b.zip", damaged);
        assert_eq!(verify().code, 1);
    }
}

#[test]
fn verify_notices_damage_to_the_header_before_each_file() {
    let project = Project::new(PLAIN);
    project.paint("art/a.png", &solid(2, 2, RED));
    project.line("package --to a.zip");
    let good = project.read("a.zip");
    let mut archive = ZipArchive::new(Cursor::new(&good)).unwrap();
    for number in 0..archive.len() {
        let start = archive.by_index(number).unwrap().header_start() as usize;
        // The flags, the method, the checksum, both sizes, and the name.
        for offset in [6, 8, 14, 18, 22, 30, 35] {
            let mut damaged = good.clone();
            damaged[start + offset] ^= 1;
            project.write("b.zip", damaged);
            project.line("package --json --verify b.zip").assert_reports(&["damaged"]);
        }
    }
    // The directory's size, and the length of its last entry's comment.
    let last = archive.by_index(archive.len() - 1).unwrap().central_header_start() as usize;
    for at in [good.len() - 10, last + 32] {
        let mut damaged = good.clone();
        damaged[at] ^= 1;
        project.write("b.zip", damaged);
        assert_eq!(project.line("package --verify b.zip").code, 1);
    }
}

#[test]
fn a_patch_is_never_larger_than_its_package() {
    let project =
        Project::new(&format!("{PLAIN}atlas = '{{id}}'\n[profile.release]\nformat = 'dds'"));
    for (color, package) in [(RED, "a.zip"), (BLUE, "b.zip")] {
        project.paint("art/one.png", &solid(256, 256, color));
        project.paint("art/twin.png", &solid(256, 256, color));
        project.line(&format!("package --to {package}"));
    }
    let diff = project.line("diff a.zip b.zip --json").json();
    let bytes = diff["patch_bytes"].as_u64().unwrap() as usize;
    assert!((500..project.read("b.zip").len()).contains(&bytes), "{bytes}");
    assert_eq!(diff["patch_files"], 2);
}

#[test]
fn a_failed_build_leaves_the_last_package_and_no_source_is_replaced() {
    let project = Project::new(PLAIN);
    project.paint("art/a.png", &solid(2, 2, RED));
    project.line("package --to a.zip");
    let [package, picture] = ["a.zip", "art/a.png"].map(|name| project.read(name));
    assert_eq!(project.line("package --to art/a.png").code, 1);
    assert!(project.line("package --to dist/").code == 1 && !project.path("dist").exists());
    project.write("art/b.png", "broken");
    assert_eq!(project.line("package --to a.zip").code, 1);
    assert!(project.read("a.zip") == package && project.read("art/a.png") == picture);
}
