//! A world file is handed over in parts as its sections grow, and is never in memory whole.

use std::io;

use assetc_runtime::world::format::{BLOCK_SIZE, Header};

use super::Workspace;

const PART_SIZE: usize = 4 << 20;

/// The hash by which a part that was handed over is known.
pub type Part = [u8; 32];

pub struct Section<'a> {
    workspace: Workspace<'a>,
    pub length: usize,
    unsent: Vec<u8>,
    parts: Vec<Part>,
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

/// Completes a header that lacks its hash and its sections. Returns the file's parts, in order.
pub fn join(mut header: Header, mut sections: [Section<'_>; 6]) -> io::Result<Vec<Part>> {
    let (workspace, mut start) = (sections[0].workspace, BLOCK_SIZE);
    for (section, place) in sections.iter_mut().zip(&mut header.sections) {
        section.send()?;
        *place = start..start + section.length;
        start = place.end.next_multiple_of(BLOCK_SIZE);
    }
    header.sections[6] = start..start + 4 * (start / BLOCK_SIZE);

    let body: Vec<Part> = sections.iter().flat_map(|section| section.parts.clone()).collect();
    let mut first = vec![0; BLOCK_SIZE];
    header.write(&mut first);
    header.hash =
        blake3::Hasher::new().update(&first).update(body.as_flattened()).finalize().into();
    header.write(&mut first);

    let mut checksums = crc32fast::hash(&first).to_le_bytes().to_vec();
    sections.iter().for_each(|section| checksums.extend(&section.checksums));
    let last = checksums.chunks(PART_SIZE).map(workspace.put);
    [(workspace.put)(&first)].into_iter().chain(body.into_iter().map(Ok)).chain(last).collect()
}
