//! Refuses a method in which it is unclear whether lines are tests or code.
//!
//! Lines that touch the outside need no input, and yet may be meant to run on each call. That shows only in what
//! they call, so the review is a function of its own, without code. The method uses it, and is blocked by its problems.

use rustc_hash::FxHashSet;
use strict_abi::{Effect, Primitive};
use strict_syntax::ast::{Expression, ExpressionKind, LocalKind, Name, Statement, StatementKind};

use crate::body::Checker;
use crate::body::purpose::Purpose;
use crate::body::tests::section::{declared_names, names_any};
use crate::body::tests::sorting::{is_marked_as_test, is_read_by, names_only_in_branch};
use crate::body::tests::trial::Trial;
use crate::body::walk::{bare_name, each_part, each_value_line, is_evidently_boolean};
use crate::functions::{Checked, Key};
use crate::messages::{AsCondition, Error, Outside};
use crate::sections::Section;
use crate::sources::Origin;
use crate::tree::{FunctionId, FunctionKind, Kind, Node};
use crate::types::TypeId;

#[derive(Clone, Copy)]
pub enum Doubt<'a> {
    /// A claim at the start of a block that needs input further down.
    InBlockOfCode(&'a Expression<'a>),
    /// A claim that a `return` can skip.
    BelowReturn(&'a Statement<'a>),
    /// A step above a claim calls this method, which reads the instance.
    StepOnInstance(Name<'a>),
    /// A step calls the method itself, and no claim follows.
    WithoutClaim(&'a Statement<'a>),
    /// Lines below `for 1` need input.
    MarkedWithInput(&'a Statement<'a>),
}

/// What lines can come to, themselves or through calls.
#[derive(Clone, Copy, Default)]
struct Reach {
    own_method: bool,
    logs: bool,
    reads: bool,
    changes: bool,
}

impl Reach {
    fn outside(self) -> Option<Outside> {
        match self {
            Reach { changes: true, .. } => Some(Outside::Changes),
            Reach { reads: true, .. } => Some(Outside::Reads),
            Reach { logs: true, .. } => Some(Outside::Logs),
            _ => None,
        }
    }

    fn add(&mut self, code: &Node) {
        let mut pending = vec![code];
        while let Some(node) = pending.pop() {
            match node.kind {
                Kind::Primitive(Primitive::LoggerLog | Primitive::LoggerPrint | Primitive::LoggerLogError, _) => {
                    self.logs = true
                }
                Kind::Primitive(Primitive::NumberRandom, _) => {}
                Kind::Primitive(primitive, _) => {
                    self.reads |= primitive.signature().effect == Effect::Reads;
                    self.changes |= primitive.signature().effect == Effect::Slow;
                }
                _ => {}
            }
            node.for_each_child(|child| pending.push(child));
        }
    }
}

