//! Implicit conversions, and the explicit `to`.

use smallvec::smallvec;
use strict_abi::Primitive;
use strict_syntax::ast::{self, Expression};

use crate::body::calls::arguments::{Bound, Given, Matching};
use crate::body::{Checker, Role};
use crate::declarations::Wanted;
use crate::messages::{Error, Hint};
use crate::tree::{Kind, Node, Steps};
use crate::types::{Type, TypeId};

/// How many dead ends one conversion of nested literals may run into.
const MOST_DEAD_ENDS: u32 = 20_000;

/// The conversions that are being tried within one another.
#[derive(Default)]
pub struct Conversions {
    depth: u32,
    /// Conversions of nested literals can backtrack.
    dead_ends: u32,
    /// Those of one list to another, by source and target type.
    pub lists: Vec<(TypeId, TypeId)>,
}

/// Where a value is converted, which decides what it may become.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// In `is`: literals take the other side's type, and wrappers are taken off.
    Compared,
    Assigned,
    /// As `Assigned`, and an element may become a list of one.
    Argument,
}

impl<'a> Checker<'_, 'a> {
    pub fn converted(&mut self, value: Node<'a>, ty: TypeId) -> Node<'a> {
        self.converted_advising(value, ty, None)
    }

    /// If the value does not fit, the advice takes the place of the usual hint.
    pub fn converted_advising(&mut self, value: Node<'a>, ty: TypeId, advice: Option<Hint<'a>>) -> Node<'a> {
        self.convert(value, ty, Fit::Assigned).unwrap_or_else(|| {
            let hint = advice.or_else(|| self.conversion_hint(value, ty));
            self.error_with_hint(value.span, Error::WrongType { wanted: ty, found: value.ty }, hint)
        })
    }

    pub fn convert(&mut self, value: Node<'a>, ty: TypeId, fit: Fit) -> Option<Node<'a>> {
        if value.ty == ty {
            return Some(value);
        }
        if self.conversions.dead_ends >= MOST_DEAD_ENDS {
            return None;
        }
        let outer = std::mem::replace(&mut self.tree.span, value.span);
        let statement = self.statement.take();
        self.conversions.depth += 1;
        let converted = self.deeper(|checker| checker.tentatively(|checker| checker.conversion(value, ty, fit)));
        self.conversions.depth -= 1;
        (self.tree.span, self.statement) = (outer, statement);
        if self.conversions.depth == 0 {
            self.conversions.dead_ends = 0;
        } else if converted.is_none() && self.literal_elements(value).is_some() {
            self.conversions.dead_ends += 1;
        }
        converted
    }

    pub fn convert_all(
        &mut self,
        values: &[Node<'a>],
        ty: impl Fn(usize) -> TypeId,
        fit: Fit,
    ) -> Option<&'a [Node<'a>]> {
        let converted: Steps = self.tentatively(|checker| {
            values.iter().enumerate().map(|(position, &value)| checker.convert(value, ty(position), fit)).collect()
        })?;
        Some(self.tree.slice(&converted))
    }

    fn conversion(&mut self, value: Node<'a>, ty: TypeId, fit: Fit) -> Option<Node<'a>> {
        let inner_fit = if fit == Fit::Argument { Fit::Assigned } else { fit };
        match (self.program.types.get(value.ty), self.program.types.get(ty)) {
            (_, Type::Error) if let Some(error) = value.written_error() => Some(error),
            (Type::Unknown | Type::Never, _) => Some(value),
            (_, Type::Unknown) => Some(self.tree.unknown()),
            (Type::Error, _) => Some(self.tree.raise(value)),
            (_, Type::Union(_) | Type::Trait(_) | Type::Any) => self.widened(value, ty, fit),
            // A wrapper of a trait may implement that trait too, but wrapping always works and narrowing does not.
            (Type::Trait(_), _) if self.program.wraps(ty, value.ty) => {
                self.convert_declared(value, ty, fit).or_else(|| self.narrowed(value, ty, fit))
            }
            (Type::Union(_) | Type::Trait(_) | Type::Any, _) => self.narrowed(value, ty, fit),
            (Type::Number, Type::Decimal) => Some(self.number_as_decimal(value)),
            (Type::Decimal, Type::Record(..)) if self.is_library_type(ty, "Json") => self.own_conversion(value, ty),
            (Type::Character, Type::Text) => Some(self.text_of(value)),
            (Type::Text, Type::List(TypeId::CHARACTER)) => Some(self.tree.characters_of(value)),
            (Type::List(TypeId::CHARACTER), Type::Text) => {
                Some(self.tree.primitive_as(Primitive::TextFromCharacters, &[value], ty))
            }
            (Type::Text, Type::Character) => self.character_of(value, fit),
            (from, to) => (self.literal_elements(value))
                .and_then(|elements| self.convert_literal(elements, ty, inner_fit))
                .or_else(|| self.convert_declared(value, ty, fit))
                .or_else(|| match (from, to) {
                    (Type::List(_), Type::List(element)) if self.literal_elements(value).is_none() => {
                        self.map_elements(value, ty, |checker, each| checker.convert(each, element, inner_fit))
                    }
                    (Type::Tuple(_), Type::Tuple(_) | Type::List(_)) if self.literal_elements(value).is_none() => {
                        let mut steps = Steps::new();
                        let count = self.members(value.ty).fields.len();
                        let parts = self.taken_apart(value, count, &mut steps);
                        self.convert_literal(&parts, ty, inner_fit).map(|converted| self.tree.after(steps, converted))
                    }
                    _ => None,
                })
                .or_else(|| if fit == Fit::Argument { self.list_of_one(value, ty) } else { None }),
        }
    }

    fn character_of(&mut self, text: Node<'a>, fit: Fit) -> Option<Node<'a>> {
        if let Kind::Text(literal) = text.kind
            && let Ok(character) = literal.parse::<char>()
        {
            return Some(self.tree.node(Kind::Number(f64::from(character as u32)), TypeId::CHARACTER));
        }
        // A comparison turns the Character into a Text instead, which cannot fail.
        (fit != Fit::Compared).then(|| self.tree.primitive_as(Primitive::TextToCharacter, &[text], TypeId::CHARACTER))
    }

    fn convert_literal(&mut self, elements: &[Node<'a>], ty: TypeId, fit: Fit) -> Option<Node<'a>> {
        match self.program.types.get(ty) {
            Type::List(element) => {
                // Even in `is`, the elements of a literal may be wrapped: `lengths is (1, 2)` for a list of Meters.
                let fit = if self.program.only_field(element).is_some() { Fit::Assigned } else { fit };
                self.convert_all(elements, |_| element, fit).map(|all| self.tree.node(Kind::List(all), ty))
            }
            Type::Tuple(parts) if parts.len() == elements.len() => self
                .convert_all(elements, |position| parts[position], fit)
                .map(|all| self.tree.node(Kind::Record(all), ty)),
            Type::Record(..) => {
                let given: Vec<Given> = elements.iter().map(|&node| Given { name: None, node }).collect();
                self.tentatively(|checker| checker.construct(ty, &given).ok())
            }
            _ => None,
        }
    }

    /// The conversions that records' members and methods give rise to.
    fn convert_declared(&mut self, value: Node<'a>, ty: TypeId, fit: Fit) -> Option<Node<'a>> {
        let is_record = matches!(self.program.types.get(value.ty), Type::Record(..));
        if is_record && !self.members(value.ty).problems.is_empty() || !self.members(ty).problems.is_empty() {
            return Some(self.tree.unknown());
        }
        if is_record && ty == TypeId::NUMBERS && self.program.is_base_type(value.ty, "Range") {
            return self.map_elements(value, ty, |_, number| Some(number));
        }
        let only = self.program.only_field(value.ty);
        if only.is_some_and(|only| only.ty == ty) {
            return Some(self.field(value, 0));
        }
        if fit == Fit::Compared {
            return only.and_then(|_| {
                let inner = self.field(value, 0);
                // Through a list a wrapper can hold itself, and taking it off would never end.
                self.element_type(inner.ty).is_none().then(|| self.convert(inner, ty, fit)).flatten()
            });
        }
        let is_wrapped = self.program.wraps(ty, value.ty);
        if is_record
            && let Some(converted) = self.own_conversion(value, ty).or_else(|| self.wrapped_decimal_as_json(value, ty))
        {
            return Some(converted);
        }
        if (is_record || is_wrapped)
            && let Some(built) = self.built_from(value, ty)
        {
            return Some(built);
        }
        if is_wrapped {
            return Some(self.built_of(ty, smallvec![(0, value)]));
        }
        if let Some(only) = self.program.only_field(ty)
            && let Type::Union(alternatives) = self.program.types.get(only.ty)
            && alternatives.contains(&value.ty)
        {
            let held = self.widened(value, only.ty, fit)?;
            return self.convert_declared(held, ty, fit);
        }
        let mut holders = (0..).zip(self.program.members(value.ty).fields).filter(|(_, field)| field.ty == ty);
        match (holders.next(), holders.next(), self.program.types.get(ty)) {
            (Some((position, _)), None, Type::Record(..)) if is_record => Some(self.field(value, position)),
            _ => None,
        }
    }

    /// A call of the value's own `to` method for the type.
    pub fn own_conversion(&mut self, value: Node<'a>, ty: TypeId) -> Option<Node<'a>> {
        let first = self.program.own_methods(value.ty, "to")?;
        let chosen =
            self.overloads(value.ty, first).into_iter().find(|chosen| chosen.signature.result == Wanted::Exact(ty))?;
        Some(self.invoke(value, chosen, Bound::new()))
    }

    /// A call of the type's `from` for exactly this value.
    fn built_from(&mut self, value: Node<'a>, ty: TypeId) -> Option<Node<'a>> {
        let first = self
            .program
            .own_methods(ty, "from")
            .filter(|_| self.function.role != Role::Building || self.owner != ty)?;
        let builders = self.overloads(ty, first);
        let (chosen, bound) =
            self.first_fitting(&builders, &[Given { name: None, node: value }], Matching::Exact).ok()?;
        Some(self.invoke(self.tree.nothing(), chosen, bound))
    }

    fn list_of_one(&mut self, value: Node<'a>, ty: TypeId) -> Option<Node<'a>> {
        let list = self.program.only_field(ty).map_or(ty, |only| only.ty);
        let element = self.convert(value, self.element_type(list)?, Fit::Assigned)?;
        self.convert(self.tree.list(&[element], list), ty, Fit::Assigned)
    }

    /// The value as an argument for `Generics`.
    pub fn as_any_list(&mut self, value: Node<'a>) -> Node<'a> {
        let inner = self.program.only_field(value.ty).map(|only| only.ty);
        match self.program.types.get(value.ty) {
            Type::List(_) | Type::Unknown | Type::Never => value,
            Type::Tuple(_) => self.tuple_as_list(value),
            _ if inner.is_some_and(|inner| self.element_type(inner).is_some()) => self.field(value, 0),
            _ if self.program.is_base_type(value.ty, "Range") => self.converted(value, TypeId::NUMBERS),
            _ => self.literal(&[value]),
        }
    }

    pub fn explicit_conversion(&mut self, operand: &'a Expression<'a>, written: &ast::Type<'a>) -> Node<'a> {
        let ty = self.program.resolve(self.program.scope_of(self.file, self.owner), written);
        let expected = ty.ok().filter(|&ty| ty == TypeId::DECIMAL || self.may_name_method_for(operand, ty));
        let value = self.expression_toward(operand, expected);
        let value = self.valued(value.written_error().unwrap_or(value));
        let ty = match ty {
            Ok(ty) => ty,
            Err(problem) => return self.adopt(&[problem]),
        };
        self.cast(value, ty).unwrap_or_else(|| {
            self.error_with_hint(
                self.tree.span,
                Error::CannotConvert { from: value.ty, to: ty },
                self.cast_hint(value, ty),
            )
        })
    }

    /// `value to ty`.
    pub fn cast(&mut self, value: Node<'a>, ty: TypeId) -> Option<Node<'a>> {
        if value.ty == ty || value.is_void() {
            return Some(value);
        }
        if ty == TypeId::TEXT {
            return Some(self.text_of(value));
        }
        match (value.ty, ty) {
            (TypeId::NUMBER, TypeId::DECIMAL) => return Some(self.number_to_decimal(value)),
            (TypeId::TEXT, TypeId::DECIMAL) => return Some(self.tree.primitive(Primitive::DecimalFromText, &[value])),
            _ => {}
        }
        if self.element_type(ty).is_some() && self.program.is_base_type(value.ty, "Set") {
            let elements = self.try_call(value, "Elements", &[]).ok()?;
            return self.cast(elements, ty);
        }
        // The digits of literals are gone once they are in a list.
        if let (Some(literals), Some(TypeId::DECIMAL)) = (self.literal_elements(value), self.element_type(ty)) {
            let decimals: Steps =
                literals.iter().map(|&each| self.cast(each, TypeId::DECIMAL)).collect::<Option<_>>()?;
            return Some(self.tree.list(&decimals, ty));
        }
        if let (Some(_), Some(element)) = (self.element_type(value.ty), self.element_type(ty)) {
            return self.map_elements(value, ty, |checker, each| checker.deeper(|checker| checker.cast(each, element)));
        }
        if let (TypeId::TEXT, TypeId::NUMBERS | TypeId::TEXTS) = (value.ty, ty) {
            return self.cast(self.tree.characters_of(value), ty);
        }
        if let Some(converted) = self.own_conversion(value, ty) {
            return Some(converted);
        }
        if self.program.is_base_type(ty, "HashCode") {
            // A Character equals the one-letter Text, so they hash alike.
            let value = if value.ty == TypeId::CHARACTER { self.text_of(value) } else { value };
            let hash = self.tree.primitive(Primitive::ValueHash, &[value]);
            return self.convert(hash, ty, Fit::Assigned);
        }
        if let Type::Union(_) = self.program.types.get(value.ty) {
            return self.for_each_alternative(value, Some(ty), |checker, held| checker.cast(held, ty));
        }
        if let (Type::Tuple(_), Type::List(_)) = (self.program.types.get(value.ty), self.program.types.get(ty)) {
            let list = self.tuple_as_list(value);
            return self.cast(list, ty);
        }
        (self.convert(value, ty, Fit::Assigned)).or_else(|| self.built_from(value, ty)).or_else(|| {
            let only = self.program.only_field(value.ty).filter(|only| !self.program.types.is_dynamic(only.ty));
            // Through a list a wrapper can hold itself, and taking it off would never end.
            only.filter(|only| self.element_type(only.ty) != Some(value.ty))?;
            let inner = self.field(value, 0);
            self.cast(inner, ty)
        })
    }
}
