//! Writes the example's world: mining camps in a rocky basin, joined by lit roads, on painted ground.
//!
//!     cargo run --example lay_out_outpost

mod map;
mod tileset;

use std::f64::consts::TAU;
use std::fmt::Write;

use fastrand::Rng;

type Point = [f64; 2];

const CAMPS: [(&str, Point); 7] = [
    ("Landing", [0.0, 0.0]),
    ("Blue Vein", [-1750.0, -650.0]),
    ("Deepwell", [1700.0, -800.0]),
    ("Rustwater", [-1500.0, 1000.0]),
    ("Long Haul", [1850.0, 850.0]),
    ("Northgate", [-100.0, -1500.0]),
    ("Last Chance", [250.0, 1500.0]),
];
const ROADS: [[usize; 2]; 7] = [[0, 1], [0, 2], [0, 3], [0, 4], [1, 5], [5, 2], [4, 6]];
/// Half the width and half the height of a camp, and of the basin.
const CAMP: Point = [560.0, 340.0];
const BASIN: Point = [3000.0, 2150.0];
/// The centre and the radii of each lake.
const LAKES: [[Point; 2]; 3] = [
    [[120.0, -690.0], [540.0, 210.0]],
    [[130.0, 740.0], [470.0, 230.0]],
    [[2330.0, 20.0], [330.0, 270.0]],
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rng = Rng::with_seed(7);
    let roads: Vec<_> = ROADS.iter().map(|&[from, to]| road(CAMPS[from].1, CAMPS[to].1)).collect();
    let files = [
        ("world/camps.csv", camps(&mut rng)?),
        ("world/roads.csv", lit_roads(&roads)?),
        ("world/rocks.csv", rocks(&roads, &mut rng)?),
        ("world/ground.tmx", map::write(&roads, &mut rng)?),
        ("tiles/terrain.tsx", tileset::write()?),
    ];
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/outpost");
    for (name, text) in files {
        std::fs::write(folder.join(name), text)?;
    }
    for (suffix, picture) in tileset::paint() {
        let mut png = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut png, image::ImageFormat::Png)?;
        let png = oxipng::optimize_from_memory(png.get_ref(), &oxipng::Options::default())?;
        std::fs::write(folder.join(format!("tiles/terrain{suffix}.png")), png)?;
    }
    Ok(())
}

/// Whether a point is in a lake, or within this margin of one.
fn is_in_lake([x, y]: Point, margin: f64) -> bool {
    LAKES.iter().any(|[centre, radii]| {
        let across = (x - centre[0]) / (radii[0] + margin);
        let down = (y - centre[1]) / (radii[1] + margin);
        let angle = libm::atan2(down, across) + centre[1];
        libm::hypot(across, down)
            < 1.0 + 0.13 * libm::sin(3.0 * angle) + 0.08 * libm::sin(5.0 * angle)
    })
}

fn camps(rng: &mut Rng) -> Result<String, std::fmt::Error> {
    let mut csv = "id,sprite,x,y,flip_x,name,width,height,camp,contents,litres:float\n".to_owned();
    for (number, (camp, [left, top])) in CAMPS.into_iter().enumerate() {
        let id = 100 * (number + 1);
        let [half_width, half_height] = CAMP;
        let (x, y) = (left - half_width, top - half_height);
        let (width, height) = (2.0 * half_width, 2.0 * half_height);
        writeln!(csv, "{id},,{x},{y},,{camp},{width},{height},,,")?;

        // A street runs through the middle, with the works to its north and the stores to its south.
        let side = if rng.bool() { 1.0 } else { -1.0 };
        let mut put = |sprite: &str, x: i32, y: i32, contents: &str, litres: &str| {
            let x = left + side * f64::from(x);
            let y = top + f64::from(y);
            let flip = if side < 0.0 { "true" } else { "" };
            writeln!(csv, ",{sprite},{x},{y},{flip},,,,{camp},{contents},{litres}")
        };
        for rig in 0..rng.i32(1..=2) {
            put("rig", -440 + rig * 190, -110, "", "")?;
            put("console", -356 + rig * 190, -84, "", "")?;
        }
        for [column, row] in grid(rng.i32(2..=3), 3) {
            let litres = rng.u32(4..80) * 50;
            put("tank", 190 + column * 112, -240 + row * 74, "brine", &litres.to_string())?;
        }
        for row in 0..3 {
            put("sphere", 512, -240 + row * 74, "gas", "900")?;
        }
        for fan in 0..4 {
            put("fan", -80 + fan * 54, 118, "", "")?;
        }
        for [stack, row] in grid(8, 2) {
            for height in 0..rng.i32(0..=3) {
                let contents = ["ore", "tools", "rations"][rng.usize(..3)];
                put("crate", -510 + stack * 44, 190 + row * 130 - height * 39, contents, "")?;
            }
        }
        for [column, row] in grid(9, 5).filter(|[column, row]| *column != 4 && column + row < 11) {
            put("barrel", 190 + column * 35 + row % 2 * 14, 150 + row * 36, "fuel", "200")?;
        }
        for [lamp, kerb] in grid(6, 2) {
            put("lamp", -500 + lamp * 200, -44 + kerb * 112, "", "")?;
        }
    }
    Ok(csv)
}

