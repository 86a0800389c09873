//! Running the user's Blender, without a window, on a script that is built in.

mod find;
mod flatpak;
mod passes;
mod process;

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use assetc_runtime::diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

pub use self::find::program;
pub use self::passes::RenderedLayers;
use self::process::{Message, Process, Task};
use crate::cache::{Digest, encode};

/// The first is run, and imports the others.
const SCRIPT: [(&str, &str); 9] = [
    ("render.py", include_str!("render.py")),
    ("error.py", include_str!("error.py")),
    ("framing.py", include_str!("framing.py")),
    ("inlining.py", include_str!("inlining.py")),
    ("links.py", include_str!("links.py")),
    ("materials.py", include_str!("materials.py")),
    ("nodes.py", include_str!("nodes.py")),
    ("supported.py", include_str!("supported.py")),
    ("visibility.py", include_str!("visibility.py")),
];

pub static SCRIPT_DIGEST: LazyLock<Digest> = LazyLock::new(|| Digest::of(&encode(&SCRIPT)));

/// All that the manifest has to say about a model's pictures.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    /// In texels: the longer side, both sides, or neither.
    pub size: Vec<u32>,
    pub supersample: u32,
    pub camera: Option<String>,
    pub elevation: f64,
    pub pixels_per_unit: Option<f64>,
    /// Without any, the frame that the file was saved on is rendered.
    pub frames: Vec<u32>,
    /// In degrees. Every frame is rendered for one, and then for the next.
    pub turns: Vec<f64>,
    pub samples: u32,
    pub ao_distance: f64,
    /// The material's fields, but for the normal.
    pub fields: Vec<String>,
}

impl Settings {
    pub fn pictures(&self) -> usize {
        self.turns.len() * self.frames.len().max(1)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    /// The version, with the hash of its build.
    pub version: String,
    /// The version as a manifest pins it: `4.5.3`, or `5.1.0 Alpha`, which no manifest can.
    pub release: String,
    /// The file that is really run, which a wrapper or a Python may hide, and any that could take its place.
    pub files: Vec<PathBuf>,
}

/// Whether a version is three numbers, as Blender writes them.
pub fn is_release(version: &str) -> bool {
    let is_number = |part: &str| part.parse::<u32>().is_ok_and(|number| number.to_string() == part);
    version.split('.').count() == 3 && version.split('.').all(is_number)
}

/// The files that one .blend file names, as it spells them.
#[derive(Serialize, Deserialize)]
pub struct Links {
    pub files: Vec<String>,
    pub libraries: Vec<String>,
}

/// Where a link of the file `owner` leads. As in Blender, `..` takes no notice of symbolic links.
pub fn follow(link: &str, owner: &Path) -> PathBuf {
    let (mut path, rest) = match link.strip_prefix("//") {
        Some(relative) => (crate::disk::parent(owner).to_owned(), relative),
        None => (PathBuf::new(), link),
    };
    for part in Path::new(&rest.replace('\\', "/")).components() {
        match part {
            Component::ParentDir => drop(path.pop()),
            Component::CurDir => {}
            part => path.push(part),
        }
    }
    path
}

pub struct Blender<'a> {
    pub program: PathBuf,
    /// The version that it is expected to report, once that is known. Any other is an error.
    pub version: Option<String>,
    cancelled: &'a AtomicBool,
}

impl<'a> Blender<'a> {
    /// Once `cancelled` is set, Blender is killed and the call that started it fails.
    pub fn find(cancelled: &'a AtomicBool) -> Result<Self, Diagnostic> {
        Ok(Self { program: program()?, version: None, cancelled })
    }

    pub fn identify(&self) -> Result<Identity, Diagnostic> {
        let (mut process, identity) =
            self.start(Task { model: None, settings: None, links: &[] })?;
        process.finish()?;
        Ok(identity)
    }

    pub fn links(&self, model: &Path) -> Result<Links, Diagnostic> {
        let (mut process, _) =
            self.start(Task { model: Some(model), settings: None, links: &[] })?;
        let Message::Links(links) = process.next()? else { return Err(process::protocol_error()) };
        process.finish()?;
        Ok(links)
    }

    /// Gives each picture to `keep` as soon as it is rendered. `links` are the files that the model needs.
    pub fn render<T, E: From<Diagnostic>>(
        &self,
        model: &Path,
        links: &[&Path],
        settings: &Settings,
        mut keep: impl FnMut(RenderedLayers) -> Result<T, E>,
    ) -> Result<Vec<T>, E> {
        let (mut process, _) =
            self.start(Task { model: Some(model), settings: Some(settings), links })?;
        let mut kept = Vec::new();
        for _ in 0..settings.pictures() {
            let Message::Picture { file, axes } = process.next()? else {
                return Err(process::protocol_error().into());
            };
            kept.push(keep(passes::layers(&process.take_file(&file)?, axes, &settings.fields)?)?);
        }
        process.finish()?;
        Ok(kept)
    }

    fn start(&self, task: Task<'_>) -> Result<(Process<'a>, Identity), Diagnostic> {
        let mut process = Process::start(&self.program, &task, self.cancelled)?;
        let Message::Identity(identity) = process.next()? else {
            return Err(process::protocol_error());
        };
        if let Some(known) = &self.version
            && *known != identity.version
        {
            let message = format!(
                "`{}` was Blender {known}, and is now {}",
                self.program.display(),
                identity.version
            );
            let hint = "set ASSETC_BLENDER to Blender itself, and not to a launcher";
            return Err(Diagnostic::error("blender-failed", message).hint(hint));
        }
        Ok((process, identity))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_followed_from_their_owner_whichever_system_saved_them() {
        let owner = Path::new("/game/models/hero.blend");
        assert_eq!(follow("//..\\maps\\skin.png", owner), Path::new("/game/maps/skin.png"));
        assert_eq!(follow("//./skin.png", owner), Path::new("/game/models/skin.png"));
        assert_eq!(follow("/maps/old/../skin.png", owner), Path::new("/maps/skin.png"));
    }
}
