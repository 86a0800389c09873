//! The manifest and the files that it names become a checked [`Project`].
//!
//! Loading goes on past every error that it can, and leaves out what was at error, so that the
//! later stages can add their own findings to the same run.

mod adopted;
mod animations;
mod catalogue;
mod discover;
mod exports;
mod frames;
pub mod levels;
mod material;
mod models;
mod name_index;
mod overrides;
mod parts;
pub mod pattern;
pub mod profile;
mod rules;
mod sheets;
mod sprites;
pub mod tree;
mod worlds;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use assetc_image::atlas::Packing;
use assetc_image::sprite::Recipe;
use assetc_image::texture::Format;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::Borders;
use assetc_runtime::material::Material;
use assetc_runtime::world::YAxis;
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

pub use self::catalogue::Catalogue;
use self::levels::{Levels, PlacedLevel};
pub use self::parts::Part;
pub use self::profile::Profile;
use self::rules::Shared;
pub use self::tree::SourceFile;
use self::tree::Tree;
use crate::build::steps::imports::Importer;
use crate::disk;
use crate::hints::suggest;
use crate::import::text::Encoding;
use crate::inputs::Recorder;
pub use crate::manifest::document::Document;
use crate::manifest::document::{Diagnostics, Location};
use crate::manifest::{self, recovery};
pub use crate::manifest::{FileNames, Filter};
use crate::world_writer::Batch;

pub const MANIFEST_NAME: &str = "assets.toml";

pub struct Project {
    pub document: Document,
    pub settings: Settings,
    pub profile: Profile,
    /// The names of all its profiles.
    pub profiles: Vec<String>,
    pub material: Material,
    pub catalogue: Catalogue,
    /// Every atlas that has sprites.
    pub atlases: BTreeMap<String, Atlas>,
    pub worlds: Vec<World>,
    /// The PNG and WebP files that have frames, by name.
    pub animated: Vec<String>,
}

/// The `[project]` table.
pub struct Settings {
    pub name: String,
    pub out: PathBuf,
    pub file_names: FileNames,
    pub cache_size: u64,
    pub layout_lock: Option<SourceFile>,
    pub java_package: String,
    pub blender_version: Option<String>,
}

#[derive(Clone)]
pub struct Sprite {
    pub id: String,
    pub style: Arc<Style>,
    /// Each layer that has a file, colour first.
    pub files: Vec<(Arc<str>, SourceFile)>,
    pub part: Part,
    /// For a sprite of a model, which is then the file of each layer that is rendered.
    pub shot: Option<models::Shot>,
}

