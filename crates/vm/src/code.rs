//! Every instruction of the machine. Each fills one cell of 16 bytes, and a few go on in the cells after it.

use strict_runtime::Placement;
use strict_runtime::{Primitive, Representation, ShapeId, Word};

/// A word of the current frame. The IR's registers come first. The word before the frame holds the return address.
pub type Slot = u32;
/// A slot with a small number, which leaves room for one more operand. Other slots get longer instructions.
pub type Near = u16;
/// In bytes, from the end of the instruction.
pub type Distance = i32;

/// What a loaded counted word must not be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Refused {
    None = strict_runtime::NONE as u8,
    Unset = strict_runtime::UNSET_OBJECT as u8,
    /// No word that is not an object has this value.
    Neither,
}

/// How a step of a `Forget` ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The part goes to `to`, borrowed; `NONE` does if the container is shared or lacks it.
    Onward,
    /// If the container is not shared, the part is released, and `NONE` takes its place.
    Forget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
}

/// `to` is written last, and only on success. A loaded part is borrowed unless the instruction says otherwise.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
#[rustfmt::skip]
pub enum Code {
    // Words and their owners.
    Move { to: Slot, from: Slot },
    Set { to: Slot, word: Word },
    /// Moves and retains.
    Share { to: Slot, from: Slot },
    Retain { value: Slot },
    Release { value: Slot },
    ReleaseTwo { first: Slot, second: Slot },
    /// Releases the slot `first + n` for each bit `n`.
    ReleaseSet { first: Slot, members: u64 },
    /// Reads a constant, computing it first if need be. `Resume` follows.
    Constant { to: Slot, function: u32 },

    // Numbers.
    Add { to: Slot, left: Slot, right: Slot },
    Subtract { to: Slot, left: Slot, right: Slot },
    Multiply { to: Slot, left: Slot, right: Slot },
    Divide { to: Slot, left: Slot, right: Slot },
    Modulo { to: Slot, left: Slot, right: Slot },
    And { to: Slot, left: Slot, right: Slot },
    Or { to: Slot, left: Slot, right: Slot },
    Xor { to: Slot, left: Slot, right: Slot },
    AddNumber { to: Near, left: Slot, right: f64 },
    SubtractFromNumber { to: Near, right: Slot, left: f64 },
    MultiplyByNumber { to: Near, left: Slot, right: f64 },
    DivideByNumber { to: Near, left: Slot, right: f64 },
    ModuloByWhole { to: Slot, left: Slot, right: std::num::NonZeroU32 },
    Minimum { to: Slot, left: Slot, right: Slot },
    Maximum { to: Slot, left: Slot, right: Slot },
    Negate { to: Slot, number: Slot },
    Absolute { to: Slot, number: Slot },
    Floor { to: Slot, number: Slot },
    SquareRoot { to: Slot, number: Slot },

    // Jumps. `Unless` is not the opposite comparison, because of NaN.
    Jump { by: Distance },
    IfZero { by: Distance, word: Slot },
    UnlessZero { by: Distance, word: Slot },
    IfSame { by: Distance, left: Slot, right: Slot },
    UnlessSame { by: Distance, left: Slot, right: Slot },
    IfEqual { by: Distance, left: Slot, right: Slot },
    UnlessEqual { by: Distance, left: Slot, right: Slot },
    IfLess { by: Distance, left: Slot, right: Slot },
    UnlessLess { by: Distance, left: Slot, right: Slot },
    IfAtMost { by: Distance, left: Slot, right: Slot },
    UnlessAtMost { by: Distance, left: Slot, right: Slot },
    IfEqualNumber { left: Near, by: Distance, right: f64 },
    UnlessEqualNumber { left: Near, by: Distance, right: f64 },
    IfLessNumber { left: Near, by: Distance, right: f64 },
    UnlessLessNumber { left: Near, by: Distance, right: f64 },
    IfAtMostNumber { left: Near, by: Distance, right: f64 },
    UnlessAtMostNumber { left: Near, by: Distance, right: f64 },
    IfGreaterNumber { left: Near, by: Distance, right: f64 },
    UnlessGreaterNumber { left: Near, by: Distance, right: f64 },
    IfAtLeastNumber { left: Near, by: Distance, right: f64 },
    UnlessAtLeastNumber { left: Near, by: Distance, right: f64 },

