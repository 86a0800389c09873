//! A project in a temporary folder, and its output as a game would read it.

use std::collections::BTreeMap;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;

use assetc::index::Index;
use assetc::world::{Save, World};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_assetc");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
pub const PLAIN: &str = "[[sprites]]\ncolor = \"art/{id}.png\"\n";
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const CLEAR: [u8; 4] = [0; 4];

pub fn solid(width: u32, height: u32, color: [u8; 4]) -> RgbaImage {
    RgbaImage::from_pixel(width, height, Rgba(color))
}

pub fn picture(width: u32, pixels: &[[u8; 4]]) -> RgbaImage {
    RgbaImage::from_raw(width, pixels.len() as u32 / width, pixels.concat()).unwrap()
}

/// Opaque noise, which no other seed gives.
pub fn noise(width: u32, height: u32, seed: u64) -> RgbaImage {
    let mut rng = fastrand::Rng::with_seed(seed);
    RgbaImage::from_fn(width, height, |_, _| Rgba([rng.u8(..), rng.u8(..), rng.u8(..), 255]))
}

pub fn encode(picture: &RgbaImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Every file under a folder, relative to it, sorted.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = PathBuf::from(entry.file_name());
        match entry.file_type().unwrap().is_dir() {
            true => files.extend(files_under(&entry.path()).iter().map(|inner| name.join(inner))),
            false => files.push(name),
        }
    }
    files.sort();
    files
}

/// The hash of each file of an output, less its bookkeeping.
pub fn snapshot(folder: &Path) -> BTreeMap<String, String> {
    let names = files_under(folder).into_iter().map(|name| name.to_str().unwrap().to_owned());
    let hashed = |name: String| {
        (name.clone(), blake3::hash(&fs::read(folder.join(name)).unwrap()).to_string())
    };
    names.filter(|name| !name.starts_with('.')).map(hashed).collect()
}

/// Lets file times settle, so that the next build trusts what it learns of them.
pub fn settle() {
    std::thread::sleep(std::time::Duration::from_millis(40));
}

pub struct Project {
    folder: tempfile::TempDir,
}

impl Project {
    pub fn new(manifest: &str) -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
        project.manifest(manifest);
        project
    }

    /// A copy of the repository's example.
    pub fn example() -> Self {
        let project =
            Self::new(&fs::read_to_string(Path::new(REPOSITORY).join("assets.toml")).unwrap());
        project.copy_in(&Path::new(REPOSITORY).join("examples/outpost"), "examples/outpost");
        project
    }

    /// A copy of one of the small projects in `tests/data/cases`.
    pub fn case(name: &str) -> Self {
        let project = Self::new("");
        project.copy_in(&Path::new(REPOSITORY).join("tests/data/cases").join(name), "");
        project
    }

    /// Builds, and expects neither errors nor warnings.
    #[track_caller]
    pub fn built_output(&self) -> Output {
        self.build();
        self.output()
    }

    pub fn copy_in(&self, from: &Path, to: &str) {
        for file in files_under(from) {
            self.write(Path::new(to).join(&file), fs::read(from.join(file)).unwrap());
        }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn manifest(&self, text: &str) {
        self.write("assets.toml", text);
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn paint(&self, name: &str, picture: &RgbaImage) {
        self.write(name, encode(picture, ImageFormat::Png));
    }

    pub fn remove(&self, name: impl AsRef<Path>) {
        let path = self.path(name);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder.path());
        let is_setting = |name: &str| {
            ["ASSETC_REMOTE", "AWS_", "GITHUB_", "CLICOLOR"]
                .iter()
                .any(|start| name.starts_with(start))
                || name.to_lowercase().ends_with("_proxy")
        };
        std::env::vars()
            .filter(|(name, _)| is_setting(name))
            .for_each(|(name, _)| _ = command.env_remove(name));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(PROGRAM, arguments))
    }

    /// Builds, and expects neither errors nor warnings.
    #[track_caller]
    pub fn build(&self) -> Run {
        let run = self.run(&["build", "--json", "--explain", "--deny-warnings"]);
        assert_eq!(run.code, 0, "{}", run.stderr);
        run
    }

    /// Runs a command line whose words have no spaces.
    pub fn line(&self, words: &str) -> Run {
        self.run(&Vec::from_iter(words.split(' ')))
    }

    /// Builds a profile, and expects neither errors nor warnings.
    #[track_caller]
    pub fn profile(&self, name: &str) -> Output {
        let run = self.run(&["build", "--deny-warnings", "--profile", name]);
        assert_eq!(run.code, 0, "{}", run.stderr);
        self.output_in(&format!("build-{name}"))
    }

    /// Builds, expects failure, and checks that `check` finds the same.
    #[track_caller]
    pub fn fail(&self) -> Run {
        let (check, run) = (self.run(&["check", "--json"]), self.run(&["build", "--json"]));
        assert_eq!((run.code, check.code), (1, 1), "{}", run.stdout);
        assert_eq!(run.json()["ok"], false);
        assert_eq!(run.json()["diagnostics"], check.json()["diagnostics"]);
        run
    }

    pub fn snapshot(&self) -> BTreeMap<String, String> {
        snapshot(&self.path("build"))
    }

    #[track_caller]
    pub fn assert_equals_clean_build(&self) {
        let clean = tempfile::tempdir().unwrap();
        let run = self.run(&["build", "--no-cache", "--out", clean.path().to_str().unwrap()]);
        assert_eq!(run.code, 0, "{}", run.stderr);
        assert_eq!(self.snapshot(), snapshot(clean.path()));
    }

    pub fn index(&self) -> Index {
        Index::open(self.path("build")).unwrap()
    }

    pub fn ids(&self) -> Vec<String> {
        self.index().sprites.into_keys().collect()
    }

    pub fn output(&self) -> Output {
        self.output_in("build")
    }

    pub fn output_in(&self, folder: &str) -> Output {
        let index = Index::open(self.path(folder)).unwrap();
        let decode = |file: &str| {
            (file.to_owned(), image::open(self.path(folder).join(file)).unwrap().into_rgba8())
        };
        let pages = index
            .files()
            .filter(|file| [".png", ".webp", ".jpg"].iter().any(|end| file.ends_with(end)))
            .map(decode)
            .collect();
        Output { index, pages }
    }

    pub fn world_path(&self, name: &str) -> PathBuf {
        self.path("build").join(&self.index().worlds[name].file)
    }

    pub fn world(&self, name: &str) -> World<'static> {
        World::open(self.world_path(name)).unwrap()
    }

    /// Opens a save of the world `w`.
    pub fn save(&self, file: &str) -> Save<'static> {
        Save::open(self.path(file), self.world("w"), &self.index()).unwrap()
    }

    /// Runs `world edit` on the save `s` of the world `w`.
    pub fn edit(&self, lines: &str) -> Run {
        self.write("edits", lines);
        let mut command = self.command(PROGRAM, &["world", "edit", "w", "--save", "s", "--json"]);
        Run::of(command.stdin(fs::File::open(self.path("edits")).unwrap()))
    }
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Self { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    pub fn json(&self) -> Value {
        assert_eq!(self.stdout.lines().count(), 1, "{}{}", self.stdout, self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// How many sprites, pages and worlds were built.
    pub fn built(&self) -> [u64; 3] {
        ["sprites", "pages", "worlds"].map(|kind| self.json()[kind]["built"].as_u64().unwrap())
    }

    fn list(&self, field: &str, line: impl Fn(&dyn Fn(&str) -> String) -> String) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let items = self.json()[field].as_array().cloned().unwrap_or_default();
        items.iter().map(|item| line(&|key| text(&item[key]))).collect()
    }

    pub fn explanations(&self) -> Vec<String> {
        self.list("explanations", |field| format!("{}: {}", field("name"), field("reason")))
    }

    /// Expects just these diagnostics. Each is given as the parts, between `…`, that it must hold of
    /// `file:line code: message (hint)`.
    #[track_caller]
    pub fn assert_reports(&self, expected: &[&str]) {
        let found = self.list("diagnostics", |field| {
            format!(
                "{}:{} {}: {} ({})",
                field("file"),
                field("line"),
                field("code"),
                field("message"),
                field("hint")
            )
        });
        let agrees = |(found, expected): (&String, &&str)| {
            expected.split('…').all(|part| found.contains(part))
        };
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(agrees),
            "{found:#?}\nis not\n{expected:#?}"
        );
        assert!(
            !found.iter().any(|diagnostic| diagnostic.ends_with("(null)")),
            "no hint in {found:#?}"
        );
    }
}

