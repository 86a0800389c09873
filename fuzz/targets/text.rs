//! Targets whose input is a file as it stands.

use std::fs;
use std::hint::black_box;

use assetc_pipeline::import::level::{Contents, Converter, Files};
use assetc_pipeline::import::text::UTF_8;
use assetc_pipeline::import::{art, canonical, level, placements};
use assetc_pipeline::project::pattern::Pattern;
use assetc_pipeline::project::{Project, pattern};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world::YAxis;

use super::data;

/// The first line is a pattern and a glob for the others, and the whole is a manifest.
pub fn patterns(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (written, paths) = text.split_once('\n').unwrap_or((&text, ""));
    if let Ok(pattern) = Pattern::new(written) {
        for path in paths.lines() {
            let filled = pattern.capture(path).map(|id| pattern.fill(id));
            assert!(filled.is_none_or(|filled| filled.eq_ignore_ascii_case(path)));
            black_box(pattern.matches_ignoring_case(path));
        }
        black_box(pattern.suggest_spelling(paths.lines()));
    }
    black_box(pattern::glob(written, false).is_ok_and(|glob| glob.is_match(paths)));

    // A manifest may look above itself, which would search the whole machine.
    if !text.contains("..") {
        fs::write(super::binary::SAMPLE.path().join("other.toml"), input).unwrap();
        black_box(Project::load(
            &super::binary::SAMPLE.path().join("other.toml"),
            "default",
            None,
            &Default::default(),
        ));
    }
}

pub fn placements(input: &[u8]) {
    let read = |decimal| placements::read(input, UTF_8, decimal, |batch| batch.sprites()).unwrap();
    if let Some(decimal) = read(None).reread_with {
        assert!(read(Some(decimal)).reread_with.is_none(), "it would be read for ever");
    }
}

/// What follows a form feed stands for every tileset, template and map that the first part names.
pub fn level(name: &str, input: &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == b'\x0c');
    let (first, other) = (parts.next().unwrap_or_default(), parts.next());
    if let Ok(Some(Contents::Levels(levels))) = level::read(name, first, &mut Samples(other)) {
        for level in levels {
            black_box(level.pictures());
            let classes = [("Chest".to_owned(), ("chest".to_owned(), [0.5; 2]))].into();
            let sprites = |_: &_| Some(("sprite", [0.5, 1.0]));
            let converter = Converter {
                level: &level,
                y_axis: YAxis::Up,
                sprites: &sprites,
                classes: &classes,
            };
            black_box(converter.batch(&mut Vec::new()));
            black_box(converter.table());
        }
    }
}

struct Samples<'a>(Option<&'a [u8]>);

impl Files for Samples<'_> {
    fn name(&self, from: &str, written: &str) -> level::Result<String> {
        pattern::normalise(&pattern::join(pattern::split(from).0, &canonical(written)))
    }

    fn read(&mut self, name: &str) -> level::Result<std::sync::Arc<[u8]>> {
        let own_name = pattern::split(name).1;
        let paths = [name.replace("..", "_"), format!("drawn/{own_name}")];
        let sample = || paths.iter().find_map(|path| fs::read(data("levels").join(path)).ok());
        let bytes = self.0.filter(|_| !name.ends_with(".png")).map(Vec::from).or_else(sample);
        bytes.map(Into::into).ok_or(Diagnostic::error("missing-file", name))
    }

    fn picture_size(&mut self, name: &str) -> Option<[u32; 2]> {
        Some(art::measure(&self.read(name).ok()?).ok()?.stored)
    }

    fn siblings(&mut self, _: &str) -> Vec<String> {
        vec!["tiled/map_1_2.tmx".to_owned()]
    }

    fn tiled_projects(&mut self, _: &str) -> Vec<String> {
        let has_project = self.0.is_some_and(|other| other.starts_with(b"{"));
        if has_project { vec!["game.tiled-project".to_owned()] } else { Vec::new() }
    }
}
