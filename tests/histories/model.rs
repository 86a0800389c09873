//! A small project, and all the things that can happen to it.

use std::collections::BTreeMap;
use std::fs;
use std::fs::File;
use std::io::Cursor;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use assetc_pipeline::build::Options;
use fastrand::Rng;
use image::{ImageFormat, Rgba, RgbaImage};

use super::settings::{CENTRES, SETTINGS, manifest};

const SPRITES: [&str; 5] = ["rig", "fan_1", "fan_2", "rock", "deep/lamp"];
const OTHER_FILES: [&str; 11] = [
    "sheet.png",
    "panel.9.png",
    "passes.exr",
    "blink.ase",
    "a.csv",
    "map.tmj",
    "door.tj",
    "maps.world",
    "far/sheet.png",
    "far/door.tj",
    "assets.lock",
];

#[derive(Clone, Default)]
pub struct Tree {
    files: BTreeMap<String, Vec<u8>>,
    choices: Vec<usize>,
}

pub struct Model {
    folder: tempfile::TempDir,
    rng: Rng,
    on_disk: BTreeMap<String, Vec<u8>>,
    /// The current state, and those before it.
    trees: Vec<Tree>,
    /// The last of them that could be built.
    last_good: usize,
    profile: &'static str,
    /// Whether a file may be edited and keep its time, which Make and Ninja cannot see.
    pub hides_edits: bool,
    pub log: Vec<String>,
}

