//! Pages by use: sprites that are seen together share pages.

use std::collections::BTreeSet;
use std::fmt::Write;

use assetc::index::Index;
use image::RgbaImage;

use crate::levels::tile_map;
use crate::support::*;

const MAPS: &str = "[world.'{id}']\nplacements = 'maps/{id}.tmx'\n";
const REGION: f64 = 3000.0;

/// Eight maps. All use the first 16 tiles of a sheet, and each has 30 of its own, spread through it.
fn eight_maps(manifest: &str) -> Project {
    let project = Project::new(&format!("{manifest}\n{MAPS}"));
    project.paint("maps/t.png", &noise(256, 272, 1));
    for map in 0..8 {
        write_map(&project, map, &[]);
    }
    project
}

fn write_map(project: &Project, map: u32, more: &[u32]) {
    let own = (0..30).map(|tile| 17 + 8 * tile + map);
    let gids = Vec::from_iter((1..=16).chain(own).chain(more.iter().copied()));
    project.write(format!("maps/{map}.tmx"), tile_map(16, gids.len(), &gids));
}

fn page_of(index: &Index, id: &str) -> u32 {
    index.sprites[id].page
}

/// A square of regions. Each has its own sprites and some common ones, all named at random.
pub fn regions(side: usize, manifest: &str) -> Project {
    let project = Project::new(&format!(
        "{PLAIN}[atlas.main]\ngroup = 'world'\n[world.w]\nplacements = 'w.csv'\n{manifest}"
    ));
    let mut rng = fastrand::Rng::with_seed(5);
    let mut sprites = |count| {
        let sprite = |_| {
            let name = String::from_iter((0..8).map(|_| rng.lowercase()));
            let picture = noise(rng.u32(12..36), rng.u32(12..36), rng.u64(..));
            project.paint(&format!("art/{name}.png"), &picture);
            name
        };
        Vec::from_iter((0..count).map(sprite))
    };
    let common = sprites(6);
    let own = Vec::from_iter((0..side * side).map(|_| sprites(8)));
    let mut csv = "sprite,x,y\n".to_owned();
    for (region, own) in own.iter().enumerate() {
        for name in own.iter().chain(&common).cycle().take(140) {
            let [x, y] = [region % side, region / side].map(|at| (at as f64 + rng.f64()) * REGION);
            writeln!(csv, "{name},{},{}", x.round(), y.round()).unwrap();
        }
    }
    project.write("w.csv", csv);
    project
}

#[test]
fn each_map_needs_the_common_tiles_and_its_own_and_no_others() {
    let project = eight_maps("");
    let output = project.built_output();
    let index = &output.index;
    assert_eq!(index.atlases["main"].pages.len(), 9);
    for map in 0..8 {
        let pages =
            BTreeSet::from([page_of(index, "t/0"), page_of(index, &format!("t/{}", 16 + map))]);
        assert_eq!(index.worlds[&map.to_string()].pages["main"], Vec::from_iter(pages));
    }
    let sheet = noise(256, 272, 1);
    for tile in 0..256 {
        let source = image::imageops::crop_imm(&sheet, tile % 16 * 16, tile / 16 * 16, 16, 16);
        output.assert_shows(&format!("t/{tile}"), &source.to_image());
    }

    project.manifest(&format!("[atlas.main]\ngroup = 'none'\n{MAPS}"));
    assert_eq!(project.built_output().index.atlases["main"].pages.len(), 1);
}

#[test]
fn sprites_that_no_level_shows_keep_off_the_pages_of_levels() {
    let project = eight_maps(PLAIN);
    project.paint("art/hero.png", &noise(9, 9, 2));
    project.build();
    let index = project.index();
    let hero = page_of(&index, "hero");
    assert!(index.worlds.values().all(|world| !world.pages["main"].contains(&hero)));
}

