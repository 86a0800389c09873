//! The one way that work is cached. A step's inputs are one value, which is also its key.

use std::hash::BuildHasher;
use std::sync::{LazyLock, RwLock};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::{Gathered, Stop};
use super::explain::Change;
use super::{explain, pinned};
use crate::build::Explanation;
use crate::cache::remote::Remote;
use crate::cache::{Digest, StepNote, Store, encode};

/// All that a stage's result depends on.
pub trait Step: Serialize + DeserializeOwned {
    const STAGE: &'static str;
    /// Raise it whenever the same inputs would give another result. `tests/histories/versions.rs` checks that.
    const VERSION: u32;
    /// Whether its results are worth a trip to a remote cache.
    const IS_SHARED: bool = false;
    type Output: Serialize + DeserializeOwned;

    /// The blobs that a result refers to.
    fn blobs(_output: &Self::Output) -> Vec<Digest> {
        Vec::new()
    }

    /// Whether later steps can rely on the shape of a result. Anyone may have filled the cache.
    fn validate(&self, _output: &Self::Output, _store: &Store) -> bool {
        true
    }
}

pub fn key<S: Step>(encoded_inputs: &[u8]) -> Digest {
    static PROGRAM: LazyLock<Digest> = LazyLock::new(|| {
        Digest::of([env!("CARGO_PKG_VERSION"), pinned::VERSIONS].join("\n").as_bytes())
    });
    let mut hasher = blake3::Hasher::new();
    hasher.update(&PROGRAM.0).update(S::STAGE.as_bytes());
    hasher.update(&S::VERSION.to_le_bytes()).update(encoded_inputs).finalize().into()
}

/// The note of a step that is never explained.
pub fn quiet_note<S: Step>(name: &str, key: Digest) -> StepNote {
    StepNote { step: FxBuildHasher.hash_one((S::STAGE, name)), key, inputs: Vec::new() }
}

pub struct Done<T> {
    pub output: T,
    /// Whether this run computed it.
    pub built: bool,
}

/// What a step is called, and how to put changes to its inputs into words.
pub struct Label<'a> {
    pub name: &'a str,
    pub describe: &'a dyn Fn(&[Change]) -> Vec<String>,
}

/// What a run has done, kept apart from the store because a repair opens that afresh.
#[derive(Default)]
pub struct Journal {
    explain: bool,
    previous: FxHashMap<u64, StepNote>,
    computed: RwLock<FxHashSet<Digest>>,
    notes: Gathered<StepNote>,
    /// The keys of this run's steps that a remote cache should have.
    pub shared: Gathered<Digest>,
    explanations: Gathered<Explanation>,
}

impl Journal {
    pub fn new(previous: Vec<StepNote>, explain: bool) -> Self {
        let previous = previous.into_iter().map(|note| (note.step, note)).collect();
        Self { explain, previous, ..Self::default() }
    }

    /// Returns the result that the cache has for `inputs`, or does the `work` and keeps its result.
    pub fn memo<S: Step>(
        &self,
        store: &Store,
        remote: Option<&Remote>,
        label: Option<Label<'_>>,
        inputs: &S,
        work: impl FnOnce() -> Result<S::Output, Stop>,
    ) -> Result<Done<S::Output>, Stop> {
        let encoded = encode(inputs);
        let key = key::<S>(&encoded);
        let remote = if S::IS_SHARED { remote } else { None };
        if let Some(remote) = remote {
            remote.download(vec![key], store);
        }
        let recalled = store.lookup(key, |value| postcard::from_bytes(value).ok());
        let output = match recalled.filter(|output| inputs.validate(output, store)) {
            Some(output) => output,
            None => {
                let output = work()?;
                self.computed.write().expect("nothing panics with the lock").insert(key);
                store.insert(key, encode(&output), S::blobs(&output));
                output
            }
        };
        if remote.is_some() {
            self.shared.push(key);
        }
        let built = self.computed.read().expect("nothing panics with the lock").contains(&key);
        if let Some(label) = label {
            let step = FxBuildHasher.hash_one((S::STAGE, label.name));
            if built && self.explain {
                self.explain(S::STAGE, label.name, self.reason(step, key, inputs, &label));
            }
            self.notes.push(StepNote { step, key, inputs: encoded });
        }
        Ok(Done { output, built })
    }

    /// Forgets which steps were reached, but not which were computed.
    pub fn start_again(&self) {
        self.notes.take();
    }

    /// Keeps a step's result in use, for pruning, but gives it no explanation.
    pub fn keep<S: Step>(&self, name: &str, inputs: &S) {
        self.notes.push(quiet_note::<S>(name, key::<S>(&encode(inputs))));
    }

    pub fn explain(&self, stage: &'static str, name: &str, reason: String) {
        if self.explain {
            self.explanations.push(Explanation { stage, name: name.to_owned(), reason });
        }
    }

    /// The notes for the next build, and the explanations in the order of the stages. A run that
    /// did not reach every step keeps the old notes of the others.
    /// `imports` are the notes from loading the project.
    pub fn finish(
        mut self,
        imports: Vec<StepNote>,
        is_whole: bool,
    ) -> (Vec<StepNote>, Vec<Explanation>) {
        const STAGES: [&str; 11] = [
            "blender",
            "links",
            "render",
            "sprite",
            "layout",
            "page",
            "mesh",
            "shaders",
            "placements",
            "world",
            "output",
        ];
        let mut explanations = self.explanations.take();
        explanations.sort_by_cached_key(|why| {
            (STAGES.iter().position(|stage| *stage == why.stage), why.name.clone())
        });
        explanations.dedup();
        let mut notes = self.notes.take();
        notes.extend(imports);
        if is_whole {
            return (notes, explanations);
        }
        self.previous.extend(notes.into_iter().map(|note| (note.step, note)));
        (self.previous.into_values().collect(), explanations)
    }

    fn reason<S: Step>(&self, step: u64, key: Digest, inputs: &S, label: &Label<'_>) -> String {
        let Some(note) = self.previous.get(&step) else {
            return "not built before".to_owned();
        };
        if note.key == key {
            return "its result was missing from the cache, or damaged".to_owned();
        }
        let changes =
            postcard::from_bytes::<S>(&note.inputs).map(|old| explain::changes(&old, inputs));
        match changes.unwrap_or_default() {
            changes if changes.is_empty() => "assetc was updated".to_owned(),
            changes => explain::summary((label.describe)(&changes)),
        }
    }
}