impl<'a> Checker<'_, 'a> {
    pub fn review(&mut self, method: u32) -> Checked<'a> {
        (self.method, self.is_indexing) = (Some(method), false);
        let section = self.program.section(self.file, method).expect("only a sorted section is reviewed");
        match section.doubt {
            Some(doubt) => self.report_doubt(doubt),
            None if section.holds_tests_alone && self.sorted_method().name.text != "Run" => self.review_call(section),
            None => {
                self.review_end_of_tests(section);
                section.claims_in_code.iter().for_each(|claim| self.review_claim_in_code(section, claim));
            }
        }
        self.finish(FunctionKind::Plain, None, self.sorted_method().line, TypeId::NOTHING, self.nothing())
    }

    /// Code cannot begin with a call of its own method, so the lines down to the last such call are tests.
    /// Those below it must not touch the outside, except to look at what the call has done there.
    fn review_end_of_tests(&mut self, section: &'a Section<'a>) {
        let start = section.top.iter().rposition(is_marked_as_test).map_or(0, |last| last + 1);
        let trials = self.trials_of_top(section);
        let mut clear = start.max(end_of_own_calls(section.top, &trials, self.sorted_method().name.text));
        if let Some(last) = (clear..trials.len()).rfind(|&position| {
            is_claim(section.purposes[position]) && self.reach(&trials[position..=position]).own_method
        }) {
            clear = last + 1;
        }
        if self.reach(&trials[clear..]).outside().is_none() {
            return;
        }
        let has_changed = self.reach(&trials[..clear]).changes;
        for (position, statement) in section.top.iter().enumerate().skip(clear) {
            // Below a test of the method, a claim about a constant is one more, wherever its value came from.
            let mut reach = self.reach_with(&trials[position..=position], clear == 0);
            let is_claim_line =
                is_claim(section.purposes[position]) && matches!(statement.kind, StatementKind::Expression(_));
            // Nobody asserts for the sake of a log, and the code computes the locals that it reads.
            reach.logs &= !is_claim_line && !is_read_by(statement, section.code);
            reach.reads &= !has_changed;
            reach.changes &= !(has_changed && is_claim_line);
            if let Some(effect) = reach.outside() {
                let as_code = first_claim_as_code(&section.top[position..]);
                self.error(statement.span, Error::EffectAmongTests { effect, as_code });
                return;
            }
        }
    }

    /// Calling a method that holds tests alone does nothing. That is a mistake if its lines could have an effect.
    fn review_call(&mut self, section: &'a Section<'a>) {
        let (name, trials) = (self.sorted_method().name.text, self.trials_of_top(section));
        for (position, statement) in section.top.iter().enumerate().filter(|(_, line)| !is_marked_as_test(line)) {
            let mut reach = self.reach(&trials[position..=position]);
            reach.logs &= section.code.is_empty() || !is_claim(section.purposes[position]);
            let error = match reach.outside() {
                Some(effect) => Error::EffectSkippedByCall {
                    effect,
                    method: name,
                    as_code: first_claim_as_code(&section.top[position..]),
                },
                None => match self.call_on_instance(statement, None).filter(|_| section.code.is_empty()) {
                    Some(call) => Error::InstanceSkippedByCall { method: name, callee: call.text },
                    None => continue,
                },
            };
            self.error(statement.span, error);
            return;
        }
    }

    /// No test need ever call a method without a result, so a test among its code might never run.
    fn review_claim_in_code(&mut self, section: &'a Section<'a>, claim: &'a Statement<'a>) {
        let with_all_locals = self.new_section(section.all, section.all, &[], &[]);
        let locals = with_all_locals.needed_by(vec![std::slice::from_ref(claim)]);
        let mut lines: Vec<_> = locals.into_iter().map(|position| &section.all[position]).collect();
        lines.push(claim);
        let trials = self.trials(with_all_locals, &lines);
        if trials.iter().any(|trial| trial.seen.instance) || self.reach(&trials).outside().is_some() {
            return;
        }
        if lines.iter().any(|line| self.call_on_instance(line, None).is_some()) {
            return;
        }
        if lines.iter().zip(&trials).any(|(line, trial)| self.tries_the_project(line, trial)) {
            self.error(claim.span, Error::TestBelowCode);
        }
    }

    /// Whether the line calls one of the project's methods, or builds a value of one of its types.
    fn tries_the_project(&mut self, line: &'a Statement<'a>, trial: &Trial<'a>) -> bool {
        let mut files = Vec::new();
        for &used in &trial.uses {
            if let Key::Method(key) = self.program.functions.key(used) {
                files.extend(self.program.file_of(key.owner));
            }
        }
        each_part(std::slice::from_ref(line), |part| {
            if let (ExpressionKind::Apply(..), Some(name)) = (part.kind, bare_name(part)) {
                files.extend(self.file_named(self.file, name));
            }
        });
        files.iter().any(|file| file.source.origin == Origin::Project)
    }

    /// One for each line of the test section. Properties and compile tests give errors here, which nobody sees.
    fn trials_of_top(&mut self, section: &'a Section<'a>) -> Vec<Trial<'a>> {
        self.trials(section, &section.top.iter().collect::<Vec<_>>())
    }

    fn reach(&mut self, trials: &[Trial<'a>]) -> Reach {
        self.reach_with(trials, true)
    }

    fn reach_with(&mut self, trials: &[Trial<'a>], through_constants: bool) -> Reach {
        let (mut reach, mut pending) = (Reach::default(), Vec::new());
        for trial in trials {
            trial.code.iter().for_each(|step| reach.add(step));
            pending.extend(&trial.uses);
        }
        self.reach_through(reach, pending, through_constants)
    }

    /// Whether the function can log, or change anything outside the program.
    pub fn has_effect_outside(&mut self, function: FunctionId) -> bool {
        let reach = self.reach_through(Reach::default(), vec![function], true);
        reach.logs || reach.changes
    }

    /// Adds what the functions can come to.
    fn reach_through(&mut self, mut reach: Reach, mut pending: Vec<FunctionId>, through_constants: bool) -> Reach {
        let mut seen = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if !seen.insert(id) || matches!(self.program.functions.key(id), Key::Review(..)) {
                continue;
            }
            reach.own_method |= self.is_own_method(id);
            if let Some(checked) = self.program.check(id)
                && (through_constants || checked.function.kind != FunctionKind::Constant)
            {
                reach.add(checked.function.body);
                pending.extend(checked.function.uses);
            }
        }
        reach
    }

    fn report_doubt(&mut self, doubt: Doubt<'a>) {
        let (owner, method) = (self.file.source.name, self.sorted_method().name.text);
        let (span, error) = match doubt {
            Doubt::InBlockOfCode(claim) => (claim.span, Error::ClaimInBlockOfCode { as_code: as_condition(claim) }),
            Doubt::BelowReturn(claim) => {
                (claim.span, Error::ClaimBelowReturn { as_code: first_claim_as_code(std::slice::from_ref(claim)) })
            }
            Doubt::StepOnInstance(Name { text, span }) => (span, Error::StepOnInstance { owner, callee: text }),
            Doubt::MarkedWithInput(block) => (block.span, Error::MarkedWithInput { owner }),
            Doubt::WithoutClaim(step) => (step.span, Error::StepWithoutClaim { method }),
        };
        self.error(span, error);
    }
}

