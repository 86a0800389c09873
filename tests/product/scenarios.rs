//! The scenarios that every runtime must pass. `tests/scenarios/README.md` describes them.

use std::fs;
use std::path::Path;

use assetc::draw::{Camera, DrawList};
use assetc::world::{self, Object, Placement, Rect, Save, Value, save};
use serde_json::{Value as Json, json};

use crate::support::*;

const VIEW: Rect = Rect::new(-1000.0, -1000.0, 1000.0, 1000.0);

struct Game {
    save: Save<'static>,
    list: DrawList,
}

fn text(json: &Json) -> &str {
    json.as_str().unwrap()
}

fn number(json: &Json) -> f64 {
    json.as_f64().unwrap()
}

fn entries(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

fn items(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}

fn value(json: &Json) -> Option<Value<'static>> {
    serde_json::from_value(json.clone()).unwrap()
}

fn build(project: &Project, step: &Json) {
    for (from, to) in entries(&step["rename"]) {
        fs::rename(project.path(from), project.path(text(to))).unwrap();
    }
    for file in items(&step["delete"]) {
        project.remove(text(file));
    }
    for (file, content) in entries(&step["write"]) {
        let mut lines = Vec::from_iter(items(content).map(|line| text(line).to_owned()));
        if let Some(count) = content["count"].as_u64() {
            lines.push(text(&content["header"]).to_owned());
            lines.extend((1..=count).map(|n| text(&content["row"]).replace("{n}", &n.to_string())));
        }
        project.write(file, lines.join("\n"));
    }
    project.build();
}

fn target(save: &Save<'_>, step: &Json) -> u64 {
    if let Some(id) = step["id"].as_str() {
        return id.parse().unwrap();
    }
    let at = [0, 1].map(|axis| number(&step["at"][axis]));
    let there = save.query(Rect::EVERYWHERE).map(Result::unwrap).filter(|o| o.position() == at);
    there.map(|object| object.id()).min().unwrap()
}

fn set(save: &mut Save<'_>, step: &Json) -> Result<(), world::Error> {
    let id = target(save, step);
    for (key, json) in entries(step) {
        match &**key {
            "sprite" => save.set_sprite(id, text(json))?,
            "layer" => save.set_layer(id, text(json))?,
            "scale_x" => save.scale_to(id, number(json), number(&step["scale_y"]))?,
            "flip_x" => save.set_flip(id, json == true, step["flip_y"] == true)?,
            "properties" => {
                save.set_all(id, entries(json).map(|(name, json)| (&**name, value(json))))?
            }
            _ => {}
        }
    }
    Ok(())
}

fn edit(project: &Project, save: &mut Save<'static>, step: &Json) -> Result<(), world::Error> {
    let [x, y] = ["x", "y"].map(|key| step[key].as_f64().unwrap_or_default());
    let world = || project.world(text(&step["world"]));
    match text(&step["do"]) {
        "switch" => save.switch_world(world()),
        "commit" => save.commit(),
        "insert" => save.insert(Placement::sprite(text(&step["sprite"]), x, y)).map(drop),
        "move" => save.move_to(target(save, step), x, y),
        "set" => set(save, step),
        "remove" => save.remove(target(save, step)),
        "transfer" => save.transfer(target(save, step), world(), x, y).map(drop),
        "tile" => {
            let layer = save.world().layer(text(&step["layer"]))?.unwrap().number;
            let [column, row] = ["column", "row"].map(|key| number(&step[key]) as i32);
            save.set_cell(
                layer,
                column,
                row,
                step["sprite"].as_str(),
                step["value"].as_i64().unwrap_or(0),
            )
        }
        "value" => match value(&step["value"]) {
            Some(value) => save.set_value(text(&step["key"]), value),
            None => save.remove_value(text(&step["key"])),
        },
        other => panic!("there is no step `{other}`"),
    }
}

/// Describes an object with the keys that `like` has.
fn describe(object: &Object<'_>, like: &Json) -> Json {
    let [x, y] = object.position();
    let mut described = vec![json!(object.sprite()), json!(x), json!(y)];
    let properties = object.details().unwrap().properties;
    let all = json!({
        "id": object.id().to_string(), "bounds": object.bounds().edges(), "rotation": object.rotation(),
        "flip_x": object.flip()[0], "layer": object.layer(),
        "properties": Json::from_iter(properties.iter().map(|(name, value)| (*name, json!(value)))),
    });
    if like.is_object() {
        described.push(entries(like).map(|(key, _)| (key, all[key].clone())).collect());
    }
    described.into()
}

