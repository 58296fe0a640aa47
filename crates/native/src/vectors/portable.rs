//! A kernel in Cranelift's instructions, on vectors of 16 bytes.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32X4, F64X2, I8X16, I32X4, I64, I64X2};
use cranelift_codegen::ir::{BlockArg, Endianness, Function, InstBuilder, MemFlagsData, Type, Value};
use strict_optimise::{Access, Input, Instruction, Kernel, LaneOperator, NO_SUM, Piece};
use strict_runtime::Primitive;

use super::{input_distance, lane_numbers};
use crate::stubs::TRUSTED;
use crate::translate::{UNALIGNED, on_lanes};

struct Writer<'a> {
    kernel: &'a Kernel,
    cursor: FuncCursor<'a>,
    /// That of the lanes, as integers. Every vector is kept in it.
    kind: Type,
    inputs: Vec<Value>,
    /// How many rounds came before those of the vector.
    done: Value,
    vectors: Vec<Value>,
}

pub(super) fn write(kernel: &Kernel, function: &mut Function) {
    let [entry, round, passed, finished, stopped] = [(); 5].map(|()| function.dfg.make_block());
    let words = function.dfg.append_block_param(entry, I64);
    let [done, sums] = [I64, I64X2].map(|kind| function.dfg.append_block_param(round, kind));
    let mut cursor = FuncCursor::new(function);
    cursor.insert_block(entry);
    let rounds = cursor.ins().load(I64, TRUSTED, words, 0);
    let inputs =
        (0..kernel.inputs.len()).map(|it| cursor.ins().load(I64, TRUSTED, words, input_distance(it))).collect();
    let zero = cursor.ins().iconst(I64, 0);
    let zeros = cursor.ins().splat(I64X2, zero);
    cursor.ins().jump(round, &[zero, zeros].map(BlockArg::Value));

    cursor.insert_block(round);
    let kind = if kernel.lane_bytes == 4 { I32X4 } else { I64X2 };
    let mut writer = Writer { kernel, cursor, kind, inputs, done, vectors: Vec::new() };
    for &instruction in &kernel.instructions {
        let vector = writer.instruction(instruction);
        let vector = writer.cast(vector, kind);
        writer.vectors.push(vector);
    }
    let fails = kernel.failures.map_or(zero, |mask| writer.cursor.ins().vany_true(writer.vectors[mask]));
    writer.cursor.ins().brif(fails, stopped, &[], passed, &[]);

    writer.cursor.insert_block(passed);
    for &(access, vector) in &kernel.stores {
        writer.store(access, writer.vectors[vector]);
    }
    let sums = kernel.terms.map_or(sums, |terms| writer.add_terms(sums, writer.vectors[terms]));
    let mut cursor = writer.cursor;
    let next = cursor.ins().iadd_imm_s(done, i64::from(kind.lane_count()));
    let goes_on = cursor.ins().icmp(IntCC::SignedLessThan, next, rounds);
    cursor.ins().brif(goes_on, round, &[next, sums].map(BlockArg::Value), finished, &[]);

    cursor.insert_block(finished);
    let [lower, upper] = [0, 1].map(|lane| cursor.ins().extractlane(sums, lane));
    let result = if kernel.terms.is_some() { cursor.ins().iadd(lower, upper) } else { next };
    cursor.ins().return_(&[result]);

    cursor.insert_block(stopped);
    let result = if kernel.terms.is_some() { cursor.ins().iconst(I64, NO_SUM) } else { done };
    cursor.ins().return_(&[result]);
}

