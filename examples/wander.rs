//! Walks a camera through the example world, drags barrels to the road, quits, and finds them there.
//!
//!     cargo run --release -- build
//!     cargo run --release --example wander -- [SAVE [OUTPUT_FOLDER]]
//!
//! Run it twice with the same save, and the second walk finds nothing left to move.

use std::path::{Path, PathBuf};

use assetc::index::Index;
use assetc::world::{Hits, Placement, Rect, Save, Value, View, World};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let path = arguments.next().unwrap_or(std::env::temp_dir().join("wander.save"));
    let output = arguments.next().unwrap_or(Path::new(env!("CARGO_MANIFEST_DIR")).join("build"));

    let moved = play(open(&output, &path)?)?;

    let save = open(&output, &path)?;
    for &(id, [x, y]) in &moved {
        let here = save.at(x, y).only(|object| object.id() == id).next();
        here.ok_or("a barrel is not where it was left")??;
    }
    println!("Reopened {}: all {} are where they were left", path.display(), moved.len());
    Ok(())
}

fn open(output: &Path, path: &Path) -> Result<Save<'static>> {
    let index = Index::open(output)?;
    let world = World::open(output.join(&index.worlds["overworld"].file))?;
    let save = Save::open(path, world, &index)?;
    for id in save.orphans()? {
        println!("The world no longer has object {id}, which this save had changed");
    }
    Ok(save)
}

/// Returns the barrels that it moved, and where to.
fn play(mut save: Save<'_>) -> Result<Vec<(u64, [f64; 2])>> {
    let mut view = View::new();
    let mut moved = Vec::new();
    let mut entered = 0;
    let mut left = 0;
    for frame in 0..600 {
        let x = f64::from(frame) * 8.0 - 2400.0;
        let change = view.update(save.query(Rect::new(x - 640.0, -360.0, x + 640.0, 360.0)))?;
        // A game would spawn and despawn its own entities here.
        entered += change.entered.len();
        left += change.left.len();

        let first_new = moved.len();
        for barrel in change.entered.iter().filter(|object| object.sprite() == Some("barrel")) {
            if barrel.details()?.property("dragged") != Some(&Value::Bool(true)) {
                moved.push((barrel.id(), [barrel.position()[0], 0.0]));
            }
        }
        for &(id, [x, y]) in &moved[first_new..] {
            save.move_to(id, x, y)?;
            save.set(id, "dragged", true)?;
        }
        if frame % 300 == 299 && !save.is_committing() {
            save.start_commit()?;
        }
    }
    save.insert(Placement::sprite("lamp", 2400.0, 0.0).name("journey's end"))?;
    save.commit()?;
    println!(
        "{entered} objects entered the view and {left} left it; moved {} barrels",
        moved.len()
    );
    Ok(moved)
}
