//! Chooses the endpoint modes of all a block's partitions, which the format ties together.

use super::block::Block;
use super::endpoints;
use super::endpoints::{
    Endpoints, GREY, GREY_ALPHA, RGB, RGB_SCALE, RGB_SCALE_ALPHA, RGBA, value_count,
};
use super::layout::Shape;
use super::lines::Line;

/// A mode for each partition.
pub struct Choice {
    pub modes: [u8; 3],
    /// The number of values that they store.
    pub values: usize,
    /// What they add to the error, before quantising.
    pub error: f32,
}

/// Each choice is better than all that have fewer values.
pub fn choices(block: &Block, lines: &[Line]) -> Vec<Choice> {
    let modes: &[u8] = match (block.is_grey, block.is_opaque) {
        (true, true) => &[GREY],
        (true, false) => &[GREY, GREY_ALPHA],
        (false, true) => &[GREY, RGB_SCALE, RGB],
        (false, false) => &[GREY, GREY_ALPHA, RGB_SCALE, RGB, RGB_SCALE_ALPHA, RGBA],
    };
    let mut best_in_class = [[(GREY, f32::INFINITY); 4]; 3];
    for (line, best) in lines.iter().zip(&mut best_in_class) {
        for &mode in modes {
            let cost = line.cost(endpoints::ideal_ends(line, mode));
            if cost < best[usize::from(mode / 4)].1 {
                best[usize::from(mode / 4)] = (mode, cost);
            }
        }
    }
    // Classes may be one apart, so raise the partition that gains most, until all are raised.
    let mut classes = [0; 3];
    let mut choices: Vec<Choice> = Vec::with_capacity(10);
    loop {
        let mut choice = Choice { modes: [GREY; 3], values: 0, error: 0.0 };
        for part in 0..lines.len() {
            let (mode, cost) = best_in_class[part][classes[part]];
            choice.modes[part] = mode;
            choice.values += value_count(mode);
            choice.error += cost;
        }
        if choices.last().is_none_or(|last| choice.error < last.error) {
            choices.push(choice);
        }
        let lowest = classes[..lines.len()].iter().fold(3, |lowest, &class| class.min(lowest));
        if lowest == usize::from(modes[modes.len() - 1] / 4) {
            return choices;
        }
        let gain = |part: usize| best_in_class[part][lowest].1 - best_in_class[part][lowest + 1].1;
        let parts = (0..lines.len()).filter(|&part| classes[part] == lowest);
        let part = parts.reduce(|best, part| if gain(part) > gain(best) { part } else { best });
        classes[part.expect("some partition has the lowest class")] += 1;
    }
}

/// Uses offsets where they are better, unless mixing modes would change the range.
pub fn quantize(
    lines: &[Line; 3],
    shape: Shape,
    weight_range: usize,
    modes: [u8; 3],
) -> [Endpoints; 3] {
    let modes = &modes[..shape.partitioning.count];
    let values = modes.iter().map(|&mode| value_count(mode)).sum();
    let is_mixed = modes.iter().any(|mode| *mode != modes[0]);
    let range = shape.color_range(weight_range, values, is_mixed).expect("the plan fits");
    let mut direct = [Endpoints::default(); 3];
    let mut offset = direct;
    let mut gains = [0.0; 3];
    for (part, &mode) in modes.iter().enumerate() {
        let (endpoints, cost) = endpoints::quantize(&lines[part], mode, range);
        direct[part] = endpoints;
        gains[part] = f32::NEG_INFINITY;
        if let Some((endpoints, offset_cost)) =
            endpoints::quantize_as_offset(&lines[part], mode, range)
        {
            offset[part] = endpoints;
            gains[part] = cost - offset_cost;
        }
    }
    let mixed_range = || shape.color_range(weight_range, values, true);
    if modes.len() > 1
        && !is_mixed
        && mixed_range().is_none_or(|mixed| mixed.levels != range.levels)
    {
        return if gains[0] + gains[1] + gains[2] > 0.0 { offset } else { direct };
    }
    std::array::from_fn(|part| if gains[part] > 0.0 { offset[part] } else { direct[part] })
}
