//! A world file is handed over in parts as its sections grow, and is never in memory whole.

use std::io;

use assetc_runtime::world::format::{self, BLOCK_SIZE, HEADER_SIZE, Header};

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
    pub names: Vec<u8>,
    pub levels: Vec<u8>,
    pub kinds: Section<'a>,
    pub nodes: Section<'a>,
    pub leaves: Section<'a>,
    pub draw: Section<'a>,
    pub ids: Section<'a>,
    pub details: Section<'a>,
    pub cells: Section<'a>,
}

impl<'a> Sections<'a> {
    pub fn new(workspace: Workspace<'a>) -> Self {
        let new = || Section::new(workspace);
        Self {
            names: Vec::new(),
            levels: Vec::new(),
            kinds: new(),
            nodes: new(),
            leaves: new(),
            draw: new(),
            ids: new(),
            details: new(),
            cells: new(),
        }
    }

    /// Completes a header that lacks its hash and its sections. Returns the file's parts, in order.
    pub fn finish(self, mut header: Header) -> io::Result<Vec<PartHash>> {
        let Self { names, levels, kinds, nodes, leaves, draw, ids, details, cells } = self;
        let mut head = Section::new(kinds.workspace);
        let put = head.workspace.put;

        // Every reader needs these, so they follow the header, where a first range request finds them.
        let mut head_bytes = vec![0; HEADER_SIZE];
        for (bytes, range) in [names, levels].into_iter().zip(&mut header.sections) {
            *range = head_bytes.len()..head_bytes.len() + bytes.len();
            head_bytes.extend(bytes);
        }
        let mut start = head_bytes.len().next_multiple_of(BLOCK_SIZE);
        let mut body = [kinds, nodes, leaves, draw, ids, details, cells];
        let ranges = &mut header.sections[format::Section::Kinds as usize..];
        for (section, range) in body.iter_mut().zip(ranges) {
            section.send()?;
            *range = start..start + section.length;
            start = range.end.next_multiple_of(BLOCK_SIZE);
        }
        // The last section has a checksum for each block before it.
        header.sections[format::Section::Checksums as usize] =
            start..start + 4 * (start / BLOCK_SIZE);

        header.write(&mut head_bytes);
        let mut hasher = blake3::Hasher::new();
        hasher.update(&head_bytes);
        for section in &body {
            hasher.update(section.parts.as_flattened());
        }
        header.hash = hasher.finalize().into();
        header.write(&mut head_bytes);
        head.append(&head_bytes)?;
        head.send()?;

        let mut parts = Vec::new();
        let mut checksums = Vec::new();
        for section in [head].into_iter().chain(body) {
            parts.extend(section.parts);
            checksums.extend(section.checksums);
        }
        for part in checksums.chunks(PART_SIZE) {
            parts.push(put(part)?);
        }
        Ok(parts)
    }
}
