//! Reading and writing the elements of lists, flat or not.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};
use strict_optimise::Value;
use strict_runtime::native::Service;
use strict_runtime::{Header, Placement, Storage, offset};

use super::Translator;
use crate::stubs::TRUSTED;

/// The parts of a flat list follow one another without gaps.
pub(crate) const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();

fn distance(place: Placement) -> i32 {
    offset::ELEMENTS as i32 + i32::from(place.offset)
}

impl Translator<'_> {
    /// The address that is `offset::ELEMENTS` short of an element.
    pub fn element_base(&mut self, list: ir::Value, position: ir::Value, place: Placement) -> ir::Value {
        let distance = match place.stride {
            1 => position,
            stride if stride.is_power_of_two() => self.ins().ishl_imm_s(position, i64::from(stride.ilog2())),
            stride => self.ins().imul_imm_s(position, i64::from(stride)),
        };
        self.ins().iadd(list, distance)
    }

    /// A whole Number is given as an integer.
    pub fn read_element(&mut self, list: ir::Value, position: Value, place: Placement, wanted: ir::Type) -> ir::Value {
        self.load_element(list, position, place, wanted, UNALIGNED)
    }

    /// Cranelift computes a sum where it is used, but loads its terms where they stand, and keeps them all until then.
    /// What cannot change may be loaded late too. Not so in a loop, out of which the load might move past its check.
    pub fn element(&mut self, inputs: &[Value], place: Placement, wanted: ir::Type) -> ir::Value {
        let may_wait = self.graph.is_borrowed(inputs[0]) && self.flow.depth(self.block) == 0;
        let flags = if may_wait { UNALIGNED.with_readonly().with_can_move() } else { UNALIGNED };
        let list = self.value(inputs[0]);
        self.load_element(list, inputs[1], place, wanted, flags)
    }

    fn load_element(
        &mut self,
        list: ir::Value,
        position: Value,
        place: Placement,
        wanted: ir::Type,
        flags: MemFlagsData,
    ) -> ir::Value {
        let position = self.value(position);
        let (base, distance) = (self.element_base(list, position, place), distance(place));
        let kind = match place.storage {
            Storage::Word | Storage::Signed64 => wanted,
            Storage::Single => F32,
            narrow => ir::Type::int_with_byte_size(narrow.size().into()).expect("a record is read part by part"),
        };
        let stored = self.ins().load(kind, flags, base, distance);
        match place.storage {
            Storage::Word | Storage::Signed64 => stored,
            Storage::Single => self.ins().fpromote(F64, stored),
            Storage::Signed16 | Storage::Signed32 => self.ins().sextend(I64, stored),
            _ => self.ins().uextend(I64, stored),
        }
    }

    pub fn element_or(&mut self, inputs: &[Value], place: Placement, wanted: ir::Type) -> ir::Value {
        let (list, position, missing) = (self.value(inputs[0]), self.value(inputs[1]), self.new_block());
        let length = self.length(list);
        let exists = self.ins().icmp(IntCC::UnsignedLessThan, position, length);
        self.require(exists, missing);
        let element = self.read_element(list, inputs[1], place, wanted);
        self.or_else([element], missing, |this| [this.value(inputs[2])])[0]
    }

    /// For a value that is not counted. A whole Number comes as an integer.
    pub fn write_element(&mut self, base: ir::Value, place: Placement, value: Value) {
        let stored = if place.storage == Storage::Single {
            let number = self.value(value);
            self.ins().fdemote(F32, number)
        } else {
            self.stored_form(value)
        };
        let distance = distance(place);
        match place.storage {
            Storage::Boolean | Storage::Unsigned8 => self.ins().istore8(UNALIGNED, stored, base, distance),
            Storage::Unsigned16 | Storage::Signed16 => self.ins().istore16(UNALIGNED, stored, base, distance),
            Storage::Unsigned32 | Storage::Signed32 => self.ins().istore32(UNALIGNED, stored, base, distance),
            _ => self.ins().store(UNALIGNED, stored, base, distance),
        };
    }

    pub fn flat_list(&mut self, capacity: u8, elements: Placement, places: &[Placement], parts: &[Value]) -> ir::Value {
        let stride = usize::from(elements.stride);
        let room = (usize::from(capacity) * stride).next_multiple_of(8);
        let list = self.allocate(Header::flat(elements), offset::ELEMENTS + room);
        let length_and_capacity = self.integer(((parts.len() / places.len().max(1)) | ((room / stride) << 32)) as i64);
        self.write(length_and_capacity, list, offset::LENGTH);
        for (position, parts) in parts.chunks(places.len().max(1)).enumerate() {
            let base = self.ins().iadd_imm_s(list, (position * stride) as i64);
            for (&place, &part) in places.iter().zip(parts) {
                self.write_element(base, place, part);
            }
        }
        list
    }

    pub fn append_flat(&mut self, places: &[Placement], inputs: &[Value]) -> ir::Value {
        let (given, one) = (self.value(inputs[0]), self.integer(1));
        let length = self.length(given);
        let list = if self.is_seldom {
            self.call(Service::Reserve.into(), &[given, one])
        } else {
            let unusual = self.new_block();
            self.require_room(given, length, unusual);
            self.or_call(given, unusual, Service::Reserve.into(), &[given, one])
        };
        let (base, longer) = (self.element_base(list, length, places[0]), self.ins().iadd_imm_s(length, 1));
        for (&place, &part) in places.iter().zip(&inputs[1..]) {
            self.write_element(base, place, part);
        }
        self.ins().istore32(TRUSTED, longer, list, offset::LENGTH as i32);
        list
    }

    /// Goes to `other` unless the list has one owner, and room for another element.
    pub fn require_room(&mut self, list: ir::Value, length: ir::Value, other: ir::Block) {
        self.require_unique(list, other);
        let capacity = self.ins().uload32(TRUSTED, list, offset::CAPACITY as i32);
        let has_room = self.ins().icmp(IntCC::UnsignedLessThan, length, capacity);
        self.require(has_room, other);
    }
}