fn grid(columns: i32, rows: i32) -> impl Iterator<Item = [i32; 2]> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| [column, row]))
}

/// Leaves one camp's street and bends round to join the other's.
fn road(from: Point, to: Point) -> Vec<Point> {
    let gate = (to[0] - from[0]).signum() * CAMP[0];
    let (start, end) = (from[0] + gate, to[0] - gate);
    let bend = (0..=24).map(|step| {
        let t = f64::from(step) / 24.0;
        [
            (start + (end - start) * t).round(),
            (from[1] + (to[1] - from[1]) * t * t * (3.0 - 2.0 * t)).round(),
        ]
    });
    [from].into_iter().chain(bend).chain([to]).collect()
}

fn lit_roads(roads: &[Vec<Point>]) -> Result<String, std::fmt::Error> {
    let mut csv = "sprite,x,y,flip_x,layer,shape,points\n".to_owned();
    for road in roads {
        let points: Vec<_> = road.as_flattened().iter().map(f64::to_string).collect();
        writeln!(csv, ",0,0,,roads,polyline,{}", points.join(" "))?;
        for (pair, side) in road[5..23].windows(2).step_by(3).zip([1.0, -1.0].into_iter().cycle()) {
            let [dx, dy] =
                [0, 1].map(|axis| (pair[1][axis] - pair[0][axis]) / distance(pair[0], pair[1]));
            let (x, y) = (pair[0][0] - side * dy * 56.0, pair[0][1] + side * dx * 56.0);
            writeln!(csv, "lamp,{x:.0},{y:.0},{},,,", x > pair[0][0])?;
        }
    }
    Ok(csv)
}

/// A ridge all round the basin, outcrops within it, and loose stones.
fn rocks(roads: &[Vec<Point>], rng: &mut Rng) -> Result<String, std::fmt::Error> {
    let mut csv = "sprite,x,y,scale,rotation,flip_x,ore:int\n".to_owned();
    let on_rim = |angle: f64, reach: f64| {
        let reach = reach * (1.0 + 0.05 * libm::sin(5.0 * angle) + 0.03 * libm::sin(11.0 * angle));
        [BASIN[0] * reach * libm::cos(angle), BASIN[1] * reach * libm::sin(angle)]
    };
    let outcrops: Vec<_> =
        (0..34).map(|_| on_rim(rng.f64() * TAU, 0.25 + rng.f64() * 0.6)).collect();
    for number in 0..3300 {
        let angle = rng.f64() * TAU;
        let spread = rng.f64() - rng.f64();
        let ([x, y], size) = match number % 10 {
            0..=5 => (on_rim(angle, 1.0 + 0.11 * spread), 2.4 - 1.7 * spread.abs()),
            6..=8 => {
                let [x, y] = outcrops[rng.usize(..outcrops.len())];
                (
                    [x + 240.0 * spread * libm::cos(angle), y + 130.0 * spread * libm::sin(angle)],
                    1.4 - spread.abs(),
                )
            }
            _ => (on_rim(angle, rng.f64().sqrt() * 0.9), 0.5),
        };
        let in_camp = CAMPS.iter().any(|(_, [cx, cy])| {
            (x - cx).abs() < CAMP[0] + 60.0 && (y - cy).abs() < CAMP[1] + 70.0
        });
        let is_dry = !is_in_lake([x, y], 40.0);
        if !in_camp
            && is_dry
            && roads.iter().flatten().all(|&point| distance(point, [x, y]) > 130.0)
        {
            let scale = size * (0.8 + 0.4 * rng.f64());
            let tilt = rng.i32(-6..=6);
            writeln!(
                csv,
                "rock,{x:.0},{y:.0},{scale:.2},{tilt},{},{:.0}",
                u8::from(rng.bool()),
                scale * 20.0
            )?;
        }
    }
    Ok(csv)
}

fn distance(a: Point, b: Point) -> f64 {
    libm::hypot(a[0] - b[0], a[1] - b[1])
}
