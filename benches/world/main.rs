//! Worlds beside their peers. Name some parts to run only those.
//!
//!     cargo bench --bench world -- queries saves scale

#[path = "../build/generate.rs"]
#[expect(dead_code, reason = "only the small sprites are used here")]
mod generate;
mod queries;
mod saves;
mod scale;
mod sqlite;
#[path = "../support/mod.rs"]
mod support;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use assetc::build::{Options, build};
use assetc::index::Index;
use assetc::world::Rect;
use generate::PLAIN_RULE;
use support::{Result, measure, median, timed};

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in
        [("queries", queries::run as fn() -> _), ("saves", saves::run), ("scale", scale::run)]
    {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            run()?;
        }
    }
    Ok(())
}

/// The folder of a project with this many millions of objects, which is kept between runs.
fn project(millions: usize) -> Result<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("world-{millions}-million"));
    if !folder.join("assets.toml").exists() {
        generate_world(&folder, millions * 1_000_000)?;
    }
    Ok(folder)
}

/// Objects in clusters of a thousand, in ten files.
fn generate_world(folder: &Path, count: usize) -> Result<()> {
    generate::many(folder, 20)?;
    let (mut rng, side) = (fastrand::Rng::with_seed(1), 200 * count.isqrt() as i64);
    for file in 0..10 {
        let (mut csv, mut centre) = ("sprite,x,y\n".to_owned(), [0, 0]);
        for row in 0..count / 10 {
            if row % 1000 == 0 {
                centre = [rng.i64(0..side), rng.i64(0..side)];
            }
            let [x, y] = centre.map(|centre| centre + rng.i64(-1500..1500) + rng.i64(-1500..1500));
            writeln!(csv, "000/s{:06}x,{x},{y}", rng.usize(..20))?;
        }
        fs::write(folder.join(format!("part{file}.csv")), csv)?;
    }
    Ok(fs::write(
        folder.join("assets.toml"),
        format!(
            "[project]\ncache_size = '20 GiB'\n{PLAIN_RULE}\n[world.big]\nplacements = '*.csv'\n"
        ),
    )?)
}

/// Builds a project with some more lines in its manifest, and returns its world file.
fn built(project: &Path, name: &str, more: &str) -> Result<PathBuf> {
    let (manifest, out) = (project.join(format!("{name}.toml")), project.join(name));
    fs::write(&manifest, fs::read_to_string(project.join("assets.toml"))? + more)?;
    let mut options = Options::new(manifest);
    options.out = Some(out.clone());
    build(&options, &|_| {}).diagnostics.into_iter().try_for_each(Err)?;
    Ok(out.join(&Index::open(&out)?.worlds["big"].file))
}

/// Views of 16 by 9 around some points, of the size that has `hits` in it on average.
fn views(points: &[[f64; 2]], hits: usize, count: impl Fn(Rect) -> usize) -> Vec<Rect> {
    let view = |[x, y]: [f64; 2], unit: f64| {
        Rect::new(x - 16.0 * unit, y - 9.0 * unit, x + 16.0 * unit, y + 9.0 * unit)
    };
    let (sample, mut units) = (&points[..points.len().min(2000)], 0.0..1024.0);
    for _ in 0..16 {
        let unit = f64::midpoint(units.start, units.end);
        match sample.iter().map(|&point| count(view(point, unit))).sum::<usize>()
            < hits * sample.len()
        {
            true => units.start = unit,
            false => units.end = unit,
        }
    }
    points.iter().map(|&point| view(point, units.end)).collect()
}

type Search<'a, T> = &'a dyn Fn(T) -> usize;

/// For each search, its mean microseconds in the median of five rounds, and its mean hits. They take
/// turns, so that a change in the machine's speed falls on all.
fn race<T: Copy, const N: usize>(inputs: &[T], searches: [Search<'_, T>; N]) -> [(f64, f64); N] {
    let mut rounds = [(); N].map(|()| Vec::new());
    let mut hits = [0; N];
    for _ in 0..5 {
        for (number, search) in searches.iter().enumerate() {
            let began = Instant::now();
            hits[number] = inputs.iter().map(|&input| search(input)).sum();
            rounds[number].push(began.elapsed().as_secs_f64() * 1e6);
        }
    }
    let mean = |total: f64| total / inputs.len() as f64;
    std::array::from_fn(|number| (mean(median(&mut rounds[number])), mean(hits[number] as f64)))
}
