//! What a row or an inline object becomes.

use std::collections::BTreeSet;

use assetc::world::{DERIVED_IDS, Rect, Value};

use crate::support::*;

/// `box` is 40 by 20 with its pivot at the middle of its foot, and transparent but for one pixel.
pub fn project(world: &str, csv: &str) -> Project {
    let project = Project::new(&format!(
        "{PLAIN}pivot = [0.5, 1.0]\n[world.w]\nplacements = '*.csv'\n{world}"
    ));
    let mut picture = solid(40, 20, CLEAR);
    picture[(3, 3)].0 = RED;
    project.paint("art/box.png", &picture);
    project.paint("art/fan_1.png", &solid(10, 2, RED));
    project.paint("art/fan_2.png", &solid(2, 8, RED));
    project.write("a.csv", csv);
    project
}

#[track_caller]
fn assert_boxes(project: &Project, expected: &[[f64; 4]]) {
    project.build();
    let world = project.world("w");
    world.verify().unwrap();
    assert_eq!(world.len(), expected.len());
    for (id, expected) in (1..).zip(expected) {
        let Rect { min_x, min_y, max_x, max_y } = world.get(id).unwrap().unwrap().bounds();
        let found = [min_x, min_y, max_x, max_y];
        assert!(
            found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9),
            "object {id}: {found:?}"
        );
    }
}

#[test]
fn a_box_is_the_untrimmed_frame_scaled_and_turned_about_the_pivot() {
    let csv = "id,sprite,x,y,rotation,scale,scale_x,flip_x,flip_y,width\n\
               1,box,100,50\n2,box,0,0,90\n3,box,0,0,,2,-0.5\n4,box,0,0,,,,1,true\n5,box,0,0,45\n6,fan,0,0\n7,box,0,0,,,,,,10";
    let r = 0.5f64.sqrt();
    let down = [
        [80.0, 30.0, 120.0, 50.0],
        [0.0, -20.0, 20.0, 20.0],
        [-20.0, -40.0, 20.0, 0.0],
        [-20.0, -20.0, 20.0, 0.0],
        [-20.0 * r, -40.0 * r, 40.0 * r, 20.0 * r],
        [-5.0, -8.0, 5.0, 0.0],
        [-5.0, -20.0, 5.0, 0.0],
    ];
    assert_boxes(&project("", csv), &down);

    // On the screen nothing changes, so each box is mirrored about its object's y.
    let mut up = down.map(|[left, top, right, bottom]| [left, -bottom, right, -top]);
    up[0] = [80.0, 50.0, 120.0, 70.0];
    assert_boxes(&project("y_axis = 'up'", csv), &up);
}

#[test]
fn shapes_have_tight_boxes_and_are_the_same_inline_and_in_a_file() {
    let csv = "id,sprite,x,y,width,height,shape,points,rotation\n1,,5,6,10,20\n2,,5,6,,,point\n3,,0,0,10,10,ellipse,,45\n\
               4,,1,1,,,polygon,\"0,0 4,0 0,3\",90\n5,,0,0,,,polyline,-1 -2 3 4";
    let inline = "objects = [{ id = 1, x = 5, y = 6, width = 10, height = 20 }, { id = 2, x = 5, y = 6, shape = 'point' },\n\
                  { id = 3, x = 0, y = 0, width = 10, height = 10, shape = 'ellipse', rotation = 45 },\n\
                  { id = 4, x = 1, y = 1, shape = 'polygon', points = [[0, 0], [4, 0], [0, 3]], rotation = 90 },\n\
                  { id = 5, x = 0, y = 0, shape = 'polyline', points = [[-1, -2], [3, 4]] }]";
    let centre = 50f64.sqrt();
    let boxes = [
        [5.0, 6.0, 15.0, 26.0],
        [5.0, 6.0, 5.0, 6.0],
        [-5.0, centre - 5.0, 5.0, centre + 5.0],
        [-2.0, 1.0, 1.0, 5.0],
        [-1.0, -2.0, 3.0, 4.0],
    ];
    assert_boxes(&project("", csv), &boxes);
    assert_boxes(&project(inline, "sprite,x,y"), &boxes);
}

