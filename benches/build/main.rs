//! Builds beside their peers. `benches/run` installs the peers and runs this.
//!
//! Projects are generated once, under `target/tmp`, where they can also be built by hand.

mod deflate;
mod generate;
mod imports;
mod peers;
mod project;
mod table;

use std::path::Path;
use std::{env, fs};

use generate::Result;
use project::{Project, smaller_outline, within_outline};
use table::{kilobytes, mebibytes, medians, millis, row, single_row, speed_row};

const ROUNDS: usize = 5;
/// The best of six tuned packers, on the sets for which that is known.
const BEST_OCCUPANCIES: [(&str, f64); 4] = [
    ("pingus", 0.9885),
    ("supertux-creatures", 0.9772),
    ("wesnoth-terrain", 0.9947),
    ("wesnoth-units", 0.9909),
];

fn main() -> Result<()> {
    let chosen: Vec<_> =
        env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    table::header();
    for (name, workload) in [
        ("game", game as fn() -> _),
        ("lit", lit),
        ("maps", maps),
        ("aseprite", aseprite),
        ("many", many),
        ("large", large),
        ("bytes", page_bytes),
        ("rectangles", rectangles),
        ("deflate", compressors),
    ] {
        if chosen.is_empty() || chosen.iter().any(|choice| choice == name) {
            workload()?;
        }
    }
    Ok(())
}

fn game_project() -> Result<Project> {
    let pictures = env::var_os("ASSETC_GAME_SPRITES").ok_or("run this by `benches/run`")?;
    Project::new("game", |folder| generate::game(folder, pictures.as_ref()))
}

fn lit_project() -> Result<Project> {
    Project::new("lit", |folder| generate::lit(folder, 2000))
}

fn pixel_art_project() -> Result<Project> {
    Project::new("many-10k", |folder| generate::many(folder, 10_000))
}

