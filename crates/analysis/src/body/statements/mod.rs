//! Blocks and simple statements, and how the last line of a method becomes its result.

pub mod assertions;
pub mod branches;
mod copies;
pub mod folds;
pub mod guards;
pub mod locals;
pub mod loop_values;
pub mod loops;
mod parts;
pub mod places;

use strict_syntax::ast::{Broken, Expression, ExpressionKind, Statement, StatementKind};

use crate::body::purpose::Purpose;
use crate::body::statements::loop_values::Goal;
use crate::body::values::conversion::Fit;
use crate::body::{Checker, Role};
use crate::checked::Problem;
use crate::declarations::{Template, Wanted};
use crate::messages::Error;
use crate::tree::{Callee, Kind, Node, Steps};
use crate::types::TypeId;
use crate::walk::{end_of, syntax_errors};

/// What becomes of a statement's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tail {
    /// It must have none.
    Unused,
    /// The same, but it ends the body of a loop that has no value.
    RoundEnd,
    /// It is the method's result.
    Result,
    /// It contributes to the value of a loop.
    Round,
    /// It may be anything: the last line of a compile test.
    Free,
}

impl<'a> Checker<'_, 'a> {
    pub fn block(&mut self, statements: &'a [Statement<'a>], tail: Tail) -> Node<'a> {
        let mut steps = Steps::new();
        self.scoped(|checker| checker.statements(statements, tail, &mut steps));
        self.tree.sequence(&steps)
    }

    /// Leaves what the statements declare in scope.
    pub fn statements(&mut self, statements: &'a [Statement<'a>], tail: Tail, steps: &mut Steps<'a>) {
        let outer_end = std::mem::replace(&mut self.scope.block_end, end_of(statements));
        for (position, statement) in statements.iter().enumerate() {
            let tail = if position + 1 == statements.len() { tail } else { Tail::Unused };
            self.add_statement(statement, tail, steps);
            // In a template, what follows a `return` that its types always take may be meant for other types.
            if self.function.is_template && steps.last().is_some_and(|step| step.ty == TypeId::NEVER) {
                break;
            }
        }
        self.scope.block_end = outer_end;
    }

    pub fn add_statement(&mut self, statement: &'a Statement<'a>, tail: Tail, steps: &mut Steps<'a>) {
        let outer = std::mem::replace(&mut self.tree.span, statement.span);
        let mut later = Steps::new();
        let node = self.deeper(|checker| checker.statement(statement, tail, steps, &mut later));
        steps.push(self.tree.on_line(statement.line, Node { span: statement.span, ..node }));
        steps.extend(later);
        self.tree.span = outer;
    }

    /// What must come before the line's own code goes to `steps`, and what follows it to `later`.
    fn statement(
        &mut self,
        statement: &'a Statement<'a>,
        tail: Tail,
        steps: &mut Steps<'a>,
        later: &mut Steps<'a>,
    ) -> Node<'a> {
        let node = match statement.kind {
            StatementKind::Expression(expression) => return self.value_line(expression, tail),
            StatementKind::Return(value) => return self.returned(value),
            StatementKind::If(branches) => return self.branches(branches, tail),
            StatementKind::Select(subject, cases) => return self.selection(subject, cases, tail),
            StatementKind::For(header) => return self.loop_statement(header, tail),
            StatementKind::Factor(factor) => return self.factor(factor, tail),
            StatementKind::Broken(broken) => return self.broken(broken),
            StatementKind::Declare(kind, name, value) => self.declaration(kind.into(), *name, value, steps),
            StatementKind::DeclareParts(kind, names, value) => self.declare_parts(kind.into(), names, value, later),
            StatementKind::DeclareLoop(kind, name, rounds) => self.declare_loop(kind.into(), *name, rounds, steps),
            StatementKind::Assign(target, value) => {
                if let ExpressionKind::Name(name) = target.kind {
                    self.scope.assigning = Some((name, value));
                }
                let assignment = self.assignment(target, value, steps);
                self.scope.assigning = None;
                assignment
            }
            StatementKind::Ignore(value) => {
                let value = self.catching(|checker| checker.expression(value));
                self.tree.attempt(value, TypeId::NOTHING, |tree, _| tree.nothing())
            }
            StatementKind::Property(_) | StatementKind::CompileTest(_) => {
                return self.error(statement.span, Error::TestBelowCode);
            }
            // The header has been blamed already.
            StatementKind::Primitive(_) if !self.problems.is_empty() => return self.tree.unknown(),
            StatementKind::Primitive(_) => return self.error(self.tree.span, Error::PrimitiveOutsideLibrary),
        };
        if tail == Tail::Result && self.needs_result() && node.ty != TypeId::UNKNOWN {
            return self.error(self.tree.span, Error::LastLineWithoutValue { result: self.function.result });
        }
        node
    }

    /// Whether the method's last line has to give a value.
    pub fn needs_result(&self) -> bool {
        self.function.result != Wanted::Exact(TypeId::NOTHING)
            && !matches!(self.function.role, Role::Changing | Role::Building)
    }

    fn broken(&mut self, broken: &'a Broken<'a>) -> Node<'a> {
        broken.declares.iter().for_each(|&name| self.declare_unknown(name));
        self.problems.push(Problem::new(self.file.id, broken.problem));
        self.syntax_problems(broken.body);
        self.tree.unknown()
    }

    /// Reports the lines that do not parse, in code that is not otherwise checked.
    pub fn syntax_problems(&mut self, statements: &'a [Statement<'a>]) {
        self.problems.extend(syntax_errors(statements).map(|error| Problem::new(self.file.id, error)));
    }

    /// A line that is only an expression.
    pub fn value_line(&mut self, expression: &'a Expression<'a>, tail: Tail) -> Node<'a> {
        // The lines of a loop that gives a value are code, wherever the loop stands.
        let is_in_value = self.loops.goal != Goal::Result;
        if matches!(self.purpose, Purpose::Repl) && !is_in_value {
            return self.printed_line(expression);
        }
        let is_value = matches!(tail, Tail::Result | Tail::Round) && (is_in_value || self.needs_result());
        if is_value && tail == Tail::Result {
            return self.returned(Some(expression));
        }
        if is_value && let Some(refused) = self.refuse_update_as_value(expression) {
            return refused;
        }
        // Where the line may also be the method's result, `value.Add(x)` comes to the same either way.
        self.statement = (!is_value && tail != Tail::Free).then_some(expression.span);
        let expected = if is_value { self.expected_contribution() } else { None };
        let is_assertion =
            matches!(tail, Tail::Unused | Tail::RoundEnd) || (tail, self.function.role) == (Tail::Result, Role::Method);
        let value = match (&self.purpose, expression.kind) {
            (Purpose::Setup, _) if !is_in_value => self.setup_line(expression),
            (Purpose::Trial(_), _) if !is_in_value => self.trial_line(expression),
            (Purpose::Claims(_), _) if !is_in_value => self.claim_or_value(expression),
            (_, ExpressionKind::Binary(..)) if is_assertion => self.assertion_or_value(expression),
            _ => self.expression_toward(expression, expected),
        };
        self.statement = None;
        match (value.ty, tail) {
            (TypeId::UNKNOWN | TypeId::NEVER, _) | (_, Tail::Free) => value,
            (TypeId::ERROR, _) => self.tree.raise(value),
            (TypeId::NOTHING, Tail::Round) if value.is_literal() => self.contribution(value),
            (TypeId::NOTHING, Tail::Result) if self.function.role == Role::Method => self.with_tail_calls(value),
            (TypeId::NOTHING, _) => value,
            (_, Tail::Round) => self.contribution(value),
            (ty, Tail::Result)
                if self.function.role != Role::Method && (ty != TypeId::BOOLEAN || self.gives_boolean()) =>
            {
                self.give(value)
            }
            (TypeId::BOOLEAN, _) => self.assertion(value, self.tree.nothing()),
            _ => self.unused(value, tail),
        }
    }

    pub fn gives_boolean(&mut self) -> bool {
        self.owner == TypeId::BOOLEAN || self.program.wraps(self.owner, TypeId::BOOLEAN)
    }

    fn unused(&mut self, value: Node<'a>, tail: Tail) -> Node<'a> {
        let hint = self.unused_value_hint(value, tail);
        self.error_with_hint(value.span, Error::UnusedValue { value: value.span, ty: value.ty }, hint)
    }

    pub fn returned(&mut self, value: Option<&'a Expression<'a>>) -> Node<'a> {
        match value {
            Some(value) => {
                let value = self.expression_toward(value, self.function.result.exact());
                self.give(value)
            }
            None if self.needs_result() => {
                self.error(self.tree.span, Error::ReturnWithoutValue { result: self.function.result })
            }
            None => self.implicit_return(),
        }
    }

    /// Leaves a method that ends without a value of its own.
    pub fn implicit_return(&mut self) -> Node<'a> {
        let instance = match (self.function.role, self.instance) {
            (Role::Changing | Role::Building, _) => self.instance(),
            _ => return self.tree.leave(self.tree.nothing()),
        };
        let result =
            if self.function.role == Role::Building { self.constrained_record(instance, None) } else { instance };
        self.tree.leave(result)
    }

    /// Leaves the method with the value as its result.
    pub fn give(&mut self, value: Node<'a>) -> Node<'a> {
        let ty = match self.function.result {
            Wanted::Exact(ty) => ty,
            _ if value.is_void() => return value,
            _ if value.ty == TypeId::ERROR => return self.tree.raise(value),
            wanted if self.program.accepts_as_is(wanted, value.ty) => value.ty,
            Wanted::AnyOf(Template::List) => {
                let list = self.as_any_list(value);
                if matches!(list.kind, Kind::List([_])) { TypeId::NUMBERS } else { list.ty }
            }
            _ => self.owner,
        };
        self.function.result = Wanted::Exact(ty);
        let Some(value) = self.convert(value, ty, Fit::Assigned) else { return self.wrong_result(value, ty) };
        if value.ty == TypeId::UNKNOWN {
            return value;
        }
        let value = self.with_tail_calls(value);
        let value = self.constrained_result(value);
        self.tree.leave(value)
    }

    fn wrong_result(&mut self, value: Node<'a>, ty: TypeId) -> Node<'a> {
        if ty == TypeId::NOTHING {
            return self.error(value.span, Error::UndeclaredResult { found: value.ty });
        }
        let hint = self.conversion_hint(value, ty);
        self.error_with_hint(value.span, Error::WrongResult { wanted: ty, found: value.ty }, hint)
    }

    pub fn note_own_call(&mut self, mut call: Node<'a>) {
        while let Kind::Block([.., last]) = call.kind {
            call = *last;
        }
        if call.callee().is_some_and(|id| Some(id) == self.function.id) {
            self.function.own_calls.push(self.tree.span);
        }
    }

    /// Turns the unqualified calls of the method itself that end the value into jumps.
    fn with_tail_calls(&mut self, value: Node<'a>) -> Node<'a> {
        match value.kind {
            _ if self.function.own_calls.is_empty() => value,
            Kind::Call(Callee::Function(id), arguments) | Kind::Update(Callee::Function(id), _, arguments)
                if Some(id) == self.function.id
                    && self.function.own_calls.binary_search_by_key(&value.span.end, |call| call.end).is_ok() =>
            {
                // An update reads its instance after the other arguments, which may change it.
                let mut steps = Steps::new();
                let mut arguments: Steps = arguments.iter().copied().collect();
                if value.changes_locals {
                    for argument in arguments.iter_mut().skip(1) {
                        *argument = self.kept(*argument, &mut steps);
                    }
                }
                let jump = self.tree.node(Kind::TailCall(self.tree.slice(&arguments)), TypeId::NEVER);
                self.tree.after(steps, Node { span: value.span, ..jump })
            }
            Kind::If(&[condition, then, otherwise]) => {
                let [then, otherwise] =
                    [then, otherwise].map(|branch| self.deeper(|checker| checker.with_tail_calls(branch)));
                Node { span: value.span, ..self.tree.choice(condition, then, otherwise, value.ty) }
            }
            Kind::Block([steps @ .., last]) => {
                let last = self.with_tail_calls(*last);
                Node { span: value.span, ..self.tree.after(Steps::from_slice(steps), last) }
            }
            _ => value,
        }
    }
}