#[test]
fn properties_keep_their_types() {
    let project = project(
        "objects = [{ id = 2, sprite = 'box', x = 0, y = 0, layer = 3, properties = { a = 1, b = 1.0, c = '1', d = true } }]",
        "id,sprite,x,y,name,layer,a,b,c,d,e:text,f:float,g:bool,shape,none\n1,box,0,0,\"Bo \"\"x\"\",\ny\",roofs,-7,2.5,007,TRUE,12,3,1,round,",
    );
    project.build();
    let world = project.world("w");
    let [file, inline] = [1, 2].map(|id| world.get(id).unwrap().unwrap());
    let text = |text: &'static str| Value::Text(text.into());
    let expected = [
        Value::Int(-7),
        Value::Float(2.5),
        text("007"),
        Value::Bool(true),
        text("12"),
        Value::Float(3.0),
        Value::Bool(true),
        text("round"),
    ];
    assert!(
        file.details().unwrap().properties.into_iter().eq([
            "a", "b", "c", "d", "e", "f", "g", "shape"
        ]
        .into_iter()
        .zip(expected))
    );
    assert_eq!(
        (file.details().unwrap().name, file.layer(), file.source()),
        ("Bo \"x\",\ny", Some("roofs"), "a.csv")
    );
    let expected = [
        ("a", Value::Int(1)),
        ("b", Value::Float(1.0)),
        ("c", text("1")),
        ("d", Value::Bool(true)),
    ];
    assert_eq!(
        (inline.details().unwrap().properties, inline.layer(), inline.source()),
        (expected.to_vec(), Some("3"), "assets.toml")
    );
}

#[test]
fn derived_ids_survive_changes_to_other_rows() {
    let project = project("", "");
    let ids = |csv: &str| {
        project.write("a.csv", csv);
        project.build();
        project
            .world("w")
            .query(Rect::EVERYWHERE)
            .map(|object| object.unwrap().id())
            .collect::<BTreeSet<_>>()
    };
    let first = ids("sprite,x,y,hp\nbox,1,2,\nbox,1,2,\nbox,1,2,5\nbox,0,4,\n");
    assert!(first.len() == 4 && first.iter().all(|id| DERIVED_IDS.contains(id)));
    assert_eq!(
        ids("hp,y,x,sprite,scale,extra\n,4.0,-0,box,1\n5,2,1,box\n,2,1,box\n,2,1,box\n"),
        first
    );
    assert!(
        ids("sprite,x,y,hp\nfan,9,9,\nbox,1,2,\nbox,1,2,\nbox,1,2,\nbox,1,2,5\nbox,0,4,\n")
            .is_superset(&first)
    );
    assert!(ids("sprite,x,y,hp\nbox,1,2,5\nbox,1,2,\n").is_subset(&first));
    assert!(ids("sprite,x,y\nbox,0,5\n").is_disjoint(&first));

    project.write("b.csv", "sprite,x,y\nbox,1,2\nbox,0,4\n");
    assert_eq!(ids("sprite,x,y,hp\nbox,1,2,\nbox,1,2,5\n"), first);
}

#[test]
fn bad_rows_are_all_reported_with_file_and_line() {
    let csv = "id,sprite,x,y,hp:int\n7,box,0,0\n,box,nan,0\n\n,box,0,-inf\n,box,1000000000000001,0\n7,box,1,1\n,bxo,0,0\n\
               ,box,0,\n-1,box,0,0\n4611686018427387904,box,0,0\n,box,0,0,1.5\n,box,1,5,2,5\n,,0,0\n8,box,0,0\n,\"box,0,0\n,box,0,0\n";
    for ending in ["\n", "\r\n", "\r"] {
        project("objects = [{ id = 8, sprite = 'box', x = 0, y = 0 }]", &csv.replace('\n', ending))
            .fail()
            .assert_reports(&[
                "a.csv:3 …`x` is `nan`",
                "a.csv:5 …`y` is `-inf`",
                "a.csv:6 …out of range…1e15",
                "a.csv:7 duplicate-object-id…a.csv:2",
                "a.csv:8 unknown-sprite…`box`?",
                "a.csv:9 …`y` is empty",
                "a.csv:10 …not an id",
                "a.csv:11 …too large",
                "a.csv:12 …not a whole number",
                "a.csv:13 …no column",
                "a.csv:14 …neither a sprite nor a size",
                "a.csv:15 duplicate-object-id…assets.toml:6",
                "a.csv:16 …never closes",
            ]);
    }
}

