//! One thread's work on mutants: it recalls a verdict that still holds, and otherwise lets the tests and the search decide.

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use strict_analysis::sources::{FileId, Sources};
use strict_analysis::tree::FunctionId;
use strict_analysis::{Edit, Subject, Test, TestForm};
use strict_driver::Runner;
use strict_testing::Loader;
use strict_testing::mutation::{self, KillingTestSearch, PassingTest, Patch, TestEnding, Variants};
use strict_workspace::{Digest, Files};

use super::{Fate, Mutant, Plan, TestPlace, Tried, Verdict, Verdicts};
use crate::access::sandbox;
use crate::cache::Caching;
use crate::cache::inputs::{Cached, InputTracker};
use crate::options::Options;

/// How many of a generic method's functions are searched for a killing test.
const MOST_SEARCHES: usize = 3;

pub(super) struct Worker<'a> {
    files: &'a Files,
    options: &'a Options<'a>,
    plan: &'a Plan,
    runner: Runner<'a>,
    /// Absent without caches.
    tracker: Option<InputTracker<'a>>,
    tests: FxHashMap<FileId, Vec<Test<'a>>>,
    loaded: FxHashMap<TestPlace, LoadedTest<'a>>,
}

struct LoadedTest<'a> {
    test: Test<'a>,
    reached: Vec<(FileId, Subject, FunctionId)>,
    fingerprint: Digest,
}

/// What the mutants of one declaration share.
struct Mutated<'a> {
    file: FileId,
    subject: Subject,
    /// Empty if the code does not compile.
    functions: Vec<FunctionId>,
    /// Of all tests that can reach it, sorted.
    fingerprints: Vec<Digest>,
    suite: Suite<'a>,
    searches: Option<Vec<KillingTestSearch<'a>>>,
    reached_lines: FxHashMap<u32, bool>,
}

/// The tests that pass on the real code.
#[derive(Default)]
struct Suite<'a> {
    tests: Vec<PassingTest<'a>>,
    fingerprints: Vec<Digest>,
    /// Something besides the sources may decide which tests these are, or what they find.
    asked_outside: bool,
    /// The file of a test that can reach the code and fails or does not compile, so that no verdict would be right.
    blocker: Option<FileId>,
}

impl<'a> Worker<'a> {
    pub fn new(files: &'a Files, arena: &'a Bump, options: &'a Options<'a>, plan: &'a Plan) -> Self {
        let mut runner = Runner::for_tests(files, arena, sandbox::for_named_folder(files));
        runner.choose_hosts_with(move |file| sandbox::for_file(files, file));
        runner.stop_when(options.cancelled);
        let tracker = (options.caching != Caching::Off).then(|| InputTracker::new(files, options));
        Worker { files, options, plan, runner, tracker, tests: FxHashMap::default(), loaded: FxHashMap::default() }
    }

    /// Adds what a later run may reuse to the file's `verdicts`.
    pub fn judge(&mut self, file: FileId, edits: &[Edit], verdicts: &mut Verdicts) -> Vec<Mutant> {
        let (source, mut mutants) = (self.files.source(file), Vec::new());
        let edits: Vec<_> = edits.iter().zip(self.runner.program().write_edits(file, edits)).collect();
        let by_subject = edits.chunk_by(|(one, _), (other, _)| one.subject == other.subject);
        for edits in by_subject.take_while(|_| !self.options.is_cancelled()) {
            let Some(mut mutated) = self.open(file, edits[0].0.subject, verdicts) else { continue };
            let method = self.runner.program().subject_name(file, mutated.subject);
            for &(edit, code) in edits.iter().take_while(|_| !self.options.is_cancelled()) {
                let Some(variants) =
                    code.and_then(|code| mutation::variants(&mut self.runner, &mutated.functions, code))
                else {
                    continue;
                };
                let (fate, cached) = self.fate(&mut mutated, &variants, edit.line, verdicts);
                mutants.push(Mutant {
                    path: source.path.into(),
                    line: edit.line,
                    method: method.into(),
                    change: edit.describe(source.text),
                    replaced: edit.span.range(),
                    replacement: edit.replacement.clone(),
                    fate,
                    cached,
                    blocker: mutated.suite.blocker,
                });
            }
        }
        mutants
    }

