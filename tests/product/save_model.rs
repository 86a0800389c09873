//! Random edits, commits, reopenings and patches, against a plain model in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use assetc::world::{self, Hits, Object, Placement, RUNTIME_IDS, Rect, Save, Value, View, save};
use fastrand::Rng;

use crate::support::*;

const SPRITES: [&str; 3] = ["a", "b", "unplaced"];
const LAYERS: [&str; 3] = ["", "roofs", "floors"];
const KEYS: [&str; 3] = ["hp", "note", "open"];
const IDS: u64 = 1500;

#[derive(Clone, Debug, Default, PartialEq)]
struct Thing {
    /// Without one, it is a rectangle of 30 by 700.
    sprite: String,
    layer: String,
    position: [f64; 2],
    /// Quarter turns, for which a box is exact.
    turns: u8,
    properties: BTreeMap<String, Value<'static>>,
}

#[derive(Clone, Default)]
struct Delta {
    made: Option<Thing>,
    removed: bool,
    position: Option<[f64; 2]>,
    turns: Option<u8>,
    properties: BTreeMap<String, Option<Value<'static>>>,
}

#[derive(Default)]
struct Model {
    sizes: BTreeMap<&'static str, [u32; 2]>,
    y_up: bool,
    base: BTreeMap<u64, Thing>,
    deltas: BTreeMap<u64, Delta>,
    committed: BTreeMap<u64, Delta>,
}

impl Model {
    fn thing(&self, id: u64) -> Option<Thing> {
        let Some(delta) = self.deltas.get(&id) else { return self.base.get(&id).cloned() };
        let mut thing =
            delta.made.as_ref().or(self.base.get(&id)).filter(|_| !delta.removed)?.clone();
        thing.position = delta.position.unwrap_or(thing.position);
        thing.turns = delta.turns.unwrap_or(thing.turns);
        for (key, value) in delta.properties.clone() {
            thing.properties.remove(&key);
            thing.properties.extend(value.map(|value| (key, value)));
        }
        Some(thing)
    }

    fn all(&self) -> BTreeMap<u64, (Thing, Rect)> {
        let ids = self.base.keys().chain(self.deltas.keys());
        ids.filter_map(|&id| self.thing(id).map(|thing| (id, (thing.clone(), self.bounds(&thing)))))
            .collect()
    }

    fn bounds(&self, thing: &Thing) -> Rect {
        let sign = if self.y_up { -1.0 } else { 1.0 };
        let mut corners = match self.sizes.get(&*thing.sprite).map(|size| size.map(f64::from)) {
            Some([width, height]) => [[-width / 2.0, -height * sign], [width / 2.0, 0.0]],
            None => [[0.0, 0.0], [30.0, 700.0]],
        };
        (0..thing.turns).for_each(|_| corners = corners.map(|[x, y]| [-y * sign, x * sign]));
        let [a, b] =
            corners.map(|[x, y]| Rect::point(thing.position[0] + x, thing.position[1] + y));
        a.union(b)
    }

    /// Changes the art and the placements as a later release of a game would, and builds them.
    fn patch(&mut self, project: &Project, rng: &mut Rng) {
        for sprite in SPRITES {
            if self.base.is_empty() || rng.u8(..3) == 0 {
                let size = [rng.u32(1..40), rng.u32(1..40)];
                self.sizes.insert(sprite, size);
                project.paint(&format!("art/{sprite}.png"), &solid(size[0], size[1], RED));
            }
        }
        if self.base.is_empty() || rng.u8(..4) > 0 {
            for id in 0..IDS {
                match rng.u8(..if self.base.contains_key(&id) { 10 } else { 2 }) {
                    0 => self.base.remove(&id),
                    1 => self.base.insert(id, thing(rng, 2)),
                    _ => None,
                };
            }
            self.y_up ^= rng.u8(..4) == 0;
        }
        let mut csv = "id,sprite,x,y,rotation,layer,width,height,hp\n".to_owned();
        for (id, Thing { sprite, layer, position: [x, y], turns, properties }) in &self.base {
            let size = if sprite.is_empty() { "30,700" } else { "," };
            let hp =
                properties.get("hp").map_or(String::new(), |hp| serde_json::json!(hp).to_string());
            writeln!(csv, "{id},{sprite},{x},{y},{},{layer},{size},{hp}", 90 * u32::from(*turns))
                .unwrap();
        }
        project.write("a.csv", csv);
        let y_axis = if self.y_up { "up" } else { "down" };
        project.manifest(&format!(
            "{PLAIN}pivot = [0.5, 1.0]\n[world.w]\nplacements = 'a.csv'\ny_axis = '{y_axis}'"
        ));
        project.build();
    }
}

