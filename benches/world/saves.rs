//! A save with a million changes: opening it, loading regions from it, and moving objects each frame.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use assetc::world::{Rect, Save, View, World};

use crate::sqlite::RStarTree;
use crate::{Result, built, median, project, race, timed, views};

const MOVERS: usize = 10_000;
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const FRAMES: u32 = 30 * 60;
const FRAMES_TO_A_COMMIT: u32 = 5 * 60;

pub fn run() -> Result<()> {
    let project = project(1)?;
    let (file, path) = (built(&project, "plain", "")?, project.join("bench.save"));
    let _ = fs::remove_file(&path);
    let open = |file: &Path| -> Result<_> { Ok(Save::open(&path, World::open(file)?, None)?) };

    let (mut save, mut rng) = (open(&file)?, fastrand::Rng::with_seed(3));
    let mut objects: Vec<_> = save
        .query(Rect::EVERYWHERE)
        .flatten()
        .map(|object| (object.id(), object.position()))
        .collect();
    let neighbours = objects[..MOVERS].to_vec();
    rng.shuffle(&mut objects);
    let began = Instant::now();
    for objects in objects.chunks_mut(100_000) {
        for (id, position) in objects {
            *position = position.map(|at| at + f64::from(rng.i32(-500..500)));
            save.move_to(*id, position[0], position[1])?;
        }
        save.commit()?;
    }
    println!("\nA million objects moved, in ten commits: {:.1?}", began.elapsed());
    drop(save);
    let mut opens: Vec<_> = (0..21).map(|_| timed(|| open(&file)).1).collect();
    println!(
        "The save takes {} MB, and opens in {:.0} µs",
        fs::metadata(&path)?.len() / 1_000_000,
        median(&mut opens)
    );

    let mut save = open(&file)?;
    regions(&save, &objects, &project.join("moved.sqlite"))?;
    println!(
        "\n| 10,000 objects that | Median frame | 99th percentile | Worst | First | Frames over 16.7 ms | Longest commit |"
    );
    println!("|---|---:|---:|---:|---:|---:|---:|");
    frames("walk, side by side", &mut save, neighbours, 3.0)?;
    frames("walk, all over the world", &mut save, objects[..MOVERS].to_vec(), 3.0)?;
    frames("leap, all over the world", &mut save, objects[MOVERS..2 * MOVERS].to_vec(), 500.0)?;
    for count in [4_000, 40_000] {
        let (id, _) = objects[2 * MOVERS + count];
        let set_all =
            || (0..count).try_for_each(|n| save.set(id, &format!("key{}", n * 7919 % count), 1));
        let (outcome, time) = timed(set_all);
        println!("\n{count} properties set on one object: {:.1} ms", outcome.map(|()| time / 1e3)?);
    }
    drop(save);

    let patched =
        built(&project, "patched", "objects = [{ sprite = '000/s000000x', x = 0, y = 0 }]\n")?;
    let (save, time) = timed(|| open(&patched));
    println!("\nThe first opening after a patch: {:.1} s", save.map(|_| time / 1e6)?);
    Ok(())
}

fn regions(save: &Save<'_>, objects: &[(u64, [f64; 2])], peer: &Path) -> Result<()> {
    let boxes = save.query(Rect::EVERYWHERE).flatten().map(|object| (object.id(), object.bounds()));
    let peer = RStarTree::create(peer, boxes)?;
    let load = |area| {
        let objects = save.query(area).map(|object| object.expect("the save is sound"));
        objects
            .map(|object| _ = black_box((object.id(), object.position(), object.sprite())))
            .count()
    };
    let points: Vec<_> = objects[..2000].iter().map(|(_, position)| *position).collect();
    let views = views(&points, 1000, |area| peer.search(area));
    let [(ours, hits), (theirs, their_hits)] = race(&views, [&load, &|area| peer.search(area)]);
    assert!((hits..hits * 1.01).contains(&their_hits), "both must find the same");
    println!(
        "A region of {hits:.0}: {ours:.0} µs, against {theirs:.0} µs for a bare R*Tree: {:.2}×",
        ours / theirs
    );
    Ok(())
}

/// Each frame moves every object and updates a view, and then waits out its sixtieth of a second.
fn frames(
    name: &str,
    save: &mut Save<'_>,
    mut movers: Vec<(u64, [f64; 2])>,
    speed: f64,
) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(4);
    let steps: Vec<_> =
        movers.iter().map(|_| [(); 2].map(|()| (2.0 * rng.f64() - 1.0) * speed)).collect();
    let (mut view, mut times) = (View::new(), Vec::new());
    let (mut commit_began, mut longest_commit) = (None, Duration::ZERO);
    for frame in 1..=FRAMES {
        let began = Instant::now();
        // They turn back now and then, to stay among the others.
        let sign = if (frame / 100).is_multiple_of(2) { 1.0 } else { -1.0 };
        for ((id, [x, y]), [dx, dy]) in movers.iter_mut().zip(&steps) {
            (*x, *y) = (*x + sign * dx, *y + sign * dy);
            save.move_to(*id, *x, *y)?;
        }
        let [x, y] = movers[0].1;
        black_box(view.update(save.query(Rect::new(
            x - 960.0,
            y - 540.0,
            x + 960.0,
            y + 540.0,
        )))?);
        if let Some(began) = commit_began.take_if(|_| !save.is_committing()) {
            save.finish_commit()?;
            longest_commit = longest_commit.max(Instant::now() - began);
        }
        if frame.is_multiple_of(FRAMES_TO_A_COMMIT) {
            save.start_commit()?;
            commit_began = Some(Instant::now());
        }
        times.push(began.elapsed().as_secs_f64() * 1e3);
        std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
    }
    save.finish_commit()?;
    let first = times.remove(0);
    let late = times.iter().filter(|&&time| time > FRAME.as_secs_f64() * 1e3).count();
    let (median, [high, worst]) =
        (median(&mut times), [99, 100].map(|share| times[(times.len() - 1) * share / 100]));
    println!(
        "| {name} | {median:.1} ms | {high:.1} ms | {worst:.1} ms | {first:.1} ms | {late} of {} | {longest_commit:.0?} |",
        times.len()
    );
    Ok(())
}
