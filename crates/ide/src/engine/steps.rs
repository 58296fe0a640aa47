//! One update of one project: each outdated file is confirmed, or else tested and, for an editor, reviewed.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use strict_analysis::sources::{FileId, Sources};
use strict_project::cache::{Reuse, Tested, Tester};
use strict_project::report::problems::Problems;
use strict_project::session::batches::in_batches;
use strict_project::session::workers;
use strict_project::{FileReport, Keep, Options};
use strict_workspace::Part;

use super::bodies::Bodies;
use super::review::{Reviewed, Reviewer, project_for};
use super::{Kept, OnChecked, OnResult, Standing};

/// For a smaller file, a new thread with its cold memory costs what it saves.
const LEAST_BYTES_FOR_TWO_THREADS: usize = 16_000;

type Results = FxHashMap<String, Kept>;

pub(super) struct Round<'r> {
    pub part: &'r Part,
    pub options: Options<'r>,
    pub first: Option<FileId>,
    pub on_file: Option<&'r (dyn Fn(&FileReport) + Sync)>,
    pub on_checked: OnChecked<'r>,
    /// Only for an editor.
    pub on_result: Option<OnResult<'r>>,
}

enum Step {
    Confirmed(Option<Vec<FileId>>),
    Tested(Box<Kept>),
}