#[test]
fn a_bad_header_says_what_to_do() {
    for (csv, expected) in [
        ("sprite x y\nbox 1 2", "commas"),
        ("sprit,x,y", "`sprit`"),
        ("sprite,x,y,X", "two columns"),
        ("", "empty"),
        ("s\0\0\0p\0\0\0", "UTF-8"),
    ] {
        project("", csv).fail().assert_reports(&[&format!("a.csv:1 bad-placement…{expected}")]);
    }
}

#[test]
fn a_bom_spaces_capitals_and_blank_rows_change_nothing() {
    let project = project("", "sprite,x,y,flip_x\nbox,1,2,true\n");
    project.build();
    let expected = project.snapshot();
    project
        .write("a.csv", "\u{feff}Sprite, X ,Y,Flip X,\r\n,,,,\r\n\r\n box ,\"1\", 2.0,TRUE,\r\n");
    project.build();
    assert_eq!(project.snapshot(), expected);
}

#[test]
fn a_known_column_is_known_however_it_is_spelt_or_typed() {
    let project = project(
        "",
        "id:int,sprite,x:float,y,scaleX,FlipX,name:text,a\n7.0,box,1,2,3,true, \"bo\",.5",
    );
    project.build();
    let world = project.world("w");
    let object = world.get(7).unwrap().unwrap();
    assert_eq!(
        (object.position(), object.scale(), object.flip()),
        ([1.0, 2.0], [3.0, 1.0], [true, false])
    );
    assert_eq!(
        (object.details().unwrap().name, object.details().unwrap().properties),
        ("bo", vec![("a", Value::Float(0.5))])
    );
}

#[test]
fn a_space_before_a_quote_never_splits_a_cell_unnoticed() {
    let csv = "x, y, shape, name, note\n1, 2, point, \"Smith, John\"\n3, 4, point, \"say \"\"hi\"\"\", k\n5, 6, point, \"plain\"";
    project("", csv)
        .fail()
        .assert_reports(&["a.csv:2 …remove the space", "a.csv:3 …remove the space"]);
}

#[test]
fn stray_quotes_and_look_alike_signs_are_named() {
    let csv = "sprite,x,y,name\nbox,1,2,\"big\nbox,3,4,b\nbox,5,6,\"small\nbox,\u{2013}4,0\nbox,0,0,6\" nail\nbox,0,0,\"last";
    project("", csv).fail().assert_reports(&[
        "a.csv:2 …never closes",
        "a.csv:5 …U+2013",
        "a.csv:7 …never closes",
    ]);
}

#[test]
fn a_large_file_is_parsed_in_stretches_with_the_same_rows_and_lines() {
    let note = "a \"\"line\"\",\nbox,9,9,\n".repeat(40);
    let rows: String =
        (0..6000).map(|n| format!("box,{n},0,\"{note}\"\r\nbox,{n},1,6\" nail\r\n")).collect();
    let project = project("", &format!("sprite,x,y,note\n{rows}"));
    assert!(rows.len() > 4 << 20);
    project.build();
    let (world, notes) =
        (project.world("w"), [note.trim().replace("\"\"", "\""), "6\" nail".to_owned()]);
    for object in world.query(Rect::EVERYWHERE).map(Result::unwrap) {
        let expected = Value::from(&*notes[object.position()[1] as usize]);
        assert_eq!(object.details().unwrap().property("note"), Some(&expected));
    }
    assert_eq!(world.len(), 12_000);

    project.write("a.csv", format!("sprite,x,y,note\nbox,?,0\n{rows}box,0,?\nbxo,0,0\n"));
    let last = 3 + rows.lines().count();
    let expected = [
        "a.csv:2 …`x`".to_owned(),
        format!("a.csv:{last} …`y`"),
        format!("a.csv:{} unknown-sprite", last + 1),
    ];
    project.fail().assert_reports(&expected.each_ref().map(String::as_str));
}

#[test]
fn a_quote_that_swallows_a_huge_file_is_refused_at_its_line() {
    let csv = format!("sprite,x,y\nbox,0,0\n\"box,0,0\n{}", "box,1000,1000\n".repeat(5 << 20));
    project("", &csv).fail().assert_reports(&["a.csv:3 …64 MiB…never closes"]);
}
