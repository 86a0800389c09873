//! The pictures that a level uses, and what for.

use assetc_runtime::index::Borders;
use serde::{Deserialize, Serialize};

use super::layers::Content;
use super::{FileLine, Geometry, Level, Properties, Property};

/// A picture, or a part of one, that must become a sprite.
#[derive(PartialEq)]
pub struct PictureRef {
    pub file: String,
    /// x, y, width and height.
    pub area: [u32; 4],
    /// The number of the tile, in a sheet that numbers them.
    pub number: Option<u32>,
    pub color_key: Option<[u8; 3]>,
    pub pivot: [f64; 2],
    pub borders: Option<Borders>,
    /// Where the file is named.
    pub place: FileLine,
}

impl PictureRef {
    pub fn new(file: String, area: [u32; 4], place: FileLine) -> Self {
        Self { file, area, number: None, color_key: None, pivot: [0.0; 2], borders: None, place }
    }

    pub fn size(&self) -> [f64; 2] {
        [self.area[2], self.area[3]].map(|side| f64::from(side.max(1)))
    }
}

/// What all the uses of one picture ask of its sprite.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Usage {
    pub pivot: [f64; 2],
    pub borders: Option<Borders>,
    pub by_objects: bool,
    /// Whether a tile layer or an image layer shows it.
    pub by_layers: bool,
}

impl Usage {
    /// The first object's pivot wins, since layers are drawn the same with any.
    pub fn merge(&mut self, other: &Self) {
        if !self.by_objects && other.by_objects {
            self.pivot = other.pivot;
        }
        self.borders = self.borders.or(other.borders);
        self.by_objects |= other.by_objects;
        self.by_layers |= other.by_layers;
    }
}

impl Level {
    /// Every picture that it shows or refers to, with repeats.
    pub fn pictures(&self) -> Vec<(&PictureRef, Usage)> {
        let mut of_objects = Vec::new();
        let mut of_layers = Vec::new();
        for object in &self.objects {
            if let Geometry::Picture { picture, .. } = &object.geometry {
                of_objects.push(&**picture);
            }
            add_property_pictures(&object.properties, &mut of_objects);
        }
        add_property_pictures(&self.properties, &mut of_objects);
        for layer in &self.layers {
            match &layer.content {
                Content::Tiles { tiles, .. } => {
                    for tile in tiles {
                        of_layers.extend(tile.picture.as_deref());
                        of_layers.extend(tile.frames.iter().map(|frame| &*frame.picture));
                    }
                }
                Content::Image { picture, .. } => of_layers.push(picture),
                Content::Group | Content::Objects(_) => {}
            }
        }
        let mut pictures = Vec::new();
        for (list, by_objects) in [(of_objects, true), (of_layers, false)] {
            for picture @ &PictureRef { pivot, borders, .. } in list {
                pictures
                    .push((picture, Usage { pivot, borders, by_objects, by_layers: !by_objects }));
            }
        }
        pictures
    }
}

fn add_property_pictures<'a>(properties: &'a Properties, pictures: &mut Vec<&'a PictureRef>) {
    for property in properties.values() {
        match property {
            Property::Picture(picture) => pictures.push(picture),
            Property::Group(members) | Property::List(members) => {
                add_property_pictures(members, pictures)
            }
            _ => {}
        }
    }
}
