//! What a build's results are called, and the index that names them.

pub(super) mod budget;
pub(super) mod content;
mod lines;
pub mod lock;
pub mod publish;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use assetc_image::atlas::Place;
use assetc_image::texture::Plane;
use assetc_runtime::index;
use assetc_runtime::index::{Borders, Index};
use assetc_runtime::world::Rect;

use self::content::Content;
use self::lines::to_lines;
use crate::build::engine::memo::Done;
use crate::build::steps::atlases::Atlas;
use crate::build::steps::meshes::Meshes;
use crate::build::steps::pages::{Page, Textures};
use crate::build::steps::sprites::BakedSprite;
use crate::build::steps::worlds::Built;
use crate::cache::Digest;
use crate::disk;
use crate::export::shaders::LANGUAGES;
use crate::export::{Wishes, sidecars};
use crate::project::{FileNames, Filter, Project, Sprite};

pub struct Output<'a> {
    pub files: BTreeMap<String, File<'a>>,
    index: Index,
    /// Made when it is first asked for, so that pages can be on their way to disk meanwhile.
    index_file: OnceLock<File<'a>>,
}

pub enum File<'a> {
    Cached(&'a Content),
    /// The index or an export: quick to make, and loaded by its name, which therefore has no hash.
    Fresh(Vec<u8>, Digest),
}

impl File<'_> {
    fn fresh(bytes: Vec<u8>) -> Self {
        let digest = Digest::of(&bytes);
        Self::Fresh(bytes, digest)
    }

    pub fn digest(&self) -> Digest {
        match self {
            Self::Cached(content) => content.digest,
            Self::Fresh(_, digest) => *digest,
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Cached(content) => content.size,
            Self::Fresh(bytes, _) => bytes.len() as u64,
        }
    }
}

impl<'a> Output<'a> {
    pub fn new(
        project: &Project,
        atlases: &'a [Atlas<'_>],
        meshes: Meshes<'_>,
        shaders: &'a [Content],
        worlds: impl Iterator<Item = (&'a str, &'a Built)>,
    ) -> Self {
        let (mut files, profile) = (BTreeMap::new(), &project.profile);
        let mut add = |stem: String, extension: &str, content: &'a Content| {
            let name = match project.settings.file_names {
                FileNames::Hashed => format!("{stem}.{:.16}.{extension}", content.digest),
                FileNames::Fixed => format!("{stem}.{extension}"),
            };
            files.insert(name.clone(), File::Cached(content));
            name
        };
        let mut index = Index::default();
        index.format = index::FORMAT;
        index.scale = profile.scale;
        index.premultiplied = profile.premultiplied;
        index.codec = profile.codec.name().map(str::to_owned);
        index.mipmaps = profile.mipmaps;
        index.material = project.material.clone();
        index.animations = project.catalogue.animations.clone();
        for atlas in atlases {
            index.atlases.entry(atlas.name.to_owned()).or_default().pages = pages(atlas, &mut add);
        }
        let sprites = atlases.iter().flat_map(|atlas| &atlas.sprites);
        index.sprites = sprites
            .map(|(sprite, tile, place)| (sprite.id.clone(), entry(sprite, tile, place)))
            .collect();
        for (id, mesh) in meshes {
            index.sprites.entry(id.to_owned()).and_modify(|sprite| sprite.mesh = Some(mesh));
        }
        for (language, content) in LANGUAGES.iter().zip(shaders) {
            index.shaders.insert(
                language.name.to_owned(),
                add("material".to_owned(), language.extension, content),
            );
        }
        for (name, Built { content, objects }) in worlds {
            let world = index.worlds.entry(name.to_owned()).or_default();
            world.file = add(file_stem(name), "world", content);
            world.objects = *objects as u64;
        }
        // A check makes no pages, and so has no sprites for the animations to name.
        let is_whole = index.sprites.len() == project.catalogue.sprites.len();
        let wishes = Wishes {
            nearest: profile.filter == Filter::Nearest,
            java_package: &project.settings.java_package,
        };
        for exporter in profile.exports.iter().filter(|_| is_whole).map(|export| export.exporter())
        {
            // Most engines know only one rate for an animation.
            let even = index
                .animations
                .iter()
                .map(|(name, animation)| (name.clone(), animation.with_constant_rate()))
                .collect();
            let exact = std::mem::replace(&mut index.animations, even);
            let written = (exporter.write)(&index, &wishes);
            index.animations = exact;
            index.exports.insert(
                exporter.key.to_owned(),
                written.iter().map(|(name, _)| name.clone()).collect(),
            );
            files.extend(
                written.into_iter().map(|(name, text)| (name, File::fresh(text.into_bytes()))),
            );
        }
        for (name, sidecar) in sidecars::of(&index) {
            index.exports.entry(sidecar.export.to_owned()).or_default().push(name.clone());
            files.insert(name, File::fresh(sidecar.text.into_bytes()));
        }
        Self { files, index, index_file: OnceLock::new() }
    }

    /// Takes in what Godot has added to the sidecars in `out`, so that publishing loses none of it.
    pub fn merge_sidecars(&mut self, out: &Path) {
        for (name, sidecar) in sidecars::of(&self.index) {
            if let Ok(Ok(found)) = disk::read(&out.join(&name)).map(String::from_utf8) {
                self.files.insert(name, File::fresh(sidecar.merge(&found).into_bytes()));
            }
        }
    }

    pub fn index(&self) -> &File<'a> {
        self.index_file.get_or_init(|| File::fresh(to_lines(&self.index, 2)))
    }
}

