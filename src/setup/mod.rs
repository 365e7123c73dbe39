//! Registering hookctl with a host, and checking that it works.

pub mod doctor;
pub mod install;
