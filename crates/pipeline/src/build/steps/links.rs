//! The files that a model links. Blender is asked once for each content of each .blend file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::blender_version::Renderer;
use crate::blender::{Links, SCRIPT_DIGEST};
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::explain::Change;
use crate::build::engine::memo::{Label, Step};
use crate::cache::Digest;
use crate::import::{canonical, refuse_lfs_pointer};
use crate::project::SourceFile;
use crate::{blender, disk};

#[derive(Serialize, Deserialize)]
struct Inputs {
    file: Digest,
    script: Digest,
    blender: String,
}

impl Step for Inputs {
    const STAGE: &'static str = "links";
    const VERSION: u32 = 1;
    const IS_SHARED: bool = true;
    type Output = Links;
}

pub struct Linked {
    pub file: SourceFile,
    /// None if it cannot be read. That is an error only if the model uses it, which the render tells.
    pub digest: Option<Digest>,
}

impl Linked {
    /// Stops if the file is no longer as it was.
    pub fn confirm(&self, context: &Context<'_>) -> Result<(), Stop> {
        let now = context.inputs.digest_now(&self.file.path).ok();
        if now == self.digest { Ok(()) } else { Err(Stop::SourceChanged) }
    }
}

/// Adds a model to `found`, and then all that it links, through any number of libraries.
pub fn gather<'a>(
    context: &Context<'a>,
    renderer: &Renderer<'a>,
    model: &SourceFile,
    found: &mut Vec<Linked>,
) -> Result<(), Stop> {
    let digest = context.inputs.digest(&model.path).map_err(|error| model.unreadable(&error))?;
    found.push(Linked { file: model.clone(), digest: Some(digest) });
    let root = disk::resolve(disk::parent(&context.options.manifest));
    let mut unopened = vec![0];
    while let Some(place) = unopened.pop() {
        let Some(Links { files, libraries }) = direct(context, renderer, &found[place])? else {
            continue;
        };
        let owner = found[place].file.path.clone();
        let links =
            files.iter().map(|file| (file, false)).chain(libraries.iter().map(|file| (file, true)));
        for (link, is_library) in links {
            let file = named(blender::follow(link, &owner), &root);
            if found.iter().all(|known| known.file.path != file.path) {
                unopened.extend(is_library.then_some(found.len()));
                context.inputs.resolve(&file.path);
                found.push(Linked { digest: context.inputs.digest(&file.path).ok(), file });
            }
        }
    }
    Ok(())
}

fn named(path: PathBuf, root: &Path) -> SourceFile {
    let name = canonical(&path.strip_prefix(root).unwrap_or(&path).to_string_lossy()).into_owned();
    SourceFile { name, path }
}

fn direct<'a>(
    context: &Context<'a>,
    renderer: &Renderer<'a>,
    linked: &Linked,
) -> Result<Option<Links>, Stop> {
    let Linked { file, digest: Some(digest) } = linked else { return Ok(None) };
    let inputs =
        Inputs { file: *digest, script: *SCRIPT_DIGEST, blender: renderer.version.clone() };
    let describe = |change: &Change| match change.path()[..] {
        ["file"] => "it changed".to_owned(),
        ["script"] => "assetc was updated".to_owned(),
        _ => change.to_string(),
    };
    let describe = |changes: &[Change]| changes.iter().map(describe).collect();
    let links = context.memo(
        Some(Label { name: &format!("links of {}", file.name), describe: &describe }),
        &inputs,
        || {
            let start = disk::open(&file.path).and_then(|file| disk::read_at(&file, 0, 32));
            let links = match refuse_lfs_pointer(&start.unwrap_or_default()) {
                Ok(()) => renderer.blender(context)?.links(&file.path),
                Err(error) => Err(error),
            };
            linked.confirm(context)?;
            Ok(links.map_err(|error| error.in_file(&file.name))?)
        },
    )?;
    Ok(Some(links.output))
}
