//! Ordering a palette so that neighbouring texels have close indices, and filters leave small differences.

use std::collections::VecDeque;

/// The indices below `count` in their new order (Zeng's method). A list grows from the busiest
/// index: the one that most often touches those in it joins next, at the end where they lie.
pub fn by_adjacency(indices: &[u8], width: usize, count: usize) -> Vec<usize> {
    let mut pairs = vec![[0u32; 256]; 256];
    for distance in [1, width] {
        for (&a, &b) in indices.iter().zip(&indices[distance..]) {
            if a != b {
                pairs[usize::from(a)][usize::from(b)] += 1;
            }
        }
    }
    let touches = |a: usize, b: usize| i64::from(pairs[a][b]) + i64::from(pairs[b][a]);
    let total = |a: usize| (0..count).map(|b| touches(a, b)).sum::<i64>();

    let mut order = VecDeque::new();
    let mut left = Vec::from_iter(0..count);
    let mut touches_listed = vec![0; count];
    let mut best = (0..count).max_by_key(|&index| total(index));
    while let Some(next) = best {
        let mut pull_to_front = 0;
        for (place, &other) in (0..).zip(&order) {
            pull_to_front += (order.len() as i64 - 1 - 2 * place) * touches(next, other);
        }
        if pull_to_front > 0 {
            order.push_front(next);
        } else {
            order.push_back(next);
        }
        left.retain(|&index| index != next);
        for &index in &left {
            touches_listed[index] += touches(index, next);
        }
        best = left.iter().copied().max_by_key(|&index| touches_listed[index]);
    }
    order.into()
}
