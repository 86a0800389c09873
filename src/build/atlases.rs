//! The layout stage: an atlas's different tiles get their places, and are dealt out to pages.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::explain::Change;
use super::memo::{Done, Label, Step};
use super::pages::{self, Canvas, Page, Placed, Textures};
use super::sprites::Tile;
use super::{Context, Event, Stage, Stop};
use crate::atlas::{Layout, Margin, Packing, Place, Spot};
use crate::cache::Digest;
use crate::diagnostic::Diagnostic;
use crate::project::Sprite;
use crate::sprite::empty_material;

#[derive(Serialize, Deserialize)]
struct Inputs {
    packing: Packing,
    /// One for each different tile, in the order of their first sprites.
    sizes: Vec<[u32; 2]>,
}

impl Step for Inputs {
    const STAGE: &'static str = "layout";
    const VERSION: u32 = 1;
    type Output = Layout;

    fn blobs(_: &Layout) -> Vec<Digest> {
        Vec::new()
    }
}

pub struct Atlas<'p> {
    pub name: &'p str,
    /// Sorted by id.
    pub sprites: Vec<(&'p Sprite, Tile, Place)>,
    pub pages: Vec<(Page, Done<Textures>)>,
}

/// Refuses a tile that no page of its atlas could hold.
pub fn check_fit(context: &Context<'_>, sprite: &Sprite, tile: &Tile) -> Result<(), Diagnostic> {
    let (name, [width, height]) = (&sprite.style.atlas, size(tile));
    let side = context.project.atlases[name].packing.page_side();
    if width.max(height) <= side {
        return Ok(());
    }
    let message = format!(
        "`{}` is {width}×{height}, but a page of the atlas `{name}` is at most {side}×{side}",
        sprite.id
    );
    let hint = match width.max(height).next_power_of_two() {
        enough @ ..=16384 => {
            format!("set `max_size = {enough}` under `[atlas.{name}]`, or make the sprite smaller")
        }
        _ => "make the sprite smaller: `max_size` goes up to 16384".to_owned(),
    };
    Err(Diagnostic::error("sprite-too-large", message).in_file(&sprite.files[0].1.name).hint(hint))
}

/// Builds every atlas, given a tile for each of the project's sprites.
pub fn build<'p>(context: &Context<'p>, tiles: &[Tile]) -> Result<Vec<Atlas<'p>>, Stop> {
    let mut members: FxHashMap<&str, Vec<_>> = FxHashMap::default();
    for (sprite, tile) in context.project.catalogue.sprites.iter().zip(tiles) {
        members.entry(&sprite.style.atlas).or_default().push((sprite, *tile));
    }
    let atlases = context
        .project
        .atlases
        .par_iter()
        .map(|(name, _)| build_one(context, name, &members[&**name]));
    atlases.collect()
}

fn build_one<'p>(
    context: &Context<'p>,
    name: &'p str,
    members: &[(&'p Sprite, Tile)],
) -> Result<Atlas<'p>, Stop> {
    let settings = context.project.atlases[name];
    let (mut distinct, mut number_of) = (Vec::new(), FxHashMap::default());
    let number = |member: &(&'p Sprite, Tile)| {
        *number_of.entry((member.1.texels, size(&member.1))).or_insert_with(|| {
            distinct.push(*member);
            distinct.len() - 1
        })
    };
    let numbers: Vec<usize> = members.iter().map(number).collect();

    let inputs = Inputs {
        packing: settings.packing,
        sizes: distinct.iter().map(|(_, tile)| size(tile)).collect(),
    };
    let describe = |change: &Change| match change.path()[..] {
        ["sizes"] => "the number of different sprites changed".to_owned(),
        ["sizes", tile, _] => {
            format!("the outline of {} changed", distinct[tile.parse().unwrap_or(0)].0.id)
        }
        _ => change.to_string(),
    };
    let label = Label {
        name: &format!("atlas {name}"),
        describe: &|changes| changes.iter().map(describe).collect(),
    };
    let layout =
        context.memo(Some(label), &inputs, || Ok(inputs.packing.lay_out(&inputs.sizes)))?.output;

    let has_material = members.iter().any(|(sprite, _)| sprite.style.recipe.material.is_some());
    let material = has_material.then(|| empty_material(&context.project.material));
    let margin = Margin::new(&settings.packing, settings.bleed > 0);
    let page = |&[width, height]: &[u32; 2]| {
        (Page { canvas: Canvas { width, margin, material }, height, tiles: vec![] }, vec![])
    };
    let mut pages: Vec<(Page, Vec<&str>)> = layout.pages.iter().map(page).collect();
    for ((sprite, tile), place) in distinct.iter().zip(&layout.places) {
        let (page, ids) = &mut pages[place.page as usize];
        page.tiles.push(Placed { spot: Spot::new(*place, size(tile)), texels: tile.texels });
        ids.push(&sprite.id);
    }

    (context.observer)(Event::Began(Stage::Pages, pages.len()));
    let pages = pages.into_par_iter().enumerate().map(|(number, (page, ids))| {
        let textures = pages::build(context, &format!("atlas {name}, page {number}"), &page, &ids)?;
        (context.observer)(Event::Advanced(Stage::Pages));
        Ok((page, textures))
    });
    let sprites = members
        .iter()
        .zip(numbers)
        .map(|(&(sprite, tile), number)| (sprite, tile, layout.places[number]));
    Ok(Atlas { name, sprites: sprites.collect(), pages: pages.collect::<Result<_, Stop>>()? })
}

fn size(tile: &Tile) -> [u32; 2] {
    [tile.outline.width, tile.outline.height]
}
