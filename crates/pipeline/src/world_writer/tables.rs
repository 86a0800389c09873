//! The names and kinds that a world's objects share.

use assetc_runtime::world::details::put_text;
use assetc_runtime::world::format::{KIND_SIZE, Kind, NO_NAME};
use rustc_hash::FxHashMap;

use super::Settings;
use super::batch::RowStyle;

/// Names and kinds are numbered in the order of their first use, until [`Tables::sort`].
#[derive(Default)]
pub struct Tables {
    names: FxHashMap<String, u32>,
    pub kinds: Vec<Kind>,
    /// Those of the latest file. No two files have a kind in common.
    kind_by_bytes: FxHashMap<[u8; KIND_SIZE], u32>,
}

pub struct Sorted {
    /// The names section.
    pub names: Vec<u8>,
    pub kinds: Vec<Kind>,
    /// For each kind's old index, its index in `kinds`.
    pub new_indices: Vec<u32>,
}

impl Tables {
    /// `source` is the [number](Self::name) of the name of the style's file.
    pub fn kind_of(&mut self, style: &RowStyle, source: u32, settings: &Settings) -> u32 {
        if self.kinds.last().is_some_and(|last| last.source != source) {
            self.kind_by_bytes.clear();
        }
        let frame =
            settings.frames.get(&style.sprite).map(|frame| frame.for_y_axis(settings.y_axis));
        let kind = Kind {
            frame: frame.unwrap_or(style.shape.default_frame()),
            sprite: self.name(&style.sprite),
            layer: self.name(&style.layer),
            source,
            shape: style.shape,
            flip: style.flip,
        };
        *self.kind_by_bytes.entry(kind.to_bytes()).or_insert_with(|| {
            self.kinds.push(kind);
            self.kinds.len() as u32 - 1
        })
    }

    pub fn name(&mut self, name: &str) -> u32 {
        if name.is_empty() {
            return NO_NAME;
        }
        if let Some(&number) = self.names.get(name) {
            return number;
        }
        let number = self.names.len() as u32;
        self.names.insert(name.to_owned(), number);
        number
    }

    /// Makes the tables, and so the file, the same whatever the order of the rows.
    pub fn sort(self, settings: &Settings) -> Sorted {
        let mut names = Vec::new();
        let mut numbers = vec![0; self.names.len()];
        put_text(&mut names, &settings.project);
        put_text(&mut names, &settings.name);
        let mut sorted_names = Vec::from_iter(&self.names);
        sorted_names.sort_unstable();
        for ((name, &old_index), number) in sorted_names.into_iter().zip(2..) {
            put_text(&mut names, name);
            numbers[old_index as usize] = number;
        }
        let renumber = |kind: Kind| {
            let number =
                |old_index: u32| numbers.get(old_index as usize).copied().unwrap_or(NO_NAME);
            let [sprite, layer, source] = [kind.sprite, kind.layer, kind.source].map(number);
            Kind { sprite, layer, source, ..kind }
        };
        let mut kinds: Vec<(Kind, usize)> = self.kinds.into_iter().map(renumber).zip(0..).collect();
        kinds.sort_unstable_by_key(|(kind, _)| {
            (kind.source, kind.sprite, kind.layer, kind.shape as u8, kind.flip)
        });
        let mut new_indices = vec![0; kinds.len()];
        for (new_index, &(_, old_index)) in kinds.iter().enumerate() {
            new_indices[old_index] = new_index as u32;
        }
        Sorted { names, kinds: kinds.into_iter().map(|(kind, _)| kind).collect(), new_indices }
    }
}
