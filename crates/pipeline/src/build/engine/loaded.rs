//! A loaded project, with the record that says whether it must be loaded again.

use std::ffi::OsString;

use assetc_runtime::diagnostic::Diagnostic;
use rustc_hash::FxHashSet;

use super::cache_session::CacheSession;
use super::trace::Trace;
use crate::build::Options;
use crate::build::steps::imports::Importer;
use crate::cache::StepNote;
use crate::disk;
use crate::inputs::Record;
use crate::project::Project;

pub struct Loaded {
    pub project: Option<Project>,
    pub diagnostics: Vec<Diagnostic>,
    /// What was read to load it.
    pub inputs: Record,
    /// The imports that it used.
    pub steps: Vec<StepNote>,
}

impl Loaded {
    pub fn new(options: &Options, cache: Option<&CacheSession>, trace: &Trace) -> Self {
        let Options { manifest, profile, out, .. } = options;
        let importer = match cache {
            Some(cache) => Importer::new(&cache.known, &cache.store, &cache.work.animated, trace),
            None => Importer::default(),
        };
        let load = || Project::load(manifest, profile, out.as_deref(), &importer);
        // Much of loading needs only one thread, so the others check the sources meanwhile.
        let check_sources = || {
            if let Some(cache) = cache {
                cache.known.check_all();
            }
        };
        let ((project, diagnostics), _) =
            rayon::join(|| trace.phase("loading the project", load), check_sources);
        let (mut inputs, steps) = importer.finish();
        if let Some(project) = &project {
            // A pattern may look in the output, but what the build writes there is none of its inputs.
            let out = disk::resolve(&project.settings.out);
            inputs.files.retain(|file| file.path.parent() != Some(&out));
        }
        Self { project, diagnostics, inputs, steps }
    }

    /// Takes in saved levels that have only been rearranged, which spares loading all the others.
    /// Returns false if the project must be loaded again.
    pub fn update_levels(
        &mut self,
        saved: &FxHashSet<OsString>,
        options: &Options,
        cache: &CacheSession,
        trace: &Trace,
    ) -> bool {
        let Some(project) = &mut self.project else { return false };
        let importer = Importer::new(&cache.known, &cache.store, &cache.work.animated, trace);
        let folder = disk::parent(&options.manifest);
        let Some(replaced) = project.replace_levels(saved, folder, &importer) else { return false };
        if replaced.is_empty() {
            return true;
        }
        // A change to any other file must still show in the record.
        let (Record { mut files, .. }, steps) = importer.finish();
        files.retain(|file| replaced.iter().any(|path| *path == *file.path));
        self.inputs.update(Record { files, ..Record::default() });
        let imported = FxHashSet::from_iter(steps.iter().map(|note| note.step));
        self.steps.retain(|note| !imported.contains(&note.step));
        self.steps.extend(steps);
        true
    }

    /// Whether loading again would give the same project.
    pub fn is_current(&mut self) -> bool {
        // An error may be fixed where no record tells of it.
        !self.diagnostics.iter().any(Diagnostic::is_error) && self.inputs.holds()
    }
}
