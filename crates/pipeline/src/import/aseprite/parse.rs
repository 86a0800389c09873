//! The chunks of an Aseprite file.

use super::tags::StoredTag;
use super::{
    AsepriteLayer, Cel, Content, Document, Frame, LayerKind, Slice, SliceKey, Tileset, tags,
};
use crate::import::color_space::ColorTag;

type Result<T> = std::result::Result<T, &'static str>;

const MAX_GROUP_DEPTH: usize = 32;

const OLD_PALETTE_CHUNK: u16 = 0x0004;
const LAYER_CHUNK: u16 = 0x2004;
const CEL_CHUNK: u16 = 0x2005;
const COLOR_PROFILE_CHUNK: u16 = 0x2007;
const TAGS_CHUNK: u16 = 0x2018;
const PALETTE_CHUNK: u16 = 0x2019;
const SLICE_CHUNK: u16 = 0x2022;
const TILESET_CHUNK: u16 = 0x2023;

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or("it ends too soon")
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.as_chunks().0[0])
    }

    fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    fn word(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    fn short(&mut self) -> Result<i32> {
        Ok(i16::from_le_bytes(self.array()?).into())
    }

    fn dword(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn size(&mut self) -> Result<[u32; 2]> {
        Ok([self.word()?.into(), self.word()?.into()])
    }

    fn longs<const N: usize>(&mut self) -> Result<[i64; N]> {
        let longs = self.take(4 * N)?.as_chunks().0;
        Ok(std::array::from_fn(|n| i32::from_le_bytes(longs[n]).into()))
    }

    fn text(&mut self) -> Result<String> {
        let length = self.word()?.into();
        Ok(crate::import::canonical(&String::from_utf8_lossy(self.take(length)?)).into_owned())
    }

    /// A frame or a chunk, whose length counts itself.
    fn block(&mut self) -> Result<Self> {
        let length = (self.dword()? as usize).checked_sub(4).ok_or("a block has no length")?;
        self.take(length).map(Self)
    }
}

pub fn document(bytes: &[u8]) -> Result<Document<'_>> {
    let mut file = Reader(bytes);
    let header: [u8; 128] = file.array()?;
    let pixel_size = super::pixel_size(&header);
    let mut header = Reader(&header);
    header.take(6)?;
    let frames = header.word()?;
    let size = header.size()?;
    let depth = header.word()?;
    let flags = header.dword()?;
    if frames == 0 || ![8, 16, 32].contains(&depth) {
        return Err("its header makes no sense");
    }
    let mut document = Document {
        size,
        pixel_size,
        tag: ColorTag::default(),
        frames: Vec::new(),
        layers: Vec::new(),
        tags: Vec::new(),
        slices: Vec::new(),
        bytes_per_pixel: usize::from(depth / 8),
        transparent_index: header.take(11)?[10],
        palette: vec![[0, 0, 0, 255]; 256],
        tilesets: Vec::new(),
    };
    let mut has_new_palette = false;
    let mut stored_tags = Vec::new();
    for number in 0..frames {
        let mut frame = file.block()?;
        let _magic = frame.word()?;
        let old_count = frame.word()?;
        let milliseconds = frame.word()?;
        frame.take(2)?;
        let count = match frame.dword()? {
            0 => old_count.into(),
            count => count,
        };
        let mut cels = Vec::new();
        for _ in 0..count {
            let mut chunk = frame.block()?;
            match chunk.word()? {
                LAYER_CHUNK => document.layers.push(layer(chunk, flags, &document.layers)?),
                CEL_CHUNK => cels.push(cel(chunk, &document)?),
                COLOR_PROFILE_CHUNK => document.tag = color_profile(chunk)?,
                TAGS_CHUNK => stored_tags.extend(tags(chunk, frames.into())?),
                SLICE_CHUNK => document.slices.push(slice(chunk)?),
                TILESET_CHUNK => document.tilesets.extend(tileset(chunk)?),
                OLD_PALETTE_CHUNK | PALETTE_CHUNK if number > 0 && depth == 8 => {
                    return Err("its palette changes between frames: convert it to RGB colour");
                }
                OLD_PALETTE_CHUNK if !has_new_palette => old_palette(chunk, &mut document.palette)?,
                PALETTE_CHUNK => {
                    has_new_palette = true;
                    palette(chunk, &mut document.palette)?;
                }
                _ => {}
            }
        }
        cels.sort_by_key(|cel| cel.layer);
        document.frames.push(Frame { milliseconds, cels });
    }
    // A slice's key takes only a few bytes in the file, but is looked at for every frame.
    let keys: usize = document.slices.iter().map(|slice| 1 + slice.keys.len()).sum();
    let frames = document.frames.len();
    if keys * frames > 1 << 28 || document.slices.len() * frames > 1 << 22 {
        return Err("its slices span more frames than the limit");
    }
    document.tags = tags::resolve(stored_tags)?;
    Ok(document)
}

