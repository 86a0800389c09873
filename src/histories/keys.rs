//! Proof that a history can fail: each input is left out of its key in turn, and a build goes stale.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use super::model::{Model, Tree};
use super::{clean, outcome};
use crate::build::Options;
use crate::build::blinding::{Blinding, Sighting};

/// Inputs whose loss no history here can show, by the ends of their names.
const UNSEEN: &[&str] = &[
    // These have one value in every band.
    "band/canvas/spec/codec",
    "band/canvas/spec/format",
    "band/canvas/spec/mipmaps",
    // These follow from other inputs of the same key.
    "spot/width",
    "spot/height",
    "packing/cell_unit",
    "packing/page_unit",
    "packing/texel_unit",
    "recipe/data_layers",
    // These follow from a file's content, unless it is used in two ways at once.
    "part/as_stored",
    "part/has_guides",
    // A change of this moves the tiles too.
    "page/canvas/spec/mipmaps",
    // These matter only between tiles that mean different things and have the same bytes.
    "spec/material",
    "is_srgb",
];

fn blinded(model: &Model, blinding: Blinding) -> Options {
    Options { blinding: Some(blinding), ..model.options() }
}

/// Whether the history of these two states fails when keys lack an input.
fn is_noticed(input: &str, [first, second]: [&Tree; 2]) -> bool {
    let mut model = Model::new(0);
    let mut build = |tree: &Tree| {
        model.check_out(tree.clone());
        let options = blinded(&model, Blinding::Without(input.to_owned()));
        catch_unwind(AssertUnwindSafe(|| outcome(&options))).ok()
    };
    build(first);
    build(second) != Some(clean(&mut model))
}

#[test]
#[ignore = "needs a minute"]
fn any_input_that_is_left_out_of_its_key_is_noticed() {
    let sightings = Arc::new(Mutex::new(Vec::new()));
    let (mut results, mut inputs, mut noticed) =
        (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
    let mut model = Model::new(0);
    for tree in model.neighbourhoods().into_iter().map(Arc::new) {
        model.check_out(Tree::clone(&tree));
        outcome(&blinded(&model, Blinding::Noting(sightings.clone())));
        for Sighting { input, key, result } in std::mem::take(&mut *sightings.lock().unwrap()) {
            // Two states are worth a history if a step of each would have one key and another result.
            if let Some((other, earlier)) =
                results.insert((input.clone(), key), (result, tree.clone()))
                && other != result
                && !noticed.contains(&input)
                && is_noticed(&input, [&earlier, &tree])
            {
                noticed.insert(input.clone());
            }
            inputs.insert(input);
        }
    }
    let is_excused = |input: &&String| UNSEEN.iter().any(|end| input.ends_with(end));
    println!("{} of {} inputs were noticed to be missing", noticed.len(), inputs.len());
    assert_eq!(
        Vec::from_iter(inputs.difference(&noticed).filter(|input| !is_excused(input))),
        [""; 0]
    );
}
