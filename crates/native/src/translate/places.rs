//! Changes of a place within a value.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use strict_optimise::{Part, Presence, Value};
use strict_runtime::Placement;
use strict_runtime::native::Service;
use strict_runtime::{NONE, Primitive, offset};

use super::Translator;

/// Where a word lies.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub base: ir::Value,
    pub offset: usize,
}

impl Translator<'_> {
    /// `position` is that of an element or entry.
    fn place(&mut self, container: ir::Value, part: Part, position: Option<ir::Value>) -> Place {
        let (list, place) = match part {
            Part::Field(slot) => return Place { base: container, offset: offset::FIELDS + 8 * slot as usize },
            Part::Element(place) => (container, place),
            Part::Entry | Part::Key(_) => (self.read(I64, container, offset::DICTIONARY_VALUES), Placement::WORD),
        };
        Place {
            base: self.element_base(list, position.expect("the part takes an input"), place),
            offset: offset::ELEMENTS,
        }
    }

    /// Gives an equal object that has one owner, and puts it where the old one came from.
    fn own(&mut self, object: ir::Value, origin: Option<Place>) -> ir::Value {
        let shared = self.new_block();
        self.require_unique(object, shared);
        let [unique] = self.or_else([object], shared, |this| {
            let copy = this.call(Service::MakeUnique.into(), &[object]);
            if let Some(place) = origin {
                this.write(copy, place.base, place.offset);
            }
            [copy]
        });
        unique
    }

    pub fn update(&mut self, path: &[Part], inputs: &[Value]) -> ir::Value {
        let root = self.value(inputs[0]);
        let root = self.own(root, None);
        self.store(root, path, inputs);
        root
    }

    /// `root` stands for the first input, and has one owner.
    pub fn store(&mut self, root: ir::Value, path: &[Part], inputs: &[Value]) {
        let mut given = inputs[2..].iter();
        let mut reached: Option<Place> = None;
        for &part in path {
            let input = if matches!(part, Part::Field(_)) { None } else { given.next().map(|&input| self.word(input)) };
            let container = reached.map(|place| self.read(I64, place.base, place.offset));
            if let (Part::Key(shape), Some(place), Some(dictionary), Some(key)) = (part, reached, container, input) {
                let arguments = [dictionary, key, self.word(inputs[1]), self.integer(shape.0.into())];
                let changed = self.call(Primitive::DictionarySet.into(), &arguments);
                self.write(changed, place.base, place.offset);
                return;
            }
            let container = container.map_or(root, |container| self.own(container, reached));
            reached = Some(self.place(container, part, input));
        }
        let place = reached.expect("a path has a part");
        if let [.., Part::Element(flat)] = *path
            && flat != Placement::WORD
        {
            return self.write_element(place.base, flat, inputs[1]);
        }
        if self.values[inputs[1].index()].is_none() && !self.graph[inputs[1]].operation.is_literal() {
            return self.replace_with_record(place, inputs[1]);
        }
        let value = self.stored_form(inputs[1]);
        if self.graph.is_counted(inputs[1]) {
            self.replace(place, value);
        } else {
            self.write(value, place.base, place.offset);
        }
    }

    pub fn replace(&mut self, place: Place, counted: ir::Value) {
        let old = self.read(I64, place.base, place.offset);
        self.write(counted, place.base, place.offset);
        self.release(old, Presence::Unknown);
    }

    pub fn forget(&mut self, path: &[Part], inputs: &[Value]) -> ir::Value {
        let (root, done) = (self.value(inputs[0]), self.new_block());
        let mut given = inputs[1..].iter();
        let mut reached: Option<Place> = None;
        for &part in path {
            let container = reached.map_or(root, |place| self.read(I64, place.base, place.offset));
            self.require_object(container, Presence::Unknown, done);
            self.require_unique(container, done);
            let input = if matches!(part, Part::Field(_)) { None } else { given.next().map(|&input| self.word(input)) };
            let position = input.map(|input| self.existing_position(container, part, input, done));
            reached = Some(self.place(container, part, position));
        }
        let none = self.integer(NONE as i64);
        self.replace(reached.expect("a path has a part"), none);
        self.meet(done);
        root
    }

    /// Where an index or key leads, unless that is nowhere: then this goes to `missing`.
    fn existing_position(
        &mut self,
        container: ir::Value,
        part: Part,
        input: ir::Value,
        missing: ir::Block,
    ) -> ir::Value {
        let (position, exists) = if let Part::Key(shape) = part {
            let shape = self.integer(shape.0.into());
            let entry = self.call(Service::FindEntry.into(), &[container, input, shape]);
            (entry, self.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, entry, 0))
        } else {
            let length = self.length(container);
            let position = self.position(input, length);
            (position, self.ins().icmp(IntCC::UnsignedLessThan, position, length))
        };
        self.require(exists, missing);
        position
    }
}
