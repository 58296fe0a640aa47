//! Hashes the compiler's sources and library into the identity that each cache must carry to be trusted.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use xxhash_rust::xxh3::Xxh3;

const WORKSPACE: &str = "../..";

fn main() -> io::Result<()> {
    let workspace = Path::new(WORKSPACE);
    let mut parts = vec![workspace.join("library"), workspace.join("Cargo.lock")];
    // The command line only prints what the other crates decide.
    let crates = sorted_entries(&workspace.join("crates"))?.into_iter().filter(|folder| !folder.ends_with("cli"));
    parts.extend(crates.map(|folder| folder.join("src")));
    let mut hasher = Xxh3::new();
    hasher.update(env::var("TARGET").expect("cargo sets TARGET").as_bytes());
    for part in parts.iter().filter(|part| part.exists()) {
        println!("cargo::rerun-if-changed={}", part.display());
        hash(part, &mut hasher)?;
    }
    let output = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&output).join("compiler"), hasher.digest128().to_le_bytes())
}

fn hash(path: &Path, hasher: &mut Xxh3) -> io::Result<()> {
    if path.is_dir() {
        return sorted_entries(path)?.iter().try_for_each(|entry| hash(entry, hasher));
    }
    if path.extension().is_some_and(|extension| ["rs", "strict", "lock"].iter().any(|source| extension == *source)) {
        let content = fs::read(path)?;
        hasher.update(format!("{} {}\n", path.display(), content.len()).as_bytes());
        hasher.update(&content);
    }
    Ok(())
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}
