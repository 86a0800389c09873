//! The sprite stage: source files become tiles in the cache.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Arc;

use assetc_image::sprite;
use assetc_image::sprite::{NORMAL, NormalWarning, Outline, Recipe};
use assetc_runtime::diagnostic::Diagnostic;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::layers;
use super::layers::{Files, Opened};
use super::renders::Rendered;
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::explain::Change;
use crate::build::engine::memo::{Done, Label, Step};
use crate::build::engine::source::{Source, with_sources};
use crate::build::{Event, Stage};
use crate::cache::{Digest, Store};
use crate::import::art;
use crate::project::{Part, SourceFile, Sprite};

/// The bytes of decoded pictures that every thread may hold at once.
const THREAD_BYTES: u64 = 32 << 20;
/// The bytes that all threads together may hold of sprites that are larger than that.
const SHARED_BYTES: u64 = 512 << 20;
/// While it is built, a texel has a colour and a material, each before and after trimming.
const COPIES_OF_A_TEXEL: u64 = 4;

#[derive(Serialize, Deserialize)]
struct Inputs {
    files: BTreeMap<Arc<str>, Digest>,
    part: Part,
    recipe: Arc<Recipe>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct BakedSprite {
    pub outline: Outline,
    pub texels: Digest,
    pub doubt: Option<NormalWarning>,
}

impl Step for Inputs {
    const STAGE: &'static str = "sprite";
    const VERSION: u32 = 5;
    const IS_SHARED: bool = true;
    type Output = BakedSprite;

    fn blobs(tile: &BakedSprite) -> Vec<Digest> {
        vec![tile.texels]
    }

