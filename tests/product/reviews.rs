//! `assetc report` and `assetc diff`.

use serde_json::json;

use crate::support::*;

#[test]
fn a_report_counts_waste_and_names_duplicates_and_unplaced_sprites() {
    let project = Project::new(&format!(
        "{PLAIN}[sprite.far]\natlas = 'other'\n[world.w]\nobjects = [{{ sprite = 'a', x = 0, y = 0 }}, {{ sprite = 'fan', x = 0, y = 0 }}]"
    ));
    let mut framed = solid(10, 10, CLEAR);
    image::imageops::replace(&mut framed, &noise(4, 6, 1), 1, 1);
    for (id, picture) in [
        ("a", noise(4, 6, 1)),
        ("twin", noise(4, 6, 1)),
        ("far", framed),
        ("fan_1", noise(9, 9, 2)),
        ("fan_2", noise(2, 2, 3)),
    ] {
        project.paint(&format!("art/{id}.png"), &picture);
    }
    let report = project.line("report --json").json();
    assert!(!project.path("build").exists());
    project.build();
    let bytes: usize =
        project.snapshot().keys().map(|name| project.read(format!("build/{name}")).len()).sum();
    let other = &report["atlases"][1];
    assert_eq!(
        [&other["texels"], &other["wasted_texels"], &other["trimmed_texels"], &other["gpu_bytes"]],
        [48, 24, 76, 192]
    );
    assert_eq!((&report["bytes"], &report["sprites"][0]["id"]), (&json!(bytes), &json!("fan_1")));
    assert_eq!(report["duplicates"], json!([{"ids": ["a", "twin", "far"], "copies": 2}]));
    assert_eq!(report["unplaced"], json!(["far", "twin"]));
    assert!(project.line("report").stdout.contains("a, twin, far (stored 2 times)"));
}

#[test]
fn a_diff_tells_a_repaint_from_a_move_and_pictures_it() {
    let manifest = |more: &str| {
        format!(
            "{PLAIN}shininess = 0.5\n[atlas.main]\nrotate = true\n[world.w]\nplacements = 'a.csv'\n{more}"
        )
    };
    let project = Project::new(&manifest(""));
    for (seed, id) in (0..).zip(["same", "paint", "shine", "pivot", "gone", "fan_1", "fan_2"]) {
        project.paint(&format!("art/{id}.png"), &noise(16, 4 + seed as u32, seed));
    }
    project.write("a.csv", "id,sprite,x,y,hp\n1,same,0,0\n2,same,0,0\n3,same,0,0,5\n4,same,0,0");
    project.line("package --to old.zip");
    assert_eq!(project.line("diff old.zip build-release").stdout, "They are the same\n");

    let mut repainted = noise(16, 5, 1);
    repainted[(3, 2)].0 = RED;
    project.paint("art/paint.png", &repainted);
    project.remove("art/gone.png");
    project.paint("art/ui/new.png", &noise(40, 40, 9));
    project.manifest(&manifest(
        "[sprite.shine]\nshininess = 1.0\n[sprite.pivot]\npivot = [0, 0]\n[sprite.fan]\nfps = 3",
    ));
    project.write("a.csv", "id,sprite,x,y,hp\n1,same,0,0\n3,same,0,0,6\n4,same,1,0\n5,same,0,0");
    project.build();
    let diff = project.line("diff old.zip build --json --pictures seen").json();
    let changed = json!({"paint": ["color"], "pivot": ["pivot"], "shine": ["material"]});
    assert_eq!(
        diff["sprites"],
        json!({"added": ["ui/new"], "removed": ["gone"], "changed": changed})
    );
    let orphan =
        json!({"id": "2", "sprite": "same", "name": "", "x": 0.0, "y": 0.0, "source": "a.csv"});
    assert_eq!(
        (&diff["animations"]["changed"], &diff["worlds"]),
        (
            &json!({"fan": ["fps"]}),
            &json!({"w": {"added": 1, "removed": 1, "changed": 2, "orphans": [orphan]}})
        )
    );
    assert!(diff["moved"].as_array().unwrap().contains(&json!("same")) && diff["patch_files"] == 4);

    assert!(
        files_under(&project.path("seen")).len() == 5 && project.path("seen/CACHEDIR.TAG").exists()
    );
    let picture = image::open(project.path("seen/paint.diff.png")).unwrap().into_rgba8();
    let column = |number: u32| picture[(number * 132 + 3 * 8, 2 * 8)].0;
    assert_eq!([column(0), column(1)], [noise(16, 5, 1)[(3, 2)].0, RED]);
    assert_eq!(picture.pixels().filter(|pixel| pixel.0 == column(2)).count(), 64);
    assert_eq!(project.line("diff old.zip art").code, 1);
}
