//! The paths that only very large worlds take, made small.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use assetc_runtime::world::placement::Placement;
use assetc_runtime::world::{Shape, Value, World};

use super::*;

/// Returns the file, and how many scratch files it took.
fn write(placements: &[Placement<'_>], run_size: usize, partition_size: usize) -> (Vec<u8>, usize) {
    let frames = [("box".to_owned(), Rect::new(-4.0, -8.0, 4.0, 0.0))].into();
    let settings = Settings {
        previous_names: Default::default(),
        project: "p".into(),
        name: "w".into(),
        y_axis: YAxis::Down,
        frames,
        layers: Vec::new(),
    };
    let parts = Mutex::new(BTreeMap::new());
    let scratches = AtomicUsize::new(0);
    let put = |bytes: &[u8]| {
        let part: PartHash = blake3::hash(bytes).into();
        parts.lock().unwrap().insert(part, bytes.to_vec());
        Ok(part)
    };
    let scratch = || {
        scratches.fetch_add(1, Relaxed);
        tempfile::tempfile()
    };
    let mut writer = Writer::new(
        &settings,
        Workspace { run_size, partition_size, ..Workspace::new(&scratch, &put) },
    );
    for (number, placements) in placements.chunks(700).enumerate() {
        let mut batch = Batch::default();
        for (placement, line) in placements.iter().zip(number as u32 * 700..) {
            batch.push(placement.clone(), line).unwrap();
        }
        assert!(writer.add(0, "a.csv", &batch).is_ok());
    }
    let order = writer.finish().ok().unwrap();
    let file = order.iter().flat_map(|part| parts.lock().unwrap()[part].clone()).collect();
    (file, scratches.into_inner())
}

fn placements(count: u64, [width, height]: [i32; 2], long: &str) -> Vec<Placement<'_>> {
    let mut rng = fastrand::Rng::with_seed(count);
    let placement = |number| {
        let (x, y) = (rng.i32(-width..width).into(), rng.i32(-height..height).into());
        let mut placement = Placement { sprite: "box", x, y, ..Placement::default() };
        match rng.u8(..10) {
            0 => placement.id = Some(number),
            1 => (placement.x, placement.y) = (0.0, 0.0),
            2 => placement.rotation = Some(rng.f64() * 360.0),
            3 => placement.details.properties.push(("n", Value::Int(number as i64))),
            4 => {
                (placement.sprite, placement.shape) = ("", Some(Shape::Polyline));
                placement.details.points = vec![[0.0, 0.0], [rng.f64() * 50.0, -9.0]];
            }
            _ if number % 2000 == 7 => (placement.x, placement.details.name) = (1e12, long),
            _ => {}
        }
        placement
    };
    (0..count).map(placement).collect()
}

fn contents(world: &World<'_>) -> Vec<String> {
    let describe = |object: assetc_runtime::world::Object<'_>| {
        assert_eq!(world.get(object.id()).unwrap().unwrap().bounds(), object.bounds());
        format!("{object:?} {:?} {:?}", object.bounds(), object.details().unwrap())
    };
    let mut all: Vec<_> = world.query(Rect::EVERYWHERE).map(Result::unwrap).map(describe).collect();
    all.sort();
    all
}

#[test]
fn sorting_on_disk_and_the_order_of_rows_change_no_byte() {
    let long = "n".repeat(300_000);
    let mut placements = placements(9000, [3000, 3000], &long);
    // A single partition has no need to sort its ids a second time.
    for (partition_size, min_scratches) in [(256, 2), (1 << 20, 1)] {
        let (in_memory, scratches) = write(&placements, 1 << 30, partition_size);
        assert_eq!(scratches, 0);
        placements.reverse();
        let (on_disk, scratches) = write(&placements, 10_000, partition_size);
        assert!(on_disk == in_memory);
        assert!(scratches >= min_scratches, "{scratches}");
    }
}

#[test]
fn a_world_of_many_partitions_holds_the_same_objects_in_as_good_a_tree() {
    for (count, size) in [
        (256, [99, 99]),
        (257, [99, 99]),
        (20_480, [3000, 3000]),
        (20_000, [90_000, 100]),
        (20_000, [100, 90_000]),
    ] {
        let placements = placements(count, size, "far");
        let [whole, partitioned] = [1 << 20, 256].map(|partition_size| {
            let world = World::from_bytes(write(&placements, 50_000, partition_size).0).unwrap();
            world.verify().unwrap();
            // The leaves that queries must open.
            let mut leaves = 0;
            for Placement { x, y, .. } in placements.iter().step_by(20) {
                world.clusters(Rect::point(*x, *y).grown(60.0), 0.0, |_, _| leaves += 1).unwrap();
            }
            (contents(&world), leaves)
        });
        assert!(whole.0.len() == count as usize && whole.0 == partitioned.0);
        assert!(
            partitioned.1 * 100 <= whole.1 * 115,
            "{size:?}: {} against {}",
            partitioned.1,
            whole.1
        );
    }
}
