//! Godot 3 and 4: a `SpriteFrames` of the sprites, with one frame each, and another of the animations.
//! There is a pair for every page, and one for each atlas and world.

use std::collections::{BTreeMap, BTreeSet};

use assetc_image::texture::{Codec, Format, Plane};
use assetc_runtime::index::{Animation, Index, Sprite};

use super::sheets::Sheets;
use super::{Exporter, File, Mipmaps, Names, WholeBlocks, quoted};

/// Godot 3 takes an animation with this after its name as the normal map of the one without.
const NORMAL_SUFFIX: &str = "_normal";

/// An animation that would repeat for longer, which is hours at usual rates, loops instead.
const MAX_REPEATED_FRAMES: usize = 100_000;

pub const THREE: Exporter = Exporter {
    key: "godot3",
    title: "Godot 3",
    takes: |format, _| !format.is_container(),
    mipmaps: Mipmaps::Generated,
    no_rotation: Some("has no rotation in an AtlasTexture"),
    no_premultiplied: |_| Some("blends straight alpha unless each node has a material"),
    normals: Some(&Plane::NormalYDown),
    check_names,
    write: |input| write(input.index, Version::Three),
    ..Exporter::DEFAULT
};

pub const FOUR: Exporter = Exporter {
    key: "godot4",
    title: "Godot 4",
    takes: |format, codec| format != Format::Ktx2 || codec != Codec::None,
    format_hint: "set a `codec`, or `format = \"png\"`",
    // Godot 4.6 takes ASTC for HDR unless it is marked.
    takes_srgb: |codec| codec == Codec::Astc,
    whole_blocks: WholeBlocks::First,
    needs_full_chain: true,
    normals: Some(&Plane::Normal),
    check_names: |_| Vec::new(),
    write: |input| write(input.index, Version::Four),
    ..THREE
};

#[derive(Clone, Copy, PartialEq)]
enum Version {
    Three,
    Four,
}

fn check_names(names: &Names<'_>) -> Vec<String> {
    let mut errors = Vec::new();
    if !names.has_normals {
        return errors;
    }
    for list in [&names.sprites, &names.animations] {
        for name in list {
            if let Some(other) = name.strip_suffix(NORMAL_SUFFIX)
                && list.binary_search(&other).is_ok()
            {
                errors.push(format!("would take `{name}` for the normal map of `{other}`"));
            }
        }
    }
    errors
}

/// One animation of a `SpriteFrames`.
struct Clip<'a> {
    name: &'a str,
    fps: f64,
    frames: Vec<&'a str>,
    repeat: Option<u32>,
}

impl Clip<'_> {
    /// How many times its frames are listed, if it stops. Godot either loops or plays once.
    fn plays(&self) -> Option<usize> {
        let plays = self.repeat? as usize;
        let fits = plays == 1 || plays.saturating_mul(self.frames.len()) <= MAX_REPEATED_FRAMES;
        fits.then_some(plays)
    }
}

fn write(index: &Index, version: Version) -> Vec<File> {
    let key = if version == Version::Three { THREE.key } else { FOUR.key };
    let sheets = Sheets::new(index);
    let mut files = Vec::new();
    for bundle in sheets.bundles() {
        let mut sprites = Vec::new();
        for (id, _) in sheets.sprites(&bundle) {
            sprites.push(Clip { name: id, fps: 1.0, frames: vec![id], repeat: None });
        }
        let mut animations = Vec::new();
        for (name, Animation { frames, fps, repeat, .. }) in sheets.animations(&bundle) {
            let frames = frames.iter().map(String::as_str).collect();
            animations.push(Clip { name, fps: *fps, frames, repeat: *repeat });
        }
        for (kind, clips) in [("sprites", sprites), ("animations", animations)] {
            let name = bundle.file_name(&format!("{key}-{kind}"), "tres");
            files.push(File::text(name, resource(index, &sheets, &clips, version)));
        }
    }
    files
}

/// Numbers a file's resources as they are added.
struct Resources {
    version: Version,
    external: Vec<String>,
    inner: Vec<String>,
}

impl Resources {
    fn id(&self, number: usize) -> String {
        if self.version == Version::Three { number.to_string() } else { format!("\"{number}\"") }
    }

    /// Paths are relative to the resource, so the output may be anywhere in a project.
    fn picture(&mut self, file: &str) -> String {
        let id = self.id(self.external.len() + 1);
        let kind = if self.version == Version::Three { "Texture" } else { "Texture2D" };
        self.external
            .push(format!("[ext_resource type=\"{kind}\" path={} id={id}]\n", quoted(file)));
        format!("ExtResource({id})")
    }

