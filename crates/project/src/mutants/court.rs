//! One thread's work on mutants: it recalls a verdict that still holds, and otherwise lets the tests and the search decide.

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use strict_analysis::sources::{FileId, Sources};
use strict_analysis::tree::FunctionId;
use strict_analysis::{Edit, Fingerprints, Subject, Test, TestForm};
use strict_testing::{Patch, Runner, Search, Variants, Witness};

use super::{Fate, Mutant, Plan, TestPlace};
use crate::access::sandbox::Sandbox;
use crate::cache::{Caching, Remembered};
use crate::digest::Digest;
use crate::files::Files;
use crate::options::Options;

/// How many of a generic method's functions are searched for a killing test.
const MOST_SEARCHES: usize = 3;

pub(super) struct Court<'a> {
    files: &'a Files,
    options: &'a Options<'a>,
    plan: &'a Plan,
    runner: Runner<'a>,
    /// Absent without caches.
    fingerprints: Option<Fingerprints<'a>>,
    tests: FxHashMap<FileId, Vec<Test<'a>>>,
    loaded: FxHashMap<TestPlace, Loaded<'a>>,
}

struct Loaded<'a> {
    test: Test<'a>,
    reached: Vec<(FileId, Subject, FunctionId)>,
    fingerprint: Digest,
    /// Set once it has run on the real code.
    tried: Option<Tried<'a>>,
}

#[derive(Clone, Copy)]
struct Tried<'a> {
    witness: Option<Witness<'a>>,
    asked_outside: bool,
}

/// What the mutants of one declaration share.
struct Case<'a> {
    file: FileId,
    subject: Subject,
    functions: Vec<FunctionId>,
    places: &'a [TestPlace],
    /// Of all tests that can reach it, sorted.
    fingerprints: Vec<Digest>,
    jury: Option<Jury<'a>>,
    searches: Option<Vec<Search<'a>>>,
    reached_lines: FxHashMap<u32, bool>,
}

/// The tests that pass on the real code.
#[derive(Default)]
struct Jury<'a> {
    witnesses: Vec<Witness<'a>>,
    fingerprints: Vec<Digest>,
    /// Something besides the sources may decide which tests these are, or what they find.
    asked_outside: bool,
}

impl<'a> Court<'a> {
    pub fn new(files: &'a Files, arena: &'a Bump, options: &'a Options<'a>, plan: &'a Plan) -> Self {
        let mut runner = Runner::for_tests(files, arena, Box::new(Sandbox::new(files.root())));
        runner.stop_when(options.cancelled);
        let fingerprints = (options.caching != Caching::Off)
            .then(|| Fingerprints::new(|file| u128::from_le_bytes(files.identity(file).0)));
        Court { files, options, plan, runner, fingerprints, tests: FxHashMap::default(), loaded: FxHashMap::default() }
    }

    /// Also gives the verdicts that a later run may reuse.
    pub fn judge(&mut self, file: FileId, edits: &[Edit]) -> (Vec<Mutant>, Vec<(Digest, Remembered)>) {
        let (source, mut mutants, mut remembered) = (self.files.source(file), Vec::new(), Vec::new());
        let edits: Vec<_> = edits.iter().zip(self.runner.program().write_edits(file, edits)).collect();
        let by_subject = edits.chunk_by(|(one, _), (other, _)| one.subject == other.subject);
        for edits in by_subject.take_while(|_| !self.options.is_cancelled()) {
            let Some(mut case) = self.open(file, edits[0].0.subject) else { continue };
            let method = self.runner.program().subject_name(file, case.subject);
            for &(edit, code) in edits.iter().take_while(|_| !self.options.is_cancelled()) {
                let Some(variants) = code.and_then(|code| self.runner.variants(&case.functions, code)) else {
                    continue;
                };
                let key = self.key(&variants);
                let earlier = key.and_then(|key| self.plan.earlier.get(&file)?.0.get(&key));
                let recalled = earlier.filter(|earlier| self.still_holds(&mut case, &variants, earlier));
                let (verdict, is_repeatable) = match recalled {
                    Some(verdict) => (verdict.clone(), true),
                    None => self.try_mutant(&mut case, &variants),
                };
                let fate = match &verdict {
                    Remembered::KilledBy(_) => Fate::Killed,
                    Remembered::Alive { killing_test: Some(line), .. } => Fate::Survived(line.clone()),
                    Remembered::Alive { .. } if self.is_reached(&mut case, edit.line) => Fate::Undecided,
                    Remembered::Alive { .. } => Fate::Unreached,
                };
                remembered.extend(key.filter(|_| is_repeatable).map(|key| (key, verdict)));
                mutants.push(Mutant {
                    path: source.path.into(),
                    line: edit.line,
                    method: method.into(),
                    change: edit.describe(source.text),
                    replaced: edit.span.range(),
                    replacement: edit.replacement.clone(),
                    fate,
                    cached: recalled.is_some(),
                });
            }
        }
        (mutants, remembered)
    }

    /// Nothing for a template that no test uses and that does not work with Numbers.
    fn open(&mut self, file: FileId, subject: Subject) -> Option<Case<'a>> {
        let places = self.plan.tests.get(&(file, subject)).map_or(&[][..], Vec::as_slice);
        let (mut functions, mut fingerprints) = (Vec::new(), Vec::new());
        for &place in places {
            let Loaded { reached, fingerprint, .. } = self.load(place);
            let from_first = &reached[reached.partition_point(|&(home, other, _)| (home, other) < (file, subject))..];
            let own = from_first.iter().take_while(|&&(home, other, _)| (home, other) == (file, subject));
            functions.extend(own.map(|&(.., function)| function));
            fingerprints.push(*fingerprint);
        }
        if functions.is_empty() {
            functions.push(self.runner.program().plain_function(file, subject));
            self.runner.load(functions[0]).ok()?;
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
        Some(Case { file, subject, functions, places, fingerprints, jury: None, searches: None, reached_lines })
    }

