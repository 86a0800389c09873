//! The layout stage: an atlas's different tiles get their places, and are dealt out to pages.

use std::sync::Arc;

use assetc_image::atlas::{Layout, Margin, Packing, Pins, Place, Spot};
use assetc_image::sprite::NORMAL;
use assetc_image::texture::{Codec, Plane, Spec};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::material::Field;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::pages;
use super::pages::{Canvas, Page, Placed, Textures};
use super::sprites::BakedSprite;
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::explain::Change;
use crate::build::engine::memo::{Done, Label, Step};
use crate::build::output::lock::{LockedAtlas, LockedLayout};
use crate::build::{Event, Stage};
use crate::cache::Store;
use crate::project::{Project, Sprite};

#[derive(Serialize, Deserialize)]
struct Inputs {
    packing: Packing,
    /// One for each different tile, in the order of their first sprites.
    sizes: Vec<[u32; 2]>,
    pins: Option<Pins>,
}

impl Step for Inputs {
    const STAGE: &'static str = "layout";
    const VERSION: u32 = 3;
    const IS_SHARED: bool = true;
    type Output = Layout;

    fn validate(&self, layout: &Layout, _: &Store) -> bool {
        let most_pages = self.sizes.len() + self.pins.as_ref().map_or(0, |pins| pins.pages.len());
        layout.pages.len() <= most_pages && self.packing.holds(&self.sizes, layout)
    }
}

