//! Constraints on the elements of a list or a dictionary: `List(Number with value >= 0)`.
//!
//! They are no part of the type. The type as it was written is followed alongside the value's, to find them.
//! Elements that come from the same member of another instance have met them already, so a member can grow, or be
//! passed on to a copy, without a visit to all that it holds.

use strict_abi::Primitive;
use strict_syntax::ast::{self, TypeKind};

use crate::body::{Checker, Role};
use crate::declarations::{File, Item};
use crate::messages::Error;
use crate::tree::{Kind, Node, Steps};
use crate::types::{Type, TypeId};
use crate::walk::{bare_name, names_in, parts_of};

/// The members of a record whose elements need no second check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Unchanged {
    /// A bit for each of the first fields.
    fields: u64,
    /// One of those, in which a single element is new.
    pub all_but_one: Option<u32>,
}

impl Unchanged {
    pub fn except_one_of(field: u32) -> Self {
        Unchanged { fields: 1 << field, all_but_one: Some(field) }
    }

    pub fn has(self, field: u32) -> bool {
        field < u64::BITS && self.fields >> field & 1 == 1
    }
}

impl<'a> Checker<'_, 'a> {
    /// As `constrained_record`, for a record or a copy that the user's code builds.
    pub fn constrained_anew(&mut self, record: Node<'a>, only: Option<u32>) -> Node<'a> {
        let mut unchanged = Unchanged::default();
        let count = self.program.members(record.ty).fields.len() as u32;
        for field in only.map_or(0..count.min(u64::BITS), |field| field..field + 1) {
            if !self.has_lasting_elements(record.ty, field) {
                continue;
            }
            let is_own =
                |value: &Node| matches!(value.kind, Kind::Field(other, at) if other.ty == record.ty && at == field);
            let value = match record.kind {
                Kind::Record(values) => Some(values[field as usize]),
                Kind::Copy(_, changes) => changes.iter().find(|(at, _)| *at == field).map(|&(_, value)| value),
                _ => continue,
            };
            if let Some(Kind::Primitive(Primitive::ListAppend, [list, _])) = value.map(|value| value.kind)
                && is_own(list)
                && unchanged.all_but_one.is_none()
            {
                unchanged.all_but_one = Some(field);
            } else if !value.as_ref().is_none_or(is_own) {
                continue;
            }
            unchanged.fields |= 1 << field;
        }
        let last = unchanged.all_but_one.map(|_| self.tree.number(-1.0));
        self.constrained_except(record, only, unchanged, last)
    }

    /// Whether the field's elements have constraints that they meet in every instance, whatever else changes.
    /// That is not so for a default, within `from` or what it calls, or for a condition that reads the instance.
    pub fn has_lasting_elements(&mut self, ty: TypeId, field: u32) -> bool {
        let Some(written) = self.constraint_of(ty, field).and_then(|constraint| constraint.elements) else {
            return false;
        };
        let (file, stored) =
            (self.program.file_of(ty).expect("a record has a file"), self.program.members(ty).fields[field as usize]);
        let collection = self.program.types.get(stored.ty);
        if field >= u64::BITS
            || self.function.role == Role::Building
            || file.member(stored.member).declaration.default.is_some()
            || !matches!(collection, Type::List(_) | Type::Dictionary(..))
            || self.may_share_unfinished_instance(file)
        {
            return false;
        }
        written.parts().iter().zip(collection.parts()).all(|(written, element)| {
            let mut stays = |name| match self.program.own_item(ty, name) {
                Some(item) => matches!(item, Item::Constant(_)),
                None => {
                    !matches!(name, "outer" | "Members")
                        && (self.program.find(element, name).is_some() || self.program.find(ty, name).is_none())
                }
            };
            let conditions = written.constraint.iter().flat_map(|constraint| constraint.conditions);
            let is_flat = written.constraints().is_empty();
            is_flat && conditions.flat_map(parts_of).filter_map(bare_name).all(&mut stays)
        })
    }

    /// Whether a `from` may let other code see its instance, which is checked only at its end.
    fn may_share_unfinished_instance(&mut self, file: &'a File<'a>) -> bool {
        file.overloads(self.program.declared(file, "from").method).any(|builder| {
            names_in(self.program.lines(file, builder))
                .any(|name| matches!(name, "value" | "outer") || self.program.declared(file, name).method.is_some())
        })
    }

    /// The rounding and the check of one element of the collection in a place.
    pub(super) fn constrained_element(
        &mut self,
        name: &str,
        place: Node<'a>,
        index: Node<'a>,
        written: &ast::Type<'a>,
    ) -> [Node<'a>; 2] {
        match (self.program.types.get(place.ty), written.parts()) {
            (Type::List(ty), [written]) => {
                let element = self.tree.element(place, index, ty);
                let rounded = written.constraint.and_then(|constraint| self.rounded_whole(element, constraint));
                let rounding = rounded.map_or(self.tree.nothing(), |rounded| self.tree.assign(element, rounded));
                [rounding, self.checked_element(&format!("an element of {name}"), element, written)]
            }
            (Type::Dictionary(_, ty), [key, mapped]) => [
                self.tree.nothing(),
                self.checked_pair(name, [(index, key), (self.tree.element(place, index, ty), mapped)]),
            ],
            _ => [self.tree.nothing(); 2],
        }
    }

    fn checked_pair(&mut self, name: &str, [key, mapped]: [(Node<'a>, &ast::Type<'a>); 2]) -> Node<'a> {
        let checks = [("a key", key), ("a value", mapped)]
            .map(|(role, (part, written))| self.checked_element(&format!("{role} of {name}"), part, written));
        self.tree.sequence(&checks)
    }

    /// The value after the roundings within the written type, if it has any.
    pub(super) fn with_rounded_elements(&mut self, value: Node<'a>, written: &ast::Type<'a>) -> Option<Node<'a>> {
        if value.is_void() || !written.constraints().iter().any(|it| it.step.is_some() || it.single_precision) {
            return None;
        }
        if let Some((inner, written)) = self.present_part(value.ty, written) {
            let rounded = self.with_rounded_elements(self.tree.narrow(value, inner), written)?;
            return Some(self.tree.choice(
                self.tree.holds(value, inner),
                self.tree.widen(rounded, value.ty),
                value,
                value.ty,
            ));
        }
        let (Type::List(_), [element]) = (self.program.types.get(value.ty), written.parts()) else { return None };
        self.map_elements(value, value.ty, |checker, each| {
            let mut steps = Steps::new();
            let each = checker.kept(each, &mut steps);
            let inner = checker.deeper(|checker| checker.with_rounded_elements(each, element)).unwrap_or(each);
            let rounded = element.constraint.and_then(|constraint| checker.rounded_whole(inner, constraint));
            Some(checker.tree.after(steps, rounded.unwrap_or(inner)))
        })
    }

    /// Fails for the first element that does not meet its conditions.
    pub fn checked_elements(&mut self, name: &str, value: Node<'a>, written: &ast::Type<'a>) -> Node<'a> {
        if value.is_void() || written.constraints().iter().all(|constraint| constraint.conditions.is_empty()) {
            return self.tree.nothing();
        }
        if let Some((inner, written)) = self.present_part(value.ty, written) {
            let check = self.checked_elements(name, self.tree.narrow(value, inner), written);
            return self.tree.when(self.tree.holds(value, inner), check);
        }
        match (self.program.types.get(value.ty), written.parts()) {
            (Type::List(_), [element]) => self.for_each_element(value, |checker, each| {
                checker.checked_element(&format!("an element of {name}"), each, element)
            }),
            (Type::Dictionary(..), [key, mapped]) => self.for_each_element(value, |checker, pair| {
                let mut steps = Steps::new();
                let pair = checker.kept(pair, &mut steps);
                let parts = [(checker.field(pair, 0), key), (checker.field(pair, 1), mapped)];
                steps.push(checker.checked_pair(name, parts));
                checker.tree.sequence(&steps)
            }),
            _ => self.error(written.span, Error::NoElements { ty: value.ty }),
        }
    }

    fn checked_element(&mut self, name: &str, element: Node<'a>, written: &ast::Type<'a>) -> Node<'a> {
        let mut steps = Steps::new();
        let element = self.kept(element, &mut steps);
        steps.push(self.deeper(|checker| checker.checked_elements(name, element, written)));
        steps.extend(written.constraint.map(|constraint| self.checked_whole(name, element, constraint)));
        self.tree.sequence(&steps)
    }

    /// The `T` of `T or None`, and how it was written.
    fn present_part(&self, ty: TypeId, written: &ast::Type<'a>) -> Option<(TypeId, &'a ast::Type<'a>)> {
        let (&[TypeId::NOTHING, inner], TypeKind::Union(parts)) = (self.alternatives(ty), written.kind) else {
            return None;
        };
        Some((inner, parts.iter().find(|part| !part.parts().is_empty())?))
    }
}