pub struct Output {
    pub index: Index,
    pub pages: BTreeMap<String, RgbaImage>,
}

impl Output {
    /// The colour or the material page that a sprite is on.
    pub fn page(&self, id: &str, material: bool) -> &RgbaImage {
        let sprite = &self.index.sprites[id];
        let page = &self.index.atlases[&sprite.atlas].pages[sprite.page as usize];
        let picture =
            &self.pages[if material { page.material.as_ref().unwrap() } else { &page.color }];
        assert_eq!(picture.dimensions(), (page.width, page.height));
        picture
    }

    fn frame(&self, id: &str, material: bool) -> RgbaImage {
        use image::imageops::{crop_imm, replace, rotate270};
        let (sprite, page) = (&self.index.sprites[id], self.page(id, material));
        let upright = match sprite.rotated {
            true => rotate270(
                &crop_imm(page, sprite.x, sprite.y, sprite.height, sprite.width).to_image(),
            ),
            false => crop_imm(page, sprite.x, sprite.y, sprite.width, sprite.height).to_image(),
        };
        let mut frame = RgbaImage::new(sprite.frame_width, sprite.frame_height);
        replace(&mut frame, &upright, sprite.trim_x.into(), sprite.trim_y.into());
        frame
    }

    /// A sprite's untrimmed, upright colour.
    pub fn color(&self, id: &str) -> RgbaImage {
        self.frame(id, false)
    }

    pub fn material(&self, id: &str) -> RgbaImage {
        self.frame(id, true)
    }

    #[track_caller]
    pub fn assert_shows(&self, id: &str, source: &RgbaImage) {
        let visible = |picture: &RgbaImage| {
            picture.pixels().map(|p| if p[3] > 0 { p.0 } else { CLEAR }).collect::<Vec<_>>()
        };
        let color = self.color(id);
        assert_eq!(color.dimensions(), source.dimensions(), "{id}");
        assert!(visible(&color) == visible(source), "{id} differs from its source");
    }
}

/// The angle between two directions.
pub fn degrees(a: [f64; 3], b: [f64; 3]) -> f64 {
    let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    libm::acos((dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).min(1.0)).to_degrees()
}

/// Decodes a default material texel as a shader would, with no guard on the root.
pub fn normal(texel: [u8; 4]) -> [f64; 3] {
    let [x, y] = [texel[0], texel[1]].map(|code| f64::from(code) / 255.0 * 2.0 - 1.0);
    assert!(x * x + y * y <= 1.0, "{texel:?} is outside the unit circle");
    [x, y, (1.0 - x * x - y * y).sqrt()]
}
