//! The reply to a start.
