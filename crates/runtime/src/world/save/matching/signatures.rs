//! Recognising levels and worlds by their signatures. A save has these for all of them, changed or
//! not, so that one which was there all along is not taken for another.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::world::Result;
use crate::world::levels::Signature;
use crate::world::save::encoding::{Input, Output};

/// Returns the index of the new one that each old one is, where that is plain. `share_kept` gives the
/// share of an old one's objects that are in place under its name, or `None` if it knows of none.
pub fn recognise<N: Hash + Eq + Copy>(
    olds: &[(N, Signature)],
    news: &[(N, Signature)],
    share_kept: impl Fn(N) -> Result<Option<f64>>,
) -> Result<Vec<Option<usize>>> {
    let old_names = FxHashSet::from_iter(olds.iter().map(|(name, _)| *name));
    let mut found = vec![None; olds.len()];
    let mut step = |key: &dyn Fn(N, Signature) -> Option<(Option<N>, u32)>,
                    accepts: &dyn Fn(N, (N, Signature)) -> Result<bool>| {
        let taken = FxHashSet::from_iter(found.iter().flatten().copied());
        let mut groups = FxHashMap::<_, [Vec<usize>; 2]>::default();
        let free_olds = (0..olds.len()).filter(|&old| found[old].is_none()).map(|old| (0, old));
        let free_news = (0..news.len()).filter(|new| !taken.contains(new)).map(|new| (1, new));
        for (side, index) in free_olds.chain(free_news) {
            let (name, signature) = [olds, news][side][index];
            if let Some(key) = key(name, signature) {
                groups.entry(key).or_default()[side].push(index);
            }
        }
        for [rivals, candidates] in groups.values() {
            if let ([old], [new]) = (&rivals[..], &candidates[..])
                && accepts(olds[*old].0, news[*new])?
            {
                found[*old] = Some(*new);
            }
        }
        Result::Ok(())
    };
    let alone = |hash: u32| (hash != 0).then_some((None, hash));
    let by_content = |_, signature: Signature| alone(signature.content);
    let always = &|_, _| Ok(true);

    step(&|_, it| alone(it.id), always)?;
    step(&|name, it| (it.content != 0).then_some((Some(name), it.content)), always)?;
    // A copy gets a new name, so under an old name the same content has been renamed.
    step(&by_content, &|_, (name, _)| Ok(old_names.contains(&name)))?;
    let is_edited = &|old, (_, it): (N, Signature)| {
        Ok(share_kept(old)?.map_or(it.cells != 0, |share| share >= 0.5))
    };
    step(&|name, it| (it.content != 0).then_some((Some(name), it.cells)), is_edited)?;
    step(&by_content, always)?;
    // A new map may borrow the cells of one that is touched up in the same patch.
    step(&|_, it| alone(it.cells), &|old, (new, _)| {
        Ok(old == new || share_kept(old)?.is_none_or(|share| share < 0.9))
    })?;
    Ok(found)
}

pub fn write_signature(Signature { id, content, cells }: Signature, out: &mut Output) {
    for hash in [id, content, cells] {
        out.u32(hash);
    }
}

pub fn read_signature(input: &mut Input<'_>) -> Result<Signature> {
    Ok(Signature { id: input.u32()?, content: input.u32()?, cells: input.u32()? })
}
