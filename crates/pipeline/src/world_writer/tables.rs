//! The names and kinds that a world's objects share.

use std::collections::BTreeMap;

use assetc_runtime::world::details::put_text;
use assetc_runtime::world::format::{KIND_SIZE, Kind, NO_NAME};
use rustc_hash::FxHashMap;

use super::Settings;
use super::batch::Style;

/// Both are numbered as they are met, until [`Tables::sort`].
#[derive(Default)]
pub struct Tables {
    names: BTreeMap<String, u32>,
    pub kinds: Vec<Kind>,
    kind_by_bytes: FxHashMap<[u8; KIND_SIZE], u32>,
}

pub struct Sorted {
    /// The names section.
    pub names: Vec<u8>,
    pub kinds: Vec<Kind>,
    /// Where each kind has gone.
    pub places: Vec<u32>,
}

impl Tables {
    pub fn kind_of(&mut self, style: &Style, source: &str, settings: &Settings) -> u32 {
        let frame =
            settings.frames.get(&style.sprite).map(|frame| frame.for_y_axis(settings.y_axis));
        let kind = Kind {
            frame: frame.unwrap_or(style.shape.default_frame()),
            sprite: self.name(&style.sprite),
            layer: self.name(&style.layer),
            source: self.name(source),
            shape: style.shape,
            flip: style.flip,
        };
        *self.kind_by_bytes.entry(kind.to_bytes()).or_insert_with(|| {
            self.kinds.push(kind);
            self.kinds.len() as u32 - 1
        })
    }

    fn name(&mut self, name: &str) -> u32 {
        let next = self.names.len() as u32;
        match self.names.get(name) {
            _ if name.is_empty() => NO_NAME,
            Some(&number) => number,
            None => *self.names.entry(name.to_owned()).or_insert(next),
        }
    }

    /// Makes the tables, and so the file, the same whatever the order of the rows.
    pub fn sort(self, settings: &Settings) -> Sorted {
        let (mut names, mut numbers) = (Vec::new(), vec![0; self.names.len()]);
        put_text(&mut names, &settings.project);
        put_text(&mut names, &settings.name);
        for ((name, &met), number) in self.names.iter().zip(2..) {
            put_text(&mut names, name);
            numbers[met as usize] = number;
        }
        let renumber = |kind: Kind| {
            let number = |met: u32| numbers.get(met as usize).copied().unwrap_or(NO_NAME);
            let [sprite, layer, source] = [kind.sprite, kind.layer, kind.source].map(number);
            Kind { sprite, layer, source, ..kind }
        };
        let mut kinds: Vec<(Kind, usize)> = self.kinds.into_iter().map(renumber).zip(0..).collect();
        kinds.sort_unstable_by_key(|(kind, _)| {
            (kind.source, kind.sprite, kind.layer, kind.shape as u8, kind.flip)
        });
        let mut places = vec![0; kinds.len()];
        kinds.iter().zip(0..).for_each(|((_, met), place)| places[*met] = place);
        Sorted { names, kinds: kinds.into_iter().map(|(kind, _)| kind).collect(), places }
    }
}
