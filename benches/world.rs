//! Queries on a world file of a million objects, beside rstar on the same boxes in memory.
//!
//!     cargo bench --bench world

#[path = "build/generate.rs"]
#[expect(dead_code, reason = "only the world's generator is used here")]
mod generate;

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use assetc::build::{Options, build};
use assetc::index::Index;
use assetc::world::{Rect, World};
use generate::Result;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

const QUERIES: usize = 20_000;

fn main() -> Result<()> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("world-1m");
    generate::world(&folder, 1_000_000)?;
    let report = build(&Options::new(folder.join("assets.toml")), &|_| {});
    report.diagnostics.into_iter().try_for_each(Err)?;
    let file = folder.join("build").join(&Index::open(folder.join("build"))?.worlds["big"].file);
    let world = World::open(&file)?;

    let objects = world.query(Rect::EVERYWHERE).collect::<std::result::Result<Vec<_>, _>>()?;
    let corners = |rect: Rect| ([rect.min_x, rect.min_y], [rect.max_x, rect.max_y]);
    let entry = |object: &assetc::world::Object<'_>| {
        let (least, greatest) = corners(object.bounds());
        GeomWithData::new(Rectangle::from_corners(least, greatest), object.id())
    };
    let peer = RTree::bulk_load(objects.iter().map(entry).collect());
    let mut rng = fastrand::Rng::with_seed(2);
    let points: Vec<_> =
        (0..QUERIES).map(|_| objects[rng.usize(..objects.len())].position()).collect();

    println!("{} bytes for each object\n", world.file_size() / world.len() as u64);
    println!(
        "| Query | Hits | assetc | rstar | Blocks read of {} |\n|---|---:|---:|---:|---:|",
        world.file_size().div_ceil(4096)
    );
    let ids = |world: &World, area| {
        world.query(area).flatten().inspect(|object| _ = black_box(object.id())).count()
    };
    for reach in [130.0, 520.0, 2400.0] {
        let area = |[x, y]: [f64; 2]| Rect::new(x - reach, y - reach, x + reach, y + reach);
        compare(
            &format!("Box, {} across", 2.0 * reach),
            &file,
            &points,
            |world, point| ids(world, area(point)),
            |point| {
                let (least, greatest) = corners(area(point));
                peer.locate_in_envelope_intersecting(AABB::from_corners(least, greatest))
                    .inspect(|hit| _ = black_box(hit.data))
                    .count()
            },
        )?;
    }
    compare(
        "Nearest",
        &file,
        &points,
        |world, [x, y]| {
            world
                .nearest(x, y)
                .take(10)
                .flatten()
                .inspect(|(object, _)| _ = black_box(object.id()))
                .count()
        },
        |point| {
            peer.nearest_neighbor_iter(point)
                .take(10)
                .inspect(|hit| _ = black_box(hit.data))
                .count()
        },
    )
}

fn compare(
    name: &str,
    file: &Path,
    points: &[[f64; 2]],
    ours: impl Fn(&World, [f64; 2]) -> usize,
    peer: impl Fn([f64; 2]) -> usize,
) -> Result<()> {
    let best_of_five = |query: &dyn Fn([f64; 2]) -> usize| {
        let round = |_| {
            let began = Instant::now();
            let hits: usize = points.iter().map(|&point| query(point)).sum();
            (began.elapsed(), hits)
        };
        let (time, hits) = (0..5).map(round).min().unwrap_or_default();
        (time.as_secs_f64() * 1e6 / points.len() as f64, hits)
    };
    let world = World::open(file)?;
    let ((our_time, hits), (peer_time, peer_hits)) =
        (best_of_five(&|point| ours(&world, point)), best_of_five(&peer));
    assert_eq!(hits, peer_hits, "both must find the same");
    let mut blocks = 0;
    for &point in &points[..100] {
        let fresh = World::open(file)?;
        ours(&fresh, point);
        blocks += fresh.blocks_touched();
    }
    println!(
        "| {name} | {} | {our_time:.1} µs | {peer_time:.1} µs | {} |",
        hits / points.len(),
        blocks / 100
    );
    Ok(())
}
