//! Refuses a method in which it is unclear whether lines are tests or code.
//!
//! Lines that touch the outside need no input, and yet may be meant to run on each call. That shows only in what
//! they call, so the review is a function of its own, without code. The method uses it, and is blocked by its problems.

use rustc_hash::FxHashSet;
use strict_abi::{Effect, Primitive};
use strict_syntax::ast::{Expression, ExpressionKind, Name, Statement, StatementKind};

use crate::body::Checker;
use crate::functions::{Checked, Key};
use crate::messages::{AsCondition, Error, Outside};
use crate::program::Program;
use crate::sections::inputs::call_on_instance;
use crate::sections::sorting::{is_marked_as_test, is_read_by, names_only_in_branch};
use crate::sections::trial::{Trial, is_own_method, trials};
use crate::sections::{Section, TestRole, declared_names, names_any};
use crate::sources::Origin;
use crate::tree::{FunctionId, FunctionKind, Kind, Node};
use crate::types::TypeId;
use crate::walk::{bare_name, is_evidently_boolean, names_in, parts_in, value_lines};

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
pub struct Effects {
    own_method: bool,
    pub logs: bool,
    reads: bool,
    pub changes: bool,
}

impl Effects {
    fn outside(self) -> Option<Outside> {
        match self {
            Effects { changes: true, .. } => Some(Outside::Changes),
            Effects { reads: true, .. } => Some(Outside::Reads),
            Effects { logs: true, .. } => Some(Outside::Logs),
            _ => None,
        }
    }

    fn add(&mut self, code: &Node) {
        for node in code.descendants() {
            match node.kind {
                Kind::Primitive(Primitive::LoggerLog | Primitive::LoggerPrint | Primitive::LoggerLogError, _) => {
                    self.logs = true
                }
                Kind::Primitive(Primitive::NumberRandom, _) => {}
                _ => {
                    self.reads |= node.effect() == Effect::Reads;
                    self.changes |= node.effect() == Effect::Slow;
                }
            }
        }
    }

    /// Adds what the functions can come to, and gives all that it has reached.
    pub fn add_calls(
        &mut self,
        program: &mut Program,
        mut pending: Vec<FunctionId>,
        through_constants: bool,
    ) -> FxHashSet<FunctionId> {
        let mut seen = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if seen.insert(id)
                && !matches!(program.functions.key(id), Key::Review(..))
                && let Some(checked) = program.check(id)
                && (through_constants || checked.function.kind != FunctionKind::Constant)
            {
                self.add(checked.function.body);
                pending.extend(checked.function.uses);
            }
        }
        seen
    }
}

pub fn review<'a>(checker: &mut Checker<'_, 'a>, method: u32) -> Checked<'a> {
    (checker.method, checker.is_indexing) = (Some(method), false);
    let section = checker.program.section(checker.file, method).expect("only a sorted section is reviewed");
    match section.doubt {
        Some(doubt) => report_doubt(checker, doubt),
        None if section.holds_tests_alone && checker.file.method(method).name.text != "Run" => {
            review_call(checker, section)
        }
        None => {
            review_end_of_tests(checker, section);
            for claim in section.claims_in_code {
                review_claim_in_code(checker, section, claim);
            }
        }
    }
    checker.finish(FunctionKind::Plain, None, checker.file.method(method).line, TypeId::NOTHING, checker.tree.nothing())
}

/// Code cannot begin with a call of its own method, so the lines down to the last such call are tests.
/// Those below it must not touch the outside, except to look at what the call has done there.
fn review_end_of_tests<'a>(checker: &mut Checker<'_, 'a>, section: &'a Section<'a>) {
    let start = section.top.iter().rposition(is_marked_as_test).map_or(0, |last| last + 1);
    let trials = trials_of_top(checker, section);
    let mut clear = start.max(end_of_own_calls(section.top, &trials, method_name(checker)));
    if let Some(last) = (clear..trials.len()).rfind(|&position| {
        is_claim(section.roles[position]) && effects_of(checker, &trials[position..=position]).own_method
    }) {
        clear = last + 1;
    }
    if effects_of(checker, &trials[clear..]).outside().is_none() {
        return;
    }
    let has_changed = effects_of(checker, &trials[..clear]).changes;
    for (position, statement) in section.top.iter().enumerate().skip(clear) {
        // Below a test of the method, a claim about a constant is one more, wherever its value came from.
        let mut effects = effects_with(checker, &trials[position..=position], clear == 0);
        let is_claim_line = is_claim(section.roles[position]) && matches!(statement.kind, StatementKind::Expression(_));
        // Nobody asserts for the sake of a log, and the code computes the locals that it reads.
        effects.logs &= !is_claim_line && !is_read_by(statement, section.code);
        effects.reads &= !has_changed;
        effects.changes &= !(has_changed && is_claim_line);
        if let Some(effect) = effects.outside() {
            let as_code = first_claim_as_code(&section.top[position..]);
            checker.error(statement.span, Error::EffectAmongTests { effect, as_code });
            return;
        }
    }
}

/// Calling a method that holds tests alone does nothing. That is a mistake if its lines could have an effect.
fn review_call<'a>(checker: &mut Checker<'_, 'a>, section: &'a Section<'a>) {
    let (name, trials) = (method_name(checker), trials_of_top(checker, section));
    for (position, statement) in section.top.iter().enumerate().filter(|(_, line)| !is_marked_as_test(line)) {
        let mut effects = effects_of(checker, &trials[position..=position]);
        effects.logs &= section.code.is_empty() || !is_claim(section.roles[position]);
        let error = match effects.outside() {
            Some(effect) => Error::EffectSkippedByCall {
                effect,
                method: name,
                as_code: first_claim_as_code(&section.top[position..]),
            },
            None => match call_on_instance(checker, statement, None).filter(|_| section.code.is_empty()) {
                Some(call) => Error::InstanceSkippedByCall { method: name, callee: call.text },
                None => continue,
            },
        };
        checker.error(statement.span, error);
        return;
    }
}

