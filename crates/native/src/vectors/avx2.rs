//! A kernel in AVX2 instructions, on vectors of 32 bytes.

use strict_optimise::{Access, Input, Instruction, Kernel, LaneOperator, MOST_LISTS, NO_SUM, ROUNDS_AT_ONCE, Vector};
use strict_runtime::Primitive;

use super::assembler::Operand::{Memory, Register as In};
use super::assembler::*;
use super::{input_distance, lane_numbers};

const DONE: Register = RAX;
const ROUNDS: Register = RCX;
const INPUTS: Register = RDI;
/// The address of the vectors that follow the code.
const CONSTANTS: Register = R11;
/// For the addresses of lists: rdx, rsi and r8 to r10, and then rbx, rbp and r12 to r14, which a callee must restore.
const ADDRESSES: [Register; MOST_LISTS] = [2, 6, 8, 9, 10, 3, 5, 12, 13, 14];
const FREE_ADDRESSES: usize = 5;
/// For the operands that have no register of their own, and for the halves of loads and stores.
const SCRATCH: [Register; 2] = [14, 15];
/// The sums of the lanes as words. For lanes of 4 bytes, the second has those of the upper ones.
const SUMS: [Register; 2] = [0, 1];

pub(super) fn has_enough_registers(kernel: &Kernel) -> bool {
    allocate(kernel).is_some()
}

pub(super) fn encode(kernel: &Kernel) -> Vec<u8> {
    let registers = allocate(kernel).expect("it is called only if it has enough registers");
    let mut free_addresses = ADDRESSES.into_iter();
    let address_of = |input: &Input| if let Input::List { .. } = input { free_addresses.next() } else { None };
    let addresses = kernel.inputs.iter().map(address_of).collect();
    let mut encoder = Encoder { kernel, registers, addresses, out: Assembler::default(), constants: Vec::new() };
    encoder.function();
    encoder.out.code
}

fn is_counter(kernel: &Kernel, vector: Vector) -> bool {
    matches!(kernel.instructions[vector], Instruction::Input(input) if kernel.inputs[input] == Input::Counter)
}

fn is_computed(instruction: Instruction) -> bool {
    !matches!(instruction, Instruction::Literal(_) | Instruction::Input(_))
}

/// A register for each vector. Those that are the same in each round get what is left, and else are loaded at each use.
fn allocate(kernel: &Kernel) -> Option<Vec<Option<Register>>> {
    let count = kernel.instructions.len();
    let mut last_uses: Vec<usize> = (0..count).collect();
    for (user, instruction) in kernel.instructions.iter().enumerate() {
        for operand in instruction.operands() {
            last_uses[operand] = user;
        }
    }
    for result in kernel.stores.iter().map(|store| store.1).chain(kernel.failures).chain(kernel.terms) {
        last_uses[result] = count;
    }
    let mut untouched = if kernel.terms.is_some() { SUMS.len() as Register } else { 0 }..SCRATCH[0];
    let (mut registers, mut freed) = (vec![None; count], Vec::new());
    for vector in 0..count {
        if is_counter(kernel, vector) {
            registers[vector] = Some(untouched.next()?);
        } else if is_computed(kernel.instructions[vector]) {
            let dying = (0..vector).filter(|&old| last_uses[old] == vector && is_computed(kernel.instructions[old]));
            freed.extend(dying.filter_map(|old| registers[old]));
            registers[vector] = Some(freed.pop().or_else(|| untouched.next())?);
        }
    }
    for register in registers.iter_mut().filter(|register| register.is_none()) {
        *register = untouched.next();
    }
    Some(registers)
}

struct Encoder<'a> {
    kernel: &'a Kernel,
    registers: Vec<Option<Register>>,
    /// For each input that is a list.
    addresses: Vec<Option<Register>>,
    out: Assembler,
    constants: Vec<[u8; 32]>,
}

