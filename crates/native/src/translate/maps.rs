//! Pure maps over Numbers, with vectors of two, or of four where the processor that runs the code has them.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, F64X2, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};
use cranelift_codegen::ir::{AbiParam, Signature, StackSlotData, StackSlotKind, types::I8};
use cranelift_codegen::isa::CallConv;
use strict_optimise::{ELEMENTS_PER_ROUND, Lane, Value};
use strict_runtime::native::{Architecture, offset as machine};
use strict_runtime::{Placement, Primitive, offset};

use super::Translator;
use super::elements::UNALIGNED;
use super::writer::arguments;
use crate::link::Symbol;
use crate::stubs::{Stub, TRUSTED};
use crate::wide_loop;

/// From so many elements on, wider vectors are worth a call.
const SHORTEST_WIDE: i64 = 16;
const VECTOR_BYTES: i64 = 16;
const ROUND_BYTES: i64 = 8 * ELEMENTS_PER_ROUND;

impl Translator<'_> {
    pub fn map(&mut self, node: Value, lanes: &[Lane]) -> ir::Value {
        let inputs = &self.graph[node].inputs;
        let (list, count, done) = (self.value(inputs[0]), self.value(inputs[1]), self.new_block());
        self.require(count, done);
        let length = self.length(list);
        let longer = self.ins().iadd(length, count);
        self.ins().istore32(TRUSTED, longer, list, offset::LENGTH as i32);
        self.vector_loop(node, lanes, &inputs[2..], [list, length, count], done);
        list
    }

    pub fn map_in_place(&mut self, node: Value, lanes: &[Lane]) {
        let inputs = &self.graph[node].inputs;
        let [list, count, first] = [0, 1, 2].map(|position| self.value(inputs[position]));
        let done = self.new_block();
        self.require(count, done);
        self.vector_loop(node, lanes, &inputs[3..], [list, first, count], done);
    }

    /// Stores `count` results into the list from its position `first` on, and goes on at `done`.
    fn vector_loop(
        &mut self,
        node: Value,
        lanes: &[Lane],
        inputs: &[Value],
        [list, first, count]: [ir::Value; 3],
        done: ir::Block,
    ) {
        let target = self.element_base(list, first, Placement::WORD);
        let mut given = inputs.iter().map(|&input| self.value(input)).collect::<Vec<_>>().into_iter();
        let prepared: Vec<_> = lanes.iter().map(|&lane| self.prepare(lane, &mut given)).collect();
        let (bytes, zero) = (self.ins().ishl_imm_s(count, 3), self.integer(0));
        if self.isa.architecture == Architecture::X64 && wide_loop::encode(lanes).is_some() {
            let narrow = self.new_block();
            let is_long = self.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, count, SHORTEST_WIDE);
            self.require(is_long, narrow);
            let machine = self.machine();
            let has_wide_vectors = self.read(I8, machine, machine::HAS_WIDE_VECTORS);
            self.require(has_wide_vectors, narrow);
            self.call_wide_loop(node, lanes, &prepared, [target, bytes]);
            self.jump(done, &[]);
            self.start(narrow);
        }
        let [none, two] = [0.0, 2.0].map(|number| self.pair_of(number));
        let round = self.new_block();
        self.jump(round, &[zero, none]);

        self.start(round);
        let [passed, mut rounds] = [I64, F64X2].map(|kind| self.cursor.func.dfg.append_block_param(round, kind));
        for distance in (0..ROUND_BYTES).step_by(VECTOR_BYTES as usize) {
            let distance = offset::ELEMENTS as i32 + distance as i32;
            let mut values = Vec::new();
            for (&lane, &prepared) in lanes.iter().zip(&prepared) {
                let prepared = || prepared.expect("the lane takes an input");
                let value = match lane {
                    Lane::Fixed => prepared(),
                    Lane::Position => self.ins().fadd(prepared(), rounds),
                    Lane::Element => {
                        let source = self.ins().iadd(prepared(), passed);
                        self.ins().load(F64X2, UNALIGNED, source, distance)
                    }
                    Lane::Primitive(primitive, left, right) => self.on_vectors(primitive, values[left], values[right]),
                    Lane::Select(mask, then, otherwise) => self.blend(values[mask], values[then], values[otherwise]),
                };
                values.push(value);
            }
            let place = self.ins().iadd(target, passed);
            self.ins().store(UNALIGNED, values[values.len() - 1], place, distance);
            if lanes.contains(&Lane::Position) {
                rounds = self.ins().fadd(rounds, two);
            }
        }
        let next = self.ins().iadd_imm_s(passed, ROUND_BYTES);
        let goes_on = self.ins().icmp(IntCC::SignedLessThan, next, bytes);
        self.ins().brif(goes_on, round, &arguments(&[next, rounds]), done, &[]);
        self.start(done);
    }

    fn call_wide_loop(&mut self, node: Value, lanes: &[Lane], prepared: &[Option<ir::Value>], first: [ir::Value; 2]) {
        let mut words = [&first[..], &[self.number(-0.0), self.number(4.0)]].concat();
        for (lane, prepared) in lanes.iter().zip(prepared) {
            match (lane, *prepared) {
                (Lane::Element, Some(address)) => words.push(address),
                (Lane::Fixed, Some(pair)) => words.push(self.ins().extractlane(pair, 0)),
                (Lane::Position, Some(pair)) => {
                    let position = self.ins().extractlane(pair, 0);
                    for later in 0..4 {
                        let later = self.number(later.into());
                        words.push(self.ins().fadd(position, later));
                    }
                }
                _ => {}
            }
        }
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * words.len() as u32, 3);
        let slot = self.cursor.func.create_sized_stack_slot(slot);
        let address = self.ins().stack_addr(I64, slot, 0);
        for (position, &word) in words.iter().enumerate() {
            self.write(word, address, 8 * position);
        }
        let signature = || Signature { params: vec![AbiParam::new(I64)], ..Signature::new(CallConv::SystemV) };
        let function = self.imports.get(self.cursor.func, Symbol::Stub(Stub::WideLoop(self.id, node)), signature);
        self.ins().call(function, &[address]);
        self.comment_on_call(|| "the same loop with AVX".into());
    }

    /// What a lane makes of its inputs before the loop.
    fn prepare(&mut self, lane: Lane, given: &mut impl Iterator<Item = ir::Value>) -> Option<ir::Value> {
        Some(match lane {
            Lane::Fixed => self.ins().splat(F64X2, given.next()?),
            Lane::Position => {
                let (first, one) = (self.ins().fcvt_from_sint(F64, given.next()?), self.number(1.0));
                let (firsts, second) = (self.ins().splat(F64X2, first), self.ins().fadd(first, one));
                self.ins().insertlane(firsts, second, 1)
            }
            Lane::Element => self.element_base(given.next()?, given.next()?, Placement::WORD),
            Lane::Primitive(..) | Lane::Select(..) => return None,
        })
    }

    fn pair_of(&mut self, number: f64) -> ir::Value {
        let number = self.number(number);
        self.ins().splat(F64X2, number)
    }

    fn on_vectors(&mut self, primitive: Primitive, left: ir::Value, right: ir::Value) -> ir::Value {
        let [lesser, greater] = match primitive {
            Primitive::NumberLess => return self.ins().fcmp(FloatCC::LessThan, left, right),
            Primitive::NumberLessOrEqual => return self.ins().fcmp(FloatCC::LessThanOrEqual, left, right),
            Primitive::NumberEqual => return self.ins().fcmp(FloatCC::Equal, left, right),
            Primitive::NumberMinimum => [right, left],
            Primitive::NumberMaximum => [left, right],
            _ => return self.on_lanes(primitive, left, right).expect("the optimiser takes only these"),
        };
        // As in `extreme`.
        let is_beyond = self.ins().fcmp(FloatCC::LessThan, lesser, greater);
        let is_nan = self.ins().fcmp(FloatCC::Unordered, right, right);
        let takes_right = self.ins().bor(is_beyond, is_nan);
        self.blend(takes_right, right, left)
    }

    fn blend(&mut self, mask: ir::Value, then: ir::Value, otherwise: ir::Value) -> ir::Value {
        let mask = self.ins().bitcast(F64X2, MemFlagsData::new(), mask);
        self.ins().bitselect(mask, then, otherwise)
    }
}
