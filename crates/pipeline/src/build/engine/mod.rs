//! What runs a build: one after another in a session, with each step's result cached.

mod cache_session;
pub(crate) mod context;
pub(crate) mod explain;
pub mod history;
mod loaded;
pub(crate) mod memo;
mod no_op;
pub mod pinned;
pub(super) mod session;
pub(super) mod source;
pub mod trace;
