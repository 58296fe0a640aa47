//! Values are untagged 64-bit words. A shape says how to read one, for comparing, hashing and printing.

pub(crate) mod compare;
pub(crate) mod datum;
pub(crate) mod hash;
pub(crate) mod observe;
pub(crate) mod print;
pub(crate) mod view;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeId(pub u32);

/// What a word holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Representation {
    /// The bits of a double.
    Number,
    /// A Boolean as 0 or 1, or the 0 of a value without content.
    Plain,
    /// A reference-counted object, or `NONE`.
    Counted,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// `None`, and the result of a method that returns nothing.
    Nothing,
    Number,
    Boolean,
    /// A code point, held as a Number.
    Character,
    Text,
    Error,
    /// `name` is the type as source text, which is the `Code` of an empty one: `List(Number)`.
    List {
        name: String,
        element: ShapeId,
    },
    Dictionary {
        name: String,
        key: ShapeId,
        mapped: ShapeId,
    },
    /// A declared type or a tuple.
    Record(RecordShape),
    /// `NONE`, or a counted value of the given shape itself.
    Optional(ShapeId),
    /// A union, trait value or error value: `NONE`, or a box that holds a value and its `ShapeId`.
    Boxed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecordShape {
    /// Empty for a tuple.
    pub name: String,
    /// In declaration order.
    pub fields: Vec<Field>,
    /// The value is its one field's value, with no object around it. A record without fields is the word 0.
    pub transparent: bool,
    /// The type has its own `to Text`.
    pub own_text: bool,
    /// `to Text` gives that of the only field, without brackets.
    pub shows_field_alone: bool,
    /// `Code` puts each field's name before it.
    pub names_fields: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub shape: ShapeId,
    pub representation: Representation,
    /// The position in the object, where counted fields come first.
    pub slot: u32,
    /// A stepped number, which test lines compare exactly.
    pub exact: bool,
}
