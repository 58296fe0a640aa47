//! Looks for a call on which a mutant differs from the real code, and shrinks it into a test line.

use strict_analysis::sources::FileId;
use strict_analysis::tree::FunctionId;
use strict_analysis::{Probe, Subject};
use strict_runtime::Budget;
use strict_vm::{Outcome, Value};
use xxhash_rust::xxh3::xxh3_64;

use super::killing_test::{Answer, Evidence};
use super::{PassingTest, Patch, TestEnding, budget, on_mutant, run_line};
use crate::failure::take_log;
use crate::machine::Loader;
use crate::notation::{Notation, fits_a_line};
use crate::sampling::{Origin, Progress, Sampler};
use crate::test::TEST_STEPS;
use crate::verdict::Sampling;

/// The real code answers a round's cases once, for all of its mutants. Most differences show in the first.
const ROUNDS: [usize; 3] = [16, 100, 400];
/// What one case may take, unless the tests needed more.
const CASE_STEPS: i64 = 50_000;
/// In cases that use up their steps.
const MOST_EFFORT: u64 = 40;
/// How many differences may turn out to have no test line, before the search gives up.
const MOST_ATTEMPTS: usize = 4;
/// Each takes a compilation or more.
const MOST_RESET_MEMBERS: usize = 64;
/// Makes the shrinker give up sooner than it does for a property.
const SHRINKING_WEIGHT: u64 = 200;

/// The search for the killing tests of one function.
pub struct KillingTestSearch<'a> {
    file: FileId,
    subject: Subject,
    function: FunctionId,
    probe: Probe<'a>,
    /// Made when the first line is written.
    notation: Option<Notation>,
    sampler: Sampler,
    budget: Budget,
    /// By case.
    real: Vec<Run>,
    real_steps: u64,
}

struct Run {
    /// Absent if no values could be drawn.
    answer: Option<Answer>,
    steps: u64,
}

impl<'a> KillingTestSearch<'a> {
    /// Nothing if no values can be drawn for the loaded function.
    pub fn new(
        machine: &mut dyn Loader<'a>,
        (subject, function): (Subject, FunctionId),
        tests: &[PassingTest],
        sampling: Sampling,
    ) -> Option<Self> {
        let probe = machine.program().probe(function)?;
        machine.load(probe.function).ok()?;
        let seed = sampling.seed.unwrap_or_else(|| xxh3_64(probe.name.as_bytes()) >> 32);
        let sampler = Sampler::new(seed, machine.program().literals(probe.function));
        let steps = tests.iter().map(|test| 2 * test.real_steps).fold(CASE_STEPS, i64::max);
        let (file, budget) = (machine.program().function(function).file, budget(steps.min(TEST_STEPS)));
        Some(KillingTestSearch {
            file,
            subject,
            function,
            probe,
            notation: None,
            sampler,
            budget,
            real: Vec::new(),
            real_steps: 0,
        })
    }

    /// All that the search can run.
    pub fn function(&self) -> FunctionId {
        self.probe.function
    }

    /// A line that passes on the real code and fails on the mutant.
    pub fn killing_test(&mut self, machine: &mut dyn Loader<'a>, patch: &Patch<'a>) -> Option<String> {
        let most_steps = MOST_EFFORT * self.budget.steps as u64;
        let (mut next, mut steps, mut attempts) = (0, 0, 0);
        for &end in if self.probe.draws_values { &ROUNDS[..] } else { &[1] } {
            while self.real.len() < end && self.real_steps < most_steps {
                let run = self.run(machine, Origin::Drawn(self.real.len() as u32));
                self.real_steps += run.steps;
                self.real.push(run);
            }
            let end = end.min(self.real.len());
            while next < end && steps < most_steps && attempts < MOST_ATTEMPTS {
                let differs = on_mutant(machine, patch, |machine| {
                    while next < end && steps < most_steps {
                        next += 1;
                        if matches!(self.real[next - 1].answer, None | Some(Answer::Stopped)) {
                            continue;
                        }
                        let mutant = self.run(machine, Origin::Drawn(next as u32 - 1));
                        steps += mutant.steps;
                        if differ(&self.real[next - 1], &mutant) {
                            return true;
                        }
                    }
                    false
                });
                if differs && let Some(line) = self.shrunk(machine, patch) {
                    return Some(line);
                }
                attempts += usize::from(differs);
            }
        }
        None
    }

