//! Making, reading and counting objects, with the runtime's fast paths written out.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use strict_optimise::{Presence, Value};
use strict_runtime::Placement;
use strict_runtime::native::{Service, offset as machine};
use strict_runtime::{ELEMENTS_PER_STEP, Header, Kind, LARGEST_SMALL, Primitive, Representation, offset};

use super::Translator;
use crate::stubs::TRUSTED;

impl Translator<'_> {
    pub fn read_field(&mut self, object: Value, offset: usize, wanted: ir::Type) -> ir::Value {
        let object = self.value(object);
        self.read(wanted, object, offset)
    }

    pub fn length(&mut self, sequence: ir::Value) -> ir::Value {
        self.ins().uload32(TRUSTED, sequence, offset::LENGTH as i32)
    }

    /// An object with one owner, of which only the header is set.
    pub fn allocate(&mut self, header: Header, size: usize) -> ir::Value {
        let bytes = self.integer(size as i64);
        let object = if size > LARGEST_SMALL || self.is_cold || self.is_seldom {
            self.call(Service::Allocate.into(), &[bytes])
        } else {
            let (machine, exhausted) = (self.machine(), self.new_block());
            let cell = self.read(I64, machine, machine::FREE_CELLS + size);
            self.require(cell, exhausted);
            let available = self.read(I64, machine, machine::AVAILABLE);
            let fits = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, available, bytes);
            self.require(fits, exhausted);
            let (left, next) = (self.ins().isub(available, bytes), self.read(I64, cell, 0));
            self.write(left, machine, machine::AVAILABLE);
            self.write(next, machine, machine::FREE_CELLS + size);
            self.or_call(cell, exhausted, Service::Allocate.into(), &[bytes])
        };
        let header = self.integer(i64::from(header.count) | i64::from(header.form) << 32);
        self.write(header, object, 0);
        object
    }

    /// Literals are written as integers, which need no register for Numbers.
    pub fn stored_form(&mut self, value: Value) -> ir::Value {
        if self.graph.word_of(value).is_some() { self.word(value) } else { self.value(value) }
    }

    fn fill(&mut self, object: ir::Value, start: usize, values: &[Value]) {
        for (position, &value) in values.iter().enumerate() {
            let value = self.stored_form(value);
            self.write(value, object, start + 8 * position);
        }
    }

    pub fn record(&mut self, header: Header, slots: &[Value]) -> ir::Value {
        let record = self.allocate(header, offset::FIELDS + 8 * slots.len());
        self.fill(record, offset::FIELDS, slots);
        record
    }

    pub fn list(&mut self, capacity: u32, element: Representation, elements: &[Value]) -> ir::Value {
        let list = if (capacity as usize) < ELEMENTS_PER_STEP {
            self.allocate(Header::new(Kind::list_of(element), 0, 0), offset::ELEMENTS + 8 * capacity as usize)
        } else {
            let arguments =
                [i64::from(element == Representation::Counted), capacity.into()].map(|word| self.integer(word));
            self.call(Service::NewList.into(), &arguments)
        };
        let length_and_capacity = self.integer(elements.len() as i64 | i64::from(capacity) << 32);
        self.write(length_and_capacity, list, offset::LENGTH);
        self.fill(list, offset::ELEMENTS, elements);
        list
    }

    pub fn append(&mut self, inputs: &[Value]) -> ir::Value {
        let (list, element, unusual) = (self.value(inputs[0]), self.stored_form(inputs[1]), self.new_block());
        let length = self.length(list);
        self.require_room(list, length, unusual);
        let (base, longer) = (self.element_base(list, length, Placement::WORD), self.ins().iadd_imm_s(length, 1));
        self.write(element, base, offset::ELEMENTS);
        self.ins().istore32(TRUSTED, longer, list, offset::LENGTH as i32);
        self.or_call(list, unusual, Primitive::ListAppend.into(), &[list, element])
    }

    pub fn is_unique(&mut self, object: ir::Value) -> ir::Value {
        let count = self.read(I32, object, offset::COUNT);
        self.ins().icmp_imm_s(IntCC::Equal, count, 1)
    }

    pub fn require_unique(&mut self, object: ir::Value, other: Block) {
        let is_unique = self.is_unique(object);
        self.require(is_unique, other);
    }

    pub fn require_object(&mut self, word: ir::Value, presence: Presence, other: Block) {
        if presence == Presence::Unknown {
            let is_object = self.is_object(word);
            self.require(is_object, other);
        }
    }

    pub fn retain(&mut self, word: ir::Value, presence: Presence) {
        let done = self.new_block();
        self.require_object(word, presence, done);
        let count = self.read(I32, word, offset::COUNT);
        let is_mortal = self.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, count, 0);
        self.require(is_mortal, done);
        let more = self.ins().iadd_imm_s(count, 1);
        self.write(more, word, offset::COUNT);
        self.meet(done);
    }

    pub fn release(&mut self, word: ir::Value, presence: Presence) {
        if self.is_cold {
            return self.call_keeping_registers(Service::Release.into(), &[word]);
        }
        if self.is_seldom {
            self.call(Service::Release.into(), &[word]);
            return;
        }
        let (done, last_or_immortal) = (self.new_block(), self.new_block());
        self.require_object(word, presence, done);
        let count = self.read(I32, word, offset::COUNT);
        let is_shared = self.ins().icmp_imm_s(IntCC::SignedGreaterThan, count, 1);
        self.require(is_shared, last_or_immortal);
        let fewer = self.ins().iadd_imm_s(count, -1);
        self.write(fewer, word, offset::COUNT);
        self.jump(done, &[]);
        self.start(last_or_immortal);
        let is_last = self.ins().icmp_imm_s(IntCC::Equal, count, 1);
        self.require(is_last, done);
        if self.flow.depth(self.block) > 0 {
            self.call_keeping_registers(Service::Destroy.into(), &[word]);
        } else {
            self.call(Service::Destroy.into(), &[word]);
        }
        self.meet(done);
    }
}
