//! Rust's usual start-up reads `/proc/self/maps` to find the stack, which every hook would pay for.
#![no_main]

#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    hookctl::main()
}
