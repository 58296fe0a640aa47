//! Links the unwinder into each executable that can carry a payload, and tells `strict-executable` where this crate is.

use std::env;
use std::path::Path;

/// All that the launcher is made from, in a checkout. The paths are relative, so that they still hold in a copy.
const SOURCES: [&str; 4] = [".", "../abi", "../runtime", "../../Cargo.lock"];

fn main() {
    let variable = |name| env::var(name).unwrap_or_default();
    for source in SOURCES.into_iter().filter(|source| Path::new(source).exists()) {
        println!("cargo::rerun-if-changed={source}");
    }
    println!("cargo::metadata=folder={}", variable("CARGO_MANIFEST_DIR"));
    if variable("TARGET").contains("-linux-gnu") && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        // Neither programs, test executables nor `strict` itself then need `libgcc_s`.
        println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
    }
}
