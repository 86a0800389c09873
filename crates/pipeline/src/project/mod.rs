//! The manifest and the files that it names become a checked [`Project`].
//!
//! Loading goes on past every fault that it can, and leaves out what was at fault, so that the
//! later stages can add their own findings to the same run.

mod adopted;
mod animations;
mod catalogue;
mod discover;
mod exports;
mod frames;
mod levels;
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
use std::sync::Arc;

use assetc_image::atlas::Packing;
use assetc_image::sprite::Recipe;
use assetc_image::texture::Format;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::Borders;
use assetc_runtime::material::Material;
use assetc_runtime::world::YAxis;
use unicode_normalization::UnicodeNormalization;

pub use self::catalogue::Catalogue;
pub use self::parts::Part;
pub use self::profile::Profile;
use self::rules::Shared;
use self::tree::Tree;
pub use self::tree::{Listed, Names, SourceFile};
use crate::disk;
use crate::hints::suggest;
use crate::import::text::Encoding;
pub use crate::manifest::document::Document;
use crate::manifest::document::{Faults, Spot};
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
    /// The folders that its files were looked for in.
    pub listed: Vec<Listed>,
    /// The files that were read to load it, such as levels and sheets.
    pub consulted: Vec<SourceFile>,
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
    /// The objects of each Tiled or LDtk file.
    pub levels: BTreeMap<String, Vec<Batch>>,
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

fn read(manifest: &Path) -> Result<Document, Diagnostic> {
    let bytes = disk::read(manifest).map_err(|error| {
        let fault = Diagnostic::error(
            "no-manifest",
            format!("cannot read {}: {error}", manifest.display()),
        );
        fault.hint(format!("give the path of an {MANIFEST_NAME}"))
    })?;
    Document::new(manifest.file_name().unwrap_or_default().to_string_lossy().into_owned(), &bytes)
}

impl Project {
    /// Loads as much of a project as is sound. `out` replaces the manifest's output folder.
    /// `animated` are the PNG and WebP files that a build has found to have frames.
    pub fn load(
        path: &Path,
        profile: &str,
        out: Option<&Path>,
        animated: &[PathBuf],
    ) -> (Option<Self>, Vec<Diagnostic>) {
        let document = match read(path) {
            Ok(document) => document,
            Err(fault) => return (None, vec![fault]),
        };
        let parsed = match document.parse() {
            Ok(parsed) => parsed,
            Err(faults) => return (None, faults),
        };
        let (root, mut faults, mut tree) =
            (Spot::root(&parsed), Faults::new(&document), Tree::new(disk::parent(path)));
        tree.animated.extend(animated.iter().cloned());
        let manifest = recovery::read(&parsed, &mut faults);

        let material = material::check(&manifest.material, &root.key("material"), &mut faults);
        let profiles = profile::names(&manifest.profile).map(str::to_owned).collect();
        let profile = profile::check(profile, &manifest.profile, &root.key("profile"), &mut faults);
        let declared =
            manifest.atlas.iter().map(|(name, table)| (name.clone(), Atlas::from(table))).collect();
        let shared = Shared { material: &material, atlases: &declared, profile: &profile };
        let gather = |(name, table): (&String, _)| {
            worlds::gather(table, &root.key("world").key(name), &mut tree, &mut faults)
        };
        let sources: Vec<_> = manifest.world.iter().map(gather).collect();
        let wanted: Vec<_> = sources.iter().flat_map(|sources| sources.levels.wanted()).collect();
        let catalogue = sprites::check(&manifest, &root, shared, &wanted, &mut tree, &mut faults);
        let mut atlases = used_atlases(&declared, &catalogue, &root.key("atlas"), &mut faults);
        for (name, atlas) in &mut atlases {
            atlas.fit_to(&profile).unwrap_or_else(|fault| {
                faults.add(&root.key("atlas").key(name).key("max_size").span, fault)
            });
        }
        exports::check(&profile, (&catalogue, &atlases), &root, &mut faults);
        let world = |((name, table), sources): ((&String, _), _)| {
            worlds::check(
                name,
                table,
                &root.key("world").key(name),
                sources,
                &catalogue,
                &mut faults,
            )
        };
        let worlds = manifest.world.iter().zip(sources).map(world).collect();

        let mut settings = Settings::new(&manifest.project, disk::parent(path), &profile.name);
        // A `.` at the end of a path would keep its folder from being made.
        settings.out = out.unwrap_or(&settings.out).components().collect();
        if let Err(fault) = check_out(&settings.out, disk::parent(path), &tree) {
            let spot = root.key("project").key("out");
            match out.is_none() && spot.is_written() {
                true => faults.add(&spot.span, fault),
                false => faults.found.push(fault),
            }
        }
        let (listed, faults) = (tree.listed(), [faults.found, tree.faults].concat());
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
                listed,
                consulted: tree.consulted,
            }),
            faults,
        )
    }
}

impl Project {
    /// Every picture and placement file, and the layout lock.
    pub fn sources(&self) -> impl Iterator<Item = &SourceFile> {
        let pictures =
            self.catalogue.sprites.iter().flat_map(|sprite| &sprite.files).map(|(_, file)| file);
        pictures
            .chain(self.worlds.iter().flat_map(|world| &world.files))
            .chain(&self.consulted)
            .chain(&self.settings.layout_lock)
    }
}

impl Settings {
    /// Reads the `[project]` table alone, whatever faults the rest of the project has.
    pub fn load(path: &Path, profile: &str) -> Result<Self, Diagnostic> {
        let document = read(path)?;
        let parsed = document.parse().map_err(|mut faults| faults.swap_remove(0))?;
        Ok(Self::new(
            &recovery::read(&parsed, &mut Faults::new(&document)).project,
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
        const LONGEST_WEBP: u32 = 16383;
        self.packing = self.packing.for_textures(profile.mipmaps, profile.block());
        let Packing { max_size, page_unit, .. } = &mut self.packing;
        *max_size =
            if profile.format == Format::Webp { LONGEST_WEBP.min(*max_size) } else { *max_size };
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
    spot: &Spot<'_>,
    faults: &mut Faults<'_>,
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
        faults.add(&spot.key(name).name, warning.hint(hint));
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
    let fault =
        Diagnostic::error("bad-output", format!("the output folder {} {trouble}", real.display()));
    Err(fault.hint("give the output a folder of its own, such as `build`"))
}
