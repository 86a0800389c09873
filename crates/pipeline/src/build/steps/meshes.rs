//! The mesh stage: a polygon around each sprite that asks for one.

use std::collections::BTreeMap;

use assetc_image::sprite;
use assetc_runtime::index::Mesh;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::atlases::{Atlas, size};
use super::sprites::BakedSprite;
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::explain::Change;
use crate::build::engine::memo::{Label, Step};
use crate::cache::Digest;

/// By the sprite's id.
pub type Meshes<'p> = BTreeMap<&'p str, Mesh>;

#[derive(Serialize, Deserialize)]
struct Inputs {
    texels: Digest,
    size: [u32; 2],
    most_vertices: u32,
}

impl Step for Inputs {
    const STAGE: &'static str = "mesh";
    const VERSION: u32 = 1;
    type Output = Mesh;
}

pub fn build<'p>(context: &Context<'_>, atlases: &[Atlas<'p>]) -> Result<Meshes<'p>, Stop> {
    let sprites = atlases.iter().flat_map(|atlas| &atlas.sprites);
    let wanted = sprites.filter_map(|(sprite, tile, _)| Some((*sprite, tile, sprite.style.mesh?)));
    let meshes = Vec::from_iter(wanted).into_par_iter().map(|(sprite, tile, most_vertices)| {
        Ok((&*sprite.id, build_one(context, &sprite.id, tile, most_vertices)?))
    });
    meshes.collect()
}

fn build_one(context: &Context<'_>, id: &str, tile: &BakedSprite, most: u32) -> Result<Mesh, Stop> {
    let inputs = Inputs { texels: tile.texels, size: size(tile), most_vertices: most };
    let describe = |changes: &[Change]| {
        let is_repainted = changes.iter().any(|change| change.path() != ["most_vertices"]);
        vec![format!("its {} changed", if is_repainted { "texels" } else { "`mesh`" })]
    };
    let work = || {
        let texels = context.store.get(tile.texels)?;
        Ok(sprite::mesh(texels.as_chunks().0, inputs.size, most as usize))
    };
    Ok(context.memo(Some(Label { name: id, describe: &describe }), &inputs, work)?.output)
}
