//! The keys of a rule that are for Blender's models.

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{Elevation, FrameRange, FrameSize, Integer, Positive};

#[derive(Default, Deserialize, JsonSchema)]
pub struct ModelKeys {
    /// Models for Blender to render, such as "models/{id}.blend", in place of `color`.
    pub blend: Option<String>,
    /// A model's frame in texels: its longer side, or [width, height]. The default is 128.
    pub size: Option<FrameSize>,
    /// The name of a camera in the model's scene, in quotes. Without one, assetc frames the model.
    pub camera: Option<String>,
    /// Degrees from which a model is seen: 0 (the default) is its front, and 90 its top.
    pub elevation: Option<Elevation>,
    /// Texels for each Blender unit, so that models share one scale.
    pub pixels_per_unit: Option<Positive>,
    /// The [first, last] frames of a model's animation. The default is the frame that it was saved on.
    pub frames: Option<FrameRange>,
    /// Renders every so many of the `frames`. The default is 1.
    pub frame_step: Option<Integer<1, 10_000>>,
    /// How many ways a model is turned about its Z axis, from 1 (the default) to 360.
    pub directions: Option<Integer<1, 360>>,
    /// Blender's samples for each source pixel. The default is 16.
    pub samples: Option<Integer<1, 4096>>,
    /// How far ambient occlusion reaches, in Blender units. The default is 1.
    pub ao_distance: Option<Positive>,
}

impl ModelKeys {
    /// The model-only keys that are given.
    pub fn given(&self) -> impl Iterator<Item = &'static str> {
        let keys = [
            ("size", self.size.is_some()),
            ("camera", self.camera.is_some()),
            ("elevation", self.elevation.is_some()),
            ("pixels_per_unit", self.pixels_per_unit.is_some()),
            ("frames", self.frames.is_some()),
            ("frame_step", self.frame_step.is_some()),
            ("directions", self.directions.is_some()),
            ("samples", self.samples.is_some()),
            ("ao_distance", self.ao_distance.is_some()),
        ];
        keys.into_iter().filter_map(|(key, is_given)| is_given.then_some(key))
    }
}