    fn validate(&self, BakedSprite { outline, texels, .. }: &BakedSprite, store: &Store) -> bool {
        let planes = 1 + u64::from(self.recipe.material.is_some());
        self.recipe.could_cut(outline)
            && store.size_of(*texels)
                == Some(4 * planes * u64::from(outline.width) * u64::from(outline.height))
    }
}

type Outcome = Result<Done<BakedSprite>, Stop>;

/// A result for each of these sprites. Those of models are built from what was `rendered`.
pub fn build(
    context: &Context<'_>,
    sprites: &[&Sprite],
    rendered: &BTreeMap<String, Rendered>,
) -> Vec<Outcome> {
    let order = by_files(sprites, rendered);
    let picture =
        |sprite: &Sprite, layer: &str| rendered.get(&sprite.id)?.pictures.get(layer).copied();
    (context.observer)(Event::Began(Stage::Sprites, sprites.len()));
    if context.remote.is_some() {
        let inputs = |(_, sprite): &(usize, &Sprite)| {
            let digest = |(layer, file): &(Arc<str>, SourceFile)| {
                let on_disk = || context.inputs.digest(&file.path).ok();
                Some((layer.clone(), picture(sprite, layer).or_else(on_disk)?))
            };
            Some(Inputs {
                files: sprite.files.iter().map(digest).collect::<Option<_>>()?,
                part: sprite.part,
                recipe: sprite.style.recipe.clone(),
            })
        };
        context.fetch(order.par_iter().filter_map(inputs).collect::<Vec<_>>().iter());
    }
    let jobs: Vec<_> =
        order.chunk_by(|a, b| layers::opening(a.1).eq(layers::opening(b.1))).collect();
    let attempt = |job: &[(usize, &Sprite)], max_bytes| {
        let outcomes = build_job(context, job, |layer| picture(job[0].1, layer), max_bytes);
        if !matches!(outcomes, Err(Stop::Deferred(_))) {
            job.iter().for_each(|_| (context.observer)(Event::Advanced(Stage::Sprites)));
        }
        outcomes
    };
    // Sprites differ too much in cost for long runs of them to be dealt out in advance.
    let longest_run = (jobs.len() / (256 * rayon::current_num_threads())).max(1);
    let mut outcomes: Vec<_> =
        jobs.par_iter().with_max_len(longest_run).map(|job| attempt(job, THREAD_BYTES)).collect();

    let mut large = jobs
        .iter()
        .zip(&mut outcomes)
        .filter_map(|(job, outcome)| match *outcome {
            Err(Stop::Deferred(bytes)) => Some((bytes, job, outcome)),
            _ => None,
        })
        .peekable();
    while let Some(first) = large.next() {
        let (mut held, mut group) = (first.0, vec![first]);
        let fit = |bytes: u64| {
            bytes <= SHARED_BYTES && art::fits_in_memory((1 + COPIES_OF_A_TEXEL) * bytes)
        };
        while let Some(next) = large.next_if(|(bytes, ..)| fit(held + bytes)) {
            held += next.0;
            group.push(next);
        }
        group.into_par_iter().for_each(|(_, job, outcome)| *outcome = attempt(job, u64::MAX));
    }

    // The first sprite of a job that fails tells of it for them all.
    let mut results: Vec<Outcome> = sprites.iter().map(|_| Err(Stop::Errors(Vec::new()))).collect();
    for (job, outcome) in jobs.into_iter().zip(outcomes) {
        let outcomes = outcome.unwrap_or_else(|stop| vec![Err(stop)]);
        job.iter().zip(outcomes).for_each(|((place, _), outcome)| results[*place] = outcome);
    }
    results
}

/// The sprites with their places, ordered so that the parts of one file are together.
/// Those of a model that failed are left out.
fn by_files<'s>(
    sprites: &[&'s Sprite],
    rendered: &'s BTreeMap<String, Rendered>,
) -> Vec<(usize, &'s Sprite)> {
    let with_files = |(place, &sprite): (usize, &&'s Sprite)| match sprite.shot {
        Some(_) => Some((place, &rendered.get(&sprite.id)?.sprite)),
        None => Some((place, sprite)),
    };
    let mut order: Vec<_> = sprites.iter().enumerate().filter_map(with_files).collect();
    order.sort_by(|(_, a), (_, b)| match (a.part.frame, b.part.frame) {
        (Some(_), Some(_)) => layers::opening(a).cmp(layers::opening(b)).then(a.part.cmp(&b.part)),
        (a, b) => a.cmp(&b),
    });
    order
}

/// Builds sprites that have the same files, which are opened once, and only if some tile is not cached.
fn build_job(
    context: &Context<'_>,
    job: &[(usize, &Sprite)],
    rendered: impl Fn(&str) -> Option<Digest>,
    max_bytes: u64,
) -> Result<Vec<Outcome>, Stop> {
    let (sprites, first) = (job.iter().map(|(_, sprite)| *sprite), job[0].1);
    let is_untouched = |saved: &FxHashSet<OsString>| {
        first.shot.is_none()
            && first.files.iter().all(|(_, file)| !saved.contains(file.path.as_os_str()))
    };
    let published = |sprite: &Sprite| {
        Some(Ok(Done { output: context.history?.published_tile(&sprite.id)?, built: false }))
    };
    if context.saved.is_some_and(is_untouched)
        && let Some(outcomes) = sprites.clone().map(published).collect()
    {
        return Ok(outcomes);
    }
    let on_disk = first.files.iter().filter(|(layer, _)| rendered(layer).is_none());
    let tiles = with_sources(context, on_disk.map(|(_, file)| file), |mut sources| {
        for (place, (layer, file)) in first.files.iter().enumerate() {
            if let Some(digest) = rendered(layer) {
                sources.insert(place, Source::cached(file, digest));
            }
        }
        let files: BTreeMap<_, _> = first
            .files
            .iter()
            .zip(&sources)
            .map(|((layer, _), source)| (layer.clone(), source.digest))
            .collect();
        let contents = OnceCell::new();
        let mut opened = None;
        let mut tiles = Vec::with_capacity(job.len());
        for sprite in sprites.clone() {
            let inputs = Inputs {
                files: files.clone(),
                part: sprite.part,
                recipe: sprite.style.recipe.clone(),
            };
            let describe = |changes: &[Change]| {
                changes.iter().map(|change| describe(sprite, change)).collect()
            };
            tiles.push(context.memo(
                Some(Label { name: &sprite.id, describe: &describe }),
                &inputs,
                || {
                    if contents.get().is_none() {
                        _ = contents.set(Files::read(context, std::mem::take(&mut sources))?);
                    }
                    let contents = contents.get().expect("they have just been read");
                    check_ready(sprite, contents, opened.is_some(), max_bytes)?;
                    bake(
                        context,
                        sprite,
                        opened.get_or_insert_with(|| Opened::new(first, contents)),
                    )
                },
            )?);
        }
        Ok(tiles)
    })?;
    let finish = |(sprite, mut tile): (&Sprite, Done<BakedSprite>)| {
        // Normals that assetc rendered cannot have been saved wrongly.
        tile.output.doubt.take_if(|_| rendered(NORMAL).is_some());
        context.history.inspect(|history| history.saw_tile(context, sprite, tile.output));
        check_borders(context, sprite, &tile.output.outline)?;
        Ok(tile)
    };
    Ok(sprites.zip(tiles).map(finish).collect())
}

/// Stops a sprite that must wait, that is an animation, or that there is no memory for.
fn check_ready(sprite: &Sprite, files: &Files, is_open: bool, max_bytes: u64) -> Result<(), Stop> {
    let color = &sprite.files[0].1;
    if sprite.part.frame.is_none() && files.frame_count > 1 {
        return Err(Stop::Animated(vec![color.name.clone()]));
    }
    let plane = 4 * files.texels(sprite)?;
    if files.memory.max(plane) > max_bytes {
        return Err(Stop::Deferred(files.memory.max(plane)));
    }
    if !is_open {
        art::check_memory(files.memory).map_err(|error| error.in_file(&color.name))?;
    }
    Ok(())
}

fn bake<'a>(
    context: &Context<'_>,
    sprite: &'a Sprite,
    opened: &mut Opened<'a>,
) -> Result<BakedSprite, Stop> {
    let recipe = &sprite.style.recipe;
    let out_of_memory = || art::out_of_memory().in_file(&sprite.files[0].1.name);
    let mut layers = opened.layers(sprite)?;
    let alpha_use = |layer: &str| opened.alpha_use(sprite, layer);
    let doubt = sprite::prepare(recipe, &mut layers, alpha_use).map_err(|_| out_of_memory())?;
    let copies = if recipe.material.is_some() { COPIES_OF_A_TEXEL } else { COPIES_OF_A_TEXEL / 2 };
    if !art::fits_in_memory(4 * copies * opened.files.texels(sprite)?) {
        return Err(out_of_memory().into());
    }
    let tile = sprite::bake(recipe, &layers);
    Ok(BakedSprite {
        outline: tile.outline,
        texels: context.store.put(tile.texels.as_flattened())?,
        doubt,
    })
}

