//! Tells the build of the launcher where these sources lie, which differs between a checkout and a registry.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=folder={}", std::env::var("CARGO_MANIFEST_DIR").expect("cargo names the folder"));
    println!("cargo::rustc-check-cfg=cfg(launcher)");
}
