//! A designer edits a world that has no ids, at random, against a model that knows who is who.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use assetc::world::{Object, Rect, Value};
use fastrand::Rng;

use crate::support::*;

const SPRITES: usize = 5;
/// File 0 is CSV, and the others are maps, which all cover the same ground.
const FILES: usize = 3;
const SIDE: i64 = 1600;
/// The first two thirds of a file are scattered, and the rest stand in rows.
const PER_FILE: usize = 90;

#[derive(Clone, Debug)]
struct Thing {
    file: usize,
    sprite: usize,
    position: [i64; 2],
    name: String,
    properties: BTreeMap<String, i64>,
    /// It is written only if its map has ids.
    tiled_id: usize,
}

/// All that a player could see of an object: its file, sprite, position, name and properties.
type Look = (String, String, [i64; 2], String, BTreeMap<String, i64>);

#[derive(Clone)]
struct Design {
    /// By true identity.
    things: BTreeMap<usize, Thing>,
    next: usize,
    sprites: Vec<String>,
    /// For each sprite, what it has been painted with and what it was called before any repaint.
    paint: Vec<(u64, Vec<String>)>,
    files: Vec<String>,
    has_ids: Vec<bool>,
    columns: Vec<BTreeSet<String>>,
}

impl Design {
    fn new(rng: &mut Rng) -> Self {
        let mut design = Self {
            things: BTreeMap::new(),
            next: 1,
            sprites: (0..SPRITES).map(|n| format!("s{n}x")).collect(),
            paint: (0..SPRITES as u64).map(|seed| (seed, Vec::new())).collect(),
            files: vec!["rows.csv".into(), "01.tmx".into(), "02.tmx".into()],
            has_ids: vec![false; FILES],
            columns: vec![BTreeSet::new(); FILES],
        };
        for file in 0..FILES {
            for _ in 0..PER_FILE * 2 / 3 {
                design.insert(file, rng);
            }
            for _ in 0..PER_FILE / 3 / 6 {
                let first = design.insert(file, rng);
                for step in 1..6 {
                    let mut copy = design.things[&first].clone();
                    copy.position[0] += 32 * step;
                    design.add(copy);
                }
            }
        }
        design
    }

    fn add(&mut self, thing: Thing) -> usize {
        self.next += 1;
        self.things.insert(self.next, Thing { tiled_id: self.next, ..thing });
        self.next
    }

    fn insert(&mut self, file: usize, rng: &mut Rng) -> usize {
        let name = if rng.u8(..10) == 0 { format!("n{}", self.next) } else { String::new() };
        let properties =
            self.columns[file].iter().map(|name| (name.clone(), rng.i64(0..3))).collect();
        let position = [rng.i64(0..SIDE), rng.i64(0..SIDE)];
        self.add(Thing {
            file,
            sprite: rng.usize(..SPRITES),
            position,
            name,
            properties,
            tiled_id: 0,
        })
    }

    fn edit(&mut self, rng: &mut Rng) {
        let identity = *rng.choice(self.things.keys()).unwrap();
        let file = self.things[&identity].file;
        let nudge = |position: [i64; 2], reach: i64, rng: &mut Rng| {
            position.map(|at| at + rng.i64(-reach..=reach))
        };
        self.next += 1;
        match rng.u8(..40) {
            0..14 => {
                let reach = if self.has_ids[file] { 500 } else { [4, 16, 48][rng.usize(..3)] };
                let thing = self.things.get_mut(&identity).unwrap();
                thing.position = nudge(thing.position, reach, rng);
            }
            14..20 => _ = self.insert(file, rng),
            20..26 => _ = self.things.remove(&identity),
            26..32 => {
                let mut copy = self.things[&identity].clone();
                copy.position = nudge(copy.position, [0, 32, 200][rng.usize(..3)], rng);
                self.add(copy);
            }
            32 | 33 => {
                let name = format!("c{}", self.next);
                for thing in self.things.values_mut().filter(|thing| thing.file == file) {
                    thing.properties.insert(name.clone(), rng.i64(0..3));
                }
                self.columns[file].insert(name);
            }
            34 => self.things.get_mut(&identity).unwrap().name = format!("n{}", self.next),
            35 | 36 => {
                let sprite = rng.usize(..SPRITES);
                let old = std::mem::replace(&mut self.sprites[sprite], format!("s{}x", self.next));
                // Once it is repainted too, only the manifest can say that it is the same sprite.
                let (seed, previous_names) = &mut self.paint[sprite];
                previous_names.push(old);
                if rng.bool() {
                    *seed = self.next as u64;
                }
            }
            37 => {
                self.files[file] =
                    format!("{}.{}", self.next, if file == 0 { "csv" } else { "tmx" })
            }
            38 => self.files.swap(1, 2),
            _ => self.renumber(file, rng),
        }
    }