impl Encoder<'_> {
    fn lanes(&self) -> i32 {
        32 / i32::from(self.kernel.lane_bytes)
    }

    fn sized(&self, opcodes: Sized) -> Opcode {
        opcodes[usize::from(self.kernel.lane_bytes == 8)]
    }

    fn constant(&mut self, bytes: [u8; 32]) -> Operand {
        let position = self.constants.iter().position(|&known| known == bytes).unwrap_or_else(|| {
            self.constants.push(bytes);
            self.constants.len() - 1
        });
        Memory(CONSTANTS, 32 * position as i32)
    }

    fn repeated(&mut self, bytes: &[u8]) -> Operand {
        self.constant(std::array::from_fn(|position| bytes[position % bytes.len()]))
    }

    fn in_each_lane(&mut self, integer: i64) -> Operand {
        self.repeated(&integer.to_le_bytes()[..self.kernel.lane_bytes.into()])
    }

    fn function(&mut self) {
        let saved: Vec<Register> = self.addresses.iter().flatten().copied().skip(FREE_ADDRESSES).collect();
        for &register in &saved {
            self.out.push(register);
        }
        let constants = self.out.load_address(CONSTANTS);
        self.prepare();
        let start = self.out.code.len();
        // One that may stop has to know how far it has come, so it takes one vector at a time.
        let rounds = if self.kernel.failures.is_some() { self.lanes() } else { ROUNDS_AT_ONCE as i32 };
        let mut stop = None;
        for first in (0..rounds).step_by(self.lanes() as usize) {
            stop = self.one_vector(first);
        }
        for (input, &address) in self.kernel.inputs.iter().zip(&self.addresses) {
            if let (&Input::List { stride }, Some(address)) = (input, address) {
                self.out.add(address, rounds * i32::from(stride));
            }
        }
        self.out.add(DONE, rounds);
        self.out.compare(DONE, ROUNDS);
        let again = self.out.jump_if(Condition::Less);
        self.out.resolve(again, start);
        if self.kernel.terms.is_some() {
            self.add_up_lanes();
            self.leave(&saved);
        }
        if let Some(stop) = stop {
            self.out.resolve(stop, self.out.code.len());
        }
        if self.kernel.terms.is_some() {
            self.out.set(RAX, NO_SUM);
        }
        self.leave(&saved);
        self.out.resolve(constants, self.out.code.len());
        self.out.code.extend(self.constants.as_flattened());
    }

    fn leave(&mut self, saved: &[Register]) {
        for &register in saved.iter().rev() {
            self.out.pop(register);
        }
        self.out.clear_upper_halves_and_return();
    }

    fn prepare(&mut self) {
        self.out.load(ROUNDS, Memory(INPUTS, 0));
        self.out.clear(DONE);
        for (input, &address) in self.addresses.iter().enumerate() {
            if let Some(address) = address {
                self.out.load(address, Memory(INPUTS, input_distance(input)));
            }
        }
        if self.kernel.terms.is_some() {
            for sum in SUMS {
                self.out.vector(VPXOR, sum, sum, In(sum));
            }
        }
        for (vector, &instruction) in self.kernel.instructions.iter().enumerate() {
            let Some(register) = self.registers[vector].filter(|_| !is_computed(instruction)) else { continue };
            self.instruction(instruction, register, 0);
            if is_counter(self.kernel, vector) {
                let numbers = self.constant(lane_numbers(self.kernel.lane_bytes));
                self.out.vector(self.sized(VPADD), register, register, numbers);
            }
        }
    }

    /// For the rounds from `first` on, counted from where the addresses stand. Gives the jump that stops the kernel.
    fn one_vector(&mut self, first: i32) -> Option<Pending> {
        let kernel = self.kernel;
        for (vector, &instruction) in kernel.instructions.iter().enumerate() {
            if let Some(register) = self.registers[vector].filter(|_| is_computed(instruction)) {
                self.instruction(instruction, register, first);
            }
        }
        let stop = kernel.failures.map(|mask| {
            let mask = self.register(mask, SCRATCH[0]);
            self.out.vector(VPTEST, mask, 0, In(mask));
            self.out.jump_if(Condition::NotZero)
        });
        for &(access, vector) in &kernel.stores {
            let register = self.register(vector, SCRATCH[0]);
            self.store(access, register, first);
        }
        if let Some(terms) = kernel.terms {
            let terms = self.register(terms, SCRATCH[0]);
            self.out.vector(VPADD[1], SUMS[0], SUMS[0], In(terms));
            if kernel.lane_bytes == 4 {
                self.out.vector_with_byte(VPSHIFT[1], SHIFT_RIGHT, SCRATCH[1], In(terms), 32);
                self.out.vector(VPADD[1], SUMS[1], SUMS[1], In(SCRATCH[1]));
            }
        }
        for vector in (0..kernel.instructions.len()).filter(|&vector| is_counter(kernel, vector)) {
            let (counter, step) = (self.register(vector, SCRATCH[0]), self.in_each_lane(self.lanes().into()));
            self.out.vector(self.sized(VPADD), counter, counter, step);
        }
        stop
    }

    fn add_up_lanes(&mut self) {
        let ([sum, upper], other) = (SUMS, SCRATCH[0]);
        // The upper lanes have counted 2^32 times in the first sum.
        self.out.vector_with_byte(VPSHIFT[1], SHIFT_LEFT, other, In(upper), 32);
        self.out.vector(VPSUB[1], sum, sum, In(other));
        self.out.vector(VPADD[1], sum, sum, In(upper));
        self.out.vector_with_byte(VEXTRACTI128, sum, 0, In(other), 1);
        self.out.vector(VPADD[1], sum, sum, In(other));
        self.out.vector_with_byte(VPSHUFD, other, 0, In(sum), 0b11_10);
        self.out.vector(VPADD[1], sum, sum, In(other));
        self.out.vector(VMOVQ_STORE, sum, 0, In(RAX));
    }

    fn register(&mut self, vector: Vector, scratch: Register) -> Register {
        self.registers[vector].unwrap_or_else(|| {
            self.instruction(self.kernel.instructions[vector], scratch, 0);
            scratch
        })
    }

    /// The result may share its register with an operand.
    fn instruction(&mut self, instruction: Instruction, result: Register, first: i32) {
        // Of three operands the first is a mask, which is computed and so has a register.
        let scratches = SCRATCH.into_iter().cycle();
        let operands = instruction.operands().into_iter().zip(scratches);
        let operands: Vec<Register> = operands.map(|(vector, scratch)| self.register(vector, scratch)).collect();
        match instruction {
            Instruction::Literal(integer) => {
                let constant = self.in_each_lane(integer);
                self.out.vector(VMOVUPD_LOAD, result, 0, constant);
            }
            Instruction::Input(input) => {
                self.out.vector(self.sized(VPBROADCAST), result, 0, Memory(INPUTS, input_distance(input)));
            }
            Instruction::Load(access) => self.load(access, result, first),
            Instruction::Integer(operator, ..) => {
                self.out.vector(self.opcode_of(operator), result, operands[0], In(operands[1]));
            }
            Instruction::ShiftLeft(_, bits) => {
                self.out.vector_with_byte(self.sized(VPSHIFT), SHIFT_LEFT, result, In(operands[0]), bits);
            }
            Instruction::ShiftRight(_, bits) => {
                self.out.vector_with_byte(self.sized(VPSHIFT), SHIFT_RIGHT, result, In(operands[0]), bits);
            }
            Instruction::Number(primitive, ..) => self.primitive(primitive, result, operands[0], In(operands[1])),
            Instruction::ToSingle(_) => {
                self.out.vector(VCVTPD2PS, result, 0, In(operands[0]));
                self.out.vector(VPMOVZXDQ, result, 0, In(result));
            }
            Instruction::FromSingle(_) => {
                let even_lanes = 0b10_00;
                self.out.vector_with_byte(VPSHUFD, result, 0, In(operands[0]), even_lanes);
                self.out.vector_with_byte(VPERMQ, result, 0, In(result), even_lanes);
                self.out.vector(VCVTPS2PD, result, 0, In(result));
            }
            Instruction::Select(..) => {
                self.out.vector_with_byte(VPBLENDVB, result, operands[2], In(operands[1]), operands[0] << 4);
            }
        }
    }

    fn opcode_of(&self, operator: LaneOperator) -> Opcode {
        match operator {
            LaneOperator::Add => self.sized(VPADD),
            LaneOperator::Subtract => self.sized(VPSUB),
            LaneOperator::Multiply => self.sized(VPMUL),
            LaneOperator::And => VPAND,
            LaneOperator::Or => VPOR,
            LaneOperator::Xor => VPXOR,
            LaneOperator::Equal => self.sized(VPCMPEQ),
            LaneOperator::Greater => self.sized(VPCMPGT),
            LaneOperator::Minimum => VPMINSD,
            LaneOperator::Maximum => VPMAXSD,
        }
    }

    fn primitive(&mut self, primitive: Primitive, result: Register, left: Register, right: Operand) {
        let (equal, less, at_most) = (0, 1, 2);
        let (down, up, toward_zero) = (9, 10, 11);
        match primitive {
            Primitive::NumberAdd => self.out.vector(VADDPD, result, left, right),
            Primitive::NumberSubtract => self.out.vector(VSUBPD, result, left, right),
            Primitive::NumberMultiply => self.out.vector(VMULPD, result, left, right),
            Primitive::NumberDivide => self.out.vector(VDIVPD, result, left, right),
            Primitive::NumberSquareRoot => self.out.vector(VSQRTPD, result, 0, right),
            Primitive::NumberFloor => self.out.vector_with_byte(VROUNDPD, result, 0, right, down),
            Primitive::NumberCeiling => self.out.vector_with_byte(VROUNDPD, result, 0, right, up),
            Primitive::NumberTruncated => self.out.vector_with_byte(VROUNDPD, result, 0, right, toward_zero),
            Primitive::NumberEqual => self.out.vector_with_byte(VCMPPD, result, left, right, equal),
            Primitive::NumberLess => self.out.vector_with_byte(VCMPPD, result, left, right, less),
            Primitive::NumberLessOrEqual => self.out.vector_with_byte(VCMPPD, result, left, right, at_most),
            _ => unreachable!("no kernel has {primitive:?}"),
        }
    }

    /// So many bytes into the element of a round.
    fn place(&self, access: Access, round: i32, distance: i32) -> Operand {
        let address = self.addresses[access.list].expect("the input is a list");
        Memory(address, round * i32::from(access.stride) + distance)
    }

    fn load(&mut self, access: Access, result: Register, first: i32) {
        let lane_bytes = self.kernel.lane_bytes;
        let at_once = match access.size {
            _ if access.size < access.stride => None,
            size if size == lane_bytes => Some(VMOVUPD_LOAD),
            1 => Some(self.sized(VPMOVZXB)),
            2 => Some(self.sized(VPMOVZXW)),
            4 => Some(VPMOVZXDQ),
            _ => None,
        };
        if let Some(opcode) = at_once {
            return self.out.vector(opcode, result, 0, self.place(access, first, 0));
        }
        for (half, round) in [(result, first), (SCRATCH[1], first + self.lanes() / 2)] {
            for piece in access.pieces(lane_bytes) {
                let place = self.place(access, round, piece.distance);
                match (piece.size, piece.slot) {
                    (8, 0) => self.out.vector(VMOVQ_LOAD, half, 0, place),
                    (8, _) => self.out.vector(VMOVHPD_LOAD, half, half, place),
                    (4, 0) => self.out.vector(VMOVD_LOAD, half, 0, place),
                    (4, slot) => self.out.vector_with_byte(VPINSRD, half, half, place, slot),
                    (_, slot) => self.out.vector_with_byte(VPINSRW, half, half, place, slot),
                }
            }
        }
        self.out.vector_with_byte(VINSERTI128, result, result, In(SCRATCH[1]), 1);
        if access.needs_shuffle(lane_bytes) {
            let shuffle = self.repeated(&access.spreading_shuffle(lane_bytes));
            self.out.vector(VPSHUFB, result, result, shuffle);
        }
    }

    fn store(&mut self, access: Access, mut vector: Register, first: i32) {
        let lane_bytes = self.kernel.lane_bytes;
        if access.size == access.stride && access.size == lane_bytes {
            return self.out.vector(VMOVUPD_STORE, vector, 0, self.place(access, first, 0));
        }
        if access.needs_shuffle(lane_bytes) {
            let shuffle = self.repeated(&access.packing_shuffle(lane_bytes));
            self.out.vector(VPSHUFB, SCRATCH[0], vector, shuffle);
            vector = SCRATCH[0];
        }
        self.out.vector_with_byte(VEXTRACTI128, vector, 0, In(SCRATCH[1]), 1);
        for (half, round) in [(vector, first), (SCRATCH[1], first + self.lanes() / 2)] {
            for piece in access.pieces(lane_bytes) {
                let place = self.place(access, round, piece.distance);
                match (piece.size, piece.slot) {
                    (8, 0) => self.out.vector(VMOVQ_STORE, half, 0, place),
                    (8, _) => self.out.vector(VMOVHPD_STORE, half, 0, place),
                    (4, 0) => self.out.vector(VMOVD_STORE, half, 0, place),
                    (4, slot) => self.out.vector_with_byte(VPEXTRD, half, 0, place, slot),
                    (2, slot) => self.out.vector_with_byte(VPEXTRW, half, 0, place, slot),
                    (_, slot) => self.out.vector_with_byte(VPEXTRB, half, 0, place, slot),
                }
            }
        }
    }
}