/// `add` is given each file's stem and extension, and returns its name.
fn pages<'a>(
    atlas: &'a Atlas<'_>,
    add: &mut impl FnMut(String, &str, &'a Content) -> String,
) -> Vec<index::Page> {
    let page = |(number, ((page, _), textures)): (usize, (&(Page, _), &'a Done<Textures>))| {
        let level = |level: u32| {
            let mut entry = index::Page::default();
            entry.width = page.canvas.width >> level;
            entry.height = page.height >> level;
            entry
        };
        let mut levels = Vec::new();
        for ((plane, number_of_level), content) in atlas.spec.files().zip(&textures.output) {
            levels.extend((levels.len() as u32..=number_of_level).map(level));
            let what = match plane {
                Plane::Color => String::new(),
                Plane::Material => ".material".to_owned(),
                Plane::Normal => ".normal".to_owned(),
                Plane::NormalYDown => ".normal-y-down".to_owned(),
                Plane::Field(field) => format!(".field-{}", file_stem(&field.name)),
            };
            let smaller =
                if number_of_level > 0 { format!(".mip{number_of_level}") } else { String::new() };
            let name = add(
                format!("{}-{number}{what}{smaller}", file_stem(atlas.name)),
                atlas.spec.format.extension(),
                content,
            );
            let entry = &mut levels[number_of_level as usize];
            match plane {
                Plane::Color => entry.color = name,
                Plane::Material => entry.material = Some(name),
                Plane::Normal => entry.normal = Some(name),
                Plane::NormalYDown => entry.normal_y_down = Some(name),
                Plane::Field(field) => _ = entry.fields.insert(field.name.clone(), name),
            }
        }
        let mut first = levels.remove(0);
        first.mipmaps = levels;
        first
    };
    atlas.pages.iter().zip(&atlas.textures).enumerate().map(page).collect()
}

fn entry(
    sprite: &Sprite,
    BakedSprite { outline, .. }: &BakedSprite,
    &Place { page, x, y, rotated }: &Place,
) -> index::Sprite {
    let (style, frame, unscaled) =
        (&sprite.style, [outline.frame_width, outline.frame_height], outline.unscaled);
    let scaled = |axis: usize, widths| scaled_borders(widths, unscaled[axis], frame[axis]);
    let borders = style.borders.as_ref().map(|(Borders { left, top, right, bottom }, _)| {
        let ([left, right], [top, bottom]) =
            (scaled(0, [*left, *right]), scaled(1, [*top, *bottom]));
        Borders { left, top, right, bottom }
    });
    let texels_per_pixel = [0, 1].map(|axis| {
        let used = f64::from(frame[axis]) * style.recipe.share_of_side(unscaled[axis] as usize);
        used / f64::from(unscaled[axis]) / style.recipe.supersample as f64
    });
    let in_texels = |(name, area): &(String, [i64; 4])| {
        let [x, y, width, height] = [0, 1, 2, 3].map(|n| area[n] as f64 * texels_per_pixel[n % 2]);
        (name.clone(), index::FrameBox { x, y, width, height })
    };
    let mut entry = index::Sprite::default();
    entry.atlas = style.atlas.clone();
    entry.page = page;
    entry.x = x;
    entry.y = y;
    entry.width = outline.width;
    entry.height = outline.height;
    entry.rotated = rotated;
    entry.trim_x = outline.x;
    entry.trim_y = outline.y;
    entry.frame_width = frame[0];
    entry.frame_height = frame[1];
    entry.pivot =
        [0, 1].map(|axis| style.pivot[axis] * style.recipe.share_of_side(unscaled[axis] as usize));
    entry.borders = borders;
    entry.boxes = style.boxes.iter().map(in_texels).collect();
    if style.recipe.scale != 1.0 {
        entry.world_frame = Some(Rect::frame(unscaled, style.pivot).edges());
    }
    entry
}

/// Borders keep a texel each however small they get, as far as that leaves one for the centre.
fn scaled_borders(widths: [u32; 2], from: u32, to: u32) -> [u32; 2] {
    let scale = |width: u32| (f64::from(width) * f64::from(to) / f64::from(from)).round() as u32;
    let (mut scaled, centre) =
        (widths.map(|width| scale(width).max(width.min(1))), (from - widths[0] - widths[1]).min(1));
    while scaled[0] + scaled[1] + centre > to {
        scaled[usize::from(scaled[1] >= scaled[0])] -= 1;
    }
    scaled
}

/// A user's name as part of a file name that is safe, and its own, on every system and in a URL.
pub fn file_stem(name: &str) -> String {
    let is_plain = |c: &char| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-');
    let plain: String = name
        .chars()
        .map(|c| Some(c.to_ascii_lowercase()).filter(is_plain).unwrap_or('_'))
        .take(64)
        .collect();
    let device = plain.strip_suffix(|c: char| c.is_ascii_digit());
    let is_reserved = matches!(&*plain, "" | "con" | "prn" | "aux" | "nul")
        || matches!(device, Some("com" | "lpt"));
    match plain == name && !is_reserved && !name.starts_with('-') {
        true => plain,
        false => format!("{}~{:.8}", plain.trim_start_matches('-'), Digest::of(name.as_bytes())),
    }
}
