//! The forms that placement files come in: spreadsheets' exports, and JSON Lines.

use assetc::world::{Rect, Value};

use crate::placements::project;
use crate::support::Project;

const SHEET: &str = "sprite|x|y|flip_x|name|litres|count|open\n\
                     box|1200.5|-0.25|TRUE|Café € Müller|2.5|1500|TRUE\n\
                     box|12.125|7|FALSE|\"two\nlines\"|1.125|-3|FALSE\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn western(text: &str) -> Vec<u8> {
    text.chars().map(|c| if c == '€' { 0x80 } else { c as u8 }).collect()
}

#[track_caller]
fn assert_same_world(plain: &str, forms: impl IntoIterator<Item = Vec<u8>>) {
    assert_same_world_with("", plain, forms);
}

/// The forms are read by a world that has this `setting`, and the plain text by one without.
#[track_caller]
fn assert_same_world_with(setting: &str, plain: &str, forms: impl IntoIterator<Item = Vec<u8>>) {
    let clean = project("", plain);
    clean.build();
    let expected = clean.snapshot();
    let project = project(setting, "");
    for form in forms {
        project.write("a.csv", &form);
        project.build();
        assert_eq!(project.snapshot(), expected, "{:.300}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn every_form_of_a_sheet_gives_the_same_world() {
    let with = |separator| SHEET.replace('|', separator);
    let german = with(";").replace('.', ",").replace("TRUE", "WAHR").replace("FALSE", "FALSCH");
    let quoted = SHEET.replace("\"two\nlines\"", "two~lines").replace('.', ",");
    let quoted = quoted.lines().map(|row| format!("\"{}\"\n", row.replace('|', "\",\"")));
    let texts = [
        with(";"),
        with("\t"),
        with("|"),
        with("\t").replace('.', ","),
        german.clone(),
        german.replace('-', "−"),
        german.replace("1200,5", "1.200,5").replace("1500", "1\u{a0}500"),
        with(";").replace("1200.5", "1,200.5"),
        quoted.collect::<String>().replace('~', "\n"),
        format!("sep=:\r\n{}", with(":")),
        format!("\u{feff}\"sep=;\"\n{german}"),
        format!("\"Level 1; x, y;;\n;;;\n\nSaved;2024\n{}", german.replace(";x;", "; X ;")),
    ];
    let encoded = [
        utf16(&format!("\u{feff}{}", with("\t")), u16::to_le_bytes),
        utf16(&format!("\u{feff}{german}"), u16::to_be_bytes),
    ];
    assert_same_world(&with(","), texts.map(String::into_bytes).into_iter().chain(encoded));
}

const WESTERN: &str = "encoding = 'windows-1252'";

#[test]
fn a_declared_encoding_gives_the_objects_and_ids_of_utf8() {
    let sheet = SHEET.replace('|', ",");
    // A byte order mark wins over the setting.
    let marked = format!("\u{feff}{sheet}").into_bytes();
    assert_same_world_with(WESTERN, &sheet, [western(&sheet), marked]);
    assert_same_world_with("encoding = 'UTF-16LE'", &sheet, [utf16(&sheet, u16::to_le_bytes)]);
    let russian = b"sprite,x,y,name\nbox,1,2,\xC4\xEE\xEC\n".to_vec();
    assert_same_world_with("encoding = 'cp1251'", "sprite,x,y,name\nbox,1,2,Дом\n", [russian]);
    // The second byte of this character is that of `|`.
    let japanese = b"sprite|x|y|name\nbox|1|2|\x83\x7C\n".to_vec();
    assert_same_world_with("encoding = 'shift_jis'", "sprite,x,y,name\nbox,1,2,ポ\n", [japanese]);
    let json = r#"{"sprite":"box","x":1,"y":2,"name":"Zoë"}"#;
    assert_same_world_with(WESTERN, "sprite,x,y,name\nbox,1,2,Zoë\n", [json.into()]);
}

#[test]
fn a_change_of_encoding_alone_is_built() {
    let project = project(WESTERN, "");
    project.write("a.csv", b"id,sprite,x,y,name\n1,box,1,2,\xC4\xEE\xEC\n");
    let name = || project.world("w").get(1).unwrap().unwrap().details().unwrap().name.to_owned();
    project.build();
    assert_eq!(name(), "Äîì");
    project
        .manifest(&String::from_utf8(project.read("assets.toml")).unwrap().replace("1252", "1251"));
    project.build();
    assert_eq!(name(), "Дом");
}

#[test]
fn an_encoding_is_never_guessed() {
    let project = project("", "");
    let far =
        [b"sprite,x,y,name\n", &b"box,1,2,a\n".repeat(400_000)[..], b"box,1,2,\xEB\n"].concat();
    for (bytes, expected) in [
        (&b"sprite,x,y,name\nbox,1,2,\xC4\xEE\xEC\n"[..], "a.csv:2 …not UTF-8…as UTF-8…`encoding`"),
        (b"sprite,x,y,name,note\n\nbox,1,2,Zo\xC3\xAB,\xA0\n", "a.csv:3 …not UTF-8…`encoding`"),
        (b"sprite,x,y,Gr\xF6\xDFe\n", "a.csv:1 …not UTF-8…`encoding`"),
        (&far, "a.csv:400002 …not UTF-8…`encoding`"),
        (&utf16("sprite,x,y\n", u16::to_le_bytes), "a.csv:1 …zero bytes…utf-16le"),
        (b"{\"x\":1,\"y\":2}\n{\"name\":\"\xEB\"}", "a.csv:2 …not UTF-8…(save the file as UTF-8)"),
    ] {
        project.write("a.csv", bytes);
        project.fail().assert_reports(&[expected]);
    }
    let misspelt = crate::placements::project("encoding = 'ansi'", "sprite,x,y");
    misspelt.fail().assert_reports(&["assets.toml:6 bad-value…the name of an encoding"]);
}

#[test]
fn json_lines_in_a_json_file_are_no_level_whatever_they_hold() {
    let project = Project::new("[world.w]\nplacements = 'a.json'");
    let line = r#"{"x":1,"y":2,"width":1,"height":1,"name":"maps","properties":{"layers":2}}"#;
    for count in 1..=2 {
        project.write("a.json", format!("{line}\n").repeat(count));
        project.build();
        assert_eq!(project.world("w").len(), count);
    }
}

#[test]
fn a_mark_that_may_set_off_thousands_is_never_guessed() {
    for (csv, cell) in [
        ("sprite;x;y\nbox;1.234;5", "`x` is `1.234`"),
        ("sprite;x;y\nbox;1,234;5", "`x` is `1,234`"),
        ("sprite;x;y\nbox;1.234;5,5", "`x` is `1.234`"),
        ("sprite\tx\ty\nbox\t5.5\t-1,234", "`y` is `-1,234`"),
        ("sprite,x,y\nbox,\"1,234\",5", "`x` is `1,234`"),
        ("sprite;x;y;gold\nbox;1,5;5;12.000", "`gold` is `12.000`"),
        ("id,sprite,x,y\n1.000,box,0,0", "`id` is `1.000`"),
    ] {
        project("", csv).fail().assert_reports(&[&format!("a.csv:2 …{cell}…thousands")]);
    }
}

#[test]
fn where_points_are_decimal_a_property_with_commas_is_text() {
    let project = project("", "id,sprite,x,y,to,tint\n1,box,1.234,0,\"1,5\",\"255,128,100\"\n");
    project.run(&["build", "--json"]).assert_reports(&["a.csv:2 doubtful-number…`tint:text`"]);
    let world = project.world("w");
    let object = world.get(1).unwrap().unwrap();
    assert_eq!(object.position(), [1.234, 0.0]);
    let expected = [("tint", Value::from("255,128,100")), ("to", Value::from("1,5"))];
    assert_eq!(object.details().unwrap().properties, expected);
}

#[test]
fn the_last_row_of_a_large_file_settles_the_first() {
    let filler = format!("box|0|0|\"{}\"\n", "a|\n".repeat(1000)).repeat(1500);
    let sheet = format!("sprite|x|y|note\nbox|1.125|0|2.5\n{filler}box|0.5|0|é\n");
    let plain = sheet.replace('|', ",").replace("a,", "a|");
    let tabs = sheet.replace('|', "\t").replace("a\t", "a|").replace('.', ",");
    let marked = utf16(&format!("\u{feff}{tabs}"), u16::to_le_bytes);
    assert_same_world_with(WESTERN, &plain, [western(&tabs), marked]);
}

#[test]
fn an_error_quotes_its_line_and_cell_in_any_encoding() {
    let sheet = "Étage\r\n\r\nsprite;name;x;y\r\nbox;Zoë, Bo;oops;2\r\n";
    let project = project(WESTERN, "");
    for form in [western(sheet), utf16(&format!("\u{feff}{sheet}"), u16::to_le_bytes)] {
        project.write("a.csv", form);
        let run = project.fail();
        run.assert_reports(&["a.csv:4 …`x` is `oops`"]);
        let expected =
            serde_json::json!({"text": "box;Zoë, Bo;oops;2", "marked": {"start": 13, "end": 17}});
        assert_eq!(run.json()["diagnostics"][0]["excerpt"], expected);
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    let project = project("", "");
    for (bytes, expected) in [
        (&b"PK\x03\x04\x14\0\0\0"[..], "a.csv:1 …workbook…as CSV"),
        (b"box,1,2\nsprite,x,y\nbox,3,4\n", "a.csv:1 …header is on line 2"),
        (b"Level 1\n\nsprite;x;why\n", "a.csv:3 …no `y` column"),
        (b"shape;x;y;points\npolygon;0;0;0,5 0 8 0 4 6,5\n", "a.csv:2 …decimal points"),
        (b"sprite;x;y;a\nbox;1.5;2,5;3,5\n", "a.csv:2 …`a:float`"),
        (b"[\n{\"x\":1,\"y\":2}\n]", "a.csv:1 …one JSON document"),
    ] {
        project.write("a.csv", bytes);
        project.fail().assert_reports(&[expected]);
    }
}

const OBJECTS: &str = "id,sprite,x,y,layer,name,flip_x,rotation,shape,points,width,height,hp,rate\n\
                       7,box,1.5,-2,3,Zoë,true,15,,,,,4,2.0\n2305843009213693951,fan,0,0\n\
                       ,box,5,5\n,box,5,5\n,,1,1,,,,,polygon,0 0 4 0 0 3\n,,2,2,,,,30,ellipse,,8,4\n";

#[test]
fn json_lines_give_the_same_world_as_csv_and_an_export_reads_back() {
    let lines = r#"{"id":7,"sprite":"box","x":1.5,"y":-2,"layer":3,"name":"Zoë","flip_x":true,"rotation":15,"properties":{"rate":2.0,"hp":4,"none":null}}
        {"id":"2305843009213693951","sprite":"fan","x":0,"y":0,"name":null}

        {"sprite":"box","x":5,"y":5}
        {"sprite":"box","x":5.0,"y":5e0}
        {"shape":"polygon","x":1,"y":1,"points":[[0,0],[4,0],[0,3]]}
        {"shape":"ellipse","x":2,"y":2,"rotation":30,"width":8,"height":4}"#;
    let source = project("", OBJECTS);
    source.build();
    let exported = source.line("world export w --format jsonl").stdout;
    let windows = utf16(&format!("\u{feff}{}", lines.replace('\n', "\r\n")), u16::to_le_bytes);
    assert_same_world(OBJECTS, [lines.into(), windows, exported.into()]);
}

#[test]
fn bad_json_lines_are_all_reported_however_far_apart() {
    let filler = format!("{{\"sprite\":\"box\",\"x\":0,\"y\":0,\"name\":\"\\\",{:2000}\"}}\n", "");
    let bad = r#"{"sprite":"box","x":NaN,"y":0}
        {"sprite":"box","x":"1","y":0}
        {"sprite":"box","x":1}
        {"sprite":"box","x":1,"y":0,"rotaton":5}
        {"sprite":"box","x":1,"y":0,"properties":{"loot":[1]}}
        {"sprite":"box","x":1,"y":0,"id":"4611686018427387904"}
        {"sprite":"bxo","x":1,"y":0}"#;
    let project = project("", &filler.repeat(2000));
    project.build();
    assert_eq!(project.world("w").query(Rect::EVERYWHERE).count(), 2000);
    project.write("a.csv", format!("{{\"x\":1,\n{}{bad}", filler.repeat(2000)));
    project.fail().assert_reports(&[
        "a.csv:1 …not a JSON object",
        "a.csv:2002 …finite",
        "a.csv:2003 …`x` is \"1\"",
        "a.csv:2004 …no `y`",
        "a.csv:2005 …`rotation`?",
        "a.csv:2006 …`loot`",
        "a.csv:2007 …too large",
        "a.csv:2008 unknown-sprite",
    ]);
}
