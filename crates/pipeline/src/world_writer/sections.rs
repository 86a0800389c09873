//! A world file is handed over in parts as its sections grow, and is never in memory whole.

use std::io;

use assetc_runtime::world::format::{BLOCK_SIZE, Header};

use super::Workspace;

const PART_SIZE: usize = 4 << 20;

/// The hash by which a part that was handed over is known.
pub type PartHash = [u8; 32];

pub struct Section<'a> {
    workspace: Workspace<'a>,
    pub length: usize,
    unsent: Vec<u8>,
    parts: Vec<PartHash>,
    checksums: Vec<u8>,
}

impl<'a> Section<'a> {
    pub fn new(workspace: Workspace<'a>) -> Self {
        Self { workspace, length: 0, unsent: Vec::new(), parts: Vec::new(), checksums: Vec::new() }
    }

    #[inline]
    pub fn append(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        self.length += bytes.len();
        while let Some(rest_of_part) = bytes.split_off(..PART_SIZE - self.unsent.len()) {
            self.unsent.extend_from_slice(rest_of_part);
            self.send()?;
        }
        self.unsent.extend_from_slice(bytes);
        Ok(())
    }

    /// Hands over what is waiting, padded to whole blocks.
    fn send(&mut self) -> io::Result<()> {
        if !self.unsent.is_empty() {
            self.unsent.resize(self.unsent.len().next_multiple_of(BLOCK_SIZE), 0);
            let checksums = self.unsent.chunks(BLOCK_SIZE).map(crc32fast::hash);
            self.checksums.extend(checksums.flat_map(u32::to_le_bytes));
            self.parts.push((self.workspace.put)(&self.unsent)?);
            self.unsent.clear();
        }
        Ok(())
    }
}

/// The sections that lie between the header and the checksums.
pub struct Sections<'a> {
    pub names: Section<'a>,
    pub kinds: Section<'a>,
    pub nodes: Section<'a>,
    pub leaves: Section<'a>,
    pub ids: Section<'a>,
    pub details: Section<'a>,
}

impl<'a> Sections<'a> {
    pub fn new(workspace: Workspace<'a>) -> Self {
        let new = || Section::new(workspace);
        Self { names: new(), kinds: new(), nodes: new(), leaves: new(), ids: new(), details: new() }
    }

    /// Completes a header that lacks its hash and its sections. Returns the file's parts, in order.
    pub fn finish(self, mut header: Header) -> io::Result<Vec<PartHash>> {
        let put = self.names.workspace.put;
        let mut in_file_order =
            [self.names, self.kinds, self.nodes, self.leaves, self.ids, self.details];
        let mut start = BLOCK_SIZE;
        let mut body = Vec::new();
        for (section, range) in in_file_order.iter_mut().zip(&mut header.sections) {
            section.send()?;
            body.extend_from_slice(&section.parts);
            *range = start..start + section.length;
            start = range.end.next_multiple_of(BLOCK_SIZE);
        }
        // The last section has a checksum for each block before it.
        header.sections[6] = start..start + 4 * (start / BLOCK_SIZE);

        let mut first_block = vec![0; BLOCK_SIZE];
        header.write(&mut first_block);
        header.hash = blake3::Hasher::new()
            .update(&first_block)
            .update(body.as_flattened())
            .finalize()
            .into();
        header.write(&mut first_block);

        let mut checksums = crc32fast::hash(&first_block).to_le_bytes().to_vec();
        for section in &in_file_order {
            checksums.extend(&section.checksums);
        }
        let mut parts = vec![put(&first_block)?];
        parts.extend(body);
        for part in checksums.chunks(PART_SIZE) {
            parts.push(put(part)?);
        }
        Ok(parts)
    }
}
