//! Mutation testing: finds the edits of the covered files and the tests that reach each, and shares them among threads.

mod worker;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use strict_analysis::sources::{FileId, Sources};
use strict_analysis::{Edit, Program, Subject, TestForm};
use strict_syntax::{Diagnostic, Rule};
use strict_workspace::{Digest, Files, Part, workers};

use crate::cache::inputs::ResultTable;
use crate::cache::{Caching, EXTENSION, store};
use crate::options::Options;
use crate::session::batches::in_batches;
use worker::Worker;

/// About what the mutants of one batch may take, since a worker can start afresh only between two batches.
const BATCH_BYTES: usize = 8 << 20;
/// About what a byte of source takes once it is parsed, checked and loaded.
const BYTES_A_SOURCE_BYTE: usize = 100;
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
    /// For a skipped one, the file with the test that fails or does not compile.
    pub blocker: Option<FileId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    Killed,
    /// Killed, but by a test that used up its steps or memory, and not by a wrong result.
    OverBudget,
    /// With a line that passes on the real code and fails on the mutant.
    Survived(String),
    /// It survived because no test runs its line, and no killing test was found.
    Unreached,
    /// No difference from the real code was found.
    Undecided,
    /// Not judged, since a test that can reach it fails or does not compile.
    Skipped,
}

impl Fate {
    pub fn is_killed(&self) -> bool {
        matches!(self, Fate::Killed | Fate::OverBudget)
    }

    pub fn is_survivor(&self) -> bool {
        matches!(self, Fate::Survived(_) | Fate::Unreached)
    }
}

/// By the fingerprint of the mutated code. A verdict for which a test read a file is not kept, so none lists reads.
type Verdicts = ResultTable<Verdict>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Verdict {
    /// It holds as long as there is a test with this fingerprint.
    KilledBy { test: Digest, is_over_budget: bool },
    /// No verdict on a mutant: the test with this fingerprint passes on the real code within these steps.
    Passes { real_steps: i64 },
    /// It holds while the tests that reach the code, and the values drawn for it, have this fingerprint.
    Alive { tests: Digest, killing_test: Option<String> },
}

fn cache_path(files: &Files, file: FileId) -> PathBuf {
    files.path(file).with_extension(format!("mutants.{EXTENSION}"))
}

/// A test by its file, and its position among that file's tests.
type TestPlace = (FileId, usize);

/// What is known before any mutant runs.
#[derive(Default)]
struct Plan {
    batches: FxHashMap<FileId, Vec<Vec<Edit>>>,
    tests: FxHashMap<(FileId, Subject), Vec<TestPlace>>,
    /// What a test that does not compile could reach, with the file of that test.
    blocked: FxHashMap<(FileId, Subject), FileId>,
    /// Filled by the first worker that needs the test.
    tried: FxHashMap<TestPlace, OnceLock<Tried>>,
    earlier: FxHashMap<FileId, Verdicts>,
}

/// What a test does on the real code.
#[derive(Clone, Copy)]
struct Tried {
    /// Absent if it fails.
    real_steps: Option<i64>,
    asked_outside: bool,
}

/// In the order of the covered files and their lines.
pub fn judge(part: &Part, options: &Options) -> Vec<Mutant> {
    judge_by(part, &part.files.with_tests().collect::<Vec<_>>(), options)
}