    /// Also says whether it was recalled.
    fn fate(
        &mut self,
        mutated: &mut Mutated<'a>,
        variants: &Variants<'a>,
        line: u32,
        verdicts: &mut Verdicts,
    ) -> (Fate, bool) {
        if mutated.suite.blocker.is_some() {
            return (Fate::Skipped, false);
        }
        let key = self.key(variants);
        let earlier = key.and_then(|key| self.earlier(mutated.file, key));
        let recalled = earlier.filter(|earlier| self.still_holds(mutated, variants, earlier));
        let (verdict, is_repeatable) = match recalled {
            Some(verdict) => (verdict.clone(), true),
            None => self.try_mutant(mutated, variants),
        };
        let fate = match &verdict {
            Verdict::KilledBy { is_over_budget: false, .. } => Fate::Killed,
            Verdict::KilledBy { is_over_budget: true, .. } => Fate::OverBudget,
            Verdict::Alive { killing_test: Some(line), .. } => Fate::Survived(line.clone()),
            _ if self.is_reached(mutated, line) => Fate::Undecided,
            _ => Fate::Unreached,
        };
        if let Some(key) = key.filter(|_| is_repeatable) {
            verdicts.0.insert(key, Cached { result: verdict, reads: Vec::new() });
        }
        (fate, recalled.is_some())
    }

