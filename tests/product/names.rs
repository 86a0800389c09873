//! A name keeps its meaning, whatever other files come and go.

use crate::support::*;

fn frames(project: &Project, name: &str) -> String {
    project.index().animations[name].frames.join(" ")
}

#[test]
fn an_animation_that_a_file_defines_has_just_its_own_frames_and_keeps_its_name() {
    let project = Project::case("ase-still-joins-animation");
    project.build();
    assert_eq!(frames(&project, "slime"), "slime_0001 slime_0002 slime_0003");

    let project = Project::new(&format!(
        "{PLAIN}[sprite.hero]\ngrid = [1, 1]\nfps = 3\n[sprite.knight]\ngrid = {{ size = [1, 1], rows = {{ walk = 2 }} }}\n[sprite.hero_]\nfps = 7"
    ));
    for name in ["hero", "knight", "hero1", "hero2", "knight/walk_7", "knight/walk_8"] {
        project.paint(&format!("art/{name}.png"), &noise(2, 1, 1));
    }
    project.build();
    assert_eq!(frames(&project, "hero"), "hero_0001 hero_0002");
    assert_eq!(frames(&project, "hero_"), "hero1 hero2");
    assert_eq!(frames(&project, "knight/walk"), "knight/walk_0001 knight/walk_0002");
    assert_eq!(frames(&project, "knight/walk_"), "knight/walk_7 knight/walk_8");
    assert_eq!(["hero", "hero_"].map(|name| project.index().animations[name].fps), [3.0, 7.0]);
}

#[test]
fn two_files_cannot_define_one_animation() {
    let project = Project::case("ase-tag-repeat");
    project.write("art/a/die.aseprite", project.read("art/a.aseprite"));
    project.fail().assert_reports(&["duplicate-id…`a/die`"]);
}

#[test]
fn an_id_never_passes_to_a_second_picture_of_the_same_name() {
    let project = Project::case("same-name-id-moves");
    let colors = |output: Output| {
        Vec::from_iter(
            output.index.sprites.keys().map(|id| format!("{id} {:?}", output.color(id)[(0, 0)].0)),
        )
    };
    assert_eq!(
        colors(project.built_output()),
        ["desert/tree.png [255, 0, 0, 255]", "forest/tree.png [0, 255, 0, 255]"]
    );
    project.write("more.csv", "sprite,x,y\ntree,0,0");
    let with = |rest: &str| project.manifest(&format!("[world.w]\nplacements = '*.tmx'\n{rest}"));
    for (rest, place) in [
        ("[sprite.tree]\npivot = [0, 0]", "assets.toml:3"),
        ("[sprite.'tr*']\npivot = [0, 0]", "assets.toml:3"),
        ("objects = [{ sprite = 'tree', x = 0, y = 0 }]", "assets.toml:3"),
        ("[world.v]\nplacements = 'more.csv'", "more.csv:2"),
    ] {
        with(rest);
        let expected = format!("{place} ambiguous-sprite…`desert/tree.png` or `forest/tree.png`");
        project.fail().assert_reports(&[&expected]);
    }
    with("[sprite.'*']\natlas = 'trees'\n[sprite.'desert/tree.png']\npivot = [0, 0]");
    project.build();

    with("");
    project.remove("desert.tmx");
    assert_eq!(colors(project.built_output()), ["tree [0, 255, 0, 255]"]);
}

#[test]
fn a_level_takes_no_name_from_a_rule() {
    for names in [&["tree"][..], &["tree_1", "tree_2"]] {
        let project = Project::case("same-name-id-moves");
        project.manifest(&format!("{PLAIN}[world.w]\nplacements = 'forest.tmx'"));
        for name in names {
            project.paint(&format!("art/{name}.png"), &solid(1, 1, BLUE));
        }
        project.build();
        assert_eq!(project.ids(), [&["forest/tree.png"], names].concat());
    }
}

#[test]
fn id_in_the_name_of_an_atlas_gives_one_for_each_file() {
    let project = Project::new(&format!(
        "{PLAIN}atlas = '{{id}}'\n[sprite.sheet]\ngrid = [2, 2]\n[atlas.'{{id}}']\nextrude = 0\n[atlas.own]\nextrude = 3"
    ));
    for (name, seed) in ["a", "own", "sheet"].into_iter().zip(0..) {
        project.paint(&format!("art/{name}.png"), &noise(4, 2, seed));
    }
    project.build();
    let index = project.index();
    let atlases = Vec::from_iter(index.sprites.values().map(|sprite| &*sprite.atlas));
    assert_eq!(atlases, ["a", "own", "sheet", "sheet"]);
    assert_eq!(["a", "own"].map(|name| index.atlases[name].pages[0].width), [4, 10]);

    project.manifest(&format!("{PLAIN}prefix = '{{id}}/'"));
    project.fail().assert_reports(&["assets.toml:3 bad-value…no meaning in `prefix`"]);
}

#[test]
fn a_stale_name_among_thousands_still_gets_its_hint() {
    let project = Project::new(&format!("{PLAIN}grid = [1, 1]\n[sprite.shet_0777]\nfps = 1"));
    project.paint("art/sheet.png", &solid(40, 40, RED));
    project.fail().assert_reports(&["unknown-sprite…did you mean `sheet_0777`?"]);
}
