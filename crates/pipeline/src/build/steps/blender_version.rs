//! Blender's version: pinned by the manifest, or remembered so that a build with nothing to render does not start it.

use std::cell::OnceCell;
use std::env;
use std::path::Path;

use assetc_runtime::diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::blender::{Blender, Identity, is_release};
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::memo::{Label, Step};
use crate::cache::{Digest, encode};
use crate::disk::Stamp;

/// They decide which `bpy` a Python imports.
const PYTHON_VARIABLES: [&str; 6] =
    ["APPDATA", "HOME", "PYTHONHOME", "PYTHONNOUSERSITE", "PYTHONPATH", "PYTHONUSERBASE"];

#[derive(Serialize, Deserialize)]
struct Inputs {
    /// Of the program, and of the files that it has been seen to depend on.
    stamps: Vec<Digest>,
    environment: Digest,
}

impl Step for Inputs {
    const STAGE: &'static str = "blender";
    const VERSION: u32 = 2;
    type Output = Identity;
}

/// The Blender of a build. If the manifest pins its version, it is not looked for until the cache misses.
pub struct Renderer<'a> {
    /// What the keys of links and renders hold.
    pub version: String,
    blender: OnceCell<Result<Blender<'a>, Vec<Diagnostic>>>,
}

impl<'a> Renderer<'a> {
    pub fn new(context: &Context<'a>) -> Result<Self, Stop> {
        if let Some(pinned) = &context.project.settings.blender_version {
            return Ok(Self { version: pinned.clone(), blender: OnceCell::new() });
        }
        let (blender, identity) = identify(context, Blender::find(context.cancelled)?)?;
        Ok(Self { version: identity.version, blender: OnceCell::from(Ok(blender)) })
    }

    /// A Blender of [`Self::version`]. Each start of it checks that it still is one.
    pub fn blender(&self, context: &Context<'a>) -> Result<&Blender<'a>, Stop> {
        let found = match self.blender.get() {
            Some(found) => found,
            None => {
                let found = match find_pinned(context, &self.version) {
                    Ok(blender) => Ok(blender),
                    Err(Stop::Errors(errors)) => {
                        Err(errors.into_iter().map(|error| at_pin(context, error)).collect())
                    }
                    Err(stop) => return Err(stop),
                };
                self.blender.get_or_init(|| found)
            }
        };
        found.as_ref().map_err(|errors| Stop::Errors(errors.clone()))
    }
}

fn find_pinned<'a>(context: &Context<'a>, pinned: &str) -> Result<Blender<'a>, Stop> {
    let need = format!("a model is not in the cache, and needs Blender {pinned}");
    let mut hint = format!("install Blender {pinned} and set ASSETC_BLENDER to it");
    let blender = Blender::find(context.cancelled).map_err(|absent| {
        Diagnostic::error(absent.code, format!("{need}: {}", absent.message))
            .hint(format!("{hint}, or use a remote cache that has the render"))
    })?;
    let (mut blender, mut identity) = identify(context, blender)?;
    if identity.release != pinned {
        // The answer may be old: a launcher can choose another Blender while no file changes.
        blender.version = None;
        identity = blender.identify()?;
        blender.version = Some(identity.version);
    }
    let release = identity.release;
    if release == pinned {
        return Ok(blender);
    }
    if is_release(&release) {
        hint +=
            &format!(", or write `blender_version = \"{release}\"` to render every model again");
    }
    let message = format!("{need}, but `{}` is Blender {release}", blender.program.display());
    Err(Diagnostic::error("wrong-blender", message).hint(hint).into())
}

/// Points an error at the manifest's `blender_version`.
fn at_pin(context: &Context<'_>, error: Diagnostic) -> Diagnostic {
    let document = &context.project.document;
    let span = document.parse().ok().and_then(|root| {
        Some(root.get_ref().get("project")?.get_ref().get("blender_version")?.span())
    });
    document.locate(error, span.unwrap_or_default())
}

/// Learns which Blender this is, and holds it to that.
fn identify<'a>(
    context: &Context<'a>,
    mut blender: Blender<'a>,
) -> Result<(Blender<'a>, Identity), Stop> {
    let environment = Digest::of(&encode(&PYTHON_VARIABLES.map(env::var_os)));
    let mut files = vec![blender.program.clone()];
    let mut asked: Option<Identity> = None;
    // An answer names the real binary, and holds only if it was given with that binary as it is now.
    loop {
        let inputs = Inputs { stamps: files.iter().map(|file| stamp(file)).collect(), environment };
        // Each round needs a name of its own, for its explanation.
        let name = files[files.len() - 1].display().to_string();
        let label = Label { name: &name, describe: &|_| vec!["the program changed".to_owned()] };
        let done = context.memo(Some(label), &inputs, || {
            let identity = asked.take().map_or_else(|| blender.identify(), Ok)?;
            Ok(asked.insert(identity).clone())
        })?;
        let identity = done.output;
        let known = files.len();
        // Reversed, so that the binary gives the next round its name.
        for file in identity.files.iter().rev() {
            if !files.contains(file) {
                files.push(file.clone());
            }
        }
        if files.len() == known {
            blender.version = Some(identity.version.clone());
            return Ok((blender, identity));
        }
    }
}

/// A program is too large to hash in every build, so its size and time serve where there is no better.
fn stamp(path: &Path) -> Digest {
    let facts = path.metadata().ok().map(|metadata| {
        let age = metadata
            .modified()
            .ok()
            .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        (metadata.len(), age, Stamp::of(path))
    });
    // Flatpak's launcher leads into a folder that is new with each update.
    let target = path.canonicalize().unwrap_or_default();
    Digest::of(&encode(&(path.to_string_lossy(), target.to_string_lossy(), facts)))
}
