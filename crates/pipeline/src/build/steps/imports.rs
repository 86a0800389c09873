//! The steps that run while a project loads: they tell what a file of art or a level holds.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use assetc_runtime::diagnostic::Diagnostic;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::level_files::{Dependency, LevelFile, LiveFiles, SharedFiles};
use crate::build::engine::memo::{self, Step};
use crate::build::engine::trace::Trace;
use crate::cache::{Digest, StepNote, Store, encode};
use crate::gathered::Gathered;
use crate::import::art::ImageSize;
use crate::import::art_info::ArtInfo;
use crate::import::level::summary::Summary;
use crate::import::level::{self, Contents};
use crate::inputs::{KnownFiles, Record, Recorder};
use crate::project::SourceFile;
use crate::project::tree::Tree;

#[derive(Serialize, Deserialize)]
struct ArtInputs {
    file: Digest,
    fields: Vec<String>,
    may_be_nine_patch: bool,
}

impl Step for ArtInputs {
    const STAGE: &'static str = "art";
    const VERSION: u32 = 1;
    type Output = ArtInfo;
}

/// Which other files a level uses is known only by parsing it. So they are no part of the key: the
/// result lists them, and is used only while they are as it says.
#[derive(Serialize, Deserialize)]
struct LevelInputs {
    /// The paths in a level are relative to it.
    name: String,
    file: Digest,
}

impl Step for LevelInputs {
    const STAGE: &'static str = "level";
    const VERSION: u32 = 4;
    type Output = (Vec<Dependency>, Summary);
}

/// Reads files for a project that is being loaded. The default one has no cache.
#[derive(Default)]
pub struct Importer<'a> {
    pub inputs: Arc<Recorder>,
    /// The PNG and WebP files that earlier builds found to have frames, by name.
    pub animated: &'a [String],
    pub(super) shared: SharedFiles,
    cache: Option<(&'a Store, &'a Trace)>,
    notes: Gathered<StepNote>,
    sizes: Mutex<FxHashMap<PathBuf, Result<ImageSize, Diagnostic>>>,
}

impl<'a> Importer<'a> {
    pub(crate) fn new(
        known: &Arc<KnownFiles>,
        store: &'a Store,
        animated: &'a [String],
        trace: &'a Trace,
    ) -> Self {
        let inputs = Recorder::new(known.clone()).into();
        Self { inputs, animated, cache: Some((store, trace)), ..Self::default() }
    }

    /// What was read, and the steps that were used.
    pub fn finish(self) -> (Record, Vec<StepNote>) {
        (self.inputs.finish(), self.notes.take())
    }

    pub fn art(
        &self,
        file: &SourceFile,
        fields: &[String],
        may_be_nine_patch: bool,
    ) -> Result<ArtInfo, Diagnostic> {
        let inputs = |file| ArtInputs { file, fields: fields.to_vec(), may_be_nine_patch };
        let read = |bytes: &[u8]| ArtInfo::read(bytes, fields, may_be_nine_patch);
        match self.import(file, inputs, |_| true, read) {
            Ok((_, info)) => Ok(info),
            Err(error) => Err(error.in_file(&file.name)),
        }
    }

    /// The size of a picture, which is looked up once however many levels use it.
    pub fn size(&self, file: &SourceFile) -> Result<ImageSize, Diagnostic> {
        let sizes = || self.sizes.lock().expect("nothing panics with the lock");
        if let Some(known) = sizes().get(&file.path) {
            return known.clone();
        }
        let size = self.art(file, &[], false).map(|info| info.size);
        sizes().entry(file.path.clone()).or_insert(size).clone()
    }

    pub fn level(&self, file: &SourceFile, tree: &Mutex<Tree>) -> Result<LevelFile, Diagnostic> {
        let files = LiveFiles::new(self, tree);
        let mut levels = None;
        let inputs = |digest| LevelInputs { name: file.name.clone(), file: digest };
        let is_valid = |(dependencies, _): &(Vec<Dependency>, _)| files.are_as_listed(dependencies);
        let parse = |bytes: &[u8]| {
            let mut files = LiveFiles::new(self, tree);
            let contents = level::read(&file.name, bytes, &mut files)?;
            let summary = Summary::of(contents.as_ref());
            if let Some(Contents::Levels(parsed)) = contents {
                levels = Some(parsed);
            }
            Ok((files.dependencies, summary))
        };
        let (digest, (dependencies, summary)) = self.import(file, inputs, is_valid, parse)?;
        let paths = files.paths_of(&dependencies);
        Ok(LevelFile {
            file: file.clone(),
            digest,
            dependencies,
            paths,
            summary,
            parsed: levels.into(),
        })
    }

    /// Takes a result from the cache, or else reads the file and does the `work`. Errors are not cached.
    fn import<S: Step>(
        &self,
        file: &SourceFile,
        inputs: impl Fn(Digest) -> S,
        is_valid: impl Fn(&S::Output) -> bool,
        work: impl FnOnce(&[u8]) -> Result<S::Output, Diagnostic>,
    ) -> Result<(Digest, S::Output), Diagnostic> {
        let unreadable = |error: io::Error| file.unreadable(&error);
        let Some((store, trace)) = self.cache else {
            let (digest, bytes) = self.inputs.read_document(&file.path).map_err(unreadable)?;
            return Ok((digest, work(&bytes)?));
        };
        let key_of = |digest| memo::key::<S>(&encode(&inputs(digest)));
        let recall = |digest| {
            let key = key_of(digest);
            let read = |value: &[u8]| postcard::from_bytes(value).ok().filter(&is_valid);
            Some((digest, key, store.lookup(key, read)?))
        };

        let (digest, key, output) = match self.inputs.recall(&file.path).and_then(recall) {
            Some(cached) => cached,
            None => {
                let (digest, bytes) = self.inputs.read_document(&file.path).map_err(unreadable)?;
                match recall(digest) {
                    Some(cached) => cached,
                    None => {
                        let output = trace.step(S::STAGE, &file.name, || work(&bytes))?;
                        let key = key_of(digest);
                        store.insert(key, encode(&output), Vec::new());
                        (digest, key, output)
                    }
                }
            }
        };
        if trace.steps.is_some() {
            trace.log(&file.name, &inputs(digest));
        }
        self.notes.push(memo::quiet_note::<S>(&file.name, key));
        Ok((digest, output))
    }
}
