//! What a game asks of tile layers, and layer data that is damaged.

use assetc::world::{Rect, Shape, World};
use base64::prelude::*;
use serde_json::json;

use super::*;
use crate::support::{noise, solid};

#[test]
fn levels_layers_tiles_and_values_have_their_properties() {
    let project = drawn();
    let stats = project.line("world stats up --json").json();
    let level = |number: usize, key: &str| &stats["editor_levels"][number][key];
    assert_eq!([level(0, "name"), level(1, "name")], ["Cave", "square"]);
    assert_eq!(
        *level(0, "bounds"),
        json!({"min_x": -32.0, "min_y": -112.0, "max_x": 224.0, "max_y": -16.0})
    );
    assert_eq!(
        [&level(0, "properties")["depth"], &level(1, "properties")["music"]],
        [&json!(3), &json!("cave")]
    );
    assert_eq!(*level(1, "background"), json!([0x20, 0x40, 0x60, 255]));

    let world = project.world("cave");
    let walls = world.layer("Walls").unwrap().unwrap();
    assert_eq!(
        [[0, 3], [0, 4], [3, 5]].map(|[column, row]| world.value_at(walls, column, row).unwrap()),
        [0, 1, 2]
    );
    assert_eq!(world.tile_at(walls, 3, 5).unwrap().unwrap().class, "lava");
    let stack = lines(&project, "world tiles cave --json --layer Walls --box 1,81,2,82");
    assert_eq!(stack.len(), 2);
    assert_eq!([&stack[0]["class"], &stack[0]["properties"]["editor.data"]], ["rock", "wet"]);
    let csv = project.line("world tiles cave --layer Walls --box -31,97,-30,98").stdout;
    assert!(
        csv.starts_with("layer,column,row,sprite,") && csv.contains("\nWalls,0,5,,-32,96,-16,112,"),
        "{csv}"
    );
    assert_eq!(project.line("world tiles cave --layer Far --count").stdout, "8\n");
}

#[test]
fn every_point_is_in_the_cell_that_a_grid_names() {
    let project = drawn();
    let mut rng = fastrand::Rng::with_seed(1);
    for name in ["square", "diamond", "rows", "hexagons"] {
        let world = project.world(name);
        let grid = world.layer("ground").unwrap().unwrap().tile_layer().unwrap().grid;
        for _ in 0..500 {
            let [x, y] = [0; 2].map(|_| rng.f64() * 400.0 - 200.0);
            let [column, row] = grid.cell_at(x, y);
            let outline = grid.cell_outline(column, row);
            let mut sides = outline.iter().zip(outline.iter().cycle().skip(1));
            let is_inside =
                sides.all(|(a, b)| (b[0] - a[0]) * (y - a[1]) >= (b[1] - a[1]) * (x - a[0]));
            assert!(is_inside, "{x}, {y} in {name}");
        }
    }
}

#[test]
fn colliders_cover_each_solid_cell_once_in_few_rectangles() {
    let project = drawn();
    let world = project.world("square");
    let ground = world.layer("ground").unwrap().unwrap();
    let colliders = world.colliders(ground, Rect::EVERYWHERE).unwrap();
    let mut solid_cells = 0;
    for cell in world.cells(ground, Rect::EVERYWHERE).map(Result::unwrap) {
        let [x, y] = [cell.column, cell.row].map(|at| f64::from(at) * 16.0);
        let here = Vec::from_iter(
            colliders
                .iter()
                .filter(|collider| collider.bounds.contains(&Rect::point(x + 8.0, y + 12.0))),
        );
        match (cell.tile.sprite.as_deref().unwrap(), &here[..]) {
            ("sheet/0" | "sheet/1" | "sheet/2", [one]) => {
                assert_eq!((one.shape, &one.tile.class), (Shape::Rectangle, &cell.tile.class));
                solid_cells += 1;
            }
            ("sheet/3", [slope]) => {
                let high = if cell.tile.flip[0] { x } else { x + 16.0 };
                assert_eq!(
                    (slope.points[2], &*slope.tile_shape.unwrap().name),
                    ([high, y + 8.0], "slope")
                );
            }
            (sprite, others) => assert_eq!((sprite, others.len()), ("sheet/4", 0)),
        }
    }
    let rectangles = colliders.iter().filter(|collider| collider.shape == Shape::Rectangle);
    let area: f64 = rectangles.map(|collider| collider.bounds.size().iter().product::<f64>()).sum();
    assert_eq!(area, 256.0 * f64::from(solid_cells));

    let project = Project::new(
        "[world.w]\nplacements = 'm.tmx'\nlayers = [{ name = 'ground', solid = true }]",
    );
    project.paint("t.png", &noise(16, 8, 1));
    let is_wall = |at: u32| [0, 69].contains(&(at % 70)) || [0, 49].contains(&(at / 70));
    project.write(
        "m.tmx",
        tile_map(8, 70, &Vec::from_iter((0..3500).map(|at| u32::from(is_wall(at)) << (at % 2)))),
    );
    project.build();
    assert_eq!(project.line("world colliders w --count").stdout, "4\n");
}

