//! Every value is one untagged 64-bit word.

use serde::{Deserialize, Serialize};

/// Any value. Its static type says how to read it.
pub type Word = u64;

/// `None` in a counted word.
pub const NONE: Word = 0;
/// A counted member that a default instance has no value for.
pub const UNSET_OBJECT: Word = 1;
/// The same for a Number or plain member: a signalling NaN, which no arithmetic produces.
pub const UNSET_PLAIN: Word = 0x7FF4_0000_5E70_0000;

/// What a word holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Representation {
    /// The bits of a double.
    Number,
    /// A Boolean as 0 or 1, or the 0 of a value without content.
    Plain,
    /// A reference-counted object, or `NONE`.
    Counted,
}

/// As much of a result's type as a host needs to read it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ResultKind {
    Number,
    Boolean,
    Text,
    #[default]
    OtherPlain,
    OtherCounted,
}

impl ResultKind {
    pub fn is_counted(self) -> bool {
        matches!(self, ResultKind::Text | ResultKind::OtherCounted)
    }

    pub fn representation(self) -> Representation {
        match self {
            ResultKind::Number => Representation::Number,
            ResultKind::Boolean | ResultKind::OtherPlain => Representation::Plain,
            ResultKind::Text | ResultKind::OtherCounted => Representation::Counted,
        }
    }
}
