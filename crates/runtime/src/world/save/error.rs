//! What can go wrong with a save.

use rusqlite::ErrorCode;

use super::database::VERSION;
use crate::world;
use crate::world::placement::PlacementError;

/// Why a save could not be opened, read or changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read or written. A full disk has [`std::io::ErrorKind::StorageFull`].
    #[error("cannot read or write the save: {0}")]
    Io(#[source] std::io::Error),
    /// The file is something else.
    #[error("not a save")]
    NotASave,
    /// A later version of assetc wrote it.
    #[error("the save has format {0}, and this version of assetc reads only {VERSION}")]
    Newer(u32),
    /// It is a save of another world.
    #[error("this is a save of the world `{world}` in the project named \"{project}\"")]
    OtherWorld {
        /// The project that it belongs to.
        project: Box<str>,
        /// The world that it belongs to.
        world: Box<str>,
    },
    /// Something else has it open for writing.
    #[error("the save is already open for writing")]
    Busy,
    /// Another program has written to it since it was opened.
    #[error("another program has changed the save since it was opened")]
    ChangedElsewhere,
    /// It was opened only to be read.
    #[error("the save was opened only to be read")]
    ReadOnly,
    /// The file contradicts itself.
    #[error("the save is damaged: {0}")]
    Damaged(Box<str>),
    /// No object has this id, or the one that had it was removed.
    #[error("there is no object {0}")]
    NoSuchObject(u64),
    /// The build has no sprite or animation of this name.
    #[error("there is no sprite or animation `{0}`")]
    NoSuchSprite(Box<str>),
    /// An edit breaks a rule that placements keep.
    #[error("{message}; {hint}")]
    InvalidEdit {
        /// What is wrong.
        message: Box<str>,
        /// How to fix it.
        hint: Box<str>,
    },
}

impl From<PlacementError> for world::Error {
    fn from(PlacementError { message, hint, .. }: PlacementError) -> Self {
        Error::InvalidEdit { message: message.into(), hint: hint.into() }.into()
    }
}

#[doc(hidden)]
impl From<rusqlite::Error> for world::Error {
    fn from(error: rusqlite::Error) -> Self {
        use std::io;
        use std::io::ErrorKind;
        // That is how a full disk shows when SQLite makes the index of its log.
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
            // SQLite says the same of both.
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
