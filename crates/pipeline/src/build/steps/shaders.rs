//! The shader stage: the material layout becomes a file of decoding functions for each language.

use assetc_image::texture::Plane;
use assetc_runtime::material::Material;
use serde::{Deserialize, Serialize};

use super::atlases::Atlas;
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::memo::{Label, Step};
use crate::build::output::artifact::{Artifact, Data, Role};
use crate::build::output::content::Content;
use crate::cache::{Digest, Store};
use crate::export::shaders::{LANGUAGES, source};

#[derive(Serialize, Deserialize)]
struct Inputs(Material);

impl Step for Inputs {
    const STAGE: &'static str = "shaders";
    const VERSION: u32 = 1;
    type Output = Vec<Content>;

    fn blobs(files: &Vec<Content>) -> Vec<Digest> {
        Content::blobs(files)
    }

    fn validate(&self, files: &Vec<Content>, store: &Store) -> bool {
        files.len() == LANGUAGES.len() && files.iter().all(|file| file.is_in(store))
    }
}

/// A file for each language, or none if no page has a packed material.
pub fn build(context: &Context<'_>, atlases: &[Atlas<'_>]) -> Result<Vec<Content>, Stop> {
    let project = context.project;
    let mut pages = atlases.iter().flat_map(|atlas| &atlas.pages);
    if !pages.any(|(page, _)| page.canvas.spec.planes.contains(&Plane::Material)) {
        return Ok(Vec::new());
    }
    let label = Label { name: "shaders", describe: &|_| vec!["the material changed".to_owned()] };
    let inputs = Inputs(project.material.clone());
    let file =
        |language| Content::from_bytes(context.store, source(language, &inputs.0).as_bytes());
    Ok(context.memo(Some(label), &inputs, || LANGUAGES.iter().map(file).collect())?.output)
}

pub fn artifacts(files: &[Content]) -> impl Iterator<Item = Artifact<'_>> {
    LANGUAGES.iter().zip(files).map(|(language, content)| Artifact {
        name: format!("material.{}", language.extension),
        role: Role::Shader { language: language.name },
        data: Data::Cached(content),
    })
}
