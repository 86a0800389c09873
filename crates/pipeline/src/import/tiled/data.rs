//! A tile layer's data, in each of its encodings. It is streamed, and read no further than its size.

use std::io::{self, BufRead, BufReader, Read};

use assetc_runtime::diagnostic::Diagnostic;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, PAD_INDIFFERENT};
use base64::read::DecoderReader;
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use crate::import::level::cells::{CellBudget, Cells, CellsBuilder};
use crate::import::level::{Node, Result, Scalar};

const BASE64: GeneralPurpose = GeneralPurpose::new(&STANDARD, PAD_INDIFFERENT);
const MAX_RUN: usize = 4096;
const RESTORE: &str = "restore the map from a copy that Tiled opens, and save it again";

/// `value_of` gives the cell value for a gid, which is at this column and row.
pub fn read(
    layer: &Node<'_>,
    budget: &mut CellBudget,
    mut value_of: impl FnMut(u32, [i32; 2]) -> Result<u32>,
) -> Result<Cells> {
    let element = if layer.is_xml() { layer.child("data")? } else { None };
    let data = element.as_ref().unwrap_or(layer);
    let encoding: String = data.or_default("encoding")?;
    let compression: String = data.or_default("compression")?;
    let layer_start: [i64; 2] = layer.pair(["x", "y"])?;

    // Each block is the node that holds some gids, and the one that gives their size.
    let chunks = data.list("chunks", &["chunk"])?;
    let mut blocks = Vec::from_iter(chunks.iter().map(|chunk| (chunk, chunk)));
    let has_data = data.has("tile") || !data.text("data")?.trim_ascii().is_empty();
    if chunks.is_empty() && has_data {
        blocks.push((data, layer));
    }
    let mut builder = CellsBuilder::default();
    for (node, sized) in blocks {
        let size: [u32; 2] = [sized.require("width")?, sized.require("height")?];
        let own_start: [i64; 2] = if chunks.is_empty() { [0; 2] } else { node.pair(["x", "y"])? };
        let start = [0, 1].map(|axis| layer_start[axis].saturating_add(own_start[axis]));
        let too_large = |message| sized.error(message, "split the map into several smaller ones");
        budget.take(start, size).map_err(too_large)?;
        let start = start.map(|cell| cell as i32);
        let mut block = Block {
            node,
            start,
            size,
            next: start,
            left: u64::from(size[0]) * u64::from(size[1]),
            run: Vec::new(),
            builder: &mut builder,
            value_of: &mut value_of,
        };
        block.read(&encoding, &compression)?;
    }
    Ok(builder.finish())
}

/// A rectangle of cells that is being read.
struct Block<'a, F> {
    node: &'a Node<'a>,
    start: [i32; 2],
    size: [u32; 2],
    /// The column and the row of the next cell.
    next: [i32; 2],
    left: u64,
    /// The values before `next` in its row that the builder does not have yet.
    run: Vec<u32>,
    builder: &'a mut CellsBuilder,
    value_of: &'a mut F,
}

impl<F: FnMut(u32, [i32; 2]) -> Result<u32>> Block<'_, F> {
    fn read(&mut self, encoding: &str, compression: &str) -> Result<()> {
        let node = self.node;
        match encoding {
            "" if node.is_xml() => {
                for tile in node.list("", &["tile"])? {
                    self.push(tile.or_default("gid")?)?;
                }
            }
            "" | "csv" => self.read_csv(&node.text("data")?)?,
            "base64" => self.read_base64(&node.text("data")?, compression)?,
            other => {
                let message = format!("assetc does not read the encoding `{other:.40}`");
                return Err(node.error(message, "choose CSV or Base64 as the map's layer format"));
            }
        }
        if self.left > 0 {
            let [column, row] = self.next;
            return Err(self.size_error(&format!("ends at column {column}, row {row}")));
        }
        Ok(())
    }

    fn read_csv(&mut self, text: &str) -> Result<()> {
        let text = text.trim_ascii();
        let text = text.strip_suffix(',').unwrap_or(text);
        if text.is_empty() {
            return Ok(());
        }
        for field in text.as_bytes().split(|&byte| byte == b',') {
            let field = field.trim_ascii();
            let gid = if (1..10).contains(&field.len()) && field.iter().all(u8::is_ascii_digit) {
                field.iter().fold(0, |gid, digit| gid * 10 + u32::from(digit - b'0'))
            } else {
                self.parse_slowly(&String::from_utf8_lossy(field))?
            };
            self.push(gid)?;
        }
        Ok(())
    }

    fn parse_slowly(&self, field: &str) -> Result<u32> {
        u32::parse(field).ok_or_else(|| {
            let [column, row] = self.next;
            let message = format!("`{field:.40}` is not a tile, at column {column}, row {row}");
            let is_conflict = field.contains("<<<<<<<");
            self.node
                .error(message, if is_conflict { "resolve the merge conflict" } else { RESTORE })
        })
    }

    fn read_base64(&mut self, text: &str, compression: &str) -> Result<()> {
        let node = self.node;
        let damaged = |cause: &dyn std::fmt::Display| {
            node.error(format!("this layer's data is damaged: {cause}"), RESTORE)
        };
        let words = Words { rest: text.split_ascii_whitespace(), word: &[] };
        let packed = DecoderReader::new(words, &BASE64);
        let bytes: Box<dyn Read> = match compression {
            "" => Box::new(packed),
            "zlib" => Box::new(ZlibDecoder::new(packed)),
            "gzip" => Box::new(MultiGzDecoder::new(packed)),
            "zstd" => Box::new(StreamingDecoder::new(packed).map_err(|cause| damaged(&cause))?),
            other => {
                let message = format!("assetc does not read the compression `{other:.40}`");
                return Err(node.error(message, "choose zlib, gzip or Zstandard"));
            }
        };
        let mut bytes = BufReader::new(bytes);
        while !bytes.fill_buf().map_err(|cause| damaged(&cause))?.is_empty() {
            let mut gid = [0; 4];
            bytes.read_exact(&mut gid).map_err(|cause| damaged(&cause))?;
            self.push(u32::from_le_bytes(gid))?;
        }
        Ok(())
    }

    #[inline]
    fn push(&mut self, gid: u32) -> Result<()> {
        if self.left == 0 {
            return Err(self.size_error("has more"));
        }
        self.left -= 1;
        self.run.push((self.value_of)(gid, self.next)?);
        self.next[0] += 1;
        let ends_row = self.next[0].abs_diff(self.start[0]) == self.size[0];
        if ends_row || self.run.len() == MAX_RUN {
            self.builder.set([self.next[0] - self.run.len() as i32, self.next[1]], 0, &self.run);
            self.run.clear();
        }
        if ends_row {
            self.next = [self.start[0], self.next[1] + 1];
        }
        Ok(())
    }

    #[cold]
    fn size_error(&self, what: &str) -> Diagnostic {
        let [width, height] = self.size;
        let message = format!("this should be {width}×{height} cells, but its data {what}");
        self.node.error(message, RESTORE)
    }
}

/// Reads text without its spaces and line breaks.
struct Words<'a> {
    rest: std::str::SplitAsciiWhitespace<'a>,
    word: &'a [u8],
}

impl Read for Words<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.word.is_empty() {
            self.word = self.rest.next().unwrap_or_default().as_bytes();
        }
        self.word.read(out)
    }
}
