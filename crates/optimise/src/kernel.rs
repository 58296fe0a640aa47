//! A *kernel*: one round of a vectorised loop, as instructions that work on the lanes of a vector, one lane a round.
//!
//! It has no branches and no types. A lane is 4 or 8 bytes, which hold an integer, the bits of a Number, or a *mask*:
//! all ones for true, and zero for false. So a back end needs about one machine instruction for each of these.

use std::fmt::{self, Display, Formatter};

use strict_runtime::Primitive;

/// A kernel does a multiple of so many rounds, unless it stops early.
pub const ROUNDS_AT_ONCE: i64 = 8;
/// For fewer rounds a kernel is not worth its call.
pub const FEWEST_ROUNDS: i64 = 16;
/// What a `Sum` gives if it has not done its rounds.
pub const NO_SUM: i64 = i64::MIN;
/// Each needs a register for its address.
pub const MOST_LISTS: usize = 10;

/// The result of the instruction at this position.
pub type Vector = usize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub lane_bytes: u8,
    /// If it stores, the first is the list that it stores into.
    pub inputs: Vec<Input>,
    pub instructions: Vec<Instruction>,
    /// A mask of the rounds that would fail. The kernel stops before a vector that has one.
    pub failures: Option<Vector>,
    /// They follow all instructions.
    pub stores: Vec<(Access, Vector)>,
    /// The integers to add up. In lanes of 4 bytes they are not negative.
    pub terms: Option<Vector>,
    /// About the number of machine instructions in a round of the loop itself.
    pub(crate) scalar_cost: usize,
}

/// What a kernel's node takes after the number of rounds. The node does nothing unless each is as described.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// Two values: a list with elements of so many bytes, and the position of the first round. Those of all rounds exist.
    List {
        stride: u8,
    },
    /// An integer that counts the rounds, as it is in the first. It stays between 0 and `i32::MAX`.
    Counter,
    /// One that fits an `i32`.
    Integer,
    Number,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    Literal(i64),
    /// The input at this position, which is no list.
    Input(usize),
    /// Fills the rest of the lane with zeros. It reads a whole element or a whole lane.
    Load(Access),
    Integer(LaneOperator, Vector, Vector),
    ShiftLeft(Vector, u8),
    /// Shifts zeros in.
    ShiftRight(Vector, u8),
    /// Arithmetic, rounding, or a comparison that gives a mask. A primitive with one operand names it twice.
    Number(Primitive, Vector, Vector),
    /// Between a Number and single precision in the lower half of the lane.
    ToSingle(Vector),
    FromSingle(Vector),
    /// `mask, then, otherwise`
    Select(Vector, Vector, Vector),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneOperator {
    Add,
    Subtract,
    /// Both sides fit an `i32`.
    Multiply,
    And,
    Or,
    Xor,
    /// Gives a mask, as does the next.
    Equal,
    Greater,
    /// Only in lanes of 4 bytes, as is the next.
    Minimum,
    Maximum,
}

/// Some bytes of the element of each round, which are the lowest of a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The position of the list among the inputs.
    pub list: usize,
    pub stride: u8,
    pub offset: u8,
    pub size: u8,
}

/// One move between memory and 16 bytes of a vector.
#[derive(Clone, Copy)]
pub struct Piece {
    /// From the element of the first lane.
    pub distance: i32,
    pub size: u8,
    /// Where it lies in the vector, in units of its size.
    pub slot: u8,
}

impl Access {
    /// Whole elements follow one another, so a few large moves serve all lanes, if a shuffle then gives each its own.
    pub fn needs_shuffle(self, lane_bytes: u8) -> bool {
        self.size == self.stride && self.size < lane_bytes
    }

    /// The moves for 16 bytes of lanes. They touch no other memory.
    pub fn pieces(self, lane_bytes: u8) -> Vec<Piece> {
        let lanes = 16 / lane_bytes;
        if self.size < self.stride {
            let piece = |lane: u8| Piece {
                distance: i32::from(lane) * i32::from(self.stride) + i32::from(self.offset),
                size: self.size,
                slot: lane * lane_bytes / self.size,
            };
            return (0..lanes).map(piece).collect();
        }
        let (mut pieces, mut done) = (Vec::new(), 0);
        for size in [16, 8, 4, 2] {
            if lanes * self.size - done >= size {
                pieces.push(Piece { distance: done.into(), size, slot: done / size });
                done += size;
            }
        }
        pieces
    }

