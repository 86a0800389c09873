//! A first manifest, made from what a folder holds.

mod levels;
mod look;
mod manifest;
mod names;
mod rules;
mod sprites;
mod starter;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::{fs, io};

use assetc_pipeline::project::tree::Tree;
use assetc_pipeline::project::{MANIFEST_NAME, SourceFile};
use assetc_runtime::diagnostic::Diagnostic;

pub use self::levels::World;
use self::rules::Rule;
pub use self::sprites::Sprite;

/// A folder of other people's files, which patterns would otherwise search.
const FOREIGN: &str = "node_modules";

/// What was found, and so what the manifest says.
pub struct Plan {
    name: String,
    /// Set if `build` already holds something else.
    out: Option<String>,
    rules: Vec<Rule>,
    pub sprites: Vec<Sprite>,
    pub worlds: Vec<World>,
    pub models: Option<Models>,
    /// The longest side of any picture.
    longest_side: usize,
    /// Files that the manifest passes over, each with the reason.
    pub left_out: BTreeMap<String, String>,
    /// The files that were made because the folder had no art.
    pub made: Vec<String>,
}

/// Blender's files.
pub struct Models {
    pub count: usize,
    pattern: String,
    pub are_rendered: bool,
}

/// Writes a manifest in a folder that has none.
pub fn run(root: &Path) -> Result<Plan, Diagnostic> {
    let path = root.join(MANIFEST_NAME);
    if path.symlink_metadata().is_ok() {
        let error =
            Diagnostic::error("manifest-exists", format!("{} already exists", path.display()));
        return Err(error.hint("run `assetc build` to use it, or move it away to start afresh"));
    }
    fs::create_dir_all(root).map_err(|error| cannot_write(root, &error))?;
    let mut plan = Plan::of(root)?;
    if plan.is_empty() {
        let made = starter::write(root)?;
        plan = Plan { made, ..Plan::of(root)? };
    }
    create(&path, manifest::text(&plan).as_bytes())?;
    Ok(plan)
}

impl Plan {
    fn of(root: &Path) -> Result<Self, Diagnostic> {
        let all = Tree::new(root, Default::default()).walk("", "", usize::MAX).unwrap_or_default();
        let own: Vec<_> = all.iter().filter(|file| !is_foreign(&file.name)).collect();
        let mut left_out = BTreeMap::new();

        let mut looks = look::at_all(own.clone(), &mut left_out);
        let (mut worlds, sheets) = levels::maps(root, &own, &left_out)?;
        looks.retain(|name, _| !sheets.contains(*name));
        let sprites = sprites::gather(&looks, &mut left_out);
        levels::name_apart(&mut worlds);

        let is_taken = |out: &str| {
            all.iter().any(|file| {
                file.name.split('/').next().is_some_and(|top| top.eq_ignore_ascii_case(out))
            })
        };
        let spare = || (1..).map(|n| "assets-".repeat(n) + "build").find(|out| !is_taken(out));
        let name = assetc_pipeline::disk::resolve(root)
            .file_name()
            .map(|name| name.to_string_lossy().into_owned());
        let mut plan = Self {
            name: name.unwrap_or_default(),
            out: is_taken("build").then(spare).flatten(),
            rules: rules::cover(&sprites, &all),
            models: Models::among(&own, sprites.is_empty()),
            longest_side: sprites.iter().map(|sprite| sprite.longest_side).max().unwrap_or(0),
            sprites,
            worlds,
            left_out,
            made: Vec::new(),
        };
        plan.worlds.extend(levels::tables(root, &own, &plan)?);
        levels::name_apart(&mut plan.worlds);
        Ok(plan)
    }

    fn is_empty(&self) -> bool {
        self.sprites.is_empty()
            && self.worlds.is_empty()
            && self.models.is_none()
            && self.left_out.is_empty()
    }
}

impl Models {
    /// Finished pictures are most likely renders of the models, which are then not rendered again.
    fn among(files: &[&SourceFile], are_alone: bool) -> Option<Self> {
        let all = files.iter().map(|file| &*file.name);
        let models: Vec<_> = all.filter(|name| names::extension(name) == "blend").collect();
        (!models.is_empty()).then(|| Self {
            count: models.len(),
            pattern: format!("{}{{id}}.blend", names::common_folder(models.iter().copied())),
            are_rendered: are_alone && assetc_pipeline::blender::program().is_ok(),
        })
    }
}

fn is_foreign(name: &str) -> bool {
    name.split('/').any(|part| part == FOREIGN)
}

/// Writes a new file, and never one that is there.
fn create(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let write = || {
        fs::create_dir_all(assetc_pipeline::disk::parent(path))?;
        File::create_new(path)?.write_all(bytes).inspect_err(|_| _ = fs::remove_file(path))
    };
    write().map_err(|error| cannot_write(path, &error))
}

fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("cannot-write", format!("cannot write {}: {error}", path.display()))
        .hint("name a folder that you may write to")
}