pub struct Style {
    pub recipe: Arc<Recipe>,
    pub atlas: String,
    /// The name of the `[atlas]` table with its settings, which may have `{id}` in it.
    atlas_table: String,
    pub pivot: [f64; 2],
    /// With their place in the manifest.
    pub borders: Option<(Borders, Range<usize>)>,
    /// By name: x, y, width and height in source pixels.
    pub boxes: Vec<(String, [i64; 4])>,
    /// The most vertices of its mesh, if it has one.
    pub mesh: Option<u32>,
    /// As the manifest has it, for a warning to quote.
    pub normal_pattern: Option<String>,
    fps: Option<f64>,
    milliseconds: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Atlas {
    pub packing: Packing,
    trim: bool,
    pub bleed: u32,
}

pub struct World {
    pub name: String,
    pub y_axis: YAxis,
    pub files: Vec<SourceFile>,
    /// Of its CSV files.
    pub encoding: &'static Encoding,
    pub levels: Vec<PlacedLevel>,
    /// The objects in the manifest. The origin of each is its place in `id_spans`.
    pub inline: Batch,
    pub id_spans: Vec<Range<usize>>,
}

/// The `assets.toml` in `folder`, or in the nearest of its parents.
pub fn find_manifest(folder: &Path) -> Result<PathBuf, Diagnostic> {
    let mut candidates = folder.ancestors().map(|folder| folder.join(MANIFEST_NAME));
    candidates.find(|manifest| manifest.is_file()).ok_or_else(|| {
        let message = format!("there is no {MANIFEST_NAME} in {} or above it", folder.display());
        Diagnostic::error("no-manifest", message)
            .hint("run this in a project, or name one with `--manifest FILE`")
    })
}

fn read(manifest: &Path, inputs: &Recorder) -> Result<Document, Diagnostic> {
    let (_, bytes) = inputs.read_document(&inputs.resolve(manifest)).map_err(|error| {
        let error = Diagnostic::error(
            "no-manifest",
            format!("cannot read {}: {error}", manifest.display()),
        );
        error.hint(format!("give the path of an {MANIFEST_NAME}"))
    })?;
    Document::new(manifest.file_name().unwrap_or_default().to_string_lossy().into_owned(), &bytes)
}

impl Project {
    /// Loads as much of a project as is sound. `out` replaces the manifest's output folder.
    pub fn load(
        path: &Path,
        profile: &str,
        out: Option<&Path>,
        importer: &Importer<'_>,
    ) -> (Option<Self>, Vec<Diagnostic>) {
        let document = match read(path, &importer.inputs) {
            Ok(document) => document,
            Err(error) => return (None, vec![error]),
        };
        let parsed = match document.parse() {
            Ok(parsed) => parsed,
            Err(errors) => return (None, errors),
        };
        let root = Location::root(&parsed);
        let mut errors = Diagnostics::new(&document);
        let mut tree = Tree::new(disk::parent(path), importer.inputs.clone());
        let manifest = recovery::read(&parsed, &mut errors);

        let material = material::check(&manifest.material, &root.key("material"), &mut errors);
        let profiles = profile::names(&manifest.profile).map(str::to_owned).collect();
        let profile = profile::check(profile, &manifest.profile, &root.key("profile"), &mut errors);
        let declared =
            manifest.atlas.iter().map(|(name, table)| (name.clone(), Atlas::from(table))).collect();
        let shared = Shared { material: &material, atlases: &declared, profile: &profile };
        let mut files = Vec::new();
        for (name, table) in &manifest.world {
            files.push(worlds::find_files(
                table,
                &root.key("world").key(name),
                &mut tree,
                &mut errors,
            ));
        }
        let tree = Mutex::new(tree);
        let mut levels: Vec<_> =
            files.par_iter_mut().map(|files| Levels::take(files, &tree, importer)).collect();
        let mut tree = tree.into_inner().expect("nothing panics with the lock");
        let mut wanted = Vec::new();
        for levels in &mut levels {
            errors.found.append(&mut levels.errors);
            wanted.extend_from_slice(&levels.wanted);
        }
        let (catalogue, animated) =
            sprites::check(&manifest, &root, shared, &wanted, &mut tree, importer, &mut errors);
        let mut atlases = used_atlases(&declared, &catalogue, &root.key("atlas"), &mut errors);
        for (name, atlas) in &mut atlases {
            atlas.fit_to(&profile).unwrap_or_else(|error| {
                errors.add(&root.key("atlas").key(name).key("max_size").span, error)
            });
        }
        exports::check(&profile, (&catalogue, &atlases), &root, &mut errors);
        let mut worlds = Vec::new();
        for (((name, table), files), levels) in manifest.world.iter().zip(files).zip(levels) {
            let location = root.key("world").key(name);
            worlds.push(worlds::check(
                name,
                table,
                &location,
                files,
                levels,
                &catalogue,
                &mut errors,
            ));
        }

        let mut settings = Settings::new(&manifest.project, disk::parent(path), &profile.name);
        // A `.` at the end of a path would keep its folder from being made.
        settings.out = out.unwrap_or(&settings.out).components().collect();
        if let Err(error) = check_out(&settings.out, disk::parent(path), &tree) {
            let location = root.key("project").key("out");
            match out.is_none() && location.is_written() {
                true => errors.add(&location.span, error),
                false => errors.found.push(error),
            }
        }
        if let Some(lock) = &settings.layout_lock {
            importer.inputs.resolve(&disk::parent(path).join(&lock.name));
        }
        tree.record_roles();
        let errors = [errors.found, tree.errors].concat();
        (
            Some(Self {
                document,
                settings,
                profile,
                profiles,
                material,
                catalogue,
                atlases,
                worlds,
                animated,
            }),
            errors,
        )
    }
}

impl Project {
    /// Every picture, placement file and level, and the layout lock.
    pub fn sources(&self) -> impl Iterator<Item = &SourceFile> {
        let pictures =
            self.catalogue.sprites.iter().flat_map(|sprite| &sprite.files).map(|(_, file)| file);
        pictures
            .chain(self.worlds.iter().flat_map(|world| &world.files))
            .chain(
                self.worlds.iter().flat_map(|world| &world.levels).map(|level| &level.source.file),
            )
            .chain(&self.settings.layout_lock)
    }
}

impl Settings {
    /// Reads the `[project]` table alone, whatever errors the rest of the project has.
    pub fn load(path: &Path, profile: &str) -> Result<Self, Diagnostic> {
        let document = read(path, &Recorder::default())?;
        let parsed = document.parse().map_err(|mut errors| errors.swap_remove(0))?;
        Ok(Self::new(
            &recovery::read(&parsed, &mut Diagnostics::new(&document)).project,
            disk::parent(path),
            profile,
        ))
    }

