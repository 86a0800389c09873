//! A chunk: 32 by 32 cells, compressed as `docs/world-format.md` specifies.
//!
//! A chunk has a *plane* of cells for each tile that is stacked in one cell. A plane is a palette,
//! and then an index into that for each cell, either bit-packed or run-length encoded.

use super::{Error, Result};

pub const SIDE: i32 = 32;
pub const CELLS: usize = (SIDE * SIDE) as usize;
pub const MAX_PLANES: usize = 1024;
const PACKED: u32 = 0;
const RUNS: u32 = 1;
const DAMAGED: Error = Error::Malformed("a chunk of cells cannot be decoded");

/// Cell values, row by row. 0 is an empty cell.
pub type Plane = [u32; CELLS];

/// Returns a cell's index in a plane of its chunk.
#[inline]
pub fn index_of(column: i32, row: i32) -> usize {
    (row.rem_euclid(SIDE) * SIDE + column.rem_euclid(SIDE)) as usize
}

/// Appends a chunk's planes to `out`, and returns their number. No value may exceed `max_value`.
pub fn decode(mut bytes: &[u8], max_value: usize, out: &mut Vec<Plane>) -> Result<usize> {
    let planes = read_varint(&mut bytes)? as usize;
    if planes > MAX_PLANES {
        return Err(DAMAGED);
    }
    for _ in 0..planes {
        out.push([0; CELLS]);
        decode_plane(&mut bytes, max_value, out.last_mut().expect("it was just pushed"))?;
    }
    if bytes.is_empty() { Ok(planes) } else { Err(DAMAGED) }
}

fn decode_plane(bytes: &mut &[u8], max_value: usize, plane: &mut Plane) -> Result<()> {
    let mut palette = [0; CELLS];
    let palette = palette.get_mut(..read_varint(bytes)? as usize).ok_or(DAMAGED)?;
    for value in palette.iter_mut() {
        *value = read_varint(bytes)?;
    }
    if palette.is_empty() || palette.iter().any(|&value| value as usize > max_value) {
        return Err(DAMAGED);
    }
    match read_varint(bytes)? {
        PACKED => {
            let width = index_bits(palette.len());
            let packed = bytes.split_off(..width * CELLS / 8).ok_or(DAMAGED)?;
            // Eight indices fill a whole number of bytes.
            for (number, cells) in plane.as_chunks_mut::<8>().0.iter_mut().enumerate() {
                let group = &packed[number * width..][..width];
                let mut bits = group.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
                for cell in cells {
                    let Some(&value) = palette.get(bits as usize & ((1 << width) - 1)) else {
                        return Err(DAMAGED);
                    };
                    *cell = value;
                    bits >>= width;
                }
            }
        }
        RUNS => {
            let mut rest = &mut plane[..];
            while !rest.is_empty() {
                let value = *palette.get(read_varint(bytes)? as usize).ok_or(DAMAGED)?;
                rest.split_off_mut(..read_varint(bytes)? as usize).ok_or(DAMAGED)?.fill(value);
            }
        }
        _ => return Err(DAMAGED),
    }
    Ok(())
}

/// Compresses chunks. It keeps a table between them, to save allocating it.
#[derive(Default)]
pub struct Encoder {
    /// For each cell value, one more than its index in the palette that is being made, or else 0.
    indices: Vec<u16>,
}

impl Encoder {
    pub fn encode(&mut self, planes: &[Plane]) -> Vec<u8> {
        let mut out = Vec::new();
        write_varint(&mut out, planes.len() as u32);
        for plane in planes {
            self.encode_plane(plane, &mut out);
        }
        out.shrink_to_fit();
        out
    }

    fn encode_plane(&mut self, plane: &Plane, out: &mut Vec<u8>) {
        let max_value = plane.iter().copied().max().unwrap_or(0) as usize;
        self.indices.resize(self.indices.len().max(max_value + 1), 0);
        let mut palette = Vec::new();
        let indices = plane.map(|value| {
            let index = &mut self.indices[value as usize];
            if *index == 0 {
                palette.push(value);
                *index = palette.len() as u16;
            }
            *index - 1
        });
        write_varint(out, palette.len() as u32);
        for &value in &palette {
            write_varint(out, value);
            self.indices[value as usize] = 0;
        }

        let width = index_bits(palette.len());
        let runs = 1 + indices.windows(2).filter(|pair| pair[0] != pair[1]).count();
        // A run takes about two bytes.
        if 2 * runs < width * CELLS / 8 {
            write_varint(out, RUNS);
            for run in indices.chunk_by(|a, b| a == b) {
                write_varint(out, run[0].into());
                write_varint(out, run.len() as u32);
            }
        } else {
            write_varint(out, PACKED);
            for group in indices.as_chunks::<8>().0 {
                let bits = group.iter().rfold(0, |bits, &index| bits << width | u128::from(index));
                out.extend_from_slice(&bits.to_le_bytes()[..width]);
            }
        }
    }
}

fn index_bits(palette_size: usize) -> usize {
    palette_size.next_power_of_two().ilog2() as usize
}

fn read_varint(bytes: &mut &[u8]) -> Result<u32> {
    let mut value = 0;
    for shift in [0, 7, 14, 21] {
        let Some(&byte) = bytes.split_off_first() else { break };
        value |= u32::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(DAMAGED)
}

fn write_varint(out: &mut Vec<u8>, mut value: u32) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_decode_to_what_was_encoded_and_damage_never_panics() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut encoder = Encoder::default();
        for distinct in [1, 2, 3, 4, 5, 100, 129, 600, 100_000] {
            for run in [1, 3, 50, 2000] {
                let mut planes = vec![[0; CELLS]; rng.usize(1..4)];
                for cells in planes.as_flattened_mut().chunks_mut(run) {
                    cells.fill(rng.u32(..distinct));
                }
                let mut bytes = encoder.encode(&planes);
                let mut decoded = Vec::new();
                assert_eq!(decode(&bytes, distinct as usize, &mut decoded).unwrap(), planes.len());
                assert!(decoded == planes, "{distinct} values in runs of {run}");
                assert!(decode(&bytes[..bytes.len() - 1], usize::MAX, &mut decoded).is_err());

                let at = rng.usize(..bytes.len());
                bytes[at] = rng.u8(..);
                decoded.clear();
                if decode(&bytes, 3, &mut decoded).is_ok() {
                    assert!(decoded.as_flattened().iter().all(|&value| value <= 3));
                }
            }
        }
    }

    #[test]
    fn four_tiles_take_two_bits_a_cell_whatever_their_numbers() {
        let mut rng = fastrand::Rng::with_seed(2);
        let plane = [0; CELLS].map(|_: u32| 5000 + rng.u32(..4));
        assert_eq!(Encoder::default().encode(&[plane]).len(), 1 + 1 + 4 * 2 + 1 + CELLS / 4);
    }
}
