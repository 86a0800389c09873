//! Saves as a game meets them, in the cases that the model does not reach.

use std::sync::Arc;

use assetc::world::{
    self, Hits, Placement, RUNTIME_IDS, Rect, Save, Shape, View, World, save::Error,
};

use crate::placements::project;
use crate::support::*;

/// A row of boxes, 50 apart, whose ids count from 0.
pub fn row_of(count: u64) -> Project {
    let rows: String = (0..count).map(|id| format!("{id},box,{},0\n", id * 50)).collect();
    let project = project("", &format!("id,sprite,x,y\n{rows}"));
    project.build();
    project
}

#[track_caller]
fn refusal<T>(outcome: Result<T, world::Error>) -> Error {
    match outcome.map(drop) {
        Err(world::Error::Save(error)) => error,
        other => panic!("{other:?}"),
    }
}

fn x_of(save: &Save<'_>, id: u64) -> f64 {
    save.get(id).unwrap().unwrap().position()[0]
}

fn sql(project: &Project, file: &str, statements: &str) {
    rusqlite::Connection::open(project.path(file)).unwrap().execute_batch(statements).unwrap();
}

#[test]
fn a_made_object_is_just_what_the_same_placement_builds() {
    let csv = "id,sprite,x,y,rotation,scale_x,scale_y,width,height,flip_x,shape,points,name,layer,a\n\
               0,box,1.5,2,33,2,-3,,,true,,,bo,roofs,7\n1,fan,0,0,,,,5,64\n2,,1,1,20,,,9,4,,ellipse\n\
               3,,1,1,70,2,1,,,,polygon,0 0 4 0 0 3\n4,,8,9,,,,,,,point";
    for world in ["", "y_axis = 'up'"] {
        let project = project(world, csv);
        project.build();
        let mut save = project.save("s");
        let placements = [
            Placement::sprite("box", 1.5, 2.0)
                .rotation(33.0)
                .scale(2.0, -3.0)
                .flip(true, false)
                .name("bo")
                .layer("roofs")
                .property("a", 7),
            Placement::sprite("fan", 0.0, 0.0).size(5.0, 64.0),
            Placement::shape(Shape::Ellipse, 1.0, 1.0).size(9.0, 4.0).rotation(20.0),
            Placement::shape(Shape::Polygon, 1.0, 1.0)
                .points([[0.0, 0.0], [4.0, 0.0], [0.0, 3.0]])
                .scale(2.0, 1.0)
                .rotation(70.0),
            Placement::shape(Shape::Point, 8.0, 9.0),
        ];
        let describe = |o: world::Object<'_>| {
            format!(
                "{:?}",
                (
                    o.sprite(),
                    o.layer(),
                    o.bounds(),
                    o.rotation(),
                    o.scale(),
                    o.flip(),
                    o.shape(),
                    o.details()
                )
            )
        };
        for (id, placement) in (0..).zip(placements) {
            let (made, built) =
                (save.insert(placement).unwrap(), describe(save.get(id).unwrap().unwrap()));
            let [x, y] = save.get(id).unwrap().unwrap().position();
            save.move_to(id, x, y).and_then(|()| save.commit()).unwrap();
            for id in [id, made] {
                assert_eq!(describe(save.get(id).unwrap().unwrap()), built);
                assert_eq!(
                    describe(
                        save.query(Rect::EVERYWHERE).flatten().find(|o| o.id() == id).unwrap()
                    ),
                    built
                );
            }
        }
    }
}

#[test]
fn a_bad_edit_is_refused_and_changes_nothing() {
    let project = row_of(3);
    let mut save = project.save("s");
    save.move_to(1, 7.0, 0.0).unwrap();
    let long = "x".repeat(16 << 20);
    for outcome in [
        save.move_to(1, f64::NAN, 0.0),
        save.move_to(2, 0.0, 1e16),
        save.rotate_to(2, f64::INFINITY),
        save.set(2, "a", f64::NAN),
        save.set(2, "a", &*long),
        save.insert(Placement::shape(Shape::Polygon, 0.0, 0.0)).map(drop),
        save.insert(Placement::sprite("", 0.0, 0.0)).map(drop),
    ] {
        assert!(matches!(refusal(outcome), Error::InvalidEdit { .. }));
    }
    assert!(matches!(
        refusal(save.insert(Placement::sprite("bxo", 0.0, 0.0))),
        Error::NoSuchSprite(_)
    ));
    assert!(matches!(refusal(save.remove(u64::MAX)), Error::NoSuchObject(u64::MAX)));
    assert_eq!((save.uncommitted(), x_of(&save, 1)), (1, 7.0));
    assert_eq!(save.insert(Placement::sprite("box", 0.0, 0.0)).unwrap(), RUNTIME_IDS.start);
}