/// Whole numbers in a small space, so that boxes touch and tie, and now and then very far away.
fn place(rng: &mut Rng) -> [f64; 2] {
    let far =
        [0.0, 1e12, -999_999_999_000_000.0, 8_589_934_592.0][rng.usize(..100).saturating_sub(96)];
    let reach = [1, 600, 600, 600][rng.usize(..4)];
    [far + f64::from(rng.i32(-reach..reach)), f64::from(rng.i32(-reach..reach))]
}

fn thing(rng: &mut Rng, sprites: usize) -> Thing {
    Thing {
        sprite: if rng.u8(..10) == 0 { "" } else { SPRITES[rng.usize(..sprites)] }.to_owned(),
        layer: LAYERS[rng.usize(..3)].to_owned(),
        position: place(rng),
        turns: rng.u8(..8).saturating_sub(4),
        properties: rng
            .bool()
            .then(|| ("hp".to_owned(), Value::Int(rng.i64(..))))
            .into_iter()
            .collect(),
    }
}

fn edit(save: &mut Save<'_>, model: &mut Model, rng: &mut Rng) {
    if rng.u8(..6) == 0 {
        let made = thing(rng, 3);
        let [x, y] = made.position;
        let mut placement = match &*made.sprite {
            "" => Placement::shape(world::Shape::Rectangle, x, y).size(30.0, 700.0),
            sprite => Placement::sprite(sprite, x, y),
        };
        for (key, value) in &made.properties {
            placement = placement.property(key, value.clone());
        }
        let id = save
            .insert(placement.layer(&made.layer).rotation(90.0 * f64::from(made.turns)))
            .unwrap();
        assert!(RUNTIME_IDS.contains(&id));
        assert!(
            model.deltas.insert(id, Delta { made: Some(made), ..Delta::default() }).is_none(),
            "{id} was used"
        );
        return;
    }
    let id = if rng.u8(..3) == 0 { RUNTIME_IDS.start + rng.u64(..400) } else { rng.u64(..IDS) };
    let (old, mut delta) = (model.thing(id), model.deltas.get(&id).cloned().unwrap_or_default());
    let key = KEYS[rng.usize(..3)];
    let outcome = match rng.u8(..16) {
        0 => save.remove(id).map(|()| delta.removed = true),
        1 => save.unset(id, key).map(|()| _ = delta.properties.insert(key.to_owned(), None)),
        2..5 => {
            let length = [rng.usize(..20), rng.usize(..10_000)][usize::from(rng.u8(..20) == 0)];
            let values = [
                rng.bool().into(),
                rng.i64(..).into(),
                rng.f64().into(),
                "é".repeat(length).into(),
            ];
            let value: Value<'_> = rng.choice(values).unwrap();
            delta.properties.insert(key.to_owned(), Some(value.clone()));
            save.set(id, key, value)
        }
        5 => save.rotate_to(id, 90.0 * f64::from(*delta.turns.insert(rng.u8(..4)))),
        choice => {
            let step = |thing: &Thing| thing.position.map(|at| at + f64::from(rng.i32(-90..90)));
            let [x, y] =
                old.as_ref().filter(|_| choice < 12).map(step).unwrap_or_else(|| place(rng));
            delta.position = Some([x, y]);
            save.move_to(id, x, y)
        }
    };
    match outcome {
        Ok(()) => {
            assert!(old.is_some() && model.deltas.insert(id, delta).is_none_or(|old| !old.removed))
        }
        Err(world::Error::Save(save::Error::NoSuchObject(absent))) => {
            assert_eq!((absent, old), (id, None))
        }
        Err(error) => panic!("{error}"),
    }
}

fn seen(object: &Object<'_>) -> (u64, (Thing, Rect)) {
    let owned = |(key, value): (&str, Value<'_>)| match value {
        Value::Text(text) => (key.to_owned(), text.into_owned().into()),
        Value::Bool(truth) => (key.to_owned(), truth.into()),
        Value::Int(int) => (key.to_owned(), int.into()),
        Value::Float(float) => (key.to_owned(), float.into()),
        other => panic!("{other:?}"),
    };
    let thing = Thing {
        sprite: object.sprite().unwrap_or_default().to_owned(),
        layer: object.layer().unwrap_or_default().to_owned(),
        position: object.position(),
        turns: (object.rotation() / 90.0) as u8,
        properties: object.details().unwrap().properties.into_iter().map(owned).collect(),
    };
    (object.id(), (thing, object.bounds()))
}

fn gap(bounds: &Rect, [x, y]: [f64; 2]) -> f64 {
    let [dx, dy] =
        [x - x.clamp(bounds.min_x, bounds.max_x), y - y.clamp(bounds.min_y, bounds.max_y)];
    (dx * dx + dy * dy).sqrt()
}