    fn new(table: &manifest::Project, root: &Path, profile: &str) -> Self {
        let mut out: PathBuf = root
            .join(table.out.as_deref().unwrap_or("build").replace('\\', "/"))
            .components()
            .collect();
        if profile != profile::DEFAULT {
            out.as_mut_os_string().push(format!("-{profile}"));
        }
        let lock = |name: String| SourceFile { path: disk::as_listed(&root.join(&name)), name };
        Self {
            // Saves know it, so it must not matter how an editor spells its accents.
            name: table.name.as_deref().unwrap_or_default().nfc().collect(),
            out,
            layout_lock: table.layout_lock.as_ref().map(|name| lock(name.replace('\\', "/"))),
            java_package: table
                .java_package
                .as_ref()
                .map_or("assets", |package| &package.0)
                .to_owned(),
            blender_version: table.blender_version.as_ref().map(|version| version.0.clone()),
            file_names: table.file_names.unwrap_or_default(),
            cache_size: table.cache_size.map_or(crate::cache::DEFAULT_SIZE, |size| size.0),
        }
    }
}

impl From<&manifest::Atlas> for Atlas {
    fn from(table: &manifest::Atlas) -> Self {
        let packing = Packing {
            max_size: table.max_size.map_or(2048, |size| size.0),
            padding: table.padding.map_or(2, |padding| padding.0),
            extrude: table.extrude.map_or(1, |extrude| extrude.0),
            rotate: table.rotate.unwrap_or(false),
            power_of_two: table.power_of_two.unwrap_or(false),
            texel_unit: 1,
            cell_unit: 1,
            page_unit: 1,
        };
        Self {
            packing,
            trim: table.trim.unwrap_or(true),
            bleed: table.bleed.map_or(1, |bleed| bleed.0),
        }
    }
}

impl Atlas {
    fn fit_to(&mut self, profile: &Profile) -> Result<(), Diagnostic> {
        const MAX_WEBP_SIDE: u32 = 16383;
        self.packing = self.packing.for_textures(profile.mipmaps, profile.block());
        let Packing { max_size, page_unit, .. } = &mut self.packing;
        *max_size =
            if profile.format == Format::Webp { MAX_WEBP_SIDE.min(*max_size) } else { *max_size };
        if max_size >= page_unit {
            return Ok(());
        }
        let message =
            format!("the profile `{}` needs pages of at least {page_unit} texels", profile.name);
        *max_size = *page_unit;
        Err(Diagnostic::error("bad-profile", message).hint("raise `max_size`, or lower `mipmaps`"))
    }
}

impl Default for Atlas {
    fn default() -> Self {
        Self::from(&manifest::Atlas::default())
    }
}

fn used_atlases(
    declared: &BTreeMap<String, Atlas>,
    catalogue: &Catalogue,
    location: &Location<'_>,
    errors: &mut Diagnostics<'_>,
) -> BTreeMap<String, Atlas> {
    let mut tables = BTreeMap::new();
    for Sprite { style, .. } in &catalogue.sprites {
        tables.insert(&*style.atlas, &*style.atlas_table);
    }
    let used = BTreeSet::from_iter(tables.values().copied());
    for name in
        declared.keys().filter(|name| !used.contains(name.as_str()) && !catalogue.is_partial)
    {
        let warning =
            Diagnostic::warning("unused-atlas", format!("no sprite goes to the atlas `{name}`"));
        let hint = format!(
            "add `atlas = \"{name}\"` to a rule, or name an atlas that is used: {}",
            suggest(name, used.iter().copied())
        );
        errors.add(&location.key(name).name, warning.hint(hint));
    }
    let settings = |table: &str| declared.get(table).copied().unwrap_or_default();
    tables.into_iter().map(|(name, table)| (name.to_owned(), settings(table))).collect()
}

/// The build deletes and replaces files in its output folder, so no source may be there.
fn check_out(out: &Path, root: &Path, tree: &Tree) -> Result<(), Diagnostic> {
    let real = disk::resolve(out);
    let trouble = match tree.sources_within(&real) {
        _ if disk::resolve(root).starts_with(&real) => "holds the project itself".to_owned(),
        Some(folder) => format!("holds sources, in `{folder}`"),
        None if real.ancestors().any(Path::is_file) => "is a file, or lies under one".to_owned(),
        None => return Ok(()),
    };
    let error =
        Diagnostic::error("bad-output", format!("the output folder {} {trouble}", real.display()));
    Err(error.hint("give the output a folder of its own, such as `build`"))
}
