//! Files that other programs read. Each export is a function of the index and the worlds.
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
pub mod sidecars;
mod typescript;

use std::collections::BTreeMap;

use assetc_image::texture::{Format, Plane};
use assetc_runtime::index::{Index, Page, Sprite};
use assetc_runtime::world::World;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::cache::StoreError;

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
    /// Opens one of the index's worlds, by its name.
    pub open_world: &'a dyn Fn(&str) -> Result<World<'static>, StoreError>,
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

/// What an export can take, and how it is written.
pub struct Exporter {
    /// Its name in the manifest and in the index.
    pub key: &'static str,
    /// What people call the engine or the language.
    pub title: &'static str,
    pub formats: &'static [Format],
    /// Why it cannot take rotated sprites, if it cannot.
    pub no_rotation: Option<&'static str>,
    pub no_premultiplied: Option<&'static str>,
    /// The normal page that the engine's own lighting reads.
    pub normals: Option<&'static Plane>,
    /// What is wrong with each name that it cannot take.
    pub check_names: fn(&Names<'_>) -> Vec<String>,
    pub write: fn(&Input<'_>) -> Result<Vec<File>, StoreError>,
}

impl Exporter {
    /// The base of an export that takes any format and any name.
    pub const DEFAULT: Self = Self {
        key: "",
        title: "",
        formats: &Format::ALL,
        no_rotation: None,
        no_premultiplied: None,
        normals: None,
        check_names: |_| Vec::new(),
        write: |_| Ok(Vec::new()),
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

/// A page with its sprites, by id.
struct Sheet<'a> {
    page: &'a Page,
    sprites: Vec<(&'a str, &'a Sprite)>,
}

/// The pages of all the atlases in one list, since engines know sprites by name alone.
fn sheets(index: &Index) -> Vec<Sheet<'_>> {
    let pages = index.atlases.values().flat_map(|atlas| &atlas.pages);
    let mut sheets: Vec<_> = pages.map(|page| Sheet { page, sprites: Vec::new() }).collect();
    let number = sheet_numbers(index);
    for (id, sprite) in &index.sprites {
        sheets[number(sprite)].sprites.push((id, sprite));
    }
    sheets
}

/// Gives a sprite's place in [`sheets`].
fn sheet_numbers(index: &Index) -> impl Fn(&Sprite) -> usize {
    let mut firsts = BTreeMap::new();
    let mut count = 0;
    for (name, atlas) in &index.atlases {
        firsts.insert(name, count);
        count += atlas.pages.len();
    }
    move |sprite| firsts[&sprite.atlas] + sprite.page as usize
}

/// Text in quotes, as JSON, JavaScript and Godot all read it.
fn quoted(text: &str) -> String {
    serde_json::json!(text).to_string()
}
