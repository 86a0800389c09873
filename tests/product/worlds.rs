//! Searching worlds, against brute force and rstar.

use std::collections::BTreeSet;
use std::fmt::Write;

use assetc::world::{Error, Rect, World};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::placements::project;
use crate::support::*;

fn found(world: &World, area: Rect) -> Vec<u64> {
    let mut ids: Vec<_> = world.query(area).map(|object| object.unwrap().id()).collect();
    assert_eq!(world.query(area).total().unwrap(), ids.len());
    ids.sort_unstable();
    ids
}

#[test]
fn searches_agree_with_brute_force_and_with_rstar() {
    for (seed, count) in (0..).zip([0, 1, 15, 16, 17, 256, 257, 4097, 20_000]) {
        let mut rng = fastrand::Rng::with_seed(seed);
        // Whole numbers in a small space, so that many boxes touch, tie, or have no size.
        let (mut csv, mut boxes) = ("id,sprite,x,y,width,height\n".to_owned(), Vec::new());
        for id in 0..count {
            let far = if rng.u16(..500) == 0 { [1e12, -1e15 + 500.0][rng.usize(..2)] } else { 0.0 };
            let (x, y) = (far + f64::from(rng.i32(-400..400)), f64::from(rng.i32(-400..400)));
            let [width, height] = [(); 2].map(|()| {
                f64::from([0, rng.u32(..20), rng.u32(..20), rng.u32(..300)][rng.usize(..4)])
            });
            let (row, edges) = match rng.bool() {
                true => (format!("box,{x},{y}"), [x - 20.0, y - 20.0, x + 20.0, y]),
                false => (format!(",{x},{y},{width},{height}"), [x, y, x + width, y + height]),
            };
            writeln!(csv, "{},{row}", 3 * id).unwrap();
            boxes.push((3 * id, edges));
        }
        let project = project("", &csv);
        project.build();
        let world = project.world("w");
        world.verify().unwrap();
        let peer = RTree::bulk_load(
            boxes
                .iter()
                .map(|&(id, e)| {
                    GeomWithData::new(Rectangle::from_corners([e[0], e[1]], [e[2], e[3]]), id)
                })
                .collect(),
        );

        assert_eq!(found(&world, Rect::EVERYWHERE).len(), boxes.len());
        for _ in 0..150 {
            let [x, y] = [(); 2].map(|()| f64::from(rng.i32(-900..900)) / 2.0);
            let [right, bottom] = [x, y]
                .map(|start| start + f64::from([0, rng.u32(..40), rng.u32(..900)][rng.usize(..3)]));
            let meeting = boxes
                .iter()
                .filter(|(_, e)| e[0] <= right && e[1] <= bottom && e[2] >= x && e[3] >= y);
            let expected: Vec<_> = meeting.map(|(id, _)| *id).collect();
            assert_eq!(found(&world, Rect::new(x, y, right, bottom)), expected);
            assert_eq!(
                peer.locate_in_envelope_intersecting(AABB::from_corners([x, y], [right, bottom]))
                    .count(),
                expected.len()
            );

            let gap = |e: &[f64; 4]| {
                [x - x.clamp(e[0], e[2]), y - y.clamp(e[1], e[3])]
                    .map(|d| d * d)
                    .iter()
                    .sum::<f64>()
                    .sqrt()
            };
            let radius = right - x;
            let near = boxes.iter().filter(|(_, edges)| gap(edges) <= radius).map(|(id, _)| *id);
            let within: BTreeSet<_> =
                world.within(x, y, radius).map(|hit| hit.unwrap().id()).collect();
            assert!(near.eq(within.iter().copied()));
            assert_eq!(
                world.nearest(x, y).up_to(radius.min(30.0)).count(),
                world.within(x, y, radius.min(30.0)).count()
            );

            let mut expected: Vec<_> =
                boxes.iter().map(|(id, edges)| (gap(edges).to_bits(), *id)).collect();
            expected.sort_unstable();
            expected.truncate(25);
            let nearest: Vec<_> = world
                .nearest(x, y)
                .take(25)
                .map(|hit| hit.map(|(object, gap)| (gap.to_bits(), object.id())).unwrap())
                .collect();
            assert_eq!(nearest, expected);
            let peers = peer
                .nearest_neighbor_iter_with_distance_2([x, y])
                .take(25)
                .map(|(_, squared)| squared.sqrt().to_bits());
            assert!(peers.eq(nearest.iter().map(|(gap, _)| *gap)));

            let id = rng.u64(..=3 * count);
            let expected = boxes
                .iter()
                .find(|(other, _)| *other == id)
                .map(|(_, e)| Rect::new(e[0], e[1], e[2], e[3]));
            assert_eq!(world.get(id).unwrap().map(|object| object.bounds()), expected);
        }
    }
}

