//! Caches that are cut short or have bytes flipped, with and without a checksum and a signature that fit.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use strict_project::{BackEnd, Caching, Ending, Execution, Options, UsageError, cache_with_body};

use crate::project::Project;
use crate::{assert_same, options, test};

fn flip(bytes: &mut [u8], rng: &mut Rng) {
    let position = rng.usize(..bytes.len());
    bytes[position] ^= if rng.bool() { 1 << rng.u32(..8) } else { rng.u8(1..) };
}

fn flipped_under_a_repaired_checksum(whole: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut body = whole[cache_with_body(&[]).len()..].to_vec();
    // The inputs come first, and are a small part of a cache that holds a program.
    let end = if rng.bool() { body.len() } else { body.len().min(560) };
    (0..rng.u32(1..3)).for_each(|_| flip(&mut body[..end], rng));
    cache_with_body(&body)
}

fn cached_project(rng: &mut Rng) -> (Project, Vec<(PathBuf, Vec<u8>)>) {
    let project = Project::new(rng);
    let sources = test(project.root(), Caching::ReadAndWrite).files.into_iter().map(|file| PathBuf::from(file.path));
    let caches = sources.map(|source| source.with_extension("strictbinary"));
    (project, caches.map(|path| (path.clone(), fs::read(path).unwrap())).collect())
}

#[test]
fn a_damaged_cache_is_a_miss() {
    let rng = &mut Rng::with_seed(1);
    let (project, caches) = cached_project(rng);
    let fresh = test(project.root(), Caching::Off);
    for round in 0..30 {
        for (path, whole) in &caches {
            let mut bytes = whole.clone();
            if rng.bool() {
                bytes.truncate(rng.usize(..whole.len()))
            } else {
                flip(&mut bytes, rng)
            }
            fs::write(path, bytes).unwrap();
        }
        let report = test(project.root(), Caching::ReadAndWrite);
        assert_same(&report, &fresh, &format!("round {round}"));
        assert_eq!(report.counts.cached, 0);
        assert!(caches.iter().all(|(path, whole)| fs::read(path).unwrap() == *whole), "the caches are written anew");
    }
}

#[test]
fn flips_under_a_repaired_checksum_hide_no_failure() {
    let rng = &mut Rng::with_seed(2);
    let (mut project, caches) = cached_project(rng);
    for (path, mut ty) in project.types.clone().into_iter().step_by(2) {
        ty.values = ty.values.map(|value| value + 1);
        project.save(path, ty);
    }
    let failed = test(project.root(), Caching::Off).counts.failed;
    let mut cached = 0;
    for _ in 0..100 {
        caches.iter().for_each(|(path, whole)| fs::write(path, flipped_under_a_repaired_checksum(whole, rng)).unwrap());
        let counts = test(project.root(), Caching::Read).counts;
        assert_eq!((counts.failed, counts.errors), (failed, 0));
        cached += counts.cached;
    }
    assert!(failed > 0 && cached > 0);
}

fn run(path: &Path) -> Result<Ending<f64>, UsageError> {
    // Every back end gets the same checked IR, and the VM starts far sooner.
    let options = Options { back_end: BackEnd::Vm, ..options(Caching::Off) };
    match strict_project::run(path, &[], &options, || ())? {
        Execution::Ran(ending, memory) => {
            assert_eq!(memory.leaked_bytes, 0);
            Ok(ending)
        }
        Execution::Tested(report) => panic!("the program did not start: {report:?}"),
    }
}

#[test]
fn flips_under_a_repaired_checksum_never_crash_a_program() {
    let rng = &mut Rng::with_seed(3);
    let (project, _) = cached_project(rng);
    let cache = project.root().join("Main.strictbinary");
    assert_eq!(run(&cache).unwrap(), run(&cache.with_extension("strict")).unwrap());
    let whole = fs::read(&cache).unwrap();
    let (mut ran, mut refused) = (0, 0);
    for _ in 0..1000 {
        fs::write(&cache, flipped_under_a_repaired_checksum(&whole, rng)).unwrap();
        match run(&cache) {
            Ok(_) => ran += 1,
            Err(
                UsageError::UnusableCache(..) | UsageError::NoProgramInCache(_) | UsageError::ProgramLeftOutOfCache(_),
            ) => refused += 1,
            Err(other) => panic!("{other}"),
        }
    }
    assert!(ran > 0 && refused > 0);
}
