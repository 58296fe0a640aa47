//! A shape says how to read a word, for comparing, hashing and printing.

use serde::{Deserialize, Serialize};

use crate::Representation;
use crate::storage::{Placement, Storage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ShapeId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// `None`, and the result of a method that returns nothing.
    Nothing,
    Number,
    Boolean,
    /// A code point, held as a Number.
    Character,
    Text,
    Decimal,
    Error,
    /// `name` is the type as source text, which is the `Code` of an empty one: `List(Number)`.
    List {
        name: String,
        element: ShapeId,
        /// Where the elements lie, if the list is flat.
        flat: Option<Placement>,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// For a method that stands for a trait, its name. It is shown after the only field, as in `Scale(2).Applied`.
    pub method: Option<String>,
    /// Its only field is a dictionary, of which `Code` shows the keys.
    pub is_set: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub shape: ShapeId,
    pub representation: Representation,
    /// The position in the object, where counted fields come first.
    pub slot: u32,
    /// A stepped number, which test lines compare exactly.
    pub exact: bool,
    /// It is unset in the default instance.
    pub required: bool,
    /// Where and how it lies when its record is in a flat list.
    pub offset: u8,
    pub storage: Storage,
}
