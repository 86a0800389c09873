//! Whole runs of the program on up to 100 million objects. It needs GNU time, and 30 GB of disk.

use std::fs;

use assetc::index::Index;
use assetc::world::World;

use crate::{Result, measure, median, project, timed};

pub fn run() -> Result<()> {
    println!(
        "\n| Objects | Cold build | For each million | Peak memory | Bytes each | Opening | Process: a view | Counting a quarter | Printing a tenth |"
    );
    println!("|---:|---:|---:|---:|---:|---:|---:|---:|---:|");
    for millions in [1, 10, 100] {
        let project = project(millions)?;
        let [out, cache] = ["build", "cold-cache"].map(|name| project.join(name));
        let _ = [&out, &cache].map(fs::remove_dir_all);
        let (seconds, peak) = measure(&project, &["build", "--cache", "cold-cache"])?;
        fs::remove_dir_all(cache)?;

        let file = out.join(&Index::open(&out)?.worlds["big"].file);
        let mut opens: Vec<_> = (0..1001).map(|_| timed(|| World::open(&file)).1).collect();
        let world = World::open(&file)?;
        let side = world.bounds().ok_or("the world has objects")?.max_x;
        let [x, y] = world
            .nearest(side / 2.0, side / 2.0)
            .next()
            .ok_or("the world has objects")??
            .0
            .position();
        let query = |area: [f64; 4], more: &[&str]| {
            let area = area.map(|edge| edge.to_string()).join(",");
            measure(&project, &[&["world", "query", "big", "--box", &area], more].concat())
                .map(|(_, peak)| peak)
        };
        println!(
            "| {millions} million | {seconds:.1} s | {:.2} s | {peak:.0} MiB | {:.1} | {:.0} µs | {:.0} MiB | {:.0} MiB | {:.0} MiB |",
            seconds / millions as f64,
            world.file_size() as f64 / world.len() as f64,
            median(&mut opens),
            query([x - 960.0, y - 540.0, x + 960.0, y + 540.0], &[])?,
            query([0.25, 0.25, 0.75, 0.75].map(|share| share * side), &["--count"])?,
            query([0.0, 0.4, 1.0, 0.5].map(|share| share * side), &[])?,
        );
    }
    Ok(())
}
