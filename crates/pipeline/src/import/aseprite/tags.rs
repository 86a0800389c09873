//! Tags become animations, played as Aseprite plays them with "Play Subtags & Repetitions".

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// The limit on the frames of all a file's tags together.
const MAX_FRAMES: usize = 1 << 20;
const TOO_LONG: &str = "its tags span more frames than the limit";

/// A tag as it is stored.
pub struct StoredTag {
    pub name: String,
    pub range: RangeInclusive<usize>,
    pub direction: u8,
    /// How many times it plays, or 0 for no end. Each way of a ping-pong counts as one.
    pub repeat: u16,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Tag {
    /// A name that several tags share is prefixed with those of the tags around it: `sit/idle`.
    pub name: String,
    /// The frames of one loop.
    pub frames: Vec<usize>,
    /// How many times that plays. None if it loops for ever.
    pub repeat: Option<u32>,
}

pub fn resolve(mut stored: Vec<StoredTag>) -> Result<Vec<Tag>, &'static str> {
    if stored.iter().map(|tag| tag.range.end() + 1 - tag.range.start()).sum::<usize>() > MAX_FRAMES
    {
        return Err(TOO_LONG);
    }
    let mut counts = BTreeMap::<String, usize>::new();
    for tag in &stored {
        *counts.entry(tag.name.clone()).or_default() += 1;
    }
    // A tag then comes before those within it. Of two on the same frames, a shared name is the inner.
    stored
        .sort_by_key(|tag| (*tag.range.start(), Reverse(*tag.range.end()), counts[&tag.name] > 1));
    let mut tags = Vec::new();
    // Tags on the same frames play apart from each other, and the first of them stands for all.
    let mut firsts = Vec::new();
    let mut children = vec![Vec::new(); stored.len()];
    let mut around: Vec<usize> = Vec::new();
    for (number, tag) in stored.iter().enumerate() {
        while around.last().is_some_and(|&outer| stored[outer].range.end() < tag.range.end()) {
            around.pop();
        }
        firsts.push(number);
        match around.last() {
            Some(&outer) if stored[outer].range == tag.range => firsts[number] = firsts[outer],
            Some(&outer) => children[firsts[outer]].push(number),
            None => {}
        }
        around.push(number);
        let shown = if counts[&tag.name] > 1 { &around[..] } else { &[number] };
        if shown.len() > 32 {
            return Err("tags of one name are nested more than 32 deep");
        }
        let name = Vec::from_iter(shown.iter().map(|&tag| &*stored[tag].name)).join("/");
        tags.push(Tag { name, ..Tag::default() });
    }

    let mut budget = MAX_FRAMES;
    for (number, tag) in stored.iter().enumerate().rev() {
        let mut pass = Vec::new();
        let mut next = *tag.range.start();
        for &child in &children[firsts[number]] {
            let range = &stored[child].range;
            if *range.start() >= next {
                pass.extend(next..*range.start());
                play_within(&stored[child], &tags[child], &mut pass, budget)?;
                next = range.end() + 1;
            }
        }
        pass.extend(next..=*tag.range.end());
        (tags[number].frames, tags[number].repeat) = tag.play(pass, budget)?;
        budget = budget.checked_sub(tags[number].frames.len()).ok_or(TOO_LONG)?;
    }
    Ok(tags)
}

/// Within another tag, one without an end plays once, or there and back.
fn play_within(
    stored: &StoredTag,
    tag: &Tag,
    frames: &mut Vec<usize>,
    budget: usize,
) -> Result<(), &'static str> {
    let times = tag.repeat.unwrap_or(1) as usize;
    if tag.frames.len().saturating_mul(times) > budget.saturating_sub(frames.len()) {
        return Err(TOO_LONG);
    }
    frames.extend(tag.frames.repeat(times));
    if tag.repeat.is_none() && stored.is_ping_pong() && tag.frames.len() > 1 {
        frames.push(tag.frames[0]);
    }
    Ok(())
}

impl StoredTag {
    fn is_ping_pong(&self) -> bool {
        self.direction >= 2
    }

    /// The frames of one loop and the number of loops, given the frames of one forward `pass`.
    fn play(
        &self,
        mut pass: Vec<usize>,
        budget: usize,
    ) -> Result<(Vec<usize>, Option<u32>), &'static str> {
        if self.direction % 2 == 1 {
            pass.reverse();
        }
        let repeat = (self.repeat > 0).then_some(u32::from(self.repeat));
        if !self.is_ping_pong() || pass.len() == 1 {
            return Ok((pass, repeat));
        }
        // A frame at which it turns is shown once.
        let mut frames = pass.clone();
        for _ in 1..repeat.unwrap_or(2) {
            if frames.len() > budget {
                return Err(TOO_LONG);
            }
            pass.reverse();
            frames.extend(&pass[1..]);
        }
        if repeat.is_none() {
            frames.pop();
        }
        Ok((frames, repeat.map(|_| 1)))
    }
}
