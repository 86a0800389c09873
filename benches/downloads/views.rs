//! A million objects in 36 regions: the worst view, and what a view budget adds to the build.

use std::fmt::Write;
use std::fs;

use image::RgbaImage;

use crate::project::Project;
use crate::support::{Result, measure, median};

const MANIFEST: &str =
    "[[sprites]]\ncolor = 'art/{id}.png'\n[world.w]\nplacements = 'w.csv'\n[atlas.main]\n";
const REGION: f64 = 4000.0;

fn generate(project: &Project) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    fs::create_dir(project.path("art"))?;
    let mut names = Vec::new();
    for _ in 0..37 * 40 {
        let name = String::from_iter((0..10).map(|_| rng.lowercase()));
        let mut picture = RgbaImage::new(rng.u32(24..72), rng.u32(24..72));
        rng.fill(&mut picture);
        picture.save(project.path(&format!("art/{name}.png")))?;
        names.push(name);
    }
    // Each region has 40 sprites of its own, and a quarter of its objects show the last 40.
    let mut csv = "sprite,x,y\n".to_owned();
    for object in 0..1_000_000 {
        let region = rng.usize(0..36);
        let name = &names[40 * if object % 4 == 0 { 36 } else { region } + rng.usize(0..40)];
        let [x, y] = [region % 6, region / 6].map(|at| (at as f64 + rng.f64()) * REGION);
        writeln!(csv, "{name},{x:.1},{y:.1}")?;
    }
    Ok(fs::write(project.path("w.csv"), csv)?)
}

pub fn run() -> Result<()> {
    let project = Project::new(&format!("{MANIFEST}group = 'world'"))?;
    generate(&project)?;
    let report: serde_json::Value =
        serde_json::from_slice(&project.assetc(&["report", "--json"])?)?;
    let worst = &report["worlds"][0]["worst_view"];
    let pages = worst["pages"].as_array().map_or(0, Vec::len);
    let share = worst["gpu_bytes"].as_f64().zip(report["gpu_bytes"].as_f64());
    let share = share.map_or(0.0, |(view, all)| 100.0 * view / all);
    println!(
        "The worst view needs {pages} of {} pages, and {share:.1}% of their memory",
        report["atlases"][0]["pages"]
    );

    let budget = format!(
        "[profile.default.budget]\nview = {{ size = [1920, 1080], pages = {pages}, gpu_memory = {} }}",
        worst["gpu_bytes"]
    );
    let cases = [
        ("By size alone", String::new()),
        ("By use", "group = 'world'".to_owned()),
        ("By use, with the tightest budget that passes", format!("group = 'world'\n{budget}")),
    ];
    let mut seconds = [const { Vec::new() }; 3];
    for _ in 0..7 {
        for ((_, settings), seconds) in cases.iter().zip(&mut seconds) {
            fs::write(project.path("assets.toml"), format!("{MANIFEST}{settings}"))?;
            seconds.push(measure(&project.path(""), &["build", "--no-cache"])?.0);
        }
    }
    for ((name, _), seconds) in cases.iter().zip(&mut seconds) {
        println!("| {name} | {:.2} s |", median(seconds));
    }
    Ok(())
}
