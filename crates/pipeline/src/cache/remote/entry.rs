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
/// The same for all of an entry's blobs together.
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
    #[serde(deserialize_with = "few")]
    pub contents: Vec<ByteBuf>,
}

/// An empty blob takes one byte to send and many to hold, so their number has a limit of its own.
fn few<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<ByteBuf>, D::Error> {
    struct Few;
    impl<'de> Visitor<'de> for Few {
        type Value = Vec<ByteBuf>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("some blobs")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut blobs: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| blobs.next_element().transpose()).take(1 << 20).collect()
        }
    }
    input.deserialize_seq(Few)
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
    let (mut groups, mut size) = (vec![Vec::new()], 0);
    for &blob in &record.blobs {
        if size >= PIECE_SIZE {
            size = 0;
            groups.push(Vec::new());
        }
        size += store.size_of(blob).filter(|size| *size <= MAX_BLOB_SIZE)?;
        groups.last_mut()?.push(blob);
    }
    let pieces = groups.len();
    Some(groups.into_iter().enumerate().map(move |(number, group)| {
        let contents = group
            .into_iter()
            .map(|blob| store.get(blob).ok().map(ByteBuf::from))
            .collect::<Option<_>>();
        let (value, blobs) = if number == 0 {
            (record.value.clone(), record.blobs.clone())
        } else {
            Default::default()
        };
        (
            number,
            contents.and_then(|contents| {
                Piece::seal(&encode(&Piece { key, pieces, value, blobs, contents }))
            }),
        )
    }))
}

impl Piece {
    /// The object that has this body.
    pub fn seal(body: &[u8]) -> Option<Vec<u8>> {
        let mut out = DeflateEncoder::new(Digest::of(body).0.to_vec(), Compression::fast());
        out.write_all(body).and_then(|()| out.finish()).ok()
    }

    /// Unless it is damaged, or belongs to another key.
    pub fn read(bytes: &[u8], key: Digest) -> Option<Self> {
        let ((digest, deflated), mut body) = (bytes.split_first_chunk()?, Vec::new());
        DeflateDecoder::new(deflated).take(MAX_OBJECT_SIZE).read_to_end(&mut body).ok()?;
        let piece: Self =
            postcard::from_bytes(&body).ok().filter(|_| Digest::of(&body).0 == *digest)?;
        (piece.key == key && piece.pieces <= MAX_PIECES).then_some(piece)
    }
}
