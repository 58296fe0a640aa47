//! `value is Error`, and comparisons with named errors.

use strict_abi::Primitive;
use strict_syntax::ast::{Expression, ExpressionKind};

use crate::body::Checker;
use crate::body::expressions::comparison::{Observed, Reading};
use crate::body::expressions::handling::{Handled, error_patterns};
use crate::messages::Error;
use crate::tree::{Kind, Node, Steps};
use crate::types::TypeId;
use crate::walk::ungrouped;

/// An error as a comparison writes it.
#[derive(Clone, Copy)]
struct ErrorPattern<'a> {
    name: Node<'a>,
    /// Already in its box.
    value: Option<Node<'a>>,
}

impl<'a> Checker<'_, 'a> {
    pub fn is_error(&mut self, left: &'a Expression<'a>, right: &'a Expression<'a>, reading: Reading) -> Node<'a> {
        let reading = if reading == Reading::Assertion { Reading::Code } else { reading };
        let value = self.catching(|checker| checker.expression(left));
        let patterns = match self.patterns(right) {
            Ok(patterns) => patterns,
            Err(broken) => return broken,
        };
        if value.ty == TypeId::UNKNOWN {
            return value;
        }
        // `others` are the errors that give false although no pattern has their name.
        let matches = |checker: &mut Self, error: Node<'a>, others: Handled<'a>| {
            let mut steps = Steps::new();
            let error = checker.observed(error, Observed::Got, reading, &mut steps);
            let error = checker.kept(error, &mut steps);
            let found = match &patterns {
                Some(patterns) => checker.matches_any(error, patterns, others, reading),
                None => checker.tree.boolean(true),
            };
            checker.tree.after(steps, found)
        };
        // The local has taken in only what some comparison looks for.
        if let (Some(error), Reading::Code) = (self.error_slot(value), reading) {
            let found = matches(self, self.tree.narrow(error, TypeId::ERROR), Handled::All);
            return self.tree.choice(
                self.tree.holds(error, TypeId::NOTHING),
                self.tree.boolean(false),
                found,
                TypeId::BOOLEAN,
            );
        }
        let without_failure = match value.ty {
            TypeId::ERROR => matches(self, value, Handled::All),
            _ => {
                let mut steps = Steps::new();
                let value = self.observed(value, Observed::Got, reading, &mut steps);
                steps.push(value);
                self.tree.after(steps, self.tree.boolean(false))
            }
        };
        let others = match reading {
            _ if patterns.is_none() => None,
            Reading::Test => None,
            _ => self.handled_in_expression(left, Some(ungrouped(left).span.start)),
        };
        let others = others.unwrap_or(Handled::Named(&[]));
        let error = self.tree.new_local(TypeId::ERROR);
        let caught = self.tree.local(error);
        let handler = matches(self, caught, others);
        self.tree.catch(without_failure, error, handler, TypeId::BOOLEAN)
    }

    /// Nothing if any error matches.
    fn patterns(&mut self, right: &'a Expression<'a>) -> Result<Option<Vec<ErrorPattern<'a>>>, Node<'a>> {
        let (mut patterns, mut is_any) = (Vec::new(), false);
        for written in error_patterns(right) {
            if matches!(written.kind, ExpressionKind::Name("Error")) {
                is_any = true;
                continue;
            }
            let error = self.expression(written);
            let value = match error.written_error().map(|error| error.kind) {
                Some(Kind::Primitive(Primitive::ErrorWithValue, [_, value])) => Some(*value),
                _ => None,
            };
            match self.error_name(error) {
                Some(name) => patterns.push(ErrorPattern { name, value }),
                None if error.ty == TypeId::UNKNOWN => return Err(error),
                None => return Err(self.error(written.span, Error::NotAnErrorValue)),
            }
        }
        Ok((!is_any).then_some(patterns))
    }

    fn matches_any(
        &mut self,
        error: Node<'a>,
        patterns: &[ErrorPattern<'a>],
        others: Handled<'a>,
        reading: Reading,
    ) -> Node<'a> {
        let (mut matches, mut with_other_value) = (Steps::new(), Steps::new());
        for pattern in patterns {
            let is_named = self.tree.is_named(error, pattern.name);
            let Some(expected) = pattern.value else {
                matches.push(is_named);
                continue;
            };
            let same_value = self.has_value(error, expected, reading);
            matches.push(self.tree.and(is_named, same_value));
            with_other_value.push(is_named);
        }
        let mut otherwise = others.guard(&self.tree, error, self.tree.boolean(false));
        if !with_other_value.is_empty() {
            otherwise = self.tree.choice(
                self.tree.any_of(&with_other_value),
                self.tree.boolean(false),
                otherwise,
                TypeId::BOOLEAN,
            );
        }
        match otherwise.kind {
            Kind::Boolean(false) => self.tree.any_of(&matches),
            _ => self.tree.or(self.tree.any_of(&matches), otherwise),
        }
    }

    fn has_value(&mut self, error: Node<'a>, expected: Node<'a>, reading: Reading) -> Node<'a> {
        let value = self.tree.primitive_as(Primitive::ErrorValue, &[error], TypeId::ANY);
        self.equal(value, expected, reading).unwrap_or_else(|| self.tree.unknown())
    }
}