#[test]
fn a_turned_box_is_found_at_its_edge_and_not_a_hair_beyond() {
    let mut rng = fastrand::Rng::with_seed(1);
    let rows: String = (0..500)
        .map(|_| {
            format!(
                "box,{},{},{},{}\n",
                rng.f64() * 1e3,
                rng.f64() * 1e3,
                rng.f64() * 360.0,
                rng.f64()
            )
        })
        .collect();
    let project = project("", &format!("sprite,x,y,rotation,scale\n{rows}"));
    project.build();
    let world = project.world("w");
    for object in world.query(Rect::EVERYWHERE).map(Result::unwrap) {
        let Rect { min_x, max_y, .. } = object.bounds();
        let is_found = |x, y| found(&world, Rect::point(x, y)).contains(&object.id());
        assert!(
            is_found(min_x, max_y)
                && !is_found(min_x.next_down(), max_y)
                && !is_found(min_x, max_y.next_up())
        );
    }
}

#[test]
fn whole_numbers_are_exact_at_the_edge_of_the_range() {
    let project = project(
        "",
        "id,sprite,x,y,shape\n1,,999999999999999,-1000000000000000,point\n2,,1000000000000000,-1000000000000000,point\n3,box,-999999999999999,7",
    );
    project.build();
    assert_eq!(found(&project.world("w"), Rect::point(999_999_999_999_999.0, -1e15)), [1]);
    let row = project.run(&["world", "get", "w", "3"]).stdout;
    assert!(
        row.contains("\n3,box,-999999999999999,7,-1000000000000019,-13,-999999999999979,7,"),
        "{row}"
    );
}

#[test]
fn a_query_on_a_million_objects_touches_only_the_blocks_that_it_needs() {
    let mut csv = "sprite,x,y\n".to_owned();
    (0..1_000_000).for_each(|n| writeln!(csv, "box,{},{}", n % 1000 * 50, n / 1000 * 50).unwrap());
    let project = project("", &csv);
    project.build();
    let world = project.world("w");
    assert_eq!((world.len(), world.blocks_touched()), (1_000_000, 1));
    assert!(world.file_size() < 40_000_000);
    let area = Rect::new(20_000.0, 30_000.0, 20_450.0, 30_450.0);
    let expected = found(&world, area);
    assert!(
        expected.len() == 100 && world.blocks_touched() <= 24,
        "{} blocks",
        world.blocks_touched()
    );

    // Under a limit the same blocks are let go of and read again, and the answers stay.
    let mut limited = project.world("w");
    limited.limit_memory(4 << 20);
    assert_eq!(limited.query(Rect::EVERYWHERE).flatten().count(), 1_000_000);
    assert!(found(&limited, area) == expected && limited.blocks_touched() < 1024);

    // The count is no mere claim: with any one stretch of 1% spoilt, few queries can tell.
    let file = project.read(project.world_path("w"));
    let (mut copy, stretch) = (file.clone(), file.len() / 100);
    let mut needed = 0;
    for start in (0..100).map(|part| part * stretch) {
        use std::io::{Seek, SeekFrom, Write};
        copy[start..start + stretch].fill(0xFF);
        if start == 0 {
            project.write("copy.world", &file);
        }
        let put = |bytes: &[u8]| {
            let mut out =
                std::fs::File::options().write(true).open(project.path("copy.world")).unwrap();
            out.seek(SeekFrom::Start(start as u64))
                .and_then(|_| out.write_all(&bytes[start..start + stretch]))
                .unwrap();
        };
        put(&copy);
        let hits = World::open(project.path("copy.world")).and_then(|world| {
            world.query(area).map(|hit| hit.map(|o| o.id())).collect::<Result<Vec<_>, _>>()
        });
        needed += usize::from(hits.inspect(|hits| assert_eq!(hits.len(), 100)).is_err());
        put(&file);
    }
    assert!((3..=12).contains(&needed), "{needed}");
}

