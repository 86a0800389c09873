//! What a build's results are called, and the index that names them.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use serde_json::ser::Formatter;

use super::atlases::Atlas;
use super::content::Content;
use super::sprites::Tile;
use super::worlds::Built;
use crate::atlas::Place;
use crate::cache::Digest;
use crate::export::shaders::LANGUAGES;
use crate::index::{self, Index};
use crate::project::{FileNames, Project, Sprite};

pub struct Output<'a> {
    pub files: BTreeMap<String, &'a Content>,
    pub index: Vec<u8>,
}

impl<'a> Output<'a> {
    pub fn new(
        project: &Project,
        atlases: &'a [Atlas<'_>],
        shaders: &'a [Content],
        worlds: impl Iterator<Item = (&'a str, &'a Built)>,
    ) -> Self {
        let mut files = BTreeMap::new();
        let mut add = |stem: String, extension: &str, content: &'a Content| {
            let name = match project.settings.file_names {
                FileNames::Hashed => format!("{stem}.{:.16}.{extension}", content.digest),
                FileNames::Fixed => format!("{stem}.{extension}"),
            };
            files.insert(name.clone(), content);
            name
        };
        let sprites = atlases.iter().flat_map(|atlas| &atlas.sprites);
        let mut index = Index {
            format: index::FORMAT,
            scale: 1.0,
            premultiplied: false,
            material: project.material.clone(),
            atlases: BTreeMap::new(),
            sprites: sprites
                .map(|(sprite, tile, place)| (sprite.id.clone(), entry(sprite, tile, place)))
                .collect(),
            animations: project.catalogue.animations.clone(),
            worlds: BTreeMap::new(),
            shaders: BTreeMap::new(),
        };
        for atlas in atlases {
            let pages = atlas.pages.iter().enumerate().map(|(number, (page, textures))| {
                let stem = format!("{}-{number}", file_stem(atlas.name));
                let material = textures
                    .output
                    .get(1)
                    .map(|content| add(format!("{stem}.material"), "png", content));
                let color = add(stem, "png", &textures.output[0]);
                index::Page { width: page.canvas.width, height: page.height, color, material }
            });
            index.atlases.insert(atlas.name.to_owned(), index::Atlas { pages: pages.collect() });
        }
        for (language, content) in LANGUAGES.iter().zip(shaders) {
            index.shaders.insert(
                language.name.to_owned(),
                add("material".to_owned(), language.extension, content),
            );
        }
        for (name, Built { content, objects }) in worlds {
            let file = add(file_stem(name), "world", content);
            index
                .worlds
                .insert(name.to_owned(), index::WorldFile { file, objects: *objects as u64 });
        }

        let mut json = Vec::new();
        let mut serializer =
            serde_json::Serializer::with_formatter(&mut json, EntryToALine::default());
        index.serialize(&mut serializer).expect("an index can be serialised");
        json.push(b'\n');
        Self { files, index: json }
    }
}

fn entry(
    sprite: &Sprite,
    Tile { outline, .. }: &Tile,
    &Place { page, x, y, rotated }: &Place,
) -> index::Sprite {
    index::Sprite {
        atlas: sprite.style.atlas.clone(),
        page,
        x,
        y,
        width: outline.width,
        height: outline.height,
        rotated,
        trim_x: outline.x,
        trim_y: outline.y,
        frame_width: outline.frame_width,
        frame_height: outline.frame_height,
        pivot: sprite.style.pivot,
        borders: sprite.style.borders.as_ref().map(|(borders, _)| *borders),
    }
}

/// A user's name as part of a file name that is safe, and its own, on every system and in a URL.
fn file_stem(name: &str) -> String {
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

/// JSON with each sprite, atlas, animation and world on a line, which is small and easy to compare.
#[derive(Default)]
struct EntryToALine {
    depth: usize,
    has_entries: bool,
}

impl EntryToALine {
    const DEEPEST_BROKEN: usize = 2;

    fn new_line<W: io::Write + ?Sized>(&self, out: &mut W) -> io::Result<()> {
        out.write_all(&b"\n    "[..1 + 2 * self.depth])
    }
}

impl Formatter for EntryToALine {
    fn begin_object<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        (self.depth, self.has_entries) = (self.depth + 1, false);
        out.write_all(b"{")
    }

    fn begin_object_key<W: io::Write + ?Sized>(
        &mut self,
        out: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.has_entries = true;
        out.write_all(if first { b"" } else { b"," })?;
        if self.depth <= Self::DEEPEST_BROKEN { self.new_line(out) } else { Ok(()) }
    }

    fn end_object<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        if std::mem::replace(&mut self.has_entries, true) && self.depth < Self::DEEPEST_BROKEN {
            self.new_line(out)?;
        }
        out.write_all(b"}")
    }

    fn begin_array<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(b"[")
    }

    fn end_array<W: io::Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(b"]")
    }
}
