//! Which pages a camera needs, and the budget that holds wherever it stands.

use std::collections::BTreeSet;
use std::path::Path;

use assetc::draw::{Camera, DrawList, PageView};
use assetc::index::Index;
use assetc::world::{Rect, World};
use serde_json::Value;

use crate::page_groups::regions;
use crate::support::*;

/// Levels of every kind, with parallax and animation, on pages of a tile or two.
fn paged_levels() -> (Project, Index) {
    let project = Project::new("");
    project.copy_in(&Path::new(REPOSITORY).join("tests/data/levels/drawn"), "");
    let index = project.profile("paged").index;
    (project, index)
}

fn pages_in(index: &Index, world: &World<'_>, view: Rect) -> BTreeSet<u32> {
    let change = PageView::new(index).update(world, Camera::new(view), 0.0).unwrap();
    change.fetch.into_iter().collect()
}

fn view_at(x: f64, y: f64, [width, height]: [f64; 2]) -> Rect {
    Rect::new(x, y, x + width, y + height)
}

fn worst_view(world: &Value) -> (Rect, u64) {
    let edges = world["worst_view"]["box"].as_array().unwrap();
    let [left, top, right, bottom] = [0, 1, 2, 3].map(|edge| edges[edge].as_f64().unwrap());
    (Rect::new(left, top, right, bottom), world["worst_view"]["gpu_bytes"].as_u64().unwrap())
}

#[test]
fn a_view_has_every_page_that_is_drawn_within_its_margin() {
    let (_project, index) = paged_levels();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut list = DrawList::new(&index);
    let mut spared = 0;
    for name in index.worlds.keys() {
        let world = index.open_world(name).unwrap();
        let all = index.world_pages(name).unwrap();
        for layer in 0..world.layers().unwrap().len() {
            list.set_visible(layer, true);
        }
        for _ in 0..150 {
            let view = view_at(rng.f64() * 300.0 - 100.0, rng.f64() * 300.0 - 150.0, [20.0, 12.0]);
            let margin = rng.f64() * 10.0;
            let mut pages = PageView::new(&index);
            pages.update(&world, Camera::new(view), margin).unwrap();
            assert!(pages.pages().all(|page| all.contains(&page)));
            spared += usize::from(pages.pages().count() < all.len());
            let moved = view.moved_by([0; 2].map(|_| margin * (2.0 * rng.f64() - 1.0)));
            for quad in list.update(&world, Camera::new(moved), 3.0 * rng.f64()).unwrap() {
                assert!(pages.contains(quad.page), "{name} at {view:?}");
            }
        }
    }
    assert!(spared > 300, "{spared}");
}

#[test]
fn pages_are_fetched_ahead_and_dropped_behind_and_follow_a_save() {
    let project = Project::new(&format!(
        "{PLAIN}atlas = '{{id}}'\npivot = [0, 0]\n[world.w]\nobjects = [\
         {{ id = 1, sprite = 'a', x = 1000, y = 0 }}, {{ id = 2, sprite = 'b', x = 1100, y = 0 }}]"
    ));
    for (name, seed) in [("a", 1), ("b", 2), ("c", 3)] {
        project.paint(&format!("art/{name}.png"), &noise(10, 10, seed));
    }
    project.build();
    let world = project.world("w");
    let mut pages = PageView::new(&project.index());
    let mut go = |x: f64| {
        let change = pages.update(&world, Camera::new(view_at(x, 0.0, [50.0; 2])), 100.0).unwrap();
        (change.fetch, change.drop)
    };
    assert_eq!(go(849.0), (vec![], vec![]));
    assert_eq!(go(851.0), (vec![0], vec![]));
    assert_eq!(go(751.0), (vec![], vec![]));
    assert_eq!(go(749.0), (vec![], vec![0]));
    assert_eq!(go(1090.0), (vec![1, 0], vec![]));

    let bytes = project.index().atlases["a"].pages[0].bytes;
    let file = project.index().atlases["a"].pages[0].color.clone();
    assert_eq!(bytes as usize, project.read(format!("build/{file}")).len());
    assert_eq!(
        project.line("world pages w --box 900,0,1050,9").stdout,
        format!("atlas,page,bytes,gpu_bytes,file\na,0,{bytes},{},{file}\n", 12 * 12 * 4)
    );
    project.edit(
        r#"{"op":"move","id":2,"x":5,"y":5}
{"op":"insert","sprite":"c","x":9000,"y":0}"#,
    );
    let atlases = |flags: &str| {
        let rows = project.line(format!("world pages w {flags}").trim()).stdout;
        String::from_iter(rows.lines().skip(1).map(|row| &row[..1]))
    };
    assert_eq!([atlases(""), atlases("--save s")], ["ab", "abc"]);
    assert_eq!([atlases("--box 0,0,9,9"), atlases("--box 0,0,9,9 --save s")], ["", "b"]);
    assert_eq!(atlases("--box 0,0,9,9 --margin 1000"), "a");
}