#[test]
fn no_view_of_a_world_of_regions_needs_a_fifth_of_its_pages() {
    let project = regions(6, "");
    project.build();
    let index = project.index();
    let world = project.world("w");
    let pages = &index.atlases["main"].pages;
    let total: u64 = pages.iter().map(|page| page.bytes).sum();
    assert!(pages.len() < 80, "{} pages", pages.len());
    for (column, row) in (0..40 * 70).map(|at| (at % 40, at / 40)) {
        let [x, y] = [f64::from(column) * 450.0, f64::from(row) * 257.0];
        let hits = world.query(assetc::world::Rect::new(x, y, x + 1920.0, y + 1080.0));
        let needed =
            BTreeSet::from_iter(hits.map(|hit| page_of(&index, hit.unwrap().sprite().unwrap())));
        let bytes: u64 = needed.iter().map(|&page| pages[page as usize].bytes).sum();
        assert!(5 * bytes <= total, "{bytes} of {total} at {x},{y}");
    }

    let run = project.line("build --no-cache --jobs 1 --out alone");
    assert_eq!((run.code, snapshot(&project.path("alone"))), (0, project.snapshot()));
}

#[test]
fn the_frames_of_an_animation_share_a_page_even_when_pages_are_small() {
    let mut objects = String::new();
    let project = Project::new("");
    for animation in 0..12 {
        for frame in 0..5 {
            let picture = noise(14 + frame * 2, 24 - frame, u64::from(5 * animation + frame));
            project.paint(&format!("art/{animation}a_{frame}.png"), &picture);
        }
        // A blank frame is the same image in all of them, and must not tie them together.
        project.paint(&format!("art/{animation}a_9.png"), &RgbaImage::new(8, 8));
        // One frame is also placed by itself, far away. The last two are placed nowhere.
        if animation < 10 {
            write!(objects, "{{ sprite = '{animation}a', x = 0, y = 0 }}, ").unwrap();
            write!(objects, "{{ sprite = '{animation}a_2', x = {animation}e5, y = 9e5 }}, ")
                .unwrap();
        }
    }
    project.manifest(&format!(
        "{PLAIN}[atlas.main]\ngroup = 'world'\nmax_size = 90\n[world.w]\nobjects = [{objects}]"
    ));
    project.build();
    let index = project.index();
    assert!(index.atlases["main"].pages.len() > 4 && index.animations.len() == 12);
    for (name, animation) in &index.animations {
        let pages = BTreeSet::from_iter(animation.frames.iter().map(|id| page_of(&index, id)));
        assert_eq!(pages.len(), 1, "{name}");
    }
}

#[test]
fn with_a_lock_a_repainted_tile_and_a_new_one_change_a_page_each() {
    let project = eight_maps("[project]\nlayout_lock = 'assets.lock'");
    assert_eq!(project.line("lock").code, 0);
    project.build();
    let before = project.index();

    let mut sheet = noise(256, 272, 1);
    sheet[(5, 20)].0 = RED;
    project.paint("maps/t.png", &sheet);
    // Tile 260 is new, and tile 17 was another map's own.
    write_map(&project, 3, &[261, 18]);
    assert_eq!(project.build().built()[1], 2);
    let after = project.index();
    for (id, sprite) in &before.sprites {
        let now = &after.sprites[id];
        assert_eq!((now.page, now.x, now.y), (sprite.page, sprite.x, sprite.y), "{id}");
    }
    let page = page_of(&after, "t/260") as usize;
    assert_eq!(page as u32, page_of(&after, "t/19"));
    let [old, new] = [&before, &after].map(|index| &index.atlases["main"].pages[page]);
    assert!(new.width == old.width && new.height <= old.height + 20);
    assert_eq!(after.worlds["3"].pages["main"].len(), 3);
    project.assert_equals_clean_build();

    // A map of new tiles gets a page of its own, after the locked ones.
    project.write("maps/new.tmx", tile_map(16, 8, &Vec::from_iter(263..271)));
    project.build();
    assert_eq!(project.index().worlds["new"].pages["main"], [9]);
}

#[test]
fn moving_objects_regroups_the_pages_as_a_clean_build_would() {
    let project = regions(3, "");
    project.build();
    let before = project.index();
    // Every third sprite is now also seen in the first region.
    let mut csv = String::from_utf8(project.read("w.csv")).unwrap();
    for (id, place) in before.sprites.keys().step_by(3).zip(0..) {
        writeln!(csv, "{id},{},900", 90 * place).unwrap();
    }
    project.write("w.csv", csv);
    project.build();
    assert_ne!(project.index().sprites, before.sprites);
    project.assert_equals_clean_build();

    let manifest = String::from_utf8(project.read("assets.toml")).unwrap();
    project.manifest(&manifest.replace("group = 'world'", "group = 'world'\nmax_size = 64"));
    project.build();
    project.assert_equals_clean_build();
}
