//! Mutation testing: finds the edits of the covered files and the tests that reach each, and shares them among threads.

mod court;

use std::ops::Range;

use rustc_hash::FxHashMap;
use strict_analysis::sources::{FileId, Sources};
use strict_analysis::{Edit, Program, Subject, TestForm};

use crate::cache::{Caching, Verdicts};
use crate::files::{Files, Part};
use crate::options::Options;
use crate::session::wear::in_stints;
use crate::session::workers;
use court::Court;

/// A mutant's code may be as long as its file, and a worker can start afresh only between two batches.
const BATCH_BYTES: usize = 4 << 20;
const LARGEST_BATCH: usize = 200;

/// One small edit of the source, and what the tests made of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutant {
    pub path: String,
    pub line: u32,
    /// The method or constant.
    pub method: String,
    /// Such as `replaced > with >=`.
    pub change: String,
    /// In bytes of the file's text, without a byte order mark.
    pub replaced: Range<usize>,
    pub replacement: String,
    pub fate: Fate,
    pub cached: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    Killed,
    /// With a line that passes on the real code and fails on the mutant.
    Survived(String),
    /// It survived because no test runs its line, and no killing test was found.
    Unreached,
    /// No difference from the real code was found.
    Undecided,
}

impl Fate {
    pub fn is_survivor(&self) -> bool {
        matches!(self, Fate::Survived(_) | Fate::Unreached)
    }
}

/// A test by its file, and its position among that file's tests.
type TestPlace = (FileId, usize);

/// What is known before any mutant runs.
#[derive(Default)]
struct Plan {
    edits: FxHashMap<FileId, Vec<Edit>>,
    tests: FxHashMap<(FileId, Subject), Vec<TestPlace>>,
    earlier: FxHashMap<FileId, Verdicts>,
}

/// In the order of the covered files and their lines.
pub(crate) fn judge(part: &Part, options: &Options) -> Vec<Mutant> {
    judge_by(part, &part.files.with_tests().collect::<Vec<_>>(), options)
}

/// Only the tests of the covered files and of `tested` count.
pub(crate) fn judge_by(part: &Part, tested: &[FileId], options: &Options) -> Vec<Mutant> {
    let (Part { files, covered }, plan) = (part, Plan::new(part, tested, options));
    let batches = covered.iter().flat_map(|&file| {
        let size = (BATCH_BYTES / files.source(file).text.len().max(1)).clamp(1, LARGEST_BATCH);
        plan.edits[&file].chunks(size).map(move |edits| (file, edits))
    });
    let batches: Vec<_> = batches.enumerate().collect();
    let shares = workers::in_parallel(&batches, options.jobs, |queue| {
        let mut rulings = Vec::new();
        in_stints(queue.share(), |arena, stint| {
            let mut court = Court::new(files, arena, options, &plan);
            rulings.extend(stint.map(|&(position, (file, edits))| (position, file, court.judge(file, edits))));
        });
        rulings
    });
    let mut rulings: Vec<_> = shares.into_iter().flatten().collect();
    rulings.sort_unstable_by_key(|&(position, ..)| position);
    let (mut mutants, mut verdicts) = (Vec::new(), FxHashMap::<_, Verdicts>::default());
    for (_, file, (judged, remembered)) in rulings {
        mutants.extend(judged);
        verdicts.entry(file).or_default().0.extend(remembered);
    }
    if options.caching == Caching::ReadAndWrite && options.shard.is_none() && options.mutated_name.is_none() {
        verdicts.retain(|file, verdicts| plan.earlier.get(file) != Some(verdicts));
        verdicts.iter().for_each(|(&file, verdicts)| verdicts.save(files, file));
    }
    mutants
}

impl Plan {
    fn new(Part { files, covered }: &Part, tested: &[FileId], options: &Options) -> Plan {
        let mut is_covered: FxHashMap<_, _> = tested.iter().map(|&file| (file, false)).collect();
        is_covered.extend(covered.iter().map(|&file| (file, true)));
        let mut all: Vec<_> = is_covered.keys().copied().collect();
        all.sort_unstable_by_key(|&file| files.shown(file));
        let shares = workers::in_parallel(&all, options.jobs, |queue| {
            let mut plan = Plan::default();
            in_stints(queue.share(), |arena, stint| {
                let mut program = Program::new(files, arena);
                program.judge_style_with(strict_rules::is_raised_in_block);
                for &file in stint {
                    plan.add_tests(&mut program, file, |file| is_covered.get(&file) == Some(&true));
                    if is_covered[&file] {
                        plan.add_edits(&mut program, files, file, options);
                    }
                }
            });
            plan
        });
        let mut whole = Plan::default();
        for Plan { edits, tests, earlier } in shares {
            whole.edits.extend(edits);
            whole.earlier.extend(earlier);
            tests.into_iter().for_each(|(subject, tests)| whole.tests.entry(subject).or_default().extend(tests));
        }
        let ranks: FxHashMap<_, _> = all.into_iter().zip(0..).collect();
        for (&(own, _), tests) in &mut whole.tests {
            tests.sort_unstable_by_key(|&(file, position)| (file != own, ranks[&file], position));
        }
        whole
    }

    fn add_tests(&mut self, program: &mut Program, file: FileId, is_covered: impl Fn(FileId) -> bool) {
        for (position, test) in program.check_file(file).tests.into_iter().enumerate() {
            let can_run = !test.slow && !matches!(test.form, TestForm::Compile { .. });
            if !can_run || test.form.functions().any(|function| program.prepare(function).blocked) {
                continue;
            }
            let mut reached = program.subjects_reached(test.form.functions());
            reached.dedup_by_key(|&mut (file, subject, _)| (file, subject));
            for (home, subject, _) in reached.into_iter().filter(|&(home, ..)| is_covered(home)) {
                self.tests.entry((home, subject)).or_default().push((file, position));
            }
        }
    }

    fn add_edits(&mut self, program: &mut Program, files: &Files, file: FileId, options: &Options) {
        let mut edits = program.edits(file);
        if let Some(shard) = options.shard {
            edits.retain(|edit| shard.holds(files.name(file), program.subject_name(file, edit.subject), ""));
        }
        if let Some(name) = options.mutated_name {
            edits.retain(|edit| crate::is_called(program.subject_name(file, edit.subject), name));
        }
        self.edits.insert(file, edits);
        if options.caching != Caching::Off {
            self.earlier.insert(file, Verdicts::load(files, file));
        }
    }
}