/// With whole coordinates, whole camera positions are all that there is to try.
#[test]
fn the_worst_view_is_the_one_that_brute_force_finds() {
    const SIZE: [f64; 2] = [30.0, 18.0];
    let project = Project::new("");
    let mut rng = fastrand::Rng::with_seed(2);
    for sprite in 0..14 {
        project.paint(&format!("art/{sprite}x.png"), &noise(rng.u32(1..9), rng.u32(1..9), sprite));
    }
    let mut manifest = format!("{PLAIN}atlas = '{{id}}'\npivot = [0, 0]\n");
    for world in 0..12 {
        let rows = (0..rng.u32(1..40))
            .map(|_| format!("{}x,{},{}\n", rng.u32(0..14), rng.i32(-60..60), rng.i32(-40..40)));
        project.write(format!("{world}.csv"), format!("sprite,x,y\n{}", String::from_iter(rows)));
        let y_axis = ["down", "up"][world % 2];
        manifest += &format!("[world.{world}]\nplacements = '{world}.csv'\ny_axis = '{y_axis}'\n");
    }
    let budget = |limits: &str| {
        project.manifest(&format!(
            "{manifest}[profile.default.budget.view]\nsize = [30, 18]\n{limits}"
        ));
    };
    budget("");
    project.build();
    let index = project.index();
    let report = project.line("report --json").json();

    let mut most = [0; 3];
    for reported in report["worlds"].as_array().unwrap() {
        let world = project.world(reported["name"].as_str().unwrap());
        let objects = Vec::from_iter(world.query(Rect::EVERYWHERE).map(Result::unwrap));
        let needs = |view: Rect| {
            let seen = objects.iter().filter(|object| object.bounds().intersects(&view));
            let sprites = BTreeSet::from_iter(seen.map(|object| object.sprite().unwrap()));
            let pages = || sprites.iter().map(|&sprite| &index.atlases[sprite].pages[0]);
            let gpu_bytes = pages().map(|page| page.gpu_bytes).sum();
            [sprites.len() as u64, gpu_bytes, pages().map(|page| page.bytes).sum()]
        };
        let mut worst = [0; 3];
        for at in 0..150 * 110 {
            let needs = needs(view_at(f64::from(at % 150 - 90), f64::from(at / 150 - 66), SIZE));
            worst = [0, 1, 2].map(|kind| needs[kind].max(worst[kind]));
        }
        let (view, gpu_bytes) = worst_view(reported);
        assert_eq!((gpu_bytes, needs(view)[1], view.size()), (worst[1], worst[1], SIZE));
        most = [0, 1, 2].map(|kind| most[kind].max(worst[kind]));
    }

    let before = project.snapshot();
    for (key, most) in ["pages", "gpu_memory", "bytes"].into_iter().zip(most) {
        budget(&format!("{key} = {most}"));
        project.build();
        budget(&format!("{key} = {}", most - 1));
        let errors = project.fail().json()["diagnostics"].clone();
        let message = errors[0]["message"].as_str().unwrap();
        assert!(message.contains("the view ") && message.contains("x/0"), "{message}");
        assert_eq!(
            (&errors[0]["code"], project.snapshot()),
            (&"over-budget".into(), before.clone())
        );
    }
}

#[test]
fn no_view_of_a_level_with_parallax_is_worse_than_the_worst() {
    const SIZE: [f64; 2] = [24.0, 14.0];
    let (project, index) = paged_levels();
    let manifest = String::from_utf8(project.read("assets.toml")).unwrap();
    project.manifest(&(manifest + "budget.view.size = [24, 14]"));
    let pages = Vec::from_iter(index.pages());
    let mut rng = fastrand::Rng::with_seed(3);
    for reported in
        project.line("report --json --profile paged").json()["worlds"].as_array().unwrap()
    {
        let world = index.open_world(reported["name"].as_str().unwrap()).unwrap();
        let needs = |view| -> u64 {
            pages_in(&index, &world, view)
                .into_iter()
                .map(|page| pages[page as usize].gpu_bytes)
                .sum()
        };
        let (view, gpu_bytes) = worst_view(reported);
        assert_eq!(needs(view), gpu_bytes, "{reported}");
        for _ in 0..400 {
            let view = view_at(rng.f64() * 300.0 - 100.0, rng.f64() * 300.0 - 150.0, SIZE);
            assert!(needs(view) <= gpu_bytes, "{view:?} beats {reported}");
        }
    }
}

#[test]
fn a_view_budget_holds_for_a_world_that_needs_far_more_as_a_whole() {
    let project = regions(3, "[profile.default.budget]\nview = { size = [1920, 1080], pages = 7 }");
    project.build();
    assert!(project.index().worlds["w"].pages["main"].len() > 7);
    let manifest = String::from_utf8(project.read("assets.toml")).unwrap();
    project.manifest(&manifest.replace("size = [1920, 1080], ", ""));
    project.fail().assert_reports(&["missing-key: the view budget has no `size`"]);
}
