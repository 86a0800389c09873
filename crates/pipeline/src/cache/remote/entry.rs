//! A step's result as it travels: one object, or several if its blobs are large.
//!
//! An object is the hash of its body and then that body, deflated. The body names its key.

use std::fmt;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_bytes::ByteBuf;

use crate::cache::{Digest, Store, encode};

/// Blobs are gathered into objects of about this size.
const PIECE_SIZE: u64 = 4 << 20;
/// An entry with a larger blob is not shared, and a larger object is not read.
const MAX_BLOB_SIZE: u64 = 120 << 20;
pub const MAX_OBJECT_SIZE: u64 = 128 << 20;
/// The limit on all of an entry's blobs together.
pub const MAX_ENTRY_SIZE: u64 = 16 << 30;
const MAX_PIECES: usize = (MAX_ENTRY_SIZE / PIECE_SIZE) as usize + 1;

#[derive(Serialize, Deserialize)]
pub struct Piece {
    key: Digest,
    pub pieces: usize,
    /// The record, which only the first piece has.
    #[serde(with = "serde_bytes")]
    pub value: Vec<u8>,
    pub blobs: Vec<Digest>,
    #[serde(deserialize_with = "deserialize_blobs")]
    pub contents: Vec<ByteBuf>,
}

/// An empty blob takes one byte to send and many to hold, so their number has a limit of its own.
fn deserialize_blobs<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<ByteBuf>, D::Error> {
    struct LimitedBlobs;
    impl<'de> Visitor<'de> for LimitedBlobs {
        type Value = Vec<ByteBuf>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("some blobs")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut blobs: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| blobs.next_element().transpose()).take(1 << 20).collect()
        }
    }
    input.deserialize_seq(LimitedBlobs)
}

/// Always 64 hex digits, since bazel-remote takes no other name.
pub fn name(key: Digest, number: usize) -> String {
    if number == 0 {
        return key.to_string();
    }
    Digest::of(format!("{key}-{number}").as_bytes()).to_string()
}

/// Each object of an entry with its number, made as it is asked for. None if it is damaged or too large.
pub fn pieces(
    key: Digest,
    store: &Store,
) -> Option<impl DoubleEndedIterator<Item = (usize, Option<Vec<u8>>)>> {
    let record = store.record(key)?;
    let total: u64 = record.blobs.iter().map(|&blob| store.size_of(blob)).sum::<Option<_>>()?;
    if total > MAX_ENTRY_SIZE {
        return None;
    }
    let mut groups = vec![Vec::new()];
    let mut size = 0;
    for &blob in &record.blobs {
        if size >= PIECE_SIZE {
            size = 0;
            groups.push(Vec::new());
        }
        size += store.size_of(blob).filter(|size| *size <= MAX_BLOB_SIZE)?;
        groups.last_mut()?.push(blob);
    }
    let pieces = groups.len();
    let make_piece = move |number: usize, group: Vec<Digest>| {
        let mut piece =
            Piece { key, pieces, value: Vec::new(), blobs: Vec::new(), contents: Vec::new() };
        if number == 0 {
            piece.value.clone_from(&record.value);
            piece.blobs.clone_from(&record.blobs);
        }
        for blob in group {
            piece.contents.push(store.get(blob).ok()?.into());
        }
        Piece::seal(&encode(&piece))
    };
    Some(
        groups
            .into_iter()
            .enumerate()
            .map(move |(number, group)| (number, make_piece(number, group))),
    )
}

impl Piece {
    /// The object that has this body.
    pub fn seal(body: &[u8]) -> Option<Vec<u8>> {
        let mut out = DeflateEncoder::new(Digest::of(body).0.to_vec(), Compression::fast());
        out.write_all(body).and_then(|()| out.finish()).ok()
    }

    /// Returns None if the object is damaged, or belongs to another key.
    pub fn read(bytes: &[u8], key: Digest) -> Option<Self> {
        let (digest, deflated) = bytes.split_first_chunk()?;
        let mut body = Vec::new();
        DeflateDecoder::new(deflated).take(MAX_OBJECT_SIZE).read_to_end(&mut body).ok()?;
        if Digest::of(&body).0 != *digest {
            return None;
        }
        let piece: Self = postcard::from_bytes(&body).ok()?;
        (piece.key == key && piece.pieces <= MAX_PIECES).then_some(piece)
    }
}
