//! A Boolean line in code. When it is false, its error says what the comparison got, as a test's report does.

use strict_format::spaced_expression;
use strict_syntax::ast::{Expression, ExpressionKind, Operator};

use crate::body::Checker;
use crate::body::expressions::comparison::{Observed, Reading};
use crate::tree::{Kind, LocalId, Node, Steps};
use crate::types::TypeId;

/// A longer chain of `and` and `or` shows the values of only so many comparisons.
const MOST_SHOWN: usize = 32;

#[derive(Default)]
pub struct Asserted<'a> {
    /// Gives the locals below their first values.
    setup: Vec<Node<'a>>,
    /// Holds the position of the operand that was computed last.
    latest: Option<LocalId>,
    operands: Vec<Comparison<'a>>,
}

/// A comparison, or another operand of `and` and `or`.
struct Comparison<'a> {
    operator: Option<Operator>,
    got: Option<Node<'a>>,
    expected: Option<Node<'a>>,
}

impl<'a> Checker<'_, 'a> {
    /// The assertion, if the expression is a Boolean.
    pub fn assertion_or_value(&mut self, expression: &'a Expression<'a>) -> Node<'a> {
        let mut setup = Steps::new();
        let is_comparison = matches!(expression.kind, ExpressionKind::Binary(operator, ..) if operator.is_comparison());
        let latest = (!is_comparison).then(|| self.tree.stored(self.tree.number(0.0), &mut setup));
        self.asserted = Asserted { setup: setup.into_vec(), latest, operands: Vec::new() };
        let condition = self.operand(expression, Reading::Assertion);
        let Asserted { setup, operands, .. } = std::mem::take(&mut self.asserted);
        let mut steps = Steps::from_vec(setup);
        if condition.ty != TypeId::BOOLEAN {
            return Node { span: condition.span, ..self.tree.after(steps, condition) };
        }
        let mut values = self.tree.text("");
        for (position, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.got.is_some()) {
            let shown = self.shown_operand(operand);
            values = match latest {
                Some(latest) => {
                    let is_latest = self.tree.same_number(self.tree.local(latest), self.tree.number(position as f64));
                    self.tree.choice(is_latest, shown, values, TypeId::TEXT)
                }
                None => shown,
            };
        }
        let has_values = operands.iter().any(|operand| operand.got.is_some());
        steps.push(self.assertion(condition, if has_values { values } else { self.tree.nothing() }));
        self.tree.sequence(&steps)
    }

    /// `values` is a Text for the report, or nothing.
    pub fn assertion(&mut self, condition: Node<'a>, values: Node<'a>) -> Node<'a> {
        let name = format!("AssertionFailed: {}", spaced_expression(self.file.text(condition.span)));
        let mut failure = self.tree.fail(&name);
        if let (Some(error), TypeId::TEXT) = (failure.written_error(), values.ty) {
            failure = self.raise_with_value(error, values);
        }
        self.tree.choice(condition, self.tree.nothing(), failure, TypeId::NOTHING)
    }

    /// Checks an operand that is no `and` or `or` itself.
    pub fn asserted_operand(
        &mut self,
        operator: Option<Operator>,
        check: impl FnOnce(&mut Self, Reading) -> Node<'a>,
    ) -> Node<'a> {
        let position = self.asserted.operands.len();
        let note = self
            .asserted
            .latest
            .map(|latest| self.tree.assign(self.tree.local(latest), self.tree.number(position as f64)));
        self.asserted.operands.push(Comparison { operator, got: None, expected: None });
        let value = check(self, if position < MOST_SHOWN { Reading::Assertion } else { Reading::Code });
        Node { span: value.span, ..self.tree.after(note.into_iter().collect(), value) }
    }

    /// Keeps a side of the latest comparison for the error, and gives it again.
    pub fn asserted_side(&mut self, value: Node<'a>, role: Observed, steps: &mut Steps<'a>) -> Node<'a> {
        let is_unchanging = matches!(value.kind, Kind::Local(local) if self.is_named_and_fixed(local));
        let kept = if is_unchanging || self.is_written_out(value) {
            value
        } else {
            let local = self.tree.new_local(value.ty);
            self.asserted.setup.push(self.tree.define(local, self.tree.node(Kind::Unset, value.ty)));
            steps
                .push(Node { changes_locals: value.changes_locals, ..self.tree.assign(self.tree.local(local), value) });
            Node { span: value.span, ..self.tree.local(local) }
        };
        let operand = self.asserted.operands.last_mut().expect("a side belongs to an operand");
        match role {
            Observed::Got => operand.got = Some(kept),
            Observed::Expected => operand.expected = Some(kept),
        }
        kept
    }

    fn is_named_and_fixed(&self, local: LocalId) -> bool {
        !self.can_change(local) && self.scope.bindings().iter().rev().take(16).any(|binding| binding.local == local)
    }

    fn shown_operand(&mut self, operand: &Comparison<'a>) -> Node<'a> {
        let mut text = self.tree.text("got: ");
        if let Some(got) = operand.got {
            text = self.joined(text, self.tree.code_of(got));
        }
        let (Some(expected), Some(operator)) = (operand.expected, operand.operator) else { return text };
        let relation = operator.symbol().trim_start_matches("is").trim_start();
        let label = if relation.is_empty() { "\nexpected: ".to_owned() } else { format!("\nexpected: {relation} ") };
        text = self.joined(text, self.tree.text(&label));
        self.joined(text, self.tree.code_of(expected))
    }
}
