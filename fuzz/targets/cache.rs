//! Any bytes as the body of a cache, under a checksum and a signature that fit, so that they reach the decoder and all behind it.
//!
//! Whoever has the key can also leave inputs out, which no loader could notice. So the failure that must
//! never be hidden lies in the tested file itself, whose digest and fingerprints a cache has to know.
#![no_main]

use std::num::NonZeroUsize;
use std::panic::{catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, process};

use libfuzzer_sys::fuzz_target;
use strict_project::{BackEnd, Caching, Mutation, Options, TestReport, UsageError, cache_with_body};

const FILES: [(&str, &str); 6] = [
    (".git/HEAD", ""),
    ("data/names.txt", "Ann\n"),
    ("Shapes/Square.strict", "has side Number\nArea = side * side\n"),
    ("Main.strict", MAIN),
    ("Edited.strict", "Twice(number) Number\n\tTwice(2) is 4\n\tTwice(0) is 0\n\tSquare(1).Area * number * 2\n"),
    ("Mutated.strict", "Large(number) Boolean\n\tLarge(9)\n\tnumber > 5\n"),
];
const MAIN: &str = "has corner Shapes/Square or None
Area(side Number) Number
\tArea(3) is 9
\tFile(\"data/names.txt\").Exists
\tfor side2, area in ((1, 1), (2, 4))
\t\tArea(side2) is area
\tfor any flag Boolean
\t\tArea(flag then 1 else -1) is 1
\tSquare(side).Area
Run
\tlogger.Log(Area(2))
";

type Invariant = fn(&Path);

/// An input's first byte chooses one of these: the cache that the rest replaces, and what must hold then.
const USES: [(&str, Invariant); 4] = [
    ("Main.strictbinary", nothing_fails),
    ("Edited.strictbinary", the_failure_shows),
    ("Mutated.mutants.strictbinary", every_mutant_is_judged),
    ("Main.strictbinary", the_program_starts_or_is_refused),
];

struct Project {
    root: PathBuf,
    mutants: usize,
}

static PROJECT: LazyLock<Project> = LazyLock::new(|| {
    let root = env::temp_dir().join(format!("strict-fuzz-{}", process::id()));
    for (path, text) in FILES {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    assert_eq!(test(&root, Caching::ReadAndWrite, Mutation::Off).counts.faults(), 0);
    let mutants = test(&root.join("Mutated.strict"), Caching::ReadAndWrite, Mutation::On).mutants.unwrap().len();
    let caches = USES.map(|(name, _)| fs::read(root.join(name)).unwrap());
    let seed = |(choice, cache): (u8, &Vec<u8>)| [&[choice], &cache[cache_with_body(&[]).len()..]].concat();
    strict_fuzz::seed("cache", (0..).zip(&caches).map(seed));
    let edited = root.join("Edited.strict");
    fs::write(&edited, fs::read_to_string(&edited).unwrap().replace("* 2", "* 3")).unwrap();
    Project { root, mutants }
});

fuzz_target!(init: { LazyLock::force(&PROJECT); }, |bytes: &[u8]| {
    let Some((&choice, body)) = bytes.split_first() else { return };
    let (name, must_hold) = USES[usize::from(choice) % USES.len()];
    let cache = PROJECT.root.join(name);
    // A file system may flush a file that is cut to nothing and written again.
    fs::remove_file(&cache).unwrap();
    fs::write(&cache, cache_with_body(body)).unwrap();
    must_hold(&PROJECT.root);
});

fn test(path: &Path, caching: Caching, mutation: Mutation) -> TestReport {
    let options = Options { caching, mutation, jobs: NonZeroUsize::new(1), ..Options::default() };
    strict_project::test(path, &options).unwrap()
}

fn nothing_fails(root: &Path) {
    assert_eq!(test(&root.join("Main.strict"), Caching::Read, Mutation::Off).counts.faults(), 0);
}

fn the_failure_shows(root: &Path) {
    let counts = test(&root.join("Edited.strict"), Caching::Read, Mutation::Off).counts;
    assert_eq!((counts.passed, counts.failed, counts.errors), (1, 1, 0));
}

fn every_mutant_is_judged(root: &Path) {
    let report = test(&root.join("Mutated.strict"), Caching::Read, Mutation::On);
    assert_eq!(report.mutants.unwrap().len(), PROJECT.mutants);
}

/// It is compiled but never run, since it would have the real outside world.
fn the_program_starts_or_is_refused(root: &Path) {
    let start = || {
        let options = Options { back_end: BackEnd::Vm, ..Options::default() };
        strict_project::run(&root.join("Main.strictbinary"), &[], &options, || resume_unwind(Box::new(())))
    };
    // A real panic never gets here: the fuzzer's hook ends the process.
    if let Ok(ended) = catch_unwind(start) {
        use UsageError::{NoProgramInCache, ProgramLeftOutOfCache, UnusableCache};
        assert!(matches!(ended, Err(UnusableCache(..) | NoProgramInCache(_) | ProgramLeftOutOfCache(_))), "{ended:?}");
    }
}
