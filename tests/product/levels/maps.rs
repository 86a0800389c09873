//! Tiled's objects, worlds and errors.

use serde_json::json;

use super::*;

/// The boxes of a sample map, by Tiled's ids.
fn expected(project: &Project, map: &str) -> BTreeMap<String, [f64; 4]> {
    let table = text(project, "tiled/expected.csv");
    let rows = table.lines().map(|row| Vec::from_iter(row.split(','))).filter(|row| row[6] == map);
    rows.map(|row| (row[0].to_owned(), [2, 3, 4, 5].map(|at| row[at].parse().unwrap()))).collect()
}

#[track_caller]
fn assert_boxes(project: &Project, maps: &[(&str, [f64; 2])]) {
    let mut found = objects(project);
    for &(map, [x, y]) in maps {
        for (id, [left, top, right, bottom]) in expected(project, map) {
            assert_box(&found.remove(&id).unwrap(), [left + x, top + y, right + x, bottom + y]);
        }
    }
    assert!(found.is_empty(), "{found:?}");
}

#[test]
fn every_form_of_a_map_gives_the_editors_boxes_and_the_same_objects() {
    let project = samples("");
    for map in ["harbour", "drift"] {
        let forms = ["tmx", "tmj", "flat.tmj"].map(|form| {
            place(&project, &format!("tiled/{map}.{form}"), "");
            assert_boxes(&project, &[(map, [0.0; 2])]);
            let mut objects = objects(&project);
            for object in objects.values_mut() {
                // These follow from the file's name.
                for key in ["/id", "/source", "/properties/owner"] {
                    object.pointer_mut(key).map(Value::take);
                }
            }
            objects
        });
        assert_eq!(forms[0], forms[1]);
        assert_eq!(forms[0], forms[2]);
    }
}

#[test]
fn boxes_hold_whatever_the_pivot_and_the_y_axis() {
    let project = samples("");
    place(&project, "tiled/harbour.tmx", "y_axis = 'up'\n[sprite.'*']\npivot = [0.25, 0.1]");
    let found = objects(&project);
    for (id, [left, top, right, bottom]) in expected(&project, "harbour") {
        assert_box(&found[&id], [left, -bottom, right, -top]);
    }
    assert_eq!(project.index().sprites["props/1"].pivot, [0.25, 0.1]);
}

#[test]
fn properties_come_from_the_object_its_template_and_its_tile() {
    let found = objects(&samples("tiled/harbour.tmx"));
    let dock = json!({
        "berths": -3, "depth": 2.5, "label": "Fish & café", "open": true, "owner": found["1"]["id"],
        "sign": "tiled/props.png", "tint": "#ff3366aa", "editor.id": 14, "editor.class": "zone",
    });
    assert_eq!(found["14"]["properties"], dock);
    assert_eq!(found["1"]["properties"], json!({"hp": 5, "editor.id": 1, "editor.class": "crate"}));
    assert_eq!(found["2"]["properties"]["hp"], 20);
    let lantern = json!({"lit": false, "radius": 48.5, "editor.id": 26, "editor.class": "light"});
    assert_eq!(found["26"]["properties"], lantern);
    let having = |pointer| {
        let is_set = |object: &Value| object.pointer(pointer) == Some(&json!(true));
        Vec::from_iter(found.iter().filter(|(_, object)| is_set(object)).map(|(id, _)| &**id))
    };
    assert_eq!(having("/properties/editor.hidden"), ["28", "30"]);
    assert_eq!(having("/flip_x"), ["11", "5", "7"]);
    assert_eq!(having("/flip_y"), ["6", "7"]);
    assert_eq!([&found["25"]["name"], &found["22"]["layer"]], ["lantern", "stalls"]);
}

#[test]
fn text_classes_and_lists_are_read_from_both_formats() {
    let project = samples("a.tmx");
    project.write(
        "a.tmx",
        r#"<map orientation="orthogonal"><objectgroup><object id="1" class="sign" width="8" height="4">
        <properties><property name="poem">a&#10;b</property><property name="to" type="object" value="0"/>
        <property name="stats" type="class"><properties><property name="hp" type="int" value="3"/></properties></property>
        <property name="keys" type="list"><item type="bool" value="true"/></property>
        </properties><text>Hello</text></object></objectgroup></map>"#,
    );
    let properties = json!([
        {"name": "poem", "type": "string", "value": "a\nb"},
        {"name": "to", "type": "object", "value": 0},
        {"name": "stats", "type": "class", "value": {"hp": 3}},
        {"name": "keys", "type": "list", "value": [{"type": "bool", "value": true}]},
    ]);
    let object =
        json!({"id": 1, "type": "sign", "text": {"text": "Hello"}, "properties": properties});
    let layers = json!([{"type": "objectgroup", "objects": [object]}]);
    project.write("a.json", json!({"orientation": "hexagonal", "layers": layers}).to_string());
    let expected = json!({
        "poem": "a\nb", "stats.hp": 3, "keys.0": true, "keys.count": 1,
        "editor.id": 1, "editor.class": "sign", "editor.text": "Hello",
    });
    for map in ["a.tmx", "a.json"] {
        place(&project, map, "");
        assert_eq!(objects(&project)["1"]["properties"], expected);
    }
}

