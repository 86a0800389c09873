//! The levels and cells sections: the tables of all a world's levels, joined, with the manifest's layers.

use assetc_runtime::world::levels::{LevelTable, OwnSettings, PreviousNames};
use assetc_runtime::world::{Layer, LayerContent, Properties, Sort, Value};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// What the manifest says of the layers with one name.
#[derive(Clone, Serialize, Deserialize)]
pub struct LayerSettings {
    pub name: String,
    pub visible: Option<bool>,
    pub opacity: Option<f64>,
    pub tint: Option<[u8; 3]>,
    pub parallax: Option<[f64; 2]>,
    pub sort: Option<Sort>,
    pub solid: Option<bool>,
    /// As JSON, because the cache's format cannot hold a value of any type.
    pub properties: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Levels {
    pub table: LevelTable,
    /// The index of each different tile, by its JSON.
    tile_numbers: FxHashMap<Vec<u8>, u32>,
}

impl Levels {
    /// Adds a level's own table, whose cells start at this offset. Returns the index of its first style.
    pub fn add(&mut self, level: LevelTable, cells_start: u64) -> u32 {
        let table = &mut self.table;
        let mut tile_numbers = Vec::with_capacity(level.tiles.len());
        for tile in level.tiles {
            let key = serde_json::to_vec(&tile).expect("our own types can be serialised");
            tile_numbers.push(*self.tile_numbers.entry(key).or_insert_with(|| {
                table.tiles.push(tile);
                table.tiles.len() as u32 - 1
            }));
        }
        let first_layer = table.layers.len();
        for mut layer in level.layers {
            layer.level = layer.level.map(|number| number + table.levels.len());
            layer.group = layer.group.map(|number| number + first_layer);
            if let LayerContent::Tiles(tiles) = &mut layer.content {
                tiles.start = tiles.start.saturating_add(cells_start);
                for tile in &mut tiles.tiles {
                    *tile = tile_numbers[*tile as usize];
                }
            }
            table.layers.push(layer);
        }
        let first_style = table.styles.len() as u32;
        for mut style in level.styles {
            style.layer += first_layer;
            table.styles.push(style);
        }
        table.levels.extend(level.levels);
        table.signatures.extend(level.signatures);
        first_style
    }

    /// Returns the levels section, which is empty for a world that has only objects and no previous names.
    pub fn finish(mut self, described: &[LayerSettings], names: &PreviousNames) -> Vec<u8> {
        self.table.previous_names = names.clone();
        self.insert_new_layers(described);
        let by_name = FxHashMap::from_iter(described.iter().map(|layer| (&layer.name, layer)));
        // A group comes before its layers, and passes on to them what was changed.
        let mut inherited = Vec::<(Option<Sort>, Option<bool>)>::new();
        for number in 0..self.table.layers.len() {
            let (behind, rest) = self.table.layers.split_at_mut(number);
            let layer = &mut rest[0];
            let (mut sort, mut solid) = layer.group.map_or((None, None), |group| inherited[group]);
            let mut own = layer.own_settings();
            if let Some(settings) = by_name.get(&layer.name) {
                settings.apply(&mut own);
                sort = settings.sort.or(sort);
                solid = settings.solid.or(solid);
                layer.properties.extend(settings.properties());
            }
            layer.set_own_settings(own, layer.group.map(|group| &behind[group]));
            match &mut layer.content {
                LayerContent::Objects(own_sort) => *own_sort = sort.unwrap_or(*own_sort),
                LayerContent::Tiles(tiles) => tiles.solid = solid,
                _ => {}
            }
            inherited.push((sort, solid));
        }
        if self.table.layers.is_empty()
            && self.table.levels.is_empty()
            && *names == PreviousNames::default()
        {
            return Vec::new();
        }
        serde_json::to_vec(&self.table).expect("our own types can be serialised")
    }

    /// A described layer that no level has goes just behind the next described one that a level
    /// does have, or else in front of all.
    fn insert_new_layers(&mut self, described: &[LayerSettings]) {
        let old_layers = std::mem::take(&mut self.table.layers);
        let mut last_of_name = FxHashMap::default();
        for (number, layer) in old_layers.iter().enumerate() {
            last_of_name.insert(layer.name.clone(), number);
        }
        let mut before = old_layers.len();
        let mut new_names = Vec::new();
        for settings in described.iter().rev() {
            match last_of_name.get(&settings.name) {
                Some(&number) => before = number,
                None => new_names.push((before, &settings.name)),
            }
        }
        new_names.reverse();
        new_names.sort_by_key(|&(before, _)| before);

        let mut new_names = new_names.into_iter().peekable();
        let mut new_numbers = Vec::with_capacity(old_layers.len());
        let layers = &mut self.table.layers;
        for (number, old) in old_layers.into_iter().map(Some).chain([None]).enumerate() {
            while let Some((_, name)) = new_names.next_if(|&(before, _)| before == number) {
                let mut layer = Layer::default();
                layer.name.clone_from(name);
                layers.push(layer);
            }
            if let Some(mut layer) = old {
                layer.group = layer.group.map(|group| new_numbers[group]);
                new_numbers.push(layers.len());
                layers.push(layer);
            }
        }
        for style in &mut self.table.styles {
            style.layer = new_numbers[style.layer];
        }
    }
}

impl LayerSettings {
    fn properties(&self) -> Properties {
        let parse = |json: &str| serde_json::from_str::<Value<'_>>(json).expect("it was a value");
        self.properties.iter().map(|(name, json)| (name.clone(), parse(json))).collect()
    }

    fn apply(&self, own: &mut OwnSettings) {
        own.visible = self.visible.unwrap_or(own.visible);
        own.opacity = self.opacity.unwrap_or(own.opacity);
        own.parallax = self.parallax.unwrap_or(own.parallax);
        if let Some(tint) = self.tint {
            own.tint = tint.map(|code| f64::from(code) / 255.0);
        }
    }
}
