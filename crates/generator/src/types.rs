//! The types that generated programs use, and what they have declared.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RecordId(pub usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Number,
    Boolean,
    Text,
    Character,
    List(Box<Type>),
    Dictionary(Box<Type>, Box<Type>),
    /// A tuple of a Text and this.
    Labelled(Box<Type>),
    Record(RecordId),
    Optional(RecordId),
    /// A union of this and Text.
    TextOr(Box<Type>),
    /// The trait `Measure`.
    Measure,
    /// The trait `Gauge`, whose implementation changes itself.
    Gauge,
    /// The type `Tree`, which holds a list of itself and converts to a Number.
    Tree,
    /// The generic type `Slot`.
    Slot(Box<Type>),
}

impl Type {
    pub fn list(self) -> Type {
        Type::List(self.into())
    }

    pub fn is_union(&self) -> bool {
        matches!(self, Type::Optional(_) | Type::TextOr(_))
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Record{}", char::from(b'A' + self.0 as u8))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Number | Type::Boolean | Type::Text | Type::Character | Type::Measure | Type::Gauge | Type::Tree => {
                write!(out, "{self:?}")
            }
            Type::List(element) => write!(out, "List({element})"),
            Type::Dictionary(key, mapped) => write!(out, "Dictionary({key}, {mapped})"),
            Type::Labelled(second) => write!(out, "(Text, {second})"),
            Type::Record(record) => write!(out, "{record}"),
            Type::Optional(record) => write!(out, "{record} or None"),
            Type::TextOr(other) => write!(out, "{other} or Text"),
            Type::Slot(content) => write!(out, "Slot({content})"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Fixed,
    Mutable,
}

/// Which values of its type a member or parameter should get.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Any,
    /// Ordinary numbers, which a comparison that reads them directly rounds.
    Stepped,
    /// The levels of a recursion.
    Depth,
    /// The rounds of a long loop.
    Rounds,
}

/// A member or a parameter.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub name: String,
    pub kind: Type,
    pub access: Access,
    pub domain: Domain,
    pub default: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ability {
    FromText,
    ToText,
    Plus,
    Less,
    Contains,
    Get,
    Iterate,
    Measure,
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub members: Vec<Input>,
    pub abilities: Vec<Ability>,
}

/// The most that code does besides giving a value. Each level includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effects {
    Pure,
    Logs,
    Mutates,
}

/// What a call does to the variable that it is made on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Receiver {
    Read,
    /// The method assigns a member.
    Assigned,
    /// The method returns `Mutable(T)`.
    Replaced,
}

#[derive(Clone, Debug)]
pub(crate) struct Method {
    /// `None` is `Main`.
    pub owner: Option<RecordId>,
    pub name: String,
    pub parameters: Vec<Input>,
    pub result: Option<Type>,
    pub effects: Effects,
    pub receiver: Receiver,
    /// About how many expressions a call evaluates.
    pub cost: usize,
}