    /// For each byte of the lanes, the byte of the pieces that it takes. A position past the end gives zero.
    pub fn spreading_shuffle(self, lane_bytes: u8) -> [u8; 16] {
        std::array::from_fn(|position| {
            let (lane, byte) = (position as u8 / lane_bytes, position as u8 % lane_bytes);
            if byte < self.size { lane * self.size + byte } else { 0x80 }
        })
    }

    /// For each byte of the pieces, the byte of the lanes that it takes.
    pub fn packing_shuffle(self, lane_bytes: u8) -> [u8; 16] {
        std::array::from_fn(|position| (position as u8 / self.size * lane_bytes + position as u8 % self.size) % 16)
    }
}

impl Instruction {
    pub fn operands(self) -> Vec<Vector> {
        use Instruction::*;
        match self {
            Literal(_) | Input(_) | Load(_) => vec![],
            ShiftLeft(only, _) | ShiftRight(only, _) | ToSingle(only) | FromSingle(only) => vec![only],
            Integer(_, left, right) | Number(_, left, right) => vec![left, right],
            Select(mask, then, otherwise) => vec![mask, then, otherwise],
        }
    }
}

impl Kernel {
    /// Whether vectors of this size are likely to be faster than the loop. Large records are taken apart lane by lane,
    /// which only enough arithmetic repays.
    pub fn pays(&self, vector_bytes: u8) -> bool {
        let moves = |access: Access| match access.pieces(self.lane_bytes).len() {
            1 => 1,
            pieces => 1 + pieces * usize::from(vector_bytes / 16),
        };
        let cost_of = |instruction: &Instruction| match *instruction {
            Instruction::Literal(_) | Instruction::Input(_) => 0,
            Instruction::Load(access) => moves(access),
            _ => 1,
        };
        let stores: usize = self.stores.iter().map(|&(access, _)| moves(access)).sum();
        let cost = self.instructions.iter().map(cost_of).sum::<usize>() + stores + self.inputs.len();
        // A processor has more units for single values than for vectors.
        3 * cost < 2 * self.scalar_cost * usize::from(vector_bytes / self.lane_bytes)
    }
}

impl Display for Access {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{} bytes at {} of {} in input {}", self.size, self.offset, self.stride, self.list)
    }
}

/// The lines that follow its node in a listing.
impl Display for Kernel {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "\n    lanes of {} bytes", self.lane_bytes)?;
        for (position, &instruction) in self.instructions.iter().enumerate() {
            let name = match instruction {
                Instruction::Literal(word) if i32::try_from(word).is_ok() => word.to_string(),
                Instruction::Literal(word) => format!("{word:#x}"),
                Instruction::Input(input) => format!("input {input}, {:?}", self.inputs[input]),
                Instruction::Load(access) => format!("Load {access}"),
                Instruction::Integer(operator, ..) => format!("{operator:?}"),
                Instruction::ShiftLeft(_, bits) => format!("ShiftLeft({bits})"),
                Instruction::ShiftRight(_, bits) => format!("ShiftRight({bits})"),
                Instruction::Number(primitive, ..) => primitive.name().to_owned(),
                Instruction::ToSingle(_) => "To single precision".to_owned(),
                Instruction::FromSingle(_) => "From single precision".to_owned(),
                Instruction::Select(..) => "Select".to_owned(),
            };
            let operands: Vec<_> = instruction.operands().iter().map(|operand| format!(" v{operand}")).collect();
            write!(out, "\n    v{position} = {name}{}", operands.join(","))?;
        }
        if let Some(mask) = self.failures {
            write!(out, "\n    Stop if any v{mask}")?;
        }
        for (access, vector) in &self.stores {
            write!(out, "\n    Store v{vector} as {access}")?;
        }
        self.terms.map_or(Ok(()), |terms| write!(out, "\n    Add up v{terms}"))
    }
}
