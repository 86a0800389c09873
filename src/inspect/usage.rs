//! What takes up the space in a build.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use assetc_pipeline::build::output::lock::Item;
use assetc_pipeline::build::{PageSummary, Report};
use assetc_pipeline::worst_view;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::draw::scan::pages_by_name;
use assetc_runtime::index::{Index, Page};
use serde::Serialize;

use super::output::BuildOutput;

#[derive(Serialize)]
pub struct Usage {
    pub atlases: Vec<AtlasUsage>,
    pub worlds: Vec<WorldUsage>,
    /// The copied files, largest first.
    pub files: Vec<FileUsage>,
    /// The size of all the output's files.
    pub bytes: u64,
    /// The size of all its textures on a GPU.
    pub gpu_bytes: u64,
    /// Sorted by area, largest first.
    pub sprites: Vec<SpriteUsage>,
    /// Sorted by the area that they save, most first.
    pub meshes: Vec<MeshUsage>,
    pub duplicates: Vec<Duplicates>,
    /// Sprites that no world places, as objects, frames or tiles. Empty if there are no worlds.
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
    pub cells: u64,
    pub bytes: u64,
    /// All that the world shows.
    pub needs: PageUsage,
    /// The view whose pages take most on a GPU, unless the world shows nothing.
    pub worst_view: Option<ViewUsage>,
}

#[derive(Serialize)]
pub struct ViewUsage {
    /// Its minimum x and y, and its maximum x and y.
    #[serde(rename = "box")]
    pub edges: [f64; 4],
    #[serde(flatten)]
    pub needs: PageUsage,
}

#[derive(Serialize)]
pub struct PageUsage {
    /// Each is named `atlas/number`.
    pub pages: Vec<String>,
    pub bytes: u64,
    pub gpu_bytes: u64,
}

#[derive(Serialize)]
pub struct FileUsage {
    pub id: String,
    pub bytes: u64,
}

#[derive(Serialize)]
pub struct SpriteUsage {
    pub id: String,
    pub atlas: String,
    pub width: u32,
    pub height: u32,
}

/// The area that is drawn for a sprite as a rectangle, and as its mesh.
#[derive(Serialize)]
pub struct MeshUsage {
    pub id: String,
    pub vertices: usize,
    pub quad_texels: u64,
    pub mesh_texels: f64,
}

/// Sprites with the same texels. Those that share pages are stored once.
#[derive(Serialize)]
pub struct Duplicates {
    pub ids: Vec<String>,
    pub copies: usize,
}

fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

fn meshes(index: &Index) -> Vec<MeshUsage> {
    let mut meshes = Vec::new();
    for (id, sprite) in &index.sprites {
        if let Some(mesh) = &sprite.mesh {
            meshes.push(MeshUsage {
                id: id.clone(),
                vertices: mesh.vertices.len(),
                quad_texels: area([sprite.width, sprite.height]),
                mesh_texels: mesh.area(),
            });
        }
    }
    let saved = |mesh: &MeshUsage| mesh.quad_texels as f64 - mesh.mesh_texels;
    meshes.sort_by(|a, b| saved(b).total_cmp(&saved(a)));
    meshes
}

