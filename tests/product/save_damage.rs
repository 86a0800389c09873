//! Damage to a save is an error, never a wrong answer, and the file is left as it was found.

use std::path::Path;
use std::sync::Arc;

use assetc::index::Index;
use assetc::world::{self, Placement, Rect, Save, World, save};

use crate::formats::fixture;
use crate::support::*;

struct Build {
    index: Index,
    worlds: Vec<Arc<World<'static>>>,
}

impl Build {
    fn open(folder: &Path) -> Self {
        let index = Index::open(folder).unwrap();
        let worlds =
            index.worlds.keys().map(|name| index.open_world(name).unwrap().into()).collect();
        Self { index, worlds }
    }

    /// Returns everything that a game can read from a save.
    fn read(&self, path: &Path) -> Result<Vec<String>, world::Error> {
        let mut save = Save::open(path, self.worlds[0].clone(), &self.index)?;
        let mut lines = vec![format!("{:?}", save.values()?)];
        for world in &self.worlds {
            save.switch_world(world.clone())?;
            for object in save.query(Rect::EVERYWHERE) {
                let o = object?;
                let is_same = save.get(o.id())?.map(|found| found.bounds()) == Some(o.bounds());
                let looks = (o.sprite(), o.layer(), o.flip(), o.bounds(), o.rotation());
                lines.push(format!("{:?}", (o.id(), looks, o.details()?, is_same)));
            }
            for layer in world.layers()? {
                for cell in save.cells(layer, Rect::EVERYWHERE) {
                    lines.push(format!(
                        "{:?}",
                        cell.map(|cell| (cell.column, cell.row, &cell.tile.sprite))?
                    ));
                }
            }
            lines.push(format!("{:?}", (save.orphans()?, save.missing_sprites())));
        }
        lines.sort_unstable();
        Ok(lines)
    }

    /// Returns true if reading a damaged save fails. If not, it must give the right answers.
    #[track_caller]
    fn notices(&self, path: &Path, damaged: &[u8], expected: &[String], context: &str) -> bool {
        std::fs::write(path, damaged).unwrap();
        match self.read(path) {
            Ok(lines) => assert!(lines == expected, "{context} gave a wrong answer"),
            Err(world::Error::Save(error)) => {
                assert!(
                    std::fs::read(path).unwrap() == damaged,
                    "{context} changed the file: {error}"
                );
                return true;
            }
            Err(error) => panic!("{context}: {error}"),
        }
        false
    }
}

/// Two worlds with a save of every kind of change, and the builds before and after a patch.
fn played() -> (Project, [Build; 2]) {
    let project = Project::new("");
    project.copy_in(&Path::new(REPOSITORY).join("tests/scenarios/project"), "");
    project.manifest(&format!(
        "{PLAIN}[world.w]\nplacements = ['w.csv', 'w.tmx']\n[world.x]\nplacements = 'w.csv'"
    ));
    project.write(
        "w.tmx",
        "<map orientation='orthogonal' width='2' height='1' tilewidth='16' tileheight='16'>
         <tileset firstgid='1' source='soil.tsx'/>
         <layer name='ground' width='2' height='1'><data encoding='csv'>1,2</data></layer></map>",
    );
    let rows = |first: usize, column: &str| -> String {
        (first..180).map(|n| format!("\ncoin,{},{},miners{column}", n * 300, n % 7)).collect()
    };
    project.write("w.csv", format!("sprite,x,y,owner{}", rows(0, "")));
    project.build();
    let build = Build::open(&project.path("build"));
    let mut save = project.save("s");
    save.set_tile(0, 0, 0, None).unwrap();
    for round in 0..3 {
        for world in &build.worlds {
            save.switch_world(world.clone()).unwrap();
            for (n, object) in
                world.query(Rect::EVERYWHERE).flatten().enumerate().skip(20 * round).take(30)
            {
                let _ = match n % 4 {
                    0 => save.remove(object.id()),
                    1 => save.set(object.id(), "owner", "farmers"),
                    2 => save.set_sprite(object.id(), "gem"),
                    _ => save.move_to(object.id(), n as f64 / 3.0, round as f64),
                };
            }
            save.insert(Placement::sprite("door", 1.0, 2.0).property("round", round as i64))
                .unwrap();
        }
        save.set_value("round", round as i64).and_then(|()| save.commit()).unwrap();
    }
    drop(save);
    project.write("w.csv", format!("sprite,x,y,owner,worth{}", rows(3, ",5")));
    assert_eq!(project.line("build --out patched").code, 0);
    let patched = Build::open(&project.path("patched"));
    (project, [build, patched])
}