fn check_borders(
    context: &Context<'_>,
    sprite: &Sprite,
    outline: &Outline,
) -> Result<(), Diagnostic> {
    let [frame_width, frame_height] = outline.unscaled;
    match &sprite.style.borders {
        Some((borders, span))
            if borders.left + borders.right > frame_width
                || borders.top + borders.bottom > frame_height =>
        {
            let message = format!(
                "these borders overlap in `{}`, which is {frame_width}×{frame_height}",
                sprite.id
            );
            let error = Diagnostic::error("bad-borders", message)
                .hint("count borders in texels, after supersampling");
            Err(context.project.document.locate(error, span.clone()))
        }
        _ => Ok(()),
    }
}

fn describe(sprite: &Sprite, change: &Change) -> String {
    match change.path()[..] {
        ["files", layer] => match sprite.files.iter().find(|(name, _)| **name == *layer) {
            Some((_, file)) => format!("{} {}", file.name, change.verb()),
            None => format!("the file for {layer} was removed"),
        },
        ["part", ..] => "its place in its file changed".to_owned(),
        ["recipe", "data_layers", ..] => "the layers of its file changed".to_owned(),
        ["recipe", "layers", layer, "alpha_use"] => {
            format!("the channels picked from {layer}'s file changed")
        }
        ["recipe", "layers", layer, "follows_color_tag"] => {
            format!("{layer}'s transfer was given or left out")
        }
        ["recipe", "layers", layer, _] => format!("{layer}'s {change}"),
        ["recipe", "material", ..] => format!("the material {}", change.verb()),
        _ => change.to_string(),
    }
}