fn compare(
    save: &Save<'_>,
    model: &Model,
    rng: &mut Rng,
    view: &mut View,
    in_view: &mut BTreeSet<u64>,
) {
    let all = model.all();
    let expect = |hits: &mut dyn Iterator<Item = Result<Object<'_>, world::Error>>,
                  wanted: &dyn Fn(&Thing, &Rect) -> bool| {
        let mut found: Vec<_> = hits.map(|hit| seen(&hit.unwrap())).collect();
        found.sort_by_key(|(id, _)| *id);
        let expected = all.iter().filter(|(_, (thing, bounds))| wanted(thing, bounds));
        assert_eq!(found, Vec::from_iter(expected.map(|(id, found)| (*id, found.clone()))));
    };
    let point @ [x, y] = place(rng);
    let radius = f64::from(rng.u32(..400));
    let area =
        if rng.u8(..10) == 0 { Rect::EVERYWHERE } else { Rect::new(x, y, x + radius, y + 100.0) };
    expect(&mut save.query(area), &|_, bounds| bounds.intersects(&area));
    expect(&mut save.at(x, y), &|_, bounds| gap(bounds, point) == 0.0);
    expect(&mut save.within(x, y, radius).with_sprite("a"), &|thing, bounds| {
        thing.sprite == "a" && gap(bounds, point) <= radius
    });
    expect(&mut save.query(area).on_layer("roofs"), &|thing, bounds| {
        thing.layer == "roofs" && bounds.intersects(&area)
    });

    let (count, limit) = rng
        .choice([(30, f64::INFINITY), (usize::MAX, radius), (usize::MAX, f64::INFINITY)])
        .unwrap();
    let by_distance: BTreeSet<_> =
        all.iter().map(|(id, (_, bounds))| (gap(bounds, point).to_bits(), *id)).collect();
    let nearest = save.nearest(x, y).up_to(limit).take(count).map(Result::unwrap);
    assert_eq!(
        Vec::from_iter(nearest.map(|(object, distance)| (distance.to_bits(), object.id()))),
        Vec::from_iter(
            by_distance.into_iter().filter(|(gap, _)| f64::from_bits(*gap) <= limit).take(count)
        )
    );
    for id in (0..20).map(|n| n % 2 * RUNTIME_IDS.start + rng.u64(..IDS >> (n % 2 * 2))) {
        assert_eq!(save.get(id).unwrap().map(|object| seen(&object).1).as_ref(), all.get(&id));
    }

    let change = view.update(save.query(area)).unwrap();
    assert!(change.entered.iter().all(|object| in_view.insert(object.id())));
    assert!(change.left.iter().all(|id| in_view.remove(id)));
    assert!(
        in_view
            .iter()
            .eq(all.iter().filter(|(_, (_, bounds))| bounds.intersects(&area)).map(|(id, _)| id))
    );
}

#[test]
fn a_save_agrees_with_a_model_through_edits_commits_reopenings_and_patches() {
    let seeds = std::env::var("ASSETC_SEEDS").map_or(4, |count| count.parse().unwrap());
    let mut orphans_seen = 0;
    for seed in 0..seeds {
        let (project, mut model, rng) =
            (Project::new(""), Model::default(), &mut Rng::with_seed(seed));
        model.patch(&project, rng);
        let (mut save, mut view, mut in_view) = (project.save("s"), View::new(), BTreeSet::new());
        for _ in 0..150 {
            (0..[1, 5, 40, 300][rng.usize(..4)]).for_each(|_| edit(&mut save, &mut model, rng));
            match rng.u8(..12) {
                0 | 1 => save.commit().map(|()| model.committed = model.deltas.clone()).unwrap(),
                2..5 => {
                    save.start_commit().map(|()| model.committed = model.deltas.clone()).unwrap()
                }
                5 => save.finish_commit().unwrap(),
                choice @ (6 | 7) => {
                    drop(save);
                    model.deltas = model.committed.clone();
                    if choice == 7 {
                        model.patch(&project, rng);
                    }
                    let reader = Save::open_read_only(
                        project.path("s"),
                        project.world("w"),
                        &project.index(),
                    )
                    .unwrap();
                    compare(&reader, &model, rng, &mut view, &mut in_view);
                    save = project.save("s");
                    let orphans =
                        model.deltas.keys().filter(|id| **id < IDS && !model.base.contains_key(id));
                    assert_eq!(save.orphans().unwrap(), Vec::from_iter(orphans.copied()));
                    orphans_seen += save.orphans().unwrap().len();
                }
                _ => {}
            }
            compare(&save, &model, rng, &mut view, &mut in_view);
        }
    }
    assert!(orphans_seen > 100);
}