/// Only the tests of the covered files and of `tested` count.
pub fn judge_by(part: &Part, tested: &[FileId], options: &Options) -> Vec<Mutant> {
    let (Part { files, covered }, plan) = (part, Plan::new(part, tested, options));
    if options.is_cancelled() {
        return Vec::new();
    }
    let batches = covered.iter().flat_map(|&file| plan.batches[&file].iter().map(move |edits| (file, edits)));
    let batches: Vec<_> = batches.enumerate().collect();
    let shares = workers::in_parallel(&batches, options.jobs, |queue| {
        let (mut all_judged, mut verdicts) = (Vec::new(), FxHashMap::<_, Verdicts>::default());
        let (mut arena, mut batches) = (Bump::new(), queue.share().peekable());
        while batches.peek().is_some() {
            let (mut worker, mut most_bytes) = (Worker::new(files, &arena, options, &plan), None);
            for &(position, (file, edits)) in batches.by_ref() {
                all_judged.push((position, worker.judge(file, edits, verdicts.entry(file).or_default())));
                // Judged mutants stay in the arena. The first batch shows what starting afresh costs.
                let used = arena.allocated_bytes() - arena.chunk_capacity();
                if used > *most_bytes.get_or_insert(3 * used) {
                    break;
                }
            }
            drop(worker);
            arena.reset();
        }
        (all_judged, verdicts)
    });
    let (mut all_judged, mut verdicts) = (Vec::new(), FxHashMap::<_, Verdicts>::default());
    for (judged, found) in shares {
        all_judged.extend(judged);
        found.into_iter().for_each(|(file, part)| verdicts.entry(file).or_default().0.extend(part.0));
    }
    all_judged.sort_unstable_by_key(|&(position, _)| position);
    let mutants = all_judged.into_iter().flat_map(|(_, mutants)| mutants).collect();
    if options.caching == Caching::ReadAndWrite && options.shard.is_none() && options.mutated_name.is_none() {
        verdicts.retain(|file, verdicts| plan.earlier.get(file) != Some(verdicts));
        for (&file, verdicts) in &verdicts {
            store::save_table(files.file_system(), &cache_path(files, file), verdicts);
        }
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
            in_batches(files, queue.share().take_while(|_| !options.is_cancelled()), |arena, batch| {
                let mut program = Program::new(files, arena);
                program.judge_style_with(strict_rules::is_raised_in_block);
                for &file in batch {
                    plan.add_tests(&mut program, file, |file| is_covered.get(&file) == Some(&true));
                    if is_covered[&file] {
                        plan.add_edits(&mut program, files, file, options);
                    }
                }
            });
            plan
        });
        let mut whole = Plan::default();
        let mut all_blocked = Vec::new();
        for Plan { batches, tests, blocked, tried, earlier } in shares {
            whole.batches.extend(batches);
            all_blocked.extend(blocked);
            whole.tried.extend(tried);
            whole.earlier.extend(earlier);
            tests.into_iter().for_each(|(subject, tests)| whole.tests.entry(subject).or_default().extend(tests));
        }
        let ranks: FxHashMap<_, _> = all.into_iter().zip(0..).collect();
        // Which thread came first must not decide the file that is named.
        all_blocked.sort_unstable_by_key(|(_, file)| ranks[file]);
        whole.blocked.extend(all_blocked);
        for (&(own, _), tests) in &mut whole.tests {
            tests.sort_unstable_by_key(|&(file, position)| (file != own, ranks[&file], position));
        }
        whole
    }

    fn add_tests(&mut self, program: &mut Program, file: FileId, is_covered: impl Fn(FileId) -> bool) {
        let checked = program.check_file(file);
        let mut broken = Vec::new();
        for (position, test) in checked.tests.into_iter().enumerate() {
            if test.slow || matches!(test.form, TestForm::Compile { .. }) {
                continue;
            }
            if test.form.functions().filter(|&function| program.prepare(function).blocked).count() > 0 {
                broken.extend(test.form.functions());
                continue;
            }
            let mut reached = program.subjects_reached(test.form.functions());
            reached.dedup_by_key(|&mut (file, subject, _)| (file, subject));
            for (home, subject, _) in reached.into_iter().filter(|&(home, ..)| is_covered(home)) {
                self.tests.entry((home, subject)).or_default().push((file, position));
            }
            self.tried.insert((file, position), OnceLock::new());
        }
        // A test with an error of its own is not among the tests.
        let mut meant = FxHashSet::default();
        for problem in checked.problems.iter().filter(|problem| problem.file == file) {
            let Diagnostic { rule, span, .. } = problem.diagnostic;
            if rule.is_style() || rule == Rule::MethodMustHaveTest {
                continue;
            }
            for (home, method) in program.methods_meant_at(file, span) {
                if meant.insert((home, method)) {
                    self.blocked.insert((home, method), file);
                    let function = program.plain_function(home, method);
                    program.prepare(function);
                    broken.push(function);
                }
            }
        }
        self.blocked
            .extend(program.subjects_reached(broken.into_iter()).into_iter().map(|(home, at, _)| ((home, at), file)));
    }

    fn add_edits(&mut self, program: &mut Program, files: &Files, file: FileId, options: &Options) {
        let mut edits = program.edits(file);
        if let Some(shard) = options.shard {
            edits.retain(|edit| shard.holds(files.name(file), program.subject_name(file, edit.subject), ""));
        }
        if let Some(name) = options.mutated_name {
            edits.retain(|edit| crate::is_called(program.subject_name(file, edit.subject), name));
        }
        self.batches.insert(file, split_edits(edits, program, file, files.source(file).text.len()));
        if options.caching != Caching::Off {
            self.earlier.insert(file, store::load_table(files.file_system(), &cache_path(files, file)));
        }
    }
}

/// Each mutant is a copy of its declaration, and each of its killing tests is compiled in a copy of the file.
fn split_edits(edits: Vec<Edit>, program: &mut Program, file: FileId, file_bytes: usize) -> Vec<Vec<Edit>> {
    let (mut batches, mut bytes) = (Vec::<Vec<Edit>>::new(), 0);
    for edit in edits {
        let needed = file_bytes + BYTES_A_SOURCE_BYTE * program.code_bytes(file, edit.subject);
        bytes += needed;
        match batches.last_mut().filter(|batch| bytes <= BATCH_BYTES && batch.len() < LARGEST_BATCH) {
            Some(batch) => batch.push(edit),
            None => {
                batches.push(vec![edit]);
                bytes = needed;
            }
        }
    }
    batches
}