#[test]
fn a_save_finds_its_object_after_the_map_is_edited_converted_and_renamed() {
    let project = samples("tiled/harbour.tmx");
    let id = objects(&project)["1"]["id"].as_str().unwrap().to_owned();
    // Worked out apart from the program: the BLAKE3 hash of "tiled/harbour" and "1".
    assert_eq!(id, "5009976267832861820");
    let edit = format!(r#"{{"op":"set","id":"{id}","properties":{{"open":true}}}}"#);
    assert_eq!(project.edit(&edit).code, 0);

    replace(&project, "tiled/harbour.tmx", r#"name="crate" gid="2" x="48""#, r#"gid="3" x="9""#);
    project.build();
    let saved = project.line(&format!("world get w {id} --save s --json")).json();
    assert_eq!([&saved["x"], &saved["properties"]["open"]], [&json!(9.0), &json!(true)]);

    place(&project, "tiled/harbour.tmj", "");
    assert_eq!(objects(&project)["1"]["id"], id);
    project.write("tiled/port.tmx", project.read("tiled/harbour.tmx"));
    place(&project, "tiled/port.tmx", "");
    assert_ne!(objects(&project)["1"]["id"], id);
    let pin =
        r#"<properties><property name="assetc_id" value="tiled/harbour"/></properties><layer"#;
    replace(&project, "tiled/port.tmx", "<layer", pin);
    assert_eq!(objects(&project)["1"]["id"], id);
}

#[test]
fn a_world_places_each_of_its_maps_once() {
    let project = samples("all.world tiled/*.world tiled/harbour.tmx tiled/sea*.tmx");
    project.write("tiled/sea_-2_3.tmx", project.read("tiled/drift.tmx"));
    let maps = json!({"maps": [{"fileName": "tiled\\harbour.tmx", "x": 1000, "y": -50}]});
    project.write("all.world", maps.to_string());
    let pattern = json!({
        "regexp": r"sea_(-?\d+)_(-?\d+)\.tmx", "multiplierX": 100, "multiplierY": 10, "offsetY": 7,
    });
    project.write("tiled/sea.world", json!({"patterns": [pattern]}).to_string());
    assert_boxes(&project, &[("harbour", [1000.0, -50.0]), ("drift", [-200.0, 37.0])]);

    project.write(
        "tiled/more.world",
        r#"{"maps": [{"fileName": "harbour.tmx"}, {"fileName": "gone.tmx"}]}"#,
    );
    project.fail().assert_reports(&[
        "tiled/more.world:1 …already has a place, at all.world:1",
        "tiled/more.world:1 missing-file…tiled/gone.tmx",
    ]);
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let project = samples("tiled/harbour.tmx");
    let (before, map) = (objects(&project), text(&project, "tiled/harbour.tmx"));
    let windows =
        format!("\u{feff}{}", map.replace('\n', "\r\n").replace("templates/", "templates\\"));
    let utf_16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin_1 = map.replace("UTF-8", "ISO-8859-1").chars().map(|c| c as u8).collect();
    for bytes in [utf_16, latin_1, windows.into_bytes()] {
        project.write("tiled/harbour.tmx", bytes);
        assert_eq!(objects(&project), before);
    }
    project.write("tiled/harbour.tmx", Vec::from_iter(map.chars().map(|c| c as u8)));
    project.fail().assert_reports(&["harbour.tmx…not UTF-8…as UTF-8…encoding=\""]);
    project.write("tiled/harbour.tmx", map.replace("UTF-8", "ANSI"));
    project.fail().assert_reports(&["harbour.tmx:1 …no encoding `ANSI`"]);
}

#[test]
fn errors_name_the_file_the_line_and_the_fix() {
    let deep = format!("{}{}<layer", "<group>".repeat(100_000), "</group>".repeat(100_000));
    let cases = [
        (
            "harbour.tmx",
            r#"x="80.5""#,
            r#"x="80,5""#,
            "harbour.tmx:40 bad-level: `x` cannot be `80,5`",
        ),
        ("harbour.tmx", r#"x="80.5""#, r#"x="1e99""#, "harbour.tmx:40 …out of range"),
        ("harbour.tmx", r#"gid="12""#, r#"gid="11""#, "harbour.tmx:55 …the gid 11"),
        ("harbour.tmx", r#"id="13""#, r#"id="12""#, "harbour.tmx:55 duplicate-object-id…:54"),
        ("harbour.tmx", "orbs.tsx", "orb.tsx", "harbour.tmx:4 missing-file…`tiled/orbs.tsx`?"),
        ("harbour.tmx", "orbs.tsx", "C:\\art\\orbs.tsx", "harbour.tmx:4 bad-path"),
        ("harbour.tmx", "orthogonal", "oblique", "harbour.tmx:2 …`oblique` maps"),
        ("harbour.tmx", "</map>", "", "harbour.tmx:…XML"),
        ("harbour.tmx", "<layer", &deep, "harbour.tmx:10 …more than 64 deep"),
        ("trees.tsx", "bush.png", "Bush.png", "trees.tsx:7 wrong-case"),
        (
            "props.tsx",
            "<?xml",
            "version https://git-lfs.github.com/spec/v1\n",
            "props.tsx…lfs-pointer",
        ),
        (
            "templates/trigger.tx",
            "<object",
            "<object template='trigger.tx'",
            "trigger.tx:3 …another",
        ),
    ];
    for (file, old, new, report) in cases {
        let project = samples("tiled/harbour.tmx");
        replace(&project, &format!("tiled/{file}"), old, new);
        project.fail().assert_reports(&[report]);
    }
    let null = samples("tiled/harbour.tmj");
    replace(&null, "tiled/harbour.tmj", "80.5", "null");
    null.fail().assert_reports(&["harbour.tmj:…`x` cannot be `null`"]);
    let both = samples("tiled/drift.tmx tiled/drift.tmj");
    both.fail().assert_reports(&["drift.tmx:…drift.tmj:…known as `tiled/drift`"]);

    let project = samples("a.tmx");
    project.write("a.tmx", r#"<map orientation="orthogonal"><layer/></map>"#);
    project.line("build --json").assert_reports(&["a.tmx:null empty-level"]);
}