    fn earlier(&mut self, file: FileId, key: Digest) -> Option<&'a Verdict> {
        Some(&self.plan.earlier.get(&file)?.get(key, self.tracker.as_mut()?)?.result)
    }

    /// Nothing for a template that no test uses and that does not work with Numbers.
    fn open(&mut self, file: FileId, subject: Subject, verdicts: &mut Verdicts) -> Option<Mutated<'a>> {
        let places = self.plan.tests.get(&(file, subject)).map_or(&[][..], Vec::as_slice);
        let (mut functions, mut fingerprints) = (Vec::new(), Vec::new());
        for &place in places {
            let LoadedTest { reached, fingerprint, .. } = self.load(place);
            let from_first = &reached[reached.partition_point(|&(home, other, _)| (home, other) < (file, subject))..];
            let own = from_first.iter().take_while(|&&(home, other, _)| (home, other) == (file, subject));
            functions.extend(own.map(|&(.., function)| function));
            fingerprints.push(*fingerprint);
        }
        let mut suite = self.suite((file, subject), places, verdicts);
        if functions.is_empty() {
            let plain = self.runner.program().plain_function(file, subject);
            match self.runner.load(plain) {
                Ok(()) => functions.push(plain),
                Err(_) if self.runner.program().is_of_template(plain) && suite.blocker.is_none() => return None,
                Err(_) => suite.blocker = suite.blocker.or(Some(file)),
            }
        }
        functions.sort_unstable();
        functions.dedup();
        // Ids depend on what this thread did before.
        let program = self.runner.program();
        functions.sort_by_cached_key(|&id| {
            let function = program.function(id);
            let parameters = function.locals[..function.parameters as usize].iter();
            let names: Vec<_> = parameters.map(|&ty| program.types().name(ty)).collect();
            (names.concat().len(), names, format!("{:?}", function.kind))
        });
        fingerprints.sort_unstable();
        let reached_lines = FxHashMap::default();
        Some(Mutated { file, subject, functions, fingerprints, suite, searches: None, reached_lines })
    }

    fn load(&mut self, place @ (file, position): TestPlace) -> &mut LoadedTest<'a> {
        self.loaded.entry(place).or_insert_with(|| {
            let test = self.tests.entry(file).or_insert_with(|| self.runner.program().check_file(file).tests)[position];
            self.runner.load_test(&test).expect("the plan lists only tests that can run");
            let program = self.runner.program();
            let fingerprint =
                self.tracker.as_mut().map_or(Digest::default(), |tracker| tracker.fingerprint(program, &test, ""));
            LoadedTest { test, reached: program.subjects_reached(test.form.functions()), fingerprint }
        })
    }

    fn key(&mut self, variants: &Variants<'a>) -> Option<Digest> {
        let (fingerprints, program) = (&mut self.tracker.as_mut()?.fingerprints, self.runner.program());
        let each = variants.iter().map(|&(id, variant)| fingerprints.of_variant(program, id, variant));
        Some(Digest::of(each.collect::<Vec<_>>()))
    }

    fn still_holds(&mut self, mutated: &mut Mutated<'a>, variants: &Variants<'a>, earlier: &Verdict) -> bool {
        match earlier {
            Verdict::KilledBy { test, .. } => mutated.fingerprints.binary_search(test).is_ok(),
            Verdict::Passes { .. } => false,
            Verdict::Alive { tests, .. } if *tests != self.fingerprint_of_tests(mutated) => false,
            // What the line's names mean is in no fingerprint.
            Verdict::Alive { killing_test, .. } => killing_test.as_ref().is_none_or(|line| {
                let patch = self.runner.patch(variants);
                let search = mutated.searches.iter().flatten().next();
                search.is_some_and(|search| search.kills(&mut self.runner, &patch, line))
            }),
        }
    }

    /// Gives the verdict, and whether the sources alone decided it.
    fn try_mutant(&mut self, mutated: &mut Mutated<'a>, variants: &Variants<'a>) -> (Verdict, bool) {
        let patch = self.runner.patch(variants);
        self.runner.take_outside_influence();
        if let Some((killer, ending)) =
            mutation::killer(&mut self.runner, &patch, &mutated.suite.tests, self.options.sampling)
        {
            let asked_outside = self.runner.take_outside_influence() || mutated.suite.asked_outside;
            let (test, is_over_budget) = (mutated.suite.fingerprints[killer], ending != TestEnding::Failed);
            return (Verdict::KilledBy { test, is_over_budget }, !asked_outside);
        }
        let (tests, killing_test) = (self.fingerprint_of_tests(mutated), self.killing_test(mutated, &patch));
        mutated.suite.asked_outside |= self.runner.take_outside_influence();
        (Verdict::Alive { tests, killing_test }, !mutated.suite.asked_outside)
    }

    /// The tests at these places must be loaded.
    fn suite(
        &mut self,
        (file, subject): (FileId, Subject),
        places: &[TestPlace],
        verdicts: &mut Verdicts,
    ) -> Suite<'a> {
        let mut suite = Suite { blocker: self.plan.blocked.get(&(file, subject)).copied(), ..Suite::default() };
        let mut places = places.to_vec();
        // A method's own lines are the likeliest to notice, and the cheapest.
        places.sort_by_cached_key(|place| {
            let test = &self.loaded[place].test;
            let is_own = place.0 == file && subject == Subject::Method(test.method_index);
            (matches!(test.form, TestForm::Property(_)), !is_own)
        });
        for place in places {
            let LoadedTest { test, fingerprint, .. } = self.loaded[&place];
            let source = self.files.source(place.0).text;
            let Tried { real_steps, asked_outside } = match self.earlier(file, fingerprint) {
                Some(&Verdict::Passes { real_steps }) => Tried { real_steps: Some(real_steps), asked_outside: false },
                _ => *self.plan.tried[&place].get_or_init(|| {
                    self.runner.take_outside_influence();
                    let real_steps = mutation::steps_to_pass(&mut self.runner, &test, source, self.options.sampling);
                    Tried { real_steps, asked_outside: self.runner.take_outside_influence() }
                }),
            };
            let Some(real_steps) = real_steps else { return Suite { blocker: Some(place.0), ..suite } };
            if self.tracker.is_some() && !asked_outside {
                verdicts.0.insert(fingerprint, Cached { result: Verdict::Passes { real_steps }, reads: Vec::new() });
            }
            suite.asked_outside |= asked_outside;
            suite.fingerprints.push(fingerprint);
            suite.tests.push(PassingTest { test, source, real_steps });
        }
        suite
    }

    fn searches<'c>(&mut self, mutated: &'c mut Mutated<'a>) -> &'c mut Vec<KillingTestSearch<'a>> {
        let tests = &mutated.suite.tests;
        mutated.searches.get_or_insert_with(|| {
            let search =
                |&id| KillingTestSearch::new(&mut self.runner, (mutated.subject, id), tests, self.options.sampling);
            mutated.functions.iter().filter_map(search).take(MOST_SEARCHES).collect()
        })
    }

    /// Of all that decides whether a mutant lives, and which test is found for it.
    fn fingerprint_of_tests(&mut self, mutated: &mut Mutated<'a>) -> Digest {
        let searches = self.searches(mutated);
        let Some(InputTracker { fingerprints, .. }) = &mut self.tracker else { return Digest::default() };
        let probes = searches.iter().map(|search| fingerprints.of_function(self.runner.program(), search.function()));
        let probes: Vec<_> = probes.collect();
        Digest::of((&mutated.fingerprints, probes, self.options.sampling.seed))
    }

    fn killing_test(&mut self, mutated: &mut Mutated<'a>, patch: &Patch<'a>) -> Option<String> {
        self.searches(mutated).iter_mut().find_map(|search| search.killing_test(&mut self.runner, patch))
    }

    fn is_reached(&mut self, mutated: &mut Mutated<'a>, line: u32) -> bool {
        let tests = &mutated.suite.tests;
        let is_reached =
            || mutation::is_reached(&mut self.runner, (&mutated.functions, line), tests, self.options.sampling);
        *mutated.reached_lines.entry(line).or_insert_with(is_reached)
    }
}
