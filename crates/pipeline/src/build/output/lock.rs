//! The layout lock: a file, kept with the sources, of where each sprite is to stay.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use assetc_image::atlas::Place;
use assetc_runtime::diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::build::Mode;
use crate::build::engine::context::Context;
use crate::build::steps::atlases::Atlas;
use crate::cache::Digest;
use crate::import::text;
use crate::import::text::UTF_8;
use crate::project::{self, Project};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Lock {
    format: u32,
    /// By [`crate::project::Profile::geometry`].
    pub layouts: BTreeMap<String, LockedLayout>,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

/// By [`atlas_key`].
pub type LockedLayout = BTreeMap<String, LockedAtlas>;

#[derive(Default, Serialize, Deserialize)]
pub struct LockedAtlas {
    pub pages: Vec<[u32; 2]>,
    /// The page, x, y, width and height, and whether it is rotated.
    sprites: BTreeMap<String, (u32, u32, u32, u32, u32, bool)>,
}

impl LockedAtlas {
    pub fn pin(&self, id: &str) -> Option<(Place, [u32; 2])> {
        let &(page, x, y, width, height, rotated) = self.sprites.get(id)?;
        Some((Place { page, x, y, rotated }, [width, height]))
    }
}

/// Where one sprite went.
#[derive(Clone, Debug)]
pub struct Item {
    pub id: String,
    pub atlas: String,
    pub place: Place,
    pub size: [u32; 2],
    pub frame: [u32; 2],
    pub texels: Digest,
}

impl Item {
    pub(in crate::build) fn each_of(atlas: &Atlas<'_>) -> impl Iterator<Item = Self> {
        atlas.sprites.iter().map(|(sprite, baked, place)| Self {
            id: sprite.id.clone(),
            atlas: atlas.name.to_owned(),
            place: *place,
            size: baked.size(),
            frame: [baked.outline.frame_width, baked.outline.frame_height],
            texels: baked.texels,
        })
    }
}

impl Default for Lock {
    fn default() -> Self {
        Self { format: FORMAT, layouts: BTreeMap::new() }
    }
}

impl Lock {
    /// Whether a file is a lock, even one with a merge conflict in it.
    pub fn could_be(file: &[u8]) -> bool {
        let start = file
            .iter()
            .filter(|byte| byte.is_ascii_graphic())
            .take(40)
            .map(|&byte| char::from(byte));
        let start = String::from_iter(start);
        let has = |text: &str| memchr::memmem::find(file, text.as_bytes()).is_some();
        file.trim_ascii().is_empty()
            || start.starts_with(r#"{"format":1,"layouts":"#)
            || has("<<<<<<< ") && has(r#""layouts""#)
    }

    /// Whether another profile has added all that this project's would.
    pub fn covers(&self, project: &Project) -> bool {
        self.layouts.get(&project.profile.geometry()).is_some_and(|layout| {
            project.atlases.keys().all(|name| layout.contains_key(&atlas_key(project, name)))
        })
    }

    pub fn add(&mut self, project: &Project, report: &crate::build::Report) {
        let mut layout = BTreeMap::<&str, LockedAtlas>::new();
        for page in &report.layout {
            layout.entry(&page.atlas).or_default().pages.push([page.width, page.height]);
        }
        for item in &report.inventory {
            let Place { page, x, y, rotated } = item.place;
            let [width, height] = item.size;
            let atlas = layout.entry(&item.atlas).or_default();
            atlas.sprites.insert(item.id.clone(), (page, x, y, width, height, rotated));
        }
        let atlases = layout.into_iter().map(|(name, atlas)| (atlas_key(project, name), atlas));
        self.layouts.entry(project.profile.geometry()).or_default().extend(atlases);
    }

    /// A sprite to a line, so that version control shows which have moved.
    pub fn to_json(&self) -> Vec<u8> {
        super::lines::to_lines(self, 5, 0)
    }
}

/// An atlas's name, with any settings of its own that decide where its sprites go.
fn atlas_key(project: &Project, name: &str) -> String {
    let Project { profile, atlases, .. } = project;
    let project::Atlas { scale, storage, .. } = atlases[name];
    if scale == profile.scale && storage.geometry() == profile.storage.geometry() {
        return name.to_owned();
    }
    format!("{name} (scale {scale}{})", storage.geometry())
}

pub(in crate::build) fn find<'a>(
    layout: &'a LockedLayout,
    project: &Project,
    name: &str,
) -> Option<&'a LockedAtlas> {
    // If its settings have changed since, the old places are still worth keeping where they fit.
    layout.get(&atlas_key(project, name)).or(layout.get(name))
}

/// The layout that the project's lock has for its profile. Without one, nothing is pinned.
pub(in crate::build) fn read(
    context: &Context<'_>,
    mode: Mode,
    diagnostics: &mut Vec<Diagnostic>,
) -> LockedLayout {
    let Some(file) = &context.project.settings.layout_lock else { return LockedLayout::new() };
    if mode == (Mode::Layout { is_fresh: true }) {
        return LockedLayout::new();
    }
    let is_locking = matches!(mode, Mode::Layout { .. });
    match read_layout(context, &file.path, is_locking) {
        Ok(layout) => layout,
        Err(diagnostic) => {
            diagnostics.push(diagnostic.in_file(&file.name));
            LockedLayout::new()
        }
    }
}

/// `assetc lock` makes what is missing, so while `is_locking` that is no error.
fn read_layout(
    context: &Context<'_>,
    path: &Path,
    is_locking: bool,
) -> Result<LockedLayout, Diagnostic> {
    let bytes = match context.inputs.read(path) {
        Ok((_, bytes)) => bytes,
        Err(error) if is_locking && error.kind() == io::ErrorKind::NotFound => {
            return Ok(LockedLayout::new());
        }
        Err(error) => {
            return Err(bad_lock(
                format!("cannot read the layout lock: {error}"),
                "run `assetc lock`, and commit the file",
            ));
        }
    };
    let geometry = context.project.profile.geometry();
    match parse(&bytes)?.layouts.remove(&geometry) {
        Some(layout) => Ok(layout),
        None if is_locking => Ok(LockedLayout::new()),
        None => {
            let message =
                format!("the layout lock has nothing for `{geometry}`, so sprites may move");
            Err(Diagnostic::warning("layout-not-locked", message).hint("run `assetc lock`"))
        }
    }
}

fn parse(bytes: &[u8]) -> Result<Lock, Diagnostic> {
    let json = text::decode(bytes, UTF_8).map_err(|invalid| {
        bad_lock(invalid.to_string(), "save the file as UTF-8").at_line(invalid.line)
    })?;
    let parsed = serde_json::from_str::<Lock>(&json);
    // A later format may not parse as this one.
    let format = match &parsed {
        Ok(lock) => lock.format,
        Err(_) => serde_json::from_str::<Version>(&json).map_or(FORMAT, |version| version.format),
    };
    if format > FORMAT {
        let message = format!(
            "the layout lock has format {format}, and this version of assetc reads only {FORMAT}"
        );
        return Err(bad_lock(message, "update assetc"));
    }
    parsed.map_err(|error| {
        let hint = "after a conflict, take either side and run `assetc lock`; `assetc lock --fresh` starts again";
        bad_lock(format!("this is not a layout lock: {error}"), hint).at_line(error.line().max(1) as u32)
    })
}

fn bad_lock(message: String, hint: &str) -> Diagnostic {
    Diagnostic::error("bad-lock", message).hint(hint)
}
