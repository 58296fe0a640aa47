//! Links the binary for a fixed address and with its own unwinder, where that is known to work.
//!
//! Without a fixed address, every start relocates 10,000 pointers, which is a fifth of the time that testing a small file takes.
//! The heap, the stack, the system's libraries and all native code still get random addresses.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // Neither `strict` nor a test executable then needs `libgcc_s`.
        println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
    }
}
