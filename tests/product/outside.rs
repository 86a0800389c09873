//! Checks that need other programs, or real art. `.ci/run` installs what they need.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::incremental::built_project;

use crate::save_commands::project_to_export;
use crate::support::*;
use crate::textures::example_in_every_format;

pub fn python(project: &Project, script: &str, arguments: &[&str]) -> Run {
    let interpreter = std::env::var("ASSETC_PYTHON").unwrap_or("python3".to_owned());
    Run::of(
        project.command(&interpreter, &["-B", &format!("{REPOSITORY}/{script}")]).args(arguments),
    )
}

/// The system calls of these kinds that a build makes, a line each.
fn traced(project: &Project, calls: &str) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut strace = project.command("strace", &["-f", "-e", &format!("trace={calls}"), "-o"]);
    let run = Run::of(strace.arg(file.path()).args([PROGRAM, "build"]));
    assert_eq!(run.code, 0, "{}", run.stderr);
    let trace = std::fs::read_to_string(file.path()).unwrap();
    trace.lines().filter(|line| line.contains('(')).map(str::to_owned).collect()
}

#[test]
#[ignore = "needs Pillow, and ASSETC_GAME_SPRITES from .ci/game-sprites"]
fn every_visible_pixel_of_a_real_game_comes_back() {
    let project = Project::new(&format!("{PLAIN}[atlas.main]\npadding = 0\nextrude = 0"));
    project.copy_in(&PathBuf::from(std::env::var_os("ASSETC_GAME_SPRITES").unwrap()), "art");
    assert_eq!(project.build().built()[0], 4612);
    let run = python(&project, "tests/outside/compare_pixels.py", &["build", "art"]);
    assert_eq!(run.stdout, "4612 sprites are equal\n", "{}", run.stderr);
}

#[test]
#[ignore = "needs strace"]
fn with_nothing_changed_no_image_is_opened_and_nothing_is_written() {
    let project = built_project();
    let calls =
        traced(&project, "openat,open,rename,renameat,renameat2,unlink,unlinkat,fsync,fdatasync");
    assert!(calls.iter().any(|call| call.contains(".state")));
    let is_harmless = |call: &&String| {
        call.contains("O_RDONLY")
            && ![".png", ".csv", ".world"].iter().any(|kind| call.contains(kind))
    };
    let others: Vec<_> =
        calls.iter().filter(|call| !is_harmless(call) && !call.contains(".assetc-lock")).collect();
    assert!(others.is_empty(), "{others:#?}");
}

#[test]
#[ignore = "needs strace"]
fn a_file_that_feeds_many_layers_is_opened_once() {
    let layers = [("ao", 'r'), ("shininess", 'g'), ("translucency", 'b'), ("reflectivity", 'a')]
        .map(|(layer, channel)| {
            format!("{layer} = {{ file = 'packed.png', channel = '{channel}' }}\n")
        });
    let project = Project::new(&format!("{PLAIN}{}", layers.concat()));
    project.paint("art/a.png", &noise(4, 4, 1));
    project.paint("packed.png", &noise(4, 4, 2));
    settle();
    let calls = traced(&project, "openat,open");
    assert_eq!(calls.iter().filter(|call| call.contains("packed.png")).count(), 1);
}

