//! Sends each kind of expression to its rules, and checks the small ones: literals and conditionals.

pub mod brackets;
mod clashes;
pub mod comparison;
pub mod decimals;
mod error_tests;
pub mod errors;
pub mod handling;
pub mod indexing;
pub mod names;
pub mod operators;
pub mod paths;
mod positions;
mod type_names;

use strict_abi::{Primitive, loses_digits};
use strict_syntax::ast::{Expression, ExpressionKind};
use strict_syntax::limits;

use crate::body::Checker;
use crate::body::expressions::comparison::Reading;
use crate::body::values::conversion::Fit;
use crate::body::values::decimal::loses_fraction;
use crate::index::Note;
use crate::messages::Error;
use crate::tree::{Kind, Node};
use crate::types::{Type, TypeId};

impl<'a> Checker<'_, 'a> {
    pub fn expression(&mut self, expression: &'a Expression<'a>) -> Node<'a> {
        self.expression_toward(expression, None)
    }

    /// `expected` only settles what the expression leaves open. The caller still has to convert.
    pub fn expression_toward(&mut self, expression: &'a Expression<'a>, expected: Option<TypeId>) -> Node<'a> {
        self.within_toward(expression, expected, |checker| match expression.kind {
            ExpressionKind::Number(number) if let Some(decimal) = checker.long_decimal(number, expected) => decimal,
            ExpressionKind::Number(number) => checker.written_number(number),
            ExpressionKind::Boolean(truth) => checker.tree.boolean(truth),
            ExpressionKind::Text(text) => checker.tree.node(Kind::Text(text), TypeId::TEXT),
            ExpressionKind::Name(name) => checker.name(name, expected),
            ExpressionKind::Dot(receiver, name) => checker.dot(receiver, *name, &[], expected),
            ExpressionKind::Apply(callee, arguments) => checker.apply(callee, arguments, expected),
            ExpressionKind::List([only]) if checker.brackets.groups(expression.span) => {
                checker.expression_toward(only, expected)
            }
            ExpressionKind::List(elements) => checker.written_list(elements, expected),
            ExpressionKind::Group(inner) => checker.expression_toward(inner, expected),
            ExpressionKind::Negate(operand) => checker.negation(operand),
            ExpressionKind::Not(operand) => checker.opposite(operand),
            ExpressionKind::To(operand, written) => checker.explicit_conversion(operand, written),
            ExpressionKind::Binary(..) if let Some(ty) = checker.optional_type(expression) => {
                checker.default_instance(ty)
            }
            ExpressionKind::Binary(..) => checker.binary(expression, Reading::Code),
            ExpressionKind::Conditional(parts) => checker.conditional(parts, expected),
        })
    }

    /// Builds the node of an expression.
    pub fn within(&mut self, expression: &'a Expression<'a>, build: impl FnOnce(&mut Self) -> Node<'a>) -> Node<'a> {
        self.within_toward(expression, None, build)
    }

    fn within_toward(
        &mut self,
        expression: &'a Expression<'a>,
        expected: Option<TypeId>,
        build: impl FnOnce(&mut Self) -> Node<'a>,
    ) -> Node<'a> {
        let outer = std::mem::replace(&mut self.tree.span, expression.span);
        self.brackets.depth += 1;
        let mut node = self.deeper(build);
        self.brackets.depth -= 1;
        if self.brackets.depth == 0 && self.brackets.has_suspects() {
            node = self.refuse_unclear_brackets(expression, node, expected).unwrap_or(node);
        }
        self.tree.span = outer;
        if self.is_indexing {
            self.note(Note::Expression(expression.span, node.ty));
        }
        Node { span: expression.span, ..node }
    }

    pub fn expression_as(&mut self, expression: &'a Expression<'a>, ty: TypeId) -> Node<'a> {
        let node = self.expression_toward(expression, Some(ty));
        self.converted(node, ty)
    }

    pub fn condition(&mut self, expression: &'a Expression<'a>) -> Node<'a> {
        self.expression_as(expression, TypeId::BOOLEAN)
    }

    /// Refuses the call of a method that gives nothing where a value is needed.
    pub fn valued(&mut self, node: Node<'a>) -> Node<'a> {
        if node.ty != TypeId::NOTHING || node.is_simple() {
            return node;
        }
        self.error(node.span, Error::NoValue { call: node.span })
    }

    fn written_number(&mut self, number: f64) -> Node<'a> {
        let written = self.file.text(self.tree.span);
        if loses_fraction(written, number) {
            return self.error(self.tree.span, Error::LostFraction { nearest: self.program.keep(number.to_string()) });
        }
        if !loses_digits(written, number) {
            return self.tree.number(number);
        }
        self.error(self.tree.span, Error::LostDigits { nearest: self.program.keep(format!("{number:e}")) })
    }

    fn written_list(&mut self, elements: &'a [Expression<'a>], expected: Option<TypeId>) -> Node<'a> {
        let element_type = expected.and_then(|expected| self.element_type(expected));
        let parts = match expected.map(|ty| self.program.types.get(ty)) {
            Some(Type::Tuple(parts)) if parts.len() == elements.len() => parts,
            _ => &[],
        };
        let check = |(position, element): (usize, _)| {
            let among_overloads =
                expected.filter(|&ty| element_type.is_none() && self.may_name_method_for(element, ty));
            self.value_among_others(element, element_type.or_else(|| parts.get(position).copied()).or(among_overloads))
        };
        let nodes: Vec<Node> = elements.iter().enumerate().map(check).collect();
        // Converting now spares a long list of mixed elements the detour through a tuple type.
        if let (Some(expected), Some(element)) = (expected, element_type)
            && nodes.len() > limits::MEMBERS
            && let Some(nodes) = self.convert_all(&nodes, |_| element, Fit::Assigned)
        {
            return self.tree.node(Kind::List(nodes), expected);
        }
        self.literal(&nodes)
    }

    pub fn element_type(&self, list: TypeId) -> Option<TypeId> {
        match self.program.types.get(list) {
            Type::List(element) => Some(element),
            _ => None,
        }
    }

    /// A list of the elements, or a tuple if their types differ.
    pub fn literal(&mut self, elements: &[Node<'a>]) -> Node<'a> {
        if elements.iter().any(Node::is_void) {
            return self.tree.abandoned(elements);
        }
        if elements.iter().all(|element| element.ty == elements[0].ty) {
            let ty = self.program.list_of(elements[0].ty);
            return self.tree.list(elements, ty);
        }
        if elements.len() > limits::MEMBERS {
            return self.error(self.tree.span, Error::TupleTooLong);
        }
        let parts: Vec<TypeId> = elements.iter().map(|element| element.ty).collect();
        let ty = self.program.tuple_of(&parts);
        self.tree.node(Kind::Record(self.tree.slice(elements)), ty)
    }

    /// The elements of a list or tuple literal.
    pub fn literal_elements(&self, node: Node<'a>) -> Option<&'a [Node<'a>]> {
        match (node.kind, self.program.types.get(node.ty)) {
            (Kind::List(elements @ [_, ..]), _) | (Kind::Record(elements), Type::Tuple(_)) => Some(elements),
            _ => None,
        }
    }

    fn conditional(
        &mut self,
        [condition, then, otherwise]: &'a [Expression<'a>; 3],
        expected: Option<TypeId>,
    ) -> Node<'a> {
        let test = self.condition(condition);
        let branch = |checker: &mut Self, expression, truth| {
            checker.assuming(condition, truth, |checker| checker.expression_toward(expression, expected))
        };
        if let Some(truth) = self.settled_by_types(test) {
            let taken = branch(self, if truth { then } else { otherwise }, truth);
            return self.tree.after_step(test, taken);
        }
        let branches = [branch(self, then, true), branch(self, otherwise, false)];
        match self.common_type(branches, expected) {
            Some((ty, [then, otherwise])) => self.tree.choice(test, then, otherwise, ty),
            None => {
                let [then, otherwise] = branches;
                let hint = self.bracket_hint(then).or(self.bracket_hint(otherwise));
                let hint = hint.or_else(|| self.shared_trait_hint(then.ty, otherwise.ty));
                self.error_with_hint(
                    otherwise.span,
                    Error::BranchesDiffer { then: then.ty, otherwise: otherwise.ty },
                    hint,
                )
            }
        }
    }

    fn common_type(&mut self, branches: [Node<'a>; 2], expected: Option<TypeId>) -> Option<(TypeId, [Node<'a>; 2])> {
        let [first, second] = branches.map(|branch| branch.ty);
        // Branches that agree keep their type, so that they can be the original of a copy. A literal cannot wait:
        // it converts to more than the conditional around it does.
        let agree = first == second || first == TypeId::NEVER || second == TypeId::NEVER;
        let is_none = |branch: Node| branch.ty == TypeId::NOTHING && branch.is_literal();
        let has_literal = branches.into_iter().any(|branch| is_none(branch) || self.literal_elements(branch).is_some());
        let expected = expected.filter(|_| !agree || has_literal);
        if (first == second && expected.is_none()) || first == TypeId::UNKNOWN || second == TypeId::UNKNOWN {
            return Some((first.min(second), branches));
        }
        let is_error = |ty| ty == TypeId::NEVER || ty == TypeId::ERROR;

        let own = match (first, second) {
            (TypeId::NEVER, ty) | (ty, TypeId::NEVER) => [Some(ty), None],
            (error, ty) | (ty, error) if is_error(error) => [Some(ty), None],
            _ if branches.into_iter().any(is_none) => [Some(self.program.union_of(&[first, second])), None],
            (TypeId::CHARACTER, TypeId::TEXT) => [Some(TypeId::TEXT), None],
            _ if self.program.types.is_dynamic(second) => [Some(second), Some(first)],
            _ => [Some(first), Some(second)],
        };
        let candidates = [
            expected.map(|ty| (ty, Fit::Assigned)),
            own[0].map(|ty| (ty, Fit::Compared)),
            own[1].map(|ty| (ty, Fit::Compared)),
        ];
        candidates.into_iter().flatten().find_map(|(ty, fit)| {
            let converted = self.convert_all(&branches, |_| ty, fit)?;
            Some((ty, [converted[0], converted[1]]))
        })
    }

    /// The answer to a condition that a template's types alone decide.
    pub fn settled_by_types(&self, condition: Node<'a>) -> Option<bool> {
        match condition.kind {
            _ if !self.function.is_template => None,
            Kind::Boolean(truth) => Some(truth),
            Kind::Block([.., last]) => self.settled_by_types(*last),
            Kind::Primitive(Primitive::BooleanNot, [inner]) => self.settled_by_types(*inner).map(|truth| !truth),
            _ => None,
        }
    }
}
