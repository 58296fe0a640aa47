//! The IR and the machine code in a cache are those of the sources as they are now, or are not used.

use std::fs;
use std::path::Path;

use strict_project::{BackEnd, Caching, Ending, Execution, Options, Product, Target, TraceLine};
use tempfile::TempDir;

use crate::{options, test};

/// Nothing if a test or an error kept it from starting.
fn run(path: &Path, back_end: BackEnd, caching: Caching) -> Option<Ending<f64>> {
    match strict_project::run(path, &[], &Options { back_end, ..options(caching) }, || ()).unwrap() {
        Execution::Ran(ending, _) => Some(ending),
        Execution::Tested(_) => None,
    }
}

/// The same sources always give the same bytes, so these show any stale part, even a line's number.
fn build(path: &Path, caching: Caching) -> Option<Vec<u8>> {
    match strict_project::build(path, Target::HOST.unwrap(), &options(caching), None).unwrap().product? {
        Product::Program(image) => Some(image.to_bytes()),
        _ => panic!("the file has a `Run`"),
    }
}

/// Traces show other paths when a cache is run by its name.
fn without_paths(mut ending: Ending<f64>) -> Ending<f64> {
    if let Ending::Raised(error) = &mut ending {
        for line in &mut error.trace {
            if let TraceLine::Frame { function, .. } = line {
                function.path.clear();
            }
        }
    }
    ending
}

/// Says whether the program started.
pub fn assert_cached_program_is_fresh(source: &Path, context: &str) -> bool {
    let fresh = run(source, BackEnd::Vm, Caching::Off);
    assert_eq!(run(source, BackEnd::Native, Caching::ReadAndWrite), fresh, "running, {context}");
    assert!(build(source, Caching::ReadAndWrite) == build(source, Caching::Off), "building, {context}");
    let Some(fresh) = fresh.map(without_paths) else { return false };
    for back_end in [BackEnd::Native, BackEnd::Vm] {
        let stored = run(&source.with_extension("strictbinary"), back_end, Caching::Off);
        assert_eq!(stored.map(without_paths).as_ref(), Some(&fresh), "the cache on {back_end:?}, {context}");
    }
    true
}

/// The cache of a program with this result: its record, and the image that follows.
fn cache_of(source: &Path, result: u32) -> (Vec<u8>, Vec<u8>) {
    let cache = source.with_extension("strictbinary");
    fs::write(source, format!("Run Number\n\t{result}\n")).unwrap();
    test(source, Caching::ReadAndWrite);
    let record = fs::read(&cache).unwrap();
    run(source, BackEnd::Native, Caching::ReadAndWrite);
    let image = fs::read(&cache).unwrap().strip_prefix(&*record).unwrap().to_vec();
    assert!(!image.is_empty());
    (record, image)
}

#[test]
fn an_image_that_is_damaged_or_of_another_program_is_compiled_again() {
    let folder = TempDir::new().unwrap();
    let source = folder.path().join("Main.strict");
    let cache = source.with_extension("strictbinary");
    let (_, of_another) = cache_of(&source, 1);
    let (record, image) = cache_of(&source, 2);
    let flipped = |position: usize| {
        let mut image = image.clone();
        image[position] ^= 1;
        image
    };
    let cut = [1, image.len() / 2, image.len() - 1].map(|length| image[..length].to_vec());
    // The length, the signature, the label and the code.
    let flips = [0, 20, 36, 60, 90, image.len() / 2, image.len() - 1].map(flipped);
    for bad in cut.into_iter().chain(flips).chain([of_another]) {
        fs::write(&cache, [&record[..], &bad].concat()).unwrap();
        assert_eq!(run(&cache, BackEnd::Native, Caching::Off), Some(Ending::Finished(2.0)));
        assert_eq!(run(&source, BackEnd::Native, Caching::ReadAndWrite), Some(Ending::Finished(2.0)));
        assert!(fs::read(&cache).unwrap() == [&record[..], &image].concat(), "the image is written anew");
    }
}
