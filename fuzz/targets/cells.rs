//! The levels, draw and cells sections of a world. The input is a list of changes, as in `binary.rs`.

use std::hint::black_box;
use std::sync::LazyLock;

use assetc_pipeline::build::{Options, build};
use assetc_runtime::draw::{Camera, DrawList};
use assetc_runtime::index::Index;
use assetc_runtime::world::Rect;
use tempfile::TempDir;

static OUTPUT: LazyLock<(TempDir, Index)> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let mut options = Options::new(super::data("levels/drawn/assets.toml"));
    options.out = Some(folder.path().to_owned());
    options.cache = None;
    assert!(build(&options, &|_| {}).ok);
    let index = Index::open(&folder).unwrap();
    (folder, index)
});

pub fn world(input: &[u8]) {
    let (_, index) = &*OUTPUT;
    let Some(entry) = index.worlds.values().nth(input.len() % 8) else { return };
    let Ok(world) = super::binary::changed_world(&index.path(&entry.file), input) else { return };
    let mut list = DrawList::new(index);
    list.set_limit(10_000);
    for area in [Rect::point(20.0, 0.0).grown(120.0), Rect::EVERYWHERE] {
        black_box(list.update(&world, Camera::new(area), 0.2).is_ok());
        for layer in world.layers().unwrap_or_default() {
            black_box((
                world.cells(layer, area).take(2000).count(),
                world.colliders(layer, area).is_ok(),
            ));
            black_box(world.tile_at(layer, 3, 4).is_ok());
            black_box(layer.tile_layer().map(|tiles| tiles.grid.cell_at(5.0, 6.0)));
        }
    }
    black_box((world.extent().is_ok(), world.verify().is_ok()));
}
