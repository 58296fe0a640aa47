//! Lists the launchers and testers that this crate embeds, so that `strict` stays one file.
//!
//! A release names a folder in `STRICT_LAUNCHERS`, which holds `<target>/launcher` and `<target>/tester` from the same
//! sources. Otherwise this builds the one launcher that needs no cross compiler.
//!
//! Stable Cargo cannot make one crate wait for the binary of another, so that takes a second Cargo with a folder of
//! its own. It uses the workspace in a checkout, and the launcher's own lock file in a package.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const STATIC: &str = "-Ctarget-feature=+crt-static";
/// Between the flags in `CARGO_ENCODED_RUSTFLAGS`.
const SEPARATOR: &str = "\x1f";

fn main() -> io::Result<()> {
    let output = PathBuf::from(variable("OUT_DIR"));
    // Cargo also runs this script again after that of the launcher, which watches the sources.
    println!("cargo::rerun-if-changed=build.rs");
    let folder = if cfg!(feature = "no-carriers") { None } else { Some(folder_of_carriers(&output)?) };
    for carrier in ["launcher", "tester"] {
        let rows = folder.as_ref().map(|folder| rows(folder, carrier)).transpose()?.unwrap_or_default();
        fs::write(output.join(carrier).with_extension("rs"), format!("&[\n{rows}]"))?;
    }
    Ok(())
}

fn folder_of_carriers(output: &Path) -> io::Result<PathBuf> {
    println!("cargo::rerun-if-env-changed=STRICT_LAUNCHERS");
    let Some(given) = env::var_os("STRICT_LAUNCHERS").map(PathBuf::from) else {
        return folder_with_own_launcher(output);
    };
    assert!(given.is_absolute() && given.is_dir(), "STRICT_LAUNCHERS must be the absolute path of a folder");
    println!("cargo::rerun-if-changed={}", given.display());
    Ok(given)
}

/// The code of the elements of `Carriers`.
fn rows(folder: &Path, carrier: &str) -> io::Result<String> {
    let targets = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<BTreeSet<_>>>()?;
    let mut rows = String::new();
    for target in targets {
        let path = folder.join(&target).join(carrier);
        if path.is_file() {
            _ = writeln!(rows, "({target:?}, include_bytes!({path:?})),");
        }
    }
    Ok(rows)
}

/// The folder stays empty on a system that is no target.
fn folder_with_own_launcher(output: &Path) -> io::Result<PathBuf> {
    let folder = output.join("launchers");
    fs::create_dir_all(&folder)?;
    let target = match (&*variable("CARGO_CFG_TARGET_OS"), &*variable("CARGO_CFG_TARGET_ARCH")) {
        (system @ ("linux" | "macos" | "windows"), "x86_64") => format!("{system}-x64"),
        (system @ ("linux" | "macos"), "aarch64") => format!("{system}-arm64"),
        _ => return Ok(folder),
    };
    let package = PathBuf::from(variable("DEP_STRICT_LAUNCHER_FOLDER"));
    let launcher = build_launcher(&package, &variable("TARGET"), &output.join("cargo"))?;
    fs::create_dir_all(folder.join(&target))?;
    fs::copy(launcher, folder.join(target).join("launcher"))?;
    Ok(folder)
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
    let mut flags = compiler_flags();
    if variable("CARGO_CFG_TARGET_OS") != "macos" {
        if links_statically(target, &flags, folder)? {
            flags.push(STATIC.into());
        } else {
            println!("cargo::warning=the C library cannot be linked statically, so built programs will need it");
        }
    }
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join(SEPARATOR));
    // Under `cargo clippy` this names the linter.
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER");
    // Cargo would read what a build script prints there as instructions.
    cargo.stdout(io::stderr());
    assert!(cargo.status()?.success(), "the launcher does not compile");
    let name = if variable("CARGO_CFG_TARGET_OS") == "windows" { "launcher.exe" } else { "launcher" };
    Ok(folder.join(target).join(profile).join(name))
}

/// Some systems have the static C library in a package of its own, such as Fedora's `glibc-static`.
fn links_statically(target: &str, flags: &[String], folder: &Path) -> io::Result<bool> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join("probe.rs"), "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(folder.join("probe.rs")).arg("--out-dir").arg(folder).args(["--target", target, STATIC]).args(flags);
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    Ok(rustc.output()?.status.success())
}

/// The user's flags, and those that keep the folders of downloaded crates out of the messages of panics. So the
/// launcher does not depend on who built it.
fn compiler_flags() -> Vec<String> {
    let given = variable("CARGO_ENCODED_RUSTFLAGS");
    let mut flags: Vec<String> = given.split_terminator(SEPARATOR).map(String::from).collect();
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    if let Ok(registries) = fs::read_dir(home.unwrap_or_default().join("registry/src")) {
        for registry in registries.flatten() {
            flags.push(format!("--remap-path-prefix={}=", registry.path().display()));
        }
    }
    flags
}
