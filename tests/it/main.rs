//! Drives the built binary as a user or a host would. One crate, so that it links once.

mod sandbox;
