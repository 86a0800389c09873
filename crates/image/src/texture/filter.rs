//! PNG's row filters, which come before compression.

/// Whether rows should be stored as differences. Pixel art repeats a few exact colours, which
/// differences would hide from the compressor; smooth art keeps bringing new ones.
pub fn is_smooth(texels: &[[u8; 4]], width: usize) -> bool {
    let mut recent = [0u32; 1 << 11];
    let mut changes = 0u32;
    let mut novel = 0u32;
    for row in texels.chunks(width).step_by(4) {
        for pair in row.windows(2) {
            let value = u32::from_le_bytes(pair[1]);
            let slot = &mut recent[(value.wrapping_mul(0x9E37_79B1) >> 21) as usize];
            changes += u32::from(pair[0] != pair[1]);
            novel += u32::from(*slot != value);
            *slot = value;
        }
    }
    2 * novel > changes
}

/// Rows with their filter bytes: all plain, or all by Paeth's predictor. The first row of a
/// band cannot look up, and so takes its differences from the left.
#[multiversion::multiversion(targets("x86_64+avx2", "x86_64+sse4.1"))]
pub fn rows(bytes: &[u8], stride: usize, differences: bool) -> Vec<u8> {
    let [plain, from_left, paeth] = [0, 1, 4];
    let mut filtered = vec![plain; bytes.len() / stride * (stride + 1)];
    let zeros = vec![0; stride];
    let mut above = &zeros[..];
    for (y, (row, out)) in
        bytes.chunks_exact(stride).zip(filtered.chunks_exact_mut(stride + 1)).enumerate()
    {
        if !differences {
            out[1..].copy_from_slice(row);
            continue;
        }
        out[0] = if y == 0 { from_left } else { paeth };
        for at in 0..4 {
            out[1 + at] = row[at].wrapping_sub(above[at]);
        }
        let neighbours = row.iter().zip(&above[4..]).zip(above);
        for ((out, byte), ((&left, &up), &corner)) in
            out[5..].iter_mut().zip(&row[4..]).zip(neighbours)
        {
            *out = byte.wrapping_sub(predict(left, up, corner));
        }
        above = row;
    }
    filtered
}

/// Paeth's predictor.
#[inline(always)]
pub(super) fn predict(left: u8, up: u8, corner: u8) -> u8 {
    let across = i16::from(up) - i16::from(corner);
    let down = i16::from(left) - i16::from(corner);
    let to_left = across.abs();
    let to_up = down.abs();
    let to_corner = (across + down).abs();
    let other = if to_up <= to_corner { up } else { corner };
    if to_left <= to_up.min(to_corner) { left } else { other }
}