    // The ends of loops, which each take a step.
    Repeat { by: Distance },
    CountUp { by: Distance, counter: Slot, end: Slot },
    CountDown { by: Distance, counter: Slot, end: Slot },
    /// `Operands` follows, with the slot of the step.
    CountBy { by: Distance, counter: Slot, end: Slot },

    // New objects.
    List { element: Representation, to: Slot, capacity: u32 },
    Dictionary { to: Slot },
    Box { representation: Representation, to: Slot, value: Slot, shape: ShapeId },
    Pair { counted: u8, to: Slot, first: Slot, second: Slot },
    Triple { counted: u8, to: Near, first: Slot, second: Slot, third: Slot },
    /// `Operands` follow, with the fields.
    Record { to: Slot, fields: u32, counted: u32 },

    // The steps of a `Load`.
    Field { to: Slot, record: Slot, slot: u32 },
    /// A counted field that is checked.
    ObjectField { refused: Refused, to: Slot, record: Slot, slot: u32 },
    /// The same, retained.
    ShareField { refused: Refused, to: Slot, record: Slot, slot: u32 },
    /// `ShareField` and `Forget` in one.
    TakeField { refused: Refused, to: Slot, record: Slot, slot: u32 },
    Element { to: Slot, list: Slot, index: Slot },
    /// For an index that is whole and not negative.
    ElementAt { to: Slot, list: Slot, position: u32 },
    ShareElement { to: Slot, list: Slot, index: Slot },
    /// `Operands` follows, with the dictionary's shape, as it does for every instruction on a key.
    Key { to: Slot, table: Slot, key: Slot },
    Character { to: Slot, text: Slot, index: Slot },
    Length { to: Slot, sequence: Slot },
    Unbox { to: Slot, boxed: Slot, shape: ShapeId },
    Holds { to: Slot, boxed: Slot, shape: ShapeId },
    /// Fails if the value is this word.
    Refuse { value: Slot, word: Word },

    // The steps of a `Store`. Each makes the container in its slot unique, and `Own` the part as well.
    OwnField { to: Slot, record: Slot, slot: u32 },
    OwnElement { to: Slot, list: Slot, index: Slot },
    OwnKey { to: Slot, table: Slot, key: Slot },
    SetField { record: Slot, slot: u32, value: Slot },
    /// Also releases the old value.
    ReplaceField { record: Slot, slot: u32, value: Slot },
    SetElement { list: Slot, index: Slot, value: Slot },
    ReplaceElement { list: Slot, index: Slot, value: Slot },
    SetKey { table: Slot, key: Slot, value: Slot },

    // Flat lists. For a record, `Operands` follows with its shape.
    FlatList { elements: Placement, to: Slot, capacity: u32 },
    FlatElement { place: Placement, to: Slot, list: Slot, index: Slot },
    FlatRecord { place: Placement, to: Slot, list: Slot, index: Slot },
    SetFlatElement { place: Placement, list: Slot, index: Slot, value: Slot },
    SetFlatRecord { place: Placement, list: Slot, index: Slot, value: Slot },
    /// `Operands` always follows.
    AppendFlat { to: Slot, list: Slot, element: Slot },

    // The steps of a `Forget`. The container may be `NONE`.
    /// Gives the record, borrowed, or `NONE` if the function may read this slot of its first parameter.
    ReachUnread { slot: u8, to: Slot, record: Slot, function: u32 },
    ReachField { reach: Reach, to: Slot, record: Slot, slot: u32 },
    ReachElement { reach: Reach, to: Slot, list: Slot, index: Slot },
    ReachKey { reach: Reach, to: Slot, table: Slot, key: Slot },

    // Primitives.
    Append { to: Slot, list: Slot, element: Slot },
    /// With at most two arguments, and no shape.
    Primitive { primitive: Primitive, to: Slot, first: Slot, second: Slot },
    /// `Operands` follows, with two more slots and the shape, which takes the place of the argument `shape_at`.
    WidePrimitive { primitive: Primitive, shape_at: u8, to: Slot, first: Slot, second: Slot },

