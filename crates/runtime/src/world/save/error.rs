//! What can go wrong with a save.

use std::io;
use std::io::ErrorKind;

use rusqlite::ErrorCode;

use super::store::database::VERSION;
use crate::world;
use crate::world::placement::PlacementError;

/// An error from opening, reading or changing a save.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read or written. A full disk has [`std::io::ErrorKind::StorageFull`].
    #[error("cannot read or write the save: {0}")]
    Io(#[source] std::io::Error),
    /// The file is not a save.
    #[error("not a save")]
    NotASave,
    /// A later version of assetc wrote the file, in this format version.
    #[error("the save has format {0}, and this version of assetc reads only {VERSION}")]
    Newer(u32),
    /// The save belongs to another project.
    #[error("this is a save of the project named \"{project}\"")]
    OtherWorld {
        /// The project that the save belongs to.
        project: Box<str>,
        /// The first world that the save has changes to, which is empty if there is none.
        world: Box<str>,
    },
    /// The save is already open for writing, in this program or another.
    #[error("the save is already open for writing")]
    Busy,
    /// Another program has written to the save since it was opened.
    #[error("another program has changed the save since it was opened")]
    ChangedElsewhere,
    /// An edit or a commit was tried on a save that was opened read-only.
    #[error("the save was opened only to be read")]
    ReadOnly,
    /// The file fails a checksum, or is inconsistent. Nothing more is written to it.
    #[error("the save is damaged: {0}")]
    Damaged(Box<str>),
    /// No object has this id, or the one that had it was removed.
    #[error("there is no object {0}")]
    NoSuchObject(u64),
    /// The build has no sprite or animation of this name.
    #[error("there is no sprite or animation `{0}`")]
    NoSuchSprite(Box<str>),
    /// The edit would make an invalid object, such as one with a coordinate out of range.
    #[error("{message}; {hint}")]
    InvalidEdit {
        /// A description of what is wrong.
        message: Box<str>,
        /// Advice on how to fix it.
        hint: Box<str>,
    },
}

impl Error {
    #[cold]
    pub(super) fn damaged(why: &str) -> world::Error {
        Self::Damaged(why.into()).into()
    }

    pub(super) fn invalid(message: impl Into<Box<str>>, hint: &str) -> world::Error {
        Self::InvalidEdit { message: message.into(), hint: hint.into() }.into()
    }
}

impl From<PlacementError> for world::Error {
    fn from(PlacementError { message, hint, .. }: PlacementError) -> Self {
        Error::InvalidEdit { message: message.into(), hint: hint.into() }.into()
    }
}

#[doc(hidden)]
impl From<rusqlite::Error> for world::Error {
    fn from(error: rusqlite::Error) -> Self {
        // This is how a full disk shows up when SQLite creates the index of its write-ahead log.
        let cannot_grow = error
            .sqlite_error()
            .is_some_and(|error| error.extended_code.get() == rusqlite::ffi::SQLITE_IOERR_SHMSIZE);
        Self::Save(match error.sqlite_error_code() {
            _ if cannot_grow => Error::Io(io::Error::new(
                ErrorKind::StorageFull,
                "a file cannot grow, as when the disk is full",
            )),
            Some(ErrorCode::NotADatabase) => Error::NotASave,
            Some(ErrorCode::DatabaseBusy) => Error::Busy,
            Some(ErrorCode::DiskFull) => Error::Io(io::Error::new(ErrorKind::StorageFull, error)),
            // SQLite reports both causes with the same code.
            Some(ErrorCode::DatabaseCorrupt) => {
                Error::Damaged("it is malformed, or the disk failed to read it".into())
            }
            None | Some(ErrorCode::ConstraintViolation | ErrorCode::Unknown) => {
                Error::Damaged(error.to_string().into())
            }
            Some(_) => Error::Io(io::Error::other(error)),
        })
    }
}
