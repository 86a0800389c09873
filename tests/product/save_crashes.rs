//! A writer is killed at random moments: in its first opening, in commits to several worlds,
//! in applying a patch, and in a migration.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use assetc::index::Index;
use assetc::world::{Placement, RUNTIME_IDS, Rect, Save, Value, World};

use crate::formats::fixture;
use crate::placements::project;
use crate::support::*;

const OBJECTS: u64 = 150;
const WORLDS: [&str; 3] = ["w", "x", "y"];
/// Set in the process that is the writer, to the output folder whose world it is to use.
const WRITER: &str = "ASSETC_TEST_WRITER";

fn open(folder: &Path) -> Save<'static> {
    let index = Index::open(folder).unwrap();
    let world = World::open(folder.join(&index.worlds["w"].file)).unwrap();
    Save::open(folder.with_file_name("s"), world, &index).unwrap()
}

/// Where a commit leaves an object. Each moves every object to another bucket.
fn position(id: u64, commit: u64) -> [f64; 2] {
    [(id * 50) as f64, (commit * (id + 1) * 977 % 10_000) as f64]
}

fn world(folder: &Path, name: &str) -> World<'static> {
    Index::open(folder).unwrap().open_world(name).unwrap()
}

/// The number of the last commit, once it is seen that the save has all of that one and nothing else.
fn last_commit(save: &mut Save<'_>, folder: &Path) -> u64 {
    let commit = match save.value("commit").unwrap() {
        Some(Value::Int(commit)) => commit as u64,
        _ => 0,
    };
    for name in WORLDS {
        save.switch_world(world(folder, name)).unwrap();
        check_world(save, commit, commit > 0 && name == home(commit));
    }
    commit
}

/// The world that a commit leaves the traveller in.
fn home(commit: u64) -> &'static str {
    WORLDS[commit as usize % WORLDS.len()]
}

fn check_world(save: &Save<'_>, commit: u64, has_traveller: bool) {
    let ground = save.world().layer("ground").unwrap().unwrap();
    assert_eq!(save.value_at(ground, 0, 0).unwrap(), commit as i64);
    let mut found: Vec<_> = save.query(Rect::EVERYWHERE).map(Result::unwrap).collect();
    found.sort_by_key(|object| object.id());
    assert_eq!(found.len() as u64, OBJECTS + u64::from(has_traveller));
    for (id, object) in (0..OBJECTS).zip(&found) {
        for object in [object, &save.get(id).unwrap().unwrap()] {
            assert_eq!((object.id(), object.position()), (id, position(id, commit)));
            let stamp = (commit > 0).then_some(Value::Int(commit as i64));
            assert_eq!(object.details().unwrap().property("commit"), stamp.as_ref());
        }
    }
}

fn write_for_ever(folder: &Path) -> ! {
    println!("\nready");
    let mut save = open(folder);
    let mut commit = last_commit(&mut save, folder);
    loop {
        commit += 1;
        for name in WORLDS {
            save.switch_world(world(folder, name)).unwrap();
            for id in 0..OBJECTS {
                let [x, y] = position(id, commit);
                save.move_to(id, x, y)
                    .and_then(|()| save.set(id, "commit", commit as i64))
                    .unwrap();
            }
            save.set_cell(0, 0, 0, None, commit as i64).unwrap();
        }
        save.switch_world(world(folder, home(commit - 1))).unwrap();
        if commit == 1 {
            save.insert(Placement::sprite("box", 0.0, 0.0)).unwrap();
        }
        save.transfer(RUNTIME_IDS.start, world(folder, home(commit)), 0.0, 0.0).unwrap();
        save.set_value("commit", commit as i64).unwrap();
        match commit % 2 {
            0 => save.commit().unwrap(),
            _ => save.start_commit().and_then(|()| save.finish_commit()).unwrap(),
        }
        println!("{commit}");
        // Closing moves the log into the file, which is another moment to be killed at.
        if commit.is_multiple_of(3) {
            drop(save);
            save = open(folder);
        }
    }
}