    fn load(&mut self, place @ (file, position): TestPlace) -> &mut Loaded<'a> {
        self.loaded.entry(place).or_insert_with(|| {
            let test = self.tests.entry(file).or_insert_with(|| self.runner.program().check_file(file).tests)[position];
            self.runner.load_test(&test).expect("the plan lists only tests that can run");
            let program = self.runner.program();
            let fingerprint = self.fingerprints.as_mut().map_or(Digest::default(), |fingerprints| {
                let sampling = matches!(test.form, TestForm::Property(_)).then_some(self.options.sampling);
                Digest::of((fingerprints.of_test(program, &test), sampling))
            });
            Loaded { test, reached: program.subjects_reached(test.form.functions()), fingerprint, tried: None }
        })
    }

    fn key(&mut self, variants: &Variants<'a>) -> Option<Digest> {
        let (fingerprints, program) = (self.fingerprints.as_mut()?, self.runner.program());
        let each = variants.iter().map(|&(id, variant)| fingerprints.of_variant(program, id, variant));
        Some(Digest::of(each.collect::<Vec<_>>()))
    }

    fn still_holds(&mut self, case: &mut Case<'a>, variants: &Variants<'a>, earlier: &Remembered) -> bool {
        match earlier {
            Remembered::KilledBy(test) => case.fingerprints.binary_search(test).is_ok(),
            Remembered::Alive { trial, .. } if *trial != self.trial(case) => false,
            // What the line's names mean is in no fingerprint.
            Remembered::Alive { killing_test, .. } => killing_test.as_ref().is_none_or(|line| {
                let patch = self.runner.patch(variants);
                case.searches.iter().flatten().next().is_some_and(|search| search.kills(&mut self.runner, &patch, line))
            }),
        }
    }

    /// Gives the verdict, and whether the sources alone decided it.
    fn try_mutant(&mut self, case: &mut Case<'a>, variants: &Variants<'a>) -> (Remembered, bool) {
        let (patch, jury) = (self.runner.patch(variants), self.jury(case));
        self.runner.take_outside_influence();
        if let Some(killer) = self.runner.first_to_fail(&patch, &jury.witnesses, self.options.sampling) {
            let asked_outside = self.runner.take_outside_influence() || jury.asked_outside;
            return (Remembered::KilledBy(jury.fingerprints[killer]), !asked_outside);
        }
        let (trial, killing_test) = (self.trial(case), self.killing_test(case, &patch));
        let jury = self.jury(case);
        jury.asked_outside |= self.runner.take_outside_influence();
        (Remembered::Alive { trial, killing_test }, !jury.asked_outside)
    }

    fn jury<'c>(&mut self, case: &'c mut Case<'a>) -> &'c mut Jury<'a> {
        case.jury.get_or_insert_with(|| {
            let mut jury = Jury::default();
            let is_own = |(file, _): TestPlace, test: &Test| {
                file == case.file && case.subject == Subject::Method(test.method_index)
            };
            let mut places = case.places.to_vec();
            // A method's own lines are the likeliest to notice, and the cheapest.
            places.sort_by_cached_key(|place| {
                let test = &self.loaded[place].test;
                (matches!(test.form, TestForm::Property(_)), !is_own(*place, test))
            });
            for place in places {
                let loaded = self.loaded.get_mut(&place).expect("a case's tests are loaded");
                let tried = *loaded.tried.get_or_insert_with(|| {
                    self.runner.take_outside_influence();
                    let source = self.files.source(place.0).text;
                    let witness = self.runner.witness(loaded.test, source, self.options.sampling);
                    Tried { witness, asked_outside: self.runner.take_outside_influence() }
                });
                jury.asked_outside |= tried.asked_outside;
                jury.fingerprints.extend(tried.witness.map(|_| loaded.fingerprint));
                jury.witnesses.extend(tried.witness);
            }
            jury
        })
    }

    fn searches<'c>(&mut self, case: &'c mut Case<'a>) -> &'c mut Vec<Search<'a>> {
        self.jury(case);
        let witnesses = case.jury.as_ref().map_or(&[][..], |jury| &jury.witnesses);
        case.searches.get_or_insert_with(|| {
            let search = |&id| Search::new(&mut self.runner, (case.subject, id), witnesses, self.options.sampling);
            case.functions.iter().filter_map(search).take(MOST_SEARCHES).collect()
        })
    }

    /// Of all that decides whether a mutant lives, and which test is found for it.
    fn trial(&mut self, case: &mut Case<'a>) -> Digest {
        let searches = self.searches(case);
        let Some(fingerprints) = &mut self.fingerprints else { return Digest::default() };
        let probes = searches.iter().map(|search| fingerprints.of_function(self.runner.program(), search.function()));
        let probes: Vec<_> = probes.collect();
        Digest::of((&case.fingerprints, probes, self.options.sampling.seed))
    }

    fn killing_test(&mut self, case: &mut Case<'a>, patch: &Patch<'a>) -> Option<String> {
        self.searches(case).iter_mut().find_map(|search| search.killing_test(&mut self.runner, patch))
    }

    fn is_reached(&mut self, case: &mut Case<'a>, line: u32) -> bool {
        self.jury(case);
        let witnesses = case.jury.as_ref().map_or(&[][..], |jury| &jury.witnesses);
        let is_reached = || self.runner.is_reached((&case.functions, line), witnesses, self.options.sampling);
        *case.reached_lines.entry(line).or_insert_with(is_reached)
    }
}
