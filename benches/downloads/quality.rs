//! What each lossy setting does to the example's colour and normals.

use std::fs;
use std::path::Path;

use assetc::index::{Index, Page};

use crate::project::{Project, psnr, sprite_texels};
use crate::support::Result;

const SETTINGS: [&str; 9] = [
    "format = 'png'",
    "format = 'webp', quality = 85",
    "format = 'webp', quality = 95",
    "colors = 256",
    "format = 'ktx2', codec = 'basis'",
    "format = 'ktx2', codec = 'basis', quality = 80",
    "format = 'ktx2', codec = 'bc7', zstd = true",
    "format = 'ktx2', codec = 'etc2', zstd = true",
    "format = 'ktx2', codec = 'astc', zstd = true",
];

pub fn run() -> Result<()> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut manifest = fs::read_to_string(repository.join("assets.toml"))? + "\n[profile]\n";
    for (number, settings) in SETTINGS.iter().enumerate() {
        manifest += &format!("p{number} = {{ effort = 'best', {settings} }}\n");
    }
    let project = Project::new(&manifest)?;
    project.copy_in(&repository.join("examples/outpost"), "examples/outpost")?;
    println!("| Settings | Colour | PSNR | All pages | Normals, mean error | 99th percentile |");
    println!("|---|---:|---:|---:|---:|---:|");
    for (number, settings) in SETTINGS.iter().enumerate() {
        row(settings, &project.build("p0")?, &project.build(&format!("p{number}"))?)?;
    }

    // JPEG needs an opaque standalone picture, so it gets a view of the example's world.
    let line = "world render overworld --out out-p0 --box -400,-300,400,300 --background 000000";
    project.assetc(&Vec::from_iter(line.split(' ').chain(["--to", "view.png"])))?;
    let rule =
        "[[sprites]]\ncolor = 'view.png'\nstandalone = true\n[profile.jpeg]\nformat = 'jpeg'";
    fs::write(project.path("assets.toml"), rule)?;
    let lossless = project.build("release")?;
    row("a view, format = 'png'", &lossless, &lossless)?;
    row("a view, format = 'jpeg'", &lossless, &project.build("jpeg")?)
}

fn row(settings: &str, lossless: &Index, index: &Index) -> Result<()> {
    let color = |index: &Index| sprite_texels(index, |page| Some(index.path(&page.color)));
    let normals = |index: &Index| {
        let file = |page: &Page| {
            page.material.as_ref().or(page.normal.as_ref()).map(|file| index.path(file))
        };
        sprite_texels(index, file)
    };
    let truth = Vec::from_iter(color(lossless)?.into_iter().flatten());
    let psnr = psnr(truth.iter().copied().zip(color(index)?.into_iter().flatten()));

    let mut angles = vec![0.0];
    for ((a, b), color) in normals(lossless)?.into_iter().zip(normals(index)?).zip(&truth) {
        if let (Some(a), Some(b), 1..) = (a, b, color[3]) {
            angles.push(degrees(a, b));
        }
    }
    angles.sort_by(f64::total_cmp);
    let mean = angles.iter().sum::<f64>() / angles.len() as f64;
    let mut color_bytes = 0;
    for page in index.pages() {
        color_bytes += index.path(&page.color).metadata()?.len();
    }
    let bytes: u64 = index.pages().map(|page| page.bytes).sum();
    println!(
        "| `{settings}` | {} kB | {psnr:.1} dB | {} kB | {mean:.2}° | {:.1}° |",
        color_bytes / 1000,
        bytes / 1000,
        angles[angles.len() * 99 / 100]
    );
    Ok(())
}

/// The angle between two normals that have x in red and y in green.
fn degrees(a: [u8; 4], b: [u8; 4]) -> f64 {
    let [a, b] = [a, b].map(|texel| {
        let [x, y] = [texel[0], texel[1]].map(|code| f64::from(code) / 127.5 - 1.0);
        let z = (1.0 - x * x - y * y).max(0.0).sqrt();
        [x, y, z].map(|part| part / (x * x + y * y + z * z).sqrt())
    });
    let distance = a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt();
    2.0 * libm::asin(distance / 2.0).to_degrees()
}
