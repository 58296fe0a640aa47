//! The loop of a vectorised map in AVX instructions, which take four Numbers at once. Cranelift stops at two.
//!
//! A loop is a function with the System V convention, on Windows too. Its one argument is the address of these words:
//! the target, the number of bytes to store, the sign bit, the Number 4, and then what the lanes take. That is one
//! Number for `Fixed`, four for `Position`, and an address for `Element`. Addresses are `offset::ELEMENTS` short, as
//! everywhere.

use strict_optimise::{ELEMENTS_PER_ROUND, Lane};
use strict_runtime::{Primitive, offset};

const VECTOR_BYTES: i32 = 32;
const ROUND_BYTES: i32 = 8 * ELEMENTS_PER_ROUND as i32;

// General registers, by their numbers in an instruction.
const END: u8 = 1; // rcx
const TARGET: u8 = 2; // rdx
const ARGUMENTS: u8 = 7; // rdi
const SOURCES: [u8; 5] = [6, 8, 9, 10, 11]; // rsi, and r8 to r11

// Vector registers. The others are for lanes.
const FOUR: u8 = 13;
const SCRATCH: u8 = 14;
const SIGN: u8 = 15;

/// An opcode, after the number of the table that it is in.
type Opcode = (u8, u8);
const LOAD: Opcode = (1, 0x10);
const STORE: Opcode = (1, 0x11);
const SQUARE_ROOT: Opcode = (1, 0x51);
const AND_NOT: Opcode = (1, 0x55);
const OR: Opcode = (1, 0x56);
const XOR: Opcode = (1, 0x57);
const ADD: Opcode = (1, 0x58);
const MULTIPLY: Opcode = (1, 0x59);
const SUBTRACT: Opcode = (1, 0x5C);
const DIVIDE: Opcode = (1, 0x5E);
const COMPARE: Opcode = (1, 0xC2);
const BROADCAST: Opcode = (2, 0x19);
const ROUND: Opcode = (3, 0x09);
const BLEND: Opcode = (3, 0x4B);

#[derive(Clone, Copy)]
enum Operand {
    Vector(u8),
    /// The word at this position among the arguments.
    Argument(i32),
    /// So many bytes after an address in a register, plus those of the earlier rounds, which are in rax.
    Element(u8, i32),
}

/// Gives nothing if the lanes need more registers than there are.
pub(crate) fn encode(lanes: &[Lane]) -> Option<Vec<u8>> {
    let registers = allocate(lanes)?;
    let mut code = Assembler::default();
    code.load_argument(TARGET, 0);
    code.load_argument(END, 1);
    code.vector(BROADCAST, SIGN, 0, Operand::Argument(2));
    code.vector(BROADCAST, FOUR, 0, Operand::Argument(3));
    let (mut argument, mut free_sources, mut sources) = (4, SOURCES.iter(), vec![0; lanes.len()]);
    for (position, lane) in lanes.iter().enumerate() {
        match lane {
            Lane::Fixed => code.vector(BROADCAST, registers[position], 0, Operand::Argument(argument)),
            Lane::Position => code.vector(LOAD, registers[position], 0, Operand::Argument(argument)),
            Lane::Element => {
                sources[position] = *free_sources.next()?;
                code.load_argument(sources[position], argument);
            }
            Lane::Primitive(..) | Lane::Select(..) => continue,
        }
        argument += if *lane == Lane::Position { 4 } else { 1 };
    }
    code.0.extend([0x31, 0xC0]); // xor eax, eax

    let round = code.0.len();
    for distance in (0..ROUND_BYTES).step_by(VECTOR_BYTES as usize).map(|bytes| offset::ELEMENTS as i32 + bytes) {
        for (position, &lane) in lanes.iter().enumerate() {
            let result = registers[position];
            match lane {
                Lane::Fixed | Lane::Position => {}
                Lane::Element => code.vector(LOAD, result, 0, Operand::Element(sources[position], distance)),
                Lane::Primitive(primitive, left, right) => {
                    code.primitive(primitive, result, registers[left], registers[right])
                }
                Lane::Select(mask, then, otherwise) => {
                    code.blend(result, registers[mask], registers[then], registers[otherwise])
                }
            }
        }
        code.vector(STORE, *registers.last()?, 0, Operand::Element(TARGET, distance));
        for (_, &positions) in lanes.iter().zip(&registers).filter(|(lane, _)| **lane == Lane::Position) {
            code.vector(ADD, positions, positions, Operand::Vector(FOUR));
        }
    }
    code.0.extend([0x48, 0x83, 0xC0, ROUND_BYTES as u8]); // add rax, …
    code.0.extend([0x48, 0x39, 0xC8, 0x0F, 0x8C]); // cmp rax, rcx; jl …
    code.0.extend((round as i32 - (code.0.len() as i32 + 4)).to_le_bytes());
    // Without `vzeroupper`, the narrow instructions of all other code would be slow.
    code.0.extend([0xC5, 0xF8, 0x77, 0xC3]); // vzeroupper; ret
    Some(code.0)
}

