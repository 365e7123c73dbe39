//! Events: the only truth. No I/O.

mod tool;

pub use tool::*;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