    fn renumber(&mut self, file: usize, rng: &mut Rng) {
        self.has_ids[file] = file > 0;
        let mut own = Vec::from_iter(self.things.values_mut().filter(|thing| thing.file == file));
        rng.shuffle(&mut own);
        for (thing, id) in own.into_iter().zip(1..) {
            thing.tiled_id = id;
        }
    }

    fn look(&self, thing: &Thing) -> Look {
        let Thing { file, sprite, position, name, properties, .. } = thing.clone();
        (self.files[file].clone(), self.sprites[sprite].clone(), position, name, properties)
    }

    fn build(&self, project: &Project, filler: usize) {
        for folder in ["art", "w"] {
            let _ = std::fs::remove_dir_all(project.path(folder));
        }
        let mut manifest = format!("{PLAIN}pivot = [0, 1]\n[world.w]\nplacements = 'w/*'\n");
        let mut tileset = String::new();
        for (number, (name, (seed, previous_names))) in
            self.sprites.iter().zip(&self.paint).enumerate()
        {
            project.paint(&format!("art/{name}.png"), &noise(16, 16, *seed));
            if *seed != number as u64 {
                writeln!(manifest, "[sprite.{name}]\nprevious_names = {previous_names:?}").unwrap();
            }
            write!(tileset, "<tile id='{number}'><image source='../art/{name}.png'/></tile>")
                .unwrap();
        }
        for (file, name) in self.files.iter().enumerate() {
            let mut things =
                Vec::from_iter(self.things.values().filter(|thing| thing.file == file));
            things.sort_by_key(|thing| thing.tiled_id);
            let text = if file == 0 {
                self.csv(&things)
            } else {
                tmx(&things, &tileset, self.has_ids[file])
            };
            project.write(format!("w/{name}"), text);
        }
        let far: String = (0..filler).map(|n| format!("\n{},-9000,1,1", 10 * n)).collect();
        project.write("w/filler.csv", format!("x,y,width,height{far}"));
        project.manifest(&manifest);
        project.build();
    }

    fn csv(&self, things: &[&Thing]) -> String {
        let mut csv = "sprite,x,y,name".to_owned();
        csv.extend(self.columns[0].iter().map(|name| format!(",{name}")));
        for Thing { sprite, position: [x, y], name, properties, .. } in things {
            write!(csv, "\n{},{x},{y},{name}", self.sprites[*sprite]).unwrap();
            csv.extend(properties.values().map(|value| format!(",{value}")));
        }
        csv
    }
}

fn tmx(things: &[&Thing], tileset: &str, has_ids: bool) -> String {
    let size = "tilewidth='16' tileheight='16'";
    let mut map = format!("<map orientation='orthogonal' width='1' height='1' {size}>");
    write!(map, "<tileset firstgid='1' {size}>{tileset}</tileset><objectgroup name='a'>").unwrap();
    for Thing { sprite, position: [x, y], name, properties, tiled_id, .. } in things {
        let id = if has_ids { format!("id='{tiled_id}'") } else { String::new() };
        write!(map, "<object {id} gid='{}' x='{x}' y='{y}' name='{name}'><properties>", sprite + 1)
            .unwrap();
        for (name, value) in properties {
            write!(map, "<property name='{name}' type='int' value='{value}'/>").unwrap();
        }
        map += "</properties></object>\n";
    }
    map + "</objectgroup></map>"
}

/// Returns an object's look, and the identity that the game has marked it with.
fn seen(object: &Object<'_>) -> (Look, Option<usize>) {
    let details = object.details().unwrap();
    let mut properties = BTreeMap::new();
    for (name, value) in &details.properties {
        if let (Value::Int(int), false) = (value, name.starts_with("editor.")) {
            properties.insert((*name).to_owned(), *int);
        }
    }
    let mark = properties.remove("mark").map(|mark| mark as usize);
    let file = object.source().trim_start_matches("w/").to_owned();
    let position = object.position().map(|at| at as i64);
    (
        (file, object.sprite().unwrap().to_owned(), position, details.name.to_owned(), properties),
        mark,
    )
}

#[derive(Debug, Default)]
struct Tally {
    /// The changes whose objects a patch kept, and those of them that it moved.
    kept: usize,
    found: usize,
    moved: usize,
    moved_and_found: usize,
    deleted: usize,
    /// The changes that went to a look-alike, where nothing showed which was which.
    coincidences: usize,
}

