//! Runs the rows of a table and the cases of a property, and puts their verdicts into words.

use strict_analysis::tree::FunctionId;
use strict_analysis::{Cases, Piece, Test};
use strict_runtime::{Budget, Runtime};
use strict_syntax::{LineIndex, Span};
use strict_vm::{Argument, Outcome, Value};

use crate::failure::{Failure, LONGEST_VALUE, shortened, take_log};
use crate::machine::Machine;
use crate::notation::{Notation, Omit, fits_a_line};
use crate::sampling::{Choices, Origin, Progress, Sampler};
use crate::test::Inspiration;
use crate::verdict::{Counterexample, Detail, Judgement, NamedValue, Verdict};

const USUAL_CASES: u32 = 1000;
/// This many run even if they take more than one test's steps.
const FEWEST_CASES: u32 = 100;

/// A table or a property whose code is loaded.
pub(crate) struct CaseRunner<'t> {
    test: &'t Test<'t>,
    cases: &'t Cases<'t>,
    source: &'t str,
    budget: Budget,
    /// Of the text from the test's start to its last Boolean line.
    lines: LineIndex<'t>,
}

/// A failure with the line to blame: a Boolean line, or else the first.
pub(crate) struct Fault {
    pub claim: Option<usize>,
    pub failure: Box<Failure>,
}

impl<'t> CaseRunner<'t> {
    pub fn new(test: &'t Test<'t>, cases: &'t Cases<'t>, source: &'t str, budget: Budget) -> Self {
        let end = cases.claims.iter().map(|claim| claim.span.start).fold(test.span.start, u32::max);
        CaseRunner { test, cases, source, budget, lines: LineIndex::new(Span { end, ..test.span }.text(source)) }
    }

    /// Gives the number of rows, or else the verdict of the whole table.
    pub fn count_rows(&self, machine: &mut dyn Machine, count: FunctionId) -> Result<u32, Judgement> {
        let outcome = machine.call(count, &[], self.budget);
        let log = take_log(machine.runtime());
        match outcome {
            Outcome::Returned(Value::Number(rows)) => Ok(rows as u32),
            _ => Err(self.failed(Failure::of(outcome, machine.runtime(), "", log), None)),
        }
    }

    pub fn without_rows(&self, rows: u32) -> Judgement {
        let why = if rows == 0 { "the table has no rows" } else { "no row of the table reaches a Boolean line" };
        self.failed(Failure::got(format!("Error(\"TableHasNoRows: {why}\")")), None)
    }

    /// A row that reaches no Boolean line is no test.
    pub fn row(&self, machine: &mut dyn Machine, sampler: &mut Sampler, position: u32) -> Option<Judgement> {
        let call = (self.cases.body, &[Argument::Number(f64::from(position))][..]);
        let choices = Choices::default();
        let origin = if machine.wants_details() { Origin::Described(&choices) } else { Origin::Replayed(&choices) };
        let outcome = sampler.run(machine, origin, call, self.budget);
        let (claim, verdict) = match (self.fault(machine.runtime(), sampler, outcome), sampler.case().progress()) {
            (Some(Fault { claim, failure }), _) => (claim, Verdict::Failed(failure)),
            (None, &Progress::Held(claim)) => (Some(claim), Verdict::Passed),
            (None, _) => return None,
        };
        let detail = Detail::Row { number: position + 1, values: self.values(sampler, &Notation::default()) };
        Some(self.judgement(verdict, claim, Some(detail)))
    }

    /// Without `exact`, as many cases run as fit into one test's steps.
    pub fn property(&self, machine: &mut dyn Machine, inspiration: Inspiration, exact: Option<u32>) -> Judgement {
        let Inspiration { seed, literals, notation } = inspiration;
        let mut sampler = Sampler::new(seed, literals);
        let (mut cases, mut discarded, mut steps) = (0, 0, 0);
        let (mut refused, mut refusal) = (0, String::new());
        while cases < exact.unwrap_or(if steps < self.budget.steps as u64 { USUAL_CASES } else { FEWEST_CASES }) {
            let fault = self.case(machine, &mut sampler, Origin::Drawn(cases));
            (cases, steps) = (cases + 1, steps + machine.steps_taken());
            match (fault, sampler.case().progress()) {
                (Some(Fault { failure, .. }), _) if !machine.wants_details() => {
                    return self.failed(*failure, None);
                }
                (Some(fault), _) => {
                    let Fault { claim, failure } = self.shrunk(machine, &mut sampler, fault);
                    let notation = notation.unwrap_or_else(|| machine.notation_of(self.test, self.cases));
                    let counterexample = self.counterexample(&sampler, claim, &notation);
                    let detail = Detail::Cases { cases, discarded, seed, counterexample: Some(counterexample) };
                    return self.judgement(Verdict::Failed(failure), claim, Some(detail));
                }
                (None, Progress::Refused(why)) => {
                    (discarded, refused) = (discarded + 1, refused + 1);
                    refusal.clone_from(why);
                }
                (None, Progress::Unclaimed) => discarded += 1,
                (None, _) => {}
            }
        }
        let detail = Some(Detail::Cases { cases, discarded, seed, counterexample: None });
        let checked = cases - discarded;
        if u64::from(checked) * 10 >= u64::from(cases) {
            return self.judgement(Verdict::Passed, None, detail);
        }
        let why = if refused > discarded / 2 { refusal } else { "the preconditions held too seldom".into() };
        let got =
            format!("Error({:?})", format!("PropertyGaveUp: {checked} of {cases} cases were checked, because {why}"));
        let note = "a tenth of the cases must reach a Boolean line; bounds after `with` steer the generator";
        self.failed(Failure { note: Some(note), ..Failure::got(got) }, detail)
    }