fn three_kinds_of_art() -> Result<[(&'static str, Project); 3]> {
    Ok([("Game", game_project()?), ("Lit", lit_project()?), ("10,000", pixel_art_project()?)])
}

fn game() -> Result<()> {
    let game = game_project()?;
    let locked = ["--manifest", "locked.toml"];
    let manifest = fs::read_to_string(game.folder.join("assets.toml"))?;
    fs::write(
        game.folder.join(locked[1]),
        format!("[project]\nlayout_lock = \"assets.lock\"\n{manifest}"),
    )?;
    game.assetc(&[&["lock", "--fresh"], &locked[..]].concat())?;

    let peer = peers::free_tex_packer(&game)?;
    let [layout, cold, unchanged, repaint, outline, in_place] = medians(3 * ROUNDS, |round| {
        Ok([
            game.layout_time()?,
            game.cold(&[])?,
            game.build(&[], Some(0))?,
            game.repaint(round, &[], within_outline)?,
            game.repaint(round + 100, &[], smaller_outline)?,
            game.repaint(round + 200, &locked, smaller_outline)?,
        ])
    })?;
    let beside = ("the cold build", cold);
    speed_row("Game, cold", cold, ("free-tex-packer-core", peer));
    single_row("Game, peak memory", mebibytes(game.peak_memory()?));
    row("Game, nothing changed", unchanged, beside, millis);
    row("Game, repaint within an outline", repaint, beside, millis);
    row("Game, repaint of an outline", outline, beside, millis);
    row("Game, the same with a layout lock", in_place, beside, millis);
    row("Game, layout", layout, beside, millis);
    Ok(())
}

fn lit() -> Result<()> {
    let lit = lit_project()?;
    let [one, two, cold, floor, pillow] = medians(ROUNDS, |_| {
        let one = lit.cold(&["--jobs", "1"])?;
        let two = lit.cold(&["--jobs", "2"])?;
        let cold = if rayon::current_num_threads() == 2 { two } else { lit.cold(&[])? };
        Ok([one, two, cold, peers::floor(&lit)?, peers::pillow(&lit)?])
    })?;
    row("Lit, cold", cold, ("only decoding and encoding", floor), millis);
    row("Lit, cold", cold, ("Pillow, only decoding", pillow), millis);
    speed_row("Lit, cold, two threads", two, ("one thread", one));
    Ok(())
}

fn maps() -> Result<()> {
    let maps = Project::new("maps", imports::maps)?;
    let [cold, repaint, edit] = medians(3 * ROUNDS, |round| {
        maps.clean()?;
        let cold = maps.processor_time()?;
        let (file, picture) = maps.repainted(round, within_outline)?;
        let map = imports::map_path(&maps.folder, round);
        let edited = imports::map((imports::MAPS + round) as u64);
        Ok([
            cold,
            maps.with_edit(file, &picture, &[], || maps.processor_time())?,
            maps.with_edit(&map, edited.as_bytes(), &[], || maps.processor_time())?,
        ])
    })?;
    row("Maps, a PNG repainted, processor time", repaint, ("the cold build", cold), millis);
    row("Maps, a map edited, processor time", edit, ("the cold build", cold), millis);
    Ok(())
}

fn aseprite() -> Result<()> {
    let project = Project::new("aseprite", imports::aseprite_files)?;
    let [cold, edit] = medians(3 * ROUNDS, |round| {
        project.clean()?;
        let cold = project.processor_time()?;
        let file = imports::aseprite_path(&project.folder, 100 * round);
        let edited = imports::aseprite((imports::ASEPRITE_FILES + round) as u64)?;
        Ok([cold, project.with_edit(&file, &edited, &[], || project.processor_time())?])
    })?;
    row("Aseprite, a file edited, processor time", edit, ("the cold build", cold), millis);
    Ok(())
}

fn many() -> Result<()> {
    let small = pixel_art_project()?;
    let large = Project::new("many-100k", |folder| generate::many(folder, 100_000))?;
    let ninjas = [peers::ninja(&small)?, peers::ninja(&large)?];
    let [small_cold, large_cold] = medians(ROUNDS, |_| Ok([small.cold(&[])?, large.cold(&[])?]))?;
    let [small_same, small_ninja, large_same, large_ninja] = medians(3 * ROUNDS, |_| {
        Ok([small.build(&[], Some(0))?, ninjas[0]()?, large.build(&[], Some(0))?, ninjas[1]()?])
    })?;
    row("10,000, nothing changed", small_same, ("Ninja", small_ninja), millis);
    row("100,000, nothing changed", large_same, ("Ninja", large_ninja), millis);
    row("100,000, nothing changed", large_same, ("10,000", small_same), millis);
    row("100,000, cold", large_cold, ("10,000", small_cold), millis);
    Ok(())
}

fn large() -> Result<()> {
    let peak = Project::new("large", generate::large)?.peak_memory()?;
    single_row("Large, peak memory", mebibytes(peak));
    Ok(())
}

fn page_bytes() -> Result<()> {
    for (name, project) in three_kinds_of_art()? {
        project.build(&[], None)?;
        project.build(&["--profile", "release"], None)?;
        let oxipng = ("oxipng -o2", peers::oxipng(&project.pages("build"))?);
        for (profile, out) in [("release", "build-release"), ("default", "build")] {
            let mut bytes = 0;
            for page in project.pages(out) {
                bytes += page.metadata()?.len();
            }
            row(&format!("{name}, page bytes, {profile}"), bytes as f64, oxipng, kilobytes);
        }
    }
    Ok(())
}

fn compressors() -> Result<()> {
    deflate::header();
    for (name, project) in three_kinds_of_art()? {
        deflate::compare(name, &project)?;
    }
    Ok(())
}

fn rectangles() -> Result<()> {
    for set in generate::files_under(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/rects"),
        "txt",
    ) {
        let name = set.file_stem().unwrap_or_default().to_string_lossy();
        let project = Project::new(&format!("rectangles-{name}"), |folder| {
            generate::rectangles(folder, &set)
        })?;
        let report: serde_json::Value =
            serde_json::from_str(&project.assetc(&["build", "--json"])?)?;
        let mut used = 0.0;
        let mut all = 0.0;
        for page in report["layout"].as_array().into_iter().flatten() {
            let [width, height, occupancy] =
                ["width", "height", "occupancy"].map(|key| page[key].as_f64().unwrap_or(f64::NAN));
            used += occupancy * width * height;
            all += width * height;
        }
        let (peer, best) = match BEST_OCCUPANCIES.iter().find(|(known, _)| *known == name) {
            Some(&(_, best)) => ("best tuned peer", best),
            None => ("maxrects-packer, tuned", peers::maxrects(&set)?),
        };
        row(&format!("Occupancy, {name}"), used / all, (peer, best), |share| format!("{share:.4}"));
    }
    Ok(())
}
