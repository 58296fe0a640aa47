//! Choices that the compiler passes to primitives as Numbers.

/// How a bound narrows the next number, or the length of the next list or text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    AtLeast,
    Above,
    AtMost,
    Below,
    /// The next number, or each of the next list of numbers, is a multiple of the bound.
    Step,
}

impl Relation {
    pub fn from_number(number: f64) -> Relation {
        [Relation::AtLeast, Relation::Above, Relation::AtMost, Relation::Below, Relation::Step]
            [(number as usize).min(4)]
    }
}

/// One of the things that a line records on each hit. Its operands or elements follow the named ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeriesId(pub u32);

impl SeriesId {
    pub const RESULT: SeriesId = SeriesId(0);
    pub const ROUNDS: SeriesId = SeriesId(1);

    pub fn operand(position: usize) -> SeriesId {
        SeriesId(2 + position as u32)
    }
}
