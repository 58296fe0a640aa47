//! `if` with blocks, and the selector form `if subject is`.

use smallvec::SmallVec;
use strict_syntax::ast::{Branch, Case, Expression, ExpressionKind, Name, Operator};

use crate::body::expressions::names::Meaning;
use crate::body::purpose::Purpose;
use crate::body::scope::BindingKind;
use crate::body::statements::Tail;
use crate::body::{Checker, Role};
use crate::declarations::{Found, Item};
use crate::messages::Error;
use crate::tree::{Node, Steps};
use crate::types::TypeId;
use crate::walk::choices;

/// Conditions with what they lead to, in order.
type Chain<'a> = SmallVec<[(Node<'a>, Node<'a>); 2]>;

impl<'a> Checker<'_, 'a> {
    pub fn branches(&mut self, branches: &'a [Branch<'a>], tail: Tail) -> Node<'a> {
        let inner_tail = if tail == Tail::RoundEnd { Tail::Unused } else { tail };
        let mark = self.guards.mark();
        let (mut chain, mut otherwise) = (Chain::new(), None);
        for (position, branch) in branches.iter().enumerate() {
            let Some(condition) = branch.condition else {
                otherwise = Some(self.block(branch.body, inner_tail));
                break;
            };
            let test = self.condition(condition);
            let settled = self.settled_by_types(test);
            let test = if position == 0 { test } else { self.tree.on_line(branch.line, test) };
            let body = match settled {
                Some(false) => self.tree.nothing(),
                _ => self.assuming(condition, true, |checker| checker.block(branch.body, inner_tail)),
            };
            if settled == Some(true) {
                otherwise = Some(self.tree.sequence(&[test, body]));
                break;
            }
            chain.push((test, body));
            self.guards.assume(condition, false);
        }
        // After `if found is None` and a `return`, the rest of the block knows that it is not.
        if otherwise.is_some() || chain.iter().any(|(_, body)| body.ty != TypeId::NEVER) {
            self.guards.restore(mark);
        }
        if otherwise.is_none() && tail == Tail::Result && self.needs_result() {
            return self.error(self.tree.span, Error::ElseMissing);
        }
        self.chained(chain, otherwise.unwrap_or(self.tree.nothing()))
    }

    fn chained(&self, chain: Chain<'a>, otherwise: Node<'a>) -> Node<'a> {
        chain
            .into_iter()
            .rev()
            .fold(otherwise, |rest, (test, body)| self.tree.choice(test, body, rest, TypeId::NOTHING))
    }

    /// Each case is checked as `subject is pattern`, so it compares and guards exactly as that does.
    pub fn selection(&mut self, subject: &'a Expression<'a>, cases: &'a [Case<'a>], tail: Tail) -> Node<'a> {
        let mut steps = Steps::new();
        self.scoped(|checker| {
            // Comparing a failed subject with a value would pass its error on, so errors are tried first.
            let (mut errors, mut values) = (Vec::new(), Vec::new());
            for case in cases {
                let (of_errors, of_values): (Vec<_>, Vec<_>) =
                    choices(case).into_iter().partition(|choice| checker.names_error(choice));
                if !of_values.is_empty() || case.pattern.is_none() {
                    values.push((case, of_values));
                }
                if !of_errors.is_empty() {
                    errors.push((case, of_errors));
                }
            }
            let subject = checker.named_subject(subject, !errors.is_empty(), &mut steps);
            let (mut chain, mut otherwise) = (Chain::new(), None);
            for (case, choices) in errors.into_iter().chain(values) {
                let Some(condition) = checker.is_any_of(subject, &choices) else {
                    otherwise = Some(checker.case_result(case, tail));
                    break;
                };
                let span = case.pattern.map_or(condition.span, |pattern| pattern.span);
                let test = Node { span, ..checker.condition(condition) };
                match checker.settled_by_types(test) {
                    Some(false) => {}
                    Some(true) => {
                        otherwise = Some(checker.case_result(case, tail));
                        break;
                    }
                    None => {
                        let result = checker.assuming(condition, true, |checker| checker.case_result(case, tail));
                        chain.push((checker.tree.on_line(case.line, test), result));
                        checker.guards.assume(condition, false);
                    }
                }
            }
            let otherwise = otherwise.unwrap_or_else(|| checker.unmatched(checker.arena.alloc(subject), tail));
            steps.push(checker.chained(chain, otherwise));
        });
        self.tree.sequence(&steps)
    }

    /// The condition of a case with these choices, which are all errors or all not. `else` has none.
    fn is_any_of(&mut self, subject: Expression<'a>, choices: &[&'a Expression<'a>]) -> Option<&'a Expression<'a>> {
        let arena = self.arena;
        let joined = |operator, sides: [Expression<'a>; 2], span| Expression {
            kind: ExpressionKind::Binary(operator, span, arena.alloc(sides)),
            span,
        };
        let condition = match choices {
            [first, .., last] if self.names_error(first) => {
                let errors = arena.alloc_slice_fill_iter(choices.iter().map(|&&choice| choice));
                let span = first.span.to(last.span);
                joined(Operator::IsIn, [subject, Expression { kind: ExpressionKind::List(errors), span }], span)
            }
            _ => (choices.iter().map(|&&choice| joined(Operator::Is, [subject, choice], choice.span)))
                .reduce(|earlier, next| joined(Operator::Or, [earlier, next], earlier.span.to(next.span)))?,
        };
        Some(arena.alloc(condition))
    }

    /// The subject in a form that can be read once for each case.
    fn named_subject(
        &mut self,
        subject: &'a Expression<'a>,
        keeps_errors: bool,
        steps: &mut Steps<'a>,
    ) -> Expression<'a> {
        let is_name = matches!(subject.kind, ExpressionKind::Name(name) if matches!(
            self.meaning(name),
            Meaning::Binding(_) | Meaning::Value(_) | Meaning::Index | Meaning::Own(Found { item: Item::Field(_), .. })
        ));
        if is_name {
            // Cases may read only a part of it, and line values show it whole.
            let read_whole = |checker: &mut Self| Some(checker.expression(subject)).filter(|value| !value.is_void());
            if !keeps_errors && let Some(value) = self.tentatively(read_whole) {
                self.tree.stored(value, steps);
            }
            return *subject;
        }
        // No program can write this name, so it hides none.
        const HIDDEN: &str = "the subject";
        let handled = if keeps_errors { self.handled_in_expression(subject, None) } else { None };
        let declaration = self.declaration_keeping(
            BindingKind::Fixed,
            Name { text: HIDDEN, span: subject.span },
            subject,
            handled,
            steps,
        );
        steps.push(declaration);
        Expression { kind: ExpressionKind::Name(HIDDEN), span: subject.span }
    }

    fn case_result(&mut self, case: &'a Case<'a>, tail: Tail) -> Node<'a> {
        let result = match (&self.purpose, tail) {
            (Purpose::Code, Tail::Unused) => self.early_case(case.result),
            _ => self.value_line(case.result, tail),
        };
        self.tree.on_line(case.line, result)
    }

    /// A case above the last line. With a value it leaves the method, and without one the next line runs.
    fn early_case(&mut self, result: &'a Expression<'a>) -> Node<'a> {
        if !self.needs_result() && self.function.role == Role::Method {
            return self.value_line(result, Tail::Unused);
        }
        if self.needs_result()
            && let Some(refused) = self.refuse_update_as_value(result)
        {
            return refused;
        }
        self.statement = (!self.needs_result()).then_some(result.span);
        let value = self.expression_toward(result, self.function.result.exact());
        self.statement = None;
        match value.ty {
            _ if value.is_call_without_result() => value,
            TypeId::BOOLEAN if !self.needs_result() && !self.gives_boolean() => {
                self.assertion(value, self.tree.nothing())
            }
            _ => self.give(value),
        }
    }

    fn unmatched(&mut self, subject: &'a Expression<'a>, tail: Tail) -> Node<'a> {
        // Reading the subject passes on an error that no case asked for.
        let value = self.expression(subject);
        if tail == Tail::Unused {
            return self.tree.sequence(&[value]);
        }
        let name = self.joined(self.tree.text("NoCaseMatched: "), self.tree.code_of(value));
        self.tree.raise_named(name)
    }
}
