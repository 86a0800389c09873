//! What differs between two builds of one world. A pair is always the old and then the new.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use assetc_runtime::world::save::forecast::Forecast;
use assetc_runtime::world::{self, Cell, Layer, LayerContent, Level, Object, Rect, Tile, World};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::diff::{Changes, differing};

/// An error comes with the index of the side that caused it.
type Result<T> = std::result::Result<T, (usize, world::Error)>;

#[derive(Serialize)]
pub struct WorldDiff {
    #[serde(flatten)]
    pub objects: Counts,
    #[serde(skip_serializing_if = "Counts::is_zero")]
    pub cells: Counts,
    #[serde(skip_serializing_if = "Changes::is_empty")]
    pub levels: Changes,
    /// Layers are named `level/layer`.
    #[serde(skip_serializing_if = "Changes::is_empty")]
    pub layers: Changes,
    /// The world that takes over this one's changes in saves, if that has another name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_to: Option<String>,
    /// The objects of the old build whose changes in saves the patch would orphan.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub orphans: Vec<Orphan>,
    /// The same for tile layers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub orphaned_layers: Vec<String>,
}

#[derive(Serialize)]
pub struct Orphan {
    /// As text, because many readers of JSON would round it.
    pub id: String,
    pub sprite: Option<String>,
    pub name: String,
    /// Its class in its editor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    pub x: f64,
    pub y: f64,
    pub source: String,
}

#[derive(Default, Serialize)]
pub struct Counts {
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
}

impl Counts {
    pub fn is_zero(&self) -> bool {
        [self.added, self.removed, self.changed] == [0; 3]
    }
}

#[derive(Default)]
struct Side<'w> {
    levels: BTreeMap<String, &'w Level>,
    layers: BTreeMap<String, &'w Layer>,
}

impl<'w> Side<'w> {
    fn of(world: Option<&'w World<'_>>) -> std::result::Result<Self, world::Error> {
        let Some(world) = world else { return Ok(Self::default()) };
        let levels = world.levels()?;
        let layer_name = |layer: &Layer| match layer.level {
            Some(level) => format!("{}/{}", levels[level].name, layer.name),
            None => layer.name.clone(),
        };
        Ok(Self {
            levels: by_name(levels, |level| level.name.clone()),
            layers: by_name(world.layers()?, layer_name),
        })
    }
}

/// A repeated name gets a number.
fn by_name<T>(items: &[T], name_of: impl Fn(&T) -> String) -> BTreeMap<String, &T> {
    let mut counts = FxHashMap::<String, usize>::default();
    let mut named = BTreeMap::new();
    for item in items {
        let name = name_of(item);
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        named.insert(if *count == 1 { name } else { format!("{name} ({count})") }, item);
    }
    named
}

