//! What a manifest and a Tiled project say of levels: patterns, classes and layers.

use serde_json::json;

use super::*;
use crate::support::{RED, solid};

#[test]
fn a_pattern_gives_a_world_for_each_match() {
    let pattern = "[world.'map_{id}']\nplacements = ['maps/{id}.tmx', 'more/{id}/*.csv', 'all.csv']\ny_axis = 'up'\n";
    let project = Project::new(&format!("{pattern}[world.map_b]\ny_axis = 'down'"));
    project.paint("maps/t.png", &solid(8, 8, RED));
    for name in ["a.tmx", "b.TMX", "old/c.tmx"] {
        project.write(format!("maps/{name}"), tile_map(8, 1, &[1]));
    }
    for name in ["all", "more/a/1", "more/a/2"] {
        project.write(format!("{name}.csv"), "shape,x,y\npoint,0,0");
    }
    project.build();
    let worlds = || {
        Vec::from_iter(
            project
                .index()
                .worlds
                .into_iter()
                .map(|(name, world)| (name, world.objects, world.cells)),
        )
    };
    assert_eq!(worlds(), [("map_a".to_owned(), 3, 1), ("map_b".to_owned(), 1, 1)]);
    assert_eq!(
        ["a", "b"].map(|id| project.world(&format!("map_{id}")).extent().unwrap().unwrap().min_y),
        [-8.0, 0.0]
    );

    project.write("maps/d.tmx", tile_map(8, 1, &[1]));
    assert_eq!(project.build().built(), [0, 0, 1]);
    assert_eq!(worlds().len(), 3);
    project.assert_equals_clean_build();

    for (manifest, expected) in [
        ("[world.'{id}']\nplacements = 'all.csv'", "missing-key…maps/{id}.tmx"),
        ("[world.'{id}']\nplacements = 'maps/{id}.tmj'", "no-match: `maps/{id}.tmj`"),
        ("[world.w]\nplacements = 'maps/{id}.tmx'", "[world.\"{id}\"]"),
        ("[world.'{id}']\nplacements = 'maps/{id}.tmx'\nclasses = { a = 'u' }", "unknown-sprite"),
        (
            "[world.w]\nlayers = [{ name = 'a' }, { name = 'a' }, { sort = 'y' }]",
            "listed twice|has no `name`",
        ),
    ] {
        project.manifest(manifest);
        project.fail().assert_reports(&Vec::from_iter(expected.split('|')));
    }
}

