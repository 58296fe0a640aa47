//! `is` and `is in`: with errors, with types, and with values.

use strict_abi::Primitive;
use strict_syntax::ast::{Expression, ExpressionKind, Operator};

use crate::body::Checker;
use crate::body::statements::guards::Narrowing;
use crate::body::values::conversion::Fit;
use crate::declarations::{Builtin, FileKind, Named};
use crate::messages::{Error, Hint};
use crate::sources::Origin;
use crate::tree::{Kind, Node, Steps};
use crate::types::{Type, TypeId};
use crate::walk::ungrouped;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Code,
    /// As `Code`, but both sides are kept for the error.
    Assertion,
    /// A test's own comparison: numbers match when they are near, and both sides are kept for the report.
    Test,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Observed {
    Got,
    Expected,
}

impl<'a> Checker<'_, 'a> {
    /// Shows the value to the test's report, and gives it again.
    pub fn observed(&mut self, value: Node<'a>, role: Observed, reading: Reading, steps: &mut Steps<'a>) -> Node<'a> {
        let is_evident = role == Observed::Expected && self.is_written_out(value);
        if reading == Reading::Code || value.is_void() || is_evident {
            return value;
        }
        if reading == Reading::Assertion {
            return self.asserted_side(value, role, steps);
        }
        let primitive = if role == Observed::Got { Primitive::ObserveGot } else { Primitive::ObserveExpected };
        // A literal stays one, because it converts in ways that other values do not.
        let value = if self.is_written_out(value) { value } else { self.kept(value, steps) };
        steps.push(self.tree.primitive_as(primitive, &[value], TypeId::NOTHING));
        value
    }

    pub fn is_written_out(&self, value: Node<'a>) -> bool {
        let is_name =
            value.is_literal() && self.file.text(value.span).starts_with(|first: char| first.is_ascii_uppercase());
        (value.is_literal() && !is_name)
            || self.literal_elements(value).is_some_and(|all| all.iter().all(|&each| self.is_written_out(each)))
    }

    pub fn equality(
        &mut self,
        operator: Operator,
        left: &'a Expression<'a>,
        right: &'a Expression<'a>,
        reading: Reading,
    ) -> Node<'a> {
        let [left, right] = self.with_error_last(operator, left, right);
        let subject = self.subject(ungrouped(left));
        let mut narrowing = Narrowing { subject, when_true: None, when_false: None };
        let holds = if self.names_error(right) {
            narrowing.when_true = Some(TypeId::ERROR);
            self.is_error(left, right, reading)
        } else if matches!(operator, Operator::IsIn | Operator::IsNotIn) {
            self.is_in(left, right, reading)
        } else {
            let (mut steps, value) = (Steps::new(), self.expression(left));
            let value = self.valued(value);
            let holds = match self.named_type(right) {
                Some(named) => self.is_type(value, named, reading, &mut narrowing, &mut steps),
                None if self.program.types.is_dynamic(value.ty)
                    && let Some(refused) = self.refuse_member_named_as_type(right) =>
                {
                    refused
                }
                None => self.is_value(value, right, reading, &mut steps),
            };
            self.tree.after(steps, holds)
        };
        let is_negated = matches!(operator, Operator::IsNot | Operator::IsNotIn);
        if narrowing.subject.is_some() && narrowing.when_true.is_some() {
            let opposite = Narrowing { when_true: narrowing.when_false, when_false: narrowing.when_true, ..narrowing };
            self.guards.learn(self.tree.span, if is_negated { opposite } else { narrowing });
        }
        if is_negated { self.tree.not(holds) } else { holds }
    }

    fn is_type(
        &mut self,
        value: Node<'a>,
        named: Named,
        reading: Reading,
        narrowing: &mut Narrowing<'a>,
        steps: &mut Steps<'a>,
    ) -> Node<'a> {
        if value.is_void() {
            return value;
        }
        let is_generic = self.is_generic_value(value);
        let declared = if narrowing.subject.is_none() { value } else { self.unguarded(value) };
        let value = self.observed(declared, Observed::Got, reading, steps);
        let alternatives = self.alternatives(value.ty);
        let ty = match named {
            Named::Template(template) => (alternatives.iter().chain([&value.ty]).copied())
                .find(|&ty| self.program.template_of(ty) == Some(template))
                .unwrap_or_else(|| self.program.type_without_arguments(named)),
            _ => self.program.type_without_arguments(named),
        };
        if self.program.types.is_dynamic(value.ty) && value.ty != ty {
            narrowing.when_true = Some(ty);
            narrowing.when_false = match *alternatives {
                [other, tested] | [tested, other] if tested == ty => Some(other),
                _ => None,
            };
            return match self.is_trait(ty) {
                false if ty == TypeId::NOTHING || self.can_hold(value.ty, ty) => self.tree.holds(value, ty),
                true if alternatives.contains(&ty) => self.holds_alternative(value, ty),
                true if !alternatives.is_empty() => {
                    let test = |checker: &mut Self, held: Node| {
                        let implements = checker.program.implements(held.ty, ty);
                        Some(checker.tree.boolean(implements))
                    };
                    let tested = self
                        .for_each_alternative(value, Some(TypeId::BOOLEAN), test)
                        .unwrap_or(self.tree.boolean(false));
                    self.tree.attempt(tested, TypeId::BOOLEAN, |tree, _| tree.boolean(false))
                }
                _ => self.never_equal(value, ty),
            };
        }
        if matches!(self.program.types.get(ty), Type::List(_) | Type::Dictionary(..)) && !is_generic {
            let empty = self.default_instance(ty);
            return self.equal_or_mismatch(value, empty, reading);
        }
        if ty == TypeId::NOTHING && value.ty != ty && !self.function.is_template {
            return self.never_equal(value, ty);
        }
        if let Some(refused) = self.refuse_settled_type_test(value, named) {
            return refused;
        }
        // The library asks about its element type without needing an element.
        if !value.is_simple() && self.file.source.origin == Origin::Project {
            steps.push(value);
        }
        let is = value.ty == ty || self.program.implements(value.ty, ty);
        self.tree.boolean(is)
    }

    /// The types alone decide this type test. That is no use to a test, and with an enum it misleads anywhere.
    fn refuse_settled_type_test(&mut self, value: Node<'a>, named: Named) -> Option<Node<'a>> {
        let error = match named {
            Named::Constants(file) => {
                Error::EnumTypeTest { value: value.span, name: self.program.file(file).source.name }
            }
            _ if self.test.lines.is_empty() => return None,
            _ => Error::SettledTypeTest { value: value.span, ty: value.ty },
        };
        Some(self.error(self.tree.span, error))
    }

    /// Whether the value is declared `Generic`, so that `is Numbers` asks for its type.
    fn is_generic_value(&mut self, value: Node<'a>) -> bool {
        match value.kind {
            _ if !self.function.is_template => false,
            Kind::Local(local) if Some(local) == self.instance => self.file.kind == FileKind::Builtin(Builtin::List),
            Kind::Local(local) => {
                self.scope.bindings().iter().any(|binding| binding.local == local && binding.is_generic)
            }
            Kind::Field(record, _) => {
                matches!(self.program.types.get(record.ty), Type::Record(_, arguments) if arguments.contains(&value.ty))
            }
            _ => self.element_type(value.ty).is_none(),
        }
    }

    fn never_equal(&mut self, value: Node<'a>, ty: TypeId) -> Node<'a> {
        if self.function.is_template {
            return self.tree.after_step(value, self.tree.boolean(false));
        }
        let hint = (ty == TypeId::NOTHING).then_some(Hint::OptionalType { ty: value.ty });
        self.error_with_hint(value.span, Error::NeverOfType { found: value.ty, tested: ty }, hint)
    }

    fn is_value(
        &mut self,
        left: Node<'a>,
        right: &'a Expression<'a>,
        reading: Reading,
        steps: &mut Steps<'a>,
    ) -> Node<'a> {
        // Only a generic type's bare name needs to know the other side; everything else converts afterwards.
        let is_applied = matches!(right.kind, ExpressionKind::Apply(..)) && self.program.template_of(left.ty).is_some();
        let written = right;
        let right = self.expression_toward(right, Some(left.ty).filter(|&ty| is_applied || ty == TypeId::DECIMAL));
        let right = self.valued(right);
        if left.is_void() || right.is_void() {
            return self.tree.abandoned(&[left, right]);
        }
        let step = self.common_step(left, right);
        let left = self.observed(left, Observed::Got, reading, steps);
        // A long literal is shown too, so that the report can point at the first difference.
        let is_compound =
            reading == Reading::Test && (self.literal_elements(right).is_some() || right.ty == TypeId::TEXT);
        let right = if is_compound { self.convert(right, left.ty, Fit::Compared).unwrap_or(right) } else { right };
        let right = if is_compound && right.ty == left.ty {
            let right = self.kept(right, steps);
            steps.push(self.tree.primitive(Primitive::ObserveExpected, &[right]));
            right
        } else {
            self.observed(right, Observed::Expected, reading, steps)
        };
        let (Some(step), TypeId::NUMBER, TypeId::NUMBER) = (step, left.ty, right.ty) else {
            return self.equal_or_mismatch(left, right, reading);
        };
        let same_step = self.tree.same_number(self.on_step(left, step), self.on_step(right, step));
        if reading == Reading::Test { self.with_written_digits(same_step, left, written) } else { same_step }
    }

    fn equal_or_mismatch(&mut self, left: Node<'a>, right: Node<'a>, reading: Reading) -> Node<'a> {
        self.equal(left, right, reading).unwrap_or_else(|| {
            if self.function.is_template
                && self.file.source.origin == Origin::Project
                && (self.is_generic_value(left) || self.is_generic_value(right))
            {
                return self.tree.after([left, right].into_iter().collect(), self.tree.boolean(false));
            }
            let hint = self.equality_hint(left, right);
            self.error_with_hint(self.tree.span, Error::NeverEqual { left: left.ty, right: right.ty }, hint)
        })
    }

    pub fn equal(&mut self, left: Node<'a>, right: Node<'a>, reading: Reading) -> Option<Node<'a>> {
        let [mut left, mut right] = self.unified(left, right)?;
        if left.is_void() || right.is_void() {
            return Some(self.tree.abandoned(&[left, right]));
        }
        // A wrapper compares as what it wraps, which the back ends do without a shape.
        while let [only] = self.members(left.ty).fields
            && self.program.types.is_transparent(left.ty)
            && only.step.is_none()
            && left.ty != TypeId::CHARACTER
            && !only.required
        {
            [left, right] = [self.field(left, 0), self.field(right, 0)];
        }
        let (primitive, operands) = match (left.ty, reading) {
            (TypeId::NUMBER, _) if let Some(stepped) = self.on_common_step(left, right) => {
                (Primitive::NumberEqual, stepped)
            }
            (TypeId::NUMBER, Reading::Test) => (Primitive::NumberMatches, [left, right]),
            (TypeId::NUMBER, _) => (Primitive::NumberEqual, [left, right]),
            (TypeId::CHARACTER, _) => (Primitive::NumberEqual, self.code_points(left, right)?),
            (TypeId::BOOLEAN, _) => (Primitive::BooleanEqual, [left, right]),
            (TypeId::DECIMAL, _) => (Primitive::DecimalEqual, [left, right]),
            (TypeId::TEXT, _) => (Primitive::TextEqual, [left, right]),
            (_, Reading::Test) => (Primitive::ValueMatches, [left, right]),
            _ => (Primitive::ValueEqual, [left, right]),
        };
        if matches!(primitive, Primitive::NumberMatches | Primitive::ValueMatches)
            && let [got, expected] =
                if self.is_written_out(left) && !self.is_written_out(right) { [right, left] } else { [left, right] }
            && let Some(decimals) = self.written_decimals(expected)
        {
            return Some(self.tree.primitive(Primitive::ValueMatchesDecimals, &[got, expected, decimals]));
        }
        Some(self.tree.primitive_as(primitive, &operands, TypeId::BOOLEAN))
    }

    /// Both sides as one type.
    fn unified(&mut self, left: Node<'a>, right: Node<'a>) -> Option<[Node<'a>; 2]> {
        if left.ty == right.ty {
            return Some([left, right]);
        }
        let mut targets = [left.ty, right.ty];
        // A one-letter literal becomes a Character, which is cheaper than the Character becoming a Text.
        if right.ty == TypeId::CHARACTER
            || (self.literal_elements(left).is_some() && self.literal_elements(right).is_none())
        {
            targets.reverse();
        }
        let shares_alternative =
            self.alternatives(left.ty).iter().any(|held| self.alternatives(right.ty).contains(held));
        let union = shares_alternative.then(|| self.program.union_of(&targets));
        let wraps_decimal = targets.iter().any(|&ty| self.program.wraps(ty, TypeId::DECIMAL));
        let mut targets = targets.into_iter().chain(union).chain(wraps_decimal.then_some(TypeId::DECIMAL));
        targets.find_map(|ty| self.convert_all(&[left, right], |_| ty, Fit::Compared)).map(|both| [both[0], both[1]])
    }

    fn is_in(&mut self, left: &'a Expression<'a>, right: &'a Expression<'a>, reading: Reading) -> Node<'a> {
        let mut steps = Steps::new();
        let element = self.expression(left);
        let element = self.valued(element);
        let container = self.refuse_types_as_elements(element, right).unwrap_or_else(|| self.collection(right));
        if element.is_void() || container.is_void() {
            return self.tree.abandoned(&[element, container]);
        }
        let element = self.observed(element, Observed::Got, reading, &mut steps);
        // The container is the receiver, but the element is written first. That shows if both fail, or one changes a local.
        let can_both_fail = !element.is_simple() && !container.is_simple();
        let is_ordered = self.is_written_out(element)
            || self.is_place(container) && !can_both_fail && !element.changes_locals && !container.changes_locals;
        let element = if is_ordered { element } else { self.kept(element, &mut steps) };
        let container = self.observed(container, Observed::Expected, reading, &mut steps);
        let found = self.contains(container, element).unwrap_or_else(|| {
            let hint = self.program.own_methods(container.ty, "in").is_none().then_some(Hint::Searchable);
            self.error_with_hint(self.tree.span, Error::NeverIn { element: element.ty, container: container.ty }, hint)
        });
        let found = self.converted(found, TypeId::BOOLEAN);
        self.tree.after(steps, found)
    }

    fn contains(&mut self, container: Node<'a>, element: Node<'a>) -> Option<Node<'a>> {
        // As in `is`, a union is compared with the literals, and not used as their type.
        let is_converted = element.ty == TypeId::CHARACTER || self.program.types.is_dynamic(element.ty);
        let container = match (self.program.types.get(container.ty), self.literal_elements(container)) {
            (_, Some(literals))
                if is_converted && let Some(all) = self.convert_all(literals, |_| element.ty, Fit::Compared) =>
            {
                let list = self.program.list_of(element.ty);
                self.tree.node(Kind::List(all), list)
            }
            (Type::Tuple(_), _) => self.tuple_as_list(container),
            _ => container,
        };
        // As an argument, a value that is no list would become a list of one, and be looked for among whole lists.
        if let Some(row) = self.element_type(container.ty).filter(|&row| self.element_type(row).is_some()) {
            self.convert(element, row, Fit::Assigned)?;
        }
        let statement = self.statement.take();
        let found = self.try_call(container, "in", &[element]);
        self.statement = statement;
        match found {
            Ok(found) => Some(found),
            Err(Some(_)) => None,
            Err(None) => self.inner_collection(container, "in").and_then(|inner| self.contains(inner, element)),
        }
    }

    /// An expression that is searched or looped over, where an enum's name means all its values.
    pub fn collection(&mut self, expression: &'a Expression<'a>) -> Node<'a> {
        let Some(Named::Constants(file)) = self.named_type(expression) else { return self.expression(expression) };
        self.within(expression, |checker| {
            let values = checker.constants_of(file);
            checker.literal(&values)
        })
    }
}
