//! Reads the values that Strict code gives, where they lie.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use strict_analysis::types::TypeId;
use strict_runtime::{Content, Given, Members, ShapeId};

use crate::implementation::Border;
use crate::{Error, FromValue, Record, Value};

/// Each record type's name, and then those of its members. All its records share them.
pub(crate) type Names = RefCell<FxHashMap<ShapeId, Rc<[Arc<str>]>>>;

/// A result, or a part of one, that still lies in Strict's memory. [`FromValue::from_borrowed`] gets it.
#[derive(Clone, Copy)]
pub struct Borrowed<'b> {
    pub(crate) given: Given<'b>,
    pub(crate) border: &'b Border,
}

impl<'b> Borrowed<'b> {
    /// As [`Value::to`].
    #[inline]
    pub fn to<T: FromValue>(self) -> Result<T, Error> {
        T::from_borrowed(self)
    }

    /// As [`Value::member`].
    #[inline]
    pub fn member(self, name: &str) -> Result<Borrowed<'b>, Error> {
        if let Content::Record(members) = self.given.content()
            && let Some(position) = members.record.fields.iter().position(|field| field.name == name)
            && !members.record.name.is_empty()
            && !self.border.schema.is_hosted(TypeId(members.shape().0))
            && !members.get(position).is_unset()
        {
            return Ok(self.part(members.get(position)));
        }
        Err(self.copy().lacks_member(name))
    }

    #[inline]
    pub(crate) fn part(self, given: Given<'b>) -> Borrowed<'b> {
        Borrowed { given, ..self }
    }

    #[inline(always)]
    pub(crate) fn copy(self) -> Value {
        self.given.number().map_or_else(|| self.copy_any(), Value::Number)
    }

    fn copy_any(self) -> Value {
        let copy = |given| self.part(given).copy();
        match self.given.content() {
            Content::None | Content::Unset => Value::None,
            Content::Number(number) => Value::Number(number),
            Content::Boolean(truth) => Value::Boolean(truth),
            Content::Character(character) => character.into(),
            Content::Text(text) => Value::Text(text.into_owned()),
            Content::Decimal(digits) => Value::Text(digits),
            Content::List(list) if let Some(numbers) = list.numbers() => numbers.collect(),
            Content::List(list) => list.iter().map(copy).collect(),
            Content::Dictionary(all) => Value::Dictionary(all.iter().map(|(key, it)| (copy(key), copy(it))).collect()),
            Content::Record(members) if members.record.name.is_empty() => members.iter().map(copy).collect(),
            Content::Record(set)
                if set.record.is_set
                    && let Content::Dictionary(all) = set.get(0).content() =>
            {
                all.iter().map(|(key, _)| copy(key)).collect()
            }
            Content::Record(members) => self.copy_record(&members),
        }
    }

    fn copy_record(self, members: &Members<'b>) -> Value {
        let (id, shape) = (members.shape(), members.record);
        if self.border.schema.is_hosted(TypeId(id.0)) {
            let position = members.get(0).number().expect("an implementation is held by its position");
            return self.border.lent.get(position as usize).clone().into();
        }
        let names = || [&shape.name].into_iter().chain(shape.fields.iter().map(|field| &field.name));
        let new = || names().map(|name| (**name).into()).collect();
        let names = self.border.names.borrow_mut().entry(id).or_insert_with(new).clone();
        let mut record = Record { type_name: names[0].clone(), members: Vec::with_capacity(shape.fields.len()) };
        // A default instance may lack a member.
        for (member, name) in members.iter().zip(&names[1..]).filter(|(member, _)| !member.is_unset()) {
            record.members.push((name.clone(), self.part(member).copy()));
        }
        record.into()
    }
}
