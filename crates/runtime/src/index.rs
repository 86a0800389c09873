//! `index.json`: what a build made, and where each sprite is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};

use crate::material::Material;
use crate::world::Rect;

/// The index's name in the output folder.
pub const FILE_NAME: &str = "index.json";
/// The version of the index that this library writes.
pub const FORMAT: u32 = 1;

/// What a build made. It names every other file of the output, relative to itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Index {
    /// The version of this format.
    pub format: u32,
    /// Texels for each world unit.
    pub scale: f64,
    /// Whether the colour pages are multiplied by their alpha.
    pub premultiplied: bool,
    /// The lossy block compression of the pages, if they have any: `bc7`, `etc2` or `astc`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub codec: Option<String>,
    /// How many smaller levels each texture has, each half the size of the one before.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub mipmaps: u32,
    /// The fields of a material texel.
    pub material: Material,
    /// Atlases by name.
    pub atlases: BTreeMap<String, Atlas>,
    /// Sprites by id.
    pub sprites: BTreeMap<String, Sprite>,
    /// Animations by name.
    pub animations: BTreeMap<String, Animation>,
    /// Worlds by name.
    pub worlds: BTreeMap<String, WorldFile>,
    /// Files of functions that decode the material, by language: `glsl`, `wgsl`, `hlsl` and `godot`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub shaders: BTreeMap<String, String>,
    /// The files of each export, by its name. The first is the one to load.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub exports: BTreeMap<String, Vec<String>>,
}

/// A group of sprites that share pages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Atlas {
    /// The pages, in the order that sprites count them.
    pub pages: Vec<Page>,
}

/// A colour texture, and any others of the same size and layout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Page {
    /// The width in texels.
    pub width: u32,
    /// The height in texels.
    pub height: u32,
    /// The colour file.
    pub color: String,
    /// The material file. Absent when the atlas's sprites give only colour, or a codec splits it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub material: Option<String>,
    /// An ordinary normal map, with green up. Under a codec it has only red and green.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub normal: Option<String>,
    /// An ordinary normal map with green down, for Godot 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub normal_y_down: Option<String>,
    /// Under a codec, a file for each field that the atlas's sprites give, with its value in red.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, String>,
    /// The smaller levels, where the format needs files of their own for them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mipmaps: Vec<Page>,
}

impl Page {
    /// The files of its first level, colour first.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let others = [&self.material, &self.normal, &self.normal_y_down].into_iter().flatten();
        [&self.color].into_iter().chain(others).chain(self.fields.values()).map(String::as_str)
    }
}

/// Where a sprite is stored, and how to draw it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Sprite {
    /// The name of its atlas.
    pub atlas: String,
    /// Its page in that atlas, from 0.
    pub page: u32,
    /// The trimmed picture's left edge on the page.
    pub x: u32,
    /// The trimmed picture's top edge on the page.
    pub y: u32,
    /// The trimmed picture's width, upright.
    pub width: u32,
    /// The trimmed picture's height, upright.
    pub height: u32,
    /// Whether it is stored turned a quarter clockwise. Its normals stay those of the upright picture.
    pub rotated: bool,
    /// The trimmed picture's left edge within the frame.
    pub trim_x: u32,
    /// The trimmed picture's top edge within the frame.
    pub trim_y: u32,
    /// The width before trimming.
    pub frame_width: u32,
    /// The height before trimming.
    pub frame_height: u32,
    /// The point that is drawn at an object's position, as a fraction of the frame from its top left.
    pub pivot: [f64; 2],
    /// Nine-slice borders, if it has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub borders: Option<Borders>,
    /// Named rectangles, such as hitboxes: an Aseprite file's slices, or a nine-patch's `content`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub boxes: BTreeMap<String, FrameBox>,
    /// A polygon to draw in place of its rectangle, if the manifest asks for one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mesh: Option<Mesh>,
    /// At a scale other than 1: the frame in world units, relative to the pivot and with y down, as
    /// its least x and y and then its greatest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub world_frame: Option<[f64; 4]>,
}

/// The widths, in texels, of the edges that a nine-slice sprite does not stretch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Borders {
    /// From the frame's left edge.
    pub left: u32,
    /// From the frame's top edge.
    pub top: u32,
    /// From the frame's right edge.
    pub right: u32,
    /// From the frame's bottom edge.
    pub bottom: u32,
}

/// A rectangle in texels, from the top left of a sprite's untrimmed frame. It may reach outside that.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FrameBox {
    /// The left edge.
    #[serde(serialize_with = "whole_if_possible")]
    pub x: f64,
    /// The top edge.
    #[serde(serialize_with = "whole_if_possible")]
    pub y: f64,
    /// The width.
    #[serde(serialize_with = "whole_if_possible")]
    pub width: f64,
    /// The height.
    #[serde(serialize_with = "whole_if_possible")]
    pub height: f64,
}

