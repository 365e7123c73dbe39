//! Rust's usual start-up reads `/proc/self/maps` to find the stack, which every hook would pay for.
//! Only glibc gives the standard library the arguments without that start-up, so only there is it
//! skipped.
#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    hookctl::main()
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() {
    hookctl::main()
}
