//! Tells the build of the launcher where these sources lie, which differs between a checkout and a registry.

fn main() {
    // A checkout may have been copied with its products, and the folder named then holds other sources by now.
    println!("cargo::rerun-if-changed=src");
    println!("cargo::metadata=folder={}", std::env::var("CARGO_MANIFEST_DIR").expect("cargo names the folder"));
    println!("cargo::rustc-check-cfg=cfg(launcher)");
}