    fn add(&mut self, kind: &str, properties: &str) -> String {
        let id = self.id(self.inner.len() + 1);
        self.inner.push(format!("\n[sub_resource type=\"{kind}\" id={id}]\n{properties}\n"));
        format!("SubResource({id})")
    }
}

fn resource(index: &Index, sheets: &Sheets<'_>, clips: &[Clip<'_>], version: Version) -> String {
    let mut resources = Resources { version, external: Vec::new(), inner: Vec::new() };
    let used: BTreeSet<_> =
        clips.iter().flat_map(|clip| &clip.frames).map(|id| sheets.number_of_id(id)).collect();
    // For each page, what its sprites are cut from, and in Godot 3 what their normals are cut from.
    let mut pages = BTreeMap::new();
    for number in used {
        let page = sheets.list[number].page;
        let color = resources.picture(&page.color);
        let textures = match (version, &page.normal, &page.normal_y_down) {
            (Version::Three, _, Some(normal)) => vec![color, resources.picture(normal)],
            (Version::Four, Some(normal), _) => {
                let properties = format!(
                    "diffuse_texture = {color}\nnormal_texture = {}",
                    resources.picture(normal)
                );
                vec![resources.add("CanvasTexture", &properties)]
            }
            _ => vec![color],
        };
        pages.insert(number, textures);
    }
    let mut entries = Vec::new();
    for clip in clips {
        let &Clip { name, fps, frames: ref ids, .. } = clip;
        let loops = clip.plays().is_none();
        for (plane, suffix) in ["", NORMAL_SUFFIX].into_iter().enumerate() {
            let frame = |&id: &&str| {
                let sprite = &index.sprites[id];
                let texture = resources.add(
                    "AtlasTexture",
                    &atlas_texture(sprite, pages[&sheets.number_of(sprite)].get(plane)?, version),
                );
                Some(if version == Version::Three {
                    texture
                } else {
                    format!("{{\"duration\": 1.0, \"texture\": {texture}}}")
                })
            };
            let Some(frames) = ids.iter().map(frame).collect::<Option<Vec<_>>>() else { continue };
            let frames = vec![frames.join(", "); clip.plays().unwrap_or(1)].join(", ");
            let name = quoted(&format!("{name}{suffix}"));
            let mark = if version == Version::Three { "" } else { "&" };
            entries.push(format!("{{\"frames\": [{frames}], \"loop\": {loops}, \"name\": {mark}{name}, \"speed\": {fps:?}}}"));
        }
    }
    // It must be set after the animations, since it runs at once.
    let script = pages.values().any(|textures| textures.len() > 1).then(|| {
        let source = format!("script/source = {}", quoted(include_str!("godot3.gd")));
        format!("script = {}\n", resources.add("GDScript", &source))
    });
    let Resources { external, inner, .. } = resources;
    format!(
        "[gd_resource type=\"SpriteFrames\" load_steps={} format={}]\n\n{}{}\n[resource]\nanimations = [{}]\n{}",
        external.len() + inner.len() + 1,
        if version == Version::Three { 2 } else { 3 },
        external.concat(),
        inner.concat(),
        entries.join(",\n"),
        script.unwrap_or_default()
    )
}

/// Godot has no pivots, and draws a texture about its centre. So the margin puts the pivot there.
fn atlas_texture(sprite: &Sprite, page: &str, version: Version) -> String {
    // Godot 3's `AnimatedSprite` halves a size in whole numbers, so there it must be even.
    let step = if version == Version::Three { 2.0 } else { 1.0 };
    let along = |frame: u32, pivot: f64, trim: u32, size: u32| {
        let before = pivot * f64::from(frame);
        let after = (1.0 - pivot) * f64::from(frame);
        let whole = (2.0 * before.max(after) / step - 1e-6).ceil() * step;
        (
            ((whole / 2.0 - before + f64::from(trim)) * 1e4).round() / 1e4 + 0.0,
            whole - f64::from(size),
        )
    };
    let &Sprite { x, y, width, height, .. } = sprite;
    let (left, wider) = along(sprite.frame_width, sprite.pivot[0], sprite.trim_x, width);
    let (top, taller) = along(sprite.frame_height, sprite.pivot[1], sprite.trim_y, height);
    format!(
        "atlas = {page}\nregion = Rect2({x}, {y}, {width}, {height})\nmargin = Rect2({left}, {top}, {wider}, {taller})"
    )
}
