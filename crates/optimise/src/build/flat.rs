//! Flat lists. A record that is read from one is made of its parts, and one that is stored is taken apart, so the
//! passes see only single Numbers and Booleans, and can drop the record.

use strict_runtime::Representation::{Counted, Number, Plain};
use strict_runtime::native::Service;
use strict_runtime::{
    Header, Kind, Placement, RecordShape, Representation, Shape, ShapeId, Storage, UNSET_OBJECT, UNSET_PLAIN,
};

use super::body::Body;
use crate::graph::{Value, Values};
use crate::operation::Operation;

impl Body<'_, '_> {
    fn flat_record(&self, mut shape: ShapeId) -> RecordShape {
        loop {
            match self.builder.source.shape(shape) {
                Shape::Record(record) if record.transparent => shape = record.fields[0].shape,
                Shape::Record(record) => return record,
                other => unreachable!("{other:?} is no record"),
            }
        }
    }

    /// `element` is the list and the position.
    pub fn load_flat(
        &mut self,
        element: [Value; 2],
        place: Placement,
        shape: ShapeId,
        wanted: Representation,
    ) -> Value {
        match place.storage {
            Storage::Record => {
                let fields = self.flat_record(shape).fields;
                let mut slots = Values::from_elem(element[0], fields.len());
                for field in &fields {
                    let within = place.within(field.offset, field.storage);
                    slots[field.slot as usize] = self.load_flat(element, within, field.shape, field.representation);
                }
                let counted = fields.iter().filter(|field| field.representation == Counted).count();
                self.node(Operation::Record(Header::new(Kind::Record, fields.len(), counted)), &slots, Counted)
            }
            storage if storage.bounds().is_some() => {
                let integer = self.node(Operation::Element(place), &element, Plain);
                self.node(Operation::Widen(storage), &[integer], Number)
            }
            _ => self.node(Operation::Element(place), &element, wanted),
        }
    }

    /// What must be written for a value, and where.
    pub fn flat_parts(&mut self, value: Value, place: Placement, shape: ShapeId) -> Vec<(Placement, Value)> {
        let stored = match place.storage {
            Storage::Record => {
                let mut parts = Vec::new();
                for field in self.flat_record(shape).fields {
                    let member = self.node(Operation::Field(field.slot), &[value], field.representation);
                    parts.extend(self.flat_parts(member, place.within(field.offset, field.storage), field.shape));
                }
                return parts;
            }
            Storage::Word => value,
            Storage::Boolean => self.graph.reinterpret(self.block, value, Plain),
            Storage::Single => self.graph.reinterpret(self.block, value, Number),
            _ => {
                let number = self.graph.reinterpret(self.block, value, Number);
                self.node(Operation::ToInteger, &[number], Plain)
            }
        };
        vec![(place, stored)]
    }

    pub fn append_flat(&mut self, list: Value, element: Value, place: Placement, shape: ShapeId) -> Value {
        let (places, parts): (Vec<_>, Vec<_>) = self.flat_parts(element, place, shape).into_iter().unzip();
        self.node(Operation::Append(places.into()), &[&[list], &parts[..]].concat(), Counted)
    }

    /// `ValueRequireMembers` for one value, as checks that fold where the record is in sight.
    pub fn require_members(&mut self, value: Value, shape: ShapeId) {
        let Shape::Record(record) = self.builder.source.shape(shape) else { return };
        for field in record.fields.iter().filter(|field| field.storage != Storage::Word) {
            let member = if record.transparent {
                value
            } else {
                self.node(Operation::Field(field.slot), &[value], field.representation)
            };
            if field.required {
                let unset = if field.representation == Counted { UNSET_OBJECT } else { UNSET_PLAIN };
                let (is_unset, name) =
                    (self.is_word(member, unset), self.builder.text(&strict_runtime::unset_in_flat_list(&field.name)));
                let name = self.graph.static_word(name.into(), Counted);
                self.refuse(is_unset, true, Service::MemberNotSet, &[name]);
            }
            self.require_members(member, field.shape);
        }
    }
}
