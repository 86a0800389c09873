//! What `fuzz/run` feeds to the parsers. A target may refuse its input, but must not panic or hang.

mod art;
mod binary;
mod text;

/// Runs the target of this name on one input.
pub fn run(target: &str, input: &[u8]) {
    match target {
        "world" => binary::world(input),
        "save" => binary::save(input),
        "art" => art::picture(input),
        "cache" => binary::cache(input),
        "patterns" => text::patterns(input),
        "csv" => text::placements(input),
        "tiled" => text::level("tiled/a.tmx", input),
        "ldtk" => text::level("ldtk/a.ldtk", input),
        other => panic!("there is no target `{other}`"),
    }
}

fn data(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

#[test]
fn every_target_survives_some_random_inputs() {
    let mut rng = fastrand::Rng::with_seed(1);
    for target in ["world", "save", "cache"] {
        for length in 0..150 {
            run(target, &Vec::from_iter((0..length % 40).map(|_| rng.u8(..))));
        }
    }
    for (target, sample) in [
        ("patterns", "format-1/source/assets.toml"),
        ("csv", "format-1/source/yard.csv"),
        ("tiled", "levels/tiled/harbour.tmx"),
        ("tiled", "levels/tiled/drift.tmj"),
        ("ldtk", "levels/ldtk/keep.ldtk"),
        ("art", "cases/apng-first-frame/art/a.png"),
        ("art", "cases/ase-same-tag-twice/art/a.aseprite"),
        ("art", "cases/gif/art/a.gif"),
        ("art", "cases/png-display-p3/art/a.png"),
        ("art", "cases/tga-premultiplied/art/a.tga"),
    ] {
        let sample = std::fs::read(data(sample)).unwrap();
        for _ in 0..150 {
            let (mut input, at) = (sample.clone(), rng.usize(..sample.len()));
            input[at] = sample[rng.usize(..sample.len())];
            run(target, &input);
        }
    }
}
