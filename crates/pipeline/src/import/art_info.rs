//! What loading a project needs to know of a file of art: all but its pixels.

use assetc_image::sprite::{AO, COLOR, HEIGHT, LayerSettings, NORMAL};
use assetc_runtime::diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

use super::art::{self, Art, ImageSize, Request};
use super::aseprite::{self, Slice, Tag};
use super::nine_patch::{self, NinePatch};
use super::picture;
use super::timing::Timing;

#[derive(Serialize, Deserialize)]
pub struct ArtInfo {
    pub size: ImageSize,
    pub kind: ArtKind,
}

#[derive(Serialize, Deserialize)]
pub enum ArtKind {
    Still,
    NinePatch(NinePatch),
    Animation(Timing),
    Aseprite(AsepriteInfo),
}

#[derive(Serialize, Deserialize)]
pub struct AsepriteInfo {
    /// The width and height at which each stored pixel is shown.
    pub pixel_size: [u32; 2],
    /// How long each frame is shown.
    pub milliseconds: Vec<u16>,
    pub tags: Vec<Tag>,
    pub slices: Vec<Slice>,
    /// The layers that hold data, and no colour.
    pub data_layers: Vec<String>,
}

impl ArtInfo {
    /// `fields` are those of the material, which an Aseprite file may have layers for.
    pub fn read(
        bytes: &[u8],
        fields: &[String],
        may_be_nine_patch: bool,
    ) -> Result<Self, Diagnostic> {
        let kind = if aseprite::is_aseprite(bytes) {
            let document = aseprite::Document::parse(bytes)?;
            art::check_memory(art::memory_needed(bytes))?;
            let names = [NORMAL, AO, HEIGHT].into_iter().chain(fields.iter().map(String::as_str));
            let data_layers = document.data_layers(names)?.into_iter().map(str::to_owned).collect();
            ArtKind::Aseprite(AsepriteInfo {
                pixel_size: document.pixel_size,
                milliseconds: document.frames.iter().map(|frame| frame.milliseconds).collect(),
                tags: document.tags,
                slices: document.slices,
                data_layers,
            })
        } else if may_be_nine_patch && let Some(patch) = read_nine_patch(bytes)? {
            ArtKind::NinePatch(patch)
        } else if art::frame_count(bytes) > 1
            && let Some(timing) = picture::timing(bytes)?
        {
            ArtKind::Animation(timing)
        } else {
            ArtKind::Still
        };
        Ok(Self { size: art::measure(bytes)?, kind })
    }

    pub fn frame_count(&self) -> usize {
        match &self.kind {
            ArtKind::Still | ArtKind::NinePatch(_) => 1,
            ArtKind::Animation(timing) => timing.milliseconds.len(),
            ArtKind::Aseprite(info) => info.milliseconds.len(),
        }
    }
}

fn read_nine_patch(bytes: &[u8]) -> Result<Option<NinePatch>, Diagnostic> {
    art::check_memory(art::memory_needed(bytes))?;
    let art = Art::open(bytes, Request::default())?;
    nine_patch::read(&art.layer(COLOR, &LayerSettings::default_for(COLOR), 0, false)?)
}
