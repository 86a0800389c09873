//! Saves of both formats, with changes whose checksums are put right, before and after a patch.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::sync::LazyLock;

use assetc_pipeline::build::build;
use assetc_runtime::draw::{Camera, DrawList};
use assetc_runtime::index::Index;
use assetc_runtime::world::{self, Placement, Rect, Save};
use rusqlite::Connection;
use rusqlite::types::Value;
use tempfile::TempDir;

use super::binary::{changes, look_at, options, overwrite};

const MANIFEST: &str =
    "[[sprites]]\ncolor = 'art/{id}.png'\n[world.yard]\nplacements = ['a.csv', '*.tmx']";
const MAP: &str = "<map orientation='orthogonal' width='2' height='1' tilewidth='16' tileheight='16'>
    <tileset firstgid='1' source='soil.tsx'/>
    <layer name='ground' width='2' height='1'><data encoding='csv'>1,2</data></layer>
    <objectgroup name='a'><object id='1' x='3' y='4'/><object id='2' gid='1' x='9' y='4'/></objectgroup></map>";

/// A project with three builds, and a save that has been through the first two.
static PLAYED: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("art")).unwrap();
    for file in ["art/coin.png", "art/gem.png", "soil.png", "soil.tsx"] {
        fs::copy(super::data("../scenarios/project").join(file), path(file)).unwrap();
    }
    fs::write(path("assets.toml"), MANIFEST).unwrap();
    for patch in 0..3 {
        let row = |n: usize| format!("\ncoin,{},{},{}", 20 * n + n % 2 * patch, n % 7, n % 3);
        fs::write(
            path("a.csv"),
            format!("sprite,x,y,worth{}", String::from_iter((3 * patch..150).map(row))),
        )
        .unwrap();
        let _ = fs::remove_file(path("1.tmx"));
        fs::write(path(&format!("{}.tmx", patch.max(1))), MAP).unwrap();
        let mut options = options(folder.path());
        options.out = Some(path(&patch.to_string()));
        assert!(build(&options, &|_| {}).ok);
        if patch < 2 {
            play(&path("s"), &path(&patch.to_string()), 150).unwrap();
        }
    }
    folder
});

pub fn save(input: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s");
    if input.len() % 4 == 3 {
        fs::copy(super::data("format-1/yard.save"), &path).unwrap();
        change_columns(&Connection::open(&path).unwrap(), input);
        let _ = play(&path, &super::data("format-1/output"), 4);
    } else {
        fs::copy(PLAYED.path().join("s"), &path).unwrap();
        change_nodes(&Connection::open(&path).unwrap(), input);
        let _ = play(&path, &PLAYED.path().join(["1", "2"][input.len() % 2]), 4);
    }
}

/// Searches and draws a save, changes some of its objects, and commits.
fn play(path: &Path, output: &Path, edits: usize) -> Result<(), world::Error> {
    let index = Index::open(output).unwrap();
    let mut save = Save::open(path, index.open_world("yard")?, &index)?;
    let view = Rect::new(-50.0, -50.0, 400.0, 90.0);
    look_at(save.query(view));
    look_at(save.nearest(5.0, 5.0).take(20).map(|hit| hit.map(|(object, _)| object)));
    black_box(DrawList::new(&index).update(&save, Camera::new(view), 0.0).is_ok());
    black_box((save.orphans().is_ok(), save.orphaned_layers().is_ok(), save.values().is_ok()));
    let nearest = save.nearest(0.0, 0.0).flatten().take(edits);
    for (number, id) in (0..).zip(Vec::from_iter(nearest.map(|(object, _)| object.id()))) {
        look_at(save.get(id).transpose().into_iter());
        let _ = match number % 5 {
            0 => save.move_to(id, number.into(), -3.5),
            1 => save.rotate_to(id, 30.0).and_then(|()| save.set(id, "hp", 3)),
            2 => save.insert(Placement::sprite("gem", 1.0, 2.0).name("made")).map(drop),
            3 => save.remove(id).and_then(|()| save.set_cell(0, number, 0, Some("gem"), 2)),
            _ => save.set_sprite(id, "gem"),
        };
    }
    save.set_value("name", "text")?;
    save.commit()
}

fn change_nodes(database: &Connection, input: &[u8]) {
    let mut select = database.prepare("SELECT number, data FROM nodes ORDER BY number").unwrap();
    let rows = select.query_map([], |row| row.try_into()).unwrap();
    let mut nodes: Vec<(i64, Vec<u8>)> = rows.map(Result::unwrap).collect();
    let link = |number: i64, data: &[u8]| {
        [&number.to_le_bytes()[..], &crc32fast::hash(data).to_le_bytes()].concat()
    };
    let old_links = Vec::from_iter(nodes.iter().map(|(number, data)| link(*number, data)));
    let count = nodes.len();
    for (thing, place, new) in changes(input) {
        overwrite(&mut nodes[thing % count].1, place, new);
    }
    // A node is written after its children, and row 0 comes last.
    for child in 1..count {
        let new_link = link(nodes[child].0, &nodes[child].1);
        for (_, data) in &mut nodes {
            if let Some(at) = data.windows(12).position(|bytes| bytes == old_links[child]) {
                data[at..at + 12].copy_from_slice(&new_link);
            }
        }
    }
    let checksum = crc32fast::hash(&nodes[0].1[4..]);
    overwrite(&mut nodes[0].1, 0, &checksum.to_le_bytes());
    database.execute_batch("PRAGMA synchronous = OFF").unwrap();
    for node in nodes {
        database.execute("UPDATE nodes SET data = ?2 WHERE number = ?1", node).unwrap();
    }
}

fn change_columns(database: &Connection, input: &[u8]) {
    const COLUMNS: [(&str, &str); 5] = [
        ("save", "project world next_id"),
        ("changes", "id removed x y rotation details sprite layer shape flip_x scale_x cell"),
        ("frames", "min_x max_y"),
        ("buckets", "entries entries entries entries"),
        ("hidden", "slots"),
    ];
    let columns =
        COLUMNS.iter().flat_map(|(table, names)| names.split(' ').map(move |name| (table, name)));
    let columns = Vec::from_iter(columns);
    for (thing, place, new) in changes(input) {
        let (table, column) = columns[thing % columns.len()];
        let select = format!("SELECT {column} FROM {table} ORDER BY 1 DESC LIMIT 1");
        let old: Value = database.query_row(&select, [], |row| row.get(0)).unwrap();
        let with = |mut bytes: [u8; 8]| {
            overwrite(&mut bytes, place, new);
            bytes
        };
        let value = match old.clone() {
            _ if thing >= 240 => {
                [Value::Null, Value::Integer(-1), Value::Blob(new.into())][place % 3].clone()
            }
            Value::Integer(whole) => i64::from_le_bytes(with(whole.to_le_bytes())).into(),
            Value::Real(number) => f64::from_le_bytes(with(number.to_le_bytes())).into(),
            Value::Blob(mut bytes) => {
                overwrite(&mut bytes, place, new);
                if column == "entries" && bytes.len() >= 4 {
                    let checksum = crc32fast::hash(&bytes[4..]);
                    bytes[..4].copy_from_slice(&checksum.to_le_bytes());
                }
                bytes.into()
            }
            _ => String::from_utf8_lossy(new).into_owned().into(),
        };
        let _ = database
            .execute(&format!("UPDATE {table} SET {column} = ? WHERE {column} IS ?"), [value, old]);
    }
}
