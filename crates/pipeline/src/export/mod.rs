//! Files that other programs read. Each export is a function of the index.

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

use assetc_image::texture::{Format, Plane};
use assetc_runtime::index::{Index, Page, Sprite};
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

/// What an export is told besides the index.
pub struct Wishes<'a> {
    pub nearest: bool,
    pub java_package: &'a str,
}

/// The ids and the animations of a project, each sorted.
pub struct Names<'a> {
    pub sprites: Vec<&'a str>,
    pub animations: Vec<&'a str>,
    pub has_normals: bool,
}

/// What an export can take, and how it is written.
pub struct Exporter {
    /// Its word in the manifest.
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
    /// The names of its files. A `*` stands for a number.
    pub files: &'static [&'static str],
    /// Each file's name and text.
    pub write: fn(&Index, &Wishes<'_>) -> Vec<(String, String)>,
}

impl Exporter {
    /// One that takes anything.
    const TOLERANT: Self = Self {
        key: "",
        title: "",
        formats: &Format::ALL,
        no_rotation: None,
        no_premultiplied: None,
        normals: None,
        check_names: |_| Vec::new(),
        files: &[],
        write: |_, _| Vec::new(),
    };
}

static EXPORTERS: [Exporter; 9] = [
    pixi::EXPORTER,
    phaser::EXPORTER,
    libgdx::EXPORTER,
    godot::THREE,
    godot::FOUR,
    love::EXPORTER,
    rust::EXPORTER,
    java::EXPORTER,
    typescript::EXPORTER,
];

impl Export {
    pub fn exporter(self) -> &'static Exporter {
        &EXPORTERS[self as usize]
    }
}

/// Whether some export writes a file of this name.
pub fn is_file_name(name: &str) -> bool {
    let matches = |pattern: &&str| match pattern.split_once('*') {
        None => *pattern == name,
        Some((start, end)) => name
            .strip_prefix(start)
            .and_then(|rest| rest.strip_suffix(end))
            .is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit())),
    };
    EXPORTERS.iter().flat_map(|exporter| exporter.files).any(matches)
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
    index.sprites.iter().for_each(|(id, sprite)| sheets[number(sprite)].sprites.push((id, sprite)));
    sheets
}

/// Gives a sprite's place in [`sheets`].
fn sheet_numbers(index: &Index) -> impl Fn(&Sprite) -> usize {
    let count = |before: &mut usize, (name, atlas): (_, &assetc_runtime::index::Atlas)| {
        Some((name, std::mem::replace(before, *before + atlas.pages.len())))
    };
    let firsts: std::collections::BTreeMap<&String, usize> =
        index.atlases.iter().scan(0, count).collect();
    move |sprite| firsts[&sprite.atlas] + sprite.page as usize
}

/// Text in quotes, as JSON, JavaScript and Godot all read it.
fn quoted(text: &str) -> String {
    serde_json::json!(text).to_string()
}
