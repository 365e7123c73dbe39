//! The folds that interpret events. No I/O.

pub mod topics;