/// How to write the first claim among the lines so that it is code.
fn first_claim_as_code<'a>(lines: &'a [Statement<'a>]) -> AsCondition {
    let mut values = Vec::new();
    for statement in lines {
        each_value_line(statement, |line| values.push(line));
    }
    let claim = values.iter().find(|line| is_evidently_boolean(line)).or(values.last());
    claim.map_or(AsCondition::Unknown, |claim| as_condition(claim))
}

fn as_condition(claim: &Expression) -> AsCondition {
    match claim.kind {
        ExpressionKind::Not(inner) => AsCondition::If(inner.span),
        ExpressionKind::Binary(..) | ExpressionKind::Conditional(_) => AsCondition::UnlessBracketed(claim.span),
        _ => AsCondition::Unless(claim.span),
    }
}

fn is_claim(purpose: Purpose) -> bool {
    matches!(purpose, Purpose::Test | Purpose::AfterSteps)
}

/// The position after the last line that calls the method without a condition, or reads a local that such a line set.
fn end_of_own_calls<'a>(top: &'a [Statement<'a>], trials: &[Trial], method: &str) -> usize {
    let (mut end, mut variables, mut results) = (0, FxHashSet::default(), FxHashSet::default());
    for (position, (statement, trial)) in top.iter().zip(trials).enumerate() {
        if let StatementKind::Declare(LocalKind::Mutable, name, _) = statement.kind {
            variables.insert(name.text);
        }
        if (trial.calls_method && !names_only_in_branch(statement, method)) || names_any(statement, &results) {
            end = position + 1;
            results.extend(declared_names(statement).into_iter().map(|name| name.text));
            each_part(std::slice::from_ref(statement), |part| {
                results.extend(bare_name(part).filter(|name| variables.contains(name)));
            });
        }
    }
    end
}
