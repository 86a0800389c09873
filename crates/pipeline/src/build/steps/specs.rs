//! Which textures a page gets, and how they are stored.

use std::env::consts::{ARCH, OS};

use assetc_image::sprite::NORMAL;
use assetc_image::texture::{Codec, Format, MipChain, Plane, Spec};
use serde::{Deserialize, Serialize};

use super::page_groups::Member;
use crate::build::engine::context::{Context, Stop};
use crate::build::engine::memo::Step;
use crate::cache::Digest;
use crate::export::{Exporter, Mipmaps, WholeBlocks};
use crate::project::{Profile, Project, Storage};

/// Whether all the colour texels of an image are opaque.
#[derive(Serialize, Deserialize)]
struct Opacity {
    texels: Digest,
    size: [u32; 2],
}

impl Step for Opacity {
    const STAGE: &'static str = "opacity";
    const VERSION: u32 = 1;
    type Output = bool;
}

/// For the pages that an atlas's packed sprites share.
pub fn packed(project: &Project, storage: Storage, members: &[Member<'_>]) -> Spec {
    // The gaps between sprites are transparent, which JPEG cannot be.
    let storage = if storage.format == Format::Jpeg { storage.as_png() } else { storage };
    spec(project, storage, members, project.profile.mipmaps)
}

pub fn standalone(
    context: &Context<'_>,
    storage: Storage,
    member: Member<'_>,
) -> Result<Spec, Stop> {
    let profile = &context.project.profile;
    let size @ [width, height] = member.baked.size();
    let mipmaps = profile.mipmaps.min(width.max(height).ilog2());
    let is_refused = |exporter: &Exporter| {
        let unit = match exporter.whole_blocks {
            WholeBlocks::None => 1,
            WholeBlocks::First => storage.block(),
            WholeBlocks::All => storage.block() << mipmaps,
        };
        storage.block() > 1 && size.iter().any(|side| !side.is_multiple_of(unit))
    };
    let needs_png = match storage.format {
        Format::Jpeg => !is_opaque(context, member)?,
        _ => profile.exporters().any(is_refused),
    };
    let storage = if needs_png { storage.as_png() } else { storage };
    Ok(spec(context.project, storage, &[member], mipmaps))
}

fn is_opaque(context: &Context<'_>, member: Member<'_>) -> Result<bool, Stop> {
    let inputs = Opacity { texels: member.baked.texels, size: member.baked.size() };
    let work = || {
        let bytes = context.store.get(inputs.texels)?;
        let mut color =
            bytes.as_chunks::<4>().0.iter().take((inputs.size[0] * inputs.size[1]) as usize);
        Ok(color.all(|texel| texel[3] == u8::MAX))
    };
    context.memo_quietly(&member.sprite.id, &inputs, work)
}

fn spec(project: &Project, storage: Storage, members: &[Member<'_>], mipmaps: u32) -> Spec {
    let profile = &project.profile;
    let Storage { format, codec, quality, colors, zstd } = storage;
    let planes = planes(project, codec, members);
    Spec {
        format,
        codec,
        effort: profile.effort,
        quality,
        colors,
        zstd,
        premultiplied: profile.premultiplied,
        marks_srgb: !format.is_container()
            || profile.exporters().all(|exporter| (exporter.takes_srgb)(codec)),
        mipmaps,
        mip_chain: if mipmaps == 0 { MipChain::Short } else { mip_chain(profile, format) },
        material: (planes.len() > 1).then(|| project.material.clone()),
        planes,
        // Its encoder is C++, whose floating point depends on the compiler.
        platform: (codec == Codec::Basis).then(|| format!("{ARCH} {OS}")),
    }
}

fn mip_chain(profile: &Profile, format: Format) -> MipChain {
    if format.is_container() {
        return if profile.needs_full_chain() { MipChain::Full } else { MipChain::Short };
    }
    let any = |kind: Mipmaps| profile.exporters().any(|exporter| exporter.mipmaps == kind);
    let are_generated = any(Mipmaps::Generated) && !any(Mipmaps::Files);
    if profile.mipmap_files.unwrap_or(!are_generated) {
        MipChain::Short
    } else {
        MipChain::Generated
    }
}

fn planes(project: &Project, codec: Codec, members: &[Member<'_>]) -> Vec<Plane> {
    let profile = &project.profile;
    let recipes = || members.iter().map(|member| &member.sprite.style.recipe);
    let has_layer = |layer: &str| recipes().any(|recipe| recipe.layers.contains_key(layer));
    let mut planes = vec![Plane::Color];
    if codec != Codec::None && !profile.lossless_material {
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

    let mut normal_planes =
        Vec::from_iter(profile.exporters().filter_map(|exporter| exporter.normals));
    if profile.normal_pages {
        normal_planes.push(&Plane::Normal);
    }
    for plane in normal_planes {
        // Every page gets one if any does, which Phaser needs.
        if !planes.contains(plane) && project.catalogue.has_normals() {
            planes.push(plane.clone());
        }
    }
    planes
}
