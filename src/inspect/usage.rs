//! Where a build's room goes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use assetc_pipeline::build::output::lock::Item;
use assetc_pipeline::build::{PageSummary, Report};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::Index;
use serde::Serialize;

use super::shipped::Shipped;

#[derive(Serialize)]
pub struct Usage {
    pub atlases: Vec<AtlasUsage>,
    pub worlds: Vec<WorldUsage>,
    /// Of all the output's files, and of all its textures on a GPU.
    pub bytes: u64,
    pub gpu_bytes: u64,
    /// The largest first.
    pub sprites: Vec<SpriteUsage>,
    /// Those that save the most first.
    pub meshes: Vec<MeshUsage>,
    pub duplicates: Vec<Duplicates>,
    /// Sprites that no world places, by themselves or as frames. None, if there is no world.
    pub unplaced: Vec<String>,
}

#[derive(Serialize)]
pub struct AtlasUsage {
    pub name: String,
    pub sprites: usize,
    pub pages: usize,
    pub texels: u64,
    /// Texels that no sprite takes: padding, extrusion and gaps.
    pub wasted_texels: u64,
    /// Texels of the frames that were cut off as transparent.
    pub trimmed_texels: u64,
    pub bytes: u64,
    pub gpu_bytes: u64,
}

#[derive(Serialize)]
pub struct WorldUsage {
    pub name: String,
    pub objects: u64,
    pub bytes: u64,
}

#[derive(Serialize)]
pub struct SpriteUsage {
    pub id: String,
    pub atlas: String,
    pub width: u32,
    pub height: u32,
}

/// What is drawn of a sprite as a rectangle, and as its mesh.
#[derive(Serialize)]
pub struct MeshUsage {
    pub id: String,
    pub vertices: usize,
    pub quad_texels: u64,
    pub mesh_texels: f64,
}

/// Sprites with the same texels. They are stored once for each atlas that has any of them.
#[derive(Serialize)]
pub struct Duplicates {
    pub ids: Vec<String>,
    pub copies: usize,
}

fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

fn meshes(index: &Index) -> Vec<MeshUsage> {
    let mut meshes = Vec::from_iter(index.sprites.iter().filter_map(|(id, sprite)| {
        sprite.mesh.as_ref().map(|mesh| MeshUsage {
            id: id.clone(),
            vertices: mesh.vertices.len(),
            quad_texels: area([sprite.width, sprite.height]),
            mesh_texels: mesh.area(),
        })
    }));
    let saved = |mesh: &MeshUsage| mesh.quad_texels as f64 - mesh.mesh_texels;
    meshes.sort_by(|a, b| saved(b).total_cmp(&saved(a)));
    meshes
}

/// The report must have an inventory.
pub fn usage(report: &Report, shipped: &Shipped) -> Result<Usage, Diagnostic> {
    let (index, mut alike) = (&shipped.index, BTreeMap::<_, Vec<&Item>>::new());
    report
        .inventory
        .iter()
        .for_each(|item| alike.entry((item.texels, item.size)).or_default().push(item));
    let items_by_atlas = report.inventory.chunk_by(|a, b| a.atlas == b.atlas);
    let atlas = |(pages, items): (&[PageSummary], &[Item])| {
        let texels = pages.iter().map(|page| area([page.width, page.height])).sum();
        let stored = BTreeSet::from_iter(items.iter().map(|item| (item.texels, item.size)));
        AtlasUsage {
            name: pages[0].atlas.clone(),
            sprites: items.len(),
            pages: pages.len(),
            texels,
            wasted_texels: texels - stored.iter().map(|(_, size)| area(*size)).sum::<u64>(),
            trimmed_texels: items.iter().map(|item| area(item.frame) - area(item.size)).sum(),
            bytes: pages.iter().map(|page| page.bytes).sum(),
            gpu_bytes: pages.iter().map(|page| page.gpu_bytes).sum(),
        }
    };
    let (mut worlds, mut unplaced) = (
        Vec::new(),
        BTreeSet::from_iter(index.sprites.keys().filter(|_| !index.worlds.is_empty())),
    );
    for (name, entry) in &index.worlds {
        let world = shipped.world(&entry.file)?;
        for placed in world
            .frames()
            .map_err(|error| shipped.error(&entry.file, &error))?
            .into_keys()
            .map(str::to_owned)
        {
            let animation =
                index.animations.get(&placed).filter(|_| !index.sprites.contains_key(&placed));
            animation
                .iter()
                .flat_map(|animation| &animation.frames)
                .chain([&placed])
                .for_each(|id| _ = unplaced.remove(id));
        }
        worlds.push(WorldUsage {
            name: name.clone(),
            objects: entry.objects,
            bytes: world.file_size(),
        });
    }
    let sprite = |Item { id, atlas, size: [width, height], .. }: &Item| SpriteUsage {
        id: id.clone(),
        atlas: atlas.clone(),
        width: *width,
        height: *height,
    };
    let mut sprites: Vec<_> = report.inventory.iter().map(sprite).collect();
    sprites.sort_by_key(|sprite| Reverse(area([sprite.width, sprite.height])));
    let duplicate = |items: Vec<&Item>| Duplicates {
        copies: BTreeSet::from_iter(items.iter().map(|item| &item.atlas)).len(),
        ids: items.iter().map(|item| item.id.clone()).collect(),
    };
    let mut duplicates: Vec<_> =
        alike.into_values().filter(|items| items.len() > 1).map(duplicate).collect();
    duplicates.sort_by(|a, b| (b.copies, &a.ids).cmp(&(a.copies, &b.ids)));
    Ok(Usage {
        atlases: report
            .layout
            .chunk_by(|a, b| a.atlas == b.atlas)
            .zip(items_by_atlas)
            .map(atlas)
            .collect(),
        worlds,
        bytes: index
            .files()
            .chain([assetc_runtime::index::FILE_NAME])
            .map(|name| shipped.size(name))
            .sum::<Result<_, _>>()?,
        gpu_bytes: report.layout.iter().map(|page| page.gpu_bytes).sum(),
        sprites,
        meshes: meshes(index),
        duplicates,
        unplaced: unplaced.into_iter().cloned().collect(),
    })
}
