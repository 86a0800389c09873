//! UASTC: the blocks of Basis Universal, which a game transcodes to whatever its GPU reads.

use basis_universal::{
    BasisTextureFormat, Compressor, CompressorParams, DecodeFlags, LowLevelUastcTranscoder,
    SliceParametersUastc, TranscoderBlockFormat,
};

use super::{Effort, Encoding};
use crate::sprite::Texel;

/// Encodes whole rows of blocks.
#[expect(unsafe_code, reason = "the encoder is a C++ library")]
pub fn encode(texels: &[Texel], width: u32, effort: Effort, quality: Option<u8>) -> Vec<u8> {
    let height = texels.len() as u32 / width;
    let mut params = CompressorParams::new();
    params.set_basis_format(BasisTextureFormat::UASTC4x4);
    params.set_rdo_uastc(quality.filter(|&quality| quality < 100).map(lambda));
    params.source_image_mut(0).init(texels.as_flattened(), width, height, 4);
    // With one thread, the result cannot depend on how the work is divided.
    let mut compressor = Compressor::new(1);
    // SAFETY: `params` is alive, and holds one image whose bytes match its size. The wrapper's own
    // setter cannot lower the level.
    unsafe {
        basis_universal_sys::compressor_params_set_pack_uastc_flags(
            params.0,
            effort.pick([0, 1, 2]),
        );
        assert!(compressor.init(&params), "the settings are valid");
        compressor.process().expect("a page is within the encoder's limits");
    }
    // A .basis file of one image ends with its blocks.
    let file = compressor.basis_file();
    file[file.len() - Encoding::Uastc.bytes([width, height]) as usize..].to_vec()
}

/// How much error the encoder accepts for each bit that it saves. Its useful range is 0.2 to 10.
fn lambda(quality: u8) -> f32 {
    f32::from(100 - quality) / 10.0
}

/// Transcodes blocks to ASTC, which loses nothing. Returns `None` if one is invalid.
pub fn to_astc([width, height]: [u32; 2], blocks: &[u8]) -> Option<Vec<u8>> {
    let slice = SliceParametersUastc {
        num_blocks_x: width.div_ceil(4),
        num_blocks_y: height.div_ceil(4),
        has_alpha: true,
        original_width: width,
        original_height: height,
    };
    let format = TranscoderBlockFormat::ASTC_4x4;
    LowLevelUastcTranscoder::new().transcode_slice(blocks, slice, DecodeFlags::empty(), format).ok()
}