pub struct Atlas<'p> {
    pub name: &'p str,
    pub spec: Arc<Spec>,
    /// Sorted by id.
    pub sprites: Vec<(&'p Sprite, BakedSprite, Place)>,
    /// Each with the id of a sprite for each of its tiles.
    pub pages: Vec<(Page, Vec<&'p str>)>,
    /// For each page, once [`paint`] has run.
    pub textures: Vec<Done<Textures>>,
}

/// Refuses a tile that no page of its atlas could hold.
pub fn check_fit(
    context: &Context<'_>,
    sprite: &Sprite,
    tile: &BakedSprite,
) -> Result<(), Diagnostic> {
    let (name, [width, height]) = (&sprite.style.atlas, size(tile));
    let side = context.project.atlases[name].packing.page_side();
    if width.max(height) <= side {
        return Ok(());
    }
    let profile = &context.project.profile;
    let scaled = if profile.scale == 1.0 {
        String::new()
    } else {
        format!(" at the scale of the profile `{}`", profile.name)
    };
    let message = format!(
        "`{}` is {width}×{height}{scaled}, but a page of the atlas `{name}` is at most {side}×{side}",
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

/// Lays out every atlas, given a tile for each of the project's sprites.
pub fn lay_out<'p>(
    context: &Context<'p>,
    tiles: &[BakedSprite],
    locked: &LockedLayout,
) -> Result<Vec<Atlas<'p>>, Stop> {
    let mut members: FxHashMap<&str, Vec<_>> = FxHashMap::default();
    for (sprite, tile) in context.project.catalogue.sprites.iter().zip(tiles) {
        members.entry(&sprite.style.atlas).or_default().push((sprite, *tile));
    }
    let atlases = context
        .project
        .atlases
        .par_iter()
        .map(|(name, _)| lay_out_one(context, name, &members[&**name], locked.get(name)));
    atlases.collect()
}

fn lay_out_one<'p>(
    context: &Context<'p>,
    name: &'p str,
    members: &[(&'p Sprite, BakedSprite)],
    locked: Option<&LockedAtlas>,
) -> Result<Atlas<'p>, Stop> {
    let settings = context.project.atlases[name];
    let (mut distinct, mut number_of) = (Vec::new(), FxHashMap::default());
    let number = |member: &(&'p Sprite, BakedSprite)| {
        *number_of.entry((member.1.texels, size(&member.1))).or_insert_with(|| {
            distinct.push(*member);
            distinct.len() - 1
        })
    };
    let numbers: Vec<usize> = members.iter().map(number).collect();

    let pins = locked.map(|locked| {
        let mut tiles = vec![None; distinct.len()];
        for ((sprite, tile), &number) in members.iter().zip(&numbers) {
            // Of sprites that have become alike, one whose place still fits decides.
            let fits = |(_, old): &(Place, [u32; 2])| *old == size(tile);
            tiles[number] = tiles[number].filter(fits).or(locked.pin(&sprite.id)).or(tiles[number]);
        }
        Pins { pages: locked.pages.clone(), tiles }
    });
    let inputs = Inputs {
        packing: settings.packing,
        pins,
        sizes: distinct.iter().map(|(_, tile)| size(tile)).collect(),
    };
    let describe = |change: &Change| match change.path()[..] {
        ["sizes"] => "the number of different sprites changed".to_owned(),
        ["sizes", tile, _] => {
            format!("the outline of {} changed", distinct[tile.parse().unwrap_or(0)].0.id)
        }
        ["pins", ..] => "the places in the layout lock differ".to_owned(),
        _ => change.to_string(),
    };
    let label = Label {
        name: &format!("atlas {name}"),
        describe: &|changes| changes.iter().map(describe).collect(),
    };
    let work = || match &inputs.pins {
        Some(pins) => Ok(inputs.packing.lay_out_around(&inputs.sizes, pins)),
        None => Ok(inputs.packing.lay_out(&inputs.sizes)),
    };
    let layout = context.memo(Some(label), &inputs, work)?.output;

    let spec = Arc::new(spec(context.project, members));
    let margin = Margin::new(&settings.packing, settings.bleed > 0);
    let page = |&[width, height]: &[u32; 2]| {
        (
            Page { canvas: Canvas { width, margin, spec: spec.clone() }, height, tiles: vec![] },
            vec![],
        )
    };
    let mut pages: Vec<(Page, Vec<&str>)> = layout.pages.iter().map(page).collect();
    for ((sprite, tile), place) in distinct.iter().zip(&layout.places) {
        let (page, ids) = &mut pages[place.page as usize];
        page.tiles.push(Placed { spot: Spot::new(*place, size(tile)), texels: tile.texels });
        ids.push(&sprite.id);
    }
    let sprites = members
        .iter()
        .zip(numbers)
        .map(|(&(sprite, tile), number)| (sprite, tile, layout.places[number]));
    Ok(Atlas { name, spec, sprites: sprites.collect(), pages, textures: Vec::new() })
}

/// The textures that an atlas of these sprites needs.
fn spec(project: &Project, members: &[(&Sprite, BakedSprite)]) -> Spec {
    let profile = &project.profile;
    let recipes = || members.iter().map(|(sprite, _)| &sprite.style.recipe);
    let gives = |layer: &str| recipes().any(|recipe| recipe.layers.contains_key(layer));
    let mut planes = vec![Plane::Color];
    if profile.codec != Codec::None && !profile.lossless_material {
        planes.extend(gives(NORMAL).then_some(Plane::Normal));
        let given = project.material.fields().iter().filter(|field: &&Field| gives(&field.name));
        planes.extend(given.cloned().map(Plane::Field));
    } else if recipes().any(|recipe| recipe.material.is_some()) {
        planes.push(Plane::Material);
    }
    // Every page gets one if any does, which Phaser needs.
    let for_engines =
        profile.exports.iter().filter_map(|export| export.exporter().normals.cloned());
    for plane in for_engines.chain(profile.normal_pages.then_some(Plane::Normal)) {
        planes
            .extend((!planes.contains(&plane) && project.catalogue.has_normals()).then_some(plane));
    }
    Spec {
        format: profile.format,
        codec: profile.codec,
        effort: profile.effort,
        premultiplied: profile.premultiplied,
        mipmaps: profile.mipmaps,
        material: (planes.len() > 1).then(|| project.material.clone()),
        planes,
    }
}

/// Draws and encodes every page.
pub fn paint(context: &Context<'_>, atlases: &mut [Atlas<'_>]) -> Result<(), Stop> {
    let pages = || atlases.iter().flat_map(|atlas| &atlas.pages).map(|(page, _)| page);
    (context.observer)(Event::Began(Stage::Pages, pages().count()));
    context.fetch(pages());
    atlases.par_iter_mut().try_for_each(|Atlas { name, pages, textures, .. }| {
        let paint = |(number, (page, ids)): (usize, &(Page, Vec<&str>))| {
            let textures =
                pages::build(context, &format!("atlas {name}, page {number}"), page, ids);
            textures.inspect(|_| (context.observer)(Event::Advanced(Stage::Pages)))
        };
        *textures = pages.par_iter().enumerate().map(paint).collect::<Result<_, _>>()?;
        Ok(())
    })
}

pub fn size(tile: &BakedSprite) -> [u32; 2] {
    [tile.outline.width, tile.outline.height]
}
