//! What a node can do. A Boolean and an integer are both plain words.

use std::sync::Arc;
use strict_runtime::number::Rounding;
use strict_runtime::{Placement, Storage};

use strict_runtime::native::{ConstantSlot, Routine, Service};
use strict_runtime::{Effect, Header, Passing, Pattern, Primitive, Representation, ShapeId, Word};

use crate::kernel::Kernel;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// A literal, which lies in no block.
    Word(Word),
    /// An object of the module's statics. It lies in no block either.
    Static(u32),
    /// Of a block.
    Parameter,
    /// Stands for its input until the graph is next tidied.
    Replaced,

    /// The same bits in another representation.
    Bits,
    /// Whether two words have the same bits.
    Same,
    /// Whether a counted word is neither `NONE` nor unset.
    IsObject,
    /// `condition, then, otherwise`, for values that are not counted.
    Select,
    Integer(Integer),
    /// An integer as a Number.
    ToNumber,
    /// The same for an integer that fits the storage, which tells the pass `integers` its range.
    Widen(Storage),
    /// A whole Number of at most 2^51 as an integer.
    ToInteger,
    /// The same for any that an integer can hold, which is a little slower.
    ToLargeInteger,
    /// A Number of at most 2^51, rounded as `Step 1` does.
    Round(Rounding),
    /// The whole part of an index. Where that could fit no list, any integer that fits none.
    Truncate,
    /// `NumberAnd`, `NumberOr` or `NumberXor` as an integer, or `INEXACT_BITS`. Each input is a Number or an integer.
    Bitwise(Primitive),
    /// `%` of a whole Number of any size and an integer that is not negative, as an integer.
    Remainder,
    /// The least integer that is not below a Number, as far as integers go. For NaN, the least of all.
    Ceiling,
    /// `index, length`: counts a negative index from the end.
    Position,

    /// Whether an integer is the code of one of these ASCII characters.
    IsAmong(Arc<u128>),
    /// Whether a text is these ASCII characters, of which there are one to eight.
    IsText(Arc<str>),
    /// The text of a character, from its code as `Character` gave it.
    Letter,

    /// With a shape as its last input, if it asks for one. It is not one that can raise an error.
    Routine(Routine),

    Field(u32),
    Payload,
    /// The `ShapeId` in a box.
    Shape,
    /// Of a list or text, as an integer.
    Length,
    DictionaryLength,
    /// `list, position`, where the position is known to exist, as in the next two. A flat list gives a whole Number as
    /// an integer, and takes it so.
    Element(Placement),
    Character,
    /// `list, position, fallback`, for a position that may not exist.
    ElementOr(Placement),
    /// `dictionary, entry`
    Entry,

    /// A record or box from its slots.
    Record(Header),
    /// A list from its first elements.
    List {
        capacity: u32,
        element: Representation,
    },
    /// A short flat list from its first elements, each as a value for each place.
    FlatList {
        capacity: u8,
        elements: Placement,
        places: Arc<[Placement]>,
    },
    /// `list`, and a value for each place: gives the flat list with one more element, which has those parts.
    Append(Arc<[Placement]>),
    /// `root, value`, and an input for each part that takes one: gives the root with that place replaced.
    Update(Arc<[Part]>),
    /// As `Update`, for a root that has one owner. It changes that root, and gives nothing.
    Store(Arc<[Part]>),
    /// Whether an object has one owner.
    IsUnique,
    /// `root`, and an input for each part that takes one: gives the root, where the place may now hold `NONE`.
    /// Here an `Element` may not exist, and may count from the end.
    Forget(Arc<[Part]>),
    /// `rounds`, and the kernel's inputs, of which the first is a list with its length: gives that list with the
    /// elements of as many of the rounds as the kernel could do.
    Map(Arc<Kernel>),
    /// The same, but it stores into that list from a position on, as `Store` does, and gives the number of rounds done.
    MapInPlace(Arc<Kernel>),
    /// `rounds`, and the kernel's inputs: the sum of the terms of all those rounds, or `NO_SUM`.
    Sum(Arc<Kernel>),

    /// Whether `Constant` may be read without asking for it first.
    ConstantIsReadable(ConstantSlot),
    /// Borrowed from the machine.
    Constant(ConstantSlot),
    /// `depth`: whether there is no room for so many more levels of calls.
    TooDeep(u32),
    /// Whether the stack has reached its limit.
    StackIsFull,
    StackPointer,
    /// Takes a step from the budget.
    Step,
    Sharing(Sharing),
    Retain(Presence),
    Release(Presence),
}

/// For a loop that threads may share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sharing {
    /// Counts a round of the loop whose map is this entry, and says whether it is time to ask the runtime.
    IsDue(u32),
    /// In a map: hands a value to the fold.
    Note,
    /// In a fold: takes the next counted note, or the next of the others.
    Recall,
    /// Stops the machine if it is a worker that has been interrupted.
    Poll,
    /// Does nothing but say that a value may be absent, where the test of that lies in another graph.
    Doubt,
}

