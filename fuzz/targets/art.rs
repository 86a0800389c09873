//! The target whose input is a picture in any format.

use std::hint::black_box;

use assetc_image::sprite::{AO, COLOR, LayerSettings, NORMAL};
use assetc_pipeline::import::art::{Art, Request};
use assetc_pipeline::import::{art, nine_patch};

pub fn picture(input: &[u8]) {
    let frames = art::frame_count(input);
    // A large canvas is legal, and only slow.
    if art::memory_needed(input) > 4 << 20 {
        return;
    }
    let Ok(art) = Art::open(input, Request::default()) else { return };
    assert_eq!(art.frame_count(), frames);
    if let Art::Aseprite(document) = &art {
        black_box(document.data_layers([NORMAL, AO]).is_ok());
    }
    if let Ok(color) = art.color(&LayerSettings::default_for(COLOR), frames - 1, &[], Some([0; 3]))
    {
        black_box(nine_patch::read(&color).is_ok());
    }
}
