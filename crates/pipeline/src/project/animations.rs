//! Ids that differ only in a trailing number form an animation.

use std::collections::BTreeMap;

use assetc_runtime::index::Animation;

use super::Sprite;
use super::discover::Found;

/// An animation that a file defines.
#[derive(Clone)]
pub struct Clip {
    pub frames: Vec<String>,
    pub repeat: Option<u32>,
    /// Whether it is an Aseprite tag, which shares its frames with others.
    pub is_tag: bool,
}

/// By name.
pub type Clips = BTreeMap<String, Clip>;

/// An animation of some frames. A rate in the manifest wins over the frames' own durations.
pub fn of(frames: &[&Sprite], own_fps: Option<f64>, repeat: Option<u32>) -> Animation {
    let ids = frames.iter().map(|frame| frame.id.clone()).collect();
    let own: Option<Vec<f64>> = frames.iter().map(|frame| frame.style.milliseconds).collect();
    let (fps, durations) = match (own_fps.or(frames[0].style.fps), own) {
        (None, Some(times)) => {
            let mut fps = 1000.0 * frames.len() as f64 / times.iter().sum::<f64>();
            // Sixty frames of 1/60 s do not quite add up to a second.
            if (fps - fps.round()).abs() < 1e-9 {
                fps = fps.round();
            }
            let is_even = times.iter().all(|&time| time == times[0]);
            let whole = times.iter().map(|time| (time.round() as u32).max(1));
            (fps, if is_even { Vec::new() } else { whole.collect() })
        }
        (fps, _) => (fps.unwrap_or(12.0), Vec::new()),
    };
    let mut animation = Animation::default();
    animation.frames = ids;
    animation.fps = fps;
    animation.durations = durations;
    animation.repeat = repeat;
    animation
}

/// Groups loose ids, each given with a tag, into animations: the tags of each one's frames, by name.
/// The `clips` keep their names.
pub fn group<'a, T: Ord>(
    ids: impl Iterator<Item = (&'a str, T)>,
    clips: &Clips,
) -> BTreeMap<String, Vec<T>> {
    let mut by_stem: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for (id, tag) in ids {
        let stem = id.trim_end_matches(|c: char| c.is_ascii_digit());
        if !stem.is_empty() && stem.len() < id.len() {
            // Comparing lengths first orders numbers of any size.
            let digits = id[stem.len()..].trim_start_matches('0');
            by_stem.entry(stem).or_default().push((digits.len(), digits, tag));
        }
    }
    let mut animations = BTreeMap::new();
    for (stem, mut frames) in by_stem.into_iter().filter(|(_, frames)| frames.len() > 1) {
        frames.sort();
        // When `walk1` and `walk_1` both want `walk`, the later stem keeps its separator.
        let is_taken = |name: &str| animations.contains_key(name) || clips.contains_key(name);
        let short = stem.strip_suffix(['_', '-', '.', ' ', '/']);
        let mut name =
            short.filter(|name| !name.is_empty() && !is_taken(name)).unwrap_or(stem).to_owned();
        while is_taken(&name) {
            name.push('_');
        }
        animations.insert(name, frames.into_iter().map(|(.., tag)| tag).collect());
    }
    animations
}

/// The animations that the loose ones of these sprites form, with the places of their frames.
pub fn loose(found: &[Found], clips: &Clips) -> BTreeMap<String, Vec<usize>> {
    let sprites = found.iter().zip(0..).filter(|(sprite, _)| sprite.is_loose());
    group(sprites.map(|(sprite, place)| (&*sprite.id, place)), clips)
}

#[cfg(test)]
mod tests {
    #[test]
    fn frames_go_in_number_order_and_every_animation_has_its_own_name() {
        let ids = [
            "1", "2", "a/1", "a/02", "lone_1", "run1", "run2", "run_1", "run_2", "walk_10",
            "walk_2",
        ];
        let animations = super::group(ids.into_iter().map(|id| (id, id)), &super::Clips::new());
        let found: Vec<_> =
            animations.iter().map(|(name, frames)| (&**name, frames.join(" "))).collect();
        let expected = [
            ("a", "a/1 a/02"),
            ("run", "run1 run2"),
            ("run_", "run_1 run_2"),
            ("walk", "walk_2 walk_10"),
        ];
        assert_eq!(found, expected.map(|(name, frames)| (name, frames.to_owned())));
    }
}
