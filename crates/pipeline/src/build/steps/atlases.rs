//! Atlases: sprites are grouped and laid out, and the groups' pages are numbered and painted.

use std::sync::Arc;

use assetc_image::atlas::{Margin, Place, Region};
use assetc_image::texture::{Plane, level_size};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::Wrap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::layouts::{self, GroupLayout};
use super::page_groups::{self, Member};
use super::pages::{self, Canvas, Page, PlacedImage, Textures};
use super::specs;
use super::sprites::BakedSprite;
use super::usage::Usage;
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::memo::Done;
use crate::build::output::artifact::{Artifact, Data, Role};
use crate::build::output::lock::{self, LockedAtlas, LockedLayout};
use crate::build::output::names::file_stem;
use crate::build::{Event, PageSummary, Stage};
use crate::project::Sprite;

pub struct Atlas<'p> {
    pub name: &'p str,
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
            let spec = &page.canvas.spec;
            for ((plane, mip_level), content) in spec.files().zip(&textures.output) {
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
                name += &format!(".{}", spec.extension(plane));
                let role = Role::Texture {
                    atlas: self.name,
                    page: number,
                    plane,
                    mip_level,
                    size: level_size(page.size(), mip_level),
                    wrap: page.standalone.unwrap_or_default(),
                    gpu_bytes: spec.gpu_bytes(page.size()),
                };
                artifacts.push(Artifact { name, role, data: Data::Cached(content) });
            }
        }
        artifacts
    }

    pub fn page_summaries(&self) -> Vec<PageSummary> {
        let mut summaries = Vec::new();
        for (number, (page, _)) in self.pages.iter().enumerate() {
            let size @ [width, height] = page.size();
            let used: u32 =
                page.images.iter().map(|image| image.region.width * image.region.height).sum();
            let files = self.textures.get(number).map_or(&[][..], |textures| &textures.output);
            summaries.push(PageSummary {
                atlas: self.name.to_owned(),
                width,
                height,
                occupancy: f64::from(used) / f64::from(width * height),
                bytes: files.iter().map(|content| content.size).sum(),
                gpu_bytes: page.canvas.spec.gpu_bytes(size),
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
    let atlas = &context.project.atlases[name];
    let is_standalone = sprite.style.is_standalone;
    let side = if is_standalone { atlas.max_texture_side() } else { atlas.packing.page_side() };
    if width.max(height) <= side {
        return Ok(());
    }
    let profile = &context.project.profile;
    let scaled = if atlas.scale == 1.0 {
        String::new()
    } else {
        format!(" at the scale of the profile `{}`", profile.name)
    };
    let message = format!(
        "`{}` is {width}×{height}{scaled}, but a page of the atlas `{name}` is at most {side}×{side}",
        sprite.id
    );
    let hint = match width.max(height).next_power_of_two() {
        enough @ ..=16384 if !is_standalone => {
            let table = match profile.max_size {
                Some(size) if size < enough => format!("profile.{}", profile.name),
                _ => format!("atlas.{name}"),
            };
            format!(
                "set `max_size = {enough}` under `[{table}]`, or give the sprite `standalone = true`"
            )
        }
        _ if is_standalone => "make the picture smaller, or cut it in two".to_owned(),
        _ => "make the sprite smaller: `max_size` goes up to 16384".to_owned(),
    };
    Err(Diagnostic::error("sprite-too-large", message).in_file(&sprite.files[0].1.name).hint(hint))
}

/// Lays out every atlas. `baked` has an entry for each of the project's sprites.
pub fn lay_out<'p>(
    context: &Context<'p>,
    baked: &[BakedSprite],
    usage: &Usage,
    locked: &LockedLayout,
) -> Result<Vec<Atlas<'p>>, Stop> {
    let mut members: FxHashMap<&str, Vec<_>> = FxHashMap::default();
    for (number, (sprite, &baked)) in
        context.project.catalogue.sprites.iter().zip(baked).enumerate()
    {
        members.entry(&sprite.style.atlas).or_default().push(Member { number, sprite, baked });
    }
    let atlases = context.project.atlases.par_iter();
    atlases
        .map(|(name, _)| {
            lay_out_one(
                context,
                name,
                &members[&**name],
                usage,
                lock::find(locked, context.project, name),
            )
        })
        .collect()
}

fn lay_out_one<'p>(
    context: &Context<'p>,
    name: &'p str,
    members: &[Member<'p>],
    usage: &Usage,
    locked: Option<&LockedAtlas>,
) -> Result<Atlas<'p>, Stop> {
    let groups = page_groups::divide(context, name, members, usage, locked)?;
    let first =
        groups.iter().position(|group| group.bundles.iter().any(|bundle| !bundle.is_empty()));
    let lay_out = |(at, group)| layouts::lay_out(context, name, group, locked, Some(at) == first);
    let layouts: Vec<_> =
        groups.into_par_iter().enumerate().map(lay_out).collect::<Result<_, _>>()?;
    let layouts = Vec::from_iter(layouts.into_iter().flatten());
    let page_numbers = number_pages(&layouts);

    let settings = context.project.atlases[name];
    let packed =
        Vec::from_iter(members.iter().filter(|member| !member.sprite.style.is_standalone).copied());
    // A locked page that has become empty keeps its number, which is in the names of those after it.
    let side = settings.packing.page_length(1);
    let canvas = Canvas {
        width: side,
        margin: Margin::new(&settings.packing, settings.bleed > 0),
        spec: Arc::new(specs::packed(context.project, settings.storage, &packed)),
    };
    let empty = Page { canvas, height: side, images: Vec::new(), standalone: None };
    let page_count = page_numbers.iter().flatten().max().map_or(0, |&last| last as usize + 1);
    let mut pages = vec![(empty, Vec::new()); page_count];

    let mut sprites = Vec::with_capacity(members.len());
    for (layout, numbers) in layouts.iter().zip(&page_numbers) {
        for (size, &number) in layout.pages.iter().zip(numbers) {
            let (page, _) = &mut pages[number as usize];
            [page.canvas.width, page.height] = *size;
        }
        for &(member @ Member { sprite, baked, .. }, place, is_first) in &layout.sprites {
            let place = Place { page: numbers[place.page as usize], ..place };
            let (page, ids) = &mut pages[place.page as usize];
            if sprite.style.is_standalone {
                page.canvas.margin = Margin { texels: 0, transparent: false };
                page.canvas.spec = Arc::new(specs::standalone(context, settings.storage, member)?);
                page.standalone =
                    Some(if sprite.style.recipe.wraps { Wrap::Repeat } else { Wrap::Clamp });
            }
            if is_first {
                let region = Region::new(place, baked.size());
                page.images.push(PlacedImage { region, texels: baked.texels });
                ids.push(&*sprite.id);
            }
            sprites.push((sprite, baked, place));
        }
    }
    if layouts.len() > 1 {
        sprites.sort_by_key(|(sprite, ..)| &sprite.id);
    }
    Ok(Atlas { name, sprites, pages, textures: Vec::new() })
}

/// The number in the atlas of each page of each group. Locked pages keep theirs, and new ones fill the gaps.
fn number_pages(layouts: &[GroupLayout<'_>]) -> Vec<Vec<u32>> {
    let kept = |layout: &GroupLayout<'_>| {
        Vec::from_iter(layout.locked_pages.iter().take(layout.pages.len()).copied())
    };
    let mut numbers = Vec::from_iter(layouts.iter().map(kept));
    let mut taken = numbers.concat();
    taken.sort_unstable();
    let mut free = (0..).filter(|number| taken.binary_search(number).is_err());
    for (numbers, layout) in numbers.iter_mut().zip(layouts) {
        numbers.extend(free.by_ref().take(layout.pages.len() - numbers.len()));
    }
    numbers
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
