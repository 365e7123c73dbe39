//! One branch of a git repository as a drop box for events.
//!
//! Machines only ever add files to it, each under a name that no other writer can choose, so there
//! is nothing to merge. What is in the files, and which events are due, is for the folder above.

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