impl Model {
    pub fn new(seed: u64) -> Self {
        let (folder, rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed));
        let mut model = Self {
            folder,
            rng,
            on_disk: BTreeMap::new(),
            trees: vec![Tree::default()],
            last_good: 1,
            profile: "default",
            hides_edits: true,
            log: Vec::new(),
        };
        let mut tree = Tree { choices: vec![0; SETTINGS.len()], ..Tree::default() };
        let pictures = SPRITES[..3]
            .iter()
            .flat_map(|id| ["", "_n", "_ao"].map(|layer| format!("art/{id}{layer}.png")));
        for name in pictures.chain(OTHER_FILES.map(String::from)) {
            tree.files.insert(name.clone(), model.content(&name));
        }
        // The same bytes mean something else under another name.
        for copy in ["twin.json", "far/map.tmj"] {
            tree.files.insert(copy.to_owned(), tree.files["map.tmj"].clone());
        }
        let [near, far] =
            ["map.tmj", "far/map.tmj"].map(|map| format!(r#"{{"fileName":"{map}"}}"#));
        for (name, back, front) in
            [("near-first.world", &near, &far), ("far-first.world", &far, &near)]
        {
            tree.files.insert(name.to_owned(), format!(r#"{{"maps":[{back},{front}]}}"#).into());
        }
        model.check_out(tree);
        model
    }

    pub fn options(&self) -> Options {
        let mut options = Options::new(self.path("assets.toml"));
        options.profile = self.profile.to_owned();
        options.jobs = NonZeroUsize::new(1 + self.log.len() % 2);
        options
    }

    pub fn out(&self) -> PathBuf {
        self.path(&format!("build-{}", self.profile).replace("-default", ""))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A watcher keeps one profile, and hears nothing of the cache or the output until a source changes.
    pub fn step(&mut self, is_built_by_hand: bool) {
        let cache = self.path(".assetc");
        let deed = match self.rng.usize(..20) {
            0 => format!(
                "prune: {:?}",
                assetc_pipeline::cache::prune(
                    &cache,
                    [None, Some(0), Some(9000)][self.rng.usize(..3)]
                )
            ),
            1 => self.damage(&cache.join("packs-1")),
            2 => self.damage(&cache.join("projects-1")),
            3 => self.damage(&self.out()),
            4 if is_built_by_hand => {
                self.profile = ["default", "default", "half", "release"][self.rng.usize(..4)];
                format!("use {}", self.profile)
            }
            // Only once files have settled can a build trust their stamps, and leave a receipt.
            5..=8 => {
                std::thread::sleep(Duration::from_millis(25));
                "wait".to_owned()
            }
            _ => return self.edit(),
        };
        self.log.push(deed);
        if !is_built_by_hand {
            self.write(
                "art/rig.png",
                &self.trees[self.trees.len() - 1].files["art/rig.png"].clone(),
            );
        }
    }

    /// Hears whether the project can be built. Diagnostics are soon fixed, or they would hide all else.
    pub fn judge(&mut self, is_good: bool) {
        self.last_good = if is_good { self.trees.len() - 1 } else { self.last_good };
    }

    /// Changes the sources or the manifest.
    pub fn edit(&mut self) {
        let mut tree = self.trees[self.trees.len() - 1].clone();
        let mut any_picture = || {
            format!(
                "art/{}{}.png",
                SPRITES[self.rng.usize(..5)],
                ["", "", "_n", "_ao"][self.rng.usize(..4)]
            )
        };
        let (picture, other) = (any_picture(), any_picture());
        let is_needed = picture == "art/rig.png";
        let deed = match self.rng.usize(..20) {
            ..14 if self.last_good < self.trees.len() - 1 => {
                tree = self.trees[self.last_good].clone();
                "fix".to_owned()
            }
            0..=4 => {
                let name = self
                    .rng
                    .choice([
                        "passes.exr",
                        "blink.ase",
                        "sheet.png",
                        "a.csv",
                        "b.csv",
                        "map.tmj",
                        "door.tj",
                        "maps.world",
                        "assets.lock",
                        "glow/rig.png",
                        &picture,
                        &picture,
                        &picture,
                        &picture,
                    ])
                    .unwrap();
                tree.files.insert(name.to_owned(), self.content(name));
                format!("write {name}")
            }
            5 if !is_needed => {
                let name = self.rng.choice([&picture, &picture, "b.csv", "glow/rig.png"]).unwrap();
                tree.files.remove(name);
                format!("remove {name}")
            }
            6 => {
                let (from, to) = self
                    .rng
                    .choice([(&*picture, &*other), (&picture, &other), ("a.csv", "c.csv")])
                    .unwrap();
                let bytes = if is_needed || self.rng.bool() {
                    tree.files.get(from).cloned()
                } else {
                    tree.files.remove(from)
                };
                tree.files.extend(bytes.map(|bytes| (to.to_owned(), bytes)));
                format!("move or copy {from} to {to}")
            }
            7 => {
                tree = self.trees[self.rng.usize(1..self.trees.len())].clone();
                "revert".to_owned()
            }
            8 => {
                tree.choices.iter_mut().for_each(|choice| *choice *= self.rng.usize(..2));
                "reset some settings".to_owned()
            }
            _ => {
                let setting = self.rng.usize(..SETTINGS.len());
                let (table, key, values) = SETTINGS[setting];
                tree.choices[setting] =
                    (tree.choices[setting] + self.rng.usize(1..values.len().max(2))) % values.len();
                format!("{table} {key} = {}", values[tree.choices[setting]])
            }
        };
        self.log.push(deed);
        if self.rng.usize(..8) == 0 {
            self.swap_art(&tree);
        }
        self.check_out(tree);
    }

    /// Puts another folder with old files in the place of `art`: by renaming it, or by a link to it.
    fn swap_art(&mut self, tree: &Tree) {
        let other = self.path(&format!(".art-{}", self.trees.len()));
        self.on_disk.retain(|name, _| !name.starts_with("art/"));
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        let backdate = |path: &Path| File::open(path).unwrap().set_modified(long_ago).unwrap();
        for (name, bytes) in &tree.files {
            let Some(within) = name.strip_prefix("art/") else { continue };
            let path = other.join(within);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, bytes).unwrap();
            self.on_disk.insert(name.clone(), bytes.clone());
            // Windows cannot open a folder as a file.
            if cfg!(unix) {
                [&path, path.parent().unwrap(), &other].into_iter().for_each(backdate);
            }
        }
        fs::rename(self.path("art"), other.with_extension("old")).unwrap();
        #[cfg(unix)]
        if self.rng.bool() {
            self.log.push("point art at another folder".to_owned());
            return std::os::unix::fs::symlink(other.file_name().unwrap(), self.path("art"))
                .unwrap();
        }
        self.log.push("swap art for another folder".to_owned());
        fs::rename(other, self.path("art")).unwrap();
    }

    /// Some states, each with those that differ from it in one setting or one file.
    pub fn neighbourhoods(&mut self) -> Vec<Tree> {
        let mut trees = Vec::new();
        for changes in CENTRES {
            let mut centre = self.trees[1].clone();
            for (key, choice) in *changes {
                let named = SETTINGS
                    .iter()
                    .zip(&mut centre.choices)
                    .filter(|(setting, _)| setting.1 == *key);
                named.for_each(|((.., values), chosen)| *chosen = choice % values.len());
            }
            for (setting, (.., values)) in SETTINGS.iter().enumerate() {
                for choice in (0..values.len())
                    .filter(|&choice| setting == 0 || choice != centre.choices[setting])
                {
                    trees.push(centre.clone());
                    trees.last_mut().unwrap().choices[setting] = choice;
                }
            }
            let locks = if changes.contains(&("layout_lock", 1)) { 48 } else { 0 };
            for name in ["art/rig.png", "a.csv", "map.tmj", "door.tj", "passes.exr"]
                .repeat(5)
                .into_iter()
                .chain(vec!["assets.lock"; locks])
            {
                trees.push(centre.clone());
                trees.last_mut().unwrap().files.insert(name.to_owned(), self.content(name));
            }
        }
        trees
    }

    pub fn check_out(&mut self, mut tree: Tree) {
        tree.files.insert("assets.toml".to_owned(), manifest(&tree.choices).into_bytes());
        let old = std::mem::replace(&mut self.on_disk, tree.files.clone());
        old.keys()
            .filter(|name| !tree.files.contains_key(*name))
            .for_each(|name| fs::remove_file(self.path(name)).unwrap());
        // They go once they are empty.
        let _ = ["art/deep", "glow"].map(|folder| fs::remove_dir(self.path(folder)));
        tree.files
            .iter()
            .filter(|(name, bytes)| old.get(*name) != Some(bytes))
            .for_each(|(name, bytes)| self.write(name, bytes));
        self.trees.push(tree);
    }

    /// In place, by renaming, or in place with the old time put back.
    fn write(&mut self, name: &str, bytes: &[u8]) {
        let (path, way) = (self.path(name), self.rng.usize(..3));
        let modified = path.metadata().and_then(|metadata| metadata.modified());
        let draft = if way == 0 { self.path(".draft") } else { path.clone() };
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&draft, bytes).unwrap();
        fs::rename(draft, &path).unwrap();
        if let (Ok(time), 1, true) = (modified, way, self.hides_edits) {
            File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
        }
    }

    /// Removes a file of a folder, cuts it short or flips a bit of it.
    fn damage(&mut self, folder: &Path) -> String {
        let mut files = Vec::from_iter(
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()),
        );
        // Without its ledger, an output's superseded files can no longer be told from a user's.
        files.retain(|file| !file.file_name().unwrap().to_string_lossy().starts_with('.'));
        files.sort();
        let mut rng = self.rng.fork();
        let Some((Ok(mut bytes), file)) = rng.choice(files).map(|file| (fs::read(&file), file))
        else {
            return "no damage".to_owned();
        };
        let at = rng.usize(..bytes.len().max(1));
        match rng.usize(..3) {
            0 => return format!("remove {file:?}: {:?}", fs::remove_file(&file)),
            1 => bytes.truncate(at),
            _ => bytes.get_mut(at).into_iter().for_each(|byte| *byte ^= 1),
        }
        format!("damage {file:?}: {:?}", fs::write(&file, bytes))
    }

    fn content(&mut self, name: &str) -> Vec<u8> {
        let (x, y) = (self.rng.u32(..9), self.rng.u32(..9));
        match name.rsplit('.').next() {
            Some("csv") => format!("sprite,x,y,hp\nrig,{x},{y},é\nrig,{y},0,{x}\n").into(),
            Some("lock") => {
                let [x, y, width, height] =
                    [2, 2, 32, 32].map(|least| least + 4 * self.rng.u32(..2));
                let (rig, pages) = (
                    format!("[0,{x},{y},16,16,{}]", self.rng.bool()),
                    format!("[[{width},{height}],[8,8]]"),
                );
                let layout = format!(
                    r#"{{"main":{{"pages":{pages},"sprites":{{"rig":{rig},"passes":[1,2,2,4,4,false]}}}}}}"#
                );
                format!(r#"{{"format":1,"layouts":{{"scale 1":{layout}}}}}"#).into()
            }
            Some("tmj") => {
                let key = ["", r##""transparentcolor":"#ffffff","##][x as usize % 2];
                let tiles = r#""firstgid":1,"name":"t","image":"sheet.png","imagewidth":16,"imageheight":16,"tilewidth":4,"tileheight":4,"columns":4,"tilecount":16"#;
                let object =
                    format!(r#"{{"id":1,"gid":{},"x":{x},"y":3,"width":4,"height":4}}"#, 6 + y / 7);
                let door = r#"{"id":2,"template":"door.tj","type":"Door","x":0,"y":0}"#;
                let layer =
                    format!(r#"{{"type":"objectgroup","name":"l","objects":[{object},{door}]}}"#);
                let ground = format!(
                    r#"{{"type":"tilelayer","name":"g","width":2,"height":1,"data":[1,{}]}}"#,
                    y % 3
                );
                format!(r#"{{"type":"map","orientation":"orthogonal","tilewidth":4,"tileheight":4,"tilesets":[{{{key}{tiles}}}],"layers":[{ground},{layer}]}}"#).into()
            }
            Some("tj") => {
                format!(r#"{{"type":"template","object":{{"width":{},"height":2}}}}"#, 1 + x).into()
            }
            Some("world") => {
                format!(r#"{{"maps":[{{"fileName":"map.tmj","x":{},"y":{y}}}]}}"#, 1 + x).into()
            }
            _ if name == "panel.9.png" => nine_patch(),
            Some("exr") => two_passes([(2, 3), (3, 2)][x as usize % 2]),
            Some("ase") => two_frames(x as u8),
            // Now and then a picture is of another size than its other layers, or no picture at all.
            _ if self.trees.len() > 1 && self.rng.usize(..40) == 0 && name != "art/rig.png" => {
                b"damaged".into()
            }
            _ if name == "art/rock.png" && x < 3 => self.animation(2 + y % 2),
            _ if self.trees.len() == 1 => {
                self.picture(16, [4 * u32::from(name.contains("fan")), 0])
            }
            _ => self.picture(
                if name == "sheet.png" || x + y < 15 { 16 } else { 12 },
                [x / 3 * 4, y / 5 * 4],
            ),
        }
    }

    fn animation(&mut self, frames: u32) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 16, 16);
        encoder.set_animated(frames, 0).unwrap();
        let mut writer = encoder.write_header().unwrap();
        for _ in 0..frames {
            writer.write_image_data(&[self.rng.u8(..); 256]).unwrap();
        }
        writer.finish().unwrap();
        bytes
    }

    /// A few colours in a rectangle, some of them partly transparent.
    fn picture(&mut self, side: u32, [left, top]: [u32; 2]) -> Vec<u8> {
        let colors = [0, 90, 200, 255, 255]
            .map(|alpha| Rgba([self.rng.u8(..), self.rng.u8(..), self.rng.u8(..), alpha]));

        let pixel = |x, y| match self.rng.usize(..6) {
            _ if x < left || y < top => Rgba([0; 4]),
            color => colors.get(color).copied().unwrap_or(Rgba([255; 4])),
        };
        let mut bytes = Cursor::new(Vec::new());
        RgbaImage::from_fn(side, side, pixel).write_to(&mut bytes, ImageFormat::Png).unwrap();
        bytes.into_inner()
    }
}

/// Six pixels square, with its guides.
fn nine_patch() -> Vec<u8> {
    let pixel = |x, y| match (x, y) {
        (2, 0) | (0, 2) => Rgba([0, 0, 0, 255]),
        (1..5, 1..5) => Rgba([200, 40 * x as u8, 0, 255]),
        _ => Rgba([0; 4]),
    };
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_fn(6, 6, pixel).write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn two_passes(size: (usize, usize)) -> Vec<u8> {
    use exr::prelude::*;
    let channel = |(name, value)| AnyChannel::new(name, FlatSamples::F32(vec![value; 6]));
    let channels =
        AnyChannels::sort([("one.Y", 0.2), ("two.Y", 0.7)].into_iter().map(channel).collect());
    let mut bytes = Cursor::new(Vec::new());
    Image::from_channels(size, channels).write().non_parallel().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

/// An Aseprite file of one pixel, in linear colour. Its layer `wet` is data if the material has such a field.
fn two_frames(red: u8) -> Vec<u8> {
    let block = |kind: u16, body: &[u8]| {
        [&(body.len() as u32 + 6).to_le_bytes()[..], &kind.to_le_bytes(), body].concat()
    };
    let layer =
        |name: &[u8]| block(0x2004, &[&[1][..], &[0; 15], &[name.len() as u8, 0], name].concat());
    let cel = |layer: u8, green: u8| {
        let place = [layer, 0, 0, 0, 0, 0, 255];
        block(0x2005, &[&place[..], &[0; 9], &[1, 0, 1, 0, red, green, 0, 255]].concat())
    };
    let frame = |chunks: &[Vec<u8>]| {
        block(0xF1FA, &[&[chunks.len() as u8, 0, 100, 0][..], &[0; 6], &chunks.concat()].concat())
    };
    let profile = block(0x2007, &[1, 0, 1, 0, 0, 0, 1, 0]);
    [
        &[0, 0, 0, 0, 0xE0, 0xA5, 2, 0, 1, 0, 1, 0, 32][..],
        &[0; 115],
        &frame(&[profile, layer(b""), layer(b"wet"), cel(0, 0), cel(1, 200)]),
        &frame(&[cel(0, 99)]),
    ]
    .concat()
}