fn layer(mut chunk: Reader<'_>, file_flags: u32, below: &[AsepriteLayer]) -> Result<AsepriteLayer> {
    let flags = chunk.word()?;
    let kind = chunk.word()?;
    let level = usize::from(chunk.word()?);
    let _default_size = chunk.size()?;
    let mode = chunk.word()?;
    let opacity = chunk.byte()?;
    chunk.take(3)?;
    let name = chunk.text()?;
    let kind = match kind {
        _ if flags & 64 != 0 => LayerKind::Reference,
        0 => LayerKind::Pixels,
        1 => LayerKind::Group,
        2 => LayerKind::Tiles(chunk.dword()?),
        _ => return Err("a layer is of an unknown kind"),
    };
    let mut ancestors: Vec<_> =
        std::iter::successors(below.len().checked_sub(1), |&layer| below[layer].parent).collect();
    ancestors.reverse();
    if level > ancestors.len().min(MAX_GROUP_DEPTH) {
        return Err("its groups are nested wrongly, or more than 32 deep");
    }
    // Older files hold rubbish in these fields.
    let valid_flag = if kind == LayerKind::Group { 2 } else { 1 };
    let blends = file_flags & valid_flag != 0;
    Ok(AsepriteLayer {
        name,
        parent: level.checked_sub(1).map(|level| ancestors[level]),
        kind,
        is_visible: flags & 1 != 0,
        is_background: flags & 8 != 0,
        mode: if blends || kind != LayerKind::Group { mode } else { 0 },
        opacity: if blends { opacity } else { 255 },
    })
}

fn cel<'a>(mut chunk: Reader<'a>, document: &Document<'a>) -> Result<Cel<'a>> {
    let layer = usize::from(chunk.word()?);
    let at = [chunk.short()?, chunk.short()?];
    let opacity = chunk.byte()?;
    let kind = chunk.word()?;
    let z_index = chunk.short()?;
    chunk.take(5)?;
    document.layers.get(layer).ok_or("a cel has no layer")?;
    let content = match kind {
        0 | 2 => Content::Pixels { size: chunk.size()?, data: chunk.0, is_deflated: kind == 2 },
        1 => {
            let frame = document.frames.get(usize::from(chunk.word()?));
            let linked = frame.and_then(|frame| {
                Some(&frame.cels[frame.cels.binary_search_by_key(&layer, |cel| cel.layer).ok()?])
            });
            return Ok(Cel { z_index, ..*linked.ok_or("a cel is linked to nothing")? });
        }
        3 => {
            let size = chunk.size()?;
            let bits = chunk.word()?;
            let masks = [chunk.dword()?, chunk.dword()?, chunk.dword()?, chunk.dword()?];
            chunk.take(10)?;
            if bits != 32 {
                return Err("a tile is of an unknown size");
            }
            Content::Tiles { size, masks, data: chunk.0 }
        }
        _ => return Err("a cel is of an unknown kind"),
    };
    Ok(Cel { layer, at, opacity, z_index, content })
}

fn color_profile(mut chunk: Reader<'_>) -> Result<ColorTag> {
    const ICC: u16 = 2;
    let kind = chunk.word()?;
    let has_gamma = chunk.word()? & 1 != 0;
    let gamma = f64::from(chunk.dword()?) / 65536.0;
    if kind != ICC {
        return Ok(ColorTag::Plain { primaries: None, gamma: has_gamma.then_some(gamma) });
    }
    chunk.take(8)?;
    let length = chunk.dword()? as usize;
    Ok(ColorTag::Icc(chunk.take(length)?.to_vec()))
}

fn tags(mut chunk: Reader<'_>, frames: usize) -> Result<Vec<StoredTag>> {
    let count = chunk.word()?;
    chunk.take(8)?;
    let mut tags = Vec::new();
    for _ in 0..count {
        let from = usize::from(chunk.word()?);
        let to = usize::from(chunk.word()?);
        let direction = chunk.byte()?;
        let repeat = chunk.word()?;
        chunk.take(10)?;
        let name = chunk.text()?;
        let range = from..=to.min(frames - 1);
        if !range.is_empty() {
            tags.push(StoredTag { name, range, direction, repeat });
        }
    }
    Ok(tags)
}

fn slice(mut chunk: Reader<'_>) -> Result<Slice> {
    let count = chunk.dword()?;
    let flags = chunk.dword()?;
    chunk.take(4)?;
    let name = chunk.text()?;
    let mut keys = Vec::new();
    for _ in 0..count {
        keys.push(SliceKey {
            frame: chunk.dword()? as usize,
            bounds: chunk.longs()?,
            centre: if flags & 1 != 0 { Some(chunk.longs()?) } else { None },
            pivot: if flags & 2 != 0 { Some(chunk.longs()?) } else { None },
        });
    }
    Ok(Slice { name, keys })
}

/// Returns None for a tileset whose tiles are in another file.
fn tileset(mut chunk: Reader<'_>) -> Result<Option<Tileset<'_>>> {
    let id = chunk.dword()?;
    let flags = chunk.dword()?;
    let count = chunk.dword()?;
    let tile = chunk.size()?;
    chunk.take(16)?;
    chunk.text()?;
    chunk.take(if flags & 1 != 0 { 8 } else { 0 })?;
    if flags & 2 == 0 {
        return Ok(None);
    }
    let length = chunk.dword()? as usize;
    Ok(Some(Tileset { id, count, tile, data: chunk.take(length)? }))
}

fn palette(mut chunk: Reader<'_>, colors: &mut [[u8; 4]]) -> Result<()> {
    let _size = chunk.dword()?;
    let first = chunk.dword()?;
    let last = chunk.dword()?;
    chunk.take(8)?;
    for color in colors.iter_mut().take((last as usize).saturating_add(1)).skip(first as usize) {
        let has_name = chunk.word()? & 1 != 0;
        *color = chunk.array()?;
        if has_name {
            chunk.text()?;
        }
    }
    Ok(())
}

fn old_palette(mut chunk: Reader<'_>, colors: &mut [[u8; 4]]) -> Result<()> {
    let mut next = 0;
    for _ in 0..chunk.word()? {
        next += usize::from(chunk.byte()?);
        for _ in 0..=chunk.byte()?.wrapping_sub(1) {
            let [r, g, b] = chunk.array()?;
            *colors.get_mut(next).ok_or("its palette is too long")? = [r, g, b, 255];
            next += 1;
        }
    }
    Ok(())
}
