//! Values never change, yet a dead one's memory is reused, and none is ever leaked.

mod in_place;
mod large_methods;
mod model;
mod random_programs;

use std::fs;

use strict_project::{Entry, Keep, Options, Record, Status, TestResult, Untested};

/// Tests the first of some types, demanding that every test passes and leaks nothing,
/// and that recording the values of lines changes nothing about that or about what is copied.
fn passing_tests(types: &[(&str, &str)]) -> Vec<TestResult> {
    let [plain, recorded] = [Record::Nothing, Record::Lines].map(|record| passing_tests_with(record, types));
    assert_eq!(plain.len(), recorded.len());
    for (plain, recorded) in plain.iter().zip(&recorded) {
        assert_eq!(plain.memory, recorded.memory, "recording changed `{}` in:\n{}", plain.expression, types[0].1);
    }
    plain
}

fn passing_tests_with(record: Record, types: &[(&str, &str)]) -> Vec<TestResult> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).with_extension("strict");
    for (name, source) in types {
        fs::write(path(name), source).unwrap();
    }
    let options = Options { keep: Keep::All, untested: Untested::Allowed, record, ..Options::default() };
    let report = strict_project::test(&path(types[0].0), &options).unwrap();
    let entries = report.files.into_iter().flat_map(|file| file.entries);
    entries
        .map(|entry| match entry {
            Entry::Test(test) if test.status == Status::Passed && test.memory.leaked_bytes == 0 => test,
            fault => panic!("{fault:#?}\nin this file:\n{}", types[0].1),
        })
        .collect()
}