#[test]
fn five_thousand_flipped_bits_give_no_wrong_answer_before_or_after_a_patch() {
    let (project, builds) = played();
    let sound = project.read("s");
    // Most bytes of a small file are unused zeros, so nine flips in ten aim at the others.
    let used = Vec::from_iter((0..sound.len()).filter(|&at| sound[at] != 0));
    let flip_bits = |build: &Build, seed: u64| {
        let path = project.path(format!("s{seed}"));
        std::fs::write(&path, &sound).unwrap();
        let expected = build.read(&path).unwrap();
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut noticed = 0;
        for flip in 0..5000 {
            let at = if flip % 10 == 0 {
                rng.usize(..sound.len())
            } else {
                used[rng.usize(..used.len())]
            };
            let mut damaged = sound.clone();
            damaged[at] ^= 1 << rng.u8(..8);
            noticed +=
                usize::from(build.notices(&path, &damaged, &expected, &format!("a flip at {at}")));
        }
        assert!(noticed > 1000, "{noticed}");
    };
    std::thread::scope(|scope| {
        scope.spawn(|| flip_bits(&builds[0], 0));
        flip_bits(&builds[1], 1);
    });
}

#[test]
fn a_lost_row_is_noticed_and_nothing_more_is_written() {
    let (project, [build, patched]) = played();
    let sound = project.read("s");
    let database = || rusqlite::Connection::open(project.path("s")).unwrap();
    let count: usize = database()
        .query_row("SELECT count(*) FROM nodes", [], |row| row.get::<_, u32>(0))
        .unwrap() as usize;
    assert!(count > 4);
    for row in 0..count {
        project.write("s", &sound);
        let lose =
            format!("DELETE FROM nodes WHERE number = (SELECT number FROM nodes LIMIT {row}, 1)");
        database().execute_batch(&lose).unwrap();
        let damaged = project.read("s");
        assert!(patched.notices(&project.path("s"), &damaged, &[], &lose));
        let run = project.line("world verify w --save s");
        assert!(run.code == 1 && run.stderr.contains("the save is damaged"), "{}", run.stderr);
        if let Ok(mut save) = Save::open(project.path("s"), build.worlds[0].clone(), &build.index) {
            assert!(save.verify().is_err());
            let outcome = save.set_value("a", 1).and_then(|()| save.commit());
            assert!(matches!(outcome, Err(world::Error::Save(save::Error::Damaged(_)))));
        }
        assert!(project.read("s") == damaged);
    }
}

/// That format has no checksums for its rows, and a removal is nothing but a row.
#[test]
fn a_flipped_bit_in_a_change_of_format_1_is_not_migrated() {
    let project = Project::new("");
    let build = Build::open(&fixture("output"));
    let sound = std::fs::read(fixture("yard.save")).unwrap();
    project.write("s", &sound);
    let expected = build.read(&project.path("s")).unwrap();
    let mut count = 0;
    for text in [&b"brass"[..], b"loot", &(-40.5f64).to_be_bytes()] {
        for at in (0..sound.len()).filter(|&at| sound[at..].starts_with(text)) {
            let mut damaged = sound.clone();
            damaged[at + 1] ^= 1;
            count += usize::from(build.notices(
                &project.path("s"),
                &damaged,
                &expected,
                &format!("{at}"),
            ));
        }
    }
    assert!(count >= 5, "{count}");
}
