//! Recording the values of lines must change nothing that a generated program does.

use std::fs;
use std::path::Path;

use strict_generator::{Program, Spelling};
use strict_project::{Entry, Options, Record, Status, TestReport, TestResult};

const PROGRAMS: u64 = 120;

fn only_test(report: &TestReport) -> &TestResult {
    match &report.files[0].entries[..] {
        [Entry::Test(test)] => test,
        other => panic!("{other:#?}"),
    }
}

#[test]
fn recording_changes_no_output_error_or_copy() {
    let programs = std::env::var("STRICT_SEEDS").map_or(PROGRAMS, |count| count.parse().expect("a number"));
    let entry = Path::new(Program::ENTRY).file_stem().unwrap().display();
    let (mut logged, mut reached) = (0, 0);
    for seed in 0..programs {
        let folder = tempfile::tempdir().unwrap();
        Program::generate(seed).sources(Spelling::First).write(folder.path()).unwrap();
        // The test always fails, so that its result holds all that the program logged.
        let trial = folder.path().join("Trial.strict");
        fs::write(&trial, format!("Outcome Number\n\tOutcome is 1\n\t{entry}.Run\n\t0\n")).unwrap();
        let [plain, recorded] = [Record::Nothing, Record::Lines]
            .map(|record| strict_project::test(&trial, &Options { record, ..Options::default() }).unwrap());
        let [expected, got] = [&plain, &recorded].map(only_test);
        assert_eq!((&expected.status, expected.memory), (&got.status, got.memory), "seed {seed}");
        let Status::Failed(failure) = &got.status else { panic!("seed {seed}: {got:?}") };
        logged += failure.log.lines().count() as u64;
        let coverage = recorded.coverage.unwrap();
        reached += coverage.files.iter().flat_map(|file| &file.lines).filter(|line| line.has_run()).count() as u64;
    }
    assert!(logged > 5 * programs && reached > 20 * programs, "{logged} lines logged, {reached} reached");
}
