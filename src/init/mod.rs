//! Writing a first manifest from the files that a folder holds.

mod levels;
mod manifest;
mod names;
mod pictures;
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

pub use self::levels::PlannedWorld;
use self::rules::Rule;
pub use self::sprites::FoundSprite;

/// A folder of third-party files, which patterns would otherwise search.
const NODE_MODULES: &str = "node_modules";

/// What was found in the folder, from which the manifest is written.
pub struct Plan {
    name: String,
    /// Another output folder, if `build` already holds something else.
    out: Option<String>,
    rules: Vec<Rule>,
    pub sprites: Vec<FoundSprite>,
    pub worlds: Vec<PlannedWorld>,
    pub models: Option<Models>,
    /// The longest side of any picture.
    longest_side: usize,
    /// Files that the manifest leaves out, each with the reason.
    pub left_out: BTreeMap<String, String>,
    /// The files that were created because the folder had no art.
    pub starter_files: Vec<String>,
}

/// The `.blend` files that were found.
pub struct Models {
    pub count: usize,
    pattern: String,
    pub are_rendered: bool,
}

/// Writes a manifest in a folder that has none.
pub fn run(root: &Path) -> Result<Plan, Diagnostic> {
    let path = root.join(MANIFEST_NAME);
    if path.symlink_metadata().is_ok() {
        let message = format!("{} already exists", path.display());
        let hint = "run `assetc build` to use it, or move it away to start again";
        return Err(Diagnostic::error("manifest-exists", message).hint(hint));
    }
    fs::create_dir_all(root).map_err(|error| cannot_write(root, &error))?;
    let mut plan = Plan::of(root)?;
    if plan.is_empty() {
        let starter_files = starter::write(root)?;
        plan = Plan { starter_files, ..Plan::of(root)? };
    }
    create(&path, manifest::text(&plan).as_bytes())?;
    Ok(plan)
}

impl Plan {
    fn of(root: &Path) -> Result<Self, Diagnostic> {
        let all = Tree::new(root, Default::default()).walk("", "", usize::MAX).unwrap_or_default();
        let own: Vec<_> = all.iter().filter(|file| !is_in_node_modules(&file.name)).collect();
        let mut left_out = BTreeMap::new();

        let mut infos = pictures::analyse_all(own.clone(), &mut left_out);
        let (mut worlds, sheets) = levels::maps(root, &own, &left_out)?;
        // A tileset needs a rule only to be given its maps.
        let with_maps = sprites::colors_with_maps(&infos);
        infos.retain(|name, _| !sheets.contains(*name) || with_maps.contains(name));
        let sprites = sprites::find(&infos, &mut left_out);
        levels::make_names_unique(&mut worlds);

        let name = assetc_pipeline::disk::resolve(root)
            .file_name()
            .map(|name| name.to_string_lossy().into_owned());
        let mut plan = Self {
            name: name.unwrap_or_default(),
            out: output_folder(&all),
            rules: rules::choose(&sprites, &all),
            models: Models::among(&own, sprites.is_empty()),
            longest_side: sprites.iter().map(|sprite| sprite.longest_side).max().unwrap_or(0),
            sprites,
            worlds,
            left_out,
            starter_files: Vec::new(),
        };
        plan.worlds.extend(levels::tables(root, &own, &plan)?);
        levels::make_names_unique(&mut plan.worlds);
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
    /// Models are rendered only if `are_alone`. Otherwise the pictures are probably their renders.
    fn among(files: &[&SourceFile], are_alone: bool) -> Option<Self> {
        let all = files.iter().map(|file| &*file.name);
        let models: Vec<_> = all.filter(|name| names::extension(name) == "blend").collect();
        if models.is_empty() {
            return None;
        }
        Some(Self {
            count: models.len(),
            pattern: format!("{}{{id}}.blend", names::common_folder(models.iter().copied())),
            are_rendered: are_alone && assetc_pipeline::blender::program().is_ok(),
        })
    }
}

/// Returns a free name for the output folder, or `None` if the default is free.
fn output_folder(files: &[SourceFile]) -> Option<String> {
    let top_names: Vec<_> = files.iter().filter_map(|file| file.name.split('/').next()).collect();
    let mut out = "build".to_owned();
    while top_names.iter().any(|name| name.eq_ignore_ascii_case(&out)) {
        out.insert_str(0, "assets-");
    }
    if out == "build" { None } else { Some(out) }
}

fn is_in_node_modules(name: &str) -> bool {
    name.split('/').any(|part| part == NODE_MODULES)
}

/// Writes a new file. It never replaces one.
fn create(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let write = || {
        fs::create_dir_all(assetc_pipeline::disk::parent(path))?;
        let written = File::create_new(path)?.write_all(bytes);
        if written.is_err() {
            let _ = fs::remove_file(path);
        }
        written
    };
    write().map_err(|error| cannot_write(path, &error))
}

fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("cannot-write", format!("cannot write {}: {error}", path.display()))
        .hint("name a folder that you may write to")
}
