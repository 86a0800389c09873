//! Tiled maps and LDtk projects.

mod cells;
mod drawing;
mod ldtk;
mod maps;
mod random;
mod settings;
mod tile_sprites;
mod tilesets;

use std::collections::BTreeMap;
use std::path::Path;

use image::RgbaImage;
use serde_json::Value;

use crate::support::{Project, REPOSITORY};

/// The samples, with a manifest whose world `w` has these placements.
fn samples(placements: &str) -> Project {
    let project = Project::new("");
    project.copy_in(&Path::new(REPOSITORY).join("tests/data/levels"), "");
    place(&project, placements, "");
    project
}

/// The levels of `tests/data/levels/drawn`, built.
fn drawn() -> Project {
    let project = Project::new("");
    project.copy_in(&Path::new(REPOSITORY).join("tests/data/levels/drawn"), "");
    project.build();
    project
}

/// An orthogonal map with one tile layer, `ground`, whose tileset is `t.png`.
pub fn tile_map(side: u32, columns: usize, gids: &[u32]) -> String {
    let size = format!(r#"width="{columns}" height="{}""#, gids.len() / columns);
    let tile = format!(r#"tilewidth="{side}" tileheight="{side}""#);
    let data = Vec::from_iter(gids.iter().map(u32::to_string)).join(",");
    format!(
        r#"<map orientation="orthogonal" {size} {tile}>
<tileset firstgid="1" {tile}><image source="t.png"/></tileset>
<layer name="ground" {size}><data encoding="csv">{data}</data></layer>
</map>"#
    )
}

/// Runs `world render` with these words.
#[track_caller]
fn render(project: &Project, words: &str) -> RgbaImage {
    let run = project.line(&format!("world render {words} --to render.png"));
    assert_eq!(run.code, 0, "{}", run.stderr);
    image::open(project.path("render.png")).unwrap().into_rgba8()
}

/// Runs a command that prints JSON Lines.
#[track_caller]
fn lines(project: &Project, words: &str) -> Vec<Value> {
    let run = project.line(words);
    assert_eq!(run.code, 0, "{}", run.stderr);
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn place(project: &Project, placements: &str, rest: &str) {
    let placements = Vec::from_iter(placements.split(' '));
    project.manifest(&format!("[world.w]\nplacements = {placements:?}\n{rest}"));
}

fn text(project: &Project, file: &str) -> String {
    String::from_utf8(project.read(file)).unwrap()
}

#[track_caller]
fn replace(project: &Project, file: &str, old: &str, new: &str) {
    let text = text(project, file);
    assert!(text.contains(old), "{file} has no {old}");
    project.write(file, text.replacen(old, new, 1));
}

/// Builds, and gives the objects by their editor's ids.
#[track_caller]
fn objects(project: &Project) -> BTreeMap<String, Value> {
    project.build();
    let lines = project.line("world export w --format jsonl").stdout;
    let by_id = |line| {
        let object: Value = serde_json::from_str(line).unwrap();
        (object["properties"]["editor.id"].to_string().replace('"', ""), object)
    };
    let objects: BTreeMap<_, _> = lines.lines().map(by_id).collect();
    assert_eq!(objects.len(), lines.lines().count(), "an object is there twice");
    objects
}

fn edges(object: &Value) -> [f64; 4] {
    ["min_x", "min_y", "max_x", "max_y"].map(|edge| object[edge].as_f64().unwrap())
}

#[track_caller]
fn assert_box(object: &Value, expected: [f64; 4]) {
    let is_near = edges(object).iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01);
    assert!(is_near, "{object} is not at {expected:?}");
}
