//! The generated project and the programs are what the benchmarks take them for.

use strict_bench::programs::{Program, Suite};
use strict_bench::test_project::TestProject;

#[test]
fn the_project_and_its_twin_hold_the_same_number_of_tests() {
    let project = TestProject::SMALL;
    assert_eq!(project.test_count(), 3000);
    assert_eq!(project.lua_twin().matches("assert(").count(), 3000);
    for (name, text) in project.sources() {
        let methods: Vec<&str> =
            text.lines().filter(|line| !line.starts_with('\t')).filter_map(|line| line.split('(').next()).collect();
        assert_eq!(methods.len(), 10, "{name}");
        for method in methods {
            assert_eq!(text.matches(&format!("\n\t{method}(")).count(), 3, "{method} in {name}");
        }
    }
}

#[test]
fn every_program_has_an_entry_and_its_twins() {
    let programs = Program::all().unwrap();
    for (suite, least) in [(Suite::General, 10), (Suite::Data, 8), (Suite::Unseen, 4)] {
        assert!(programs.iter().filter(|program| program.suite == suite).count() >= least);
    }
    for program in programs {
        let extensions: &[&str] = if program.suite == Suite::General { &["lua", "js", "c"] } else { &["c"] };
        for file in extensions.iter().map(|extension| program.twin(extension)).chain([program.entry()]) {
            assert!(file.is_file(), "{} is missing", file.display());
        }
    }
}