    pub fn case(&self, machine: &mut dyn Machine, sampler: &mut Sampler, origin: Origin) -> Option<Fault> {
        let outcome = sampler.run(machine, origin, (self.cases.body, &[]), self.budget);
        self.fault(machine.runtime(), sampler, outcome)
    }

    fn fault(&self, runtime: &mut Runtime, sampler: &Sampler, outcome: Outcome) -> Option<Fault> {
        let log = take_log(runtime);
        let claim = match *sampler.case().progress() {
            Progress::Refused(_) => return None,
            Progress::Checking(claim) => Some(claim),
            Progress::Unclaimed | Progress::Held(_) => None,
        };
        let line = match outcome {
            Outcome::Returned(_) => self.cases.claims[claim?].span.text(self.source),
            Outcome::Raised(_) | Outcome::Stopped(_) => "",
        };
        Some(Fault { claim, failure: Box::new(Failure::of(outcome, runtime, line, log)) })
    }

    fn shrunk(&self, machine: &mut dyn Machine, sampler: &mut Sampler, first: Fault) -> Fault {
        let smallest = sampler.shrink(|sampler, choices| {
            (self.case(machine, sampler, Origin::Replayed(choices)).is_some(), machine.steps_taken())
        });
        // Code that asks the clock or `Random` may not fail again.
        let fault = self.case(machine, sampler, Origin::Replayed(&smallest)).unwrap_or(first);
        self.case(machine, sampler, Origin::Described(&smallest));
        fault
    }

    /// The case that was described last.
    fn counterexample(&self, sampler: &Sampler, claim: Option<usize>, notation: &Notation) -> Counterexample {
        let pieces = claim.and_then(|claim| self.cases.claims[claim].as_test);
        let written = |omit| as_test(pieces?, sampler, notation, omit);
        let as_test = match written(Omit::Nothing) {
            line if line.as_deref().is_some_and(fits_a_line) || notation.has_from() => line,
            _ => written(Omit::Defaults),
        };
        Counterexample { values: self.values(sampler, notation), as_test }
    }

    fn values(&self, sampler: &Sampler, notation: &Notation) -> Vec<NamedValue> {
        let named = |(position, (name, (code, calls))): (usize, (&&str, (&str, Option<Vec<_>>)))| {
            let calls: Vec<_> = calls.into_iter().flatten().map(|call| notation.show_answer(call)).collect();
            let code = shortened(with_calls(&notation.show(position, code), &calls));
            NamedValue { name: (*name).into(), code }
        };
        self.cases.names.iter().zip(sampler.case().values()).enumerate().map(named).collect()
    }

    fn failed(&self, failure: Failure, detail: Option<Detail>) -> Judgement {
        self.judgement(Verdict::Failed(Box::new(failure)), None, detail)
    }

    pub fn judgement(&self, verdict: Verdict, claim: Option<usize>, detail: Option<Detail>) -> Judgement {
        let span = claim.map_or(self.test.span, |claim| self.cases.claims[claim].span);
        let line = self.test.line + self.lines.position(span.start - self.test.span.start).line - 1;
        Judgement { detail: detail.map(Box::new), ..Judgement::new(verdict, line, span) }
    }
}

/// A call that the value itself answered needs no receiver.
fn with_calls(code: &str, calls: &[String]) -> String {
    let calls: Vec<&str> = calls.iter().map(|call| call.strip_prefix(&format!("{code}.")).unwrap_or(call)).collect();
    if calls.is_empty() { code.to_owned() } else { format!("{code} where {}", calls.join(" and ")) }
}

fn as_test(pieces: &[Piece], sampler: &Sampler, notation: &Notation, omit: Omit) -> Option<String> {
    let values: Vec<_> = sampler.case().values().collect();
    let write = |piece: &Piece| match *piece {
        Piece::Source(text) => Some(text.to_owned()),
        Piece::Value(position) => {
            let (code, _) = values.get(position).filter(|(_, calls)| calls.is_none())?;
            Some(as_operand(&notation.write(position, code, omit))).filter(|code| code.len() <= LONGEST_VALUE)
        }
    };
    pieces.iter().map(write).collect()
}

/// Before a dot and in arithmetic, the brackets of `(-1)` would group instead of making a list.
pub(crate) fn as_operand(code: &str) -> String {
    let is_one_negative = code.starts_with("(-") && !code.contains(',');
    if is_one_negative { format!("Numbers{code}") } else { code.to_owned() }
}