    /// Starts from the case that ran last.
    fn shrunk(&mut self, machine: &mut dyn Loader<'a>, patch: &Patch<'a>) -> Option<String> {
        let (call, budget) = (self.probe.function, self.budget);
        let smallest = self.sampler.shrink(|sampler, choices| {
            let real = run(machine, sampler, Origin::Replayed(choices), call, budget);
            let mutant =
                on_mutant(machine, patch, |machine| run(machine, sampler, Origin::Replayed(choices), call, budget));
            (differ(&real, &mutant), (real.steps + mutant.steps) * SHRINKING_WEIGHT)
        });
        let mutant = on_mutant(machine, patch, |machine| self.run(machine, Origin::Replayed(&smallest))).answer;
        let real = self.run(machine, Origin::Described(&smallest)).answer?;
        let notation = self.notation.get_or_insert_with(|| {
            let types = machine.program().types_of_call(self.function);
            Notation::new(machine, types)
        });
        let mut notation = notation.clone();
        let values = self.sampler.case().values().map(|(code, calls)| calls.is_none().then_some(code));
        let values: Vec<_> = values.collect::<Option<_>>()?;
        let lines = |notation: &Notation| {
            Evidence { probe: &self.probe, notation, values: &values, real: &real, mutant: mutant.as_ref() }.lines()
        };
        let mut best = lines(&notation).into_iter().find(|line| self.kills(machine, patch, line))?;
        // Shrinking leads to 0, "" and false, but a test says less where members keep their declared defaults.
        // The last member goes first, since those after a gap must be named, which lengthens the line.
        for member in notation.declared_defaults().into_iter().rev().take(MOST_RESET_MEMBERS) {
            let reset = notation.resetting(member);
            let earlier = lines(&notation);
            let mut simpler = lines(&reset).into_iter().filter(|line| !earlier.contains(line) && fits_a_line(line));
            if let Some(line) = simpler.find(|line| self.kills(machine, patch, line)) {
                (best, notation) = (line, reset);
            }
        }
        Some(best)
    }

    /// Compiles the line as it would be pasted, and runs it on both sides.
    pub fn kills(&self, machine: &mut dyn Loader<'a>, patch: &Patch<'a>, line: &str) -> bool {
        let Some(test) = machine.program().new_test_line(self.file, self.subject, line) else { return false };
        let holds = |machine: &mut dyn Loader<'a>| run_line(machine, test, TEST_STEPS) == TestEnding::Passed;
        machine.load(test).is_ok() && holds(machine) && !on_mutant(machine, patch, holds)
    }

    fn run(&mut self, machine: &mut dyn Loader, origin: Origin) -> Run {
        run(machine, &mut self.sampler, origin, self.probe.function, self.budget)
    }
}

fn run(machine: &mut dyn Loader, sampler: &mut Sampler, origin: Origin, probe: FunctionId, budget: Budget) -> Run {
    machine.use_host_of(probe);
    let outcome = sampler.run(machine, origin, (probe, &[]), budget);
    take_log(machine.runtime());
    let answer = match outcome {
        _ if matches!(sampler.case().progress(), Progress::Refused(_)) => None,
        Outcome::Returned(Value::Text(code)) => Some(Answer::Value(code)),
        Outcome::Returned(_) => unreachable!("a probe gives a Text"),
        Outcome::Raised(error) => Some(Answer::Error { name: error.name, code: error.code }),
        Outcome::Stopped(_) => Some(Answer::Stopped),
    };
    Run { answer, steps: machine.steps_taken() }
}

fn differ(real: &Run, mutant: &Run) -> bool {
    match (&real.answer, &mutant.answer) {
        (None | Some(Answer::Stopped), _) | (_, None) => false,
        // A mutant that is only a little slower would get the steps it needs in a test.
        (_, Some(Answer::Stopped)) => real.steps * 10 < mutant.steps,
        (Some(real), Some(mutant)) => real.tells_from(mutant),
    }
}
