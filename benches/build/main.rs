//! Builds beside their peers and their targets. `benches/run` installs the peers and runs this.
//!
//! Projects are generated once, under `target/tmp`, where they can also be built by hand.

mod generate;
mod peers;
mod project;

use std::path::Path;
use std::{env, fs};

use generate::Result;
use project::{Project, smaller_outline, within_outline};

const ROUNDS: usize = 5;
/// The best of six tuned packers, on the sets for which that is known.
const BEST_OCCUPANCIES: [(&str, f64); 4] = [
    ("pingus", 0.9885),
    ("supertux-creatures", 0.9772),
    ("wesnoth-terrain", 0.9947),
    ("wesnoth-units", 0.9909),
];

#[derive(Clone, Copy)]
enum Target {
    AtMost(f64),
    AtLeast(f64),
}
use Target::{AtLeast, AtMost};

fn main() -> Result<()> {
    let chosen: Vec<_> =
        env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("| Work | Measured | Beside | Ratio | Target | |\n|---|---:|---|---:|---|---|");
    for (name, workload) in [
        ("game", game as fn() -> _),
        ("lit", lit),
        ("many", many),
        ("large", large),
        ("rectangles", rectangles),
    ] {
        if chosen.is_empty() || chosen.iter().any(|choice| choice == name) {
            workload()?;
        }
    }
    Ok(())
}

/// An upper target bounds ours over theirs, and a lower one theirs over ours.
fn row(
    work: &str,
    ours: f64,
    (peer, theirs): (&str, f64),
    target: Target,
    show: fn(f64) -> String,
) {
    let (ratio, target, is_met) = match target {
        AtMost(most) => {
            (format!("{:.3}×", ours / theirs), format!("at most {most}×"), ours / theirs <= most)
        }
        AtLeast(least) => (
            format!("{:.2}× as fast", theirs / ours),
            format!("at least {least}×"),
            theirs / ours >= least,
        ),
    };
    println!(
        "| {work} | {} | {peer}: {} | {ratio} | {target} | {} |",
        show(ours),
        show(theirs),
        verdict(is_met)
    );
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "**missed**" }
}

fn millis(seconds: f64) -> String {
    format!("{:.0} ms", seconds * 1000.0)
}

fn mebibytes(size: f64) -> String {
    format!("{size:.0} MiB")
}

/// The median of each measurement, over rounds in which they take turns.
fn medians<const N: usize>(
    rounds: usize,
    round: impl FnMut(usize) -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let mut all = (0..rounds).map(round).collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|column| {
        all.sort_by(|a, b| a[column].total_cmp(&b[column]));
        all[rounds / 2][column]
    }))
}

fn game() -> Result<()> {
    let pictures = env::var_os("ASSETC_GAME_SPRITES").ok_or("run this by `benches/run`")?;
    let game = Project::new("game", |folder| generate::game(folder, pictures.as_ref()))?;
    let locked = ["--manifest", "locked.toml"];
    let manifest = fs::read_to_string(game.folder.join("assets.toml"))?;
    fs::write(
        game.folder.join(locked[1]),
        format!("[project]\nlayout_lock = \"assets.lock\"\n{manifest}"),
    )?;
    game.assetc(&[&["lock", "--fresh"], &locked[..]].concat())?;

    let peer = peers::free_tex_packer(&game)?;
    let [layout, cold, unchanged, repaint, outline, in_place] = medians(3 * ROUNDS, |round| {
        let [layout, cold, unchanged] =
            [game.layout_time()?, game.cold(&[])?, game.build(&[], Some(0))?];
        let (repaint, outline) = (
            game.repaint(round, &[], within_outline)?,
            game.repaint(round + 100, &[], smaller_outline)?,
        );
        Ok([
            layout,
            cold,
            unchanged,
            repaint,
            outline,
            game.repaint(round + 200, &locked, smaller_outline)?,
        ])
    })?;
    let beside = ("the cold build", cold);
    row("Game, cold", cold, ("free-tex-packer-core", peer), AtLeast(30.0), millis);
    row("Game, peak memory", game.peak_memory()?, ("the limit", 150.0), AtMost(1.0), mebibytes);
    println!("| Game, nothing changed | {} | | | | |", millis(unchanged));
    row("Game, repaint within an outline", repaint, beside, AtMost(0.1), millis);
    row("Game, repaint of an outline", outline, beside, AtMost(0.75), millis);
    row("Game, the same with a layout lock", in_place, beside, AtMost(0.1), millis);
    row("Game, layout", layout, beside, AtMost(0.333), millis);
    page_bytes("Game", &game)
}

