//! Lists the `.strict` files of each package for `src/lib.rs` to embed.

use std::ffi::OsStr;
use std::path::Path;
use std::{env, fs, io};

const BASE_FOLDER: &str = "Strict";
const BUNDLED_FOLDERS: &[&str] = &["Json", "Math", "Reflection"];

fn main() -> io::Result<()> {
    let output = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&output).join("base.rs"), file_list(&[BASE_FOLDER])?)?;
    fs::write(Path::new(&output).join("bundled.rs"), file_list(BUNDLED_FOLDERS)?)
}

/// A Rust expression for the files in the folders, sorted by name.
fn file_list(folders: &[&str]) -> io::Result<String> {
    let mut files = Vec::new();
    for &folder in folders {
        println!("cargo::rerun-if-changed={folder}");
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if let Some(name) = path.file_stem().filter(|_| path.extension() == Some(OsStr::new("strict"))) {
                files.push((name.to_string_lossy().into_owned(), folder));
            }
        }
    }
    files.sort();
    let entries = files.iter().map(|(name, folder)| {
        let package = if *folder == BASE_FOLDER { "" } else { folder };
        let path = format!("{folder}/{name}.strict");
        let text = format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))");
        format!("File {{ name: {name:?}, package: {package:?}, path: {path:?}, text: {text} }},\n")
    });
    Ok(format!("&[\n{}]\n", entries.collect::<String>()))
}
