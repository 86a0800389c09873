//! The files that are copied as they are. They never enter the cache, which they could fill.

use std::fs;

use rayon::prelude::*;

use super::artifact::{Artifact, Data, Role};
use super::names::file_stem;
use crate::build::engine::context::{Context, Stop};
use crate::project::SourceFile;
use crate::project::pattern::split;

const MAX_EXTENSION_LENGTH: usize = 16;

pub fn artifacts<'a>(context: &Context<'a>) -> Result<Vec<Artifact<'a>>, Stop> {
    let artifact = |(id, file): (&'a String, &'a SourceFile)| {
        let unreadable = |error| file.unreadable(&error);
        let digest = context.inputs.digest(&file.path).map_err(unreadable)?;
        let size = fs::metadata(&file.path).map_err(unreadable)?.len();
        let data = Data::Source { file, digest, size };
        Ok(Artifact { name: name(id, &file.name), role: Role::File { id }, data })
    };
    Stop::all(context.project.files.par_iter().map(artifact).collect::<Vec<_>>())
}

/// Servers and engines go by a file's extension, so that is kept if it is a plain one.
fn name(id: &str, source: &str) -> String {
    let extension = split(source).1.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_plain = (1..=MAX_EXTENSION_LENGTH).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let extension = if is_plain { extension.to_ascii_lowercase() } else { "bin".to_owned() };
    format!("{}.{extension}", file_stem(id))
}