#[test]
#[ignore = "needs strace"]
fn thousands_of_sprites_cost_few_writes_and_syncs() {
    let project = Project::new(PLAIN);
    (0..3000).for_each(|seed| project.paint(&format!("art/{seed}.png"), &noise(8, 8, seed)));
    let calls = traced(&project, "write,pwrite64,writev,fsync,fdatasync,rename,renameat,renameat2");
    assert!((5..60).contains(&calls.len()), "{calls:#?}");
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[ignore = "needs qemu-user"]
fn every_processor_gives_the_same_bytes() {
    let project = Project::example();
    project.build();
    // SSE2 alone, SSE4 and AVX2: one for each version of the kernels.
    for cpu in ["qemu64", "Nehalem", "Haswell"] {
        let run =
            Run::of(&mut project.command(
                "qemu-x86_64",
                &["-cpu", cpu, PROGRAM, "build", "--no-cache", "--out", cpu],
            ));
        assert_eq!(run.code, 0, "{}", run.stderr);
        assert_eq!(snapshot(&project.path(cpu)), project.snapshot(), "{cpu}");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_reader_written_from_the_specification_agrees() {
    let example = Project::example();
    example.build();
    for path in [example.world_path("overworld"), crate::formats::fixture("output/yard.world")] {
        for area in ["-1e16,-1e16,1e16,1e16", "-700,-300,15,450"] {
            let by_id = |run: Run| -> BTreeMap<String, serde_json::Value> {
                assert_eq!(run.code, 0, "{}", run.stderr);
                let objects = run
                    .stdout
                    .lines()
                    .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
                objects.map(|object| (object["id"].to_string(), object)).collect()
            };
            let ours = by_id(example.run(&[
                "world",
                "query",
                path.to_str().unwrap(),
                "--box",
                area,
                "--json",
            ]));
            assert!(ours.len() > 3);
            assert_eq!(
                by_id(python(&example, "examples/read_world.py", &[path.to_str().unwrap(), area])),
                ours
            );
        }
    }
}

#[test]
#[ignore = "needs Python"]
fn a_reader_written_from_the_format_finds_the_same_cells() {
    let project = Project::example();
    project.build();
    let cells = |run: Run| {
        let place = |line| {
            let cell: serde_json::Value = serde_json::from_str(line).unwrap();
            ["layer", "column", "row", "sprite"].map(|key| cell[key].to_string())
        };
        std::collections::BTreeSet::from_iter(run.stdout.lines().map(place))
    };
    let ours = cells(project.line("world tiles overworld --json"));
    let path = project.world_path("overworld");
    assert!(ours.len() > 20_000);
    assert!(cells(python(&project, "examples/read_world.py", &[path.to_str().unwrap()])) == ours);
}

#[test]
#[ignore = "needs Python with jsonschema"]
fn a_real_validator_agrees_with_the_schemas() {
    let project = Project::example();
    project.build();
    let is_valid = |schema: &str, file: &str| {
        let run = python(
            &project,
            "tests/outside/validate.py",
            &[&format!("{REPOSITORY}/schema/{schema}.schema.json"), file],
        );
        assert_eq!(run.code, 0, "{}", run.stderr);
        run.stdout == "valid\n"
    };
    assert!(is_valid("assets", "assets.toml") && is_valid("index", "build/index.json"));
    assert!(is_valid("assets", crate::formats::fixture("source/assets.toml").to_str().unwrap()));
    assert!(is_valid("index", crate::formats::fixture("output/index.json").to_str().unwrap()));
    for bad in [
        "[projcet]",
        "[atlas.a]\npadding = -1",
        "[[sprites]]\nsupersample = '4'",
        "[[sprites]]\nao = { fiel = 'x' }",
    ] {
        project.manifest(bad);
        assert!(!is_valid("assets", "assets.toml"), "{bad}");
    }
}

#[test]
#[ignore = "needs strace, and script from util-linux"]
fn a_terminal_gets_bars_and_colour_unless_no_color_is_set() {
    let project = Project::new(PLAIN);
    project.write("art/bad.png", "text");
    // A delay on each file makes the build last, whatever the speed of the machine.
    (0..300).for_each(|seed| project.paint(&format!("art/{seed}.png"), &noise(64, 64, seed)));
    let on_terminal = |no_color: &str| {
        let slowed = format!(
            "strace -f -o /dev/null -e trace=openat -e inject=openat:delay_enter=2000 '{PROGRAM}' build --no-cache"
        );
        let mut script = project.command("script", &["-qec", &slowed, "/dev/null"]);
        Run::of(script.env("TERM", "xterm").env("NO_COLOR", no_color)).stdout
    };
    let is_coloured = |text: &str| {
        text.split("\u{1b}[").skip(1).any(|code| {
            code.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m')
        })
    };
    let (usual, plain) = (on_terminal(""), on_terminal("1"));
    assert!(usual.contains("/301") && is_coloured(&usual), "{usual:?}");
    assert!(plain.contains("/301") && !is_coloured(&plain), "{plain:?}");
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_commands_and_flags() {
    let script = "source <(\"$0\" completions bash); COMP_WORDS=(assetc build --exp); COMP_CWORD=2; _assetc assetc --exp build; echo \"${COMPREPLY[@]}\"";
    assert_eq!(
        Run::of(&mut Project::new("").command("bash", &["-c", script, PROGRAM])).stdout,
        "--explain\n"
    );
}

#[test]
#[ignore = "needs GDAL"]
fn a_map_program_reads_the_geojson_with_the_right_areas() {
    let project = project_to_export();
    project.run(&["world", "export", "w", "--save", "s", "--to", "w.geojson"]);
    let query =
        "SELECT id, note, round(ST_Area(geometry)), ST_IsValid(geometry) FROM w ORDER BY id";
    let arguments = ["-f", "CSV", "/vsistdout/", "w.geojson", "-dialect", "sqlite", "-sql", query];
    let run = Run::of(&mut project.command("ogr2ogr", &arguments));
    let rows: Vec<_> = run.stdout.lines().skip(1).map(|row| row.replace('"', "")).collect();
    assert_eq!(
        rows,
        ["1,=1+1,800,1", "2,,8,1", "3,,156,1", "4,,6,1", "5,,0,1", "6,\t=1,0,1"],
        "{}",
        run.stderr
    );
}

#[test]
#[ignore = "needs Gnumeric"]
fn a_spreadsheet_runs_no_cell_of_an_export() {
    let project = project_to_export();
    let opened = |file: &str| {
        let run = Run::of(&mut project.command("ssconvert", &[file, "opened.csv"]));
        assert_eq!(run.code, 0, "{}", run.stderr);
        String::from_utf8(project.read("opened.csv")).unwrap()
    };
    project.run(&["world", "export", "w", "--to", "w.csv"]);
    assert!(opened("w.csv").contains(",=1+1"));
    project.write("bare.csv", String::from_utf8(project.read("w.csv")).unwrap().replace('\'', ""));
    let bare = opened("bare.csv");
    assert!(!bare.contains("=1+1"), "this spreadsheet runs no formulas at all: {bare}");
}

#[test]
#[ignore = "needs strace"]
fn a_commit_is_synced_before_it_is_acknowledged() {
    let project = crate::saves::row_of(3);
    project.edit(r#"{"op":"remove","id":0}"#);
    project.write("edits", r#"{"op":"remove","id":1}"#);
    // With a reader attached, closing does not move the log into the file, which would sync it too.
    let reader =
        assetc::world::Save::open_read_only(project.path("s"), project.world("w"), None).unwrap();
    assert!(reader.get(1).unwrap().is_some());
    let mut edit =
        project.command("strace", &["-fy", "-o", "trace", "-e", "trace=pwrite64,fsync,fdatasync"]);
    edit.args([PROGRAM, "world", "edit", "w", "--save", "s"]);
    assert_eq!(Run::of(edit.stdin(std::fs::File::open(project.path("edits")).unwrap())).code, 0);
    let trace = String::from_utf8(project.read("trace")).unwrap();
    let on_the_log: Vec<_> = trace.lines().filter(|call| call.contains("/s-wal>")).collect();
    assert!(on_the_log.len() > 2 && on_the_log.last().unwrap().contains("sync("), "{trace}");
    assert!(reader.get(1).unwrap().is_none());
}

#[test]
#[ignore = "needs Python with Pillow and texture2ddecoder"]
fn other_decoders_read_every_level_of_every_codec_nearly_as_it_was() {
    let project = example_in_every_format();
    project.profile("plain");
    for (profile, levels, least_psnr, most_degrees) in [
        ("bc7", 3, 33.0, 2.0),
        ("bc7-dds", 1, 33.0, 2.0),
        ("etc2", 3, 28.0, 2.0),
        ("astc", 3, 33.0, 2.5),
    ] {
        project.profile(profile);
        let run = python(
            &project,
            "tests/outside/decode_textures.py",
            &["build-plain", &format!("build-{profile}")],
        );
        assert_eq!(run.stdout.lines().count(), levels, "{}", run.stderr);
        // Smaller levels have more detail in each block.
        for (line, slack) in run.stdout.lines().zip([1.0, 1.5, 2.0]) {
            let figure = |name: &str| {
                serde_json::from_str::<serde_json::Value>(line).unwrap()[name].as_f64().unwrap()
            };
            let is_near = figure("psnr") > least_psnr - 6.0 * (slack - 1.0)
                && figure("normal_mean") < most_degrees * slack
                && figure("field_mean") < 0.01 * slack;
            assert!(is_near, "{profile}: {line}");
        }
    }
}

#[test]
#[ignore = "needs qemu-user"]
fn every_processor_gives_the_same_package_in_every_format() {
    let project = Project::new("");
    project.copy_in(&crate::formats::fixture("source"), "");
    let formats = [
        "format = 'webp'",
        "scale = 0.7\nmipmaps = 2",
        "format = 'dds'\ncodec = 'bc7'",
        "format = 'ktx2'\ncodec = 'etc2'\nscale = 0.4",
        "format = 'ktx2'\ncodec = 'astc'\nzstd = true",
        "format = 'ktx2'\ncodec = 'basis'\nquality = 80",
        "format = 'webp'\nquality = 85",
        "colors = 64",
        "format = 'jpeg'\n[[sprites]]\ncolor = 'art/crate_normal.png'\nid = 'sky'\nstandalone = true",
    ];
    let manifest = String::from_utf8(project.read("assets.toml")).unwrap();
    for format in formats {
        project.manifest(&format!("{manifest}\n[profile.release]\n{format}"));
        assert_eq!(project.line("package --deny-warnings --no-cache --to native.zip").code, 0);
        for processor in ["qemu64", "Nehalem"] {
            let run = Run::of(&mut project.command(
                "qemu-x86_64",
                &["-cpu", processor, PROGRAM, "package", "--no-cache", "--to", "other.zip"],
            ));
            assert!(
                run.code == 0 && project.read("other.zip") == project.read("native.zip"),
                "{format} on {processor}"
            );
        }
    }
}

#[test]
#[ignore = "needs unzip and sha256sum"]
fn unzip_opens_a_package_and_sha256sum_agrees_with_it() {
    let project = Project::example();
    let whole = project.line("package --json --to a.zip").json()["package"]["sha256"]
        .as_str()
        .unwrap()
        .to_owned();
    let script = "sha256sum a.zip && unzip -q a.zip -d out && cd out && sha256sum --strict --check SHA256SUMS";
    let run = Run::of(&mut project.command("sh", &["-c", script]));
    assert!(
        run.code == 0 && run.stdout.starts_with(&whole) && run.stdout.matches(": OK").count() == 12,
        "{}",
        run.stderr
    );
}
