//! The transport for sync: files of events on one branch of a git repository.
//!
//! Machines only ever add files to it, each under a name that no other writer can choose, so there
//! is nothing to merge. The parent module decides which events go into the files.

mod address;
mod branch;
mod commit;
mod key;
mod manifest;
mod ranges;
mod scratch;
pub mod segment;
mod state;

pub use address::Address;
pub use branch::{BRANCH, Branch, Push, RemoteFile};
pub use commit::CommitBuilder;
pub use key::Key;
pub use manifest::{MANIFEST, Manifest};
pub use state::{Progress, State};
