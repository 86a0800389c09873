//! Tile layers: opening and drawing beside their peers, and very large maps. It needs GNU time.
//!
//!     cargo bench --bench tiles [-- FOLDER]
//!
//! With a folder whose `maps` are Tiled maps in CSV or Base64, it also times an edit of one cell in `watch`.

mod support;

use std::fs;
use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use assetc::draw::{Camera, DrawList, Quad};
use assetc::index::Index;
use assetc::world::Rect;
use base64::prelude::*;
use support::{Result, measure, median, timed};

const PROGRAM: &str = env!("CARGO_BIN_EXE_assetc");
const TILE: usize = 16;
const VIEW: [f64; 2] = [1920.0, 1080.0];

fn main() -> Result<()> {
    opening()?;
    drawing()?;
    sizes()?;
    match std::env::args().skip(1).find(|word| !word.starts_with('-')) {
        Some(folder) => editing(Path::new(&folder)),
        None => Ok(()),
    }
}

/// Each layer's cells vary at random among four tiles of its own.
fn cells(side: usize, layer: u32) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(layer.into());
    (0..side * side).map(|_| 4 * layer + rng.u32(1..=4)).collect()
}

fn zlib(cells: &[u32]) -> Result<String> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(&Vec::from_iter(cells.iter().flat_map(|gid| gid.to_le_bytes())))?;
    Ok(BASE64_STANDARD.encode(encoder.finish()?))
}