#[test]
fn an_object_has_the_defaults_of_its_class() {
    let project = Project::case("tiled-class-defaults");
    assert_eq!(objects(&project)["1"]["properties"]["hp"], 30);

    let member =
        |name: &str, kind: &str, value: Value| json!({"name": name, "type": kind, "value": value});
    let gear =
        json!({"name": "gear", "type": "class", "propertyType": "Gear", "value": {"weight": 2}});
    let classes = json!({"propertyTypes": [
        {"type": "class", "name": "Foe", "members": [member("hp", "int", 40.into()), gear]},
        {"type": "class", "name": "Gear", "members": [member("weight", "float", 1.into()), member("rusty", "bool", true.into())]},
    ]});
    project.write("g.tiled-project", classes.to_string());
    project.write(
        "maps/deep/m.tmx",
        text(&project, "m.tmx").replace("<map ", r#"<map class="Gear" "#),
    );
    place(&project, "maps/deep/m.tmx", "");
    let expected = json!({"hp": 40, "gear.weight": 2.0, "gear.rusty": true, "editor.id": 1, "editor.class": "Foe"});
    assert_eq!(objects(&project)["1"]["properties"], expected);
    assert_eq!(project.world("w").levels().unwrap()[0].properties["rusty"], true.into());

    // A project that appears nearer to the map takes over, and one that goes leaves nothing behind.
    project.write("maps/near.tiled-project", classes.to_string().replace("40", "50"));
    assert_eq!(objects(&project)["1"]["properties"]["hp"], 50);
    project.remove("maps/near.tiled-project");
    project.remove("g.tiled-project");
    assert_eq!(objects(&project)["1"]["properties"].get("hp"), None);
}

#[test]
fn a_class_may_be_given_a_sprite() {
    let project = Project::case("tiled-class-defaults");
    let plain = objects(&project)["1"].clone();
    project.paint("imp.png", &solid(4, 8, RED));
    place(&project, "m.tmx", "classes = { Foe = 'imp' }\n[[sprites]]\ncolor = 'imp.png'");
    let imp = &objects(&project)["1"];
    assert_eq!(
        (&imp["sprite"], &imp["id"], edges(imp)),
        (&json!("imp"), &plain["id"], edges(&plain))
    );
    let picture = render(&project, "w --box 16,16,32,32");
    assert_eq!([3, 4, 11, 12].map(|x| picture[(x, 0)][3]), [0, 255, 255, 0]);

    replace(&project, "assets.toml", "Foe", "foe");
    project
        .line("build --json")
        .assert_reports(&["no object has the class `foe`…did you mean `Foe`"]);
}

#[test]
fn the_manifest_puts_its_own_layers_among_those_of_a_level() {
    let project = drawn();
    let layers = "layers = [{ name = 'hero', properties = { z = 2 } }, { name = 'front', visible = false }, { name = 'hud', parallax = 0 }]";
    project.manifest(&format!("[world.w]\nplacements = 'square.tmx'\n{layers}"));
    project.build();
    let world = project.world("w");
    let layers = world.layers().unwrap();
    let names = Vec::from_iter(layers.iter().map(|layer| &*layer.name));
    assert_eq!(names, ["sky", "ground", "hero", "front", "plants", "things", "clouds", "hud"]);
    assert_eq!(
        (layers[4].visible, layers[4].group, layers[7].parallax),
        (false, Some(3), [0.0; 2])
    );
    assert_eq!(layers[2].properties["z"], 2.into());
}

#[test]
fn what_a_draw_list_cannot_show_gets_a_warning() {
    let project = drawn();
    replace(&project, "rows.tmx", r#"name="ground""#, r#"name="ground" mode="add""#);
    // The second build takes the map from the cache.
    for _ in 0..2 {
        project.line("build --json").assert_reports(&["rows.tmx:10 not-drawn…`add`"]);
        project.remove("build");
    }
}

#[test]
fn a_key_of_a_group_combines_with_the_settings_of_its_layers() {
    let project = Project::new("");
    project.paint("t.png", &solid(8, 8, RED));
    let layer = |name: &str, settings: &str, gids: &str| {
        format!(
            r#"<layer name="{name}" width="2" height="1" {settings}><data encoding="csv">{gids}</data></layer>"#
        )
    };
    let inner = layer("half", r#"opacity="0.5" parallaxx="2""#, "1,0")
        + &layer("off", r#"visible="0""#, "0,1");
    let group = format!(r#"<group name="all" visible="0" parallaxx="0">{inner}</group></map>"#);
    project.write("m.tmx", tile_map(8, 2, &[0, 0]).replace("</map>", &group));
    place(&project, "m.tmx", "");
    project.build();
    let alphas = |words| {
        let picture = render(&project, words);
        [0, 8].map(|x| picture[(x, 0)][3])
    };
    assert_eq!([alphas("w"), alphas("w --layer all")], [[0, 0], [128, 0]]);

    let keys = "name = 'all', visible = true, opacity = 0.5, parallax = 0.25";
    place(&project, "m.tmx", &format!("layers = [{{ {keys} }}]"));
    project.build();
    assert_eq!(alphas("w"), [64, 0]);
    assert_eq!(project.world("w").layer("half").unwrap().unwrap().parallax, [0.5, 0.25]);
}

#[test]
fn the_sprite_of_a_class_stands_upright_on_isometric_ground() {
    let project = Project::new("");
    project.paint("imp.png", &solid(4, 8, RED));
    project.write(
        "m.tmx",
        r#"<map orientation="isometric" width="2" height="2" tilewidth="32" tileheight="16"><objectgroup>
<object id="1" type="Foe" x="16" y="0" width="16" height="16"/>
<object id="2" type="Foe" x="0" y="16" width="16" height="8"><ellipse/></object>
<object id="3" type="Foe" x="16" y="16"/>
</objectgroup></map>"#,
    );
    place(&project, "m.tmx", "classes = { Foe = 'imp' }\n[[sprites]]\ncolor = 'imp.png'");
    let found = objects(&project);
    assert!(found.values().all(|object| object["sprite"] == "imp"));
    assert_box(&found["1"], [32.0, 8.0, 64.0, 24.0]);
    assert_box(&found["2"], [8.0, 8.0, 32.0, 20.0]);
    assert_box(&found["3"], [30.0, 12.0, 34.0, 20.0]);
}

#[test]
fn a_misspelt_name_is_reported() {
    let project = Project::new("");
    project.paint("t.png", &solid(16, 8, RED));
    project.write("cellar.tmx", tile_map(8, 1, &[1]));
    let world = "[world.w]\nplacements = 'cellar.tmx'\n";
    for (manifest, expected) in [
        (format!("{world}layers = [{{ name = 'gruond' }}, {{ name = 'hud' }}]"), "mean `ground`"),
        ("[world.'{id}']\nplacements = '{id}.tmx'\n[world.celar]".to_owned(), "mean `cellar`"),
        (format!("{world}[sprite.'t/1']\npivot = [0, 0]"), "no level uses that tile"),
    ] {
        project.manifest(&manifest);
        project.line("build --json").assert_reports(&[expected]);
    }
}
