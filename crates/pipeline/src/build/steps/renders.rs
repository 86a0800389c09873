//! The render stage: models become pictures in the cache, by one Blender at a time.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use assetc_runtime::diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

use super::blender_version::Renderer;
use super::links;
use super::links::Linked;
use crate::blender::{RenderedLayers, SCRIPT_DIGEST, Settings};
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::explain::Change;
use crate::build::engine::memo::{Done, Label, Step};
use crate::build::{Event, Stage, Work};
use crate::cache::{Digest, Store};
use crate::project::{SourceFile, Sprite};

/// How many times a model is rendered, if its files keep changing meanwhile.
const ATTEMPTS: usize = 3;

#[derive(Serialize, Deserialize)]
struct Inputs {
    /// The model's own, and then those of its links. What a file holds decides their order.
    files: Vec<Option<Digest>>,
    settings: Arc<Settings>,
    script: Digest,
    blender: String,
}

/// For each of a model's shots, a PNG for each layer.
type Pictures = Vec<BTreeMap<String, Digest>>;

impl Step for Inputs {
    const STAGE: &'static str = "render";
    const VERSION: u32 = 2;
    const IS_SHARED: bool = true;
    type Output = Pictures;

    fn blobs(pictures: &Pictures) -> Vec<Digest> {
        pictures.iter().flat_map(BTreeMap::values).copied().collect()
    }

    fn validate(&self, pictures: &Pictures, _: &Store) -> bool {
        pictures.len() == self.settings.pictures()
    }
}

/// A sprite of a model, as if its layers were files.
pub struct Rendered {
    pub sprite: Sprite,
    /// The blobs of the layers that Blender made.
    pub pictures: BTreeMap<Arc<str>, Digest>,
}

#[derive(Default)]
pub struct Renders {
    /// By id. The sprites of a model that failed are absent.
    pub sprites: BTreeMap<String, Rendered>,
    pub errors: Vec<Diagnostic>,
    /// In models.
    pub work: Work,
}

/// Renders the models that any of these sprites are shots of.
pub fn build(context: &Context<'_>, sprites: &[&Sprite]) -> Result<Renders, Stop> {
    let mut models = BTreeMap::<_, Vec<_>>::new();
    for (sprite, shot) in sprites.iter().filter_map(|sprite| Some((*sprite, sprite.shot.as_ref()?)))
    {
        let model = (&sprite.files[0].1.name, Arc::as_ptr(&shot.settings));
        models.entry(model).or_default().push((sprite, shot));
    }
    let mut models = Vec::from_iter(models.into_values());
    models.sort_by_key(|shots| &shots[0].0.id);
    let mut renders = Renders::default();
    let Some(first) = models.first() else { return Ok(renders) };
    let Some(renderer) = renders.note(context, first[0].0, Renderer::new(context))? else {
        return Ok(renders);
    };
    let mut built = Vec::new();
    for shots in &models {
        let (first, shot) = shots[0];
        let outcome = render_settled(context, &renderer, first, &shot.settings);
        let Some(pictures) = renders.note(context, first, outcome)? else { continue };
        built.push(pictures.built);
        renders.sprites.extend(shots.iter().map(|(sprite, shot)| {
            (sprite.id.clone(), Rendered::new(sprite, &pictures.output[shot.number]))
        }));
    }
    Ok(Renders { work: Work::count(built.into_iter()), ..renders })
}

impl Renders {
    /// Notes a step's errors as those of a sprite's model, and goes on without its result.
    fn note<T>(
        &mut self,
        context: &Context<'_>,
        sprite: &Sprite,
        outcome: Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        match outcome {
            Err(_) if context.cancelled.load(Relaxed) => Err(Stop::Cancelled),
            Err(Stop::Errors(errors)) => {
                for mut error in errors {
                    error.file.get_or_insert_with(|| sprite.files[0].1.name.clone());
                    // Every model that misses the cache finds the same wrong Blender.
                    if !self.errors.contains(&error) {
                        self.errors.push(error);
                    }
                }
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }
}

impl Rendered {
    fn new(sprite: &Sprite, layers: &BTreeMap<String, Digest>) -> Self {
        let model = &sprite.files[0].1;
        let mut pictures = BTreeMap::new();
        let file = |(layer, file): &(Arc<str>, SourceFile)| {
            let Some(&digest) = layers.get(&**layer).filter(|_| file.name == model.name) else {
                return (layer.clone(), file.clone());
            };
            pictures.insert(layer.clone(), digest);
            let name = format!("{} ({layer} of {})", model.name, sprite.id);
            (layer.clone(), SourceFile { name, path: model.path.clone() })
        };
        let files = sprite.files.iter().map(file).collect();
        Self { sprite: Sprite { files, ..sprite.clone() }, pictures }
    }
}

fn render_settled<'a>(
    context: &Context<'a>,
    renderer: &Renderer<'a>,
    sprite: &Sprite,
    settings: &Arc<Settings>,
) -> Result<Done<Pictures>, Stop> {
    for _ in 0..ATTEMPTS {
        let mut files = Vec::new();
        let outcome = links::gather(context, renderer, &sprite.files[0].1, &mut files)
            .and_then(|()| render(context, renderer, &sprite.id, settings, &files));
        if !matches!(outcome, Err(Stop::SourceChanged)) {
            return outcome;
        }
    }
    let message = "this model, or a file that it links, kept changing while it was rendered";
    Err(Diagnostic::error("unreadable", message).hint("build again when it is saved").into())
}

fn render<'a>(
    context: &Context<'a>,
    renderer: &Renderer<'a>,
    id: &str,
    settings: &Arc<Settings>,
    files: &[Linked],
) -> Result<Done<Pictures>, Stop> {
    let inputs = Inputs {
        files: files.iter().map(|linked| linked.digest).collect(),
        settings: settings.clone(),
        script: *SCRIPT_DIGEST,
        blender: renderer.version.clone(),
    };
    let describe =
        |changes: &[Change]| changes.iter().map(|change| describe(files, change)).collect();
    let name = &format!("render of {id}");
    context.memo(Some(Label { name, describe: &describe }), &inputs, || {
        let blender = renderer.blender(context)?;
        (context.observer)(Event::Began(Stage::Renders, settings.pictures()));
        let keep = |layers: RenderedLayers| {
            (context.observer)(Event::Advanced(Stage::Renders));
            let put = |(layer, png): (String, Vec<u8>)| Ok((layer, context.store.put(&png)?));
            layers.into_iter().map(put).collect::<Result<_, Stop>>()
        };
        let links = Vec::from_iter(files[1..].iter().map(|linked| linked.file.path.as_path()));
        let pictures = blender.render(&files[0].file.path, &links, settings, keep);
        // Blender read the files itself, so only this shows that it read what the key says.
        files.iter().try_for_each(|linked| linked.confirm(context)).and(pictures)
    })
}

fn describe(files: &[Linked], change: &Change) -> String {
    match change.path()[..] {
        ["files", place] => match place.parse().ok().and_then(|place: usize| files.get(place)) {
            Some(linked) => format!("{} {}", linked.file.name, change.verb()),
            None => change.to_string(),
        },
        ["files"] => "it links other files".to_owned(),
        ["script"] => "assetc was updated".to_owned(),
        ["settings", "turns", ..] => "directions changed".to_owned(),
        ["settings", "fields", ..] => "the material changed".to_owned(),
        ["settings", key, _] => format!("{key} changed"),
        _ => change.to_string(),
    }
}
