//! Turns the copies that Strict code gives into a host's values, with the names of records and members.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use strict_analysis::types::TypeId;
use strict_runtime::{Datum, RecordShape, Runtime, Shape, ShapeId};

use crate::implementation::Border;
use crate::{Record, Value};

/// Each record type's name, and then those of its members. All its records share them.
pub(crate) type Names = FxHashMap<ShapeId, Arc<[Arc<str>]>>;

pub(crate) struct Outbound<'o> {
    pub runtime: &'o Runtime,
    pub border: &'o mut Border,
}

impl Outbound<'_> {
    #[inline(always)]
    pub fn value(&mut self, (datum, shape): (Datum, ShapeId)) -> Value {
        match datum {
            Datum::Number(number) => Value::Number(number),
            Datum::Boolean(truth) => Value::Boolean(truth),
            Datum::Text(text) => Value::Text(text),
            other => self.compound(other, shape),
        }
    }

    fn compound(&mut self, datum: Datum, id: ShapeId) -> Value {
        match (datum, self.runtime.shape(id).expect("a value's shape is defined")) {
            (Datum::None | Datum::Unset, _) => Value::None,
            (Datum::Character(character), _) => character.into(),
            (Datum::Boxed(held, inner), _) => self.value((*inner, held)),
            (datum, &Shape::Optional(inner)) => self.compound(datum, inner),
            (Datum::List(elements), &Shape::List { element, .. }) => {
                elements.into_iter().map(|datum| self.value((datum, element))).collect()
            }
            (Datum::Dictionary(entries), &Shape::Dictionary { key, mapped, .. }) => {
                let entry = |entry: (Datum, Datum)| (self.value((entry.0, key)), self.value((entry.1, mapped)));
                Value::Dictionary(entries.into_iter().map(entry).collect())
            }
            (Datum::Record(members), Shape::Record(shape)) => self.record(members, id, shape),
            (datum, shape) => unreachable!("{datum:?} is no copy of a {shape:?}"),
        }
    }

    fn record(&mut self, members: Vec<Datum>, id: ShapeId, shape: &RecordShape) -> Value {
        if let [Datum::Number(position)] = members[..]
            && self.border.schema.is_hosted(TypeId(id.0))
        {
            return self.border.lent.get(position as usize).clone().into();
        }
        let members = members.into_iter().zip(shape.fields.iter().map(|field| field.shape));
        if shape.name.is_empty() {
            return members.map(|member| self.value(member)).collect();
        }
        let names = || [&shape.name].into_iter().chain(shape.fields.iter().map(|field| &field.name));
        let names =
            self.border.names.entry(id).or_insert_with(|| names().map(|name| (**name).into()).collect()).clone();
        let mut record = Record { type_name: names[0].clone(), members: Vec::with_capacity(shape.fields.len()) };
        // A default instance may lack a member.
        for (member, name) in members.zip(&names[1..]).filter(|((datum, _), _)| !matches!(datum, Datum::Unset)) {
            record.members.push((name.clone(), self.value(member)));
        }
        record.into()
    }
}
