//! One update of one project: each outdated file is confirmed, or else tested and, for an editor, reviewed.

use std::panic::{self, AssertUnwindSafe};

use rustc_hash::{FxHashMap, FxHashSet};
use strict_analysis::sources::{FileId, Sources};
use strict_project::cache::inputs::Dependencies;
use strict_project::cache::{Reuse, Tested, Tester};
use strict_project::report::problems::Problems;
use strict_project::session::batches::in_batches;
use strict_project::{Entry, Keep, Options, TestResult};
use strict_workspace::{Part, workers};

use super::review::{Examined, Reviewed, Reviewer, project_for};
use super::{FileState, Freshness, OnChecked, OnResult};

/// For a smaller file, a new thread with its cold memory costs what it saves.
const LEAST_BYTES_FOR_TWO_THREADS: usize = 16_000;

type Results = FxHashMap<String, FileState>;

pub(super) struct Round<'r> {
    pub part: &'r Part,
    pub options: Options<'r>,
    pub first: Option<FileId>,
    pub on_checked: Option<OnChecked<'r>>,
    /// Only for an editor.
    pub on_result: Option<OnResult<'r>>,
}

enum Step {
    Confirmed(Option<Dependencies>),
    Tested(Box<FileState>),
}

impl Round<'_> {
    /// Gives the files that were tested, or nothing if it was cancelled.
    pub fn run(&self, results: &mut Results) -> Option<FxHashSet<FileId>> {
        let (Part { files, covered }, mut tested) = (self.part, FxHashSet::default());
        loop {
            let state = |file| results.get(files.shown(file));
            let is_due = |&file: &FileId| state(file).is_none_or(|state| state.freshness != Freshness::Fresh);
            let mut due: Vec<_> = covered.iter().copied().filter(is_due).collect();
            if due.is_empty() {
                break;
            }
            let has_passed =
                |file| state(file).is_none_or(|state| state.tests.counts.failed == 0 && state.problems.is_empty());
            due.sort_by_cached_key(|&file| (Some(file) != self.first, has_passed(file)));
            let steps = self.steps(&due, results);
            let is_complete = steps.len() == due.len();
            self.keep(steps, results, &mut tested);
            if !is_complete {
                return None;
            }
        }
        if let Some(on_result) = self.on_result {
            self.pass_on_problems(results, on_result);
        }
        Some(tested)
    }

    fn keep(&self, steps: Vec<(FileId, Step)>, results: &mut Results, tested: &mut FxHashSet<FileId>) {
        let Part { files, covered } = self.part;
        // What a tested file reads of others may have changed, in those that it rested on or now rests on.
        let (mut used, mut uses_any) = (FxHashSet::default(), false);
        let mut note = |state: &FileState| match &state.dependencies {
            Some(dependencies) => used.extend(dependencies.files.iter().copied()),
            None => uses_any = true,
        };
        for (file, step) in steps {
            match (step, results.get_mut(files.shown(file))) {
                (Step::Confirmed(used), Some(state)) => {
                    (state.dependencies, state.freshness, state.due_methods) = (used, Freshness::Fresh, None)
                }
                (Step::Confirmed(_), None) => unreachable!("only a result can be confirmed"),
                (Step::Tested(state), earlier) => {
                    if let Some(earlier) = earlier {
                        note(earlier);
                    }
                    note(&state);
                    tested.insert(file);
                    results.insert(files.shown(file).into(), *state);
                }
            }
        }
        for &file in covered.iter().filter(|&file| (uses_any || used.contains(file)) && !tested.contains(file)) {
            if let Some(state) = results.get_mut(files.shown(file)).filter(|state| state.asks_project()) {
                state.freshness = Freshness::Stale;
            }
        }
    }

    /// Shows each file the errors in it that only other files have met, as with a generic method.
    fn pass_on_problems(&self, results: &mut Results, on_result: OnResult) {
        let (Part { files, covered }, mut met) = (self.part, Problems::default());
        let mut with_passed_on = Vec::new();
        for &file in covered {
            let state = &results[files.shown(file)];
            met.absorb(state.problems.outside(file));
            with_passed_on.extend(state.review.as_ref().is_some_and(Reviewed::has_passed_on).then_some(file));
        }
        for file in met.files().chain(with_passed_on) {
            let review = results.get_mut(files.shown(file)).and_then(|state| state.review.as_mut());
            if let Some(result) = review.and_then(|review| review.pass_on(met.remarks(file))) {
                on_result(result);
            }
        }
    }

    fn steps(&self, due: &[FileId], results: &Results) -> Vec<(FileId, Step)> {
        let (Part { files, covered }, options) = (self.part, &Options { keep: Keep::All, ..self.options });
        let project = project_for(files, due);
        let on_checked = |file: FileId, problems: &Problems| {
            if let Some(on_checked) = self.on_checked {
                on_checked(files.shown(file).as_ref(), problems.remarks(file).collect());
            }
        };
        let shares = workers::in_parallel(due, options.jobs, |queue| {
            let mut steps = Vec::new();
            in_batches(files, queue.share().take_while(|_| !options.is_cancelled()), |arena, batch| {
                let mut tester = Tester::new(files, arena, options, covered.len());
                tester.session.on_checked = Some(&on_checked);
                tester.tracks_methods = self.on_result.is_some();
                let mut reviewer =
                    self.on_result.map(|_| Reviewer::new(self.part, arena, &project, tester.most_listed));
                for &file in batch {
                    let earlier = results.get(files.shown(file));
                    let step = AssertUnwindSafe(|| self.step((&mut tester, reviewer.as_mut()), file, earlier));
                    match panic::catch_unwind(step) {
                        Ok(step) => steps.extend(step.map(|step| (file, step))),
                        // An editor goes on with the other files, in a new batch.
                        Err(_) if let Some(on_result) = self.on_result => {
                            let review = Reviewed::of_fault(files, file);
                            on_result(&review.result);
                            let state = FileState { review: Some(review), ..FileState::default() };
                            return steps.push((file, Step::Tested(Box::new(state))));
                        }
                        Err(cause) => panic::resume_unwind(cause),
                    }
                }
            });
            steps
        });
        shares.into_iter().flatten().collect()
    }

    /// Nothing if it was cancelled.
    fn step(
        &self,
        (tester, reviewer): (&mut Tester, Option<&mut Reviewer>),
        file: FileId,
        earlier: Option<&FileState>,
    ) -> Option<Step> {
        let files = &self.part.files;
        let (record, mut reuse) = (earlier.and_then(|earlier| earlier.record.as_ref()), Reuse::NotTried);
        if let Some((earlier, record)) = earlier.zip(record) {
            match (tester.check(file, record), &earlier.review) {
                (Err(miss), _) => reuse = Reuse::Missed(miss),
                _ if earlier.freshness == Freshness::Stale => {}
                (Ok(used), None) => return Some(Step::Confirmed(used)),
                (Ok(used), Some(review)) if let Some(reviewed) = review.check(files, file) => {
                    return Some(Step::Confirmed(Dependencies::union(used, reviewed)));
                }
                (Ok(_), Some(_)) => {}
            }
        }
        let in_part = earlier.and_then(|earlier| self.test_due_methods(tester, file, earlier));
        let test = || match record {
            Some(_) => tester.test(file, record, reuse),
            None => tester.test_file(file),
        };
        let (examined, Tested { mut findings, record, dependencies, methods }) = match (in_part, &reviewer) {
            (Some(in_part), _) => in_part,
            (None, Some(reviewer)) if self.is_worth_two_threads(file) => reviewer.examine_beside(file, test),
            (None, _) => (None, test()),
        };
        if !findings.compiles() {
            tester.session.runner.program().give_problems_again();
        }
        let (record, tests, problems) = (record?, findings.reports.pop()?, findings.problems);
        let reads = record.inputs().paths_read().map(|path| files.root().join(path)).collect();
        let mut state =
            FileState { tests, problems, record: Some(record), dependencies, reads, methods, ..FileState::default() };

        if let Some((reviewer, on_result)) = reviewer.zip(self.on_result) {
            let examined = examined.unwrap_or_else(|| reviewer.examine(file));
            let review =
                reviewer.review(file, examined, &mut state, earlier.and_then(|earlier| earlier.review.as_ref()));
            on_result(&state.review.insert(review).result);
        }
        Some(Step::Tested(Box::new(state)))
    }

    /// The other methods keep their results, and mostly the rules need not look at the file again either.
    /// Gives nothing if the whole file has to be tested.
    fn test_due_methods(
        &self,
        tester: &mut Tester,
        file: FileId,
        earlier: &FileState,
    ) -> Option<(Option<Examined>, Tested)> {
        let (due, review, record) = (earlier.due_methods.as_ref()?, earlier.review.as_ref()?, earlier.record.as_ref()?);
        let methods = &review.result.methods;
        let lines: Vec<_> = due.iter().map(|&method| methods[method as usize].lines.clone()).collect();
        let more = review.inputs.as_ref().filter(|_| !review.asks_project);
        let mut tested = tester.test_methods(file, due, &lines, (record, more))?;
        let report = tested.findings.reports.last_mut()?;
        for (_, method) in (0..).zip(methods).filter(|(position, _)| !due.contains(position)) {
            for test in &method.tests {
                report.counts.count(&test.status);
                report.entries.push(Entry::Test(TestResult { cached: true, ..test.clone() }));
            }
        }
        let both = tested.methods.as_mut().zip(earlier.methods.as_ref());
        let review_holds = both.is_some_and(|(inputs, earlier)| inputs.complete(earlier, due, review.has_issues()));
        let inputs = tested.record.as_ref()?.inputs().sources();
        Some((review_holds.then(|| review.examined_again(inputs)).flatten(), tested))
    }

    /// The user waits for the file that is being typed in.
    fn is_worth_two_threads(&self, file: FileId) -> bool {
        self.first == Some(file)
            && self.options.jobs.is_some_and(|jobs| jobs.get() > 1)
            && self.part.files.source(file).text.len() >= LEAST_BYTES_FOR_TWO_THREADS
    }
}
