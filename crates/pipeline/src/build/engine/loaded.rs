//! A loaded project, with the record that says whether it must be loaded again.

use assetc_runtime::diagnostic::Diagnostic;

use super::cache_session::CacheSession;
use super::trace::Trace;
use crate::build::Options;
use crate::build::steps::imports::Importer;
use crate::cache::StepNote;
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
            let out = crate::disk::resolve(&project.settings.out);
            inputs.files.retain(|file| file.path.parent() != Some(&out));
        }
        Self { project, diagnostics, inputs, steps }
    }

    /// Whether loading again would give the same project.
    pub fn is_current(&mut self) -> bool {
        // An error may be fixed where no record tells of it.
        !self.diagnostics.iter().any(Diagnostic::is_error) && self.inputs.holds()
    }
}