/// Measures a build. The report must have an inventory.
pub fn usage(
    report: &Report,
    output: &BuildOutput,
    view_size: [u32; 2],
) -> Result<Usage, Diagnostic> {
    let index = &output.index;
    let pages = Vec::from_iter(index.page_names().zip(index.pages()));
    let gpu_costs = Vec::from_iter(index.pages().map(|page| page.gpu_bytes));
    let pages_by_name = pages_by_name(index);
    let mut worlds = Vec::new();
    let mut unplaced = BTreeSet::new();
    if !index.worlds.is_empty() {
        unplaced.extend(index.sprites.keys().map(String::as_str));
    }
    for (name, entry) in &index.worlds {
        let world = output.world(&entry.file)?;
        let frames = world.frames().map_err(|error| output.error(&entry.file, &error))?;
        let table = world.level_table().map_err(|error| output.error(&entry.file, &error))?;
        for placed in frames.into_keys().chain(table.sprites()) {
            if index.sprites.contains_key(placed) {
                unplaced.remove(placed);
            } else if let Some(animation) = index.animations.get(placed) {
                for id in &animation.frames {
                    unplaced.remove(id.as_str());
                }
            }
        }
        let worst = worst_view::find(&world, &pages_by_name, &gpu_costs, view_size, 0)
            .map_err(|error| output.error(&entry.file, &error))?;
        worlds.push(WorldUsage {
            name: name.clone(),
            objects: entry.objects,
            cells: entry.cells,
            bytes: world.file_size(),
            needs: page_usage(&index.world_pages(name).unwrap_or_default(), &pages),
            worst_view: worst.map(|worst| ViewUsage {
                edges: worst.view.edges(),
                needs: page_usage(&worst.pages, &pages),
            }),
        });
    }
    let mut files = Vec::new();
    for (id, name) in &index.files {
        files.push(FileUsage { id: id.clone(), bytes: output.size(name)? });
    }
    files.sort_by_key(|file| Reverse(file.bytes));

    let mut bytes = 0;
    for name in index.files().chain([assetc_runtime::index::FILE_NAME]) {
        bytes += output.size(name)?;
    }
    let pages_by_atlas = report.layout.chunk_by(|a, b| a.atlas == b.atlas);
    let items_by_atlas = report.inventory.chunk_by(|a, b| a.atlas == b.atlas);
    Ok(Usage {
        atlases: pages_by_atlas
            .zip(items_by_atlas)
            .map(|(pages, items)| atlas(pages, items))
            .collect(),
        worlds,
        files,
        bytes,
        gpu_bytes: report.layout.iter().map(|page| page.gpu_bytes).sum(),
        sprites: sprites(&report.inventory),
        meshes: meshes(index),
        duplicates: duplicates(&report.inventory),
        unplaced: unplaced.into_iter().map(str::to_owned).collect(),
    })
}

fn page_usage(numbers: &[u32], all: &[((&str, u32), &Page)]) -> PageUsage {
    let mut usage = PageUsage { pages: Vec::new(), bytes: 0, gpu_bytes: 0 };
    for &number in numbers {
        let ((atlas, number), page) = all[number as usize];
        usage.pages.push(format!("{atlas}/{number}"));
        usage.bytes += page.bytes;
        usage.gpu_bytes += page.gpu_bytes;
    }
    usage
}

/// Where an item's texels are stored.
fn location(item: &Item) -> (&str, [u32; 3]) {
    (&item.atlas, [item.place.page, item.place.x, item.place.y])
}

fn atlas(pages: &[PageSummary], items: &[Item]) -> AtlasUsage {
    let texels = pages.iter().map(|page| area([page.width, page.height])).sum();
    let stored = BTreeSet::from_iter(items.iter().map(|item| (location(item), item.size)));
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
}

fn sprites(items: &[Item]) -> Vec<SpriteUsage> {
    let mut sprites = Vec::new();
    for item in items {
        let [width, height] = item.size;
        sprites.push(SpriteUsage { id: item.id.clone(), atlas: item.atlas.clone(), width, height });
    }
    sprites.sort_by_key(|sprite| Reverse(area([sprite.width, sprite.height])));
    sprites
}

fn duplicates(items: &[Item]) -> Vec<Duplicates> {
    let mut by_content = BTreeMap::<_, Vec<&Item>>::new();
    for item in items {
        by_content.entry((item.texels, item.size)).or_default().push(item);
    }
    let mut duplicates = Vec::new();
    for group in by_content.values().filter(|group| group.len() > 1) {
        duplicates.push(Duplicates {
            ids: group.iter().map(|item| item.id.clone()).collect(),
            copies: BTreeSet::from_iter(group.iter().map(|item| location(item))).len(),
        });
    }
    duplicates.sort_by(|a, b| (b.copies, &a.ids).cmp(&(a.copies, &b.ids)));
    duplicates
}
