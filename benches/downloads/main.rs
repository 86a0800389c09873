//! How much a game downloads and loads. docs/performance.md gives the commands.

mod encoders;
mod levels;
mod project;
mod quality;
#[path = "../support/mod.rs"]
mod support;
mod views;

use std::path::Path;

use support::Result;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [] => quality::run().and_then(|()| views::run()),
        ["quality"] => quality::run(),
        ["views"] => views::run(),
        ["levels", folder] => levels::run(Path::new(folder)),
        ["lossy", folder] => encoders::lossy(Path::new(folder)),
        ["png", folder] => encoders::release_png(Path::new(folder)),
        ["bc7", folder] => encoders::bc7(Path::new(folder)),
        _ => {
            Err("give `quality` or `views`, or `levels`, `lossy`, `png` or `bc7` and a folder"
                .into())
        }
    }
}
