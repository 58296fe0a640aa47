//! Compiles the runtime as the launcher: the executable that every built program is a copy of.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const ALWAYS: [&str; 9] = [
    "--crate-name=launcher",
    "--crate-type=bin",
    "--edition=2024",
    "--cfg=launcher",
    // Most of the runtime's interface is unused here, and its own build reports all other warnings.
    "--cap-lints=allow",
    "-Cpanic=abort",
    "-Cstrip=symbols",
    "-Cdebug-assertions=off",
    // A relative path keeps the folder's name out of the executable.
    "src/lib.rs",
];
const FAST_CODE: [&str; 3] = ["-Copt-level=3", "-Ccodegen-units=1", "-Clto=fat"];

fn main() {
    let variable = |name| env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"));
    let runtime = variable("DEP_STRICT_RUNTIME_FOLDER");
    let launcher = Path::new(&variable("OUT_DIR")).join("launcher");
    println!("cargo::rerun-if-changed={runtime}/src");
    if variable("CARGO_CFG_TARGET_OS") != "linux" {
        return fs::write(launcher, []).expect("the output folder is writable");
    }
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.current_dir(runtime).args(variable("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(ALWAYS).args(["--target", &variable("TARGET")]).arg("-o").arg(launcher);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    if variable("OPT_LEVEL") != "0" {
        rustc.args(FAST_CODE);
    }
    assert!(rustc.status().expect("rustc starts").success(), "the launcher does not compile");
}
