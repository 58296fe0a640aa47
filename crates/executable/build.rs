//! Builds the launcher, which this crate embeds so that `strict` stays one file.
//!
//! Stable Cargo cannot make one crate wait for the binary of another, so this starts a second Cargo with a folder of
//! its own. That one uses the workspace in a checkout, and the launcher's own lock file in a package.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let output = PathBuf::from(variable("OUT_DIR"));
    // Cargo also runs this script again after that of the launcher, which watches the sources.
    println!("cargo::rerun-if-changed=build.rs");
    if variable("CARGO_CFG_TARGET_OS") != "linux" {
        return fs::write(output.join("launcher"), []);
    }
    let package = PathBuf::from(variable("DEP_STRICT_LAUNCHER_FOLDER"));
    let launcher = build_launcher(&package, &variable("TARGET"), &output.join("cargo"))?;
    fs::copy(&launcher, output.join("launcher"))?;
    Ok(())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// Gives the path of the binary.
fn build_launcher(package: &Path, target: &str, folder: &Path) -> io::Result<PathBuf> {
    let profile = if variable("OPT_LEVEL") == "0" { "launcher-unoptimised" } else { "launcher" };
    let mut cargo = Command::new(variable("CARGO"));
    cargo.current_dir(package);
    cargo.args(["build", "--bin=launcher", "--features=binary", "--config=profiles.toml"]);
    cargo.args(["--profile", profile, "--target", target]);
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        cargo.arg(format!("--config=target.{target}.linker={linker:?}"));
    }
    // The outer Cargo holds the lock of its own folders.
    cargo.env("CARGO_TARGET_DIR", folder).env("CARGO_BUILD_BUILD_DIR", folder);
    cargo.env("CARGO_ENCODED_RUSTFLAGS", compiler_flags());
    // Under `cargo clippy` this names the linter.
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER");
    // Cargo would read what a build script prints there as instructions.
    cargo.stdout(io::stderr());
    assert!(cargo.status()?.success(), "the launcher does not compile");
    Ok(folder.join(target).join(profile).join("launcher"))
}

/// The user's flags, and those that keep the folders of downloaded crates out of the messages of panics. So the
/// launcher does not depend on who built it.
fn compiler_flags() -> String {
    const SEPARATOR: &str = "\x1f";
    let given = variable("CARGO_ENCODED_RUSTFLAGS");
    let mut flags: Vec<String> = given.split_terminator(SEPARATOR).map(String::from).collect();
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    if let Ok(registries) = fs::read_dir(home.unwrap_or_default().join("registry/src")) {
        for registry in registries.flatten() {
            flags.push(format!("--remap-path-prefix={}=", registry.path().display()));
        }
    }
    flags.join(SEPARATOR)
}
