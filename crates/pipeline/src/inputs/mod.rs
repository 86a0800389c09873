//! What a build read.
//!
//! Every read, listing and absence goes through a [`Recorder`], which leaves a [`Record`]. Each
//! question about freshness is answered from that record: whether a build has nothing to do, whether
//! a project must be loaded again, what a depfile or a build script lists, and what is watched.

mod known;
mod listing;
mod record;
mod recorder;

pub use self::known::KnownFiles;
pub use self::record::{FileRecord, FolderRecord, FolderRole, Record};
pub use self::recorder::Recorder;