#[test]
fn five_hundred_kills_lose_no_commit_and_show_half_of_none() {
    if let Some(folder) = std::env::var_os(WRITER) {
        write_for_ever(Path::new(&folder));
    }
    let rows: String = (0..OBJECTS).map(|id| format!("{id},box,{},0\n", id * 50)).collect();
    let project = project("", &format!("id,sprite,x,y\n{rows}"));
    let tables = WORLDS.map(|name| format!("[world.{name}]\nplacements = ['a.csv', 'a.tmx']\n"));
    project.manifest(&(PLAIN.to_owned() + &tables.concat()));
    project.write(
        "a.tmx",
        "<map orientation='orthogonal' width='1' height='1' tilewidth='8' tileheight='8'>
         <tileset firstgid='1' tilewidth='8' tileheight='8'><tile id='0'><image source='art/box.png'/></tile></tileset>
         <layer name='ground' width='1' height='1'><data encoding='csv'>1</data></layer></map>",
    );
    project.build();
    project.paint("art/box.png", &solid(30, 30, RED));
    assert_eq!(project.run(&["build", "--out", "patched"]).code, 0);

    let (mut rng, mut known, mut acknowledged) = (fastrand::Rng::with_seed(1), 0, 0);
    let mut window = 50_000;
    for kill in 0..500 {
        if kill % 20 == 19 {
            project.remove("s");
            known = 0;
        }
        let folders =
            [(); 2].map(|()| project.path(["build", "patched"][usize::from(rng.u8(..4) == 0)]));
        let mut writer = Command::new(std::env::current_exe().unwrap());
        writer
            .args(["five_hundred_kills", "--nocapture"])
            .env(WRITER, &folders[0])
            .stdout(Stdio::piped());
        let mut writer = writer.spawn().unwrap();
        let mut lines = BufReader::new(writer.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line == "ready"));
        std::thread::sleep(Duration::from_micros(rng.u64(..window)));
        assert!(writer.try_wait().unwrap().is_none(), "the writer failed");
        writer.kill().and_then(|()| writer.wait()).unwrap();

        let told = lines.last().map(|line| line.parse::<u64>().unwrap());
        // On a machine of any speed, about half of the writers get as far as a commit.
        window = if told.is_some() { window * 19 / 20 } else { window * 21 / 20 };
        acknowledged += usize::from(told.is_some());
        let least = told.unwrap_or(known);
        let found = last_commit(&mut open(&folders[1]), &folders[1]);
        assert!((least..=least + 1).contains(&found), "kill {kill}: {found} after {least}");
        known = found;
    }
    assert!(acknowledged > 150, "{acknowledged}");
}

#[test]
fn a_kill_during_a_migration_loses_nothing() {
    let index = Index::open(fixture("output")).unwrap();
    let old = std::fs::read(fixture("yard.save")).unwrap();
    let read = |path: &Path| {
        let save = Save::open(path, index.open_world("yard").unwrap(), &index).unwrap();
        let objects = save.nearest(0.0, 0.0).map(Result::unwrap);
        Vec::from_iter(objects.map(|(o, _)| format!("{:?}", (&o, o.bounds(), o.details()))))
    };
    if let Some(folder) = std::env::var_os(WRITER) {
        for number in 0.. {
            let path = Path::new(&folder).join(number.to_string());
            std::fs::write(&path, &old).unwrap();
            println!("\nmigrating {number}");
            read(&path);
        }
    }
    let project = Project::new("");
    project.write("s", &old);
    let began = Instant::now();
    let expected = read(&project.path("s"));
    let window = 3 * began.elapsed().as_micros() as u64;
    let mut rng = fastrand::Rng::with_seed(2);
    let mut interrupted = 0;
    for _ in 0..100 {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = Command::new(std::env::current_exe().unwrap());
        writer.args(["a_kill_during_a_migration", "--nocapture"]).env(WRITER, folder.path());
        let mut writer = writer.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(writer.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut begun = lines.filter_map(|line| line.strip_prefix("migrating ").map(str::to_owned));
        let first = begun.next().unwrap();
        std::thread::sleep(Duration::from_micros(rng.u64(..window)));
        writer.kill().and_then(|()| writer.wait()).unwrap();
        let last = begun.last().unwrap_or(first);
        interrupted += usize::from(folder.path().join(format!("{last}-wal")).exists());
        assert_eq!(read(&folder.path().join(last)), expected);
    }
    assert!(interrupted > 20, "{interrupted}");
}