impl Writer<'_> {
    fn cast(&mut self, vector: Value, wanted: Type) -> Value {
        if self.cursor.func.dfg.value_type(vector) == wanted {
            return vector;
        }
        self.cursor.ins().bitcast(wanted, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }

    fn constant(&mut self, kind: Type, bytes: &[u8]) -> Value {
        let constant = self.cursor.func.dfg.constants.insert(bytes.iter().copied().cycle().take(16).collect());
        self.cursor.ins().vconst(kind, constant)
    }

    fn in_each_lane(&mut self, word: Value) -> Value {
        let lane = if self.kind == I64X2 { word } else { self.cursor.ins().ireduce(self.kind.lane_type(), word) };
        self.cursor.ins().splat(self.kind, lane)
    }

    fn shuffle(&mut self, vector: Value, positions: [u8; 16]) -> Value {
        let (bytes, positions) = (self.cast(vector, I8X16), self.constant(I8X16, &positions));
        self.cursor.ins().swizzle(bytes, positions)
    }

    fn instruction(&mut self, instruction: Instruction) -> Value {
        let operands: Vec<Value> = instruction.operands().iter().map(|&vector| self.vectors[vector]).collect();
        match instruction {
            Instruction::Literal(word) => {
                self.constant(self.kind, &word.to_le_bytes()[..self.kernel.lane_bytes.into()])
            }
            Instruction::Input(input) if self.kernel.inputs[input] == Input::Counter => {
                let first = self.cursor.ins().iadd(self.inputs[input], self.done);
                let firsts = self.in_each_lane(first);
                let numbers = self.constant(self.kind, &lane_numbers(self.kernel.lane_bytes));
                self.cursor.ins().iadd(firsts, numbers)
            }
            Instruction::Input(input) => self.in_each_lane(self.inputs[input]),
            Instruction::Load(access) => self.load(access),
            Instruction::Integer(operator, ..) => self.integer(operator, operands[0], operands[1]),
            Instruction::ShiftLeft(_, bits) => self.cursor.ins().ishl_imm_s(operands[0], i64::from(bits)),
            Instruction::ShiftRight(_, bits) => self.cursor.ins().ushr_imm_s(operands[0], i64::from(bits)),
            Instruction::Number(primitive, ..) => self.primitive(primitive, operands[0], operands[1]),
            Instruction::ToSingle(_) => {
                let numbers = self.cast(operands[0], F64X2);
                let singles = self.cursor.ins().fvdemote(numbers);
                let singles = self.cast(singles, I32X4);
                self.cursor.ins().uwiden_low(singles)
            }
            Instruction::FromSingle(_) => {
                let singles = self.shuffle(operands[0], [0, 1, 2, 3, 8, 9, 10, 11, 0, 1, 2, 3, 8, 9, 10, 11]);
                let singles = self.cast(singles, F32X4);
                self.cursor.ins().fvpromote_low(singles)
            }
            Instruction::Select(..) => self.cursor.ins().bitselect(operands[0], operands[1], operands[2]),
        }
    }

    fn integer(&mut self, operator: LaneOperator, left: Value, right: Value) -> Value {
        let ins = self.cursor.ins();
        match operator {
            LaneOperator::Add => ins.iadd(left, right),
            LaneOperator::Subtract => ins.isub(left, right),
            LaneOperator::Multiply => ins.imul(left, right),
            LaneOperator::And => ins.band(left, right),
            LaneOperator::Or => ins.bor(left, right),
            LaneOperator::Xor => ins.bxor(left, right),
            LaneOperator::Equal => ins.icmp(IntCC::Equal, left, right),
            LaneOperator::Greater => ins.icmp(IntCC::SignedGreaterThan, left, right),
            LaneOperator::Minimum => ins.smin(left, right),
            LaneOperator::Maximum => ins.smax(left, right),
        }
    }

    fn primitive(&mut self, primitive: Primitive, left: Value, right: Value) -> Value {
        let [left, right] = [left, right].map(|side| self.cast(side, F64X2));
        match primitive {
            Primitive::NumberLess => self.cursor.ins().fcmp(FloatCC::LessThan, left, right),
            Primitive::NumberLessOrEqual => self.cursor.ins().fcmp(FloatCC::LessThanOrEqual, left, right),
            Primitive::NumberEqual => self.cursor.ins().fcmp(FloatCC::Equal, left, right),
            _ => on_lanes(&mut self.cursor, primitive, left, right).expect("a kernel has only these"),
        }
    }

    fn add_terms(&mut self, sums: Value, mut terms: Value) -> Value {
        if self.kind == I32X4 {
            let (lower, upper) = (self.cursor.ins().uwiden_low(terms), self.cursor.ins().uwiden_high(terms));
            terms = self.cursor.ins().iadd(lower, upper);
        }
        self.cursor.ins().iadd(sums, terms)
    }

    fn address(&mut self, access: Access) -> Value {
        let distance = self.cursor.ins().imul_imm_s(self.done, i64::from(access.stride));
        self.cursor.ins().iadd(self.inputs[access.list], distance)
    }

    fn load(&mut self, access: Access) -> Value {
        let (address, lane_bytes) = (self.address(access), self.kernel.lane_bytes);
        let mut vector = self.constant(self.kind, &[0]);
        for piece in access.pieces(lane_bytes) {
            let Some(slots) = slots_of(piece) else { return self.cursor.ins().load(self.kind, UNALIGNED, address, 0) };
            let part = self.cursor.ins().load(slots.lane_type(), UNALIGNED, address, piece.distance);
            let so_far = self.cast(vector, slots);
            vector = self.cursor.ins().insertlane(so_far, part, piece.slot);
        }
        if access.needs_shuffle(lane_bytes) {
            self.shuffle(vector, access.spreading_shuffle(lane_bytes))
        } else {
            vector
        }
    }

    fn store(&mut self, access: Access, mut vector: Value) {
        let (address, lane_bytes) = (self.address(access), self.kernel.lane_bytes);
        if access.needs_shuffle(lane_bytes) {
            vector = self.shuffle(vector, access.packing_shuffle(lane_bytes));
        }
        for piece in access.pieces(lane_bytes) {
            let part = slots_of(piece).map_or(vector, |slots| {
                let parts = self.cast(vector, slots);
                self.cursor.ins().extractlane(parts, piece.slot)
            });
            self.cursor.ins().store(UNALIGNED, part, address, piece.distance);
        }
    }
}

/// The type of a vector whose lanes have the size of the piece. Nothing, if that is the whole vector.
fn slots_of(piece: Piece) -> Option<Type> {
    Type::int_with_byte_size(piece.size.into()).filter(|_| piece.size < 16)?.by(16 / u32::from(piece.size))
}
