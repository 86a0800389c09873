//! Seeded random maps, against the numbers that they were made from and against Tiled's own drawing.

use std::fmt::Write as _;
use std::io::Write;

use assetc::world::{Orientation, Rect};
use base64::prelude::*;
use fastrand::Rng;
use image::Rgba;

use super::*;
use crate::support::Run;

const ENCODINGS: [&str; 6] = ["xml", "csv", "base64", "zlib", "gzip", "zstd"];
const TILESETS: &str = r#"
<tileset firstgid="1" name="a" tilewidth="16" tileheight="12" margin="1" spacing="2" columns="4" tilecount="8">
 <image source="a.png" trans="ff00ff" width="72" height="28"/>
 <tile id="2"><animation><frame tileid="3" duration="100"/><frame tileid="0" duration="300"/></animation></tile>
</tileset>
<tileset firstgid="9" name="b" tilewidth="30" tileheight="26" columns="0" tilecount="2">
 <tileoffset x="-3" y="5"/>
 <tile id="0"><image source="tall.png" width="10" height="26"/></tile>
 <tile id="1"><image source="wide.png" width="30" height="8"/></tile>
</tileset>"#;

/// Squares of colour, some of them clear or in the colour key.
fn blocks(width: u32, height: u32, rng: &mut Rng) -> RgbaImage {
    let mut color = || match rng.u8(..8) {
        0 => [0; 4],
        1 => [255, 0, 255, 255],
        _ => [rng.u8(..), rng.u8(..), rng.u8(..), 255],
    };
    let colors = Vec::from_iter((0..width * height).map(|_| color()));
    RgbaImage::from_fn(width, height, |x, y| Rgba(colors[(y / 3 * width + x / 3) as usize]))
}

fn project(rng: &mut Rng) -> Project {
    let project = Project::new("[world.w]\nplacements = 'm.tmx'\n[atlas.main]\nrotate = true");
    for (name, width, height) in [("a", 72, 28), ("tall", 10, 26), ("wide", 30, 8), ("sky", 37, 23)]
    {
        project.paint(&format!("{name}.png"), &blocks(width, height, rng));
    }
    project
}

fn encode(gids: &[u32], encoding: &str) -> String {
    let bytes = Vec::from_iter(gids.iter().flat_map(|gid| gid.to_le_bytes()));
    let level = flate2::Compression::fast();
    BASE64_STANDARD.encode(match encoding {
        "xml" => {
            return gids
                .iter()
                .fold(String::new(), |all, gid| all + &format!(r#"<tile gid="{gid}"/>"#));
        }
        "csv" => return Vec::from_iter(gids.iter().map(u32::to_string)).join(",\n"),
        "zlib" => {
            let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), level);
            encoder.write_all(&bytes).and_then(|()| encoder.finish()).unwrap()
        }
        "gzip" => {
            let mut encoder = flate2::write::GzEncoder::new(Vec::new(), level);
            encoder.write_all(&bytes).and_then(|()| encoder.finish()).unwrap()
        }
        "zstd" => ruzstd::encoding::compress_to_vec(
            &bytes[..],
            ruzstd::encoding::CompressionLevel::Fastest,
        ),
        _ => bytes,
    })
}

