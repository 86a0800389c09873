//! The layout stage: each distinct image of an atlas gets a place on a page.

use std::sync::Arc;

use assetc_image::atlas::{Layout, Margin, Packing, Pins, Place, Region};
use assetc_image::sprite::NORMAL;
use assetc_image::texture::{Codec, Plane, Spec};
use assetc_runtime::diagnostic::Diagnostic;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::pages;
use super::pages::{Canvas, Page, PlacedImage, Textures};
use super::sprites::BakedSprite;
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::explain::Change;
use crate::build::engine::memo::{Done, Label, Step};
use crate::build::output::artifact::{Artifact, Data, Role};
use crate::build::output::lock::{LockedAtlas, LockedLayout};
use crate::build::output::names::file_stem;
use crate::build::{Event, PageSummary, Stage};
use crate::cache::Store;
use crate::project::{Project, Sprite};

#[derive(Serialize, Deserialize)]
struct Inputs {
    packing: Packing,
    /// One for each distinct image, in the order of their first sprites.
    sizes: Vec<[u32; 2]>,
    pins: Option<Pins>,
}

impl Step for Inputs {
    const STAGE: &'static str = "layout";
    const VERSION: u32 = 3;
    const IS_SHARED: bool = true;
    type Output = Layout;

    fn validate(&self, layout: &Layout, _: &Store) -> bool {
        let max_pages = self.sizes.len() + self.pins.as_ref().map_or(0, |pins| pins.pages.len());
        layout.pages.len() <= max_pages && self.packing.holds(&self.sizes, layout)
    }
}

pub struct Atlas<'p> {
    pub name: &'p str,
    pub spec: Arc<Spec>,
    /// Sorted by id.
    pub sprites: Vec<(&'p Sprite, BakedSprite, Place)>,
    /// Each page, with the id of one sprite for each of its images.
    pub pages: Vec<(Page, Vec<&'p str>)>,
    /// For each page, once [`paint`] has run.
    pub textures: Vec<Done<Textures>>,
}

impl Atlas<'_> {
    /// The textures of all its pages.
    pub fn artifacts(&self) -> Vec<Artifact<'_>> {
        let mut artifacts = Vec::new();
        for (number, ((page, _), textures)) in self.pages.iter().zip(&self.textures).enumerate() {
            for ((plane, mip_level), content) in self.spec.files().zip(&textures.output) {
                let mut name = format!("{}-{number}", file_stem(self.name));
                match plane {
                    Plane::Color => {}
                    Plane::Material => name += ".material",
                    Plane::Normal => name += ".normal",
                    Plane::NormalYDown => name += ".normal-y-down",
                    Plane::Field(field) => name += &format!(".field-{}", file_stem(&field.name)),
                }
                if mip_level > 0 {
                    name += &format!(".mip{mip_level}");
                }
                name += &format!(".{}", self.spec.format.extension());
                let size = [page.canvas.width >> mip_level, page.height >> mip_level];
                let role = Role::Texture { atlas: self.name, page: number, plane, mip_level, size };
                artifacts.push(Artifact { name, role, data: Data::Cached(content) });
            }
        }
        artifacts
    }

    pub fn page_summaries(&self) -> Vec<PageSummary> {
        let mut summaries = Vec::new();
        for (number, (page, _)) in self.pages.iter().enumerate() {
            let size @ [width, height] = [page.canvas.width, page.height];
            let used: u32 =
                page.images.iter().map(|image| image.region.width * image.region.height).sum();
            let files = self.textures.get(number).map_or(&[][..], |textures| &textures.output);
            summaries.push(PageSummary {
                atlas: self.name.to_owned(),
                width,
                height,
                occupancy: f64::from(used) / f64::from(width * height),
                bytes: files.iter().map(|content| content.size).sum(),
                gpu_bytes: self.spec.gpu_bytes(size),
            });
        }
        summaries
    }
}

/// Refuses a sprite that no page of its atlas could hold.
pub fn check_fit(
    context: &Context<'_>,
    sprite: &Sprite,
    baked: &BakedSprite,
) -> Result<(), Diagnostic> {
    let name = &sprite.style.atlas;
    let [width, height] = baked.size();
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

/// Lays out every atlas. `baked` has an entry for each of the project's sprites.
pub fn lay_out<'p>(
    context: &Context<'p>,
    baked: &[BakedSprite],
    locked: &LockedLayout,
) -> Result<Vec<Atlas<'p>>, Stop> {
    let mut members: FxHashMap<&str, Vec<_>> = FxHashMap::default();
    for (sprite, baked) in context.project.catalogue.sprites.iter().zip(baked) {
        members.entry(&sprite.style.atlas).or_default().push((sprite, baked));
    }
    let atlases = context.project.atlases.par_iter();
    atlases
        .map(|(name, _)| lay_out_one(context, name, &members[&**name], locked.get(name)))
        .collect()
}

