//! The order of objects in the tree: median splits, which an outlier cannot upset.

use assetc_runtime::world::Rect;
use assetc_runtime::world::format::FAN_OUT;

/// Below this many items a split is not worth a task of its own.
const MIN_PARALLEL_ITEMS: usize = 1 << 12;

#[derive(Clone, Copy)]
pub struct Item {
    pub centre: [f64; 2],
    /// The object's position in the order of ids, which breaks ties.
    pub rank: u32,
    /// The index of its row in the partition.
    pub row: u32,
}

/// Orders items so that each run of 16, of 256 and so on lies close together.
pub fn arrange(items: &mut [Item]) {
    if items.len() <= FAN_OUT {
        items.sort_unstable_by_key(|item| item.rank);
        return;
    }
    // A split must fall between two children of the node that these items will be under.
    let child_size = FAN_OUT.pow((items.len() - 1).ilog(FAN_OUT));
    let split = items.len().div_ceil(child_size) / 2 * child_size;

    let spread = Rect::around(items.iter().map(|item| Rect::point(item.centre[0], item.centre[1])));
    let axis = usize::from(spread.max_y - spread.min_y > spread.max_x - spread.min_x);
    items.select_nth_unstable_by(split, |a, b| {
        a.centre[axis].total_cmp(&b.centre[axis]).then(a.rank.cmp(&b.rank))
    });

    let (low, high) = items.split_at_mut(split);
    if split < MIN_PARALLEL_ITEMS {
        arrange(low);
        arrange(high);
    } else {
        rayon::join(|| arrange(low), || arrange(high));
    }
}