#[test]
fn what_is_not_a_save_of_this_world_is_refused_and_left_as_it_was() {
    let project = row_of(3);
    project.edit(r#"{"op":"remove","id":1}"#);
    let ours = project.read("s");
    let refuse = |file: &str| {
        let (before, index) = (project.read(file), project.index());
        let error = refusal(Save::open(project.path(file), project.world("w"), &index));
        let again = refusal(Save::open_read_only(project.path(file), project.world("w"), &index));
        assert!(project.read(file) == before && again.to_string() == error.to_string());
        error
    };
    project.write("one byte", "x");
    sql(&project, "other.db", "CREATE TABLE t (a)");
    sql(&project, "bare.db", "PRAGMA application_id = 7");
    for file in
        ["a.csv", "bare.db", "one byte", "other.db", project.world_path("w").to_str().unwrap()]
    {
        assert!(matches!(refuse(file), Error::NotASave), "{file}");
    }
    sql(&project, "s", "PRAGMA user_version = 3");
    assert!(matches!(refuse("s"), Error::Newer(3)));
    project.write("s", &ours[..ours.len() / 2]);
    assert!(matches!(refuse("s"), Error::Damaged(_)));

    project.write("s", ours);
    project
        .manifest(&format!("[project]\nname = 'sequel'\n{PLAIN}[world.w]\nplacements = '*.csv'"));
    project.build();
    assert!(matches!(refuse("s"), Error::OtherWorld { world, .. } if &*world == "w"));
    assert!(
        !files_under(&project.path(""))
            .iter()
            .any(|file| file.to_string_lossy().ends_with("-lock") && !file.starts_with("build"))
    );
}

#[test]
fn one_writer_has_a_save_at_a_time_and_readers_see_its_commits() {
    let project = row_of(3);
    let (mut save, index) = (project.save("s"), project.index());
    assert!(matches!(
        refusal(Save::open(project.path("s"), project.world("w"), &index)),
        Error::Busy
    ));
    let mut reader = Save::open_read_only(project.path("s"), project.world("w"), &index).unwrap();
    assert!(matches!(refusal(reader.remove(1)), Error::ReadOnly));
    save.move_to(1, 7.0, 0.0).unwrap();
    assert_eq!(x_of(&reader, 1), 50.0);
    save.commit().unwrap();
    assert_eq!(x_of(&reader, 1), 7.0);

    // Even with the lock gone, neither of two writers can undo the other's work.
    project.remove("s-lock");
    project.paint("art/box.png", &solid(9, 9, RED));
    project.build();
    let second = project.save("s");
    save.set_value("gold", 1).unwrap();
    assert!(matches!(refusal(save.commit()), Error::ChangedElsewhere));
    assert!(matches!(refusal(reader.get(1)), Error::ChangedElsewhere));
    assert_eq!(x_of(&second, 1), 7.0);
}

#[test]
fn a_commit_that_fails_keeps_its_changes_for_the_next() {
    let project = row_of(3);
    let mut save = project.save("s");
    sql(
        &project,
        "s",
        "CREATE TRIGGER fail BEFORE INSERT ON nodes BEGIN SELECT raise(ABORT, 'no'); END",
    );
    save.move_to(1, 7.0, 0.0).and_then(|()| save.move_to(2, 8.0, 0.0)).unwrap();
    save.set_value("gold", 3).unwrap();
    assert!(save.commit().is_err());
    save.start_commit().and_then(|()| save.move_to(2, 9.0, 0.0)).unwrap();
    assert!(save.finish_commit().is_err());
    let reader = Save::open_read_only(project.path("s"), project.world("w"), None).unwrap();
    assert_eq!([x_of(&save, 1), x_of(&save, 2), x_of(&reader, 1)], [7.0, 9.0, 50.0]);
    sql(&project, "s", "DROP TRIGGER fail");
    save.commit().unwrap();
    assert_eq!([x_of(&reader, 1), x_of(&reader, 2)], [7.0, 9.0]);
    assert_eq!(reader.value("gold").unwrap(), Some(3.into()));
}

#[test]
fn a_made_object_outlives_its_sprite_and_its_id_is_never_given_again() {
    let project = row_of(1);
    let world_file = project.read(project.world_path("w"));
    let mut save = project.save("s");
    let [first, second] =
        [(); 2].map(|()| save.insert(Placement::sprite("fan_1", 0.0, 0.0)).unwrap());
    save.remove(second).and_then(|()| save.commit()).unwrap();
    drop(save);
    assert!(project.read(project.world_path("w")) == world_file);
    project.remove("art/fan_1.png");
    project.build();
    let mut save = project.save("s");
    assert_eq!(save.missing_sprites(), ["fan_1"]);
    assert_eq!(save.get(first).unwrap().unwrap().bounds(), Rect::new(-5.0, -2.0, 5.0, 0.0));
    assert_eq!(save.insert(Placement::sprite("box", 0.0, 0.0)).unwrap(), second + 1);
    save.remove(first).and_then(|()| save.commit()).unwrap();
    drop(save);
    assert!(project.save("s").missing_sprites().is_empty());
}

#[test]
fn many_threads_search_during_a_commit() {
    let project = row_of(20_000);
    let world = Arc::new(project.world("w"));
    let mut save = Save::open(project.path("s"), world.clone(), None).unwrap();
    for round in 1..4 {
        (0..20_000)
            .step_by(round)
            .for_each(|id| save.move_to(id, id as f64 * 50.0, round as f64).unwrap());
        save.start_commit().unwrap();
        let search = |thread: u64| {
            for id in (thread..20_000).step_by(97) {
                let x = id as f64 * 50.0;
                let y = (1..=round).rfind(|round| id.is_multiple_of(*round as u64)).unwrap() as f64;
                let found: Vec<_> =
                    save.at(x, 0.0).map(Result::unwrap).map(|o| (o.id(), o.position())).collect();
                assert_eq!(found, [(id, [x, y])]);
                assert_eq!(world.nearest(x, 0.0).next().unwrap().unwrap().0.id(), id);
            }
        };
        std::thread::scope(|scope| {
            (0..4).for_each(|thread| drop(scope.spawn(move || search(thread))))
        });
    }
}

#[test]
fn a_search_allocates_nothing_for_each_hit() {
    let project = row_of(20_000);
    let mut save = project.save("s");
    let world: Arc<World<'_>> = save.world().clone();
    let allocations = |search: &dyn Fn() -> usize| {
        assert_eq!(search(), 20_000);
        allocation_counter::measure(|| _ = search()).count_total
    };
    assert_eq!(
        allocations(&|| world.query(Rect::EVERYWHERE).with_sprite("box").flatten().count()),
        0
    );
    assert_eq!(allocations(&|| world.within(0.0, 0.0, 1e7).flatten().count()), 0);
    assert!(allocations(&|| world.nearest(0.0, 0.0).flatten().count()) < 10);
    (0..20_000).for_each(|id| save.move_to(id, id as f64, id as f64).unwrap());
    assert!(
        allocations(&|| save.query(Rect::EVERYWHERE).with_sprite("box").flatten().count()) < 10
    );
    save.commit().unwrap();
    // A few for each node.
    assert!(
        allocations(&|| save.query(Rect::EVERYWHERE).with_sprite("box").flatten().count()) < 2000
    );
}

#[test]
fn a_shaking_camera_with_a_margin_sees_an_object_enter_once() {
    let (project, mut view) = (row_of(3), View::new());
    let world = project.world("w");
    let mut look = |right: f64| {
        let camera = Rect::new(-10.0, -10.0, right, 0.0);
        let change = view.update_with_inner(world.query(camera.grown(10.0)), camera).unwrap();
        (change.entered.iter().map(|object| object.id()).collect::<Vec<_>>(), change.left)
    };
    let changes = [29.0, 30.0, 29.0, 31.0, 20.0, 19.0].map(&mut look);
    let nothing = || (vec![], vec![]);
    assert_eq!(
        changes,
        [(vec![0], vec![]), (vec![1], vec![]), nothing(), nothing(), nothing(), (vec![], vec![1])]
    );
    assert!(view.update([Err(world::Error::NotAWorld)]).is_err() && view.ids().eq([0]));
}

#[test]
fn a_write_protected_save_is_read_and_nothing_is_left_beside_it() {
    let project = row_of(3);
    project.edit(r#"{"op":"move","id":1,"x":7,"y":0}"#);
    let mut permissions = project.path("s").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.path("s"), permissions).unwrap();
    let before = files_under(&project.path(""));
    let reader = Save::open_read_only(project.path("s"), project.world("w"), None).unwrap();
    assert_eq!((x_of(&reader, 1), files_under(&project.path(""))), (7.0, before));
    assert!(matches!(
        refusal(Save::open(project.path("s"), project.world("w"), None)),
        Error::Io(_)
    ));
}