/// A polygon within the trimmed picture that covers all that shows of it. A blank sprite's is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Mesh {
    /// Its corners, clockwise on screen: x and y in texels from the upright trimmed picture's top left.
    pub vertices: Vec<[u32; 2]>,
    /// Three places in `vertices` for each triangle, clockwise on screen.
    pub triangles: Vec<[u16; 3]>,
}

impl Mesh {
    /// How many texels it covers.
    pub fn area(&self) -> f64 {
        let corners = self.vertices.iter().map(|vertex| vertex.map(f64::from));
        let edges = corners.clone().zip(corners.cycle().skip(1));
        edges.fold(0.0, |sum, (a, b)| sum + (a[0] * b[1] - a[1] * b[0]) / 2.0)
    }
}

/// Sprites that are shown one after another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Animation {
    /// Sprite ids, in order.
    pub frames: Vec<String>,
    /// Frames a second.
    #[serde(serialize_with = "whole_if_possible")]
    pub fps: f64,
    /// How long each frame is shown, in milliseconds. Empty if all are alike; else `fps` is their mean rate.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub durations: Vec<u32>,
    /// How many times the frames play before the animation stops on its last. Absent if it loops for ever.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<u32>,
}

impl Animation {
    /// The same animation at one rate, with its longer frames repeated. No frame is off by more than
    /// 2% or 5 ms.
    pub fn with_constant_rate(&self) -> Self {
        let most_repeats = (1_000_000 / self.frames.len().max(1000)).max(1) as f64;
        let durations = || self.durations.iter().map(|&duration| f64::from(duration.max(1)));
        let Some(shortest) = durations().reduce(f64::min) else { return self.clone() };
        let fits = |&tick: &f64| {
            durations()
                .all(|time| (time - tick * (time / tick).round()).abs() <= (0.02 * time).min(5.0))
        };
        let mut ticks = (1..)
            .map(|parts| shortest / f64::from(parts))
            .take_while(|&tick| tick >= shortest.min(10.0));
        let tick = ticks.find(fits).unwrap_or(shortest.min(10.0));
        let repeated = |(id, time): (&String, f64)| {
            vec![id.clone(); (time / tick).round().min(most_repeats) as usize]
        };
        Self {
            frames: self.frames.iter().zip(durations()).flat_map(repeated).collect(),
            fps: 1000.0 / tick,
            durations: Vec::new(),
            repeat: self.repeat,
        }
    }
}

/// A built world.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct WorldFile {
    /// The world file.
    pub file: String,
    /// How many objects it holds.
    pub objects: u64,
}

/// Why an index could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read.
    #[error("cannot read {}: {}", .0.display(), .1)]
    Io(PathBuf, #[source] std::io::Error),
    /// The text is not an index.
    #[error("not an assetc index: {0}")]
    Malformed(#[from] serde_json::Error),
    /// A later version of assetc wrote it.
    #[error("the index has format {0}, and this version of assetc reads only {FORMAT}")]
    Newer(u32),
}

impl Index {
    /// Reads the index of the output in `folder`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let path = folder.as_ref().join(FILE_NAME);
        Self::from_json(&std::fs::read(&path).map_err(|error| Error::Io(path, error))?)
    }

    /// Reads the text of an index.
    pub fn from_json(json: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        match serde_json::from_slice::<Self>(json) {
            Ok(index) if index.format <= FORMAT => Ok(index),
            Ok(index) => Err(Error::Newer(index.format)),
            Err(error) => match serde_json::from_slice(json) {
                Ok(Version { format }) if format > FORMAT => Err(Error::Newer(format)),
                _ => Err(error.into()),
            },
        }
    }

    /// The frame of a sprite, or the box around those of an animation, in world units. It is
    /// relative to the pivot, with y down.
    pub fn frame(&self, name: &str) -> Option<Rect> {
        let of_sprite = |id: &str| {
            let sprite = self.sprites.get(id)?;
            let in_texels = || Rect::frame([sprite.frame_width, sprite.frame_height], sprite.pivot);
            Some(sprite.world_frame.map_or_else(in_texels, Rect::from_edges))
        };
        let frames = || Some(self.animations.get(name)?.frames.iter());
        of_sprite(name).or_else(|| frames()?.filter_map(|id| of_sprite(id)).reduce(Rect::union))
    }

    /// Every file that the index names.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let pages = self.atlases.values().flat_map(|atlas| &atlas.pages);
        let textures =
            pages.flat_map(|page| [page].into_iter().chain(&page.mipmaps)).flat_map(Page::files);
        let worlds = self.worlds.values().map(|world| &world.file);
        let others = worlds.chain(self.shaders.values()).chain(self.exports.values().flatten());
        textures.chain(others.map(String::as_str))
    }
}

/// The JSON Schema of `index.json`.
#[cfg(feature = "schema")]
pub fn schema() -> serde_json::Value {
    let settings = schemars::generate::SchemaSettings::draft07().for_serialize();
    settings.into_generator().into_root_schema_for::<Index>().to_value()
}

fn whole_if_possible<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    match f64::from(*number as i32) == *number {
        true => serializer.serialize_i32(*number as i32),
        false => serializer.serialize_f64(*number),
    }
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}