fn observe(Game { save, list }: &mut Game, key: &str, step: &Json) -> Result<Json, world::Error> {
    let layer = |name: &str| save.world().layer(name).unwrap().unwrap();
    Ok(match key {
        "objects" => {
            let edges = serde_json::from_value::<Option<_>>(step["box"].clone()).unwrap();
            let mut objects: Vec<_> = save
                .query(edges.map_or(Rect::EVERYWHERE, Rect::from_edges))
                .collect::<Result<_, _>>()?;
            objects.sort_by(|a, b| a.position().partial_cmp(&b.position()).unwrap());
            objects
                .iter()
                .enumerate()
                .map(|(n, object)| describe(object, &step[key][n][3]))
                .collect()
        }
        "cells" => Json::from_iter(entries(&step[key]).map(|(name, _)| {
            let cells = save.cells(layer(name), Rect::EVERYWHERE).map(Result::unwrap).map(|cell| {
                let content =
                    cell.tile.sprite.as_ref().map_or(json!(cell.tile.value), |name| json!(name));
                json!([cell.column, cell.row, content])
            });
            (name, Json::from_iter(cells))
        })),
        "colliders" => Json::from_iter(entries(&step[key]).map(|(name, _)| {
            let colliders = save.colliders(layer(name), Rect::EVERYWHERE).unwrap();
            (name, Json::from_iter(colliders.iter().map(|collider| json!(collider.bounds.edges()))))
        })),
        "quads" => {
            list.update(save, Camera::new(VIEW), 0.0)?;
            Json::from_iter(list.quads().iter().map(|quad| {
                let [x, y] = quad.corners[0].map(f64::from);
                json!([list.sprites().id(quad.sprite), x + VIEW.min_x, y + VIEW.min_y])
            }))
        }
        "values" => json!(save.values()?),
        "orphans" => json!(save.orphans()?.len()),
        "uncommitted" => json!(save.uncommitted()),
        "orphaned_worlds" => json!(save.orphaned_worlds()?),
        "orphaned_layers" => json!(save.orphaned_layers()?),
        "missing_sprites" => json!(save.missing_sprites()),
        other => panic!("`{other}` cannot be expected"),
    })
}

/// Makes 2 and 2.0 equal.
fn with_floats(json: &Json) -> Json {
    match json {
        Json::Number(_) => json!(number(json)),
        Json::Array(list) => list.iter().map(with_floats).collect(),
        Json::Object(map) => map.iter().map(|(key, json)| (key, with_floats(json))).collect(),
        _ => json.clone(),
    }
}

/// Returns what went wrong, if anything did.
fn run(scenario: &Json) -> Result<(), String> {
    let project = Project::new("");
    project.copy_in(&Path::new(REPOSITORY).join("tests/scenarios/project"), "");
    let mut game = None;
    for step in items(&scenario["steps"]) {
        let mut outcome = Ok(());
        match text(&step["do"]) {
            "build" => {
                game = None;
                build(&project, step);
            }
            "open" => {
                game = None;
                let index = project.index();
                let save =
                    Save::open(project.path("s"), project.world(text(&step["world"])), &index);
                outcome = save.map(|save| game = Some(Game { save, list: DrawList::new(&index) }));
            }
            "expect" => {
                for (key, expected) in
                    entries(step).filter(|(key, _)| !["do", "box"].contains(&key.as_str()))
                {
                    let found = observe(game.as_mut().unwrap(), key, step).unwrap();
                    if with_floats(&found) != with_floats(expected) {
                        return Err(format!("`{key}` is {found}, and not {expected}"));
                    }
                }
            }
            _ => outcome = edit(&project, &mut game.as_mut().unwrap().save, step),
        }
        let error = outcome.as_ref().err().map(|error| match error {
            world::Error::Save(save::Error::OtherWorld { .. }) => "other_project",
            world::Error::Save(save::Error::NoSuchObject(_)) => "no_such_object",
            world::Error::Save(save::Error::NoSuchSprite(_)) => "no_such_sprite",
            world::Error::Save(save::Error::InvalidEdit { .. }) => "invalid_edit",
            _ => "another",
        });
        if error != step["error"].as_str() {
            return Err(format!("{step} gave {outcome:?}"));
        }
    }
    Ok(())
}

#[test]
fn the_runtime_passes_every_scenario() {
    let folder = Path::new(REPOSITORY).join("tests/scenarios");
    let mut failures = Vec::new();
    let mut count = 0;
    for file in files_under(&folder).iter().filter(|file| file.extension() == Some("json".as_ref()))
    {
        let scenarios: Json =
            serde_json::from_slice(&fs::read(folder.join(file)).unwrap()).unwrap();
        for scenario in items(&scenarios) {
            count += 1;
            if let Err(failure) = run(scenario) {
                failures.push(format!("{}: {failure}", text(&scenario["name"])));
            }
        }
    }
    assert!(failures.is_empty() && count > 40, "of {count}:\n{}", failures.join("\n"));
}
