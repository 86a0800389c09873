//! What a cell of a tile layer can hold.

use serde::{Deserialize, Serialize};

use super::{Properties, Rect, Shape, Transform};
use crate::index::{is_default, looping_frame};

/// A tile as a layer shows it. The same picture, flipped another way, is another `Tile`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Tile {
    /// The id of the tile's sprite, or `None` for an IntGrid value.
    #[serde(skip_serializing_if = "is_default")]
    pub sprite: Option<String>,
    /// Places the sprite's frame, relative to the top left of the cell's bounding box.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "is_default")]
    pub transform: Transform,
    /// What an animated tile shows instead of its sprite.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<Frame>,
    /// Whether the picture is mirrored horizontally, and vertically.
    #[serde(skip_serializing_if = "is_default")]
    pub flip: [bool; 2],
    /// Whether the picture's x and y are swapped before it is mirrored, as Tiled does to turn it.
    #[serde(skip_serializing_if = "is_default")]
    pub flip_diagonal: bool,
    /// On a hexagonal map, the degrees by which the picture is turned clockwise.
    #[serde(skip_serializing_if = "is_default")]
    pub rotation: u16,
    /// The tile's own opacity, from 0 to 1.
    #[serde(skip_serializing_if = "is_one")]
    pub opacity: f64,
    /// The IntGrid value, or 0.
    #[serde(skip_serializing_if = "is_default")]
    pub value: i64,
    /// Tiled's class, or the identifier of an IntGrid value. It may be empty.
    #[serde(skip_serializing_if = "is_default")]
    pub class: String,
    /// The tile's custom properties.
    #[serde(skip_serializing_if = "is_default")]
    pub properties: Properties,
    /// Whether it is an IntGrid value, or its only collision shape is its whole cell.
    #[serde(skip_serializing_if = "is_default")]
    pub solid: bool,
    /// The tile's collision shapes, with its flips applied.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shapes: Vec<TileShape>,
}

impl Default for Tile {
    fn default() -> Self {
        Self {
            sprite: None,
            transform: Transform::default(),
            frames: Vec::new(),
            flip: [false; 2],
            flip_diagonal: false,
            rotation: 0,
            opacity: 1.0,
            value: 0,
            class: String::new(),
            properties: Properties::new(),
            solid: false,
            shapes: Vec::new(),
        }
    }
}

impl Tile {
    /// Returns the ids of the tile's sprite and of its animation's frames.
    pub fn sprites(&self) -> impl Iterator<Item = &str> {
        let frames = self.frames.iter().map(|frame| &*frame.sprite);
        self.sprite.as_deref().into_iter().chain(frames)
    }

    /// Returns the box around all that the tile draws or collides with, relative to its cell.
    #[doc(hidden)]
    pub fn reach(&self) -> Rect {
        let points = self.shapes.iter().flat_map(|shape| &shape.points);
        self.drawn_bounds().union(Rect::around_points(points.copied()))
    }

    /// Returns the box around all that the tile draws, relative to its cell.
    pub(crate) fn drawn_bounds(&self) -> Rect {
        let transforms = self.frames.iter().filter_map(|frame| frame.transform);
        Rect::around(transforms.chain([self.transform]).map(|transform| transform.bounds()))
    }
}

/// One of a tile's collision shapes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TileShape {
    /// The kind of outline.
    pub shape: Shape,
    /// The vertices, or two opposite corners of a rectangle or an ellipse. They are relative to the
    /// top left of the cell's bounding box, with y down.
    pub points: Vec<[f64; 2]>,
    /// The shape's name, which may be empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// The shape's custom properties. Its class is `editor.class`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub properties: Properties,
}

/// A frame of an animated tile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub sprite: String,
    pub ms: u32,
    /// In a cell, what takes the place of the tile's transform, if the frame's size makes it differ.
    #[serde(default, skip_serializing_if = "is_default")]
    pub transform: Option<Transform>,
}

/// Returns the frame that is shown after `seconds`, or `None` if there are none.
pub(crate) fn frame_at(frames: &[Frame], seconds: f64) -> Option<&Frame> {
    // As in Tiled, the animation stops at a frame that has no duration.
    let Some(last) = frames.iter().position(|frame| frame.ms == 0) else {
        return frames.get(looping_frame(frames.iter().map(|frame| frame.ms), seconds));
    };
    let durations = frames[..last].iter().map(|frame| frame.ms);
    let has_stopped = seconds * 1000.0 >= durations.clone().map(f64::from).sum();
    frames.get(if has_stopped { last } else { looping_frame(durations, seconds) })
}

pub(super) fn is_one(number: &f64) -> bool {
    *number == 1.0
}
