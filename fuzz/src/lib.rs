//! What the fuzzers share: each fills its corpus from the repository before it starts.

use std::fs;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the package lies in the repository")
}

/// The texts of the files with that extension anywhere below a folder of the repository.
pub fn texts(folder: &str, extension: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let paths = walkdir::WalkDir::new(repository().join(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(move |path| path.extension().is_some_and(|found| found == extension));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

pub fn seed(target: &str, inputs: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    let corpus = repository().join("fuzz/corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    for input in inputs {
        fs::write(corpus.join(format!("seed-{:016x}", xxh3_64(input.as_ref()))), input).unwrap();
    }
}
