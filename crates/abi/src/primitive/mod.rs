//! Primitives: the operations that the runtime implements once, and that every back end calls the same way.

pub(crate) mod codes;
mod declare;
mod table;

pub use declare::Primitive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    pub parameters: &'static [Parameter],
    pub result: Pattern,
    pub shape: ShapeArgument,
    /// It can raise an error. Any primitive can stop.
    pub can_fail: bool,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub pattern: Pattern,
    pub passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Borrowed,
    /// The primitive becomes the owner, also when it fails.
    Consumed,
}

/// The types that a parameter or result may have, once one-member wrappers are taken off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Nothing,
    Number,
    Boolean,
    Character,
    Text,
    Decimal,
    Error,
    /// Also a list of Characters, which are held as Numbers.
    Numbers,
    Texts,
    /// The first argument's list or dictionary type.
    Same,
    /// The first argument's element type; for a dictionary, that of its values.
    Element,
    Key,
    /// A list of `Key`.
    Keys,
    /// A list of `Element`.
    Elements,
    Any,
}

/// The type whose `ShapeId` is passed as a hidden last argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeArgument {
    None,
    OfFirst,
    OfResult,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Pure,
    /// Touches the outside in a way that any test may: files that it reads, the clock, the environment, the log.
    Reads,
    /// Writes, starts a process, waits or reads standard input.
    Slow,
}

impl Primitive {
    /// Whether it only takes Numbers, Characters and Booleans to another, and fails only where a simple check of those
    /// says so: `%` by 0, or bits without an exact result.
    pub fn is_arithmetic(self) -> bool {
        let is_plain = |pattern| matches!(pattern, Pattern::Number | Pattern::Character | Pattern::Boolean);
        let Signature { parameters, result, can_fail, effect, .. } = *self.signature();
        is_plain(result) && !can_fail && effect == Effect::Pure && parameters.iter().all(|each| is_plain(each.pattern))
            || matches!(
                self,
                Primitive::NumberModulo | Primitive::NumberAnd | Primitive::NumberOr | Primitive::NumberXor
            )
    }

    /// Whether it changes files or runs a tool.
    pub fn has_lasting_effect(self) -> bool {
        use Primitive::{DirectoryChange, ProcessInput, ProcessInputKey, ProcessInputLine, ProcessWait};
        self.signature().effect == Effect::Slow
            && !matches!(self, DirectoryChange | ProcessInput | ProcessInputLine | ProcessInputKey | ProcessWait)
    }
}