impl Round<'_> {
    /// Gives the files that were tested, or nothing if it was cancelled.
    pub fn run(&self, results: &mut Results) -> Option<FxHashSet<FileId>> {
        let (Part { files, covered }, mut tested) = (self.part, FxHashSet::default());
        loop {
            let kept = |file| results.get(files.shown(file));
            let is_due = |&file: &FileId| kept(file).is_none_or(|kept| kept.standing != Standing::Current);
            let mut due: Vec<_> = covered.iter().copied().filter(is_due).collect();
            if due.is_empty() {
                break;
            }
            let has_passed =
                |file| kept(file).is_none_or(|kept| kept.tests.counts.failed == 0 && kept.problems.is_empty());
            due.sort_by_cached_key(|&file| (Some(file) != self.first, has_passed(file)));
            let steps = self.steps(&due, results);
            let is_complete = steps.len() == due.len();
            self.keep(steps, results, &mut tested);
            if !is_complete {
                return None;
            }
        }
        self.on_result.into_iter().for_each(|on_result| self.pass_on_problems(results, on_result));
        Some(tested)
    }

    fn keep(&self, steps: Vec<(FileId, Step)>, results: &mut Results, tested: &mut FxHashSet<FileId>) {
        let Part { files, covered } = self.part;
        // What a tested file reads of others may have changed, in those that it rested on or now rests on.
        let (mut used, mut uses_any) = (FxHashSet::default(), false);
        let mut note = |kept: &Kept| match &kept.sources {
            Some(sources) => used.extend(sources.iter().copied()),
            None => uses_any = true,
        };
        for (file, step) in steps {
            match (step, results.get_mut(files.shown(file))) {
                (Step::Confirmed(sources), Some(kept)) => (kept.sources, kept.standing) = (sources, Standing::Current),
                (Step::Confirmed(_), None) => unreachable!("only a result can be confirmed"),
                (Step::Tested(kept), earlier) => {
                    earlier.into_iter().for_each(|earlier| note(earlier));
                    note(&kept);
                    tested.insert(file);
                    results.insert(files.shown(file).into(), *kept);
                }
            }
        }
        for &file in covered.iter().filter(|&file| (uses_any || used.contains(file)) && !tested.contains(file)) {
            if let Some(kept) = results.get_mut(files.shown(file)).filter(|kept| kept.asks_project()) {
                kept.standing = Standing::Void;
            }
        }
    }

    /// Shows each file the errors in it that only other files have met, as with a generic method.
    fn pass_on_problems(&self, results: &mut Results, on_result: OnResult) {
        let (Part { files, covered }, mut met) = (self.part, Problems::default());
        let mut with_passed_on = Vec::new();
        for &file in covered {
            let kept = &results[files.shown(file)];
            met.absorb(kept.problems.outside(file));
            with_passed_on.extend(kept.review.as_ref().is_some_and(Reviewed::has_passed_on).then_some(file));
        }
        for file in met.files().chain(with_passed_on) {
            let review = results.get_mut(files.shown(file)).and_then(|kept| kept.review.as_mut());
            review.and_then(|review| review.pass_on(met.remarks(file))).into_iter().for_each(on_result);
        }
    }

    fn steps(&self, due: &[FileId], results: &Results) -> Vec<(FileId, Step)> {
        let (Part { files, covered }, options) = (self.part, &Options { keep: Keep::All, ..self.options });
        let project = project_for(files, due);
        let on_checked = |file: FileId, problems: &Problems| {
            (self.on_checked)(files.shown(file).as_ref(), problems.remarks(file).collect())
        };
        let shares = workers::in_parallel(due, options.jobs, |queue| {
            let mut steps = Vec::new();
            in_batches(files, queue.share().take_while(|_| !options.is_cancelled()), |arena, batch| {
                let mut tester = Tester::new(files, arena, options, covered.len());
                tester.session.on_checked = Some(&on_checked);
                let mut reviewer =
                    self.on_result.map(|_| Reviewer::new(self.part, arena, &project, tester.most_listed));
                for &file in batch {
                    let earlier = results.get(files.shown(file));
                    let step = AssertUnwindSafe(|| self.step((&mut tester, reviewer.as_mut()), file, earlier));
                    match panic::catch_unwind(step) {
                        Ok(step) => steps.extend(step.map(|step| (file, step))),
                        // An editor goes on with the other files, in a new batch.
                        Err(_) if self.on_result.is_some() => return steps.push((file, self.fault(file))),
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
        earlier: Option<&Kept>,
    ) -> Option<Step> {
        let files = &self.part.files;
        let earlier_run = match earlier {
            Some(earlier @ Kept { record: Some(record), .. }) => {
                let confirmed = tester.confirm(file, record);
                let reuse = confirmed.as_ref().err().cloned().map_or(Reuse::NotTried, Reuse::Missed);
                let sources = confirmed.ok().filter(|_| earlier.standing != Standing::Void);
                let sources = sources.and_then(|sources| match &earlier.review {
                    Some(review) => Some(joined(sources, review.confirm(files, file)?)),
                    None => Some(sources),
                });
                if let Some(sources) = sources {
                    return Some(Step::Confirmed(sources));
                }
                Some((record, reuse))
            }
            _ => None,
        };
        let test = || match earlier_run {
            Some((record, reuse)) => tester.test(file, Some(record), reuse),
            None => tester.test_file(file),
        };
        let (examined, Tested { mut findings, record, sources, bodies }) = match &reviewer {
            Some(reviewer) if self.is_worth_two_threads(file) => reviewer.examine_beside(file, test),
            _ => (None, test()),
        };
        if !findings.compiles() {
            tester.session.runner.program().give_problems_again();
        }
        let (record, tests, problems) = (record?, findings.reports.pop()?, findings.problems);
        let reads = record.paths_read().map(|path| files.root().join(path)).collect();
        let standing = Standing::Current;
        let bodies = bodies.map(|read| {
            let mut bodies = Bodies::default();
            bodies.add(files, &read);
            bodies
        });
        let mut kept = Kept { tests, problems, record: Some(record), sources, bodies, reads, standing, review: None };
        self.on_file.into_iter().for_each(|on_file| on_file(&kept.report(files, file)));
        if let Some((reviewer, on_result)) = reviewer.zip(self.on_result) {
            let examined = examined.unwrap_or_else(|| reviewer.examine(file));
            let review =
                reviewer.review(file, examined, &mut kept, earlier.and_then(|earlier| earlier.review.as_ref()));
            on_result(&kept.review.insert(review).result);
        }
        Some(Step::Tested(Box::new(kept)))
    }

    /// The user waits for the file that is being typed in.
    fn is_worth_two_threads(&self, file: FileId) -> bool {
        self.first == Some(file)
            && self.options.jobs.is_some_and(|jobs| jobs.get() > 1)
            && self.part.files.source(file).text.len() >= LEAST_BYTES_FOR_TWO_THREADS
    }

    fn fault(&self, file: FileId) -> Step {
        let review = Reviewed::of_fault(&self.part.files, file);
        self.on_result.into_iter().for_each(|on_result| on_result(&Arc::clone(&review.result)));
        let (tests, problems, reads) = Default::default();
        let (standing, review) = (Standing::Current, Some(review));
        Step::Tested(Box::new(Kept {
            tests,
            problems,
            record: None,
            sources: None,
            bodies: None,
            reads,
            standing,
            review,
        }))
    }
}

/// A list that is absent stands for all files.
pub(super) fn joined(first: Option<Vec<FileId>>, second: Option<Vec<FileId>>) -> Option<Vec<FileId>> {
    let mut all = [first?, second?].concat();
    all.sort_unstable();
    all.dedup();
    Some(all)
}