    // Calls. Each takes a step, and ends with `Resume`. The bits of `retained` say which arguments are retained.
    /// With at most two arguments.
    Call { retained: u8, function: u32, first: Slot, second: Slot },
    /// `Operands` follow, with the arguments.
    WideCall { retained: u8, function: u32, cells: u32 },
    /// As `WideCall`, to the function that the shape in the first argument's box has for the selector.
    DynamicCall { retained: u8, selector: u32, cells: u32 },
    Return { value: Slot },
    ReturnWord { word: Word },
    ReturnUpdated { value: Slot, instance: Slot },

    // Instructions that `fusion` makes of two or three others, which they do in order. Dispatch is the main cost.
    // Arithmetic has the slots `[to, left, right]`, and a field has `[to, record, slot]`.
    TwoMoves { first: [Near; 2], second: [Near; 2] },
    MoveAndSet { first: [Near; 2], to: Near, word: Word },
    TwoOperations { operators: [Operator; 2], first: [Near; 3], second: [Near; 3] },
    TwoFields { first: [Near; 3], second: [Near; 3] },
    FieldAndOperation { operator: Operator, field: [Near; 3], operation: [Near; 3] },
    /// The operator's operands are the two fields.
    OperationOnFields { operator: Operator, to: Near, left: [Near; 3], right: [Near; 3] },
    ElementOfField { to: Near, record: Slot, slot: u32, index: Slot },
    ElementOfElement { to: Near, list: Slot, outer: Slot, inner: Slot },
    ReleaseAndReturn { released: Slot, value: Slot },
    ReleaseTwoAndReturn { first: Slot, second: Slot, value: Slot },

    // Errors.
    Raise { error: Slot },
    Catch { to: Slot },
    Fail { function: u32 },
    FailHandingBack { function: u32, instance: Slot },

    /// Ends the inner loop.
    Leave(Event),

    // Cells that belong to the instruction before them.
    Operands([u32; 3]),
    /// The callee's frame starts at the slot `window`. `levels` is what the call adds to the depth.
    Resume { levels: u8, to: Slot, window: Slot, instance: Slot },
}

const _: () = assert!(size_of::<Code>() == 16);

/// Why the inner loop has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The runtime's status says how.
    Failed,
    /// A `Refuse` failed, or another check that the instruction's `Handler` describes.
    Refused,
    /// A loop's instruction found no step left, and has done nothing else.
    OutOfSteps,
    /// A callee's frame is filled, but the steps, the depth or the stack are used up.
    CallHeld,
    /// A `Constant` needs more than its fast path.
    ConstantWanted,
    ConstantComputed,
    ConstantFailed,
    RunFinished,
    RunFailed,
    /// Code that cannot be reached, or a function that was never loaded.
    Impossible,
}

impl Code {
    pub fn distance_mut(&mut self) -> Option<&mut Distance> {
        use Code::*;
        match self {
            Jump { by } | IfZero { by, .. } | UnlessZero { by, .. } | IfSame { by, .. } | UnlessSame { by, .. } => {
                Some(by)
            }
            IfEqual { by, .. } | UnlessEqual { by, .. } | IfEqualNumber { by, .. } | UnlessEqualNumber { by, .. } => {
                Some(by)
            }
            IfLess { by, .. } | UnlessLess { by, .. } | IfLessNumber { by, .. } | UnlessLessNumber { by, .. } => {
                Some(by)
            }
            IfAtMost { by, .. } | UnlessAtMost { by, .. } | IfAtMostNumber { by, .. } => Some(by),
            UnlessAtMostNumber { by, .. } | IfGreaterNumber { by, .. } | UnlessGreaterNumber { by, .. } => Some(by),
            IfAtLeastNumber { by, .. } | UnlessAtLeastNumber { by, .. } => Some(by),
            Repeat { by } | CountUp { by, .. } | CountDown { by, .. } | CountBy { by, .. } => Some(by),
            _ => None,
        }
    }
}
