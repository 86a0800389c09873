//! What each level of a game needs, when it has a world for each Tiled map under `maps`.

use std::fs;
use std::path::Path;

use crate::project::Project;
use crate::support::Result;

const WORLDS: &str = "[world.'{id}']\nplacements = 'maps/{id}.tmx'\n";

pub fn run(folder: &Path) -> Result<()> {
    let project = Project::new("")?;
    project.copy_in(folder, "")?;
    println!(
        "| Pages | In all | A level's pages | Their files | On a GPU |\n|---|---:|---:|---:|---:|"
    );
    for (name, settings) in [("By size alone", "atlas.main.group = 'none'\n"), ("By use", "")] {
        fs::write(project.path("assets.toml"), format!("{settings}{WORLDS}"))?;
        let index = project.build("default")?;
        let all = Vec::from_iter(index.pages());
        let needed = index.worlds.keys().flat_map(|world| index.world_pages(world)).flatten();
        let needed = Vec::from_iter(needed.map(|page| all[page as usize]));
        let mean = |sum: u64| sum as f64 / index.worlds.len() as f64;
        println!(
            "| {name} | {} | {:.2} | {:.0} kB | {:.2} MiB |",
            all.len(),
            mean(needed.len() as u64),
            mean(needed.iter().map(|page| page.bytes).sum()) / 1000.0,
            mean(needed.iter().map(|page| page.gpu_bytes).sum()) / f64::from(1 << 20),
        );
    }
    Ok(())
}
