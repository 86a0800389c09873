//! A source file on its way into a step: known by its hash, and read only if the step must run.

use super::context::{Context, Stop};
use crate::cache::Digest;
use crate::project::SourceFile;

pub struct Source<'a> {
    pub file: &'a SourceFile,
    pub digest: Digest,
    bytes: Bytes,
}

enum Bytes {
    InMemory(Vec<u8>),
    OnDisk,
    InCache,
}

impl<'a> Source<'a> {
    /// A blob that an earlier step made, and that stands for a file.
    pub fn cached(file: &'a SourceFile, digest: Digest) -> Self {
        Self { file, digest, bytes: Bytes::InCache }
    }

    /// The bytes that have this digest.
    pub fn into_bytes(self, context: &Context<'_>) -> Result<Vec<u8>, Stop> {
        match self.bytes {
            Bytes::InMemory(bytes) => Ok(bytes),
            Bytes::InCache => Ok(context.store.get(self.digest)?),
            Bytes::OnDisk => match context.inputs.read(&self.file.path) {
                Ok((digest, bytes)) if digest == self.digest => Ok(bytes),
                _ => Err(Stop::SourceChanged),
            },
        }
    }
}

/// Runs a step on some files. If one turns out not to be as it was remembered, the step runs again
/// on bytes that are already in memory, so that a key is always the hash of what was decoded.
pub fn with_sources<'a, T>(
    context: &Context<'_>,
    files: impl Iterator<Item = &'a SourceFile> + Clone,
    step: impl Fn(Vec<Source<'a>>) -> Result<T, Stop>,
) -> Result<T, Stop> {
    let gather = |may_recall: bool| {
        let mut sources: Vec<Source<'a>> = Vec::new();
        let mut errors = Vec::new();
        for file in files.clone() {
            // A file that feeds many layers is read for the first of them alone.
            let earlier = sources.iter().find(|source| source.file.path == file.path);
            let known = match earlier {
                Some(source) => Some(source.digest),
                None if may_recall => context.inputs.recall(&file.path),
                None => None,
            };
            if let Some(digest) = known {
                sources.push(Source { file, digest, bytes: Bytes::OnDisk });
                continue;
            }
            match context.inputs.read(&file.path) {
                Ok((digest, bytes)) => {
                    sources.push(Source { file, digest, bytes: Bytes::InMemory(bytes) })
                }
                Err(error) => errors.push(file.unreadable(&error)),
            }
        }
        if errors.is_empty() { Ok(sources) } else { Err(Stop::Errors(errors)) }
    };
    match step(gather(true)?) {
        Err(Stop::SourceChanged) => step(gather(false)?),
        outcome => outcome,
    }
}

pub fn unreadable(file: &SourceFile, error: &std::io::Error) -> Stop {
    file.unreadable(error).into()
}
