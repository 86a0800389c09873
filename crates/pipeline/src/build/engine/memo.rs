//! The one way that work is cached. A step's inputs are one value, which is also its key.

use std::hash::BuildHasher;
use std::sync::{LazyLock, Mutex};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::Stop;
use super::explain::Change;
use super::{explain, pinned};
use crate::build::Explanation;
use crate::cache::remote::Remote;
use crate::cache::{Digest, StepNote, Store, encode};
use crate::gathered::Gathered;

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
    // The step goes into the hash's key, which is quicker for short inputs than a prefix would be.
    const { assert!(S::STAGE.len() <= 28) };
    let mut step = PROGRAM.0;
    for (byte, own) in
        step.iter_mut().zip(S::VERSION.to_le_bytes().iter().chain(S::STAGE.as_bytes()))
    {
        *byte ^= own;
    }
    blake3::keyed_hash(&step, encoded_inputs).into()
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
    /// The last build's notes by step, if this build is to be explained.
    previous: Option<FxHashMap<u64, StepNote>>,
    computed: Mutex<FxHashSet<Digest>>,
    computed_before_restart: FxHashSet<Digest>,
    notes: Gathered<StepNote>,
    /// The keys of this run's steps that a remote cache should have.
    pub shared: Gathered<Digest>,
    explanations: Gathered<Explanation>,
}

impl Journal {
    /// Given the last build's notes, it explains what is built.
    pub fn new(previous: Option<Vec<StepNote>>) -> Self {
        let previous =
            previous.map(|notes| notes.into_iter().map(|note| (note.step, note)).collect());
        Self { previous, ..Self::default() }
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
        let read = |value: &[u8]| {
            postcard::from_bytes(value).ok().filter(|output| inputs.validate(output, store))
        };
        let (output, mut built) = if let Some(output) = store.lookup_old(key, read) {
            (output, false)
        } else if let Some(output) = store.lookup_new(key, read) {
            (output, self.computed.lock().expect("nothing panics with the lock").contains(&key))
        } else {
            let output = work()?;
            self.computed.lock().expect("nothing panics with the lock").insert(key);
            store.insert(key, encode(&output), S::blobs(&output));
            (output, true)
        };
        built |= self.computed_before_restart.contains(&key);
        if remote.is_some() {
            self.shared.push(key);
        }
        if let Some(label) = label {
            let step = FxBuildHasher.hash_one((S::STAGE, label.name));
            if built && self.previous.is_some() {
                self.explain(S::STAGE, label.name, self.reason(step, key, inputs, &label));
            }
            self.notes.push(StepNote { step, key, inputs: encoded });
        }
        Ok(Done { output, built })
    }

    /// Forgets which steps were reached, but not which were computed.
    pub fn start_again(&mut self) {
        let computed = self.computed.get_mut().expect("nothing panics with the lock");
        self.computed_before_restart.extend(computed.drain());
        self.notes.take();
    }

    /// Keeps a step's result in use, for pruning, but gives it no explanation.
    pub fn keep<S: Step>(&self, name: &str, inputs: &S) {
        self.notes.push(quiet_note::<S>(name, key::<S>(&encode(inputs))));
    }

    pub fn explain(&self, stage: &'static str, name: &str, reason: String) {
        if self.previous.is_some() {
            self.explanations.push(Explanation { stage, name: name.to_owned(), reason });
        }
    }

    /// The notes for the next build, and the explanations in the order of the stages.
    pub fn finish(self) -> (Vec<StepNote>, Vec<Explanation>) {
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
        (self.notes.take(), explanations)
    }

    fn reason<S: Step>(&self, step: u64, key: Digest, inputs: &S, label: &Label<'_>) -> String {
        let Some(note) = self.previous.as_ref().and_then(|notes| notes.get(&step)) else {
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