#[test]
fn a_view_reads_only_its_own_chunks_and_damage_is_noticed() {
    let project = Project::new("[world.w]\nplacements = 'm.tmx'");
    project.paint("t.png", &noise(32, 8, 1));
    let mut rng = fastrand::Rng::with_seed(1);
    project
        .write("m.tmx", tile_map(8, 1000, &Vec::from_iter((0..600_000).map(|_| rng.u32(1..=4)))));
    project.build();
    let count = |world: &World<'_>, area| {
        world.cells(&world.layers()?[0], area).try_fold(0, |count, cell| cell.map(|_| count + 1))
    };
    let world = project.world("w");
    assert!(world.file_size() < 200_000, "{}", world.file_size());
    assert_eq!(count(&world, Rect::new(4801.0, 4401.0, 5119.0, 4639.0)).unwrap(), 40 * 30);
    assert!(world.blocks_touched() <= 6, "{}", world.blocks_touched());

    let mut bytes = std::fs::read(project.world_path("w")).unwrap();
    bytes[100_000] ^= 1;
    let damaged = World::from_bytes(bytes).unwrap();
    assert!(count(&damaged, Rect::EVERYWHERE).is_err() && damaged.verify().is_err());
}

#[test]
fn a_section_from_a_later_version_is_skipped_unless_it_is_required() {
    let project = drawn();
    for is_required in [false, true] {
        let mut bytes = std::fs::read(project.world_path("square")).unwrap();
        // The details become a section of an unknown kind.
        let entry = bytes.windows(4).position(|tag| tag == b"DETL").unwrap();
        bytes[entry..entry + 5].copy_from_slice(&[b'N', b'E', b'W', b'S', is_required.into()]);
        let checksums = bytes.len() / 4100 * 4096;
        let checksum = crc32fast::hash(&bytes[..4096]);
        bytes[checksums..checksums + 4].copy_from_slice(&checksum.to_le_bytes());
        match World::from_bytes(bytes) {
            Ok(world) => assert!(!is_required && world.layers().unwrap().len() == 6),
            Err(error) => assert!(is_required && error.to_string().contains("`NEWS`")),
        }
    }
}

#[test]
fn damaged_layer_data_is_an_error_that_names_the_place() {
    let project = Project::new("[world.w]\nplacements = 'm.tmx'");
    project.paint("t.png", &solid(16, 8, [9; 4]));
    let map = tile_map(8, 2, &[1, 2, 2, 1]);
    let base64 = |compression: &str, bytes: &[u8]| {
        format!(r#"base64" compression="{compression}">{}"#, BASE64_STANDARD.encode(bytes))
    };
    let csv = r#"csv">1,2,2,1"#;
    for (old, new, expected) in [
        ("1,2,2,1", "1,2,2", "2×2 cells, but its data ends at column 1, row 1"),
        ("1,2,2,1", "1,2,2,1,1", "2×2 cells, but its data has more"),
        ("1,2,2,1", "1,2,x,1", "`x` is not a tile, at column 0, row 1"),
        ("1,2,2,1", "1,3,2,1", "the gid 3, at column 1, row 0"),
        ("csv", "hex", "the encoding `hex`"),
        (csv, r#"base64">AQ?A"#, "data is damaged"),
        (csv, &base64("", &[1, 0, 0, 0, 1]), "data is damaged"),
        (csv, &base64("zlib", &[120, 156, 99]), "data is damaged"),
        (csv, &base64("gzip", b"not gzip at all"), "data is damaged"),
        (csv, &base64("zstd", b"not zstd at all"), "data is damaged"),
        (csv, &base64("lzma", b"x"), "the compression `lzma`"),
        (
            r#"ground" width="2" height="2""#,
            r#"ground" width="99999" height="99999""#,
            "limit of 536,870,912",
        ),
    ] {
        project.write("m.tmx", map.replacen(old, new, 1));
        project.fail().assert_reports(&[&format!("m.tmx:3 bad-level…{expected}")]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn data_that_expands_without_end_is_refused_under_a_cap_on_memory() {
    use std::io::Write;
    let project = Project::new("[world.w]\nplacements = 'm.tmx'");
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(&vec![0; 8 << 20]).unwrap();
    let eight_gibibytes = BASE64_STANDARD.encode(encoder.finish().unwrap().repeat(1024));
    let data = format!(r#"base64" compression="gzip">{eight_gibibytes}"#);
    project.write("m.tmx", tile_map(8, 1, &[0]).replace(r#"csv">0"#, &data));
    let run = crate::limits::capped(&project, "build");
    assert!(run.code == 1 && run.stderr.contains("its data has more"), "{:.2000}", run.stderr);
}