/// No test need ever call a method without a result, so a test among its code might never run.
fn review_claim_in_code<'a>(checker: &mut Checker<'_, 'a>, section: &'a Section<'a>, claim: &'a Statement<'a>) {
    let with_all_locals = Section::for_checking(checker.arena, section.all, section.all, &[]);
    let locals = with_all_locals.needed_by(vec![std::slice::from_ref(claim)]);
    let mut lines: Vec<_> = locals.into_iter().map(|position| &section.all[position]).collect();
    lines.push(claim);
    let trials = trials(checker, with_all_locals, &lines);
    if trials.iter().any(|trial| trial.seen.instance) || effects_of(checker, &trials).outside().is_some() {
        return;
    }
    if lines.iter().any(|line| call_on_instance(checker, line, None).is_some()) {
        return;
    }
    if lines.iter().zip(&trials).any(|(line, trial)| tries_the_project(checker, line, trial)) {
        checker.error(claim.span, Error::TestBelowCode);
    }
}

/// Whether the line calls one of the project's methods, or builds a value of one of its types.
fn tries_the_project<'a>(checker: &mut Checker<'_, 'a>, line: &'a Statement<'a>, trial: &Trial<'a>) -> bool {
    let mut files = Vec::new();
    for &used in &trial.uses {
        if let Key::Method(key) = checker.program.functions.key(used) {
            files.extend(checker.program.file_of(key.owner));
        }
    }
    for part in parts_in(std::slice::from_ref(line)) {
        if let (ExpressionKind::Apply(..), Some(name)) = (part.kind, bare_name(part)) {
            files.extend(checker.file_named(checker.file, name));
        }
    }
    files.iter().any(|file| file.source.origin == Origin::Project)
}

fn method_name<'a>(checker: &Checker<'_, 'a>) -> &'a str {
    checker.file.method(checker.method.expect("a section has a method")).name.text
}

/// One for each line of the test section. Properties and compile tests give errors here, which nobody sees.
fn trials_of_top<'a>(checker: &mut Checker<'_, 'a>, section: &'a Section<'a>) -> Vec<Trial<'a>> {
    trials(checker, section, &section.top.iter().collect::<Vec<_>>())
}

fn effects_of<'a>(checker: &mut Checker<'_, 'a>, trials: &[Trial<'a>]) -> Effects {
    effects_with(checker, trials, true)
}

fn effects_with<'a>(checker: &mut Checker<'_, 'a>, trials: &[Trial<'a>], through_constants: bool) -> Effects {
    let (mut effects, mut pending) = (Effects::default(), Vec::new());
    for trial in trials {
        trial.code.iter().for_each(|step| effects.add(step));
        pending.extend(&trial.uses);
    }
    let reached = effects.add_calls(checker.program, pending, through_constants);
    effects.own_method = reached.into_iter().any(|id| is_own_method(checker, id));
    effects
}

fn report_doubt<'a>(checker: &mut Checker<'_, 'a>, doubt: Doubt<'a>) {
    let (owner, method) = (checker.file.source.name, method_name(checker));
    let (span, error) = match doubt {
        Doubt::InBlockOfCode(claim) => (claim.span, Error::ClaimInBlockOfCode { as_code: as_condition(claim) }),
        Doubt::BelowReturn(claim) => {
            (claim.span, Error::ClaimBelowReturn { as_code: first_claim_as_code(std::slice::from_ref(claim)) })
        }
        Doubt::StepOnInstance(Name { text, span }) => (span, Error::StepOnInstance { owner, callee: text }),
        Doubt::MarkedWithInput(block) => (block.span, Error::MarkedWithInput { owner }),
        Doubt::WithoutClaim(step) => (step.span, Error::StepWithoutClaim { method }),
    };
    checker.error(span, error);
}

/// How to write the first claim among the lines so that it is code.
fn first_claim_as_code<'a>(lines: &'a [Statement<'a>]) -> AsCondition {
    let claim = value_lines(lines).find(|line| is_evidently_boolean(line)).or(value_lines(lines).last());
    claim.map_or(AsCondition::Unknown, as_condition)
}

fn as_condition(claim: &Expression) -> AsCondition {
    match claim.kind {
        ExpressionKind::Not(inner) => AsCondition::If(inner.span),
        ExpressionKind::Binary(..) | ExpressionKind::Conditional(_) => AsCondition::UnlessBracketed(claim.span),
        _ => AsCondition::Unless(claim.span),
    }
}

fn is_claim(role: TestRole) -> bool {
    matches!(role, TestRole::Test | TestRole::AfterSteps)
}

/// The position after the last line that calls the method without a condition, or reads a local that such a line set.
fn end_of_own_calls<'a>(top: &'a [Statement<'a>], trials: &[Trial], method: &str) -> usize {
    let (mut end, mut variables, mut results) = (0, FxHashSet::default(), FxHashSet::default());
    for (position, (statement, trial)) in top.iter().zip(trials).enumerate() {
        variables.extend(statement.variables().iter().map(|name| name.text));
        if (trial.calls_method && !names_only_in_branch(statement, method)) || names_any(statement, &results) {
            end = position + 1;
            results.extend(declared_names(statement).into_iter().map(|name| name.text));
            results.extend(names_in(std::slice::from_ref(statement)).filter(|name| variables.contains(name)));
        }
    }
    end
}
