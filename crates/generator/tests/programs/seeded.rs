//! A short hunt with fixed seeds.

use std::path::Path;

use strict_generator::{Judge, Program, Section, Spelling};

const PROGRAMS: usize = 150;
const SECTIONS: u64 = 500;

fn judge() -> Judge {
    Judge::new(Path::new(env!("CARGO_BIN_EXE_strict-generator")))
}

#[test]
fn generated_programs_show_no_fault() {
    let mut judge = judge();
    for seed in 0..PROGRAMS as u64 {
        if let Some(fault) = judge.first_fault(&Program::generate(seed)).unwrap() {
            panic!("{fault}\n{}\nrun `cargo run -p strict-generator -- reduce {seed}`", fault.detail);
        }
    }
    // Programs that end in an error at once would pass too.
    let tally = judge.tally;
    assert!(tally.logged_lines > 5 * PROGRAMS, "{tally:?}");
    assert!(tally.logged_errors > 0 && tally.logged_errors < tally.logged_lines / 5, "{tally:?}");
    assert!(tally.codes_read_back > PROGRAMS / 10 && tally.mistakes > PROGRAMS / 2, "{tally:?}");
    assert!(tally.threaded > PROGRAMS / 20 || !cfg!(target_os = "linux"), "{tally:?}");
}

#[test]
fn a_false_claim_fails_in_any_test_section() {
    let mut judge = judge();
    for seed in 0..SECTIONS {
        if let Some(fault) = judge.misjudged(&Section::generate(seed)).unwrap() {
            panic!("seed {seed}:\n{fault}");
        }
    }
}

#[test]
fn a_seed_always_gives_the_same_program() {
    let sources = |seed| Program::generate(seed).sources(Spelling::First);
    assert_eq!(sources(7), sources(7));
    assert_ne!(sources(7), sources(8));
    assert_ne!(sources(7), Program::generate(7).sources(Spelling::Second));
}