impl WorldDiff {
    pub fn between(worlds: [Option<&World<'_>>; 2]) -> Result<Self> {
        let side = |side: usize| Side::of(worlds[side]).map_err(|error| (side, error));
        let [old, new] = [side(0)?, side(1)?];
        let mut cells = Counts::default();
        for name in BTreeSet::from_iter(old.layers.keys().chain(new.layers.keys())) {
            let layers = [old.layers.get(name), new.layers.get(name)];
            compare_cells([0, 1].map(|side| worlds[side].zip(layers[side].copied())), &mut cells)?;
        }
        let levels = Changes::between(&old.levels, &new.levels, |a, b| {
            differing([
                ("bounds", a.bounds != b.bounds),
                ("background", a.background != b.background),
                ("properties", a.properties != b.properties),
            ])
        });
        // A layer has moved if another of those that both sides have is now behind it.
        let order = |side: &Side<'_>, other: &Side<'_>| {
            let shared = side.layers.iter().filter(|(name, _)| other.layers.contains_key(*name));
            let mut numbers = Vec::from_iter(shared.map(|(_, layer)| layer.number));
            numbers.sort_unstable();
            move |layer: &Layer| numbers.binary_search(&layer.number)
        };
        let [old_order, new_order] = [order(&old, &new), order(&new, &old)];
        let layers = Changes::between(&old.layers, &new.layers, |a, b| {
            differing([
                ("order", old_order(a) != new_order(b)),
                ("visible", a.visible != b.visible),
                ("opacity", a.opacity != b.opacity),
                ("tint", a.tint != b.tint),
                ("offset", a.offset != b.offset),
                ("parallax", a.parallax != b.parallax),
                ("properties", a.properties != b.properties),
                ("settings", !have_same_settings(&a.content, &b.content)),
            ])
        });
        Ok(Self {
            objects: compare_objects(worlds)?,
            cells,
            levels,
            layers,
            renamed_to: None,
            orphans: Vec::new(),
            orphaned_layers: Vec::new(),
        })
    }

    pub fn add_forecast(
        &mut self,
        name: &str,
        old: &World<'_>,
        forecast: Forecast,
    ) -> std::result::Result<(), world::Error> {
        self.renamed_to = forecast.world.filter(|new_name| new_name != name);
        for id in forecast.objects {
            let Some(object) = old.get(id)? else { continue };
            let [x, y] = object.position();
            let details = object.details()?;
            let class = match details.property("editor.class") {
                Some(world::Value::Text(class)) => Some(class.to_string()),
                _ => None,
            };
            self.orphans.push(Orphan {
                id: id.to_string(),
                sprite: object.sprite().map(str::to_owned),
                name: details.name.to_owned(),
                class,
                x,
                y,
                source: object.source().to_owned(),
            });
        }
        for (name, layer) in Side::of(Some(old))?.layers {
            if forecast.layers.contains(&layer.number) {
                self.orphaned_layers.push(name);
            }
        }
        Ok(())
    }
}

fn have_same_settings(a: &LayerContent, b: &LayerContent) -> bool {
    match (a, b) {
        (LayerContent::Tiles(a), LayerContent::Tiles(b)) => a.grid == b.grid && a.solid == b.solid,
        _ => a == b,
    }
}

fn compare_cells(layers: [Option<(&World<'_>, &Layer)>; 2], counts: &mut Counts) -> Result<()> {
    let mut lists = layers.map(|side| {
        side.into_iter().flat_map(|(world, layer)| world.cells(layer, Rect::EVERYWHERE)).peekable()
    });
    let place = |cell: &Cell<'_>| (cell.row, cell.column);
    // Comparing two tiles is slow, and the same pairs come again and again.
    let mut known = FxHashMap::<(*const Tile, *const Tile), bool>::default();
    let mut stacks: [Vec<&Tile>; 2] = Default::default();
    loop {
        for (side, list) in lists.iter_mut().enumerate() {
            if let Some(Err(error)) = list.next_if(|cell| cell.is_err()) {
                return Err((side, error));
            }
        }
        let next = lists.iter_mut().filter_map(|list| Some(place(list.peek()?.as_ref().ok()?)));
        let Some(here) = next.min() else { return Ok(()) };
        for (stack, list) in stacks.iter_mut().zip(&mut lists) {
            stack.clear();
            while let Some(Ok(cell)) =
                list.next_if(|cell| matches!(cell, Ok(cell) if place(cell) == here))
            {
                stack.push(cell.tile);
            }
        }
        let [old, new] = &stacks;
        let is_same = |(&a, &b): (&&Tile, &&Tile)| *known.entry((a, b)).or_insert_with(|| a == b);
        if old.is_empty() {
            counts.added += 1;
        } else if new.is_empty() {
            counts.removed += 1;
        } else if old.len() != new.len() || !old.iter().zip(new).all(is_same) {
            counts.changed += 1;
        }
    }
}

/// Merges two worlds' objects by id.
fn compare_objects(worlds: [Option<&World<'_>>; 2]) -> Result<Counts> {
    let mut counts = Counts::default();
    let mut lists = worlds.map(|world| world.into_iter().flat_map(World::by_id));
    let mut next = |side: usize| lists[side].next().transpose().map_err(|error| (side, error));
    let [mut old, mut new] = [next(0)?, next(1)?];
    while old.is_some() || new.is_some() {
        let order = Ord::cmp(
            &old.as_ref().map_or(u64::MAX, Object::id),
            &new.as_ref().map_or(u64::MAX, Object::id),
        );
        match (order, &old, &new) {
            (Ordering::Equal, Some(a), Some(b)) => {
                let geometry = |o: &Object<'_>| {
                    (o.position(), o.bounds(), o.rotation(), o.scale(), o.flip(), o.shape())
                };
                let is_same = geometry(a) == geometry(b)
                    && (a.sprite(), a.layer()) == (b.sprite(), b.layer())
                    && a.details().map_err(|error| (0, error))?
                        == b.details().map_err(|error| (1, error))?;
                counts.changed += usize::from(!is_same);
                [old, new] = [next(0)?, next(1)?];
            }
            (Ordering::Less, ..) | (_, _, None) => {
                counts.removed += 1;
                old = next(0)?;
            }
            _ => {
                counts.added += 1;
                new = next(1)?;
            }
        }
    }
    Ok(counts)
}
