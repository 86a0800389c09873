//! What runs a build: the cache of steps, and the record of what they read.

mod basis;
mod cache_session;
pub(super) mod context;
pub(super) mod explain;
mod hashes;
pub mod history;
pub mod inputs;
pub(super) mod memo;
pub mod pinned;
mod receipt;
pub(super) mod session;
pub(super) mod source;
mod survey;
pub mod trace;
