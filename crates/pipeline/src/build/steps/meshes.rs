//! The mesh stage: a polygon around each sprite that asks for one.

use std::collections::BTreeMap;

use assetc_image::sprite;
use assetc_runtime::index::Mesh;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::atlases::Atlas;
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
    max_vertices: u32,
}

impl Step for Inputs {
    const STAGE: &'static str = "mesh";
    const VERSION: u32 = 1;
    type Output = Mesh;
}

pub fn build<'p>(context: &Context<'_>, atlases: &[Atlas<'p>]) -> Result<Meshes<'p>, Stop> {
    let mut wanted = Vec::new();
    for (sprite, baked, _) in atlases.iter().flat_map(|atlas| &atlas.sprites) {
        if let Some(max_vertices) = sprite.style.mesh {
            wanted.push((
                &*sprite.id,
                Inputs { texels: baked.texels, size: baked.size(), max_vertices },
            ));
        }
    }
    wanted.into_par_iter().map(|(id, inputs)| Ok((id, build_one(context, id, &inputs)?))).collect()
}

fn build_one(context: &Context<'_>, id: &str, inputs: &Inputs) -> Result<Mesh, Stop> {
    let describe = |changes: &[Change]| {
        let is_repainted = changes.iter().any(|change| change.path() != ["max_vertices"]);
        vec![format!("its {} changed", if is_repainted { "texels" } else { "`mesh`" })]
    };
    let work = || {
        let texels = context.store.get(inputs.texels)?;
        Ok(sprite::mesh(texels.as_chunks().0, inputs.size, inputs.max_vertices as usize))
    };
    Ok(context.memo(Some(Label { name: id, describe: &describe }), inputs, work)?.output)
}