/// A register for each lane. One that is set before the loop keeps its own, and no result shares one with its inputs.
fn allocate(lanes: &[Lane]) -> Option<Vec<u8>> {
    let lasts = |lane: &Lane| matches!(lane, Lane::Fixed | Lane::Position);
    let reads = |lane: &Lane, input: usize| match *lane {
        Lane::Primitive(_, left, right) => [left, right].contains(&input),
        Lane::Select(mask, then, otherwise) => [mask, then, otherwise].contains(&input),
        _ => false,
    };
    let mut free: Vec<u8> = (0..FOUR).collect();
    let mut registers =
        lanes.iter().map(|lane| if lasts(lane) { free.pop() } else { Some(0) }).collect::<Option<Vec<_>>>()?;
    for (position, lane) in lanes.iter().enumerate().filter(|(_, lane)| !lasts(lane)) {
        registers[position] = free.pop()?;
        let is_read_later = |input| lanes[position + 1..].iter().any(|later| reads(later, input));
        let dying = (0..position).filter(|&input| reads(lane, input) && !lasts(&lanes[input]) && !is_read_later(input));
        free.extend(dying.map(|input| registers[input]));
    }
    Some(registers)
}

#[derive(Default)]
struct Assembler(Vec<u8>);

impl Assembler {
    fn load_argument(&mut self, register: u8, position: i32) {
        self.0.extend([0x48 | register >> 3 << 2, 0x8B, 0x80 | (register & 7) << 3 | ARGUMENTS]);
        self.0.extend((8 * position).to_le_bytes());
    }

    /// An instruction on 256 bits of doubles, with the three-byte VEX prefix. `left` is 0 if it takes none.
    fn vector(&mut self, (table, opcode): Opcode, result: u8, left: u8, right: Operand) {
        let base = match right {
            Operand::Vector(register) | Operand::Element(register, _) => register,
            Operand::Argument(_) => ARGUMENTS,
        };
        let high_bits = result >> 3 << 7 | base >> 3 << 5;
        self.0.extend([0xC4, (!high_bits & 0xE0) | table, (!left & 15) << 3 | 0b101, opcode]);
        let (result, base) = ((result & 7) << 3, base & 7);
        match right {
            Operand::Vector(_) => self.0.push(0xC0 | result | base),
            Operand::Argument(position) => {
                self.0.push(0x80 | result | base);
                self.0.extend((8 * position).to_le_bytes());
            }
            Operand::Element(_, distance) => {
                self.0.extend([0x80 | result | 0b100, base]);
                self.0.extend(distance.to_le_bytes());
            }
        }
    }

    fn with_byte(&mut self, opcode: Opcode, result: u8, left: u8, right: u8, byte: u8) {
        self.vector(opcode, result, left, Operand::Vector(right));
        self.0.push(byte);
    }

    fn blend(&mut self, result: u8, mask: u8, then: u8, otherwise: u8) {
        self.with_byte(BLEND, result, otherwise, then, mask << 4);
    }

    fn primitive(&mut self, primitive: Primitive, result: u8, left: u8, right: u8) {
        use Primitive::*;
        let (equal, less, at_most, unordered) = (0, 1, 2, 3);
        let (down, up, toward_zero) = (9, 10, 11);
        match primitive {
            NumberAdd => self.vector(ADD, result, left, Operand::Vector(right)),
            NumberSubtract => self.vector(SUBTRACT, result, left, Operand::Vector(right)),
            NumberMultiply => self.vector(MULTIPLY, result, left, Operand::Vector(right)),
            NumberDivide => self.vector(DIVIDE, result, left, Operand::Vector(right)),
            NumberNegate => self.vector(XOR, result, SIGN, Operand::Vector(left)),
            NumberAbsolute => self.vector(AND_NOT, result, SIGN, Operand::Vector(left)),
            NumberSquareRoot => self.vector(SQUARE_ROOT, result, 0, Operand::Vector(left)),
            NumberFloor => self.with_byte(ROUND, result, 0, left, down),
            NumberCeiling => self.with_byte(ROUND, result, 0, left, up),
            NumberTruncated => self.with_byte(ROUND, result, 0, left, toward_zero),
            NumberEqual => self.with_byte(COMPARE, result, left, right, equal),
            NumberLess => self.with_byte(COMPARE, result, left, right, less),
            NumberLessOrEqual => self.with_byte(COMPARE, result, left, right, at_most),
            NumberMinimum | NumberMaximum => {
                // The right side wins if it lies beyond the left, or is NaN.
                let (lesser, greater) = if primitive == NumberMinimum { (right, left) } else { (left, right) };
                self.with_byte(COMPARE, SCRATCH, lesser, greater, less);
                self.with_byte(COMPARE, result, right, right, unordered);
                self.vector(OR, SCRATCH, SCRATCH, Operand::Vector(result));
                self.blend(result, SCRATCH, right, left);
            }
            _ => unreachable!("the optimiser makes no lane of {primitive:?}"),
        }
    }
}