fn small_world() -> (Project, Vec<u8>) {
    let rows: String = (0..300).map(|n| format!("box,{n},{},{n},a{n}\n", n * 7 % 100)).collect();
    let project = project("", &format!("sprite,x,y,rotation,note\n{rows}"));
    project.build();
    let bytes = project.read(project.world_path("w"));
    (project, bytes)
}

#[test]
fn verify_notices_any_changed_or_missing_byte() {
    let (project, bytes) = small_world();
    let verify = |bytes: &[u8]| {
        project.write("copy.world", bytes);
        World::open(project.path("copy.world")).and_then(|world| world.verify())
    };
    verify(&bytes).unwrap();
    for at in (0..300).chain((300..bytes.len()).step_by(97)).chain(bytes.len() - 40..bytes.len()) {
        let mut copy = bytes.clone();
        copy[at] ^= 0x10;
        assert!(verify(&copy).is_err() && verify(&bytes[..at]).is_err(), "byte {at}");
    }
    let mut newer = bytes;
    newer[8] = 3;
    assert!(matches!(verify(&newer), Err(Error::Newer(3))));
    assert_eq!(project.run(&["world", "verify", "copy.world"]).code, 1);
}

#[test]
fn nonsense_under_right_checksums_gives_errors_and_no_panic() {
    let ((project, bytes), mut rng) = (small_world(), fastrand::Rng::with_seed(1));
    let body = bytes.len() / 4100 * 4096;
    let used: Vec<_> = (0..body - 8).filter(|&at| bytes[at] != 0).collect();
    let mut refused = 0;
    for round in 0..600 {
        let mut copy = bytes.clone();
        let at = rng.usize(..used.len());
        let at = used[if round % 3 == 0 { at % 150 } else { at }];
        copy[at..at + rng.usize(1..8)].fill([0, 0x7F, 0xFF, rng.u8(..)][rng.usize(..4)]);
        let checksums: Vec<_> = copy[..body]
            .chunks(4096)
            .flat_map(|block| crc32fast::hash(block).to_le_bytes())
            .collect();
        copy[body..].copy_from_slice(&checksums);
        project.write("copy.world", copy);
        let Ok(world) = World::open(project.path("copy.world")) else { continue };
        let hits = world
            .query(Rect::new(20.0, 0.0, 250.0, 80.0))
            .chain(world.nearest(5.0, 5.0).map(|hit| hit.map(|(object, _)| object)));
        for object in hits.chain(world.get(1 << 62).transpose()).flatten() {
            std::hint::black_box((
                object.bounds(),
                object.sprite(),
                object.source(),
                object.details().is_ok(),
            ));
        }
        refused += usize::from(world.verify().is_err());
    }
    assert!(refused > 200, "{refused}");
}

#[test]
fn a_world_within_an_archive_is_searched_where_it_lies() {
    let (project, bytes) = small_world();
    let archive = [&b"odd"[..], &bytes, b"more"].concat();
    let world = World::from_bytes(&archive[3..3 + bytes.len()]).unwrap();
    world.verify().unwrap();
    let area = Rect::new(20.0, 0.0, 250.0, 80.0);
    assert!(
        found(&world, area).len() > 100 && found(&world, area) == found(&project.world("w"), area)
    );
    assert!(matches!(World::from_bytes(&archive[3..]), Err(Error::Malformed(_))));
    let endless = Rect::point(0.0, 0.0).grown(f64::INFINITY);
    assert_eq!(found(&World::from_bytes(bytes).unwrap(), endless).len(), 300);
}
