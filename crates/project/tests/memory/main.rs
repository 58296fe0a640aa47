//! Values never change, yet a dead one's memory is reused, and none is ever leaked.

mod in_place;
mod large_methods;
mod model;
mod random_programs;

use std::fs;

use strict_project::{Entry, Keep, Options, Status, TestResult, Untested};

/// Tests the first of some types, demanding that every test passes and leaks nothing.
fn passing_tests(types: &[(&str, &str)]) -> Vec<TestResult> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).with_extension("strict");
    for (name, source) in types {
        fs::write(path(name), source).unwrap();
    }
    let options = Options { keep: Keep::All, untested: Untested::Allowed, ..Options::default() };
    let report = strict_project::test(&path(types[0].0), &options).unwrap();
    let entries = report.files.into_iter().flat_map(|file| file.entries);
    entries
        .map(|entry| match entry {
            Entry::Test(test) if test.status == Status::Passed && test.memory.leaked_bytes == 0 => test,
            fault => panic!("{fault:#?}\nin this file:\n{}", types[0].1),
        })
        .collect()
}
