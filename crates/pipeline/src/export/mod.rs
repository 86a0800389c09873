//! Files that other programs read. Each export is a function of the index.
//!
//! To add one, write a module with an [`Exporter`], and give it a variant of [`Export`].

mod godot;
mod ids;
mod java;
mod libgdx;
mod love;
mod phaser;
mod pixi;
mod rust;
pub mod shaders;
mod sheets;
pub mod sidecars;
mod typescript;

use assetc_image::texture::{Codec, Format, Plane};
use assetc_runtime::index::Index;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Export {
    #[serde(alias = "pixijs")]
    Pixi,
    Phaser,
    Libgdx,
    Godot3,
    Godot4,
    Love,
    Rust,
    Java,
    Typescript,
}

/// All that an export may use.
pub struct Input<'a> {
    pub index: &'a Index,
    pub settings: Settings<'a>,
}

/// The manifest's settings that the index does not hold.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub nearest: bool,
    pub java_package: &'a str,
}

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl File {
    fn text(name: impl Into<String>, text: String) -> Self {
        Self { name: name.into(), bytes: text.into_bytes() }
    }
}

/// The ids and the animations of a project, each sorted.
pub struct Names<'a> {
    pub sprites: Vec<&'a str>,
    pub animations: Vec<&'a str>,
    pub has_normals: bool,
}

/// Where an engine gets the mip levels of a PNG, WebP or JPEG page.
#[derive(Clone, Copy, PartialEq)]
pub enum Mipmaps {
    /// The export is not for an engine.
    Unused,
    /// From the files that the build writes.
    Files,
    /// It makes them itself.
    Generated,
}

/// Which levels of a compressed texture an engine needs to be whole blocks.
#[derive(Clone, Copy, PartialEq)]
pub enum WholeBlocks {
    None,
    First,
    All,
}

/// What an export can take, and how it is written.
pub struct Exporter {
    /// Its name in the manifest and in the index.
    pub key: &'static str,
    /// What people call the engine or the language.
    pub title: &'static str,
    /// Whether it loads such pages.
    pub takes: fn(Format, Codec) -> bool,
    /// What to set, for pages that it does not.
    pub format_hint: &'static str,
    /// Whether it draws a KTX2 or DDS file rightly when that says that it is sRGB.
    pub takes_srgb: fn(Codec) -> bool,
    pub whole_blocks: WholeBlocks,
    /// Whether a KTX2 or DDS file with mipmaps must have every level down to 1×1.
    pub needs_full_chain: bool,
    pub mipmaps: Mipmaps,
    /// Why it cannot take rotated sprites, if it cannot.
    pub no_rotation: Option<&'static str>,
    pub no_premultiplied: fn(Format) -> Option<&'static str>,
    /// The normal page that the engine's own lighting reads.
    pub normals: Option<&'static Plane>,
    /// What is wrong with each name that it cannot take.
    pub check_names: fn(&Names<'_>) -> Vec<String>,
    pub write: fn(&Input<'_>) -> Vec<File>,
}

impl Exporter {
    /// The base of an export that takes any format and any name.
    pub const DEFAULT: Self = Self {
        key: "",
        title: "",
        takes: |_, _| true,
        format_hint: "set `format = \"png\"`",
        takes_srgb: |_| true,
        whole_blocks: WholeBlocks::None,
        needs_full_chain: false,
        mipmaps: Mipmaps::Unused,
        no_rotation: None,
        no_premultiplied: |_| None,
        normals: None,
        check_names: |_| Vec::new(),
        write: |_| Vec::new(),
    };
}

impl Export {
    pub fn exporter(self) -> &'static Exporter {
        match self {
            Self::Pixi => &pixi::EXPORTER,
            Self::Phaser => &phaser::EXPORTER,
            Self::Libgdx => &libgdx::EXPORTER,
            Self::Godot3 => &godot::THREE,
            Self::Godot4 => &godot::FOUR,
            Self::Love => &love::EXPORTER,
            Self::Rust => &rust::EXPORTER,
            Self::Java => &java::EXPORTER,
            Self::Typescript => &typescript::EXPORTER,
        }
    }
}

const NOTICE: &str = "Written by assetc: edits will be lost.";

/// Text in quotes, as JSON, JavaScript and Godot all read it.
fn quoted(text: &str) -> String {
    serde_json::json!(text).to_string()
}
