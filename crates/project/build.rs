//! Hashes the compiler's sources and library into the identity that each cache must carry to be trusted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs, io};

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

const LIBRARY: &str = "../../library";

fn main() -> io::Result<()> {
    let mut hasher = Xxh3::new();
    hasher.update(env::var("TARGET").expect("cargo sets TARGET").as_bytes());
    let is_packaged = Path::new("Cargo.toml.orig").exists();
    let (mut parts, lock) = if !is_packaged && Path::new(LIBRARY).is_dir() {
        (sources_in_checkout()?, "../../Cargo.lock")
    } else {
        // A package's lock file has the checksums of the other crates, whose exact versions it requires.
        (BTreeSet::from(["src".into()]), "Cargo.lock")
    };
    if Path::new(lock).exists() {
        parts.insert(lock.into());
    } else {
        // Nothing tells which compiler this is, so it trusts only the caches of this very build.
        hasher.update(format!("{:?}", SystemTime::now()).as_bytes());
    }
    for part in &parts {
        println!("cargo::rerun-if-changed={}", part.display());
        hash(part, &mut hasher)?;
    }
    println!("cargo::rustc-env=STRICT_BUILD={:x}", build()?);
    let output = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&output).join("compiler"), hasher.digest128().to_le_bytes())
}

/// Machine code relies on the layout of the runtime's structs, which the sources alone do not decide.
fn build() -> io::Result<u128> {
    let rustc = Command::new(env::var_os("RUSTC").expect("cargo sets RUSTC")).arg("-vV").output()?;
    let settings = ["PROFILE", "CARGO_CFG_DEBUG_ASSERTIONS"].map(env::var_os);
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    // Flags that name folders change no layout, and would make a release depend on where it is built.
    let flags: Vec<&str> = flags
        .split('\x1f')
        .filter(|flag| !flag.starts_with("--remap-path-prefix") && !flag.starts_with("-L"))
        .collect();
    Ok(xxh3_128(format!("{:?}", (rustc.stdout, settings, flags)).as_bytes()))
}

/// Those of this crate and of all that it depends on. The front doors only show what these decide.
fn sources_in_checkout() -> io::Result<BTreeSet<PathBuf>> {
    let (mut sources, mut crates) = (BTreeSet::from([LIBRARY.into()]), vec!["project".to_owned()]);
    while let Some(name) = crates.pop() {
        let folder = Path::new("..").join(&name);
        if name != "library" && sources.insert(folder.join("src")) {
            let manifest = fs::read_to_string(folder.join("Cargo.toml"))?;
            let needed = manifest.lines().take_while(|line| *line != "[dev-dependencies]");
            crates
                .extend(needed.filter_map(|line| Some(line.strip_prefix("strict-")?.split(['.', ' ']).next()?.into())));
        }
    }
    Ok(sources)
}

fn hash(path: &Path, hasher: &mut Xxh3) -> io::Result<()> {
    if path.is_dir() {
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<BTreeSet<_>>>()?;
        return entries.iter().try_for_each(|entry| hash(entry, hasher));
    }
    if path.extension().is_some_and(|extension| ["rs", "strict", "lock"].iter().any(|source| extension == *source)) {
        let content = fs::read(path)?;
        hasher.update(format!("{} {}\n", path.display(), content.len()).as_bytes());
        hasher.update(&content);
    }
    Ok(())
}