/// Returns true if the old world and the new one are just as they would be had `thing` become
/// `other`: that is new in its place, looks the same, and is no further away than the true one.
fn is_coincidence(old: &Design, new: &Design, thing: usize, other: usize) -> bool {
    let was = &old.things[&thing];
    let is = &new.things[&other];
    let gap = |to: &Thing| {
        (to.position[0] - was.position[0]).pow(2) + (to.position[1] - was.position[1]).pow(2)
    };
    let has_same_properties =
        was.properties.iter().all(|(key, value)| is.properties.get(key) == Some(value));
    let has_same_name =
        was.name == is.name || old.things.values().all(|any| any.name != is.name) && gap(is) == 0;
    old.things
        .get(&other)
        .is_none_or(|before| before.position != is.position || before.position == was.position)
        && (was.file, was.sprite) == (is.file, is.sprite)
        && has_same_properties
        && has_same_name
        && new.things.get(&thing).is_none_or(|truth| gap(is) <= gap(truth))
}

fn play(seed: u64, filler: usize, tally: &mut Tally) {
    let rng = &mut Rng::with_seed(seed);
    let project = Project::new("");
    let mut design = Design::new(rng);
    let area = Rect::new(-5000.0, -5000.0, 9000.0, 9000.0);
    design.build(&project, filler);
    let mut marked = BTreeSet::new();
    for patch in 0..4 {
        let mut save = project.save("s");
        let mut ids = BTreeMap::new();
        let objects =
            Vec::from_iter(save.query(area).map(Result::unwrap).map(|o| (o.id(), seen(&o))));
        for (id, (look, mark)) in objects {
            let mut same = design.things.iter().filter(|(_, thing)| design.look(thing) == look);
            if let Some(mark) = mark {
                ids.insert(mark, id);
            } else if let (Some((&identity, _)), None) = (same.next(), same.next())
                && rng.u8(..4) == 0
                && marked.insert(identity)
            {
                save.set(id, "mark", identity as i64).unwrap();
                ids.insert(identity, id);
            }
        }
        save.commit().unwrap();
        drop(save);

        let old = design.clone();
        project.copy_in(&project.path("build"), &format!("build-{patch}"));
        (0..rng.usize(1..30)).for_each(|_| design.edit(rng));
        design.build(&project, filler);
        let diff = project.line(&format!("diff build-{patch} build --json")).json();
        let forecast = diff["worlds"]["w"]["orphans"].as_array().cloned().unwrap_or_default();

        let mut save = project.save("s");
        let objects =
            save.query(area).map(Result::unwrap).map(|object| (object.id(), seen(&object)));
        let reached =
            BTreeMap::from_iter(objects.filter_map(|(id, (look, mark))| Some((mark?, (id, look)))));
        let orphans = save.orphans().unwrap();
        for (identity, old_id) in ids {
            let context = format!("seed {seed}, patch {patch}: {:?}", old.things.get(&identity));
            let truth = design.things.get(&identity);
            let is_found = reached
                .get(&identity)
                .is_some_and(|(_, look)| Some(look) == truth.map(|it| design.look(it)).as_ref());
            let has_moved =
                truth.is_some_and(|truth| truth.position != old.things[&identity].position);
            tally.kept += usize::from(truth.is_some());
            tally.deleted += usize::from(truth.is_none());
            tally.found += usize::from(is_found);
            tally.moved += usize::from(has_moved);
            tally.moved_and_found += usize::from(has_moved && is_found);
            if filler == 0 {
                let text = old_id.to_string();
                let is_forecast = forecast.iter().any(|orphan| orphan["id"] == text);
                assert_eq!(is_forecast, !reached.contains_key(&identity), "{context}");
            }
            match reached.get(&identity) {
                None => assert!(orphans.contains(&old_id), "{context} is lost"),
                Some(_) if is_found => {}
                Some((id, look)) => {
                    let mut others =
                        design.things.iter().filter(|(_, thing)| design.look(thing) == *look);
                    let is_excused =
                        others.any(|(&other, _)| is_coincidence(&old, &design, identity, other));
                    assert!(is_excused, "{context} reached {look:?}, and not {truth:?}");
                    tally.coincidences += 1;
                    save.unset(*id, "mark").unwrap();
                }
            }
        }
        // An orphan that a later patch seems to bring back is out of the count.
        for (identity, (id, look)) in &reached {
            if design.things.get(identity).is_none_or(|truth| design.look(truth) != *look) {
                save.unset(*id, "mark").unwrap();
            }
        }
        save.commit().unwrap();
    }
}

#[test]
fn changes_follow_their_objects_through_random_patches_and_reach_no_others() {
    let seeds = std::env::var("ASSETC_SEEDS").map_or(24, |count| count.parse().unwrap());
    let mut tally = Tally::default();
    for seed in 0..seeds {
        // A save remembers only a part of a world of over 10,000 objects.
        play(seed, if seed % 4 == 3 { 10_000 } else { 0 }, &mut tally);
    }
    println!("{:.2}% were found again: {tally:?}", 100.0 * tally.found as f64 / tally.kept as f64);
    assert!(100 * tally.found > 99 * tally.kept, "{tally:?}");
    assert!(1000 * tally.coincidences < tally.kept && tally.deleted > 20, "{tally:?}");
}
