//! `value(index)`: elements of lists, texts, tuples and dictionaries, and a type's own `get`.

use strict_abi::Primitive;
use strict_syntax::ast::{Argument, Name};

use crate::body::Checker;
use crate::body::calls::arguments::Given;
use crate::messages::{Error, Hint};
use crate::tree::{Kind, Node};
use crate::types::{Type, TypeId};

impl<'a> Checker<'_, 'a> {
    /// The value itself if there are no arguments.
    pub fn indexed(&mut self, container: Node<'a>, arguments: &'a [Argument<'a>]) -> Node<'a> {
        if arguments.is_empty() {
            return container;
        }
        let given = self.given(arguments, &[]);
        self.index_with(container, &given)
    }

    pub fn index_with(&mut self, container: Node<'a>, given: &[Given<'a>]) -> Node<'a> {
        if let (Some(error), [attached]) = (container.written_error(), given) {
            return self.raise_with_value(error, attached.node);
        }
        if container.is_void() {
            return container;
        }
        let container = match container.kind {
            // Converting the whole text for one character would make loops quadratic.
            Kind::Primitive(Primitive::TextCharacters, [text]) => *text,
            _ => container,
        };
        let (key, element) = match self.program.types.get(container.ty) {
            Type::List(element) => (TypeId::NUMBER, element),
            Type::Text => (TypeId::NUMBER, TypeId::CHARACTER),
            Type::Dictionary(key, mapped) => (key, mapped),
            Type::Tuple(parts) => return self.tuple_element(container, parts.len(), given),
            _ => return self.index_of_other(container, given),
        };
        if let [_, extra, ..] = given {
            let hint = self.extra_index_hint(key, element);
            return self.error_with_hint(extra.node.span, Error::ExtraIndex { container: container.ty }, hint);
        }
        let advice = match given[0].name {
            Some(_) => Some(Hint::BracketsIndexResult),
            None => self.pair_as_key_hint(container.ty, given[0].node.ty),
        };
        let index = self.converted_advising(given[0].node, key, advice);
        let is_by_key = matches!(self.program.types.get(container.ty), Type::Dictionary(..));
        let index = if is_by_key { index } else { self.found_position(index) };
        self.tree.element(container, index, element)
    }

    fn tuple_element(&mut self, tuple: Node<'a>, length: usize, given: &[Given<'a>]) -> Node<'a> {
        let index = given[0].node;
        let (Kind::Number(number), TypeId::NUMBER, 1) = (index.kind, index.ty, given.len()) else {
            return if index.is_void() { index } else { self.error(index.span, Error::ComputedTupleIndex) };
        };
        let position = if number.trunc() < 0.0 { number.trunc() + length as f64 } else { number.trunc() };
        if (0.0..length as f64).contains(&position) {
            return self.field(tuple, position as u32);
        }
        let error = self.tree.fail(&format!("IndexOutOfRange: index {number} of {length} elements"));
        self.tree.sequence(&[tuple, error])
    }

    fn index_of_other(&mut self, container: Node<'a>, given: &[Given<'a>]) -> Node<'a> {
        if let Some(first) = self.program.own_methods(container.ty, "get") {
            let overloads = self.overloads(container.ty, first);
            return match self.choose(&overloads, given) {
                Ok((chosen, mut bound)) => {
                    self.check_positions(chosen, &mut bound);
                    self.invoke(container, chosen, bound)
                }
                Err(mismatch) => {
                    self.report_mismatch(Name { text: "get", span: self.tree.span }, &overloads, given, mismatch)
                }
            };
        }
        if let Some(inner) = self.inner_collection(container, "get") {
            return self.index_with(inner, given);
        }
        if !self.members(container.ty).problems.is_empty() {
            return self.tree.unknown();
        }
        let hint = (container.ty == TypeId::NUMBER).then_some(Hint::Multiply);
        self.error_with_hint(self.tree.span, Error::NotIndexable { value: container.span, ty: container.ty }, hint)
    }

    /// The member or alternative that stands in for a value which lacks `get`, `in` or `for` itself.
    pub fn inner_collection(&mut self, value: Node<'a>, method: &'a str) -> Option<Node<'a>> {
        self.collection_within(value, method, true).or_else(|| self.collection_within(value, method, false))
    }

    fn collection_within(&mut self, value: Node<'a>, method: &'a str, skips_last_ranked: bool) -> Option<Node<'a>> {
        if let Type::Union(alternatives) = self.program.types.get(value.ty) {
            let is_collection = |checker: &mut Self, ty| {
                ty == TypeId::TEXT || checker.collection_path(ty, method, skips_last_ranked, 0).is_some()
            };
            let ty = alternatives.iter().copied().find(|&ty| is_collection(self, ty))?;
            return Some(self.alternative(value, ty));
        }
        let path = self.collection_path(value.ty, method, skips_last_ranked, 0).filter(|path| !path.is_empty())?;
        Some(self.follow(value, &path))
    }

    fn collection_path(
        &mut self,
        ty: TypeId,
        method: &'a str,
        skips_last_ranked: bool,
        level: usize,
    ) -> Option<Vec<u32>> {
        if matches!(self.program.types.get(ty), Type::List(_) | Type::Dictionary(..))
            || self.program.is_base_type(ty, "Range")
        {
            return Some(Vec::new());
        }
        let is_offered =
            |checker: &mut Self, name: &str| !skips_last_ranked || !checker.program.own_name_ranks_last(ty, name);
        if ty != TypeId::TEXT && self.program.own_methods(ty, method).is_some() && is_offered(self, method) {
            return Some(Vec::new());
        }
        let fields = self.program.members(ty).fields;
        if level == 3 || !matches!(self.program.types.get(ty), Type::Record(..)) {
            return None;
        }
        let fields: Vec<_> = (0..).zip(fields).filter(|(_, field)| is_offered(self, field.name)).collect();
        // A name or a title beside other members is not what the record holds, so texts come last.
        let inner = fields.iter().find_map(|&(position, field)| {
            Some((position, self.collection_path(field.ty, method, skips_last_ranked, level + 1)?))
        });
        let text = || fields.iter().find(|(_, field)| self.program.types.unwrapped(field.ty) == TypeId::TEXT);
        let (position, rest) = inner.or_else(|| text().map(|&(position, _)| (position, Vec::new())))?;
        Some([vec![position], rest].concat())
    }
}