/// A project with one square map, which is kept between runs.
fn project(side: usize, layers: u32, is_csv: bool) -> Result<PathBuf> {
    let folder =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("tiles-{side}-{layers}-{is_csv}"));
    if folder.join("assets.toml").exists() {
        return Ok(folder);
    }
    fs::create_dir_all(&folder)?;
    image::RgbImage::from_fn(256, 16, |x, y| [x as u8, y as u8, 0].into())
        .save(folder.join("t.png"))?;
    let size = format!(r#"width="{side}" height="{side}""#);
    let mut xml = format!(
        r#"<map version="1.8" orientation="orthogonal" {size} tilewidth="16" tileheight="16">
<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="16" columns="16"><image source="t.png" width="256" height="16"/></tileset>"#
    );
    for layer in 0..layers {
        let cells = cells(side, layer);
        let data = if is_csv {
            let row = |row: &[u32]| Vec::from_iter(row.iter().map(u32::to_string)).join(",");
            format!(r#"encoding="csv">{}"#, Vec::from_iter(cells.chunks(side).map(row)).join(",\n"))
        } else {
            format!(r#"encoding="base64" compression="zlib">{}"#, zlib(&cells)?)
        };
        xml += &format!(
            r#"<layer id="{}" name="l{layer}" {size}><data {data}</data></layer>"#,
            layer + 1
        );
    }
    fs::write(folder.join("m.tmx"), xml + "</map>")?;
    fs::write(folder.join("assets.toml"), "[world.w]\nplacements = 'm.tmx'\n")?;
    Ok(folder)
}

fn view_at([x, y]: [f64; 2]) -> Rect {
    Rect::new(x, y, x + VIEW[0], y + VIEW[1])
}

/// Microseconds from nothing to the quads of a view, the index included.
fn first_view(project: &Path, corner: [f64; 2]) -> Result<f64> {
    let (quads, time) = timed(|| -> Result<_> {
        let index = Index::open(project.join("build"))?;
        let mut list = DrawList::new(&index);
        Ok(list.update(&index.open_world("w")?, Camera::new(view_at(corner)), 0.0)?.len())
    });
    assert!(quads? >= 120 * 68);
    Ok(time)
}

fn opening() -> Result<()> {
    println!(
        "| Layers of 4,096² | To the first view's quads | The `tiled` crate, loading | Ratio |\n|---:|---:|---:|---:|"
    );
    for layers in [1, 4] {
        let project = project(4096, layers, false)?;
        measure(&project, &["build"])?;
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for round in 0..5 {
            ours.push(first_view(&project, [9000.0 * f64::from(round), 30_000.0])?);
            let (map, time) = timed(|| tiled::Loader::new().load_tmx_map(project.join("m.tmx")));
            assert_eq!(map?.layers().len(), layers as usize);
            theirs.push(time);
        }
        let [ours, theirs] = [median(&mut ours), median(&mut theirs)].map(|time| time / 1000.0);
        println!("| {layers} | {ours:.2} ms | {theirs:.0} ms | {:.0}× |", theirs / ours);
    }
    Ok(())
}

/// What a game does that holds its layers as arrays of numbers.
fn plain_loop(layers: &[Vec<u32>], side: usize, tiles: &[Quad], view: Rect, quads: &mut Vec<Quad>) {
    quads.clear();
    let span = |from: f64, to: f64| from as usize / TILE..(to / TILE as f64).ceil() as usize;
    for cells in layers {
        for row in span(view.min_y, view.max_y) {
            let top = ((row * TILE) as f64 - view.min_y) as f32;
            let columns = span(view.min_x, view.max_x);
            for (&gid, column) in cells[row * side..][columns.clone()].iter().zip(columns) {
                if gid != 0 {
                    let left = ((column * TILE) as f64 - view.min_x) as f32;
                    let [right, bottom] = [left + TILE as f32, top + TILE as f32];
                    let corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
                    quads.push(Quad { corners, ..tiles[gid as usize - 1] });
                }
            }
        }
    }
}

fn drawing() -> Result<()> {
    let index = Index::open(project(4096, 4, false)?.join("build"))?;
    let world = index.open_world("w")?;
    let mut list = DrawList::new(&index);
    let layers = Vec::from_iter((0..4).map(|layer| cells(4096, layer)));
    let tiles = list.update(&world, Camera::new(view_at([0.0; 2])), 0.0)?[..16].to_vec();
    let mut quads = Vec::new();
    println!(
        "\n| Camera, over four layers | Draw list | Plain arrays | Relative speed |\n|---|---:|---:|---:|"
    );
    for (name, step) in
        [("Scrolling 5 pixels a frame", 5.3), ("Somewhere new in each frame", 7919.3)]
    {
        let corner = |frame: u32| {
            [f64::from(frame) * step % 60_000.0, f64::from(frame) * step * 0.61 % 60_000.0]
        };
        let views = Vec::from_iter((0..500).map(|frame| view_at(corner(frame))));
        let (mut ours, mut plain) = (Vec::new(), Vec::new());
        for _ in 0..7 {
            let draw = |view: &Rect| {
                black_box(list.update(&world, Camera::new(*view), 0.0)).map_or(0, <[_]>::len)
            };
            let (drawn, time) = timed(|| views.iter().map(draw).sum::<usize>());
            ours.push(time);
            let draw = |view: &Rect| {
                plain_loop(&layers, 4096, &tiles, *view, &mut quads);
                black_box(&quads).len()
            };
            let (expected, time) = timed(|| views.iter().map(draw).sum::<usize>());
            plain.push(time);
            assert_eq!(drawn, expected);
        }
        let [ours, plain] = [median(&mut ours), median(&mut plain)].map(|time| time / 500.0);
        println!("| {name} | {ours:.0} µs | {plain:.0} µs | {:.2}× |", plain / ours);
    }
    Ok(())
}

fn sizes() -> Result<()> {
    println!(
        "\n| Map | Cold build | For each million cells | Peak memory | Bytes a cell | First view | Process: `tiles` | Process: `render` |"
    );
    println!("|---|---:|---:|---:|---:|---:|---:|---:|");
    for (side, is_csv) in [(2024, false), (6400, false), (2024, true), (6400, true)] {
        let project = project(side, 1, is_csv)?;
        let _ = ["build", ".assetc"].map(|name| fs::remove_dir_all(project.join(name)));
        let (seconds, peak) = measure(&project, &["build"])?;
        let count = (side * side) as f64;
        let bytes = Index::open(project.join("build"))?.open_world("w")?.file_size() as f64;
        let views = (0..101).map(|round| first_view(&project, [f64::from(round) * 280.0; 2]));
        let mut views = views.collect::<Result<Vec<_>>>()?;
        let area = ["w", "--box", "20000,20000,21920,21080"];
        let (_, tiles) = measure(&project, &[&["world", "tiles"], &area[..]].concat())?;
        let (_, render) =
            measure(&project, &[&["world", "render", "--to", "view.png"], &area[..]].concat())?;
        println!(
            "| {side}², {} | {seconds:.2} s | {:.1} ms | {peak:.0} MiB | {:.2} | {:.0} µs | {tiles:.0} MiB | {render:.0} MiB |",
            if is_csv { "CSV" } else { "zlib" },
            seconds * 1e9 / count,
            bytes / count,
            median(&mut views),
        );
    }
    Ok(())
}

/// Returns a map with one cell of its first layer set to the tile of another.
fn with_cell_changed(map: &str, round: usize) -> Result<String> {
    let (before, rest) = map.split_once("<data").ok_or("the map has no layer")?;
    let (attributes, rest) = rest.split_once('>').ok_or("the map is damaged")?;
    let (data, after) = rest.split_once("</data>").ok_or("the map is damaged")?;
    let mut cells: Vec<u32> = if attributes.contains("csv") {
        data.split(',').map(|gid| gid.trim().parse()).collect::<std::result::Result<_, _>>()?
    } else {
        let mut decoder = flate2::write::ZlibDecoder::new(Vec::new());
        decoder.write_all(&BASE64_STANDARD.decode(data.trim())?)?;
        decoder.finish()?.as_chunks().0.iter().map(|gid| u32::from_le_bytes(*gid)).collect()
    };
    let is_repeated = |at: &usize| cells[*at] == cells[at + 1];
    let at =
        (0..cells.len() - 1).filter(is_repeated).nth(2 * round).ok_or("the layer is too small")?;
    cells[at] =
        *cells.iter().find(|&&gid| gid != 0 && gid != cells[at]).ok_or("the layer has one tile")?;
    Ok(format!(
        r#"{before}<data encoding="base64" compression="zlib">{}</data>{after}"#,
        zlib(&cells)?
    ))
}

fn editing(game: &Path) -> Result<()> {
    let copy = tempfile::tempdir()?;
    Command::new("cp").arg("-r").arg(game.join(".")).arg(copy.path()).status()?;
    fs::write(copy.path().join("assets.toml"), "[world.'{id}']\nplacements = 'maps/{id}.tmx'\n")?;
    let mut maps =
        Vec::from_iter(fs::read_dir(copy.path().join("maps"))?.flatten().map(|entry| entry.path()));
    maps.sort();

    let mut command = Command::new(PROGRAM);
    let mut watch = command
        .args(["watch", "--json"])
        .current_dir(&copy)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let mut reports = BufReader::new(watch.stdout.take().ok_or("no output")?).lines();
    reports.next();
    let mut times = Vec::new();
    for (round, map) in maps.iter().enumerate() {
        let Ok(edited) = with_cell_changed(&fs::read_to_string(map)?, round % 5) else { continue };
        std::thread::sleep(Duration::from_millis(200));
        let (report, time) = timed(|| fs::write(map, edited).map(|()| reports.next()));
        let report: serde_json::Value = serde_json::from_str(&report?.ok_or("watch ended")??)?;
        assert_eq!([&report["pages"]["built"], &report["worlds"]["built"]], [0, 1]);
        times.push(time / 1000.0);
    }
    watch.kill()?;
    let typical = median(&mut times);
    let [count, slowest] = [times.len() as f64, times[times.len() - 1]];
    println!(
        "\nOne cell changed in each of {count} maps: a median of {typical:.0} ms to the output, and at most {slowest:.0} ms"
    );
    Ok(())
}