fn lit() -> Result<()> {
    let lit = Project::new("lit", |folder| generate::lit(folder, 2000))?;
    let [one, two, cold, floor, pillow] = medians(ROUNDS, |_| {
        let (one, two) = (lit.cold(&["--jobs", "1"])?, lit.cold(&["--jobs", "2"])?);
        let cold = if rayon::current_num_threads() == 2 { two } else { lit.cold(&[])? };
        Ok([one, two, cold, peers::floor(&lit)?, peers::pillow(&lit)?])
    })?;
    row("Lit, cold", cold, ("only decoding and encoding", floor), AtMost(1.3), millis);
    row("Lit, cold", cold, ("Pillow, only decoding", pillow), AtMost(0.7), millis);
    row("Lit, cold, two threads", two, ("one thread", one), AtLeast(1.8), millis);
    page_bytes("Lit", &lit)
}

fn many() -> Result<()> {
    let small = Project::new("many-10k", |folder| generate::many(folder, 10_000))?;
    let large = Project::new("many-100k", |folder| generate::many(folder, 100_000))?;
    let ninjas = [peers::ninja(&small)?, peers::ninja(&large)?];
    let [small_cold, large_cold] = medians(ROUNDS, |_| Ok([small.cold(&[])?, large.cold(&[])?]))?;
    let [small_same, small_ninja, large_same, large_ninja] = medians(3 * ROUNDS, |_| {
        Ok([small.build(&[], Some(0))?, ninjas[0]()?, large.build(&[], Some(0))?, ninjas[1]()?])
    })?;
    row("10,000, nothing changed", small_same, ("Ninja", small_ninja), AtMost(1.5), millis);
    row("100,000, nothing changed", large_same, ("Ninja", large_ninja), AtMost(1.5), millis);
    row("100,000, nothing changed", large_same, ("10,000", small_same), AtMost(12.0), millis);
    row("100,000, cold", large_cold, ("10,000", small_cold), AtMost(12.0), millis);
    page_bytes("10,000", &small)
}

fn large() -> Result<()> {
    let peak = Project::new("large", generate::large)?.peak_memory()?;
    row("Large, peak memory", peak, ("the limit", 2048.0), AtMost(1.0), mebibytes);
    Ok(())
}

fn page_bytes(name: &str, project: &Project) -> Result<()> {
    project.build(&[], None)?;
    project.build(&["--profile", "release"], None)?;
    let oxipng = ("oxipng -o2", peers::oxipng(&project.pages("build"))?);
    for (profile, out, most) in [("release", "build-release", 1.0), ("default", "build", 1.25)] {
        let bytes = project
            .pages(out)
            .iter()
            .map(|page| Ok(page.metadata()?.len() as f64))
            .sum::<Result<f64>>()?;
        row(&format!("{name}, page bytes, {profile}"), bytes, oxipng, AtMost(most), |bytes| {
            format!("{:.0} kB", bytes / 1000.0)
        });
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
        let (mut used, mut all) = (0.0, 0.0);
        for page in report["layout"].as_array().into_iter().flatten() {
            let [width, height, occupancy] =
                ["width", "height", "occupancy"].map(|key| page[key].as_f64().unwrap_or(f64::NAN));
            (used, all) = (used + occupancy * width * height, all + width * height);
        }
        let (peer, best) = match BEST_OCCUPANCIES.iter().find(|(known, _)| *known == name) {
            Some(&(_, best)) => ("best tuned peer", best),
            None => ("maxrects-packer, tuned", peers::maxrects(&set)?),
        };
        println!(
            "| Occupancy, {name} | {:.4} | {peer}: {best:.4} | | no less | {} |",
            used / all,
            verdict(used / all >= best)
        );
    }
    Ok(())
}