/// On 64 bits, which no result exceeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Integer {
    Add,
    Subtract,
    Multiply,
    /// Gives `SATURATED` in place of a product that is further from 0.
    SaturatingMultiply,
    /// The left side is not negative and the right one is positive, as in the next.
    Divide,
    Remainder,
    /// The right side is positive.
    SignedRemainder,
    /// Keeps the sign.
    ShiftRight,
    And,
    Or,
    Xor,
    Minimum,
    Maximum,
    Less,
    LessOrEqual,
    /// Less, without a sign.
    Below,
}

/// So far out that no term of an index brings it back, and so near that adding them does not wrap.
pub const SATURATED: i64 = 1 << 60;

/// A step from a container to one of its places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Field(u32),
    /// Takes a position.
    Element(Placement),
    /// Takes the position of an entry.
    Entry,
    /// Takes a key. In an `Update` it is the last part, and may add the key.
    Key(ShapeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Presence {
    Object,
    /// The word may be `NONE` or unset.
    Unknown,
}

impl Integer {
    /// For `NumberAnd`, `NumberOr` and `NumberXor`.
    pub fn of_bitwise(primitive: Primitive) -> Integer {
        match primitive {
            Primitive::NumberAnd => Integer::And,
            Primitive::NumberOr => Integer::Or,
            _ => Integer::Xor,
        }
    }
}

impl From<Primitive> for Operation {
    fn from(primitive: Primitive) -> Operation {
        Operation::Routine(Routine::Primitive(primitive))
    }
}

impl From<Service> for Operation {
    fn from(service: Service) -> Operation {
        Operation::Routine(Routine::Service(service))
    }
}

impl From<Integer> for Operation {
    fn from(integer: Integer) -> Operation {
        Operation::Integer(integer)
    }
}

impl Operation {
    pub fn primitive(&self) -> Option<Primitive> {
        match *self {
            Operation::Routine(Routine::Primitive(primitive)) => Some(primitive),
            _ => None,
        }
    }

    /// Whether it gives its first input with one more element.
    pub(crate) fn appends(&self) -> bool {
        matches!(self, Operation::Append(_)) || self.primitive() == Some(Primitive::ListAppend)
    }

    pub fn kernel(&self) -> Option<&Kernel> {
        match self {
            Operation::Map(kernel) | Operation::MapInPlace(kernel) | Operation::Sum(kernel) => Some(kernel),
            _ => None,
        }
    }

    pub fn is_literal(&self) -> bool {
        matches!(self, Operation::Word(_) | Operation::Static(_))
    }

    /// Whether it must run even if nothing needs its value.
    pub(crate) fn has_effect(&self) -> bool {
        use Service::*;
        match *self {
            Operation::Routine(Routine::Primitive(primitive)) => {
                primitive.signature().effect != Effect::Pure || primitive.signature().result == Pattern::Nothing
            }
            Operation::Routine(Routine::Service(service)) => matches!(service, KeepConstant | GiveUpConstant | Line),
            Operation::Step
            | Operation::Store(_)
            | Operation::MapInPlace(_)
            | Operation::Sharing(_)
            | Operation::Retain(_)
            | Operation::Release(_) => true,
            _ => false,
        }
    }

    /// Whether it gives a word that its first input holds. Such a value lives at least as long as that input.
    pub(crate) fn is_projection(&self) -> bool {
        matches!(
            self,
            Operation::Field(_)
                | Operation::Payload
                | Operation::Element(_)
                | Operation::ElementOr(_)
                | Operation::Entry
        )
    }

    /// Whether it reads no memory and cannot go wrong, wherever it is put.
    pub(crate) fn is_arithmetic(&self) -> bool {
        use Operation::*;
        match self {
            Bits | Select | Same | IsObject | IsAmong(_) | Integer(_) | ToNumber | Widen(_) | ToInteger
            | ToLargeInteger | Round(_) | Truncate | Bitwise(_) | Remainder | Ceiling | Position | TooDeep(_) => true,
            _ => self.primitive().is_some_and(Primitive::is_arithmetic),
        }
    }

    /// What happens to a counted input.
    pub(crate) fn passing(&self, position: usize) -> Passing {
        let is_consumed = match *self {
            Operation::Routine(routine) => return routine_passing(routine, position),
            Operation::Record(_) | Operation::List { .. } | Operation::Sharing(Sharing::Note) => true,
            Operation::Update(_) => position < 2,
            Operation::Store(_) => position == 1,
            Operation::Forget(_) | Operation::Append(_) | Operation::Release(_) => position == 0,
            Operation::Map(_) => position == 1,
            _ => false,
        };
        if is_consumed { Passing::Consumed } else { Passing::Borrowed }
    }
}

pub(crate) fn routine_passing(routine: Routine, position: usize) -> Passing {
    match routine {
        Routine::Primitive(primitive) => {
            primitive.signature().parameters.get(position).map_or(Passing::Borrowed, |parameter| parameter.passing)
        }
        Routine::Service(Service::Trace | Service::KeepConstant | Service::Reserve) => Passing::Consumed,
        Routine::Service(Service::ShareRounds) if position == 0 => Passing::Consumed,
        Routine::Service(_) => Passing::Borrowed,
    }
}

/// What multiplies as the divisor divides. Only a power of two has one.
pub fn exact_reciprocal(divisor: f64) -> Option<f64> {
    let has_no_fraction = divisor.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
    Some(1.0 / divisor).filter(|reciprocal| has_no_fraction && divisor.is_normal() && reciprocal.is_normal())
}