/// A `data` element. An infinite map has several blocks of gids, each with its first column and row.
fn data(
    blocks: &[([i32; 2], Vec<u32>)],
    width: usize,
    is_infinite: bool,
    encoding: &str,
) -> String {
    let mut xml = match encoding {
        "xml" => "<data>".to_owned(),
        "csv" | "base64" => format!(r#"<data encoding="{encoding}">"#),
        _ => format!(r#"<data encoding="base64" compression="{encoding}">"#),
    };
    for ([x, y], gids) in blocks {
        let height = gids.len() / width;
        let text = encode(gids, encoding);
        if is_infinite {
            write!(
                xml,
                r#"<chunk x="{x}" y="{y}" width="{width}" height="{height}">{text}</chunk>"#
            )
            .unwrap();
        } else {
            xml += &text;
        }
    }
    xml + "</data>"
}

#[test]
fn every_encoding_gives_the_cells_that_were_written() {
    let mut rng = Rng::with_seed(1);
    let project = project(&mut rng);
    for (round, encoding) in ENCODINGS.iter().cycle().take(12).enumerate() {
        let is_infinite = round >= 6;
        let [width, height] = [rng.usize(1..70), rng.usize(1..70)];
        let starts: &[_] =
            if is_infinite { &[[-530, -33], [500, -33], [-20, 4000]] } else { &[[0, 0]] };
        let mut gids =
            || Vec::from_iter((0..width * height).map(|_| rng.u32(..9) | rng.u32(..2) << 31));
        let blocks = Vec::from_iter(starts.iter().map(|&start| (start, gids())));
        let size = format!(r#"width="{width}" height="{height}""#);
        let data = data(&blocks, width, is_infinite, encoding);
        let infinite = u8::from(is_infinite);
        project.write("m.tmx", format!(
            r#"<map orientation="orthogonal" {size} tilewidth="16" tileheight="12" infinite="{infinite}">{TILESETS}<layer name="l" {size}>{data}</layer></map>"#
        ));
        project.build();

        let mut written = BTreeMap::new();
        for ([left, top], gids) in &blocks {
            for (at, gid) in gids.iter().enumerate().filter(|(_, gid)| *gid & 15 != 0) {
                let place = (top + (at / width) as i32, left + (at % width) as i32);
                written.insert(place, (format!("a/{}", (gid & 15) - 1), gid >> 31 == 1));
            }
        }
        let world = project.world("w");
        world.verify().unwrap();
        for ([left, top], _) in &blocks {
            let corner =
                [(left + rng.i32(-9..30)) * 16, (top + rng.i32(-9..30)) * 12].map(f64::from);
            for area in
                [Rect::EVERYWHERE, Rect::point(corner[0], corner[1]).grown(rng.u32(..300).into())]
            {
                let meets = |&(&(row, column), _): &(&(i32, i32), _)| {
                    let [x, y] = [column * 16, row * 12].map(f64::from);
                    Rect::new(x, y, x + 16.0, y + 12.0).intersects(&area)
                };
                let expected =
                    written.iter().filter(meets).map(|(place, tile)| (*place, tile.clone()));
                let found = world.cells(&world.layers().unwrap()[0], area).map(Result::unwrap).map(
                    |cell| {
                        (
                            (cell.row, cell.column),
                            (cell.tile.sprite.clone().unwrap(), cell.tile.flip[0]),
                        )
                    },
                );
                assert!(found.eq(expected), "{encoding} in {area:?}");
            }
        }
    }
}

struct RandomMap {
    rng: Rng,
    size: [usize; 2],
    is_infinite: bool,
    /// The flags that a cell's gid may have, in its top four bits.
    flags: u32,
    has_objects: bool,
    /// How far the layers' offsets reach left, up, right and down. Tiled's picture grows by this.
    margins: [i32; 4],
    objects: u32,
}

impl RandomMap {
    fn write(seed: u64) -> (String, [i32; 4]) {
        let mut rng = Rng::with_seed(seed);
        let orientation = ["orthogonal", "isometric", "staggered", "hexagonal"][seed as usize % 4];
        let order = ["right-down", "right-up", "left-down", "left-up"][seed as usize / 4 % 4];
        let axis = ["x", "y"][seed as usize / 4 % 2];
        let index = ["odd", "even"][seed as usize / 8 % 2];
        let is_infinite = rng.bool();
        let size @ [width, height] =
            if is_infinite { [16; 2] } else { [rng.usize(8..40), rng.usize(8..40)] };
        let [tile_width, tile_height, side] =
            [2 * rng.u32(6..11), 2 * rng.u32(5..9), 2 * rng.u32(1..4)];
        // Turns by 60° leave it to rounding which pixels are covered, so they have a test of their own.
        let flags = if orientation == "hexagonal" { 0b1100 } else { 0b1110 };
        let has_objects = orientation != "isometric";
        let mut map =
            Self { rng, size, is_infinite, flags, has_objects, margins: [0; 4], objects: 0 };
        let layers = map.layers([0; 2], 0);
        let infinite = u8::from(is_infinite);
        let xml = format!(
            r#"<map version="1.8" tiledversion="1.8.2" orientation="{orientation}" renderorder="{order}" staggeraxis="{axis}" staggerindex="{index}" hexsidelength="{side}" width="{width}" height="{height}" tilewidth="{tile_width}" tileheight="{tile_height}" infinite="{infinite}">{TILESETS}{layers}</map>"#
        );
        (xml, map.margins)
    }

    fn layers(&mut self, outer: [i32; 2], depth: u32) -> String {
        let mut xml = String::new();
        for number in 0..if depth == 0 { 5 } else { 2 } {
            let own = if self.rng.bool() {
                [0; 2]
            } else {
                [self.rng.i32(-20..20), self.rng.i32(-20..20)]
            };
            let offset = [outer[0] + own[0], outer[1] + own[1]];
            let mut settings =
                format!(r#"name="l{number}" offsetx="{}" offsety="{}""#, own[0], own[1]);
            match self.rng.u8(..8) {
                0 if number > 0 => settings += r#" visible="0""#,
                1 | 2 => write!(settings, r#" opacity="0.{}""#, self.rng.u8(3..10)).unwrap(),
                3 => {
                    write!(settings, r##" tintcolor="#{:06x}""##, self.rng.u32(..1 << 24)).unwrap()
                }
                _ => {}
            }
            let kind = if number == 0 { 0 } else { self.rng.u8(..6) };
            if kind == 1 && depth < 2 {
                write!(xml, "<group {settings}>{}</group>", self.layers(offset, depth + 1))
                    .unwrap();
                continue;
            }
            let reach = [-offset[0], -offset[1], offset[0], offset[1]];
            self.margins = std::array::from_fn(|side| self.margins[side].max(reach[side]));
            xml += &match kind {
                2 => {
                    let [x, y] = [self.rng.u8(..2), self.rng.u8(..2)];
                    format!(
                        r#"<imagelayer {settings} repeatx="{x}" repeaty="{y}"><image source="sky.png"/></imagelayer>"#
                    )
                }
                3 if self.has_objects => self.object_layer(&settings),
                _ => self.tile_layer(&settings),
            };
        }
        xml
    }

    fn tile_layer(&mut self, settings: &str) -> String {
        let [width, height] = self.size;
        let starts: &[_] =
            if self.is_infinite { &[[-16, -32], [0, -16], [16, 0]] } else { &[[0, 0]] };
        let mut gid = || {
            if self.rng.bool() {
                0
            } else {
                self.rng.u32(1..=10) | (self.rng.u32(..) & self.flags) << 28
            }
        };
        let blocks = Vec::from_iter(
            starts.iter().map(|&start| (start, Vec::from_iter((0..width * height).map(|_| gid())))),
        );
        let data = data(&blocks, width, self.is_infinite, ENCODINGS[self.rng.usize(..6)]);
        format!(r#"<layer {settings} width="{width}" height="{height}">{data}</layer>"#)
    }

    fn object_layer(&mut self, settings: &str) -> String {
        let order = ["index", "topdown"][self.rng.usize(..2)];
        let mut xml = format!(r#"<objectgroup {settings} draworder="{order}">"#);
        for _ in 0..30 {
            self.objects += 1;
            let id = self.objects;
            let rng = &mut self.rng;
            let tile = rng.usize(..10);
            let gid = (tile as u32 + 1) | rng.u32(..4) << 30;
            let scale = rng.u32(1..3);
            let [width, height] =
                [[16, 12], [10, 26], [30, 8]][tile.saturating_sub(7)].map(|side| side * scale);
            let [x, y, rotation, visible] =
                [rng.i32(0..150), rng.i32(0..40) * 3, 90 * rng.i32(0..4), rng.i32(0..9).min(1)];
            write!(xml, r#"<object id="{id}" gid="{gid}" x="{x}" y="{y}" width="{width}" height="{height}" rotation="{rotation}" visible="{visible}"/>"#).unwrap();
        }
        xml + "</objectgroup>"
    }
}

fn tiled(project: &Project, program: &str, arguments: &[&str]) {
    let run = Run::of(project.command(program, arguments).env("QT_QPA_PLATFORM", "offscreen"));
    assert_eq!(run.code, 0, "{}", run.stderr);
}

/// The share of pixels that differ by more than 4 codes, once they are multiplied by their alpha.
fn share_that_differs(project: &Project, margins: [i32; 4], milliseconds: u32) -> f64 {
    let time = milliseconds.to_string();
    tiled(
        project,
        "tmxrasterizer",
        &["--no-smoothing", "--advance-animations", &time, "m.tmx", "tiled.png"],
    );
    let theirs = image::open(project.path("tiled.png")).unwrap().into_rgba8();
    let world = project.world("w");
    let mut bounds = world.levels().unwrap()[0].bounds;
    let grid = world.layers().unwrap()[0].tile_layer().unwrap().grid;
    if grid.orientation == Orientation::Isometric {
        // Tiled frames an infinite isometric map by its top alone, even if that cuts tiles off.
        let left = bounds.min_y * grid.cell_size[0] / grid.cell_size[1];
        bounds = bounds.moved_by([left - bounds.min_x, 0.0]);
    }
    let [left, top] = [bounds.min_x - f64::from(margins[0]), bounds.min_y - f64::from(margins[1])];
    let [right, bottom] =
        [bounds.max_x + f64::from(margins[2]), bounds.max_y + f64::from(margins[3])];
    let seconds = f64::from(milliseconds) / 1000.0;
    let ours = render(
        project,
        &format!("w --filter nearest --seconds {seconds} --box {left},{top},{right},{bottom}"),
    );
    assert_eq!(ours.dimensions(), theirs.dimensions());
    let weighted = |pixel: &Rgba<u8>, part: usize| {
        i32::from(pixel[part]) * if part < 3 { pixel[3].into() } else { 255 }
    };
    let differs = |(a, b): &(&Rgba<u8>, &Rgba<u8>)| {
        (0..4).any(|part| (weighted(a, part) - weighted(b, part)).abs() > 4 * 255)
    };
    ours.pixels().zip(theirs.pixels()).filter(differs).count() as f64 / ours.pixels().len() as f64
}

#[test]
#[ignore = "needs Tiled"]
fn random_maps_look_as_tiled_draws_them() {
    let project = project(&mut Rng::with_seed(2));
    let mut failures = Vec::new();
    for seed in 0..48 {
        let (map, margins) = RandomMap::write(seed);
        project.write("m.tmx", map);
        // Every third map is read from the JSON that Tiled makes of it.
        let file = if seed % 3 == 0 { "m.json" } else { "m.tmx" };
        if seed % 3 == 0 {
            tiled(&project, "tiled", &["--export-map", "json", "m.tmx", file]);
        }
        place(&project, file, "[atlas.main]\nrotate = true");
        project.build();
        let share = share_that_differs(&project, margins, [50, 250][seed as usize / 2 % 2]);
        if share > 0.001 {
            failures.push((seed, share));
        }
    }
    assert_eq!(failures, []);
}

#[test]
#[ignore = "needs Tiled"]
fn hexagons_turn_as_in_tiled() {
    let project = Project::new("[world.w]\nplacements = 'm.tmx'");
    let color = |x, y| {
        Rgba(
            [[200, 0, 0, 255], [0, 200, 0, 255], [0, 0, 200, 255]]
                [usize::from(x > 80) + usize::from(x > 80 && y > 60)],
        )
    };
    project.paint("t.png", &RgbaImage::from_fn(160, 160, color));
    let gids = Vec::from_iter((0..16).flat_map(|flags| [1 | flags << 28, 0]));
    let hexagonal = r#""hexagonal" staggeraxis="y" staggerindex="odd" hexsidelength="80""#;
    project.write("m.tmx", tile_map(160, 8, &gids).replace(r#""orthogonal""#, hexagonal));
    project.build();
    let share = share_that_differs(&project, [0; 4], 0);
    assert!(share < 0.005, "{share}");
}
