//! The instructions. Registers are not in SSA form, and each keeps one representation.

use serde::{Deserialize, Serialize};
use strict_abi::{Passing, Pattern, Primitive, Representation, ShapeId};
use strict_abi::{Placement, Storage};

use crate::function::{FunctionId, OnError, Run, Selector};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Register(pub u32);

impl Register {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label(pub u32);

impl Label {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operand {
    Register(Register),
    /// The bits of a Number, a Boolean, `NONE` or an unset value.
    Word(u64),
    /// A literal in the function's `texts`. It is immortal, and so needs no counting.
    Text(Run),
}

impl Operand {
    pub fn register(self) -> Option<Register> {
        match self {
            Operand::Register(register) => Some(register),
            _ => None,
        }
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Operand::Register(register)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instruction {
    pub operation: Operation,
    /// Written last, and only if the instruction succeeds. A counted result is owned.
    pub result: Option<Register>,
    pub operands: Run,
    /// Where a jump or a taken branch goes, or an instruction that fails.
    pub target: Option<Label>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operation {
    /// Marks a place in the code.
    Label(Label),
    Jump,
    /// Jumps back to the head of a loop, and takes a step.
    Repeat,
    /// Jumps if the test of the operands comes out as `when`.
    Branch {
        test: Test,
        when: bool,
    },
    /// `counter, end, step`: takes a step, adds `step` (1 or -1) to the counter, which is also the result, and jumps
    /// back while it is short of `end`.
    Next,

    Move,
    Constant(FunctionId),
    /// An empty list with room for some elements.
    List {
        capacity: u32,
        element: Representation,
    },
    /// An empty flat list with room for a few elements.
    FlatList {
        capacity: u8,
        elements: Placement,
    },
    /// `list, element`: `ListAppend` for a flat list, with the element's shape.
    AppendFlat(Placement, ShapeId),
    /// An empty dictionary.
    Dictionary,
    /// A record from its fields in slot order, of which the first few are counted.
    Record {
        counted: u32,
    },
    /// A box that holds a value of the shape.
    Box(ShapeId, Representation),

    /// `root`: reads the part that the path leads to.
    Load(Run),
    /// `root, value`: replaces the part that the path leads to, first copying each shared container on the way,
    /// the one in the root's register too. Only here can a path add a key to a dictionary, as its last step.
    Store(Run, Representation),
    /// `root`: if the path exists and no container on it is shared, releases the part and leaves `NONE` there.
    /// This makes a value that was loaded from there unique. Lowering proposes these freely, and the ownership
    /// pass keeps those whose gap nothing can see. If the root is passed to a function while it has the gap, that is
    /// named here, and the hint holds only if the path's first field is not among the function's `fields_read`.
    Forget(Run, Option<FunctionId>),

    /// With the shape that the signature asks for.
    Primitive(Primitive, Option<ShapeId>),
    Call(Callee),
    /// Calls an updating function. The first operand is a register, and receives the changed instance.
    Update(Callee, OnError),
    /// `result`, and in an updating function `instance`.
    Return,

    /// `error`: fails with it.
    Raise,
    /// Gives the error on whose path this lies, which ends that path.
    Catch,
    /// Lets the error leave the function, adding the line that failed to its trace. The operand, if there is one,
    /// is the instance to hand back.
    Fail,
    /// Follows code that never finishes.
    Unreachable,

    Retain,
    Release,
    /// Releases the register `first + n` for each bit `n`, which keeps a function with many locals and exits small.
    ReleaseSet {
        first: Register,
        members: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Test {
    /// One word: a Boolean that is true, or a union that is not `None`.
    NotZero,
    /// Two words with the same bits.
    Same,
    /// Two Numbers, as are the rest. All are false for NaN.
    Equal,
    Less,
    LessOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Callee {
    Function(FunctionId),
    /// Chosen by the shape in the first operand's box.
    Dynamic(Selector),
}

/// One step of a path into a value. What a path passes through is borrowed, and costs no counting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// A record's field by its slot.
    Field(u32),
    Element(Operand),
    /// An element of a flat list, or a part of one, with its shape. Only steps that stay can follow. A record that is
    /// loaded from there is a new one, and one that is stored is copied and released.
    Flat(Operand, Placement, ShapeId),
    /// Stays at a Number, and tells the optimiser that it is whole and fits that storage.
    Whole(Storage),
    /// The value for a key in a dictionary of the shape.
    Key(Operand, ShapeId),
    /// A text's character, which can only be loaded.
    Character(Operand),
    /// Stays at the value, but fails with `MemberNotSet` if it is unset. The text is the member's name.
    Required(Run, Representation),
    /// Stays at an optional value of the shape, but fails with `WrongType` if it is `None`.
    Present(ShapeId),
    /// A box's content. Fails with `WrongType` unless that has the shape.
    Unbox(ShapeId),

    /// Ends a path with the length of a list or text.
    Length,
    /// Ends a path with a Boolean: whether a box, which may be `None`, holds the shape.
    Holds(ShapeId),
    /// Ends a path with the word itself as a plain value, to be tested for `None`.
    Bits,
}

impl Step {
    pub fn index_register(&self) -> Option<Register> {
        match self {
            Step::Element(index) | Step::Flat(index, ..) | Step::Key(index, _) | Step::Character(index) => {
                index.register()
            }
            _ => None,
        }
    }

    /// Whether the step only checks the value that the path has reached.
    pub fn stays(&self) -> bool {
        matches!(self, Step::Required(..) | Step::Present(_) | Step::Whole(_))
    }

    pub fn can_fail(&self) -> bool {
        !matches!(self, Step::Field(_) | Step::Length | Step::Holds(_) | Step::Bits | Step::Whole(_))
    }
}

impl Operation {
    /// What happens to a counted operand. One that is consumed is so also when the instruction fails.
    #[inline]
    pub fn passing(self, position: usize) -> Passing {
        use Operation::*;
        let consumed = match self {
            Move
            | AppendFlat(..)
            | Record { .. }
            | Box(..)
            | Call(_)
            | Update(..)
            | Return
            | Raise
            | Fail
            | Release => true,
            Store(..) => position == 1,
            Primitive(primitive, _) => return primitive.signature().parameters[position].passing,
            _ => false,
        };
        if consumed { Passing::Consumed } else { Passing::Borrowed }
    }

    #[inline]
    pub fn path(self) -> Option<Run> {
        match self {
            Operation::Load(path) | Operation::Store(path, _) | Operation::Forget(path, _) => Some(path),
            _ => None,
        }
    }

    /// Whether it calls the recorder of line values.
    #[inline]
    pub fn is_probe(self) -> bool {
        matches!(self, Operation::Primitive(Primitive::RecordEntry | Primitive::RecordValue, _))
    }

    /// Whether its target is where it jumps to, and not where it goes when it fails.
    #[inline]
    pub fn is_jump(self) -> bool {
        matches!(self, Operation::Jump | Operation::Repeat | Operation::Branch { .. } | Operation::Next)
    }

    /// Whether it is one of those that counting adds.
    pub fn is_count(self) -> bool {
        matches!(self, Operation::Retain | Operation::Release | Operation::ReleaseSet { .. })
    }

    /// The registers of a `ReleaseSet`.
    pub(crate) fn released_set(self) -> impl Iterator<Item = Register> {
        let (first, members, bits) = match self {
            Operation::ReleaseSet { first, members } => (first.0, members, u64::BITS),
            _ => (0, 0, 0),
        };
        (0..bits).filter(move |bit| members >> bit & 1 != 0).map(move |bit| Register(first + bit))
    }

    /// Whether the next instruction can follow this one.
    #[inline]
    pub fn continues(self) -> bool {
        use Operation::*;
        !matches!(self, Jump | Repeat | Return | Raise | Fail | Unreachable)
    }
}

/// That of a primitive's parameter or result, unless it depends on the types of the arguments.
pub fn representation_of(pattern: Pattern) -> Option<Representation> {
    match pattern {
        Pattern::Number | Pattern::Character => Some(Representation::Number),
        Pattern::Nothing | Pattern::Boolean => Some(Representation::Plain),
        Pattern::Element | Pattern::Key | Pattern::Any => None,
        _ => Some(Representation::Counted),
    }
}