fn lay_out_one<'p>(
    context: &Context<'p>,
    name: &'p str,
    members: &[(&'p Sprite, &BakedSprite)],
    locked: Option<&LockedAtlas>,
) -> Result<Atlas<'p>, Stop> {
    // Sprites with the same texels share one image.
    let mut distinct = Vec::new();
    let mut image_numbers = Vec::with_capacity(members.len());
    let mut known = FxHashMap::with_capacity_and_hasher(members.len(), FxBuildHasher);
    for &(sprite, baked) in members {
        let number = *known.entry((&baked.texels, baked.size())).or_insert(distinct.len());
        if number == distinct.len() {
            distinct.push((sprite, baked));
        }
        image_numbers.push(number);
    }

    let settings = context.project.atlases[name];
    let inputs = Inputs {
        packing: settings.packing,
        sizes: distinct.iter().map(|(_, baked)| baked.size()).collect(),
        pins: locked.map(|locked| pins(locked, members, &image_numbers, distinct.len())),
    };
    let describe = |change: &Change| match change.path()[..] {
        ["sizes"] => "the number of different sprites changed".to_owned(),
        ["sizes", image, _] => {
            format!("the outline of {} changed", distinct[image.parse().unwrap_or(0)].0.id)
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
    let mut pages = Vec::new();
    for &[width, height] in &layout.pages {
        let canvas = Canvas { width, margin, spec: spec.clone() };
        pages.push((Page { canvas, height, images: Vec::new() }, Vec::new()));
    }
    for ((sprite, baked), place) in distinct.iter().zip(&layout.places) {
        let (page, ids) = &mut pages[place.page as usize];
        page.images
            .push(PlacedImage { region: Region::new(*place, baked.size()), texels: baked.texels });
        ids.push(&*sprite.id);
    }
    let mut sprites = Vec::with_capacity(members.len());
    for (&(sprite, baked), number) in members.iter().zip(image_numbers) {
        sprites.push((sprite, *baked, layout.places[number]));
    }
    Ok(Atlas { name, spec, sprites, pages, textures: Vec::new() })
}

/// Where the layout lock has each distinct image.
fn pins(
    locked: &LockedAtlas,
    members: &[(&Sprite, &BakedSprite)],
    image_numbers: &[usize],
    image_count: usize,
) -> Pins {
    let mut images: Vec<Option<(Place, [u32; 2])>> = vec![None; image_count];
    for ((sprite, baked), &number) in members.iter().zip(image_numbers) {
        // Of sprites that have become alike, one whose place still fits decides.
        let is_settled = images[number].is_some_and(|(_, size)| size == baked.size());
        if !is_settled && let Some(pin) = locked.pin(&sprite.id) {
            images[number] = Some(pin);
        }
    }
    Pins { pages: locked.pages.clone(), images }
}

/// The textures that an atlas of these sprites needs.
fn spec(project: &Project, members: &[(&Sprite, &BakedSprite)]) -> Spec {
    let profile = &project.profile;
    let recipes = || members.iter().map(|(sprite, _)| &sprite.style.recipe);
    let has_layer = |layer: &str| recipes().any(|recipe| recipe.layers.contains_key(layer));
    let mut planes = vec![Plane::Color];
    if profile.codec != Codec::None && !profile.lossless_material {
        if has_layer(NORMAL) {
            planes.push(Plane::Normal);
        }
        for field in project.material.fields() {
            if has_layer(&field.name) {
                planes.push(Plane::Field(field.clone()));
            }
        }
    } else if recipes().any(|recipe| recipe.material.is_some()) {
        planes.push(Plane::Material);
    }

    let exporters = profile.exports.iter().map(|export| export.exporter());
    let mut normal_planes: Vec<_> = exporters.filter_map(|exporter| exporter.normals).collect();
    if profile.normal_pages {
        normal_planes.push(&Plane::Normal);
    }
    for plane in normal_planes {
        // Every page gets one if any does, which Phaser needs.
        if !planes.contains(plane) && project.catalogue.has_normals() {
            planes.push(plane.clone());
        }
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
    atlases.par_iter_mut().try_for_each(|atlas| {
        let textures = atlas.pages.par_iter().enumerate().map(|(number, (page, ids))| {
            let name = format!("atlas {}, page {number}", atlas.name);
            let textures = pages::build(context, &name, page, ids)?;
            (context.observer)(Event::Advanced(Stage::Pages));
            Ok(textures)
        });
        atlas.textures = textures.collect::<Result<_, Stop>>()?;
        Ok(())
    })
}
